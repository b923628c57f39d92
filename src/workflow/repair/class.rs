//! Repairs for everyone in a class who lost points. They are proposals, and change no score.

use super::{cache::Cache, repairer::Repairer};
use crate::assignment::Suite;
use crate::build::Profile;
use crate::class::{
    Graded, OutFolder, file_name,
    out_folder::{PROPOSED_REPAIRS, REPAIR_CACHE},
};
use crate::grade::{Grader, Submission};
use crate::model::{Error, Event, Result, Status, SubmissionResult};
use crate::project::{Original, Source};
use crate::workflow::setup::Setup;
use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

pub struct ClassRepair<'a> {
    pub out: &'a OutFolder,
    /// For each search. With `None`, only what earlier gradings found is shown.
    pub time: Option<Duration>,
    pub fresh: bool,
    pub profile: Profile,
    /// The grading's, which may have been derived.
    pub time_limit: Duration,
    /// The folder of each student's work, by id.
    pub folders: HashMap<String, PathBuf>,
}

impl ClassRepair<'_> {
    /// Gives each result its repair, and drafts the mended copies.
    pub fn add_to(&self, graded: &mut Graded, setup: &Setup, suite: &Suite) -> Result<()> {
        let path = self.out.path(REPAIR_CACHE);
        if self.fresh {
            fs::remove_file(&path).ok();
        }
        if self.time.is_none() && !path.exists() {
            return Ok(());
        }
        // Its runs are not worth recording.
        let grader = &setup.grader()?;
        grader.runner.set_time_limit(self.time_limit);
        let mut cache = Cache::open(&path, graded.basis.hash_with(&grader.assignment.generator)?);
        let mut students: Vec<_> =
            graded.results.submissions.iter_mut().filter_map(|it| self.student(it)).collect();
        if let Some(time) = self.time {
            let new: Vec<_> =
                students.iter().filter(|it| cache.get(&it.digest, self.time).is_none()).collect();
            self.search(&new, time, grader, suite, &mut cache)?;
        }
        for student in &mut students {
            let known = cache.get(&student.digest, None).filter(|it| !it.edits.is_empty());
            let Some(mut repair) = known.cloned() else { continue };
            let (_, original) = student.read(grader)?;
            if let Some(copy) = original.ok().and_then(|it| it.changed(&mut repair.edits)) {
                copy.write_into(
                    &self.out.draft(PROPOSED_REPAIRS).join(file_name(&student.result.id)),
                )?;
                student.result.record.repair = Some(repair);
            }
        }
        Ok(())
    }

    /// `None` unless they have lost points.
    fn student<'s>(&'s self, result: &'s mut SubmissionResult) -> Option<Student<'s>> {
        let has_run =
            matches!(result.status, Status::Graded | Status::BuildFailed | Status::AwaitingMarks);
        let has_lost = has_run && result.automatic().any(|it| it.share() < 1.0);
        let (folder, digest) = (self.folders.get(&result.id)?, result.record.digest.clone()?);
        has_lost.then_some(Student { result, folder, digest })
    }

    fn search(
        &self,
        students: &[&Student],
        time: Duration,
        grader: &Grader,
        suite: &Suite,
        cache: &mut Cache,
    ) -> Result<()> {
        if students.is_empty() {
            return Ok(());
        }
        let (events, count) = (grader.stages.events, students.len());
        let minutes = (time.as_secs_f64() * count as f64 / 60.0).ceil();
        if minutes > 1.0 {
            events(Event::LongWait(&format!("Seeking {count} repairs: up to {minutes} min")));
        }
        let suite = suite.clone().without_marks()?;
        let runs = suite.runs();
        let supply = Repairer::supply(grader, &runs);
        let mut repairer = Repairer::new(grader, (&suite, &runs), supply.as_ref(), self.profile)?;
        for (number, student) in (1..).zip(students) {
            // Two students may have handed in the same files.
            if cache.get(&student.digest, Some(time)).is_some() {
                continue;
            }
            let (id, (submission, original)) = (&student.result.id, student.read(grader)?);
            let label = format!("Repairing {id}, {number} of {count}");
            match repairer.repair(&submission, original.as_ref(), time, &label) {
                // The class has its scores, and a search that failed must not hold them back.
                Err(Error::Fault(cause) | Error::Invalid(cause)) => {
                    events(Event::Warning(&format!("no repair was sought for {id}: {cause}")));
                }
                repair => {
                    cache.put(&self.out.path(REPAIR_CACHE), &student.digest, time, repair?)?
                }
            }
        }
        Ok(())
    }
}

struct Student<'s> {
    result: &'s mut SubmissionResult,
    folder: &'s Path,
    digest: String,
}

impl Student<'_> {
    fn read(&self, grader: &Grader) -> Result<(Submission, Result<Original, String>)> {
        let submission = grader.resolve(&self.result.id, &Source::Path(self.folder.into()));
        let original = Repairer::original(grader, self.folder, &submission)?;
        Ok((submission, original))
    }
}
