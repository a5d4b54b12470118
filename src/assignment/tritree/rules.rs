//! The statement's rules and readings, in our own words.

use crate::assignment::model::Rule;
use crate::assignment::model::Tier::{Basic, Ordinary, Special};
use crate::assignment::readings::Reading;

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
    Rule::new("syntax.name", Special, "A line that does not start with a command's exact name is an input error.").beside("syntax.valid"),
    Rule::new("syntax.parentheses", Special, "A line is an input error unless `(` follows the name and `)` is its last character.").beside("syntax.valid"),
    Rule::new("syntax.arguments", Special, "A missing or empty argument, or an argument to Print, is an input error.").beside("syntax.valid"),
    Rule::new("syntax.inner-blank", Special, "A blank inside the parentheses is an input error.").beside("syntax.valid"),
    Rule::new("syntax.outer-blank", Special, "A blank before or after a command is an input error, unless the reading `outer-blanks` says `trim`.").beside("syntax.valid"),
    Rule::new("syntax.empty-line", Special, "An empty line is an input error, unless the reading `empty-line` says `skip`.").beside("syntax.valid"),
    Rule::new("syntax.stop", Special, "After `Input error.` the program stops and writes nothing more.").beside("syntax.valid"),
    Rule::new("syntax.earlier-output", Special, "The lines before an invalid one are carried out, and their output stays.").beside("syntax.valid"),
    Rule::new("syntax.payload", Ordinary, "A payload is any run of printable characters without a blank, and none has a special meaning."),
    Rule::new("syntax.inner-parenthesis", Special, "Parentheses between the first `(` and the last `)` belong to the payloads."),

    Rule::new("comma.first", Special, "The separator lies in the first run of commas; later commas belong to the second argument."),
    Rule::new("comma.run", Special, "If more commas follow the first, the last of that run separates; the others end the first argument."),
    Rule::new("comma.only", Special, "The first argument may consist of commas alone, as in `AddL(,,y)`."),
    Rule::new("comma.empty-argument", Special, "If splitting at the first run of commas leaves an argument empty, the line is an input error.").beside("syntax.valid"),
    Rule::new("comma.del", Special, "Del has one argument, and commas are part of it."),

    Rule::new("add.child", Basic, "AddL, AddM and AddR give the node a new left, middle or right child."),
    Rule::new("add.occupied", Ordinary, "If the place is taken, Add changes nothing, writes the line `Add operation not possible.` and goes on.").beside("add.child"),
    Rule::new("add.no-match", Ordinary, "Add does nothing if no node has the payload.").beside("add.child"),
    Rule::new("add.deepest", Special, "Of several matching nodes, Add picks one on the deepest level."),
    Rule::new("add.rightmost", Special, "Of the deepest matching nodes, Add picks the rightmost."),
    Rule::new("add.pick-first", Special, "Add picks its node first, and tries no other if the place is taken."),
    Rule::new("add.root-name", Special, "`root` is a payload like any other: it need not name the root."),
    Rule::new("add.exact-match", Special, "Add matches a payload only if it is equal, character for character."),

    Rule::new("del.child", Ordinary, "DelL, DelM and DelR remove the node's left, middle or right child, and no other."),
    Rule::new("del.subtree", Special, "Del removes everything below that child too."),
    Rule::new("del.no-match", Ordinary, "Del does nothing if no node has the payload.").beside("del.child"),
    Rule::new("del.empty-place", Ordinary, "Del does nothing if the node has no child in that place.").beside("del.child"),
    Rule::new("del.deepest", Special, "Of several matching nodes, Del picks one on the deepest level."),
    Rule::new("del.leftmost", Special, "Of the deepest matching nodes, Del picks the leftmost."),
    Rule::new("del.pick-first", Special, "Del picks its node first, and tries no other if the place is empty."),
    Rule::new("del.gone", Special, "Deleted nodes match no later command, and their place is free again."),
    Rule::new("del.exact-match", Special, "Del matches a payload only if it is equal, character for character."),

    Rule::new("exchange.rename", Ordinary, "Exchange(a,b) turns the payload a into b, and changes nothing else."),
    Rule::new("exchange.all", Special, "Exchange changes every matching node, wherever it is."),
    Rule::new("exchange.root", Ordinary, "Exchange treats the root like any other node."),
    Rule::new("exchange.no-match", Ordinary, "Exchange does nothing if no node has the payload.").beside("exchange.rename"),
    Rule::new("exchange.same", Special, "Exchange(a,a) is valid and changes nothing.").beside("exchange.rename"),
    Rule::new("exchange.new-name", Special, "After Exchange, later commands find a node by its new payload only."),
    Rule::new("exchange.exact-match", Special, "Exchange matches a payload only if it is equal, character for character."),

    Rule::new("dollar.overwrite", Special, "Add(a,$b) changes the payload of the child in that place to b, and writes nothing."),
    Rule::new("dollar.keeps-subtree", Special, "A child whose payload is overwritten keeps its own children."),
    Rule::new("dollar.free-place", Special, "If the place is free, Add(a,$b) adds a child with the payload b."),
    Rule::new("dollar.append", Special, "Exchange(a,$b) appends b to every payload a."),
    Rule::new("dollar.only-one", Special, "Just one leading `$` is removed; a second one stays in the payload."),
    Rule::new("dollar.elsewhere", Special, "A `$` anywhere but at the start of the second argument is an ordinary character."),
    Rule::new("dollar.no-match", Special, "A command with `$` does nothing if no node has the payload.").beside("dollar.overwrite"),
    Rule::new("dollar.new-name", Special, "After a change by `$`, later commands find a node by its new payload only."),

    Rule::new("print.levels", Basic, "Print writes the whole tree from the root down, one level a line."),
    Rule::new("print.line-end", Basic, "Each line of output ends with one newline, and nothing else is written around it."),
    Rule::new("print.separator", Basic, "The payloads of a level are joined by ` ; `; missing children add nothing."),
    Rule::new("print.order", Ordinary, "A level is written from left to right, across all its parents."),
    Rule::new("print.repeat", Ordinary, "Each Print writes the tree as it is then, and leaves it unchanged."),
    Rule::new("print.verbatim", Ordinary, "Print writes every payload as it is, repeated ones too."),

    Rule::new("size.lines", Special, "The input may have any number of lines."),
    Rule::new("size.nodes", Special, "The tree may have any number of nodes."),
    Rule::new("size.depth", Special, "The tree may have any number of levels."),
    Rule::new("size.width", Special, "A level may hold any number of nodes."),
    Rule::new("size.payload", Special, "A payload may have any length."),
    Rule::new("size.output", Special, "The output may have any length."),
];
