//! A template for the parts of an input, and entries for its single values.

use std::cmp::Ordering;

use super::super::order::order;
use super::shape::{Length, Part, Taken};
use super::structure::{self, Structure};
use super::values::{self, sign};
use super::{Breadth, Writer, joined, texts};

/// How many samples it takes for an order between two values to be no chance: where there are just
/// those two or one is a count, and among many.
const EVIDENT: [usize; 2] = [4, 6];

/// A part, with what it took from each sample.
pub struct Place<'a> {
    pub part: &'a Part,
    pub by_sample: Vec<&'a Taken<'a>>,
    /// For a single value or a single line: its text in each sample.
    pub singles: Vec<String>,
    /// In each sample: how long each of its words is, or how many items each of its lines has.
    pub size: Option<Vec<usize>>,
    pub is_count: bool,
    pub name: String,
}

impl<'a> Place<'a> {
    fn new(part: &'a Part, by_sample: Vec<&'a Taken<'a>>) -> Self {
        let is_single = matches!(part, Part::Single | Part::Line);
        let singles =
            Vec::from_iter(by_sample.iter().filter(|_| is_single).map(|it| joined(it.records[0])));
        let mut place =
            Self { part, by_sample, singles, size: None, is_count: false, name: String::new() };
        place.size = place.measure();
        place
    }

    pub fn seen(&self) -> Vec<&str> {
        self.singles.iter().map(String::as_str).collect()
    }

    pub fn integers(&self) -> Option<Vec<i128>> {
        self.singles
            .iter()
            .map(|it| it.parse().ok())
            .collect::<Option<Vec<_>>>()
            .filter(|it| !it.is_empty())
    }

    fn measure(&self) -> Option<Vec<usize>> {
        let all = Vec::from_iter(self.by_sample.iter().flat_map(|it| texts(&it.records, None)));
        let is_lines = matches!(self.part, Part::Lines(_));
        match structure::find(&self.seen()) {
            Some(Structure::Sequence(_, repeats)) => {
                return Some(repeats.iter().map(|it| it + 1).collect());
            }
            _ if !is_lines && all.iter().all(|it| it.len() <= 2) => return None,
            _ => {}
        }
        let is_words = self.by_sample.iter().flat_map(|it| &it.records).all(|it| it.len() == 1);
        let size = |taken: &&Taken| {
            let mut sizes = taken
                .records
                .iter()
                .map(|it| if is_words { it[0].text.chars().count() } else { it.len() });
            let first = sizes.next()?;
            sizes.all(|size| size == first).then_some(first)
        };
        self.by_sample.iter().map(size).collect::<Option<_>>().filter(|_| is_words || is_lines)
    }

    fn counts(&self, sizes: &[usize]) -> bool {
        self.integers().is_some_and(|own| own.into_iter().eq(sizes.iter().map(|&it| it as i128)))
    }

    fn is_numeric(&self) -> bool {
        values::numbers(&Vec::from_iter(
            self.by_sample.iter().flat_map(|it| texts(&it.records, None)),
        ))
        .is_some()
    }

    /// Whether its size could be meant, where no number says it. Numbers are not spelled to a length.
    fn has_own_size(&self) -> bool {
        let is_lines = self.by_sample.iter().flat_map(|it| &it.records).any(|it| it.len() > 1);
        self.size.as_ref().is_some_and(|sizes| sizes.iter().any(|it| *it != sizes[0]))
            && (is_lines || !self.is_numeric() || self.is_binary())
    }

    fn is_binary(&self) -> bool {
        self.by_sample
            .iter()
            .flat_map(|it| texts(&it.records, None))
            .all(|it| it.bytes().all(|it| b"01".contains(&it)))
    }
}

