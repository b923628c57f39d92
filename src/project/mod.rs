//! From what a person handed in to a project in memory: its files, its language and its entry
//! point, with every guess recorded. Each command resolves a submission here, once.

mod arrange;
mod bundles;
mod editable;
mod entry_point;
mod error;
mod library;
mod listing;
mod neighbours;
mod original;
mod overlay;
mod part;
mod resolver;
mod shape;
mod source;
#[cfg(test)]
mod tests;

pub use editable::EditableFile;
pub use entry_point::pick;
pub use error::{ResolveError, Resolved, no_program};
pub use listing::{Listing, MAX_EXECUTABLE_BYTES, looks_like_an_answer, read};
pub use neighbours::{add_with_imports, files_with_imports, missed_sibling, name_from_root};
pub use original::Original;
pub use part::Part;
pub use resolver::Resolver;
pub use shape::{Form, Project, Role, SourceProject};
pub use source::Source;
