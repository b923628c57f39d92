//! Runs unit tests together in one process, and starts another after each test that ends it.

use super::{
    calls::without_harness,
    judged::Judged,
    records::Key,
    runner::Runner,
    task::Task,
    test_reports::{self, Event, Report},
    test_verdicts::{ended, never_ran, reported},
};
use crate::assignment::Case;
use crate::build::Program;
use crate::model::{Ending, Error, Limits, MIB, Result, Run, Stop, Verdict};
use crate::sandbox::{Attempt, Settled};
use std::{collections::hash_map::RandomState, hash::BuildHasher, time::Duration};

/// For the framework to start and the modules to load. No test is charged for that.
const START_TIME: Duration = Duration::from_secs(3);

/// One process of a runner.
pub fn run(
    runner: &Runner,
    program: &Program,
    request: &str,
    limits: Limits,
) -> Result<Settled<Run>> {
    let token = format!("{:016x}", RandomState::new().hash_one(()));
    let (command, input) = (program.command(&[], limits), format!("{token}{request}"));
    let attempt = |attempt: &Attempt| {
        let run = attempt.run(&command, input.as_bytes())?;
        let stdout = test_reports::authentic(&run.stdout, &token);
        Ok(Run { stdout, stderr: without_harness(&program.names.tidy(&run.stderr), ""), ..run })
    };
    let has_passed = |run: &Run| {
        let reports = test_reports::read(&run.stdout);
        reports.iter().all(|it| matches!(it.event, Event::Start | Event::Pass | Event::End))
            && reports.last().is_some_and(|it| it.event == Event::End)
    };
    runner.sandbox.settle(attempt, has_passed)
}

/// For tasks with one program and the same limits.
pub struct TestRun<'a> {
    pub runner: &'a Runner<'a>,
    pub program: &'a Program,
    pub tasks: &'a [&'a Task<'a>],
    /// For one test.
    pub limits: Limits,
    pub key: Key,
}

/// A test, as its runner knows it.
struct Test<'a> {
    /// Among the tasks.
    place: usize,
    file: String,
    id: &'a str,
    owner: &'a str,
}

/// What is known of the tests so far.
struct Progress<'a> {
    judged: Vec<Option<Judged>>,
    /// The tests of each process that is still to be run.
    queue: Vec<Vec<&'a Test<'a>>>,
}

