//! One student's hand marks, and the score that they lead to.

use super::rubric::Rubric;
use crate::assignment::Scoring;
use crate::model::{Failure, ItemResult, Points, Status, SubmissionResult, Verdict, some_of};
use crate::store::fingerprint::Digest;

/// One row of a sheet.
pub struct FilledRow {
    /// One for each criterion.
    pub marks: Vec<Option<Points>>,
    pub comment: String,
}

#[derive(Debug, Clone)]
pub struct StudentMarks {
    /// For each criterion, the mark and the place that gives it.
    marks: Vec<Option<(Points, String)>>,
    comments: Vec<String>,
    /// The names of those that have a row for the student.
    pub sheets: Vec<String>,
    /// A hash of each row that holds a mark. It changes when a marker changes that row.
    pub rows: Vec<String>,
}

impl StudentMarks {
    pub(super) fn blank(rubric: &Rubric) -> Self {
        Self {
            marks: vec![None; rubric.0.len()],
            comments: Vec::new(),
            sheets: Vec::new(),
            rows: Vec::new(),
        }
    }

    /// An error says with which other row this one disagrees.
    pub(super) fn add_row(
        &mut self,
        rubric: &Rubric,
        sheet: String,
        place: &str,
        FilledRow { marks, comment }: FilledRow,
    ) -> Result<(), String> {
        if marks.iter().any(Option::is_some) {
            let mut hash = Digest::default();
            hash.value(Vec::from_iter(marks.iter().flatten())).bytes(&comment);
            self.rows.push(format!("{:.16}", hash.finish().to_hex()));
        }
        for ((known, mark), name) in self.marks.iter_mut().zip(marks).zip(rubric.names()) {
            let Some(mark) = mark else { continue };
            let (first, there) = known.get_or_insert_with(|| (mark.clone(), place.to_owned()));
            if *first != mark {
                let (here, first) = (mark.to_f64(), first.to_f64());
                return Err(format!(
                    "{name} is {here} here, but {first} in {there}; make them agree, or empty one"
                ));
            }
        }
        self.comments
            .extend((!comment.is_empty() && !self.comments.contains(&comment)).then_some(comment));
        self.sheets.extend((!self.sheets.contains(&sheet)).then_some(sheet));
        Ok(())
    }

    /// Scores `result` anew with these marks. While any is lacking, it has no score.
    pub fn apply(&self, rubric: &Rubric, scoring: &Scoring, result: &mut SubmissionResult) {
        result.record.sheets.clone_from(&self.sheets);
        if result.status == Status::Missing {
            let note = "has marks but no submission; to count them, set the score in overrides.csv";
            return result.record.attention.extend((!self.rows.is_empty()).then(|| note.into()));
        }
        let mut lacking = Vec::new();
        for (criterion, mark) in rubric.0.iter().zip(&self.marks) {
            match mark {
                Some((mark, _)) => enter(&mut result.cases[criterion.item], mark, &criterion.most),
                None => lacking.push(&criterion.name),
            }
        }
        result.record.comment = (!self.comments.is_empty()).then(|| self.comments.join("\n\n"));
        let (score, groups) = scoring.score_items(&result.cases);
        result.groups = groups;
        let Some(automatic) = result.score.take() else { return };
        if lacking.is_empty() {
            (result.record.hand_points, result.score) = (Some(&score - &automatic), Some(score));
        } else {
            result.status = Status::AwaitingMarks;
            result
                .reason
                .get_or_insert_with(|| format!("has no mark yet for {}", some_of(&lacking)));
        }
    }
}

fn enter(item: &mut ItemResult, mark: &Points, most: &Points) {
    if mark == most {
        item.verdict = Verdict::Passed;
        return;
    }
    let (share, reason) = (mark / most, format!("marked {mark} of {most}"));
    item.verdict = Verdict::WrongAnswer;
    item.failure = Some(Failure { reason, ..Failure::default() }.into());
    if !share.is_zero() {
        (item.partial, item.exact_partial) = (Some(share.to_f64()), Some(share.into()));
    }
}
