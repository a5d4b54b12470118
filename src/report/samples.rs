//! Invented reports for the tests of every format.

use crate::assignment::model::DrawnNode;
use crate::result::*;

pub const HOSTILE: &str = "</script></title>\"'><img src=x onerror=\"top.injected=1\">\
    <script>top.injected=1</script>]]>&\x1b[2J\0\u{9b}\u{202e}\u{ffff}";

const GROUPS: [(&str, &str); 8] = [
    ("syntax", "unknown-command blank-line stray-blank empty-argument stops"),
    ("comma", "first run payload leading"),
    ("add", "child missing deepest rightmost occupied sides"),
    ("del", "subtree missing deepest leftmost no-child"),
    ("exchange", "all missing same root"),
    ("dollar", "overwrite add append double"),
    ("print", "levels separator order line-end"),
    ("size", "depth width lines"),
];

pub fn passing() -> Report {
    let rules = GROUPS.iter().flat_map(|(group, names)| {
        names.split(' ').map(move |name| RuleResult {
            rule: format!("{group}.{name}"),
            status: RuleStatus::Passed,
            weight: 1.0,
            text: format!("What the statement says about {name} for {group}."),
            ..RuleResult::default()
        })
    });
    Report {
        format: FORMAT,
        version: "0.1.0".into(),
        assignment: "tritree".into(),
        seed: 7,
        verdict: Verdict::Pass,
        score: Some(100.0),
        cases: CaseCounts { total: 2000, run: 2000, passed: 2000, skipped: 0 },
        rules: rules.collect(),
        program: Some(ProgramInfo {
            description: "Java, class Main".into(),
            io: "files".into(),
            io_source: "detected".into(),
            warm: true,
            compare: "lines".into(),
        }),
        replay: Some("tritree-check check student-01 --seed 7".into()),
        ..Report::default()
    }
}

pub fn tree(nodes: &[(&str, Option<usize>, &str)]) -> Drawing {
    let node = |&(label, parent, edge): &(&str, _, &str)| DrawnNode {
        label: label.into(),
        parent,
        edge: edge.into(),
    };
    Drawing { nodes: nodes.iter().map(node).collect() }
}

pub fn findings() -> Vec<Finding> {
    let finding = |rule: &str, message: &str, input: &str, expected: &str, actual: &str| Finding {
        rule: Some(rule.into()),
        message: message.into(),
        input: input.into(),
        expected: expected.into(),
        actual: actual.into(),
        ..Finding::default()
    };
    let chain: String = (1..=100).map(|level| format!("AddM(n{},n{level})\n", level - 1)).collect();
    let levels: String = (0..=100).map(|level| format!("n{level}\n")).collect();
    vec![
        Finding {
            mistake: Some("add-leftmost".into()),
            also: vec![AlsoBroken { rule: "dollar.add".into(), input: String::new() }],
            drawing: Some(tree(&[
                ("root", None, ""),
                ("a", Some(0), "L"),
                ("a", Some(0), "R"),
                ("b", Some(2), "L"),
            ])),
            ..finding(
                "add.rightmost",
                "Add picks the leftmost of the deepest matches; it must pick the rightmost.",
                "AddL(root,a)\nAddR(root,a)\nAddL(a,b)\nDelL(root)\nPrint()\n",
                "root\na\nb\n",
                "root\na\n",
            )
        },
        finding(
            "print.separator",
            "The payloads of a level are separated by a blank, a semicolon and a blank, and nothing follows the last one.",
            "AddL(root,a)\nAddM(root,b)\nPrint()\n",
            "root\na ; b\n",
            "root\na , b \n",
        ),
        Finding {
            kind: Kind::Timeout,
            notes: vec!["Shrinking stopped early, since each try takes long.".into()],
            ..finding(
                "exchange.same",
                "The program ran out of time. Exchanging a payload for itself changes nothing.",
                "Exchange(root,root)\nPrint()\n",
                "root\n",
                "",
            )
        },
        Finding {
            kind: Kind::Crash,
            size: Some("fails from 101 levels on".into()),
            stderr: format!(
                "Exception in thread \"main\" java.lang.ArrayIndexOutOfBoundsException: 100\n{}",
                "\tat Main.print(Main.java:88)\n".repeat(30)
            ),
            ..finding(
                "size.depth",
                "It fails from 101 levels on. The program crashed. Trees may be deep.",
                &format!("Exchange(root,n0)\n{chain}Print()\n"),
                &levels,
                levels.trim_end_matches("n100\n"),
            )
        },
    ]
}

