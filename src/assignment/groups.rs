//! The `[groups]` of `casemark.toml`, laid over the cases.

use super::{
    case::Case,
    pattern::Pattern,
    scoring::{Group, Reports, Requirement, Scoring, Stake},
    settings_file::{GroupSettings, SettingsFile, has_demands, is_only_settings},
};
use crate::model::{Points, Result, did_you_mean, some_of};
use std::collections::{BTreeSet, HashMap};
use toml::Spanned;

/// A row of the results, with its table if it has one.
struct Row<'a> {
    name: String,
    cases: Vec<usize>,
    table: Option<&'a GroupSettings>,
}

/// Puts each case in its group. `full_score` is the score with which a checker gives full marks;
/// `None` means the case's own points.
pub fn scoring(
    cases: &mut [Case],
    file: &SettingsFile,
    full_score: Option<&Points>,
    warnings: &mut Vec<String>,
) -> Result<Scoring> {
    let rows = rows(cases, file)?;
    let mut stakes = vec![Stake::new(Points::one(), Reports::Ignored); cases.len()];
    let mut groups = Vec::new();
    for (row, requires) in rows.iter().zip(requirements(&rows, cases, file)?) {
        let each = worth_of_each(row, cases, file)?;
        // A checker's absolute score cannot be out of nothing.
        let reports = match full_score {
            None if each.is_zero() => Reports::Ignored,
            _ => Reports::OutOf(full_score.unwrap_or(&each).clone()),
        };
        for &case in &row.cases {
            stakes[case] = match cases[case].highest_mark() {
                Some(most) => Stake::new(most.clone(), Reports::OutOf(most.clone())),
                None => Stake::new(each.clone(), reports.clone()),
            };
            cases[case].group.clone_from(&row.name);
        }
        groups.push(Group {
            all_or_nothing: row.table.is_some_and(|table| table.all_or_nothing),
            requires,
            ..Group::row(&row.name, row.cases.iter().copied())
        });
    }
    let unlisted = rows.iter().filter(|row| row.table.is_none()).flat_map(|row| &row.cases);
    let unlisted: Vec<_> = unlisted.map(|&case| &cases[case].name).collect();
    if !unlisted.is_empty() && file.keys.groups.values().any(|table| table.points.is_some()) {
        let (file, names) = (file.path().display(), some_of(&unlisted));
        warnings.push(format!("{file}: in no group, and so worth one point each: {names}"));
    }
    Ok(Scoring { stakes, root: Group::of_groups(groups) })
}

/// A rubric's criteria have their own points, and the row's other items share the rest.
fn worth_of_each(row: &Row, cases: &[Case], file: &SettingsFile) -> Result<Points> {
    let stated = row.table.and_then(|table| Points::from_decimal(table.points?.0));
    let Some(stated) = stated else { return Ok(Points::one()) };
    let marks: Vec<_> = row.cases.iter().filter_map(|&case| cases[case].highest_mark()).collect();
    let (others, by_hand) = (row.cases.len() - marks.len(), marks.into_iter().sum::<Points>());
    let name = file.keys.groups.keys().find(|it| Pattern::tidy(it.get_ref()) == row.name);
    match name.filter(|_| stated < by_hand || others == 0 && stated != by_hand) {
        Some(name) => Err(file.error(
            name,
            format!("`{name}` has {stated} points, but its rubric adds up to {by_hand}; mend one, or remove `points`"),
        )),
        None => Ok(&(&stated - &by_hand) / &Points::whole(others)),
    }
}

/// A group's name, its table, and the cases that it matches.
type Table<'a> = (&'a Spanned<String>, &'a GroupSettings, Vec<usize>);

/// From the narrowest.
pub fn tables<'a>(cases: &[Case], file: &'a SettingsFile) -> Result<Vec<Table<'a>>> {
    let mut tables = Vec::new();
    for (name, table) in &file.keys.groups {
        let members = match matching(name, cases, file) {
            // The items of its rules and marks may be still to come.
            Err(_) if has_demands(table) => Vec::new(),
            members => members?,
        };
        tables.push((name, table, members));
    }
    tables.sort_by_key(|(name, _, members)| (members.len(), usize::MAX - name.get_ref().len()));
    Ok(tables)
}

fn rows<'a>(cases: &[Case], file: &'a SettingsFile) -> Result<Vec<Row<'a>>> {
    // The narrowest table that matches a case has it, and one that gives points goes first.
    let mut tables = tables(cases, file)?;
    tables.sort_by_key(|(_, table, _)| is_only_settings(table));
    let mut taken = vec![false; cases.len()];
    let mut rows = Vec::new();
    for (name, table, mut members) in tables {
        // A rule or a mark belongs to the table that states it, whichever others match its name.
        let own = Pattern::tidy(name.get_ref());
        members.retain(|&case| cases[case].demand.is_none() || cases[case].group == own);
        members.retain(|&case| !std::mem::replace(&mut taken[case], true));
        if members.is_empty() && is_only_settings(table) {
            continue;
        } else if members.is_empty() {
            let cause = format!("every case of `{name}` is in another group; remove one of them");
            return Err(file.error(name, cause));
        }
        rows.push(Row { name: own, cases: members, table: Some(table) });
    }
    let mut by_folder = HashMap::new();
    for (index, case) in cases.iter().enumerate().filter(|(index, _)| !taken[*index]) {
        let row = *by_folder.entry(&case.group).or_insert_with(|| {
            rows.push(Row { name: case.group.clone(), cases: Vec::new(), table: None });
            rows.len() - 1
        });
        rows[row].cases.push(index);
    }
    rows.sort_by_key(|row| row.cases.first().copied());
    Ok(rows)
}

fn matching(name: &Spanned<String>, cases: &[Case], file: &SettingsFile) -> Result<Vec<usize>> {
    let pattern = Pattern::new(name.get_ref());
    let members: Vec<_> = (0..cases.len()).filter(|&case| pattern.covers(&cases[case])).collect();
    if members.is_empty() {
        let folders: BTreeSet<_> = cases.iter().map(|case| case.group.as_str()).collect();
        let names = folders.into_iter().chain(cases.iter().map(|case| &*case.name));
        let advice = did_you_mean(name.get_ref(), names);
        return Err(file.error(name, format!("the group `{name}` matches no case{advice}")));
    }
    Ok(members)
}

/// For each row, what it requires, and what that requires in turn.
fn requirements(
    rows: &[Row],
    cases: &[Case],
    file: &SettingsFile,
) -> Result<Vec<Vec<Requirement>>> {
    let mut row_of = vec![0; cases.len()];
    let mut direct = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        row.cases.iter().for_each(|&case| row_of[case] = index);
        let names = row.table.into_iter().flat_map(|table| &table.requires);
        let required = names.map(|name| Ok((name, matching(name, cases, file)?)));
        direct.push(required.collect::<Result<Vec<_>>>()?);
    }
    let closure = |start: usize| {
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![start], BTreeSet::new());
        while let Some(row) = pending.pop() {
            for (name, members) in &direct[row] {
                if members.iter().any(|&case| row_of[case] == start) {
                    let (own, last) = (&rows[start].name, &rows[row].name);
                    let cause =
                        format!("`{own}` requires itself, since `{last}` requires `{name}`");
                    return Err(file.error(name, format!("{cause}; break the cycle")));
                }
                pending
                    .extend(members.iter().map(|&case| row_of[case]).filter(|&r| seen.insert(r)));
                found.push(Requirement { name: name.get_ref().clone(), cases: members.clone() });
            }
        }
        Ok(found)
    };
    (0..rows.len()).map(closure).collect()
}
