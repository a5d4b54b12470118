//! Parses an input by backtracking, with stacks of its own, so that no input is too long for ours.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::expression::Expression;
use super::order::Stretch;
use super::tree::{self, Node, NodeId, Tree, Value};
use super::{Description, Entry, EntryId, Latest, List, MAX_DEPTH, Piece};
use crate::text::quote;

/// How many junctions are remembered, and how many values each; forgetting one only costs time.
const MOST_JUNCTIONS: usize = 1 << 14;
const MOST_BOUND: usize = 16;

impl Description {
    /// Blanks and line breaks may be as people type them, unless broken lines are inputs too. The
    /// error says where the input stops fitting.
    pub(super) fn parse(&self, input: &str) -> Result<Tree, String> {
        match self.parse_exactly(input) {
            Err(_) if !self.is_malformed => self.parse_as(input, true),
            parsed => parsed,
        }
    }

    pub(super) fn parse_exactly(&self, input: &str) -> Result<Tree, String> {
        self.parse_as(input, false)
    }

    fn parse_as(&self, input: &str, is_loose: bool) -> Result<Tree, String> {
        let is_too_long = |line: &str| {
            let own = line.split(crate::bundle::MARK).next().unwrap_or_default();
            self.longest_line.is_some_and(|most| own.trim_end().chars().count() > most)
        };
        if let Some(at) = self.longest_line.and_then(|_| input.lines().position(is_too_long)) {
            return Err(format!("line {} is longer than `longest-line` allows", at + 1));
        }
        let is_open = !input.is_empty() && !input.ends_with('\n');
        let input = if is_open { Cow::Owned(format!("{input}\n")) } else { input.into() };
        Parser::new(self, &input, is_loose).run(self.start).map(Parser::tree)
    }

    /// One item of a list, as its numbers and the texts between them.
    pub(super) fn stretches(&self, item: EntryId, text: &str) -> Vec<Stretch> {
        let parser = Parser::new(self, text, false).run(item);
        let (mut stretches, mut done) = (Vec::new(), 0);
        for pair in parser.iter().flat_map(|parser| parser.events.windows(2)) {
            if let [Event::Open(id, Value::Number(number), start), Event::Close(end)] = pair
                && let Entry::Number { places, .. } = self.entries[*id]
                && start < end
            {
                stretches.push(Stretch::Text(text[done..*start].into()));
                stretches.push(Stretch::Number(number.saturating_mul(10i128.pow(18 - places))));
                done = *end;
            }
        }
        stretches.push(Stretch::Text(text[done..].into()));
        stretches
    }

    pub fn validate(&self, input: &str) -> Result<(), String> {
        if self.is_malformed { Ok(()) } else { self.parse(input).map(drop) }
    }
}

#[derive(Clone, Copy)]
enum Task<'a> {
    Entry(EntryId),
    /// One way for an entry to go on: an alternative, or a length.
    Way(EntryId, usize),
    Pieces(&'a [Piece]),
    /// A list, how many items it has, how many it may have, and its first event.
    Items(&'a List, usize, (usize, usize), usize),
    EndList(&'a List, usize, usize),
    BrokenLine(EntryId),
    Close,
    /// Ends an alternative, which began with so many bindings.
    Join(usize),
}

struct Stack<'a>(Task<'a>, usize, Option<Rc<Stack<'a>>>);

enum Event {
    Open(EntryId, Value, usize),
    Close(usize),
}

/// Where the parser is. A choice point is a copy of this.
#[derive(Clone)]
struct State<'a> {
    stack: Option<Rc<Stack<'a>>>,
    at: usize,
    events: usize,
    bindings: usize,
    /// The line end or blank that an empty list has taken with it.
    swallowed: Option<char>,
}

struct Parser<'a> {
    description: &'a Description,
    input: &'a str,
    is_loose: bool,
    state: State<'a>,
    choices: Vec<State<'a>>,
    events: Vec<Event>,
    latest: Latest,
    /// What `latest` held before each change.
    bindings: Vec<(EntryId, Option<i128>)>,
    /// Each keeps its stack, so that no other gets that address.
    joined: HashMap<Junction<'a>, Option<Rc<Stack<'a>>>>,
    furthest: (usize, String),
}

/// What is left to do, from where, and with which new values.
type Junction<'a> = (Option<*const Stack<'a>>, usize, Option<char>, Vec<(EntryId, i128)>);

impl<'a> Parser<'a> {
    fn new(description: &'a Description, input: &'a str, is_loose: bool) -> Self {
        Self {
            description,
            input,
            is_loose,
            state: State { stack: None, at: 0, events: 0, bindings: 0, swallowed: None },
            choices: Vec::new(),
            events: Vec::new(),
            latest: vec![None; description.entries.len()],
            bindings: Vec::new(),
            joined: HashMap::new(),
            furthest: (0, String::new()),
        }
    }

