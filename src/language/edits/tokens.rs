//! Edits that an error message asks for: a mark, a name's spelling, an import.

use super::{
    edit::{Edit, Lines, indent_at},
    evidence::{Evidence, is_near_spelling},
    spots::Spot,
    table::EditTable,
};
use crate::files::is_among;
use crate::language::syntax::{Syntax, Token, words_in};
use crate::model::EditKind;
use regex_lite::Regex;
use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

/// So many edits of marks are tried on the parser, which is far quicker than the compiler.
const MOST_PARSED: usize = 1200;

fn edit(weight: f64, text: &str, range: Range<usize>, new: &str) -> Edit {
    Edit::new(EditKind::Token, weight, text, range, new)
}

/// A word that the error is about becomes one like it; or a definition takes the name that is missed.
pub fn spelling_edits(
    text: &str,
    spots: &[Spot],
    table: &EditTable,
    evidence: &Evidence,
) -> Vec<Edit> {
    let said: BTreeSet<_> = words_in(&evidence.messages).collect();
    let names = spots.iter().filter(|it| it.node.kind().ends_with("identifier"));
    let names: Vec<_> = names.map(|it| (it, &text[it.node.byte_range()])).collect();
    let mut uses = BTreeMap::<&str, usize>::new();
    names.iter().for_each(|(_, name)| *uses.entry(name).or_default() += 1);
    let known = uses.keys().copied().chain(table.words.split(' ')).chain(said.iter().copied());
    let known: BTreeSet<_> = known.collect();
    let mut edits = Vec::new();
    for (spot, name) in names.into_iter().filter(|_| !said.is_empty()) {
        let is_blamed = evidence.lines.contains(&(spot.node.start_position().row + 1))
            || evidence.lines.is_empty() && said.contains(name);
        let is_lonely = uses[name] == 1;
        let is_definition = spot.parent_kind.contains("decl") || spot.parent_kind.contains("defin");
        let weight = match (is_blamed, is_lonely) {
            (true, true) => 150.0,
            (true, false) if said.contains(name) && !is_among(table.words, name) => 60.0,
            (false, _) if is_lonely || is_definition => 40.0,
            _ => continue,
        };
        let meant = if is_blamed { &known } else { &said };
        for other in meant.iter().filter(|it| is_near_spelling(it, name)) {
            let edit = edit(weight, text, spot.node.byte_range(), other);
            edits.push(Edit { statement: spot.statement.clone(), ..edit });
        }
    }
    edits
}

pub fn import_edits(text: &str, table: &EditTable, evidence: &Evidence) -> Vec<Edit> {
    let is_import = |line: &str| {
        ["#include", "import ", "package ", "from "].iter().any(|it| line.starts_with(it))
    };
    let (mut at, mut end) = (0, 0);
    for line in text.split_inclusive('\n') {
        end += line.len();
        at = if is_import(line) && line.ends_with('\n') { end } else { at };
    }
    let import = |(pattern, template): &(&str, &str)| {
        let mut line = String::new();
        Regex::new(pattern).ok()?.captures(&evidence.messages)?.expand(template, &mut line);
        Some(edit(200.0, text, at..at, &(line + "\n")))
    };
    table.imports.iter().filter_map(import).collect()
}

