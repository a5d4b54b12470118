//! Dates and times as teachers, course sites and the names of files spell them.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;
use regex::Captures;

use crate::text::pattern;

/// In English, and then in French, Spanish, Portuguese, German, Dutch and Italian where they differ.
const MONTHS: [&str; 12] = [
    "january janvier enero janeiro januari janner gennaio",
    "february fevrier febrero fevereiro februari febbraio",
    "march mars marzo marco marz maerz maart mrz mrt",
    "april avril abril aprile",
    "may mayo maio mei maggio",
    "june juin junio junho giugno",
    "july juillet julio julho luglio",
    "august aout agosto augustus",
    "september septembre septiembre setiembre setembro settembre",
    "october octobre octubre outubro oktober ottobre",
    "november novembre noviembre novembro",
    "december decembre diciembre dezembro dezember dicembre",
];

/// A date within a text in lower case.
pub struct Found<'t> {
    pub before: &'t str,
    pub year: Option<i16>,
    /// The month and the day; two of them where either number could be the month.
    pub readings: Vec<(i8, i8)>,
    pub after: &'t str,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moment {
    pub date: Date,
    pub time: Option<Time>,
    pub has_seconds: bool,
    pub offset: Option<Offset>,
    /// Whether the text holds nothing else, such as the name of a time zone.
    pub is_all: bool,
}

fn number<T: std::str::FromStr>(found: &Captures, groups: &[usize]) -> Option<T> {
    groups.iter().find_map(|&group| found.get(group)?.as_str().parse().ok())
}

pub fn find(text: &str) -> Option<Found<'_>> {
    year_first(text).or_else(|| year_last(text)).or_else(|| in_words(text))
}

fn year_first(text: &str) -> Option<Found<'_>> {
    let found = pattern!(
        r"(?:^|\D)(20\d\d)(?:[^\da-z]{1,2}(\d\d?)[^\da-z]{1,2}(\d\d?)|(\d\d)(\d\d))(\D.*|\d{4}|\d{6}|)$"
    )
    .captures(text)?;
    Some(Found {
        before: &text[..found.get(1)?.start()],
        year: number(&found, &[1]),
        readings: vec![(number(&found, &[2, 4])?, number(&found, &[3, 5])?)],
        after: found.get(6)?.as_str(),
    })
}

fn year_last(text: &str) -> Option<Found<'_>> {
    let found = pattern!(r"(?:^|\D)(\d\d?)[-_. ](\d\d?)[-_. ](20\d\d)(\D.*|)$").captures(text)?;
    let (first, second) = (number(&found, &[1])?, number(&found, &[2])?);
    Some(Found {
        before: &text[..found.get(1)?.start()],
        year: number(&found, &[3]),
        readings: vec![(second, first), (first, second)],
        after: found.get(4)?.as_str(),
    })
}

fn in_words(text: &str) -> Option<Found<'_>> {
    let lead = pattern!(r"(?:^|\D)((?:(20\d\d)[-_., ]+)?(?:(\d\d?)[-_. ]*(?:de )?)?)$");
    let tail = pattern!(r"^[-_. ]*(?:(\d\d?)(?:[-_., ]+|$))?(?:de )?(20\d\d)?((?:[^a-z].*)?)$");
    let read = |word: regex::Match| {
        let (lead, tail) =
            (lead.captures(&text[..word.start()])?, tail.captures(&text[word.end()..])?);
        let year = number(&tail, &[2]).or(number(&lead, &[2]));
        // Without a year, `set1` and `out2` are no dates.
        let languages = if year.is_some() { usize::MAX } else { 1 };
        let start = deunicode::deunicode(word.as_str());
        let is_named =
            |names: &&str| names.split(' ').take(languages).any(|it| it.starts_with(&start));
        let month = MONTHS.iter().position(is_named)? as i8 + 1;
        let day = number(&lead, &[3]).or(number(&tail, &[1]))?;
        let (before, after) = (&text[..lead.get(1)?.start()], tail.get(3)?.as_str());
        Some(Found { before, year, readings: vec![(month, day)], after })
    };
    // The last, since a weekday comes first and may be `mar`.
    pattern!(r"[\p{Latin}\p{M}]{3,}").find_iter(text).filter_map(read).last()
}

