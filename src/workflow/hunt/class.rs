//! Hunts in a whole class, and proposes the cases that its assignment lacks.

use super::{
    budget::{Spending, USUAL_RUNS},
    cover::{Set, fewest},
    hunter::{Hunter, unless_interrupted},
    one_program::{build, conclude, hunt_in},
    shrink::{Symptom, Target, shrink},
    supply::Cursor,
};
use crate::assignment::Suite;
use crate::build::Program;
use crate::grade::{Judged, Options, Submission, Work};
use crate::model::{
    Counterexample, Error, Example, Hunt, HuntStatus, Hunted, ProposedCase, Result, Shrinking,
    Status, Verdict,
};
use crate::project::Project;
use crate::sandbox::interrupted;
use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

/// A program that times out this often is run on no more of the generated inputs.
const MOST_TIME_OUTS: usize = 3;

/// A program with full marks. Students who handed in the same one share it.
struct FullMarks<'a> {
    project: &'a Project,
    program: Arc<Program>,
    /// Indices into the class.
    owners: Vec<usize>,
    hunted: Hunted,
}

/// An input, and how each tested that fails it does so.
struct CatchingInput {
    example: Example,
    caught: BTreeMap<usize, Symptom>,
}

/// After an interrupt, what was found is returned all the same.
pub fn hunt_class(hunter: &Hunter, suite: &Suite, class: &[Submission]) -> Result<Hunt> {
    let (mut all, mut programs) = grade_class(hunter, suite, class)?;
    for tested in programs.iter_mut().take_while(|_| !interrupted()) {
        let FullMarks { project, program, hunted, .. } = tested;
        *hunted =
            match hunt_in(hunter, &hunted.id, project, program, &Spending::in_class(hunter.budget))
            {
                Err(Error::Fault(cause)) => {
                    Hunted::new(&hunted.id, HuntStatus::GraderFault, Some(cause))
                }
                outcome => outcome?,
            };
    }
    let inputs = unless_interrupted(propose(hunter, &mut programs))?.unwrap_or_default();
    for tested in &programs {
        for &owner in &tested.owners {
            all[owner] = Hunted { id: class[owner].id.clone(), ..tested.hunted.clone() };
        }
    }
    let proposal = |catching: CatchingInput| {
        let owners: Set =
            catching.caught.keys().flat_map(|&at| &programs[at].owners).copied().collect();
        let catches = owners.into_iter().map(|owner| class[owner].id.clone()).collect();
        ProposedCase { example: catching.example, catches, saved: None }
    };
    Ok(conclude(hunter, all, inputs.into_iter().map(proposal).collect()))
}

/// Grades the class: a result for everyone, and the programs that are still to be hunted in.
fn grade_class<'e>(
    hunter: &Hunter,
    suite: &Suite,
    class: &'e [Submission],
) -> Result<(Vec<Hunted>, Vec<FullMarks<'e>>)> {
    let grader = hunter.supply.grader;
    let options = Options { verdicts_only: true, ..Options::default() };
    let results = grader.grade(suite, class, &options)?.require_complete()?;
    let (mut all, mut full_marks) = (Vec::new(), Vec::new());
    for (index, (submission, graded)) in class.iter().zip(&results.submissions).enumerate() {
        let status = match (graded.status, submission.work_of(&hunter.supply.case.rules.program)) {
            (Status::Graded, Work::Project(project))
                if graded.score.as_ref() >= Some(&results.max_score) =>
            {
                full_marks.push((index, project));
                HuntStatus::Interrupted
            }
            (Status::Graded | Status::AwaitingMarks, _) => HuntStatus::NotFullMarks,
            (Status::BuildFailed, _) => HuntStatus::BuildFailed,
            (Status::NoProgram | Status::Missing, _) => HuntStatus::NoProgram,
            (Status::GraderFault, _) => HuntStatus::GraderFault,
        };
        all.push(Hunted::new(&submission.id, status, graded.reason.clone()));
    }
    let builds = grader
        .stages
        .run("Building", &full_marks, |&(index, project)| build(hunter, &class[index].id, project));
    let mut programs: Vec<FullMarks> = Vec::new();
    for ((index, project), built) in full_marks.into_iter().zip(builds) {
        match built? {
            Ok(program) => {
                match programs.iter_mut().find(|it| it.program.identity == program.identity) {
                    Some(twin) => twin.owners.push(index),
                    None => programs.push(FullMarks {
                        project,
                        program,
                        owners: vec![index],
                        hunted: all[index].clone(),
                    }),
                }
            }
            Err(unbuilt) => all[index] = *unbuilt,
        }
    }
    Ok((all, programs))
}

