//! Each report is a function from results to a writer. The console is the usual writer.

mod attention;
mod audit;
mod check;
mod class;
mod console;
mod diff;
mod doctor;
mod escape;
mod expect;
mod failure;
mod feedback;
mod fold;
mod github;
pub mod github_log;
mod grades;
mod gradescope;
mod grading;
mod html;
mod hunt;
mod json;
mod junit;
mod manual;
mod progress;
mod screens;
mod style;
#[cfg(test)]
mod tests;
mod words;

pub use audit::{audit, audit_json};
pub use check::{CheckPage, check};
pub use console::{ColorChoice, Console};
pub use doctor::doctor;
pub use expect::expect;
pub use failure::{Detail, failure_lines};
pub use feedback::feedback;
pub use grades::grades_csv;
pub use gradescope::{Visibility, gradescope, gradescope_fault};
pub use grading::GradingPage;
pub use html::html;
pub use hunt::{HuntPage, class_hunt, hunt, hunt_json};
pub use json::json;
pub use junit::junit;
pub use manual::manual;
pub use style::Style;
