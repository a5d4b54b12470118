//! The statement made literal, in steps that mistakes can replace.

use anyhow::{Result, ensure};

use super::mistakes::CATALOGUE;
use super::syntax::{self, Spelling};
use super::{explain, rules};
use crate::assignment::layout::{Calibration, Layout, Slot};
use crate::assignment::model::{Drawing, Mistake, Model, Step};

pub struct Node {
    pub value: String,
    /// Always later nodes, so that no mistake can make a cycle.
    pub children: Vec<usize>,
}

pub type Level = Vec<String>;

pub struct Steps {
    pub read_line: fn(&str) -> &str,
    /// Adjusts the tokens before they are understood.
    pub read_tokens: fn(&mut Vec<&str>),
    pub is_marker: fn(&str) -> bool,
    /// Adjusts the lists of children before each goes to the next node in line.
    pub read_lists: fn(&mut Vec<&[&str]>),
    pub read_value: fn(&str) -> String,
    pub link: fn(&mut [Node]),
    pub order_children: fn(&mut Vec<usize>),
    /// From the nodes of one line and their children, the lines that follow.
    pub group: fn(Vec<Vec<usize>>) -> Vec<Vec<usize>>,
    /// Given the level's depth, from 0.
    pub order_level: fn(usize, &mut Level),
    pub order_levels: fn(&mut Vec<Level>),
    /// The last word on the levels of an input whose last `#` is left out.
    pub close: fn(&mut Vec<Level>),
    pub empty_tree: fn() -> Vec<Level>,
}

impl Steps {
    const CORRECT: Self = Self {
        read_line: |line| line,
        read_tokens: |_| {},
        is_marker: |token| token == "#",
        read_lists: |_| {},
        read_value: str::to_owned,
        link: |_| {},
        order_children: |_| {},
        group: |families| vec![families.concat()],
        order_level: |_, _| {},
        order_levels: |_| {},
        close: |_| {},
        empty_tree: Vec::new,
    };

    fn levels(&self, input: &str, spelling: Spelling) -> Vec<Level> {
        let mut tokens: Vec<&str> = (self.read_line)(input).split_ascii_whitespace().collect();
        (self.read_tokens)(&mut tokens);
        if tokens.first().is_none_or(|&root| root == "null") {
            return (self.empty_tree)();
        }
        let nodes = self.build(&tokens, spelling);
        let mut levels = self.traverse(&nodes);
        (self.order_levels)(&mut levels);
        if tokens.iter().filter(|token| (self.is_marker)(token)).count() < nodes.len() {
            (self.close)(&mut levels);
        }
        levels
    }

    fn build(&self, tokens: &[&str], spelling: Spelling) -> Vec<Node> {
        let node =
            |token| Node { value: (self.read_value)(&spelling.of(token)), children: Vec::new() };
        let mut nodes = vec![node(tokens[0])];
        let mut lists = tokens[1..].split(|token| (self.is_marker)(token)).collect();
        (self.read_lists)(&mut lists);
        for (parent, list) in lists.into_iter().enumerate() {
            if parent == nodes.len() {
                break;
            }
            nodes[parent].children = (nodes.len()..nodes.len() + list.len()).collect();
            nodes.extend(list.iter().map(|token| node(token)));
        }
        (self.link)(&mut nodes);
        nodes.iter_mut().for_each(|node| (self.order_children)(&mut node.children));
        nodes
    }

    fn traverse(&self, nodes: &[Node]) -> Vec<Level> {
        let mut lines = vec![vec![0]];
        let mut levels = Vec::new();
        while let Some(line) = lines.get(levels.len()) {
            let mut level = line.iter().map(|&node: &usize| nodes[node].value.clone()).collect();
            (self.order_level)(levels.len(), &mut level);
            levels.push(level);
            let families = line.iter().map(|&node| nodes[node].children.clone()).collect();
            lines.extend((self.group)(families).into_iter().filter(|line| !line.is_empty()));
        }
        levels
    }
}

fn write(levels: &[Level], layout: &Layout) -> String {
    let mut output = layout[START].to_owned();
    for level in levels {
        output.extend([&layout[LINE_START], &level.join(&layout[GAP]), &layout[LINE_END]]);
    }
    output + &layout[if levels.is_empty() { NO_LEVELS } else { END }]
}

const START: usize = 0;
const LINE_START: usize = 1;
const GAP: usize = 2;
const LINE_END: usize = 3;
const END: usize = 4;
const NO_LEVELS: usize = 5;

const fn slot(place: &'static str, text: &'static str, rule: &'static str) -> Slot {
    Slot { place, text, rule, is_message: false }
}

const SLOTS: &[Slot] = &[
    slot("at the start of the output", "", rules::LINES),
    slot("before the first value of a level", "", rules::LINES),
    slot("between the values of a level", " ", rules::LINES),
    slot("after the last value of a level", "\n", rules::LINES),
    slot("at the end of the output", "", rules::LINES),
    slot("for the empty tree", "", rules::NULL),
];

const CALIBRATIONS: &[Calibration] = &[
    Calibration {
        slots: &[START, LINE_START, LINE_END, END],
        inputs: &["73 #\n", "58 64 # 79 # #\n"],
        essential: true,
    },
    Calibration { slots: &[GAP], inputs: &["47 58 64 79 # # # #\n"], essential: false },
    Calibration { slots: &[NO_LEVELS], inputs: &["null\n"], essential: false },
];

/// About a second's worth of input.
const MAX_BYTES: usize = 4_000_000;

pub struct Literal {
    pub spelling: Spelling,
}

impl Model for Literal {
    fn mistakes(&self) -> Vec<Mistake> {
        CATALOGUE.iter().map(|entry| entry.mistake).collect()
    }

    fn bounds(&self) -> &'static str {
        "Graded cases have up to 12,000 nodes and 300 levels."
    }

    fn slots(&self) -> &'static [Slot] {
        SLOTS
    }

    fn calibrations(&self) -> &'static [Calibration] {
        CALIBRATIONS
    }

    fn line_end_rule(&self) -> &'static str {
        rules::LINES
    }

    fn can_handle(&self, input: &str) -> bool {
        input.len() <= MAX_BYTES
    }

    fn predict(&self, input: &str, mistakes: &[usize], layout: &Layout) -> String {
        let mut steps = Steps::CORRECT;
        mistakes.iter().for_each(|&index| (CATALOGUE[index].apply)(&mut steps));
        write(&steps.levels(input, self.spelling), layout)
    }

    fn explain(&self, input: &str) -> Result<Vec<Step>> {
        let tree = syntax::parse(input.as_bytes())?;
        ensure!(self.can_handle(input), "the input is too large to explain step by step");
        Ok(explain::steps(&tree, self.spelling))
    }

    fn draw(&self, input: &str) -> Option<Drawing> {
        let tree = syntax::parse(input.as_bytes()).ok()?;
        explain::draw(&tree, tree.len())
    }
}
