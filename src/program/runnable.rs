//! A program that is ready to run, and what it can say about its own failures.

use super::{
    crash,
    files::base_name,
    language::{DIAGNOSIS_ENV, Family},
    launch::Launch,
    warning,
};
use crate::{
    model::{BuildReport, Hint, Limits},
    reference::Builtin,
    sandbox::{Command, Folder},
};
use blake3::Hash;
use memchr::memmem;
use std::{collections::BTreeMap, ffi::OsString, path::PathBuf, sync::Arc};

#[derive(Debug, Clone)]
pub struct Program(Arc<Parts>);

#[derive(Debug, Clone)]
pub(super) struct Parts {
    pub launch: Launch,
    pub identity: Hash,
    pub report: BuildReport,
    pub names: Names,
    pub family: Family,
    pub time_factor: f64,
    pub can_sanitize: bool,
    pub sanitized: bool,
    pub is_for_diagnosis: bool,
    pub builtin: Option<&'static Builtin>,
}

impl Parts {
    pub fn new(launch: Launch, identity: Hash, language: &str) -> Self {
        Self {
            launch,
            identity,
            report: BuildReport { language: language.into(), ..BuildReport::default() },
            names: Names::default(),
            family: Family::Other,
            time_factor: 1.0,
            can_sanitize: false,
            sanitized: false,
            is_for_diagnosis: false,
            builtin: None,
        }
    }
}

impl From<Parts> for Program {
    fn from(parts: Parts) -> Self {
        Self(Arc::new(parts))
    }
}

impl Program {
    pub fn command(&self, args: &[OsString], limits: Limits) -> Command {
        let launch = &self.0.launch;
        let command =
            launch.command(args, limits, Folder::Fresh { files: launch.supplied.clone() });
        // The sanitizer names the line only if the stack ends before the memory does.
        let share = if self.0.is_for_diagnosis { 4 } else { 1 };
        Command { stack_bytes: limits.memory_bytes / share, ..command }
    }

    /// A sanitized program, set to find where the ordinary one crashed.
    pub fn for_diagnosis(&self) -> Self {
        let identity = blake3::keyed_hash(self.0.identity.as_bytes(), b"diagnosis");
        let mut parts = Parts { identity, is_for_diagnosis: true, ..Parts::clone(&self.0) };
        parts.launch.set_env(DIAGNOSIS_ENV);
        parts.into()
    }

    pub fn is_native(&self) -> bool {
        matches!(self.0.family, Family::C | Family::Make)
    }

    pub fn time_factor(&self) -> f64 {
        self.0.time_factor
    }

    /// A built-in has no `command`: it is called.
    pub fn builtin(&self) -> Option<&'static Builtin> {
        self.0.builtin
    }

    /// Covers all that could change its behaviour, and nothing that depends on where it lies.
    pub fn identity(&self) -> Hash {
        self.0.identity
    }

    pub fn report(&self) -> &BuildReport {
        &self.0.report
    }

    pub fn is_sanitized(&self) -> bool {
        self.0.sanitized
    }

    /// Whether a [`super::Role::Sanitized`] build would differ from an ordinary one.
    pub fn can_sanitize(&self) -> bool {
        self.0.can_sanitize
    }

    /// The cause of a crash and the student's own line, from standard error, tidied or not.
    pub fn explain(&self, stderr: &[u8]) -> Option<Hint> {
        let stderr = self.tidy(stderr);
        let (at, cause) =
            crash::explain(&String::from_utf8_lossy(&stderr), self.0.family, &self.0.names)?;
        // A sanitized rerun will find the line as well.
        if at.is_none() && self.0.can_sanitize && !self.0.sanitized {
            return None;
        }
        let text = format!("{} {cause}", at.as_deref().unwrap_or("the program"));
        Some(Hint { kind: "crash".into(), text })
    }

    /// Whether a program that failed was refused memory by its runtime.
    pub fn ran_out_of_memory(&self, stderr: &[u8]) -> bool {
        crash::ran_out_of_memory(&String::from_utf8_lossy(stderr))
    }

    /// The compiler's warning that most likely explains a failure.
    pub fn telling_warning(&self) -> Option<Hint> {
        let messages = &self.0.report.messages.as_ref()?.text.0;
        let text = warning::most_telling(&String::from_utf8_lossy(messages), &self.0.names)?;
        Some(Hint { kind: "compiler_warning".into(), text })
    }

    /// With the student's own file names in place of ours.
    pub fn tidy(&self, stderr: &[u8]) -> Vec<u8> {
        self.0.names.tidy(stderr)
    }
}

/// What the student calls the files that we staged.
#[derive(Debug, Clone, Default)]
pub(super) struct Names {
    /// Where they are staged, deepest first.
    pub folders: Vec<PathBuf>,
    pub sources: Vec<String>,
    /// From the staged name to the student's.
    pub renamed: BTreeMap<String, String>,
    /// Whether a file was taken without those beside it.
    pub is_alone: bool,
}

impl Names {
    pub fn tidy(&self, text: &[u8]) -> Vec<u8> {
        let mut text = text.to_vec();
        for folder in self.folders.iter().map(|it| it.display()) {
            text = replace(&text, &format!("file://{folder}/"), "");
            text = replace(&text, &format!("{folder}/"), "");
            text = replace(&text, &folder.to_string(), ".");
        }
        for (staged, own) in &self.renamed {
            let (staged, own) = (format!("{}:", base_name(staged)), format!("{}:", base_name(own)));
            text = replace_names(&text, &staged, &own);
        }
        text
    }

    /// The student's file that a tidied report means by `path`, if it is one of theirs.
    pub fn own(&self, path: &str) -> Option<&str> {
        if ["/usr/", "/lib", "/rustc/", "../", "node:"].iter().any(|it| path.starts_with(it)) {
            return None;
        }
        // A shell's command starts the copies in its working folder.
        let in_work = path.rsplit_once("/work/").filter(|_| path.starts_with('/'));
        let path = in_work.map_or(path, |it| it.1).trim_start_matches("./");
        let both = || self.sources.iter().map(|it| (it, self.renamed.get(it).unwrap_or(it)));
        let ends = |name: &str| name.strip_suffix(path).is_some_and(|it| it.ends_with('/'));
        let exact = both().find(|(staged, shown)| *shown == path || *staged == path);
        exact.or_else(|| both().find(|(_, shown)| ends(shown))).map(|(_, shown)| shown.as_str())
    }
}

fn replace(text: &[u8], from: &str, to: &str) -> Vec<u8> {
    replace_where(text, from, to, |_| true)
}

/// Only whole names, so that `Main.java` is not found again in `lee_Main.java`.
fn replace_names(text: &[u8], from: &str, to: &str) -> Vec<u8> {
    let starts_name = |before: &[u8]| before.last().is_none_or(|it| b"\n\t (/".contains(it));
    replace_where(text, from, to, |at| {
        let (before, through) = (&text[..at], &text[..at + from.len()]);
        starts_name(before) && !through.ends_with(to.as_bytes())
    })
}

fn replace_where(text: &[u8], from: &str, to: &str, wanted: impl Fn(usize) -> bool) -> Vec<u8> {
    let mut result = Vec::with_capacity(text.len());
    let mut done = 0;
    for at in memmem::find_iter(text, from).filter(|at| wanted(*at)) {
        result.extend(&text[done..at]);
        result.extend(to.as_bytes());
        done = at + from.len();
    }
    result.extend(&text[done..]);
    result
}
