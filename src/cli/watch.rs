//! `casemark check --watch`: grades again on every save.

use super::{Exit, console::Console, options::Common, subject::Subject};
use crate::assignment::{Assignment, Suite, files_of, is_source};
use crate::grade::{Entry, Grader, Options, RunStore};
use crate::model::{CaseResult, Error, MIB, Result, Results, Run, StudentView, Verdict};
use crate::program::Source;
use crate::report::{Detail, failure_lines};
use crate::sandbox::interrupted;
use std::{
    collections::{BTreeMap, HashMap},
    fs::{self, File},
    io::{self, IsTerminal},
    os::{fd::AsFd, unix::fs::MetadataExt},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError, mpsc},
    thread,
    time::{Duration, Instant},
};
use walkdir::{DirEntry, WalkDir};

const POLL: Duration = Duration::from_millis(100);
/// A grading that takes longer than this shows its first failure ahead of the page.
const PATIENCE: Duration = Duration::from_millis(400);
/// For each watched folder.
const MOST_FILES: usize = 20_000;
const MOST_BYTES_REMEMBERED: u64 = 64 * MIB;
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// Calls `check` now and after every change, until Ctrl-C. `reports` are the files that it writes.
pub fn run(
    subject: &Subject,
    common: &Common,
    reports: &[PathBuf],
    console: &Console,
    check: impl Fn(&Round) -> Result<Exit>,
) -> Result<Exit> {
    let own = places_of(&subject.source()?);
    let mut staffs = places_in(&Assignment::open(&common.overrides())?);
    let mut failed = Vec::new();
    for number in 1.. {
        let watched = Watched::new([&own[..], &staffs].concat(), reports);
        if io::stdout().is_terminal() && std::env::var_os("TERM").is_some_and(|it| it != "dumb") {
            console.print(|_, out| write!(out, "{CLEAR_SCREEN}"))?;
        }
        let round = Round::new(&watched, failed, console);
        let outcome = check(&round);
        failed = round.failed.into_inner().unwrap_or_else(PoisonError::into_inner);
        match outcome {
            _ if interrupted() => break,
            Err(_) if watched.has_changed() => {}
            // With nothing graded yet, it is the command line that needs mending.
            Err(error @ Error::Invalid(_)) if number == 1 => return Err(error),
            Err(error) => console.error(&error),
            Ok(_) => {}
        }
        console
            .print_aside(|_, out| writeln!(out, "\nRound {number} · watching; Ctrl-C ends it"))?;
        if !watched.wait() {
            break;
        }
        if let Ok(assignment) = Assignment::open(&common.overrides()) {
            staffs = places_in(&assignment);
        }
    }
    Ok(Exit::Interrupted)
}

/// One grading of a watch.
pub struct Round<'a> {
    watched: &'a Watched,
    console: &'a Console,
    /// The cases that failed when they last ran.
    failed: Mutex<Vec<String>>,
    runs: Mutex<Runs>,
}

struct Runs {
    by_key: HashMap<[u8; 32], Run>,
    bytes: u64,
    next_look: Instant,
}

impl<'a> Round<'a> {
    fn new(watched: &'a Watched, failed: Vec<String>, console: &'a Console) -> Self {
        let runs = Runs { by_key: HashMap::new(), bytes: 0, next_look: Instant::now() + POLL };
        Self { watched, console, failed: failed.into(), runs: runs.into() }
    }

