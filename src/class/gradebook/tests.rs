use super::*;

fn mark(name: &str, ids: &[&str], score: f64) -> Scored {
    let ids = ids.iter().map(|&id| id.into()).collect();
    let student = Student { key: name.into(), name: name.into(), ids, ..Student::default() };
    Scored { student, score: Some(score), remark: String::new() }
}

fn try_fill(export: &[u8], column: &str, points: Option<f64>, marks: &[Scored]) -> Result<Filled> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("export.csv");
    std::fs::write(&path, export).unwrap();
    let export = Export { file: path, column: column.into(), points };
    let filled = export.fill(marks);
    assert_eq!(export.validate().is_ok(), filled.is_ok());
    filled
}

/// In `template`, `{old>new}` is a cell that must change. All else must stay.
#[track_caller]
fn check(template: &str, column: &str, marks: &[Scored]) -> Filled {
    let change = regex::Regex::new(r"\{(.*?)>(.*?)\}").unwrap();
    let [before, after] = ["$1", "$2"].map(|side| change.replace_all(template, side));
    let filled = try_fill(before.as_bytes(), column, None, marks).unwrap();
    assert_eq!(String::from_utf8_lossy(&filled.bytes), after, "{filled:?}");
    filled
}

#[test]
fn canvas_is_filled_by_id_and_scaled() {
    let export = "Student,ID,SIS User ID,Section,HW1 (555),HW10 (556)\r\n,,,,Manual Posting,\r\n\
        \"    Points Possible\",,,,10.00,5\r\n\"Lee, Ann\",42,43,A,{>8.5},1\r\n\
        \"Lee, Ann\",45,,A,{3>9.99},\r\n\"Roe, Bo\",43,,A,EX,\r\n\"Poe, Cy\",46,,A,7,\r\n\
        \"Student, Test\",99,,A,,";
    let marks = [
        mark("leeann", &["42"], 85.0),
        mark("leeann", &["45"], 99.99),
        mark("roebo", &["43"], 50.0),
        Scored { score: None, ..mark("poecy", &["46"], 0.0) },
        mark("gone", &["47"], 1.0),
    ];
    let filled = check(export, "hw1", &marks);
    assert_eq!(filled.unmatched_rows, ["Student, Test (99)"]);
    assert_eq!((filled.filled, filled.unmatched_students.len(), filled.warnings.len()), (2, 1, 1));
    assert_eq!(
        filled.replaced[0].0.to_string(),
        "the entry `3` for Lee, Ann (45) under `HW1 (555)`"
    );
}

#[test]
fn moodle_worksheets_work_in_any_language() {
    let marks = [mark("Ann Lee", &["Participant 7"], 85.0)];
    let english = "\u{feff}Identifier,\"Full name\",Grade,\"Maximum Grade\",\"Last modified (grade)\"\n\
        \"Participant 7\",\"Ann Lee\",{>17},20.00,-\n\"Participant 8\",\"Ann Lee\",,20.00,-\n";
    check(english, "Grade", &marks);
    let german = "ID,Vollständiger Name,Bewertung,Bestwertung\nTeilnehmer/in7,Ann Lee,{>\"8,5\"},\"10,00\"\n";
    check(german, "Grade", &marks);
    check("Номер,ФИО,Оценка,Максимум\nУчастник 7,Ann Lee,{>8.5},10.00\n", "Оценка", &marks);
    let blind = "Identifier,Status,Grade,Maximum Grade\nParticipant 7,Submitted,{>5},10\n";
    check(blind, "Grade", &[mark("Participant", &["Participant 7"], 50.0)]);
}

#[test]
fn a_moodle_group_number_is_not_a_participant() {
    let head = "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 1,Ann Lee,Red,,10\n";
    let marks = [mark("Blue", &["Participant 1"], 50.0)];
    check(head, "Grade", &marks);
    let members = "Participant 2,Bo Roe,Blue,{>5},10\nParticipant 3,Cy Poe,Blue,{>5},10\n";
    check(&format!("{head}{members}"), "Grade", &marks);
}

