//! Builds submissions for calls and unit tests, and puts what does not compile into words.

use super::{judged::Judged, stages::Stages};
use crate::build::{BuildFailure, Builder, Fit, Fitter, Misfit, Profile, Scheduled};
use crate::diagnose::Functions;
use crate::language::{Piece, harness_of, is_generated};
use crate::model::{Error, Failure, Hint, HintKind, Obstacle, Result, Verdict};
use crate::project::Project;

const MOST_DETAILS: usize = 4;
/// The starts of the lines in which Java's compiler says what it wanted and what it got.
const DETAILS: [&str; 4] = ["required:", "found:", "reason:", "symbol:"];

/// One submission, built.
pub enum Fitted {
    /// For each piece.
    Pieces(Vec<Fit>),
    /// Nothing could be built, for an error in the student's own code.
    Failed(BuildFailure),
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
        Ok::<_, Error>((fitter.plan()?, fitter))
    });
    let mut batches = Vec::new();
    let mut fits: Vec<Result<Vec<(usize, Fit)>>> = Vec::new();
    for (place, plan) in plans.iter().enumerate() {
        batches.extend(
            plan.iter()
                .flat_map(|((own, _), fitter)| own.iter().map(move |it| (place, fitter, it))),
        );
        fits.push(plan.as_ref().map(|it| it.0.1.clone()).map_err(Error::clone));
    }
    let builds =
        builder.schedule(&batches.iter().map(|it| &it.2.project).collect::<Vec<_>>(), profile);
    let settle = |build: &Scheduled| batches[build.index].1.settle(batches[build.index].2, build);
    for (build, mut settled) in builds.iter().zip(each(stages, "Building", &builds, settle)) {
        // A busy machine must not turn into a compile error.
        let is_doubtful =
            |(_, fit): &(usize, Fit)| matches!(fit, Fit::Misfit(it) if it.hit_time_limit);
        if builds.len() > 1 && settled.iter().flatten().any(is_doubtful) {
            settled = settle(build);
        }
        match (&mut fits[batches[build.index].0], settled) {
            (Ok(known), Ok(more)) => known.extend(more),
            (known, Err(error)) => *known = Err(error),
            _ => {}
        }
    }
    let all: Vec<_> = plans.iter().zip(fits).collect();
    each(stages, "Explaining builds", &all, |(plan, fits)| {
        let (mut fits, (_, fitter)) = (fits.clone()?, plan.as_ref().map_err(Error::clone)?);
        fits.sort_by_key(|it| it.0);
        let misfits: Option<Vec<_>> = fits.iter().map(|it| it.1.misfit()).collect();
        let may_be_own = misfits.is_some_and(|all| {
            all.iter().any(|it| it.is_own_error || it.lacks.is_some() || it.error.is_none())
        });
        let failure = may_be_own.then(|| fitter.own_failure(profile)).transpose()?.flatten();
        let failure = failure.filter(|it| it.obstacle != Obstacle::NoMain);
        Ok(failure.map_or_else(
            || Fitted::Pieces(fits.into_iter().map(|it| it.1).collect()),
            Fitted::Failed,
        ))
    })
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

/// The failure of every item of a piece that does not compile with this project.
pub fn judge_misfit(misfit: &Misfit, project: &Project, piece: &Piece) -> Judged {
    let source = project.source();
    let functions =
        source.and_then(|it| Some(Functions::of(harness_of(it.setup.language)?, &it.code)));
    let what = if piece.framework.is_some() { &piece.name } else { "this call" };
    let (reason, hint) = match (&misfit.lacks, &misfit.error) {
        (Some(name), _) => (format!("`{name}` is missing"), functions.map(|it| it.missing(name))),
        (None, None) => (misfit.reason.clone(), None),
        (None, Some(error)) => {
            let message = error.message.replace(['‘', '’'], "'");
            let message = message.split(" [-W").next().unwrap_or_default();
            let is_detail = |line: &&str| DETAILS.iter().any(|it| line.starts_with(it));
            let details =
                misfit.lines.iter().map(|it| it.trim()).filter(is_detail).take(MOST_DETAILS);
            let said: Vec<_> =
                [message].into_iter().chain(details).filter(|it| !is_generated(it)).collect();
            let (said, place) = (said.join("\n"), error.location.as_ref());
            let in_call = misfit.lines.get(1).filter(|_| place.is_none());
            let given = source.zip(place).and_then(|(_, at)| {
                piece.files.text(&at.file).lines().nth(at.line.checked_sub(1)?).map(str::to_owned)
            });
            let line = given.as_deref().or(in_call.map(|_| &*piece.text)).unwrap_or_default();
            let hint = match (misfit.is_own_error, place) {
                (true, Some(at)) => misfit.hint.clone().or_else(|| {
                    let text = format!("{at} does not compile: {message}");
                    Some(Hint {
                        location: Some(at.clone()),
                        ..Hint::new(HintKind::CompileError, text)
                    })
                }),
                _ => functions.and_then(|it| it.hint(&said, line)),
            };
            let heading = match hint.as_ref().and_then(|it| Some((it.kind, it.topic.as_ref()?))) {
                Some((HintKind::MissingFunction, name)) => {
                    format!("does not compile with {what}: `{name}` is missing")
                }
                _ => format!("does not compile with {what}"),
            };
            let place = place.map(|at| format!("{at}: ")).unwrap_or_default();
            (format!("{heading}\n{place}{said}"), hint)
        }
    };
    let failure = Some(Failure { reason, ..Failure::default() });
    Judged { hint, failure, ..Judged::without_run(Verdict::WrongAnswer, None) }
}
