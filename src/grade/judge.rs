//! Says what one program's run of one case was worth.

use super::{
    calls, channels,
    checker::{self, Answer},
    doubts::{Doubt, Doubts},
    interactor::{Interaction, interact},
    judge_program::JudgeProgram,
    judged::{Judged, evidence},
    long_failure::LongFailure,
    pace::Pace,
    printed,
    protocol::Ruling,
    records::Key,
    runner::{Observed, Order, Runner},
    shortfall::shortfall,
    staff::Staff,
    task::Task,
    typing::{Variant, run_with_pause},
    unit_tests::TestRun,
    working_files::case_files,
};
use crate::assignment::{Case, Checker, CheckerChoice, Credit};
use crate::build::Program;
use crate::model::{
    Ending, Error, Events, Failure, HintKind, Limits, MIB, Result, Run, Stop, Verdict,
};
use crate::store::Spool;
use crate::{compare, diagnose};
use std::{
    cell::RefCell,
    rc::Rc,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

pub struct CaseJudge<'a> {
    runner: Arc<Runner<'a>>,
    interactor: Option<Arc<JudgeProgram>>,
    /// With none, and no interactor, outputs are compared.
    checkers: Vec<JudgeProgram>,
    /// In the order of the assignment's.
    group_checkers: Vec<JudgeProgram>,
    pub doubts: Doubts<'a>,
    /// Where the whole outputs of failed runs go, if a report will show them.
    pub printed: OnceLock<Spool>,
    has_tried_nonsense: AtomicBool,
}

impl<'a> CaseJudge<'a> {
    /// Builds the checkers and the interactor.
    pub fn new(runner: Arc<Runner<'a>>, staff: &Staff, events: Events<'a>) -> Result<Self> {
        let build = |checker: &Checker| {
            Ok(JudgeProgram::new(staff.build(&checker.source, "checker")?, checker, "checker"))
        };
        Ok(Self {
            interactor: staff.interactor()?,
            checkers: runner
                .assignment
                .judge
                .checkers()
                .iter()
                .map(build)
                .collect::<Result<_>>()?,
            group_checkers: (runner.assignment.group_checkers().iter())
                .map(|(_, checker)| build(checker))
                .collect::<Result<_>>()?,
            runner,
            doubts: Doubts::new(events),
            printed: OnceLock::new(),
            has_tried_nonsense: AtomicBool::new(false),
        })
    }

    fn checkers_of(&self, case: &Case) -> &[JudgeProgram] {
        match case.rules.checker {
            CheckerChoice::Usual => &self.checkers,
            CheckerChoice::Off => &[],
            CheckerChoice::OfGroup(index) => &self.group_checkers[index..=index],
        }
    }

    /// What an output earns that no program printed. `None` if a checker fails on it.
    pub fn credit_for_output(&self, task: &Task, output: &[u8]) -> Result<Option<Credit>> {
        let checkers = self.checkers_of(task.case);
        if checkers.is_empty() {
            let is_right = compare::matches(&task.case.comparison, &task.expected()?, output);
            return Ok(Some(if is_right { Credit::Full } else { Credit::Nothing }));
        }
        let answer = Answer { task, output, program: None };
        let ruling = checker::ask_all(&self.runner, checkers, answer)?;
        Ok((ruling.verdict != Verdict::GraderFault).then(|| ruling.credit()))
    }

    /// A time-out here may be the fault of a busy machine: judge it again alone before it counts.
    pub fn judge(&self, program: &Program, task: &Task) -> Result<Judged> {
        self.judge_some(Pace::Usual, program, &[task])?.pop().flatten().ok_or(Error::Interrupted)
    }

    pub(super) fn limits(&self, pace: Pace, program: &Program, task: &Task) -> Limits {
        let mut limits = pace.limits(self.runner.limits_for(program, task), program);
        let is_size_known = self.runner.assignment.is_compared(task.case)
            && task.case.comparison.mode.expects_whole_text()
            && task.case.test.is_none();
        if matches!(pace, Pace::Trial(_)) && is_size_known {
            // A loop that prints without end is then stopped at once.
            limits.output_bytes = limits.output_bytes.min(task.expected_bytes * 4 + (16 << 10));
        }
        limits
    }

