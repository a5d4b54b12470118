use std::fs;
use std::io::{Cursor, Write};
use std::os::unix::fs::{PermissionsExt, symlink};

use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use super::*;

type Files<'a> = &'a [(&'a str, &'a [u8])];

fn zip(files: Files) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        let options = SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Stored)
            .unix_permissions(if name.ends_with(".sh") { 0o755 } else { 0o644 });
        match name.split_once(" -> ") {
            Some((link, target)) => writer.add_symlink(link, target, options).unwrap(),
            None => writer.start_file(name, options).unwrap(),
        }
        if !content.is_empty() {
            writer.write_all(content).unwrap();
        }
    }
    writer.finish().unwrap().into_inner()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn tar(files: Files) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        builder.append_data(&mut header, name, *content).unwrap();
    }
    builder.into_inner().unwrap()
}

fn replace(mut bytes: Vec<u8>, old: &[u8], new: &[u8]) -> Vec<u8> {
    while let Some(at) = bytes.windows(old.len()).position(|window| window == old) {
        bytes[at..at + new.len()].copy_from_slice(new);
    }
    bytes
}

fn folder(files: Files) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    root
}

fn try_open(archive: &[u8]) -> Result<Class> {
    let root = folder(&[("download.zip", archive)]);
    Class::open(&root.path().join("download.zip"), root.path(), &[])
}

/// The staged files as `path=content`, or the reason why there are none.
fn staged(entry: &Entry) -> String {
    let into = tempfile::tempdir().unwrap();
    if let Staged::Unusable { reason } = entry.stage(into.path()).unwrap() {
        return reason;
    }
    let mut files = Vec::new();
    for found in walkdir::WalkDir::new(into.path()) {
        let path = found.unwrap().into_path();
        if !path.symlink_metadata().unwrap().is_dir() {
            let name = path.strip_prefix(into.path()).unwrap().display();
            files.push(format!("{name}={}", String::from_utf8_lossy(&fs::read(&path).unwrap())));
        }
    }
    files.sort();
    files.join(" ")
}

fn summary(class: &Class) -> Vec<String> {
    class.entries.iter().map(|entry| format!("{}: {}", entry.student.key, staged(entry))).collect()
}

/// Checks that a folder, a zip and a tar.gz of `files` all give `expected`.
#[track_caller]
fn check(files: Files, source: Source, expected: &[&str]) -> Class {
    let (root, staging) = (folder(files), tempfile::tempdir().unwrap());
    let [on_disk, tarred, zipped] = [
        Class::open(root.path(), staging.path(), &[]).unwrap(),
        try_open(&gzip(&tar(files))).unwrap(),
        try_open(&zip(files)).unwrap(),
    ];
    for class in [&on_disk, &tarred, &zipped] {
        assert_eq!(summary(class), expected);
        assert_eq!(class.source, source);
    }
    zipped
}

#[test]
fn a_plain_class_has_a_folder_file_or_archive_each() {
    let nested = zip(&[("hw/in.tgz", &gzip(&tar(&[("hw/hw/m.c", b"c")]))), ("__MACOSX/._x", b"x")]);
    let files: Files = &[
        ("alice/hw/Main.java", b"a"),
        ("alice/hw/lib.jar", b"PK"),
        ("bob.py", b"b"),
        ("bob.pdf", b"p"),
        ("carol.zip", &nested),
        ("Núñez, J.pdf", b"d"),
        ("eve/.DS_Store", b"x"),
        ("fay/main.py", b"f"),
        ("fay/tree-1.py", b"t"),
        ("fay/old.zip", &zip(&[("main.py", b"old")])),
        ("fay/data.rar", b"Rar!"),
        ("index.html", b"x"),
        ("__MACOSX/._bob.py", b"x"),
    ];
    let expected = [
        "Núñez, J: Núñez, J.pdf=d",
        "alice: Main.java=a lib.jar=PK",
        "bob: bob.pdf=p bob.py=b",
        "carol: m.c=c",
        "eve: Not graded: the submission is empty.",
        "fay: main.py=f tree.py=t",
    ];
    let class = check(files, Source::Plain, &expected);
    let ignored: Vec<_> = class.ignored.iter().map(|ignored| &ignored.name).collect();
    assert_eq!(ignored, ["__MACOSX", "index.html"]);
}

