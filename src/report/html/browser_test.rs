//! The pages in a real browser.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::process::Command;
use std::time::{Duration, Instant};

use super::{ClassPage, feedback};
use crate::report::samples;

/// Works the first frame as a teacher would, then looks for injected elements in all of them.
const DRIVER: &str = r##"<script>onload = () => {
  const pages = [...document.querySelectorAll("iframe")].map((frame) => frame.contentDocument);
  const find = (selector) => pages[0].querySelector(selector);
  const column = (index) => [...find("#students").tBodies[0].rows]
    .filter((row) => row.getClientRects().length).map((row) => row.cells[index].textContent);
  const enter = (selector, value, event) => {
    find(selector).value = value;
    find(selector).dispatchEvent(new Event(event));
  };
  const seen = {};
  find("#headings .points button").click();
  seen.ascending = column(1);
  find("#headings .points button").click();
  seen.descending = column(1);
  enter("#search", "STUDENT-03", "input");
  seen.byName = column(0);
  enter("#search", "size.depth", "input");
  seen.byRule = column(0);
  enter("#search", "", "input");
  enter("#verdict", "build-error", "change");
  seen.byVerdict = column(0);
  seen.elements = pages.map((page) => page.querySelectorAll("img, script").length);
  seen.injected = "injected" in window;
  document.body.textContent = JSON.stringify(seen);
};</script>"##;

/// The document after its scripts ran; none without Chromium.
pub(super) fn load(page: &str) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let [input, output, errors, profile] =
        ["page.html", "dom", "errors", "profile"].map(|name| folder.path().join(name));
    fs::write(&input, page).unwrap();
    let started = Command::new("chromium")
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"])
        .args(["--disable-background-networking", "--disable-component-update", "--disable-sync"])
        .args(["--host-resolver-rules=MAP * ~NOTFOUND", "--dump-dom"])
        .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", profile.display()))
        .arg(format!("file://{}", input.display()))
        .stdout(File::create(&output).unwrap())
        .stderr(File::create(&errors).unwrap())
        .spawn();
    let mut browser = match started {
        Err(error) if error.kind() == ErrorKind::NotFound => return None,
        started => started.unwrap(),
    };
    let deadline = Instant::now() + Duration::from_secs(120);
    while browser.try_wait().unwrap().is_none() {
        if Instant::now() > deadline {
            browser.kill().unwrap();
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    let dom = fs::read_to_string(output).unwrap();
    assert!(!dom.is_empty(), "Chromium failed:\n{}", fs::read_to_string(errors).unwrap());
    Some(dom)
}

#[test]
fn pages_sort_and_filter_and_run_no_injected_markup() {
    let mut class = ClassPage::new();
    samples::class(13).chain([samples::hostile()]).for_each(|report| class.add(&report));
    class.ignored(samples::HOSTILE, samples::HOSTILE);
    let (class, student) = (class.render(), feedback(&samples::hostile(), true));
    // Escaping has to hold without the policy too.
    let unguarded = |page: &str| page.replace("Content-Security-Policy", "none");
    let frames = [class.clone(), unguarded(&class), unguarded(&student), student].map(|page| {
        format!(
            "<iframe srcdoc=\"{}\"></iframe>",
            page.replace('&', "&amp;").replace('"', "&quot;")
        )
    });
    let harness = format!("<!DOCTYPE html><meta charset=utf-8>{DRIVER}<body>{}", frames.concat());
    let Some(dom) = load(&harness) else {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "CI needs chromium on PATH");
        eprintln!("skipped: chromium is not on PATH");
        return;
    };

    let body = dom.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>"));
    let seen: serde_json::Value =
        serde_json::from_str(body.expect("a document").0).expect("the driver's results");
    assert_eq!(seen["injected"], false);
    assert_eq!(seen["elements"], serde_json::json!([1, 1, 0, 0]));
    for (order, sign) in [("ascending", 1.0), ("descending", -1.0)] {
        let (unscored, scores) = seen[order].as_array().unwrap().split_last().unwrap();
        let scores = scores.iter().map(|cell| cell.as_str().unwrap().parse::<f64>().unwrap());
        assert_eq!(scores.len(), 13);
        assert!(scores.map(|score| sign * score).is_sorted(), "{}", seen[order]);
        assert_eq!(unscored, "–");
    }
    assert_eq!(seen["byName"], serde_json::json!(["student-03"]));
    assert_eq!(seen["byRule"], serde_json::json!(["student-05", "student-10"]));
    assert_eq!(seen["byVerdict"], serde_json::json!(["student-09"]));
}
