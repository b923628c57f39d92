//! Checks the cases against the validator and the reference.

use crate::assignment::{Case, Credit, Judge, Suite};
use crate::grade::{Grader, Judged, Solved};
use crate::model::{
    Error, Limits, MIB, Points, Result, Verdict,
    audit::{Check, Finding},
};

/// The parts of the limits that the reference may use, so that a slower machine changes no grade.
const TIME_SHARE: f64 = 0.5;
const MEMORY_SHARE: f64 = 0.9;

pub fn skipped(name: &'static str, why: &str) -> Check {
    Check { name, done: false, summary: format!("not checked: {why}"), findings: Vec::new() }
}

/// `faults` has an entry for each case.
fn checked(name: &'static str, claim: &str, suite: &Suite, faults: Vec<Option<String>>) -> Check {
    let findings: Vec<_> = (suite.cases.iter().zip(faults))
        .filter_map(|(case, fault)| Some(Finding { case: case.name.clone(), text: fault? }))
        .collect();
    let total = suite.cases.len();
    let summary = format!("{} of {total} {claim}", total - findings.len());
    Check { name, done: true, summary, findings }
}

pub fn inputs(grader: &Grader, suite: &Suite) -> Result<Check> {
    if grader.assignment.validators.is_empty() {
        return Ok(skipped("inputs", "there is no validator"));
    }
    let faults = grader.stages.run("Validating", &suite.cases, |case| {
        if case.piece.is_some() {
            return Ok(None);
        }
        let refusal = grader.staff.validate(&case.read_input()?, case)?;
        Ok(refusal.map(|said| format!("the validator rejects it: {said}")))
    });
    Ok(checked("inputs", "are legal", suite, faults.into_iter().collect::<Result<_>>()?))
}

/// The checks, and whether every case has an expected output to grade against.
pub fn reference(grader: &Grader, suite: &Suite) -> Result<(Vec<Check>, bool)> {
    if grader.assignment.reference.is_none() {
        let names = ["outputs", "deterministic", "limits"];
        return Ok((names.map(|name| skipped(name, "there is no reference")).into(), true));
    }
    grader.staff.functions.prepare(&Vec::from_iter(&suite.cases), Some(grader.stages));
    let programs = suite.cases.iter().map(|case| grader.staff.reference(case));
    let programs = programs.collect::<Result<Vec<_>>>()?;
    let deterministic = if matches!(grader.assignment.judge, Judge::Interactor(_)) {
        skipped("deterministic", "the assignment is interactive")
    } else {
        let twice =
            grader.stages.run("Running the reference", &suite.cases, |it| run_twice(grader, it));
        let twice = twice.into_iter().collect::<Result<Vec<_>>>()?;
        let is_asked = |case: &Case| !case.has_expected || case.lacks_more_than_output();
        if suite.cases.iter().zip(&twice).any(|(case, runs)| is_asked(case) && runs.is_err()) {
            let faults = twice.into_iter().map(Result::err).collect();
            return Ok((vec![checked("outputs", "have an answer", suite, faults)], false));
        }
        let differs =
            |runs| (runs == Ok(false)).then(|| "two runs printed different output".into());
        checked(
            "deterministic",
            "get the same output twice",
            suite,
            twice.into_iter().map(differs).collect(),
        )
    };
    let tasks = grader.preparation.tasks(suite)?;
    let judge = |&case: &usize| grader.judge.judge(&programs[case], &tasks[case]);
    let judged = grader.stages.run("Judging the reference", &Vec::from_iter(0..tasks.len()), judge);
    let mut judged = judged.into_iter().collect::<Result<Vec<_>>>()?;
    let strain = |case: usize, run: &Judged| {
        strain(grader.runner.limits_of(&suite.cases[case]), programs[case].time_factor, run)
    };
    // Other runs may have slowed it. Once that is ruled out, trying the rest would only cost time.
    for (case, run) in
        judged.iter_mut().enumerate().filter(|(case, run)| strain(*case, run).is_some())
    {
        *run = judge(&case)?;
        if strain(case, run).is_some() {
            break;
        }
    }
    let wrong = judged.iter().enumerate().map(|(case, run)| shortfall(suite, case, run));
    let outputs = checked("outputs", "match the reference", suite, wrong.collect::<Result<_>>()?);
    let slowest = judged.iter().map(|run| run.cpu).max().unwrap_or_default().as_millis();
    let largest = judged.iter().map(|run| run.memory_kib).max().unwrap_or(0).div_ceil(1024);
    let claim = format!("leave the reference room (it takes up to {slowest} ms and {largest} MiB)");
    let limits = checked(
        "limits",
        &claim,
        suite,
        judged.iter().enumerate().map(|(case, run)| strain(case, run)).collect(),
    );
    Ok((vec![outputs, deterministic, limits], true))
}

/// Whether both runs printed the same, or why one gave no answer.
fn run_twice(grader: &Grader, case: &Case) -> Result<Result<bool, String>> {
    if case.test.is_some() {
        // It has passed or failed once with the others, and is judged alone below.
        return Ok(Ok(true));
    }
    let input = case.read_input()?;
    let judged_part = |solved: Solved| {
        let stderr = case.judges_stderr().then_some(solved.run.stderr);
        (case.judges_stdout().then(|| blake3::hash(&solved.output)), stderr, solved.run.files)
    };
    let output = || Ok(grader.staff.solve(&input, case, false)?.map(judged_part));
    Ok(match output()? {
        Ok(first) => Ok(output()? == Ok(first)),
        Err(refusal) => Err(format!("the reference {refusal}")),
    })
}

fn shortfall(suite: &Suite, case: usize, run: &Judged) -> Result<Option<String>> {
    let reason = run.failure.as_ref().map_or("", |failure| &failure.reason);
    let fault = |cause: &str| Error::Fault(format!("on {}: {cause}", suite.cases[case].name));
    let share = suite.scoring.share(case, &run.credit).map_err(|cause| fault(&cause))?;
    Ok(match run.verdict {
        Verdict::GraderFault => return Err(fault(reason)),
        _ if share == Points::one() => None,
        _ if run.credit != Credit::Nothing => {
            Some("the reference earns only part of the points".into())
        }
        _ => Some(format!("the reference fails it: {reason}")),
    })
}

fn strain(limits: Limits, time_factor: f64, run: &Judged) -> Option<String> {
    let (cpu, memory) = (limits.cpu.mul_f64(time_factor), limits.memory_bytes);
    if run.verdict == Verdict::TimeLimit || run.cpu > cpu.mul_f64(TIME_SHARE) {
        let (used, limit) = (run.cpu.max(run.wall).as_millis(), cpu.as_millis());
        Some(format!("the reference takes {used} ms of {limit}; raise time_limit to twice that"))
    } else if (run.memory_kib * 1024) as f64 > memory as f64 * MEMORY_SHARE {
        let (used, limit) = (run.memory_kib.div_ceil(1024), memory / MIB);
        Some(format!("the reference takes {used} MiB of {limit}; raise memory_limit"))
    } else {
        None
    }
}
