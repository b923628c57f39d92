//! What a submission turned out to be.

use crate::files::Files;
use crate::language::{Code, LanguageSetup};
use crate::model::Guess;
use crate::reference::Builtin;
use std::{ffi::OsString, path::PathBuf, sync::Arc};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Student,
    /// A reference, checker, validator or generator: trusted to lie among hidden files.
    Staff,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose<'a> {
    /// To be started.
    Program,
    /// To have its functions called, in this language if one is known.
    Library(Option<&'a str>),
}

#[derive(Debug, Clone)]
pub struct Project {
    pub role: Role,
    pub form: Form,
}

/// Only source is held in memory. The other forms leave nothing to guess, and may be very large.
#[derive(Debug, Clone)]
pub enum Form {
    Source(Box<SourceProject>),
    /// Machine code, a jar or a script with a `#!` line.
    Executable(PathBuf),
    /// Words as typed, with the folder that they were typed in.
    Command {
        argv: Vec<OsString>,
        folder: PathBuf,
    },
    Builtin(&'static Builtin),
}

#[derive(Debug, Clone)]
pub struct SourceProject {
    pub setup: Arc<LanguageSetup>,
    pub code: Code,
    /// The file, if one was named and so came without most of its folder.
    pub taken_alone: Option<PathBuf>,
    /// All that was handed in, as it was written. Empty unless a case runs a script among it.
    pub submitted: Files,
}

impl Project {
    pub fn source(&self) -> Option<&SourceProject> {
        match &self.form {
            Form::Source(source) => Some(source),
            _ => None,
        }
    }

    /// `None` unless its habits were rewritten.
    pub fn as_written(&self) -> Option<Self> {
        let source = self.source()?;
        let source = SourceProject { code: source.code.as_written()?, ..source.clone() };
        Some(Self { role: self.role, form: Form::Source(Box::new(source)) })
    }

    pub fn guesses(&self) -> &[Guess] {
        self.source().map_or(&[], |source| &source.code.guesses)
    }
}
