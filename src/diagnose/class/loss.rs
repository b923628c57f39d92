//! Finds what one student lost as a whole, the score or a group, and the cause.

use super::cause::{Cause, adds_nothing, listed_as};
use crate::model::{
    AdjustmentKind, GuessKind, Hint, HintKind, ItemResult, Obstacle, PartResult, Points, Results,
    Severity, Status, SubmissionResult, Verdict,
};
use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
    hash::Hash,
};

/// The most characters of a compiler's or a program's text that a cause quotes.
const MOST_QUOTED: usize = 200;

pub struct Loss {
    pub cause: Cause,
    /// The groups in which every case failed; empty where the whole score is in question.
    pub groups: Vec<String>,
    pub detail: Option<String>,
}

/// Nothing for a student who is missing, met a grader fault, or has a score that the staff have set.
pub fn losses(results: &Results, student: &SubmissionResult) -> Vec<Loss> {
    let is_set = student.record.adjustments.iter().any(|it| it.kind == AdjustmentKind::Override);
    let so_far = || student.groups.iter().map(|it| &it.score).sum();
    let score = student.score.clone().or((student.status == Status::AwaitingMarks).then(so_far));
    let Some(score) = score.as_ref().filter(|_| !is_set) else { return Vec::new() };
    let earned = student.record.raw_score.as_ref().unwrap_or(score);
    let can_earn = results.max_score > results.rubric_points();
    let is_nothing = |points: &Points| points.is_zero() && can_earn;
    let whole = |(cause, detail)| Loss { cause, groups: Vec::new(), detail };
    let parts = student.programs();
    let unrun = parts.iter().filter(|it| it.status != Status::Graded).map(|part| {
        let (cause, detail) = before_any_run(part);
        Loss { cause, groups: groups_of(results, student, part), detail }
    });
    if student.program_status() != Status::Graded {
        return unrun.collect();
    } else if is_nothing(earned) {
        return unrun.chain([whole(of_a_zero(results, student))]).collect();
    }
    let penalty = is_nothing(score).then(|| (Cause::Penalty, Some(format!("earned {earned}"))));
    let doubt =
        student.guesses.iter().any(|it| it.doubtful).then_some((Cause::DoubtfulPoints, None));
    penalty
        .into_iter()
        .chain(doubt)
        .map(whole)
        .chain(unrun)
        .chain(lost_groups(results, student))
        .collect()
}

/// The groups that a part's cases are in; none where that part is all that there is.
fn groups_of(results: &Results, student: &SubmissionResult, part: &PartResult) -> Vec<String> {
    let cases = results.cases.iter().filter(|it| {
        !student.parts.is_empty()
            && it.kind.is_run()
            && (&it.program, it.calls_functions) == (&part.program, part.calls_functions)
    });
    let names: BTreeSet<_> =
        cases.map(|it| if it.group.is_empty() { "cases" } else { &it.group }).collect();
    names.into_iter().map(str::to_owned).collect()
}

fn before_any_run(part: &PartResult) -> (Cause, Option<String>) {
    let obstacle = part.obstacle.unwrap_or(match part.status {
        // Shards of the first release do not say.
        Status::BuildFailed => Obstacle::CompileError,
        _ => Obstacle::NothingToRun,
    });
    if let Some(hint) = part.build_hint() {
        return (of_hint(hint), Some(quoted(&hint.text)));
    }
    let build = part.build.as_ref().filter(|_| obstacle == Obstacle::CompileError);
    let Some((build, error)) = build.and_then(|it| Some((it, it.first_error()?))) else {
        return (Cause::Obstacle(obstacle), part.reason.clone());
    };
    let mut errors = build.diagnostics.iter().filter(|it| it.severity == Severity::Error);
    let cause = match errors.all(|it| it.message.contains("-Werror")) {
        true => Cause::StrictFlags,
        false => Cause::SameError(quoted(&error.message)),
    };
    (cause, Some(quoted(&error.to_string())))
}

