//! Watches one run until it ends or passes a limit, then leaves none of its processes behind.

use super::{
    backend::{Backend, Starvation},
    fork_server::ForkServer,
    trace::{self, Tracer},
    typist::Typist,
};
use crate::model::{Ending, MIB, Run, Stop};
use crate::sandbox::{
    command::{Command, MAX_TASKS, Streams},
    ready::{self, readable},
    trouble::Trouble,
    ulimit::Ulimit,
    wire::Observations,
};
use rustix::fs::{OFlags, fcntl_setfl};
use std::{
    io::{self, Read},
    os::{
        fd::{AsFd, OwnedFd},
        unix::net::UnixStream,
    },
    time::{Duration, Instant},
};

/// However starved a run is, it ends after this many times its wall-clock limit.
const MOST_PATIENCE: u32 = 20;
/// Walking a folder costs more than a look at the processes.
const TICKS_BETWEEN_WALKS: u32 = 4;
/// For a run that stops when idle.
const LONGEST_IDLE: Duration = Duration::from_secs(1);

pub struct Supervisor<'a, B> {
    casemark: &'a UnixStream,
    /// Gets a byte whenever a child ends.
    child_ended: UnixStream,
    backend: B,
    outputs: Vec<OwnedFd>,
    traces: bool,
    /// It lives on between the runs of its command.
    server: Option<ForkServer>,
}

/// What the processes of a run have used so far.
#[derive(Default)]
struct Account {
    main_ending: Option<Ending>,
    reaped_cpu: Duration,
    sampled_cpu: Duration,
    memory_kib: u64,
    stack_kib: u64,
    ticks: u32,
    is_childless: bool,
    /// How long into the run its CPU time last grew; `None` unless it stops when idle.
    last_busy: Option<Duration>,
    tracer: Option<Tracer>,
    typist: Option<Typist>,
    observations: Observations,
}

impl<'a, B: Backend> Supervisor<'a, B> {
    pub fn new(casemark: &'a UnixStream, backend: B, traces: bool) -> io::Result<Self> {
        let (child_ended, writer) = UnixStream::pair()?;
        signal_hook::low_level::pipe::register(libc::SIGCHLD, writer)?;
        Ok(Self { casemark, child_ended, backend, outputs: Vec::new(), traces, server: None })
    }

    pub fn run(
        &mut self,
        command: &Command,
        streams: Vec<OwnedFd>,
        stops_when_idle: bool,
    ) -> io::Result<(Run, Observations)> {
        if self.server.as_ref().is_some_and(|server| !server.serves(command)) {
            self.end_server()?;
        }
        let mut streams = streams.into_iter();
        let stdin = streams.next();
        if streams.len() > 0 {
            self.outputs = streams.collect();
        }
        let (Some(stdin), [stdout, stderr]) = (stdin, &self.outputs[..]) else {
            return Err(io::Error::other("too many open files"));
        };
        // The last run may have left them non-blocking.
        self.outputs.iter().try_for_each(|pipe| fcntl_setfl(pipe, OFlags::empty()))?;
        if command.streams == Streams::PipesOfFork {
            let server = match &mut self.server {
                Some(server) => server,
                none => none.insert(ForkServer::start(&mut self.backend, command, stdin.as_fd())?),
            };
            let streams = [&stdin, stdout, stderr].map(AsFd::as_fd);
            let run = server.run(&mut self.backend, streams, self.casemark.as_fd());
            if run.is_none() {
                self.end_server()?;
            }
            let given_up = Run::ended(Ending::Stopped(Stop::Cancelled));
            return Ok((run.unwrap_or(given_up), Observations::default()));
        }
        let (main, typist) = if command.streams == Streams::Pipes {
            (self.backend.start(command, [&stdin, stdout, stderr].map(AsFd::as_fd))?, None)
        } else {
            let typist = Typist::new(stdin, stdout.try_clone()?)?;
            let terminal = typist.terminal.theirs.as_fd();
            let errors =
                if command.streams == Streams::Terminal { stderr.as_fd() } else { terminal };
            (self.backend.start(command, [terminal, terminal, errors])?, Some(typist))
        };
        let started = Instant::now();
        let mut account = Account {
            last_busy: stops_when_idle.then_some(Duration::ZERO),
            tracer: self.traces.then(|| Tracer::new(command, main)),
            typist,
            ..Account::default()
        };
        let ending = self.watch(command, main, started, &mut account);
        let wall = started.elapsed();
        // Taken now, since the signals that follow are ours.
        let mut observations = account.observations;
        self.end_all(main, &mut account)?;
        let typing = account.typist.map(|it| it.finish(self.casemark.as_fd())).transpose()?;
        let cpu = account.reaped_cpu.max(account.sampled_cpu);
        let ending = match ending? {
            Ending::Signalled(libc::SIGXFSZ) => Ending::Stopped(Stop::Disk),
            Ending::Signalled(libc::SIGKILL) if Ulimit::cpu_time_is_used_up_by(cpu) => {
                let is_early = Ulimit::CpuTime.is_too_low_for(command) && !self.traces;
                observations.trouble = is_early.then_some(Trouble::Ulimit(Ulimit::CpuTime));
                Ending::Stopped(Stop::Cpu)
            }
            Ending::Stopped(Stop::Starved) if cpu <= command.limits.cpu => {
                observations.trouble = Some(Trouble::Busy);
                Ending::Stopped(Stop::Starved)
            }
            ending => ending,
        };
        if let Some(tracer) = &account.tracer {
            observations.was_traced = tracer.has_worked();
            observations.trouble = observations.trouble.or(tracer.trouble_in_loading(ending));
        }
        let run = Run {
            cpu,
            wall,
            memory_kib: account.memory_kib,
            stack_kib: account.stack_kib,
            typing,
            ..Run::ended(ending)
        };
        Ok((run, observations))
    }

