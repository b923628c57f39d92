//! Which of a submission's files could start it, and when one of them stands out.

use super::error::{ResolveError, Resolved};
use crate::files::{Files, extension, is_among};
use crate::language::{
    BUILT_IN, Custom, Language, Languages, is_backup, is_test, reachable, unimported,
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

/// Chooses by these rules, in order:
///
/// 1. Tests and backups count only if there is nothing else: `sum.c` beats `test_sum.c`.
/// 2. A lone candidate wins.
/// 3. One called `main` wins, unless another may be the real work beside an IDE's stub:
///    - another lies in a higher folder: `sum.py` beside `demo/main.py`;
///    - another lies as high and reads input: `sum.py` beside `main.py`;
///    - only other candidates read input: `hw/sum.py` beside a `main.py` that prints "Hello".
pub fn pick(languages: &Languages, files: &Files, mut candidates: Vec<String>) -> Resolved<String> {
    let language_of = |name: &str| {
        let is_header =
            |it: &&dyn Language| is_among(it.facts().header_extensions, &extension(name));
        let of_source = languages.of_file(name).map(|it| it.language);
        of_source.or_else(|| BUILT_IN.iter().copied().find(is_header))
    };
    let reads_input = |name: &str| {
        language_of(name).is_some_and(|it| it.outline(name, &files.text(name)).reads_input)
    };
    let is_called_main = |name: &str| language_of(name).unwrap_or(&Custom).is_called_main(name);
    if !candidates.iter().all(|it| is_test(it)) {
        candidates.retain(|it| !is_test(it));
    }
    let all = candidates.clone();
    candidates.retain(|it| !is_backup(it, &all));
    let depth = |name: &String| name.matches('/').count();
    let top = candidates.iter().map(depth).min();
    let contends = |it: &&String| Some(depth(it)) == top && (is_called_main(it) || reads_input(it));
    let contenders: Vec<_> = candidates.iter().filter(contends).collect();
    let may_be_a_stub = |main: &String| {
        let mut readers = files.names().filter(|it| !is_test(it) && reads_input(it));
        let is_rival = |name: &str| name != main && all.iter().any(|it| it == name);
        readers.next().is_some_and(is_rival) && readers.all(is_rival)
    };
    match (&candidates[..], &contenders[..]) {
        ([only], _) => Ok(only.clone()),
        (_, &[only]) if is_called_main(only) && !may_be_a_stub(only) => Ok(only.clone()),
        ([], _) => {
            let reason = "no file starts the program; name that file `main`";
            Err(ResolveError::NoProgram(Obstacle::NoMain, reason.into()))
        }
        _ => Err(ambiguous(&candidates)),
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
