//! Text that matches a regular expression: making it, and finding where it can end.

use std::sync::Arc;

use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, MatchKind, nfa::thompson};
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::assignment::dice::Dice;
use crate::bundle;

const MOST_BYTES: usize = 8 << 20;
/// How far `*` and `+` go.
const UNBOUNDED: usize = 200;

#[derive(Debug, Clone)]
pub struct Pattern(Arc<Compiled>);

#[derive(Debug)]
struct Compiled {
    hir: Hir,
    dfa: dense::DFA<Vec<u32>>,
    /// Whether it is of any bytes, which stand as they do in a bundle, and not of printable text.
    is_binary: bool,
}

/// How one text is drawn.
#[derive(Clone, Copy)]
pub struct Manner {
    /// The most repetitions beyond the fewest.
    pub extra: usize,
    pub is_longest: bool,
    /// How many of a class's characters are used, from `offset` on.
    pub alphabet: usize,
    pub offset: usize,
}

impl Manner {
    pub const PLAINEST: Self = Self { extra: 0, is_longest: false, alphabet: 1, offset: 0 };
}

impl Pattern {
    /// If it `may_be_binary`, a pattern is so by naming a byte as `\xNN`.
    pub fn new(source: &str, may_be_binary: bool) -> Result<Self, String> {
        let is_binary = may_be_binary && source.is_ascii() && source.contains(r"\x");
        let config = syntax::Config::new().unicode(!source.is_ascii()).utf8(false).nest_limit(40);
        let hir = syntax::parse_with(source, &config).map_err(|error| {
            let cause = error.to_string();
            format!(
                "the regular expression is wrong: {}",
                cause.rsplit("error: ").next().unwrap_or("")
            )
        })?;
        let too_large = "the regular expression is too large; put its parts into a template, \
                         such as `{1..100000 times letter}`";
        let limits = thompson::Config::new().nfa_size_limit(Some(MOST_BYTES)).utf8(false);
        let limits = limits.which_captures(thompson::WhichCaptures::None);
        let nfa =
            thompson::Compiler::new().configure(limits).build_from_hir(&hir).or(Err(too_large))?;
        let config =
            dense::Config::new().match_kind(MatchKind::All).start_kind(StartKind::Anchored);
        let config =
            config.dfa_size_limit(Some(MOST_BYTES)).determinize_size_limit(Some(MOST_BYTES));
        let dfa =
            dense::Builder::new().configure(config).build_from_nfa(&nfa).or(Err(too_large))?;
        match hir.properties().minimum_len() {
            Some(_) => Ok(Self(Arc::new(Compiled { hir, dfa, is_binary }))),
            None => Err("no text matches the regular expression".into()),
        }
    }

    pub fn is_binary(&self) -> bool {
        self.0.is_binary
    }

    pub fn fewest_bytes(&self) -> usize {
        self.0.hir.properties().minimum_len().unwrap_or(0)
    }

    /// The lengths of the starts of `text` that match, shortest first.
    pub fn lengths(&self, text: &str) -> Vec<usize> {
        let dfa = &self.0.dfa;
        let Ok(mut state) = dfa.start_state(&start::Config::new().anchored(Anchored::Yes)) else {
            return Vec::new();
        };
        let mut lengths = Vec::new();
        // No text reaches into the next part of a bundle.
        for (length, character) in text.char_indices().chain([(text.len(), bundle::MARK)]) {
            if dfa.is_match_state(dfa.next_eoi_state(state)) {
                lengths.push(length);
            }
            state = match bundle::byte_of(character).filter(|_| self.0.is_binary) {
                Some(byte) => dfa.next_state(state, byte),
                None => character
                    .encode_utf8(&mut [0; 4])
                    .bytes()
                    .fold(state, |it, byte| dfa.next_state(it, byte)),
            };
            if character == bundle::MARK || dfa.is_dead_state(state) {
                break;
            }
        }
        lengths
    }

    pub fn matches(&self, text: &str) -> bool {
        self.lengths(text).last() == Some(&text.len())
    }

    /// How many texts match, or at least a million.
    pub fn variety(&self) -> u128 {
        variety(&self.0.hir, self.0.is_binary)
    }

