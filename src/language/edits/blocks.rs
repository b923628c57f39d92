//! Adds the braces that a body needs when the next statement was meant to belong to it.

use super::{
    edit::{Edit, indent_at},
    parsed::Parsed,
    spots::{Spot, ancestors},
};
use crate::files::is_among;
use crate::model::EditKind;

const BODIES: &str = "if_statement.consequence if_statement.alternative else_clause.* \
                      for_statement.body while_statement.body";
const BLOCKS: &str = "compound_statement block";

pub fn brace_edits(file: &Parsed) -> Vec<Edit> {
    if file.table.minds_indentation {
        return Vec::new();
    }
    let text = file.text;
    let edit = |(index, body): (usize, &Spot)| {
        if !body.is_at(BODIES) || !body.is_statement() || is_among(BLOCKS, body.node.kind()) {
            return None;
        }
        let owner = ancestors(&file.spots, index).find(|it| it.is_statement())?;
        let mut later =
            std::iter::successors(owner.node.next_named_sibling(), |it| it.next_named_sibling());
        let next = later.find(|it| !it.is_extra())?;
        if owner.node.end_byte() != body.node.end_byte() || !is_among(BLOCKS, owner.parent_kind) {
            return None;
        }
        let indent = indent_at(text, owner.node.start_byte());
        let looks_inside = indent_at(text, next.start_byte()).len() > indent.len();
        let range = body.node.start_byte()..next.end_byte();
        let braced = format!("{{ {} }}", &text[range.clone()]);
        let edit = Edit::new(
            EditKind::Statement,
            if looks_inside { 40.0 } else { 3.0 },
            text,
            range,
            &braced,
        );
        Some(Edit { statement: file.spots[owner.parent?].statement.clone(), ..edit })
    };
    file.spots.iter().enumerate().filter_map(edit).collect()
}
