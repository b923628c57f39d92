//! Puts the parts together, and takes submissions through the stages: resolve, build, run, explain, score.

use super::{
    explainer::Explainer,
    judge::CaseJudge,
    parts,
    preparation::Preparation,
    reference_trial::{ReferenceTrial, has_passed},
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
use crate::build::{BuildFailure, Builder, Built, Profile};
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
    }

    /// After an interrupt the results are returned all the same, marked incomplete.
    pub fn grade(
        &self,
        suite: &Suite,
        submissions: &[Submission],
        options: &Options,
    ) -> Result<Results> {
        let (mut tasks, mut programs) = (self.preparation.tasks(suite)?, suite.parts());
        if let [program] = programs[..] {
            return self.grade_part(suite, &tasks, program, submissions, options);
        }
        let goes_first = |case: &&Case| options.first.iter().any(|name| **name == *case.name);
        let first: Vec<_> =
            suite.cases.iter().filter(goes_first).map(|it| &it.rules.program).collect();
        programs.sort_by_key(|program| !first.contains(program));
        let mut graded = Vec::new();
        for program in programs {
            let keep: Vec<_> = suite.cases.iter().map(|it| it.rules.program == *program).collect();
            let own: Vec<_> =
                tasks.extract_if(.., |it| it.case.rules.program == *program).collect();
            let results =
                self.grade_part(&suite.only(&keep), &own, program, submissions, options)?;
            let mut cases = results.submissions.iter().flat_map(|it| &it.cases);
            let stops = options.fail_fast && cases.any(|it| it.verdict.is_failure());
            let places = (0..keep.len()).filter(|&place| keep[place]).collect();
            graded.push(parts::Graded { program: program.clone(), places, results });
            if stops {
                break;
            }
        }
        let infos = suite.cases.iter().map(item_info).collect();
        parts::join(suite, infos, graded).ok_or_else(|| Error::Fault("there are no cases".into()))
    }

    /// For cases that all have this `program`.
    fn grade_part(
        &self,
        suite: &Suite,
        tasks: &[Task],
        program: &Option<String>,
        submissions: &[Submission],
        options: &Options,
    ) -> Result<Results> {
        let parts: Vec<_> = submissions.iter().map(|it| it.part(program)).collect();
        let submissions: &[&Submission] = &parts.iter().map(|it| &**it).collect::<Vec<_>>();
        let mut results = self.run_and_score(suite, tasks, submissions, options)?;
        if results.complete {
            self.try_as_written(suite, tasks, submissions, options, &mut results)?;
        }
        let part = self.assignment.part(program);
        let trial = LazyCell::new(|| self.try_reference(suite, tasks, part, options));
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
        part: Option<Part>,
        options: &Options,
    ) -> Result<Option<ReferenceTrial>> {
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
        let mut sheets = self.build_all(submissions, options.profile, tasks.len())?;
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
            let results = self.grade(&suite.only(&timed), &solutions, &options)?;
            if !results.complete {
                return Err(Error::Interrupted);
            }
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

    fn build_all(
        &self,
        submissions: &[&Submission],
        profile: Profile,
        cases: usize,
    ) -> Result<Vec<Sheet>> {
        let projects =
            submissions.iter().enumerate().filter_map(|(at, it)| Some((at, it.project()?)));
        let (places, projects): (Vec<_>, Vec<_>) = projects.unzip();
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
        // Of one submission, that is a mistake on the command line, and no result.
        if let ([Submission { work: Work::Unreadable(error @ Error::Invalid(_)), .. }], _)
        | (_, [Some(Err(error @ Error::Invalid(_)))]) = (submissions, &built[..])
        {
            return Err(error.clone());
        }
        Ok(submissions
            .iter()
            .zip(built)
            .map(|(it, built)| Sheet::new(&it.work, built, cases))
            .collect())
    }
}
