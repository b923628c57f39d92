//! Keeps all that a failed run printed, of which its `Failure` has only an excerpt.

use super::{channels, task::Task};
use crate::model::{Failure, Result, Run, TextHash};
use crate::store::{Spool, fingerprint::Digest};

/// Gives the `failure` its hashes, and puts the texts into the `spool` under those.
pub fn keep(failure: &mut Failure, task: &Task, run: &Run, spool: Option<&Spool>) -> Result<()> {
    let output = match task.session {
        Some(_) => channels::output_to_check(task, run)?,
        None => (&run.stdout[..]).into(),
    };
    let mut judged = Digest::default();
    judged.bytes(blake3::hash(&output).as_bytes());
    for text in
        task.stderr.iter().map(|_| &run.stderr).chain(run.files.iter().map(|it| &it.content))
    {
        judged.bytes(blake3::hash(text).as_bytes());
    }
    let is_cut = failure.stderr.as_ref().is_some_and(|it| !it.is_whole());
    failure.output_hash = Some(judged.finish().into());
    failure.stderr_hash = is_cut.then(|| TextHash::from(blake3::hash(&run.stderr)));
    for (hash, text) in [(&failure.output_hash, &output[..]), (&failure.stderr_hash, &run.stderr)] {
        if let (Some(spool), Some(hash)) = (spool, hash) {
            spool.put(hash, text);
        }
    }
    Ok(())
}
