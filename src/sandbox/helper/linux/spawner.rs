//! A thread that is under the system call filter, and starts the runs so that they inherit it.
//!
//! Installing the filter costs half as much as a whole tiny run. Without namespaces the helper's
//! main thread cannot be under it, since that thread answers the calls that the filter hands on.

use super::{super::backend::step, filter::Filter};
use std::{
    io,
    os::fd::{FromRawFd, OwnedFd},
    sync::mpsc::{self, Receiver, SyncSender},
    thread,
};

const STACK_BYTES: usize = 128 << 10;

pub struct Spawner {
    orders: SyncSender<Order>,
    done: Receiver<()>,
}

/// Work that stays borrowed until the thread has said that it is done.
struct Order(*mut (dyn FnMut() + 'static));

// SAFETY: `Spawner::run` sleeps while the thread has the order, so only one of them touches it.
unsafe impl Send for Order {}

impl Spawner {
    /// Also returns the filter's listener, where it has one.
    pub fn start(filter: Filter) -> io::Result<(Self, Option<OwnedFd>)> {
        let (orders, next_order) = mpsc::sync_channel::<Order>(1);
        let (say_done, done) = mpsc::sync_channel(1);
        let (say_installed, installed) = mpsc::sync_channel(1);
        let serve = move || {
            // The main thread is to hear of a run's end, without a detour through this one.
            set_blocked(libc::SIGCHLD, true);
            say_installed.send(filter.install()).ok();
            for Order(work) in next_order {
                // SAFETY: `run` keeps the work alive and untouched until it hears from us.
                unsafe { (*work)() };
                say_done.send(()).ok();
            }
        };
        step("start a thread", thread::Builder::new().stack_size(STACK_BYTES).spawn(serve))?;
        let installed = installed.recv().map_err(io::Error::other)?;
        let listener = step("install the system call filter", installed)?;
        // SAFETY: the thread has just made this descriptor, and nothing else owns it.
        Ok((Self { orders, done }, listener.map(|fd| unsafe { OwnedFd::from_raw_fd(fd) })))
    }

    /// `work` must touch no file: the only thread that could allow that is waiting here.
    pub fn run(&self, work: &mut dyn FnMut()) -> io::Result<()> {
        // SAFETY: only the lifetime changes, and this returns only once the thread has let go.
        let work = unsafe { std::mem::transmute::<&mut dyn FnMut(), *mut dyn FnMut()>(work) };
        self.orders.send(Order(work)).ok();
        self.done.recv().map_err(io::Error::other)
    }
}

/// For the calling thread. Allocates nothing.
pub fn set_blocked(signal: libc::c_int, is_blocked: bool) {
    let how = if is_blocked { libc::SIG_BLOCK } else { libc::SIG_UNBLOCK };
    // SAFETY: the set is initialised before use, and the call only reads it.
    unsafe {
        let mut set: libc::sigset_t = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        libc::sigaddset(&mut set, signal);
        libc::pthread_sigmask(how, &set, std::ptr::null_mut());
    }
}
