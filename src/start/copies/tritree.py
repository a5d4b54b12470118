"""The ternary-tree command language. A line `rule NAME` on standard error says what an input tests."""

import re
import sys

SEPARATOR = " ; "
ADD_PICKS = "rightmost"  # of the deepest matches; or "leftmost"
DEL_PICKS = "leftmost"  # or "rightmost"
REFUSAL = "Add operation not possible."
ERROR = "Input error."
MOST_LEVELS, MOST_OUTPUT, MOST_WORK = 250, 1 << 20, 1_500_000


class Node:
    def __init__(self, payload: str, depth: int) -> None:
        self.payload, self.depth = payload, depth
        self.children: dict[str, Node] = {}

    def below(self) -> list["Node"]:
        """It and all below it, level by level, each from left to right."""
        order = [self]
        for node in order:
            order += [node.children[side] for side in "LMR" if side in node.children]
        return order


root = Node("root", 0)
output: list[str] = []
rules: set[str] = set()
changed: dict[str, str] = {}


def rule(name: str, applies: object = True) -> None:
    if applies:
        rules.add(name)


def leave_out_if(is_unfair: bool) -> None:
    """For inputs that the statement does not settle, or that are too large for a plain solution."""
    if is_unfair:
        print("skip", file=sys.stderr)
        sys.exit()


def search(verb: str, wanted: str) -> list[Node]:
    nodes = root.below()
    others = [node.payload.lower() for node in nodes[:24] if node.payload != wanted]
    rule(f"{verb}.exact-match", any(one in wanted.lower() or wanted.lower() in one for one in others))
    rule(changed.get(wanted, ""), wanted in changed)
    matches = [node for node in nodes if node.payload == wanted]
    rule(f"{verb}.no-match", not matches)
    return matches


def pick(verb: str, matches: list[Node], side: str, tie_rule: str, picks: str) -> Node:
    deepest = [node for node in matches if node.depth == matches[-1].depth]
    rule(f"{verb}.deepest {side}", len(deepest) < len(matches))
    rule(f"{tie_rule} {side}", len(deepest) > 1)
    return deepest[-1 if picks == "rightmost" else 0]


def above(picked: Node, matches: list[Node]) -> list[Node]:
    """The matches that lose whatever the tie-break is."""
    return [node for node in matches if node.depth < picked.depth]


def add(side: str, a: str, b: str) -> None:
    leave_out_if(b == "$")
    matches, overwrites = search("add", a), b.startswith("$")
    rule("add.root-name", matches != [root] if a == "root" else root in matches)
    rule("dollar.no-match", overwrites and not matches)
    if not matches:
        return
    parent = pick("add", matches, side, "add.rightmost", ADD_PICKS)
    child, payload = parent.children.get(side), b.removeprefix("$")
    rule("add.pick-first", child and any(side not in node.children for node in above(parent, matches)))
    if child is None:
        rule(f"add.child {side}")
        rule(f"dollar.free-place {side}", overwrites)
        rule("size.depth", parent.depth >= 4)
        leave_out_if(parent.depth + 1 >= MOST_LEVELS)
        parent.children[side] = Node(payload, parent.depth + 1)
    elif overwrites:
        rule(f"dollar.overwrite {side}")
        rule(f"dollar.keeps-subtree {side}", child.children)
        changed[child.payload] = changed[payload] = "dollar.new-name"
        child.payload = payload
    else:
        rule(f"add.occupied {side}")
        output.append(REFUSAL)


def delete(side: str, a: str) -> None:
    rule("comma.del", "," in a)
    matches = search("del", a)
    rule("del.root-name", matches != [root] if a == "root" else root in matches)
    if not matches:
        return
    parent = pick("del", matches, side, "del.leftmost", DEL_PICKS)
    child = parent.children.pop(side, None)
    rule(f"del.child {side}" if child else "del.empty-place")
    rule("del.pick-first", not child and any(side in node.children for node in above(parent, matches)))
    rule("del.subtree", child and child.children)
    changed.update((node.payload, "del.gone") for node in (child.below() if child else []))


