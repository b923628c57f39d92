//! Applies a language's table to one file.

use super::{
    edit::{Edit, Lines, indent_at},
    evidence::{Evidence, is_number, text_tokens},
    labels::{label_edits, missing_label},
    spots::{Spot, spots},
    table::{Action, EditTable, Row},
    tokens::{import_edits, mark_edits, spelling_edits},
    variables::Variables,
};
use crate::files::is_among;
use crate::language::syntax::{Syntax, words_in};
use crate::model::EditKind;
use regex_lite::{Captures, Regex};
use std::{
    collections::{BTreeSet, HashSet},
    ops::Range,
};

/// No row is tried on a longer node, nor on a line that is.
const LONGEST_NODE: usize = 3000;
/// Of the texts for `{other}`, the nearest are taken.
const MOST_OTHERS: usize = 6;

/// The edits that may mend `text`, in no order. Each has its line, from 1.
pub fn mends(text: &str, table: &EditTable, evidence: &Evidence) -> Vec<(usize, Edit)> {
    let syntax = Syntax::parse((table.grammar)(), text);
    let finder = Finder::new(text, &syntax, table, evidence);
    let spots = &finder.spots;
    let mut edits = finder.by_rows(|row| evidence.does_not_compile || row.kind != EditKind::Token);
    if evidence.does_not_compile {
        edits.retain(|it| finder.concerns_the_error(it));
    }
    edits.extend(label_edits(text, spots, table, evidence));
    edits.extend(spelling_edits(text, spots, table, evidence));
    edits.extend(import_edits(text, table, evidence));
    if evidence.does_not_compile {
        edits.extend(mark_edits(text, &syntax, table, evidence));
    }
    distinct(text, edits)
}

/// The edits that may put a believable mistake into `text`, like [`mends`].
pub fn slips(text: &str, table: &EditTable) -> Vec<(usize, Edit)> {
    let (syntax, evidence) = (Syntax::parse((table.grammar)(), text), Evidence::default());
    distinct(text, Finder::new(text, &syntax, table, &evidence).by_rows(|row| row.is_slip))
}

/// Of equal edits, the one with the greatest weight stays.
fn distinct(text: &str, mut edits: Vec<Edit>) -> Vec<(usize, Edit)> {
    let (lines, mut seen) = (Lines::of(text), HashSet::new());
    edits.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    edits.retain(|it| !it.changes_nothing() && seen.insert((it.range.clone(), it.text.clone())));
    edits.into_iter().map(|it| (lines.number_at(it.range.start), it)).collect()
}

struct Finder<'a> {
    text: &'a str,
    table: &'a EditTable,
    evidence: &'a Evidence<'a>,
    lines: Lines,
    spots: Vec<Spot<'a>>,
    variables: Variables<'a>,
    /// The names that the messages complain of.
    unknown: BTreeSet<&'a str>,
}

/// A stretch of the file at which a row applies.
struct Site<'s> {
    range: Range<usize>,
    /// For a line, the first node on it.
    spot: &'s Spot<'s>,
    is_line: bool,
}

