//! The times of attempts, as course sites spell them in many languages.

use crate::class::names::words;
use crate::text::pattern;

/// Year, month, day, hour, minute and second, which sort as time does.
pub type Moment = [u32; 6];

/// How the months start in English, French, Spanish, Portuguese, German, Dutch and Italian.
const MONTHS: [&str; 12] = [
    "jan ene gen",
    "feb fev",
    "mar maa mrt mrz",
    "apr avr abr",
    "may mai mei mag",
    "jun juin giu",
    "jul juil lug",
    "aug aou ago",
    "sep set",
    "oct okt out ott",
    "nov",
    "dec dez dic",
];

/// Whether `text` has a year and a time, whatever its language.
pub fn looks_like_moment(text: &str) -> bool {
    pattern!(r"(^|\D)20\d\d\D").is_match(text) && pattern!(r"\d+").find_iter(text).count() >= 3
}

/// None if the month is unknown, or could be the day.
pub fn parse(text: &str) -> Option<Moment> {
    let folded = words(text).join(" ");
    let tokens: Vec<_> = pattern!(r"\d+|[^\d ]+").find_iter(&folded).map(|t| t.as_str()).collect();
    let digits: Vec<_> = tokens.iter().filter(|token| token.parse::<u32>().is_ok()).collect();
    let numbers: Vec<u32> = digits.iter().filter_map(|token| token.parse().ok()).collect();
    // From the end, since a weekday comes first and `mardi` is not March.
    let month = tokens.iter().rev().find_map(|token| {
        let starts = |month: &&str| month.split(' ').any(|start| token.starts_with(start));
        MONTHS.iter().position(starts).map(|index| index as u32 + 1)
    });
    let (year, month, day, time) = match (month, &numbers[..]) {
        (Some(month), &[day @ ..=31, year, ref time @ ..] | &[year, day, ref time @ ..]) => {
            (year, month, day, time)
        }
        (None, &[year @ 1000..=9999, month, day, ref time @ ..]) => (year, month, day, time),
        _ => return None,
    };
    let run_together = digits.get(numbers.len() - time.len()).is_some_and(|first| first.len() > 2);
    let (hour, minute, second) = match *time {
        [both] => (both / 100, both % 100, 0),
        [both, ..] if run_together => (both / 100, both % 100, 0),
        [hour, minute] => (hour, minute, 0),
        [hour, minute, second, ..] => (hour, minute, second),
        [] => return None,
    };
    let hour = match () {
        () if pattern!(r"\d ?p ?m\b|下午|午後").is_match(&folded) => hour % 12 + 12,
        () if pattern!(r"\d ?a ?m\b|上午|午前").is_match(&folded) => hour % 12,
        () => hour,
    };
    (month <= 12 && day <= 31 && hour < 24).then_some([year, month, day, hour, minute, second])
}

/// In ISO 8601, with the offset from UTC if `text` ends in one.
pub fn iso(text: &str) -> Option<String> {
    let [year, month, day, hour, minute, second] = parse(text)?;
    let offset = pattern!(r":\d\d(?:\.\d+)? ?(?:Z|UTC|([-+]\d\d):?(\d\d))$").captures(text.trim());
    let offset = offset.map(|parts| match parts.get(1) {
        Some(hours) => format!("{}:{}", hours.as_str(), &parts[2]),
        None => "Z".into(),
    });
    let clock = format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}");
    Some(clock + &offset.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_read_in_many_spellings() {
        for text in [
            "Sep 7, 2026 237 PM",
            "Sep 7, 2026 2_37\u{202f}PM",
            "7 September 2026 237 p.m.",
            "mardi 7 sept. 2026 14h37",
            "7 de septiembre de 2026 1437",
            "2026-09-07-14-37-00",
            "2026-09-07 14:37:00.000000000 Z",
        ] {
            assert_eq!(parse(text), Some([2026, 9, 7, 14, 37, 0]), "{text}");
        }
        assert_eq!(parse("Oct 1, 2026 1205 AM"), Some([2026, 10, 1, 0, 5, 0]));
        assert_eq!(
            iso("2026-09-07 14:37:05.000000000 -0700").unwrap(),
            "2026-09-07T14:37:05-07:00"
        );
        assert_eq!(iso("2026-09-07-14-37-05").unwrap(), "2026-09-07T14:37:05");
        assert_eq!(parse("07-09-2026 1437"), None);
    }
}