#[test]
fn brightspace_and_blackboard_state_points_in_the_header() {
    let brightspace = "OrgDefinedId,Last Name,First Name,HW1 Points Grade <Numeric MaxPoints:20 Weight:5>,End-of-Line Indicator\n\
        #002001,Núñez,José,{>10},#\n#2002,Roe,Bo,{>20},#\n";
    check(brightspace, "HW1", &[mark("jose NUNEZ", &[], 50.0), mark("", &["2002"], 100.0)]);
    let blackboard = "\"Last Name\"\t\"Username\"\t\"HW1 [Total Pts: 10 Score] |123\"\n\
        \"Lee\"\t\"alee\"\t\"{Needs Grading>5}\"\n";
    assert!(check(blackboard, "HW1", &[mark("alee", &["alee"], 50.0)]).replaced.is_empty());
}

#[test]
fn every_encoding_keeps_its_bytes() {
    let text =
        |cell| format!("sep=;\r\nNotes, été;;\r\n\r\nNom;Prénom;TP\r\n\"Du;\r\nx\";Zoé{cell}\r\n");
    let encoders: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| encoding_rs::WINDOWS_1252.encode(text).0.into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encode in encoders {
        let marks = [mark("Zoe Du X", &[], 62.5)];
        let filled = try_fill(&encode(&text("")), "TP", Some(20.0), &marks).unwrap();
        assert_eq!(filled.bytes, encode(&text(";12,5")));
    }
}

#[test]
fn plain_sheets_match_folder_names() {
    let export = "HW;\rName;Email;ID;HW;Old\rAnn Lee;alee@x.edu;11;{>1.5};2.5\rBo Roe;;12;{>2};\rCy Poe;;13;{>3};\r";
    let marks = [mark("alee", &[], 1.5), mark("roe_bo_12", &[], 2.0), mark("13", &[], 3.0)];
    assert!(check(export, "HW", &marks).warnings[0].contains("out of 100"));
    check("student,HW\nalee,{>7}\n", "HW", &[mark("Ann Lee", &["alee"], 7.0)]);
}

#[test]
fn columns_are_recognised_by_their_values() {
    let named = [mark("Ada Quill", &[], 1.0), mark("Bo Tarn", &[], 2.0)];
    check("Surname;Given names;Reg. no.;HW\nQuill;Ada;41;{>1}\nTarn;Bo;42;{>2}\n", "HW", &named);
    check(
        "HW,Lp.,Rola,Nazwisko,Imię\n{>1},1,Student,Quill,Ada\n{>2},2,Student,Tarn,Bo\n",
        "HW",
        &named,
    );
    check("Name,Works with,HW\nAda Quill,Bo Tarn,{>1}\nBo Tarn,Ada Quill,{>2}\n", "HW", &named);
    check("Name,Works with,HW\nAda Q.,Bo Tarn,\nB. Tarn,Ada Quill,\n", "HW", &named);
    let paired = b"Who,Works with,HW\nAda Quill,Bo Tarn,\nBo Tarn,Ada Quill,\n";
    let error = Sheet::parse(paired.into(), "HW", &[&named[0].student, &named[1].student]).err();
    assert!(error.unwrap().to_string().contains("both `Who` and `Works with`"));
    let numbered = [mark("4100231", &[], 1.0), mark("4100232", &[], 2.0)];
    check("Name,Reg. no.,HW\nAda,4100231,{>1}\nBo,4100232,{>2}\n", "HW", &numbered);
    let mailboxes = [mark("aq", &[], 1.0), mark("bt", &[], 2.0)];
    check("Kto,Poczta,HW\nAda,aq@x.edu,{>1}\nBo,bt@x.edu,{>2}\n", "HW", &mailboxes);
    let with_small_ids = [mark("quillada", &["2"], 1.0), mark("tarnbo", &["1"], 2.0)];
    check("Row,Name,HW\n1,Ada Quill,{>1}\n2,Bo Tarn,{>2}\n", "HW", &with_small_ids);
}

#[test]
fn a_typed_cell_is_named_when_it_is_replaced() {
    let marks = [mark("Ann", &[], 5.0), mark("Bo", &[], 5.0), mark("Cy", &[], 5.0)];
    let filled = check("Name,HW\nAnn,{7 (regraded)>5}\nBo,{5.00>5}\nCy,{->5}\n", "HW", &marks);
    let [(cell, new)] = &filled.replaced[..] else { panic!("{filled:?}") };
    assert_eq!([&cell.student, &cell.value, new], ["Ann", "7 (regraded)", "5"]);
}

