//! Which of a project's sources a program calls, where no include says so.

use super::{
    building::is_header,
    directives::marked,
    reading::{Unit, grammar},
};
use crate::files::{Files, extension, is_among};
use crate::language::{
    imports::reachable,
    interface::Language,
    syntax::{MOST_PLACED, Syntax, descendants, readable_part, words_in},
};
use std::collections::BTreeSet;

/// The sources none of whose functions is named on the way from `entry`. There are none where that
/// cannot be sure: a driver may call any of them, and `extern` may mean a variable.
pub fn unlinked(language: &dyn Language, files: &Files, entry: &str) -> Vec<String> {
    let outline = |name: &str| Unit::of(name, &files.text(name)).outline.clone();
    let is_source =
        |it: &&str| is_among(language.facts().extensions, &extension(it)) && !is_header(it);
    let mut unused: Vec<_> =
        files.names().filter(is_source).map(|it| (it, functions(files, it))).collect();
    // An operator is called without its name.
    let (mut words, mut roots) = (BTreeSet::from(["operator".to_owned()]), vec![entry]);
    while let Some(root) = roots.pop() {
        let included = reachable(language, files, root);
        words.extend(included.iter().flat_map(|it| outline(it).words.clone()));
        let is_used = |(name, own): &mut (&str, BTreeSet<String>)| {
            let is_called = own.iter().any(|it| it != "main" && words.contains(it));
            is_called || own.is_empty() || included.iter().any(|it| it == name)
        };
        roots.extend(unused.extract_if(.., is_used).map(|(name, _)| name));
    }
    let is_sure = outline(entry).starts && !words.contains("extern");
    unused.into_iter().filter(|_| is_sure).map(|(name, _)| name.to_owned()).collect()
}

/// The functions that a file defines outside a class's body, by their last name.
pub fn functions(files: &Files, name: &str) -> BTreeSet<String> {
    let text = marked(&readable_part(&files.text(name)));
    let syntax = Syntax::parse(grammar(name), &text);
    let definitions = syntax.nodes().into_iter().filter(|it| it.kind() == "function_definition");
    let names = definitions.take(MOST_PLACED).filter_map(|definition| {
        definition.parent().filter(|it| it.kind() != "field_declaration_list")?;
        let head = descendants(definition.child_by_field_name("declarator")?);
        let function = head.into_iter().find(|it| it.kind() == "function_declarator")?;
        words_in(syntax.text_of(function.child_by_field_name("declarator")?)).last()
    });
    names.map(str::to_owned).collect()
}
