//! Finds which statements of a program each case runs.

use super::trials::Trials;
use crate::language::edits::{marks_in, with_marks};
use crate::model::Result;
use crate::project::{EditableFile, Project};
use std::{collections::HashSet, sync::Arc, time::Duration};

/// Pairs of a file's index and the byte at which a statement starts. Empty where that is unknown,
/// as for a unit test.
pub type Covered = HashSet<(usize, usize)>;

/// For each of the `runs`: a task, and the CPU time at which it is stopped.
pub fn coverage(
    trials: &Trials,
    project: &Project,
    files: &[Arc<EditableFile>],
    runs: &[(usize, Duration)],
) -> Result<Vec<Covered>> {
    let unknown = vec![Covered::new(); runs.len()];
    let Some(&(first, _)) = runs.first() else { return Ok(unknown) };
    let (mut copy, mut flags) = (project.clone(), "");
    for (index, file) in files.iter().enumerate() {
        copy = file.replaced_in(&copy, &with_marks(&file.text, index, file.table));
        let plainest = file.table.switch.as_ref().and_then(|it| it.flags.last());
        flags = plainest.unwrap_or(&flags);
    }
    let Ok(programs) = trials.build_copy(copy, first, flags)? else { return Ok(unknown) };
    // The marks take time too.
    runs.iter()
        .map(|&(task, most)| Ok(marks_in(&trials.stderr_of(&programs, task, most * 2)?)))
        .collect()
}
