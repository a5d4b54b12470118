//! Sorting the top level of a download into students, and choosing each one's attempt.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use unicode_normalization::UnicodeNormalization;

use super::download::{Content, Download, Node};
use super::keys::{self, Claim};
use super::limits::Refusal;
use super::sites::{self, Upload};
use super::{Entry, Source, canvas, file_names, gradescope};
use crate::class::names::listed;
use crate::dates;
use crate::result::Student;
use crate::text;

pub fn gather(level: Vec<Node>, download: &mut Download) -> Result<(Source, Vec<Entry>)> {
    let mut level = without_strays(level, download);
    let source = sites::recognise(&level);
    let mut uploads = Vec::new();
    let mut metadata: Vec<_> = level.extract_if(.., |node| gradescope::is_metadata(node)).collect();
    metadata.iter().for_each(|file| download.ignore(&file.name, "Gradescope's list of students"));
    if let Some(metadata) = metadata.pop() {
        uploads = gradescope::uploads(&metadata, &mut level)?;
    }
    let parsed = match source {
        Source::Canvas => canvas::uploads(&level),
        Source::Moodle => level.iter().map(sites::moodle).collect(),
        Source::Brightspace => sites::brightspace(&level),
        Source::Blackboard => sites::blackboard(&level),
        Source::Plain | Source::Gradescope => level.iter().map(|_| None).collect(),
    };
    let mut plain = Vec::new();
    for (node, upload) in level.into_iter().zip(parsed) {
        if upload.as_ref().is_some_and(|upload| upload.node.is_none()) {
            download.ignore(&node.name, "a submission receipt");
        }
        match upload {
            Some(upload) => uploads.push(upload),
            None => plain.push(node),
        }
    }
    let mut by_student = BTreeMap::<_, Vec<_>>::new();
    for upload in uploads {
        by_student.entry(upload.identity.clone()).or_default().push(upload);
    }
    let mut found: Vec<_> =
        by_student.into_iter().map(|(identity, all)| (identity, newest(all, source))).collect();
    found.extend(plain_entries(plain, source));

    let claim = |(identity, entry): &(String, Entry)| Claim {
        wanted: entry.student.key.clone(),
        identity: identity.clone(),
    };
    let keys = keys::assign(&found.iter().map(claim).collect::<Vec<_>>());
    let mut entries: Vec<_> = found.into_iter().map(|(_, entry)| entry).collect();
    for (entry, key) in entries.iter_mut().zip(keys) {
        entry.student.key = key;
        entry.student.name = entry.student.name.nfc().collect();
    }
    entries.sort_by(|a, b| a.student.key.cmp(&b.student.key));
    Ok((source, entries))
}

/// Drops, and lists as ignored, what cannot be anybody's submission.
pub fn without_strays(mut level: Vec<Node>, download: &mut Download) -> Vec<Node> {
    level
        .retain(|node| stray(node).inspect(|reason| download.ignore(&node.name, reason)).is_none());
    level
}

fn stray(node: &Node) -> Option<&'static str> {
    const COURSE_FILES: &str = "index readme license licence manifest roster grades gradebook \
        rubric instructions statement makefile";
    let (stem, extension) = file_names::split(&node.name);
    if file_names::is_litter(&node.name) || node.name.starts_with("~$") {
        return Some("left by an operating system or a tool");
    }
    if sites::recognise(std::slice::from_ref(node)) != Source::Plain {
        return None;
    }
    if node.name.starts_with('.') {
        return Some("a hidden file or folder");
    }
    if node.is_folder() {
        let children = node.children().unwrap_or_default();
        let holds = |name: &&str| children.iter().any(|child| child.name == *name);
        let is_output = ["results", "feedback", "grades.csv"].iter().all(holds);
        return is_output.then_some("the results of an earlier grading");
    }
    if listed("csv tsv xls xlsx ods", extension) {
        return Some("a spreadsheet");
    }
    let may_be_work = file_names::is_source(&node.name) || node.is_archive();
    (listed(COURSE_FILES, stem) && !may_be_work).then_some("a file about the class")
}

