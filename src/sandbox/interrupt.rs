//! Ctrl-C and its kin end every run, and leave the command time to save its work.

use super::ready::{self, Interest, readable};
use crate::model::Ending;
use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGTERM, SIGXFSZ};
use std::{
    io,
    os::{fd::AsFd, unix::net::UnixStream},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

/// How long after a run's signal our own may come.
const SIGNAL_LAG: Duration = Duration::from_secs(1);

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

/// A scheduler or a shutdown signals every process, and casemark last. A run that may have ended
/// that way must not be taken for a crash before casemark's own signal has had time to come.
pub(super) fn await_if_signalled(ending: Ending) -> io::Result<()> {
    let signal = match ending {
        Ending::Signalled(signal) => signal,
        // As shells and the JVM report it.
        Ending::Exited(code) => code - 128,
        Ending::Stopped(_) => return Ok(()),
    };
    if [SIGHUP, SIGINT, SIGKILL, SIGTERM].contains(&signal) {
        ready::wait([bell()], Some(SIGNAL_LAG))?;
    }
    Ok(())
}

pub(super) fn bell() -> Interest<'static> {
    readable(ALARM.get()?.bell.as_fd())
}
