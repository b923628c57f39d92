//! Pure functions on bytes: does an output match, where not, and why.

mod hint;
mod number;
mod outputs;
mod scan;
#[cfg(test)]
mod tests;
mod window;

pub use hint::hint;
pub use outputs::{matches, mismatch};
