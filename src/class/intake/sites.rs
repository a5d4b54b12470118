//! How each course site names the files of a bulk download.

use std::collections::{BTreeMap, BTreeSet};

use super::download::Node;
use super::{Source, canvas, gradescope};
use crate::class::names::participant_id;
use crate::dates;
use crate::result::Student;
use crate::text::pattern;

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
    pub fn new(name: &str, number: &str, node: &Node, file: &str) -> Self {
        let student = Student { key: key(name, number), name: name.into(), ..Student::default() };
        let identity = format!("{name}/{number}");
        // A file needs a name even if the site's prefix was all of it.
        let file = if file.is_empty() && !node.is_folder() { "submission" } else { file };
        Self { identity, student, node: Some(node.renamed(file)), ..Self::default() }
    }

    pub fn on(mut self, site: Source, return_to: Option<String>) -> Self {
        self.student.site = Some(site.name().into());
        // It becomes a path in a zip.
        let is_unsafe = |c: char| c == '\\' || c.is_control();
        self.student.return_to =
            return_to.map(|path| path.trim_start_matches('.').replace(is_unsafe, "-"));
        self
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
        (BlackboardName::all(level).iter().flatten().count(), Source::Blackboard),
    ];
    // Names like `ann_2026_10_hw.py` fit Canvas by chance, but then many share one "user id".
    let canvas: Vec<_> = canvas::uploads(level).into_iter().flatten().collect();
    let people: BTreeSet<_> = canvas.iter().map(|upload| &upload.identity).collect();
    let ids: BTreeSet<_> = canvas.iter().map(|upload| &upload.student.ids).collect();
    let is_canvas = canvas.len() * 2 >= level.len() && ids.len() * 2 > people.len();
    match counts.into_iter().max() {
        Some((count, source)) if count > 0 && (count >= canvas.len() || !is_canvas) => source,
        _ if is_canvas => Source::Canvas,
        _ => Source::Plain,
    }
}

pub fn moodle(node: &Node) -> Option<Upload> {
    // In a team assignment, those without a group share an entry that has no number.
    let shape = pattern!(r"^(.*?)(?:_(\d+))?_assignsubmission_([a-z]+)(_?)(.*)$");
    let parts = shape.captures(&node.name)?;
    let (name, number) = (parts[1].trim(), parts.get(2).map(|number| number.as_str()));
    // The ending stays, since a site takes back what its own version writes.
    let ending =
        format!("{}{}", &parts[4], if node.is_folder() && parts[5].is_empty() { "/" } else { "" });
    let name_only = name.replace('_', " ");
    let return_to =
        number.map(|number| format!("{name_only}_{number}_assignsubmission_file{ending}"));
    let mut upload = Upload::new(name, number.unwrap_or_default(), node, &parts[5])
        .on(Source::Moodle, return_to);
    upload.typed = &parts[3] != "file";
    match number {
        Some(number) => upload.student.ids.push(participant_id(number)),
        None => upload.student.notes.push("All students without a group share this entry.".into()),
    }
    Some(upload)
}

struct BrightspaceName<'a> {
    numbers: [&'a str; 2],
    person: String,
    attempt: &'a str,
    /// The whole name up to the file's.
    folder: &'a str,
    file: &'a str,
}

impl<'a> BrightspaceName<'a> {
    /// Dashes come with a blank on either side or none, so the date is what tells the parts apart.
    fn parse(name: &'a str) -> Option<Self> {
        let head = pattern!(r"^(\d+)-(\d+)(?: +[-–] *|[-–] +)").captures(name)?;
        let (start, spaced) = (head.get(0)?.end(), pattern!(r" +[-–] *|[-–] +"));
        let split_at = |dash: regex::Match| {
            let (person, rest) = (&name[start..start + dash.start()], &name[start + dash.end()..]);
            let (end, file) = spaced
                .find(rest)
                .map_or((rest.len(), ""), |next| (next.start(), &rest[next.end()..]));
            Some(Self {
                numbers: [head.get(1)?.as_str(), head.get(2)?.as_str()],
                person: Vec::from_iter(spaced.split(person)).join(" "),
                attempt: &rest[..end],
                folder: &name[..start + dash.end() + end],
                file,
            })
        };
        let mut at_spaced = spaced.find_iter(&name[start..]).filter_map(split_at);
        at_spaced.find(|split| dates::looks_like_moment(split.attempt)).or_else(|| {
            let at_bare = pattern!("-").find_iter(&name[start..]).filter_map(split_at);
            at_bare.filter(|split| dates::clock(split.attempt).is_some()).last()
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
        let mut upload = Upload::new(&words.join(" "), number, node, name.file)
            .on(Source::Brightspace, Some(format!("{}/", name.folder)));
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
    /// The word for "attempt" may be any, in a download that has a receipt with it.
    fn all(level: &'a [Node]) -> Vec<Option<Self>> {
        let known = pattern!(
            r"^(?i:attempt|tentative|tentativa|tentativo|intento|versuch|poging|försök|forsøg|forsøk|próba|deneme|[^\x00-\x7f]+)$"
        );
        let names: Vec<_> = level.iter().map(|node| Self::parse(&node.name)).collect();
        let is_receipt = |node: &Node, name: &Self| {
            name.file.is_none() && read_receipt(node, name.head).is_some()
        };
        let mut words = BTreeSet::new();
        for (node, name) in level.iter().zip(&names) {
            if let Some((word, name)) = name
                && !words.contains(word)
                && (known.is_match(word) || is_receipt(node, name))
            {
                words.insert(*word);
            }
        }
        names
            .into_iter()
            .map(|name| Some(name.filter(|(word, _)| words.contains(word))?.1))
            .collect()
    }

    fn parse(name: &'a str) -> Option<(&'a str, Self)> {
        let shape = pattern!(r"^(.+?_.+?)_([^_\d]+)_(\d{4}(?:-\d\d){5})(?:\.txt|_(.+)|())$");
        let parts = shape.captures(name)?;
        let part = |index| parts.get(index).map(|part| part.as_str());
        Some((part(2)?, Self { head: part(1)?, attempt: part(3)?, file: part(4).or(part(5)) }))
    }
}

/// An upload for each node that is named as Blackboard does.
pub fn blackboard(level: &[Node]) -> Vec<Option<Upload>> {
    let names = BlackboardName::all(level);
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
        let mut upload = Upload::new(person, user, node, name.file.unwrap_or_default())
            .on(Source::Blackboard, None);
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
