//! Which of a submission's files could start it, and when one of them stands out.

use super::error::{ResolveError, Resolved};
use crate::files::{Files, extension, is_among, parent, stem};
use crate::language::{
    BUILT_IN, Custom, Language, Languages, SourceChoice, is_backup, is_shelved, is_test, reachable,
    unimported,
};
use crate::model::Obstacle;
use std::collections::BTreeSet;

/// The `sources` that could start a program, less those that are only parts of another.
pub fn starting_points(language: &dyn Language, files: &Files, sources: &[String]) -> Vec<String> {
    let mut able = language.starts(files, sources);
    let free = unimported(language, files, sources);
    let is_start =
        |it: &String| free.contains(it) || language.starts_though_imported(files, it, sources);
    if able.iter().any(is_start) {
        able.retain(is_start);
    } else {
        // What no free module leads to is imported only in a circle.
        let used: BTreeSet<_> = free.iter().flat_map(|it| reachable(language, files, it)).collect();
        able.retain(|it| !used.contains(it));
    }
    able
}

/// Chooses by these rules, in order. A rule that would leave no candidate is skipped.
///
/// 1. Tests, backups and exact copies give way: `sum.c` beats `test_sum.c` and `old/first.c`.
/// 2. One that cannot read the input gives way: `sum.py` beats an IDE's `main.py` that prints "Hi".
/// 3. A lone candidate wins.
/// 4. One called `main` wins, unless another may as well be the real work:
///    - another lies in a higher folder: `sum.py` beside `demo/main.py`;
///    - another lies as high and reads input: `sum.py` beside `main.py`.
pub fn pick(languages: &Languages, files: &Files, mut candidates: Vec<String>) -> Resolved<String> {
    let reading = Reading { languages, files };
    let is_called_main = |name: &str| reading.language(name).is_called_main(name);
    let all = candidates.clone();
    prefer(&mut candidates, |it| !is_test(reading.language(it), files, it));
    prefer(&mut candidates, |it| !is_backup(it, &all));
    prefer(&mut candidates, |it| !is_shelved(it));
    drop_copies(files, &mut candidates);
    if candidates.iter().any(|it| reading.reads_input(it)) {
        prefer(&mut candidates, |it| reading.may_read_input(it, &all));
    }
    let depth = |name: &String| name.matches('/').count();
    let top = candidates.iter().map(depth).min();
    let contends =
        |it: &&String| Some(depth(it)) == top && (is_called_main(it) || reading.reads_input(it));
    let contenders: Vec<_> = candidates.iter().filter(contends).collect();
    match (&candidates[..], &contenders[..]) {
        ([only], _) => Ok(only.clone()),
        (_, &[only]) if is_called_main(only) => Ok(only.clone()),
        ([], _) => {
            let reason = "no file starts the program; name that file `main`";
            Err(ResolveError::NoProgram(Obstacle::NoMain, reason.into()))
        }
        _ => Err(ambiguous(&candidates)),
    }
}

/// Whether the choice rests only on who reads input, against a file with work of the student's own.
/// A draft that works may then be graded in the place of an unfinished `main.py`.
pub fn is_doubtful(language: &dyn Language, choice: &SourceChoice, parts: &[String]) -> bool {
    // What IDEs write into a new project.
    const STUB_WORDS: [&str; 5] =
        ["hello", "pycharm", "auto-generated", "application logic", "console pauser"];
    let SourceChoice { files, entry, starts, .. } = *choice;
    let gives_way = |name: &String| {
        let text = files.text(name).to_lowercase();
        let is_spare =
            is_test(language, files, name) || is_backup(name, starts) || is_shelved(name);
        let is_stub = STUB_WORDS.iter().any(|it| text.contains(it));
        let tries_it_out = reachable(language, files, name).iter().any(|it| it == entry);
        parts.contains(name)
            || is_spare
            || is_stub
            || tries_it_out
            || files.text(name) == files.text(entry)
    };
    !language.is_called_main(entry) && !starts.iter().all(gives_way)
}

/// Keeps the preferred ones, if there are any.
fn prefer(candidates: &mut Vec<String>, is_preferred: impl Fn(&str) -> bool) {
    if candidates.len() > 1 && candidates.iter().any(|it| is_preferred(it)) {
        candidates.retain(|it| is_preferred(it));
    }
}

/// Of the files in one folder with the same text, such as `sum (1).py`, the shortest name stays.
fn drop_copies(files: &Files, candidates: &mut Vec<String>) {
    let all = candidates.clone();
    let text = |name: &str| files.by_name.get(name).map(|file| &file.bytes);
    let is_copy_of = |name: &String, other: &String| {
        (other.len(), other) < (name.len(), name)
            && parent(other) == parent(name)
            && text(name).is_some_and(|own| Some(own) == text(other))
    };
    candidates.retain(|name| !all.iter().any(|other| is_copy_of(name, other)));
}

/// Asks about files that may be in several languages.
struct Reading<'a> {
    languages: &'a Languages,
    files: &'a Files,
}

impl Reading<'_> {
    fn language(&self, name: &str) -> &'static dyn Language {
        let is_header =
            |it: &&dyn Language| is_among(it.facts().header_extensions, &extension(name));
        let of_source = self.languages.of_file(name).map(|it| it.language);
        of_source.or_else(|| BUILT_IN.iter().copied().find(is_header)).unwrap_or(&Custom)
    }

    fn reads_input(&self, name: &str) -> bool {
        self.language(name).outline(name, &self.files.text(name)).reads_input
    }

    /// Also through the other files that it uses.
    fn may_read_input(&self, name: &str, candidates: &[String]) -> bool {
        let (language, files) = (self.language(name), self.files);
        let mut used = reachable(language, files, name);
        // A script may try out a program's functions, and never reach the part that reads.
        let is_alike = |it: &&str| extension(it) == extension(name);
        let sources: Vec<_> = files.names().filter(is_alike).map(str::to_owned).collect();
        let is_only_tried = |it: &String| {
            candidates.contains(it)
                && !language.is_called_main(it)
                && language.starts_though_imported(files, it, &sources)
        };
        used.retain(|it| it == name || !is_only_tried(it));
        if language.facts().builds_only_listed {
            // A Java class is used by its name alone.
            let outline = language.outline(name, &files.text(name));
            let is_named = |it: &&str| stem(it) != stem(name) && outline.words.contains(stem(it));
            let named = files.names().filter(|it| !language.is_called_main(it)).filter(is_named);
            used.extend(named.map(str::to_owned));
            // No import leads from a header to its source, so any part of a program may be reached.
            let parts = files.names().filter(|it| !candidates.iter().any(|of| of == it));
            let uses_others = used.len() > 1;
            used.extend(parts.filter(|_| uses_others).map(str::to_owned));
        }
        used.iter().any(|it| self.reads_input(it))
    }
}

pub fn ambiguous(candidates: &[String]) -> ResolveError {
    let shown = candidates.iter().take(10).map(String::as_str);
    let list: Vec<_> = shown.chain((candidates.len() > 10).then_some("…")).collect();
    ResolveError::NoProgram(
        Obstacle::SeveralPrograms,
        format!(
            "the entry point is ambiguous: it could be any of {}; keep only the one that is meant",
            list.join(", ")
        ),
    )
}