#[test]
fn reasons_go_into_an_empty_cell_for_feedback_as_text() {
    let remarked =
        |name, id| Scored { remark: "Late, <b> \"é\"".into(), ..mark(name, &[id], 50.0) };
    let worksheet = "Identifier,Full name,Grade,Maximum Grade,Feedback comments\n\
        Participant 1,Ann,{>5},10,{>\"Late, &lt;b&gt; \"\"é\"\"\"}\nParticipant 2,Bo,{>5},10,Mine\n";
    let marks = [remarked("Ann", "Participant 1"), remarked("Bo", "Participant 2")];
    assert!(check(worksheet, "Grade", &marks).warnings[0].contains("`Mine`, which was kept"));
    let short = Scored { remark: "=1".into(), ..mark("Ann", &[], 50.0) };
    check("Name,HW,Comment\nAnn{>,50,'=1}\n", "HW", &[short]);
}

#[test]
fn moodles_default_group_has_no_number() {
    let mut group = mark("Default group", &[], 50.0);
    group.student.site = Some("Moodle".into());
    let worksheet = "Identifier,Full name,Group,Grade,Maximum Grade\n\
        Participant 1,Ann,Red,,10\nParticipant 2,Bo,Default group,{>5},10\n";
    check(worksheet, "Grade", &[group]);
}

#[test]
fn doubt_leaves_the_cell_alone() {
    let export = "Name,ID,HW\nAnn Lee,1,\nAnn Lee,2,\nBo Roe,3,\nCy Poe,4,\nDi Fox,5,\n";
    let marks = [
        mark("Ann Lee", &[], 1.0),
        mark("Bo Roe", &["9"], 2.0),
        mark("Cy Poe", &[], 3.0),
        mark("Poe, Cy", &[], 4.0),
        mark("Bo Roe", &["5"], 5.0),
    ];
    let filled = check(export, "HW", &marks);
    assert_eq!((filled.unmatched_students.len(), filled.unmatched_rows.len()), (5, 5));
}

#[test]
fn a_shifted_row_or_a_chance_id_gets_no_score() {
    let shifted = "ID,Name,Lab,HW\n1,Lee, Ann,,\n2,Bo Roe,,{>2}\n";
    let filled = check(shifted, "HW", &[mark("Ann Lee", &["1"], 1.0), mark("Bo Roe", &["2"], 2.0)]);
    assert!(filled.warnings.iter().any(|warning| warning.contains("Line 2")));
    check(
        "Name,ID,Email,HW\nAnn Lee,1,a@x.edu,\n",
        "HW",
        &[mark("Bo Roe", &["1", "b@x.edu"], 1.0)],
    );
}

#[test]
fn partners_share_the_mark_unless_they_have_another() {
    let mut group = mark("Ann Lee", &["a@x.edu"], 80.0);
    group.student.partners =
        vec![mark("Bo", &["B@x.edu"], 0.0).student, mark("Cy", &["c@x.edu"], 0.0).student];
    let export = "Email,HW\na@x.edu,{>80}\nb@x.edu,{>80}\nc@x.edu,\n";
    let filled = check(export, "HW", &[group, mark("Cy", &["c@x.edu"], 10.0)]);
    assert_eq!(filled.unmatched_rows, ["c@x.edu"]);
}

#[test]
fn only_a_perfect_score_gets_full_points() {
    for (score, points, scaled) in [(99.9, 1.0, 0.99), (99.99, 1.1, 1.09), (100.0, 0.125, 0.125)] {
        assert_eq!(scale(score, points), scaled);
    }
    assert_eq!(scale(0.0, 10.0).to_string(), "0");
}

#[test]
fn bad_exports_are_explained() {
    for (export, column, cause) in [
        ("", "HW", "empty"),
        ("PK\x03\x04", "HW", "workbook"),
        ("Name,HW\n", "HW", "no students"),
        ("Name,HW\nAnn,\n", "Lab", "it has `Name`, `HW`"),
        ("Name,HW\nAnn,\n", "Name", "who the students are"),
        ("Name,HW (1),HW (2)\nAnn,,\n", "HW", "could mean"),
        ("Name,HW\nAnn,\"1\nBo,\n", "HW", "line 2 opens a quote"),
    ] {
        let error = format!("{:#}", try_fill(export.as_bytes(), column, None, &[]).unwrap_err());
        assert!(error.contains("export.csv") && error.contains(cause), "{error}");
    }
}
