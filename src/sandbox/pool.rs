//! The helper processes, and whose turn it is to use them.

use super::{interrupt::interrupted, link::Link, wire::Setup};
use crate::model::{Error, Result};
use std::{
    io,
    sync::{Mutex, MutexGuard, PoisonError, RwLock},
    thread::{self, ThreadId},
};

pub struct Pool {
    pub setup: Setup,
    idle: Mutex<Vec<(ThreadId, Link)>>,
    /// Runs share this, and a run that must be alone holds it for itself.
    floor: RwLock<()>,
}

impl Pool {
    pub fn new(setup: Setup, first: Link) -> Self {
        // A second helper gets ready while the cases are read; any more start when needed.
        let links = Link::open(&setup).into_iter().chain([first]);
        let idle = Mutex::new(links.map(|link| (thread::current().id(), link)).collect());
        Self { setup, idle, floor: RwLock::default() }
    }

    /// Does `work` beside the other runs, or once they have ended and before any more start.
    pub fn on_floor<T>(&self, is_alone: bool, work: impl FnOnce() -> T) -> T {
        if is_alone {
            let _held = self.floor.write().unwrap_or_else(PoisonError::into_inner);
            work()
        } else {
            let _held = self.floor.read().unwrap_or_else(PoisonError::into_inner);
            work()
        }
    }

    /// A helper that has seen an error is dropped, which ends whatever it was running. One that
    /// `traces` serves a single run.
    pub fn with_link<T>(&self, traces: bool, work: impl FnOnce(&Link) -> Result<T>) -> Result<T> {
        if interrupted() {
            return Err(Error::Interrupted);
        }
        let link = match if traces { None } else { self.take_idle() } {
            Some(link) => link,
            None => Link::open(&Setup { traces, ..self.setup.clone() }).map_err(fault)?,
        };
        let outcome = work(&link);
        if interrupted() {
            return Err(Error::Interrupted);
        }
        if outcome.is_ok() && !traces {
            self.idle().push((thread::current().id(), link));
        }
        outcome
    }

    /// Frees the processes and descriptors of the idle helpers.
    pub fn dismiss_idle(&self) {
        let idle = std::mem::take(&mut *self.idle());
        idle.iter().for_each(|(_, link)| link.dismiss());
    }

    fn take_idle(&self) -> Option<Link> {
        let (me, mut idle) = (thread::current().id(), self.idle());
        // The helper that this thread used last is already set up for its program.
        let index = idle.iter().rposition(|(user, _)| *user == me).or(idle.len().checked_sub(1))?;
        Some(idle.remove(index).1)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(ThreadId, Link)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.dismiss_idle();
    }
}

pub fn fault(cause: io::Error) -> Error {
    Error::Fault(format!("could not run a program: {cause}; `casemark doctor` may say more"))
}
