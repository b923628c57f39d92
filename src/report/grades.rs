//! `grades.csv`: a row per student, safe to open in a spreadsheet.

use super::escape::visible;
use crate::model::{Points, Results, Status, spreadsheet_text};
use std::io::{self, Write};

pub fn grades_csv(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    let fixed = ["id", "status", "score", "max_score", "passed", "cases"].map(String::from);
    // The prefix keeps a group called `score` from hiding the score.
    let groups = results.groups.iter().map(|group| format!("group:{}", visible(&group.name)));
    table.write_record(fixed.into_iter().chain(groups).chain(["name".into(), "reason".into()]))?;
    let number = |points: Option<&Points>| points.map(Points::to_string).unwrap_or_default();
    for submission in &results.submissions {
        let status = serde_json::to_value(submission.status)?;
        let mut row = vec![
            spreadsheet_text(&submission.id),
            status.as_str().unwrap_or_default().into(),
            number(submission.score.as_ref()),
            results.max_score.to_string(),
            submission.tally().0.to_string(),
            submission.tally().1.to_string(),
        ];
        for group in &results.groups {
            let earned = submission.groups.iter().find(|it| it.name == group.name);
            let is_known = submission.score.is_some()
                || submission.status == Status::AwaitingMarks
                    && !results.awaits_marks(submission, &group.name);
            row.push(number(earned.filter(|_| is_known).map(|it| &it.score)));
        }
        row.push(spreadsheet_text(submission.record.name.as_deref().unwrap_or_default()));
        let reason = submission.reason.as_deref().and_then(|reason| reason.lines().next());
        row.push(spreadsheet_text(&visible(reason.unwrap_or_default())));
        table.write_record(row)?;
    }
    table.flush()
}
