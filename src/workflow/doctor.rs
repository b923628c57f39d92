//! Finds out what this machine can enforce and build.

use super::setup::{Setup, cores};
use crate::build::{Builder, framework_status, toolchain_status};
use crate::model::{Machine, Result};
use crate::sandbox::fair_stack_limit;
use crate::store::cache_folder;

pub fn examine(Setup { assignment, sandbox, .. }: &Setup) -> Result<Machine> {
    let protection = sandbox.protection();
    let exposed = sandbox.exposed_secrets().filter(|_| protection.layers.separate_user);
    let builder = Builder::new(sandbox, &assignment.languages)?;
    Ok(Machine {
        protection,
        missing_layers: sandbox.missing_layers().to_vec(),
        guards_signals: sandbox.guards_signals(),
        exposed: exposed.cloned().collect(),
        toolchains: toolchain_status(&builder),
        frameworks: framework_status(&builder),
        cores: cores(),
        build_cache: cache_folder(),
        shortages: sandbox.shortages(assignment.limits),
        stack_bytes: fair_stack_limit().filter(|&most| most < assignment.limits.memory_bytes),
    })
}
