//! Starts a program as a fork of its warm runtime, for as long as that is like a cold start.

use crate::build::Program;
use crate::files::{File, Files};
use crate::language::WarmStart;
use crate::model::{Result, Run};
use crate::sandbox::{Command, Sandbox, Streams};
use blake3::Hash;
use std::{
    collections::HashSet,
    fs,
    path::PathBuf,
    sync::{Mutex, MutexGuard, OnceLock, PoisonError},
};

pub struct WarmStarts<'a> {
    sandbox: &'a Sandbox,
    /// Holds the server's module. Only Python has one.
    module_folder: OnceLock<Result<PathBuf>>,
    /// The programs of which a warm run did not stand. The next would most likely be wasted too.
    gone_cold: Mutex<HashSet<Hash>>,
}

impl<'a> WarmStarts<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Self {
        Self { sandbox, module_folder: OnceLock::new(), gone_cold: Mutex::default() }
    }

    /// Like [`crate::sandbox::Attempt::run_against`]. `None` if `command` must be run cold.
    pub fn run(
        &self,
        program: &Program,
        command: &Command,
        input: &[u8],
        expected: Option<&fs::File>,
    ) -> Result<Option<(Run, bool)>> {
        let runtime = program.language.and_then(|it| it.facts().runtime);
        let (Some(start), Some(variable)) =
            (program.warm_start(), runtime.and_then(|it| it.module_path_variable))
        else {
            return Ok(None);
        };
        if !self.sandbox.can_fork_runs() || self.gone_cold().contains(&program.identity) {
            return Ok(None);
        }
        let (mut server, folder) = (command.clone(), self.module_folder(start)?);
        server.streams = Streams::PipesOfFork;
        server.search_first(variable.into(), folder.as_os_str());
        server.readable.push(folder);
        server.env.extend(start.env.iter().map(|(name, value)| (name.into(), value.into())));
        let run = self.sandbox.run_warm(&server, input, expected)?;
        if run.is_none() {
            self.gone_cold().insert(program.identity);
        }
        Ok(run)
    }

    fn module_folder(&self, WarmStart { module: (name, text), .. }: &WarmStart) -> Result<PathBuf> {
        let write = || {
            let folder = self.sandbox.scratch_dir()?;
            Files::single(name, File::text(text)).write_into(&folder).map(|()| folder)
        };
        self.module_folder.get_or_init(write).clone()
    }

    fn gone_cold(&self) -> MutexGuard<'_, HashSet<Hash>> {
        self.gone_cold.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
