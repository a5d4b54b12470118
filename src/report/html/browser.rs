//! Chromium, for the tests of the pages.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

/// What the script `driver` leaves in the body, as JSON. It finds each page in a frame. None without Chromium.
pub fn drive(driver: &str, pages: &[String]) -> Option<Value> {
    let frame = |page: &String| {
        let page = page.replace('&', "&amp;").replace('"', "&quot;");
        format!("<iframe srcdoc=\"{page}\"></iframe>")
    };
    let frames = String::from_iter(pages.iter().map(frame));
    let harness = format!("<!DOCTYPE html><meta charset=utf-8>{driver}<body>{frames}");
    let folder = open(&harness, &["--dump-dom", "--virtual-time-budget=10000"])?;
    let dom = fs::read_to_string(folder.path().join("output")).unwrap();
    let body = dom.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>"));
    Some(serde_json::from_str(body.expect("a document").0).expect("the driver's results"))
}

/// The text on each printed sheet. None without Chromium and `pdftotext`.
pub fn print(page: &str) -> Option<Vec<String>> {
    let folder = open(page, &["--print-to-pdf=page.pdf", "--no-pdf-header-footer"])?;
    let mut reader = Command::new("pdftotext");
    let read = installed(reader.args(["-layout", "page.pdf", "-"]).current_dir(&folder).output())?;
    Some(String::from_utf8_lossy(&read.stdout).split_terminator('\x0c').map(String::from).collect())
}

fn installed<T>(started: std::io::Result<T>) -> Option<T> {
    match started {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            assert!(
                std::env::var("CI").as_deref() != Ok("true"),
                "CI needs chromium and pdftotext"
            );
            eprintln!("skipped: chromium or pdftotext is not on PATH");
            None
        }
        started => Some(started.unwrap()),
    }
}

/// Returns the folder that it ran in.
fn open(page: &str, flags: &[&str]) -> Option<tempfile::TempDir> {
    let folder = tempfile::tempdir().unwrap();
    let [input, output, errors, profile] =
        ["page.html", "output", "errors", "profile"].map(|name| folder.path().join(name));
    fs::write(&input, page).unwrap();
    let started = Command::new("chromium")
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"])
        .args(["--disable-background-networking", "--disable-component-update", "--disable-sync"])
        .arg("--host-resolver-rules=MAP * ~NOTFOUND")
        .args(flags)
        .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", profile.display()))
        .arg(format!("file://{}", input.display()))
        .current_dir(&folder)
        .stdout(File::create(output).unwrap())
        .stderr(File::create(&errors).unwrap())
        .spawn();
    let mut browser = installed(started)?;
    let deadline = Instant::now() + Duration::from_secs(120);
    while browser.try_wait().unwrap().is_none() {
        if Instant::now() > deadline {
            browser.kill().unwrap();
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    let status = browser.wait().unwrap();
    assert!(status.success(), "Chromium failed:\n{}", fs::read_to_string(errors).unwrap());
    Some(folder)
}
