//! Each report is a function from results to a writer.

mod check;
mod class;
mod diff;
mod escape;
mod failure;
mod feedback;
mod github;
mod grades;
mod gradescope;
mod grading;
mod html;
mod hunt;
mod json;
mod junit;
mod progress;
mod style;
#[cfg(test)]
mod tests;
mod words;

pub use check::{CheckPage, check};
pub use diff::{DiffRow, RowKind, diff_lines, diff_rows};
pub use escape::visible;
pub use failure::{Detail, failure_lines, failure_reason, failure_text};
pub use feedback::feedback;
pub use github::{github_annotations, github_summary};
pub use grades::grades_csv;
pub use gradescope::{Visibility, gradescope, gradescope_fault};
pub use grading::GradingPage;
pub use html::html;
pub use hunt::{HuntPage, class_hunt, hunt, hunt_json};
pub use json::json;
pub use junit::junit;
pub use progress::Progress;
pub use style::Style;
pub use words::status_words;