    /// All that a run writes to standard error. `None` where no plain run judges the case.
    pub(super) fn stderr_of(
        &self,
        pace: Pace,
        program: &Program,
        task: &Task,
    ) -> Result<Option<Vec<u8>>> {
        if self.interactor.is_some() || task.case.test.is_some() {
            return Ok(None);
        }
        let limits = self.limits(pace, program, task);
        let key = self.runner.records.key(program, task, &limits)?;
        let order = Order { program, task, limits, key, pace };
        Ok(Some(self.runner.observe(order, Variant::default(), |_| true)?.run.stderr))
    }

    /// For one case, or for unit tests that have one program and the same limits. See
    /// [`TestRun::judge`] for which of those it leaves out.
    pub(super) fn judge_some(
        &self,
        pace: Pace,
        program: &Program,
        tasks: &[&Task],
    ) -> Result<Vec<Option<Judged>>> {
        let Some(task) = tasks.first() else { return Ok(Vec::new()) };
        let (runner, limits) = (&*self.runner, self.limits(pace, program, task));
        let key = runner.records.key(program, task, &limits)?;
        let key = pace.key_word().map_or(Ok(key), |word| key.and(|| Ok(word)))?;
        let judged = match &self.interactor {
            _ if task.case.test.is_some() => {
                return TestRun { runner, program, tasks, limits, key }.judge();
            }
            Some(interactor) => self.judge_interaction(interactor, program, task, limits, key)?,
            None => self.judge_case(Order { program, task, limits, key, pace })?,
        };
        Ok(vec![Some(judged)])
    }

    /// A failure with a long output is recorded as it was judged, in the place of its runs.
    fn judge_case(&self, order: Order) -> Result<Judged> {
        let (runner, Order { program, task, limits, .. }) = (&*self.runner, order);
        let is_plain = !task.case.is_on_terminal();
        if is_plain && let Some(observed) = runner.recall(order, Variant::default())? {
            return self.judge_run(program, task, &limits, &observed);
        }
        let failure_key = self.failure_key(order)?;
        if let Some(failure) = runner.records.recall::<LongFailure>(failure_key) {
            return Ok(failure.restore(self.printed.get()));
        }
        let long_runs = RefCell::new(Vec::new());
        let observe = |variant| {
            let is_right = |run: &Run| self.is_right(task, run).unwrap_or(false);
            let observed = Rc::new(match runner.recall(order, variant)? {
                Some(recorded) => recorded,
                None => runner.observe(order, variant, is_right)?,
            });
            long_runs.borrow_mut().extend(observed.unrecorded.map(|key| (key, observed.clone())));
            Ok(observed)
        };
        let judged = self.judge_variants(order, observe)?;
        let long_runs = long_runs.into_inner();
        // Whether a prompt is taken for an answer depends on the other cases too.
        let is_lasting = judged.verdict.is_failure() && !task.case.rules.any_prompts;
        if !long_runs.is_empty() && is_lasting && judged.credit == Credit::Nothing {
            runner.records.record(failure_key, &LongFailure::of(&judged, self.printed.get()));
        } else {
            long_runs.iter().for_each(|(key, observed)| runner.records.record(*key, &observed.run));
        }
        Ok(judged)
    }

    /// Covers the run, and all that it is judged by.
    fn failure_key(&self, Order { program, task, key, .. }: Order) -> Result<Key> {
        let mut key = key.and(|| Ok(*task.standard()?.as_bytes()))?;
        for checker in self.checkers_of(task.case) {
            key = key.and(|| Ok(*checker.program.identity.as_bytes()))?;
            key = checker.extend_key(key, task, program)?;
        }
        Ok(key)
    }

    fn judge_variants(
        &self,
        Order { program, task, limits, .. }: Order,
        observe: impl Fn(Variant) -> Result<Rc<Observed>>,
    ) -> Result<Judged> {
        if !task.case.is_on_terminal() {
            return self.judge_run(program, task, &limits, &*observe(Variant::default())?);
        }
        let on_terminal = |shows_errors: bool| {
            let run = |variant| Ok(observe(Variant { shows_errors, ..variant })?.run.clone());
            let (run, _) = run_with_pause(task.case, &task.input()?, run)?;
            self.judge_run(program, task, &limits, &Observed::of(run))
        };
        // At a terminal, a person cannot tell standard error from standard output. So a session
        // that fails without its standard error gets a second run with it.
        let apart = on_terminal(false)?;
        let has_errors = apart.failure.as_ref().is_some_and(|it| it.stderr.is_some());
        let may_be_shown = task.session.is_some() && task.stderr.is_none() && has_errors;
        if apart.verdict != Verdict::WrongAnswer || !may_be_shown {
            return Ok(apart);
        }
        let together = on_terminal(true)?;
        let reach = |it: &Judged| {
            let screens = it.failure.as_ref().and_then(|it| it.session.as_ref());
            (
                it.verdict == Verdict::Passed,
                screens.and_then(|it| Some(it.skipped + it.differs_at?)),
            )
        };
        Ok(if reach(&together) > reach(&apart) { together } else { apart })
    }

