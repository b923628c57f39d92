//! Hand marks: the sheets that markers fill in, and what they add to a score.

mod blank;
mod rubric;
mod scoring;
mod sheets;

pub use blank::{NewSheet, new_sheets};
pub use rubric::Rubric;
pub use scoring::StudentMarks;
pub use sheets::MarkSheets;