#[test]
fn wrappers_go_but_one_student_stays_one() {
    let plain = |files: Files, expected: &[&str]| check(files, Source::Plain, expected);
    plain(&[("x/y/ann/m.c", b"a"), ("x/y/bo/m.c", b"b")], &["ann: m.c=a", "bo: m.c=b"]);
    plain(&[("cs1/ann.py", b"a"), ("cs1/bo.py", b"b")], &["ann: ann.py=a", "bo: bo.py=b"]);
    plain(&[("submissions/ann/m.c", b"a"), ("task.pdf", b"t")], &["ann: m.c=a"]);
    plain(&[("ann/hw1/tree.py", b"a")], &["ann: tree.py=a"]);
    plain(&[("ann/Main.java", b"a"), ("ann/T.java", b"t")], &["ann: Main.java=a T.java=t"]);
    plain(&[("ann/a.py", b"import b"), ("ann/b.py", b"t")], &["ann: a.py=import b b.py=t"]);
    plain(&[("ann/src/A.java", b"a"), ("ann/doc/r", b"r")], &["ann: doc/r=r src/A.java=a"]);
    plain(&[("ann/T.java", b"a"), ("ann/mine/1.in", b"r")], &["ann: T.java=a mine/1.in=r"]);
    let project = zip(&[("Main.java", b"m"), ("T.java", b"t")]);
    plain(&[("ann/Main.java", b"m"), ("ann/p.zip", &project)], &["ann: Main.java=m T.java=t"]);
    let inner = zip(&[("lee_1_2_m.c", b"a")]);
    check(&[("all.zip", &inner)], Source::Canvas, &["lee-1: m.c=a"]);
}

#[test]
fn canvas_names_are_restored() {
    let files: Files = &[
        ("leeann_LATE_42_9001_Main-1.java", b"a"),
        ("leeann_43_9002_tree-2.py", b"new"),
        ("leeann_43_9000_tree.py", b"old"),
        ("leeann_43_9003_1_2_a-1.test.py", b"t"),
        ("o_neil_44_text.html", b"h"),
        ("team_1_45_9004_m.c", b"#include \"u-2.h\""),
        ("team_1_45_9005_u-2.h", b"u"),
        ("by hand.py", b"x"),
    ];
    let expected = [
        "by hand: by hand.py=x",
        "leeann-42: Main-1.java=a",
        "leeann-43: 1_2_a.test.py=t tree.py=new",
        "o_neil-44: text.html=h",
        "team_1-45: m.c=#include \"u-2.h\" u-2.h=u",
    ];
    let class = check(files, Source::Canvas, &expected);
    assert!(class.entries[1].student.late && !class.entries[2].student.late);
    assert_eq!(class.entries[1].student.ids, ["42"]);
    let dated: Files = &[("a_2026_10_x.c", b"a"), ("b_2026_10_x.c", b"b")];
    assert_eq!(try_open(&zip(dated)).unwrap().source, Source::Plain);
}

#[test]
fn a_number_ends_a_canvas_group_or_starts_a_file_as_the_other_names_suggest() {
    let read = |names: &[&str]| {
        let files: Vec<_> = names.iter().map(|&name| (name, &b"x"[..])).collect();
        summary(&try_open(&zip(&files)).unwrap()).join(", ").replace("=x", "")
    };
    assert_eq!(
        read(&["lab_3_42_9001_Main.java", "team_1_46_text.html", "team_2026_45_9004_m.c"]),
        "lab_3-42: Main.java, team_1-46: text.html, team_2026-45: m.c"
    );
    assert_eq!(read(&["lab_3_LATE_42_9001_m.c"]), "lab_3-42: m.c");
    assert_eq!(
        read(&[
            "owls_1138_51007_8800412_m.c",
            "roe_50211_8800390_8811111_hw.c",
            "poe_52340_8800501_m.c"
        ]),
        "owls_1138-51007: m.c, poe-52340: m.c, roe-50211: 8811111_hw.c"
    );
    assert_eq!(read(&["lee_42_9001_20261234_hw.c"]), "lee-42: 20261234_hw.c");
    assert_eq!(read(&["LATE_anon_aB3xZ_9001_1_m.c"]), "anon-aB3xZ: 1_m.c");
}

