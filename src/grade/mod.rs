//! Plans, runs, judges and scores. Emits events and never prints.

mod batch;
mod checker;
mod explain;
mod grader;
mod interactive;
mod judge;
mod memory;
mod outcome;
mod queue;
mod staff;
mod tally;
mod task;

pub use batch::{Entry, Options, Work};
pub use explain::{is_crash, is_mystery};
pub use grader::{Event, Grader};
pub use judge::Judged;
pub use memory::RunStore;
pub use queue::in_parallel;
pub use staff::BUILTIN_ARGUMENT;
pub use task::Task;