def exchange(a: str, b: str) -> None:
    leave_out_if(b == "$")
    matches, appends = search("exchange", a), b.startswith("$")
    rule("exchange.same", a == b)
    rule("dollar.append" if appends else "exchange.rename", matches)
    rule("exchange.all", len(matches) > 1)
    rule("exchange.root", root in matches)
    for node in matches:
        node.payload = a + b[1:] if appends else b
        leave_out_if(len(node.payload) > 1000)
        changed[a] = changed[node.payload] = "dollar.new-name" if appends else "exchange.new-name"


def show() -> None:
    nodes = root.below()
    levels: list[list[str]] = [[] for _ in range(nodes[-1].depth + 1)]
    for node in nodes:
        levels[node.depth].append(node.payload)
    parents = [node.depth for node in nodes if node.children]
    rule("print.repeat", "print.levels" in rules)
    rules.update(["print.levels", "print.line-end"])
    rule("print.separator", len(nodes) > len(levels))
    rule("print.order", len(parents) > len(set(parents)))
    rule("print.verbatim", any(re.search("[^a-z,$()]", node.payload) for node in nodes))
    rule("size.nodes", len(nodes) >= 10)
    rule("size.width", max(map(len, levels)) >= 6)
    output.extend(SEPARATOR.join(level) for level in levels)


def broken_rule(line: str) -> str:
    """Carries a valid line out, and returns the rule that an invalid one breaks."""
    if line != line.strip(" ") or not line:
        return "syntax.outer-blank" if line else "syntax.empty-line"
    found = re.fullmatch(r"(Add[LMR]|Del[LMR]|Exchange|Print)(?![A-Za-z0-9])(?:\((.*)\)|.*)", line)
    if not found or found[2] is None:
        return "syntax.parentheses" if found else "syntax.name"
    name, inside = found.groups()
    if " " in inside or (name == "Print") != (inside == ""):
        return "syntax.inner-blank" if " " in inside else "syntax.arguments"
    a, b = inside, ""
    if name[0] in "AE":
        split = re.fullmatch(r"([^,]*,*),(.*)", inside)
        if not split or not all(split.groups()):
            return "comma.empty-argument" if inside.count(",") > 1 else "syntax.arguments"
        a, b = split.groups()
        rule("comma.first", "," in b)
        rule("comma.only" if a.startswith(",") else "comma.run", "," in a)
    rule("syntax.valid")
    rule("syntax.inner-parenthesis", re.search("[()]", inside))
    rule("syntax.payload", re.search("[^a-z,$()]", inside))
    rule("dollar.only-one", b.startswith("$$"))
    rule("dollar.elsewhere", "$" in a + b.lstrip("$"))
    rule("size.payload", max(len(a), len(b)) >= 8)
    if name == "Print":
        show()
    elif name == "Exchange":
        exchange(a, b)
    elif name.startswith("Add"):
        add(name[3], a, b)
    else:
        delete(name[3], a)
    return ""


lines = sys.stdin.read().split("\n")[:-1]
for number, line in enumerate(lines, 1):
    leave_out_if(not line.isascii() or not line.isprintable())
    rule("size.lines", number >= 16)
    if broken := broken_rule(line):
        rule(broken)
        rule("syntax.earlier-output", output)
        rule("syntax.stop", number < len(lines))
        output.append(ERROR)
        break
    if number % 64 == 0:
        leave_out_if(sum(map(len, output)) > MOST_OUTPUT or len(root.below()) * len(lines) > MOST_WORK)
rule("size.output", len(output) >= 50)
leave_out_if(sum(map(len, output)) > MOST_OUTPUT)
sys.stdout.write("".join(f"{text}\n" for text in output))
# Where nothing is written, no rule has been seen at work.
sys.stderr.write("".join(f"rule {name}\n" for name in sorted(rules) if output))
