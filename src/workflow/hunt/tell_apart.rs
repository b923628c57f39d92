//! Finds cases for many programs that pass all the stored ones, and that often fail alike.

use super::{
    budget::Spending,
    hunter::Hunter,
    one_program::{build, hunt_in},
};
use crate::build::Program;
use crate::grade::Submission;
use crate::model::{Error, Event, Example, HuntStatus, ProposedCase, Result};

/// Each counterexample is tried on all the programs, and only those that it misses are hunted in.
/// So a program is caught by one case at most.
pub fn tell_apart(hunter: &Hunter, class: &[&Submission]) -> Result<Vec<ProposedCase>> {
    let (stages, case) = (hunter.supply.grader.stages, &hunter.supply.case);
    let all: Vec<_> = class.iter().filter_map(|it| Some((&it.id, it.project_of(case)?))).collect();
    let builds = stages.run("Building", &all, |(id, project)| build(hunter, id, project));
    let mut open = Vec::new();
    for ((id, project), built) in all.into_iter().zip(builds) {
        open.extend(built?.ok().map(|program| (id, project, program)));
    }
    let (mut cases, mut next) = (Vec::new(), 0);
    while let Some((id, project, program)) = open.get(next).cloned() {
        let hunted = hunt_in(hunter, id, project, &program, &Spending::in_class(hunter.budget))?;
        (hunter.events)(Event::Done);
        if hunted.status == HuntStatus::Interrupted {
            return Err(Error::Interrupted);
        }
        let mut is_caught = vec![false; open.len()];
        if let Some(example) = hunted.counterexample.map(|it| it.example) {
            let tried =
                stages.run("Trying a new case", &open, |it| fails_twice(hunter, &it.2, &example));
            is_caught = tried.into_iter().collect::<Result<_>>()?;
            let caught = open.iter().zip(&is_caught).filter(|it| *it.1);
            let catches: Vec<_> = caught.map(|((id, ..), _)| (*id).clone()).collect();
            cases.extend((!catches.is_empty()).then_some(ProposedCase {
                example,
                catches,
                saved: None,
            }));
        }
        next = is_caught[..=next].iter().filter(|it| !**it).count();
        let mut is_caught = is_caught.into_iter();
        open.retain(|_| is_caught.next() == Some(false));
    }
    Ok(cases)
}

/// A case is of no use against a program that fails it only by chance.
fn fails_twice(hunter: &Hunter, program: &Program, example: &Example) -> Result<bool> {
    Ok(hunter.failure(program, example)?.is_some() && hunter.failure(program, example)?.is_some())
}
