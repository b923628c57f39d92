//! A class: LMS downloads, gradebooks, late days and overrides.
