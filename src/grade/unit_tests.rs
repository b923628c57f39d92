//! Runs unit tests together in one process, and starts another after each test that ends it.

use super::{
    calls::{is_about_a_signature, without_harness},
    judged::{Judged, evidence},
    records::Key,
    runner::Runner,
    shortfall::shortfall,
    task::Task,
    test_reports::{self, Event, Report},
};
use crate::assignment::Case;
use crate::build::Program;
use crate::diagnose::{self, Functions};
use crate::language::{Code, is_generated};
use crate::model::{
    Ending, Error, Failure, Hint, HintKind, Limits, Location, MIB, Result, Run, Stop, Verdict,
};
use crate::sandbox::{Attempt, Settled};
use std::{collections::hash_map::RandomState, hash::BuildHasher, time::Duration};

/// For the framework to start and the modules to load. No test is charged for that.
const START_TIME: Duration = Duration::from_secs(3);
const MOST_MESSAGE_LINES: usize = 12;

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

impl TestRun<'_> {
    /// A test is blamed for the end of a process only if it was the first in that process, or ran
    /// out of its own time. So what an earlier test left behind costs nothing.
    pub fn judge(&self) -> Result<Vec<Judged>> {
        let mut judged: Vec<Option<Judged>> = vec![None; self.tasks.len()];
        let names: Vec<_> = self.tasks.iter().map(|it| name_of(it.case)).collect::<Result<_>>()?;
        let mut queue = vec![Vec::from_iter(0..self.tasks.len())];
        while let Some(asked) = queue.pop() {
            let run =
                self.observe(&asked.iter().map(|&it| names[it].clone()).collect::<Vec<_>>())?;
            let reports = test_reports::read(&run.stdout);
            let is_of = |it: &Report, test: usize| {
                it.file == names[test].0 && [&*it.id, &it.function].contains(&names[test].1)
            };
            let last = reports.iter().rfind(|it| !matches!(it.event, Event::End | Event::Broken));
            let unfinished = last.filter(|it| matches!(it.event, Event::Start | Event::Slow));
            let is_whole =
                unfinished.is_none() && reports.last().is_some_and(|it| it.event == Event::End);
            if is_whole && run.memory_kib > self.limits.memory_bytes / 1024 {
                match asked[..] {
                    [only] => judged[only] = Some(self.ended(&run, false)),
                    _ => queue.extend(asked.chunks(asked.len().div_ceil(2)).map(<[_]>::to_vec)),
                }
                continue;
            }
            let mut open = Vec::new();
            for &test in &asked {
                let own: Vec<_> = reports
                    .iter()
                    .filter(|it| is_of(it, test) && it.event != Event::Start)
                    .collect();
                let has_ended = is_whole
                    || own
                        .iter()
                        .any(|it| it.id == names[test].1 && !matches!(it.event, Event::Slow));
                let failure = own
                    .iter()
                    .find(|it| matches!(it.event, Event::Fail | Event::Error | Event::Broken));
                // One round that the framework skips does not undo a function's other rounds.
                let report = failure.or(own
                    .iter()
                    .find(|it| it.event == Event::Pass)
                    .or(own.first())
                    .filter(|_| has_ended));
                let broken = || broken(&reports, &names[test].0, self.tasks[test].case);
                match report.copied().or_else(|| broken().filter(|_| is_whole)) {
                    Some(report) => judged[test] = Some(self.reported(report, &run)),
                    None => open.push(test),
                }
            }
            let is_slow = unfinished.is_some_and(|it| it.event == Event::Slow)
                || run.ending == Ending::Signalled(libc::SIGPROF);
            let culprit =
                open.iter().position(|&test| unfinished.is_some_and(|it| is_of(it, test)));
            let first_file = open.first().map(|&test| &names[test].0);
            if let Some(culprit) = culprit.map(|at| open.remove(at)) {
                let was_first =
                    reports.iter().all(|it| it.event != Event::Start || is_of(it, culprit));
                match was_first || is_slow {
                    true => judged[culprit] = Some(self.ended(&run, is_slow)),
                    false => queue.push(vec![culprit]),
                }
                queue.push(open);
            } else if !is_whole && open.len() < asked.len() {
                queue.push(open);
            } else if !is_whole && open.iter().any(|&test| Some(&names[test].0) != first_file) {
                let (first, others) =
                    open.iter().partition(|&&test| Some(&names[test].0) == first_file);
                queue.extend([others, first]);
            } else {
                let failure = if is_whole { never_ran(&run) } else { self.ended(&run, is_slow) };
                open.into_iter().for_each(|test| judged[test] = Some(failure.clone()));
            }
            queue.retain(|it| !it.is_empty());
        }
        Ok(judged.into_iter().flatten().collect())
    }

    /// The runner ends a test at its time limit. These limits are for when it cannot.
    fn process_limits(&self) -> Limits {
        let output_bytes = self.limits.output_bytes.max(64 * MIB);
        Limits { cpu: self.limits.cpu * 2 + START_TIME, output_bytes, ..self.limits }
    }

    fn observe(&self, tests: &[(String, &str)]) -> Result<Run> {
        let request = test_reports::request(self.limits.cpu, false, tests);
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
        let run = &Run { ending, stdout: Vec::new(), ..run.clone() };
        let limits =
            if ending == Ending::Stopped(Stop::Cpu) { self.limits } else { self.process_limits() };
        let early = || (Verdict::Crashed, "ended the program before the test had finished".into());
        let out_of_memory = diagnose::ran_out_of_memory(&run.stderr);
        let (verdict, reason) = shortfall(run, &limits, None, out_of_memory).unwrap_or_else(early);
        let crash = diagnose::read_crash(self.program, &run.stderr);
        let hint = match &crash {
            Some(crash) => Some(diagnose::crash_hint(self.program, crash)),
            None => diagnose::ending_hint(verdict, self.program, run, &limits, || false),
        };
        Judged { hint, crash, ..Judged::of(run, verdict, Some(evidence(run, reason))) }
    }

    fn reported(&self, report: &Report, run: &Run) -> Judged {
        let run = &Run {
            cpu: report.time,
            wall: report.time,
            memory_kib: run.memory_kib,
            ..Run::ended(Ending::Exited(0))
        };
        let source = self.program.harnessed.as_ref().and_then(|it| it.source());
        let Some(code) = source.map(|it| &it.code).filter(|_| report.event != Event::Pass) else {
            let verdict =
                if report.event == Event::Pass { Verdict::Passed } else { Verdict::Crashed };
            return Judged::of(run, verdict, None);
        };
        let names = &self.program.names;
        let tidied = String::from_utf8_lossy(&names.tidy(report.places.as_bytes())).into_owned();
        let places: Vec<_> = tidied.lines().filter_map(|it| names.place(it)).collect();
        let (in_test, own): (Vec<_>, Vec<_>) =
            places.iter().partition(|it| code.given.contains(&it.file));
        let lines = in_test.first().map_or(Vec::new(), |at| lines_up_to(code, at));
        let (line, message) = (lines.first().map_or("", |it| it), report.message.trim());
        let (verdict, words) = match report.event {
            Event::Fail if own.is_empty() => (Verdict::WrongAnswer, "fails"),
            Event::Skip => (Verdict::WrongAnswer, "was skipped, which earns nothing,"),
            _ if diagnose::ran_out_of_memory(message.as_bytes()) => {
                (Verdict::MemoryLimit, "runs out of memory")
            }
            Event::Broken => (Verdict::Crashed, "cannot start: there is an error"),
            _ => (Verdict::Crashed, "stops with an error"),
        };
        let heading = in_test
            .first()
            .map_or(words.trim_end_matches(',').into(), |at| format!("{words} at {at}"));
        let said = message
            .lines()
            .filter(|it| !it.trim().is_empty() && !is_generated(it))
            .take(MOST_MESSAGE_LINES);
        let reason = [&*heading, line].into_iter().filter(|it| !it.is_empty()).chain(said);
        let failure = Failure { reason: Vec::from_iter(reason).join("\n"), ..Failure::default() };
        let hint = self.hint(report, own.first().copied(), &lines);
        let is_ours =
            own.is_empty() && hint.as_ref().is_some_and(|it| it.kind == HintKind::MissingLibrary);
        let verdict = if is_ours { Verdict::GraderFault } else { verdict };
        Judged { hint, ..Judged::of(run, verdict, Some(failure)) }
    }

    /// `own` is the student's line that raised the error. `lines` lead back from the test's.
    fn hint(&self, report: &Report, own: Option<&Location>, lines: &[String]) -> Option<Hint> {
        let message = report.message.lines().next().unwrap_or_default();
        let crash = self.program.language?.crash_at(own.cloned(), message);
        let of_crash = diagnose::crash_hint(self.program, &crash);
        if own.is_some() || of_crash.kind != HintKind::Crash {
            return Some(of_crash);
        }
        let (functions, is_of_signature) =
            (Functions::of_program(self.program)?, is_about_a_signature(message));
        let line = lines.first().filter(|_| is_of_signature).map_or("", |it| it);
        let found = functions.hint(message, line).filter(|_| report.event != Event::Fail);
        let found = found.filter(|it| it.kind == HintKind::MissingFunction || is_of_signature);
        found.or_else(|| functions.tested(lines.iter().map(String::as_str)))
    }
}

