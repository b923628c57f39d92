//! A case made ready to run: its input, and its expected output from a file or the reference.

use super::{Grader, outcome::size};
use crate::assignment::{Case, Judge, Suite};
use crate::model::{Error, MIB, Result};
use std::{
    borrow::Cow,
    fs::{self, File},
    path::{Path, PathBuf},
    sync::{
        OnceLock, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

/// A larger file is read when it is needed, and so is every file once the total is reached.
const LARGEST_HELD: u64 = MIB;
const TOTAL_HELD: u64 = 24 * MIB;

pub struct Task<'a> {
    pub case: &'a Case,
    input: Option<Vec<u8>>,
    expected: Expected,
    pub(super) expected_bytes: u64,
    question: OnceLock<Result<blake3::Hash>>,
    answer: OnceLock<Result<blake3::Hash>>,
}

enum Expected {
    Held(Vec<u8>),
    Stored,
    /// A large output of the reference, in scratch space.
    Made(PathBuf),
}

impl<'a> Task<'a> {
    /// An input that is in no file, judged by the rules of `case`.
    pub fn new(case: &'a Case, input: Vec<u8>, expected: Vec<u8>) -> Self {
        Self::of(case, Some(input), expected.len() as u64, Expected::Held(expected))
    }

    fn of(case: &'a Case, input: Option<Vec<u8>>, expected_bytes: u64, expected: Expected) -> Self {
        let (question, answer) = Default::default();
        Self { case, input, expected, expected_bytes, question, answer }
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
    pub(super) fn forecast(&self) -> Result<Option<File>> {
        let path = match &self.expected {
            Expected::Held(_) => return Ok(None),
            Expected::Stored => &self.case.expected,
            Expected::Made(path) => path,
        };
        File::open(path).map(Some).map_err(|cause| Error::unreadable(path, cause))
    }

    /// A hash of all that the program is given.
    pub(super) fn question(&self) -> Result<blake3::Hash> {
        let hash = || {
            let mut hasher = blake3::Hasher::new();
            hasher.update(blake3::hash(&self.input()?).as_bytes());
            hasher.update(format!("{:?}", self.case.args).as_bytes());
            for (source, name) in &self.case.files {
                for entry in walkdir::WalkDir::new(source).sort_by_file_name() {
                    let entry = entry.map_err(|cause| Error::unreadable(source, cause))?;
                    let content = fs::read(entry.path()).unwrap_or_default();
                    hasher.update(
                        format!("{:?}", (name, entry.path().strip_prefix(source))).as_bytes(),
                    );
                    hasher.update(blake3::hash(&content).as_bytes());
                }
            }
            Ok(hasher.finalize())
        };
        self.question.get_or_init(hash).clone()
    }

    pub(super) fn answer(&self) -> Result<blake3::Hash> {
        self.answer.get_or_init(|| Ok(blake3::hash(&self.expected()?))).clone()
    }
}

impl Grader<'_> {
    /// Whatever is wrong with the cases shows here, before anyone is graded.
    pub fn tasks<'s>(&self, suite: &'s Suite) -> Result<Vec<Task<'s>>> {
        let held = AtomicU64::new(0);
        let may_hold = |bytes: u64| {
            bytes <= LARGEST_HELD && held.fetch_add(bytes, Ordering::Relaxed) < TOTAL_HELD
        };
        let cases: Vec<&Case> = suite.cases.iter().collect();
        self.stage("Reading cases", &cases, |case| self.task(case, &may_hold)).into_iter().collect()
    }

    /// Where runs get one of a case's files from: the file itself, or a clean copy.
    pub(super) fn working_file(&self, case: &Case, source: &Path) -> Result<PathBuf> {
        let mut known = self.working_files.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(path) = known.get(source) {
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
        known.insert(source.to_owned(), path.clone());
        Ok(path)
    }

    fn task<'s>(&self, case: &'s Case, may_hold: &impl Fn(u64) -> bool) -> Result<Task<'s>> {
        let input = may_hold(length(&case.input)?).then(|| case.read_input()).transpose()?;
        let (bytes, expected) = if case.has_expected {
            match length(&case.expected)? {
                bytes if may_hold(bytes) => (bytes, Expected::Held(case.read_expected()?)),
                bytes => (bytes, Expected::Stored),
            }
        } else if self.interactor.is_some()
            || (self.assignment.reference.is_none() && !self.checkers.is_empty())
        {
            (0, Expected::Held(Vec::new()))
        } else {
            let output = self.solve(&case.read_input()?, Some(case))?.map_err(|refusal| {
                Error::in_file(
                    &case.input,
                    format!("has no expected output, and the reference {refusal}"),
                )
            })?;
            let bytes = output.stdout.len() as u64;
            if may_hold(bytes) {
                (bytes, Expected::Held(output.stdout))
            } else {
                let path = self.sandbox.private_dir()?.join("expected");
                fs::write(&path, output.stdout).map_err(|cause| Error::unwritable(&path, cause))?;
                (bytes, Expected::Made(path))
            }
        };
        let task = Task::of(case, input, bytes, expected);
        let limit = self.limits.output_bytes;
        if self.assignment.output_limit_stated
            && matches!(self.assignment.judge, Judge::Compare)
            && bytes > limit
            && task.expected()?.trim_ascii_end().len() as u64 > limit
        {
            let cause = format!(
                "is larger than the output limit of {}, so no program could pass; raise the limit",
                size(limit)
            );
            return Err(Error::in_file(&case.expected, cause));
        }
        Ok(task)
    }
}

fn length(path: &Path) -> Result<u64> {
    Ok(fs::metadata(path).map_err(|cause| Error::unreadable(path, cause))?.len())
}
