//! Judges `leak_free`: its cases must pass, and then pass again under valgrind.

use super::{
    judged::Judged,
    source_rules::{broken, kept, without_source},
    submission::{Options, Submission, Work},
};
use crate::assignment::{Case, Suite};
use crate::build::Profile;
use crate::model::{
    GuessKind, Hint, HintKind, ItemResult, Result, Results, SubmissionResult, Verdict,
};
use crate::project::{Project, SourceProject};
use std::{cell::LazyCell, collections::BTreeMap};

type Rerun<'a> = &'a dyn Fn(&Suite, &[&Submission], &Options) -> Result<Results>;
/// From a `program`, and whether its functions are called, to the reference's project for that.
type Reference<'a> = &'a dyn Fn(&Option<String>, bool) -> Option<Project>;

pub struct LeakCheck<'a> {
    /// Grades submissions on the cases of one part.
    pub rerun: Rerun<'a>,
    pub reference: Reference<'a>,
    pub options: &'a Options,
}

impl LeakCheck<'_> {
    /// For each submission; `None` where it is skipped. `named` are indices into `runs` and `ran`.
    pub fn judge(
        &self,
        runs: &Suite,
        named: &[usize],
        submissions: &[Submission],
        ran: &Results,
    ) -> Result<Vec<Option<Judged>>> {
        let mut judged: Vec<_> =
            ran.submissions.iter().map(|it| by_plain_runs(it, named)).collect();
        let mut parts = BTreeMap::<_, Vec<bool>>::new();
        for &at in named {
            parts.entry(runs.cases[at].part()).or_insert_with(|| vec![false; runs.cases.len()])
                [at] = true;
        }
        for keep in parts.values() {
            self.check_part(&runs.only(keep), submissions, ran, &mut judged)?;
        }
        Ok(judged)
    }

    /// Checks those who have kept the rule so far.
    fn check_part(
        &self,
        suite: &Suite,
        submissions: &[Submission],
        ran: &Results,
        judged: &mut [Option<Judged>],
    ) -> Result<()> {
        let mut checked = Vec::new();
        for ((submission, result), judged) in submissions.iter().zip(&ran.submissions).zip(judged) {
            let is_open = judged.as_ref().is_some_and(|it| it.verdict == Verdict::Passed);
            let Some(project) = submission.project_of(&suite.cases[0]).filter(|_| is_open) else {
                continue;
            };
            // The program that is checked is the one whose result counted.
            let is_rewritten = result.guesses.iter().any(|it| it.kind == GuessKind::Habit);
            let written = project.as_written().filter(|_| !is_rewritten);
            match project.source().map(frees_by_hand) {
                None => *judged = Some(without_source(project)),
                Some(Err(cause)) => *judged = Some(fault(cause)),
                Some(Ok(false)) => {}
                Some(Ok(true)) => {
                    checked.push((written.unwrap_or_else(|| project.clone()), judged))
                }
            }
        }
        if checked.is_empty() {
            return Ok(());
        }
        let results = self.under_valgrind(suite, checked.iter().map(|it| it.0.clone()), true)?;
        let reference = LazyCell::new(|| self.of_reference(suite));
        for ((project, judged), result) in checked.into_iter().zip(results) {
            let mut all = suite.cases.iter().zip(&result.cases).enumerate();
            let failed =
                all.clone().find(|(_, (_, it))| it.verdict != Verdict::Skipped && !has_passed(it));
            let Some((index, (case, item))) = failed.or(all.find(|(_, (_, it))| !has_passed(it)))
            else {
                continue;
            };
            // Where the staff's code drives the student's, the mistake may be in the staff's.
            let is_driven = case.piece.is_some() || project.source().is_some_and(has_given_code);
            let is_shared =
                || reference.as_ref().is_some_and(|it| found_in(&it.cases[index]).is_some());
            *judged = Some(match found_in(item) {
                Some(_) if is_driven && is_shared() => fault(format!(
                    "the reference also leaks or misuses memory in {}, so the test may be the cause; mend the test or the reference",
                    case.name
                )),
                Some(hint) => leak(case, item, hint),
                None => fault(unchecked(case, item, &result)),
            });
        }
        Ok(())
    }

    fn under_valgrind(
        &self,
        suite: &Suite,
        projects: impl Iterator<Item = Project>,
        fail_fast: bool,
    ) -> Result<Vec<SubmissionResult>> {
        // More may be said of an open case.
        let open = suite.cases.iter().filter(|it| !it.secret).map(|it| it.name.to_string());
        let (first, profile) = (open.collect(), Profile::LeakCheck);
        let options = Options {
            first,
            profile,
            fail_fast,
            max_timeouts: None,
            verdicts_only: true,
            ..self.options.clone()
        };
        let class: Vec<_> = projects.map(|it| Submission::whole("", Work::Project(it))).collect();
        let results = (self.rerun)(suite, &Vec::from_iter(&class), &options)?;
        Ok(results.require_complete()?.submissions)
    }

    fn of_reference(&self, suite: &Suite) -> Option<SubmissionResult> {
        let (program, calls_functions) = suite.cases[0].part();
        let project = (self.reference)(program, calls_functions)?;
        frees_by_hand(project.source()?).ok().filter(|it| *it)?;
        self.under_valgrind(suite, [project].into_iter(), false).ok()?.pop()
    }
}

