//! The class page's ways to decide what to look at, in a real browser.

use serde_json::json;

use super::{ClassPage, browser};
use crate::class::adjustments::Adjustment;
use crate::class::mark::{Dated, Mark};
use crate::report::samples;
use crate::result::Finding;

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
    let Some(seen) = browser::drive(DRIVER, &[class.render()]) else { return };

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

#[test]
fn equal_findings_form_one_group_whatever_is_known_of_their_cause() {
    let [known, other] = [0, 1].map(|at| samples::findings().remove(at));
    let unnamed = Finding { mistake: None, ..known.clone() };
    let without_rule = |it: &Finding| Finding { rule: None, mistake: None, ..it.clone() };
    let longer = Finding { input: known.input.repeat(2), ..without_rule(&known) };
    let findings = [known, unnamed, without_rule(&other), without_rule(&other), longer];
    let mut class = ClassPage::new();
    for (name, finding) in ["a", "b", "c", "d", "e"].into_iter().zip(findings) {
        class.add(&samples::handed_in(name, samples::failing(vec![finding])));
    }
    let Some(seen) = browser::drive(DRIVER, &[class.render()]) else { return };
    let groups = seen["mistakes"].as_array().unwrap().iter().map(|group| &group["shown"]);
    assert_eq!(json!(Vec::from_iter(groups)), json!([["a", "b"], ["c", "d"], ["e"]]));
}

const FINDER: &str = r##"<script>onload = async () => {
  const frame = document.querySelector("iframe");
  const find = (selector) => frame.contentDocument.querySelector(selector);
  const shown = () => [...find("#students").tBodies[0].rows]
    .filter((row) => row.getClientRects().length).map((row) => row.querySelector("a").textContent);
  const enter = (selector, value, event) => {
    find(selector).value = value;
    find(selector).dispatchEvent(new Event(event));
    return shown();
  };
  const go = (step) => new Promise((done) => {
    frame.onload = () => setTimeout(done);
    setTimeout(step);
  });
  const seen = { first: shown() };
  for (const word of ["Ram", "emile", "kim-2", "s1004", ""]) seen[word] = enter("#search", word, "input");
  find("#headings .name button").click();
  seen.left = enter("#verdict", "pass", "change");
  await go(() => (frame.contentWindow.location = "about:blank"));
  seen.wasAway = !frame.contentDocument?.querySelector("#students");
  await go(() => history.back());
  [seen.back, seen.choice] = [shown(), find("#verdict").value];
  document.body.textContent = JSON.stringify(seen);
};</script>"##;

#[test]
fn find_knows_names_keys_and_ids_and_back_restores_the_table() {
    let people = [("Zoe", "zoe"), ("Émile", "e"), ("Kim", "kim"), ("Kim", "kim-2"), ("Ram", "ram")];
    let mut class = ClassPage::new();
    for (number, (name, key)) in (1001..).zip(people) {
        let report =
            if name == "Kim" { samples::failing(samples::findings()) } else { samples::passing() };
        let mut report = samples::handed_in(key, report);
        let student = report.student.as_mut().unwrap();
        (student.name, student.ids) = (name.into(), vec![format!("s{number}")]);
        student.notes.push("Ramp.java is the program.".into());
        class.add(&report);
    }
    let Some(seen) = browser::drive(FINDER, &[class.render()]) else { return };
    let first = seen["first"].as_array().unwrap();
    assert_eq!([&first[0], &first[3], &first[4]], ["Émile", "Ram", "Zoe"]);
    assert_ne!(first[1], first[2]);
    assert_eq!([&seen["Ram"], &seen["emile"]], [&json!(["Ram"]), &json!(["Émile"])]);
    assert_eq!([&seen["kim-2"], &seen["s1004"]], [&json!([first[2]]); 2]);
    assert_eq!(seen["left"], json!(["Zoe", "Ram", "Émile"]));
    assert_eq!(
        [&seen["wasAway"], &seen["back"], &seen["choice"]],
        [&json!(true), &seen["left"], &json!("pass")]
    );
}
