//! Dates and versions in the names of files and folders, which show the latest of several attempts.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::files::stem;
use super::rank::{aside, spaced};
use crate::text::pattern;
use crate::{dates, language};

/// More attempts than this in one series are not compared.
const MAX_SERIES: usize = 200;

/// A name's place in a series of attempts.
#[derive(Clone, PartialEq)]
struct Stamp {
    series: String,
    /// With the day first and with the month first, where each is possible.
    readings: [Option<Vec<u64>>; 2],
}

impl Stamp {
    fn plain(series: String, numbers: Vec<u64>) -> Self {
        Self { series, readings: [Some(numbers.clone()), Some(numbers)] }
    }

    /// By every reading that suits both.
    fn is_after(&self, other: &Self) -> bool {
        let pairs = self.readings.iter().zip(&other.readings);
        let later: Vec<bool> = pairs.filter_map(|(a, b)| Some(a.as_ref()? > b.as_ref()?)).collect();
        !later.is_empty() && !later.contains(&false)
    }
}

fn numbers(text: &str) -> Vec<u64> {
    text.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect()
}

fn date(name: &str, is_file: bool) -> Option<Stamp> {
    let dates::Found { before, year, readings, after } = dates::find(name)?;
    // A clock of twelve hours does not sort.
    let time = if pattern!(r"\d ?[ap]m\b").is_match(after) { Vec::new() } else { numbers(after) };
    let reading = |way: usize| {
        let (month, day) = readings[way % readings.len()];
        // Without a year, January may come before December or after it.
        let year = year.map_or(u64::from(way == 1 && month < 3), |year| year as u64);
        let is_day = (1..=12).contains(&month) && (1..=31).contains(&day);
        is_day.then(|| [&[year, month as u64, day as u64], &time[..]].concat())
    };
    // Dated folders are attempts whatever else they are called; files, only under one name.
    let title = if is_file { before.trim_end_matches(['-', '_', '.', ' ']) } else { "" };
    let stamp = Stamp { series: format!("{title} date"), readings: [0, 1].map(reading) };
    stamp.readings.iter().any(Option::is_some).then_some(stamp)
}

/// A bare number, as in `part2` or `Tree2`, may well be another task or class, and shows nothing.
fn stamp(name: &Path, is_file: bool) -> Option<Stamp> {
    let is_class = is_file && language::is_filed_by_class(name);
    let name = spaced(&if is_file { stem(name) } else { name.to_string_lossy().into() });
    let version = pattern!(
        r"^(|.*?[^a-z])(?:v|ver|version|rev|revision|attempt|try|(?:re)?submission|submit|upload)[-_. #]*(\d+(?:[._]\d+)*)"
    );
    let numbered = |found: regex::Captures, kind: &str| {
        Stamp::plain(format!("{} {kind}", &found[1]), numbers(&found[2]))
    };
    // No class has a dash or a bracket in its name, so there the number is a course site's.
    let upload = if is_class {
        pattern!(r"^(.*?)(?:-| ?\()(\d+)\)?$")
    } else {
        pattern!(r"^(.*?) ?\((\d+)\)$")
    };
    date(&name, is_file)
        .or_else(|| Some(numbered(version.captures(&name)?, "version")))
        .or_else(|| Some(numbered(upload.captures(&name)?, "upload")))
        .or_else(|| is_class.then(|| Stamp::plain(format!("{name} upload"), Vec::new())))
}

/// For each of these files that belongs to an earlier attempt, the file or folder of the latest one.
pub fn superseded<'a>(files: impl IntoIterator<Item = &'a Path>) -> HashMap<PathBuf, PathBuf> {
    /// An attempt's file or folder, with its stamp and the files in it.
    type Series<'a> = Vec<(&'a Path, Stamp, Vec<&'a Path>)>;
    let mut all = std::collections::BTreeMap::<_, Series>::new();
    for file in files {
        for place in file.ancestors() {
            let Some(stamp) =
                place.file_name().and_then(|name| stamp(name.as_ref(), place == file))
            else {
                continue;
            };
            let series =
                all.entry((place.parent(), place == file, stamp.series.clone())).or_default();
            match series.iter_mut().find(|(known, ..)| *known == place) {
                Some((.., inside)) => inside.push(file),
                None => {
                    series.extend((series.len() < MAX_SERIES).then(|| (place, stamp, vec![file])))
                }
            }
        }
    }
    let mut earlier = HashMap::new();
    for series in all.values() {
        let least_aside = |files: &[&Path]| files.iter().map(|file| aside(file)).min();
        let asides: Vec<_> = series.iter().map(|(.., inside)| least_aside(inside)).collect();
        for (attempt, own_aside) in series.iter().zip(&asides) {
            // A later folder that holds only tests is no new attempt.
            let rivals = series.iter().zip(&asides).filter(|(_, aside)| *aside <= own_aside);
            let latest =
                rivals.fold(
                    attempt,
                    |latest, (other, _)| {
                        if other.1.is_after(&latest.1) { other } else { latest }
                    },
                );
            if latest.0 != attempt.0 {
                earlier.extend(attempt.2.iter().map(|&file| (file.into(), latest.0.into())));
            }
        }
    }
    earlier
}

#[cfg(test)]
mod tests {
    use super::*;

    fn earlier(files: [&str; 2]) -> Vec<PathBuf> {
        superseded(files.map(Path::new)).into_keys().collect()
    }

    #[test]
    fn dates_and_versions_show_the_latest() {
        for files in [
            ["2026-03-09/main.py", "2026-3-10 final/src/main.c"],
            ["20260302/a.c", "20260309/a.c"],
            ["2026-03-02_09-15/a.c", "2026-03-02_14-05/a.c"],
            ["28.02.2026/a.c", "02.03.2026/a.c"],
            ["03-28-2026/a.c", "04-02-2026/a.c"],
            ["Mar 9/a.c", "April 2/a.c"],
            ["9 Dec 2025/a.c", "2 Jan 2026/a.c"],
            ["v9/a.c", "v10-final/a.c"],
            ["tree_v1.2.py", "tree_v1.10.py"],
            ["MainV1.java", "MainV2.java"],
            ["hw/Attempt 1/a.c", "hw/Attempt 2/a.c"],
            ["Main.java", "Main-1.java"],
            ["work (1)/a.c", "work (2)/a.c"],
        ] {
            assert_eq!(earlier(files), [Path::new(files[0])], "{files:?}");
        }
    }

    #[test]
    fn other_numbers_and_doubtful_dates_show_nothing() {
        for files in [
            ["part1/a.c", "part2/a.c"],
            ["Tree.java", "Tree2.java"],
            ["main.py", "main_v1.py"],
            ["list_v1.c", "tree_v2.c"],
            ["01.02.2026/a.c", "02.01.2026/a.c"],
            ["v1/main.py", "v2/test_main.py"],
            ["set1/a.c", "set2/a.c"],
            ["marks1/a.c", "decoder2/a.c"],
        ] {
            assert!(earlier(files).is_empty(), "{files:?}");
        }
    }
}
