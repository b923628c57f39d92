//! What the last grading gave, so that the next can say whose score moved and why.

use super::{
    basis::{Basis, POINTS},
    marks::StudentMarks,
    out_folder::{HISTORY, OutFolder},
    student::Student,
};
use crate::model::{
    AdjustmentKind, Error, ItemKind, ItemResult, Move, Points, Result, Results, Status,
    SubmissionResult, Verdict, natural_order,
};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, fs, io::ErrorKind, path::Path};

const FORMAT: u32 = 1;
/// Stored in the place of a score, so it must stay as it is.
const FAULT: &str = "grader fault";
const AWAITING: &str = "awaiting marks";
const NAMES_SHOWN: usize = 3;

#[derive(Serialize, Deserialize)]
pub struct History {
    #[serde(rename = "format")]
    format: u32,
    #[serde(rename = "basis")]
    basis: Basis,
    #[serde(rename = "cases")]
    cases: Vec<String>,
    #[serde(rename = "max_score")]
    max_score: String,
    #[serde(rename = "students")]
    students: BTreeMap<String, Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// As it was shown; where there is none, why not.
    #[serde(rename = "score")]
    score: String,
    /// The exact share of the maximum before hand marks, penalties and overrides, and the files that earned it.
    #[serde(rename = "earned")]
    earned: Option<(String, Option<String>)>,
    #[serde(rename = "digest")]
    digest: Option<String>,
    /// A letter for each case: passed, failed or not judged.
    #[serde(rename = "marks")]
    marks: String,
    #[serde(rename = "adjustments")]
    adjustments: Vec<String>,
    /// For a repaired copy, the upload that it was first graded in place of.
    #[serde(rename = "repair_of")]
    repair_of: Option<String>,
    /// The digest of the student's own upload, where a repaired copy was graded.
    #[serde(rename = "upload", default, skip_serializing_if = "Option::is_none")]
    upload: Option<String>,
    #[serde(rename = "hand_points", default, skip_serializing_if = "Option::is_none")]
    hand_points: Option<String>,
    /// For the hash of each row of marks, the upload that its marker saw.
    #[serde(rename = "marked", default, skip_serializing_if = "BTreeMap::is_empty")]
    marked: BTreeMap<String, Option<String>>,
}

impl History {
    /// The last grading's in this folder. One that cannot be read only costs the list of moves,
    /// unless scores depend on it.
    pub fn last(out: &OutFolder, never_lower: bool) -> Result<Option<Self>> {
        let path = out.path(HISTORY);
        match Self::read(&path) {
            _ if out.ends_trials() => Ok(None),
            Err(cause) if never_lower && out.holds_a_grading() => Err(Error::in_file(
                &path,
                format!(
                    "{cause}, so --never-lower cannot know the last scores; restore it, or grade \
                     without the flag, which may lower them"
                ),
            )),
            history => Ok(history.ok()),
        }
    }

