use crate::edits::*;

fn idiom(file: &str) -> &'static Idiom {
    super::of(file.as_ref()).unwrap().profile().idiom.unwrap()
}

fn offers(edits: &[Edit], source: &str, wanted: &str) -> bool {
    edits.iter().any(|edit| edit.apply(source).contains(wanted))
}

fn assert_offered(wanted: &[(&Idiom, &str, &[&str])]) {
    for (language, source, results) in wanted {
        let edits = edits(language, source);
        for result in *results {
            assert!(offers(&edits, source, result), "{source}: {result}");
        }
    }
}

#[test]
fn common_slips_have_their_edit_in_each_language() {
    let c = "int f(int *a, int n, int m) {\n int s;\n for (int i = 1; i <= n; i++);\n s += a[n];\n printf(\"%f\", s / 2);\n}";
    let java = "class A { int f(String a, String b) {\n if (a == b && ok) return Math.min(p.left, p.right);\n return 0; } }";
    let python = "def f(a, b):\n    for i in range(a):\n        if not b:\n            break\n    return a / 2\n";
    let wanted: [(&Idiom, &str, &[&str]); 4] = [
        (
            idiom("a.c"),
            c,
            &["i < n", "i = 0", "<= m", "a[n - 1]", "%.2f", "s = 0;", "i++)\n", "(double)s"],
        ),
        (idiom("a.cpp"), c, &["i < n", "a[n - 1]", "s = a[n]"]),
        (
            idiom("a.java"),
            java,
            &["a.equals(b)", "b || ok", "(a == b)", "Math.max", "(p.right, p.right)"],
        ),
        (idiom("a.py"), python, &["range(a + 1)", "range(b)", "if b:", "continue", "a // 2"]),
    ];
    assert_offered(&wanted);
    for (language, source, _) in wanted {
        for edit in edits(language, source) {
            assert_eq!(edit.line, source[..edit.range.start].matches('\n').count() + 1);
        }
    }
}

#[test]
fn a_step_too_many_or_too_few_and_a_missing_part_have_their_edit() {
    let c = "int g(int);\nint f(char *s, int d) {\n if (strncmp(s, \"a\", 1)) return g(d);\n for (int i = 0; i < d; i++) printf(s);\n return d + g(0); }\nint late(int n) { return late(n); }";
    let java = "class A { Node f(String s) {\n Node last = null;\n for (Node n : all) { if (s.trim().matches(\"(.*)\")) return n; }\n return last; } }";
    let python =
        "def f(xs, b):\n    if ')' in b:\n        return xs[0]\n    print(b.lower(), file=err)\n";
    let wanted: [(&Idiom, &str, &[&str]); 3] = [
        (
            idiom("a.c"),
            c,
            &[
                "g(d + 1)",
                "return d + 1;",
                "strcmp(s, \"a\")",
                "s != NULL && strncmp",
                "i = d - 1; i >= 0; i--",
                "(\"%s\", s)",
            ],
        ),
        (idiom("a.java"), java, &["(s.matches(", "(.+)", "last = n;", "!s.isEmpty() && s.trim()"]),
        (
            idiom("a.py"),
            python,
            &["b.endswith(')')", "min(xs)", "xs[-1]", "print(b, ", "print(b.lower())"],
        ),
    ];
    assert_offered(&wanted);
    // C would take an unknown function for a new one, and then refuse its definition.
    assert!(!offers(&edits(idiom("a.c"), c), c, "return late(d)"));
    let chain = "class A { char c = s.substring(1).charAt(0); }";
    assert!(!offers(&edits(idiom("a.java"), chain), chain, "= 1.charAt"));
    let source = "for side in 'LR': pass";
    assert!(offers(&from_input(idiom("a.py"), source, "AddM(a)"), source, "'LMR'"));
}

#[test]
fn a_short_array_a_missing_else_and_a_value_put_aside_have_their_edit() {
    let c = "void f(int n, int *a) {\n int b[n], t = a[0], x;\n a[0] = a[1]; a[1] = a[0];\n x = abs(n) * abs(t);\n if (n) x = 1;\n if (t) x = 2; else x = 3;\n if (x) n = 0; }";
    let java = "class A { void f(int n) {\n int[] a = new int[n];\n if (n > 1) n--; else if (n > 0) n++;\n // Odd\n if (n < 0) n = 0; } }";
    let python = "a = [0] * n\nif n:\n    n = 1\nelif a:\n    n = 2\nif m:\n    n = 3\n";
    let wanted: [(&Idiom, &str, &[&str]); 3] = [
        (
            idiom("a.c"),
            c,
            &["b[n + 1]", "a[1] = t;", "fabs(n) * fabs(t)", "else if (t)", "< 0 ? -("],
        ),
        (idiom("a.java"), java, &["new int[n + 1]", "else if (n < 0)"]),
        (idiom("a.py"), python, &["[0] * (n + 1)", "elif m"]),
    ];
    assert_offered(&wanted);
    assert!(!offers(&edits(idiom("a.c"), c), c, "else if (x)"));
}

#[test]
fn a_chain_changes_as_one_and_another_function_s_local_is_not_borrowed() {
    let c = "int f(int a, int b) { if (a || b || a > b) a = b; return a; }\nint g(int a) { int N = 3; if (a < N) return 1; return 0; }";
    let edits = edits(idiom("a.c"), c);
    assert!(offers(&edits, c, "(a && b && a > b)") && offers(&edits, c, ") b = a;"));
    assert!(!edits.iter().any(|edit| edit.line == 1 && edit.replacement.contains('N')));
}

#[test]
fn strings_are_edited_towards_the_right_output() {
    let source = r#"int main() { printf("Sum is %d", s); printf(" , "); printf("%d", t); }"#;
    for (actual, expected, wanted) in [
        ("Sum is 3", "The sum is 3.\n", r#""The sum is %d.""#),
        ("a , b , c\n", "a ; b ; c\n", r#"" ; ""#),
        ("12", "1\n2\n", r#""%d\n""#),
        ("Sum is 3", "Sum \"é\" 3", r#""Sum \"é\" %d""#),
    ] {
        assert!(
            offers(&towards(idiom("a.c"), source, actual, expected), source, wanted),
            "{wanted}"
        );
    }
}

#[test]
fn broken_and_deeply_nested_sources_are_harmless() {
    let deep = format!("int x = {}1{};", "(".repeat(50_000), ")".repeat(50_000));
    assert_eq!(edits(idiom("a.c"), &deep), []);
    for language in [idiom("a.c"), idiom("a.cpp"), idiom("a.java"), idiom("a.py")] {
        for source in ["x = \"é", "f('", "if (a < ) { 'é", "s = '"] {
            let all = [edits(language, source), towards(language, source, "é", "è")].concat();
            assert!(all.iter().all(|edit| edit.apply(source) != source));
        }
    }
}
