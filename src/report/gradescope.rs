//! Gradescope's `results.json`: one test for each case, with points that add up to the score.

use super::{
    escape::visible,
    failure::{failure_text, guess_lines, obstacle_lines, unrun},
    style::Style,
    words::{by_hand, count, group_label, how_many},
};
use crate::model::{ItemInfo, Points, Results, Status, StudentView, SubmissionResult, Verdict};
use serde::Serialize;
use serde_json::json;
use std::{
    collections::HashMap,
    io::{self, Write},
    time::Duration,
};

/// Gradescope states no limit, but its page must stay usable. These keep the file under 1 MB.
const MOST_TESTS: usize = 1000;
const TEST_OUTPUT_BYTES: usize = 16_000;
const ALL_OUTPUT_BYTES: usize = 250_000;

const NOT_A_GRADE: &str = "This is not your grade: the grader failed, through no fault of yours. \
                           Submit again, and tell the course staff if it happens again.";

/// When students see a test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    Visible,
    AfterDueDate,
    AfterPublished,
    Hidden,
}

#[derive(Serialize)]
struct Test {
    name: String,
    name_format: &'static str,
    score: Points,
    max_score: Points,
    status: &'static str,
    output: String,
    output_format: &'static str,
    visibility: Visibility,
}

/// For the one submission of `results`. `secret` is when secret cases' verdicts are shown.
pub fn gradescope(
    results: &Results,
    secret: Visibility,
    elapsed: Duration,
    out: &mut dyn Write,
) -> io::Result<()> {
    let view = StudentView::of_all(results);
    // Only points are taken from the whole results; every word comes from the view.
    let (Some(whole), Some(shown)) = (results.submissions.first(), view.submissions.first()) else {
        return gradescope_fault(out);
    };
    let score = whole.groups.iter().map(|group| &group.score).sum::<Points>().rounded();
    let in_cents = |part: fn(f64, f64) -> f64, total: &Points| {
        let parts =
            whole.cases.iter().map(|it| part(it.points.unwrap_or_default().0, it.max_points.0));
        apportion(parts.flat_map(Points::from_decimal).collect::<Vec<_>>().iter(), total)
    };
    let earned = in_cents(|points, _| points, &score);
    let lost =
        in_cents(|points, most| (most - points).max(0.0), &(&results.max_score.rounded() - &score));
    let visibility = |is_secret| if is_secret { secret } else { Visibility::Visible };

    let mut room = ALL_OUTPUT_BYTES;
    let mut tests = Vec::new();
    for members in rows(&view) {
        let (first, info) = (members[0], &view.cases[members[0]]);
        let passed = |case: &&usize| {
            whole.cases[**case].verdict == Verdict::Passed && whole.cases[**case].partial.is_none()
        };
        let passes = members.iter().filter(passed).count();
        let (name, mut output) = match members.len() {
            1 => (visible(&*info.name), case_words(&view, shown, first, secret)),
            all => (group_label(&info.group), format!("{passes} of {all} passed")),
        };
        cut(&mut output, room.clamp(100, TEST_OUTPUT_BYTES));
        room = room.saturating_sub(output.len());
        let score: Points = members.iter().map(|&case| &earned[case]).sum();
        tests.push(Test {
            name,
            name_format: "text",
            max_score: &score + &members.iter().map(|&case| &lost[case]).sum(),
            score,
            status: if passes == members.len() { "passed" } else { "failed" },
            output,
            output_format: "text",
            visibility: visibility(is_withheld(info)),
        });
    }
    let status = match ran_out_of_time(results, whole) {
        true => json!("out_of_time"),
        false => json!(whole.status),
    };
    let document = json!({
        "score": score,
        "execution_time": elapsed.as_secs_f64().ceil() as u64,
        "output": overview(&view, shown, secret),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": { "format": 1, "status": status, "sandbox": results.sandbox },
        "tests": tests,
    });
    writeln!(out, "{document}")
}

/// For when grading could not begin. The cause may quote a secret, so it is left to the staff's log.
pub fn gradescope_fault(out: &mut dyn Write) -> io::Result<()> {
    let document = json!({
        "score": 0,
        "output": NOT_A_GRADE,
        "output_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": { "format": 1, "status": "grader_fault" },
        "tests": [],
    });
    writeln!(out, "{document}")
}

/// Whether students see its verdict only when they see those of the secret cases.
fn is_withheld(item: &ItemInfo) -> bool {
    item.secret || item.follows_secret
}

/// The cases of each test: one, or where that would be too many, a group's open or secret ones.
fn rows(results: &Results) -> Vec<Vec<usize>> {
    let cases = &results.cases;
    if cases.len() <= MOST_TESTS {
        return (0..cases.len()).map(|case| vec![case]).collect();
    }
    let (mut rows, mut places) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for (index, case) in cases.iter().enumerate() {
        let place = *places.entry((&case.group, is_withheld(case))).or_insert_with(|| {
            rows.push(Vec::new());
            rows.len() - 1
        });
        rows[place].push(index);
    }
    rows
}

