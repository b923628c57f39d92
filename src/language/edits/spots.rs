//! The nodes of a file, each with where it stands.

use super::table::EditTable;
use crate::files::is_among;
use std::ops::Range;
use tree_sitter::Node;

pub struct Spot<'t> {
    pub node: Node<'t>,
    /// An index into the file's spots.
    pub parent: Option<usize>,
    pub parent_kind: &'t str,
    field: Option<&'t str>,
    /// The smallest of the table's `statements` that it is, or lies in.
    pub statement: Option<Range<usize>>,
}

impl Spot<'_> {
    /// See `table.rs` for places.
    pub fn is_at(&self, places: &str) -> bool {
        places.split_whitespace().any(|place| match place.split_once('.') {
            None => self.node.is_named() && place == self.node.kind(),
            Some((parent, field)) => {
                parent == self.parent_kind && (field == "*" || Some(field) == self.field)
            }
        })
    }

    pub fn is_statement(&self) -> bool {
        self.node.is_named() && self.statement == Some(self.node.byte_range())
    }
}

/// Parents come first. Without recursion, since source may be nested to any depth.
pub fn spots<'t>(root: Node<'t>, table: &EditTable) -> Vec<Spot<'t>> {
    let (mut spots, mut way, mut cursor) = (Vec::<Spot>::new(), Vec::new(), root.walk());
    loop {
        let (node, parent) = (cursor.node(), way.last().copied());
        let above = parent.map(|it: usize| &spots[it]);
        let parent_kind = above.map_or("", |it| it.node.kind());
        // The block of a `switch` has its labels, which no copy of it could have too.
        let is_statement = is_among(table.statements, node.kind())
            && !["switch_statement", "switch_rule"].contains(&parent_kind);
        let statement = match is_statement {
            true => Some(node.byte_range()),
            false => above.and_then(|it| it.statement.clone()),
        };
        spots.push(Spot { node, parent, parent_kind, field: cursor.field_name(), statement });
        if cursor.goto_first_child() {
            way.push(spots.len() - 1);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return spots;
            }
            way.pop();
        }
    }
}

/// The spots around the one at `index`, from the nearest outwards.
pub fn ancestors<'s, 't>(
    spots: &'s [Spot<'t>],
    index: usize,
) -> impl Iterator<Item = &'s Spot<'t>> {
    let parent = |spot: &Spot| spot.parent.map(|it| &spots[it]);
    std::iter::successors(parent(&spots[index]), move |it| parent(it))
}