impl TestRun<'_> {
    /// It returns after a test that times out, with `None` for those that are still to be run.
    pub fn judge(&self) -> Result<Vec<Option<Judged>>> {
        let tests = self.tasks.iter().enumerate().map(|(place, task)| Test::of(place, task.case));
        let tests = tests.collect::<Result<Vec<_>>>()?;
        let mut progress =
            Progress { judged: vec![None; tests.len()], queue: vec![tests.iter().collect()] };
        while let Some(asked) = progress.queue.pop() {
            if !asked.is_empty() {
                self.read(&self.observe(&asked)?, &asked, &mut progress);
            }
            if progress.judged.iter().flatten().any(|it| it.verdict == Verdict::TimeLimit) {
                break;
            }
        }
        Ok(progress.judged)
    }

    /// Judges those of the `asked` tests that their process decides, and queues the others.
    fn read<'t>(&self, run: &Run, asked: &[&'t Test], progress: &mut Progress<'t>) {
        let Progress { judged, queue } = progress;
        // A leak shows only when the process ends, so it is that of all its tests.
        if let Some(failure) = Judged::by_valgrind(self.program, run) {
            return asked.iter().for_each(|test| judged[test.place] = Some(failure.clone()));
        }
        let reports = test_reports::read(&run.stdout);
        let last = reports.iter().rfind(|it| !matches!(it.event, Event::End | Event::Broken));
        let unfinished = last.filter(|it| matches!(it.event, Event::Start | Event::Slow));
        let is_whole =
            unfinished.is_none() && reports.last().is_some_and(|it| it.event == Event::End);
        let is_slow = unfinished.is_some_and(|it| it.event == Event::Slow)
            || run.ending == Ending::Signalled(libc::SIGPROF);

        // Only the peak of a whole process is known, so halving finds the tests that took too much.
        if is_whole && run.memory_kib > self.limits.memory_bytes / 1024 {
            match asked {
                [only] => judged[only.place] = Some(self.ended(run, false)),
                _ => queue.extend(asked.chunks(asked.len().div_ceil(2)).map(<[_]>::to_vec)),
            }
            return;
        }
        let mut open = Vec::new();
        for &test in asked {
            match test.outcome(&reports, is_whole) {
                Some(report) => judged[test.place] = Some(reported(self.program, report, run)),
                None => open.push(test),
            }
        }
        let running = open.iter().position(|test| unfinished.is_some_and(|it| test.has(it)));
        if let Some(culprit) = running.map(|at| open.remove(at)) {
            // An earlier test may have left behind what ended the process. So a test is blamed only
            // if it was the first, or ran out of its own time.
            let was_first = reports.iter().all(|it| it.event != Event::Start || culprit.has(it));
            match was_first || is_slow {
                true => judged[culprit.place] = Some(self.ended(run, is_slow)),
                false => queue.push(vec![culprit]),
            }
            queue.push(open);
        } else if is_whole {
            open.iter().for_each(|test| judged[test.place] = Some(never_ran(run)));
        } else if open.len() < asked.len() {
            queue.push(open);
        } else if open.iter().any(|test| test.file != open[0].file) {
            // It ended before any test, perhaps while it loaded just one of the files.
            let (first, others) = open.iter().partition(|test| test.file == open[0].file);
            queue.extend([others, first]);
        } else {
            let failure = self.ended(run, is_slow);
            open.iter().for_each(|test| judged[test.place] = Some(failure.clone()));
        }
    }

    /// The runner ends a test at its time limit. These limits are for when it cannot.
    fn process_limits(&self) -> Limits {
        let output_bytes = self.limits.output_bytes.max(64 * MIB);
        Limits {
            cpu: self.time() * 2 + START_TIME,
            output_bytes,
            early_cutoff: None,
            ..self.limits
        }
    }

    /// For one test.
    fn time(&self) -> Duration {
        self.limits.cpu.min(self.limits.cpu_cutoff())
    }

    fn observe(&self, tests: &[&Test]) -> Result<Run> {
        let tests: Vec<_> = tests.iter().map(|it| (it.file.clone(), it.id)).collect();
        let request = test_reports::request(self.time(), false, &tests);
        let (records, key) = (&self.runner.records, self.key.and(|| Ok(&request))?);
        if let Some(run) = records.recall(key) {
            return Ok(run);
        }
        let settled = run(self.runner, self.program, &request, self.process_limits())?;
        if settled.is_certain {
            records.record(key, &settled.value);
        }
        Ok(settled.value)
    }

    /// For the test in which the process ended.
    fn ended(&self, run: &Run, is_slow: bool) -> Judged {
        let ending = if is_slow { Ending::Stopped(Stop::Cpu) } else { run.ending };
        let limits =
            if ending == Ending::Stopped(Stop::Cpu) { self.limits } else { self.process_limits() };
        ended(self.program, &Run { ending, ..run.clone() }, &limits)
    }
}

impl<'a> Test<'a> {
    fn of(place: usize, case: &'a Case) -> Result<Self> {
        match (&case.piece, &case.test) {
            (Some(piece), Some(test)) => {
                Ok(Self { place, file: piece.handle(), id: &test.id, owner: &test.owner })
            }
            _ => Err(Error::Fault(format!("{} is no unit test", case.name))),
        }
    }

    /// Whether the report is of this test, or of one of its rounds.
    fn has(&self, report: &Report) -> bool {
        report.file == self.file && (report.id == self.id || report.function == self.id)
    }

    /// The report that decides it. `is_whole` says that the runner came to its end.
    fn outcome<'r>(&self, reports: &'r [Report], is_whole: bool) -> Option<&'r Report> {
        let own = || reports.iter().filter(|it| self.has(it) && it.event != Event::Start);
        let failure =
            own().find(|it| matches!(it.event, Event::Fail | Event::Error | Event::Broken));
        // More rounds may have been still to come.
        let has_ended = is_whole || own().any(|it| it.id == self.id && it.event != Event::Slow);
        // One round that the framework skips does not undo the others.
        let best = own().find(|it| it.event == Event::Pass).or(own().next());
        let broken = || self.broken(reports).filter(|_| is_whole);
        failure.or(best.filter(|_| has_ended)).or_else(broken)
    }

    /// Why it never started: the failure of its own class, or else any of its file or folder.
    fn broken<'r>(&self, reports: &'r [Report]) -> Option<&'r Report> {
        let is_around = |it: &&Report| {
            it.file == self.file || it.owner.is_empty() && self.file.starts_with(&it.file)
        };
        let broken = reports.iter().filter(|it| it.event == Event::Broken).filter(is_around);
        broken.min_by_key(|it| it.owner != self.owner)
    }
}