/// Rounds each to two decimals so that they add up to `total`. A zero stays zero.
fn apportion<'a>(exact: impl Iterator<Item = &'a Points>, total: &Points) -> Vec<Points> {
    let exact: Vec<&Points> = exact.collect();
    let last = exact.iter().rposition(|points| !points.is_zero());
    let (mut sum, mut given) = (Points::zero(), Points::zero());
    let rounded = exact.iter().enumerate().map(|(index, points)| {
        sum = &sum + points;
        let due =
            if Some(index) >= last { total.clone() } else { sum.rounded().min(total.clone()) };
        &due - &std::mem::replace(&mut given, due.clone())
    });
    rounded.collect()
}

fn ran_out_of_time(results: &Results, submission: &SubmissionResult) -> bool {
    !results.complete && how_many(&submission.cases, Verdict::GraderFault) == 0
}

fn case_words(
    view: &Results,
    shown: &SubmissionResult,
    index: usize,
    secret: Visibility,
) -> String {
    let (info, case) = (&view.cases[index], &shown.cases[index]);
    match case.verdict {
        Verdict::Skipped if case.cut_short => case.verdict_words().into(),
        Verdict::Skipped if !view.complete => "not run: the time for grading ran out".into(),
        Verdict::Skipped => "not run: see the message above".into(),
        Verdict::GraderFault => "not judged: the grader failed, through no fault of yours".into(),
        Verdict::Passed if case.failure.is_none() => {
            // Why an open case earned nothing may tell how the secret ones went.
            let may_tell = is_withheld(info)
                || secret == Visibility::Visible
                || view.cases.iter().all(|case| !case.secret);
            let group = shown.groups.iter().find(|group| group.name == info.group);
            match group.and_then(|group| group.note.as_ref()).filter(|_| may_tell) {
                Some(note) => {
                    format!("passed, but {}: {}", group_label(&info.group), visible(note))
                }
                None => "passed".into(),
            }
        }
        _ if info.secret => case.verdict_words().into(),
        _ => failure_text(info, case),
    }
}

/// Students see this at once, so it counts secret cases only if those are shown at once too.
fn overview(view: &Results, shown: &SubmissionResult, secret: Visibility) -> String {
    let mut lines = Vec::new();
    let skipped = how_many(&shown.cases, Verdict::Skipped);
    if ran_out_of_time(view, shown) && skipped == 0 {
        lines.push("The time for grading ran out before slow cases had a second try.".into());
    } else if ran_out_of_time(view, shown) {
        lines.push(format!(
            "The time for grading ran out, with {} not run. A case that was not run earns nothing \
             here. If your program is not slow or stuck, tell the course staff.",
            count(skipped, "case")
        ));
    } else if shown.status == Status::GraderFault {
        lines.push(NOT_A_GRADE.into());
    } else {
        lines.extend(unrun(shown).iter().flat_map(obstacle_lines));
    }
    let cases = view.cases.iter().zip(&shown.cases);
    let open: Vec<_> =
        cases.filter(|(info, _)| !is_withheld(info) || secret == Visibility::Visible).collect();
    if shown.status == Status::Graded && !open.is_empty() {
        let passed = open.iter().filter(|(_, case)| case.verdict == Verdict::Passed).count();
        lines.push(format!("{passed} of {} passed.", count(open.len(), "visible case")));
    }
    let withheld = count(view.cases.len() - open.len(), "secret case");
    lines.extend(match secret {
        _ if open.len() == view.cases.len() => None,
        Visibility::AfterDueDate => Some(format!("Shown after the due date: {withheld}.")),
        Visibility::AfterPublished => Some(format!("Shown once grades are published: {withheld}.")),
        Visibility::Hidden | Visibility::Visible => Some(format!("Not shown: {withheld}.")),
    });
    lines.extend(by_hand(view).map(|words| words + "."));
    // Whether the guesses are shown must not tell how the withheld cases went.
    let guesses =
        if open.len() < view.cases.len() { &shown.guesses } else { shown.guesses_to_show() };
    lines.splice(..0, guess_lines(guesses, Style::PLAIN));
    let mut text = lines.join("\n");
    cut(&mut text, TEST_OUTPUT_BYTES);
    text
}

fn cut(text: &mut String, most: usize) {
    if text.len() > most {
        text.truncate(text.floor_char_boundary(most));
        text.push('…');
    }
}

#[cfg(test)]
mod tests {
    use super::{Points, apportion};
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), cases: 64, ..Default::default() })]

        #[test]
        fn rounded_points_add_up_and_stay_within_a_cent(parts in vec((0..9usize, 1..400usize), 1..40)) {
            let exact: Vec<_> = parts.iter().map(|&(a, b)| &Points::whole(a) / &Points::whole(b)).collect();
            let total = exact.iter().sum::<Points>().rounded();
            let rounded = apportion(exact.iter(), &total);
            prop_assert_eq!(rounded.iter().sum::<Points>(), total);
            for (exact, rounded) in exact.iter().zip(&rounded) {
                prop_assert!((exact - rounded).to_f64().abs() <= 0.01 && *rounded >= Points::zero());
                prop_assert!(*rounded == rounded.rounded() && (!exact.is_zero() || rounded.is_zero()));
            }
        }
    }
}
