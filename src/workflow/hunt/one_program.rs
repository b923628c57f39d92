//! One hunt from start to end: build, search, shrink, confirm, explain.

use super::{
    budget::Spending,
    hunter::{Hunter, unless_interrupted},
    search::search,
    shrink::{Symptom, Target, shrink},
    supply::Draw,
};
use crate::assignment::Credit;
use crate::build::{BuildFailure, Built, Program};
use crate::grade::{Judged, Submission, Work};
use crate::model::{
    Counterexample, Error, Event, Example, HUNT_FORMAT, Hunt, HuntStatus, Hunted, ProposedCase,
    Result, Shrinking, Verdict,
};
use crate::project::Project;
use crate::sandbox::interrupted;
use std::sync::Arc;

/// After an interrupt, what was found is returned all the same.
pub fn hunt(hunter: &Hunter, submission: &Submission) -> Result<Hunt> {
    let (id, work) = (&submission.id, submission.work_of(&hunter.supply.case.rules.program));
    let hunted = match work {
        Work::Project(project) => match build(hunter, id, project)? {
            Ok(program) => hunt_in(hunter, id, project, &program, &Spending::alone(hunter.budget))?,
            Err(unbuilt) => *unbuilt,
        },
        Work::NoProgram(_, reason) => Hunted::new(id, HuntStatus::NoProgram, Some(reason.clone())),
        Work::Missing => Hunted::new(id, HuntStatus::NoProgram, None),
        Work::Unreadable(error) => return Err(error.clone()),
    };
    Ok(conclude(hunter, vec![hunted], Vec::new()))
}

/// What a search without shrinking has found.
pub enum Tryout {
    /// It passed this many inputs.
    Passed(usize),
    Failed(Example),
}

pub fn try_out(hunter: &Hunter, submission: &Submission) -> Result<Tryout> {
    let (id, project) = (&submission.id, submission.project_of(&hunter.supply.case));
    let Some(Ok(program)) = project.map(|it| build(hunter, id, it)).transpose()? else {
        return Ok(Tryout::Passed(0));
    };
    let mut tally = Hunted::new(id, HuntStatus::NothingFound, None);
    let found = search(hunter, &program, &Spending::in_class(hunter.budget), &mut tally);
    (hunter.events)(Event::Done);
    let Some((draw, _)) = found? else { return Ok(Tryout::Passed(tally.runs)) };
    let example = hunter.supply.example_of(&draw)?;
    require_fair(hunter, &draw, example).map(|()| Tryout::Failed(example.clone()))
}

pub fn conclude(
    hunter: &Hunter,
    submissions: Vec<Hunted>,
    proposed_cases: Vec<ProposedCase>,
) -> Hunt {
    (hunter.events)(Event::Done);
    Hunt {
        format: HUNT_FORMAT,
        assignment: hunter.supply.grader.assignment.name.clone(),
        seed: hunter.supply.sequence.seed,
        complete: !interrupted(),
        submissions,
        proposed_cases,
    }
}

pub fn build(
    hunter: &Hunter,
    id: &str,
    project: &Project,
) -> Result<Result<Arc<Program>, Box<Hunted>>> {
    let unbuilt = match hunter.supply.grader.builder.build(project, hunter.profile)? {
        Built::Ready(program) => return Ok(Ok(program)),
        Built::NoProgram(_, reason) => Hunted::new(id, HuntStatus::NoProgram, Some(reason)),
        Built::Failed(BuildFailure { reason, report, .. }) => Hunted {
            build: Some(*report),
            ..Hunted::new(id, HuntStatus::BuildFailed, Some(reason))
        },
    };
    Ok(Err(Hunted { guesses: project.guesses().to_vec(), ..unbuilt }.into()))
}

pub fn hunt_in(
    hunter: &Hunter,
    id: &str,
    project: &Project,
    program: &Program,
    spending: &Spending,
) -> Result<Hunted> {
    let mut hunted = Hunted::new(id, HuntStatus::NothingFound, None);
    match search(hunter, program, spending, &mut hunted) {
        Ok(None) => {}
        Ok(Some((draw, judged))) => {
            hunted.counterexample = Some(counterexample(hunter, project, program, &draw, judged)?);
            hunted.status = HuntStatus::Counterexample;
            hunted.guesses = [project.guesses(), &program.guesses].concat();
        }
        Err(Error::Interrupted) => hunted.status = HuntStatus::Interrupted,
        Err(error) => return Err(error),
    }
    Ok(hunted)
}

fn counterexample(
    hunter: &Hunter,
    project: &Project,
    program: &Program,
    draw: &Draw,
    first: Judged,
) -> Result<Counterexample> {
    let original = hunter.supply.example_of(draw)?;
    unless_interrupted(require_fair(hunter, draw, original))?;
    let target = Target { program, symptom: Symptom::of(&first) };
    let (small, mut shrinking) = shrink(hunter, &[target], original, Some(draw.origin))?;
    let fails_again = |example: &Example| {
        let judged = unless_interrupted(hunter.failure(program, example))?.flatten();
        Ok(judged.filter(|judged| target.symptom.shows_in(judged)))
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
        hint: hunter.explain(project, program, &example, &judged),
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
fn require_fair(hunter: &Hunter, draw: &Draw, example: &Example) -> Result<()> {
    hunter.supply.require_steady_answer(example)?;
    let grader = hunter.supply.grader;
    if grader.assignment.is_compared(&hunter.supply.case) || grader.assignment.reference.is_none() {
        return Ok(());
    }
    let judged = hunter.judge(&*grader.staff.reference(&hunter.supply.case)?, example)?;
    if judged.verdict != Verdict::WrongAnswer || judged.credit != Credit::Nothing {
        return Ok(());
    }
    let said = judged.failure.and_then(|it| it.staff_message.or(it.message));
    let said = said.map(|words| format!(": {words}")).unwrap_or_default();
    Err(draw.blame(&format!("the reference's own answer is rejected{said}")))
}
