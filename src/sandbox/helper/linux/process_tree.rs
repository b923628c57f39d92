//! The processes below this one, as `/proc` tells of them.

use super::super::backend::{Sample, Starvation};
use rustix::process::{Pid, Signal, kill_process};
use std::{
    collections::HashSet,
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::Duration,
};

fn read(path: impl AsRef<Path>) -> String {
    // A process may end at any moment, and then there is nothing to say of it.
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

fn entries(folder: String) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The numbers of `/proc/ID/stat`, indexed by their place in proc(5).
struct Stat(Vec<u64>);

impl Stat {
    fn of(id: u32) -> Self {
        let text = read(format!("/proc/{id}/stat"));
        // The program chooses its name, brackets and all.
        let fields = text.rsplit_once(')').map_or("", |(_, fields)| fields).split_whitespace();
        Self(fields.map(|field| field.parse().unwrap_or(0)).collect())
    }

    fn field(&self, place: usize) -> u64 {
        self.0.get(place - 3).copied().unwrap_or(0)
    }
}

fn kib_after(label: &str, text: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

/// Parents come before their children.
pub fn descendants() -> Vec<u32> {
    let me = std::process::id();
    let has_child_lists = Path::new(&format!("/proc/{me}/task/{me}/children")).exists();
    let everyone = (!has_child_lists).then(|| {
        let ids =
            entries("/proc".into()).filter_map(|path| path.file_name()?.to_str()?.parse().ok());
        ids.map(|id| (id, Stat::of(id).field(4))).collect::<Vec<(u32, u64)>>()
    });
    let (mut found, mut next) = (vec![me], 0);
    let mut seen = HashSet::from([me]);
    while let Some(&parent) = found.get(next) {
        let children: Vec<u32> = match &everyone {
            Some(all) => all.iter().filter(|p| p.1 == u64::from(parent)).map(|p| p.0).collect(),
            None => {
                let tasks = entries(format!("/proc/{parent}/task"));
                let lists: String = tasks.map(|task| read(task.join("children"))).collect();
                lists.split_whitespace().filter_map(|id| id.parse().ok()).collect()
            }
        };
        found.extend(children.into_iter().filter(|&child| seen.insert(child)));
        next += 1;
    }
    found.split_off(1)
}

pub fn sample(memory_limit_kib: u64) -> Sample {
    let ids = descendants();
    let mut sample = Sample::default();
    let (mut ticks, mut resident) = (0, Vec::new());
    for &id in &ids {
        let stat = Stat::of(id);
        ticks += (14..=17).map(|place| stat.field(place)).sum::<u64>();
        sample.tasks += stat.field(20);
        // Once the first thread has ended, only the others tell of the memory.
        let first = std::iter::once(PathBuf::from(format!("/proc/{id}")));
        let mut threads =
            first.chain(std::iter::once(id).flat_map(|id| entries(format!("/proc/{id}/task"))));
        resident.extend(threads.find_map(|thread| {
            let status = read(thread.join("status"));
            sample.stack_kib = sample.stack_kib.max(kib_after("VmStk:", &status)?);
            Some((kib_after("VmRSS:", &status)?, thread, id))
        }));
    }
    sample.cpu = Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
    sample.memory_kib = resident.iter().map(|(kib, ..)| *kib).max().unwrap_or(0);
    if resident.len() > 1
        && resident.iter().map(|(kib, ..)| kib).sum::<u64>() > memory_limit_kib / 4
    {
        let shares = resident.iter().map(|(kib, thread, id)| share_of(*id, thread, *kib));
        sample.memory_kib = sample.memory_kib.max(shares.sum());
    }
    sample
}

/// One process's part of the memory, with a page that several share divided among them.
fn share_of(id: u32, thread: &Path, resident_kib: u64) -> u64 {
    const SAME_MEMORY: libc::c_long = 1;
    const NOT_YET_EXECUTED: u64 = 0x40;
    let stat = Stat::of(id);
    let forked = stat.field(9) & NOT_YET_EXECUTED != 0;
    // Between vfork and exec a child has its parent's very memory, and reports all of it.
    // SAFETY: kcmp takes only numbers.
    let order =
        unsafe { libc::syscall(libc::SYS_kcmp, u64::from(id), stat.field(4), SAME_MEMORY, 0, 0) };
    if forked && order == 0 {
        return 0;
    }
    match fs::read_to_string(thread.join("smaps_rollup")) {
        Ok(text) => kib_after("Pss:", &text).unwrap_or(0),
        // Where the kernel will not say, a fork is taken to share everything.
        Err(_) if forked || !thread.exists() => 0,
        Err(_) => resident_kib,
    }
}

/// The folder of each under `/proc`.
pub fn threads() -> Vec<PathBuf> {
    descendants().into_iter().flat_map(|id| entries(format!("/proc/{id}/task"))).collect()
}

pub fn starvation() -> Starvation {
    let mut starvation = Starvation::default();
    for thread in threads() {
        let waited =
            read(thread.join("schedstat")).split(' ').nth(1).and_then(|it| it.parse().ok());
        starvation.waited += Duration::from_nanos(waited.unwrap_or(0));
        let stat = read(thread.join("stat"));
        starvation.is_runnable |= stat.rsplit_once(") ").is_some_and(|it| it.1.starts_with('R'));
    }
    starvation
}

/// The size of the files that are held open without a name, which no walk of a folder finds.
pub fn unlinked_bytes() -> u64 {
    let open = descendants().into_iter().flat_map(|id| entries(format!("/proc/{id}/fd")));
    let mut seen = HashSet::new();
    open.filter_map(|path| path.metadata().ok())
        // The input has no name either, but it is open to all, as nothing made under our umask is.
        .filter(|file| file.is_file() && file.nlink() == 0 && file.mode() & 0o777 != 0o777)
        .filter(|file| seen.insert((file.dev(), file.ino())))
        .map(|file| file.blocks() * 512)
        .sum()
}

pub fn kill_descendants() {
    for id in descendants().into_iter().filter_map(|id| Pid::from_raw(id as i32)) {
        let _ = kill_process(id, Signal::KILL);
    }
}
