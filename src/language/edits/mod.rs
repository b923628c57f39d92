//! Small edits to a source file, for `repair` and `audit --mutants`: a table of them for each
//! language, and the means to try many at little cost.

mod blocks;
mod braces;
mod c_family;
mod common;
mod edit;
mod evidence;
mod finder;
mod instrument;
mod java;
mod labels;
mod parsed;
mod placeholders;
mod python;
mod spots;
mod table;
#[cfg(test)]
mod tests;
mod tokens;
mod variables;

pub use c_family::{C_EDITS, CPP_EDITS};
pub use edit::Edit;
pub use evidence::{Evidence, is_number, text_tokens};
pub use finder::{mends, slips};
pub use instrument::{EDIT_VARIABLE, Switchboard, marks_in, with_marks};
pub use java::JAVA_EDITS;
pub use python::PYTHON_EDITS;
pub use table::{EditTable, Switch};
