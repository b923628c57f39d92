//! The folder that a grading writes: only ever our own, one grading at a time, and never half.

use crate::language::is_litter;
use crate::model::{Error, Result};
use crate::store::{PRIVATE, is_out_folder};
use std::{
    fs::{self, File, TryLockError},
    io::{self, BufWriter, ErrorKind},
    path::{Path, PathBuf},
};

const FORMAT: &str = "1";

pub const EXCEPTIONS: &str = "exceptions";
pub const SUBMISSIONS: &str = "submissions";
pub const FEEDBACK: &str = "feedback";
pub const REPORT: &str = "report.html";
pub const GRADEBOOK: &str = "gradebook.csv";
pub const GRADES: &str = "grades.csv";
pub const RESULTS: &str = "results.json";
pub const SHARD: &str = "shard.json";
pub const PROPOSED_REPAIRS: &str = "proposed-repairs";
pub const REPAIR_CACHE: &str = ".casemark/repairs.json";
pub const HISTORY: &str = ".casemark/history.json";
/// Marks a grading on some of the cases only.
pub const TRIAL: &str = ".casemark/trial";
/// Each is replaced by a grading, or removed if it makes none. What others rely on comes last.
const OUTPUTS: [&str; 10] = [
    TRIAL,
    SUBMISSIONS,
    PROPOSED_REPAIRS,
    FEEDBACK,
    REPORT,
    GRADEBOOK,
    GRADES,
    RESULTS,
    HISTORY,
    SHARD,
];

pub struct OutFolder {
    root: PathBuf,
    is_new: bool,
    _lock: File,
}

impl OutFolder {
    pub fn open(root: &Path) -> Result<Self> {
        refuse_if_foreign(root)?;
        let private = root.join(PRIVATE);
        let unwritable = |cause| Error::unwritable(root, cause);
        let is_new = !private.exists();
        fs::create_dir_all(&private).map_err(unwritable)?;
        let lock = File::options().append(true).create(true).open(private.join("lock"));
        let lock = lock.map_err(unwritable)?;
        // Where the file system has no locks, we go on without.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            let cause = "another grading is already running in this folder; wait for it to end";
            return Err(Error::in_file(root, cause));
        }
        match fs::read_to_string(private.join("format")).unwrap_or_default().trim() {
            FORMAT => {}
            other if other.parse::<u32>().is_ok() => {
                return Err(Error::in_file(root, "was written by a newer casemark; use that one"));
            }
            _ => fs::write(private.join("format"), FORMAT).map_err(unwritable)?,
        }
        let folder = Self { root: root.to_owned(), is_new, _lock: lock };
        remove(&folder.scratch("")).map_err(unwritable)?;
        fs::create_dir_all(folder.draft(PRIVATE)).map_err(unwritable)?;
        Ok(folder)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// A trial must not take the place of real grades.
    pub fn begin_trial(&self) -> Result<()> {
        if self.path(GRADES).exists() && !self.path(TRIAL).exists() {
            let cause = "holds a whole grading, which --case would replace; name another --out";
            return Err(Error::in_file(&self.root, cause));
        }
        self.write(TRIAL, |_| Ok(()))
    }

    /// What a trial gave says nothing of real grades.
    pub fn ends_trials(&self) -> bool {
        self.path(TRIAL).exists() && !self.draft(TRIAL).exists()
    }

    /// Whether a whole class was graded here for real. A shard writes none of these.
    pub fn holds_a_grading(&self) -> bool {
        let exists = |name: &&str| self.path(name).exists();
        [FEEDBACK, REPORT, GRADEBOOK, HISTORY].iter().any(exists) && !exists(&TRIAL)
    }

    pub fn runs(&self) -> PathBuf {
        self.root.join(PRIVATE).join("runs.sqlite")
    }

    /// A place that lasts as long as this grading.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.root.join(PRIVATE).join("scratch").join(name)
    }

    /// Where an output waits for [`OutFolder::publish`].
    pub fn draft(&self, name: &str) -> PathBuf {
        self.scratch("drafts").join(name)
    }

    pub fn write(
        &self,
        name: &str,
        content: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<()> {
        let path = self.draft(name);
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            let mut writer = BufWriter::with_capacity(1 << 16, File::create(&path)?);
            content(&mut writer)?;
            let file = writer.into_inner()?;
            // NFS may report a full disk no sooner; a wait for each student's file would add up.
            if OUTPUTS.contains(&name) { file.sync_data() } else { Ok(()) }
        };
        write().map_err(|cause| Error::unwritable(&self.path(name), cause))
    }

    /// Moves the drafts into place. All is written by now, so a full disk has changed nothing.
    pub fn publish(&self) -> Result<()> {
        OUTPUTS.iter().try_for_each(|name| self.publish_one(name))
    }

    /// A shard that is being graded again must not be merged as it was.
    pub fn withdraw_shard(&self) -> Result<()> {
        self.publish_one(SHARD)
    }

    pub fn publish_one(&self, name: &str) -> Result<()> {
        let (draft, place) = (self.draft(name), self.path(name));
        let publish = || {
            if place.is_dir() {
                fs::rename(&place, self.scratch(&format!("old-{name}")))?;
            }
            if draft.exists() { fs::rename(draft, &place) } else { remove(&place) }
        };
        publish().map_err(|cause| Error::unwritable(&place, cause))
    }
}

impl Drop for OutFolder {
    fn drop(&mut self) {
        // What stays is removed by the next grading.
        let _ = remove(&self.scratch(""));
        // A command that was refused leaves nothing behind.
        if self.is_new && !self.runs().exists() && !self.path(RESULTS).exists() {
            let _ = remove(&self.path(PRIVATE)).and_then(|()| fs::remove_dir(&self.root));
        }
    }
}

fn refuse_if_foreign(root: &Path) -> Result<()> {
    let entries = match fs::read_dir(root) {
        Ok(entries) => entries,
        Err(cause) if cause.kind() == ErrorKind::NotADirectory => {
            return Err(Error::in_file(root, "is not a folder; name another with --out"));
        }
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(()),
        Err(cause) => return Err(Error::unwritable(root, cause)),
    };
    let mut names = entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
    let is_harmless = |name: &str| {
        [PRIVATE, EXCEPTIONS, "lost+found"].contains(&name) || (is_litter(name) && name != ".git")
    };
    match names.find(|name| !is_harmless(name)) {
        Some(name) if !is_out_folder(root) => Err(Error::in_file(
            root,
            format!("holds {name} and was not made by casemark; name a new folder with --out"),
        )),
        _ => Ok(()),
    }
}

fn remove(path: &Path) -> io::Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(cause),
        _ => Ok(()),
    }
}
