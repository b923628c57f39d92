//! One version of a program, as it was handed in or after a first edit: how it fails, which edits
//! may mend it, and whether an edited copy does better.

use super::{
    clues::Clues,
    distance::distance,
    examiner::Fault,
    probes::{Probe, probes_of, scan},
    ranking::{Signs, ranked_edits},
};
use crate::grade::{EditBatch, Programs, Trials, coverage, has_passed};
use crate::model::{BuildReport, Result, Severity, Verdict};
use crate::project::{EditableFile, Project};
use std::{
    collections::HashSet,
    sync::{Mutex, PoisonError},
    time::Duration,
};

pub struct Version {
    pub project: Project,
    /// One of the tasks that it fails.
    pub task: usize,
    /// First a failed case, and then passed and failed ones in turn. None if it does not compile.
    probes: Vec<Probe>,
    /// The line of its first compile error, and the number of those.
    errors: (usize, usize),
    /// The tasks that failed a copy which passed the probes. The next copy gets them early.
    telling: Mutex<Vec<usize>>,
}

/// What an edited copy does.
pub enum Progress {
    None,
    /// It is nearer by this share of the way, and fails these tasks.
    Closer(f64, Vec<usize>),
    PassesAll,
}

/// What a version starts from, beside its project.
pub struct Start<'a> {
    /// Tasks that it is known or likely to fail; at least one.
    pub failing: &'a [usize],
    pub fault: &'a Fault,
    pub label_words: &'a HashSet<String>,
}

impl Version {
    /// With the batches of its edits, in the order in which they are to be tried.
    pub fn open(trials: &Trials, project: Project, start: Start) -> Result<(Self, Vec<EditBatch>)> {
        let files = EditableFile::all_of(&project, &trials.grader.builder.resolver.languages);
        let (task, probes, errors, telling) =
            (start.failing[0], Vec::new(), (0, 0), Mutex::default());
        let mut version = Self { project, task, probes, errors, telling };
        let (mut clues, mut signs) = (Clues::default(), Signs::default());
        match trials.build(&version.project, task)? {
            Err(report) => (version.errors, clues) = (errors_of(&report), Clues::of_build(&report)),
            Ok(programs) => {
                let runs = scan(trials, &programs, start.failing, start.fault.is_time_out)?;
                version.probes = probes_of(trials, &runs);
                if version.probes.is_empty() {
                    return Ok((version, Vec::new()));
                }
                let judged = |probe: &Probe| runs.iter().find(|it| it.0 == probe.task);
                let failed =
                    version.probes.iter().filter(|it| it.distance > 0.0).filter_map(judged);
                failed.clone().for_each(|(_, judged)| clues.add_run(judged));
                clues.places.extend(start.fault.crash.clone());
                signs.has_crashed = failed.clone().any(|(_, it)| it.verdict == Verdict::Crashed);
                for program in programs.all().take(1) {
                    let warnings = &program.report.diagnostics;
                    clues.places.extend(warnings.iter().filter_map(|it| it.location.clone()));
                    let suspicion = program.language.and_then(|it| it.suspicion(warnings));
                    signs.has_unset_value = suspicion.is_some_and(|it| it.is_unset_value);
                }
                let runs: Vec<_> = version.probes.iter().map(|it| (it.task, it.patience)).collect();
                let covered = coverage(trials, &version.project, &files, &runs)?;
                for (probe, covered) in version.probes.iter().zip(covered) {
                    match probe.distance > 0.0 {
                        true => signs.failed.push(covered),
                        false => signs.passed.push(covered),
                    }
                }
            }
        }
        let edits = ranked_edits(&files, &clues, &signs, start.label_words);
        let batches = EditBatch::plan(edits, version.compiles());
        Ok((version, batches))
    }

    pub fn compiles(&self) -> bool {
        !self.probes.is_empty()
    }

    /// Whether another build of it fails too. If not, that build hides the fault.
    pub fn fails_as_well(&self, trials: &Trials, programs: &Programs) -> Result<bool> {
        for Probe { task, patience, .. } in self.probes.iter().filter(|it| it.distance > 0.0) {
            if !has_passed(&trials.run(programs, *task, *patience)?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// For a copy that does not compile. It is closer if the first error has moved on or is gone.
    pub fn progress_of_unbuilt(&self, report: &BuildReport) -> Progress {
        let ((line, errors), (own_line, own_errors)) = (errors_of(report), self.errors);
        match !self.compiles() && errors > 0 && (line > own_line || errors < own_errors) {
            true => Progress::Closer(if errors <= own_errors { 0.5 } else { 0.2 }, vec![self.task]),
            false => Progress::None,
        }
    }

    /// A copy must do better on the first probe, and fail nothing that passed. Most are dropped
    /// after one run. `must_pass` is for a last edit, which is of no use if it only helps.
    pub fn progress(
        &self,
        trials: &Trials,
        programs: &Programs,
        must_pass: bool,
    ) -> Result<Progress> {
        let (mut left, mut failing) = (0.0, Vec::new());
        for (index, probe) in self.probes.iter().enumerate() {
            let distance = distance(&trials.run(programs, probe.task, probe.patience)?);
            let is_no_better = (index == 0 || probe.distance == 0.0) && distance >= probe.distance;
            if distance > 0.0 && (must_pass || is_no_better) {
                return Ok(Progress::None);
            }
            left += distance;
            failing.extend((distance > 0.0).then_some(probe.task));
        }
        if failing.is_empty() {
            failing.extend(self.first_other_failure(trials, programs)?);
            left = 0.5;
        }
        let whole: f64 = self.probes.iter().map(|it| it.distance).sum();
        Ok(match 1.0 - left / whole {
            _ if failing.is_empty() => Progress::PassesAll,
            _ if !self.compiles() => Progress::Closer(1.0, failing),
            share if share > 0.0 => Progress::Closer(share, failing),
            _ => Progress::None,
        })
    }

    fn first_other_failure(&self, trials: &Trials, programs: &Programs) -> Result<Option<usize>> {
        let telling = || self.telling.lock().unwrap_or_else(PoisonError::into_inner);
        let mut seen: HashSet<_> = self.probes.iter().map(|it| it.task).collect();
        let early = telling().clone();
        for task in
            early.into_iter().chain(trials.same_part(self.task)).filter(|it| seen.insert(*it))
        {
            // A large case may need most of its time, and few copies get this far.
            if !has_passed(&trials.run(programs, task, Duration::MAX)?) {
                telling().insert(0, task);
                return Ok(Some(task));
            }
        }
        Ok(None)
    }
}

fn errors_of(report: &BuildReport) -> (usize, usize) {
    let errors = report.diagnostics.iter().filter(|it| it.severity == Severity::Error);
    let line = report.first_error().and_then(|it| it.location.as_ref()).map(|it| it.line);
    // A linker's error has no line, and comes after all that have one.
    (line.unwrap_or(usize::MAX), errors.count())
}
