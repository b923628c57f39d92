//! Ctrl-C and its kin end every run, and leave the command time to save its work.

use super::ready::{Interest, readable};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use std::{
    io,
    os::{fd::AsFd, unix::net::UnixStream},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

struct Alarm {
    raised: Arc<AtomicBool>,
    /// Never drained, so it wakes every thread that waits on it.
    bell: UnixStream,
}

static ALARM: OnceLock<Alarm> = OnceLock::new();

pub fn catch_interrupts() -> io::Result<()> {
    if ALARM.get().is_some() {
        return Ok(());
    }
    let raised = Arc::new(AtomicBool::new(false));
    let (bell, striker) = UnixStream::pair()?;
    // A second Ctrl-C does not wait; the helpers end their runs when casemark is gone.
    signal_hook::flag::register_conditional_shutdown(SIGINT, 130, raised.clone())?;
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        if !is_ignored(signal) || signal != SIGHUP {
            signal_hook::flag::register(signal, raised.clone())?;
            signal_hook::low_level::pipe::register(signal, striker.try_clone()?)?;
        }
    }
    // Past a limit on file size, a write should fail with a message rather than end casemark.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    ALARM.get_or_init(|| Alarm { raised, bell });
    Ok(())
}

/// `nohup` ignores SIGHUP so that the grading outlives the terminal.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: a null new action only reads the current one, into a valid all-zero struct.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

pub fn interrupted() -> bool {
    ALARM.get().is_some_and(|alarm| alarm.raised.load(Ordering::Relaxed))
}

pub(super) fn bell() -> Interest<'static> {
    readable(ALARM.get()?.bell.as_fd())
}
