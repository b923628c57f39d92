//! Colours source for a page, by the grammar of its language.

use super::{built_in::BUILT_IN, syntax::Syntax};
use crate::files::{extension, is_among};
use crate::model::Shade;
use std::ops::Range;
use tree_sitter::Node;

/// Nothing for a file in no language that we know.
pub fn highlight(name: &str, text: &str) -> Vec<(Range<usize>, Shade)> {
    let all = || BUILT_IN.iter().rev().map(|language| language.facts());
    let own = all().find(|it| {
        [it.extensions, it.header_extensions].iter().any(|it| is_among(it, &extension(name)))
    });
    let Some(grammar) = own.and_then(|it| it.grammar) else { return Vec::new() };
    let (syntax, mut stretches) = (Syntax::parse(grammar(), text), Vec::<(Range<usize>, _)>::new());
    for node in syntax.nodes() {
        let is_clear = stretches.last().is_none_or(|(last, _)| last.end <= node.start_byte());
        if let Some(shade) = shade_of(node).filter(|_| is_clear) {
            stretches.push((node.byte_range(), shade));
        }
    }
    stretches
}

fn shade_of(node: Node) -> Option<Shade> {
    let has = |parts: &str| parts.split(' ').any(|it| node.kind().contains(it));
    let is_word = node.kind().trim_start_matches('#').bytes().all(|it| it.is_ascii_alphabetic());
    match node.is_named() {
        false => is_word.then_some(Shade::Keyword),
        true if has("comment") => Some(Shade::Comment),
        true if has("string char_lit character_lit rune_lit") => Some(Shade::Text),
        true if node.child_count() > 0 => None,
        true if has("number integer float") => Some(Shade::Number),
        true => has("primitive_type void_type boolean_type true false null none this")
            .then_some(Shade::Keyword),
    }
}
