//! Puts a program's edits in the order in which they are tried.

use super::clues::Clues;
use crate::grade::Covered;
use crate::language::edits::{Edit, mends};
use crate::model::EditKind;
use crate::project::EditableFile;
use std::{collections::HashSet, ops::Range, sync::Arc};

/// More than the longest search gets to.
const MOST_EDITS: usize = 30_000;

/// What is known of a program's runs.
#[derive(Default)]
pub struct Signs {
    /// Edits are tried on the first of these first.
    pub failed: Vec<Covered>,
    pub passed: Vec<Covered>,
    pub has_crashed: bool,
    /// The compiler warns of a variable without a value.
    pub has_unset_value: bool,
}

/// The likeliest first. Each edit's weight becomes its likelihood here.
pub fn ranked_edits(
    files: &[Arc<EditableFile>],
    clues: &Clues,
    signs: &Signs,
    label_words: &HashSet<String>,
) -> Vec<(Arc<EditableFile>, Edit)> {
    let mut ranked = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let evidence = clues.about(&file.name, label_words);
        for (line, mut edit) in mends(&file.text, file.table, &evidence) {
            let named =
                if evidence.lines.contains(&line) && !clues.does_not_compile { 3.0 } else { 1.0 };
            let suggested = match edit.kind {
                EditKind::Size if signs.has_crashed || signs.has_unset_value => 6.0,
                EditKind::InitialValue if signs.has_unset_value => 6.0,
                _ => 1.0,
            };
            edit.weight *= suspicion(index, &edit.statement, signs) * named * suggested;
            ranked.extend((edit.weight > 0.0).then(|| (file.clone(), edit)));
        }
    }
    // Among equals the order must not change from run to run.
    ranked.sort_by(|(_, a), (_, b)| {
        b.weight.total_cmp(&a.weight).then(a.range.start.cmp(&b.range.start))
    });
    ranked.truncate(MOST_EDITS);
    ranked
}

/// From 0 to 1. What the first failed case never runs cannot mend that case. A condition shares
/// the suspicion of what it guards.
fn suspicion(file: usize, statement: &Option<Range<usize>>, signs: &Signs) -> f64 {
    let Some(first) = signs.failed.first().filter(|it| !it.is_empty()) else { return 1.0 };
    let Some(statement) = statement else { return 0.4 };
    if !first.contains(&(file, statement.start)) {
        return 0.0;
    }
    let inner = first.iter().filter(|it| it.0 == file && statement.contains(&it.1));
    let most = inner.map(|it| ochiai(it, signs)).fold(0.0, f64::max);
    ((ochiai(&(file, statement.start), signs) + most) / 2.0).powi(3)
}

/// The Ochiai formula: 1 for a statement that all the failed cases run, and no passed one does.
fn ochiai(statement: &(usize, usize), signs: &Signs) -> f64 {
    let runs = |all: &[Covered]| all.iter().filter(|it| it.contains(statement)).count() as f64;
    let (failed, passed) = (runs(&signs.failed), runs(&signs.passed));
    failed / (signs.failed.len() as f64 * (failed + passed)).sqrt()
}
