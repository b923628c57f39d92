//! Builds and runs the assignment's own programs: the reference, validators and generators.

use super::{
    interactor::{Interaction, interact},
    judge_program::JudgeProgram,
    runner::Runner,
    shortfall::{complaint, last_words},
    task::Task,
};
use crate::assignment::{Case, Credit, Origin, clean_text};
use crate::build::{BuildFailure, Builder, Built, Program};
use crate::model::{CompareMode, Ending, Error, Limits, MIB, Result, Run, Verdict};
use crate::project::Source;
use crate::reference::{Builtin, Streams};
use crate::sandbox::interrupted;
use std::{
    sync::{Arc, OnceLock},
    time::Instant,
};

/// Why one of the assignment's programs gave no answer, in words that follow its name.
pub type Complaint = String;

pub struct Staff<'a> {
    builder: Arc<Builder<'a>>,
    runner: Arc<Runner<'a>>,
    // Built on first use: a `check` with stored outputs needs neither.
    reference: OnceLock<Result<Arc<Program>>>,
    validators: OnceLock<Result<Vec<Arc<Program>>>>,
    interactor: OnceLock<Result<Option<Arc<JudgeProgram>>>>,
}

impl<'a> Staff<'a> {
    pub fn new(builder: Arc<Builder<'a>>, runner: Arc<Runner<'a>>) -> Self {
        Self {
            builder,
            runner,
            reference: OnceLock::new(),
            validators: OnceLock::new(),
            interactor: OnceLock::new(),
        }
    }

    /// One that does not build makes the assignment wrong. `role` names it in that message.
    pub fn build(&self, source: &Source, role: &str) -> Result<Arc<Program>> {
        let cause = match self.builder.build_staff(source)? {
            Built::Ready(program) => return Ok(program),
            Built::NoProgram(_, reason) => reason,
            Built::Failed(BuildFailure { reason, report, .. }) => {
                let messages = report.messages.unwrap_or_default().text.0;
                let hint = report.hint.map(|it| format!(": {}", it.text)).unwrap_or_default();
                format!("{reason}{hint}\n{}", String::from_utf8_lossy(&messages).trim_end())
            }
        };
        Err(Error::Invalid(format!("the {role} {source} cannot be used: {cause}")))
    }

    pub fn reference(&self) -> Result<&Program> {
        let build = || self.build(self.runner.assignment.reference_source()?, "reference");
        let built = self.reference.get_or_init(build);
        built.as_deref().map_err(Error::clone)
    }

    pub(super) fn interactor(&self) -> Result<Option<Arc<JudgeProgram>>> {
        let build = || {
            let Some(stated) = self.runner.assignment.judge.interactor() else { return Ok(None) };
            let program = self.build(&stated.source, "interactor")?;
            Ok(Some(Arc::new(JudgeProgram::new(program, stated, "interactor"))))
        };
        self.interactor.get_or_init(build).clone()
    }

    /// The reference's run on `input`, with the arguments and files of `case` where there is one.
    /// Where a checker judges an interactor's log, that log is the run's output.
    pub fn solve(&self, input: &[u8], case: Option<&Case>) -> Result<Result<Run, Complaint>> {
        let program = self.reference()?;
        let mut limits = match self.runner.assignment.derived_time {
            Some(_) => self.runner.staff_limits(),
            None => Limits {
                cpu: self.runner.limits().cpu.mul_f64(program.time_factor),
                ..self.runner.staff_limits()
            },
        };
        // Whatever the reference prints is the answer, so the students' limit does not bound it.
        limits.output_bytes = limits.output_bytes.max(256 * MIB);
        let checks_log = !self.runner.assignment.judge.checkers().is_empty();
        if let Some(interactor) = self.interactor()?.filter(|_| checks_log) {
            let case = case.cloned().unwrap_or_else(|| self.runner.assignment.blank_case());
            let task = Task::new(&case, input.to_vec(), Vec::new());
            return self.solve_in_dialogue(&interactor, &task, limits);
        }
        let args = case.map_or(&[][..], |case| &case.args);
        let mut run = self.run(program, args, case, input, limits)?;
        if let Some(complaint) =
            complaint(&run, &limits, case.map_or(Some(0), |case| case.exit_code))
        {
            return Ok(Err(complaint));
        }
        if case.is_some_and(|case| !case.verbatim && case.comparison.mode != CompareMode::Exact) {
            run.stdout = clean_text(run.stdout);
        }
        Ok(Ok(run))
    }

