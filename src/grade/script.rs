//! Turns the command of a program into that of a case's script, which starts the program itself.

use crate::assignment::Script;
use crate::build::{Builder, Program};
use crate::files::{File, Files, base_name};
use crate::model::{Ending, Error, Limits, Result, Run};
use crate::project::MAX_EXECUTABLE_BYTES;
use crate::sandbox::{Command, Folder, Sandbox, Streams};
use std::{
    collections::HashMap,
    ffi::OsString,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};
use walkdir::WalkDir;

const SHELLS: [&str; 4] = ["/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash", "/bin/sh"];
/// After these, the next word is a command too.
const LEAD_INS: [&str; 9] = ["if", "then", "else", "do", "while", "!", "time", "exec", "{"];
/// These start the command that follows their options.
const WRAPPERS: [&str; 5] = ["timeout", "xargs", "env", "nice", "stdbuf"];
/// Bash's own message, where no redirection in the script can hide it. It takes no line of its own.
const TELL_OF_MISSING: &str = "exec 9>&2; command_not_found_handle() { \
                               echo \"$0: $1: command not found\" >&9; return 127; }; ";

/// The file descriptor that [`TELL_OF_MISSING`] opens.
const REAL_STDERR: u8 = 9;

pub struct Scripts<'a> {
    sandbox: &'a Sandbox,
    builder: Arc<Builder<'a>>,
    /// The file that starts a command of several words.
    starters: Mutex<HashMap<Vec<OsString>, PathBuf>>,
}

impl<'a> Scripts<'a> {
    pub fn new(sandbox: &'a Sandbox, builder: Arc<Builder<'a>>) -> Self {
        Self { sandbox, builder, starters: Mutex::default() }
    }

    /// `command` starts `program`, with no arguments.
    pub fn wrap(
        &self,
        mut command: Command,
        program: &Program,
        script: &Script,
    ) -> Result<Command> {
        // Valgrind's report goes where no redirection in the script can hide it.
        let checker = program.checker_words(command.limits, REAL_STDERR);
        command.argv.splice(..checker.len(), checker.clone());
        let starter = match &command.argv[..] {
            [executable] => executable.into(),
            argv => {
                let starter = self.starter(argv)?;
                command.readable.extend(starter.parent().map(Path::to_owned));
                starter
            }
        };
        if let Folder::Fresh { files } = &mut command.folder {
            files.extend(program.home.folders.iter().flat_map(|folder| contents(folder)));
            // A script may start any program that a Makefile built.
            for (source, _) in files.iter_mut().filter(|it| !checker.is_empty() && is_native(&it.0))
            {
                *source = self.starter(&[&checker[..], &[source.clone().into()]].concat())?;
            }
            let is_absent = |name: &str| files.iter().all(|(_, place)| !place.starts_with(name));
            let is_no_file = |name: &&str| files.iter().all(|(_, place)| place != Path::new(name));
            // Where the script starts the program by its name, nothing else may stand in for it.
            let is_started = |name: &str| {
                script
                    .whole
                    .split(|it: char| it.is_whitespace() || ";|&()<>".contains(it))
                    .any(|word| word.strip_prefix("./") == Some(name))
            };
            let own = program.home.name.as_deref().filter(|it| is_absent(it) || is_started(it));
            let called = called_program(&script.whole).filter(is_no_file);
            for name in own.into_iter().chain(called) {
                files.retain(|(_, place)| !place.starts_with(name));
                files.push((starter.clone(), name.into()));
            }
        }
        command.env.push(("PROGRAM".into(), starter.into()));
        command.argv = shell("-c", &format!("{TELL_OF_MISSING}{}", script.whole), script);
        let tools: Vec<_> = commands(&script.whole).filter(|it| !it.contains('/')).collect();
        self.builder.provide(&mut command, &tools)?;
        Ok(command)
    }

    fn starter(&self, argv: &[OsString]) -> Result<PathBuf> {
        let mut known = self.starters.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(path) = known.get(argv) {
            return Ok(path.clone());
        }
        let words = shlex::bytes::try_join(argv.iter().map(|word| word.as_encoded_bytes()));
        let words =
            words.map_err(|cause| Error::Fault(format!("cannot quote a command: {cause}")))?;
        let text = [b"#!/bin/sh\nexec ", &words[..], b" \"$@\"\n"].concat();
        let folder = self.sandbox.scratch_dir()?;
        Files::single("program", File { bytes: text.into(), executable: true })
            .write_into(&folder)?;
        known.insert(argv.to_vec(), folder.join("program"));
        Ok(folder.join("program"))
    }

