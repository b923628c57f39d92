//! Finds an input that breaks a program, and shrinks it.
//!
//! Inputs form a sequence that depends on the seed alone, and of several tried at once the first
//! in order counts. So neither the job count nor the machine's speed changes what is found.

mod budget;
mod case_writer;
mod class;
mod cover;
mod download;
mod edits;
mod first_hit;
mod fresh;
mod hunter;
mod model_case;
mod one_program;
mod search;
mod sequence;
mod shrink;
mod supply;
mod tell_apart;

pub use budget::Budget;
pub use case_writer::CaseWriter;
pub use class::hunt_class;
pub use download::submissions_in;
pub use fresh::fresh_examples;
pub use hunter::Hunter;
pub use one_program::{Tryout, hunt, try_out};
pub use sequence::Sequence;
pub use supply::InputSupply;
pub use tell_apart::tell_apart;