    fn solve_in_dialogue(
        &self,
        interactor: &JudgeProgram,
        task: &Task,
        limits: Limits,
    ) -> Result<Result<Run, Complaint>> {
        let (runner, program) = (&*self.runner, self.reference()?);
        let key = runner.records.key(program, task, &limits)?;
        let Interaction { run, talk } = interact(runner, interactor, program, task, limits, key)?;
        let is_fault = talk.ruling.verdict == Verdict::GraderFault;
        let own_failure = complaint(&run, &limits, task.case.exit_code);
        if talk.ruling.credit() == Credit::Nothing
            && (is_fault || talk.judge_ended_first || own_failure.is_none())
        {
            let said = talk.ruling.message.or(talk.ruling.staff_message);
            let said = said.map(|words| format!(": {words}")).unwrap_or_default();
            return Ok(Err(format!("fails in the dialogue: {}{said}", talk.ruling.reason)));
        }
        Ok(own_failure.map_or(Ok(Run { stdout: talk.log.0, ..run }), Err))
    }

    /// What the first validator to reject `input` said. Each gets the files of `case`.
    pub fn validate(&self, input: &[u8], case: &Case) -> Result<Option<Complaint>> {
        let built = self.validators.get_or_init(|| {
            self.runner.assignment.validators.iter().map(|it| self.build(it, "validator")).collect()
        });
        let limits = self.runner.staff_limits();
        let built = built.as_ref().map_err(Error::clone)?;
        for (validator, source) in built.iter().zip(&self.runner.assignment.validators) {
            let args = match source {
                Source::Path(path) => case.validator_args.get(path).map_or(&[][..], Vec::as_slice),
                _ => &[],
            };
            let run = self.run(validator, args, Some(case), input, limits)?;
            let is_package = matches!(self.runner.assignment.origin, Origin::Icpc(_));
            match run.ending {
                Ending::Exited(42) => {}
                Ending::Exited(0) if !is_package => {}
                Ending::Exited(code) => {
                    let said = last_words(&run.stderr).or_else(|| last_words(&run.stdout));
                    return Ok(Some(said.unwrap_or_else(|| format!("it exited with code {code}"))));
                }
                _ => return Ok(complaint(&run, &limits, None)),
            }
        }
        Ok(None)
    }

    /// What a generator or another of the assignment's programs prints.
    pub fn output_of(
        &self,
        program: &Program,
        args: &[String],
    ) -> Result<Result<Vec<u8>, Complaint>> {
        let limits = self.runner.staff_limits();
        let run = self.run(program, args, None, b"", limits)?;
        Ok(complaint(&run, &limits, Some(0)).map_or(Ok(run.stdout), Err))
    }

    fn run(
        &self,
        program: &Program,
        args: &[String],
        case: Option<&Case>,
        input: &[u8],
        limits: Limits,
    ) -> Result<Run> {
        if let Some(builtin) = program.builtin {
            return run_in_process(builtin, args, input);
        }
        let mut run =
            self.runner.sandbox.run(&self.runner.command(program, args, case, limits)?, input)?;
        run.stderr = program.names.tidy(&run.stderr);
        Ok(run)
    }
}

/// Our own code needs no sandbox, and `hunt` calls it thousands of times a second.
fn run_in_process(builtin: &Builtin, args: &[String], mut input: &[u8]) -> Result<Run> {
    if interrupted() {
        return Err(Error::Interrupted);
    }
    let (mut stdout, mut stderr, started) = (Vec::new(), Vec::new(), Instant::now());
    let mut streams = Streams { input: &mut input, output: &mut stdout, errors: &mut stderr };
    let code = (builtin.main)(args, &mut streams)
        .map_err(|cause| Error::Fault(format!("builtin:{} failed: {cause}", builtin.name)))?;
    let (ending, wall) = (Ending::Exited(code.into()), started.elapsed());
    Ok(Run { ending, cpu: wall, wall, memory_kib: 0, stack_kib: 0, stdout, stderr })
}
