//! The parts of the page that its script reads only when they are shown, one JSON text a line.
//! They are most of a large class's page, which opens quickly because they wait.

use super::text::Quote;
use crate::model::Excerpt;
use serde::Serialize;
use std::io::{self, Write};

#[derive(Default)]
pub(super) struct Records<'a>(Vec<Record<'a>>);

enum Record<'a> {
    Json(Box<str>),
    /// Whole outputs are large, so each becomes JSON only as it is written.
    Quoted(&'a Excerpt),
}

impl<'a> Records<'a> {
    /// Returns its line, from 0.
    pub fn add(&mut self, record: &impl Serialize) -> usize {
        self.0.push(Record::Json(embedded(record).into()));
        self.0.len() - 1
    }

    pub fn add_quote(&mut self, excerpt: &'a Excerpt) -> usize {
        self.0.push(Record::Quoted(excerpt));
        self.0.len() - 1
    }

    pub fn hash_into(&self, hasher: &mut blake3::Hasher) {
        for record in &self.0 {
            hasher.update(match record {
                Record::Json(json) => json.as_bytes(),
                Record::Quoted(excerpt) => &excerpt.text.0,
            });
        }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.0.iter().try_for_each(|record| match record {
            Record::Json(json) => writeln!(out, "{json}"),
            Record::Quoted(excerpt) => writeln!(out, "{}", embedded(&Quote::new(excerpt))),
        })
    }
}

/// Without a `<` nothing can end the element that holds it, or open a comment in it.
pub(super) fn embedded(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).unwrap_or_default();
    if json.contains('<') { json.replace('<', "\\u003c") } else { json }
}