    fn is_right(&self, task: &Task, run: &Run) -> Result<bool> {
        let is_output_right = match self.checkers_of(task.case) {
            [] => channels::is_output_right(task, run)?,
            _ => {
                self.credit_for_output(task, &channels::output_to_check(task, run)?)?
                    == Some(Credit::Full)
            }
        };
        Ok(is_output_right && channels::wrong_elsewhere(task, run)?.is_none())
    }

    fn judge_run(
        &self,
        program: &Program,
        task: &Task,
        limits: &Limits,
        observed: &Observed,
    ) -> Result<Judged> {
        let mut judged = self.verdict_of(program, task, limits, observed)?;
        if let Some(failure) = judged.failure.as_mut().filter(|_| !observed.is_as_expected) {
            printed::keep(failure, task, &observed.run, self.printed.get())?;
        }
        Ok(judged)
    }

    fn verdict_of(
        &self,
        program: &Program,
        task: &Task,
        limits: &Limits,
        observed: &Observed,
    ) -> Result<Judged> {
        let Observed { run, is_as_expected, .. } = observed;
        if let Some(judged) = Judged::by_valgrind(program, run) {
            return Ok(judged);
        }
        let mut judged = match self.fell_short(program, task, run, limits) {
            Some(judged) => judged,
            None if !self.checkers_of(task.case).is_empty() => {
                let output = channels::output_to_check(task, run)?;
                Judged::ruled(run, self.check_output(program, task, &output)?)
            }
            None if *is_as_expected || calls::has_equal_value(program, task, run)? => {
                Judged::of(run, Verdict::Passed, None)
            }
            None => compare_output(program, task, run)?,
        };
        if judged.credit != Credit::Nothing
            && let Some(failure) = channels::wrong_elsewhere(task, run)?
        {
            return Ok(Judged::of(run, Verdict::WrongAnswer, Some(failure)));
        }
        if let Some(failure) = judged.failure.as_mut().filter(|it| it.session.is_none()) {
            failure.session = channels::screens(task, run);
            failure.stdout.take_if(|_| failure.session.is_some());
        }
        calls::explain(with_habit(judged, program, task, run)?, program, task, run)
    }

    /// The first time that the checkers accept another output than the expected one, they are
    /// tried with nonsense too.
    fn check_output(&self, program: &Program, task: &Task, output: &[u8]) -> Result<Ruling> {
        let answer = Answer { task, output, program: Some(program) };
        let checkers = self.checkers_of(task.case);
        let ruling = checker::ask_all(&self.runner, checkers, answer)?;
        if ruling.credit() == Credit::Full
            && !self.has_tried_nonsense.load(Ordering::Relaxed)
            && !compare::matches(&task.case.comparison, &task.expected()?, output)
            && !self.has_tried_nonsense.swap(true, Ordering::Relaxed)
            && checker::accept_nonsense(&self.runner, checkers, task)?
        {
            self.doubts.raise(Doubt::AcceptsNonsense);
        }
        Ok(ruling)
    }

    /// `ruling` is the interactor's, which a checker may overturn.
    fn check_log(
        &self,
        program: &Program,
        task: &Task,
        ruling: Ruling,
        log: &[u8],
    ) -> Result<Ruling> {
        if ruling.credit() == Credit::Nothing {
            return Ok(ruling);
        } else if self.checkers.is_empty() {
            if !log.trim_ascii().is_empty() {
                self.doubts.raise(Doubt::UnjudgedLog);
            }
            return Ok(ruling);
        }
        let answer = Answer { task, output: log, program: Some(program) };
        let mut checked = checker::ask_all(&self.runner, &self.checkers, answer)?;
        if log.is_empty() {
            checked.staff_message.get_or_insert_with(|| "the interactor's log is empty".into());
        }
        Ok(ruling.followed_by(checked))
    }

