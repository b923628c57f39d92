//! The outcome of a grading, in the shape of `results.json`. Fields are only ever added.

use super::{
    attention::{Concern, ReferenceFailure},
    diagnostic::{Diagnostic, Severity},
    error::{Error, Result},
    guess::Guess,
    hint::Hint,
    item::{ItemInfo, ItemKind, ItemResult, share_out},
    points::Points,
    protection::Protection,
    repair::Repair,
    text::Excerpt,
    verdict::Verdict,
};
use serde::{Deserialize, Serialize};
use std::{borrow::Cow, collections::HashMap};

pub const RESULTS_FORMAT: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Results {
    pub format: u32,
    pub assignment: String,
    pub max_score: Points,
    /// The points of a rubric that these results, and their `max_score`, leave out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub marked_by_hand: Option<Points>,
    /// False when the grading was interrupted.
    pub complete: bool,
    pub sandbox: Protection,
    pub groups: Vec<GroupInfo>,
    /// Each submission's `cases` are in this order.
    pub cases: Vec<ItemInfo>,
    pub submissions: Vec<SubmissionResult>,
    /// Only in a class's results; never in a student's view.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference_failure: Option<ReferenceFailure>,
    /// Only in a class's results; never in a student's view.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attention: Vec<Concern>,
}

impl Results {
    /// For a caller that has no use for the part that was graded before an interrupt.
    pub(crate) fn require_complete(self) -> Result<Self> {
        if self.complete { Ok(self) } else { Err(Error::Interrupted) }
    }

    /// Gives every item its part of its group's score.
    pub fn share_out_points(&mut self) {
        let mut members: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, item) in self.cases.iter().enumerate() {
            members.entry(&item.group).or_default().push(index);
        }
        for submission in &mut self.submissions {
            for group in &submission.groups {
                let members = members.get(&*group.name).map_or(&[][..], Vec::as_slice);
                share_out(&group.score, members, &mut submission.cases);
            }
        }
    }

    /// What the hand marks among its items are worth.
    pub fn rubric_points(&self) -> Points {
        let marks = self.cases.iter().filter(|it| it.kind == ItemKind::Mark);
        marks.flat_map(|it| Points::from_decimal(it.max_points.0)).collect::<Vec<_>>().iter().sum()
    }

    /// Whether a criterion of this group has no mark yet.
    pub fn awaits_marks(&self, submission: &SubmissionResult, group: &str) -> bool {
        self.marks_of(submission)
            .any(|(info, it)| info.group == group && it.verdict == Verdict::Skipped)
    }

    pub fn marks_of<'a>(
        &'a self,
        submission: &'a SubmissionResult,
    ) -> impl Iterator<Item = (&'a ItemInfo, &'a ItemResult)> {
        self.cases.iter().zip(&submission.cases).filter(|(info, _)| info.kind == ItemKind::Mark)
    }

    /// The result of a submission that gave nothing to run.
    pub fn not_run(&self, id: &str, status: Status, reason: String) -> SubmissionResult {
        let groups = self.groups.iter().map(|group| GroupScore {
            name: group.name.clone(),
            score: Points::zero(),
            passed: 0,
            total: self.cases.iter().filter(|case| case.group == group.name).count(),
            note: None,
        });
        SubmissionResult {
            id: id.to_owned(),
            status,
            score: (status == Status::NoProgram).then(Points::zero),
            reason: Some(reason),
            obstacle: (status == Status::NoProgram).then_some(Obstacle::NothingToRun),
            build: None,
            guesses: Vec::new(),
            parts: Vec::new(),
            groups: groups.collect(),
            cases: self.cases.iter().map(ItemResult::skipped).collect(),
            record: Record::default(),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GroupInfo {
    /// Empty for the cases that lie in no sub-folder.
    pub name: String,
    pub max_score: Points,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SubmissionResult {
    pub id: String,
    pub status: Status,
    /// `None` where no score can be given: never a silent zero.
    pub score: Option<Points>,
    /// Why the status is not `graded`, in plain words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What `reason` says, for `build_failed` and `no_program`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<Obstacle>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build: Option<BuildReport>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub guesses: Vec<Guess>,
    /// Where the assignment has several programs. The status is `graded` if that of any one is.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<PartResult>,
    pub groups: Vec<GroupScore>,
    /// Every item; all `skipped` where there was no program to run.
    pub cases: Vec<ItemResult>,
    #[serde(flatten)]
    pub record: Record,
}

/// One program of a submission. Its fields mean what those of the submission do.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PartResult {
    /// The `program` of its cases; `None` for those that name none.
    pub program: Option<String>,
    /// It is for the calls and unit tests with that `program`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub calls_functions: bool,
    pub status: Status,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<Obstacle>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build: Option<BuildReport>,
}

impl PartResult {
    pub fn build_hint(&self) -> Option<&Hint> {
        self.build.as_ref()?.hint.as_ref()
    }
}

impl SubmissionResult {
    /// Its parts, or else itself as its only one. A grader fault is about the whole.
    pub fn programs(&self) -> Cow<'_, [PartResult]> {
        if self.parts.is_empty() || self.status == Status::GraderFault {
            vec![self.as_part(None)].into()
        } else {
            self.parts.as_slice().into()
        }
    }

    /// How its program fared, which `awaiting_marks` does not say.
    pub fn program_status(&self) -> Status {
        match (self.status, self.obstacle, &self.build) {
            (Status::AwaitingMarks, None, _) => Status::Graded,
            (Status::AwaitingMarks, Some(_), Some(_)) => Status::BuildFailed,
            (Status::AwaitingMarks, Some(_), None) => Status::NoProgram,
            (status, ..) => status,
        }
    }

    /// Its items, less the hand marks.
    pub fn automatic(&self) -> impl Iterator<Item = &ItemResult> {
        self.cases.iter().filter(|it| it.kind != ItemKind::Mark)
    }

    /// How many of the [automatic](Self::automatic) items passed, and how many there are.
    pub fn tally(&self) -> (usize, usize) {
        let passed = self.automatic().filter(|it| it.verdict == Verdict::Passed);
        (passed.count(), self.automatic().count())
    }

    pub fn as_part(&self, program: Option<String>) -> PartResult {
        let (reason, build) = (self.reason.clone(), self.build.clone());
        let (status, obstacle) = (self.program_status(), self.obstacle);
        PartResult { program, calls_functions: false, status, reason, obstacle, build }
    }

    pub fn build_hint(&self) -> Option<&Hint> {
        self.build.as_ref()?.hint.as_ref()
    }

    /// What casemark chose for it, unless it earned everything all the same.
    pub fn guesses_to_show(&self) -> &[Guess] {
        let is_right = |it: &ItemResult| it.verdict == Verdict::Passed && it.partial.is_none();
        if self.automatic().all(is_right) { &[] } else { &self.guesses }
    }
}

/// What `grade` knows of a submission besides its runs. Elsewhere it is the default: empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The student's name, where the LMS gives one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The local time of the attempt that was graded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submitted: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// A hash of the files that were graded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// Files whose names were put back, as `Main-1.java -> Main.java`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub renamed: Vec<String>,
    /// What the hand marks added to the score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hand_points: Option<Points>,
    /// What the markers wrote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    /// The sheets of marks that have a row for this student; never in a student's view.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sheets: Vec<String>,
    /// What the items earned, where `adjustments` lead from it to the score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw_score: Option<Points>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub adjustments: Vec<Adjustment>,
    /// A number shared by submissions with the same sources; never in a student's view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identical_group: Option<usize>,
    /// What needs the staff's eye; never in a student's view.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attention: Vec<String>,
    /// What `grade --repair` proposes; never in a student's view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repair: Option<Repair>,
}