    fn run(mut self, start: EntryId) -> Result<Self, String> {
        self.push(Task::Entry(start));
        for _ in 0..100_000 + 60 * self.input.len() {
            let fits = match self.state.stack.take() {
                Some(top) => {
                    self.state.stack = top.2.clone();
                    top.1 <= 3 * MAX_DEPTH && self.step(top.0)
                }
                None if self.is_at_end() => return Ok(self),
                None => self.miss(|| "the end of the input".into()),
            };
            if !fits && !self.backtrack() {
                break;
            }
        }
        let (at, expected) = &self.furthest;
        let (line, rest) = (self.input[..*at].matches('\n').count() + 1, &self.input[*at..]);
        let found = match rest.lines().next() {
            None => "the input ends".into(),
            Some("") => "the line ends".into(),
            Some(text) => format!("it has {}", quote(text.as_bytes())),
        };
        Err(format!("line {line}: the description asks for {expected}, but {found}"))
    }

    fn is_at_end(&self) -> bool {
        let rest = self.rest();
        rest.is_empty()
            || rest == "\n" && !self.input[..self.state.at].ends_with('\n')
            || self.is_loose && rest.trim().is_empty()
    }

    fn rest(&self) -> &'a str {
        &self.input[self.state.at..]
    }

    fn push(&mut self, task: Task<'a>) {
        let depth = self.state.stack.as_ref().map_or(0, |top| top.1 + 1);
        self.state.stack = Some(Rc::new(Stack(task, depth, self.state.stack.take())));
    }

    /// Notes the task as something to try if what follows does not fit.
    fn otherwise(&mut self, task: Task<'a>) {
        let stack = self.state.stack.clone();
        self.push(task);
        let (events, bindings) = (self.events.len(), self.bindings.len());
        self.choices.push(State { events, bindings, ..self.state.clone() });
        self.state.stack = stack;
    }

    fn backtrack(&mut self) -> bool {
        let Some(state) = self.choices.pop() else { return false };
        self.events.truncate(state.events);
        self.bindings.drain(state.bindings..).rev().for_each(|(id, old)| self.latest[id] = old);
        self.state = state;
        true
    }

    fn miss(&mut self, expected: impl FnOnce() -> String) -> bool {
        if self.state.at > self.furthest.0 || self.furthest.1.is_empty() {
            self.furthest = (self.state.at, expected());
        }
        false
    }

    fn open(&mut self, id: EntryId, value: Value) {
        self.events.push(Event::Open(id, value, self.state.at));
    }

    fn leaf(&mut self, id: EntryId, value: Value, length: usize) {
        self.open(id, value);
        (self.state.at, self.state.swallowed) = (self.state.at + length, None);
        self.events.push(Event::Close(self.state.at));
    }

    fn bind(&mut self, id: EntryId, value: Option<i128>) {
        self.bindings.push((id, std::mem::replace(&mut self.latest[id], value)));
    }

    fn step(&mut self, task: Task<'a>) -> bool {
        match task {
            Task::Entry(id) => return self.entry(id),
            Task::Way(id, way) => return self.way(id, way),
            Task::Pieces([]) => {}
            Task::Pieces([piece, rest @ ..]) => {
                self.push(Task::Pieces(rest));
                match piece {
                    Piece::Literal(text) => return self.literal(text),
                    Piece::Field(id) => self.push(Task::Entry(*id)),
                    Piece::Let(id) => {
                        self.bind(*id, None);
                        self.open(*id, Value::Number(0));
                        self.events.push(Event::Close(self.state.at));
                    }
                    Piece::List(list) => {
                        let counts = self.description.counts(list, &self.latest);
                        self.push(Task::Items(list, 0, counts, self.events.len()));
                        self.open(list.item, Value::List(list.most.names().first().copied()));
                    }
                }
            }
            Task::Items(list, done, (_, most), first) if done >= most => {
                return self.end_list(list, done, first);
            }
            Task::Items(list, done, counts, first) => {
                if done >= counts.0 {
                    self.otherwise(Task::EndList(list, done, first));
                }
                self.push(Task::Items(list, done + 1, counts, first));
                if done > 0 && !self.literal(list.joiner) {
                    return false;
                }
                if self.description.is_malformed && list.joiner == "\n" && !self.rest().is_empty() {
                    self.otherwise(Task::BrokenLine(list.item));
                }
                self.push(Task::Entry(list.item));
            }
            Task::EndList(list, done, first) => return self.end_list(list, done, first),
            Task::BrokenLine(id) => {
                let line = self.rest().split('\n').next().unwrap_or_default();
                self.leaf(id, Value::Broken(line.into()), line.len());
            }
            Task::Join(bindings) => return self.is_first_to_join(bindings),
            Task::Close => self.events.push(Event::Close(self.state.at)),
        }
        true
    }

    /// Alternatives that read the same text would each have the rest tried, which doubles with every item.
    fn is_first_to_join(&mut self, bindings: usize) -> bool {
        let State { stack, at, swallowed, .. } = self.state.clone();
        self.events.push(Event::Close(at));
        if self.bindings.len() - bindings > MOST_BOUND {
            return true;
        } else if self.joined.len() >= MOST_JUNCTIONS {
            self.joined.clear();
        }
        let bound =
            self.bindings[bindings..].iter().filter_map(|(id, _)| Some((*id, self.latest[*id]?)));
        let junction = (stack.as_ref().map(Rc::as_ptr), at, swallowed, bound.collect());
        self.joined.insert(junction, stack).is_none()
    }

    fn literal(&mut self, text: &str) -> bool {
        let swallowed = self.state.swallowed.take();
        let text = swallowed.and_then(|sign| text.strip_prefix(sign)).unwrap_or(text);
        let (mut rest, mut due) = (self.rest(), text);
        while self.is_loose && !due.is_empty() {
            let word = due.split(char::is_whitespace).next().unwrap_or_default();
            let follows_blank =
                self.input[..self.input.len() - rest.len()].ends_with(char::is_whitespace);
            if !word.is_empty() {
                let Some(after) = rest.trim_start().strip_prefix(word) else { break };
                (rest, due) = (after, &due[word.len()..]);
            } else if follows_blank || rest.is_empty() || rest.starts_with(char::is_whitespace) {
                (rest, due) = (rest.trim_start(), due.trim_start());
            } else {
                break;
            }
        }
        // Before an empty list of words, a blank is left out.
        let short = due.strip_suffix(' ').and_then(|due| rest.strip_prefix(due));
        match rest
            .strip_prefix(due)
            .or(short.filter(|after| after.starts_with('\n') && self.is_list_next()))
        {
            Some(after) => self.state.at = self.input.len() - after.len(),
            None => {
                return self.miss(|| {
                    if due.starts_with('\n') { "a new line".into() } else { quote(due.as_bytes()) }
                });
            }
        }
        true
    }

    fn is_list_next(&self) -> bool {
        matches!(self.state.stack.as_deref(), Some(Stack(Task::Pieces([Piece::List(list), ..]), ..)) if list.joiner == " ")
    }

    fn entry(&mut self, id: EntryId) -> bool {
        let (description, name) = (self.description, self.description.names[id]);
        let mut lengths = match &description.entries[id] {
            Entry::Template(pieces) => {
                self.open(id, Value::Template);
                self.push(Task::Close);
                self.push(Task::Pieces(pieces));
                return true;
            }
            Entry::Choice(_) => return self.way(id, 0),
            Entry::Text(pattern) => pattern.lengths(self.rest()),
            Entry::Number { places, .. } => {
                self.state.at = self.input.len()
                    - if self.is_loose { self.rest().trim_start() } else { self.rest() }.len();
                let is_part = |&(at, c): &(usize, char)| {
                    c.is_ascii_digit() || at == 0 && "+-".contains(c) || c == '.' && *places > 0
                };
                let longest = self.rest().char_indices().take(42).take_while(is_part).count();
                let is_tight = description.lists().any(|(_, list)| list.joiner.is_empty());
                let shortest = if is_tight { 1 } else { longest };
                Vec::from_iter(
                    (shortest..=longest).filter(|&length| self.number(id, length).is_some()),
                )
            }
        };
        let Some(longest) = lengths.pop() else {
            let range = match &description.entries[id] {
                Entry::Number { low, high, places } => {
                    let (low, high) = description.range(low, high, &self.latest);
                    format!(" from {} to {}", tree::spell(low, *places), tree::spell(high, *places))
                }
                _ => String::new(),
            };
            return self.miss(|| format!("`{name}`{range}"));
        };
        lengths.into_iter().for_each(|length| self.otherwise(Task::Way(id, length)));
        self.way(id, longest)
    }

    /// The number that so many characters spell, if it is in range.
    fn number(&self, id: EntryId, length: usize) -> Option<i128> {
        let Entry::Number { low, high, places } = &self.description.entries[id] else {
            return None;
        };
        let text = &self.rest()[..length];
        let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
        let padding = places.checked_sub(decimals.trim_end_matches('0').len() as u32)?;
        let digits = format!("{whole}{}", decimals.trim_end_matches('0'));
        let value = digits.parse::<i128>().ok()?.checked_mul(10i128.pow(padding))?;
        let (low, high) = self.description.range(low, high, &self.latest);
        let is_spelt_so = self.is_loose || tree::spell(value, *places) == text;
        ((low..=high).contains(&value) && is_spelt_so).then_some(value)
    }

    fn way(&mut self, id: EntryId, way: usize) -> bool {
        match &self.description.entries[id] {
            Entry::Choice(arms) => {
                if way + 1 < arms.len() {
                    self.otherwise(Task::Way(id, way + 1));
                }
                let word = self.rest().split(char::is_whitespace).next().unwrap_or_default();
                self.bind(id, word.parse().ok());
                self.open(id, Value::Choice(way));
                self.push(Task::Join(self.bindings.len()));
                self.push(Task::Entry(arms[way].1));
            }
            Entry::Number { .. } => {
                let value = self.number(id, way);
                self.bind(id, value);
                self.leaf(id, Value::Number(value.unwrap_or_default()), way);
            }
            _ => self.leaf(id, Value::Text(self.rest()[..way].into()), way),
        }
        true
    }

    /// A number that was drawn and not written gets its value from the first list that it measures.
    fn settle_drawn(&mut self, list: &List, count: usize, first: usize) -> bool {
        let description = self.description;
        let open = list.most.names().into_iter().find(|&id| self.latest[id].is_none());
        let Some(id) = open.filter(|&id| list.fewest == list.most && description.is_drawn[id])
        else {
            return true;
        };
        let is_own =
            |event: &Event| matches!(event, Event::Open(own, Value::Number(_), _) if *own == id);
        let Some(event) = self.events[..first].iter().rposition(is_own) else { return true };
        let mut latest = self.latest.clone();
        let (mut low, mut high) = description.span(&Expression::Name(id), &latest);
        let mut length = |value| {
            latest[id] = Some(value);
            description.counts(list, &latest).1
        };
        let is_rising = length(low) <= length(high);
        while low < high {
            let middle = low + (high - low) / 2;
            let is_short = if is_rising { length(middle) < count } else { length(middle) > count };
            if is_short { low = middle + 1 } else { high = middle }
        }
        if let Event::Open(_, value, _) = &mut self.events[event] {
            *value = Value::Number(low);
        }
        self.bind(id, Some(low));
        length(low) == count
            || self.miss(|| format!("a length that fits `{}`", description.names[id]))
    }

    fn end_list(&mut self, list: &List, count: usize, first: usize) -> bool {
        if !self.settle_drawn(list, count, first) {
            return false;
        }
        if list.is_distinct || list.is_sorted || list.is_matrix() {
            let (mut items, mut starts) = (Vec::new(), Vec::new());
            for event in &self.events[first + 1..] {
                match event {
                    Event::Open(.., at) => starts.push(*at),
                    Event::Close(end) => {
                        let start = starts.pop().filter(|_| starts.is_empty());
                        items.extend(start.map(|start| self.item_text(start, *end)));
                    }
                }
            }
            let mut sorted = items.clone();
            self.description.sort(list, &mut sorted);
            let name = self.description.names[list.item];
            if list.is_sorted && sorted != items {
                let way = if list.is_descending { "descend" } else { "ascend" };
                return self.miss(|| format!("the values of `{name}` before this to {way}"));
            }
            if !list.has_matrix_shape(&items) {
                let shape = match (list.is_symmetric, list.is_hollow) {
                    (true, true) => "symmetric, with zeros on its diagonal",
                    (true, false) => "symmetric",
                    _ => "zero on its diagonal",
                };
                return self.miss(|| format!("the matrix before this to be {shape}"));
            }
            if list.is_distinct
                && HashSet::<&str>::from_iter(items.iter().map(|it| list.key(it))).len() < count
            {
                return self.miss(|| format!("the values of `{name}` before this to differ"));
            }
        }
        self.events.push(Event::Close(self.state.at));
        let before = self.input[..self.state.at].chars().next_back().unwrap_or('\n');
        if count == 0 && before == '\n' {
            self.state.swallowed = list.joiner.chars().next();
        }
        true
    }

    fn item_text(&self, start: usize, end: usize) -> String {
        let text = &self.input[start..end];
        if self.is_loose { text.trim() } else { text }.into()
    }

    fn tree(self) -> Tree {
        let (mut nodes, mut open): (Vec<Node>, Vec<NodeId>) = (Vec::new(), Vec::new());
        let mut latest: Vec<Option<NodeId>> = vec![None; self.latest.len()];
        for event in self.events {
            let Event::Open(entry, mut value, _) = event else {
                open.pop();
                continue;
            };
            let id = nodes.len();
            match &mut value {
                Value::List(count) => *count = count.and_then(|entry| latest[entry]),
                Value::Number(_) => latest[entry] = Some(id),
                _ => {}
            }
            open.last().into_iter().for_each(|&parent| nodes[parent].children.push(id));
            nodes.push(Node { entry, value, children: Vec::new() });
            open.push(id);
        }
        Tree(nodes)
    }
}
