//! Whether a run waits for its terminal, from the system call in which each thread sleeps.

use super::{
    super::backend::{Look, Waiting},
    process_tree,
};
use std::{
    fs::{self, File},
    io::{self, Read},
    os::unix::fs::{FileExt, FileTypeExt, MetadataExt},
    path::{Path, PathBuf},
    time::Duration,
};

/// Until there is a prompt, another thread may be about to print one. But it may also never rest.
const FOR_OTHER_THREADS: Duration = Duration::from_millis(50);
/// An event loop listens to its input even while it sleeps before a prompt. So a timer that is due
/// within this goes first.
const FOR_TIMERS: Duration = Duration::from_secs(3);
/// The number of `/dev/tty`, by which a program names its own terminal.
const OWN_TERMINAL: u64 = libc::makedev(5, 0);
/// Of a longer list of descriptors to wait for, only this many are looked at.
const MOST_DESCRIPTORS: u64 = 64;

#[rustfmt::skip]
const POLLS: &[libc::c_long] = &[libc::SYS_ppoll, #[cfg(target_arch = "x86_64")] libc::SYS_poll];
#[rustfmt::skip]
const SELECTS: &[libc::c_long] =
    &[libc::SYS_pselect6, #[cfg(target_arch = "x86_64")] libc::SYS_select];
#[rustfmt::skip]
const EPOLLS: &[libc::c_long] =
    &[libc::SYS_epoll_pwait, #[cfg(target_arch = "x86_64")] libc::SYS_epoll_wait];

/// Looking at every thread of a JVM takes a millisecond, so one thread is looked at first.
#[derive(Default)]
pub struct Lookout {
    /// The one that read last, or else the first that was busy.
    likeliest: Thread,
    has_read: bool,
}

impl Lookout {
    pub fn new(main: i32) -> Self {
        Self { likeliest: Thread(format!("/proc/{main}/task/{main}").into()), has_read: false }
    }

    /// Call this only once the terminal has nothing left to read. A thread that sleeps in a read
    /// has then begun it after it took the last line.
    pub fn waiting(&mut self, look: Look) -> Waiting {
        let is_at_rest = self.likeliest.is_at_rest();
        if look.is_hasty && !is_at_rest {
            return Waiting::No;
        } else if is_at_rest
            && look.has_prompted
            && self.likeliest.waits_for(look.terminal) == Waiting::Yes
        {
            return Waiting::Yes;
        }
        let threads: Vec<_> = process_tree::threads().into_iter().map(Thread).collect();
        let before = turns(&threads);
        let (resting, busy): (Vec<_>, Vec<_>) = threads.iter().partition(|it| it.is_at_rest());
        let mut answers = resting.into_iter().map(|it| (it.waits_for(look.terminal), it));
        let Some((answer, reader)) = answers.find(|(answer, _)| *answer != Waiting::No) else {
            if let Some(first) = busy.first().filter(|_| !self.has_read) {
                self.likeliest.clone_from(first);
            }
            return Waiting::No;
        };
        (self.likeliest, self.has_read) = (reader.clone(), true);
        // One thread may wake another and fall asleep, between the looks at the two.
        let is_still = || busy.is_empty() && before == turns(&threads);
        match answer {
            Waiting::Yes if !look.has_prompted && !is_still() => Waiting::After(FOR_OTHER_THREADS),
            Waiting::Quiet if !is_still() => Waiting::No,
            answer => answer,
        }
    }
}

/// How long and how often each has run. A lone thread has nobody to wake it.
fn turns(threads: &[Thread]) -> Vec<String> {
    let several = threads.iter().filter(|_| threads.len() > 1);
    several.map(|it| it.fact("schedstat").unwrap_or_default()).collect()
}

/// By its folder under `/proc`.
#[derive(Clone, Default)]
struct Thread(PathBuf);

impl Thread {
    fn fact(&self, name: &str) -> io::Result<String> {
        let mut text = [0; 512];
        let length = File::open(self.0.join(name))?.read(&mut text)?;
        Ok(String::from_utf8_lossy(&text[..length]).into_owned())
    }

    /// Asleep or ended; not running, nor waiting for the disk or a tracer.
    fn is_at_rest(&self) -> bool {
        let stat = self.fact("stat").unwrap_or_default();
        stat.rsplit_once(") ").is_some_and(|(_, state)| state.starts_with(['S', 'Z']))
    }

    fn waits_for(&self, terminal: u64) -> Waiting {
        let line = match self.fact("syscall") {
            Ok(line) => line,
            // An ended thread keeps its folder for a while, and gives its files up.
            Err(_) if !self.fact("stat").is_ok_and(|it| it.contains(") S ")) => return Waiting::No,
            Err(_) => return Waiting::Quiet,
        };
        let mut words = line.split_whitespace();
        let call = words.next().and_then(|it| it.parse().ok()).unwrap_or(-1);
        let number = |word: &str| u64::from_str_radix(word.trim_start_matches("0x"), 16).ok();
        let [first, second, _, fourth, ..] = words.filter_map(number).collect::<Vec<_>>()[..]
        else {
            return Waiting::No;
        };
        let descriptors = match call {
            libc::SYS_read | libc::SYS_readv | libc::SYS_splice => vec![first],
            libc::SYS_sendfile => vec![second],
            _ if POLLS.contains(&call) => self.polled(first, second),
            _ if SELECTS.contains(&call) => self.selected(first, second),
            _ if EPOLLS.contains(&call) => self.watched_by(first),
            _ => Vec::new(),
        };
        let is_ours = |fd: &u64| is_device(&self.0.join(format!("fd/{}", *fd as u32)), terminal);
        if !descriptors.iter().any(is_ours) {
            return Waiting::No;
        }
        let has_timer = u128::from(fourth as u32) < FOR_TIMERS.as_millis();
        if EPOLLS.contains(&call) && has_timer { Waiting::After(FOR_TIMERS) } else { Waiting::Yes }
    }

    fn memory(&self, address: u64, length: u64) -> Vec<u8> {
        let mut bytes = vec![0; length as usize];
        let memory = File::open(self.0.join("mem"));
        memory.and_then(|it| it.read_exact_at(&mut bytes, address)).map_or(Vec::new(), |()| bytes)
    }

    /// Those that `poll` waits to read, from its list of `pollfd`.
    fn polled(&self, list: u64, count: u64) -> Vec<u64> {
        let bytes = self.memory(list, 8 * count.min(MOST_DESCRIPTORS));
        let reads = |&[a, b, c, d, low, high, ..]: &[u8; 8]| {
            let is_read = i16::from_ne_bytes([low, high]) & (libc::POLLIN | libc::POLLRDNORM) != 0;
            is_read.then_some(u32::from_ne_bytes([a, b, c, d]).into())
        };
        bytes.as_chunks().0.iter().filter_map(reads).collect()
    }

    /// Those that `select` waits to read, from its set of bits.
    fn selected(&self, count: u64, set: u64) -> Vec<u64> {
        let bits = self.memory(set, 8).try_into().map_or(0, u64::from_ne_bytes);
        (0..count.min(MOST_DESCRIPTORS)).filter(|fd| bits >> fd & 1 == 1).collect()
    }

    /// Those that an `epoll` descriptor waits to read. Each has a line `tfd: 0 events: 19 …`.
    fn watched_by(&self, epoll: u64) -> Vec<u64> {
        let facts = fs::read_to_string(self.0.join(format!("fdinfo/{}", epoll as u32)));
        let reads = |line: &str| {
            let ["tfd:", fd, _, events, ..] = line.split_whitespace().collect::<Vec<_>>()[..]
            else {
                return None;
            };
            let is_read = u32::from_str_radix(events, 16).ok()? & libc::EPOLLIN as u32 != 0;
            fd.parse().ok().filter(|_| is_read)
        };
        facts.unwrap_or_default().lines().filter_map(reads).collect()
    }
}

fn is_device(path: &Path, terminal: u64) -> bool {
    path.metadata().is_ok_and(|it| {
        it.file_type().is_char_device() && [terminal, OWN_TERMINAL].contains(&it.rdev())
    })
}
