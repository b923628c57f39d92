//! A file with all that is known of it, and the places in it at which a row applies.

use super::{
    edit::Lines,
    evidence::Evidence,
    spots::{Spot, spots},
    table::EditTable,
    variables::Variables,
};
use crate::language::syntax::{Syntax, words_in};
use std::{
    collections::{BTreeSet, HashSet},
    ops::Range,
};

pub struct Parsed<'a> {
    pub text: &'a str,
    pub table: &'a EditTable,
    pub evidence: &'a Evidence<'a>,
    pub lines: Lines,
    pub spots: Vec<Spot<'a>>,
    pub variables: Variables<'a>,
    /// The names that the messages complain of.
    pub unknown: BTreeSet<&'a str>,
}

/// A stretch of the file at which a row applies.
pub struct Site<'s> {
    pub range: Range<usize>,
    /// For a line, the first node on it.
    pub spot: &'s Spot<'s>,
    pub is_line: bool,
}

impl<'a> Parsed<'a> {
    pub fn new(
        text: &'a str,
        syntax: &'a Syntax,
        table: &'a EditTable,
        evidence: &'a Evidence,
    ) -> Self {
        let spots = syntax.root().map_or(Vec::new(), |root| spots(root, table));
        let variables = Variables::of(text, &spots, table);
        let said: HashSet<_> = words_in(&evidence.messages).collect();
        let is_unknown = |spot: &&Spot| {
            let (name, start) = (&text[spot.node.byte_range()], spot.node.start_byte());
            spot.node.kind() == "identifier"
                && said.contains(name)
                && evidence.lines.contains(&(spot.node.start_position().row + 1))
                && !spot.is_at(table.not_variables)
                && (variables.named(name, start).is_none()
                    || evidence.messages.contains(&format!("variable '{name}'")))
        };
        let unknown = spots.iter().filter(is_unknown).map(|it| &text[it.node.byte_range()]);
        Self {
            text,
            table,
            evidence,
            unknown: unknown.collect(),
            lines: Lines::of(text),
            spots,
            variables,
        }
    }

    pub fn at(&self, site: &Site) -> &'a str {
        &self.text[site.range.clone()]
    }

    pub fn sites(&self, places: &str) -> Vec<Site<'_>> {
        if places == "line" {
            let mut seen = HashSet::new();
            let sites = self.spots.iter().filter_map(|spot| {
                let Spot { node, parent_kind, .. } = spot;
                let number = node.start_position().row + 1;
                let is_first = node.kind() != "block" && !parent_kind.is_empty();
                let range = self.lines.range_of(number, self.text)?;
                (is_first && seen.insert(number)).then_some(Site { range, spot, is_line: true })
            });
            return sites.collect();
        }
        let is_site = |spot: &&Spot| {
            let (name, start) = (&self.text[spot.node.byte_range()], spot.node.start_byte());
            let is_name =
                || spot.node.kind() == "identifier" && !spot.is_at(self.table.not_variables);
            let used = || {
                self.variables.named(name, start).filter(|_| !spot.is_at(self.table.declarations))
            };
            match places {
                "variable" => is_name() && used().is_some(),
                "number" => is_name() && used().is_some_and(|it| it.shape.is_empty()),
                "unknown" => is_name() && self.unknown.contains(name),
                _ => spot.is_at(places) && !spot.node.is_extra(),
            }
        };
        let spots = self.spots.iter().filter(is_site);
        spots.map(|spot| Site { range: spot.node.byte_range(), spot, is_line: false }).collect()
    }
}