    fn end_all(&mut self, main: i32, account: &mut Account) -> io::Result<()> {
        if !self.backend.adopts_orphans() {
            self.backend.kill_all();
        }
        while !account.is_childless && self.reap(main, account) {
            self.backend.kill_all();
            self.pause(B::TICK)?;
        }
        self.backend.clean_up()
    }

    fn end_server(&mut self) -> io::Result<()> {
        let Some(server) = self.server.take() else { return Ok(()) };
        self.end_all(server.id, &mut Account::default())
    }

    fn watch(
        &mut self,
        command: &Command,
        main: i32,
        started: Instant,
        account: &mut Account,
    ) -> io::Result<Ending> {
        // With more room to grow in, as a compiler has, a run needs fewer looks.
        let tick = B::TICK * (command.limits.memory_bytes / (512 * MIB)).clamp(1, 4) as u32;
        let mut next_sample = started + tick;
        loop {
            let typist = account.typist.as_ref();
            let [printing, input] = typist.map_or([None; 2], Typist::interests);
            let interests = [
                readable(self.child_ended.as_fd()),
                readable(self.casemark.as_fd()),
                self.backend.question(),
                printing,
                input,
            ];
            let due =
                typist.and_then(Typist::next_turn).map_or(next_sample, |it| it.min(next_sample));
            let left = due.saturating_duration_since(Instant::now());
            let [child_ended, told, asked, ..] = ready::wait(interests, Some(left))?;
            if child_ended {
                self.pause(Duration::ZERO)?;
            }
            // A traced thread may be left waiting from the last turn.
            if child_ended || self.traces {
                self.reap(main, account);
            }
            if let Some(ending) = account.main_ending {
                return Ok(ending);
            }
            // Anything from casemark, its death included, means stop; it is read after the run.
            if told || account.observations.trouble.is_some() {
                return Ok(Ending::Stopped(Stop::Cancelled));
            }
            if asked {
                self.backend.answer();
            }
            if let Some(typist) = &mut account.typist {
                typist.turn(&mut self.backend)?;
            }
            if Instant::now() >= next_sample {
                let delay = account.typist.as_ref().map_or(Duration::ZERO, Typist::delay);
                let elapsed = started.elapsed().saturating_sub(delay);
                if let Some(stop) = self.limit_passed(command, elapsed, account) {
                    return Ok(Ending::Stopped(stop));
                }
                next_sample = Instant::now() + tick;
            }
        }
    }

