//! Puts the parts together, and takes submissions through the stages: resolve, build, run,
//! explain, judge the rules, score.

use super::{
    explainer::Explainer,
    harnessed::{Fitted, fit_all},
    judge::CaseJudge,
    leaks::LeakCheck,
    misfits::judge_misfit,
    parts,
    preparation::Preparation,
    reference_trial::{ReferenceTrial, has_passed},
    rules::Rules,
    runner::Runner,
    scheduler::Scheduler,
    scorer::{Scorer, item_info},
    sheet::Sheet,
    staff::Staff,
    staff_files,
    stages::Stages,
    submission::{Options, Submission, Work},
    task::Task,
};
use crate::assignment::{Assignment, Case, Suite, is_timed};
use crate::build::{BuildFailure, Builder, Built, Fit, Profile, batches};
use crate::language::Piece;
use crate::model::{Error, Event, Events, Result, Results, Status, SubmissionResult, Verdict};
use crate::project::{Form, Part, Project, Resolved, Role, Source};
use crate::sandbox::{Sandbox, interrupted};
use crate::store::RecordStore;
use std::{cell::LazyCell, collections::BTreeMap, sync::Arc, time::Duration};

pub struct Grader<'a> {
    pub assignment: &'a Assignment,
    pub builder: Arc<Builder<'a>>,
    pub runner: Arc<Runner<'a>>,
    pub staff: Arc<Staff<'a>>,
    pub preparation: Preparation<'a>,
    pub judge: CaseJudge<'a>,
    pub stages: Stages<'a>,
    store: Option<&'a dyn RecordStore>,
}

impl<'a> Grader<'a> {
    /// A run that `store` holds is not made again, and new ones go into it.
    pub fn new(
        sandbox: &'a Sandbox,
        assignment: &'a Assignment,
        events: Events<'a>,
        store: Option<&'a dyn RecordStore>,
    ) -> Result<Self> {
        let stages = Stages { events };
        let builder = Arc::new(Builder::new(sandbox, &assignment.languages)?);
        let runner = Arc::new(Runner::new(sandbox, assignment, builder.clone(), events, store));
        let staff = Arc::new(Staff::new(builder.clone(), runner.clone()));
        let preparation = Preparation::new(runner.clone(), staff.clone(), stages);
        let judge = CaseJudge::new(runner.clone(), &staff, events)?;
        Ok(Self { assignment, builder, runner, staff, preparation, judge, stages, store })
    }

