//! Finds an input that breaks a program, and shrinks it.
//!
//! Inputs form a sequence that depends on the seed alone, and of several tried at once the first
//! in order counts. So neither the job count nor the machine's speed changes what is found.

mod budget;
mod class;
mod cover;
mod edits;
mod fresh;
mod hunter;
mod save;
mod scan;
mod search;
mod sequence;
mod shrink;
mod supply;

pub use budget::Budget;
pub use fresh::fresh_examples;
pub use hunter::Hunter;
pub use save::Shelf;
pub use sequence::Sequence;
pub use supply::Supply;
