//! Gathers the long texts for a class's report, within limits that keep the page quick to open.

use crate::assignment::Suite;
use crate::files::File;
use crate::grade::{Grader, Submission};
use crate::language::{Languages, is_ignored, is_source};
use crate::model::{
    CaseTexts, Excerpt, Exhibits, MIB, MOST_TEXT_BYTES, Result, Results, SourceFile, TextHash,
    decode,
};
use crate::store::{LONG_BYTES, Record, RecordStore};
use std::{collections::BTreeMap, path::Path};
use walkdir::WalkDir;

/// Of all the cases' inputs and expected outputs.
const MOST_CASE_BYTES: usize = 16_000_000;
/// Of all that a class printed.
const MOST_PRINTED_BYTES: usize = 24_000_000;
/// Of one student.
const MOST_SOURCE_BYTES: usize = 200_000;
const MOST_SOURCE_FILES: usize = 100;
const LARGEST_SOURCE: u64 = 16 * MIB;

/// `class` has each submission with the folder that it was read from.
pub fn gather(
    grader: &Grader,
    suite: &Suite,
    class: &[(&Submission, &Path)],
    results: &Results,
    store: &dyn RecordStore,
) -> Result<Exhibits> {
    let sources = grader.stages.run("Reading the source", class, |(submission, folder)| {
        (submission.id.clone(), sources_in(folder, submission, &grader.builder.resolver.languages))
    });
    store.count_runs(false);
    let printed = printed(results, |hash, room| {
        let key = blake3::derive_key("casemark report text", hash.as_bytes());
        let recorded = || Excerpt::from_row(store.get(&key)?).filter(|it| it.text.0.len() <= room);
        let Some(text) = grader.judge.printed.get()?.get(hash, room) else { return recorded() };
        // A long failure is recorded without its output, and the next report needs this one too.
        if text.text.0.len() > LONG_BYTES {
            // A write that fails is reported when the store is closed.
            store.put(&key, &text.to_row()).ok();
        }
        Some(text)
    });
    store.count_runs(true);
    Ok(Exhibits {
        cases: case_texts(grader, suite)?,
        printed,
        sources: sources.into_iter().collect(),
    })
}

fn case_texts(grader: &Grader, suite: &Suite) -> Result<BTreeMap<String, CaseTexts>> {
    let (suite, mut all) =
        (suite.only_where(|it| it.demand.is_none() && it.test.is_none()), BTreeMap::new());
    let most = (MOST_CASE_BYTES / 2 / suite.cases.len().max(1)).min(MOST_TEXT_BYTES);
    for task in grader.preparation.tasks(&suite)? {
        let (case, input, expected) = (task.case, task.input()?, task.expected()?);
        let needs_none = case.session.is_some()
            || input.is_empty() && (case.script.is_some() || case.piece.is_some());
        let has_none =
            expected.is_empty() && !(case.judges_stdout() && grader.assignment.is_compared(case));
        let texts = CaseTexts {
            input: (!needs_none).then(|| Excerpt::head(&input, most)),
            expected: (!has_none).then(|| Excerpt::head(&expected, most)),
        };
        all.insert(case.name.to_string(), texts);
    }
    Ok(all)
}

/// Everyone's first failure, then everyone's second, and so on, as far as they fit. `text_of` gives
/// a text if it is no longer than the room that is left.
pub fn printed(
    results: &Results,
    text_of: impl Fn(&TextHash, usize) -> Option<Excerpt>,
) -> BTreeMap<TextHash, Excerpt> {
    let mut wanted = Vec::new();
    for submission in &results.submissions {
        for (turn, failure) in submission.cases.iter().flat_map(|it| &it.failure).enumerate() {
            wanted.extend(
                [&failure.output_hash, &failure.stderr_hash]
                    .into_iter()
                    .flatten()
                    .map(|it| (turn, it)),
            );
        }
    }
    wanted.sort_by_key(|(turn, _)| *turn);
    let (mut kept, mut room) = (BTreeMap::new(), MOST_PRINTED_BYTES);
    for (_, hash) in wanted {
        if let Some(text) = (!kept.contains_key(hash)).then(|| text_of(hash, room)).flatten() {
            room -= text.text.0.len();
            kept.insert(hash.clone(), text);
        }
    }
    kept
}

/// The files of its programs come first, and get their room first.
fn sources_in(folder: &Path, submission: &Submission, languages: &Languages) -> Vec<SourceFile> {
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    let entries =
        walk.filter_entry(|it| it.depth() == 0 || !is_ignored(&it.file_name().to_string_lossy()));
    let mut found = Vec::new();
    for entry in entries.flatten().filter(|it| it.file_type().is_file()) {
        let name = entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_string_lossy();
        let lower = name.to_lowercase();
        let is_wanted = is_source(lower.trim_end_matches(".txt"))
            || languages.is_code(&name)
            || lower.contains("readme");
        let file =
            is_wanted.then(|| File::read(entry.path(), LARGEST_SOURCE).ok()).flatten().flatten();
        let Some(mut file) = file else { continue };
        file.normalize();
        if !file.bytes.contains(&0) {
            let text = Excerpt::head(decode(&file.bytes, None).text.as_bytes(), MOST_SOURCE_BYTES);
            found.push(SourceFile {
                parts: parts_with(&file, submission),
                name: name.into(),
                text,
            });
        }
    }
    found.sort_by_key(|it| {
        (it.parts.is_empty(), !is_source(&it.name), it.text.total_bytes > MOST_TEXT_BYTES as u64)
    });
    found.truncate(MOST_SOURCE_FILES);
    let mut room = MOST_SOURCE_BYTES;
    for SourceFile { text, .. } in &mut found {
        text.text = Excerpt::head(&text.text.0, room).text;
        room -= text.text.0.len();
    }
    found
}

/// The `program` of each part that is built from this very text.
fn parts_with(file: &File, submission: &Submission) -> Vec<Option<String>> {
    let mut parts = Vec::new();
    for (program, project) in submission.projects() {
        let Some(code) = project.source().map(|it| &it.code) else { continue };
        let mut files = code.unported.as_ref().unwrap_or(&code.files).by_name.values();
        if files.any(|it| it.bytes == file.bytes) && !parts.contains(&program.cloned()) {
            parts.push(program.cloned());
        }
    }
    parts
}
