//! What Java's calls and tests share: the classes that they need.

use super::{
    definitions::{Definition, Definitions, Kind, ancestors, name_of},
    own_files::ranked,
};
use crate::language::{
    code::Code,
    java::{Java, needed},
    outline::ReadFiles,
    syntax::{Syntax, readable_part},
};
use std::{collections::BTreeSet, sync::Arc};
use tree_sitter::Node;

pub fn definitions(text: &str) -> Arc<Definitions> {
    static READ: ReadFiles<Definitions> = ReadFiles::new();
    let is_whole = readable_part(text) == text;
    READ.get(text, |text| {
        let syntax = Syntax::parse(tree_sitter_java::LANGUAGE, text);
        let nodes = syntax.nodes();
        let is_sound = nodes.first().is_some_and(|root| !root.has_error());
        let all = nodes.iter().filter_map(|node| defined_by(&syntax, *node)).collect();
        Definitions { all, is_complete: is_whole && is_sound }
    })
}

fn is_type(node: &Node) -> bool {
    let kind = node.kind().strip_suffix("_declaration").unwrap_or_default();
    matches!(kind, "class" | "interface" | "enum" | "record")
}

fn defined_by(syntax: &Syntax, node: Node) -> Option<Definition> {
    let (kind, named) = match node.kind() {
        "method_declaration" | "constructor_declaration" => (Kind::Function, node),
        "field_declaration" => (Kind::Variable, node.child_by_field_name("declarator")?),
        _ if is_type(&node) => (Kind::Type, node),
        _ => return None,
    };
    let mut owners: Vec<_> =
        ancestors(node).filter(is_type).filter_map(|it| name_of(syntax, it)).collect();
    owners.reverse();
    let owner = Some(owners.join(".")).filter(|it| !it.is_empty());
    Some(Definition::of(syntax, node, name_of(syntax, named)?, kind, owner.as_deref()))
}

/// Builds the `roots` and the files whose classes they name.
pub fn build_from(code: &mut Code, roots: &[String]) {
    let all = [roots, &ranked(&Java, code)].concat();
    let used: BTreeSet<_> = roots.iter().flat_map(|it| needed(&code.files, it, &all)).collect();
    code.sources = used.into_iter().collect();
    Java::rename_for_classes(code);
}
