//! Starts programs under the assignment's limits, and records what they did.

use super::{
    records::{Key, Records},
    shortfall::shortfall,
    task::Task,
    working_files::{Alias, aliases},
};
use crate::assignment::{Assignment, Case, Origin};
use crate::build::{Profile, Program};
use crate::model::{Error, Limits, MIB, Result, Run};
use crate::sandbox::{Command, Folder, Sandbox, Settled};
use crate::store::RecordStore;
use std::{
    collections::HashMap,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::Duration,
};

/// The first argument that makes the binary act as one of its built-in programs.
pub const BUILTIN_ARGUMENT: &str = "__builtin";

pub struct Runner<'a> {
    pub assignment: &'a Assignment,
    pub sandbox: &'a Sandbox,
    pub(super) records: Records<'a>,
    /// The assignment's, until one is derived.
    time_limit: Mutex<Duration>,
    working_files: Mutex<HashMap<PathBuf, PathBuf>>,
}

/// A run, and whether it printed the very bytes of a large expected output, which it then lacks.
pub struct Observed {
    pub run: Run,
    pub is_as_expected: bool,
}

impl<'a> Runner<'a> {
    pub fn new(
        sandbox: &'a Sandbox,
        assignment: &'a Assignment,
        store: Option<&'a dyn RecordStore>,
    ) -> Self {
        Self {
            assignment,
            sandbox,
            records: Records::new(store, sandbox.protection().answers_hidden),
            time_limit: Mutex::new(assignment.limits.cpu),
            working_files: Mutex::default(),
        }
    }

    pub fn limits(&self) -> Limits {
        let cpu = *self.time_limit.lock().unwrap_or_else(PoisonError::into_inner);
        Limits { cpu, ..self.assignment.limits }
    }

    pub fn set_time_limit(&self, cpu: Duration) {
        *self.time_limit.lock().unwrap_or_else(PoisonError::into_inner) = cpu;
    }

    pub fn limits_for(&self, program: &Program, task: &Task) -> Limits {
        let mut limits = self.limits();
        limits.cpu = limits.cpu.mul_f64(program.time_factor);
        if program.profile != Profile::Ordinary {
            // The checks take time and memory that are not the program's.
            limits.cpu *= 5;
            limits.memory_bytes = limits.memory_bytes * 3 + 256 * MIB;
        }
        if !self.assignment.output_limit_stated {
            // Room for the right answer with CRLF and blanks at its line ends.
            limits.output_bytes = limits.output_bytes.max(task.expected_bytes * 2 + MIB);
        }
        limits
    }

    pub fn staff_limits(&self) -> Limits {
        let allowance = if matches!(self.assignment.origin, Origin::Icpc(_)) { 60 } else { 5 };
        Limits {
            cpu: self.limits().cpu.max(Duration::from_secs(allowance)),
            memory_bytes: self.limits().memory_bytes.max(2048 * MIB),
            output_bytes: self.limits().output_bytes.max(64 * MIB),
        }
    }

    /// The recorded run under `key`, or else a new one. `needs_output` keeps even a large output
    /// that is as expected. `is_right` judges an output, where the machine may have spoilt it.
    pub(super) fn observe(
        &self,
        program: &Program,
        task: &Task,
        limits: Limits,
        key: Key,
        needs_output: bool,
        is_right: impl Fn(&[u8]) -> bool,
    ) -> Result<Observed> {
        if let Some(run) = self.records.recall(key) {
            return Ok(Observed { run, is_as_expected: false });
        }
        let expected = task.large_expected_file()?.filter(|_| !needs_output);
        // Such a run is recorded without its output, so only for this expected output.
        let matched_key = expected.as_ref().map(|_| key.and_answer(task)).transpose()?;
        if let Some(run) = matched_key.and_then(|key| self.records.recall(key)) {
            return Ok(Observed { run, is_as_expected: true });
        }
        let command = self.command(program, &task.case.args, Some(task.case), limits)?;
        let input = task.input()?;
        let Settled { value: (mut run, is_as_expected), is_certain } = self.sandbox.settle(
            |attempt| attempt.run_against(&command, &input, expected.as_ref()),
            |(run, is_as_expected)| {
                shortfall(run, &limits, task.case.exit_code, false).is_none()
                    && (*is_as_expected || is_right(&run.stdout))
            },
        )?;
        if !run.stderr.is_empty() {
            run.stderr = program.names.tidy(&run.stderr);
        }
        if is_certain {
            self.records.record(matched_key.filter(|_| is_as_expected).unwrap_or(key), &run);
        }
        Ok(Observed { run, is_as_expected })
    }

    /// The process that runs `program`, with the files of `case` in its folder.
    pub fn command(
        &self,
        program: &Program,
        args: &[String],
        case: Option<&Case>,
        limits: Limits,
    ) -> Result<Command> {
        let args: Vec<OsString> = args.iter().map(OsString::from).collect();
        let mut command = match program.builtin {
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
            for Alias { spelled, real } in aliases(program, case) {
                let source = files.iter().find(|(_, name)| name == real).map(|it| it.0.clone());
                files.extend(source.map(|source| (source, spelled.into())));
            }
        }
        Ok(command)
    }

    /// Where runs get one of a case's files from: the file itself, or a clean copy.
    fn working_file(&self, case: &Case, source: &Path) -> Result<PathBuf> {
        let mut known = self.working_files.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(path) = known.get(source) {
            return Ok(path.clone());
        }
        let mut path = source.canonicalize().map_err(|cause| Error::unreadable(source, cause))?;
        if let Some(text) = case.cleaned_file(&path)? {
            let copy = self.sandbox.private_dir()?.join("file");
            fs::write(&copy, text)
                .and_then(|()| fs::set_permissions(&copy, path.metadata()?.permissions()))
                .map_err(|cause| Error::unwritable(&copy, cause))?;
            path = copy;
        }
        known.insert(source.to_owned(), path.clone());
        Ok(path)
    }
}
