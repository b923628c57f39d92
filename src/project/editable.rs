//! The files of a project that small edits can be made to.

use super::shape::{Form, Project};
use crate::files::{File, Files};
use crate::language::{FileKind, Languages, edits::EditTable};
use crate::model::decode;
use encoding_rs::Encoding;
use std::sync::Arc;

/// A larger file is a table of data or a library, and is left alone.
const LARGEST_BYTES: usize = 100_000;
const MOST_FILES: usize = 50;

pub struct EditableFile {
    /// As its author named it, even if it was renamed for the build.
    pub name: String,
    pub text: String,
    pub table: &'static EditTable,
    pub file: File,
    encoding: &'static Encoding,
}

impl EditableFile {
    /// Those that its author wrote, in a language that has a table of edits.
    pub fn all_of(project: &Project, languages: &Languages) -> Vec<Arc<Self>> {
        let Some(code) = project.source().map(|it| &it.code) else { return Vec::new() };
        let table_of = |name: &str| languages.of_source(&code.files, name)?.language.facts().edits;
        let usual = code.sources.iter().find_map(|it| table_of(it));
        let editable = |(name, file): (&String, &File)| {
            let is_header = FileKind::of(name) == FileKind::Header;
            let table = if is_header { usual } else { table_of(name) }?;
            let is_own = !code.given.contains(name) && file.bytes.len() <= LARGEST_BYTES;
            let decoded = is_own.then(|| decode(&file.bytes, None))?;
            let (name, file) = (code.students_name(name).to_owned(), file.clone());
            let (text, encoding) = (decoded.text.into_owned(), decoded.encoding);
            Some(Arc::new(Self { name, text, table, file, encoding }))
        };
        code.files.by_name.iter().filter_map(editable).take(MOST_FILES).collect()
    }

    /// This file, with another text.
    pub fn with_text(&self, text: &str) -> File {
        File { bytes: (*self.encoding.encode(text).0).into(), ..self.file }
    }

    /// The `project` with `text` wherever it has this file, under whatever name.
    pub fn replaced_in(&self, project: &Project, text: &str) -> Project {
        let (mut project, new) = (project.clone(), self.with_text(text));
        let replace = |files: &mut Files| {
            let own = files.by_name.values_mut().filter(|it| it.bytes == self.file.bytes);
            own.for_each(|file| *file = new.clone());
        };
        if let Form::Source(source) = &mut project.form {
            replace(&mut source.code.files);
            replace(&mut source.submitted);
            source.code.unported = None;
        }
        project
    }
}
