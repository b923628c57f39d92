//! Repairs for everyone in a class who lost points. They are proposals, and change no score.

use super::{cache::Cache, repairer::Repairer};
use crate::assignment::Suite;
use crate::build::Profile;
use crate::class::{
    Graded, OutFolder, file_name,
    out_folder::{PROPOSED_REPAIRS, REPAIR_CACHE},
};
use crate::grade::Grader;
use crate::model::{Error, Event, Repair, Result, Status, SubmissionResult, Verdict};
use crate::project::Source;
use crate::workflow::setup::Setup;
use std::{collections::HashMap, path::PathBuf, time::Duration};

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
        if self.time.is_none() && !path.exists() {
            return Ok(());
        }
        // Its runs are not worth recording.
        let grader = &setup.grader()?;
        grader.runner.set_time_limit(self.time_limit);
        let mut cache = Cache::open(&path, graded.basis.hash_with(&grader.assignment.generator)?);
        if self.fresh {
            cache.clear();
        }
        let suite = suite.clone().without_marks()?;
        let runs = suite.runs();
        let supply = self.time.and_then(|_| Repairer::supply(grader, &runs));
        let repairer = self
            .time
            .map(|_| Repairer::new(grader, (&suite, &runs), supply.as_ref(), self.profile));
        let mut repairer = repairer.transpose()?;

        let mut results: Vec<_> = graded.results.submissions.iter_mut().collect();
        results.retain(|it| has_lost_points(it));
        let digests = results.iter().filter_map(|it| it.record.digest.as_deref());
        self.announce(grader, digests.filter(|it| cache.get(it, self.time).is_none()).count());
        for result in results {
            let (Some(folder), Some(digest)) =
                (self.folders.get(&result.id), &result.record.digest)
            else {
                continue;
            };
            let known = cache.get(digest, self.time).cloned();
            if known.as_ref().map_or(repairer.is_none(), |it| it.edits.is_empty()) {
                continue;
            }
            let submission = grader.resolve(&result.id, &Source::Path(folder.clone()));
            let original = Repairer::original(grader, folder, &submission)?;
            let mut repair: Repair = match (known, &mut repairer, self.time) {
                (None, Some(repairer), Some(time)) => {
                    let repair = match repairer.repair(&submission, original.as_ref(), time) {
                        // The class has its scores, and a search that failed must not hold them back.
                        Err(Error::Fault(cause) | Error::Invalid(cause)) => {
                            let warning =
                                format!("no repair was sought for {}: {cause}", result.id);
                            (grader.stages.events)(Event::Warning(&warning));
                            continue;
                        }
                        repair => repair?,
                    };
                    cache.put(&path, digest, time, repair.clone())?;
                    repair
                }
                (Some(known), ..) => known,
                _ => continue,
            };
            let copy = original.ok().and_then(|it| it.changed(&mut repair.edits));
            if let Some(copy) = copy.filter(|_| !repair.edits.is_empty()) {
                copy.write_into(&self.out.draft(PROPOSED_REPAIRS).join(file_name(&result.id)))?;
                result.record.repair = Some(repair);
            }
        }
        Ok(())
    }

    fn announce(&self, grader: &Grader, searches: usize) {
        let minutes = (self.time.unwrap_or_default().as_secs_f64() * searches as f64 / 60.0).ceil();
        if minutes > 1.0 {
            let words = format!("seeking repairs for {searches} submissions: up to {minutes} min");
            (grader.stages.events)(Event::LongWait(&words));
        }
    }
}

fn has_lost_points(result: &SubmissionResult) -> bool {
    matches!(result.status, Status::Graded | Status::BuildFailed | Status::AwaitingMarks)
        && result.automatic().any(|it| it.verdict != Verdict::Passed || it.partial.is_some())
}