#[test]
fn names_vary_with_a_sites_settings_and_language() {
    let files: Files = &[
        ("Default group_assignsubmission_file_a.c", b"a"),
        ("Default group_assignsubmission_file_b.c", b"b"),
    ];
    check(files, Source::Moodle, &["Default_group: a.c=a b.c=b"]);
    let files: Files = &[
        ("1-9 - Ann-Marie Lee- Sep 7, 2026 237 PM - a.c", b"a"),
        ("1-9 - Ann-Marie Lee- Sep 7, 2026 237 PM - b- c.c", b"b"),
        ("2-9 - Bo Roe-Poe-Sep 7, 2026 237 PM/m.c", b"c"),
    ];
    check(files, Source::Brightspace, &["Ann-Marie_Lee-1: a.c=a b- c.c=b", "Bo_Roe-Poe-2: m.c=c"]);
    let files: Files = &[
        ("HW_alee_yritys_2026-10-01-23-59-07.txt", b"Nimi: Ann Lee (alee)"),
        ("HW_alee_yritys_2026-10-01-23-59-07_m.c", b"a"),
    ];
    let class = check(files, Source::Blackboard, &["alee: m.c=a"]);
    assert_eq!(class.entries[0].student.submitted.as_deref(), Some("2026-10-01T23:59:07"));
}

#[test]
fn an_environment_is_left_out_and_a_long_name_shortened() {
    let project: Files =
        &[("bin/activate", b"x"), ("main.py", b"m"), ("pyvenv.cfg", b"c"), ("src/lib/a.py", b"a")];
    let files: Files = &[
        ("ann.zip", &zip(project)),
        ("bo/env/Lib/os.py", b"x"),
        ("bo/env/conda-meta/history", b"x"),
        ("bo/m.py", b"m"),
        ("cy.zip", &zip(&[(&format!("{}.py", "树".repeat(100)), b"t")])),
    ];
    let found = summary(&try_open(&zip(files)).unwrap());
    assert_eq!(found[..2], ["ann: main.py=m pyvenv.cfg=c src/lib/a.py=a", "bo: m.py=m"]);
    assert!(found[2].starts_with("cy: 树树") && found[2].ends_with(".py=t"), "{found:?}");
}

#[test]
fn every_zip_method_is_read() {
    use zip::CompressionMethod::{Bzip2, Deflated, Ppmd, Xz, Zstd};
    for method in [Deflated, Bzip2, Xz, Zstd, Ppmd] {
        let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
        writer.start_file("m.c", SimpleFileOptions::default().compression_method(method)).unwrap();
        writer.write_all(b"code").unwrap();
        let packed = writer.finish().unwrap().into_inner();
        let class = try_open(&zip(&[("ann.zip", &packed), ("bo.c", b"b")])).unwrap();
        assert_eq!(staged(&class.entries[0]), "m.c=code", "{method}");
    }
    let mut shrunk = zip(&[("m.c", b"code")]);
    let index = shrunk.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    (shrunk[8], shrunk[index + 10]) = (97, 97);
    let class = try_open(&zip(&[("ann.zip", &shrunk), ("bo.c", b"b")])).unwrap();
    let reason = staged(&class.entries[0]);
    assert!(reason.contains("support") && !reason.contains("corrupt"), "{reason}");
}

#[test]
fn moodle_has_folders_or_flat_files() {
    let files: Files = &[
        ("Ann Lee_7_assignsubmission_file_/Main.java", b"a"),
        ("Ann Lee_7_assignsubmission_onlinetext/onlinetext.html", b"h"),
        ("Ann Lee_8_assignsubmission_file_my_tree.py", b"b"),
    ];
    let class =
        check(files, Source::Moodle, &["Ann_Lee-7: Main.java=a", "Ann_Lee-8: my_tree.py=b"]);
    assert_eq!(class.entries[0].student.ids, ["Participant 7"]);
}

#[test]
fn brightspace_takes_the_newest_attempt() {
    let files: Files = &[
        ("1-9 - Ann Lee - Sep 30, 2026 1159 PM - old.c", b"o"),
        ("1-9 - Ann Lee - Oct 1, 2026 1205 AM - old.c", b"o"),
        ("1-9 - Ann Lee - Oct 1, 2026 237 AM - a - b.c", b"n"),
        ("2-9 - 2002 Ann Lee - 13 September 2026 310 PM/m.c", b"b"),
        ("3-9 - Bo - 1 xyz 2026 310 - m.c", b"b"),
        ("3-9 - Bo - 2 zyx 2026 310 - m.c", b"b"),
    ];
    let unclear =
        "Bo-3: Not graded: it is unclear which attempt is newest (1 xyz 2026 310; 2 zyx 2026 310).";
    let class =
        check(files, Source::Brightspace, &["Ann_Lee-1: a - b.c=n", "Ann_Lee-2: m.c=b", unclear]);
    assert!(class.entries[0].student.notes[0].contains("newest of 3"));
    assert_eq!(class.entries[1].student.ids, ["2002"]);
}