/// The rule is kept so far if every `named` case has passed.
fn by_plain_runs(result: &SubmissionResult, named: &[usize]) -> Option<Judged> {
    let cases = || named.iter().map(|&at| &result.cases[at]);
    match cases().find(|it| it.verdict.is_failure()) {
        Some(case) => Some(broken(
            format!("needs case {} to pass before its memory is checked", case.name),
            None,
        )),
        None => cases().all(has_passed).then(kept),
    }
}

fn has_passed(case: &ItemResult) -> bool {
    case.verdict == Verdict::Passed
}

/// Whether its language leaves the freeing of memory to the program. An error is our fault.
fn frees_by_hand(SourceProject { setup, .. }: &SourceProject) -> Result<bool, String> {
    let is_checkable =
        setup.commands.run.first().is_some_and(|it| it.contains("{program}") || it == "{entry}");
    match setup.language.facts().sanitize {
        "" if setup.is_built_in() => Ok(false),
        "" => Err(format!("memory is checked only in C and C++, and not in {}", setup.name)),
        _ if is_checkable => Ok(true),
        _ => Err(format!(
            "to check memory, `run` of [language.{}] must start with {{program}}",
            setup.name
        )),
    }
}

fn has_given_code(SourceProject { code, .. }: &SourceProject) -> bool {
    code.sources.iter().any(|it| code.given.contains(it))
}

fn found_in(case: &ItemResult) -> Option<&Hint> {
    case.hint.as_ref().filter(|it| matches!(it.kind, HintKind::Leak | HintKind::MemoryError))
}

/// Of a secret case it names only the student's line, since a count of bytes could spell out the input.
fn leak(case: &Case, item: &ItemResult, hint: &Hint) -> Judged {
    let what = if hint.kind == HintKind::Leak { "leaks memory" } else { "misuses memory" };
    let place = hint.location.as_ref().map(|at| format!(" at {at}")).unwrap_or_default();
    let within = match case.test {
        Some(_) => format!("the tests of {}", case.group),
        None => format!("case {}", case.name),
    };
    let said = item
        .failure
        .as_ref()
        .filter(|_| !case.secret)
        .map(|it| format!("\nvalgrind: {}", it.reason));
    broken(format!("{what}{place}, in {within}{}", said.unwrap_or_default()), Some(hint.clone()))
}

/// Why a case that had passed did not under valgrind, though that found nothing.
fn unchecked(case: &Case, item: &ItemResult, result: &SubmissionResult) -> String {
    if item.verdict == Verdict::Skipped {
        return result.reason.clone().unwrap_or_default();
    }
    let failure = item.failure.as_ref().filter(|_| !case.secret);
    let stderr =
        failure.and_then(|it| it.stderr.as_ref()).map(|it| String::from_utf8_lossy(&it.text.0));
    let said = stderr.as_ref().and_then(|it| it.lines().find(|line| line.contains("valgrind:")));
    let reason = said.or(failure.map(|it| &*it.reason)).unwrap_or(item.verdict.words());
    let advice = match item.verdict {
        Verdict::TimeLimit | Verdict::MemoryLimit => "name smaller cases in `leak_free`",
        _ => "check its memory by hand, and set the score in overrides.csv",
    };
    format!(
        "{} passes, but not under valgrind, which finds no error ({reason}); {advice}",
        case.name
    )
}

fn fault(cause: String) -> Judged {
    Judged::without_run(Verdict::GraderFault, Some(cause))
}
