//! Runs one process under limits. Knows nothing of cases.
//!
//! Each worker has a small helper process (this binary, started again) that sets the costly layers
//! up once and then starts every run.

#![allow(unsafe_code)]

mod attempt;
mod command;
mod dialogue;
mod files;
mod helper;
mod interrupt;
mod link;
mod pool;
mod probe;
mod ready;
mod retry;
mod session;
mod signs;
mod streams;
mod tasks;
mod trouble;
mod ulimit;
mod wire;

pub use attempt::Attempt;
pub use command::{Command, Folder, MAX_TASKS, Streams};
pub use dialogue::Dialogue;
pub use files::{empty_folder, remove_tree};
pub use helper::main as helper_main;
pub use interrupt::interrupted;
pub use retry::Settled;
pub use trouble::{ENDING_SIGNALS, Trouble};
pub use ulimit::{fair_stack_limit, lift_soft_limits};
pub use wire::HELPER_ARGUMENT;

use crate::model::{Ending, Error, Limits, Protection, Result, Run};
use attempt::Manner;
use pool::{Pool, fault};
use signs::Gauges;
use std::{
    collections::HashMap,
    fs, io,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

/// Shared by all threads. Its scratch space goes when it is dropped.
pub struct Sandbox {
    pool: Pool,
    gauges: Gauges,
    secrets: Vec<PathBuf>,
    missing: Vec<(&'static str, String)>,
    mirrors: Mutex<HashMap<PathBuf, PathBuf>>,
    allows_warm_starts: bool,
    scratch: Scratch,
}

struct Scratch(PathBuf);

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = remove_tree(&self.0);
    }
}

impl Sandbox {
    /// No run will read `secrets`, wherever they lie. Without `isolate` only limits apply.
    pub fn new(secrets: &[PathBuf], isolate: bool) -> Result<Self> {
        interrupt::catch_interrupts().map_err(fault)?;
        let mut places =
            [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into(), "/dev/shm".into()];
        places.sort_by_key(|place| files::forbids_programs(place));
        let sandbox = Self::within(&places[0], secrets, isolate)?;
        let is_open = |place: &&PathBuf| files::open_to_strangers(&resolved(place));
        match places.iter().find(is_open) {
            Some(open) if sandbox.rests_on_modes() && *open != places[0] => {
                Self::within(open, secrets, isolate)
            }
            _ => Ok(sandbox),
        }
    }

    fn within(temporary: &Path, secrets: &[PathBuf], isolate: bool) -> Result<Self> {
        // Others may pass through it but not list it: a run finds only what it is told of.
        let scratch = new_folder(temporary, "casemark-", 0o711)
            .and_then(fs::canonicalize)
            .map(Scratch)
            .map_err(|cause| Error::unwritable(temporary, cause))?;
        let mut secrets: Vec<PathBuf> = secrets.iter().map(|path| resolved(path)).collect();
        secrets.sort();
        secrets.dedup_by(|inner, outer| inner.starts_with(outer));
        // The binary holds the bundled solvers, so it is an answer too.
        let own = std::env::current_exe().into_iter().chain([scratch.0.clone()]);
        let hidden = secrets.iter().cloned().chain(own).collect();
        let base = wire::Setup {
            layers: None,
            scratch: scratch.0.clone().into(),
            hidden,
            workers: rayon::current_num_threads() as u64,
            first_landlock: false,
            traces: false,
        };
        let probed = probe::probe(base, isolate);
        // An interrupt stops a trial run too, which must not pass for a layer that fails.
        if interrupted() {
            return Err(Error::Interrupted);
        }
        let probe::Probed { setup, link, missing } = probed?;
        let gauges = Gauges::new(&setup);
        let pool = Pool::new(setup, link);
        Ok(Self {
            pool,
            gauges,
            secrets,
            missing,
            mirrors: Mutex::default(),
            allows_warm_starts: true,
            scratch,
        })
    }

    pub fn protection(&self) -> Protection {
        let layers = self.pool.setup.layers.unwrap_or_default();
        let closed_by_modes = self.rests_on_modes() && self.exposed_secrets().next().is_none();
        Protection { layers, answers_hidden: self.confines() || closed_by_modes }
    }

    /// Whether, without namespaces or a separate user, a run still cannot signal other processes.
    pub fn guards_signals(&self) -> bool {
        self.pool.setup.layers.is_some_and(|layers| layers.seccomp && layers.landlock)
    }

