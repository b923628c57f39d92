//! Joins the results of a lab's programs, which were graded apart, into one grade.

use super::scorer::worths;
use crate::assignment::Suite;
use crate::model::{ItemInfo, ItemResult, PartResult, Results, Status, SubmissionResult};

/// The results for the cases of one `program`.
pub struct Graded {
    pub program: Option<String>,
    pub calls_functions: bool,
    /// The place of each of its cases in the whole suite.
    pub places: Vec<usize>,
    pub results: Results,
}

/// The rules of the groups are applied here, so that one part can require another. A part without
/// results is skipped. `None` for no parts.
pub fn join(suite: &Suite, mut infos: Vec<ItemInfo>, mut parts: Vec<Graded>) -> Option<Results> {
    parts.sort_by_key(|part| part.places.first().copied());
    for part in &parts {
        for (&place, info) in part.places.iter().zip(&part.results.cases) {
            infos[place] = info.clone();
        }
    }
    infos.iter_mut().zip(worths(suite)).for_each(|(info, worth)| info.max_points = worth);
    let first = &parts.first()?.results;
    let submissions =
        (0..first.submissions.len()).map(|index| submission(suite, &infos, &parts, index));
    let failures = parts.iter().filter_map(|part| part.results.reference_failure.clone());
    let mut results = Results {
        format: first.format,
        assignment: first.assignment.clone(),
        max_score: suite.scoring.max_score(),
        marked_by_hand: suite.marked_by_hand.clone(),
        complete: parts.iter().all(|part| part.results.complete),
        sandbox: first.sandbox,
        groups: suite.scoring.groups(),
        submissions: submissions.collect::<Option<_>>()?,
        cases: infos,
        reference_failure: failures.reduce(|mut all, next| {
            all.cases.extend(next.cases);
            all
        }),
        attention: Vec::new(),
    };
    results.share_out_points();
    Some(results)
}

fn submission(
    suite: &Suite,
    infos: &[ItemInfo],
    parts: &[Graded],
    index: usize,
) -> Option<SubmissionResult> {
    let own = || parts.iter().map(|part| (part, &part.results.submissions[index]));
    let mut cases: Vec<_> = infos.iter().map(ItemResult::skipped).collect();
    for (part, result) in own() {
        for (&place, case) in part.places.iter().zip(&result.cases) {
            cases[place] = ItemResult { max_points: infos[place].max_points, ..case.clone() };
        }
    }
    let mut guesses = Vec::new();
    for guess in own().flat_map(|(_, result)| &result.guesses) {
        guesses.extend((!guesses.contains(guess)).then(|| guess.clone()));
    }
    // Our fault in any part leaves no score. Otherwise the part that got furthest speaks for all.
    let order = [Status::GraderFault, Status::Graded, Status::BuildFailed, Status::NoProgram];
    let rank = |result: &&SubmissionResult| {
        order.iter().position(|it| *it == result.status).unwrap_or(order.len())
    };
    let leading = own().map(|(_, result)| result).min_by_key(rank)?;
    let (score, groups) = suite.scoring.score_items(&cases);
    let mut programs: Vec<PartResult> = Vec::new();
    for (Graded { program, calls_functions, .. }, result) in own() {
        let part =
            PartResult { calls_functions: *calls_functions, ..result.as_part(program.clone()) };
        // A file that does not compile fails as a program and under a harness, and is named once.
        let error = |it: &PartResult| Some(it.build.as_ref()?.first_error()?.to_string());
        let is_same = |it: &PartResult| {
            (&it.program, it.status, &it.reason, error(it))
                == (&part.program, part.status, &part.reason, error(&part))
        };
        if !programs.iter().any(is_same) {
            programs.push(part);
        }
    }
    Some(SubmissionResult {
        score: leading.score.as_ref().map(|_| score),
        build: leading.build.clone().filter(|_| leading.status != Status::Graded),
        parts: programs,
        guesses,
        groups,
        cases,
        ..leading.clone()
    })
}
