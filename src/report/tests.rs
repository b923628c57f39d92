//! Results are made with the real comparer, so that what is drawn is what a run would give.

use super::{class::class, diff::*, escape::visible, github::*, *};
use crate::{compare, model::*};
use proptest::{prelude::*, test_runner::RngSeed};
use std::{io, sync::Arc, time::Duration};
use unicode_width::UnicodeWidthStr;

const TERMINAL: Style = Style { color: false, width: 80 };
const HOSTILE: &[u8] =
    b"::error::x\n ::stop-commands::y\n##[error]z\x1b[2J\0]]>\xef\xbf\xbe\xff```";

fn answer(name: &str, expected: &[u8], actual: &[u8]) -> ItemResult {
    let comparison = Comparison::default();
    let failure = compare::difference(&comparison, expected, actual).map(|found| {
        let mismatch = found.mismatch.unwrap();
        let (reason, stderr) =
            (format!("wrong answer{}", found.words), Some(Excerpt::tail(actual, 500)));
        Arc::new(Failure { reason, mismatch: Some(mismatch), stderr, ..Failure::default() })
    });
    ItemResult {
        name: name.into(),
        verdict: if failure.is_some() { Verdict::WrongAnswer } else { Verdict::Passed },
        cpu_ms: 777.0,
        wall_ms: 777.0,
        memory_kib: 777,
        hint: crate::diagnose::output_hint(&comparison, expected, actual, b"", b""),
        failure,
        ..ItemResult::default()
    }
}

/// One student, and a point for each case.
fn results(cases: Vec<ItemResult>) -> Results {
    let group = |case: &ItemResult| case.name.rsplit_once('/').map_or("", |it| it.0).to_string();
    let score = |cases: &[ItemResult]| {
        let passed = words::how_many(cases, Verdict::Passed);
        let (name, score) = (group(&cases[0]), Points::whole(passed));
        GroupScore { name, score, passed, total: cases.len(), note: None }
    };
    let groups: Vec<_> = cases.chunk_by(|a, b| group(a) == group(b)).map(score).collect();
    let info = |case: &ItemResult| ItemInfo {
        name: case.name.clone(),
        group: group(case),
        secret: case.name.starts_with("secret"),
        input: Some(Excerpt::head(format!("input of {}\n", case.name).as_bytes(), 500)),
        ..ItemInfo::default()
    };
    let worth =
        |it: &GroupScore| GroupInfo { name: it.name.clone(), max_score: Points::whole(it.total) };
    Results {
        marked_by_hand: None,
        format: RESULTS_FORMAT,
        assignment: "sums".into(),
        max_score: Points::whole(cases.len()),
        complete: true,
        sandbox: Protection::default(),
        groups: groups.iter().map(worth).collect(),
        cases: cases.iter().map(info).collect(),
        reference_failure: None,
        attention: Vec::new(),
        submissions: vec![SubmissionResult {
            parts: Vec::new(),
            obstacle: None,
            id: "student-a".into(),
            status: Status::Graded,
            score: Some(groups.iter().map(|group| &group.score).sum()),
            reason: None,
            build: None,
            guesses: Vec::new(),
            record: Default::default(),
            groups,
            cases,
        }],
    }
}

fn ungraded(status: Status, score: Option<Points>) -> Results {
    let skipped = ItemResult { verdict: Verdict::Skipped, ..answer("1", b"", b"") };
    let mut results = results(vec![skipped]);
    let submission = &mut results.submissions[0];
    (submission.status, submission.score) = (status, score);
    let messages = Some(Excerpt::head(b"main.c:3: error: expected ';'\n", 500));
    submission.build = Some(BuildReport { messages, ..BuildReport::default() });
    results
}

