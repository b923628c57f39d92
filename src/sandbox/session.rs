//! One run from casemark's side: start it, collect what it prints, hear how it ended.

use super::{
    command::Command,
    interrupt,
    link::Link,
    ready,
    streams::{Ends, Sink, Tap, Whole, input_file},
    wire::Observations,
};
use crate::model::{Ending, Run, Stop};
use std::{
    fs::File,
    io,
    os::fd::{AsFd, BorrowedFd},
    time::Duration,
};

/// Most runs end within this, and their output fits the pipe: reading it once saves two wake-ups.
const QUICK_RUN: Duration = Duration::from_millis(3);

pub struct Session<'a, S> {
    pub link: &'a Link,
    pub stdout: Tap<S>,
    pub stderr: Tap<Ends>,
    /// Known once the run has ended.
    pub observations: Observations,
    cancelled: bool,
}

impl<'a, S: Sink> Session<'a, S> {
    pub fn start(
        link: &'a Link,
        command: &Command,
        stdin: BorrowedFd,
        sink: S,
        stops_when_idle: bool,
    ) -> io::Result<Self> {
        let [stdout, stderr] = link.start(command, stdin, stops_when_idle)?;
        let stdout = Tap::new(stdout, sink, command.limits.output_bytes);
        let stderr = Tap::new(stderr, Ends::default(), command.limits.stderr_bytes());
        Ok(Self { link, stdout, stderr, observations: Observations::default(), cancelled: false })
    }

    /// Takes what has been printed so far, and stops a run that printed too much.
    pub fn collect(&mut self) -> io::Result<()> {
        self.stdout.drain()?;
        self.stderr.drain()?;
        if self.stdout.overflowed || self.stderr.overflowed {
            self.cancel()?;
        }
        Ok(())
    }

    pub fn cancel(&mut self) -> io::Result<()> {
        if !std::mem::replace(&mut self.cancelled, true) {
            self.link.cancel()?;
        }
        Ok(())
    }

    /// Waits for the end. The run's `stdout` is left empty: it is in the sink.
    pub fn finish(&mut self) -> io::Result<Run> {
        let mut run;
        (run, self.observations) = self.link.outcome()?;
        self.collect()?;
        if self.stdout.overflowed {
            run.ending = Ending::Stopped(Stop::Stdout);
        } else if self.stderr.overflowed {
            run.ending = Ending::Stopped(Stop::Stderr);
        }
        if let (Some(stdout), Some(stderr)) = (self.stdout.release(), self.stderr.release()) {
            self.link.recycle([stdout, stderr]);
        }
        run.stderr = std::mem::take(&mut self.stderr.sink).into_bytes();
        Ok(run)
    }
}

pub struct Batch {
    pub run: Run,
    /// It printed exactly the `forecast` file, and its `stdout` is left empty.
    pub is_as_forecast: bool,
    pub observations: Observations,
}

pub fn run_batch(
    link: &Link,
    command: &Command,
    stdin: &[u8],
    forecast: Option<&File>,
    stops_when_idle: bool,
) -> io::Result<Batch> {
    let mut session = Session::start(
        link,
        command,
        input_file(stdin)?.as_fd(),
        Whole::new(forecast),
        stops_when_idle,
    )?;
    let [mut ended] = ready::wait([link.ended()], Some(QUICK_RUN))?;
    while !ended {
        let bell = interrupt::bell().filter(|_| !session.cancelled);
        let interests = [link.ended(), bell, session.stdout.has_more(), session.stderr.has_more()];
        let rang;
        [ended, rang, _, _] = ready::wait(interests, None)?;
        if rang {
            session.cancel()?;
        }
        session.collect()?;
    }
    let mut run = session.finish()?;
    let Tap { sink, overflowed, .. } = session.stdout;
    let is_as_forecast = !overflowed && sink.is_as_forecast()?;
    if !is_as_forecast {
        run.stdout = sink.into_bytes(overflowed)?;
    }
    Ok(Batch { run, is_as_forecast, observations: session.observations })
}
