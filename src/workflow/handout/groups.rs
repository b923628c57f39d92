//! The `[groups]` of a copy.

use super::{bundle::Bundle, original::Original, programs::add_group_checker, settings::number};
use crate::assignment::{Case, Pattern, Protocol, SCORING_KEYS, Suite, TestFile};
use crate::model::{Points, Result};
use toml::{Table, Value};

/// The original's tables that cover a case of `suite`. Their checkers are added to the copy.
pub fn tables(
    original: &Original,
    bundle: &mut Bundle,
    settings: &mut Table,
    suite: &Suite,
) -> Result<Table> {
    let stated = original.stated()?.remove("groups").filter(|_| original.flags.cases.is_none());
    let Some(Value::Table(mut groups)) = stated else { return Ok(Table::new()) };
    // A case's group is by now its row, which may be a table's own name.
    groups.retain(|name, _| suite.cases.iter().any(|case| Pattern::new(name).covers(case)));
    let flags = original.flags;
    let replaced = [
        (flags.time_limit.is_some(), "time_limit"),
        (flags.memory_bytes.is_some(), "memory_limit"),
        (flags.output_bytes.is_some(), "output_limit"),
        (flags.compare.is_some(), "compare checker"),
        (flags.float_tolerance.is_some(), "float_tolerance absolute_tolerance relative_tolerance"),
        (flags.ignore_case, "ignore_case"),
        (flags.program.is_some(), "program"),
        (flags.checker.is_some(), "compare checker"),
    ];
    let is_replaced =
        |key: &str| replaced.iter().any(|(is, keys)| *is && keys.split(' ').any(|it| it == key));
    for (name, table) in groups.iter_mut().filter_map(|(name, it)| Some((name, it.as_table_mut()?)))
    {
        table.retain(|key, _| !is_replaced(key));
        let is_copied = |file: &TestFile| {
            let is_its = |it: &Case| it.piece.as_ref().is_some_and(|it| it.name == file.piece.name);
            file.group == Pattern::tidy(name) && suite.cases.iter().any(is_its)
        };
        if !original.grader.assignment.test_files.iter().any(is_copied) {
            table.remove("tests");
        }
        keep_copied_rules(table, &Pattern::tidy(name), suite);
        if let Some(checker) = table.get_mut("checker") {
            *checker = add_group_checker(original, bundle, settings, name)?.into();
        }
    }
    Ok(groups)
}

/// Takes out the rules that `suite` lacks, and from `leak_free` the cases that it lacks.
fn keep_copied_rules(table: &mut Table, group: &str, suite: &Suite) {
    for key in ["must_not_use", "must_use", "leak_free"] {
        if !suite.cases.iter().any(|it| *it.name == format!("{group}/{key}")) {
            table.remove(key);
        }
    }
    if !suite.cases.iter().any(|it| it.is_mark() && it.group == group) {
        table.remove("rubric");
    }
    if let Some(Value::Array(patterns)) = table.get_mut("leak_free") {
        let covers = |text| {
            suite.cases.iter().any(|it| it.demand.is_none() && Pattern::new(text).covers(it))
        };
        let kept = patterns.iter().filter(|it| it.as_str().is_some_and(covers));
        *patterns = kept.cloned().collect();
    }
}

/// The visible cases keep their points, unless they have none: a score of 0/0 says nothing.
pub fn for_visible_cases(original: &Original, tables: Table, visible: &Suite) -> Result<Table> {
    let stated = original.stated()?;
    if !stated.contains_key("groups") || original.flags.cases.is_some() {
        return Ok(Table::new());
    }
    let rows = visible.scoring.groups();
    let is_row = |name: &Value| {
        name.as_str().is_some_and(|name| rows.iter().any(|row| row.name == Pattern::tidy(name)))
    };
    let each = visible.scoring.max_score().is_zero().then(|| worth_of_a_case(original, &stated));
    let mut groups = Table::new();
    for row in &rows {
        let own = tables.iter().find(|(name, _)| Pattern::tidy(name) == row.name);
        let mut table = own.and_then(|(_, table)| table.as_table().cloned()).unwrap_or_default();
        if let Some(Value::Array(required)) = table.get_mut("requires") {
            required.retain(is_row);
        }
        let count = visible.cases.iter().filter(|case| case.group == row.name).count();
        let points = each.as_ref().map_or(row.max_score.clone(), |it| it * &Points::whole(count));
        table.insert("points".into(), number(points.to_f64()));
        groups.insert(row.name.clone(), table.into());
    }
    // The other tables still say how their cases are run.
    for (name, mut table) in tables {
        let is_a_row = groups.contains_key(&Pattern::tidy(&name));
        let Some(keys) = table.as_table_mut().filter(|_| !is_a_row) else { continue };
        keys.retain(|key, _| !SCORING_KEYS.contains(&key));
        groups.extend((!keys.is_empty()).then_some((name, table)));
    }
    Ok(groups)
}

/// One point, unless a judge may score out of a case's own points: then the most that one has.
fn worth_of_a_case(original: &Original, stated: &Table) -> Points {
    let scores_in_points = match stated.get("checker_full_score") {
        Some(scale) => scale.is_str(),
        None => original.judges().iter().any(|judge| judge.protocol == Protocol::Icpc),
    };
    let worths = original.suite.scoring.groups().into_iter().map(|row| {
        let count = original.suite.cases.iter().filter(|case| case.group == row.name).count();
        &row.max_score / &Points::whole(count)
    });
    let most = worths.filter(|worth| !worth.is_zero() && worth.rounded() == *worth).max();
    most.filter(|_| scores_in_points).unwrap_or_else(Points::one)
}