#[test]
fn blackboard_receipts_name_the_students() {
    let files: Files = &[
        ("HW_1_a_lee_attempt_2026-10-01-23-59-07.txt", b"Name: Ann Lee (a_lee)\r\n"),
        ("HW_1_a_lee_attempt_2026-10-01-23-59-07_m.c", b"new"),
        ("HW_1_a_lee_attempt_2026-09-01-23-59-07_old.c", b"old"),
        ("HW_1_b_lee_attempt_2026-10-01-23-59-07.txt", b""),
    ];
    let expected = ["a_lee: m.c=new", "b_lee: Not graded: the submission is empty."];
    let class = check(files, Source::Blackboard, &expected);
    assert_eq!((&*class.entries[0].student.name, class.ignored.len()), ("Ann Lee", 2));
}

#[test]
fn gradescope_metadata_names_groups() {
    let metadata = "---\nsubmission_1:\n  :submitters:\n  - :name: Bo Roe\n    :sid:\n    :email: b@x.edu\n  \
        - :name: Ann Lee\n    :sid: '007'\n  :created_at: &1 2026-10-01 21:03:57.000000000 Z\n  \
        :history:\n  - :submitters: [{':name': Old}]\nsubmission_2:\n  :submitters:\n  - :name: Cy\n  :created_at: *1\n";
    let files: Files = &[
        ("export/submission_metadata.yml", metadata.as_bytes()),
        ("export/submission_1/m.c", b"a"),
        ("export/submission_3/m.c", b"c"),
    ];
    let expected =
        ["Ann_Lee-007: m.c=a", "Cy: Not graded: the submission is empty.", "submission_3: m.c=c"];
    let class = check(files, Source::Gradescope, &expected);
    assert_eq!(class.entries[0].student.partners[0].ids, ["b@x.edu"]);
    let table = b"Name,Student ID,Submission ID\nAnn,5,1\n";
    let files: Files = &[("submission_metadata.csv", table), ("submission_1/m.c", b"a")];
    check(files, Source::Gradescope, &["Ann-5: m.c=a"]);
    let error = try_open(&zip(&[("submission_metadata.yml", b"a: [")])).unwrap_err();
    assert!(format!("{error:#}").contains("submission_metadata.yml"));
}

#[test]
fn keys_are_safe_distinct_and_stable() {
    let keys = |names: &[&str]| {
        let files: Vec<_> = names.iter().map(|&name| (name, &b"x"[..])).collect();
        let entries = try_open(&zip(&files)).unwrap().entries;
        entries.into_iter().map(|entry| entry.student.key).collect::<Vec<_>>()
    };
    let few = keys(&["ann/m.c", "a:b.c"]);
    let many =
        keys(&["ann/m.c", "a:b.c", "Ann/m.c", "ann.zip", "a?b.c", "=1+1.c", "é.c", "e\u{301}.c"]);
    assert!(few.iter().all(|key| many.contains(key)), "{few:?} {many:?}");
    let distinct: std::collections::BTreeSet<_> =
        many.iter().map(|key| key.to_lowercase()).collect();
    assert_eq!(distinct.len(), 8);
    assert!(many.iter().all(|key| !key.contains([':', '?', '='])));
}

