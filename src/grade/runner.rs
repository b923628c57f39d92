//! Starts programs under the assignment's limits, and records what they did.

use super::{
    calls,
    commands::Commands,
    left_files::{self, Wanted},
    long_failure::is_long,
    pace::Pace,
    records::{Key, Records},
    shortfall::shortfall,
    task::Task,
    typing::Variant,
    warm::WarmStarts,
};
use crate::assignment::{Assignment, Case, Origin};
use crate::build::{Builder, Profile, Program};
use crate::model::{CompareMode, Error, Event, Events, Limits, MIB, Result, Run};
use crate::sandbox::{Attempt, Command, Folder, Sandbox, Settled, Streams, remove_tree};
use crate::store::RecordStore;
use std::{
    fs::File,
    sync::{Arc, Mutex, Once, PoisonError},
    time::Duration,
};

pub struct Runner<'a> {
    pub assignment: &'a Assignment,
    pub sandbox: &'a Sandbox,
    pub(super) records: Records<'a>,
    pub(super) commands: Commands<'a>,
    warm: WarmStarts<'a>,
    events: Events<'a>,
    has_warned_of_timing: Once,
    /// The assignment's, until one is derived.
    time_limit: Mutex<Duration>,
}

/// A run, and whether it printed the very bytes of a large expected output, which it then lacks.
pub struct Observed {
    pub run: Run,
    pub is_as_expected: bool,
    /// The key of a long run, which its judge records if it is worth keeping.
    pub unrecorded: Option<Key>,
}

impl Observed {
    pub fn of(run: Run) -> Self {
        Self { run, is_as_expected: false, unrecorded: None }
    }
}

/// One case that one program is to run.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    pub program: &'a Program,
    pub task: &'a Task<'a>,
    pub limits: Limits,
    pub key: Key,
    pub pace: Pace,
}

impl<'a> Runner<'a> {
    pub fn new(
        sandbox: &'a Sandbox,
        assignment: &'a Assignment,
        builder: Arc<Builder<'a>>,
        events: Events<'a>,
        store: Option<&'a dyn RecordStore>,
    ) -> Self {
        Self {
            assignment,
            sandbox,
            records: Records::new(store, sandbox.protection().answers_hidden),
            commands: Commands::new(sandbox, builder),
            warm: WarmStarts::new(sandbox),
            events,
            has_warned_of_timing: Once::new(),
            time_limit: Mutex::new(assignment.limits.cpu),
        }
    }

    pub fn limits(&self) -> Limits {
        let cpu = *self.time_limit.lock().unwrap_or_else(PoisonError::into_inner);
        Limits { cpu, ..self.assignment.limits }
    }

    pub fn set_time_limit(&self, cpu: Duration) {
        *self.time_limit.lock().unwrap_or_else(PoisonError::into_inner) = cpu;
    }

    pub fn limits_of(&self, case: &Case) -> Limits {
        case.rules.limits.over(self.limits())
    }

    pub fn is_output_limit_stated(&self, case: &Case) -> bool {
        self.assignment.output_limit_stated || case.rules.limits.output_bytes.is_some()
    }

    pub fn limits_for(&self, program: &Program, task: &Task) -> Limits {
        let mut limits = self.limits_of(task.case);
        limits.cpu = limits.cpu.mul_f64(program.time_factor);
        if program.profile == Profile::LeakCheck {
            // Without optimising and under valgrind, C++ can be a hundred times slower.
            limits.cpu = (limits.cpu * 100).max(Duration::from_secs(60));
            limits.memory_bytes = limits.memory_bytes * 8 + 512 * MIB;
        } else if program.profile != Profile::Ordinary {
            // The checks take time and memory that are not the program's.
            limits.cpu *= 5;
            limits.memory_bytes = limits.memory_bytes * 3 + 256 * MIB;
        }
        if !self.is_output_limit_stated(task.case) {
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
            early_cutoff: None,
        }
    }

    /// The keys of any run, and of one that printed the large `expected` file, with that file.
    fn keys(&self, order: Order, variant: Variant) -> Result<(Key, Option<(Key, File)>)> {
        let Order { task, limits, key, .. } = order;
        let key = key.and_variant(variant, task.wanted_files(&limits).as_ref())?;
        // Elsewhere the very bytes of the expected file are not enough for a verdict.
        let needs_no_output = self.assignment.is_compared(task.case)
            && task.case.comparison.mode != CompareMode::Regex
            && !task.case.is_on_terminal();
        match task.large_expected_file()?.filter(|_| needs_no_output) {
            // Such a run is recorded without its output, so only for this expected output.
            Some(expected) => Ok((key, Some((key.and_answer(task)?, expected)))),
            None => Ok((key, None)),
        }
    }

