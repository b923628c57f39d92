//! Finds which tests each test file has. No student's code has a part in that.

use super::{
    grader::Grader,
    harnessed::{Fitted, fit_one},
    misfits::judge_misfit,
    shortfall::complaint,
    test_reports::{self, Event, Report},
    unit_tests,
};
use crate::assignment::{Assignment, ListedTest, TestFile, TestList};
use crate::build::{Fit, Program};
use crate::language::Piece;
use crate::model::{Error, Limits, Result};
use std::{collections::BTreeMap, sync::Arc, time::Duration};

const MOST_TESTS: usize = 10_000;
/// For the reference to run all the tests of one program.
const LISTING_TIME: Duration = Duration::from_secs(120);

/// By the first of these that there is:
///
/// 1. a run of the reference, which also shows the rounds of a parametrised test and what is skipped;
/// 2. the list that an export has stored;
/// 3. the test file alone.
pub fn list_tests(grader: &Grader) -> Result<Vec<TestList>> {
    let (assignment, mut lists) = (grader.assignment, BTreeMap::new());
    let has_reference = assignment.reference.is_some();
    let mut to_run = BTreeMap::<_, Vec<Piece>>::new();
    for TestFile { group, piece } in &assignment.test_files {
        let stored = assignment.root.join(TestList::file_for(&piece.name));
        let is_interpreted = piece.framework.is_some_and(|it| it.language().facts().is_interpreted);
        if !has_reference && stored.is_file() {
            lists.insert(piece.name.clone(), TestList::read(&stored)?);
        } else if has_reference || is_interpreted {
            to_run.entry(assignment.program_of_group(group)).or_default().push((**piece).clone());
        } else {
            lists.insert(piece.name.clone(), from_text(assignment, piece)?);
        }
    }
    for (program, pieces) in to_run {
        let programs = build(grader, &program, &pieces)?;
        let outputs = grader.stages.run("Listing tests", &programs, |(program, pieces)| {
            grader.builder.remember(program, || run(grader, program, pieces))
        });
        let reports =
            test_reports::read(&outputs.into_iter().collect::<Result<Vec<_>>>()?.concat());
        lists.extend(pieces.iter().map(|it| (it.name.clone(), from_reports(&reports, it))));
    }
    let files = &assignment.test_files;
    let lists: Vec<_> = files.iter().filter_map(|it| lists.remove(&it.piece.name)).collect();
    check_counts(assignment, &lists)?;
    Ok(lists)
}

fn check_counts(assignment: &Assignment, lists: &[TestList]) -> Result<()> {
    for TestFile { group, piece } in &assignment.test_files {
        let of_group = assignment.test_files.iter().zip(lists).filter(|it| it.0.group == *group);
        let cause = match of_group.map(|(_, list)| list.tests.len()).sum() {
            0 => {
                "its framework finds no test to run; check their names, and what skips them".into()
            }
            count if count > MOST_TESTS => {
                format!("its group has more tests than the limit of {MOST_TESTS}")
            }
            _ => continue,
        };
        return Err(Error::in_file(&assignment.root.join(&piece.name), cause));
    }
    Ok(())
}

fn from_text(assignment: &Assignment, piece: &Piece) -> Result<TestList> {
    let Some(declared) = piece.framework.and_then(|it| it.declared_tests(&piece.text)) else {
        let cause = "its tests cannot be told from its text; add a reference solution";
        return Err(Error::in_file(&assignment.root.join(&piece.name), cause));
    };
    let test = |(owner, name): (String, String)| {
        let id = if owner.is_empty() { name.clone() } else { format!("{owner}.{name}") };
        ListedTest { id, owner, name }
    };
    let mut tests: Vec<_> = declared.into_iter().map(test).collect();
    tests.dedup();
    Ok(TestList { tests, skipped: Vec::new() })
}