impl Moment {
    /// None without a year, and for `01/10/2026`, where either number could be the month.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase();
        // In `Oct 1, 2026 11:05`, the year and the time would pass for a date too.
        let Found { before, year, readings, after } =
            in_words(&text).filter(|it| it.year.is_some()).or_else(|| year_first(&text))?;
        let date = Date::new(year?, readings[0].0, readings[0].1).ok()?;
        let clock = pattern!(
            r"(?x)^\D*(\d\d?) (?: :(\d\d) (?::(\d\d)(?:\.\d+)?)? | \D{0,2}(\d\d) (?:[^\d+]?(\d\d))? )
              \s*(?:([ap])\.?\s?m\b\.?)? \s*(z$|utc$|([-+])(\d\d):?(\d\d)?$)? (.*)$"
        );
        let Some(clock) = clock.captures(after) else {
            let is_all = before.is_empty() && after.is_empty();
            return Some(Self { date, time: None, has_seconds: false, offset: None, is_all });
        };
        let (hour, second): (i8, _) = (number(&clock, &[1])?, number(&clock, &[3, 5]));
        let half = clock.get(6).map(|half| half.as_str());
        let hour = match half {
            _ if half == Some("p") || pattern!("下午|午後").is_match(after) => hour % 12 + 12,
            _ if half == Some("a") || pattern!("上午|午前").is_match(after) => hour % 12,
            _ => hour,
        };
        let time = Time::new(hour, number(&clock, &[2, 4])?, second.unwrap_or(0), 0).ok()?;
        let [hours, minutes] = [9, 10].map(|group| number(&clock, &[group]).unwrap_or(0i32));
        let sign = if clock.get(8).is_some_and(|sign| sign.as_str() == "-") { -1 } else { 1 };
        let offset = clock.get(7).map(|_| Offset::from_seconds(sign * 60 * (60 * hours + minutes)));
        Some(Self {
            date,
            time: Some(time),
            has_seconds: second.is_some(),
            offset: offset.transpose().ok()?,
            is_all: before.is_empty() && clock[11].is_empty(),
        })
    }

    /// None without a time of day.
    pub fn clock(self) -> Option<DateTime> {
        Some(self.date.to_datetime(self.time?))
    }

    /// In ISO 8601.
    pub fn iso(self) -> Option<String> {
        let offset = self.offset.map(|offset| match offset.seconds() / 60 {
            0 => "Z".into(),
            all => format!(
                "{}{:02}:{:02}",
                if all < 0 { '-' } else { '+' },
                all.abs() / 60,
                all.abs() % 60
            ),
        });
        Some(format!("{}{}", self.clock()?, offset.unwrap_or_default()))
    }
}

/// The time of an attempt, as a course site spells it.
pub fn clock(text: &str) -> Option<DateTime> {
    Moment::parse(text)?.clock()
}

/// Whether `text` has a year and a time, whatever its language.
pub fn looks_like_moment(text: &str) -> bool {
    pattern!(r"(^|\D)20\d\d\D").is_match(text) && pattern!(r"\d+").find_iter(text).count() >= 3
}

#[cfg(test)]
mod tests {
    use super::*;

    fn iso(text: &str) -> Option<String> {
        Moment::parse(text)?.iso()
    }

    #[test]
    fn dates_are_read_in_many_spellings() {
        for text in [
            "Sep 7, 2026 237 PM",
            "Sep 7, 2026 2_37\u{202f}PM",
            "7 September 2026 237 p.m.",
            "mardi 7 sept. 2026 14h37",
            "mar. 7 sept. 2026 14h37",
            "7 de septiembre de 2026 1437",
            "7. Sept. 2026 um 14.37",
            "2026年9月7日 下午237",
            "2026-09-07-14-37-00",
        ] {
            assert_eq!(iso(text).as_deref(), Some("2026-09-07T14:37:00"), "{text}");
        }
        for (text, expected) in [
            ("2026-09-07 14:37:00.000000000 Z", "2026-09-07T14:37:00Z"),
            ("Oct 1, 2026 1205 AM", "2026-10-01T00:05:00"),
            ("Oct 1, 2026 11:05 PM", "2026-10-01T23:05:00"),
            ("3 févr. 2026 905", "2026-02-03T09:05:00"),
            ("2026-09-07 14:37:05.000000000 -0700", "2026-09-07T14:37:05-07:00"),
            ("2026-09-07-14-37-05", "2026-09-07T14:37:05"),
        ] {
            assert_eq!(iso(text).as_deref(), Some(expected), "{text}");
        }
        assert_eq!(iso("07-09-2026 1437"), None);
    }
}
