//! From findings to lines: sites, suspects, repairs, and the edit loop.

mod edit_loop;
mod sites;
mod wrong_output;

use crate::common::Scratch;
use serde_json::Value;

/// An assignment whose answer to N is the sum from 1 to N.
fn course() -> Scratch {
    let scratch = Scratch::new();
    scratch.script("course/sum.sh", "#!/bin/sh\nread n\necho \"Sum: $((n * (n + 1) / 2))\"\n");
    scratch.write("course/sum.toml", "name = \"sum\"\nreference = \"./sum.sh\"\n");
    for number in [0, 1, 2, 3, 7, 9] {
        scratch.write(&format!("cases/{number}.in"), format!("{number}\n"));
        let sum = number * (number + 1) / 2;
        scratch.write(&format!("cases/{number}.out"), format!("Sum: {sum}\n"));
    }
    scratch
}

const SUM: &[&str] = &["--assignment=course/sum.toml", "--corpus=cases", "--time-limit=1"];

fn check(scratch: &Scratch, file: &str, source: &str, flags: &[&str]) -> Value {
    let path = format!("work/{file}");
    scratch.write(&path, source);
    let report = scratch.check(&[&[&*path], SUM, flags].concat());
    assert_eq!(scratch.read(&path), source);
    report
}

/// The number of the line that ends in this comment.
fn line_of(source: &str, mark: &str) -> usize {
    source.lines().position(|line| line.ends_with(mark)).unwrap() + 1
}

/// Each adds up in a function, and has `LIMIT` and `FAULT` to be filled in.
const PROGRAMS: &[(&str, &str, &str)] = &[
    (
        "cc",
        "sum.c",
        r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int sum(int n) {
    int total = 0;
    for (int i = 1; i LIMIT n; i++) { // loop
        for (int unit = 0; unit < i; unit++) total++;
        FAULT // fault
    }
    return total;
}
int main(void) {
    int n;
    scanf("%d", &n);
    printf("Sum: %d\n", sum(n)); // call
}
"#,
    ),
    (
        "javac",
        "Sum.java",
        r#"package course;
public class Sum {
    static int sum(int n) {
        int total;
        total = 0;
        for (int i = 1; i LIMIT n; i++) { // loop
            for (int unit = 0; unit < i; unit++) total++;
            FAULT // fault
        }
        return total;
    }
    public static void main(String[] words) {
        int n = new java.util.Scanner(System.in).nextInt();
        System.out.println("Sum: " + sum(n)); // call
    }
}
"#,
    ),
    (
        "python3",
        "sum.py",
        r#"def add_up(n):
    total, i = 0, 1
    while i LIMIT n:  # loop
        for _ in range(i):
            total += 1
        FAULT  # fault
        i += 1
    return total
print("Sum:", add_up(int(input())))  # call
"#,
    ),
];

fn program(language: usize, limit: &str, fault: &str) -> String {
    PROGRAMS[language].2.replace("LIMIT", limit).replace("FAULT", fault)
}
