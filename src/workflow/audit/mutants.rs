//! Puts small mistakes into a right solution, and finds those that the cases let through.

use crate::assignment::{Filed, Suite};
use crate::build::Profile;
use crate::grade::{
    EditBatch, Grader, Options, Programs, Subject, Submission, Trials, has_passed, in_parallel,
    patience,
};
use crate::language::edits::{Edit, slips};
use crate::model::{
    Change, Error, Event, ProposedCase, Result, Status, SubmissionResult, Verdict,
    audit::{Mutants, Survivor},
};
use crate::project::{EditableFile, Part, Role};
use crate::workflow::hunt::{Hunter, InputSupply, tell_apart};
use std::{
    num::NonZero,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

/// Of a program with more, a fixed sample is taken.
const MOST_MUTANTS: usize = 300;
/// A mutant that passes for so long is likely to survive, and is left to the grading.
const TRIAL_TIME: Duration = Duration::from_millis(400);

type Mutant = (Arc<EditableFile>, Edit);

/// A program that passes every case, with its result.
struct RightProgram {
    submission: Submission,
    graded: SubmissionResult,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Alive,
    Caught,
    /// It does not compile, or the grader failed on it.
    LeftOut,
}

/// `suite` has only cases and unit tests.
pub fn mutants(grader: &Grader, suite: &Suite) -> Result<Mutants> {
    let (trials, right) = (Trials::new(grader, suite)?, right_program(grader, suite)?);
    let mutants = sample(&files_of(grader, &right.submission));
    let mut fates = vec![Fate::Alive; mutants.len()];
    for task in (0..trials.tasks.len()).filter(|&it| trials.same_part(it).next() == Some(it)) {
        try_on_part(&trials, &right, task, &mutants, &mut fates)?;
    }

    let alive: Vec<_> = (0..mutants.len()).filter(|&it| fates[it] == Fate::Alive).collect();
    let submission = |&index: &usize| {
        let (file, edit) = &mutants[index];
        let text = edit.applied_to(&file.text);
        right.submission.edited(&format!("mutant {}", index + 1), |it| file.replaced_in(it, &text))
    };
    let class: Vec<_> = alive.iter().map(submission).collect();
    let mut living = Vec::new();
    for ((index, mutant), result) in
        alive.into_iter().zip(&class).zip(grade(grader, suite, &class)?)
    {
        fates[index] = fate(&result);
        living.extend((fates[index] == Fate::Alive).then_some((index, mutant)));
    }
    let supply = InputSupply::if_possible(grader, suite);
    let hunt = |supply| {
        let programs: Vec<_> = living.iter().map(|it| it.1).collect();
        tell_apart(&Hunter::brief(supply, Profile::Ordinary), &programs)
    };
    let cases = supply.as_ref().map_or(Ok(Vec::new()), hunt)?;

    let survivors =
        living.iter().filter_map(|(index, it)| survivor(&mutants[*index], &it.id, &cases));
    let count = |fate| fates.iter().filter(|it| **it == fate).count();
    Ok(Mutants {
        program: right.submission.id,
        made: fates.len() - count(Fate::LeftOut),
        caught: count(Fate::Caught),
        survivors: survivors.collect(),
        not_hunted: supply.as_ref().err().cloned(),
        makes_sessions: supply.is_ok_and(|it| it.makes_sessions()),
        proposed_cases: cases,
    })
}

fn survivor((file, edit): &Mutant, id: &str, cases: &[ProposedCase]) -> Option<Survivor> {
    let edit = Change::between(edit.kind, &file.name, &file.text, &edit.applied_to(&file.text))?;
    let told_apart_by = cases.iter().position(|it| it.catches.iter().any(|it| it == id));
    Some(Survivor { id: id.into(), edit, told_apart_by })
}

/// The reference, or else the first known solution that is filed as right.
fn right_program(grader: &Grader, suite: &Suite) -> Result<RightProgram> {
    let (assignment, resolver) = (grader.assignment, &grader.builder.resolver);
    let mut choices = Vec::new();
    if let Some(source) = &assignment.reference {
        let name = source.to_string();
        let name = name.strip_prefix(&format!("{}/", assignment.root.display())).unwrap_or(&name);
        let bare = |part: Option<Part>| resolver.resolve_bare(source, part);
        let overlaid = |part: Option<Part>| grader.resolve_like_a_student(source, part);
        for whole in [
            Submission::of_parts(name, assignment, bare),
            Submission::of_parts(name, assignment, overlaid),
        ] {
            choices.push(
                whole.with_libraries(assignment, |it| grader.library(source, Role::Staff, it)),
            );
        }
    }
    let is_right = |filed: &Filed| matches!(filed, Filed::Verdicts { permitted, .. } if *permitted == [Verdict::Passed]);
    let known = assignment
        .known
        .iter()
        .filter(|it| is_right(&it.filed_as) && it.foreign_language.is_none());
    for submission in
        choices.into_iter().chain(known.map(|it| grader.resolve(&it.name, &it.source)))
    {
        if !files_of(grader, &submission).is_empty()
            && let Some(graded) = grade(grader, suite, std::slice::from_ref(&submission))?.pop()
            && fate(&graded) == Fate::Alive
        {
            return Ok(RightProgram { submission, graded });
        }
    }
    Err(Error::in_file(
        &assignment.root,
        "has no C, C++, Python or Java source that passes every case, so there is nothing to make \
         mutants of; name one with --reference, or file one as \"passed\" under [submissions]",
    ))
}

/// A file that several parts share is listed once.
fn files_of(grader: &Grader, submission: &Submission) -> Vec<Arc<EditableFile>> {
    let mut files: Vec<Arc<EditableFile>> = Vec::new();
    for (_, project) in submission.projects() {
        for file in EditableFile::all_of(project, &grader.builder.resolver.languages) {
            files.extend(files.iter().all(|it| it.text != file.text).then_some(file));
        }
    }
    files
}

/// In the order of their places. A common mistake is likelier to be taken than a rare one.
fn sample(files: &[Arc<EditableFile>]) -> Vec<Mutant> {
    let of_file = |file: &Arc<EditableFile>| {
        let edits = slips(&file.text, file.table).into_iter();
        edits.map(|(_, edit)| (file.clone(), edit)).collect::<Vec<_>>()
    };
    let mut all: Vec<Mutant> = files.iter().flat_map(of_file).collect();
    all.sort_by_cached_key(|(file, edit)| {
        let hash =
            blake3::hash(format!("{} {} {}", file.name, edit.range.start, edit.text).as_bytes());
        (f64::from(u16::from_le_bytes([hash.as_bytes()[0], hash.as_bytes()[1]])) * 100.0
            / edit.weight) as u64
    });
    all.truncate(MOST_MUTANTS);
    all.sort_by_cached_key(|(file, edit)| (file.name.clone(), edit.range.start, edit.text.clone()));
    all
}

/// Runs the living mutants on the tasks of one part, each until it fails one.
fn try_on_part(
    trials: &Trials,
    right: &RightProgram,
    task: usize,
    mutants: &[Mutant],
    fates: &mut [Fate],
) -> Result<()> {
    let Some(project) = right.submission.project_of(trials.tasks[task].case) else { return Ok(()) };
    let own = EditableFile::all_of(project, &trials.grader.builder.resolver.languages);
    let living = mutants.iter().zip(&*fates).filter(|it| *it.1 == Fate::Alive).map(|it| it.0);
    let living = living.filter(|(file, _)| own.iter().any(|it| it.text == file.text));
    let batches: Vec<_> =
        EditBatch::plan(living.cloned().collect(), true).into_iter().map(Mutex::new).collect();

    let cpu = |task: usize| Duration::from_secs_f64(right.graded.cases[task].cpu_ms / 1000.0);
    let quickest = trials.same_part(task).map(cpu).min().unwrap_or_default();
    // The case that caught the last mutant is the likeliest to catch the next.
    let order = Mutex::new(trials.same_part(task).collect::<Vec<_>>());
    let order = || order.lock().unwrap_or_else(PoisonError::into_inner);
    let try_out = |programs: &Programs| {
        let (started, tasks) = (Instant::now(), order().clone());
        for task in tasks.into_iter().take_while(|_| started.elapsed() < TRIAL_TIME) {
            let judged = trials.run(programs, task, patience(cpu(task), quickest) * 3)?;
            if judged.verdict.is_failure()
                || !has_passed(&judged) && judged.verdict == Verdict::Passed
            {
                order().sort_by_key(|it| *it != task);
                return Ok(Fate::Caught);
            }
        }
        Ok(Fate::Alive)
    };
    let try_batch = |batch: &Mutex<EditBatch>| {
        let mut batch = batch.lock().unwrap_or_else(PoisonError::into_inner);
        let is_faithful = &|programs: &Programs| Ok(try_out(programs)? == Fate::Alive);
        let subject = Subject { trials, project, task, is_faithful, is_too_late: &|| false };
        let count = batch.edits.len();
        let fate = |index: usize| {
            let fate =
                batch.programs(index, subject)?.map_or(Ok(Fate::LeftOut), |it| try_out(&it))?;
            (trials.grader.stages.events)(Event::Step);
            Ok((batch.file.clone(), batch.edits[index].clone(), fate))
        };
        (0..count).map(fate).collect::<Result<Vec<_>>>()
    };
    let events = trials.grader.stages.events;
    events(Event::Stage { label: "Trying mutants", steps: mutants.len() });
    let tried = in_parallel(&batches, try_batch);
    events(Event::Done);
    for (file, edit, fate) in tried.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        let place = mutants.iter().position(|it| Arc::ptr_eq(&it.0, &file) && it.1 == edit);
        place.into_iter().for_each(|it| fates[it] = fate);
    }
    Ok(())
}

fn grade(grader: &Grader, suite: &Suite, class: &[Submission]) -> Result<Vec<SubmissionResult>> {
    let options =
        Options { verdicts_only: true, max_timeouts: NonZero::new(1), ..Options::default() };
    let results = grader.grade(suite, class, &options)?;
    if results.complete { Ok(results.submissions) } else { Err(Error::Interrupted) }
}

fn fate(result: &SubmissionResult) -> Fate {
    match result.programs().iter().all(|it| it.status == Status::Graded) {
        false => Fate::LeftOut,
        true if result.cases.iter().all(|it| it.share() == 1.0) => Fate::Alive,
        true => Fate::Caught,
    }
}
