//! How each course site names the files of a bulk download.

use std::collections::{BTreeMap, BTreeSet};

use super::download::Node;
use super::{Source, dates, gradescope};
use crate::check::result::Student;
use crate::class::names::{is_number, participant_id, pattern};

/// One top-level file or folder, and whose it is.
#[derive(Debug, Default)]
pub struct Upload {
    /// Equal for all uploads of one student, and for no two students.
    pub identity: String,
    /// Its `key` is the one wanted, which may yet be unsafe or taken.
    pub student: Student,
    /// The time as the site spells it; empty where a download holds one attempt only.
    pub attempt: String,
    /// None for a receipt, or a submission whose files are missing.
    pub node: Option<Node>,
    /// Whether this is text typed into the site, which counts only if there are no files.
    pub typed: bool,
}

impl Upload {
    fn new(name: &str, number: &str, node: &Node, file: &str) -> Self {
        let student = Student { key: key(name, number), name: name.into(), ..Student::default() };
        let identity = format!("{name}/{number}");
        // A file needs a name even if the site's prefix was all of it.
        let file = if file.is_empty() && !node.is_folder() { "submission" } else { file };
        Self { identity, student, node: Some(node.renamed(file)), ..Self::default() }
    }
}

pub fn key(name: &str, id: &str) -> String {
    let name: Vec<_> = name.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    [&name.join("_"), id].join("-").trim_matches('-').to_owned()
}

pub fn recognise(level: &[Node]) -> Source {
    if level.iter().any(gradescope::is_metadata) {
        return Source::Gradescope;
    }
    let count = |fits: fn(&Node) -> bool| level.iter().filter(|node| fits(node)).count();
    let counts = [
        (count(|node| moodle(node).is_some()), Source::Moodle),
        (count(|node| BrightspaceName::parse(&node.name).is_some()), Source::Brightspace),
        (count(|node| BlackboardName::parse(&node.name).is_some()), Source::Blackboard),
    ];
    // Names like `ann_2026_10_hw.py` fit Canvas by chance, but then many share one "user id".
    let canvas: Vec<_> = level.iter().filter_map(canvas).collect();
    let people: BTreeSet<_> = canvas.iter().map(|upload| &upload.identity).collect();
    let ids: BTreeSet<_> = canvas.iter().map(|upload| &upload.student.ids).collect();
    let is_canvas = canvas.len() * 2 >= level.len() && ids.len() * 2 > people.len();
    match counts.into_iter().max() {
        Some((count, source)) if count > 0 && (count >= canvas.len() || !is_canvas) => source,
        _ if is_canvas => Source::Canvas,
        _ => Source::Plain,
    }
}

pub fn canvas(node: &Node) -> Option<Upload> {
    // The first pair of numbers is the site's, unless a late mark or a group's number shows otherwise.
    let shapes = [
        pattern!(
            r"^(?<late>LATE_)?(?<name>anon)_(?<id>[A-Za-z0-9]+)_(?:\d+_(?<file>.+)|(?<typed>(?:text|link)\.html))$"
        ),
        pattern!(
            r"^(?<name>[^.]*?(?:group|team|gruppe|groupe|grupo)_\d{1,3})_(?<late>LATE_)?(?<id>\d+)_\d+_(?<file>.+)$"
        ),
        pattern!(
            r"^(?<name>[^.A-Z]*?)_(?<late>LATE_)(?<id>\d+)_(?:\d+_(?<file>.+)|(?<typed>(?:text|link)\.html))$"
        ),
        pattern!(
            r"^(?<name>[^.]*?)_(?<late>LATE_|late_)?(?<id>\d+)_(?:\d+_(?<file>.+)|(?<typed>(?:text|link)\.html))$"
        ),
    ];
    let parts = shapes.iter().find_map(|shape| shape.captures(&node.name))?;
    let file = parts.name("file").or(parts.name("typed"))?.as_str();
    let mut upload = Upload::new(&parts["name"], &parts["id"], node, file);
    upload.typed = parts.name("typed").is_some();
    upload.student.late = parts.name("late").is_some();
    // An anonymous id is not the user id that a gradebook has.
    let prefix = if &parts["name"] == "anon" { "anon_" } else { "" };
    upload.student.ids.push(format!("{prefix}{}", &parts["id"]));
    Some(upload)
}

pub fn moodle(node: &Node) -> Option<Upload> {
    let shape = pattern!(r"^(.*?)_(\d+)_assignsubmission_([a-z]+)_?(.*)$");
    let parts = shape.captures(&node.name)?;
    let mut upload = Upload::new(parts[1].trim(), &parts[2], node, &parts[4]);
    upload.typed = &parts[3] != "file";
    upload.student.ids.push(participant_id(&parts[2]));
    Some(upload)
}

struct BrightspaceName<'a> {
    numbers: [&'a str; 2],
    person: String,
    attempt: &'a str,
    file: String,
}

impl<'a> BrightspaceName<'a> {
    fn parse(name: &'a str) -> Option<Self> {
        let parts: Vec<_> = name.split(" - ").collect();
        let (first, second) = parts[0].split_once('-')?;
        let date = (2..parts.len()).find(|&at| dates::looks_like_moment(parts[at]))?;
        (is_number(first) && is_number(second)).then(|| Self {
            numbers: [first, second],
            person: parts[1..date].join(" "),
            attempt: parts[date],
            file: parts[date + 1..].join(" - "),
        })
    }
}

