//! What students bring along from Windows, an IDE or an online judge, in terms that suit every
//! language. Each language has its own file for how they are spelled.

mod build_hint;
mod clues;
mod file_names;
mod interface;
mod passage;

pub use build_hint::build_hint;
pub use clues::Clues;
pub use file_names::{is_absolute, is_same_on_windows};
pub use interface::{BuildError, Cause, Deed, Habits, Mishap, NoHabits, Sign, Takes};
pub use passage::{Passage, Source, string_value};
