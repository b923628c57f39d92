//! Hints for a run that met a limit, or ended with the wrong exit code.

use crate::build::Program;
use crate::model::{Ending, Hint, HintKind, Limits, Run, Stop, Verdict};

/// `is_right` says whether what the run printed would have passed.
pub fn ending_hint(
    verdict: Verdict,
    program: &Program,
    run: &Run,
    limits: &Limits,
    is_right: impl Fn() -> bool,
) -> Option<Hint> {
    let (kind, text) = match (verdict, run.ending) {
        (Verdict::TimeLimit, Ending::Stopped(Stop::Wall)) if run.cpu <= limits.cpu => (
            HintKind::Waiting,
            "Your program was waiting, not computing. Remove any sleep or pause, and look for \
                 threads or processes that wait for each other.",
        ),
        (Verdict::TimeLimit, Ending::Stopped(_)) if is_right() => (
            HintKind::Computing,
            "Your output is right, but the program went on computing. Make it stop at the end \
                 of the input.",
        ),
        (Verdict::TimeLimit, _) => (
            HintKind::Computing,
            "Your program was computing when time ran out. Look for a loop that never ends on \
                 this input, or a method that is too slow for it.",
        ),
        (Verdict::MemoryLimit, _) if overflowed_stack(run, limits) => (
            HintKind::StackOverflow,
            "Function calls filled the memory. Look for a recursion that never reaches its \
                 base case.",
        ),
        (Verdict::Crashed, Ending::Exited(_)) if run.stderr.is_empty() && is_right() => {
            let how = program.language.and_then(|it| it.facts().exit_code_advice);
            let how = how.map(|it| format!(": {it}")).unwrap_or_default();
            let text =
                format!("Your output is right, but the program must end with exit code 0{how}.");
            return Some(Hint::new(HintKind::ExitCode, text));
        }
        _ => return None,
    };
    Some(Hint::new(kind, text))
}

/// For a program that ran out of time waiting for an interactor that was still there.
pub fn deadlock_hint() -> Hint {
    let text = "Your program and the judge were waiting for each other. End each line with a \
                newline and flush the output before you read the reply.";
    Hint::new(HintKind::Waiting, text)
}

pub fn overflowed_stack(run: &Run, limits: &Limits) -> bool {
    run.stack_kib * 1024 > limits.memory_bytes / 2
}
