//! Puts small mistakes into a right solution, and finds those that the cases let through.

mod fate;
mod right_program;
mod sieve;

use crate::assignment::Suite;
use crate::build::Profile;
use crate::grade::{Grader, Trials};
use crate::language::edits::slips;
use crate::model::{
    Change, ProposedCase, Result,
    audit::{Mutants, Survivor},
};
use crate::project::EditableFile;
use crate::workflow::hunt::{Hunter, InputSupply, tell_apart};
use fate::{Fate, fate, grade};
use right_program::{files_of, right_program};
use sieve::{Mutant, sift};
use std::sync::Arc;

/// Of a program with more, a fixed sample is taken.
const MOST_MUTANTS: usize = 300;

/// `suite` has only cases and unit tests.
pub fn mutants(grader: &Grader, suite: &Suite) -> Result<Mutants> {
    let (trials, right) = (Trials::new(grader, suite)?, right_program(grader, suite)?);
    let mutants = sample(&files_of(grader, &right.submission));
    let mut fates = vec![Fate::Alive; mutants.len()];
    for task in (0..trials.tasks.len()).filter(|&it| trials.same_part(it).next() == Some(it)) {
        sift(&trials, &right, task, &mutants, &mut fates)?;
    }

    let alive: Vec<_> = (0..mutants.len()).filter(|&it| fates[it] == Fate::Alive).collect();
    let submission = |&index: &usize| {
        let (file, edit) = &mutants[index];
        let text = edit.applied_to(&file.text);
        right.submission.edited(&format!("mutant {}", index + 1), |it| file.replaced_in(it, &text))
    };
    let class: Vec<_> = alive.iter().map(submission).collect();
    let mut living = Vec::new();
    for ((index, mutant), result) in
        alive.into_iter().zip(&class).zip(grade(grader, suite, &class)?)
    {
        fates[index] = fate(&result);
        living.extend((fates[index] == Fate::Alive).then_some((index, mutant)));
    }
    let supply = InputSupply::if_possible(grader, suite);
    let hunt = |supply| {
        let programs: Vec<_> = living.iter().map(|it| it.1).collect();
        tell_apart(&Hunter::brief(supply, Profile::Ordinary), &programs)
    };
    let cases = supply.as_ref().map_or(Ok(Vec::new()), hunt)?;

    let survivors =
        living.iter().filter_map(|(index, it)| survivor(&mutants[*index], &it.id, &cases));
    let count = |fate| fates.iter().filter(|it| **it == fate).count();
    Ok(Mutants {
        program: right.submission.id,
        made: fates.len() - count(Fate::LeftOut),
        caught: count(Fate::Caught),
        survivors: survivors.collect(),
        not_hunted: supply.as_ref().err().cloned(),
        makes_sessions: supply.is_ok_and(|it| it.makes_sessions()),
        proposed_cases: cases,
    })
}

fn survivor((file, edit): &Mutant, id: &str, cases: &[ProposedCase]) -> Option<Survivor> {
    let edit = Change::between(edit.kind, &file.name, &file.text, &edit.applied_to(&file.text))?;
    let told_apart_by = cases.iter().position(|it| it.catches.iter().any(|it| it == id));
    Some(Survivor { id: id.into(), edit, told_apart_by })
}

/// In the order of their places. A common mistake is likelier to be taken than a rare one.
fn sample(files: &[Arc<EditableFile>]) -> Vec<Mutant> {
    let of_file = |file: &Arc<EditableFile>| {
        let edits = slips(&file.text, file.table).into_iter();
        edits.map(|(_, edit)| (file.clone(), edit)).collect::<Vec<_>>()
    };
    let mut all: Vec<Mutant> = files.iter().flat_map(of_file).collect();
    all.sort_by_cached_key(|(file, edit)| {
        let name = format!("{} {} {}", file.name, edit.range.start, edit.text);
        let [first, second, ..] = *blake3::hash(name.as_bytes()).as_bytes();
        let lot = f64::from(u16::from_le_bytes([first, second]));
        (lot / edit.weight) as u64
    });
    all.truncate(MOST_MUTANTS);
    all.sort_by_cached_key(|(file, edit)| (file.name.clone(), edit.range.start, edit.text.clone()));
    all
}
