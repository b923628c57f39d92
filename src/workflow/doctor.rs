//! Finds out what this machine can enforce and build.

use super::setup::{Setup, cores};
use crate::build::{Builder, toolchain_status};
use crate::model::{Machine, Result};
use crate::store::cache_folder;
use rustix::process::{Resource, getrlimit};

pub fn examine(Setup { assignment, sandbox, .. }: &Setup) -> Result<Machine> {
    let protection = sandbox.protection();
    let exposed = sandbox.exposed_secrets().filter(|_| protection.layers.separate_user);
    let stack_bytes = getrlimit(Resource::Stack).maximum;
    Ok(Machine {
        protection,
        missing_layers: sandbox.missing_layers().to_vec(),
        guards_signals: sandbox.guards_signals(),
        exposed: exposed.cloned().collect(),
        toolchains: toolchain_status(&Builder::new(sandbox, &assignment.languages)?),
        cores: cores(),
        build_cache: cache_folder(),
        stack_bytes: stack_bytes.filter(|&most| most < assignment.limits.memory_bytes),
    })
}
