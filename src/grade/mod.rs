//! Schedules, runs, judges and scores. Emits events and never prints.

mod checker;
mod doubts;
mod explainer;
mod grader;
mod interactor;
mod judge;
mod judge_program;
mod judged;
mod preparation;
mod protocol;
mod records;
mod reference_trial;
mod runner;
mod scheduler;
mod scorer;
mod sheet;
mod shortfall;
mod staff;
mod staff_files;
mod stages;
mod submission;
mod task;
mod working_files;

pub use grader::Grader;
pub use judged::Judged;
pub use runner::BUILTIN_ARGUMENT;
pub use stages::in_parallel;
pub use submission::{Options, Submission, Work};
pub use task::Task;
