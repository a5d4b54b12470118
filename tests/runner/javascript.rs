//! JavaScript: entry points, the warm worker against fresh runs, and crash sites.

use super::warm::stays_warm;
use super::{ONE_CASE, assert_passed, assert_passes, folder, with_corpus};
use crate::common::{PLAIN, Run, Scratch, have, project};

const READ: &str = "const lines = require('fs').readFileSync('/dev/stdin', 'utf8').split('\\n').slice(1);\n\
                    const answer = 'root\\n'.repeat(lines.length);\n";

#[test]
fn a_right_solution_passes_warm() {
    if have("node") {
        let path = project("tests/programs/tritree/javascript");
        let report = Scratch::new().check(&[path.to_str().unwrap(), "--cases", "200"]);
        assert_passed(&report);
        assert_eq!(report["program"]["warm"], cfg!(target_os = "linux"));
    }
}

#[test]
fn a_named_file_gets_its_modules_and_a_folder_its_entry_point() {
    if !have("node") {
        return;
    }
    let scratch = folder(&[
        ("es/package.json", r#"{"type": "module"}"#),
        ("es/run.js", "import { word } from './my lib/the-word.js';\nconsole.log(word);"),
        ("es/my lib/the-word.js", "export const word = 'root';"),
        ("cjs/src/index.js", "require('./tree').run();"),
        ("cjs/src/tree.js", "exports.run = () => console.log(require('./words.json')[0]);"),
        ("cjs/src/words.json", r#"["root"]"#),
        ("cjs/docs/main.js", "console.log(document.title);"),
    ]);
    assert_passes(&scratch, &["es/run.js"]);
    assert_passes(&scratch, &["cjs/src/index.js"]);
    let report = assert_passes(&scratch, &["cjs"]);
    assert_eq!(report["program"]["description"], "JavaScript, src/index.js");
}

#[test]
fn scripts_for_a_browser_do_not_hide_a_ready_program() {
    let scratch = folder(&[("work/docs/search.js", "document.title = 'x';")]);
    scratch.script("work/run", "#!/bin/sh\necho root\n");
    assert_passes(&scratch, &["work"]);
}

#[test]
fn a_syntax_error_is_a_build_error_at_its_line() {
    if have("node") {
        let report = folder(&[("a.js", "console.log(1);\nlet x = = 1;\n")])
            .check(&[&["a.js"], ONE_CASE].concat());
        assert_eq!(report["verdict"], "build-error");
        assert!(report["build_log"].as_str().unwrap().starts_with("a.js:2\n"), "{report:#}");
    }
}

#[test]
fn an_old_node_marks_nobody() {
    let scratch = folder(&[("a.js", "console.log('root');")]);
    scratch.script("bin/node", "#!/bin/sh\nexit 1\n");
    let mut check = scratch.command(&[&["a.js"], ONE_CASE].concat());
    let run = Run::from(check.env("PATH", scratch.path("bin")).output().unwrap());
    assert!(run.status == Some(2) && run.stderr.contains("Node 18 or later"), "{run:?}");
}

#[test]
fn the_report_names_a_missing_package() {
    if have("node") {
        let scratch = folder(&[("a.js", "const ask = require('prompt-sync')();")]);
        let report = scratch.run(&[&["a.js"], ONE_CASE].concat()).stdout;
        assert!(report.contains("Cannot find module 'prompt-sync'"), "{report}");
    }
}

#[test]
fn an_exit_loses_none_of_a_long_output() {
    if have("node") {
        let scratch = with_corpus(0);
        scratch.write("corpus/1.in", "Print()\n".repeat(200_000));
        scratch.write("corpus/1.out", "root\n".repeat(200_000));
        scratch.write("a.js", format!("{READ}process.stdout.write(answer); process.exit();"));
        assert_passed(&scratch.check(&["a.js", PLAIN, "--corpus=corpus", "--fresh"]));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn warm_runs_end_as_fresh_ones_do() {
    if !have("node") {
        return;
    }
    let (scratch, write) = (with_corpus(16), "process.stdout.write(answer)");
    for (rest, outcome, warm) in [
        // Nothing of one case is left for the next.
        (
            "if (typeof seen == 'undefined' && ![].seen && !process.seen) WRITE; seen = Array.prototype.seen = process.seen = 1;",
            "pass",
            true,
        ),
        ("process.on('exit', () => WRITE); setInterval(() => process.exit(), 1);", "pass", true),
        ("WRITE; try { process.exit(); } catch {} console.log('more');", "pass", true),
        ("setTimeout(() => WRITE, 1); process.exit();", "wrong-output", true),
        ("Promise.reject(new Error()); setTimeout(() => WRITE, 5);", "crash", true),
        (
            "try { require('fs').readFileSync('absent'); } catch (e) { if (!(e instanceof Error)) WRITE; }",
            "wrong-output",
            true,
        ),
        (
            "if (process.argv instanceof Array && !([] instanceof class extends Array {})) WRITE;",
            "pass",
            true,
        ),
        ("fs.writeSync(1, answer);", "crash", true),
        ("require('crypto'); WRITE;", "pass", false),
    ] {
        scratch.write("a.js", format!("{READ}{}", rest.replace("WRITE", write)));
        assert_eq!(stays_warm(&scratch, &["a.js"], outcome), warm, "{rest}");
    }
}

#[test]
fn a_crash_is_shown_at_its_line_and_under_its_name() {
    if !have("node") {
        return;
    }
    let scratch = folder(&[
        ("my wörk/main.mjs", "import { parse } from './p.mjs';\nconsole.log(parse('{'));"),
        ("my wörk/p.mjs", "export function parse(text) {\n  return JSON.parse(text);\n}"),
        ("throws.js", "console.log();\nthrow 'no';"),
        ("deep.js", "function f(n) {\n  return f(n + 1) + 1;\n}\nconsole.log(f(0));"),
    ]);
    for (path, file, said) in [
        ("my wörk", "p.mjs", "SyntaxError"),
        ("throws.js", "throws.js", "`no`"),
        ("deep.js", "deep.js", "stack overflows"),
    ] {
        let report = scratch.check(&[&[path, "--hints=crash", "--io=stdio"], ONE_CASE].concat());
        let (finding, first) = (&report["findings"][0], &report["findings"][0]["locations"][0]);
        assert_eq!(
            (&finding["kind"], &first["file"], &first["line"]),
            (&"crash".into(), &file.into(), &2.into()),
            "{report:#}"
        );
        assert!(first["why"].as_str().unwrap().contains(said), "{first:#}");
    }
}
