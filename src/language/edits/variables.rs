//! The variables of a file: where each may be used, and roughly what it holds.

use super::{
    spots::{Spot, ancestors},
    table::EditTable,
};
use crate::files::is_among;
use std::ops::Range;

/// Of the variables in scope, only the latest are offered for an edit.
const MOST_OFFERED: usize = 12;

pub struct Variable<'a> {
    pub name: &'a str,
    /// Equal for variables that can stand for each other; empty where it may be a number.
    pub shape: String,
    scope: Range<usize>,
}

pub struct Variables<'a>(Vec<Variable<'a>>);

impl<'a> Variables<'a> {
    pub fn of(text: &'a str, spots: &[Spot], table: &EditTable) -> Self {
        let variable = |(index, spot): (usize, &Spot)| {
            let is_name = is_among("identifier field_identifier", spot.node.kind());
            if !is_name || !spot.is_at(table.declarations) {
                return None;
            }
            let scope =
                ancestors(spots, index).find(|it| is_among(table.scopes, it.node.kind()))?;
            // A parameter of a mere prototype lives nowhere.
            let in_prototype = ancestors(spots, index).any(|it| it.node.kind() == "parameter_list")
                && !is_among("function_definition lambda_expression", scope.node.kind());
            let (place, scope) = (spot.node.start_byte(), scope.node.byte_range());
            let is_member = is_among("field_declaration class_body", spot.parent_kind);
            // It has no value yet in its own initial value.
            let declarator = spot.node.parent().filter(|it| it.kind().ends_with("_declarator"));
            let start = declarator.map_or(place, |it| it.end_byte());
            let scope = if is_member { scope } else { start..scope.end };
            let (name, shape) = (&text[spot.node.byte_range()], shape(text, spots, index, table));
            (!in_prototype).then_some(Variable { name, shape, scope })
        };
        Self(spots.iter().enumerate().filter_map(variable).collect())
    }

    pub fn named(&self, name: &str, at: usize) -> Option<&Variable<'a>> {
        self.0.iter().rfind(|it| it.name == name && it.scope.contains(&at))
    }

    /// The names of those with this `shape` that can be used `at` a place.
    pub fn like(&self, shape: &str, at: usize) -> Vec<&'a str> {
        let mut names = Vec::new();
        let usable = self.0.iter().rev().filter(|it| it.shape == shape && it.scope.contains(&at));
        for Variable { name, .. } in usable {
            if !names.contains(name) && names.len() < MOST_OFFERED {
                names.push(name);
            }
        }
        names
    }
}

/// Its type, with a `[]` for each level of array or pointer.
fn shape(text: &str, spots: &[Spot], index: usize, table: &EditTable) -> String {
    let mut levels = String::new();
    for Spot { node, .. } in ancestors(spots, index).take(6) {
        let is_level = is_among("array_declarator pointer_declarator", node.kind());
        if is_level || node.child_by_field_name("dimensions").is_some() {
            levels += "[]";
        }
        if let Some(kind) = node.child_by_field_name("type") {
            let kind = &text[kind.byte_range()];
            let is_number = table.number_types.is_empty()
                || kind.split_whitespace().all(|it| is_among(table.number_types, it));
            return if is_number { levels } else { kind.to_owned() + &levels };
        }
    }
    levels
}
