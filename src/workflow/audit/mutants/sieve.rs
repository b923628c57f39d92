//! Catches most mutants in cheap trials, so that few need a build and a grading of their own.

use super::{fate::Fate, right_program::RightProgram};
use crate::grade::{
    EditBatch, Judged, Programs, Subject, Trials, has_passed, in_parallel, patience, time_taken,
};
use crate::language::edits::Edit;
use crate::model::{Event, Result, Verdict};
use crate::project::{EditableFile, Project};
use std::{
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

/// A mutant that passes for so long is likely to survive, and is left to the grading.
const TRIAL_TIME: Duration = Duration::from_millis(400);
/// A mutant that is merely slow must not pass for one that never ends.
const EXTRA_PATIENCE: u32 = 3;

pub type Mutant = (Arc<EditableFile>, Edit);

/// For the tasks of one part.
struct Sieve<'a> {
    trials: &'a Trials<'a>,
    project: &'a Project,
    task: usize,
    /// Each with the time at which it is stopped. The one that caught the last mutant is first.
    order: Mutex<Vec<(usize, Duration)>>,
}

/// Runs the living mutants on the part of `task`, each until it fails.
pub fn sift(
    trials: &Trials,
    right: &RightProgram,
    task: usize,
    mutants: &[Mutant],
    fates: &mut [Fate],
) -> Result<()> {
    let Some(project) = right.submission.project_of(trials.tasks[task].case) else { return Ok(()) };
    let own = EditableFile::all_of(project, &trials.grader.builder.resolver.languages);
    let living = mutants.iter().zip(&*fates).filter(|it| *it.1 == Fate::Alive).map(|it| it.0);
    let living: Vec<_> =
        living.filter(|(file, _)| own.iter().any(|it| it.text == file.text)).cloned().collect();

    let time = |task: usize| {
        let item = &right.graded.cases[task];
        let [cpu, wall] =
            [item.cpu_ms, item.wall_ms].map(|it| Duration::from_secs_f64(it / 1000.0));
        time_taken(cpu, wall)
    };
    let quickest = trials.same_part(task).map(time).min().unwrap_or_default();
    let order =
        trials.same_part(task).map(|it| (it, patience(time(it), quickest) * EXTRA_PATIENCE));
    let sieve = Sieve { trials, project, task, order: Mutex::new(order.collect()) };
    // Trials that fail the right program would seem to catch every mutant.
    let unedited = trials.build(project, task)?;
    if unedited.map_or(Ok(Fate::LeftOut), |it| sieve.fate_of(&it, Duration::MAX))? != Fate::Alive {
        return Ok(());
    }

    let events = trials.grader.stages.events;
    events(Event::Stage { label: "Trying mutants", steps: living.len() });
    let batches: Vec<_> = EditBatch::plan(living, true).into_iter().map(Mutex::new).collect();
    let tried = in_parallel(&batches, |batch| {
        sieve.sift(&mut batch.lock().unwrap_or_else(PoisonError::into_inner))
    });
    events(Event::Done);
    for ((file, edit), fate) in tried.into_iter().collect::<Result<Vec<_>>>()?.concat() {
        let place = mutants.iter().position(|it| Arc::ptr_eq(&it.0, &file) && it.1 == edit);
        place.into_iter().for_each(|it| fates[it] = fate);
    }
    Ok(())
}

impl Sieve<'_> {
    fn sift(&self, batch: &mut EditBatch) -> Result<Vec<(Mutant, Fate)>> {
        let Self { trials, project, task, .. } = *self;
        let is_faithful = &|it: &Programs| Ok(self.fate_of(it, Duration::MAX)? == Fate::Alive);
        let subject = Subject { trials, project, task, is_faithful, is_too_late: &|| false };
        let mut fates = Vec::new();
        for index in 0..batch.edits.len() {
            let tried = batch.programs(index, subject)?;
            let fate = tried.map_or(Ok(Fate::LeftOut), |it| self.fate_of(&it, TRIAL_TIME))?;
            fates.push(((batch.file.clone(), batch.edits[index].clone()), fate));
            (trials.grader.stages.events)(Event::Step);
        }
        Ok(fates)
    }

    /// No run is started after the time `most`.
    fn fate_of(&self, programs: &Programs, most: Duration) -> Result<Fate> {
        let order = || self.order.lock().unwrap_or_else(PoisonError::into_inner);
        let (started, tasks) = (Instant::now(), order().clone());
        for (task, patience) in tasks.into_iter().take_while(|_| started.elapsed() < most) {
            let judged = self.trials.run(programs, task, patience)?;
            if is_unsettled(&judged) {
                break;
            } else if !has_passed(&judged) {
                order().sort_by_key(|it| it.0 != task);
                return Ok(Fate::Caught);
            }
        }
        Ok(Fate::Alive)
    }
}

/// The grading must tell these: a fault of ours, and a script that may not have compiled.
fn is_unsettled(judged: &Judged) -> bool {
    let exception = judged.failure.as_ref().and_then(|it| it.exception.as_deref());
    matches!(judged.verdict, Verdict::GraderFault | Verdict::Skipped)
        || matches!(exception, Some("SyntaxError" | "IndentationError"))
}
