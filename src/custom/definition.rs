//! A teacher's `assignment.toml`, read and checked. Its other keys are those of a configuration.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use toml::{Spanned, Value};

use crate::assignment::FileNames;
use crate::assignment::rubric::{Rule, Tier};
use crate::assignment::trace::intern;
use crate::bundle::{self, ARGS};
use crate::description::{Description, Frame, Mistake};
use crate::settings_file::{self, closest};
use crate::text::{self, printable};

pub const FILE: &str = "assignment.toml";
#[rustfmt::skip]
pub const KEYS: &[&str] = &[
    "name", "reference", "generator", "validator", "samples", "malformed", "checker", "checker-protocol",
    "files", "input", "rules", "reference-may-fail", "guessed", "longest-line", "provided", "starts", "forbid",
    "forbid-cost", "leaks", "calls", "keep-arguments", "signatures", "args", "data", "outputs", "exit-status", "interactor",
];
const KEYS_OF_COMMANDS: [&str; 4] = [ARGS, "outputs", "exit-status", "interactor"];
const MAX_RULES: usize = 200;

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Protocol {
    #[default]
    Kattis,
    Testlib,
}

type Entries = BTreeMap<Spanned<String>, Value>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Keys {
    pub name: Option<String>,
    pub reference: Option<String>,
    pub generator: Option<String>,
    pub validator: Option<String>,
    pub samples: Option<String>,
    pub checker: Option<String>,
    pub checker_protocol: Protocol,
    pub files: Option<FileNames>,
    /// Inputs on which the reference fails are left out, where they would otherwise stop the check.
    pub reference_may_fail: bool,
    /// `new` wrote the description, and nobody has accepted it.
    pub guessed: bool,
    pub malformed: bool,
    pub provided: Option<String>,
    pub starts: Option<Vec<PathBuf>>,
    pub forbid: Vec<String>,
    pub forbid_cost: Option<f64>,
    pub leaks: bool,
    pub calls: bool,
    pub keep_arguments: bool,
    /// In a pack: the folder of the stub, which stands for the reference's declarations.
    pub signatures: Option<String>,
    pub outputs: Vec<String>,
    pub exit_status: bool,
    pub interactor: Option<String>,
    args: Option<Value>,
    data: Entries,
    longest_line: Option<usize>,
    input: Option<Entries>,
    rules: Option<Entries>,
    points: toml::Table,
}

