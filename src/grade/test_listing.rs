//! Finds which tests each test file has. No student's code has a part in that.

use super::{
    grader::Grader,
    harnessed::{Fitted, fit_all, judge_misfit},
    shortfall::complaint,
    test_reports::{self, Event, Report},
    unit_tests,
};
use crate::assignment::{ListedTest, TestFile, TestList};
use crate::build::{Fit, Profile, Program};
use crate::language::Piece;
use crate::model::{Error, Limits, Result};
use std::{collections::BTreeMap, time::Duration};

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
    let mut to_run = BTreeMap::<_, Vec<&TestFile>>::new();
    for file in &assignment.test_files {
        let (Piece { name, text, framework, .. }, has_reference) =
            (&*file.piece, assignment.reference.is_some());
        let stored = assignment.root.join(TestList::file_for(name));
        let language = framework.map(|it| it.language().facts());
        if !has_reference && stored.is_file() {
            lists.insert(name, TestList::read(&stored)?);
        } else if has_reference || language.is_some_and(|it| it.is_interpreted) {
            to_run.entry(assignment.program_of_tests(&file.group)).or_default().push(file);
        } else {
            let cause = "its tests cannot be told from its text; add a reference solution";
            let declared = framework.and_then(|it| it.declared_tests(text));
            let declared =
                declared.ok_or_else(|| Error::in_file(&assignment.root.join(name), cause))?;
            let test = |(owner, name): (String, String)| {
                let id = if owner.is_empty() { name.clone() } else { format!("{owner}.{name}") };
                ListedTest { id, owner, name }
            };
            let mut tests: Vec<_> = declared.into_iter().map(test).collect();
            tests.dedup();
            lists.insert(name, TestList { tests, skipped: Vec::new() });
        }
    }
    for (program, files) in to_run {
        lists.extend(
            files.iter().map(|it| &it.piece.name).zip(by_running(grader, &program, &files)?),
        );
    }
    let lists: Vec<_> =
        assignment.test_files.iter().filter_map(|it| lists.remove(&it.piece.name)).collect();
    for TestFile { group, piece } in &assignment.test_files {
        let of_group = assignment.test_files.iter().zip(&lists).filter(|it| it.0.group == *group);
        let cause = match of_group.map(|it| it.1.tests.len()).sum() {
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
    Ok(lists)
}

fn by_running(
    grader: &Grader,
    program: &Option<String>,
    files: &[&TestFile],
) -> Result<Vec<TestList>> {
    let (assignment, has_reference) = (grader.assignment, grader.assignment.reference.is_some());
    let pieces: Vec<_> = files.iter().map(|it| (*it.piece).clone()).collect();
    let refusal = |piece: &Piece, cause: &str| {
        let cause = if piece.is_secret && assignment.hide_secret {
            "run without --hide-secret to see why"
        } else {
            cause
        };
        let what = match has_reference {
            true => "cannot be run with the reference",
            false => "its tests cannot be listed; mend it, or add a reference solution",
        };
        Error::in_file(&assignment.root.join(&piece.name), format!("{what}: {cause}"))
    };
    let project = match has_reference {
        true => grader.staff.library(program)?,
        false => grader.builder.resolver.empty_library(&pieces[0].name)?.into(),
    };
    let fitted =
        fit_all(&grader.builder, &[&project], &pieces, Profile::Ordinary, Some(grader.stages))
            .pop();
    let fits = match fitted.ok_or(Error::Interrupted)?? {
        Fitted::Pieces(fits) => fits,
        Fitted::Failed(failure) => {
            return Err(refusal(
                &pieces[0],
                &failure.report.first_error().map_or(failure.reason.clone(), ToString::to_string),
            ));
        }
    };
    let mut programs: Vec<(&Program, Vec<&Piece>)> = Vec::new();
    for (piece, fit) in pieces.iter().zip(&fits) {
        match fit {
            Fit::Misfit(misfit) => {
                let failure = judge_misfit(misfit, &project, piece).failure.unwrap_or_default();
                return Err(refusal(
                    piece,
                    failure.reason.split_once('\n').map_or(&failure.reason, |it| it.1),
                ));
            }
            Fit::Ready(program) => {
                match programs.iter_mut().find(|it| it.0.identity == program.identity) {
                    Some((_, known)) => known.push(piece),
                    None => programs.push((program, vec![piece])),
                }
            }
        }
    }
    let handle = |piece: &Piece| piece.framework.map(|it| it.handle(piece)).unwrap_or_default();
    let reports = grader.stages.run("Listing tests", &programs, |(program, pieces)| {
        let limits = Limits { cpu: LISTING_TIME, ..grader.runner.staff_limits() };
        let tests: Vec<_> = pieces.iter().map(|it| (handle(it), "*")).collect();
        let request = test_reports::request(LISTING_TIME / 2, !has_reference, &tests);
        grader.builder.remember(program, || {
            let run = unit_tests::run(&grader.runner, program, &request, limits)?.value;
            let reports = test_reports::read(&run.stdout);
            let piece_of = |report: &Report| {
                *pieces.iter().find(|it| handle(it) == report.file).unwrap_or(&pieces[0])
            };
            if let Some(broken) = reports.iter().find(|it| it.event == Event::Broken) {
                let place = broken.places.lines().find_map(|it| program.names.place(it));
                let place = place.map(|it| format!("{it}: ")).unwrap_or_default();
                return Err(refusal(piece_of(broken), &format!("{place}{}", broken.message)));
            }
            let ending = complaint(&run, &limits, Some(0)).unwrap_or("ended the program".into());
            match reports.last() {
                Some(last) if last.event == Event::End => Ok(run.stdout),
                Some(last) => {
                    Err(refusal(piece_of(last), &format!("in {} it {ending}", last.name)))
                }
                None => Err(refusal(pieces[0], &format!("it {ending}"))),
            }
        })
    });
    let reports = test_reports::read(&reports.into_iter().collect::<Result<Vec<_>>>()?.concat());
    let list = |piece: &Piece| {
        let (file, mut list) = (handle(piece), TestList::default());
        for Report { event, id, owner, name, .. } in
            reports.iter().filter(|it| it.file == file).cloned()
        {
            match event {
                Event::Pass | Event::Fail | Event::Error => {
                    list.tests.push(ListedTest { id, owner, name })
                }
                Event::Skip => list.skipped.push(if name.is_empty() { owner } else { name }),
                _ => {}
            }
        }
        list
    };
    Ok(pieces.iter().map(list).collect())
}