pub fn failing(findings: Vec<Finding>) -> Report {
    let mut report = Report { verdict: Verdict::Fail, findings, ..passing() };
    let broken: Vec<_> = (report.rules.iter())
        .map(|rule| {
            super::points::finding_for(
                &report,
                &RuleResult { status: RuleStatus::Failed, ..rule.clone() },
            )
            .is_some()
        })
        .collect();
    let is_slow = report.findings.iter().any(|finding| finding.kind == Kind::Timeout);
    for (rule, is_broken) in report.rules.iter_mut().zip(broken) {
        if is_broken {
            rule.status = RuleStatus::Failed;
        } else if is_slow && rule.rule == "exchange.root" {
            rule.status = RuleStatus::Untested;
        }
    }
    let held = report.rules.iter().filter(|rule| rule.status == RuleStatus::Passed).count();
    report.score = Some(100.0 * held as f64 / report.rules.len() as f64);
    report.cases.passed = 1131;
    report
}

pub fn unrun(verdict: Verdict) -> Report {
    let is_build = verdict == Verdict::BuildError;
    Report {
        verdict,
        score: is_build.then_some(0.0),
        build_log: is_build
            .then(|| "/srv/class/Main.java:3: error: ';' expected\n\tint a\n\t     ^\n".repeat(9)),
        cases: CaseCounts::default(),
        rules: Vec::new(),
        program: None,
        ..passing()
    }
}

pub fn handed_in(name: &str, report: Report) -> Report {
    Report {
        student: Some(Student { key: name.into(), name: name.into(), ..Student::default() }),
        ..report
    }
}

/// Markup and control characters in every text that a report has.
pub fn hostile() -> Report {
    let text = || HOSTILE.to_owned();
    let mut report = failing(vec![Finding {
        kind: Kind::Inconsistent,
        rule: Some(text()),
        message: text(),
        input: text(),
        expected: text(),
        actual: format!("x{HOSTILE}"),
        truncated: false,
        mistake: Some(text()),
        size: Some(text()),
        stderr: text(),
        other_actual: Some(text() + "y"),
        also: vec![AlsoBroken { rule: text(), input: text() }],
        notes: vec![text()],
        corpus_case: Some(text()),
        drawing: Some(tree(&[(HOSTILE, None, ""), ("<img src=x>", Some(0), HOSTILE)])),
        cost: Some(1.5),
        trigger: Some(text()),
        accepted_by: vec![text()],
        ..Finding::default()
    }]);
    report.rules.push(RuleResult {
        rule: text(),
        status: RuleStatus::Failed,
        weight: 1.0,
        text: text(),
        finding: Some(1),
        prerequisite: Some(text()),
        ..RuleResult::default()
    });
    report.steps = vec![MarkStep { step: text(), how: text(), value: 9.5, most: 100.0 }];
    report.one_edit = Some(Repair { file: text(), line: 1, before: text(), after: text() });
    report.program = Some(ProgramInfo {
        description: text(),
        io: text(),
        io_source: text(),
        warm: false,
        compare: text(),
    });
    let student = Student { key: text(), name: text(), notes: vec![text()], ..Student::default() };
    Report {
        version: text(),
        assignment: text(),
        score: Some(9.5),
        message: Some(text()),
        build_log: Some(text()),
        notes: vec![text()],
        replay: Some(text()),
        student: Some(Student { partners: vec![student.clone()], ..student }),
        ..report
    }
}

pub fn class(size: usize) -> impl Iterator<Item = Report> {
    (1..=size).map(|number| {
        let periods = [1, 3, 4, 5].into_iter();
        let own = findings().into_iter().zip(periods).filter(|(_, period)| number % period == 0);
        let report = match number % 20 {
            2 | 7 | 11 | 14 => passing(),
            9 => unrun(Verdict::BuildError),
            13 => unrun(Verdict::NoSubmission),
            _ => failing(own.map(|(finding, _)| finding).collect()),
        };
        handed_in(&format!("student-{number:02}"), report)
    })
}
