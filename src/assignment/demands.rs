//! The items that a group's `must_not_use`, `must_use`, `leak_free` and `rubric` become.

use super::{
    case::{Case, NO_INPUT},
    cases::is_secret,
    demand::{DemandKind, ItemDemand, SourceRule},
    pattern::Pattern,
    rules::CaseRules,
    settings_file::{GroupSettings, OneOrMore, SettingsFile, has_demands},
};
use crate::language::{Usage, words_in};
use crate::model::{CompareMode, Comparison, Points, Result, did_you_mean};
use std::{cell::LazyCell, collections::BTreeSet, sync::Arc};
use toml::Spanned;

const MOST_NAMES: usize = 500;
const MOST_CRITERIA: usize = 100;

/// In the order of the file, with the hand marks last. `runs` are the cases and unit tests, and
/// `program_of` gives the `program` of a group.
pub fn items(
    file: &SettingsFile,
    runs: &[Case],
    program_of: impl Fn(&str) -> Option<String>,
) -> Result<Vec<Case>> {
    let mut tables: Vec<_> = file.keys.groups.iter().filter(|(_, it)| has_demands(it)).collect();
    tables.sort_by_key(|(name, _)| name.span().start);
    let called = LazyCell::new(|| Arc::new(called_names(runs)));
    let mut items = Vec::<Case>::new();
    for (stated, table) in tables {
        let Pattern { text: group, glob } = Pattern::new(stated.get_ref());
        if glob.is_some() || group.is_empty() {
            let cause = "a group with rules or a rubric gives them its name, so that cannot be \
                         empty or have `*` or `?`";
            return Err(file.error(stated, cause));
        }
        let programs = one_of_each_program(runs, program_of(&group));
        if programs.is_empty() {
            return Err(file.error(stated, format!("no case has the `program` of `{group}`")));
        }
        let rule = |names| -> Result<SourceRule> {
            Ok(SourceRule { usages: usages(names, file)?, called: Arc::clone(&called) })
        };
        let mut demands = Vec::new();
        if let Some(names) = &table.must_not_use {
            demands.push(("must_not_use", DemandKind::MustNotUse(rule(names)?), programs.clone()));
        }
        if let Some(names) = &table.must_use {
            demands.push(("must_use", DemandKind::MustUse(rule(names)?), programs.clone()));
        }
        if let Some(patterns) = &table.leak_free {
            demands.push(("leak_free", DemandKind::LeakFree, named_cases(patterns, runs, file)?));
        }
        for (name, most) in criteria(stated, table, file)? {
            demands.push((name, DemandKind::Mark(most), programs.clone()));
        }
        for (name, kind, rests_on) in demands {
            let item = item(&group, name, ItemDemand { kind, rests_on });
            // A spreadsheet's headings are read in any letter case.
            let is_same = |it: &Case| it.name.to_lowercase() == item.name.to_lowercase();
            if runs.iter().chain(&items).any(is_same) {
                let cause = format!("two items are called `{}`; rename one", item.name);
                return Err(file.error(stated, cause));
            }
            items.push(item);
        }
    }
    items.sort_by_key(Case::is_mark);
    Ok(items)
}

fn item(group: &str, name: &str, demand: ItemDemand) -> Case {
    Case {
        name: format!("{group}/{name}").into(),
        group: group.into(),
        // A student reads each mark in the feedback.
        secret: is_secret(group) && !matches!(demand.kind, DemandKind::Mark(_)),
        input: NO_INPUT.into(),
        rules: CaseRules::default(),
        demand: Some(demand.into()),
        ..Case::blank(Comparison::by(CompareMode::Unjudged))
    }
}

/// Without a `program`, of every part. An open case is taken where there is one, so that a kit has it.
fn one_of_each_program(runs: &[Case], program: Option<String>) -> Vec<Arc<str>> {
    let (open, secret): (Vec<_>, Vec<_>) = runs.iter().partition(|it| !it.secret);
    let mut seen = BTreeSet::new();
    let own =
        open.iter().chain(&secret).filter(|it| program.is_none() || it.rules.program == program);
    own.filter(|it| seen.insert(it.part())).map(|it| it.name.clone()).collect()
}

fn called_names(runs: &[Case]) -> BTreeSet<String> {
    let (mut seen, mut names) = (BTreeSet::new(), BTreeSet::new());
    for piece in runs.iter().flat_map(|it| &it.piece).filter(|it| seen.insert(&it.name)) {
        let helpers = piece.files.names().map(|name| piece.files.text(name));
        for text in helpers.chain([piece.text.as_str().into()]) {
            // A test's own `main` calls none of the student's.
            let own = ["int main", "void main", "unittest.main", "pytest.main"];
            let text = own.iter().fold(text.into_owned(), |text, it| text.replace(it, ""));
            names.extend(words_in(&text).map(str::to_owned));
        }
    }
    names
}

fn listed<'a>(stated: &'a Spanned<OneOrMore>, file: &SettingsFile) -> Result<&'a [String]> {
    match stated.get_ref().all() {
        [] => Err(file.error(stated, "the list is empty; name something, or remove the key")),
        all if all.len() > MOST_NAMES => {
            Err(file.error(stated, format!("the list is longer than the limit of {MOST_NAMES}")))
        }
        all => Ok(all),
    }
}

fn usages(stated: &Spanned<OneOrMore>, file: &SettingsFile) -> Result<Vec<Usage>> {
    let parse = |text: &String| Usage::parse(text).map_err(|cause| file.error(stated, cause));
    listed(stated, file)?.iter().map(parse).collect()
}

fn named_cases(
    stated: &Spanned<OneOrMore>,
    runs: &[Case],
    file: &SettingsFile,
) -> Result<Vec<Arc<str>>> {
    let patterns: Vec<_> = listed(stated, file)?.iter().map(|it| Pattern::new(it)).collect();
    if let Some(Pattern { text, .. }) =
        patterns.iter().find(|pattern| !runs.iter().any(|case| pattern.covers(case)))
    {
        let names = runs.iter().flat_map(|case| [&*case.group, &case.name]);
        let advice = Some(did_you_mean(text, names)).filter(|it| !it.is_empty());
        let advice = advice.unwrap_or("; name a case, a folder of cases, or \"*\" for all".into());
        return Err(file.error(stated, format!("`{text}` matches no case{advice}")));
    }
    let named = runs.iter().filter(|case| patterns.iter().any(|it| it.covers(case)));
    Ok(named.map(|case| case.name.clone()).collect())
}

/// Each with its highest mark, in the order of the file.
fn criteria<'a>(
    group: &Spanned<String>,
    table: &'a GroupSettings,
    file: &SettingsFile,
) -> Result<Vec<(&'a str, Points)>> {
    let Some(rubric) = &table.rubric else { return Ok(Vec::new()) };
    if !(1..=MOST_CRITERIA).contains(&rubric.len()) {
        let cause = format!("a rubric has 1 to {MOST_CRITERIA} criteria, as {{ names = 5 }}");
        return Err(file.error(group, cause));
    }
    let mut stated: Vec<_> = rubric.iter().collect();
    stated.sort_by_key(|(name, _)| name.span().start);
    let criteria = stated.into_iter().map(|(name, most)| {
        let (text, most) = (name.get_ref().trim(), Points::from_decimal(most.0));
        let most = most.filter(|it| !it.is_zero() && !text.is_empty());
        let cause = "a criterion needs a name, and points above 0";
        Ok((text, most.ok_or_else(|| file.error(name, cause))?))
    });
    criteria.collect()
}
