//! What a file is, by its name. The languages supply their own names; the rest stand here.

use super::{built_in::BUILT_IN, facts::Facts};
use crate::files::{base_name, extension};
use std::{path::Path, sync::LazyLock};

/// Source in languages that an assignment may declare, and that courses keep beside their cases.
const OTHER_SOURCE: &str = "ts sh rb pl hs ml kt cs php scala swift lua bat ps1";
const PRODUCTS: &str = "exe dll so dylib";
const DOCUMENTS: &str = "md pdf doc docx odt rtf tex html rst png jpg jpeg gif svg xlsx pptx";
const ARCHIVES: &str = "zip kpp tar tgz gz rar 7z bz2 tbz tbz2 xz txz zst";
const TOOL_FILES: &str = "jar toml yaml yml lock cmake iml log bak orig swp tmp desc";

/// See [`Facts::litter`].
const LITTER: &str = "__MACOSX .DS_Store Thumbs.db desktop.ini .git .hg .svn .idea .vs .vscode \
                      .settings .history ._* .#* ~$* .~lock.* .nfs* *~ *.swp";
/// Kept in a submission's copy, but never part of a program or of the cases.
const PASSED_OVER: &str = ".* #*# nbproject tempCodeRunnerFile.* $RECYCLE.BIN";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Source,
    Header,
    /// It tells a toolchain how to treat the source, as a Makefile does.
    ProjectFile,
    /// What a build made.
    Product,
    Document,
    /// Also in a format that cannot be opened.
    Archive,
    /// Settings, logs and spare copies.
    ToolFile,
    /// Anything else: it may be a case, or something that a program reads.
    Data,
}

/// One list from every language, and our own.
fn everyones(own: &'static str, list: fn(&Facts) -> &'static str) -> Vec<&'static str> {
    let lists = BUILT_IN.iter().map(|language| list(language.facts())).chain([own]);
    lists.flat_map(str::split_whitespace).collect()
}

impl FileKind {
    pub fn of(path: &str) -> Self {
        static BY_EXTENSION: LazyLock<[(Vec<&str>, FileKind); 6]> = LazyLock::new(|| {
            [
                (everyones(OTHER_SOURCE, |it| it.extensions), FileKind::Source),
                (everyones("", |it| it.header_extensions), FileKind::Header),
                (everyones(PRODUCTS, |it| it.product_extensions), FileKind::Product),
                (everyones(DOCUMENTS, |_| ""), FileKind::Document),
                (everyones(ARCHIVES, |_| ""), FileKind::Archive),
                (everyones(TOOL_FILES, |_| ""), FileKind::ToolFile),
            ]
        });
        static PROJECT_FILES: LazyLock<Vec<&str>> =
            LazyLock::new(|| everyones("", |it| it.project_files));
        if PROJECT_FILES.iter().any(|pattern| fits(pattern, base_name(path))) {
            return Self::ProjectFile;
        }
        let extension = extension(path);
        let found = BY_EXTENSION.iter().find(|(list, _)| list.contains(&&*extension));
        found.map_or(Self::Data, |(_, kind)| *kind)
    }
}

/// Source text, or a file that tells a toolchain how to treat it.
pub fn is_source(path: &str) -> bool {
    matches!(FileKind::of(path), FileKind::Source | FileKind::Header | FileKind::ProjectFile)
}

/// What is written for people: a report, a picture, a read-me file.
pub fn is_paperwork(path: &str) -> bool {
    let name = base_name(path).to_lowercase();
    FileKind::of(path) == FileKind::Document
        || ["readme", "license"].iter().any(|it| name.starts_with(it)) && !is_source(path)
}

/// Whether a file or folder of this name is left by a system, an editor or a build.
pub fn is_litter(name: &str) -> bool {
    static ALL: LazyLock<Vec<&str>> = LazyLock::new(|| everyones(LITTER, |it| it.litter));
    ALL.iter().any(|pattern| fits(pattern, name))
}

/// Litter, and whatever else is never part of a program or of the cases.
pub fn is_ignored(name: &str) -> bool {
    is_litter(name) || PASSED_OVER.split(' ').any(|pattern| fits(pattern, name))
}

/// Whether a tool made this folder for itself, whatever it is called.
pub fn is_generated_folder(folder: &Path) -> bool {
    everyones("", |it| it.generated_folder_marks).iter().any(|mark| folder.join(mark).exists())
}

/// A whole name fits in any letter case.
fn fits(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name.eq_ignore_ascii_case(pattern),
    }
}
