//! One try at a piece of work: its runs, and what they showed of the machine.

use super::{
    command::Command,
    dialogue::{self, Dialogue},
    pool::{Pool, fault},
    session::run_batch,
    signs::{Gauges, Reading, Signs},
    trouble::Trouble,
    ulimit::Ulimit,
    wire::Observations,
};
use crate::model::{Ending, Result, Run};
use std::{borrow::Cow, cell::RefCell, fs::File};

#[derive(Debug, Clone, Copy, Default)]
pub struct Manner {
    pub is_alone: bool,
    /// The idle helpers go first, to free their processes and descriptors.
    pub makes_room: bool,
    /// A runtime that is refused memory may wait for ever, so a run that falls idle is stopped.
    pub stops_when_idle: bool,
    /// The run is traced, and has this many times its CPU limit.
    pub traced_with_time: Option<u32>,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub signs: Signs,
    pub observations: Observations,
    pub endings: Vec<Ending>,
    /// A run crashed with less stack than another machine would give it.
    pub crashed_on_short_stack: bool,
}

pub struct Attempt<'a> {
    pool: &'a Pool,
    gauges: &'a Gauges,
    manner: Manner,
    findings: RefCell<Findings>,
}

impl<'a> Attempt<'a> {
    pub(super) fn new(pool: &'a Pool, gauges: &'a Gauges, manner: Manner) -> Self {
        Self { pool, gauges, manner, findings: RefCell::default() }
    }

    pub(super) fn into_findings(self) -> Findings {
        self.findings.into_inner()
    }

    pub fn run(&self, command: &Command, stdin: &[u8]) -> Result<Run> {
        Ok(self.run_against(command, stdin, None)?.0)
    }

    /// Also says whether the run printed exactly the `forecast` file. If so its `stdout` is left
    /// empty, which spares holding a large output.
    pub fn run_against(
        &self,
        command: &Command,
        stdin: &[u8],
        forecast: Option<&File>,
    ) -> Result<(Run, bool)> {
        self.on_floor(|traces| {
            let before = self.gauges.read(command);
            let batch = self.pool.with_link(traces, |link| {
                let (command, impatient) = (self.timed(command), self.manner.stops_when_idle);
                run_batch(link, &command, stdin, forecast, impatient).map_err(fault)
            })?;
            self.note(&before, command, &batch.run, batch.observations);
            Ok((batch.run, batch.is_as_forecast))
        })
    }

    /// Runs both with each one's output as the other's input. The student's run is stopped once
    /// the judge ends in a way that `accepts` does not.
    pub fn converse(
        &self,
        student: &Command,
        judge: &Command,
        accepts: &dyn Fn(Ending) -> bool,
    ) -> Result<Dialogue> {
        self.on_floor(|traces| {
            let before = [student, judge].map(|command| self.gauges.read(command));
            let (dialogue, observations) = self.pool.with_link(traces, |first| {
                self.pool.with_link(traces, |second| {
                    let (student, judge) = (self.timed(student), self.timed(judge));
                    dialogue::converse((first, &student), (second, &judge), accepts).map_err(fault)
                })
            })?;
            self.note(&before[0], student, &dialogue.student, observations[0]);
            self.note(&before[1], judge, &dialogue.judge, observations[1]);
            Ok(dialogue)
        })
    }

    /// `work` is told whether to trace.
    fn on_floor<T>(&self, work: impl FnOnce(bool) -> T) -> T {
        self.pool.on_floor(self.manner.is_alone, || {
            if self.manner.makes_room {
                self.pool.dismiss_idle();
            }
            work(self.manner.traced_with_time.is_some())
        })
    }

    fn timed<'c>(&self, command: &'c Command) -> Cow<'c, Command> {
        let mut command = Cow::Borrowed(command);
        if let Some(factor) = self.manner.traced_with_time {
            let limits = &mut command.to_mut().limits;
            limits.cpu *= factor;
            limits.early_cutoff = limits.early_cutoff.map(|it| it * factor);
        }
        command
    }

    fn note(&self, before: &Reading, command: &Command, run: &Run, mut seen: Observations) {
        seen.trouble = seen.trouble.map(|trouble| match trouble {
            Trouble::Tasks => self.gauges.tasks.culprit(),
            Trouble::Killed(libc::SIGKILL) if Ulimit::cpu_time_is_used_up_by(run.cpu) => {
                Trouble::Ulimit(Ulimit::CpuTime)
            }
            trouble => trouble,
        });
        let mut findings = self.findings.borrow_mut();
        findings.signs = findings.signs.and(self.gauges.signs(before, command, run));
        findings.observations = findings.observations.and(seen);
        findings.endings.push(run.ending);
        findings.crashed_on_short_stack |= command.folder.kept().is_none()
            && matches!(run.ending, Ending::Signalled(_) | Ending::Exited(1..))
            && Ulimit::Stack.most().is_some_and(|most| most < command.stack_bytes);
    }
}
