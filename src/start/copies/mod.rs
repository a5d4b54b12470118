//! Editable copies of the built-in assignments: a short reference in Python, and a description.

use std::path::Path;

use anyhow::{Context, Result};

use crate::builtin;
use crate::custom::definition::FILE;
use crate::folder::{fresh_folder, write_file};
use crate::pack::{default_points, rubric_tables};

const COPIES: &[(&str, &str, &str)] = &[
    ("tritree", include_str!("tritree.py"), include_str!("tritree.toml")),
    ("plates", include_str!("plates.py"), include_str!("plates.toml")),
    ("nary", include_str!("nary.py"), include_str!("nary.toml")),
];

/// The source of a built-in assignment's reference in Python.
pub fn reference(name: &str) -> Option<&'static str> {
    COPIES.iter().find(|copy| copy.0 == name).map(|copy| copy.1)
}

pub fn write(folder: &Path, name: &str) -> Result<()> {
    let (_, reference, description) =
        COPIES.iter().find(|copy| copy.0 == name).with_context(|| {
            format!(
                "there is no assignment `{name}` to copy; choose {}",
                Vec::from_iter(builtin::names()).join(", ")
            )
        })?;
    let original = builtin::named(name, &[])?;
    let (rules, points) = (rubric_tables(original.rubric()), default_points(original.rubric()));
    fresh_folder(folder)?;
    write_file(&folder.join("reference.py"), reference.as_bytes())?;
    write_file(&folder.join(FILE), format!("{description}{rules}\n[points]\n{points}").as_bytes())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::process::Command;

    use crate::assignment::rubric::group_of;
    use crate::builtin;
    use crate::suite::Suite;

    /// Runs a reference on each input file in turn, and ends each run's two outputs with a NUL.
    const ON_EACH: &str = "import sys\ncode = compile(sys.argv[1], 'reference', 'exec')\n\
        for sys.stdin in map(open, sys.argv[2:]):\n  try: exec(code, {'__name__': '__main__'})\n  \
        except SystemExit: pass\n  print(end='\\0', flush=True); print(end='\\0', file=sys.stderr)";

    #[test]
    fn a_copy_gives_the_answers_and_reports_the_rules_of_its_original() {
        let folder = tempfile::tempdir().unwrap();
        let mut differences = BTreeSet::new();
        for (name, reference, _) in super::COPIES {
            let original = builtin::named(name, &[]).unwrap();
            let mut cases = Suite::draw(&*original, 0, 400, 1).unwrap().cases;
            cases.retain(|case| case.input.len() < 2000);
            // The original also counts what only comes near a rule, so a copy may report it less often.
            let shown = cases.iter().flat_map(|case| &case.trace(&*original).unwrap().shown);
            let mut unreported = BTreeSet::from_iter(shown.copied());
            let mut python = Command::new("python3");
            python.args(["-c", ON_EACH, reference]);
            for (number, case) in cases.iter().enumerate() {
                let file = folder.path().join(number.to_string());
                std::fs::write(&file, &case.input).unwrap();
                python.arg(file);
            }
            let ran = python.output().expect("python3 is installed");
            let [answers, reports] =
                [ran.stdout, ran.stderr].map(|it| String::from_utf8(it).unwrap());
            assert_eq!(answers.matches('\0').count(), cases.len(), "{reports}");
            for (case, (answer, report)) in
                cases.iter().zip(answers.split('\0').zip(reports.split('\0')))
            {
                if report.lines().any(|line| line == "skip") {
                    continue;
                }
                assert_eq!(
                    answer.as_bytes().trim_ascii_end(),
                    case.expected.trim_ascii_end(),
                    "{name} {}",
                    case.name
                );
                let trace = case.trace(&*original).unwrap();
                let reported =
                    report.lines().filter_map(|line| line.strip_prefix("rule ")?.split(' ').next());
                let (reported, exercised) =
                    (BTreeSet::from_iter(reported), BTreeSet::from_iter(trace.rules()));
                let invented = reported.difference(&exercised);
                differences.extend(invented.map(|rule| (*name, "invents", rule.to_string())));
                unreported.retain(|rule| !reported.contains(rule));
            }
            differences.extend(unreported.into_iter().map(|rule| (*name, "misses", rule.into())));
        }
        // A copy has sizes of its own.
        differences.retain(|(.., rule)| group_of(rule) != "size");
        assert_eq!(differences, BTreeSet::new());
    }
}
