//! Turns what became of one unit test into its verdict, its message and its hint.

use super::{
    judged::{Judged, evidence},
    shortfall::shortfall,
    test_reports::{Event, Report},
};
use crate::build::Program;
use crate::diagnose::{self, Functions};
use crate::language::{Code, is_generated};
use crate::model::{Ending, Failure, Hint, HintKind, Limits, Location, Run, Verdict};

const MOST_MESSAGE_LINES: usize = 12;

/// For the test in which the process ended.
pub fn ended(program: &Program, run: &Run, limits: &Limits) -> Judged {
    let run = &without_reports(run);
    let crash = diagnose::read_crash(program, &run.stderr);
    // A sanitizer reports a crash, and then exits as a program would.
    let early = match crash {
        Some(_) => "crashed",
        None => "ended the program before the test had finished",
    };
    let out_of_memory = diagnose::ran_out_of_memory(&run.stderr);
    let (verdict, reason) =
        shortfall(run, limits, None, out_of_memory).unwrap_or((Verdict::Crashed, early.into()));
    let hint = match &crash {
        Some(crash) => Some(diagnose::crash_hint(program, crash)),
        None => diagnose::ending_hint(verdict, program, run, limits, || false),
    };
    let exception = diagnose::exception_name(crash.as_ref(), &run.stderr);
    let mut failure = Failure { exception, ..evidence(run, reason) };
    // The hint has the student's line, and the end of the report only the framework's stack.
    failure.stderr.take_if(|_| crash.as_ref().is_some_and(|it| it.location.is_some()));
    Judged { hint, crash, ..Judged::of(run, verdict, Some(failure)) }
}

pub fn never_ran(run: &Run) -> Judged {
    let run = &without_reports(run);
    let reason = "was never run: the framework passed it over with this submission".into();
    Judged::of(run, Verdict::WrongAnswer, Some(evidence(run, reason)))
}

fn without_reports(run: &Run) -> Run {
    Run { stdout: Vec::new(), ..run.clone() }
}

/// For a test on which the runner has reported. `process` ran it, among others.
pub fn reported(program: &Program, report: &Report, process: &Run) -> Judged {
    let (cpu, wall, memory_kib) = (report.time, report.time, process.memory_kib);
    let run = &Run { cpu, wall, memory_kib, ..Run::ended(Ending::Exited(0)) };
    if report.event == Event::Pass {
        return Judged::of(run, Verdict::Passed, None);
    }
    let Some(source) = program.harnessed.as_ref().and_then(|it| it.source()) else {
        return Judged::without_run(Verdict::GraderFault, Some("the test had no harness".into()));
    };
    let places = program.names.tidy(report.places.as_bytes());
    let places = String::from_utf8_lossy(&places);
    let places: Vec<_> = places.lines().filter_map(|it| program.names.place(it)).collect();
    let in_test = places.iter().find(|it| source.code.given.contains(&it.file));
    let in_own_file = places.iter().find(|it| !source.code.given.contains(&it.file));
    let lines = in_test.map_or(Vec::new(), |at| lines_up_to(&source.code, at));

    let (mut verdict, words) = match report.event {
        Event::Fail if in_own_file.is_none() => (Verdict::WrongAnswer, "fails"),
        Event::Skip => (Verdict::WrongAnswer, "earns nothing, since it was skipped"),
        _ if diagnose::ran_out_of_memory(report.message.trim().as_bytes()) => {
            (Verdict::MemoryLimit, "runs out of memory")
        }
        // The words of JUnit's own time-outs.
        _ if report.message.contains("timed out after") => (Verdict::TimeLimit, "takes too long"),
        Event::Broken => (Verdict::Crashed, "cannot start: there is an error"),
        _ => (Verdict::Crashed, "stops with an error"),
    };
    let mut reason = vec![in_test.map_or(words.into(), |at| format!("{words} at {at}"))];
    reason.extend(lines.first().filter(|it| !it.is_empty()).cloned());
    let said =
        report.message.trim().lines().filter(|it| !it.trim().is_empty() && !is_generated(it));
    reason.extend(said.take(MOST_MESSAGE_LINES).map(str::to_owned));

    let hint = hint(program, report, in_own_file, &lines);
    // It is the test that needs this library.
    if in_own_file.is_none() && hint.as_ref().is_some_and(|it| it.kind == HintKind::MissingLibrary)
    {
        verdict = Verdict::GraderFault;
    }
    let raised = program.language.filter(|_| verdict == Verdict::Crashed);
    let raised = raised.map(|it| it.crash_at(None, report.message.trim()));
    let exception = diagnose::exception_name(raised.as_ref(), b"");
    let failure = Failure { reason: reason.join("\n"), exception, ..Failure::default() };
    Judged { hint, ..Judged::of(run, verdict, Some(failure)) }
}

/// `own` is the student's line that raised the error. `lines` lead back from the test's.
fn hint(
    program: &Program,
    report: &Report,
    own: Option<&Location>,
    lines: &[String],
) -> Option<Hint> {
    let message = report.message.lines().next().unwrap_or_default();
    let crash = program.language?.crash_at(own.cloned(), message);
    let of_crash = diagnose::crash_hint(program, &crash);
    if own.is_some() || of_crash.kind != HintKind::Crash {
        return Some(of_crash);
    }
    let functions = Functions::of_program(program)?;
    let of_error = match report.event {
        Event::Fail => None,
        _ => functions.of_error(message, lines.first().map_or("", |it| it)),
    };
    of_error.or_else(|| functions.tested(lines.iter().map(String::as_str)))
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
