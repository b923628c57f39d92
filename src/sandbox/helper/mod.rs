//! The helper process: small, so that a run inherits nothing of casemark.

mod backend;
mod fork_server;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod linux;
mod portable;
mod supervise;
mod terminal;
#[cfg_attr(
    not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))),
    path = "no_trace.rs"
)]
mod trace;
mod typist;
mod workspace;

use super::{
    files::remove_tree,
    wire::{self, Reply, Request, Setup},
};
use backend::Backend;
use std::{
    io,
    os::{fd::AsFd, unix::net::UnixStream},
    path::Path,
    process::ExitCode,
};
use supervise::Supervisor;

pub const HAS_LAYERS: bool =
    cfg!(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")));

/// The exit code of a helper whose casemark went without a word, and so left its scratch space.
const ORPHANED: u8 = 9;

pub fn main() -> ExitCode {
    let Ok(socket) = io::stdin().as_fd().try_clone_to_owned().map(UnixStream::from) else {
        return ExitCode::FAILURE;
    };
    let Ok((setup, _)) = wire::receive::<Setup>(&socket) else { return ExitCode::FAILURE };
    let scratch = Path::new(&setup.scratch);
    forget_inheritance();
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    if let Some(layers) = setup.layers {
        return match linux::split(layers, setup.workers) {
            Ok(linux::Half::Server(user)) => {
                serve(&socket, &setup, linux::Linux::new(layers, user, &setup)).into()
            }
            Ok(linux::Half::Keeper { server_code }) => tidy(server_code, scratch),
            Err(cause) => serve::<linux::Linux>(&socket, &setup, Err(cause)).into(),
        };
    }
    tidy(serve(&socket, &setup, portable::Portable::new(scratch, setup.traces)), scratch)
}

fn serve<B: Backend>(socket: &UnixStream, setup: &Setup, backend: io::Result<B>) -> u8 {
    let supervisor = backend.and_then(|backend| Supervisor::new(socket, backend, setup.traces));
    let ready = supervisor.as_ref().map(drop).map_err(ToString::to_string);
    let (Ok(()), Ok(mut supervisor)) = (wire::send(socket, &ready, &[]), supervisor) else {
        return 1;
    };
    let mut last = None;
    loop {
        match wire::receive(socket) {
            Ok((Request::Start { command: news, stops_when_idle }, streams)) => {
                last = news.or(last);
                let Some(command) = &last else { return 1 };
                let reply: Reply =
                    supervisor.run(command, streams, stops_when_idle).map_err(|e| e.to_string());
                if wire::send(socket, &reply, &[]).is_err() {
                    return ORPHANED;
                }
            }
            Ok((Request::Cancel, _)) => {}
            Ok((Request::Quit, _)) => return 0,
            Err(_) => return ORPHANED,
        }
    }
}

fn tidy(code: u8, scratch: &Path) -> ExitCode {
    // The other helpers are at it too, and may get in the way.
    for _ in 0..20 {
        if code != ORPHANED || remove_tree(scratch).is_ok() || !scratch.exists() {
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    code.into()
}

/// A run must not depend on the umask, signals or open files of whoever started casemark.
fn forget_inheritance() {
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
    let open = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let inherited: Vec<i32> = open.filter_map(|fd| fd.file_name().to_str()?.parse().ok()).collect();
    // SAFETY: no handler is installed yet, the set is initialised before use, and marking a
    // descriptor close-on-exec leaves it valid for whoever owns it.
    unsafe {
        for signal in (1..32).filter(|&signal| signal != libc::SIGPIPE) {
            libc::signal(signal, libc::SIG_DFL);
        }
        let mut none: libc::sigset_t = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
        for fd in inherited.into_iter().filter(|&fd| fd > 2) {
            libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC);
        }
    }
}