impl Writer<'_> {
    /// A template for these parts, given what they took from each sample.
    pub(super) fn sequence(&mut self, parts: &[Part], taken: &[&Vec<Taken>]) -> String {
        let place = |(at, part)| Place::new(part, taken.iter().map(|sample| &sample[at]).collect());
        let mut places = Vec::from_iter(parts.iter().enumerate().map(place));
        for (at, part) in parts.iter().enumerate() {
            let lengths = match part {
                Part::Counted(count, width) => vec![*count, *width],
                Part::Lines(Some(count)) | Part::Repeated(count, _) => vec![*count],
                _ => Vec::new(),
            };
            let stated = lengths
                .into_iter()
                .filter_map(|it| if let Length::Of { part, .. } = it { Some(part) } else { None });
            for count in Vec::from_iter(stated.chain(measured_by(&places, at))) {
                places[count].is_count = true;
            }
        }
        let (mut template, mut drawn) = (String::new(), Vec::new());
        for at in 0..places.len() {
            let size = match measured_by(&places, at) {
                Some(count) => Some(places[count].name.clone()),
                None => self.shared_size(&places, at, &mut drawn),
            };
            let field = self.field(&places, at, size, &drawn);
            let by_sample = places[at].by_sample.iter();
            let ends = Vec::from_iter(
                by_sample.filter_map(|it| Some(it.records.last()?.last()?.ends_line)),
            );
            let gap = if 2 * ends.iter().filter(|&&ends| ends).count() >= ends.len() {
                "\n"
            } else {
                " "
            };
            template += &format!("{{{field}}}{gap}");
            if let Part::Until(end, _) = places[at].part {
                template += &format!("{}\n", values::literal(end));
            }
            places[at].name = field;
        }
        String::from_iter(drawn.iter().map(|(name, _)| format!("{{let {name}}}")))
            + template.trim_end()
    }

    /// A name for a length that no number states, if several words or lines have it in every sample.
    fn shared_size(
        &mut self,
        places: &[Place],
        at: usize,
        drawn: &mut Vec<(String, Vec<usize>)>,
    ) -> Option<String> {
        let sizes = places[at].size.as_ref().filter(|_| places[at].has_own_size())?;
        let sharing =
            places.iter().filter(|it| it.size.as_ref() == Some(sizes) && it.has_own_size());
        let records: usize = sharing.flat_map(|it| &it.by_sample).map(|it| it.records.len()).sum();
        if records < sizes.len() + 2 {
            return None;
        }
        if !drawn.iter().any(|it| it.1 == *sizes) {
            drawn.push((self.free_count(sizes.iter().copied()), sizes.clone()));
        }
        drawn.iter().find(|it| it.1 == *sizes).map(|it| it.0.clone())
    }

    fn field(
        &mut self,
        places: &[Place],
        at: usize,
        size: Option<String>,
        drawn: &[(String, Vec<usize>)],
    ) -> String {
        let place = &places[at];
        let length = |length: Length| match length {
            Length::Fixed(count) => count.to_string(),
            Length::Of { part, times: 1, plus: 0 } => places[part].name.clone(),
            Length::Of { part, times: 1, plus } => format!("{}{plus:+}", places[part].name),
            Length::Of { part, times, .. } => format!("{times}*{}", places[part].name),
        };
        let counts = Vec::from_iter(place.by_sample.iter().map(|it| it.records.len()));
        let unstated = |writer: &mut Self| match drawn.iter().find(|it| it.1 == counts) {
            Some((square, _)) => square.clone(),
            None => writer.free_count(counts.iter().copied()),
        };
        match place.part {
            Part::Single | Part::Line => match (structure::find(&place.seen()), size) {
                (Some(list @ Structure::Sequence(..)), size) => {
                    self.structured(list, size.map(|it| it + "-1").as_deref())
                }
                (_, Some(size)) => self.letters(&size, &place.seen()),
                _ => self.single(places, at),
            },
            Part::Counted(count, width) => {
                let width = matches!(width, Length::Of { .. }).then(|| length(*width));
                self.list(&length(*count), (width, size), places, at)
            }
            Part::Until(..) | Part::Rest(_) | Part::Lines(None) => {
                let count = unstated(self);
                self.list(&count, (None, size), places, at)
            }
            Part::Lines(Some(count)) => self.list(&length(*count), (None, size), places, at),
            Part::Repeated(count, body) => {
                let body = self.sequence(
                    body,
                    &Vec::from_iter(place.by_sample.iter().flat_map(|it| &it.rounds)),
                );
                let name = self.name(&["group"]);
                format!(
                    "{} lines {}",
                    length(*count),
                    self.add(name, body.into(), "What is repeated.")
                )
            }
        }
    }

    /// The field for a word of so many characters.
    pub(super) fn letters(&mut self, size: &str, seen: &[&str]) -> String {
        let (letter, class) = (self.name(&["letter"]), values::class(seen));
        format!(
            "{size} times {}",
            self.add(
                letter,
                format!("/{class}/").into(),
                "One character of a word whose length is given."
            )
        )
    }

    fn single(&mut self, places: &[Place], at: usize) -> String {
        let (place, own) = (&places[at], places[at].seen());
        let wanted: &[&str] = if place.is_count {
            &["n", "m", "k"]
        } else {
            &["a", "b", "c", "d", "e", "f", "g", "h"]
        };
        if values::numbers(&own).is_none() {
            return self.values(wanted, &own, "A word");
        }
        let is_value = |it: &&Place| *it.part == Part::Single && !it.is_count;
        let run = places[..at]
            .iter()
            .rev()
            .take_while(is_value)
            .chain(places[at..].iter().take_while(is_value));
        let peers = Vec::from_iter(run.filter(|_| !place.is_count).map(Place::seen));
        let (name, seen) = (self.name(wanted), values::pooled(&own, own.len(), &peers));
        let breadth = (self.breadth)(&name);
        let ends = if place.is_count {
            values::count_range(&seen, breadth, self.constants)
        } else {
            values::range(&seen, breadth)
        };
        let [mut low, mut high] = ends.unwrap_or_default();
        let mut what = String::from(if place.is_count { "A count" } else { "A single value" });
        // A bound that all samples keep is likelier meant than not, and keeping it fails nobody.
        let is_few = places.len() == 2;
        for way in [Ordering::Less, Ordering::Greater]
            .into_iter()
            .filter(|_| !place.is_count && breadth < Breadth::Any)
        {
            let gap = |other: &Place| {
                let is_plain = is_few || other.is_count;
                let is_kept =
                    own.iter().zip(&other.singles).all(|(a, b)| order(a, b) != way.reverse());
                let is_meant = own.len() >= EVIDENT[usize::from(!is_plain)]
                    && (other.is_count && way.is_lt()
                        || !other.is_count && (is_few || values::are_alike(&own, &other.seen())));
                let gaps = place
                    .integers()?
                    .into_iter()
                    .zip(other.integers()?)
                    .map(|(a, b)| a.abs_diff(b));
                let gaps = Vec::from_iter(gaps);
                (is_kept && is_meant).then(|| {
                    (gaps.iter().sum::<u128>(), !is_plain && !gaps.contains(&0), other.name.clone())
                })
            };
            let Some((_, is_strict, other)) = places[..at].iter().filter_map(gap).min() else {
                continue;
            };
            let (step, than) = if way.is_lt() { ("-1", "more") } else { ("+1", "less") };
            let bound = format!("{other}{}", if is_strict { step } else { "" });
            what += &format!(", never {than} than `{bound}`");
            match way {
                Ordering::Less => high = bound,
                _ if sign(&[&own[..], &peers.concat()].concat()) < sign(&seen) => {
                    low = format!("max({bound},{low})")
                }
                _ => low = bound,
            }
        }
        self.add_range(name, format!("{low}..{high}").into(), &own, &what)
    }
}

/// The earlier number that says how long this part's words or lines are.
fn measured_by(places: &[Place], at: usize) -> Option<usize> {
    let sizes = places[at].size.as_ref()?;
    let is_chance =
        places[at].is_numeric() && sizes.iter().all(|&it| it == sizes[0]) && sizes[0] <= 2;
    (0..at).rev().find(|&count| places[count].counts(sizes)).filter(|_| !is_chance)
}
