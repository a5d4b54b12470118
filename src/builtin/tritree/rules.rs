//! The statement's rules and readings, in our own words.

use crate::assignment::readings::Reading;
use crate::assignment::rubric::Rule;
use crate::assignment::rubric::Tier::{Basic, Ordinary, Special};
use crate::assignment::trace::SharedFeature;

pub const EMPTY_LINE: &str = "empty-line";
pub const OUTER_BLANKS: &str = "outer-blanks";
pub const LONE_DOLLAR_ADD: &str = "lone-dollar-add";
pub const LONE_DOLLAR_EXCHANGE: &str = "lone-dollar-exchange";
pub const NON_ASCII: &str = "non-ascii";
pub const CONTROL_CHARS: &str = "control-chars";

#[rustfmt::skip]
pub const READINGS: &[Reading] = &[
    Reading { name: EMPTY_LINE, values: &["error", "skip"], open_by_default: false,
        question: "What does an empty line do, even as the last one?" },
    Reading { name: OUTER_BLANKS, values: &["error", "trim"], open_by_default: false,
        question: "What does a blank before or after a command do?" },
    Reading { name: LONE_DOLLAR_ADD, values: &["error", "ignore", "empty-payload"], open_by_default: true,
        question: "What does AddL(x,$) do, which would make an empty payload?" },
    Reading { name: LONE_DOLLAR_EXCHANGE, values: &["no-change", "error"], open_by_default: true,
        question: "What does Exchange(x,$) do, which appends nothing?" },
    Reading { name: NON_ASCII, values: &["accept", "error"], open_by_default: true,
        question: "May a payload hold characters beyond ASCII?" },
    Reading { name: CONTROL_CHARS, values: &["error", "accept"], open_by_default: true,
        question: "May a payload hold a tab or another control character?" },
];

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule::new("syntax.valid", Basic, "Every well-formed line is carried out, in order."),
    Rule::new("syntax.name", Special, "A line that does not start with a command's exact name is an input error.").needs("syntax.valid"),
    Rule::new("syntax.parentheses", Special, "A line is an input error unless `(` follows the name and `)` is its last character.").needs("syntax.valid"),
    Rule::new("syntax.arguments", Special, "A missing or empty argument, or an argument to Print, is an input error.").needs("syntax.valid"),
    Rule::new("syntax.inner-blank", Special, "A blank inside the parentheses is an input error.").needs("syntax.valid"),
    Rule::new("syntax.outer-blank", Special, "A blank before or after a command is an input error, unless the reading `outer-blanks` says `trim`.").needs("syntax.valid"),
    Rule::new("syntax.empty-line", Special, "An empty line is an input error, unless the reading `empty-line` says `skip`.").needs("syntax.valid"),
    Rule::new("syntax.stop", Special, "After `Input error.` the program stops and writes nothing more.").idle_beside("syntax.valid"),
    Rule::new("syntax.earlier-output", Special, "The lines before an invalid one are carried out, and their output stays.").needs("syntax.valid"),
    Rule::new("syntax.payload", Basic, "A payload is any run of printable characters without a blank, and none has a special meaning.").needs("syntax.valid"),
    Rule::new("syntax.inner-parenthesis", Special, "Parentheses between the first `(` and the last `)` belong to the payloads.").needs("syntax.valid"),

    Rule::new("comma.first", Special, "The separator lies in the first run of commas; later commas belong to the second argument.").needs("syntax.valid"),
    Rule::new("comma.run", Special, "If more commas follow the first, the last of that run separates; the others end the first argument.").needs("syntax.valid"),
    Rule::new("comma.only", Special, "The first argument may consist of commas alone, as in `AddL(,,y)`.").needs("syntax.valid"),
    Rule::new("comma.empty-argument", Special, "If splitting at the first run of commas leaves an argument empty, the line is an input error.").needs("syntax.valid"),
    Rule::new("comma.del", Special, "Del has one argument, and commas are part of it.").needs("syntax.valid"),

    Rule::new("add.child", Basic, "AddL, AddM and AddR give the node a new left, middle or right child."),
    Rule::new("add.occupied", Ordinary, "If the place is taken, Add changes nothing, writes the line `Add operation not possible.` and goes on.").needs("add.child"),
    Rule::new("add.no-match", Ordinary, "Add does nothing if no node has the payload.").idle_beside("add.child"),
    Rule::new("add.deepest", Special, "Of several matching nodes, Add picks one on the deepest level.").needs("add.child"),
    Rule::new("add.rightmost", Special, "Of the deepest matching nodes, Add picks the rightmost.").needs("add.child"),
    Rule::new("add.pick-first", Special, "Add picks its node first, and tries no other if the place is taken.").needs("add.child"),
    Rule::new("add.root-name", Special, "To Add, `root` is a payload like any other: it need not name the root, and the root may have another.").needs("add.child"),
    Rule::new("add.exact-match", Special, "Add matches a payload only if it is equal, character for character.").needs("add.child"),

    Rule::new("del.child", Basic, "DelL, DelM and DelR remove the node's left, middle or right child, and no other.").needs("syntax.valid"),
    Rule::new("del.subtree", Special, "Del removes everything below that child too.").needs("del.child"),
    Rule::new("del.no-match", Ordinary, "Del does nothing if no node has the payload.").idle_beside("del.child"),
    Rule::new("del.empty-place", Ordinary, "Del does nothing if the node has no child in that place.").idle_beside("del.child"),
    Rule::new("del.deepest", Special, "Of several matching nodes, Del picks one on the deepest level.").needs("del.child"),
    Rule::new("del.leftmost", Special, "Of the deepest matching nodes, Del picks the leftmost.").needs("del.child"),
    Rule::new("del.pick-first", Special, "Del picks its node first, and tries no other if the place is empty.").idle_beside("del.child"),
    Rule::new("del.gone", Special, "Deleted nodes match no later command, and their place is free again.").needs("del.child"),
    Rule::new("del.root-name", Special, "To Del, `root` is a payload like any other: it need not name the root, and the root may have another.").needs("del.child"),
    Rule::new("del.exact-match", Special, "Del matches a payload only if it is equal, character for character.").needs("del.child"),

    Rule::new("exchange.rename", Basic, "Exchange(a,b) turns the payload a into b, and changes nothing else.").needs("syntax.valid"),
    Rule::new("exchange.all", Special, "Exchange changes every matching node, wherever it is.").needs("exchange.rename"),
    Rule::new("exchange.root", Ordinary, "Exchange treats the root like any other node.").needs("exchange.rename"),
    Rule::new("exchange.no-match", Ordinary, "Exchange does nothing if no node has the payload.").idle_beside("exchange.rename"),
    Rule::new("exchange.same", Special, "Exchange(a,a) is valid and changes nothing.").idle_beside("exchange.rename"),
    Rule::new("exchange.new-name", Special, "After Exchange, later commands find a node by its new payload only.").needs("exchange.rename"),
    Rule::new("exchange.exact-match", Special, "Exchange matches a payload only if it is equal, character for character.").needs("exchange.rename"),

    Rule::new("dollar.overwrite", Special, "Add(a,$b) changes the payload of the child in that place to b, and writes nothing.").needs("add.child"),
    Rule::new("dollar.keeps-subtree", Special, "A child whose payload is overwritten keeps its own children.").needs("add.child"),
    Rule::new("dollar.free-place", Special, "If the place is free, Add(a,$b) adds a child with the payload b.").needs("add.child"),
    Rule::new("dollar.append", Special, "Exchange(a,$b) appends b to every payload a."),
    Rule::new("dollar.only-one", Special, "Just one leading `$` is removed; a second one stays in the payload.").needs("add.child"),
    Rule::new("dollar.elsewhere", Special, "A `$` anywhere but at the start of the second argument is an ordinary character.").needs("add.child"),
    Rule::new("dollar.no-match", Special, "A command with `$` does nothing if no node has the payload.").idle_beside("dollar.overwrite"),
    Rule::new("dollar.new-name", Special, "After a change by `$`, later commands find a node by its new payload only.").needs("add.child"),

    Rule::new("print.levels", Basic, "Print writes the whole tree from the root down, one level a line."),
    Rule::new("print.line-end", Basic, "Each line of output ends with one newline, and nothing else is written around it."),
    Rule::new("print.separator", Basic, "The payloads of a level are joined by ` ; `; missing children add nothing."),
    Rule::new("print.order", Ordinary, "A level is written from left to right, across all its parents.").needs("print.levels"),
    Rule::new("print.repeat", Basic, "Each Print writes the tree as it is then, and leaves it unchanged.").needs("print.levels"),
    Rule::new("print.verbatim", Ordinary, "Print writes every payload as it is, repeated ones too.").needs("print.levels"),

    Rule::new("size.lines", Special, "The input may have any number of lines.").needs("add.child"),
    Rule::new("size.nodes", Special, "The tree may have any number of nodes.").needs("add.child"),
    Rule::new("size.depth", Special, "The tree may have any number of levels.").needs("add.child"),
    Rule::new("size.width", Special, "A level may hold any number of nodes.").needs("add.child"),
    Rule::new("size.payload", Special, "A payload may have any length.").needs("add.child"),
    Rule::new("size.output", Special, "The output may have any length.").needs("add.child"),
];

