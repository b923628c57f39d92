//! Pure functions on bytes: does an output match, and where not.

mod number;
mod outputs;
mod scan;
#[cfg(test)]
mod tests;
mod window;

pub use number::is_space;
pub use outputs::{matches, mismatch};
pub use scan::Rules;
