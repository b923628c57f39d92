//! The repairs that a grading folder remembers, so that a regrade searches only for new work.

use crate::model::{Repair, RepairStatus, Result};
use crate::store::replace_file;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, fs, path::Path, time::Duration};

const FORMAT: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct Cache {
    #[serde(rename = "format")]
    format: u32,
    /// A hash of all that the class was graded against. Another one makes every repair stale.
    #[serde(rename = "basis")]
    basis: String,
    /// By the digest of a submission, with the seconds that its search was given.
    #[serde(rename = "repairs")]
    repairs: BTreeMap<String, (f64, Repair)>,
}

impl Cache {
    /// One that is absent, damaged or of another version is empty.
    pub fn stored(path: &Path) -> Self {
        let stored = fs::read(path).ok().and_then(|it| serde_json::from_slice::<Self>(&it).ok());
        stored.filter(|it| it.format == FORMAT).unwrap_or_default()
    }

    /// Empty unless it was made on this `basis`.
    pub fn open(path: &Path, basis: String) -> Self {
        let stored = Some(Self::stored(path)).filter(|it| it.basis == basis);
        Self { format: FORMAT, basis, repairs: stored.unwrap_or_default().repairs }
    }

    /// `None` also where a search for this `time` could find more than the last one did.
    pub fn get(&self, digest: &str, time: Option<Duration>) -> Option<&Repair> {
        let (seconds, repair) = self.repairs.get(digest)?;
        let is_final = repair.status == RepairStatus::Mended || repair.tried_all;
        (is_final || time.is_none_or(|it| it.as_secs_f64() <= *seconds)).then_some(repair)
    }

    /// Stores it at once, so that an interrupt loses only the search under way.
    pub fn put(&mut self, path: &Path, digest: &str, time: Duration, repair: Repair) -> Result<()> {
        self.repairs.insert(digest.into(), (time.as_secs_f64(), repair));
        replace_file(path, |out| Ok(serde_json::to_writer(out, self)?))
    }
}
