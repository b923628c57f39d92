//! Tests that drive the real binaries with real programs.

// Until the commands are wired in.
#![allow(dead_code)]

mod audit;
mod builds;
mod case_folders;
mod crashes;
mod game;
mod icpc;
mod languages;
mod settings;

mod support;
