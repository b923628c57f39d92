//! Tests that drive the real binaries with real programs.

// Until the commands are wired in.
#![allow(dead_code)]

mod audit;
mod builds;
mod case_folders;
mod check;
mod checkers;
mod class;
mod crashes;
mod expect;
mod game;
mod generate;
mod github;
mod gradebook;
mod gradescope;
mod handout;
mod hints;
mod html;
mod hunt;
mod icpc;
mod languages;
mod limits;
mod lms;
mod machines;
mod regrade;
mod sandbox;
mod settings;
mod shards;
mod support;
mod watch;