/// A minimal counterexample catches one mistake and a larger input may catch several, so the
/// choice is made among both. Each that is chosen is shrunk as far as its catch allows.
fn propose(hunter: &Hunter, programs: &mut [FullMarks]) -> Result<Vec<CatchingInput>> {
    let mut inputs = try_on_everyone(hunter, programs)?;
    let choose = |inputs: &[CatchingInput]| {
        fewest(
            &inputs
                .iter()
                .map(|catching| catching.caught.keys().copied().collect())
                .collect::<Vec<_>>(),
        )
    };
    let minimal = inputs.len();
    let mut chosen = choose(&inputs);
    if chosen.len() > 1 {
        inputs.extend(generated_inputs(hunter, programs)?);
        chosen = Some(choose(&inputs)).filter(|it| it.len() < chosen.len()).unwrap_or(chosen);
    }
    let is_chosen = |(at, _): &(usize, CatchingInput)| chosen.contains(at);
    let finish = |(at, catching)| {
        if at < minimal { Ok(catching) } else { tighten(hunter, catching, programs) }
    };
    inputs.into_iter().enumerate().filter(is_chosen).map(finish).collect()
}

/// Runs every tested on every counterexample, which may convict one whose own hunt did not.
fn try_on_everyone(hunter: &Hunter, programs: &mut [FullMarks]) -> Result<Vec<CatchingInput>> {
    let mut found: Vec<Counterexample> =
        programs.iter().filter_map(|it| it.hunted.counterexample.clone()).collect();
    found.sort_by_key(|it| (it.example.input.0.len(), it.example.input.0.clone()));
    found.dedup_by(|a, b| a.example == b.example);
    let mut inputs = Vec::new();
    for theirs in found {
        let example = &theirs.example;
        let outcomes = hunter.supply.grader.stages.run(
            "Trying a counterexample on everyone",
            programs,
            |it| verdict_on(hunter, &it.program, example),
        );
        let mut caught = BTreeMap::new();
        for (at, (tested, outcome)) in programs.iter_mut().zip(outcomes).enumerate() {
            let Some(judged) = confirm(hunter, &tested.program, example, outcome?)? else {
                continue;
            };
            caught.insert(at, Symptom::of(&judged));
            if tested.hunted.status == HuntStatus::NothingFound {
                tested.hunted.status = HuntStatus::Counterexample;
                tested.hunted.counterexample = Some(Counterexample {
                    hint: hunter.explain(tested.project, &tested.program, example, &judged),
                    repeatable: verdict_on(hunter, &tested.program, example)?.is_some(),
                    verdict: judged.verdict,
                    failure: judged.failure,
                    shrinking: Shrinking::CutShort,
                    ..theirs.clone()
                });
            }
        }
        inputs.push(CatchingInput { example: theirs.example, caught });
    }
    Ok(inputs)
}

/// The start of the sequence, tried on the wrong programs. Time-outs cost too much to count.
fn generated_inputs(hunter: &Hunter, programs: &[FullMarks]) -> Result<Vec<CatchingInput>> {
    let mut inputs = Vec::new();
    let draws = Cursor::new(hunter.supply).advance(USUAL_RUNS).unwrap_or_default();
    let draws: Vec<_> = draws.into_iter().flatten().collect();
    let grader = hunter.supply.grader;
    for example in
        grader.stages.run("Solving", &draws, |draw| hunter.supply.example_of(draw).cloned())
    {
        inputs.push(CatchingInput { example: example?, caught: BTreeMap::new() });
    }
    inputs.sort_by_key(|catching| catching.example.input.0.len());
    for (at, tested) in programs.iter().enumerate() {
        if tested.hunted.counterexample.as_ref().is_none_or(|it| it.verdict == Verdict::TimeLimit) {
            continue;
        }
        let time_outs = AtomicUsize::new(0);
        let label = format!("Choosing cases for {}", tested.hunted.id);
        let outcomes = grader.stages.run(&label, &inputs, |catching| {
            if time_outs.load(Ordering::Relaxed) >= MOST_TIME_OUTS {
                return Ok(None);
            }
            let symptom =
                verdict_on(hunter, &tested.program, &catching.example)?.map(|it| Symptom::of(&it));
            time_outs
                .fetch_add(symptom.is_some_and(Symptom::is_time_out).into(), Ordering::Relaxed);
            Ok(symptom.filter(|symptom| !symptom.is_time_out()))
        });
        for (catching, outcome) in inputs.iter_mut().zip::<Vec<Result<_>>>(outcomes) {
            catching.caught.extend(outcome?.map(|symptom| (at, symptom)));
        }
    }
    Ok(inputs)
}

fn tighten(
    hunter: &Hunter,
    catching: CatchingInput,
    programs: &[FullMarks],
) -> Result<CatchingInput> {
    let target =
        |(&at, &symptom): (&usize, &Symptom)| Target { program: &programs[at].program, symptom };
    let targets: Vec<Target> = catching.caught.iter().map(target).collect();
    Ok(CatchingInput { example: shrink(hunter, &targets, &catching.example, None)?.0, ..catching })
}

/// A grader's fault convicts nobody.
fn verdict_on(hunter: &Hunter, program: &Program, example: &Example) -> Result<Option<Judged>> {
    match hunter.failure(program, example) {
        Err(Error::Fault(_)) => Ok(None),
        outcome => outcome,
    }
}

/// A time-out counts only if it happens again with nothing else running.
fn confirm(
    hunter: &Hunter,
    program: &Program,
    example: &Example,
    judged: Option<Judged>,
) -> Result<Option<Judged>> {
    match judged {
        Some(judged) if judged.verdict == Verdict::TimeLimit => {
            verdict_on(hunter, program, example)
        }
        judged => Ok(judged),
    }
}
