//! Which of a submission's files could start it, and when one of them stands out.

use super::{
    files::{Files, base_name, extension, is_among, parent, stem},
    gather::{Gathered, Refusal, refuse},
    imports, java,
    language::Family,
    python, scan,
};
use std::collections::BTreeSet;

const MOST_COMPARED: usize = 20;

pub fn is_in_test_folder(name: &str) -> bool {
    parent(name).split('/').any(|it| is_among("test tests", &it.to_lowercase()))
}

fn is_test(name: &str) -> bool {
    let own = stem(name);
    let endings = ["_test", "_tests", "Test", "Tests", "Tester", ".test", ".spec"];
    is_in_test_folder(name)
        || own.starts_with("test_")
        || is_among("test tests setup conftest", own)
        || endings.iter().any(|it| own.ends_with(it))
}

/// A unit test in C or C++, whose framework brings the `main`.
pub fn needs_test_framework(text: &str) -> bool {
    const FRAMEWORKS: &str =
        "gtest gmock catch2 criterion CUnit cppunit CppUTest cmocka.h catch.hpp";
    let mut included = text.lines().filter_map(scan::include_of);
    included.any(|(name, _)| is_among(FRAMEWORKS, name.split('/').next().unwrap_or(name)))
}

fn is_called_main(name: &str) -> bool {
    is_among("main __main__", &stem(name).to_lowercase())
        || stem(name) == "index" && extension(name).ends_with("js")
}

/// Whether the name says that this is a spare copy of one of the `others`.
pub fn is_backup(name: &str, others: &[String]) -> bool {
    let is_shelved = |name: &str| {
        parent(name).split('/').any(|it| is_among("old backup backups bak", &it.to_lowercase()))
    };
    let own = stem(name).to_lowercase();
    let endings = [" - copy", " copy", "_old", "-old", ".old", "_backup", "-backup", "_bak"];
    let original = endings.iter().find_map(|it| own.strip_suffix(it));
    let original = original.or(is_shelved(name).then_some(&own));
    original.is_some_and(|original| {
        others.iter().any(|it| !is_shelved(it) && stem(it).to_lowercase() == original)
    })
}

/// The sources that no other source, tests aside, imports or includes.
pub fn unimported(files: &Files, sources: &[String], family: Family) -> Vec<String> {
    let importers = files.names().filter(|it| match family {
        Family::C => !is_test(it) || sources.len() < 3,
        _ => !is_test(it) && sources.iter().any(|source| source == it),
    });
    let imported: BTreeSet<_> = importers
        .flat_map(|name| {
            let wanted = imports::wanted_by(name, &files.text(name), family, &[""]);
            wanted.into_iter().filter(move |it| it != name)
        })
        .collect();
    sources.iter().filter(|it| !imported.contains(*it)).cloned().collect()
}

pub fn starting_points(files: &Files, sources: &[String], family: Family) -> Vec<String> {
    let mut able = sources.to_vec();
    able.retain(|it| base_name(it) != "__init__.py" && scan::can_start(&files.text(it), family));
    if family == Family::Java {
        return without_helpers(files, sources, able);
    }
    let free = unimported(files, sources, family);
    let is_only_tried_out = |module: &String| {
        let others: Vec<_> = sources.iter().filter(|it| *it != module && !is_test(it)).collect();
        python::reads_only_as_a_program(files, module, &others)
    };
    let is_compared = family == Family::Python && able.len() <= MOST_COMPARED;
    let tried_out: Vec<_> =
        able.iter().filter(|it| is_compared && is_only_tried_out(it)).cloned().collect();
    let is_start = |it: &String| {
        free.contains(it) || tried_out.contains(it) || is_called_main(it) && family != Family::C
    };
    if family == Family::C || able.iter().any(is_start) {
        able.retain(is_start);
    } else {
        // What no free module leads to is imported only in a circle.
        let used: BTreeSet<_> =
            free.iter().flat_map(|it| imports::reachable(files, it, family)).collect();
        able.retain(|it| !used.contains(it));
    }
    able
}

/// A Java class that another one uses often has a `main` only to try itself out.
fn without_helpers(files: &Files, sources: &[String], starts: Vec<String>) -> Vec<String> {
    if !(2..=MOST_COMPARED).contains(&starts.len()) {
        return starts;
    }
    let mut kept = starts.clone();
    for user in starts.iter().filter(|it| !is_test(it)) {
        let used = java::needed(files, user, sources);
        let outranks = |other: &str| {
            !is_called_main(other)
                && (is_called_main(user) || reads_input(files, user) && !reads_input(files, other))
        };
        kept.retain(|other| !(used.contains(other) && outranks(other)));
    }
    kept
}

fn reads_input(files: &Files, name: &str) -> bool {
    let family = if extension(name).starts_with("py") { Family::Python } else { Family::C };
    scan::reads_input(&scan::strip(&files.text(name), family, false))
}

/// The one candidate, leaving tests and backups aside. Or the one called `main`, unless another
/// lies above it, lies as high and reads input too, or alone reads any: that may be the real work.
pub fn pick(files: &Files, mut candidates: Vec<String>) -> Gathered<String> {
    if !candidates.iter().all(|it| is_test(it)) {
        candidates.retain(|it| !is_test(it));
    }
    let all = candidates.clone();
    candidates.retain(|it| !is_backup(it, &all));
    let depth = |name: &String| name.matches('/').count();
    let top = candidates.iter().map(depth).min();
    let contends =
        |it: &&String| Some(depth(it)) == top && (is_called_main(it) || reads_input(files, it));
    let contenders: Vec<_> = candidates.iter().filter(contends).collect();
    let may_be_a_stub = |main: &String| {
        let mut readers = files.names().filter(|it| !is_test(it) && reads_input(files, it));
        let is_rival = |name: &str| name != main && all.iter().any(|it| it == name);
        readers.next().is_some_and(is_rival) && readers.all(is_rival)
    };
    match (&candidates[..], &contenders[..]) {
        ([only], _) => Ok(only.clone()),
        (_, &[only]) if is_called_main(only) && !may_be_a_stub(only) => Ok(only.clone()),
        ([], _) => refuse("no file starts the program; name that file `main`"),
        _ => Err(ambiguous(&candidates)),
    }
}

pub fn ambiguous(candidates: &[String]) -> Refusal {
    let shown = candidates.iter().take(10).map(String::as_str);
    let list: Vec<_> = shown.chain((candidates.len() > 10).then_some("…")).collect();
    Refusal::NoProgram(format!(
        "the entry point is ambiguous: it could be any of {}; keep only the one that is meant",
        list.join(", ")
    ))
}