    /// Each layer that is off, with the reason.
    pub fn missing_layers(&self) -> &[(&'static str, String)] {
        &self.missing
    }

    /// The secrets whose modes would have to change for a separate user id alone to hide them.
    pub fn exposed_secrets(&self) -> impl Iterator<Item = &PathBuf> {
        self.secrets.iter().filter(|path| !self.confines() && files::open_to_strangers(path))
    }

    /// A new empty folder with a plain name, which a run can be given.
    pub fn scratch_dir(&self) -> Result<PathBuf> {
        new_folder(&self.scratch.0, "", 0o755)
            .map_err(|cause| Error::unwritable(&self.scratch.0, cause))
    }

    /// Like [`Sandbox::scratch_dir`], for answers: its mode keeps out every run but its own.
    pub fn private_dir(&self) -> Result<PathBuf> {
        new_folder(&self.scratch.0, "", 0o700)
            .map_err(|cause| Error::unwritable(&self.scratch.0, cause))
    }

    /// Makes `folder` the command's working folder, with the files that a fresh one would have.
    pub fn move_into(&self, command: &mut Command, folder: &Path) -> Result<()> {
        let fresh = std::mem::replace(&mut command.folder, Folder::Kept(folder.to_owned()));
        fresh.furnish(folder).map(drop).map_err(|cause| Error::unwritable(folder, cause))
    }

    /// Where a run finds the toolchain installed under `prefix`. Put the answer in `readable`.
    ///
    /// With a separate user id as the only wall, a closed home folder is out of reach, so what
    /// lies in one is mirrored.
    pub fn reach(&self, prefix: &Path) -> Result<PathBuf> {
        if !self.rests_on_modes() || files::open_to_strangers(&resolved(prefix)) {
            return Ok(prefix.to_owned());
        }
        let mut mirrors = lock(&self.mirrors);
        if let Some(mirror) = mirrors.get(prefix) {
            return Ok(mirror.clone());
        }
        let mirror = self.scratch_dir()?.join(prefix.file_name().unwrap_or_default());
        files::replicate(prefix, &mirror, |from, to| {
            match files::lets_strangers_in(from) && fs::hard_link(from, to).is_ok() {
                true => Ok(()),
                false => files::copy_file(from, to),
            }
        })
        .map_err(|cause| Error::unwritable(&mirror, cause))?;
        mirrors.insert(prefix.to_owned(), mirror.clone());
        Ok(mirror)
    }

    /// Whether `path` is, or lies in, something that no student's program may read.
    pub fn hides(&self, path: &Path) -> bool {
        resolved(path).ancestors().any(|above| {
            self.secrets.binary_search_by(|secret| secret.as_path().cmp(above)).is_ok()
        })
    }

    /// What this machine lacks of what a run under `limits` is promised, and what to do about it.
    pub fn shortages(&self, limits: Limits) -> Vec<String> {
        let (argv, env, readable, files) = Default::default();
        let (folder, stack_bytes) = (Folder::Fresh { files }, limits.memory_bytes);
        let streams = Streams::Pipes;
        let command = Command { argv, env, readable, folder, limits, stack_bytes, streams };
        self.gauges.standing_shortages(&command, self.pool.setup.workers)
    }

    /// Does `work`, and does it again where the machine may have spoilt its runs, unless it has
    /// `succeeded` all the same. Each try must start from clean files.
    ///
    /// An error is ours (the machine's trouble, an interrupt), never the program's.
    pub fn settle<T>(
        &self,
        work: impl Fn(&Attempt) -> Result<T>,
        succeeded: impl Fn(&T) -> bool,
    ) -> Result<Settled<T>> {
        retry::settle(&self.pool, &self.gauges, work, succeeded)
    }

    /// For a run in a fresh folder whose output nothing checks, such as the reference's.
    pub fn run(&self, command: &Command, stdin: &[u8]) -> Result<Run> {
        Ok(self.settle(|attempt| attempt.run(command, stdin), |_| false)?.value)
    }

    /// Makes every later run a cold start.
    pub fn forbid_warm_starts(&mut self) {
        self.allows_warm_starts = false;
    }

    pub fn allows_warm_starts(&self) -> bool {
        self.allows_warm_starts
    }

    /// Without a wall, a run could write into its fork server's memory.
    pub fn can_fork_runs(&self) -> bool {
        self.confines()
    }

    /// Like [`Attempt::run_against`], for a try that can be made again cold. `None` unless the run
    /// exited by itself and showed no sign of trouble.
    pub fn run_warm(
        &self,
        command: &Command,
        stdin: &[u8],
        forecast: Option<&fs::File>,
    ) -> Result<Option<(Run, bool)>> {
        let attempt = Attempt::new(&self.pool, &self.gauges, Manner::default());
        let tried = match attempt.run_against(command, stdin, forecast) {
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            tried => tried.ok().filter(|(run, _)| matches!(run.ending, Ending::Exited(_))),
        };
        let found = attempt.into_findings();
        Ok(tried.filter(|_| found.signs.are_absent() && !found.crashed_on_short_stack))
    }

    /// Whether a run sees only the files that it is given.
    fn confines(&self) -> bool {
        self.pool.setup.layers.is_some_and(|layers| layers.namespaces || layers.landlock)
    }

    /// Whether a separate user id is the only wall.
    fn rests_on_modes(&self) -> bool {
        !self.confines() && self.pool.setup.layers.is_some_and(|layers| layers.separate_user)
    }
}

fn new_folder(parent: &Path, prefix: &str, mode: u32) -> io::Result<PathBuf> {
    let folder = tempfile::Builder::new().prefix(prefix).rand_bytes(10).tempdir_in(parent)?.keep();
    files::set_mode(&folder, mode)?;
    Ok(folder)
}

/// The real path, also of something that is yet to be made.
fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let found = path.ancestors().find_map(|above| {
        let rest = path.strip_prefix(above).ok()?;
        Some(above.canonicalize().ok()?.components().chain(rest.components()).collect())
    });
    found.unwrap_or(path)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
