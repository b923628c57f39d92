//! Tests that drive the real binaries with real programs.

// Until the commands are wired in.
#![allow(dead_code)]

mod builds;
mod crashes;
mod languages;
mod game;

mod support;
