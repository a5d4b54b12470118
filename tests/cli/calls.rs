//! Functions and classes, starting from the examples.

use serde_json::{Value, json};

use super::{assert_refused, example, run, succeed};
use crate::common::findings::findings;
use crate::common::{Scratch, have, replace_once};

const FEW: &str = "--cases 80 --format json";

/// Checks a copy of the example's solution with these edits.
fn edited(scratch: &Scratch, file: &str, edits: &[(&str, &str)], flags: &str) -> Value {
    let source = scratch.read(&format!("task/{file}"));
    let source = edits.iter().fold(source, |it, (old, new)| replace_once(&it, old, new));
    scratch.write(&format!("mine/{file}"), source);
    run(scratch, &format!("check mine --assignment task {FEW} {flags}")).json()
}

fn only(report: &Value) -> &Value {
    assert_eq!(findings(report).len(), 1, "{report:#}");
    assert!(!report["findings"].to_string().contains("tritree"), "{report:#}");
    &report["findings"][0]
}

fn says(finding: &Value, words: &str) {
    assert!(finding["message"].as_str().unwrap().contains(words), "{finding:#}");
}

fn earned(report: &Value, rule: &str) -> bool {
    let rules = report["rules"].as_array().unwrap();
    rules.iter().find(|it| it["rule"] == rule).unwrap()["status"] == "passed"
}

const DEDUP: &str = "return list(dict.fromkeys(seq))";

#[test]
fn a_python_function_gets_its_smallest_call_its_line_and_a_repair() {
    if !have("python3") {
        return;
    }
    let scratch = example("lists");
    let report = edited(&scratch, "lists.py", &[("item < x", "item <= x")], "--hints repair");
    let finding = only(&report);
    says(finding, "`search(0, [0])` returned 1; it must return 0");
    assert_eq!(finding["calls"][0]["actual"], "1");
    assert_eq!(finding["repair"]["after"], "return sum(item < x for item in seq)");
    assert!(earned(&report, "dedup") && !earned(&report, "search"));
}

#[test]
fn the_mistakes_of_beginners_are_named_once_and_cost_one_function() {
    if !have("python3") {
        return;
    }
    let scratch = example("lists");
    for (edit, mistake, words) in [
        ((DEDUP, "print(list(dict.fromkeys(seq)))"), "prints-for-returning", "returned None"),
        (("def dedup", "def de_dup"), "missing-function", "nearest name is `de_dup`"),
        (("def dedup(", "def dedup(more, "), "wrong-signature", "must have the signature"),
    ] {
        let report = edited(&scratch, "lists.py", &[edit], "--hints none");
        assert_eq!(only(&report)["mistake"], mistake);
        says(only(&report), words);
        assert!(earned(&report, "search"));
    }
    let report = edited(&scratch, "lists.py", &[("return list(", "return tuple(")], "--hints none");
    assert_eq!((&only(&report)["slip"], &report["score"]), (&json!(true), &json!(95.0)));
}

#[test]
fn nothing_that_a_function_prints_keeps_or_returns_can_pass_for_a_result() {
    if !have("python3") {
        return;
    }
    let scratch = example("lists");
    let check = |body: &str| edited(&scratch, "lists.py", &[(DEDUP, body)], "--hints none");
    let chatty =
        format!("print('v l0'); seq.append(seq[:]); seq.pop(); {DEDUP}\nprint(dedup([1]))");
    assert_eq!(check(&chatty)["score"], 100.0);
    // Each case is one call, so only a warm worker could carry this over.
    let keeping = format!("KEPT.extend(seq); seq = KEPT; {DEDUP}\nKEPT = []");
    assert_eq!(check(&keeping)["score"], 100.0);
    for (body, words) in [
        ("return type('L', (), {'__eq__': lambda a, b: True})()", "returned <L object>"),
        ("seq.append(seq); return seq", "contains itself"),
        ("return iter(int, 1)", "returned [0, 0,"),
        ("return [0] * 300000", "too much to compare"),
        ("import os; os._exit(0)", "does not return"),
    ] {
        says(only(&check(body)), words);
    }
    let asking = check(&format!("{DEDUP}\ninput()"));
    assert_eq!(
        (&only(&asking)["flaw"], &asking["score"]),
        (&json!("uncaught-exception"), &json!(90.0))
    );
}

