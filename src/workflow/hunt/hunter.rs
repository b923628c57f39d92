//! Tries a program on one input. Searching and shrinking are built on that.

use super::{budget::Budget, supply::InputSupply};
use crate::assignment::Credit;
use crate::build::{Profile, Program};
use crate::grade::Judged;
use crate::model::{Error, Events, Example, Hint, Points, Result, Verdict};
use crate::project::Project;

pub struct Hunter<'a> {
    pub supply: &'a InputSupply<'a>,
    pub budget: Budget,
    pub profile: Profile,
    pub events: Events<'a>,
}

impl<'a> Hunter<'a> {
    pub fn brief(supply: &'a InputSupply<'a>, profile: Profile) -> Self {
        Self { supply, budget: Budget::BRIEF, profile, events: supply.grader.stages.events }
    }

    /// How `program` fails on `example`, if it does.
    pub(super) fn failure(&self, program: &Program, example: &Example) -> Result<Option<Judged>> {
        let judged = self.judge(program, example)?;
        Ok(self.falls_short(&judged, example)?.then_some(judged))
    }

    pub(super) fn falls_short(&self, judged: &Judged, example: &Example) -> Result<bool> {
        Ok(match &judged.credit {
            Credit::Full => false,
            Credit::Nothing => true,
            Credit::Share(share) => *share < Points::one(),
            // A new input has no points, so the measure of a checker's score is the reference's.
            Credit::Reported(score) if self.supply.grader.assignment.reference.is_some() => {
                match self
                    .judge(&*self.supply.grader.staff.reference(&self.supply.case)?, example)?
                    .credit
                {
                    Credit::Reported(best) => *score < best,
                    best => best == Credit::Full && judged.verdict != Verdict::Passed,
                }
            }
            Credit::Reported(score) => judged.verdict != Verdict::Passed && *score < Points::one(),
        })
    }

    pub(super) fn explain(
        &self,
        project: &Project,
        program: &Program,
        example: &Example,
        judged: &Judged,
    ) -> Option<Hint> {
        self.supply.grader.explainer().explain(project, program, &self.supply.task(example), judged)
    }

    pub(super) fn judge(&self, program: &Program, example: &Example) -> Result<Judged> {
        let judged = self.supply.grader.judge.judge(program, &self.supply.task(example))?;
        if judged.verdict != Verdict::GraderFault {
            return Ok(judged);
        }
        let failure = judged.failure.unwrap_or_default();
        let said = failure.staff_message.map(|it| format!("\n{it}")).unwrap_or_default();
        Err(Error::Fault(format!("on a generated input, {}{said}", failure.reason)))
    }
}

/// For steps that only refine what has been found, which an interrupt must not lose.
pub(super) fn unless_interrupted<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(Error::Interrupted) => Ok(None),
        other => other.map(Some),
    }
}
