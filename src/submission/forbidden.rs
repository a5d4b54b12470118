//! Where a source uses a name, a module or a keyword that the assignment forbids.

use std::collections::BTreeSet;

use super::sources::SourceFile;
use crate::edits::syntax::{self, Node};
use crate::text::{identifiers, pattern};

/// The fields in which a name is given to something.
const BINDING: &[(&str, &[&str])] = &[
    ("left", &["assignment", "for_statement", "for_in_clause"]),
    (
        "declarator",
        &[
            "declaration",
            "init_declarator",
            "parameter_declaration",
            "field_declaration",
            "for_range_loop",
            "type_definition",
        ],
    ),
    ("pattern", &["let_declaration", "parameter", "for_expression"]),
];
/// What stands between a name and the node that binds it.
const PATTERNS: &[&str] = &[
    "pattern_list",
    "tuple_pattern",
    "pointer_declarator",
    "array_declarator",
    "reference_declarator",
];

/// The lines, each with the word that it uses.
pub fn uses<'w>(file: &SourceFile, words: &'w [String]) -> BTreeSet<(usize, &'w str)> {
    let tree = file.language.profile().idiom.and_then(|idiom| syntax::parse(idiom, &file.text));
    let Some(tree) = tree else { return in_tokens(file, &file.text, 1, words) };
    let (nodes, mut uses) =
        (Vec::from_iter(syntax::descendants(tree.root_node())), BTreeSet::new());
    for word in words {
        let is_it = |node: &&Node| match (node.kind(), syntax::text(**node, &file.text)) {
            ("system_lib_string", header) => [
                header.trim_matches(['<', '>']),
                header.trim_matches(['<', '>']).trim_end_matches(".h"),
            ]
            .contains(&&**word),
            (kind, text) => {
                text == word
                    && (node.child_count() == 0 || word.contains(['.', ':']))
                    && !pattern!("string|comment|char").is_match(kind)
                    || kind == word && text == word
            }
        };
        let named = Vec::from_iter(nodes.iter().filter(is_it).copied());
        let own = Vec::from_iter(
            named.iter().filter_map(|name| binder(*name).map(|binder| (*name, binder))),
        );
        let is_own = |node: &Node| {
            own.iter().any(|(name, binder)| name == node || refers(*node, *binder, &file.text))
        };
        uses.extend(
            named
                .iter()
                .filter(|node| !is_own(node) && !is_label(**node, &file.text))
                .map(|node| (syntax::line(*node), &**word)),
        );
    }
    for body in nodes.iter().filter(|node| node.kind() == "preproc_arg") {
        uses.extend(in_tokens(file, syntax::text(*body, &file.text), syntax::line(*body), words));
    }
    uses
}

/// The lines that only a start of the file as a program would run, such as a student's own tests.
pub fn lines_of_main(file: &SourceFile) -> BTreeSet<usize> {
    let tree = file.language.profile().idiom.and_then(|idiom| syntax::parse(idiom, &file.text));
    let nodes = Vec::from_iter(tree.iter().flat_map(|tree| syntax::descendants(tree.root_node())));
    let text = |node: Node| syntax::text(node, &file.text);
    let is_guard = |it: &Node| pattern!(r"^__name__\s*==\s*.__main__.$").is_match(text(*it));
    let guards = nodes.iter().filter(|it| syntax::condition(**it).as_ref().is_some_and(is_guard));
    let mut idle = Vec::from_iter(guards.filter_map(|it| it.child_by_field_name("consequence")));
    let is_live = |it: &&Node| !syntax::ancestors(**it).any(|above| idle.contains(&above));
    let named = nodes.iter().filter(|it| it.kind() == "identifier" && text(**it) == "main");
    if let [name] = Vec::from_iter(named.filter(is_live))[..] {
        let function = syntax::ancestors(*name).find(|it| syntax::is_function(*it));
        idle.extend(function.filter(|it| syntax::function_name(*it) == Some(*name)));
    }
    // A line that is shared with other code stays.
    let is_beside = |it: &&Node| {
        it.child_count() == 0 && !syntax::ancestors(**it).any(|above| idle.contains(&above))
    };
    let shared = BTreeSet::from_iter(nodes.iter().filter(is_beside).map(|it| syntax::line(*it)));
    idle.iter().flat_map(|it| syntax::lines(*it)).filter(|it| !shared.contains(it)).collect()
}

