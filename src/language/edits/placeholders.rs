//! The values of the placeholders that `table.rs` lists.

use super::{
    edit::indent_at,
    evidence::{is_number, text_tokens},
    labels::missing_label,
    parsed::{Parsed, Site},
    spots::Spot,
};
use crate::files::is_among;
use regex_lite::Captures;
use std::collections::BTreeSet;

const PLACEHOLDERS: &str = "{alike} {number} {list} {changed} {unknown} {other} {more} {less} \
                            {tenfold} {label} {decimals} {nothing}";

/// The `template` with each value of its placeholder.
pub fn filled(
    file: &Parsed,
    template: &str,
    site: &Site,
    groups: &Captures,
    others: impl FnOnce() -> Vec<String>,
) -> Vec<String> {
    let (old, start) = (file.at(site), site.range.start);
    let owned = |names: Vec<&str>| names.into_iter().map(str::to_owned).collect();
    let number = |change: fn(i64) -> i64| {
        let number = groups.name("n").and_then(|it| it.as_str().parse::<i32>().ok());
        Vec::from_iter(number.map(|it| change(it.into()).to_string()))
    };
    let placeholder = PLACEHOLDERS.split(' ').find(|it| template.contains(it));
    let values: Vec<String> = match placeholder.unwrap_or_default() {
        "{alike}" => {
            let own = file.variables.named(old, start);
            owned(own.map_or(Vec::new(), |it| file.variables.like(&it.shape, start)))
        }
        "{number}" => owned(file.variables.like("", site.range.end.saturating_sub(1))),
        "{list}" => {
            let shapes = file.table.list_shapes.iter();
            owned(shapes.flat_map(|it| file.variables.like(it, start)).collect())
        }
        "{changed}" => {
            let all = file.variables.like("", start).into_iter();
            owned(all.filter(|name| is_changed_in(old, name)).collect())
        }
        "{unknown}" => owned(file.unknown.iter().copied().collect()),
        "{other}" => others(),
        "{more}" => number(|it| it + 1),
        "{less}" => number(|it| it - 1),
        "{tenfold}" => number(|it| it * 10),
        "{label}" => missing_label(file.evidence, file.table),
        "{decimals}" => decimals(file),
        "{nothing}" => vec![nothing(file, site.spot).into()],
        _ => vec![String::new()],
    };
    let fill = |value: String| {
        let template = template.replace("{indent}", indent_at(file.text, start));
        // A dollar sign would be taken for a group of the pattern.
        let filled = placeholder.map(|it| template.replace(it, &value.replace('$', "$$")));
        let mut new = String::new();
        groups.expand(&filled.unwrap_or(template), &mut new);
        new
    };
    values.into_iter().map(fill).collect()
}

fn decimals(file: &Parsed) -> Vec<String> {
    let expected = file.evidence.differences.iter().flat_map(|it| text_tokens(&it.0));
    let decimals = expected.filter(|it| is_number(it)).filter_map(|it| it.split_once('.'));
    let counts: BTreeSet<_> = decimals.map(|(_, it)| it.len()).collect();
    counts.iter().take(3).map(usize::to_string).collect()
}

fn nothing(file: &Parsed, spot: &Spot) -> &'static str {
    let is_alone = || {
        let siblings = file.spots.iter().filter(|it| it.parent == spot.parent);
        siblings.filter(|it| !it.node.is_extra()).count() == 1
    };
    let is_optional = is_among("block compound_statement module case_statement", spot.parent_kind)
        || is_among("elif_clause else_clause", spot.node.kind());
    if is_optional && !is_alone() { "" } else { file.table.empty_statement }
}

fn is_changed_in(code: &str, name: &str) -> bool {
    code.match_indices(name).any(|(at, _)| {
        let is_whole = !code[..at].ends_with(|it: char| it.is_alphanumeric() || it == '_');
        let after = code[at + name.len()..].trim_start();
        let changes = ["++", "--", "+=", "-=", "*=", "="].iter().any(|it| after.starts_with(it));
        is_whole && changes && !after.starts_with("==")
    })
}