    /// A script that the shell cannot read would fail every student.
    pub fn check_syntax(&self, script: &Script, limits: Limits) -> Result<()> {
        let command = Command {
            argv: shell("-nc", &script.text, script),
            env: Vec::new(),
            readable: Vec::new(),
            folder: Folder::Fresh { files: Vec::new() },
            limits,
            stack_bytes: Limits::default().memory_bytes,
            streams: Streams::Pipes,
        };
        let run = self.sandbox.run(&command, b"")?;
        if run.ending == Ending::Exited(0) {
            return Ok(());
        }
        // The shell says `1.run: -c: line 2: syntax error …`.
        let said = String::from_utf8_lossy(&run.stderr);
        let said = said.lines().next().unwrap_or_default();
        let place = said.split_once("line ").and_then(|(_, rest)| rest.split_once(": "));
        let (line, cause) = place.map_or((None, said), |(line, cause)| (line.parse().ok(), cause));
        let line = line.unwrap_or(1).min(script.text.lines().count());
        Err(Error::at_line(&script.path, line, format!("the shell cannot read this: {cause}")))
    }

    /// The tool that the script starts by name, and that this machine lacks.
    pub fn missing_tool(&self, script: &Script, run: &Run) -> Option<String> {
        let said = String::from_utf8_lossy(&run.stderr);
        let is_reported = |name: &&str| {
            let is_wrappers =
                |line: &str| line.split(':').next().is_some_and(|it| WRAPPERS.contains(&it));
            let mut lacks =
                said.lines().filter(|it| it.contains(*name) && it.contains("No such file"));
            said.contains(&format!(": {name}: command not found"))
                || lacks.any(|line| {
                    is_wrappers(line) || name.starts_with('/') && line.contains(": line ")
                })
        };
        let is_tool = |name: &&str| name.starts_with('/') || !name.contains(['/', '$']);
        let mut names = commands(&script.whole).filter(is_tool).filter(is_reported);
        names.find(|name| !self.builder.has_tool(name)).map(str::to_owned)
    }
}

fn shell(flags: &str, text: &str, script: &Script) -> Vec<OsString> {
    let shell = SHELLS.into_iter().find(|it| Path::new(it).exists()).unwrap_or(SHELLS[0]);
    let name = script.path.file_name().unwrap_or_default();
    vec![shell.into(), flags.into(), text.into(), name.into()]
}

/// Its files and its empty folders: (source, relative name).
fn contents(folder: &Path) -> Vec<(PathBuf, PathBuf)> {
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().flatten();
    let is_leaf =
        |path: &PathBuf| path.read_dir().map_or(true, |mut inside| inside.next().is_none());
    let leaves = entries.map(walkdir::DirEntry::into_path).filter(is_leaf);
    leaves.filter_map(|path| Some((path.clone(), path.strip_prefix(folder).ok()?.into()))).collect()
}

/// The first word of each of its commands.
fn commands(script: &str) -> impl Iterator<Item = &str> {
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    let is_lead_in = |word: &&str| {
        let is_option = word.starts_with(|it: char| it == '-' || it.is_ascii_digit());
        LEAD_INS.contains(word) || WRAPPERS.contains(word) || word.contains('=') || is_option
    };
    let simple = lines.flat_map(|line| line.split(['|', ';', '&', '(', ')', '`']));
    simple.filter_map(move |command| command.split_whitespace().find(|word| !is_lead_in(word)))
}

/// The `wcat` of a script whose only command of that kind is `./wcat`, and that does not make it.
/// So a student's file may have any name.
fn called_program(script: &str) -> Option<&str> {
    let mut called = commands(script).filter_map(|word| word.strip_prefix("./"));
    let name = called.next().filter(|name| base_name(name) == *name && !name.is_empty())?;
    let is_made = script.split_whitespace().any(|word| word == name);
    let is_plain = !name.contains('.') || name == "a.out";
    (is_plain && !is_made && called.all(|other| other == name)).then_some(name)
}

fn is_native(path: &Path) -> bool {
    let file = File::read(path, MAX_EXECUTABLE_BYTES).ok().flatten();
    file.is_some_and(|it| it.executable && it.is_native())
}
