//! The ordinary gradings of a repair: of the submission before the search, and of each mended copy.

use crate::assignment::Suite;
use crate::build::Profile;
use crate::grade::{Options, Submission, Trials};
use crate::model::{Error, ItemResult, Location, Result, Status, SubmissionResult, Verdict};
use crate::project::{EditableFile, Original, Source};
use crate::sandbox::remove_tree;
use crate::workflow::hunt::{Hunter, InputSupply, Tryout, try_out};

pub struct Examiner<'a> {
    /// With its rules, and without its hand marks.
    pub suite: &'a Suite,
    pub trials: Trials<'a>,
    pub supply: Option<&'a InputSupply<'a>>,
    pub profile: Profile,
}

pub enum Examined {
    Passes,
    Fails(Fault),
    /// Why no edit can help.
    OutOfReach(String),
}

/// The first failure of a submission.
pub struct Fault {
    pub task: usize,
    pub is_time_out: bool,
    /// The line that a sanitizer has named.
    pub crash: Option<Location>,
}

/// What became of a find once it was made to the real files.
pub enum Confirmation {
    /// With the number of generated inputs that it passed too, and a rule that it still breaks.
    Passes {
        hunted_inputs: Option<usize>,
        broken_rule: Option<String>,
    },
    Fails(usize),
    /// The input is now the task with this index.
    FailsGenerated(usize),
    DoesNotBuild,
}

impl Examiner<'_> {
    pub fn examine(&self, submission: &Submission) -> Result<Examined> {
        let graded = self.grade(submission)?;
        let Some((task, item)) = self.first_failed_task(&graded) else {
            return Ok(broken_rule(&graded).map_or(Examined::Passes, |rule| {
                Examined::OutOfReach(format!(
                    "it passes the cases, and only breaks the rule {rule}"
                ))
            }));
        };
        let Some(project) = submission.project_of(self.trials.tasks[task].case) else {
            let reason = graded.programs().iter().find_map(|it| it.reason.clone());
            return Ok(Examined::OutOfReach(reason.unwrap_or("there is no program".into())));
        };
        if EditableFile::all_of(project, &self.trials.grader.builder.resolver.languages).is_empty()
        {
            let reason = "only C, C++, Python and Java sources of up to 100 kB are edited";
            return Ok(Examined::OutOfReach(reason.into()));
        }
        let crash = self.crash_line(submission, item)?;
        Ok(Examined::Fails(Fault { task, is_time_out: item.verdict == Verdict::TimeLimit, crash }))
    }

    pub fn confirm(&mut self, id: &str, copy: &Original) -> Result<Confirmation> {
        let grader = self.trials.grader;
        let folder = grader.runner.sandbox.private_dir()?;
        let path = copy.write_into(&folder.join("copy"))?;
        let submission = grader.resolve(id, &Source::Path(path));
        remove_tree(&folder).ok();
        let graded = match self.grade(&submission) {
            // The copy may be what a checker or the machine cannot cope with.
            Err(Error::Fault(_)) => return Ok(Confirmation::DoesNotBuild),
            graded => graded?,
        };
        if graded.programs().iter().any(|it| it.status == Status::BuildFailed) {
            return Ok(Confirmation::DoesNotBuild);
        } else if let Some((task, _)) = self.first_failed_task(&graded) {
            return Ok(Confirmation::Fails(task));
        }
        let passes = |hunted_inputs| Confirmation::Passes {
            hunted_inputs,
            broken_rule: broken_rule(&graded),
        };
        let Some(supply) = self.supply else { return Ok(passes(None)) };
        Ok(match try_out(&Hunter::brief(supply, self.profile), &submission)? {
            Tryout::Passed(inputs) => passes(Some(inputs).filter(|it| *it > 0)),
            Tryout::Failed(example) => {
                self.trials.tasks.push(supply.task(&example));
                Confirmation::FailsGenerated(self.trials.tasks.len() - 1)
            }
        })
    }

    /// Where a sanitizer places the crash of `item`, if the program itself has named no line.
    fn crash_line(&self, submission: &Submission, item: &ItemResult) -> Result<Option<Location>> {
        let is_placed = item.hint.as_ref().is_some_and(|it| it.location.is_some());
        if item.verdict != Verdict::Crashed || is_placed {
            return Ok(None);
        }
        let (case, alone) =
            (self.suite.only_where(|it| it.name == item.name), std::slice::from_ref(submission));
        let results = self.trials.grader.grade(&case, alone, &Options::default())?;
        let mut cases = results.submissions.into_iter().flat_map(|it| it.cases);
        Ok(cases.find_map(|it| it.hint?.location))
    }

    /// Up to the first failure.
    fn grade(&self, submission: &Submission) -> Result<SubmissionResult> {
        let options = Options {
            fail_fast: true,
            verdicts_only: true,
            profile: self.profile,
            ..Options::default()
        };
        let submissions = std::slice::from_ref(submission);
        let mut results = self.trials.grader.grade(self.suite, submissions, &options)?;
        match results.submissions.pop().filter(|_| results.complete).ok_or(Error::Interrupted)? {
            SubmissionResult { status: Status::GraderFault, reason, .. } => {
                Err(Error::Fault(reason.unwrap_or_default()))
            }
            graded => Ok(graded),
        }
    }

    /// A skipped case counts only where none failed, as when the program did not build.
    fn first_failed_task<'g>(
        &self,
        graded: &'g SubmissionResult,
    ) -> Option<(usize, &'g ItemResult)> {
        let failed = graded.cases.iter().filter(|it| it.kind.is_run() && it.share() < 1.0);
        let first = failed.min_by_key(|it| it.verdict == Verdict::Skipped)?;
        Some((self.trials.tasks.iter().position(|it| it.case.name == first.name)?, first))
    }
}

/// For a submission that has passed all its runs.
fn broken_rule(graded: &SubmissionResult) -> Option<String> {
    graded.cases.iter().find(|it| it.share() < 1.0).map(|it| it.name.to_string())
}
