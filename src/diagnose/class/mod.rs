//! Puts a class's zeros, faults and remarks before the staff, grouped by cause.

mod cause;
mod concerns;
mod loss;

pub use concerns::add_concerns;
