//! Schedules, runs, judges and scores. Emits events and never prints.

mod channels;
mod checker;
mod doubts;
mod explainer;
mod grader;
mod interactor;
mod judge;
mod judge_program;
mod judged;
mod left_files;
mod parts;
mod preparation;
mod protocol;
mod records;
mod reference_trial;
mod runner;
mod scheduler;
mod scorer;
mod script;
mod sheet;
mod shortfall;
mod solved;
mod staff;
mod staff_files;
mod stages;
mod submission;
mod task;
mod typing;
mod working_files;

pub use grader::Grader;
pub use judged::Judged;
pub use runner::BUILTIN_ARGUMENT;
pub use solved::Solved;
pub use stages::in_parallel;
pub use submission::{Options, Submission, Work};
pub use task::Task;