    fn read(path: &Path) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let bytes = fs::read(path).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => "is missing".to_owned(),
            _ => format!("cannot be read ({cause})"),
        })?;
        if serde_json::from_slice(&bytes).is_ok_and(|it: Version| it.format > FORMAT) {
            return Err("was written by a newer casemark".into());
        }
        let is_whole = |it: &Self| it.format == FORMAT && it.students.values().all(Entry::is_whole);
        serde_json::from_slice(&bytes).ok().filter(is_whole).ok_or("is damaged".into())
    }

    pub fn of(
        results: &Results,
        students: &[Student],
        marks: &[StudentMarks],
        basis: &Basis,
        earlier: Option<&Self>,
    ) -> Self {
        let most_automatic = &results.max_score - &results.rubric_points();
        let entry = |((result, student), marks): ((&SubmissionResult, &Student), &StudentMarks)| {
            let mut entry = Entry::of(result, &most_automatic);
            entry.upload.clone_from(&student.replaced);
            entry.repair_of =
                earlier.and_then(|it| it.repair_of(result)).or(student.replaced.as_ref()).cloned();
            // A grader fault in between must not make `--never-lower` forget.
            let before = earlier.and_then(|history| history.students.get(&result.id));
            entry.earned = entry.earned.or(before.and_then(|entry| entry.earned.clone()));
            let seen =
                |row: &String| before.and_then(|it| it.seen_by(row)).or(entry.upload()).cloned();
            entry.marked = marks.rows.iter().map(|row| (row.clone(), seen(row))).collect();
            (result.id.clone(), entry)
        };
        Self {
            format: FORMAT,
            basis: basis.clone(),
            cases: results.cases.iter().map(|case| case.name.to_string()).collect(),
            max_score: results.max_score.fraction(),
            students: results.submissions.iter().zip(students).zip(marks).map(entry).collect(),
        }
    }

    /// What these same files earned last time, out of today's `most_automatic`, with today's hand
    /// marks. So a marker can still correct a mark.
    pub fn earned(&self, result: &SubmissionResult, most_automatic: &Points) -> Option<Points> {
        let (share, digest) = self.students.get(&result.id)?.earned.as_ref()?;
        let by_hand = result.record.hand_points.clone().unwrap_or_default();
        let earned = &(&Points::from_fraction(share)? * most_automatic) + &by_hand;
        (*digest == result.record.digest).then_some(earned)
    }

    /// Whether the student has handed in again since any of these marks were given.
    pub fn are_marks_stale(
        &self,
        result: &SubmissionResult,
        student: &Student,
        marks: &StudentMarks,
    ) -> bool {
        let now = student.replaced.as_ref().or(result.record.digest.as_ref());
        let mut seen =
            marks.rows.iter().filter_map(|row| self.students.get(&result.id)?.seen_by(row));
        now.is_some_and(|now| seen.any(|then| then != now))
    }

    /// Whether the student has handed in again since this same repaired copy was first graded.
    pub fn is_repair_stale(&self, result: &SubmissionResult, student: &Student) -> bool {
        self.repair_of(result).zip(student.replaced.as_ref()).is_some_and(|(then, now)| then != now)
    }

    fn repair_of(&self, result: &SubmissionResult) -> Option<&String> {
        let entry = self.students.get(&result.id)?;
        entry.repair_of.as_ref().filter(|_| entry.digest == result.record.digest)
    }

    pub fn moves_since(&self, before: &Self) -> Vec<Move> {
        let mut ids: Vec<_> = self.students.keys().chain(before.students.keys()).collect();
        ids.sort_by(|a, b| natural_order(a, b));
        ids.dedup();
        let moves = ids.into_iter().filter_map(|id| {
            let (old, new) = (before.students.get(id), self.students.get(id));
            let why = match (old, new) {
                (Some(old), Some(new)) if old.score == new.score => return None,
                (Some(_), Some(new)) if new.score == FAULT => vec!["the grader failed".into()],
                (Some(old), Some(new)) => self.why(new, before, old),
                (None, _) => vec!["new in the class".into()],
                (_, None) => vec!["no longer in the class".into()],
            };
            let shown = |entry: Option<&Entry>| entry.map_or("-".into(), |it| it.score.clone());
            Some(Move { id: id.clone(), from: shown(old), to: shown(new), why })
        });
        moves.collect()
    }

    fn why(&self, new: &Entry, before: &Self, old: &Entry) -> Vec<String> {
        let mut why = Vec::new();
        if new.digest != old.digest {
            why.push("the submission changed".to_owned());
        }
        let mut earlier: BTreeMap<_, _> = before.cases.iter().zip(old.marks.chars()).collect();
        let mut changes = BTreeMap::<_, Vec<_>>::new();
        for (name, mark) in self.cases.iter().zip(new.marks.chars()) {
            let is_edited = self.basis.cases.get(name) != before.basis.cases.get(name);
            let change = match (earlier.remove(name), mark, is_edited) {
                (Some(was), ..) if was == mark => continue,
                (_, '-', _) => continue,
                (None, 'p', _) => "passes the new",
                (None, ..) => "fails the new",
                (_, 'p', true) => "now passes the edited",
                (_, _, true) => "now fails the edited",
                (_, 'p', _) => "now passes",
                _ => "now fails",
            };
            changes.entry(change).or_default().push(name.as_str());
        }
        let cases_came_or_went = self.cases != before.cases;
        if !earlier.is_empty() {
            changes.insert("no longer has", earlier.keys().map(|name| name.as_str()).collect());
        }
        why.extend(changes.iter().map(|(change, names)| format!("{change} {}", few(names))));
        if new.earned != old.earned || self.max_score != before.max_score {
            let settings = self.basis.changed_settings(&before.basis).into_iter();
            let settings = settings.filter(|name| !(cases_came_or_went && *name == POINTS));
            why.extend(settings.map(|name| format!("{name} changed")));
        }
        match (&old.hand_points, &new.hand_points) {
            (None, Some(_)) => why.push("the hand marks are in".into()),
            _ if new.score == AWAITING => why.push("a hand mark is lacking".into()),
            (Some(old), Some(new)) if old != new => {
                why.push(format!("the hand marks went from {old} to {new}"))
            }
            _ => {}
        }
        let only_in = |a: &'_ Entry, b: &Entry| -> Vec<String> {
            a.adjustments.iter().filter(|it| !b.adjustments.contains(it)).cloned().collect()
        };
        why.extend(only_in(new, old));
        why.extend(only_in(old, new).iter().map(|text| format!("no longer: {text}")));
        if why.is_empty() {
            why.push("the same files were built or judged differently".into());
        }
        why
    }
}

