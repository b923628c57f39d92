//! Applies a language's table to one file.

use super::{
    blocks::brace_edits,
    edit::{Edit, Lines},
    evidence::Evidence,
    labels::label_edits,
    parsed::{Parsed, Site},
    placeholders::filled,
    table::{Action, EditTable, Row},
    tokens::{import_edits, mark_edits, spelling_edits},
};
use crate::language::syntax::{Syntax, words_in};
use crate::model::EditKind;
use regex_lite::{Captures, Regex};
use std::collections::HashSet;

/// No row is tried on a longer node, nor on a line that is.
const LONGEST_NODE: usize = 3000;
/// Of the texts for `{other}`, the nearest are taken.
const MOST_OTHERS: usize = 6;

/// The edits that may mend `text`, in no order. Each has its line, from 1.
pub fn mends(text: &str, table: &EditTable, evidence: &Evidence) -> Vec<(usize, Edit)> {
    let syntax = Syntax::parse((table.grammar)(), text);
    let file = &Parsed::new(text, &syntax, table, evidence);
    let spots = &file.spots;
    let mut edits = by_rows(file, |row| evidence.does_not_compile || row.kind != EditKind::Token);
    if evidence.does_not_compile {
        edits.retain(|it| concerns_the_error(file, it));
    }
    edits.extend(label_edits(text, spots, table, evidence));
    edits.extend(spelling_edits(text, spots, table, evidence));
    edits.extend(import_edits(text, table, evidence));
    if evidence.does_not_compile {
        edits.extend(mark_edits(text, &syntax, table, evidence));
    } else {
        edits.extend(brace_edits(file));
    }
    distinct(text, edits)
}

/// The edits that may put a believable mistake into `text`, like [`mends`].
pub fn slips(text: &str, table: &EditTable) -> Vec<(usize, Edit)> {
    let (syntax, evidence) = (Syntax::parse((table.grammar)(), text), Evidence::default());
    distinct(text, by_rows(&Parsed::new(text, &syntax, table, &evidence), |row| row.is_slip))
}

/// Of equal edits, the one with the greatest weight stays.
fn distinct(text: &str, mut edits: Vec<Edit>) -> Vec<(usize, Edit)> {
    let (lines, mut seen) = (Lines::of(text), HashSet::new());
    edits.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    edits.retain(|it| !it.changes_nothing() && seen.insert((it.range.clone(), it.text.clone())));
    edits.into_iter().map(|it| (lines.number_at(it.range.start), it)).collect()
}

/// Whether it is on an error's line, or declares a name that the error is about. To remove
/// what does not compile is no mend.
fn concerns_the_error(file: &Parsed, edit: &Edit) -> bool {
    let (number, blamed) = (file.lines.number_at(edit.range.start), &file.evidence.lines);
    let words =
        |number| words_in(file.lines.range_of(number, file.text).map_or("", |it| &file.text[it]));
    let error = file.evidence.messages.lines().next().unwrap_or_default();
    let is_at_issue = |word: &str| {
        words_in(error).any(|it| it == word)
            && blamed.iter().flat_map(|it| words(*it)).any(|it| it == word)
    };
    match edit.kind {
        EditKind::Statement | EditKind::Label => false,
        _ if blamed.contains(&number) => true,
        EditKind::Token | EditKind::InitialValue | EditKind::Type => {
            words(number).chain(words_in(&edit.text)).any(is_at_issue)
        }
        _ => false,
    }
}

fn by_rows(file: &Parsed, is_wanted: impl Fn(&Row) -> bool) -> Vec<Edit> {
    let rows = file.table.rows.iter().copied().flatten();
    rows.filter(|row| is_wanted(row)).flat_map(|row| by_row(file, row)).collect()
}

fn by_row(file: &Parsed, row: &Row) -> Vec<Edit> {
    let mut sites = file.sites(row.places);
    sites.retain(|it| it.range.len() <= LONGEST_NODE);
    let edit = |site: &Site, weight: f64, new: &str| {
        let edit = Edit::new(row.kind, weight, file.text, site.range.clone(), new);
        let statement = site.spot.statement.clone();
        // `else` before an `if`, for one, changes the statement before as well.
        let reaches_out = site.is_line || new.starts_with("else ") && site.spot.is_statement();
        let around = site.spot.parent.and_then(|it| file.spots[it].statement.clone());
        Edit { statement: if reaches_out { around.or(statement) } else { statement }, ..edit }
    };
    let mut edits = Vec::new();
    match row.action {
        Action::Swap(among) => {
            for site in sites.iter().filter(|it| among.split(", ").any(|t| t == file.at(it))) {
                edits.extend(among.split(", ").map(|new| edit(site, row.weight, new)));
            }
        }
        Action::Rewrite(..) if sites.is_empty() => {}
        Action::Rewrite(pattern, into) => {
            let Ok(pattern) = Regex::new(&format!("^(?s:{pattern})$")) else { return edits };
            let found = sites.iter().filter_map(|it| Some((it, pattern.captures(file.at(it))?)));
            let found: Vec<_> = found.collect();
            for (index, (site, groups)) in found.iter().enumerate() {
                for template in into {
                    let all = filled(file, template, site, groups, || others(file, &found, index));
                    let weight = row.weight / (all.len() as f64).sqrt();
                    edits.extend(all.iter().map(|new| edit(site, weight, new)));
                }
            }
        }
    }
    edits
}

/// The texts of the sites around the one at `index`.
fn others(file: &Parsed, found: &[(&Site, Captures)], index: usize) -> Vec<String> {
    let around = (1..50).flat_map(|step| [index.checked_sub(step), Some(index + step)]);
    let mut seen = HashSet::from([file.at(found[index].0)]);
    let texts = around.filter_map(|at| Some(file.at(found.get(at?)?.0)));
    texts.filter(|it| seen.insert(it)).take(MOST_OTHERS).map(str::to_owned).collect()
}