    pub fn explainer(&self) -> Explainer<'_> {
        Explainer { builder: &self.builder, judge: &self.judge }
    }

    /// Reads a student's work into memory. Every later build of it starts from there.
    pub fn resolve(&self, id: &str, source: &Source) -> Submission {
        let resolver = &self.builder.resolver;
        Submission::of_parts(id, self.assignment, |part| {
            resolver.resolve(source, Role::Student, part)
        })
        .with_libraries(self.assignment, |program| self.library(source, Role::Student, program))
    }

    /// For the calls and unit tests with this `program`. They are in the reference's language.
    pub fn library(
        &self,
        source: &Source,
        role: Role,
        program: &Option<String>,
    ) -> Resolved<Project> {
        let reference = self
            .assignment
            .reference
            .as_ref()
            .and_then(|_| self.staff.functions.library(program).ok());
        let language = reference.as_ref().and_then(|it| Some(&*it.source()?.setup.name));
        let language = self.assignment.tested_language(program).or(language);
        self.builder.resolver.resolve_library(source, role, self.assignment.part(program), language)
    }

    /// After an interrupt the results are returned all the same, marked incomplete.
    pub fn grade(
        &self,
        suite: &Suite,
        submissions: &[Submission],
        options: &Options,
    ) -> Result<Results> {
        if suite.cases.iter().all(|case| case.demand.is_none()) {
            return self.grade_runs(suite, submissions, options);
        }
        let runs = suite.runs_needed();
        let ran = self.grade_runs(&runs, submissions, options)?;
        let reference = |program: &Option<String>, calls_functions: bool| {
            let source = self.assignment.reference.as_ref()?;
            match calls_functions {
                true => self.library(source, Role::Staff, program).ok(),
                false => self.resolve_like_a_student(source, self.assignment.part(program)).ok(),
            }
        };
        let rerun = |suite: &Suite, submissions: &[&Submission], options: &Options| {
            self.run_and_score(suite, &self.preparation.tasks(suite)?, submissions, options)
        };
        let leaks = LeakCheck { rerun: &rerun, reference: &reference, options };
        Rules { suite, runs: &runs, submissions, leaks, stages: self.stages }.add_to(ran)
    }

    /// For cases and unit tests.
    fn grade_runs(
        &self,
        suite: &Suite,
        submissions: &[Submission],
        options: &Options,
    ) -> Result<Results> {
        let (mut tasks, mut programs) = (self.preparation.tasks(suite)?, Vec::new());
        for part in suite.cases.iter().map(Case::part) {
            programs.extend((!programs.contains(&part)).then_some(part));
        }
        if programs.len() == 1 {
            return self.grade_part(suite, &tasks, submissions, options);
        }
        let goes_first = |case: &&Case| options.first.iter().any(|name| **name == *case.name);
        let first: Vec<_> = suite.cases.iter().filter(goes_first).map(Case::part).collect();
        programs.sort_by_key(|program| !first.contains(program));
        let mut graded = Vec::new();
        for program in programs {
            let keep: Vec<_> = suite.cases.iter().map(|it| it.part() == program).collect();
            let own: Vec<_> = tasks.extract_if(.., |it| it.case.part() == program).collect();
            let results = self.grade_part(&suite.only(&keep), &own, submissions, options)?;
            let mut cases = results.submissions.iter().flat_map(|it| &it.cases);
            let stops = options.fail_fast && cases.any(|it| it.verdict.is_failure());
            let places = (0..keep.len()).filter(|&place| keep[place]).collect();
            let (program, calls_functions) = (program.0.clone(), program.1);
            graded.push(parts::Graded { program, calls_functions, places, results });
            if stops {
                break;
            }
        }
        let infos = suite.cases.iter().map(item_info).collect();
        parts::join(suite, infos, graded).ok_or_else(|| Error::Fault("there are no cases".into()))
    }

    /// For the cases of one part.
    fn grade_part(
        &self,
        suite: &Suite,
        tasks: &[Task],
        submissions: &[Submission],
        options: &Options,
    ) -> Result<Results> {
        let (program, calls_functions) = suite.cases[0].part();
        let parts: Vec<_> =
            submissions.iter().map(|it| it.part(program, calls_functions)).collect();
        let submissions: &[&Submission] = &parts.iter().map(|it| &**it).collect::<Vec<_>>();
        let mut results = self.run_and_score(suite, tasks, submissions, options)?;
        if results.complete {
            self.try_as_written(suite, tasks, submissions, options, &mut results)?;
        }
        let trial = LazyCell::new(|| self.try_reference(suite, tasks, options));
        let reference = || trial.as_ref().ok()?.as_ref();
        for (submission, result) in submissions.iter().zip(&mut results.submissions) {
            if let Some(project) = submission.project().and_then(Project::source) {
                staff_files::excuse(project, result, &reference);
            }
        }
        if options.tries_reference && results.complete {
            results.reference_failure = reference().and_then(|trial| trial.failure(suite));
        }
        match LazyCell::get(&trial) {
            Some(Err(Error::Interrupted)) => results.complete = false,
            // A reference that this machine cannot run says nothing of the students.
            Some(Err(error)) => {
                let warning = format!("the reference could not be tried on the cases: {error}");
                (self.stages.events)(Event::Warning(&warning));
            }
            _ => {}
        }
        Ok(results)
    }

    /// Our rewriting of a habit must never cost a point. So a rewritten program that fails a case
    /// is also graded as it was written, and keeps the better result.
    fn try_as_written(
        &self,
        suite: &Suite,
        tasks: &[Task],
        submissions: &[&Submission],
        options: &Options,
        results: &mut Results,
    ) -> Result<()> {
        let passed = |it: &SubmissionResult| {
            it.cases.iter().filter(|case| case.verdict == Verdict::Passed).count()
        };
        let all = submissions.iter().zip(&mut results.submissions);
        let failing = all.filter(|(_, it)| it.score.is_some() && passed(it) < tasks.len());
        let originals = failing.filter_map(|(submission, result)| {
            let work = Work::Project(submission.project()?.as_written()?);
            Some((Submission::whole(&submission.id, work), result))
        });
        let (originals, ported): (Vec<_>, Vec<_>) = originals.unzip();
        if originals.is_empty() {
            return Ok(());
        }
        let written = self.run_and_score(suite, tasks, &Vec::from_iter(&originals), options)?;
        for (ported, written) in ported.into_iter().zip(written.submissions) {
            if (&written.score, passed(&written)) > (&ported.score, passed(ported)) {
                *ported = written;
            }
        }
        results.complete = written.complete;
        Ok(())
    }

    /// With the overlay, but in whatever language it is written.
    pub fn resolve_like_a_student(
        &self,
        reference: &Source,
        part: Option<Part>,
    ) -> Resolved<Project> {
        let mut project = self.builder.resolver.resolve(reference, Role::Staff, part)?;
        // A class's submissions are folders, and get no advice to name one.
        if let Form::Source(source) = &mut project.form {
            source.taken_alone = None;
        }
        Ok(project)
    }

    /// `None` without a reference.
    fn try_reference(
        &self,
        suite: &Suite,
        tasks: &[Task],
        options: &Options,
    ) -> Result<Option<ReferenceTrial>> {
        let (program, calls_functions) = suite.cases[0].part();
        let Some(source) = &self.assignment.reference else { return Ok(None) };
        let options = Options { fail_fast: false, verdicts_only: true, ..options.clone() };
        let grade = |project: Resolved<Project>| {
            let submission = Submission::whole("reference", project.into());
            self.store.inspect(|store| store.count_runs(false));
            let results = self.run_and_score(suite, tasks, &[&submission], &options);
            self.store.inspect(|store| store.count_runs(true));
            let mut results = results?;
            let result = results.submissions.pop().filter(|_| results.complete);
            match result.ok_or(Error::Interrupted)? {
                SubmissionResult { status: Status::GraderFault, build: None, reason, .. } => {
                    Err(Error::Fault(reason.unwrap_or_default()))
                }
                result => Ok(result),
            }
        };
        if calls_functions {
            let result = grade(self.library(source, Role::Staff, program))?;
            return Ok(Some(ReferenceTrial { result, passes_alone: false }));
        }
        let part = self.assignment.part(program);
        let (resolver, result) =
            (&self.builder.resolver, grade(self.resolve_like_a_student(source, part))?);
        let passes_alone = !has_passed(&result)
            && resolver.has_overlays()
            && grade(resolver.resolve_bare(source, part))?
                .cases
                .iter()
                .any(|it| it.verdict == Verdict::Passed);
        Ok(Some(ReferenceTrial { result, passes_alone }))
    }

    fn run_and_score(
        &self,
        suite: &Suite,
        tasks: &[Task],
        submissions: &[&Submission],
        options: &Options,
    ) -> Result<Results> {
        let scorer = Scorer::new(suite);
        // Of one submission, that is a mistake on the command line, and no result.
        if let [Submission { work: Work::Unreadable(error @ Error::Invalid(_)), .. }] = submissions
        {
            return Err(error.clone());
        }
        let mut sheets = match suite.cases[0].part() {
            (_, true) => self.fit_all(submissions, options.profile, suite, &scorer)?,
            (_, false) => self.build_all(submissions, options.profile, tasks.len())?,
        };
        let mut order: Vec<usize> = (0..tasks.len()).collect();
        order.sort_by_key(|&case| {
            !options.first.iter().any(|name| **name == *tasks[case].case.name)
        });
        let (judge, records, stages) = (&self.judge, &self.runner.records, self.stages);
        Scheduler { judge, records, stages, tasks, scorer: &scorer, order, options }
            .run(&mut sheets)?;
        let complete = !interrupted();
        if !options.verdicts_only {
            self.explainer().explain_all(submissions, tasks, &mut sheets, stages);
        }
        let protection = self.runner.sandbox.protection();
        scorer.results(self.assignment, protection, tasks, submissions, sheets, complete)
    }

    /// Where a package states no time limit, sets it from the slowest run that may not time out.
    pub fn derive_time_limit(&self, suite: &Suite) -> Result<()> {
        let Some(rule) = self.assignment.derived_time else { return Ok(()) };
        // A solution is run only where it counts, since elsewhere it may never end.
        let mut by_cases = BTreeMap::<Vec<bool>, Vec<Submission>>::new();
        for known in &self.assignment.known {
            let timed: Vec<_> = suite.cases.iter().map(|it| is_timed(known, &it.name)).collect();
            if timed.contains(&true) {
                by_cases.entry(timed).or_default().push(self.resolve(&known.name, &known.source));
            }
        }
        self.runner.set_time_limit(self.runner.staff_limits().cpu);
        let options = Options { verdicts_only: true, ..Options::default() };
        let mut times_ms = Vec::new();
        for (timed, solutions) in by_cases {
            let results =
                self.grade(&suite.only(&timed), &solutions, &options)?.require_complete()?;
            let cases = results.submissions.iter().flat_map(|submission| &submission.cases);
            let finished = cases.filter(|it| {
                !matches!(it.verdict, Verdict::TimeLimit | Verdict::GraderFault | Verdict::Skipped)
            });
            times_ms.extend(finished.map(|case| (case.cpu_ms, case.verdict == Verdict::Passed)));
        }
        let slowest_ms = times_ms.iter().map(|(cpu_ms, _)| *cpu_ms).fold(0.0, f64::max);
        let slowest = Duration::from_secs_f64(slowest_ms / 1000.0 * rule.multiplier);
        let derived =
            rule.resolution * (slowest.div_duration_f64(rule.resolution).ceil() as u32).max(1);
        // Quick failures alone say nothing of how long a right answer takes.
        let any_passed = times_ms.iter().any(|(_, passed)| *passed);
        let least = if any_passed { Duration::ZERO } else { self.assignment.limits.cpu };
        self.runner.set_time_limit(derived.max(least));
        Ok(())
    }

    /// Builds each submission with the calls and test files of the `suite`.
    fn fit_all(
        &self,
        submissions: &[&Submission],
        profile: Profile,
        suite: &Suite,
        scorer: &Scorer,
    ) -> Result<Vec<Sheet>> {
        let (mut pieces, mut piece_of_case) = (Vec::<Piece>::new(), Vec::new());
        for case in &suite.cases {
            let name = case.piece.as_ref().map(|it| &it.name);
            if pieces.last().map(|it| &it.name) != name {
                pieces.extend(self.staff.functions.piece_of(case));
            }
            piece_of_case.push(pieces.len() - 1);
        }
        let projects: Vec<_> = submissions.iter().filter_map(|it| it.project()).collect();
        let mut fitted =
            fit_all(&self.builder, &projects, &pieces, profile, Some(self.stages)).into_iter();
        let sheet = |submission: &&Submission| {
            let (work, project) = (&submission.work, submission.project());
            let (project, fits) = match project.and_then(|it| Some((it, fitted.next()?))) {
                Some((project, Ok(Fitted::Pieces(fits)))) => (project, fits),
                Some((_, Ok(Fitted::Failed(failure)))) => {
                    return Sheet::new(work, Some(Ok(Built::Failed(failure))), 0);
                }
                Some((_, Err(error))) => return Sheet::new(work, Some(Err(error)), 0),
                None => return Sheet::new(work, None, 0),
            };
            let judged = |(fit, piece): (&Fit, _)| match fit {
                Fit::Ready(program) => Ok(program.clone()),
                Fit::Misfit(misfit) => Err(Box::new(judge_misfit(misfit, project, piece))),
            };
            let judged: Vec<_> = fits.iter().zip(&pieces).map(judged).collect();
            let of_case = |(case, &piece): (usize, &usize)| {
                judged[piece].clone().map_err(|it| Box::new(scorer.mark(case, *it)))
            };
            Sheet::harnessed(project, piece_of_case.iter().enumerate().map(of_case).collect())
        };
        Ok(submissions.iter().map(sheet).collect())
    }

    fn build_all(
        &self,
        submissions: &[&Submission],
        profile: Profile,
        cases: usize,
    ) -> Result<Vec<Sheet>> {
        let projects =
            submissions.iter().enumerate().filter_map(|(at, it)| Some((at, it.project()?)));
        let (places, projects): (Vec<_>, Vec<_>) = projects.unzip();
        let batches = batches(&self.builder, &projects);
        self.stages.run("Building in batches", &batches, |batch| batch.build(&self.builder));
        let builds = self.builder.schedule(&projects, profile);
        let outcomes = self.stages.run("Building", &builds, |it| self.builder.build_scheduled(it));
        let mut built: Vec<Option<Result<Built>>> = vec![None; submissions.len()];
        for (build, outcome) in builds.iter().zip(outcomes) {
            // A busy machine must not turn into a compile error.
            let is_doubtful = builds.len() > 1
                && matches!(outcome, Ok(Built::Failed(BuildFailure { hit_time_limit: true, .. })));
            built[places[build.index]] =
                Some(if is_doubtful { self.builder.build_scheduled(build) } else { outcome });
        }
        // A lone submission's build can show a mistake on the command line too.
        if let [Some(Err(error @ Error::Invalid(_)))] = &built[..] {
            return Err(error.clone());
        }
        Ok(submissions
            .iter()
            .zip(built)
            .map(|(it, built)| Sheet::new(&it.work, built, cases))
            .collect())
    }
}