    /// Runs up to the first failure, the last failures first, and then the rest.
    pub fn grade<'g>(
        &'g self,
        mut grader: Grader<'g>,
        suite: &Suite,
        entries: &[Entry],
        options: Options,
        hide_secret: bool,
    ) -> Result<Results> {
        let mut failed = self.failed.lock().unwrap_or_else(PoisonError::into_inner);
        let options = Options { first: failed.clone(), ..options };
        grader.remember_in(self);
        let mut results =
            grader.grade(suite, entries, &Options { fail_fast: true, ..options.clone() })?;
        let is_skipped = |case: &CaseResult| case.verdict == Verdict::Skipped;
        if !options.fail_fast && cases(&results).any(is_failed) && cases(&results).any(is_skipped) {
            let view = hide_secret.then(|| StudentView::of_all(&results));
            let shown = view.as_deref().unwrap_or(&results);
            let (finished, waiting) = mpsc::channel::<()>();
            results = thread::scope(|scope| {
                scope.spawn(move || {
                    if waiting.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
                        self.preview(shown);
                    }
                });
                let whole = grader.grade(suite, entries, &options);
                drop(finished);
                whole
            })?;
        }
        // After a failed build nothing ran, and the failures before it still go first.
        if !cases(&results).all(is_skipped) {
            *failed =
                cases(&results).filter(|it| is_failed(it)).map(|it| (*it.name).into()).collect();
        }
        Ok(results)
    }

    fn preview(&self, results: &Results) {
        let first = results.cases.iter().zip(cases(results)).find(|(_, case)| is_failed(case));
        let Some((info, case)) = first else { return };
        // The page follows, and reports any trouble with writing.
        let _ = self.console.print_aside(|style, out| {
            let lines = failure_lines(info, case, style, Detail::Brief).join("\n");
            writeln!(out, "{lines}\n\nRunning the other cases…\n")
        });
    }
}

/// Spares the second pass the runs of the first, and ends a grading that a save has made stale.
impl RunStore for Round<'_> {
    fn get(&self, key: &[u8; 32]) -> Option<Run> {
        self.runs.lock().unwrap_or_else(PoisonError::into_inner).by_key.get(key).cloned()
    }

    fn put(&self, key: &[u8; 32], run: &Run) -> Result<()> {
        let mut runs = self.runs.lock().unwrap_or_else(PoisonError::into_inner);
        runs.bytes += (run.stdout.len() + run.stderr.len()) as u64;
        if runs.bytes <= MOST_BYTES_REMEMBERED {
            runs.by_key.insert(*key, run.clone());
        }
        if Instant::now() < runs.next_look {
            return Ok(());
        }
        runs.next_look = Instant::now() + self.watched.pause;
        if self.watched.has_changed() { Err(Error::Interrupted) } else { Ok(()) }
    }
}

fn cases(results: &Results) -> impl Iterator<Item = &CaseResult> {
    results.submissions.iter().flat_map(|submission| &submission.cases)
}

fn is_failed(case: &CaseResult) -> bool {
    !matches!(case.verdict, Verdict::Passed | Verdict::Skipped)
}

#[derive(Debug, Clone)]
enum Place {
    /// A file, or all that a folder holds.
    Whole(PathBuf),
    /// The sources in a folder, down to this depth.
    Sources(PathBuf, usize),
}

fn places_of(source: &Source) -> Vec<Place> {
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

fn places_in(assignment: &Assignment) -> Vec<Place> {
    let overlays = assignment.languages.overlays.iter().map(|(_, folder)| folder);
    let settings = assignment.root.join("casemark.toml");
    let known: Vec<_> = assignment.known.iter().flat_map(|it| files_of(&it.source)).collect();
    let paths = assignment.secrets.iter().chain(overlays).chain([&assignment.cases_dir, &settings]);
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
struct Watched {
    places: Vec<Place>,
    reports: Vec<PathBuf>,
    before: Stamps,
    /// Longer for a large folder, so that watching stays cheap.
    pause: Duration,
}

impl Watched {
    fn new(places: Vec<Place>, reports: &[PathBuf]) -> Self {
        let (reports, started) = (reports.to_vec(), Instant::now());
        let mut watched = Self { places, reports, before: Stamps::new(), pause: POLL };
        watched.before = watched.look();
        watched.pause = (started.elapsed() * 20).clamp(POLL, POLL * 20);
        watched
    }

    fn has_changed(&self) -> bool {
        self.look() != self.before
    }

    /// Until the files have changed and come to rest; false after Ctrl-C.
    fn wait(&self) -> bool {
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
    entry.depth() == 0
        || !(name.starts_with(['.', '#'])
            || ["~", ".swp", ".tmp", ".log"].iter().any(|end| name.ends_with(end))
            || ["__pycache__", "node_modules", "target", "4913"].contains(&&*name))
}
