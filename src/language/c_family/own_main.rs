//! A student's own `main`, where the program starts in the assignment's driver.

use super::{
    building::is_header,
    directives::marked,
    linking::functions,
    reading::{Unit, defines_main, grammar, is_member},
};
use crate::files::Files;
use crate::language::{
    code::{Code, SourceChoice},
    file_roles::is_named_like_a_test,
    syntax::{MOST_PLACED, Syntax, readable_part},
};
use crate::model::{Guess, GuessKind};
use memchr::memmem;
use std::collections::BTreeSet;

/// Of the student's sources that have a `main`, those with a function that nothing else defines
/// and the program needs. `parts` are the sources without one.
pub fn needed_rivals(choice: &SourceChoice, rivals: &[String], parts: &[String]) -> Vec<String> {
    let SourceChoice { files, given, .. } = *choice;
    let headers = files.names().filter(|it| is_header(it));
    let program: Vec<_> = headers.chain(parts.iter().map(String::as_str)).collect();
    if rivals.is_empty() || rivals.len() == 1 && program.iter().all(|it| given.contains(*it)) {
        return rivals.to_vec();
    }
    let units: Vec<_> = program.iter().map(|it| Unit::of(it, &files.text(it))).collect();
    let is_used = |name: &String| units.iter().any(|it| it.outline.words.contains(name));
    let mut defined: BTreeSet<_> = program.iter().flat_map(|it| functions(files, it)).collect();
    let mut needed = rivals.to_vec();
    needed.sort_by_key(|it| is_named_like_a_test(it));
    needed.retain(|rival| {
        let own = functions(files, rival);
        let is_needed = own.difference(&defined).any(is_used);
        defined.extend(own.into_iter().filter(|_| is_needed));
        is_needed
    });
    needed
}

/// `included` are the files whose text becomes part of the driver's.
pub fn give_way_to_the_driver(code: &mut Code, included: &[String]) {
    // A driver with `#define main student_main` means to call it.
    let redefines = |name: &String| Unit::of(name, &code.files.text(name)).has_macro("main");
    if !code.given.contains(&code.entry)
        || code.given.iter().filter(|it| included.contains(it)).any(redefines)
    {
        return;
    }
    let own = code.sources.iter().chain(included).filter(|it| !code.given.contains(*it));
    for name in own.cloned().collect::<BTreeSet<_>>() {
        // A weak `main` yields to the driver's at the link. It is still `main` to the compiler, so
        // a missing `return` earns no new warning.
        let prefix = if included.contains(&name) { "students_" } else { "__attribute__((weak)) " };
        let mains = places_of_main(&code.files, &name);
        let Some(file) = code.files.by_name.get_mut(&name).filter(|_| !mains.is_empty()) else {
            continue;
        };
        let mut bytes = file.bytes.to_vec();
        for at in mains.into_iter().rev() {
            bytes.splice(at..at, prefix.bytes());
        }
        file.bytes = bytes.into();
        let own = code.students_name(&name);
        let text =
            format!("The `main` in {own} was not run: the program starts in {}.", code.entry);
        code.guesses.push(Guess::new(GuessKind::SetAside, [own], text));
    }
}

/// Where the name stands in each definition of `main`, in the file's bytes.
fn places_of_main(files: &Files, name: &str) -> Vec<usize> {
    let text = files.text(name);
    if !Unit::of(name, &text).outline.starts || readable_part(&text) != text {
        return Vec::new();
    }
    // The parsed text differs from the bytes, but has the word as often, and in the same order.
    let parsed = marked(&text);
    let syntax = Syntax::parse(grammar(name), &parsed);
    let tokens = syntax.tokens();
    let mains = (0..tokens.len()).filter(|&at| defines_main(&tokens, at)).take(MOST_PLACED);
    let starts: Vec<_> = mains
        .filter(|&at| !is_member(&tokens[at]))
        .map(|at| tokens[at].node.start_byte())
        .collect();
    let saved = memmem::find_iter(&files.by_name[name].bytes, "main");
    parsed
        .match_indices("main")
        .zip(saved)
        .filter(|((at, _), _)| starts.contains(at))
        .map(|it| it.1)
        .collect()
}
