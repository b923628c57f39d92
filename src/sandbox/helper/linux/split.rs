//! A helper is two processes. The server starts the runs, as the first process of the new
//! namespaces where there are any. The keeper stays outside and clears up after it.

use super::{super::backend::step, process_tree, user::User};
use crate::model::Layers;
use rustix::{
    process::{self, DumpableBehavior, Pid, Signal, WaitOptions},
    thread::UnshareFlags,
};
use std::{fs, io};

pub enum Half {
    Server(User),
    /// Returned once the server and all below it have ended.
    Keeper {
        server_code: u8,
    },
}

pub fn split(layers: Layers, workers: u64) -> io::Result<Half> {
    let user = User::choose(layers, workers)?;
    if layers.namespaces {
        enter_namespaces()?;
    }
    if layers != Layers::default() {
        step("drop privileges", user.shed_groups())?;
    }
    // Keeps a run under the same user id out of this process's memory and descriptors.
    process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    process::set_child_subreaper(Some(process::getpid()))?;
    keep_faults_small();
    // A fresh fork also has few resident pages, and a run's peak memory starts from those.
    // SAFETY: the helper has a single thread, so the child's copy of it is whole.
    let server = unsafe { libc::fork() };
    if server < 0 {
        return step("start a process", Err(io::Error::last_os_error()));
    }
    let Some(server) = Pid::from_raw(server) else {
        process::set_child_subreaper(Some(process::getpid()))?;
        if layers.namespaces {
            process::set_parent_process_death_signal(Some(Signal::KILL))?;
            process::setsid()?;
        }
        return Ok(Half::Server(user));
    };
    let status =
        rustix::io::retry_on_intr(|| process::waitpid(Some(server), WaitOptions::empty()))?;
    while process::wait(WaitOptions::NOHANG).is_ok() {
        process_tree::kill_descendants();
    }
    let code = status.and_then(|(_, status)| status.exit_status());
    Ok(Half::Keeper { server_code: code.unwrap_or(1) as u8 })
}

/// The kernel maps many pages of a file at one page fault, but never past the end of a mapping.
/// Advice on every other stretch cuts the mappings up, so the server stays as small as a program.
/// Only code is cut: each cut takes time, and most of the constants are grammars that it never reads.
fn keep_faults_small() {
    const STRETCH: usize = 16 << 10;
    let stretch = STRETCH.max(rustix::param::page_size());
    let maps = fs::read_to_string("/proc/self/maps").unwrap_or_default();
    let is_code = |line: &&str| line.contains(" r-xp ") && line.contains('/');
    let files = maps.lines().filter(is_code).filter_map(|line| {
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        Some(usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?)
    });
    for file in files {
        for start in file.clone().step_by(2 * stretch) {
            // SAFETY: this advice changes how pages are read ahead, never what they hold.
            unsafe { libc::madvise(start as _, stretch.min(file.end - start), libc::MADV_RANDOM) };
        }
    }
}

fn enter_namespaces() -> io::Result<()> {
    let (uid, gid) = (process::geteuid().as_raw(), process::getegid().as_raw());
    if uid != 0 {
        step("make a user namespace", unshare(UnshareFlags::NEWUSER))?;
        let maps = fs::write("/proc/self/setgroups", "deny")
            .and_then(|()| fs::write("/proc/self/uid_map", format!("{uid} {uid} 1")))
            .and_then(|()| fs::write("/proc/self/gid_map", format!("{gid} {gid} 1")));
        step("set up a user namespace", maps)?;
    }
    let flags = UnshareFlags::NEWPID | UnshareFlags::NEWNET | UnshareFlags::NEWIPC;
    step("make namespaces", unshare(flags))
}

pub fn unshare(namespaces: UnshareFlags) -> rustix::io::Result<()> {
    // SAFETY: only `FILES` can invalidate descriptors, and callers pass namespaces alone.
    unsafe { rustix::thread::unshare_unsafe(namespaces) }
}