    fn judge_interaction(
        &self,
        interactor: &JudgeProgram,
        program: &Program,
        task: &Task,
        limits: Limits,
        key: Key,
    ) -> Result<Judged> {
        let Interaction { run, talk } =
            interact(&self.runner, interactor, program, task, limits, key)?;
        if let Some(judged) = Judged::by_valgrind(program, &run) {
            return Ok(judged);
        }
        // A rejection that came first explains whatever the program did afterwards.
        let is_decided = talk.ruling.verdict == Verdict::GraderFault
            || run.ending == Ending::Stopped(Stop::Cancelled)
            || (talk.judge_ended_first && talk.ruling.credit() == Credit::Nothing);
        let own_failure = self.fell_short(program, task, &run, &limits).filter(|_| !is_decided);
        let mut judged = match own_failure {
            Some(judged) => judged,
            None => Judged::ruled(&run, self.check_log(program, task, talk.ruling, &talk.log.0)?),
        };
        let was_waiting = judged.hint.as_ref().is_some_and(|hint| hint.kind == HintKind::Waiting);
        if was_waiting && !talk.judge_ended_first {
            judged.hint = Some(diagnose::deadlock_hint());
        }
        if let Some(failure) = &mut judged.failure {
            failure.transcript = talk.transcript;
        }
        Ok(judged)
    }

    /// The judgement of a run that failed whatever it printed.
    fn fell_short(
        &self,
        program: &Program,
        task: &Task,
        run: &Run,
        limits: &Limits,
    ) -> Option<Judged> {
        let out_of_memory =
            run.ending != Ending::Exited(0) && diagnose::ran_out_of_memory(&run.stderr);
        let (verdict, reason) = shortfall(run, limits, task.case.exit_code, out_of_memory)?;
        let is_right = || {
            self.interactor.is_none()
                && task.expected_bytes <= MIB
                && task.expected_bytes > 0
                && channels::is_output_right(task, run).unwrap_or(false)
        };
        let crash = diagnose::read_crash(program, &run.stderr);
        let hint = match &crash {
            Some(crash) => Some(diagnose::crash_hint(program, crash)),
            None => diagnose::ending_hint(verdict, program, run, limits, is_right),
        };
        let exception = diagnose::exception_name(crash.as_ref(), &run.stderr);
        let failure = Failure { exception, ..evidence(run, reason) };
        Some(Judged { hint, crash, ..Judged::of(run, verdict, Some(failure)) })
    }
}

/// Where a habit of the program's author explains a failure, that is the hint.
fn with_habit(judged: Judged, program: &Program, task: &Task, run: &Run) -> Result<Judged> {
    // The habits with files are mistakes only where the task is standard input and output.
    let has_files = !task.files.is_empty() || task.case.script.is_some();
    if matches!(judged.verdict, Verdict::Passed | Verdict::GraderFault)
        || has_files && judged.crash.is_none()
    {
        return Ok(judged);
    }
    let expected = match &task.session {
        Some(session) => Some(session.printed_after(0).into()),
        None => (task.expected_bytes <= MIB).then(|| task.expected().ok()).flatten(),
    };
    let habit = diagnose::habit_hint(&diagnose::FailedRun {
        program,
        run,
        verdict: judged.verdict,
        crash: judged.crash.as_ref(),
        usual_hint: judged.hint.as_ref().map(|hint| hint.kind),
        input: &task.input()?,
        expected: expected.as_deref(),
        comparison: &task.case.comparison,
        own_files: program.own_files(),
        case_files: case_files(task.case),
    });
    Ok(Judged { hint: habit.or(judged.hint), ..judged })
}

fn compare_output(program: &Program, task: &Task, run: &Run) -> Result<Judged> {
    let Some(failure) = channels::wrong_output(task, run)? else {
        return Ok(Judged::of(run, Verdict::Passed, None));
    };
    let lost_a_thread = diagnose::lost_a_thread(&run.stderr);
    let crash = lost_a_thread.then(|| diagnose::read_crash(program, &run.stderr)).flatten();
    let hint = match &crash {
        Some(crash) => Some(diagnose::crash_hint(program, crash)),
        None => channels::output_hint(task, run)?,
    };
    Ok(Judged { hint, crash, ..Judged::of(run, Verdict::WrongAnswer, Some(failure)) })
}