    pub(super) fn recall(&self, order: Order, variant: Variant) -> Result<Option<Observed>> {
        if !self.records.are_kept() {
            return Ok(None);
        }
        let (key, matched) = self.keys(order, variant)?;
        if let Some(run) = self.records.recall(key) {
            self.warn_of_timing(&run);
            return Ok(Some(Observed::of(run)));
        }
        let run = matched.and_then(|(key, _)| self.records.recall(key));
        Ok(run.map(|run| Observed { is_as_expected: true, ..Observed::of(run) }))
    }

    /// A new run, which is recorded unless it is long. `is_right` judges a run that the machine may
    /// have spoilt.
    pub(super) fn observe(
        &self,
        order: Order,
        variant: Variant,
        is_right: impl Fn(&Run) -> bool,
    ) -> Result<Observed> {
        let Order { program, task, limits, pace, .. } = order;
        let (case, wanted) = (task.case, task.wanted_files(&limits));
        let (key, matched) = self.keys(order, variant)?;
        let (matched_key, expected) = matched.unzip();
        let awaited = wanted.as_ref().map_or(&[][..], |it| &it.names);
        let mut command = self.commands.of_case(program, case, awaited, limits)?;
        if variant.shows_errors {
            command.streams = Streams::TerminalWithErrors;
        }
        let input = variant.input(case, task.input()?);
        // One server serves one command, so its cases may differ in standard input alone.
        let is_plain = case.args.is_empty()
            && case.files.is_empty()
            && case.script.is_none()
            && case.piece.is_none()
            && !case.is_on_terminal()
            && wanted.is_none();
        let warm = match is_plain && pace != Pace::Alone {
            true => self.warm.run(program, &command, &input, expected.as_ref())?,
            false => None,
        };
        let cold = || {
            self.sandbox.settle(
                |attempt| {
                    let (run, is_as_expected) = match &wanted {
                        Some(wanted) => {
                            (self.run_for_files(attempt, &command, &input, wanted)?, false)
                        }
                        None => attempt.run_against(&command, &input, expected.as_ref())?,
                    };
                    Ok((calls::settle(case, run), is_as_expected))
                },
                |(run, is_as_expected)| {
                    matches!(pace, Pace::Trial(_))
                        || shortfall(run, &limits, case.exit_code, false).is_none()
                            && (*is_as_expected && task.stderr.is_none() || is_right(run))
                },
            )
        };
        let Settled { value: (mut run, is_as_expected), is_certain } =
            warm.map_or_else(cold, |value| Ok(Settled { value, is_certain: true }))?;
        if !run.stderr.is_empty() {
            run.stderr = program.names.tidy(&run.stderr);
        }
        self.warn_of_timing(&run);
        let script = case.script.as_ref();
        if let Some(tool) = script.and_then(|it| self.commands.scripts.missing_tool(it, &run)) {
            let cause = format!("its script needs `{tool}`, which is not on the PATH; install it");
            return Err(Error::Fault(cause));
        }
        let mut unrecorded =
            is_certain.then(|| matched_key.filter(|_| is_as_expected).unwrap_or(key));
        if let Some(key) = unrecorded.take_if(|_| !is_long(&run)) {
            self.records.record(key, &run);
        }
        Ok(Observed { run, is_as_expected, unrecorded })
    }

    /// One run in a folder that outlasts it, so that its files can be read.
    pub(super) fn run_for_files(
        &self,
        attempt: &Attempt,
        command: &Command,
        input: &[u8],
        wanted: &Wanted,
    ) -> Result<Run> {
        let Folder::Fresh { files: given } = &command.folder else {
            return attempt.run(command, input);
        };
        let (folder, mut kept) = (self.sandbox.private_dir()?, command.clone());
        let run =
            self.sandbox.move_into(&mut kept, &folder).and_then(|()| attempt.run(&kept, input));
        let run = run.map(|run| Run { files: left_files::read(&folder, wanted, given), ..run });
        remove_tree(&folder).ok();
        run
    }

    pub(super) fn warn_of_timing(&self, run: &Run) {
        const WORDS: &str = "this machine cannot show when a program waits for input, so a line is \
                             typed once the program is quiet; one that sleeps may get it too early";
        if run.typing.as_ref().is_some_and(|it| it.is_timed) {
            self.has_warned_of_timing.call_once(|| (self.events)(Event::Warning(WORDS)));
        }
    }
}
