//! All that casemark knows of each language: one file a language, behind the [`Language`] trait.

mod built_in;
mod c;
mod c_family;
mod code;
mod cpp;
mod crash;
mod custom;
mod diagnostics;
pub mod edits;
mod facts;
mod file_kind;
mod file_roles;
mod go;
mod habits;
mod harness;
mod highlight;
mod imports;
mod interface;
mod java;
mod java_batch;
mod java_habits;
mod javascript;
mod make;
mod makefile;
mod missing_import;
mod outline;
mod python;
mod python_habits;
mod python_warm;
mod rust;
mod settings;
mod setup;
mod source_names;
mod step;
mod syntax;
mod test_files;
mod usage;

pub use built_in::{
    BUILT_IN, bundle_of, is_interpreter, language_of_program, name_for_icpc_code, starter_of,
};
pub use c_family::{DIAGNOSIS_ENV, SANITIZER_ENV, valgrind};
pub use code::{Code, SourceChoice, is_generated};
pub use crash::{Crash, Suspicion};
pub use custom::Custom;
pub use facts::Bundle;
pub use file_kind::{
    FileKind, is_generated_folder, is_ignored, is_litter, is_paperwork, is_source,
};
pub use file_roles::{is_backup, is_named_like_a_test, is_shelf, is_shelved};
pub use habits::{
    Cause, Clues, Deed, Mishap, Sign, Takes, build_hint, is_absolute, is_same_on_windows,
};
pub use harness::{
    CALL_FILE, Definition, DefinitionKind, FRAMEWORKS, Framework, Harness, Installation, Machine,
    Piece, RUNNER, definitions_in, framework_of, harness_of, lacked_name, names_to_define,
};
pub use highlight::highlight;
pub use imports::{reachable, unimported, wanted_by};
pub use interface::{Argument, Environment, Language, RunNeeds, WarmStart};
pub use missing_import::missing_import;
pub use settings::{LanguageOverride, LanguageSettings};
pub use setup::{LanguageSetup, Languages};
pub use source_names::SourceNames;
pub use step::{
    BuildRequest, DONE, FOLDER, Helper, OUT, PROGRAM, SharedStep, Step, WantedHelper, substitute,
    words,
};
pub use syntax::words_in;
pub use test_files::is_test;
pub use usage::{Survey, Usage, Use};
