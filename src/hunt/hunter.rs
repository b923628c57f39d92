//! One hunt from start to end: build, search, shrink, confirm, explain.

use super::{
    Budget, Supply,
    budget::Meter,
    shrink::{Quarry, Symptom},
    supply::Draw,
};
use crate::assignment::{Credit, Judge};
use crate::grade::{Event, Judged, Task, is_crash, is_mystery};
use crate::model::{
    Counterexample, Error, Example, HUNT_FORMAT, Hint, Hunt, HuntStatus, Hunted, Points,
    ProposedCase, Result, Shrinking, Verdict,
};
use crate::program::{Built, Program, Role, Source};
use crate::sandbox::interrupted;

pub struct Hunter<'a> {
    pub supply: &'a Supply<'a>,
    pub budget: Budget,
    /// Builds C and C++ with sanitizers.
    pub sanitize: bool,
    pub events: &'a (dyn Fn(Event) + Sync),
}

impl Hunter<'_> {
    /// After an interrupt, what was found is returned all the same.
    pub fn hunt(&self, id: &str, source: &Source) -> Result<Hunt> {
        let hunted = match self.build(id, source)? {
            Ok(program) => self.pursue(id, source, &program, &Meter::alone(self.budget))?,
            Err(unbuilt) => *unbuilt,
        };
        Ok(self.conclude(vec![hunted], Vec::new()))
    }

    pub(super) fn conclude(
        &self,
        submissions: Vec<Hunted>,
        proposed_cases: Vec<ProposedCase>,
    ) -> Hunt {
        (self.events)(Event::Done);
        Hunt {
            format: HUNT_FORMAT,
            assignment: self.supply.grader.assignment.name.clone(),
            seed: self.supply.sequence.seed,
            complete: !interrupted(),
            submissions,
            proposed_cases,
        }
    }

    pub(super) fn build(&self, id: &str, source: &Source) -> Result<Result<Program, Box<Hunted>>> {
        let role = if self.sanitize { Role::Sanitized } else { Role::Student };
        let unbuilt = match self.supply.grader.builder.build(source, role)? {
            Built::Ready(program) => return Ok(Ok(program)),
            Built::NoProgram(reason) => Hunted::new(id, HuntStatus::NoProgram, Some(reason)),
            Built::Failed { reason, report, .. } => Hunted {
                build: Some(report),
                ..Hunted::new(id, HuntStatus::BuildFailed, Some(reason))
            },
        };
        Ok(Err(unbuilt.into()))
    }

    pub(super) fn pursue(
        &self,
        id: &str,
        source: &Source,
        program: &Program,
        meter: &Meter,
    ) -> Result<Hunted> {
        let mut hunted = Hunted::new(id, HuntStatus::NothingFound, None);
        match self.search(program, meter, &mut hunted) {
            Ok(None) => {}
            Ok(Some((draw, judged))) => {
                hunted.counterexample = Some(self.corner(source, program, &draw, judged)?);
                hunted.status = HuntStatus::Counterexample;
            }
            Err(Error::Interrupted) => hunted.status = HuntStatus::Interrupted,
            Err(error) => return Err(error),
        }
        Ok(hunted)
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
                match self.judge(self.supply.grader.reference()?, example)?.credit {
                    Credit::Reported(best) => *score < best,
                    best => best == Credit::Full && judged.verdict != Verdict::Passed,
                }
            }
            Credit::Reported(score) => judged.verdict != Verdict::Passed && *score < Points::one(),
        })
    }

    pub(super) fn judge(&self, program: &Program, example: &Example) -> Result<Judged> {
        let expected = example.expected.clone().unwrap_or_default();
        let task = Task::new(&self.supply.case, example.input.0.clone(), expected.0);
        let judged = self.supply.grader.judge(program, &task)?;
        if judged.verdict != Verdict::GraderFault {
            return Ok(judged);
        }
        let failure = judged.failure.unwrap_or_default();
        let said = failure.staff_message.map(|it| format!("\n{it}")).unwrap_or_default();
        Err(Error::Fault(format!("on a generated input, {}{said}", failure.reason)))
    }

    fn corner(
        &self,
        source: &Source,
        program: &Program,
        draw: &Draw,
        first: Judged,
    ) -> Result<Counterexample> {
        let original = self.supply.example_of(draw)?;
        unless_interrupted(self.require_fair(draw, original))?;
        let quarry = Quarry { program, symptom: Symptom::of(&first) };
        let (small, mut shrinking) = self.shrink(&[quarry], original, Some(draw.origin))?;
        let fails_again = |example: &Example| {
            let judged = unless_interrupted(self.failure(program, example))?.flatten();
            Ok(judged.filter(|judged| quarry.symptom.shows_in(judged)))
        };
        // A time-out has had its second run already.
        let is_confirmed = first.verdict == Verdict::TimeLimit && small == *original;
        let (example, judged, repeatable) = if is_confirmed {
            (small, first, true)
        } else if let Some(judged) = fails_again(&small)? {
            (small, judged, true)
        } else {
            shrinking = Shrinking::CutShort;
            (original.clone(), first, interrupted() || fails_again(original)?.is_some())
        };
        Ok(Counterexample {
            hint: self.explain(source, program, &example, &judged),
            example,
            verdict: judged.verdict,
            failure: judged.failure,
            original: draw.origin,
            shrinking,
            repeatable,
            saved: None,
        })
    }

    /// No program is blamed for an input that the reference would fail too.
    fn require_fair(&self, draw: &Draw, example: &Example) -> Result<()> {
        self.supply.require_steady_answer(example)?;
        let grader = self.supply.grader;
        if matches!(grader.assignment.judge, Judge::Compare)
            || grader.assignment.reference.is_none()
        {
            return Ok(());
        }
        let judged = self.judge(grader.reference()?, example)?;
        if judged.verdict != Verdict::WrongAnswer || judged.credit != Credit::Nothing {
            return Ok(());
        }
        let said = judged.failure.and_then(|it| it.staff_message.or(it.message));
        let said = said.map(|words| format!(": {words}")).unwrap_or_default();
        Err(draw.blame(&format!("the reference's own answer is rejected{said}")))
    }

    pub(super) fn explain(
        &self,
        source: &Source,
        program: &Program,
        example: &Example,
        judged: &Judged,
    ) -> Option<Hint> {
        let from_sanitizers = || {
            let checked = self.supply.grader.build_for_diagnosis(source)?;
            self.judge(&checked, example).ok()?.hint.filter(is_crash)
        };
        let is_wanted = is_mystery(judged.verdict, judged.hint.as_ref()) && program.can_sanitize();
        let found = is_wanted.then(from_sanitizers).flatten();
        let may_be_warned_of = matches!(judged.verdict, Verdict::WrongAnswer | Verdict::Crashed);
        let warning = || program.telling_warning().filter(|_| may_be_warned_of);
        found.or_else(|| judged.hint.clone()).or_else(warning)
    }
}

/// For steps that only refine what has been found, which an interrupt must not lose.
pub(super) fn unless_interrupted<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(Error::Interrupted) => Ok(None),
        other => other.map(Some),
    }
}
