//! Reads a class for a hunt, which keeps no grading folder.

use crate::class::{Class, Staged, stage};
use crate::grade::{Grader, Submission, Work};
use crate::model::{Error, Result};
use crate::project::Source;
use crate::workflow::setup::{DEFAULT_OUT, Setup};
use std::path::{Path, PathBuf};

/// `outputs` are what the hunt writes, which may lie among the students' files.
pub fn submissions_in(
    path: &Path,
    outputs: &[PathBuf],
    setup: &Setup,
    grader: &Grader,
) -> Result<Vec<Submission>> {
    let (root, cases) = (&setup.assignment.root, &setup.assignment.cases_dir);
    let staffs = [root.clone(), root.join("reference"), cases.clone(), DEFAULT_OUT.into()];
    let class = Class::open(path, None, &[&staffs, outputs].concat())?;
    let (mut students, notes) = class.students(&|_| None)?;
    notes.iter().for_each(|note| setup.console.note(note));
    let staged = stage(&class, &mut students, &setup.sandbox.private_dir()?)?;
    let submissions = students.into_iter().zip(staged).map(|(student, staged)| {
        let work = match staged {
            Staged::Work(path) => return grader.resolve(&student.id, &Source::Path(path)),
            Staged::Nothing(reason) => Work::nothing_to_run(reason),
            Staged::Unreadable(reason) => Work::Unreadable(Error::Fault(reason)),
        };
        Submission::whole(&student.id, work)
    });
    Ok(submissions.collect())
}
