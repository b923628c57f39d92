//! Writes examples into a folder as cases, and never over another.

use crate::assignment::{Assignment, Origin};
use crate::model::{Error, Example, Hunt, Result};
use crate::store::draft_beside;
use std::{
    collections::HashSet,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

pub struct CaseWriter {
    folder: PathBuf,
    prefix: &'static str,
    output_extension: &'static str,
    /// An example's expected output is a session, and so its only file.
    pub writes_sessions: bool,
}

impl CaseWriter {
    /// Cases will be named `PREFIX-1`, `PREFIX-2` and so on. Refuses now a folder that cannot
    /// take them, which is better than after a long run, but does not make it.
    pub fn new(folder: &Path, prefix: &'static str, assignment: &Assignment) -> Result<Self> {
        let whole = std::path::absolute(folder).map_err(|cause| Error::in_file(folder, cause))?;
        let nearest =
            whole.ancestors().find_map(|path| path.canonicalize().ok()).unwrap_or_default();
        if !nearest.is_dir() {
            return Err(Error::in_file(&nearest, "is a file; name a folder for the new cases"));
        }
        draft_beside(&nearest.join(prefix))
            .map_err(|cause| Error::in_file(folder, format!("cannot be written: {cause}")))?;
        let in_package = matches!(assignment.origin, Origin::Icpc(_))
            && nearest.starts_with(assignment.root.join("data"));
        let output_extension = if in_package { "ans" } else { "out" };
        Ok(Self { folder: folder.to_owned(), prefix, output_extension, writes_sessions: false })
    }

    /// The path of each one's input. An example that is there already is not written again.
    pub fn put<'e>(&self, examples: impl IntoIterator<Item = &'e Example>) -> Result<Vec<PathBuf>> {
        let names = self.folder.read_dir().into_iter().flatten().flatten().map(|it| it.file_name());
        let stem = |name: std::ffi::OsString| {
            name.to_string_lossy().split('.').next().map(str::to_lowercase)
        };
        let taken: HashSet<String> = names.filter_map(stem).collect();
        let mut stems = (1..).map(|number| format!("{}-{number}", self.prefix));
        let earlier: Vec<String> = stems.clone().take_while(|stem| taken.contains(stem)).collect();
        let mut put = |example: &Example| {
            if let Some(stem) = earlier.iter().find(|stem| self.holds(stem, example)) {
                return Ok(self.first_path(stem));
            }
            let stem = stems.find(|stem| !taken.contains(stem)).unwrap_or_default();
            for (path, content) in self.files(&stem, example) {
                write_new(&path, content).map_err(|cause| Error::unwritable(&path, cause))?;
            }
            Ok(self.first_path(&stem))
        };
        examples.into_iter().map(&mut put).collect()
    }

    /// Writes the proposed cases of a class, or else the counterexample, and notes where.
    pub fn save(&self, hunt: &mut Hunt, is_class: bool) -> Result<()> {
        let found = hunt.submissions.iter_mut().flat_map(|it| &mut it.counterexample);
        let (examples, places): (Vec<_>, Vec<_>) = match is_class {
            true => hunt.proposed_cases.iter_mut().map(|it| (&it.example, &mut it.saved)).unzip(),
            false => found.map(|it| (&it.example, &mut it.saved)).unzip(),
        };
        for (place, path) in places.into_iter().zip(self.put(examples)?) {
            *place = Some(path.display().to_string());
        }
        Ok(())
    }

    fn holds(&self, stem: &str, example: &Example) -> bool {
        self.files(stem, example).all(|(path, content)| {
            fs::metadata(&path).is_ok_and(|it| it.is_file() && it.len() == content.len() as u64)
                && fs::read(&path).is_ok_and(|found| found == content)
        })
    }

    /// The input first: alone it is still a case, but an output alone is an error.
    fn files<'e>(
        &self,
        stem: &str,
        example: &'e Example,
    ) -> impl Iterator<Item = (PathBuf, &'e [u8])> {
        let extension = if self.writes_sessions { "session" } else { self.output_extension };
        let output = example.expected.as_ref().map(|it| (self.path(stem, extension), &it.0[..]));
        let input = (!self.writes_sessions).then(|| (self.path(stem, "in"), &example.input.0[..]));
        input.into_iter().chain(output)
    }

    fn first_path(&self, stem: &str) -> PathBuf {
        self.path(stem, if self.writes_sessions { "session" } else { "in" })
    }

    fn path(&self, stem: &str, extension: &str) -> PathBuf {
        self.folder.join(format!("{stem}.{extension}"))
    }
}

fn write_new(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut draft = draft_beside(path)?;
    draft.write_all(content)?;
    draft.persist_noclobber(path).map(drop).map_err(|failed| failed.error)
}
