//! What the way a run ended means: the reason we stopped it, then limits, signal and exit code.

use crate::diagnose::overflowed_stack;
use crate::model::{Ending, Excerpt, Limits, MIB, Run, Stop, Verdict};
use crate::sandbox::MAX_TASKS;
use std::time::Duration;

/// The verdict and its plain words, or `None` for a run whose output decides.
///
/// `out_of_memory` is whether the program's runtime said that it could get no more.
pub fn shortfall(
    run: &Run,
    limits: &Limits,
    exit_code: Option<i32>,
    out_of_memory: bool,
) -> Option<(Verdict, String)> {
    let too_slow = || {
        let reason = format!("still computing at the limit of {} of CPU time", seconds(limits.cpu));
        (Verdict::TimeLimit, reason)
    };
    let too_large = || {
        let cause = if overflowed_stack(run, limits) { "stack overflow: " } else { "" };
        let limit = size(limits.memory_bytes);
        (Verdict::MemoryLimit, format!("{cause}needed more than the limit of {limit} of memory"))
    };
    let flooded = |stream: &str, limit: u64| {
        (Verdict::OutputLimit, format!("printed more than the limit of {}{stream}", size(limit)))
    };
    let failed = exit_code.is_none_or(|code| run.ending != Ending::Exited(code))
        && run.ending != Ending::Exited(0);
    Some(match run.ending {
        Ending::Stopped(Stop::Cpu) | Ending::Signalled(libc::SIGXCPU) => too_slow(),
        Ending::Stopped(Stop::Wall) if run.cpu > limits.cpu => too_slow(),
        Ending::Stopped(Stop::Wall) => (
            Verdict::TimeLimit,
            format!("still waiting at the wall-clock limit of {}", seconds(limits.wall())),
        ),
        Ending::Stopped(Stop::Starved) if run.cpu > limits.cpu => too_slow(),
        Ending::Stopped(Stop::Starved) => {
            (Verdict::GraderFault, "was starved: the machine is too busy; try again later".into())
        }
        Ending::Stopped(Stop::Memory) => too_large(),
        Ending::Stopped(Stop::Stdout) => flooded("", limits.output_bytes),
        Ending::Stopped(Stop::Stderr) => flooded(" to standard error", limits.stderr_bytes()),
        Ending::Stopped(Stop::Disk) => (Verdict::OutputLimit, "wrote too much to files".into()),
        Ending::Stopped(Stop::Processes) => {
            (Verdict::Crashed, format!("started more than {MAX_TASKS} processes and threads"))
        }
        Ending::Stopped(Stop::Cancelled) => (Verdict::GraderFault, "was stopped early".into()),
        _ if run.memory_kib > limits.memory_bytes / 1024 || (failed && out_of_memory) => {
            too_large()
        }
        _ if run.cpu > limits.cpu => too_slow(),
        Ending::Signalled(signal) => {
            (Verdict::Crashed, format!("crashed: {}", signal_words(signal)))
        }
        Ending::Exited(code) if run.left_early && exit_code.is_none_or(|it| it == code) => {
            (Verdict::Crashed, "ended the program before the call had returned".into())
        }
        Ending::Exited(code) => match exit_code {
            None => return None,
            Some(wanted) if wanted == code => return None,
            Some(0) => (Verdict::Crashed, format!("ended with an error (exit code {code})")),
            Some(wanted) => (
                Verdict::WrongAnswer,
                format!("ended with exit code {code} where {wanted} is expected"),
            ),
        },
    })
}

/// What went wrong with a staff program's run that should have ended with `exit_code`, in words
/// that follow its name.
pub fn complaint(run: &Run, limits: &Limits, exit_code: Option<i32>) -> Option<String> {
    let (_, reason) = shortfall(run, limits, exit_code, false)?;
    Some(match last_words(&run.stderr) {
        Some(said) => format!("{reason}: {said}"),
        None => reason,
    })
}

pub fn last_words(bytes: &[u8]) -> Option<String> {
    let tail = Excerpt::tail(bytes.trim_ascii(), 800).text.0;
    (!tail.is_empty()).then(|| String::from_utf8_lossy(&tail).into_owned())
}

fn signal_words(signal: i32) -> &'static str {
    match signal {
        libc::SIGSEGV => "it used memory that is not its own (segmentation fault)",
        libc::SIGBUS => "it used an address that does not exist (bus error)",
        libc::SIGFPE => "it divided an integer by zero, or the division overflowed",
        libc::SIGABRT => "it aborted (a failed assertion, an uncaught exception or damaged memory)",
        libc::SIGILL | libc::SIGTRAP => {
            "it reached an illegal instruction (often a missing return or a null pointer)"
        }
        libc::SIGSYS => "it made a system call that is not allowed",
        libc::SIGPIPE => "it wrote to a pipe that nobody reads",
        libc::SIGALRM => "its own alarm went off",
        libc::SIGKILL => "it was killed",
        _ => "it was ended by a signal that it did not handle",
    }
}

fn seconds(duration: Duration) -> String {
    format!("{} s", duration.as_millis() as f64 / 1000.0)
}

pub fn size(bytes: u64) -> String {
    format!("{} MiB", (bytes as f64 / MIB as f64 * 1000.0).round() / 1000.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(ending: Ending, cpu_ms: u64, memory_mib: u64) -> Option<Verdict> {
        let cpu = Duration::from_millis(cpu_ms);
        let (stdout, stderr, memory_kib) = (Vec::new(), Vec::new(), memory_mib * 1024);
        let run = Run { cpu, wall: cpu, memory_kib, stdout, stderr, ..Run::ended(ending) };
        shortfall(&run, &Limits::default(), Some(0), false).map(|(verdict, _)| verdict)
    }

    #[test]
    fn limits_come_before_signals_and_exit_codes() {
        let crash = Ending::Signalled(libc::SIGSEGV);
        assert_eq!(verdict(Ending::Exited(0), 2000, 256), None);
        assert_eq!(verdict(Ending::Exited(0), 2001, 1), Some(Verdict::TimeLimit));
        assert_eq!(verdict(Ending::Exited(0), 1, 257), Some(Verdict::MemoryLimit));
        assert_eq!(verdict(crash, 1, 257), Some(Verdict::MemoryLimit));
        assert_eq!(verdict(crash, 1, 1), Some(Verdict::Crashed));
        assert_eq!(verdict(Ending::Exited(1), 1, 1), Some(Verdict::Crashed));
        assert_eq!(verdict(Ending::Stopped(Stop::Stdout), 2500, 1), Some(Verdict::OutputLimit));
    }
}
