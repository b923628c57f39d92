//! How far a run is from passing, so that an edit that mends half of a fault can be told.

use super::clues::differences;
use crate::grade::{Judged, has_passed};
use crate::language::edits::text_tokens;
use crate::model::Verdict;

/// 0 for a pass, from 1 to 1.5 for a wrong answer, and more for anything else.
pub fn distance(judged: &Judged) -> f64 {
    if has_passed(judged) {
        return 0.0;
    } else if judged.verdict != Verdict::WrongAnswer || judged.crash.is_some() {
        // A crash on a later line may be the second fault.
        let line = judged.crash.as_ref().and_then(|it| it.location.as_ref()).map(|it| it.line);
        return 1.75 + 0.01 / (1 + line.unwrap_or(0)) as f64;
    }
    1.0 + share_wrong(judged).clamp(0.0, 1.0) / 2.0
}

/// Mostly how early the output first goes wrong, and then how unlike the text is there.
fn share_wrong(judged: &Judged) -> f64 {
    let Some(failure) = &judged.failure else { return 1.0 };
    let unlike = differences(failure).map_or(1.0, |(expected, printed)| {
        let (expected, printed) = (text_tokens(&expected), text_tokens(&printed));
        let steps = strsim::generic_levenshtein(&expected, &printed) as f64;
        // Printing nothing must not pass for being close.
        let lacking = expected.len().saturating_sub(printed.len()) as f64;
        1.0 - 4.0 / (4.0 + steps + lacking)
    });
    let right = match (&failure.mismatch, &failure.session) {
        (Some(it), _) => it.line.saturating_sub(1) as f64 / (it.expected_lines + 1) as f64,
        (_, Some(it)) => 1.0 - 1.0 / (1 + it.skipped + it.differs_at.unwrap_or(0)) as f64,
        _ => 0.0,
    };
    (1.0 - right) * (1.0 + unlike) / 2.0
}
