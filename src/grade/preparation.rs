//! Makes the cases ready to run. Whatever is wrong with them shows here, before anyone is graded.

use super::{
    runner::Runner,
    shortfall::size,
    staff::Staff,
    stages::Stages,
    task::{Expected, Task},
};
use crate::assignment::{Case, Judge, Suite};
use crate::model::{CompareMode, Error, Event, HOLDS_NUL, MIB, Result};
use std::{
    fs,
    path::Path,
    sync::{
        Arc, Once,
        atomic::{AtomicU64, Ordering},
    },
};

/// A larger file is read when it is needed, and so is every file once the total is reached.
const LARGEST_HELD: u64 = MIB;
const TOTAL_HELD: u64 = 24 * MIB;

pub struct Preparation<'a> {
    runner: Arc<Runner<'a>>,
    staff: Arc<Staff<'a>>,
    stages: Stages<'a>,
    warned: Once,
}

impl<'a> Preparation<'a> {
    pub fn new(runner: Arc<Runner<'a>>, staff: Arc<Staff<'a>>, stages: Stages<'a>) -> Self {
        Self { runner, staff, stages, warned: Once::new() }
    }

    pub fn tasks<'s>(&self, suite: &'s Suite) -> Result<Vec<Task<'s>>> {
        let held = AtomicU64::new(0);
        let may_hold = |bytes: u64| {
            bytes <= LARGEST_HELD && held.fetch_add(bytes, Ordering::Relaxed) < TOTAL_HELD
        };
        let cases: Vec<&Case> = suite.cases.iter().collect();
        let tasks = self.stages.run("Reading cases", &cases, |case| self.task(case, &may_hold));
        let tasks = tasks.into_iter().collect::<Result<Vec<_>>>()?;
        self.warned.call_once(|| self.warn_of_binary_data(&tasks));
        Ok(tasks)
    }

    /// A case that is compared as text, and holds none, fails right programs.
    fn warn_of_binary_data(&self, tasks: &[Task]) {
        let is_text =
            |it: &&Task| !it.case.verbatim && it.case.comparison.mode != CompareMode::Exact;
        if let Some(file) = tasks.iter().filter(is_text).find_map(Task::held_file_with_nul) {
            let text = format!("{} {HOLDS_NUL}; if not, set `compare = \"exact\"`", file.display());
            (self.stages.events)(Event::Warning(&text));
        }
    }

    fn task<'s>(&self, case: &'s Case, may_hold: &impl Fn(u64) -> bool) -> Result<Task<'s>> {
        let assignment = self.runner.assignment;
        let input = may_hold(length(&case.input)?).then(|| case.read_input()).transpose()?;
        let (bytes, expected) = if case.has_expected {
            match length(&case.expected)? {
                bytes if may_hold(bytes) => (bytes, Expected::Held(case.read_expected()?)),
                bytes => (bytes, Expected::Stored),
            }
        } else if !assignment.judge.takes_answers_from_reference()
            || (assignment.reference.is_none() && !assignment.judge.checkers().is_empty())
        {
            (0, Expected::Held(Vec::new()))
        } else {
            let output =
                self.staff.solve(&case.read_input()?, Some(case))?.map_err(|complaint| {
                    let complaint = match case.secret && assignment.hide_secret {
                        true => "fails on this secret case; run without --hide-secret to see how",
                        false => &complaint,
                    };
                    Error::in_file(
                        &case.input,
                        format!("has no expected output, and the reference {complaint}"),
                    )
                })?;
            let bytes = output.stdout.len() as u64;
            if may_hold(bytes) {
                (bytes, Expected::Held(output.stdout))
            } else {
                let path = self.runner.sandbox.private_dir()?.join("expected");
                fs::write(&path, output.stdout).map_err(|cause| Error::unwritable(&path, cause))?;
                (bytes, Expected::Made(path))
            }
        };
        let task = Task::of(case, input, bytes, expected);
        let limit = self.runner.limits().output_bytes;
        if assignment.output_limit_stated
            && matches!(assignment.judge, Judge::Compare)
            && bytes > limit
            && task.expected()?.trim_ascii_end().len() as u64 > limit
        {
            let cause = format!(
                "is larger than the output limit of {}, so no program could pass; raise the limit",
                size(limit)
            );
            return Err(Error::in_file(&case.expected, cause));
        }
        Ok(task)
    }
}

fn length(path: &Path) -> Result<u64> {
    Ok(fs::metadata(path).map_err(|cause| Error::unreadable(path, cause))?.len())
}