/// A mark is added, removed or replaced at the first error, or on the line before.
pub fn mark_edits(
    text: &str,
    syntax: &Syntax,
    table: &EditTable,
    evidence: &Evidence,
) -> Vec<Edit> {
    let (tokens, lines) = (syntax.tokens(), Lines::of(text));
    let line_of = |it: &Token| it.node.start_position().row + 1;
    let blamed = evidence.lines.first().copied().unwrap_or(usize::MAX);
    let earlier = tokens.iter().map(line_of).rfind(|&it| it < blamed);
    let flaws = syntax.flaws();
    let flawed = flaws.iter().map(|it| it.start_position().row + 1).take(2);
    let mut near = Vec::new();
    for number in [blamed].into_iter().chain(earlier).chain(flawed) {
        near.extend(Some(number).filter(|it| !near.contains(it)));
    }

    let first_error = evidence.messages.lines().next().unwrap_or_default();
    let is_asked =
        |mark: &str| ["'", "‘"].iter().any(|quote| first_error.contains(&format!("{quote}{mark}")));
    let (mut sure, mut doubtful) = (unclosed_braces(text, &tokens, table), Vec::new());
    for missing in flaws.iter().filter(|it| it.is_missing() && !it.is_named()) {
        sure.push(edit(120.0, text, missing.byte_range(), missing.kind()));
    }
    for (rank, &number) in near.iter().enumerate() {
        let on_line: Vec<_> = tokens.iter().filter(|it| line_of(it) == number).collect();
        let nearness = 1.0 - rank as f64 / 10.0;
        for (index, token) in on_line.iter().enumerate().rev() {
            let (range, is_last) = (token.node.byte_range(), index + 1 == on_line.len());
            let is_mark = !token.is_word() && token.text.len() <= 2;
            for mark in table.marks.split(' ') {
                let weight = nearness * if is_asked(mark) { 100.0 } else { 40.0 };
                let added = edit(weight, text, range.end..range.end, mark);
                if is_last && is_asked(mark) && token.text != mark {
                    sure.push(Edit { weight: weight / 2.0, ..added.clone() });
                }
                doubtful.push(Edit { weight: weight * if is_last { 2.0 } else { 1.0 }, ..added });
                doubtful.extend(is_mark.then(|| edit(weight * 1.1, text, range.clone(), mark)));
                if "\"'(".contains(mark) {
                    doubtful.push(edit(weight * 0.9, text, range.start..range.start, mark));
                }
            }
            doubtful.extend(is_mark.then(|| edit(nearness * 60.0, text, range.clone(), "")));
        }
        if let Some(range) = lines.range_of(number, text) {
            doubtful.push(edit(300.0, text, range.clone(), &straightened(&text[range.clone()])));
            sure.extend(reindented(text, range.start, table, first_error));
        }
    }
    doubtful.truncate(MOST_PARSED);
    doubtful.retain(|it| {
        !it.changes_nothing() && syntax.flaws_after(it.range.clone(), &it.text) < flaws.len()
    });
    let mut edits = [sure, doubtful].concat();
    let unpaired = unpaired_brackets(tokens.iter().map(|it| it.text));
    for edit in &mut edits {
        let [gone, new] =
            [&text[edit.range.clone()], &edit.text].map(|it| unpaired_brackets(it.split("")));
        let after = (0..unpaired.len()).map(|it| (unpaired[it] - gone[it] + new[it]).abs());
        edit.weight *=
            4f64.powi(unpaired.iter().map(|it| it.abs()).sum::<i32>() - after.sum::<i32>());
    }
    edits
}

/// For each kind of bracket, how many more open than close.
fn unpaired_brackets<'t>(marks: impl Iterator<Item = &'t str> + Clone) -> [i32; 3] {
    let count = |mark| marks.clone().filter(|it| *it == mark).count() as i32;
    [("(", ")"), ("[", "]"), ("{", "}")].map(|(open, close)| count(open) - count(close))
}

/// Word processors put curly quotes and long dashes into code.
fn straightened(line: &str) -> String {
    line.replace(['“', '”'], "\"").replace(['‘', '’'], "'").replace(['–', '−'], "-")
}

/// The line at `start`, at each depth that the lines before it have.
fn reindented(text: &str, start: usize, table: &EditTable, error: &str) -> Vec<Edit> {
    if !table.minds_indentation || !error.to_lowercase().contains("indent") {
        return Vec::new();
    }
    let earlier = text[..start].lines().rev().filter(|it| !it.trim().is_empty()).take(20);
    let mut depths: Vec<_> = earlier.map(|it| indent_at(it, 0).to_owned()).collect();
    depths.extend(depths.first().map(|it| format!("{it}    ")));
    let own = start..start + indent_at(text, start).len();
    depths.iter().map(|it| edit(100.0, text, own.clone(), it)).collect()
}

/// The compiler misses a `}` only at the end of the file. It belongs where the indentation first
/// leaves a block that is still open.
fn unclosed_braces(text: &str, tokens: &[Token], table: &EditTable) -> Vec<Edit> {
    let [.., braces] = unpaired_brackets(tokens.iter().map(|it| it.text));
    if table.minds_indentation || braces <= 0 {
        return Vec::new();
    }
    let (mut open, mut edits) = (Vec::<&str>::new(), Vec::new());
    for token in tokens {
        let start = token.node.start_byte();
        let indent = indent_at(text, start);
        let starts_line = token.node.start_position().column == indent.len();
        let leaves = |block: &&&str| indent.len() + usize::from(token.text == "}") <= block.len();
        if let Some(block) = open.last().filter(leaves).filter(|_| starts_line && edits.len() < 4) {
            let (at, weight) = (start - indent.len(), 250.0 - edits.len() as f64);
            edits.push(edit(weight, text, at..at, &format!("{block}}}\n")));
        }
        match token.text {
            "{" => open.push(indent),
            "}" => drop(open.pop()),
            _ => {}
        }
    }
    let end = text.trim_end().len();
    edits.push(edit(240.0, text, end..end, "\n}"));
    edits
}