fn written(write: impl Fn(&mut dyn io::Write) -> io::Result<()>) -> String {
    let mut out = Vec::new();
    write(&mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn page(results: &Results) -> String {
    let rerun = |name: &str| format!("casemark check a.c --case {name}");
    let page =
        CheckPage { subject: "a.c".into(), rerun: &rerun, elapsed: Duration::from_millis(20) };
    written(|out| check(results, &page, TERMINAL, out))
}

#[test]
fn the_page_shows_one_failure_of_each_kind_and_the_score_last() {
    let mut cases = vec![answer("sample/1", b"1\n", b"1\n")];
    cases.extend(["more/1", "more/2"].map(|name| answer(name, b"1\nWin\n", b"1\nwin\n")));
    let expected = r#"sums · a.c

  sample  ✓   1/1
  more    ✗✗  0/2

✗ more/1   wrong answer at line 2
  input   input of more/1
  diff    - expected  + yours
    1   1 │ 1
    2     - Win
        2 + win
  stderr  │ 1
          │ win
  hint    Only capital and small letters differ: print "Win", not "win".
  rerun   casemark check a.c --case more/1

  1 more case fails the same way: more/2

Score 1/3 · 1 of 3 passed · 0.02 s
"#;
    assert_eq!(page(&results(cases)), expected);
}

#[test]
fn thousands_of_failures_make_a_short_page_and_one_alone_shows_more() {
    let case = |number: usize| {
        let actual = format!("{number}\n").repeat(50);
        answer(
            &format!("g{}/{number}", number / 50),
            "x\n".repeat(50).as_bytes(),
            actual.as_bytes(),
        )
    };
    let many = page(&results((0..2000).map(case).collect()));
    assert!(many.lines().count() <= 60, "{many}");
    assert!(many.contains("more cases failed") && many.contains("0 of 2000 passed"), "{many}");
    assert!(!many.contains("8 + 0") && page(&results(vec![case(0)])).contains("8 + 0"));
}

#[test]
fn a_failed_build_is_the_students_and_a_fault_is_not() {
    let failed = ungraded(Status::BuildFailed, Some(Points::zero()));
    let fault = ungraded(Status::GraderFault, None);
    assert!(page(&failed).contains("│ main.c:3: error") && page(&failed).contains("Score 0/1"));
    assert!(page(&fault).contains("not your program's fault") && !page(&fault).contains("Score"));
    for (results, tag) in [(&failed, "failure"), (&fault, "error")] {
        let xml = written(|out| junit(results, out));
        let document = roxmltree::Document::parse(&xml).unwrap();
        let tags = document.descendants().map(|node| node.tag_name().name());
        assert_eq!(tags.filter(|it| ["failure", "error"].contains(it)).collect::<Vec<_>>(), [tag]);
    }
    assert!(written(|out| grades_csv(&fault, out)).contains("student-a,grader_fault,,1,"));
}

#[test]
fn invisible_text_becomes_escapes_and_other_scripts_stay() {
    assert_eq!(visible(b"a\0\x1b\r\n\xff"), r"a\0\x1b\r\n\xff");
    assert_eq!(
        visible("\u{a0}\u{202e}\u{200b}\u{9b}\u{3164}"),
        r"\u{a0}\u{202e}\u{200b}\u{9b}\u{3164}"
    );
    for text in ["Zoe\u{308} O'Neil", "解答 हिन्दी", r#"std::puts("\n"); a[0]"#] {
        assert_eq!(visible(text), text);
    }
}

#[test]
fn student_text_is_no_command_in_any_report() {
    let name = String::from_utf8_lossy(HOSTILE);
    let mut results = results(vec![answer(&name, b"ok\n", HOSTILE)]);
    results.cases[0].input = Some(Excerpt::head(HOSTILE, 500));
    results.cases[0].advice = Some(name.to_string());
    results.submissions[0].id = name.to_string();
    let messages = Some(Excerpt::head(HOSTILE, 500));
    results.submissions[0].build = Some(BuildReport { messages, ..BuildReport::default() });

    let xml = written(|out| junit(&results, out));
    let document = roxmltree::Document::parse(&xml).unwrap();
    let failure = document.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert!(failure.text().unwrap().contains(r"\x1b[2J\0]]>\u{fffe}\xff"));
    let summary = written(|out| github_summary(&results, out));
    assert!(summary.contains("\n````text\n"));
    for text in [page(&results), written(|out| class(&results, TERMINAL, out)), xml, summary] {
        assert!(!text.contains("##[") && !text.contains(['\x1b', '\0']), "{text}");
        assert!(text.lines().all(|line| !line.trim_start().starts_with("::")), "{text}");
    }
    let annotations = written(|out| github_annotations(&results, Some("a,b.c"), out));
    let lines: Vec<&str> = annotations.lines().collect();
    assert!(
        lines[0].starts_with(r"::error file=a%2Cb.c,title=\x3a%3Aerror%3A%3Ax"),
        "{annotations}"
    );
    assert_eq!(lines[1..], ["::notice title=sums::Score 0/1 · 0 of 1 passed"]);
}

#[test]
fn a_spreadsheet_gets_no_formula() {
    let mut results = results(vec![answer("1", b"", b"")]);
    for (id, cell) in [("=2*21", "'=2*21,"), ("Lee, \"Sam\"", "\"Lee, \"\"Sam\"\"\",")] {
        results.submissions[0].id = id.into();
        let table = written(|out| grades_csv(&results, out));
        assert!(
            table.lines().nth(1).unwrap().starts_with(&format!("{cell}graded,1,1,")),
            "{table}"
        );
    }
}

#[test]
fn a_class_table_fits_and_lines_up_with_many_groups_and_wide_names() {
    let case = |group| answer(&format!("secret/a-long-name-{group}/1"), b"1", b"2");
    let mut results = results((0..24).map(case).collect());
    let other = SubmissionResult { id: "学生-b".into(), ..results.submissions[0].clone() };
    results.submissions.push(other);
    let table = written(|out| class(&results, TERMINAL, out));
    assert!(table.lines().all(|line| line.width() <= TERMINAL.width), "{table}");
    let width = |id: &str| table.lines().find(|line| line.contains(id)).unwrap().width();
    assert_eq!(width("学生-b"), width("student-a"));
    assert!(table.contains("#24 secret/a-long-name-23"), "{table}");
    assert!(table.contains("2 of 2  secret/a-long-name-0/1"), "{table}");
}

#[test]
fn a_students_view_keeps_only_the_verdict_of_a_secret_case() {
    let mut open = answer("sample/1", b"1", b"2");
    (open.cpu_ms, open.wall_ms, open.memory_kib) = (1.0, 1.0, 1);
    Arc::make_mut(open.failure.as_mut().unwrap()).staff_message = Some("HIDDEN".into());
    let fault = ItemResult { verdict: Verdict::GraderFault, ..answer("secret/2", b"", b"") };
    let mut results = results(vec![open, answer("secret/1", b"HIDDEN", b"hidden"), fault]);
    results.cases[1].args = vec!["HIDDEN".into()];
    results.submissions[0].reason = Some("the checker said HIDDEN".into());
    results.submissions[0].record.attention = vec!["HIDDEN".into()];
    results.submissions[0].record.identical_group = Some(777);
    let view = StudentView::of_one(&results, &results.submissions[0]);
    let (whole, shown) = (written(|out| json(&results, out)), written(|out| json(&view, out)));
    for secret in ["HIDDEN", "\"hidden\"", "777", "input of secret", "letter_case"] {
        assert!(!shown.contains(secret), "{secret} in {shown}");
    }
    assert!(whole.contains("HIDDEN") && shown.contains("input of sample/1"));
    assert!(page(&view).contains("✗ secret/1   wrong answer\n"));
}

/// The two sides as an eye takes them: twins are one letter, and trailing blanks are nothing.
fn sides(mode: CompareMode, expected: &[u8], actual: &[u8], width: usize) -> Option<[String; 2]> {
    use unicode_normalization::UnicodeNormalization;
    let comparison = Comparison { mode, ..Comparison::default() };
    let mut rows = compare::difference(&comparison, expected, actual)?.mismatch?.rows.unpack();
    rows.retain(|row| !matches!(row, Row::Same { .. }));
    rows.truncate(1);
    let rows = diff_rows(&rows, width);
    Some([RowKind::Expected, RowKind::Actual].map(|kind| {
        let row = rows.iter().find(|row| row.kind == kind);
        let text: String = row.iter().flat_map(|row| &row.spans).map(|span| &*span.text).collect();
        let note = row.and_then(|row| row.note.as_deref()).unwrap_or_default();
        let notes = note.split("; ").filter(|note| !note.starts_with("byte "));
        (text.trim_end().to_string() + &notes.collect::<String>())
            .replace('а', "a")
            .nfkc()
            .collect()
    }))
}

#[test]
fn what_cannot_be_seen_is_spelt_out() {
    for (expected, actual, shown) in [
        ("ok\n", "ok", "no newline at the end"),
        ("ok\n", "ok  \n", "ok··"),
        ("ok\n", "ok\n\n", "empty line"),
        ("ok\n", "ok\r\n", r"ok\r"),
        ("a b\n", "a\u{a0}b\n", r"a\u{a0}b"),
        ("pass\n", "pаss\n", "U+0430"),
        ("é\n", "e\u{301}\n", r"e\u{301}"),
        ("a\tb\n", "a\\tb\n", r"a\\tb"),
    ] {
        let [_, yours] =
            sides(CompareMode::Exact, expected.as_bytes(), actual.as_bytes(), 60).unwrap();
        assert!(yours.contains(shown), "{yours}");
    }
}

fn tricky_text() -> impl Strategy<Value = Vec<u8>> {
    let texts = [
        "a", "а", "é", "e", "\u{301}", " ", "\u{a0}", "·", "…", "\t", "\\t", "\\", "\r", "\\r",
        "\n", "\u{200b}", "\\xff", "解", "##", "[", "\\x5b",
    ];
    let pieces: Vec<&[u8]> =
        texts.iter().map(|it| it.as_bytes()).chain([&b"\xff"[..], b"\xc3"]).collect();
    prop::collection::vec(prop::sample::select(pieces), 0..3).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_failure_never_shows_two_sides_that_look_the_same(
        mode in prop::sample::select(vec![CompareMode::Exact, CompareMode::Lines, CompareMode::Tokens]),
        column in prop::sample::select(vec![0, 0, 0, 24, 60, 480]),
        width in 30..100usize,
        [start, left, right, end] in [(); 4].map(|()| tricky_text()),
        tail in prop::sample::select(vec![0, 300]),
    ) {
        let (lead, tail) = (b"a ".repeat(column / 2), b"a".repeat(tail));
        let [expected, actual] = [left, right].map(|it| [&lead[..], &start, &it, &end, &tail].concat());
        if let Some([expected, actual]) = sides(mode, &expected, &actual, width) {
            prop_assert_ne!(expected, actual);
        }
    }
}
