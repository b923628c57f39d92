//! Starts a program in its language's quicker way, for as long as that is like a cold start.

use crate::build::Program;
use crate::files::{File, Files};
use crate::language::WarmStart;
use crate::model::{Ending, Result, Run};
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
        let Some(start) = program.warm_start() else { return Ok(None) };
        if !self.sandbox.allows_warm_starts() || self.gone_cold().contains(&program.identity) {
            return Ok(None);
        }
        let run = match start {
            WarmStart::Forked { module, env } => {
                match self.server(program, command, *module, env)? {
                    Some(server) => self.sandbox.run_warm(&server, input, expected)?,
                    None => None,
                }
            }
            WarmStart::Flag(flag) => {
                let mut tuned = command.clone();
                tuned.argv.insert(1, flag.into());
                tuned.limits.early_cutoff = Some(command.limits.cpu_far_from_limit());
                // A stack overflow depends on when the runtime compiles, so a crash is settled cold.
                self.sandbox.run_warm(&tuned, input, expected)?.filter(|(run, _)| {
                    run.ending == Ending::Exited(0)
                        && command.limits.are_far_above(run.cpu, run.wall, run.memory_kib)
                })
            }
        };
        if run.is_none() {
            self.gone_cold().insert(program.identity);
        }
        Ok(run)
    }

    /// The `command` as a fork server, where the sandbox can keep its runs apart.
    fn server(
        &self,
        program: &Program,
        command: &Command,
        module: (&str, &str),
        env: &[(&str, String)],
    ) -> Result<Option<Command>> {
        let variable = program.language.and_then(|it| it.facts().runtime?.module_path_variable);
        let Some(variable) = variable.filter(|_| self.sandbox.can_fork_runs()) else {
            return Ok(None);
        };
        let (mut server, folder) = (command.clone(), self.module_folder(module)?);
        server.streams = Streams::PipesOfFork;
        server.search_first(variable.into(), folder.as_os_str());
        server.readable.push(folder);
        server.env.extend(env.iter().map(|(name, value)| (name.into(), value.into())));
        Ok(Some(server))
    }

    fn module_folder(&self, (name, text): (&str, &str)) -> Result<PathBuf> {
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
