//! Reads a program's own fixed texts, such as its separator, off its outputs.

use super::{Calibration, Layout};
use crate::assignment::model::Model;
use crate::text::quote;

const LONGEST_TEXT: usize = 120;
const MAX_STEPS: usize = 50_000;
/// Stands for slot 0 in a template, and the code points after it for the others.
const FIRST_MARK: u32 = 0xe000;

/// Makes each run of digits or of blanks one character, for texts that count or indent levels.
pub fn blur(text: &str) -> String {
    let mut characters: Vec<char> =
        text.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    characters.dedup_by(|a, b| a == b && matches!(a, '0' | ' '));
    characters.into_iter().collect()
}

pub struct Fit {
    pub layout: Layout,
    /// Whether it fits only after [`blur`].
    pub blurred: bool,
}

/// `outputs` holds, for each calibration, the program's output on each of its inputs.
pub fn fit(
    model: &dyn Model,
    outputs: &[Option<Vec<String>>],
    optional_newlines: usize,
) -> Option<Fit> {
    [false, true].into_iter().find_map(|blurred| {
        let mut layout = Layout::standard(model.slots());
        for (calibration, outputs) in model.calibrations().iter().zip(outputs) {
            let solver = Solver { model, calibration, blurred, optional_newlines };
            match outputs.as_ref().and_then(|outputs| solver.solve(&layout, outputs)) {
                Some(solved) => layout = solved,
                None if calibration.essential => return None,
                None => {}
            }
        }
        Some(Fit { layout, blurred })
    })
}

struct Solver<'a> {
    model: &'a dyn Model,
    calibration: &'a Calibration,
    blurred: bool,
    optional_newlines: usize,
}

fn slot_of(mark: char) -> Option<usize> {
    (mark as u32).checked_sub(FIRST_MARK).filter(|slot| *slot < 64).map(|slot| slot as usize)
}

impl Solver<'_> {
    fn solve(&self, known: &Layout, outputs: &[String]) -> Option<Layout> {
        let mut marked = known.clone();
        for &slot in self.calibration.slots {
            marked.0[slot] = char::from_u32(FIRST_MARK + slot as u32)?.into();
        }
        let tidy = |text: &str| if self.blurred { blur(text) } else { text.to_owned() };
        // All inputs as one text, with a NUL after each, so that a slot has one text in all of them.
        let templates =
            self.calibration.inputs.iter().map(|input| self.model.predict(input, &[], &marked));
        let template: String = templates.map(|template| tidy(&template) + "\0").collect();
        // Fewer newlines may have been written than meant. The most are tried first.
        let solved = (0..=self.optional_newlines).rev().filter_map(|restored| {
            let ending = "\n".repeat(restored) + "\0";
            let actual: String = outputs.iter().map(|output| tidy(output) + &ending).collect();
            let mut search = Search { known, texts: vec![None; known.0.len()], steps: 0 };
            search.matches(&template, &actual).then(|| {
                let text = |(found, usual): (Option<&str>, &String)| {
                    found.map_or(usual.clone(), String::from)
                };
                Layout(search.texts.iter().copied().zip(&known.0).map(text).collect())
            })
        });
        let changed = |layout: &Layout| {
            layout
                .0
                .iter()
                .zip(&known.0)
                .filter(|(a, b)| a != b)
                .map(|(a, _)| 1000 + a.len())
                .sum::<usize>()
        };
        let lost_message = |layout: &Layout| {
            self.model
                .slots()
                .iter()
                .zip(&layout.0)
                .any(|(slot, text)| slot.is_message && text.trim().is_empty())
        };
        solved.min_by_key(changed).filter(|layout| !lost_message(layout))
    }
}

struct Search<'a> {
    known: &'a Layout,
    texts: Vec<Option<&'a str>>,
    steps: usize,
}

impl<'a> Search<'a> {
    /// Backtracks over the text of each slot where it first occurs, so it nests once for each slot.
    fn matches(&mut self, template: &str, mut actual: &'a str) -> bool {
        self.steps += 1;
        for (at, mark) in template.char_indices() {
            let rest = match slot_of(mark).and_then(|slot| Some((slot, *self.texts.get(slot)?))) {
                None => actual.strip_prefix(mark),
                Some((_, Some(text))) => actual.strip_prefix(text),
                Some((slot, None)) => return self.choose(slot, &template[at..], actual),
            };
            let Some(rest) = rest else { return false };
            actual = rest;
        }
        actual.is_empty()
    }

    fn choose(&mut self, slot: usize, template: &str, actual: &'a str) -> bool {
        let longest = actual.find('\0').unwrap_or(0).min(LONGEST_TEXT);
        let usual = &self.known[slot];
        for text in
            [usual].into_iter().chain((0..=longest).filter_map(|length| actual.get(..length)))
        {
            self.texts[slot] = Some(text);
            if self.steps < MAX_STEPS && self.matches(template, actual) {
                return true;
            }
        }
        self.texts[slot] = None;
        false
    }
}

/// The changed slots, with those together that are one slip: of one rule, or changed in one way.
pub fn slips(model: &dyn Model, layout: &Layout) -> Vec<Vec<usize>> {
    let slots = model.slots();
    let edit = |slot: usize| {
        let (old, new) = (slots[slot].text.as_bytes(), layout[slot].as_bytes());
        let same = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        (&old[same..], &new[same..])
    };
    let mut slips: Vec<Vec<usize>> = Vec::new();
    for slot in (0..slots.len()).filter(|&slot| layout[slot] != *slots[slot].text) {
        let alike =
            |&other: &usize| slots[other].rule == slots[slot].rule || edit(other) == edit(slot);
        match slips.iter_mut().find(|slip| slip.iter().any(alike)) {
            Some(slip) => slip.push(slot),
            None => slips.push(vec![slot]),
        }
    }
    slips
}

/// What the program writes in the first of these slots, and what it must write.
pub fn describe(model: &dyn Model, layout: &Layout, changed: &[usize]) -> String {
    let shown =
        |text: &str| if text.is_empty() { "nothing".into() } else { quote(text.as_bytes()) };
    let sentence = |&index: &usize| {
        let slot = model.slots()[index];
        let (own, due) = (shown(&layout[index]), shown(slot.text));
        format!("The program writes {own} {}; it must write {due}.", slot.place)
    };
    changed.iter().take(2).map(sentence).collect::<Vec<_>>().join(" ")
}
