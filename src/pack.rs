//! What a teacher hands to students: small cases with their answers and rules, and no reference.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use toml::{Table, Value};

use crate::assignment::rubric::{Rubric, Rule, Tier, group_of};
use crate::assignment::trace::Fact;
use crate::assignment::{Assignment, LARGE_INPUT, Provided, Terms};
use crate::custom::Custom;
use crate::custom::definition::{FILE, Protocol};
use crate::folder::{Files, fresh_folder, write_files};
use crate::language;
use crate::mark::Scheme;
use crate::sandbox::toolchains;
use crate::suite::stored::RULES_ENDING;
use crate::suite::{Case, Suite, parts};

const CASES: &str = "cases";
const PROVIDED: &str = "provided";
const STUB: &str = "stub";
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

fn select<'s>(assignment: &dyn Assignment, suite: &'s Suite) -> Vec<&'s Case> {
    let mut small =
        Vec::from_iter(suite.cases.iter().filter(|case| case.input.len() < LARGE_INPUT));
    small.sort_by_cached_key(|case| case.bulk());
    let (mut met, mut inputs) = (BTreeMap::<Fact, usize>::new(), BTreeSet::new());
    let spread = small.len().div_ceil(FEWEST_CASES).max(1);
    let sizes = |case: &'s Case| case.trace(assignment).into_iter().flat_map(|trace| &trace.sizes);
    let mut longest = BTreeMap::<&str, usize>::new();
    for size in small.iter().flat_map(|case| sizes(case)).filter(|size| size.rule.is_empty()) {
        longest.entry(size.unit).and_modify(|it| *it = size.amount.max(*it)).or_insert(size.amount);
    }
    // By what is at its longest, and the rules beside it.
    let mut extremes = BTreeMap::<_, usize>::new();
    let mut pairs = BTreeSet::new();
    let is_wanted = |(place, case): &(usize, &'s Case)| {
        // A description's features are coarse, so a fault often needs two of them.
        let described = case.trace(assignment).filter(|_| assignment.model().is_none());
        let own = Vec::from_iter(
            described
                .into_iter()
                .flat_map(|trace| &trace.facts)
                .filter(|it| !it.detail.starts_with('`')),
        );
        let has_new_pair = (0..own.len())
            .flat_map(|b| (0..b).map(move |a| (a, b)))
            .filter(|&(a, b)| pairs.insert((own[a], own[b])))
            .count()
            > 0;
        let rules = case.trace(assignment).map(|trace| &trace.shown);
        let at_most = sizes(case).filter(|size| longest.get(size.unit) == Some(&size.amount));
        let turns = at_most
            .map(|size| *extremes.entry((size.unit, rules)).and_modify(|it| *it += 1).or_default());
        let is_extreme = turns.filter(|&earlier| earlier < FOR_A_RULE).count() > 0;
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
            || is_extreme
            || has_new_pair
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
    /// The keys and files by which its outputs are judged. None of them is within the `hidden` paths.
    fn judging(&self, keys: &mut Table, hidden: &[PathBuf]) -> Result<Files> {
        keys.extend(
            self.definition
                .keys
                .files
                .as_ref()
                .map(Value::try_from)
                .transpose()?
                .map(|it| ("files".into(), it)),
        );
        let named = [
            ("checker", &self.definition.keys.checker),
            ("interactor", &self.definition.keys.interactor),
        ];
        let named = named.into_iter().find_map(|(role, value)| Some((role, value.as_deref()?)));
        let Some((checker, (role, value))) = self.judging_tool().zip(named) else {
            return Ok(Vec::new());
        };
        keys.insert(role.into(), value.into());
        if self.definition.keys.checker_protocol == Protocol::Testlib {
            keys.insert("checker-protocol".into(), "testlib".into());
        }
        let solution =
            Vec::from_iter(self.answers.iter().flat_map(|it| it.reference.tool.sources()));
        let is_data = |file: &Path| {
            language::of_code(file).is_none()
                && !toolchains::is_executable(file)
                && solution[0].0 != file
        };
        let inside = |(file, bytes): (PathBuf, Vec<u8>)| {
            ensure!(
                solution.iter().all(|it| it.0 != file) || is_data(&file),
                "the {role} needs {}, which is part of the reference; a pack must not hold that",
                file.display()
            );
            ensure!(
                file != self.folder.join(self.file.file_name().unwrap_or_default())
                    && !hidden.iter().any(|it| file.starts_with(it)),
                "the {role} needs {}, which students may not see",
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

/// The keys and files for what the assignment asks of the sources. The reference's go in as a stub.
fn terms(terms: &Terms, keys: &mut Table) -> Result<Files> {
    let within = |folder: &str, files: Files| {
        Files::from_iter(
            files.into_iter().map(|(name, bytes)| (Path::new(folder).join(name), bytes)),
        )
    };
    let (mut files, mut set) =
        (Files::new(), |key: &str, value: Value| _ = keys.insert(key.into(), value));
    if let Some(Provided::Folder { path, starts }) = &terms.provided {
        set("provided", PROVIDED.into());
        set("starts", Value::try_from(starts)?);
        files.extend(within(PROVIDED, crate::custom::terms::files_of(path)?));
    }
    if let Some(interface) = &terms.calls {
        set("calls", true.into());
        set("signatures", STUB.into());
        set("keep-arguments", interface.keeps_arguments.into());
        files.extend(within(STUB, interface.stub.clone()));
    }
    if let Some(command) = &terms.command {
        set("outputs", command.outputs.clone().into());
        set("exit-status", command.has_status.into());
    }
    if !terms.forbidden.is_empty() {
        set("forbid", terms.forbidden.clone().into());
        set("forbid-cost", terms.forbid_cost.into());
    }
    keys.extend(terms.leaks.then(|| ("leaks".into(), true.into())));
    Ok(files)
}

/// All that a pack holds.
pub struct Pack<'a> {
    files: Files,
    /// Where the checker's files come from.
    home: Option<&'a Path>,
    pub cases: usize,
}

impl<'a> Pack<'a> {
    /// `keys` are those of the configuration that students need.
    pub fn new(
        (assignment, own): (&dyn Assignment, Option<&'a Custom>),
        suite: &Suite,
        scheme: &Scheme,
        mut keys: Table,
        hidden: &[PathBuf],
    ) -> Result<Self> {
        let mut files =
            own.map(|it| it.judging(&mut keys, hidden)).transpose()?.unwrap_or_default();
        files.extend(terms(assignment.terms(), &mut keys)?);
        let (cases, rubric) = (select(assignment, suite), assignment.rubric());
        ensure!(
            !cases.is_empty(),
            "the assignment has no public case of fewer than {LARGE_INPUT} bytes to hand out; --reveal-corpus makes stored ones public"
        );
        for (number, case) in (1..).zip(&cases) {
            let path = |ending| Path::new(CASES).join(format!("{number:03}.{ending}"));
            files.extend(parts::files_of(
                &format!("{CASES}/{number:03}"),
                case,
                assignment.interactor().is_some(),
            ));
            if let Some(trace) = case.trace(assignment).filter(|_| !rubric.rules.is_empty()) {
                let shown = trace
                    .facts
                    .iter()
                    .filter(|fact| fact.rule.is_empty() || trace.shown.contains(fact.rule));
                let lines = shown
                    .map(|fact| format!("{} {}", fact.rule, fact.detail).trim().to_owned() + "\n");
                files.push((path(RULES_ENDING), String::from_iter(lines).into()));
            }
        }
        let points = Table::from_iter(
            rubric.rules.iter().map(|it| (it.name.into(), scheme.points(it.name).into())),
        );
        keys.extend((!points.is_empty()).then(|| ("points".into(), points.into())));
        keys.extend((scheme.everyday > 0.0).then(|| ("everyday".into(), scheme.everyday.into())));
        keys.extend([("name".into(), assignment.name().into()), ("samples".into(), CASES.into())]);
        let head =
            "# Check your program with: tritree-check YOUR-PROGRAM --assignment THIS-FOLDER\n";
        files.push((FILE.into(), format!("{head}{keys}{}", rubric_tables(rubric)).into()));
        Ok(Self { files, home: own.map(|it| &*it.folder), cases: cases.len() })
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        fresh_folder(folder)?;
        write_files(folder, &self.files, self.home.unwrap_or(folder))
    }
}
