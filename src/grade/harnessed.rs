//! Builds submissions for calls and unit tests.

use super::stages::Stages;
use crate::build::{BuildFailure, Builder, Fit, Fitter, Misfit, Profile, Scheduled};
use crate::language::Piece;
use crate::model::{Error, Obstacle, Result};
use crate::project::Project;

/// One submission, built.
pub enum Fitted {
    /// For each piece.
    Pieces(Vec<Fit>),
    /// Nothing could be built, for an error in the student's own code.
    Failed(BuildFailure),
}

pub fn fit_one(
    builder: &Builder,
    project: &Project,
    pieces: &[Piece],
    stages: Option<Stages>,
) -> Result<Fitted> {
    let mut fitted = fit_all(builder, &[project], pieces, Profile::Ordinary, stages);
    fitted.pop().unwrap_or(Err(Error::Interrupted))
}

/// For each project. Without `stages` one build follows another, so a job of a stage may ask.
pub fn fit_all(
    builder: &Builder,
    projects: &[&Project],
    pieces: &[Piece],
    profile: Profile,
    stages: Option<Stages>,
) -> Vec<Result<Fitted>> {
    let plans = each(stages, "Preparing", projects, |project| {
        let fitter = Fitter::new(builder, project, pieces)?;
        Ok((fitter.plan()?, fitter))
    });
    // The batches of all projects are scheduled together, so that they can share their headers.
    let mut batches = Vec::new();
    let mut fits: Vec<Result<Vec<(usize, Fit)>>> = Vec::new();
    for (place, planned) in plans.iter().enumerate() {
        match planned {
            Ok((plan, fitter)) => {
                batches.extend(plan.batches.iter().map(|batch| (place, fitter, batch)));
                fits.push(Ok(plan.misfits.clone()));
            }
            Err(error) => fits.push(Err(Error::clone(error))),
        }
    }
    let to_build: Vec<_> = batches.iter().map(|(_, _, batch)| &batch.project).collect();
    let builds = builder.schedule(&to_build, profile);
    let settle = |build: &Scheduled| {
        let (_, fitter, batch) = batches[build.index];
        fitter.settle(batch, build)
    };
    for (build, mut settled) in builds.iter().zip(each(stages, "Building", &builds, settle)) {
        // A busy machine must not turn into a compile error.
        let mut misfits = settled.iter().flatten().filter_map(|(_, fit)| fit.misfit());
        if builds.len() > 1 && misfits.any(|it| it.hit_time_limit) {
            settled = settle(build);
        }
        let (place, ..) = batches[build.index];
        match (&mut fits[place], settled) {
            (Ok(known), Ok(more)) => known.extend(more),
            (known, Err(error)) => *known = Err(error),
            _ => {}
        }
    }
    let all: Vec<_> = plans.iter().zip(fits).collect();
    each(stages, "Explaining builds", &all, |(planned, fits)| {
        let (_, fitter) = planned.as_ref().map_err(Error::clone)?;
        conclude(fitter, fits.clone()?, profile)
    })
}

/// Where no piece could be built, the student's own code may be what does not compile.
fn conclude(fitter: &Fitter, mut fits: Vec<(usize, Fit)>, profile: Profile) -> Result<Fitted> {
    fits.sort_by_key(|(piece, _)| *piece);
    let fits: Vec<_> = fits.into_iter().map(|(_, fit)| fit).collect();
    let may_be_own = |it: &Misfit| it.is_own_error || it.error.is_none();
    if fits.iter().all(|it| it.misfit().is_some())
        && fits.iter().filter_map(Fit::misfit).any(may_be_own)
        && let Some(failure) = fitter.own_failure(profile)?
        && failure.obstacle != Obstacle::NoMain
    {
        return Ok(Fitted::Failed(failure));
    }
    Ok(Fitted::Pieces(fits))
}

fn each<T: Sync, R: Send>(
    stages: Option<Stages>,
    label: &str,
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    match stages {
        Some(stages) => stages.run(label, items, work),
        None => items.iter().map(work).collect(),
    }
}