pub const POINTS: &[(&str, f64)] = &[
    ("syntax", 10.0),
    ("comma", 8.0),
    ("add", 20.0),
    ("del", 20.0),
    ("exchange", 15.0),
    ("dollar", 12.0),
    ("print", 10.0),
    ("size", 5.0),
];

#[rustfmt::skip]
pub const SHARED_FEATURES: &[SharedFeature] = &[
    ("a blank", &["syntax.inner-blank", "syntax.outer-blank"]),
    ("white space around a command", &["syntax.outer-blank", "syntax.empty-line"]),
    ("an odd parenthesis", &["syntax.parentheses", "syntax.inner-parenthesis"]),
    ("an empty argument", &["syntax.arguments", "comma.empty-argument"]),
    ("several commas", &["comma.first", "comma.run", "comma.only", "comma.empty-argument"]),
    ("a run of commas", &["comma.run", "comma.only", "comma.empty-argument"]),
    ("Add among several", &["add.deepest", "add.rightmost", "add.pick-first"]),
    ("Del among several", &["del.deepest", "del.leftmost", "del.pick-first"]),
    ("matches on several levels", &["add.deepest", "del.deepest"]),
    ("`root` and the root apart", &["add.root-name", "del.root-name"]),
    ("a near match", &["add.exact-match", "del.exact-match", "exchange.exact-match"]),
    ("a changed name", &["exchange.new-name", "dollar.new-name", "del.gone"]),
    ("Add with `$`", &["dollar.overwrite", "dollar.free-place"]),
    ("a further `$`", &["dollar.only-one", "dollar.elsewhere"]),
    ("Exchange with a match", &["exchange.rename", "dollar.append"]),
];