/// For what has no tree, as a macro's body.
fn in_tokens<'w>(
    file: &SourceFile,
    text: &str,
    first_line: usize,
    words: &'w [String],
) -> BTreeSet<(usize, &'w str)> {
    let code = file.language.inert().replace_all(text, |inert: &regex::Captures| {
        format!(" {}", "\n".repeat(inert[0].matches('\n').count()))
    });
    let holds = |line: &str, word: &str| {
        identifiers(line).contains(word) || word.contains(['.', ':']) && line.contains(word)
    };
    let lines = (first_line..).zip(code.lines());
    lines
        .flat_map(|(number, line)| {
            words.iter().filter(move |word| holds(line, word)).map(move |word| (number, &**word))
        })
        .collect()
}

/// The node that gives this name to something of the student's own.
fn binder(name: Node<'_>) -> Option<Node<'_>> {
    let outer = syntax::ancestors(name)
        .take_while(|it| *it == name || PATTERNS.contains(&it.kind()))
        .last()?;
    let (above, is_function) = (outer.parent()?, |it: &Node| {
        syntax::is_function(*it) && syntax::function_name(*it) == Some(name)
    });
    let kind = above.kind();
    let is_bound = BINDING
        .iter()
        .any(|(field, kinds)| kinds.contains(&kind) && syntax::is_field(outer, field))
        || ["parameters", "lambda_parameters"].contains(&kind)
        || kind == "typed_parameter" && name.kind() == "identifier"
        || syntax::is_field(name, "name")
            && pattern!("_declarat|_definition|parameter|enhanced_for|enum").is_match(kind)
        || syntax::is_field(name, "name") && above.child_by_field_name("body").is_some();
    syntax::ancestors(name).find(is_function).or((is_bound && name.is_named()).then_some(above))
}

/// As that of a keyword argument, or of one of the object's own fields.
fn is_label(node: Node, text: &str) -> bool {
    let is_self = |holder: Node| ["self", "this"].contains(&syntax::text(holder, text));
    syntax::is_field(node, "name")
        && node.parent().is_some_and(|it| it.kind() == "keyword_argument")
        || receiver(node).is_some_and(|(holder, access)| !is_called(access) && is_self(holder))
}

fn is_called(access: Node) -> bool {
    access.kind() == "method_invocation" || syntax::is_field(access, "function")
}

/// What the name is a member of, and the node of the whole.
fn receiver(name: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let access = name.parent()?;
    let holder = ["object", "argument", "scope", "value", "path"]
        .into_iter()
        .find_map(|it| access.child_by_field_name(it))?;
    let is_access =
        pattern!("attribute|field_|method_invocation|qualified|scoped").is_match(access.kind());
    (is_access && holder != name).then_some((holder, access))
}

/// Whether the name means what the binder has made.
fn refers(name: Node, binder: Node, text: &str) -> bool {
    let is_scope = |it: &Node| {
        syntax::is_function(*it) || it.kind().contains("lambda") || it.parent().is_none()
    };
    let scope = syntax::ancestors(binder).skip(1).find(is_scope);
    let class = syntax::ancestors(binder)
        .skip(1)
        .find(|it| it.kind().starts_with("class_") && it.kind() != "class_body");
    match receiver(name) {
        Some((holder, access)) if is_called(access) || access.kind().ends_with("identifier") => {
            let holder = syntax::text(holder, text);
            class.is_some_and(|class| {
                ["self", "this", syntax::field(class, "name", text)].contains(&holder)
            })
        }
        Some(_) => true,
        // In `sorted = sorted(words)`, the second is not yet the student's.
        None => {
            let is_in_own_value = !syntax::is_function(binder)
                && binder.child_by_field_name("body").is_none()
                && syntax::ancestors(name).any(|it| it == binder);
            let is_imported = syntax::ancestors(name).any(|it| it.kind().starts_with("import"));
            !is_in_own_value && !is_imported && syntax::ancestors(name).any(|it| Some(it) == scope)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(name: &str, word: &str, text: &str) -> Vec<usize> {
        let language = crate::language::of_code(name.as_ref()).unwrap();
        let file = SourceFile { path: name.into(), language, text: text.into() };
        uses(&file, &[word.into()]).into_iter().map(|(line, _)| line).collect()
    }

    #[test]
    fn a_use_is_found_however_it_is_written() {
        for (name, word, text) in [
            ("a.py", "sorted", "def f(a):\n    return sorted(a)\n"),
            ("a.py", "sorted", "a = 1\nsorted = sorted\n"),
            ("a.py", "sorted", "a = 1\nb = f'{sorted(a)}'\n"),
            ("a.py", "sort", "def sort(a):\n    a.sort()\n"),
            ("a.py", "max", "def f(max): return 1\ndef g(a): return max(a)\n"),
            ("a.py", "numpy", "a = 1\nimport numpy as np\n"),
            ("a.py", "heapq", "a = 1\nfrom heapq import heappush\n"),
            ("a.py", "os.system", "import os\nos.system('x')\n"),
            ("a.py", "while", "a = 1\nwhile a: pass\n"),
            ("A.java", "LinkedList", "class A {\n java.util.LinkedList<Integer> a; }"),
            (
                "A.java",
                "sort",
                "class A { static void sort(int[] a) {\n java.util.Arrays.sort(a); } }",
            ),
            ("a.c", "qsort", "int a;\n#define SORT qsort\n"),
            ("a.c", "qsort", "int a;\nvoid qsort(void *, long, long, void *);\n"),
            ("a.c", "string", "int a;\n#include <string.h>\n"),
            ("a.cpp", "sort", "void sort(int *a) {\n std::sort(a, a + 1); }"),
            ("a.cpp", "vector", "int a;\nstd::vector<int> b;"),
            ("a.js", "eval", "// eval\neval('1')"),
        ] {
            assert_eq!(lines(name, word, text), [2], "{text}");
        }
    }

    #[test]
    fn comments_strings_and_the_students_own_names_are_no_use() {
        for (name, word, text) in [
            ("a.py", "sorted", "# sorted\na = 'sorted'\nis_sorted = f(sorted=1)\n"),
            ("a.py", "max", "def f(a):\n    max = a[0]\n    return max\n"),
            ("a.py", "sum", "def sum(a):\n    return a and a[0] + sum(a[1:])\n"),
            (
                "a.py",
                "max",
                "class A:\n    def f(self):\n        self.max = 1\n        return self.max\n",
            ),
            ("a.py", "sort", "class A:\n    def sort(self): pass\n    def f(self): self.sort()\n"),
            (
                "A.java",
                "LinkedList",
                "/** No LinkedList. */ class A { String a = \"LinkedList\"; }",
            ),
            (
                "A.java",
                "LinkedList",
                "class LinkedList { LinkedList next; LinkedList() { next = new LinkedList(); } }",
            ),
            ("A.java", "max", "class A { int f(int[] a) { int max = 0; return max; } }"),
            (
                "a.c",
                "strlen",
                "int strlen(char *a) { return *a ? 1 + strlen(a + 1) : 0; } /* strlen */",
            ),
            (
                "a.c",
                "max",
                "struct a { int max; }; int f(struct a *b) { int max = b->max; return max; }",
            ),
        ] {
            assert!(lines(name, word, text).is_empty(), "{text}");
        }
    }
}
