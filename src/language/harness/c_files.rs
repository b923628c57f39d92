//! What the calls and tests of C and C++ share: the sources that they need, with no `main`.

use super::{
    c_definitions::{definitions, without},
    definitions::{Definition, Kind},
    own_files::ranked,
};
use crate::files::stem;
use crate::language::{
    c_family::{diagnostics, is_header},
    code::Code,
    cpp::CPP,
    imports::reachable,
    interface::Language,
    source_names::SourceNames,
};
use crate::model::{Diagnostic, Guess, GuessKind, Severity};
use std::collections::BTreeSet;

/// A function that nothing calls may call one that is missing.
pub const DROP_UNUSED: [&str; 2] = [
    "-ffunction-sections",
    if cfg!(target_os = "macos") { "-Wl,-dead_strip" } else { "-Wl,--gc-sections" },
];
/// As GCC and Clang say that a definition does not fit its declaration.
const MISDECLARED: [&str; 7] = [
    "conflicting types for",
    "no declaration matches",
    "ambiguating new declaration",
    "conflicting declaration of C function",
    "does not match any declaration",
    "differs from that in the declaration",
    "differ only in their return type",
];

/// A `main` often calls functions that are still to be written, so it is not even compiled. Where it
/// cannot be found for sure, it gives way as it does to an overlay's driver.
pub fn remove_mains(code: &mut Code) {
    for name in ranked(&CPP, code) {
        let found = definitions(&name, &code.files.text(&name));
        let is_main =
            |it: &&Definition| it.name == "main" && it.kind == Kind::Function && it.owner.is_none();
        let is_sure = found.is_complete || code.given.contains(&name);
        for main in found.all.iter().filter(is_main).filter(|_| is_sure) {
            let file = without(&code.files.by_name[&name], main);
            code.files.by_name.extend(file.map(|it| (name.clone(), it)));
        }
    }
}

/// The sources to build beside the entry point, which is among the code's files by now: each that
/// defines something that is used and not yet defined.
pub fn link_sources(language: &dyn Language, code: &mut Code) {
    let (mut words, mut defined) = (BTreeSet::from(["operator".to_owned()]), BTreeSet::new());
    let (mut seen, mut sources) = (BTreeSet::new(), Vec::new());
    let candidates: Vec<_> =
        ranked(language, code).into_iter().filter(|it| !is_header(it)).collect();
    let mut next = Some(code.entry.clone());
    while let Some(source) = next {
        for name in reachable(language, &code.files, &source) {
            words.extend(used_words(language, code, &name));
            defined.extend(linkable(code, &name));
            seen.insert(name);
        }
        sources.push(source);
        let is_needed = |name: &&String| {
            let has_header = seen.iter().any(|it| is_header(it) && stem(it) == stem(name));
            let mut new = linkable(code, name).into_iter().filter(|it| !defined.contains(it));
            let is_used = |(owner, name, _): (Option<String>, String, _)| {
                words.contains(&owner.unwrap_or(name))
            };
            !seen.contains(*name) && new.any(|it| has_header || is_used(it))
        };
        next = candidates.iter().find(is_needed).cloned();
    }
    code.sources = sources;
}

/// A header that only declares a function does not use it.
fn used_words(language: &dyn Language, code: &Code, name: &str) -> BTreeSet<String> {
    let text = code.files.text(name);
    let (mut words, found) =
        (language.outline(name, &text).words.clone(), definitions(name, &text));
    let has_code = |it: &Definition| {
        it.kind == Kind::Function || it.kind == Kind::Other && it.head.contains('(')
    };
    if is_header(name) && !found.all.iter().any(has_code) {
        words.retain(|word| {
            found
                .all
                .iter()
                .all(|it| it.kind != Kind::Prototype || it.name != *word || it.owner.is_some())
        });
    }
    words
}

/// What other sources can use of a file, each as its owner, its name and its number of parameters.
fn linkable(code: &Code, name: &str) -> Vec<(Option<String>, String, usize)> {
    let found = definitions(name, &code.files.text(name));
    let all = found.all.iter().filter(|it| {
        let is_defined = it.kind == Kind::Function
            || it.kind == Kind::Variable && !it.head.starts_with("extern") && !is_header(name);
        is_defined && it.name != "main" && !it.is_static()
    });
    all.map(|it| (it.owner.clone(), it.name.clone(), it.head.matches(',').count())).collect()
}

/// The code less the student's functions that, by these `messages`, do not fit their declaration in a
/// header. Only what calls one of them then fails to build.
pub fn without_misdeclared(code: &Code, messages: &str) -> Option<Code> {
    let own = code.files.names().filter(|it| !code.given.contains(*it)).map(str::to_owned);
    let names = SourceNames { sources: own.collect(), ..SourceNames::default() };
    let mut mended = code.clone();
    let is_misdeclared = |it: &Diagnostic| {
        it.severity == Severity::Error && MISDECLARED.iter().any(|words| it.message.contains(words))
    };
    for error in diagnostics(messages, &names).into_iter().filter(is_misdeclared) {
        let Some(at) = &error.location else { continue };
        let found = definitions(&at.file, &code.files.text(&at.file));
        let mut functions = found.all.iter().filter(|it| it.kind == Kind::Function);
        let function =
            functions.find(|it| it.lines.contains(&at.line) && error.message.contains(&it.name));
        let Some(function) = function.filter(|_| found.is_complete) else { continue };
        let file = without(mended.files.by_name.get(&at.file)?, function)?;
        mended.files.by_name.insert(at.file.clone(), file);
        let text =
            format!("`{}` at {at} does not fit its declaration, and was left out.", function.name);
        mended.guesses.push(Guess::new(GuessKind::SetAside, [&*at.file], text));
    }
    (mended.files != code.files).then_some(mended)
}
