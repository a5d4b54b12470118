//! What a teacher hands to students: small cases with their answers and rules, and no reference.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use toml::{Table, Value};

use super::Custom;
use super::definition::{FILE, Protocol};
use crate::assignment::rubric::{Rubric, Rule, Tier, group_of};
use crate::assignment::trace::Fact;
use crate::assignment::{Assignment, LARGE_INPUT};
use crate::suite::stored::RULES_ENDING;
use crate::suite::{Case, Suite};

const CASES: &str = "cases";
/// How many of the smallest cases each rule gets, and each finer feature.
const FOR_A_RULE: usize = 8;
const FOR_A_FEATURE: usize = 2;
const FEWEST_CASES: usize = 60;

/// `[rules]` and `[points]` as an assignment file has them.
pub fn rubric_tables(rubric: Rubric) -> String {
    let entry = |rule: &Rule| {
        let mut keys = vec![format!("text = {}", Value::from(rule.sentence))];
        keys.extend(
            (rule.tier != Tier::Ordinary)
                .then(|| format!("tier = \"{:?}\"", rule.tier).to_lowercase()),
        );
        keys.extend(rule.prerequisite.map(|name| format!("needs = {}", Value::from(name))));
        keys.extend(rule.is_idle.then(|| "idle = true".into()));
        format!("{} = {{ {} }}\n", Value::from(rule.name), keys.join(", "))
    };
    if rubric.rules.is_empty() {
        String::new()
    } else {
        format!("\n[rules]\n{}", String::from_iter(rubric.rules.iter().map(entry)))
    }
}

pub fn default_points(rubric: Rubric) -> Table {
    let groups = BTreeSet::from_iter(rubric.rules.iter().map(|rule| group_of(rule.name)));
    let number = |points: f64| {
        if points.fract() == 0.0 { Value::from(points as i64) } else { points.into() }
    };
    groups.into_iter().map(|group| (group.into(), number(rubric.group_points(group)))).collect()
}

/// Makes the folder, which must be new or empty.
pub fn fresh_folder(folder: &Path) -> Result<()> {
    let is_free =
        fs::read_dir(folder).map_or(!folder.exists(), |mut entries| entries.next().is_none());
    ensure!(is_free, "{} is not empty; name a new folder, or remove it first", folder.display());
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))
}

pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let write =
        || path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes));
    write().with_context(|| format!("cannot write {}", path.display()))
}

fn select<'s>(assignment: &dyn Assignment, suite: &'s Suite) -> Vec<&'s Case> {
    let mut small =
        Vec::from_iter(suite.cases.iter().filter(|case| case.input.len() < LARGE_INPUT));
    small.sort_by_cached_key(|case| case.bulk());
    let (mut met, mut inputs) = (BTreeMap::<Fact, usize>::new(), BTreeSet::new());
    let spread = small.len().div_ceil(FEWEST_CASES).max(1);
    let is_wanted = |(place, case): &(usize, &Case)| {
        let facts = case.trace(assignment).into_iter().flat_map(|trace| {
            trace
                .facts
                .iter()
                .filter(|fact| fact.rule.is_empty() || trace.shown.contains(fact.rule))
        });
        let wanted = |fact: &Fact| if fact.detail.is_empty() { FOR_A_RULE } else { FOR_A_FEATURE };
        // Details that name a single value would take a case each.
        let facts = Vec::from_iter(facts.filter(|fact| {
            fact.rule.is_empty()
                || fact.detail.len() != 1 && !fact.detail.starts_with('`')
                || "LMR".contains(fact.detail)
        }));
        let is_new = place % spread == 0
            || facts.iter().any(|fact| met.get(fact).is_none_or(|&times| times < wanted(fact)));
        let is_wanted = is_new && inputs.insert(case.input.clone());
        facts
            .into_iter()
            .filter(|_| is_wanted)
            .for_each(|fact| *met.entry(*fact).or_default() += 1);
        is_wanted
    };
    small.into_iter().enumerate().filter(is_wanted).map(|(_, case)| case).collect()
}

impl Custom<'_> {
    /// The keys and files by which its outputs are judged.
    fn judging(&self, keys: &mut Table) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        keys.extend(
            self.definition
                .keys
                .files
                .as_ref()
                .map(Value::try_from)
                .transpose()?
                .map(|it| ("files".into(), it)),
        );
        let (Some(checker), Some(value)) = (&self.checker, &self.definition.keys.checker) else {
            return Ok(Vec::new());
        };
        keys.insert("checker".into(), value.as_str().into());
        if self.definition.keys.checker_protocol == Protocol::Testlib {
            keys.insert("checker-protocol".into(), "testlib".into());
        }
        let solution = Vec::from_iter(self.reference.iter().flat_map(|it| it.tool.sources()));
        let inside = |(file, bytes): (PathBuf, Vec<u8>)| {
            ensure!(
                solution.iter().all(|it| it.0 != file),
                "the checker needs {}, which is part of the reference; a pack must not hold that",
                file.display()
            );
            let name = file.strip_prefix(&self.folder).ok().filter(|name| !name.starts_with(".."));
            Ok((
                name.with_context(|| {
                    format!("{} lies outside the assignment's folder", file.display())
                })?
                .to_owned(),
                bytes,
            ))
        };
        checker.sources().into_iter().map(inside).collect()
    }
}

/// `keys` are those of the configuration that students need. Returns how many cases there are.
pub fn write(
    folder: &Path,
    assignment: &dyn Assignment,
    own: Option<&Custom>,
    suite: &Suite,
    mut keys: Table,
) -> Result<usize> {
    let files = own.map(|custom| custom.judging(&mut keys)).transpose()?.unwrap_or_default();
    let (cases, rubric) = (select(assignment, suite), assignment.rubric());
    ensure!(
        !cases.is_empty(),
        "the assignment has no case of fewer than {LARGE_INPUT} bytes to hand out"
    );
    fresh_folder(folder)?;
    for (name, bytes) in files {
        write_file(&folder.join(&name), &bytes)?;
        own.into_iter().try_for_each(|it| {
            fs::set_permissions(folder.join(&name), it.folder.join(&name).metadata()?.permissions())
        })?;
    }
    for (number, case) in (1..).zip(&cases) {
        let path = |ending| folder.join(CASES).join(format!("{number:03}.{ending}"));
        write_file(&path("in"), &case.input)?;
        write_file(&path("out"), &case.expected)?;
        if let Some(trace) = case.trace(assignment).filter(|_| !rubric.rules.is_empty()) {
            let shown = trace
                .facts
                .iter()
                .filter(|fact| fact.rule.is_empty() || trace.shown.contains(fact.rule));
            let lines =
                shown.map(|fact| format!("{} {}", fact.rule, fact.detail).trim().to_owned() + "\n");
            write_file(&path(RULES_ENDING), String::from_iter(lines).as_bytes())?;
        }
    }
    if !keys.contains_key("weights") && !rubric.rules.is_empty() {
        let chosen = keys.remove("points").and_then(|points| points.try_into::<Table>().ok());
        keys.insert(
            "points".into(),
            Table::from_iter(default_points(rubric).into_iter().chain(chosen.unwrap_or_default()))
                .into(),
        );
    }
    keys.extend([("name".into(), assignment.name().into()), ("samples".into(), CASES.into())]);
    let head = "# Check your program with: tritree-check YOUR-PROGRAM --assignment THIS-FOLDER\n";
    write_file(&folder.join(FILE), format!("{head}{keys}{}", rubric_tables(rubric)).as_bytes())?;
    Ok(cases.len())
}
