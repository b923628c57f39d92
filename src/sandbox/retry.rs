//! Keeps the machine's trouble from passing for a program's failure.
//!
//! 1. Work that succeeds, or that shows no sign of trouble, stands.
//! 2. Otherwise it is tried again alone, if other runs can be the cause.
//! 3. If the signs stay, it is traced, to see whether the machine refuses it anything.

use super::{
    attempt::{Attempt, Findings, Manner},
    pool::Pool,
    signs::Gauges,
    trouble::{ENDING_SIGNALS, Trouble},
    ulimit::Ulimit,
};
use crate::model::{Ending, Error, Result, Stop};

/// Tracing is slow, and must not end a run before it gets to what went wrong.
const TIME_FOR_TRACING: u32 = 5;

/// What came of work that the machine was not seen to spoil.
pub struct Settled<T> {
    pub value: T,
    /// False where trouble could be neither shown nor ruled out. Such a value is not stored.
    pub is_certain: bool,
}

pub fn settle<T>(
    pool: &Pool,
    gauges: &Gauges,
    work: impl Fn(&Attempt) -> Result<T>,
    succeeded: impl Fn(&T) -> bool,
) -> Result<Settled<T>> {
    let try_once = |manner: Manner| {
        let attempt = Attempt::new(pool, gauges, manner);
        work(&attempt).map(|value| (value, attempt.into_findings()))
    };
    let stands = |(value, found): &(T, Findings)| found.signs.are_absent() || succeeded(value);
    let settled = |(value, found): (T, Findings)| {
        Ok(Settled { value, is_certain: !found.crashed_on_short_stack })
    };

    let shared = Manner { stops_when_idle: Ulimit::on_memory().is_some(), ..Manner::default() };
    let alone = |makes_room| Manner { is_alone: true, makes_room, ..shared };
    let (failure, manner) = match try_once(shared) {
        Ok(first) if stands(&first) => return settled(first),
        Ok(first) if !first.1.signs.are_shared() => (first, shared),
        Err(error @ (Error::Interrupted | Error::Invalid(_))) => return Err(error),
        first => {
            let lacked_tasks =
                |(_, found): (T, Findings)| found.signs.shortage == Some(Trouble::Tasks);
            let manner = alone(first.map_or(true, lacked_tasks));
            match try_once(manner)? {
                second if stands(&second) => return settled(second),
                second => (second, manner),
            }
        }
    };
    let (value, found) = failure;
    if let Some(trouble) = found.observations.trouble {
        return Err(fault(trouble));
    }

    let patient = Manner { stops_when_idle: false, ..manner };
    let timed_out =
        found.endings.iter().any(|it| matches!(it, Ending::Stopped(Stop::Cpu | Stop::Wall)));
    let time = if timed_out { 1 } else { TIME_FOR_TRACING };
    let (traced_value, traced) = try_once(Manner { traced_with_time: Some(time), ..patient })?;
    if let Some(trouble) = traced.observations.trouble {
        Err(fault(trouble))
    } else if succeeded(&traced_value) {
        Ok(Settled { value: traced_value, is_certain: false })
    } else if let Some(trouble) = presumed_trouble(&found, &traced) {
        Err(fault(if trouble == Trouble::Tasks { gauges.tasks.culprit() } else { trouble }))
    } else if found.observations.was_idle {
        settled(try_once(patient)?)
    } else {
        let is_repeated = traced.observations.was_traced && traced.endings == found.endings;
        Ok(Settled { value, is_certain: is_repeated && !found.crashed_on_short_stack })
    }
}

/// Trouble that tracing did not see, but that the failed try cannot be explained without.
fn presumed_trouble(failed: &Findings, traced: &Findings) -> Option<Trouble> {
    if !traced.observations.was_traced {
        return failed.signs.shortage.filter(|_| failed.signs.has_symptom);
    }
    // A program that kills itself does so under tracing too.
    failed.endings.iter().zip(&traced.endings).find_map(|pair| match pair {
        (&Ending::Signalled(signal), Ending::Exited(_)) if ENDING_SIGNALS.contains(&signal) => {
            Some(Trouble::Killed(signal))
        }
        _ => None,
    })
}

fn fault(trouble: Trouble) -> Error {
    Error::Fault(trouble.to_string())
}