#[test]
fn a_forbidden_name_counts_in_code_only() {
    if !have("python3") {
        return;
    }
    let scratch = example("lists");
    let check = |body: &str| edited(&scratch, "lists.py", &[(DEDUP, body)], "--hints none");
    assert_eq!(check(&format!("{DEDUP}  # no bisect"))["score"], 100.0);
    assert_eq!(
        check(&format!("{DEDUP}\nif __name__ == '__main__':\n    import bisect"))["score"],
        100.0
    );
    let report = check(&format!("import bisect; {DEDUP}"));
    assert_eq!((&only(&report)["kind"], &report["score"]), (&json!("forbidden"), &json!(50.0)));
    assert_eq!(only(&report)["locations"][0]["line"], 14);
}

#[test]
fn new_needs_only_a_java_class_and_a_pack_has_its_stub() {
    if !have("javac") {
        return;
    }
    let scratch = example("deque");
    succeed(&scratch, "new made --reference task/ArrayDeque.java");
    let source = scratch.read("task/ArrayDeque.java");
    let unwrapped = replace_once(&source, "(head + 1) % items.length", "head + 1");
    scratch.write("mine/Deque.java", replace_once(&unwrapped, "class ArrayDeque", "class Deque"));
    scratch.write("lost/ArrayDeque.java", replace_once(&source, "        head = 0;\n", ""));
    let check =
        |line: &str| run(&scratch, &format!("check {line} --format json --hints none")).json();
    // Every use of `head` wraps it once more.
    assert_eq!(check("mine --assignment made --cases 80")["score"], 100.0);
    let report = check("lost --assignment made --cases 80");
    let input = report["findings"][0]["input"].as_str().unwrap();
    assert!((6..=8).contains(&input.lines().count()), "{report:#}");

    succeed(&scratch, "export pack --assignment task --cases 80 --out pack");
    let stub = scratch.read("pack/stub/ArrayDeque.java");
    assert!(stub.contains("public T removeFirst()") && !stub.contains("head"), "{stub}");
    assert_eq!(check("mine --assignment pack")["score"], 100.0);
    assert_eq!(check("lost --assignment pack")["verdict"], "fail");
}

#[test]
fn c_is_graded_behind_a_provided_header_with_its_leaks_and_crashes() {
    if !have("cc") {
        return;
    }
    let scratch = example("intset");
    let check = |edits: &[(&str, &str)]| edited(&scratch, "intset.c", edits, "--hints crash");
    let with_main = ("IntSet *set_new", "int main(void) { return 3; }\nIntSet *set_new");
    assert_eq!(check(&[with_main])["score"], 100.0);
    let leaky = check(&[("    free(node);\n", "")]);
    assert_eq!((&only(&leaky)["flaw"], &leaky["score"]), (&json!("leak"), &json!(90.0)));
    assert_eq!(only(&leaky)["locations"][0]["line"], 28);
    let crashing = check(&[("if (!node) return false;", "")]);
    says(only(&crashing), "`set_remove(s, 0)` does not return");
    assert_eq!(only(&crashing)["locations"][0]["line"], 38);
    let misnamed = check(&[("int set_count", "int set_cuont")]);
    says(only(&misnamed), "nearest name is `set_cuont`");
    assert!(earned(&misnamed, "add") && earned(&misnamed, "remove"));
}

