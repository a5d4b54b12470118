use super::*;
use crate::common::have;

#[track_caller]
fn assert_site(file: &str, source: &str, mark: &str, said: &str) {
    let report = check(&course(), file, source, &["--hints=crash"]);
    let first = &report["findings"][0]["locations"][0];
    assert_eq!(first["file"], file, "{report:#}");
    assert_eq!(first["line"], line_of(source, mark), "{report:#}");
    assert!(first["why"].as_str().unwrap().contains(said), "{first:#}");
    assert_eq!(first["calls"][0]["line"], line_of(source, " call"), "{first:#}");
    assert!(report["findings"][0]["repair"].is_null());
}

#[test]
fn a_crash_in_a_library_is_shown_at_the_programs_own_line() {
    let faults = [
        (r#"if (i == 3) total += strlen(getenv("UNSET"));"#, "null pointer"),
        (r#"if (i == 3) total += Integer.parseInt("x");"#, "NumberFormatException"),
        (r#"i == 3 and __import__("json").loads("x")"#, "JSONDecodeError"),
    ];
    for (language, (fault, said)) in
        faults.iter().enumerate().filter(|(at, _)| have(PROGRAMS[*at].0))
    {
        assert_site(PROGRAMS[language].1, &program(language, "<=", fault), " fault", said);
    }
}

#[test]
fn a_hang_is_shown_at_the_loop_that_does_not_end_and_not_at_one_within() {
    let faults = ["if (i == 3) i -= n % 2;", "if (i == 3) i--;", "i -= i == 3"];
    for (language, fault) in faults.iter().enumerate().filter(|(at, _)| have(PROGRAMS[*at].0)) {
        assert_site(PROGRAMS[language].1, &program(language, "<=", fault), " loop", "loop");
    }
}

#[test]
fn an_endless_loop_in_a_recursive_function_is_not_taken_for_endless_recursion() {
    let c = r#"#include <stdio.h>
int sum(int n) {
    int total = n;
    if (n < 1) return 0;
    for (int i = 0; i < 2; i += n != 3) // loop
        total += sum(i ? n - 1 : 0);
    return total;
}
int main(void) {
    int n;
    if (scanf("%d", &n) == 1) printf("Sum: %d\n", sum(n)); // call
}
"#;
    let python = r#"def add_up(n):
    total, i = n, 0
    if n < 1:
        return 0
    while i < 2:  # loop
        total += add_up(n - 1 if i else 0)
        i += n != 3
    return total
print("Sum:", add_up(int(input())))  # call
"#;
    for (tool, file, source) in [("cc", "sum.c", c), ("python3", "sum.py", python)] {
        if have(tool) {
            assert_site(file, source, " loop", "This loop");
        }
    }
}

#[test]
fn endless_recursion_is_shown_at_the_call() {
    if have("python3") {
        let source = program(2, "<=", "i == 3 and add_up(n)");
        assert_site("sum.py", &source, " fault", "stack overflows");
    }
}

#[test]
fn rust_has_its_panics_and_hangs_shown() {
    let source = r#"fn sum(n: u64) -> u64 {
    let (mut total, mut i) = (0, 1);
    while i <= n { // loop
        total += i;
        FAULT // fault
        i += 1;
    }
    total
}
fn main() {
    let n = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
    println!("Sum: {}", sum(n)); // call
}
"#;
    if have("rustc") {
        let panics = source.replace("FAULT", "total += vec![0; 3][i as usize];");
        assert_site("main.rs", &panics, " fault", "index out of bounds");
        let hangs = source.replace("FAULT", "if std::hint::black_box(i) == 9 { i -= 1 }");
        assert_site("main.rs", &hangs, " loop", "loop");
    }
}

#[test]
fn a_memory_error_under_a_right_output_is_a_finding_only_with_sanitize() {
    if !have("cc") {
        return;
    }
    let source = program(0, "<=", "char *own = malloc(4); own[i] = 1; free(own);");
    let scratch = course();
    assert_eq!(check(&scratch, "sum.c", &source, &["--hints=repair"])["verdict"], "pass");
    let report = check(&scratch, "sum.c", &source, &["--sanitize", "--hints=crash"]);
    let first = &report["findings"][0]["locations"][0];
    assert_eq!(first["line"], line_of(&source, " fault"), "{report:#}");
    assert!(first["why"].as_str().unwrap().contains("outside a"), "{first:#}");
}

#[test]
fn a_rethrow_is_followed_to_the_first_exception() {
    let java = r#"try {
                if (i == 3) total += Integer.parseInt("x"); // first
            } catch (Exception any) {
                throw new IllegalStateException("bad input");
            }"#;
    let python = r#"try:
            i == 3 and int("x")  # first
        except ValueError:
            raise RuntimeError("bad input")"#;
    for (language, fault) in
        [(1, java), (2, python)].into_iter().filter(|it| have(PROGRAMS[it.0].0))
    {
        let source = program(language, "<=", fault);
        let report = check(&course(), PROGRAMS[language].1, &source, &["--hints=crash"]);
        let line = source.lines().position(|line| line.contains(" first")).unwrap() + 1;
        assert_eq!(report["findings"][0]["locations"][0]["line"], line, "{report:#}");
    }
}

#[test]
fn a_slow_run_is_shown_where_the_time_goes_and_not_where_the_input_is_read() {
    let source = r#"import sys
seen = []
for word in sys.stdin.read().split():
    word = word.strip()
    if word not in seen:  # slow
        seen.append(word)
print(len(seen))
"#;
    if have("python3") {
        let scratch = Scratch::new();
        scratch.write("task/assignment.toml", "name = \"distinct\"\n");
        for count in [1, 2, 200_000] {
            let words = String::from_iter((0..count).map(|number| format!("{number}\n")));
            scratch.write(&format!("cases/{count}.in"), words);
            scratch.write(&format!("cases/{count}.out"), format!("{count}\n"));
        }
        scratch.write("count.py", source);
        let flags = ["--assignment=task", "--corpus=cases", "--time-limit=1", "--hints=crash"];
        let report = scratch.check(&[&["count.py"][..], &flags].concat());
        let first = &report["findings"][0]["locations"][0];
        assert_eq!(first["line"], line_of(source, " slow"), "{first:#}");
        assert!(first["why"].to_string().contains("most of the time"), "{first:#}");
    }
}

#[test]
fn the_line_that_mends_a_crash_comes_before_its_site() {
    let source = "n = int(input())\nsums = [0] * n  # fault\nfor i in range(1, n + 1):\n    sums[i] = sums[i - 1] + i\nprint('Sum:', sums[n])\n";
    if have("python3") {
        let finding = &check(&course(), "sum.py", source, &["--hints=repair"])["findings"][0];
        let [first, site] = &finding["locations"].as_array().unwrap()[..] else {
            panic!("{finding:#}")
        };
        assert_eq!([&first["line"], &finding["repair"]["line"]], [line_of(source, " fault"); 2]);
        assert!(site["why"].to_string().contains("IndexError"), "{site:#}");
    }
}
