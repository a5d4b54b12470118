//! What several texts have in common below the level of words: fields, separators and brackets.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

static ATOM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"-?[0-9]+(?:\.[0-9]+)?|\p{Alphabetic}+|(?s:.)").expect("the pattern is valid")
});
const BRACKETS: [[&str; 2]; 3] = [["(", ")"], ["[", "]"], ["{", "}"]];
/// The most atoms in what is repeated, and before and after that.
const LONGEST_PART: usize = 12;
const MOST_FIELDS: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind<'a> {
    Number,
    Word,
    /// Punctuation, or an operator.
    Sign,
    /// A blank, a bracket, or a word that nearly every text has.
    Fixed(&'a str),
}

type Atom<'a> = (Kind<'a>, &'a str);

/// What the texts have at one place.
#[derive(Debug, Clone)]
pub struct Column<'a> {
    pub kind: Kind<'a>,
    pub seen: Vec<&'a str>,
}

pub enum Structure<'a> {
    Fields(Vec<Column<'a>>),
    /// Before, again and again, and after. With how often each text repeats.
    Sequence([Vec<Column<'a>>; 3], Vec<usize>),
    /// Nothing but these brackets, which match.
    Brackets(Vec<[&'static str; 2]>),
    Nested(Nested<'a>),
    /// Groups of texts that have a structure each.
    Forms(Vec<Vec<&'a str>>),
}

/// Values with signs between them, where a value may be such a thing in brackets.
#[derive(Default)]
pub struct Nested<'a> {
    pub values: Vec<&'a str>,
    /// With the blanks around them, as are the brackets.
    pub signs: Vec<String>,
    pub brackets: Vec<[String; 2]>,
    /// How many signs there are outside all brackets, and within each pair.
    pub lengths: [Vec<usize>; 2],
    /// Whether every text is one pair of brackets.
    pub is_enclosed: bool,
}

fn atoms<'a>(text: &'a str, fixed: &[&str]) -> Vec<Atom<'a>> {
    let mut atoms: Vec<Atom> = Vec::new();
    let mut at = 0;
    while let Some(found) = ATOM.find_at(text, at) {
        let (before, mut own) = (&text[..at], found.as_str());
        let follows_value = before.ends_with(|c: char| c.is_alphanumeric() || ")]}".contains(c));
        let is_dotted = before.ends_with('.')
            || text[found.end()..]
                .strip_prefix('.')
                .is_some_and(|it| it.starts_with(char::is_numeric));
        if own.len() > 1 && own.starts_with('-') && follows_value && own.ends_with(char::is_numeric)
        {
            own = "-";
        } else if let Some((whole, _)) =
            own.split_once('.').filter(|_| is_dotted && own.ends_with(char::is_numeric))
        {
            own = whole;
        }
        at += own.len();
        let kind = match own {
            _ if own == " " || BRACKETS.as_flattened().contains(&own) || fixed.contains(&own) => {
                Kind::Fixed(own)
            }
            _ if own.ends_with(|c: char| c.is_ascii_digit()) => Kind::Number,
            _ if own.starts_with(char::is_alphabetic) => Kind::Word,
            _ => Kind::Sign,
        };
        match atoms.last_mut() {
            Some((Kind::Sign, run)) if kind == Kind::Sign => {
                *run = &text[at - own.len() - run.len()..at]
            }
            _ => atoms.push((kind, own)),
        }
    }
    atoms
}

fn is_value(atom: &Atom) -> bool {
    matches!(atom.0, Kind::Number | Kind::Word)
}

fn kinds<'a>(atoms: &[Atom<'a>]) -> Vec<Kind<'a>> {
    atoms.iter().map(|atom| atom.0).collect()
}

/// None unless all rows have the same kinds.
fn columns<'a>(rows: &[&[Atom<'a>]]) -> Option<Vec<Column<'a>>> {
    let first = *rows.first()?;
    let is_alike =
        |row: &&[Atom]| row.len() == first.len() && row.iter().zip(first).all(|(a, b)| a.0 == b.0);
    let column =
        |at: usize| Column { kind: first[at].0, seen: rows.iter().map(|row| row[at].1).collect() };
    rows.iter().all(is_alike).then(|| (0..first.len()).map(column).collect())
}

/// None for plain numbers, plain words, lines of either, and texts that have too little in common.
pub fn find<'a>(texts: &[&'a str]) -> Option<Structure<'a>> {
    let plain = Vec::from_iter(texts.iter().map(|text| atoms(text, &[])));
    let words = plain
        .iter()
        .max_by_key(|it| it.len())?
        .iter()
        .filter(|it| it.0 == Kind::Word)
        .take(MOST_FIELDS);
    let is_everywhere = |word: &&str| {
        let times =
            Vec::from_iter(plain.iter().map(|it| it.iter().filter(|it| it.1 == *word).count()));
        let having = times.iter().filter(|&&times| times > 0).count();
        having > 1 && 3 * having >= 2 * texts.len() && times.iter().sum::<usize>() >= texts.len()
    };
    let fixed = Vec::from_iter(words.map(|it| it.1).filter(is_everywhere));
    let marked = Vec::from_iter(texts.iter().map(|text| atoms(text, &fixed)));
    [&marked, &plain].into_iter().find_map(|all| exact(all)).or_else(|| forms(texts, &plain))
}