/// One student's uploads, of which there is at least one, cut down to the newest attempt.
fn newest(mut uploads: Vec<Upload>, source: Source) -> Entry {
    let mut student = uploads[0].student.clone();
    student.late = uploads.iter().any(|upload| upload.student.late);
    let latest = uploads.iter().map(|upload| dates::clock(&upload.attempt)).max().flatten();
    uploads.retain(|upload| upload.node.is_some());
    if uploads.iter().any(|upload| !upload.typed) {
        uploads.retain(|upload| !upload.typed);
    }
    let attempts: BTreeSet<_> = uploads
        .iter()
        .map(|upload| (dates::clock(&upload.attempt), upload.attempt.clone()))
        .collect();
    if let Some((moment, label)) = attempts.last() {
        if attempts.len() > 1 && attempts.iter().any(|(moment, _)| moment.is_none()) {
            student.several_versions = true;
            let labels: Vec<_> = attempts.iter().map(|(_, label)| text::printable(label)).collect();
            let reason = format!("it is unclear which attempt is newest ({})", labels.join("; "));
            let content = Content::Refused(Refusal::Unreadable(reason));
            return Entry { student, source, uploads: vec![Node { name: String::new(), content }] };
        }
        if attempts.len() > 1 {
            student.several_versions = true;
            let (count, label) = (attempts.len(), text::printable(label));
            student.notes.push(format!("Took the newest of {count} attempts ({label})."));
        }
        if *moment < latest {
            student.notes.push("A later attempt has no files and was passed over.".into());
        }
        uploads.retain(|upload| upload.attempt == *label);
        student.submitted = dates::Moment::parse(label).and_then(dates::Moment::iso);
    }
    // Canvas shows feedback under the name of the file that it answers, and a source opens as text.
    let is_binary = |upload: &&Upload| {
        !upload
            .node
            .as_ref()
            .is_some_and(|node| file_names::is_source(&node.name) && !node.name.ends_with(".jar"))
    };
    if let Some(answered) = uploads.iter().min_by_key(is_binary) {
        student.return_to.clone_from(&answered.student.return_to);
    }
    Entry { student, source, uploads: uploads.into_iter().filter_map(|one| one.node).collect() }
}

/// A student for each node, with its identity. `ann.pdf` and `ann.h` go with a sole `ann.cpp`.
fn plain_entries(nodes: Vec<Node>, source: Source) -> Vec<(String, Entry)> {
    let mut by_stem = BTreeMap::<_, Vec<_>>::new();
    for node in nodes {
        by_stem.entry(node.stem().to_owned()).or_default().push(node);
    }
    let is_companion = |node: &Node| {
        let name = &node.name;
        let is_built = listed("class o pyc", file_names::split(name).1);
        !node.is_folder()
            && (file_names::is_document(name) || file_names::is_header(name) || is_built)
    };
    let mut entries = Vec::new();
    for (stem, mut nodes) in by_stem {
        nodes.sort_by_key(is_companion);
        let programs = nodes.iter().filter(|node| !is_companion(node)).count();
        for group in nodes.chunks(if programs > 1 { 1 } else { nodes.len() }) {
            let mut student =
                Student { key: stem.clone(), name: stem.clone(), ..Student::default() };
            let shown = text::printable(&group[0].name);
            if programs > 1 {
                student.several_versions = true;
                student.notes.push(format!("From `{shown}`; another entry has the same name."));
            }
            if source != Source::Plain {
                student.notes.push(format!("{} names no student for `{shown}`.", source.name()));
            }
            let at_root =
                |node: &Node| node.renamed(if node.is_folder() { "" } else { &node.name });
            let uploads = group.iter().map(at_root).collect();
            entries
                .push((group[0].name.clone(), Entry { student, source: Source::Plain, uploads }));
        }
    }
    entries
}
