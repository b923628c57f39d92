//! What this machine can enforce and build.

use super::protection::Protection;
use std::path::PathBuf;

/// What this machine has for one language.
#[derive(Debug, Clone)]
pub struct ToolchainStatus {
    pub language: String,
    /// Its path and version, or else what is wrong and what to install.
    pub found: Result<(PathBuf, String), String>,
}

pub struct Machine {
    pub protection: Protection,
    /// Each layer of the sandbox that is off, with the reason.
    pub missing_layers: Vec<(&'static str, String)>,
    /// Without namespaces or a separate user, a run still cannot signal other processes.
    pub guards_signals: bool,
    /// What must be closed to other users for the answers to be hidden.
    pub exposed: Vec<PathBuf>,
    pub toolchains: Vec<ToolchainStatus>,
    /// Each test framework, under `language`, with the place where it was found.
    pub frameworks: Vec<ToolchainStatus>,
    pub cores: usize,
    pub build_cache: Option<PathBuf>,
    /// What it lacks of what a run is promised, each with what to do.
    pub shortages: Vec<String>,
    /// The account's hard limit, where that is below the memory limit.
    pub stack_bytes: Option<u64>,
}
