//! The files that a watch looks at, and whether they have changed.

use crate::assignment::{Assignment, files_of};
use crate::language::{is_generated_folder, is_ignored, is_source};
use crate::project::Source;
use crate::sandbox::interrupted;
use std::{
    collections::BTreeMap,
    fs::{self, File},
    io,
    os::{fd::AsFd, unix::fs::MetadataExt},
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};
use walkdir::{DirEntry, WalkDir};

const POLL: Duration = Duration::from_millis(100);
/// For each watched folder.
const MOST_FILES: usize = 20_000;
#[derive(Debug, Clone)]
pub enum Place {
    /// A file, or all that a folder holds.
    Whole(PathBuf),
    /// The sources in a folder, down to this depth.
    Sources(PathBuf, usize),
}

pub fn places_of(source: &Source) -> Vec<Place> {
    let whole = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut places: Vec<_> = files_of(source).iter().map(|it| Place::Whole(whole(it))).collect();
    // A program may include or import what lies near it.
    match source {
        Source::Path(path) if !path.is_dir() => {
            places.extend(whole(path).parent().map(|folder| Place::Sources(folder.into(), 1)));
        }
        Source::Command { folder, .. } => places.push(Place::Sources(folder.clone(), 4)),
        _ => {}
    }
    places
}

pub fn places_in(assignment: &Assignment) -> Vec<Place> {
    let overlays = assignment.languages.overlays.iter().map(|(_, folder)| folder);
    let given = overlays.chain(&assignment.languages.libraries);
    let settings = assignment.root.join("casemark.toml");
    let known: Vec<_> = assignment.known.iter().flat_map(|it| files_of(&it.source)).collect();
    let tests = assignment.test_files.iter().flat_map(|it| it.piece.files.names());
    let tests: Vec<_> = tests.map(|it| assignment.root.join(it)).collect();
    let paths = assignment
        .secrets
        .iter()
        .chain(given)
        .chain(&tests)
        .chain([&assignment.cases_dir, &settings]);
    let is_unpacked =
        |path: &Path| assignment.origin.is_temporary() && path.starts_with(&assignment.root);
    paths
        .filter(|path| {
            !is_unpacked(path) && !assignment.root.starts_with(path) && !path.ends_with(".git")
        })
        .filter(|path| !known.contains(path))
        .map(|path| Place::Whole(path.clone()))
        .chain(
            (assignment.cases_dir == assignment.root)
                .then(|| Place::Whole(assignment.root.clone())),
        )
        .collect()
}

/// Inode, length and the two times: an editor that replaces a file or restores its time shows too.
type Stamps = BTreeMap<PathBuf, (u64, u64, [i64; 4])>;

/// Files as they were at one moment. Polling, unlike notification, works on network drives.
pub struct Watched {
    places: Vec<Place>,
    reports: Vec<PathBuf>,
    before: Stamps,
    /// Longer for a large folder, so that watching stays cheap.
    pub pause: Duration,
}

impl Watched {
    pub fn new(places: Vec<Place>, reports: &[PathBuf]) -> Self {
        let (reports, started) = (reports.to_vec(), Instant::now());
        let mut watched = Self { places, reports, before: Stamps::new(), pause: POLL };
        watched.before = watched.look();
        watched.pause = (started.elapsed() * 20).clamp(POLL, POLL * 20);
        watched
    }

    pub fn has_changed(&self) -> bool {
        self.look() != self.before
    }

    /// Until the files have changed and come to rest; false after Ctrl-C.
    pub fn wait(&self) -> bool {
        let mut last = self.look();
        loop {
            let until = Instant::now() + if last == self.before { self.pause } else { POLL };
            while Instant::now() < until && !interrupted() {
                thread::sleep(POLL / 2);
            }
            let now = self.look();
            if interrupted() || (now == last && now != self.before) {
                return !interrupted();
            }
            last = now;
        }
    }

    fn look(&self) -> Stamps {
        // What the watch itself writes must not start the next round.
        let streams =
            [io::stdout().as_fd(), io::stderr().as_fd()].map(|it| it.try_clone_to_owned());
        let streams = streams.into_iter().flatten().flat_map(|it| File::from(it).metadata());
        let reports = self.reports.iter().flat_map(fs::metadata);
        let written: Vec<_> = streams.chain(reports).map(|it| (it.dev(), it.ino())).collect();
        let mut stamps = Stamps::new();
        for place in &self.places {
            let (root, depth, wants_all) = match place {
                Place::Whole(path) => (path, usize::MAX, true),
                Place::Sources(path, depth) => (path, *depth, false),
            };
            let entries = WalkDir::new(root).max_depth(depth).into_iter().filter_entry(is_work);
            for entry in entries.take(MOST_FILES).flatten() {
                let is_code = is_source(&entry.file_name().to_string_lossy());
                if is_code && entry.file_type().is_file() {
                    // NFS asks its server afresh only when a file is opened.
                    let _ = File::open(entry.path());
                }
                if (wants_all || is_code)
                    && let Ok(it) = fs::metadata(entry.path())
                    && it.is_file()
                    && !written.contains(&(it.dev(), it.ino()))
                {
                    let times = [it.mtime(), it.mtime_nsec(), it.ctime(), it.ctime_nsec()];
                    stamps.insert(entry.into_path(), (it.ino(), it.len(), times));
                }
            }
        }
        stamps
    }
}

/// False for what editors and tools leave about.
fn is_work(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    // Vim tries whether it may write with a file called 4913.
    let is_passing = [".tmp", ".log"].iter().any(|end| name.ends_with(end)) || name == "4913";
    let is_generated = || entry.file_type().is_dir() && is_generated_folder(entry.path());
    entry.depth() == 0 || !(is_ignored(&name) || is_passing || is_generated())
}
