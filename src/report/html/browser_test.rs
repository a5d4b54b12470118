//! The pages in a real browser.

use super::{ClassPage, browser, feedback};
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

#[test]
fn pages_sort_and_filter_and_run_no_injected_markup() {
    let mut class = ClassPage::new();
    samples::class(13).chain([samples::hostile()]).for_each(|report| class.add(&report));
    class.ignored(samples::HOSTILE, samples::HOSTILE);
    let (class, student) = (class.render(), feedback(&samples::hostile(), true));
    // Escaping has to hold without the policy too.
    let unguarded = |page: &str| page.replace("Content-Security-Policy", "none");
    let pages = [class.clone(), unguarded(&class), unguarded(&student), student];
    let Some(seen) = browser::drive(DRIVER, &pages) else { return };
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

#[test]
fn print_keeps_every_student_and_rule_and_spends_no_sheet_on_rules_that_hold() {
    let mut class = ClassPage::new();
    let reports = Vec::from_iter(samples::class(60));
    reports.iter().for_each(|report| class.add(report));
    let Some(sheets) = browser::print(&class.render()) else { return };
    let printed = sheets.concat();
    let table = printed.split_once("Students and rules").expect(&printed).1;
    for report in &reports {
        let name = &report.student.as_ref().unwrap().name;
        let row = table.lines().find(|line| line.contains(name)).expect(name);
        assert_eq!(row.matches(['✓', '✗', '?']).count(), report.rules.len(), "{row}");
    }
    let last = sheets.iter().rfind(|sheet| sheet.contains("student-60")).unwrap();
    assert!(last.contains("Verdict") && last.contains("rightmost"), "{last}");

    let sheets = browser::print(&feedback(&reports[0], true)).unwrap();
    assert!(sheets.len() <= 2, "{sheets:#?}");
    assert!(
        sheets.concat().contains("add.rightmost") && !sheets.concat().contains("about subtree")
    );
}
