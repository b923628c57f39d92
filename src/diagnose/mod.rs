//! Why something failed: hints on outputs, crashes, limits and warnings. Never changes a verdict.

mod class;
mod crash;
mod ending;
mod functions;
mod habit;
mod memory;
mod output;
mod warning;

pub use class::add_concerns;
pub use crash::{
    crash_hint, exception_name, lost_a_thread, ran_out_of_memory, read_crash, untraced_failure,
};
pub use ending::{deadlock_hint, ending_hint, overflowed_stack};
pub use functions::{Functions, prints_besides, prints_result};
pub use habit::{FailedRun, habit_hint};
pub use memory::memory_hint;
pub use output::output_hint;
pub use warning::{add_warning, suspects_unset_value};