/// Its file and its id, as its runner knows them.
fn name_of(case: &Case) -> Result<(String, &str)> {
    let name = || {
        Some((
            case.piece.as_ref()?.framework?.handle(case.piece.as_ref()?),
            &*case.test.as_ref()?.id,
        ))
    };
    name().ok_or_else(|| Error::Fault(format!("{} is no unit test", case.name)))
}

/// Why a test of this file never started: its own class's failure, or else any.
fn broken<'r>(reports: &'r [Report], file: &str, case: &Case) -> Option<&'r Report> {
    let of_file = reports.iter().filter(|it| {
        it.event == Event::Broken
            && (it.file == file || it.owner.is_empty() && file.starts_with(&it.file))
    });
    of_file.min_by_key(|it| case.test.as_ref().is_none_or(|test| test.owner != it.owner))
}

fn never_ran(run: &Run) -> Judged {
    let run = &Run { stdout: Vec::new(), ..run.clone() };
    let reason = "was never run: the framework passed it over with this submission".into();
    Judged::of(run, Verdict::WrongAnswer, Some(evidence(run, reason)))
}

/// The line of a test, and the few before it, in which the function may have been called.
fn lines_up_to(code: &Code, at: &Location) -> Vec<String> {
    const MOST: usize = 4;
    let text = code.files.text(&at.file);
    let lines: Vec<_> = text.lines().take(at.line).collect();
    let own = lines
        .iter()
        .rev()
        .take(MOST)
        .take_while(|it| it.starts_with([' ', '\t']) || Some(*it) == lines.last());
    own.map(|it| it.trim().chars().take(300).collect()).collect()
}