impl Entry {
    fn upload(&self) -> Option<&String> {
        self.upload.as_ref().or(self.digest.as_ref())
    }

    /// The upload that a row of marks is about. A row that is new was filled in from this grading.
    fn seen_by(&self, row: &str) -> Option<&String> {
        self.marked.get(row).map_or(self.upload(), Option::as_ref)
    }

    /// A score that no exception gave was earned, and then the share must be there to read.
    fn is_whole(&self) -> bool {
        match &self.earned {
            Some((share, _)) => Points::from_fraction(share).is_some(),
            None => self.score.parse::<f64>().is_err() || !self.adjustments.is_empty(),
        }
    }

    fn of(result: &SubmissionResult, most_automatic: &Points) -> Self {
        let record = &result.record;
        let raw = if record.adjustments.is_empty() { &result.score } else { &record.raw_score };
        let raised = record.adjustments.iter().filter(|it| it.kind == AdjustmentKind::NeverLower);
        let raised: Points = raised.map(|it| &it.points).sum();
        let raised = &raised - &record.hand_points.clone().unwrap_or_default();
        let mark = |item: &ItemResult| match item.verdict {
            _ if item.kind == ItemKind::Mark => '-',
            Verdict::Passed => 'p',
            Verdict::Skipped | Verdict::GraderFault => '-',
            _ => 'f',
        };
        let no_score = match result.status {
            Status::Missing => "missing",
            Status::AwaitingMarks => AWAITING,
            _ => FAULT,
        };
        let worded = record.adjustments.iter().map(|it| match it.kind {
            AdjustmentKind::Adjust => format!("{} ({})", it.text, it.points),
            _ => it.text.clone(),
        });
        Self {
            score: result.score.as_ref().map_or(no_score.into(), Points::to_string),
            earned: raw
                .as_ref()
                .map(|raw| ((&(raw + &raised) / most_automatic).fraction(), record.digest.clone())),
            digest: record.digest.clone(),
            marks: result.cases.iter().map(mark).collect(),
            adjustments: worded.collect(),
            repair_of: None,
            upload: None,
            hand_points: record.hand_points.as_ref().map(Points::to_string),
            marked: BTreeMap::new(),
        }
    }
}

fn few(names: &[&str]) -> String {
    let shown = names[..names.len().min(NAMES_SHOWN)].join(", ");
    match names.len() {
        1 => format!("case {shown}"),
        2..=NAMES_SHOWN => format!("cases {shown}"),
        all => format!("cases {shown} and {} more", all - NAMES_SHOWN),
    }
}
