//! Starts a run's main process, at the cost of a bare `vfork` and `exec`.

use super::{
    super::{
        backend::{checked, step},
        trace,
    },
    filter::{Filter, Password},
    spawner::{Spawner, set_blocked},
    user::User,
};
use libc::{c_char, c_int, c_void};
use rustix::{
    process::{self, Pid, Resource, Rlimit, Signal, WaitOptions},
    thread::{self, CapabilitiesSecureBits, CapabilitySet, CapabilitySets},
};
use std::{
    ffi::{CString, OsStr, OsString},
    io,
    os::{
        fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd},
        unix::ffi::OsStrExt,
    },
    path::Path,
    time::Duration,
};

pub struct Launch<'a> {
    pub argv: &'a [OsString],
    pub environment: &'a [(OsString, OsString)],
    pub streams: [BorrowedFd<'a>; 3],
    /// Standard input is a terminal, and becomes the run's `/dev/tty`.
    pub has_terminal: bool,
    pub root: Option<&'a Path>,
    pub work: &'a Path,
    pub limits: &'a [(Resource, Rlimit)],
    pub user: User,
    pub drops_privileges: bool,
    /// Keeps the one capability that reads past file modes.
    pub overrides_modes: bool,
    pub ruleset: Option<BorrowedFd<'a>>,
    pub filtering: &'a Filtering,
    pub is_traced: bool,
    /// So that a fork server can tell whether a run has left a process behind.
    pub adopts_orphans: bool,
}

/// How a run comes under the system call filter.
pub enum Filtering {
    /// The whole helper is under it, or that layer is off.
    AsTheHelper,
    ThroughSpawner(Spawner, Password),
    /// For a traced run, since the filter forbids tracing.
    Installed(Filter),
}

/// Shared with the child, which runs in the helper's memory until it executes the program.
struct Child<'a> {
    launch: &'a Launch<'a>,
    argv: Vec<*const c_char>,
    environment: Vec<*const c_char>,
    root: Option<CString>,
    work: CString,
    listener: Option<c_int>,
    failure: Option<Failure>,
}

