//! An assignment as it lies on disk: settings, cases, points, ICPC packages.

mod shape;

pub use shape::*;
