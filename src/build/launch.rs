//! A command line that lacks only its limits.

use super::toolchain::{Access, Tool, Tools};
use crate::{
    language::WarmStart,
    model::{Limits, MIB, Result},
    sandbox::{Command, Folder, Streams, fair_stack_limit},
};
use std::{
    collections::BTreeMap,
    ffi::OsString,
    path::{Path, PathBuf},
};

const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

#[derive(Debug, Clone)]
enum Word {
    Fixed(OsString),
    /// Has placeholders that follow from the memory limit.
    Sized(String),
}

#[derive(Debug, Clone, Default)]
pub struct Launch {
    words: Vec<Word>,
    env: BTreeMap<&'static str, Word>,
    pub readable: Vec<PathBuf>,
    /// Copied into each run's working folder: (source, relative name).
    pub supplied: Vec<(PathBuf, PathBuf)>,
    /// The identity of every tool that it uses.
    pub tools: Vec<String>,
    pub warm_start: Option<WarmStart>,
}

impl Launch {
    pub fn push(&mut self, word: impl Into<OsString>) {
        self.words.push(Word::Fixed(word.into()));
    }

    /// A word from a language's declaration, never from a student.
    pub fn push_template(&mut self, word: &str) {
        self.words.push(template(word));
    }

    pub fn set_env(&mut self, pairs: &[(&'static str, &str)]) {
        self.env.extend(pairs.iter().map(|(name, value)| (*name, template(value))));
    }

    /// Unlike [`Launch::set_env`], takes the value as it is.
    pub fn set_variable(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.env.insert(name, Word::Fixed(value.into()));
    }

    /// Puts `folder` first in a search path such as `PATH`.
    pub fn search_first(&mut self, variable: &'static str, folder: &Path) {
        let mut value = OsString::from(folder);
        match self.env.get(variable) {
            Some(Word::Fixed(rest)) => value.extend([":".as_ref(), rest.as_os_str()]),
            _ if variable == "PATH" => value.push(format!(":{SYSTEM_PATH}")),
            _ => {}
        }
        self.env.insert(variable, Word::Fixed(value));
    }

    /// Makes the tool usable, by path or by name, and says where it is.
    pub fn provide(&mut self, tools: &Tools, tool: &Tool) -> Result<PathBuf> {
        let Access { path, readable, search } = tools.access(tool)?;
        if !self.tools.contains(&tool.identity) {
            self.tools.push(tool.identity.clone());
            if let Some(folder) = path.parent().filter(|it| !it.ends_with("usr/bin")) {
                self.search_first("PATH", folder);
            }
            for (variable, folder) in search {
                self.search_first(variable, &folder);
            }
            self.readable.extend(readable);
        }
        Ok(path)
    }

    pub fn command(&self, args: &[OsString], limits: Limits, folder: Folder) -> Command {
        let fill = |word: &Word| match word {
            Word::Fixed(word) => word.clone(),
            Word::Sized(word) => {
                let fill =
                    |word: String, (name, size): (&str, u64)| word.replace(name, &size.to_string());
                sizes(limits).into_iter().fold(word.clone(), fill).into()
            }
        };
        Command {
            argv: self.words.iter().map(fill).chain(args.iter().cloned()).collect(),
            env: self.env.iter().map(|(name, value)| (name.into(), fill(value))).collect(),
            readable: self.readable.clone(),
            folder,
            limits,
            stack_bytes: limits.memory_bytes,
            streams: Streams::Pipes,
        }
    }
}

fn template(word: &str) -> Word {
    if word.contains("_mib}") || word.contains("_kib}") {
        Word::Sized(word.to_owned())
    } else {
        Word::Fixed(word.into())
    }
}

/// A collector fills whatever heap it is given, so the heap must leave room for the runtime.
fn sizes(limits: Limits) -> [(&'static str, u64); 5] {
    let memory = limits.memory_bytes / MIB;
    let heap = (memory - memory / 32).saturating_sub(48).max(memory / 3).clamp(8, 16 << 10);
    let most_stack = fair_stack_limit().map_or(u64::MAX, |bytes| bytes / 4 * 3 / 1024);
    [
        ("{memory_mib}", memory),
        ("{heap_mib}", heap),
        // A heap that grows with the live data leaves the rest of the limit to the stack.
        ("{first_heap_mib}", heap / 3),
        ("{young_mib}", (heap / 10).clamp(2, 128)),
        ("{stack_kib}", (memory / 8 * 3 * 1024).clamp(1024, 512 * 1024).min(most_stack)),
    ]
}