/// The step that failed, and why. An error from the system allocates nothing.
type Failure = (&'static str, io::Error);

const EXECUTE: &str = "start";

impl Launch<'_> {
    /// Returns the process id, and the listener of a filter that the run installed.
    pub fn spawn(&self, stack: &mut [u8]) -> io::Result<(i32, Option<OwnedFd>)> {
        let argv = self.argv.iter().map(c_string).collect::<io::Result<Vec<_>>>()?;
        let pairs = self
            .environment
            .iter()
            .map(|(name, value)| c_string([&**name, value].join("=".as_ref())));
        let environment = pairs.collect::<io::Result<Vec<_>>>()?;
        let mut child = Child {
            launch: self,
            argv: pointers(&argv),
            environment: pointers(&environment),
            root: self.root.map(c_string).transpose()?,
            work: c_string(self.work)?,
            listener: None,
            failure: None,
        };
        // casemark may have been writing the program while another of its threads forked a helper.
        for _ in 0..100 {
            let (id, listener) = child.start(stack)?;
            let Some((name, cause)) = child.failure.take() else { return Ok((id, listener)) };
            process::waitpid(Pid::from_raw(id), WaitOptions::empty())?;
            match name {
                EXECUTE if cause.raw_os_error() == Some(libc::ETXTBSY) => {}
                EXECUTE => {
                    return step(
                        &format!("start {:?}", self.argv.first().cloned().unwrap_or_default()),
                        Err(cause),
                    );
                }
                _ => return step(name, Err(cause)),
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        step("start a program", Err(io::Error::from_raw_os_error(libc::ETXTBSY)))
    }
}

impl Child<'_> {
    fn start(&mut self, stack: &mut [u8]) -> io::Result<(i32, Option<OwnedFd>)> {
        extern "C" fn enter(child: *mut c_void) -> c_int {
            // SAFETY: `start` passes itself, and sleeps until this process has executed or ended.
            let child = unsafe { &mut *child.cast::<Child>() };
            child.failure = child.confine_and_execute().err();
            127
        }
        // With descriptors shared at first, the filter's listener lands in the helper's table.
        let filtering = self.launch.filtering;
        let shared =
            if matches!(filtering, Filtering::Installed(_)) { libc::CLONE_FILES } else { 0 };
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD | shared;
        let top = stack.as_mut_ptr_range().end.map_addr(|address| address & !15);
        let (this, mut started) = (std::ptr::from_mut(self), Ok(0));
        let mut clone = || {
            // SAFETY: the stack is ours and aligned, and CLONE_VFORK holds this process still while
            // the child uses its memory. The child makes only system calls.
            started = checked(unsafe { libc::clone(enter, top.cast(), flags, this.cast()) }.into());
        };
        match filtering {
            Filtering::ThroughSpawner(spawner, _) => spawner.run(&mut clone)?,
            _ => clone(),
        }
        let id = step("start a process", started)? as i32;
        // SAFETY: the child made this descriptor in the shared table, and nothing else owns it.
        Ok((id, self.listener.take().map(|fd| unsafe { OwnedFd::from_raw_fd(fd) })))
    }

    fn confine_and_execute(&mut self) -> Result<(), Failure> {
        let launch = self.launch;
        if self.root.is_some() && !launch.has_terminal {
            // The helper's session has no terminal, and a group is far cheaper than a session.
            named("start a process group", process::setpgid(None, None))?;
        } else if let Filtering::ThroughSpawner(_, [first, second]) = *launch.filtering {
            set_blocked(libc::SIGCHLD, false);
            // SAFETY: takes only numbers, which only the filter reads.
            let started = unsafe { libc::syscall(libc::SYS_setsid, first, second) };
            named("start a session", checked(started))?;
        } else {
            named("start a session", process::setsid())?;
        }
        if launch.has_terminal {
            named("take the terminal", process::ioctl_tiocsctty(launch.streams[0]))?;
        }
        if let Some(root) = &self.root {
            named("enter the private root", process::chroot(root.as_c_str()))?;
        }
        named("enter the working folder", process::chdir(self.work.as_c_str()))?;
        if launch.drops_privileges {
            named("drop privileges", self.drop_privileges())?;
        }
        named("follow the helper", process::set_parent_process_death_signal(Some(Signal::KILL)))?;
        if launch.adopts_orphans {
            named("adopt orphans", process::set_child_subreaper(Some(process::getpid())))?;
        }
        if let Some(ruleset) = launch.ruleset {
            // SAFETY: takes only numbers.
            let entered =
                unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) };
            named("enter Landlock", checked(entered))?;
        }
        if launch.is_traced {
            trace::submit();
        }
        if let Filtering::Installed(filter) = launch.filtering {
            self.listener = named("install the system call filter", filter.install())?;
            // SAFETY: takes only numbers, and the helper keeps the original table.
            let parted = unsafe { libc::unshare(libc::CLONE_FILES) };
            named("part from the helper", checked(parted.into()))?;
        }
        let [stdin, stdout, stderr] = launch.streams;
        let connected = rustix::stdio::dup2_stdin(stdin)
            .and_then(|()| rustix::stdio::dup2_stdout(stdout))
            .and_then(|()| rustix::stdio::dup2_stderr(stderr));
        named("connect the standard streams", connected)?;
        for &(resource, limit) in launch.limits {
            named("set limits", process::setrlimit(resource, limit))?;
        }
        // SAFETY: both lists end in null and point to strings that `spawn` keeps alive. Signal
        // actions are this process's own, since CLONE_SIGHAND is not set.
        unsafe {
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            libc::execve(self.argv[0], self.argv.as_ptr(), self.environment.as_ptr());
        }
        Err((EXECUTE, io::Error::last_os_error()))
    }

    /// The helper has given up new privileges, so executing a program brings none of these back.
    fn drop_privileges(&self) -> rustix::io::Result<()> {
        let mut kept = CapabilitySet::empty();
        if self.launch.overrides_modes {
            kept = CapabilitySet::DAC_OVERRIDE;
            thread::set_capabilities_secure_bits(CapabilitiesSecureBits::NO_SETUID_FIXUP)?;
        }
        if let Some(id) = self.launch.user.separate {
            let uid = process::Uid::from_raw(id);
            thread::set_thread_res_uid(uid, uid, uid)?;
        }
        // Anyone but root loses every capability on executing a program.
        if kept.is_empty() && !process::geteuid().is_root() {
            return Ok(());
        }
        thread::set_capabilities(
            None,
            CapabilitySets { effective: kept, permitted: kept, inheritable: kept },
        )?;
        if !kept.is_empty() {
            thread::configure_capability_in_ambient_set(kept, true)?;
        }
        Ok(())
    }
}

fn named<T>(name: &'static str, result: Result<T, impl Into<io::Error>>) -> Result<T, Failure> {
    result.map_err(|cause| (name, cause.into()))
}

fn c_string(text: impl AsRef<OsStr>) -> io::Result<CString> {
    Ok(CString::new(text.as_ref().as_bytes())?)
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
}
