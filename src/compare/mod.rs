//! Pure functions on bytes: does an output match, where not, and why.
