//! The process that runs a program for a case: its arguments, its files, its script and its terminal.

use super::{
    script::Scripts,
    working_files::{Alias, aliases, case_files, settle_clashes},
};
use crate::assignment::Case;
use crate::build::{Builder, Program};
use crate::files::{File, Files, joined};
use crate::language::{BUILT_IN, CALL_FILE, Piece};
use crate::model::{CompareMode, Error, Limits, Result};
use crate::sandbox::{Command, Folder, Sandbox, Streams};
use std::{
    collections::HashMap,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

/// The first argument that makes the binary act as one of its built-in programs.
pub const BUILTIN_ARGUMENT: &str = "__builtin";

pub struct Commands<'a> {
    sandbox: &'a Sandbox,
    pub scripts: Scripts<'a>,
    /// Holds what runtimes load on a terminal.
    terminal_modules: OnceLock<Result<PathBuf>>,
    working_files: Mutex<HashMap<(PathBuf, bool), PathBuf>>,
    /// By the call's name.
    call_files: Mutex<HashMap<String, PathBuf>>,
}

impl<'a> Commands<'a> {
    pub fn new(sandbox: &'a Sandbox, builder: Arc<Builder<'a>>) -> Self {
        let (terminal_modules, working_files, call_files) = Default::default();
        let scripts = Scripts::new(sandbox, builder);
        Self { sandbox, scripts, terminal_modules, working_files, call_files }
    }

    /// The process that a case starts: `program`, or else the case's script. `awaited` are the files
    /// that it must leave.
    pub fn of_case(
        &self,
        program: &Program,
        case: &Case,
        awaited: &[String],
        limits: Limits,
    ) -> Result<Command> {
        let mut command = self.of_program(program, &[], None, limits)?;
        if let Some(script) = &case.script {
            command = self.scripts.wrap(command, program, script)?;
        }
        if let Some(call) = case.call() {
            self.add_call(&mut command, program, call)?;
        }
        command.argv.extend(case.args.iter().map(OsString::from));
        if let Folder::Fresh { files } = &mut command.folder {
            // A file from an earlier run at home must neither pass for this one's nor get in its way.
            let is_awaited = |name: &Path| awaited.iter().any(|it| Path::new(it) == name);
            let is_given = |name: &Path| program.home.given.contains(&*name.to_string_lossy());
            files.retain(|(_, name)| !is_awaited(name) || is_given(name));
        }
        self.add_case_files(&mut command, program, case, awaited)?;
        if case.is_on_terminal() {
            self.put_on_terminal(&mut command)?;
        }
        Ok(command)
    }

    /// A compiled program has its calls inside.
    fn add_call(&self, command: &mut Command, program: &Program, call: &Piece) -> Result<()> {
        command.argv.push(call.id().into());
        let is_interpreted = program.language.is_some_and(|it| it.facts().is_interpreted);
        if let (true, Folder::Fresh { files }) = (is_interpreted, &mut command.folder) {
            let mut known = self.call_files.lock().unwrap_or_else(PoisonError::into_inner);
            if !known.contains_key(&call.name) {
                let path = self.sandbox.private_dir()?.join(CALL_FILE);
                fs::write(&path, &call.text).map_err(|cause| Error::unwritable(&path, cause))?;
                known.insert(call.name.clone(), path);
            }
            files.extend(known.get(&call.name).map(|path| (path.clone(), CALL_FILE.into())));
        }
        Ok(())
    }

    /// Every runtime's module is there, since a script or a typed command may start any of them.
    fn put_on_terminal(&self, command: &mut Command) -> Result<()> {
        let runtimes = || BUILT_IN.iter().filter_map(|language| language.facts().runtime);
        let modules =
            || runtimes().filter_map(|it| it.terminal_module.zip(it.module_path_variable));
        let write = || {
            let folder = self.sandbox.scratch_dir()?;
            for ((name, text), _) in modules() {
                Files::single(name, File::text(text)).write_into(&folder)?;
            }
            Ok(folder)
        };
        let folder = self.terminal_modules.get_or_init(write).clone()?;
        modules()
            .for_each(|(_, variable)| command.search_last(variable.into(), folder.as_os_str()));
        command.readable.push(folder);
        command.streams = Streams::Terminal;
        Ok(())
    }

    /// The process that runs `program`, with the files of `case` in its folder.
    pub fn of_program(
        &self,
        program: &Program,
        args: &[String],
        case: Option<&Case>,
        limits: Limits,
    ) -> Result<Command> {
        let args: Vec<OsString> = args.iter().map(OsString::from).collect();
        let mut command = match program.builtin {
            None => program.command(&args, limits),
            Some(builtin) => {
                let binary = std::env::current_exe().map_err(|cause| {
                    Error::Fault(format!("cannot find casemark's own file: {cause}"))
                })?;
                let binary = self.sandbox.reach(&binary)?;
                let start = [binary.clone().into(), BUILTIN_ARGUMENT.into(), builtin.name.into()];
                Command {
                    argv: start.into_iter().chain(args).collect(),
                    env: Vec::new(),
                    readable: vec![binary],
                    folder: Folder::Fresh { files: Vec::new() },
                    limits,
                    stack_bytes: limits.memory_bytes,
                    streams: Streams::Pipes,
                }
            }
        };
        case.iter().try_for_each(|case| self.add_case_files(&mut command, program, case, &[]))?;
        Ok(command)
    }

    fn add_case_files(
        &self,
        command: &mut Command,
        program: &Program,
        case: &Case,
        awaited: &[String],
    ) -> Result<()> {
        if let Folder::Fresh { files } = &mut command.folder {
            files.retain(|(_, name)| case.files.iter().all(|(_, given)| given != name));
            for (source, name) in &case.files {
                files.push((self.working_file(case, source)?, name.clone()));
            }
            for Alias { spelled, real } in aliases(program, case) {
                let source = files.iter().find(|(_, name)| name == real).map(|it| it.0.clone());
                // The case's own file may be given to be changed, but never one that was handed in.
                let is_allowed = case_files(case).contains(&real)
                    || joined("", spelled).is_none_or(|place| !awaited.contains(&place));
                files.extend(source.filter(|_| is_allowed).map(|source| (source, spelled.into())));
            }
            if !case.files.is_empty() || case.script.is_some() {
                settle_clashes(files);
            }
        }
        Ok(())
    }

    /// Where runs get one of a case's files from: the file itself, or a clean copy.
    fn working_file(&self, case: &Case, source: &Path) -> Result<PathBuf> {
        let mut known = self.working_files.lock().unwrap_or_else(PoisonError::into_inner);
        // Groups that compare in different ways may share a file, and clean it differently.
        let key = (source.to_owned(), case.comparison.mode == CompareMode::Exact);
        if let Some(path) = known.get(&key) {
            return Ok(path.clone());
        }
        let mut path = source.canonicalize().map_err(|cause| Error::unreadable(source, cause))?;
        if let Some(text) = case.cleaned_file(&path)? {
            let copy = self.sandbox.private_dir()?.join("file");
            fs::write(&copy, text)
                .and_then(|()| fs::set_permissions(&copy, path.metadata()?.permissions()))
                .map_err(|cause| Error::unwritable(&copy, cause))?;
            path = copy;
        }
        known.insert(key, path.clone());
        Ok(path)
    }
}
