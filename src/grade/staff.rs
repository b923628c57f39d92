//! Builds and runs the assignment's own programs: the reference, validators and generators.

use super::{
    calls,
    interactor::{Interaction, interact},
    judge_program::JudgeProgram,
    left_files::Wanted,
    reference_functions::ReferenceFunctions,
    runner::Runner,
    shortfall::{complaint, last_words},
    solved::Solved,
    task::Task,
    typing::{Variant, line_count, run_with_pause},
};
use crate::assignment::{Case, Credit, MAX_EXPECTED_FILES_BYTES, Origin};
use crate::build::{BuildFailure, Builder, Built, Program};
use crate::model::{Ending, Error, Limits, MIB, Obstacle, Result, Run, Verdict};
use crate::project::{Part, Source};
use crate::reference::{Builtin, Streams};
use crate::sandbox::{Attempt, interrupted};
use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
    time::Instant,
};

/// Why one of the assignment's programs gave no answer, in words that follow its name.
pub type Complaint = String;

pub struct Staff<'a> {
    builder: Arc<Builder<'a>>,
    runner: Arc<Runner<'a>>,
    // Built on first use: a `check` with stored outputs needs neither.
    references: HashMap<Option<String>, OnceLock<Result<Arc<Program>>>>,
    pub functions: ReferenceFunctions<'a>,
    validators: OnceLock<Result<Vec<Arc<Program>>>>,
    interactor: OnceLock<Result<Option<Arc<JudgeProgram>>>>,
}

impl<'a> Staff<'a> {
    pub fn new(builder: Arc<Builder<'a>>, runner: Arc<Runner<'a>>) -> Self {
        let parts = runner.assignment.parts.iter().cloned().map(Some).chain([None]);
        Self {
            references: parts.map(|program| (program, OnceLock::new())).collect(),
            functions: ReferenceFunctions::new(builder.clone(), runner.assignment),
            builder,
            runner,
            validators: OnceLock::new(),
            interactor: OnceLock::new(),
        }
    }

    /// One that does not build makes the assignment wrong. `role` names it in that message.
    pub fn build(&self, source: &Source, role: &str) -> Result<Arc<Program>> {
        self.build_part(source, role, None)
    }

    fn build_part(&self, source: &Source, role: &str, part: Option<Part>) -> Result<Arc<Program>> {
        let parts = &self.runner.assignment.parts;
        let cause = match self.builder.build_staff(source, part)? {
            Built::Ready(program) => return Ok(program),
            Built::NoProgram(Obstacle::AbsentPart, _) if let Some(part) = part => {
                format!("it has no program named {}; add one, or correct `program`", part.glob)
            }
            Built::NoProgram(Obstacle::SeveralPrograms, _)
                if part.is_none() && role == "reference" && !parts.is_empty() =>
            {
                format!(
                    "it has several programs; choose with `program` or --program, from: {}",
                    parts.join(", ")
                )
            }
            Built::NoProgram(_, reason) => reason,
            Built::Failed(BuildFailure { reason, report, .. }) => {
                let messages = report.messages.unwrap_or_default().text.0;
                let hint = report.hint.map(|it| format!(": {}", it.text)).unwrap_or_default();
                format!("{reason}{hint}\n{}", String::from_utf8_lossy(&messages).trim_end())
            }
        };
        Err(Error::Invalid(format!("the {role} {source} cannot be used: {cause}")))
    }

    /// The part of the reference that `case` runs.
    pub fn reference(&self, case: &Case) -> Result<Arc<Program>> {
        if let Some(piece) = &case.piece {
            return self.functions.program(case, piece);
        }
        let (assignment, program) = (self.runner.assignment, &case.rules.program);
        let build = || {
            self.build_part(assignment.reference_source()?, "reference", assignment.part(program))
        };
        let unknown = || Error::Fault(format!("the case {} belongs to no part", case.name));
        let built = self.references.get(program).ok_or_else(unknown)?.get_or_init(build);
        built.clone()
    }