    fn limit_passed(
        &mut self,
        command: &Command,
        elapsed: Duration,
        account: &mut Account,
    ) -> Option<Stop> {
        let limits = &command.limits;
        let sample = self.backend.sample(limits.memory_bytes / 1024);
        if account.reaped_cpu + sample.cpu > account.sampled_cpu {
            account.sampled_cpu = account.reaped_cpu + sample.cpu;
            account.last_busy = account.last_busy.and(Some(elapsed));
        }
        account.memory_kib = account.memory_kib.max(sample.memory_kib);
        account.stack_kib = account.stack_kib.max(sample.stack_kib);
        account.ticks = (account.ticks + 1) % TICKS_BETWEEN_WALKS;
        if sample.tasks > MAX_TASKS {
            Some(Stop::Processes)
        } else if sample.memory_kib > limits.memory_bytes / 1024 {
            Some(Stop::Memory)
        } else if account.sampled_cpu > limits.cpu_cutoff() {
            Some(Stop::Cpu)
        } else if account.ticks == 0 && self.backend.space_used() > command.folder.capacity() {
            Some(Stop::Disk)
        } else if elapsed > limits.wall() {
            self.overdue(elapsed, limits.wall())
        } else if account.last_busy.is_some_and(|then| elapsed > then + LONGEST_IDLE) {
            account.observations.was_idle = true;
            Some(Stop::Wall)
        } else {
            None
        }
    }

    /// Time spent queueing for a processor is the machine's, not the program's.
    fn overdue(&self, elapsed: Duration, limit: Duration) -> Option<Stop> {
        let Starvation { waited, is_runnable } = self.backend.starvation();
        let has_dawdled = elapsed > limit + waited;
        if elapsed > limit * MOST_PATIENCE {
            Some(if has_dawdled { Stop::Wall } else { Stop::Starved })
        } else {
            (has_dawdled && !is_runnable).then_some(Stop::Wall)
        }
    }

    /// Waits until a child ends, and forgets that it did.
    fn pause(&mut self, most: Duration) -> io::Result<()> {
        if most.is_zero()
            || ready::wait([readable(self.child_ended.as_fd())], Some(most))? == [true]
        {
            let _signals = self.child_ended.read(&mut [0; 256])?;
        }
        Ok(())
    }

    /// Books every child that has ended, and says whether any is left.
    fn reap(&mut self, main: i32, account: &mut Account) -> bool {
        // The threads of a traced run may never cease to report.
        let deadline = self.traces.then(|| Instant::now() + B::TICK);
        let flags = libc::WNOHANG | if self.traces { trace::WAIT_FLAGS } else { 0 };
        while deadline.is_none_or(|it| Instant::now() < it) {
            let mut status = 0;
            // SAFETY: `rusage` is plain numbers, and both pointers are valid for the call.
            let (child, usage) = unsafe {
                let mut usage: libc::rusage = std::mem::zeroed();
                (libc::wait4(-1, &mut status, flags, &mut usage), usage)
            };
            if child <= 0 {
                account.is_childless = child < 0;
                return child == 0;
            }
            if let Some(tracer) = &mut account.tracer {
                let trouble = tracer.follow(child, status, |refusal| self.is_own_doing(refusal));
                account.observations.trouble = account.observations.trouble.or(trouble);
                // A tracer hears of every thread, each time with the usage of its whole process.
                if child != main || libc::WIFSTOPPED(status) {
                    continue;
                }
            }
            account.reaped_cpu += duration(usage.ru_utime) + duration(usage.ru_stime);
            let unit = if cfg!(target_os = "macos") { 1024 } else { 1 };
            account.memory_kib = account.memory_kib.max(usage.ru_maxrss as u64 / unit);
            if child == main {
                account.main_ending = Some(match libc::WIFSIGNALED(status) {
                    true => Ending::Signalled(libc::WTERMSIG(status)),
                    false => Ending::Exited(libc::WEXITSTATUS(status)),
                });
            }
        }
        true
    }

    /// Whether a run that was refused something had already had all that it is promised.
    fn is_own_doing(&mut self, refusal: Trouble) -> bool {
        match refusal {
            Trouble::Tasks => self.backend.sample(u64::MAX).tasks >= MAX_TASKS,
            _ => self.backend.is_own_rule(refusal),
        }
    }
}

fn duration(time: libc::timeval) -> Duration {
    Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
}