#[test]
fn cpp_has_its_collections_exceptions_and_changed_arguments() {
    if !have("c++") {
        return;
    }
    let scratch = example("words");
    let edits = [
        ("for (std::string &word : words) std::rev", "for (std::string word : words) std::rev"),
        (r#"throw std::invalid_argument("no words")"#, r#"return """#),
    ];
    let report = edited(&scratch, "words.cpp", &edits, "--hints none");
    let told = report["findings"].to_string();
    assert!(told.contains("it must raise invalid_argument") && told.contains("left `words` as"));
    assert!(earned(&report, "tally") && findings(&report).len() == 2, "{report:#}");
}

#[test]
fn new_follows_the_lengths_and_the_places_for_results_in_c() {
    if !have("cc") {
        return;
    }
    let scratch = Scratch::new();
    let source = "int evens(const int *all, int n, int *out) {\n  int count = 0;\n  \
        for (int i = 0; i < n; i++) if (all[i] % 2 == 0) out[count++] = all[i];\n  return count;\n}\n\
        void each(void (*visit)(int)) { visit(1); }\n";
    scratch.write("evens.c", source);
    let warned = succeed(&scratch, "new task --reference evens.c").stderr;
    assert!(warned.contains("`each` is left out: it takes `void (*visit)(int)`"), "{warned}");
    let scratching = ("return count;", "out[count] = 77; return count;");
    assert_eq!(edited(&scratch, "evens.c", &[scratching], "")["score"], 100.0);
    let report = edited(&scratch, "evens.c", &[("= all[i];", "= all[0];")], "--hints none");
    says(only(&report), "left `out` as");

    let keys = "name = 't'\nreference = 'evens.c'\ncalls = true\n[input]\nstart = \"each(1)\\n\"\n";
    scratch.write("task/assignment.toml", keys);
    assert_refused(&scratch, "check mine --assignment task", "`each` takes `void (*visit)(int)`");
}

#[test]
fn new_keeps_the_order_that_doctests_show() {
    if !have("python3") {
        return;
    }
    let scratch = example("lists");
    succeed(&scratch, "new made --reference task/lists.py");
    scratch.write("mine.py", "from bisect import bisect_left\ndef search(x, s): return bisect_left(s, x)\ndef dedup(s): return sorted(set(s), key=s.index)\n");
    assert_eq!(
        run(&scratch, &format!("check mine.py --assignment made {FEW}")).json()["score"],
        100.0
    );
}

#[test]
fn a_bad_script_or_answer_is_refused_with_its_file_line_and_cause() {
    if !have("python3") {
        return;
    }
    let scratch = example("lists");
    let line = "check task/lists.py --assignment task --corpus cases";
    scratch.write("cases/1.in", "dedup([1, 1])\nserch(1, [])\n");
    assert_refused(&scratch, line, "1.in");
    assert_refused(&scratch, line, "line 2: the assignment has no function `serch`; did you mean");
    scratch.write("cases/1.in", "# twice\r\ndedup( [1,1] )\r\n\r\nsearch(1, [])");
    scratch.write("cases/1.out", "[1]\nzero\n");
    assert_refused(&scratch, line, "line 2: `zero` is no literal");
    scratch.write("cases/1.out", "[ 1 ]\r\n0");
    succeed(&scratch, line);
}

#[test]
fn a_provided_driver_and_its_data_replace_the_students_own() {
    if !have("python3") {
        return;
    }
    let scratch = Scratch::new();
    let driver =
        "import total\nprint(total.total(map(int, input().split())), open('unit.txt').read())\n";
    scratch.write("task/given/main.py", driver);
    scratch.write("task/given/unit.txt", "kg");
    scratch.write("task/total.py", "def total(numbers):\n    return sum(numbers)\n");
    let input = "[input]\nstart = \"{1..9 words x}\\n\"\nx = \"1..99\"\n";
    scratch.write(
        "task/assignment.toml",
        format!("name = 't'\nreference = 'total.py'\nprovided = 'given'\n{input}"),
    );
    scratch.write("mine/main.py", "print(input())\n");
    assert_eq!(edited(&scratch, "total.py", &[], "")["score"], 100.0);
    let report = edited(&scratch, "total.py", &[("sum(numbers)", "1 // 0")], "--hints crash");
    assert_eq!(only(&report)["locations"][0]["file"], "total.py");
}

#[test]
fn a_state_that_outlives_a_call_or_is_shared_by_objects_is_found() {
    if !have("python3") {
        return;
    }
    let scratch = Scratch::new();
    let source = "def twice(items: list[int]) -> list[int]:\n    all = []\n    all += items * 2\n    return all\n\
        class Bag:\n    def __init__(self): self.items = []\n    def add(self, x: int) -> None: self.items.append(x)\n    \
        def count(self) -> int: return len(self.items)\n";
    scratch.write("bag.py", source);
    succeed(&scratch, "new task --reference bag.py");
    let kept = [("list[int]) ->", "list[int], all=[]) ->"), ("    all = []\n", "")];
    assert!(!earned(&edited(&scratch, "bag.py", &kept, ""), "twice"));
    let report = edited(&scratch, "bag.py", &[("self.items = []", "Bag.items = []")], "");
    assert!(!earned(&report, "Bag.two-objects") && earned(&report, "twice"), "{report:#}");
}

#[test]
fn a_list_behind_the_address_of_its_head_is_graded_without_the_function_that_frees_it() {
    if !have("cc") {
        return;
    }
    let scratch = Scratch::new();
    let source = r#"#include <stdio.h>
#include <stdlib.h>
struct node { int x; struct node *next; };
void push(struct node **head, int x) { struct node *n = malloc(sizeof *n); n->x = x; n->next = *head; *head = n; }
void show(struct node *n) { for (; n; n = n->next) printf("%d ", n->x); puts("."); }
void free_list(struct node *n) { if (n) free_list(n->next); free(n); }
"#;
    scratch.write("list.c", source);
    succeed(&scratch, "new task --reference list.c");
    assert_eq!(
        edited(&scratch, "list.c", &[("n->next = *head", "n->next = 0")], "")["verdict"],
        "fail"
    );
    assert_eq!(edited(&scratch, "list.c", &[("\"%d \"", "\"%d  \"")], "")["score"], 95.0);
    let report = edited(&scratch, "list.c", &[(source.lines().last().unwrap(), "")], "");
    says(only(&report), "There is no function `free_list`");
    assert_eq!(report["score"], 90.0);
}

#[test]
fn functions_on_a_global_state_get_sequences_and_a_rare_crash_narrows_nothing() {
    if !have("cc") {
        return;
    }
    let scratch = Scratch::new();
    let source = "static int all[999], top;\nvoid push(int x) { all[top++] = x; }\n\
        int pop(void) { return top ? all[--top] : 0; }\n\
        int largest(const int *a, int n) { int m = a[0]; while (n--) if (a[n] > m) m = a[n]; return m; }\n";
    scratch.write("all.c", source);
    succeed(&scratch, "new task --reference all.c");
    assert!(!earned(&edited(&scratch, "all.c", &[("m = a[0]", "m = 0")], ""), "largest"));
    assert_eq!(edited(&scratch, "all.c", &[("all[--top]", "all[top - 1]")], "")["verdict"], "fail");
}

#[test]
fn a_random_function_is_left_out_and_a_meant_exception_is_not_blamed() {
    if !have("python3") {
        return;
    }
    let scratch = Scratch::new();
    let source = "import random\ndef roll() -> int:\n    return random.randint(1, 99)\n\
        def half(x: int) -> int:\n    rest = x % 2\n    if rest:\n        raise ValueError()\n    return x // 2\n";
    scratch.write("dice.py", source);
    let warned = succeed(&scratch, "new task --reference dice.py").stderr;
    assert!(warned.contains("`roll` is left out: its results are random"), "{warned}");
    let report = edited(&scratch, "dice.py", &[("x % 2", "x % 2 + 1")], "--hints repair");
    assert_eq!(report["findings"][0]["locations"][0]["line"], 5);
}

#[test]
fn an_enum_may_lack_a_name_that_no_call_needs_and_rows_of_unknown_length_are_not_compared() {
    if !have("cc") {
        return;
    }
    let scratch = Scratch::new();
    let source = "enum sign { MINUS, PLUS, UNUSED };\nenum sign sign(int x) { return x < 0 ? MINUS : PLUS; }\n\
        struct grid { int size; int **rows; };\nstruct grid make(void) { struct grid g = {0}; return g; }\n";
    scratch.write("sign.c", source);
    let warned = succeed(&scratch, "new task --reference sign.c").stderr;
    assert!(warned.contains("`make` is left out"), "{warned}");
    let own = ("MINUS, PLUS, UNUSED", "PLUS, MINUS");
    assert_eq!(edited(&scratch, "sign.c", &[own], "")["score"], 100.0);
}
