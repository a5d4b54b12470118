//! The class page's ways to decide what to look at, in a real browser.

use serde_json::{Value, json};

use super::ClassPage;
use super::browser_test::load;
use crate::class::adjustments::Adjustment;
use crate::class::mark::{Dated, Mark};
use crate::report::samples;

const DRIVER: &str = r##"<script>onload = () => {
  const page = document.querySelector("iframe").contentDocument;
  const texts = (within, selector) => [...within.querySelectorAll(selector)].map((one) => one.textContent);
  const rows = () => [...page.querySelectorAll("#students tbody tr")].filter((row) => row.getClientRects().length);
  const shown = () => rows().map((row) => row.querySelector("a").textContent);
  const groups = (list) => [...page.querySelectorAll(`${list} details`)].map((group) => {
    group.querySelector("button.only").click();
    return { what: texts(group, "summary .what")[0], listed: texts(group, ".names a"), shown: shown() };
  });
  const seen = { concerns: groups("#concerns"), mistakes: groups("#mistakes") };
  page.querySelector("#only").value = "concern";
  page.querySelector("#only").dispatchEvent(new Event("change"));
  page.querySelector("#headings .points button").click();
  seen.needAPerson = rows().map((row) => row.cells[1].textContent);
  seen.counted = page.querySelector("#shown").value;
  seen.images = page.querySelectorAll("img").length;
  seen.hasComment = page.body.textContent.includes("<img src=x>");
  seen.hasBadPlural = /\b1 students/.test(page.body.textContent);
  document.body.textContent = JSON.stringify(seen);
};</script>"##;

#[test]
fn students_are_grouped_by_mistake_and_by_why_they_need_a_person() {
    let mut class = ClassPage::new();
    for (number, mut report) in (1..).zip(samples::class(13)) {
        let mut mark = Mark::plain(&report);
        match number {
            2 => (mark.is_late, mark.score) = (true, Some(90.0)),
            7 => report.student.as_mut().unwrap().several_versions = true,
            11 => {
                let adjustment = Adjustment { score: Some(70.0), ..Adjustment::default() };
                mark.adjustments.push(Dated { adjustment, submission: String::new() });
                (mark.score, mark.comments) = (Some(70.0), vec!["<img src=x>".into()]);
            }
            _ => {}
        }
        class.add_marked(&report, &mark);
    }
    let page = class.render().replace('&', "&amp;").replace('"', "&quot;");
    let harness = format!(
        "<!DOCTYPE html><meta charset=utf-8>{DRIVER}<body><iframe srcdoc=\"{page}\"></iframe>"
    );
    let Some(dom) = load(&harness) else {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "CI needs chromium on PATH");
        eprintln!("skipped: chromium is not on PATH");
        return;
    };
    let body = dom.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>"));
    let seen: Value =
        serde_json::from_str(body.expect("a document").0).expect("the driver's results");

    let concerns = [
        ("No score", 13),
        ("Build error", 9),
        ("Several versions", 7),
        ("Late", 2),
        ("Adjusted", 11),
    ];
    let concerns = concerns.map(|(what, number)| {
        let names = [format!("student-{number:02}")];
        json!({ "what": what, "listed": names, "shown": names })
    });
    assert_eq!(seen["concerns"], json!(concerns));
    assert_eq!(seen["needAPerson"], json!(["0", "70", "90", "100", "–"]));
    assert_eq!(seen["counted"], "5 of 13");
    let mistakes = seen["mistakes"].as_array().unwrap();
    assert!(mistakes.iter().all(|group| group["listed"] == group["shown"]), "{seen}");
    let too_slow = mistakes.iter().find(|group| group["what"].to_string().contains("size.depth"));
    assert_eq!(too_slow.unwrap()["shown"], json!(["student-05", "student-10"]));
    assert_eq!(
        [&seen["images"], &seen["hasComment"], &seen["hasBadPlural"]],
        [&json!(0), &json!(true), &json!(false)]
    );
}