impl<'a> Finder<'a> {
    fn new(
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

    /// Whether it is on an error's line, or declares a name that the error is about. To remove
    /// what does not compile is no mend.
    fn concerns_the_error(&self, edit: &Edit) -> bool {
        let (number, blamed) = (self.lines.number_at(edit.range.start), &self.evidence.lines);
        let words = |number| {
            words_in(self.lines.range_of(number, self.text).map_or("", |it| &self.text[it]))
        };
        let error = self.evidence.messages.lines().next().unwrap_or_default();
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

    fn by_rows(&self, is_wanted: impl Fn(&Row) -> bool) -> Vec<Edit> {
        let rows = self.table.rows.iter().copied().flatten();
        rows.filter(|row| is_wanted(row)).flat_map(|row| self.by_row(row)).collect()
    }

    fn by_row(&self, row: &Row) -> Vec<Edit> {
        let mut sites = self.sites(row.places);
        sites.retain(|it| it.range.len() <= LONGEST_NODE);
        let edit = |site: &Site, weight: f64, new: &str| {
            let edit = Edit::new(row.kind, weight, self.text, site.range.clone(), new);
            let statement = site.spot.statement.clone();
            // `else` before an `if`, for one, changes the statement before as well.
            let reaches_out = site.is_line || new.starts_with("else ") && site.spot.is_statement();
            let around = site.spot.parent.and_then(|it| self.spots[it].statement.clone());
            Edit { statement: if reaches_out { around.or(statement) } else { statement }, ..edit }
        };
        let mut edits = Vec::new();
        match row.action {
            Action::Swap(among) => {
                for site in sites.iter().filter(|it| among.split(", ").any(|t| t == self.at(it))) {
                    edits.extend(among.split(", ").map(|new| edit(site, row.weight, new)));
                }
            }
            Action::Rewrite(..) if sites.is_empty() => {}
            Action::Rewrite(pattern, into) => {
                let Ok(pattern) = Regex::new(&format!("^(?s:{pattern})$")) else { return edits };
                let found =
                    sites.iter().filter_map(|it| Some((it, pattern.captures(self.at(it))?)));
                let found: Vec<_> = found.collect();
                for (index, (site, groups)) in found.iter().enumerate() {
                    for template in into {
                        let all =
                            self.filled(template, site, groups, || self.others(&found, index));
                        let weight = row.weight / (all.len() as f64).sqrt();
                        edits.extend(all.iter().map(|new| edit(site, weight, new)));
                    }
                }
            }
        }
        edits
    }

    fn at(&self, site: &Site) -> &'a str {
        &self.text[site.range.clone()]
    }

    fn sites(&self, places: &str) -> Vec<Site<'_>> {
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

    /// The texts of the sites around the one at `index`.
    fn others(&self, found: &[(&Site, Captures)], index: usize) -> Vec<String> {
        let around = (1..50).flat_map(|step| [index.checked_sub(step), Some(index + step)]);
        let mut seen = HashSet::from([self.at(found[index].0)]);
        let texts = around.filter_map(|at| Some(self.at(found.get(at?)?.0)));
        texts.filter(|it| seen.insert(it)).take(MOST_OTHERS).map(str::to_owned).collect()
    }

    /// The `template` with each value of its placeholder.
    fn filled(
        &self,
        template: &str,
        site: &Site,
        groups: &Captures,
        others: impl FnOnce() -> Vec<String>,
    ) -> Vec<String> {
        let (old, start) = (self.at(site), site.range.start);
        let owned = |names: Vec<&str>| names.into_iter().map(str::to_owned).collect();
        let number = |change: fn(i64) -> i64| {
            let number = groups.name("n").and_then(|it| it.as_str().parse::<i32>().ok());
            Vec::from_iter(number.map(|it| change(it.into()).to_string()))
        };
        let placeholder = PLACEHOLDERS.split(' ').find(|it| template.contains(it));
        let values: Vec<String> = match placeholder.unwrap_or_default() {
            "{alike}" => {
                let own = self.variables.named(old, start);
                owned(own.map_or(Vec::new(), |it| self.variables.like(&it.shape, start)))
            }
            "{number}" => owned(self.variables.like("", site.range.end.saturating_sub(1))),
            "{list}" => {
                let shapes = self.table.list_shapes.iter();
                owned(shapes.flat_map(|it| self.variables.like(it, start)).collect())
            }
            "{changed}" => {
                let all = self.variables.like("", start).into_iter();
                owned(all.filter(|name| is_changed_in(old, name)).collect())
            }
            "{unknown}" => owned(self.unknown.iter().copied().collect()),
            "{other}" => others(),
            "{more}" => number(|it| it + 1),
            "{less}" => number(|it| it - 1),
            "{tenfold}" => number(|it| it * 10),
            "{label}" => missing_label(self.evidence, self.table),
            "{decimals}" => self.decimals(),
            "{nothing}" => vec![self.nothing(site.spot).into()],
            _ => vec![String::new()],
        };
        let fill = |value: String| {
            let template = template.replace("{indent}", indent_at(self.text, start));
            // A dollar sign would be taken for a group of the pattern.
            let filled = placeholder.map(|it| template.replace(it, &value.replace('$', "$$")));
            let mut new = String::new();
            groups.expand(&filled.unwrap_or(template), &mut new);
            new
        };
        values.into_iter().map(fill).collect()
    }

    fn decimals(&self) -> Vec<String> {
        let expected = self.evidence.differences.iter().flat_map(|it| text_tokens(&it.0));
        let decimals = expected.filter(|it| is_number(it)).filter_map(|it| it.split_once('.'));
        let counts: BTreeSet<_> = decimals.map(|(_, it)| it.len()).collect();
        counts.iter().take(3).map(usize::to_string).collect()
    }

    fn nothing(&self, spot: &Spot) -> &'static str {
        let is_alone = || {
            let siblings = self.spots.iter().filter(|it| it.parent == spot.parent);
            siblings.filter(|it| !it.node.is_extra()).count() == 1
        };
        let is_optional =
            is_among("block compound_statement module case_statement", spot.parent_kind)
                || is_among("elif_clause else_clause", spot.node.kind());
        if is_optional && !is_alone() { "" } else { self.table.empty_statement }
    }
}

const PLACEHOLDERS: &str = "{alike} {number} {list} {changed} {unknown} {other} {more} {less} \
                            {tenfold} {label} {decimals} {nothing}";

fn is_changed_in(code: &str, name: &str) -> bool {
    code.match_indices(name).any(|(at, _)| {
        let is_whole = !code[..at].ends_with(|it: char| it.is_alphanumeric() || it == '_');
        let after = code[at + name.len()..].trim_start();
        let changes = ["++", "--", "+=", "-=", "*=", "="].iter().any(|it| after.starts_with(it));
        is_whole && changes && !after.starts_with("==")
    })
}
