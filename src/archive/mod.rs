//! Unpacks archives that other people made, within stated limits.
