//! Gradescope's export, whose folders are named by number and explained by a metadata file.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use yaml_rust2::parser::{Event, Parser};

use super::Source;
use super::download::Node;
use super::sites::{self, Upload};
use crate::class::names::{listed, words};
use crate::class::table::{Document, Row};
use crate::result::Student;
use crate::text;

const MAX_METADATA: usize = 256 * text::MIB;
const MAX_YAML_DEPTH: usize = 200;
const WANTED_KEYS: &str = "submitters name email sid created_at";

pub fn is_metadata(node: &Node) -> bool {
    !node.is_folder() && listed("submission_metadata.yml submission_metadata.csv", &node.name)
}

#[derive(Default)]
struct Submission {
    submitters: Vec<Student>,
    created: String,
}

/// The uploads that `metadata` lists. Their folders are taken out of `level`.
pub fn uploads(metadata: &Node, level: &mut Vec<Node>) -> Result<Vec<Upload>> {
    let read = || {
        let text = metadata.text(MAX_METADATA)?;
        ensure!(text.len() < MAX_METADATA, "it is larger than {} MiB", MAX_METADATA / text::MIB);
        if metadata.name.ends_with(".csv") { from_csv(&text) } else { from_yaml(&text) }
    };
    let submissions = read().with_context(|| format!("cannot read {}", metadata.name))?;
    let mut uploads = Vec::new();
    for (folder, Submission { mut submitters, created }) in submissions {
        // Sorted, so that the key does not depend on which partner handed it in.
        submitters.sort_by(|a, b| a.key.cmp(&b.key));
        if submitters.is_empty() {
            continue;
        }
        let identity = match submitters.iter().all(|student| !student.ids.is_empty()) {
            true => submitters.iter().map(|one| format!("{}/{:?}", one.key, one.ids)).collect(),
            false => format!("{folder}/"),
        };
        let numbered = format!("submission_{folder}");
        let found = level.iter().position(|node| node.name == folder).or_else(|| {
            level.iter().position(|node| node.stem() == folder || node.stem() == numbered)
        });
        let node = found.map(|at| level.remove(at));
        let node = node.map(|node| if node.is_folder() { node.renamed("") } else { node });
        let first = submitters.remove(0);
        let student =
            Student { partners: submitters, site: Some(Source::Gradescope.name().into()), ..first };
        // Submissions without a time must not pass for one attempt.
        let attempt = if created.is_empty() { folder } else { created };
        uploads.push(Upload { identity, student, attempt, node, typed: false });
    }
    Ok(uploads)
}

fn submitter(name: &str, sid: &str, email: &str) -> Option<Student> {
    let ids = [sid.trim(), email.trim()].into_iter().filter(|id| !id.is_empty());
    let ids: Vec<String> = ids.map(String::from).collect();
    let key = sites::key(name.trim(), ids.first().map_or("", String::as_str));
    (!key.is_empty()).then(|| Student { key, name: name.trim().into(), ids, ..Student::default() })
}

fn from_csv(text: &str) -> Result<BTreeMap<String, Submission>> {
    let column = |header: &Row, titles| {
        header.texts().position(|title| listed(titles, &words(title).concat()))
    };
    let table = Document::new(text.into())?.table(|row| column(row, "submissionid").is_some())?;
    let (_, header, rows) = table.context("it has no Submission ID column")?;
    let mut submissions = BTreeMap::<_, Submission>::new();
    for row in &rows {
        // A spreadsheet may have given the ids decimals.
        let field =
            |titles| column(&header, titles).map_or("", |at| row.get(at).trim_end_matches(".0"));
        let name = match field("name") {
            "" => format!("{} {}", field("firstname"), field("lastname")),
            name => name.into(),
        };
        if !field("submissionid").is_empty() {
            let submission = submissions.entry(field("submissionid").to_owned()).or_default();
            submission.submitters.extend(submitter(&name, field("sid studentid"), field("email")));
            submission.created = field("submissiontime").into();
        }
    }
    Ok(submissions)
}

/// YAML without the test results and history, which are most of the file.
#[derive(Default)]
struct Value {
    text: String,
    /// The pairs of a mapping, or the items of a list under empty keys.
    children: Vec<(String, Rc<Value>)>,
}

impl Value {
    fn get(&self, key: &str) -> Option<&Value> {
        self.children.iter().find(|(name, _)| name == key).map(|(_, value)| &**value)
    }

    fn text(&self, key: &str) -> &str {
        self.get(key).map_or("", |value| &value.text)
    }
}

fn from_yaml(text: &str) -> Result<BTreeMap<String, Submission>> {
    let mut reader = YamlReader { parser: Parser::new_from_str(text), anchors: HashMap::new() };
    let root = reader.value(0)?.unwrap_or_default();
    let is_mapping = root.text.is_empty() && root.children.iter().all(|(key, _)| !key.is_empty());
    ensure!(is_mapping, "it does not list submissions by folder");
    let submission = |value: &Value| {
        let people = value.get("submitters").into_iter().flat_map(|list| &list.children);
        let people = people
            .filter_map(|(_, one)| submitter(one.text("name"), one.text("sid"), one.text("email")));
        Submission { submitters: people.collect(), created: value.text("created_at").into() }
    };
    Ok(root.children.iter().map(|(folder, value)| (folder.clone(), submission(value))).collect())
}

struct YamlReader<'a> {
    parser: Parser<std::str::Chars<'a>>,
    anchors: HashMap<usize, Rc<Value>>,
}

impl YamlReader<'_> {
    /// The next value; none at the end of the collection that it would be in.
    fn value(&mut self, depth: usize) -> Result<Option<Rc<Value>>> {
        let (event, place) = self.parser.next_token()?;
        if depth > MAX_YAML_DEPTH {
            bail!("line {} is nested too deeply", place.line());
        }
        let mut value = Value::default();
        let anchor = match event {
            Event::StreamStart | Event::DocumentStart => return self.value(depth),
            Event::Alias(anchor) => {
                return Ok(Some(self.anchors.get(&anchor).cloned().unwrap_or_default()));
            }
            Event::Scalar(text, _, anchor, _) => {
                if text != "~" && text != "null" {
                    value.text = text;
                }
                anchor
            }
            Event::SequenceStart(anchor, ..) => {
                while let Some(item) = self.value(depth + 1)? {
                    value.children.push((String::new(), item));
                }
                anchor
            }
            Event::MappingStart(anchor, ..) => {
                while let Some(key) = self.value(depth + 1)? {
                    let key = key.text.trim_start_matches(':');
                    let item = self.value(depth + 1)?.unwrap_or_default();
                    if depth == 0 || listed(WANTED_KEYS, key) {
                        value.children.push((key.into(), item));
                    }
                }
                anchor
            }
            _ => return Ok(None),
        };
        let value = Rc::new(value);
        if anchor != 0 {
            self.anchors.insert(anchor, value.clone());
        }
        Ok(Some(value))
    }
}