    pub(super) fn interactor(&self) -> Result<Option<Arc<JudgeProgram>>> {
        let build = || {
            let Some(stated) = self.runner.assignment.judge.interactor() else { return Ok(None) };
            let program = self.build(&stated.source, "interactor")?;
            Ok(Some(Arc::new(JudgeProgram::new(program, stated, "interactor"))))
        };
        self.interactor.get_or_init(build).clone()
    }

    /// What the reference does with `input`, by the rules of `case`. Where a checker judges an
    /// interactor's log, that log is the output. `reads_files` finds its files even if none is judged.
    pub fn solve(
        &self,
        input: &[u8],
        case: &Case,
        reads_files: bool,
    ) -> Result<Result<Solved, Complaint>> {
        let (runner, program) = (&*self.runner, &*self.reference(case)?);
        let (own, mut limits) = (runner.limits_of(case), runner.staff_limits());
        if runner.assignment.derived_time.is_none() {
            limits.cpu = own.cpu.mul_f64(program.time_factor);
        }
        limits.memory_bytes = limits.memory_bytes.max(own.memory_bytes);
        // Whatever the reference prints is the answer, so the students' limit does not bound it.
        limits.output_bytes = limits.output_bytes.max(own.output_bytes).max(256 * MIB);
        let checks_log = !runner.assignment.judge.checkers().is_empty();
        if let Some(interactor) = self.interactor()?.filter(|_| checks_log) {
            let task = Task::new(case, input.to_vec(), Vec::new());
            let run = self.solve_in_dialogue(&interactor, &task, limits)?;
            return Ok(run.map(|run| Solved { output: run.stdout.clone(), run }));
        }
        let wanted = (reads_files || case.judges_files()).then(|| Wanted {
            names: case.expected_files.iter().map(|(_, name)| name.display().to_string()).collect(),
            all_written: true,
            most_bytes: MAX_EXPECTED_FILES_BYTES,
        });
        let run = |variant: Variant| {
            self.run_case(
                program,
                case,
                &variant.input(case, input.into()),
                limits,
                wanted.as_ref(),
            )
        };
        let (run, has_paused) = run_with_pause(case, input, run)?;
        let Some(mut complaint) = complaint(&run, &limits, case.exit_code) else {
            return Ok(Solved::of(case, input, run, has_paused));
        };
        if run.waits().len() > line_count(input) {
            complaint += "\nIt read on after the last line to type; add one, if it needs more";
            complaint.extend(case.session.as_ref().map(|_| ", between << and >>"));
        }
        Ok(Err(complaint))
    }

    fn run_case(
        &self,
        program: &Program,
        case: &Case,
        input: &[u8],
        limits: Limits,
        wanted: Option<&Wanted>,
    ) -> Result<Run> {
        let runner = &*self.runner;
        if let Some(builtin) =
            program.builtin.filter(|_| case.script.is_none() && !case.is_on_terminal())
        {
            return run_in_process(builtin, &case.args, input);
        }
        let awaited = wanted.map_or(&[][..], |it| &it.names);
        let command = runner.commands.of_case(program, case, awaited, limits)?;
        let attempt = |attempt: &Attempt| match wanted {
            Some(wanted) => runner.run_for_files(attempt, &command, input, wanted),
            None => attempt.run(&command, input),
        };
        let mut run = calls::settle(case, runner.sandbox.settle(attempt, |_| false)?.value);
        run.stderr = program.names.tidy(&run.stderr);
        runner.warn_of_timing(&run);
        Ok(run)
    }

    fn solve_in_dialogue(
        &self,
        interactor: &JudgeProgram,
        task: &Task,
        limits: Limits,
    ) -> Result<Result<Run, Complaint>> {
        let (runner, program) = (&*self.runner, &*self.reference(task.case)?);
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
        let mut run = self
            .runner
            .sandbox
            .run(&self.runner.commands.of_program(program, args, case, limits)?, input)?;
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
    Ok(Run { cpu: wall, wall, stdout, stderr, ..Run::ended(ending) })
}