fn of_a_zero(results: &Results, student: &SubmissionResult) -> (Cause, Option<String>) {
    let counts =
        |at: &usize| results.cases[*at].max_points.0 > 0.0 && results.cases[*at].kind.is_run();
    let scored: Vec<_> =
        (0..student.cases.len()).filter(counts).map(|at| &student.cases[at]).collect();
    let passed = scored.iter().filter(|case| case.verdict == Verdict::Passed).count();
    if passed > 0 {
        let note = student.groups.iter().find_map(|group| group.note.as_ref());
        let note = note.map_or(String::new(), |note| format!("; {note}"));
        return (Cause::GroupRules, Some(format!("{passed} of {} passed{note}", scored.len())));
    }
    let failed: Vec<_> = student.automatic().filter(|it| it.verdict.is_failure()).collect();
    let (cause, detail) = of_failures(&failed);
    let is_vague =
        matches!(cause, Cause::Verdict(Verdict::WrongAnswer) | Cause::Hint(HintKind::NoOutput, _));
    let had_a_rival =
        student.guesses.iter().any(|it| it.doubtful || it.kind == GuessKind::Language);
    (if is_vague && had_a_rival { Cause::ChosenProgram } else { cause }, detail)
}

/// The groups in which every case failed with one verdict, by cause.
fn lost_groups(results: &Results, student: &SubmissionResult) -> Vec<Loss> {
    let mut losses: Vec<Loss> = Vec::new();
    for group in student.groups.iter().filter(|it| it.passed == 0 && it.score.is_zero()) {
        let members =
            results.cases.iter().zip(&student.cases).filter(|it| it.0.group == group.name);
        let cases: Vec<_> = members.map(|(_, case)| case).collect();
        let is_alike = |it: &&ItemResult| it.verdict.is_failure() && it.verdict == cases[0].verdict;
        // A rule without a hint only waits for cases that failed.
        let has_own_cause = |it: &&ItemResult| it.kind.is_run() || it.hint.is_some();
        if !cases.iter().any(has_own_cause) || !cases.iter().all(is_alike) {
            continue;
        }
        let (cause, detail) = of_failures(&cases);
        let name = if group.name.is_empty() { "cases".into() } else { group.name.clone() };
        match losses.iter_mut().find(|it| it.cause == cause) {
            Some(loss) => loss.groups.push(name),
            None => losses.push(Loss { cause, groups: vec![name], detail }),
        }
    }
    losses
}

/// The commonest verdict, and then its commonest hint.
fn of_failures(failed: &[&ItemResult]) -> (Cause, Option<String>) {
    let Some((verdict, _)) = commonest(failed.iter().map(|case| case.verdict)) else {
        return (Cause::Verdict(Verdict::WrongAnswer), None);
    };
    let alike = || failed.iter().filter(|case| case.verdict == verdict);
    let hints =
        || alike().filter_map(|it| it.hint.as_ref()).filter(|it| !adds_nothing(it.kind, verdict));
    // One wrong answer among many may resemble the right one by chance.
    let explains = |count: usize| verdict != Verdict::WrongAnswer || 2 * count >= alike().count();
    let Some((cause, count)) = commonest(hints().map(of_hint)).filter(|it| explains(it.1)) else {
        let first = alike().next().map(|case| {
            let reason = case.failure.as_ref().map_or(verdict.words(), |it| &it.reason);
            quoted(&format!("case {}: {reason}", case.name))
        });
        return (Cause::Verdict(verdict), first);
    };
    // That a program printed nothing needs no example.
    let example = hints().find(|hint| of_hint(hint) == cause && hint.kind != HintKind::NoOutput);
    let share = match count < failed.len() && failed.iter().any(|it| it.kind.is_run()) {
        true => format!("in {count} of {} failed cases: ", failed.len()),
        false => String::new(),
    };
    (cause, example.map(|hint| share + &quoted(&hint.text)))
}

fn of_hint(hint: &Hint) -> Cause {
    Cause::Hint(
        listed_as(hint.kind),
        hint.topic.clone().filter(|_| hint.kind != HintKind::MemoryError),
    )
}

/// With its count. Of equally common ones, the first.
fn commonest<T: Hash + Eq>(items: impl Iterator<Item = T>) -> Option<(T, usize)> {
    let mut counts = HashMap::new();
    for (index, item) in items.enumerate() {
        counts.entry(item).or_insert((0, Reverse(index))).0 += 1;
    }
    counts.into_iter().max_by_key(|it| it.1).map(|(item, (count, _))| (item, count))
}

fn quoted(text: &str) -> String {
    let line = text.lines().next().unwrap_or_default();
    match line.char_indices().nth(MOST_QUOTED) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}