pub struct Definition {
    pub keys: Keys,
    pub description: Option<Description>,
    pub frame: Frame,
    /// The text of all its entries, in which the calls of a script stand.
    pub templates: String,
    pub rules: Vec<Rule>,
    /// The rules that have an input of their own, each with the description that this makes.
    pub narrowed: Vec<(&'static str, Description)>,
    pub points: Vec<(&'static str, f64)>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RuleKeys {
    text: String,
    input: Option<toml::Table>,
    tier: Option<Tier>,
    needs: Option<String>,
    idle: bool,
}

/// Its line, its name and its value.
type Entry = (usize, String, Value);

impl Keys {
    /// Those of `[input]`, `args` and `[data]` together; none if there is no description.
    fn take_entries(&mut self, source: &str) -> Result<(Frame, Option<Vec<Entry>>)> {
        let is_bare = |name: &Spanned<String>| !source[name.span()].starts_with(['"', '\'']);
        if let Some((name, _)) =
            self.data.iter().find(|(name, value)| value.is_table() && is_bare(name))
        {
            bail!(
                "in [data]: put the file name that starts with `{}` in quotes",
                printable(name.get_ref())
            );
        }
        let data = in_order(std::mem::take(&mut self.data), source);
        let frame = Frame {
            has_args: self.args.is_some(),
            files: data.iter().map(|it| it.1.clone()).collect(),
        };
        self.outputs.iter_mut().for_each(|it| *it = it.trim_start_matches("./").into());
        self.refuse_conflicts(&frame)?;
        let input = self.input.iter().flatten().map(|(name, value)| (name.get_ref(), value));
        for (name, value) in input.chain(data.iter().map(|it| (&it.1, &it.2))) {
            let is_misplaced =
                KEYS_OF_COMMANDS.contains(&&**name) && !source.contains(&format!("{name}}}"));
            ensure!(
                !is_misplaced,
                "`{name}` stands within a table; move it above the first [heading]"
            );
            let has_crlf = !frame.is_empty()
                && value.as_str().is_some_and(|it| it.contains("\r\n"))
                && source.contains(r"\r\n");
            ensure!(
                !has_crlf,
                "`{}` has CRLF, which programs never get in a text; write \\n",
                printable(name)
            );
        }
        let mut entries = self.input.take().map(|entries| in_order(entries, source));
        let line =
            source.lines().position(|it| it.trim_start_matches([' ', '[']).starts_with(ARGS));
        let args = self.args.take().map(|value| (line.unwrap_or(0) + 1, ARGS.to_owned(), value));
        for (line, name, value) in args.into_iter().chain(data) {
            let entries = entries.get_or_insert_default();
            let shown = printable(&name);
            ensure!(
                bundle::is_inner_name(&name),
                "line {line}: `{shown}` is no name of a file within the run's folder"
            );
            let is_inside = |other: &String| Path::new(other).starts_with(&name) && *other != name;
            ensure!(
                !frame.files.iter().any(is_inside),
                "line {line}: `{shown}` is a file and a folder at once"
            );
            ensure!(
                name != "start" && entries.iter().all(|it| it.1 != name),
                "line {line}: `{shown}` is also an entry of [input]; rename one"
            );
            entries.push((line, name, value));
        }
        let lacks_start =
            |it: &&mut Vec<Entry>| !frame.is_empty() && it.iter().all(|it| it.1 != "start");
        entries
            .iter_mut()
            .filter(lacks_start)
            .for_each(|it| it.push((0, "start".into(), "".into())));
        Ok((frame, entries))
    }

    fn refuse_conflicts(&self, frame: &Frame) -> Result<()> {
        for pattern in &self.outputs {
            let shown = printable(pattern);
            ensure!(
                bundle::is_inner_name(pattern),
                "`outputs` has `{shown}`, which is not within the run's folder"
            );
            glob::Pattern::new(pattern)
                .map_err(|it| anyhow!("`outputs` has `{shown}`: {}", it.msg))?;
        }
        let (has_parts, is_interactive) =
            (self.exit_status || !self.outputs.is_empty(), self.interactor.is_some());
        let has_files = self.files.is_some();
        let conflicts = [
            (
                self.calls && (has_parts || !frame.is_empty() || is_interactive),
                "`calls` goes with none of `args`, [data], `outputs`, `exit-status` and `interactor`, since the input is a script",
            ),
            (
                is_interactive && (has_parts || has_files || self.checker.is_some()),
                "`interactor` goes with none of `checker`, `files`, `outputs` and `exit-status`, since it alone judges",
            ),
            (
                has_files && (!frame.files.is_empty() || !self.outputs.is_empty()),
                "`files` goes with neither [data] nor `outputs`; name all the files there",
            ),
            (
                self.generator.is_some() && !frame.is_empty(),
                "`generator` goes with neither `args` nor [data], since it prints only standard input",
            ),
        ];
        conflicts.into_iter().find(|it| it.0).map_or(Ok(()), |it| bail!(it.1))
    }
}

/// In the order of the file.
fn in_order(entries: Entries, source: &str) -> Vec<Entry> {
    let mut entries = Vec::from_iter(entries);
    entries.sort_by_key(|(name, _)| name.span().start);
    let line = |name: &Spanned<String>| {
        source.get(..name.span().start).unwrap_or_default().split('\n').count()
    };
    entries.into_iter().map(|(name, value)| (line(&name), name.into_inner(), value)).collect()
}

/// `value.tie = "..."` without quotes around its name is a table `value` to TOML.
fn flatten((line, name, value): Entry) -> Vec<Entry> {
    match value {
        Value::Table(group)
            if !name.contains('.')
                && !group.keys().any(|key| ["text", "input"].contains(&&**key)) =>
        {
            group.into_iter().map(|(rule, value)| (line, format!("{name}.{rule}"), value)).collect()
        }
        value => vec![(line, name, value)],
    }
}

pub fn plain_rule(name: &'static str) -> Rule {
    Rule::new(name, Tier::Ordinary, intern(&format!("`{name}` works as the assignment says.")))
}

impl Definition {
    pub fn read(file: &Path) -> Result<Self> {
        Self::parse(&text::read_file(file, text::MIB)?)
            .with_context(|| format!("cannot read {}", file.display()))
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let (mut keys, source): (Keys, _) =
            (settings_file::parse(bytes)?, text::decode_leniently(bytes));
        ensure!(keys.name.is_some(), "missing field `name`; add one, such as name = \"largest\"");
        keys.files.iter().try_for_each(FileNames::validate)?;
        ensure!(
            keys.forbid_cost.is_none_or(|cost| (0.0..=100.0).contains(&cost)),
            "`forbid-cost` must be from 0 to 100"
        );
        ensure!(keys.calls || !keys.keep_arguments, "`keep-arguments` needs `calls = true`");
        ensure!(
            !keys.calls || keys.files.is_none() && !keys.malformed,
            "`calls` goes with neither `files` nor `malformed`, since the input is a script"
        );
        let values =
            [&keys.input, &keys.rules].into_iter().flatten().flat_map(|entries| entries.values());
        let templates = values.map(|value| format!("{value}\n").replace("\\n", "\n")).collect();
        let is_of_calls = keys.calls;
        let (frame, input) = keys.take_entries(&source)?;
        let (is_malformed, longest_line) = (keys.malformed, keys.longest_line);
        let entries = Vec::from_iter(
            input.iter().flatten().map(|(_, name, value)| (name.clone(), value.clone())),
        );
        let describe = |entries: &[(String, Value)]| {
            Description::framed(entries, &frame).map(|it| {
                it.with_broken_lines(is_malformed)
                    .with_longest_line(longest_line)
                    .with_phases(is_of_calls)
            })
        };
        let description = input.as_ref().map(|input| {
            describe(&entries).map_err(|Mistake { entry, cause }| {
                match input.iter().find(|it| it.1 == entry) {
                    Some((line, ..)) => {
                        anyhow!("line {line}: `{}`: {}", printable(&entry), printable(&cause))
                    }
                    None => anyhow!("in [input]: {cause}"),
                }
            })
        });
        let description = description.transpose()?;
        ensure!(
            description.is_some() || !is_malformed,
            "`malformed` needs an [input] whose lines can be broken"
        );
        let listed =
            keys.rules.take().map(|rules| in_order(rules, &source).into_iter().flat_map(flatten));
        let number =
            |value: &Value| value.as_float().or(value.as_integer().map(|whole| whole as f64));
        let points = keys
            .points
            .iter()
            .filter_map(|(name, value)| Some((intern(name), number(value)?)))
            .collect();
        let mut definition = Self {
            keys,
            description,
            frame,
            templates,
            rules: Vec::new(),
            narrowed: Vec::new(),
            points,
        };
        match listed {
            Some(listed) => listed.into_iter().try_for_each(|(line, name, value)| {
                let added = definition.add_rule(&name, value, &entries);
                added.with_context(|| format!("line {line}: the rule `{}`", printable(&name)))
            })?,
            None => {
                let names = definition.description.iter().flat_map(Description::alternatives);
                definition.rules = names.map(plain_rule).collect();
            }
        }
        Ok(definition)
    }

    fn add_rule(&mut self, name: &str, value: Value, entries: &[(String, Value)]) -> Result<()> {
        ensure!(self.rules.len() < MAX_RULES, "there are more than {MAX_RULES} rules");
        ensure!(
            !name.is_empty() && !name.contains(char::is_whitespace),
            "a name is one word, such as `value.tie`"
        );
        ensure!(self.rules.iter().all(|rule| rule.name != name), "it is listed twice");
        let keys = match value {
            Value::String(text) => RuleKeys { text, ..RuleKeys::default() },
            table => table
                .try_into()
                .map_err(|error: toml::de::Error| anyhow!(printable(error.message())))?,
        };
        let mut rule =
            Rule::new(intern(name), keys.tier.unwrap_or(Tier::Ordinary), intern(&keys.text));
        if let Some(needed) = &keys.needs {
            let earlier = self.rules.iter().map(|rule| rule.name);
            if !earlier.clone().any(|name| name == needed) {
                let advice = closest(needed, earlier)
                    .map_or("list that first".into(), |it| format!("did you mean `{it}`?"));
                bail!("it needs `{}`, which is no earlier rule; {advice}", printable(needed));
            }
            rule = if keys.idle {
                rule.idle_beside(intern(needed))
            } else {
                rule.needs(intern(needed))
            };
        }
        if let Some(narrowing) = keys.input {
            ensure!(!entries.is_empty(), "it narrows the input, but there is no [input]");
            let is_known = |name: &String| entries.iter().any(|entry| entry.0 == *name);
            let mut changed = entries.to_vec();
            changed
                .iter_mut()
                .for_each(|(name, value)| *value = narrowing.get(name).unwrap_or(value).clone());
            for (new, value) in narrowing.iter().filter(|(name, _)| !is_known(name)) {
                if !narrowing.values().any(|other| other.to_string().contains(&format!("{new}}}")))
                {
                    let meant = closest(new, entries.iter().map(|entry| &*entry.0));
                    let advice =
                        meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
                    bail!("[input] has no entry `{}` to narrow{advice}", printable(new));
                }
                changed.push((new.clone(), value.clone()));
            }
            let narrowed = Description::framed(&changed, &self.frame)
                .map_err(|it| anyhow!(printable(&format!("`{}`: {}", it.entry, it.cause))))?;
            self.narrowed.push((
                rule.name,
                narrowed.with_longest_line(self.keys.longest_line).with_phases(self.keys.calls),
            ));
        }
        self.rules.push(rule);
        Ok(())
    }
}