fn from_reports(reports: &[Report], piece: &Piece) -> TestList {
    let (file, mut list, mut rounds) = (piece.handle(), TestList::default(), BTreeMap::new());
    let own = reports.iter().filter(|it| it.file == file).cloned();
    for Report { event, function, id, owner, mut name, .. } in own {
        if matches!(event, Event::Start | Event::Slow | Event::Broken | Event::End) {
            continue;
        }
        // Students see a secret test's name, and that of a round may hold its input and its answer.
        let bare = function.strip_prefix(&format!("{owner}.")).unwrap_or(&function);
        if piece.is_secret && name != bare {
            let round = rounds.entry(function.clone()).and_modify(|it| *it += 1).or_insert(1);
            name = format!("{bare}[{round}]");
        }
        match event {
            Event::Skip => list.skipped.push(if name.is_empty() { owner } else { name }),
            _ => list.tests.push(ListedTest { id, owner, name }),
        }
    }
    list
}

/// The programs of the reference, or of no solution at all, each with the test files that it runs.
fn build<'p>(
    grader: &Grader,
    program: &Option<String>,
    pieces: &'p [Piece],
) -> Result<Vec<(Arc<Program>, Vec<&'p Piece>)>> {
    let project = match grader.assignment.reference {
        Some(_) => grader.staff.functions.library(program)?,
        None => grader.builder.resolver.empty_library(&pieces[0].name)?.into(),
    };
    let fits = match fit_one(&grader.builder, &project, pieces, Some(grader.stages))? {
        Fitted::Pieces(fits) => fits,
        Fitted::Failed(failure) => return Err(refusal(grader, &pieces[0], &failure.first_cause())),
    };
    let mut programs: Vec<(Arc<Program>, Vec<&Piece>)> = Vec::new();
    for (piece, fit) in pieces.iter().zip(fits) {
        match fit {
            Fit::Misfit(misfit) => {
                let reason =
                    judge_misfit(&misfit, &project, piece).failure.unwrap_or_default().reason;
                let after_heading = reason.split_once('\n').map_or(&*reason, |it| it.1);
                return Err(refusal(grader, piece, after_heading));
            }
            Fit::Ready(program) => {
                match programs.iter_mut().find(|it| it.0.identity == program.identity) {
                    Some((_, known)) => known.push(piece),
                    None => programs.push((program, vec![piece])),
                }
            }
        }
    }
    Ok(programs)
}

/// The runner's reports on all the tests of these files.
fn run(grader: &Grader, program: &Program, pieces: &[&Piece]) -> Result<Vec<u8>> {
    let limits = Limits { cpu: LISTING_TIME, ..grader.runner.staff_limits() };
    let tests: Vec<_> = pieces.iter().map(|it| (it.handle(), "*")).collect();
    let only_lists = grader.assignment.reference.is_none();
    let request = test_reports::request(LISTING_TIME / 2, only_lists, &tests);
    let run = unit_tests::run(&grader.runner, program, &request, limits)?.value;
    let reports = test_reports::read(&run.stdout);
    let refuse = |report: Option<&Report>, cause: String| {
        let piece =
            pieces.iter().find(|it| report.is_some_and(|report| report.file == it.handle()));
        Err(refusal(grader, piece.unwrap_or(&pieces[0]), &cause))
    };
    if let Some(broken) = reports.iter().find(|it| it.event == Event::Broken) {
        let place = broken.places.lines().find_map(|it| program.names.place(it));
        let place = place.map(|it| format!("{it}: ")).unwrap_or_default();
        let advice = "If it lacks one of the assignment's files, name that file in `tests` too.";
        return refuse(Some(broken), format!("{place}{}\n  {advice}", broken.message));
    }
    let ending = complaint(&run, &limits, Some(0)).unwrap_or("ended the program".into());
    match reports.last() {
        Some(last) if last.event == Event::End => Ok(run.stdout),
        Some(last) => refuse(Some(last), format!("in {} it {ending}", last.name)),
        None => refuse(None, format!("it {ending}")),
    }
}

fn refusal(grader: &Grader, piece: &Piece, cause: &str) -> Error {
    let Assignment { root, reference, hide_secret, .. } = grader.assignment;
    let cause = if piece.is_secret && *hide_secret {
        "run without --hide-secret to see why"
    } else {
        cause
    };
    let what = match reference {
        Some(_) => "cannot be run with the reference",
        None => "its tests cannot be listed; mend it, or add a reference solution",
    };
    Error::in_file(&root.join(&piece.name), format!("{what}: {cause}"))
}
