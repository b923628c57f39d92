//! A case made ready to run: its input, and its expected output from a file or the reference.

use super::left_files::Wanted;
use crate::assignment::{Case, clean_text};
use crate::compare::session::{self, AnswerLines, Session};
use crate::model::{Error, Limits, MIB, Result};
use crate::store::fingerprint::{Digest, Fingerprint};
use std::{
    borrow::Cow,
    fs::{self, File},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

pub struct Task<'a> {
    pub case: &'a Case,
    input: Option<Vec<u8>>,
    expected: Expected,
    pub(super) expected_bytes: u64,
    /// The expected output of a session, as it is compared.
    pub session: Option<Arc<Session>>,
    /// `None` where standard error is not judged.
    pub stderr: Option<Vec<u8>>,
    /// What a run must leave: (relative name, the file with its content).
    pub files: Vec<(String, PathBuf)>,
    /// Of all the cases that take any prompt.
    pub(super) answer_lines: Arc<AnswerLines>,
    question: OnceLock<Result<blake3::Hash>>,
    answer: OnceLock<Result<blake3::Hash>>,
    standard: OnceLock<Result<blake3::Hash>>,
}

pub(super) enum Expected {
    Held(Vec<u8>),
    Stored,
    /// A large output of the reference, in scratch space.
    Made(PathBuf),
}

impl<'a> Task<'a> {
    /// An input that is in no file, judged by the rules of `case`.
    pub fn new(case: &'a Case, input: Vec<u8>, expected: Vec<u8>) -> Self {
        let session = case.session.as_ref().and_then(|_| Some(session::parse(&expected).ok()?.0));
        let mut answer_lines = AnswerLines::default();
        match &session {
            _ if !case.rules.any_prompts => {}
            Some(session) => answer_lines.add_session(session, case.comparison.mode),
            None => answer_lines.add(&expected, case.comparison.mode),
        }
        let task = Self::of(case, Some(input), expected.len() as u64, Expected::Held(expected));
        Self { session: session.map(Arc::new), answer_lines: answer_lines.into(), ..task }
    }

    pub(super) fn of(
        case: &'a Case,
        input: Option<Vec<u8>>,
        expected_bytes: u64,
        expected: Expected,
    ) -> Self {
        let (session, stderr, files, answer_lines, question, answer, standard) = Default::default();
        Self {
            case,
            input,
            expected,
            expected_bytes,
            session,
            stderr,
            files,
            answer_lines,
            question,
            answer,
            standard,
        }
    }

    /// `None` where no file is judged. A file may be as large as an output.
    pub(super) fn wanted_files(&self, limits: &Limits) -> Option<Wanted> {
        let sizes = self.files.iter().filter_map(|(_, path)| Some(path.metadata().ok()?.len()));
        (!self.files.is_empty()).then(|| Wanted {
            names: self.files.iter().map(|(name, _)| name.clone()).collect(),
            all_written: false,
            most_bytes: limits.output_bytes.max(sizes.max().unwrap_or(0) * 2 + MIB),
        })
    }

    pub fn input(&self) -> Result<Cow<'_, [u8]>> {
        Ok(match &self.input {
            Some(held) => held.into(),
            None => self.case.read_input()?.into(),
        })
    }

    pub fn expected(&self) -> Result<Cow<'_, [u8]>> {
        Ok(match &self.expected {
            Expected::Held(held) => held.into(),
            Expected::Stored => self.case.read_expected()?.into(),
            Expected::Made(path) => {
                fs::read(path).map_err(|it| Error::unreadable(path, it))?.into()
            }
        })
    }

    /// The file of an expected output that is too large to hold.
    pub(super) fn large_expected_file(&self) -> Result<Option<File>> {
        let path = match &self.expected {
            Expected::Held(_) => return Ok(None),
            Expected::Stored => &self.case.expected,
            Expected::Made(path) => path,
        };
        File::open(path).map(Some).map_err(|cause| Error::unreadable(path, cause))
    }

    /// Its input or its expected output, if that is small enough to hold and has a NUL byte.
    pub(super) fn held_file_with_nul(&self) -> Option<&Path> {
        match (&self.input, &self.expected) {
            (Some(input), _) if input.contains(&0) => Some(&self.case.input),
            (_, Expected::Held(it)) if self.case.has_expected && it.contains(&0) => {
                Some(&self.case.expected)
            }
            _ => None,
        }
    }

    /// A hash of all that the program is given.
    pub(super) fn question(&self) -> Result<blake3::Hash> {
        let hash = || {
            let mut digest = Digest::default();
            digest.bytes(blake3::hash(&self.input()?).as_bytes()).bytes(self.case.args.spelled());
            for (source, name) in &self.case.files {
                let unreadable = |cause| Error::unreadable(source, cause);
                let saved = fs::read(source).map_err(unreadable)?;
                digest.bytes(format!("({}, Ok(\"\"))", name.spelled()));
                digest.bytes(blake3::hash(&saved).as_bytes());
                // The settings decide whether such a file is cleaned, so what the run gets counts too.
                if clean_text(saved.clone()) != saved {
                    digest.value(blake3::hash(&self.case.cleaned_file(source)?.unwrap_or(saved)));
                }
                if source.metadata().map_err(unreadable)?.permissions().mode() & 0o111 != 0 {
                    digest.value("executable");
                }
            }
            if let Some(script) = &self.case.script {
                digest.list(["script", &script.whole]);
            }
            if let Some(call) = self.case.call() {
                digest.value((call.id(), self.case.has_own_exit_code));
            }
            if self.case.is_on_terminal() {
                digest.value(("terminal", self.case.rules.any_prompts));
            }
            Ok(digest.finish())
        };
        self.question.get_or_init(hash).clone()
    }

    /// A hash of all that a run is held against, but for the checkers themselves.
    pub(super) fn standard(&self) -> Result<blake3::Hash> {
        let hash = || {
            let (mut digest, case) = (Digest::default(), self.case);
            digest.value(("standard", self.answer()?)).value((case.comparison, case.exit_code));
            digest.value(&case.rules).value(&case.checker_name).value(self.session.is_some());
            digest.value(self.stderr.as_deref().map(blake3::hash)).value(case.has_expected);
            for (name, path) in &self.files {
                let content = fs::read(path).map_err(|cause| Error::unreadable(path, cause))?;
                digest.value((name, blake3::hash(&content)));
            }
            Ok(digest.finish())
        };
        self.standard.get_or_init(hash).clone()
    }

    pub(super) fn answer(&self) -> Result<blake3::Hash> {
        self.answer.get_or_init(|| Ok(blake3::hash(&self.expected()?))).clone()
    }
}
