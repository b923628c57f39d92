//! An LMS's export, or any other table of students, with one column to fill.

mod by_name;
mod columns;
mod file;
mod headings;
mod people;
mod person;
mod standing;
mod table;

pub use file::GradebookFile;
pub use people::{is_doubtful, is_member, people};
pub use person::{Person, loose};
pub use standing::{Standing, doubt_of_handing_in, standing, submitted};
pub use table::{Entry, Filled, Gradebook};
