//! The student's own files under a harness: which count first, what they define, and which give way.

use super::{
    definitions::{Definition, Kind},
    interface::{Harness, Piece},
};
use crate::files::{File, extension, is_among, stem};
use crate::language::{
    code::{Code, is_generated},
    file_roles::{is_backup, is_named_like_a_test, is_shelved},
    interface::Language,
    syntax::{Syntax, Token},
};
use crate::model::{Guess, Location};
use std::collections::BTreeSet;

/// The sources and headers of the language. Of two that define one name, the earlier counts: the
/// assignment's, then the named one, then any that is no test and no spare copy.
pub fn ranked(language: &dyn Language, code: &Code) -> Vec<String> {
    let facts = language.facts();
    let is_code = |name: &&str| {
        let kinds = [facts.extensions, facts.header_extensions, facts.also_builds];
        kinds.iter().any(|it| is_among(it, &extension(name))) && !is_generated(name)
    };
    let mut names: Vec<_> = code.files.names().filter(is_code).map(str::to_owned).collect();
    let all = names.clone();
    names.sort_by_cached_key(|it| {
        let is_spare = is_backup(it, &all) || is_shelved(it);
        let depth = it.matches('/').count();
        let standing = (!code.given.contains(it), *it != code.entry);
        (standing, is_spare, is_named_like_a_test(it), depth, it.len())
    });
    names
}

pub fn own(language: &dyn Language, code: &Code) -> Vec<String> {
    ranked(language, code).into_iter().filter(|it| !code.given.contains(it)).collect()
}

/// All that the student's files define, each with its place.
pub fn definitions_in(harness: &dyn Harness, code: &Code) -> Vec<(Location, Definition)> {
    let of_file = |name: String| {
        let file = code.students_name(&name).to_owned();
        let all = harness.definitions(&name, &code.files.text(&name)).all.clone();
        all.into_iter().map(move |it| (Location { file: file.clone(), line: it.lines.start }, it))
    };
    own(harness.language(), code).into_iter().flat_map(of_file).collect()
}

/// The functions and classes of the `reference` that a call names. Without this, a student who wrote
/// no `Stack` or `sum` would pass with the library's.
pub fn names_to_define(harness: &dyn Harness, reference: &Code, call: &str) -> Vec<String> {
    let syntax = Syntax::parse(harness.grammar(), call);
    let tokens = syntax.tokens();
    let text = |at: Option<usize>| at.and_then(|it| tokens.get(it)).map_or("", |it| it.text);
    let is_used = |at: usize| {
        let (before, after) = (text(at.checked_sub(1)), text(Some(at + 1)));
        let is_declared = at > 0 && tokens[at - 1].is_word() || is_among("> * &", before);
        is_among("( < . ::", after)
            && !is_among(". -> ::", before)
            && (!is_declared || is_among("new return assert", before))
    };
    let is_assigned = |name: &str| {
        let assigns = |it: &[Token]| it[0].text == name && is_among("= in :", it[1].text);
        tokens.windows(2).any(assigns)
    };
    let used: BTreeSet<_> =
        (0..tokens.len()).filter(|&at| is_used(at)).map(|at| tokens[at].text).collect();
    let defined = definitions_in(harness, reference).into_iter().map(|(_, it)| it);
    let names = defined
        .filter(|it| matches!(it.kind, Kind::Function | Kind::Type) && it.owner.is_none())
        .map(|it| it.name)
        .filter(|name| used.contains(&**name) && !is_assigned(name));
    names.collect::<BTreeSet<_>>().into_iter().collect()
}

/// The first of the piece's `needs` that surely no file defines.
pub fn lacked_name<'p>(harness: &dyn Harness, code: &Code, piece: &'p Piece) -> Option<&'p str> {
    let names = ranked(harness.language(), code).into_iter().filter(|_| !piece.needs.is_empty());
    let files: Vec<_> = names.map(|it| harness.definitions(&it, &code.files.text(&it))).collect();
    let is_lacked = |name: &&str| {
        files.iter().all(|file| file.is_complete && file.all.iter().all(|it| it.name != *name))
    };
    piece.needs.iter().map(String::as_str).find(is_lacked)
}

/// The names and keywords of the calls, outside comments and strings.
pub fn words_of_calls(harness: &dyn Harness, calls: &[&Piece]) -> BTreeSet<String> {
    let words = |call: &&Piece| harness.language().outline(&call.name, &call.text).words.clone();
    calls.iter().flat_map(words).collect()
}

pub fn give(code: &mut Code, name: &str, text: &str) {
    code.files.by_name.insert(name.into(), File::text(text));
    code.given.insert(name.into());
}

/// Lays the test files over the code. The student's files that `gives_way` picks, by name and text,
/// are set aside first.
pub fn lay_tests(code: &mut Code, tests: &[&Piece], gives_way: impl Fn(&str, &File) -> bool) {
    let is_replaced = |name: &str| tests.iter().any(|it| it.files.has(name));
    let own = code.files.by_name.iter().filter(|it| !code.given.contains(it.0));
    let gone = own.filter(|(name, file)| is_replaced(name) || gives_way(name, file));
    let gone: Vec<_> = gone.map(|(name, _)| name.clone()).collect();
    code.files.by_name.retain(|name, _| !gone.contains(name));
    let why = "only the assignment's own tests and their framework are run";
    code.guesses.extend(Guess::set_aside(gone.iter().map(String::as_str), why));
    for (name, file) in tests.iter().flat_map(|it| &it.files.by_name) {
        code.files.by_name.insert(name.clone(), file.clone());
        code.given.insert(name.clone());
    }
}

/// Of the `candidates`, the one that stands for a file `wanted` which is not there: the first with
/// that name in its own, as `lee_Stack (1).h` has, or else the only one.
pub fn stand_in<'c>(
    wanted: &str,
    candidates: &'c [String],
    may_be_any: bool,
) -> Option<&'c String> {
    let wanted = stem(wanted).to_lowercase();
    let holds = |name: &&String| {
        let own = stem(name).to_lowercase();
        own.match_indices(&wanted).any(|(at, _)| {
            let beside = own[..at].chars().next_back().into_iter();
            !beside.chain(own[at + wanted.len()..].chars().next()).any(char::is_alphanumeric)
        })
    };
    let is_same = |name: &&String| stem(name).to_lowercase() == wanted;
    let only = candidates.first().filter(|_| may_be_any && candidates.len() == 1);
    candidates.iter().find(is_same).or(candidates.iter().find(holds)).or(only)
}
