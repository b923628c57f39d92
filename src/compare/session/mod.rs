//! Terminal sessions: their file format, what counts as a prompt, and how two are compared.

mod format;
mod matching;
mod prompts;
mod screens;
mod steps;
#[cfg(test)]
mod tests;

pub use format::{as_patterns, parse, write};
pub use matching::{Prompts, SessionDifference, difference};
pub use prompts::{
    AnswerLines, announces_pause, doubtful_prompt, ends_in_pause, settle_prompts, without_prompts,
};
pub use screens::side_by_side;
pub use steps::{Session, Typed};