fn exact<'a>(all: &[Vec<Atom<'a>>]) -> Option<Structure<'a>> {
    let mut solid = all.iter().flatten().map(|it| it.0).filter(|kind| *kind != Kind::Fixed(" "));
    let first = solid.next()?;
    if all.iter().all(|it| it.len() < 2) || solid.all(|kind| kind == first) {
        return None;
    }
    if !all.iter().flatten().any(is_value) {
        return brackets(all);
    }
    let fields = columns(&Vec::from_iter(all.iter().map(Vec::as_slice)));
    let fields = fields.filter(|it| it.len() <= MOST_FIELDS).map(Structure::Fields);
    fields.or_else(|| sequence(all)).or_else(|| nested(all).map(Structure::Nested))
}

fn sequence<'a>(all: &[Vec<Atom<'a>>]) -> Option<Structure<'a>> {
    let split = |[before, unit, after]: [usize; 3]| {
        let (mut parts, mut repeats) = ([const { Vec::new() }; 3], Vec::new());
        for atoms in all {
            let middle = atoms
                .get(before..atoms.len().checked_sub(after)?)
                .filter(|it| it.len() % unit == 0)?;
            parts[0].push(&atoms[..before]);
            parts[1].extend(middle.chunks(unit));
            parts[2].push(&atoms[atoms.len() - after..]);
            repeats.push(middle.len() / unit);
        }
        let parts = [columns(&parts[0])?, columns(&parts[1])?, columns(&parts[2])?];
        (repeats.iter().sum::<usize>() > 1 && unit > 1)
            .then_some(Structure::Sequence(parts, repeats))
    };
    let sizes = (2..=LONGEST_PART).flat_map(|unit| {
        (0..=LONGEST_PART).flat_map(move |before| (0..=4).map(move |after| [before, unit, after]))
    });
    let mut sizes = Vec::from_iter(sizes);
    sizes.sort_by_key(|&[before, unit, after]| (before + unit + after, after));
    sizes.into_iter().find_map(split)
}

fn brackets<'a>(all: &[Vec<Atom<'a>>]) -> Option<Structure<'a>> {
    let mut used = Vec::new();
    for atoms in all {
        let mut open = Vec::new();
        for (_, text) in atoms {
            match BRACKETS.iter().find(|pair| pair[0] == *text) {
                Some(pair) => open.push(*pair),
                None => used.push(open.pop().filter(|pair| pair[1] == *text)?),
            }
        }
        open.is_empty().then_some(())?;
    }
    used.sort_unstable();
    used.dedup();
    Some(Structure::Brackets(used))
}

fn nested<'a>(all: &[Vec<Atom<'a>>]) -> Option<Nested<'a>> {
    let mut found = Nested::default();
    for atoms in all {
        let blank = |at: usize| if atoms.get(at).is_some_and(|it| it.1 == " ") { " " } else { "" };
        // For the whole text and each open bracket: that bracket, and the signs since.
        let (mut open, mut wants_value) = (vec![(String::new(), 0)], true);
        for (at, atom) in atoms.iter().enumerate().filter(|(_, atom)| atom.1 != " ") {
            let (before, after) = (blank(at.wrapping_sub(1)), blank(at + 1));
            match atom {
                _ if wants_value && is_value(atom) => {
                    found.values.push(atom.1);
                    wants_value = false;
                }
                (_, text) if wants_value => {
                    BRACKETS.iter().find(|pair| pair[0] == *text)?;
                    open.push((format!("{text}{after}"), 0));
                }
                (Kind::Sign, text) => {
                    found.signs.push(format!("{before}{text}{after}"));
                    open.last_mut()?.1 += 1;
                    wants_value = true;
                }
                (_, text) => {
                    let (opening, signs) = open.pop()?;
                    BRACKETS.iter().find(|pair| **pair == [opening.trim(), *text])?;
                    found.brackets.push([opening, format!("{before}{text}")]);
                    found.lengths[1].push(signs);
                }
            }
        }
        let [(_, signs)] = open[..] else { return None };
        found.lengths[0].push(Some(signs).filter(|_| !wants_value)?);
    }
    found.is_enclosed =
        found.lengths[0].iter().all(|&signs| signs == 0) && all.iter().all(|it| it.len() > 1);
    (!found.brackets.is_empty() && !found.signs.is_empty()).then_some(found)
}

fn forms<'a>(texts: &[&'a str], all: &[Vec<Atom<'a>>]) -> Option<Structure<'a>> {
    let mut by_kinds = BTreeMap::<_, Vec<&str>>::new();
    all.iter()
        .zip(texts)
        .for_each(|(atoms, text)| by_kinds.entry(kinds(atoms)).or_default().push(text));
    // As `[]` among lists.
    let (full, empty): (Vec<_>, Vec<_>) =
        texts.iter().zip(all).partition(|(_, atoms)| atoms.iter().any(is_value));
    let [full, empty] =
        [full, empty].map(|some| Vec::from_iter(some.into_iter().map(|(text, _)| *text)));
    if !empty.is_empty() && !full.is_empty() && matches!(find(&full), Some(Structure::Sequence(..)))
    {
        return Some(Structure::Forms(vec![empty, full]));
    }
    let is_evident = (2..=3).contains(&by_kinds.len())
        && texts.len() >= 3 * by_kinds.len()
        && by_kinds.keys().any(|kinds| kinds.contains(&Kind::Number))
        && texts.iter().all(|text| !text.contains(' '))
        && texts.iter().any(|text| text.len() > 1);
    is_evident.then(|| Structure::Forms(by_kinds.into_values().collect()))
}

impl Structure<'_> {
    /// Whether its texts can be of any length, so that words of their own would not fit them.
    pub fn is_open_ended(&self) -> bool {
        match self {
            Self::Fields(_) => false,
            Self::Forms(forms) => {
                forms.iter().any(|it| find(it).is_some_and(|it| it.is_open_ended()))
            }
            _ => true,
        }
    }
}