/// An upload for each node that is named as Brightspace does.
pub fn brightspace(level: &[Node]) -> Vec<Option<Upload>> {
    let names: Vec<_> = level.iter().map(|node| BrightspaceName::parse(&node.name)).collect();
    // Which number is the person's is not documented. One that two names share is not.
    let is_shared = |which: usize| {
        let mut owners = BTreeMap::new();
        names
            .iter()
            .flatten()
            .any(|name| *owners.entry(name.numbers[which]).or_insert(&name.person) != &name.person)
    };
    let first_is_shared = is_shared(0);
    let personal = usize::from(first_is_shared && !is_shared(1));
    let upload = |(node, name): (&Node, &Option<BrightspaceName>)| {
        let name = name.as_ref()?;
        let is_student_number =
            |word: &&str| word.matches(|c: char| c.is_ascii_digit()).count() > 3;
        let (ids, words): (Vec<_>, Vec<_>) =
            name.person.split_whitespace().partition(is_student_number);
        let number = name.numbers[personal];
        let mut upload = Upload::new(&words.join(" "), number, node, &name.file);
        upload.identity =
            format!("{}/{:?}", name.person, &name.numbers[..=usize::from(first_is_shared)]);
        upload.attempt = name.attempt.into();
        upload.student.ids = ids.iter().map(|id| id.trim_matches(['(', ')']).into()).collect();
        Some(upload)
    };
    level.iter().zip(&names).map(upload).collect()
}

struct BlackboardName<'a> {
    /// The assignment's title and the user name, either of which may hold underscores.
    head: &'a str,
    attempt: &'a str,
    /// None for a receipt.
    file: Option<&'a str>,
}

impl<'a> BlackboardName<'a> {
    fn parse(name: &'a str) -> Option<Self> {
        let shape = pattern!(
            r"^(.+?_.+?)_(?i:attempt|tentative|tentativa|tentativo|intento|versuch|poging|försök|forsøg|forsøk|próba|deneme|[^\x00-\x7f]+)_(\d{4}(?:-\d\d){5})(?:\.txt|_(.+)|())$"
        );
        let parts = shape.captures(name)?;
        let part = |index| parts.get(index).map(|part| part.as_str());
        Some(Self { head: part(1)?, attempt: part(2)?, file: part(3).or(part(4)) })
    }
}

/// An upload for each node that is named as Blackboard does.
pub fn blackboard(level: &[Node]) -> Vec<Option<Upload>> {
    let names: Vec<_> = level.iter().map(|node| BlackboardName::parse(&node.name)).collect();
    let mut receipts = BTreeMap::new();
    for (node, name) in level.iter().zip(&names) {
        if let Some(name) = name.as_ref().filter(|name| name.file.is_none()) {
            receipts.extend(read_receipt(node, name.head).map(|person| (name.head, person)));
        }
    }
    let heads: BTreeSet<_> = names.iter().flatten().map(|name| name.head).collect();
    let title = match receipts.first_key_value() {
        Some((head, (_, user))) => &head[..head.len() - user.len()],
        None => shared_title(&heads),
    };
    let upload = |(node, name): (&Node, &Option<BlackboardName>)| {
        let name = name.as_ref()?;
        let untitled = name.head.strip_prefix(title).filter(|_| !title.is_empty());
        let user = untitled.or(name.head.split_once('_').map(|(_, user)| user))?;
        let (person, user) = receipts.get(name.head).map_or((user, user), |(p, u)| (&**p, &**u));
        let mut upload = Upload::new(person, user, node, name.file.unwrap_or_default());
        upload.identity = format!("{}/", name.head);
        upload.attempt = name.attempt.into();
        upload.student.key = user.into();
        upload.student.ids.push(user.into());
        upload.node.take_if(|_| name.file.is_none());
        Some(upload)
    };
    level.iter().zip(&names).map(upload).collect()
}

/// The full name and user name from a first line such as `Name: Ann Lee (alee)`.
fn read_receipt(node: &Node, head: &str) -> Option<(String, String)> {
    let receipt = node.text(1024).ok()?;
    let parts =
        pattern!(r"^[^:]+:\s*(.+?)\s*\(([^()]+)\)\s*$").captures(receipt.lines().next()?)?;
    head.ends_with(&format!("_{}", &parts[2])).then(|| (parts[1].into(), parts[2].into()))
}

/// The start, up to an underscore, that all heads have in common.
fn shared_title<'a>(heads: &BTreeSet<&'a str>) -> &'a str {
    let Some(first) = heads.first() else { return "" };
    let mut starts = first.rmatch_indices('_').map(|(at, _)| &first[..=at]);
    let shared = match heads.len() {
        // With nothing to compare, the title is a word and the numbers after it.
        1 => pattern!(r"^[^_]*_(\d{1,2}_)*").find(first).map(|title| title.as_str()),
        _ => starts.find(|start| heads.iter().all(|head| head.starts_with(start))),
    };
    shared.unwrap_or_default()
}
