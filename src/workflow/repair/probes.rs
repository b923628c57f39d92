//! Chooses the few cases on which the edits of a program are compared.

use super::distance::distance;
use crate::grade::{Judged, Programs, Trials, has_passed, patience, time_taken};
use crate::model::{Result, Verdict};
use std::time::Duration;

/// So many failed cases, and so many passed ones, stand for all when edits are compared.
const PROBES_OF_A_KIND: usize = 3;
/// They are sought among so many cases, for at most this much CPU time.
const MOST_SCANNED: usize = 12;
const SCANNING_TIME: Duration = Duration::from_millis(600);

pub struct Probe {
    pub task: usize,
    pub distance: f64,
    pub patience: Duration,
}

/// Runs the tasks that are likely to fail, and then others from all over the suite. `may_loop` is
/// false if the first is known to end.
pub fn scan(
    trials: &Trials,
    programs: &Programs,
    failing: &[usize],
    may_loop: bool,
) -> Result<Vec<(usize, Judged)>> {
    let all: Vec<_> = trials.same_part(failing[0]).collect();
    let time = if may_loop { short_time(trials, programs, failing[0]) } else { Duration::MAX };
    let mut runs = vec![(failing[0], trials.run(programs, failing[0], time)?)];
    let spread = all.iter().step_by(all.len().div_ceil(MOST_SCANNED));
    let mut spent = Duration::ZERO;
    for &task in failing.iter().filter(|it| all.contains(it)).chain(spread) {
        let failed = runs.iter().filter(|(_, it)| !has_passed(it)).count();
        if spent > SCANNING_TIME || failed.min(runs.len() - failed) >= PROBES_OF_A_KIND {
            break;
        } else if runs.iter().all(|it| it.0 != task) {
            let judged = trials.run(programs, task, short_time(trials, programs, task))?;
            spent += judged.cpu.max(judged.wall);
            // A large case may well pass with its full time.
            runs.extend((judged.verdict != Verdict::TimeLimit).then_some((task, judged)));
        }
    }
    Ok(runs)
}

/// Enough for most right programs, and little for one that never ends.
fn short_time(trials: &Trials, programs: &Programs, task: usize) -> Duration {
    let start = programs.all().filter_map(|it| Some(it.language?.facts().start_time)).max();
    let limit = trials.grader.runner.limits_of(trials.tasks[task].case).cpu;
    (limit / 10).max(Duration::from_millis(100)).max(start.unwrap_or_default())
}

/// Empty if nothing failed.
pub fn probes_of(trials: &Trials, runs: &[(usize, Judged)]) -> Vec<Probe> {
    let time = |it: &Judged| time_taken(it.cpu, it.wall);
    let has_ended = |it: &Judged| it.verdict != Verdict::TimeLimit;
    let times = || runs.iter().filter(|(_, it)| has_ended(it)).map(|(_, it)| time(it));
    let probe = |(task, judged): &(usize, Judged)| {
        // A run that failed may have skipped the work that a right one does.
        let cpu = if has_passed(judged) { Some(time(judged)) } else { times().max() };
        let patience = cpu.zip(times().min()).map_or(judged.cpu / 2, |it| patience(it.0, it.1));
        Probe { task: *task, distance: distance(judged), patience }
    };
    let (mut failed, mut passed): (Vec<_>, Vec<_>) = runs.iter().partition(|it| !has_passed(&it.1));
    // Every edit is run on the first, so that should be quick.
    let size = |task: usize| trials.tasks[task].input().map_or(0, |it| it.len()) / 1000;
    failed.sort_by_key(|(task, judged)| (!has_ended(judged), size(*task)));
    passed.retain(|_| !failed.is_empty());
    let in_turn = (0..PROBES_OF_A_KIND).flat_map(|at| [failed.get(at), passed.get(at)]);
    in_turn.flatten().map(|it| probe(it)).collect()
}
