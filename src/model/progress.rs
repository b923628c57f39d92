//! What a grading tells of itself while it runs, and how it is called off.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    Stage {
        label: &'a str,
        steps: usize,
    },
    Step,
    Done,
    /// The next stage may take so long that a log should have its label too.
    LongWait(&'a str),
    Warning(&'a str),
}

pub type Events<'a> = &'a (dyn Fn(Event) + Sync);

/// Any clone can cancel the work that holds another.
#[derive(Debug, Clone, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