/// An exception that was applied, in words for the student.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    pub kind: AdjustmentKind,
    /// What it added to the score; negative for a penalty.
    pub points: Points,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AdjustmentKind {
    Repair,
    NeverLower,
    Extension,
    LatePenalty,
    Adjust,
    Override,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Graded,
    BuildFailed,
    NoProgram,
    Missing,
    GraderFault,
    /// Some criterion of the rubric has no mark yet.
    AwaitingMarks,
}

/// What kept a submission from running.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    /// It is empty, holds no source, cannot be opened, or is beyond a limit.
    NothingToRun,
    /// It is in a language that the assignment does not take.
    OtherLanguage,
    /// Several files could be the program, and none stands out.
    SeveralPrograms,
    /// Nothing in it has the name that `program` asks for.
    AbsentPart,
    NoMain,
    CompileError,
    /// The build was stopped at one of its limits.
    BuildLimit,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BuildReport {
    pub language: String,
    /// Time spent compiling; `None` where no compiler ran.
    pub wall_ms: Option<f64>,
    pub cached: bool,
    /// The compiler's errors and warnings.
    pub messages: Option<Excerpt>,
    /// What `messages` say, one by one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diagnostics: Vec<Diagnostic>,
    /// The cause of a failed build, where it is a known one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<Hint>,
}

impl BuildReport {
    pub fn first_error(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|it| it.severity == Severity::Error)
    }

    /// The lines of `messages`, from 0, at which something of this severity is said.
    pub fn lines_with(&self, severity: Severity) -> impl Iterator<Item = usize> {
        self.diagnostics.iter().filter(move |it| it.severity == severity).map(|it| it.message_line)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GroupScore {
    pub name: String,
    pub score: Points,
    pub passed: usize,
    pub total: usize,
    /// Why passed cases earned nothing: "needs every case of sample".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}