    pub fn draw(&self, dice: &mut Dice, manner: Manner) -> String {
        let mut text = String::new();
        draw((&self.0.hir, self.0.is_binary), dice, manner, &mut text);
        text
    }
}

/// The printable ones if there are any, letters first.
fn characters(class: &Class, is_binary: bool) -> Vec<char> {
    let all: Vec<char> = match class {
        Class::Bytes(class) if is_binary => {
            let mut all = Vec::from_iter(class.iter().flat_map(|it| it.start()..=it.end()));
            // Those that programs mistake for an end come first.
            all.sort_by_key(|byte| {
                b"\0\xff\n\r\x1a".iter().position(|it| it == byte).unwrap_or(usize::MAX)
            });
            return all.into_iter().map(bundle::char_of).collect();
        }
        Class::Unicode(class) => {
            class.iter().flat_map(|it| it.start()..=it.end()).take(400).collect()
        }
        Class::Bytes(class) => class
            .iter()
            .flat_map(|it| it.start()..=it.end())
            .filter(u8::is_ascii)
            .map(char::from)
            .collect(),
    };
    let mut printable: Vec<char> = all.iter().copied().filter(|c| !c.is_control()).collect();
    printable.sort_by_key(|c| (!c.is_ascii_lowercase(), !c.is_ascii_alphanumeric(), *c == ' '));
    if printable.is_empty() { all } else { printable }
}

fn draw((hir, is_binary): (&Hir, bool), dice: &mut Dice, manner: Manner, text: &mut String) {
    let pick = |choices: &[char], dice: &mut Dice| {
        let alphabet = if is_binary && manner.alphabet >= 200 { 256 } else { manner.alphabet };
        let index = dice.below(alphabet.min(choices.len()));
        // Far apart, so that a small alphabet can mix letters, digits and signs.
        let place =
            if alphabet >= choices.len() { index } else { manner.offset * (index + 1) + index };
        choices.get(place % choices.len().max(1)).copied()
    };
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(bytes) if is_binary => {
            text.extend(bytes.0.iter().copied().map(bundle::char_of))
        }
        HirKind::Literal(bytes) => text.push_str(&String::from_utf8_lossy(&bytes.0)),
        HirKind::Class(class) => text.extend(pick(&characters(class, is_binary), dice)),
        HirKind::Capture(group) => draw((&group.sub, is_binary), dice, manner, text),
        HirKind::Concat(parts) => {
            parts.iter().for_each(|part| draw((part, is_binary), dice, manner, text))
        }
        HirKind::Alternation(arms) => {
            let arm =
                if manner.extra == 0 && manner.alphabet == 1 { 0 } else { dice.below(arms.len()) };
            draw((&arms[arm], is_binary), dice, manner, text);
        }
        HirKind::Repetition(repeat) => {
            let fewest = repeat.min as usize;
            let most = repeat.max.map_or(fewest + UNBOUNDED, |most| most as usize);
            let most = most.min(fewest.saturating_add(manner.extra));
            let times = if manner.is_longest { most } else { dice.within(fewest..=most) };
            if let HirKind::Class(class) = repeat.sub.kind() {
                let choices = characters(class, is_binary);
                return text.extend((0..times).filter_map(|_| pick(&choices, dice)));
            }
            let inner = Manner { extra: manner.extra.min(12), ..manner };
            for _ in 0..times {
                if text.len() < super::MAX_BYTES {
                    draw((&repeat.sub, is_binary), dice, inner, text);
                }
            }
        }
    }
}

fn variety(hir: &Hir, is_binary: bool) -> u128 {
    let variety = |inner| variety(inner, is_binary);
    let many = match hir.kind() {
        HirKind::Class(class) => characters(class, is_binary).len() as u128,
        HirKind::Capture(group) => variety(&group.sub),
        HirKind::Concat(parts) => parts.iter().map(variety).fold(1, u128::saturating_mul),
        HirKind::Alternation(arms) => arms.iter().map(variety).sum(),
        HirKind::Repetition(repeat) => {
            let (each, most) = (variety(&repeat.sub), repeat.max.unwrap_or(u32::MAX));
            let counts = repeat.min..=most.min(repeat.min.saturating_add(1000));
            counts.map(|times| each.saturating_pow(times)).fold(0, u128::saturating_add)
        }
        _ => 1,
    };
    many.min(1 << 40)
}
