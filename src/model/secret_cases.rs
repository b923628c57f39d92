//! Results for the staff, less what would give a secret case away.

use super::{
    repair::{EditKind, Repair},
    results::Results,
    student_view::StudentView,
    verdict::Verdict,
};

/// Each secret case is as a student sees it: its name, worth and verdict. All else stays.
pub fn hide_secret_cases(results: &Results) -> Results {
    let (mut shown, view) = (results.clone(), StudentView::of_all(results));
    let secret: Vec<usize> =
        (0..results.cases.len()).filter(|&case| results.cases[case].secret).collect();
    for &case in &secret {
        shown.cases[case] = view.cases[case].clone();
    }
    for (submission, seen) in shown.submissions.iter_mut().zip(&view.submissions) {
        for (&case, seen) in secret.iter().filter_map(|it| Some((it, seen.cases.get(*it)?))) {
            submission.cases[case] = seen.clone();
        }
        // The reason for a fault quotes what a checker said of the first case that had one.
        let first_fault = submission.cases.iter().position(|it| it.verdict == Verdict::GraderFault);
        if let Some(case) = first_fault.filter(|case| secret.contains(case)) {
            let name = &results.cases[case].name;
            submission.reason = Some(format!("on {name}: the grader failed on a secret case"));
        }
        // A label is rewritten from the expected outputs.
        let has_label = |it: &mut Repair| it.edits.iter().any(|it| it.kind == EditKind::Label);
        submission.record.repair.take_if(|it| !secret.is_empty() && has_label(it));
        submission.parts.clone_from(&seen.parts);
    }
    shown
}
