//! Evidence against lines, added up. A line with too little of it is not named.

use std::collections::BTreeMap;

use super::code::{Code, Place};
use super::warnings::Warning;
use crate::result::Location;

const MOST_REASONS: usize = 2;
/// What a line needs to be named.
const ENOUGH: f64 = 3.0;
/// Another line that comes this near is as strong. Then neither is named, unless just these two have [`STRONG`] evidence.
const LEAD: f64 = 0.8;
const STRONG: f64 = 8.0;

/// Where a run came to grief.
pub struct Stop {
    pub place: Place,
    pub why: String,
    /// The innermost first.
    pub callers: Vec<Place>,
}

impl Stop {
    pub fn at_top(stack: Vec<Place>, why: String) -> Option<Self> {
        Some(Self { place: *stack.first()?, why, callers: stack })
    }
}

/// A line counts each source once.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Site,
    Sanitizer,
    Verified,
    Edit,
    Warning,
    Writer,
    Dependence,
    Coverage,
}

impl Source {
    /// What its strongest evidence is worth.
    fn weight(self) -> f64 {
        match self {
            Self::Site => 1000.0,
            Self::Verified => 20.0,
            Self::Edit => 20.0,
            Self::Sanitizer => 8.0,
            Self::Warning => 4.0,
            Self::Writer => 3.5,
            Self::Coverage => 4.0,
            Self::Dependence => 1.5,
        }
    }
}

#[derive(Default)]
struct Suspect {
    reasons: BTreeMap<Source, (f64, String)>,
    callers: Vec<Place>,
}

impl Suspect {
    fn is_repaired(&self) -> bool {
        self.reasons.get(&Source::Verified).is_some_and(|it| it.0 >= Source::Verified.weight())
    }

    fn score(&self) -> f64 {
        self.reasons.values().map(|(score, _)| score).sum()
    }
}

#[derive(Default)]
pub struct Evidence(BTreeMap<Place, Suspect>);

impl Evidence {
    /// `strength` is from 0 to 1.
    pub fn add(&mut self, place: Place, source: Source, strength: f64, why: String) {
        tracing::trace!(place.file, place.line, ?source, strength, ?why, "evidence");
        let score = strength * source.weight();
        let known = self.0.entry(place).or_default().reasons.entry(source).or_default();
        if score > known.0 {
            *known = (score, why);
        }
    }

    pub fn add_site(&mut self, site: Stop, source: Source, strength: f64) {
        self.add(site.place, source, strength, site.why);
        self.0.entry(site.place).or_default().callers = site.callers;
    }

    pub fn score(&self, place: Place) -> f64 {
        self.0.get(&place).map_or(0.0, Suspect::score)
    }

    /// The best first.
    pub fn locations(&self, code: &Code, warnings: &[Warning]) -> Vec<Location> {
        let mut suspects = Vec::from_iter(&self.0);
        let scores = |(place, it): &(&Place, &Suspect)| {
            (place.line, Vec::from_iter(it.reasons.iter().map(|(source, it)| (*source, it.0))))
        };
        tracing::debug!(suspects = ?Vec::from_iter(suspects.iter().map(scores)), "weighed");
        suspects.sort_by(|(_, one), (_, other)| other.score().total_cmp(&one.score()));
        let best = suspects.first().map_or(0.0, |(_, suspect)| suspect.score());
        suspects.retain(|(_, suspect)| best >= ENOUGH && suspect.score() > best - LEAD);
        if suspects.len() > if best >= STRONG { 2 } else { 1 } {
            suspects.clear();
        }
        // Where a run stops is certain, and yet the line to change may be another.
        let repaired = self.0.iter().find(|(_, suspect)| suspect.is_repaired());
        if let Some(repaired) = repaired.filter(|_| best >= Source::Site.weight()) {
            suspects.retain(|(place, _)| *place != repaired.0);
            suspects.insert(0, repaired);
        }
        let locations = suspects.into_iter().filter_map(|(&place, suspect)| {
            let mut reasons = Vec::from_iter(
                suspect
                    .reasons
                    .iter()
                    .filter(|(source, _)| **source != Source::Warning)
                    .filter(|(source, _)| {
                        **source != Source::Edit || !suspect.reasons.contains_key(&Source::Verified)
                    })
                    .map(|(_, it)| it),
            );
            reasons.sort_by(|one, other| other.0.total_cmp(&one.0));
            let reasons = reasons.into_iter().filter(|(_, why)| !why.is_empty()).take(MOST_REASONS);
            let mut why = Vec::from_iter(reasons.map(|(_, why)| why.clone()));
            let touching = warnings.iter().filter(|warning| warning.touches(code, place));
            why.extend(touching.min_by_key(|warning| !warning.is_grave).map(|warning| {
                let at = if warning.place == place {
                    String::new()
                } else {
                    format!(" at line {}", warning.place.line)
                };
                format!("The compiler warns{at}: {}.", warning.text)
            }));
            (!why.is_empty()).then(|| code.location(place, why.join(" "), &suspect.callers))?
        });
        locations.collect()
    }
}
