//! Runs the assignment's own programs: the reference, validators and generators.

use super::{Grader, outcome};
use crate::assignment::{Case, Origin, ValidatorArgs, clean_text};
use crate::model::{CompareMode, Ending, Error, Excerpt, Limits, MIB, Result, Run};
use crate::program::{Built, Program, Role, Source};
use crate::reference::{Builtin, Streams};
use crate::sandbox::{Command, Folder, interrupted};
use std::{
    ffi::OsString,
    sync::OnceLock,
    time::{Duration, Instant},
};

/// The first argument that makes the binary act as one of its built-in programs.
pub const BUILTIN_ARGUMENT: &str = "__builtin";

/// Why one of the assignment's programs gave no answer, in words that follow its name.
pub type Refusal = String;

/// Built on first use: a `check` with stored outputs needs neither.
#[derive(Default)]
pub(super) struct Staff {
    reference: OnceLock<Result<Program>>,
    validators: OnceLock<Result<Vec<Program>>>,
}

impl Grader<'_> {
    /// One that does not build makes the assignment wrong.
    pub fn build_staff(&self, source: &Source, role: &str) -> Result<Program> {
        let cause = match self.builder.build(source, Role::Staff)? {
            Built::Ready(program) => return Ok(program),
            Built::NoProgram(reason) => reason,
            Built::Failed { reason, report, .. } => {
                let messages = report.messages.unwrap_or_default().text.0;
                format!("{reason}\n{}", String::from_utf8_lossy(&messages).trim_end())
            }
        };
        Err(Error::Invalid(format!("the {role} {} cannot be used: {cause}", describe(source))))
    }

    pub fn reference(&self) -> Result<&Program> {
        let build = || self.build_staff(self.assignment.reference_source()?, "reference");
        let built = self.staff.reference.get_or_init(build);
        built.as_ref().map_err(Error::clone)
    }

    /// The reference's run on `input`, with the arguments and files of `case` where there is one.
    pub fn solve(&self, input: &[u8], case: Option<&Case>) -> Result<Result<Run, Refusal>> {
        let program = self.reference()?;
        let mut limits = match self.assignment.derived_time {
            Some(_) => self.staff_limits(),
            None => Limits {
                cpu: self.limits.cpu.mul_f64(program.time_factor()),
                ..self.staff_limits()
            },
        };
        // Whatever the reference prints is the answer, so the students' limit does not bound it.
        limits.output_bytes = limits.output_bytes.max(256 * MIB);
        let args = case.map_or(&[][..], |case| &case.args);
        let mut run = self.run_staff(program, args, case, input, limits)?;
        if let Some(refusal) = refusal(&run, &limits, case.map_or(Some(0), |case| case.exit_code)) {
            return Ok(Err(refusal));
        }
        if case.is_some_and(|case| !case.verbatim && case.comparison.mode != CompareMode::Exact) {
            run.stdout = clean_text(run.stdout);
        }
        Ok(Ok(run))
    }

    /// What the first validator to reject `input` said.
    pub fn validate(&self, input: &[u8], args: &ValidatorArgs) -> Result<Option<Refusal>> {
        let built = self.staff.validators.get_or_init(|| {
            self.assignment.validators.iter().map(|it| self.build_staff(it, "validator")).collect()
        });
        let limits = self.staff_limits();
        let built = built.as_ref().map_err(Error::clone)?;
        for (validator, source) in built.iter().zip(&self.assignment.validators) {
            let args = match source {
                Source::Path(path) => args.get(path).map_or(&[][..], Vec::as_slice),
                _ => &[],
            };
            let run = self.run_staff(validator, args, None, input, limits)?;
            let is_package = matches!(self.assignment.origin, Origin::Icpc(_));
            match run.ending {
                Ending::Exited(42) => {}
                Ending::Exited(0) if !is_package => {}
                Ending::Exited(code) => {
                    let said = last_words(&run.stderr).or_else(|| last_words(&run.stdout));
                    return Ok(Some(said.unwrap_or_else(|| format!("it exited with code {code}"))));
                }
                _ => return Ok(refusal(&run, &limits, None)),
            }
        }
        Ok(None)
    }

    /// What a generator or another of the assignment's programs prints.
    pub fn output_of(
        &self,
        program: &Program,
        args: &[String],
    ) -> Result<Result<Vec<u8>, Refusal>> {
        let limits = self.staff_limits();
        let run = self.run_staff(program, args, None, b"", limits)?;
        Ok(refusal(&run, &limits, Some(0)).map_or(Ok(run.stdout), Err))
    }

    pub(super) fn staff_limits(&self) -> Limits {
        let allowance = if matches!(self.assignment.origin, Origin::Icpc(_)) { 60 } else { 5 };
        Limits {
            cpu: self.limits.cpu.max(Duration::from_secs(allowance)),
            memory_bytes: self.limits.memory_bytes.max(2048 * MIB),
            output_bytes: self.limits.output_bytes.max(64 * MIB),
        }
    }

    /// The process that runs `program`, with the files of `case` in its folder.
    pub(super) fn command(
        &self,
        program: &Program,
        args: &[String],
        case: Option<&Case>,
        limits: Limits,
    ) -> Result<Command> {
        let args: Vec<OsString> = args.iter().map(OsString::from).collect();
        let mut command = match program.builtin() {
            None => program.command(&args, limits),
            Some(builtin) => {
                let binary = std::env::current_exe().map_err(|cause| {
                    Error::Fault(format!("cannot find casemark's own file: {cause}"))
                })?;
                let binary = self.sandbox.reach(&binary)?;
                let start = [binary.clone().into(), BUILTIN_ARGUMENT.into(), builtin.name.into()];
                Command {
                    argv: start.into_iter().chain(args).collect(),
                    env: Vec::new(),
                    readable: vec![binary],
                    folder: Folder::Fresh { files: Vec::new() },
                    limits,
                    stack_bytes: limits.memory_bytes,
                }
            }
        };
        if let (Folder::Fresh { files }, Some(case)) = (&mut command.folder, case) {
            files.retain(|(_, name)| case.files.iter().all(|(_, given)| given != name));
            for (source, name) in &case.files {
                files.push((self.working_file(case, source)?, name.clone()));
            }
        }
        Ok(command)
    }

    fn run_staff(
        &self,
        program: &Program,
        args: &[String],
        case: Option<&Case>,
        input: &[u8],
        limits: Limits,
    ) -> Result<Run> {
        if let Some(builtin) = program.builtin() {
            return run_in_process(builtin, args, input);
        }
        let mut run = self.sandbox.run(&self.command(program, args, case, limits)?, input)?;
        run.stderr = program.tidy(&run.stderr);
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

/// What went wrong with a run that should have ended with `exit_code`.
pub(super) fn refusal(run: &Run, limits: &Limits, exit_code: Option<i32>) -> Option<Refusal> {
    let (_, reason) = outcome::shortfall(run, limits, exit_code, false)?;
    Some(match last_words(&run.stderr) {
        Some(said) => format!("{reason}: {said}"),
        None => reason,
    })
}

pub(super) fn last_words(bytes: &[u8]) -> Option<String> {
    let tail = Excerpt::tail(bytes.trim_ascii(), 800).text.0;
    (!tail.is_empty()).then(|| String::from_utf8_lossy(&tail).into_owned())
}

fn describe(source: &Source) -> String {
    match source {
        Source::Path(path) => path.display().to_string(),
        Source::Command { argv, .. } => format!("`{}`", argv.join(" ".as_ref()).display()),
        Source::Builtin(builtin) => format!("builtin:{}", builtin.name),
    }
}