#[test]
fn a_bad_submission_spoils_only_itself() {
    let good = zip(&[("m.c", b"code")]);
    let mut encrypted = good.clone();
    let index = good.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    encrypted[index + 8] |= 1;
    let nested = (0..limits::MAX_NESTING).fold(good.clone(), |inner, _| zip(&[("a.zip", &inner)]));
    let names: Vec<_> = (0..=limits::MAX_FILES).map(|number| format!("{number}/")).collect();
    let many: Vec<_> = names.iter().map(|name| (&**name, &b""[..])).collect();
    let cases: [(&str, &[u8], &str); 12] = [
        ("a.zip", &good[..30], "corrupt"),
        ("b.zip", &encrypted, "encrypted"),
        ("c.zip", b"Rar!\x1a\x07", "rar format"),
        ("d.zip", &nested, "archives inside"),
        ("e.zip", &zip(&many), "10000 files"),
        ("f.zip", &zip(&[("../m.c", b"x")]), "leads out"),
        ("g/../z/m.c", b"x", "leads out"),
        ("h.zip", &zip(&[(&format!("{}m.c", "d/".repeat(40)), b"x")]), "levels"),
        ("i.zip", &zip(&[("x", b"x"), ("x/y", b"y")]), "both a file and a folder"),
        ("j.tar", &tar(&[("m.c", &[b'x'; 2000])])[..1024], "corrupt"),
        ("k/m.c", b"DAMAGED", "corrupt"),
        ("z.zip", &good, "m.c=code"),
    ];
    let outer = zip(&cases.map(|(name, content, _)| (name, content)));
    let class = try_open(&replace(outer, b"DAMAGED", b"damaged")).unwrap();
    assert_eq!(class.entries.len(), cases.len());
    std::thread::scope(|scope| {
        for (entry, (name, _, cause)) in class.entries.iter().zip(cases) {
            scope
                .spawn(move || assert!(staged(entry).contains(cause), "{name}: {}", staged(entry)));
        }
    });
}

#[test]
fn bytes_are_counted_as_they_are_unpacked() {
    let bomb =
        gzip(&vec![0; crate::text::MIB]).repeat(limits::MAX_BYTES as usize / crate::text::MIB + 1);
    let bomb = [gzip(b"x"), bomb].concat();
    let class = try_open(&zip(&[("ann.gz", &bomb), ("bo.c", b"b")])).unwrap();
    assert!(staged(&class.entries[0]).contains("256 MiB"));
    assert_eq!(staged(&class.entries[1]), "bo.c=b");
}

#[test]
fn odd_names_are_read_and_links_are_not() {
    let files: Files =
        &[("JosX\\src\\m.c", b"a"), ("ZoX/m.c", b"z"), ("ZoX/l -> ../x", b""), ("../up.c", b"u")];
    let archive = replace(replace(zip(files), b"JosX", b"Jos\x82"), b"ZoX", b"Zo\xeb");
    let class = try_open(&archive).unwrap();
    assert_eq!(summary(&class), ["José: m.c=a", "Zoë: m.c=z"]);
    assert_eq!(class.ignored[0].name, "../up.c");

    let root = folder(&[
        ("ann/m.c", b"a"),
        ("bo.zip", &zip(&[("/home/bo/m.c", b"b")])),
        ("out/new/x", b"x"),
    ]);
    symlink("../bo.zip", root.path().join("ann/copy.zip")).unwrap();
    symlink("ann", root.path().join("cy")).unwrap();
    let class = Class::open(root.path(), &root.path().join("tmp"), &[root.path().join("out/new")]);
    let found = summary(&class.unwrap());
    assert_eq!(found[..2], ["ann: m.c=a", "bo: m.c=b"]);
    assert!(found.len() == 3 && found[2].contains("only links"));
}

#[test]
fn the_hash_follows_content_and_run_bits_are_kept() {
    let packed = zip(&[("w/run.sh", b"1")]);
    let files: Files =
        &[("a/run.sh", b"1"), ("b.zip", &packed), ("c/run.sh", b"2"), ("d/go.sh", b"1")];
    let class = try_open(&zip(files)).unwrap();
    let stage = |entry: &Entry| {
        let into = tempfile::tempdir().unwrap();
        let staged = entry.stage(into.path()).unwrap();
        let file = fs::read_dir(into.path()).unwrap().next().unwrap().unwrap();
        assert_ne!(file.metadata().unwrap().permissions().mode() & 0o100, 0);
        staged
    };
    let all: Vec<_> = class.entries.iter().map(stage).collect();
    assert!(all[0] == all[1] && all[0] != all[2] && all[0] != all[3]);
}

#[test]
fn our_own_failures_and_bad_downloads_are_errors() {
    let files: Files = &[("ann.c", b"a"), ("bo.c", &[b'b'; 2000])];
    let blocked = folder(&[("file", b"")]);
    assert!(
        try_open(&zip(files)).unwrap().entries[0].stage(&blocked.path().join("file/x")).is_err()
    );
    for download in [&zip(files)[..99], &tar(files)[..1024], &b"text"[..]] {
        assert!(try_open(download).unwrap_err().to_string().contains("download.zip"));
    }
}
