use clap::{Args, Command};

use super::late::Moment;
use super::*;

fn parsed(text: &str) -> Settings {
    Settings::parse(text.as_bytes(), &[]).unwrap()
}

#[test]
fn every_flag_but_config_is_a_key() {
    let keys = serde_json::to_value(Settings::default()).unwrap();
    let command = Settings::augment_args(Command::new("check"));
    let flags = command.get_arguments().filter_map(|flag| flag.get_long());
    assert_eq!(Vec::from_iter(flags.filter(|flag| keys.get(flag).is_none())), ["config"]);
}

#[test]
fn the_upper_layer_wins_and_lists_add_up() {
    let under = parsed(
        "corpus = 'c'\nfresh = true\nseed = 3\nreading = ['a=1', 'b=1']\n[weights]\nadd = 2",
    );
    let upper = parsed("cases = 5\nfresh = false\nreading = 'a=1'\n[points]\nadd = 9");
    let expected =
        "cases = 5\nfresh = false\nseed = 3\nreading = ['b=1', 'a=1']\n[points]\nadd = 9";
    assert_eq!(upper.over(under), parsed(expected));
}

#[test]
fn what_is_written_reads_back() {
    let settings = parsed(
        "seed = 'random'\ntime_limit = 1\nio = 'files'\nallow-read = ['x']\n[readings]\na = 'b'\n\
         [weights]\nadd.deepest = 2\n[late]\nflat = 5\ndue = 2026-10-01T23:59:00-07:00\nper-day = 2.5\n\
         cap = 50\n[late.extensions]\nann.lee = 2\nbo = 2026-10-05\ncy = true",
    );
    assert_eq!(settings.late.as_ref().unwrap().extensions.keys().next().unwrap(), "ann.lee");
    assert_eq!(parsed(&settings.to_toml().unwrap()), settings);
    let json = serde_json::to_string(&settings).unwrap();
    assert_eq!(serde_json::from_str::<Settings>(&json).unwrap(), settings);
}

#[test]
fn only_a_real_change_bears_on_results() {
    let keys = |text| parsed(text).running.bearing_on_results().unwrap();
    assert_eq!(keys(""), keys("jobs = 3\ntime-limit = 2\ncompare = 'lines'\nfresh = false"));
    assert_ne!(keys(""), keys("time-limit = 3"));
}

#[test]
fn a_deadline_includes_its_last_day_or_minute() {
    for (written, clock, hours) in [
        ("2026-10-01", "2026-10-01T23:59:59", None),
        ("2026-10-01 9:30", "2026-10-01T09:30:59", None),
        ("2026-10-01 23:59:00 -07:00", "2026-10-01T23:59:00", Some(-7)),
        ("Oct 1, 2026 11:59 PM", "2026-10-01T23:59:59", None),
        ("2026/10/01", "2026-10-01T23:59:59", None),
        ("2026-10-01T12:00Z", "2026-10-01T12:00:59", Some(0)),
    ] {
        let moment = Moment::try_from(written.to_owned()).unwrap();
        assert_eq!(moment.clock.to_string(), clock);
        assert_eq!(moment.offset.map(|offset| offset.seconds() / 3600), hours);
    }
}

#[test]
fn a_slip_is_named_with_its_line() {
    for (text, cause) in [
        ("\ntime-limt = 3", "line 2: unknown key `time-limt`; did you mean `time-limit`?"),
        ("\n\ncases = 'many'", "line 3: `cases`: invalid type"),
        ("time-limit = 1\ntime_limit = 2", "given twice"),
        ("[late]\ndue = '01/10/2026'", "`01/10/2026` is no date"),
        ("[late]\ndue = '2026-10-01 23:59 EST'", "is no date"),
        ("[late]\nper-day = 5", "needs `due`"),
        ("[late]\nflat = -5", "from 0 to 100"),
        ("[late.extensions]\nann = -1", "extension of `ann`"),
    ] {
        let error = format!("{:#}", Settings::parse(text.as_bytes(), &[]).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
    assert!(Settings::parse(b"name = 'sum'", &["name"]).is_ok());
}
