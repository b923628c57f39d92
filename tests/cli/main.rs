//! Tests that drive the real binaries with real programs.

// Until the commands are wired in.
#![allow(dead_code)]

mod audit;
mod builds;
mod case_folders;
mod class;
mod crashes;
mod game;
mod gradebook;
mod icpc;
mod languages;
mod lms;
mod regrade;
mod languages;
mod settings;
mod shards;

mod check;
mod checkers;
mod expect;
mod limits;
mod machines;
mod sandbox;
mod support;
