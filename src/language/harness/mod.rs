//! A harness is the code that starts in the place of a student's `main`: it runs the assignment's
//! calls, or its unit tests. `runners/` holds the parts that are written in other languages.

mod c_calls;
mod c_definitions;
mod c_files;
mod catch2;
mod cpp_tests;
mod definitions;
mod googletest;
mod interface;
mod java_calls;
mod java_files;
mod java_packages;
mod junit;
mod list;
mod own_files;
mod python_calls;
mod python_files;
mod python_tests;

pub use definitions::{Definition, Kind as DefinitionKind};
pub use interface::{CALL_FILE, Framework, Harness, Installation, Machine, Piece, RUNNER};
pub use list::{FRAMEWORKS, framework_of, harness_of};
pub use own_files::{definitions_in, lacked_name, names_to_define};
