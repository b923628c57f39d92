//! Finds the student's own line behind a failure, by a rerun with sanitizers or a compiler's
//! warning. Nothing here changes a verdict.

use super::{
    judge::CaseJudge, judged::Judged, sheet::Sheet, stages::Stages, submission::Submission,
    task::Task,
};
use crate::build::{Builder, Built, Profile, Program};
use crate::diagnose::{add_warning, suspects_unset_value};
use crate::model::{Failure, Hint, HintKind, Verdict};
use crate::project::Project;
use std::collections::HashMap;

/// For one submission; its visible cases go first.
const MOST_RERUNS: usize = 40;
/// The failures of one submission that are tried for depending on an unset variable.
const MOST_TRIED: usize = 3;

/// A failure that has no hint yet.
struct Unexplained<'a> {
    case: usize,
    task: &'a Task<'a>,
    verdict: Verdict,
    failure: Option<&'a Failure>,
}

pub struct Explainer<'a> {
    pub(super) builder: &'a Builder<'a>,
    pub(super) judge: &'a CaseJudge<'a>,
}

impl Explainer<'_> {
    /// The best hint for one failure.
    pub fn explain(
        &self,
        project: &Project,
        program: &Program,
        task: &Task,
        judged: &Judged,
    ) -> Option<Hint> {
        let is_wanted =
            program.can_sanitize && needs_sanitizers(judged.verdict, judged.hint.as_ref());
        let found = is_wanted.then(|| self.rerun(project, &[task]).pop()).flatten().flatten();
        let mut hint = found.or_else(|| judged.hint.clone());
        let (verdict, failure) = (judged.verdict, judged.failure.as_ref());
        let failures = lacks_hint(verdict, hint.as_ref()).then_some(Unexplained {
            case: 0,
            task,
            verdict,
            failure,
        });
        let confirmed = self.depending_on_unset_value(project, program, failures.as_slice());
        add_warning(program, [(judged.verdict, &mut hint)], confirmed);
        hint
    }

    pub(super) fn explain_all(
        &self,
        submissions: &[&Submission],
        tasks: &[Task],
        sheets: &mut [Sheet],
        stages: Stages,
    ) {
        let mut wanted = Vec::new();
        for (index, (submission, sheet)) in submissions.iter().zip(&*sheets).enumerate() {
            let is_unexplained = |&case: &usize| {
                let result = sheet.cases[case].get().map(|it| &it.result);
                result.is_some_and(|it| needs_sanitizers(it.verdict, it.hint.as_ref()))
            };
            let mut cases: Vec<usize> = (0..sheet.cases.len()).filter(is_unexplained).collect();
            cases.sort_by_key(|&case| tasks[case].case.secret);
            cases.truncate(MOST_RERUNS);
            // Under harnesses a submission has several programs, each from a project of its own.
            let program = |case: usize| sheet.program_of(case).filter(|it| it.can_sanitize);
            let is_same = |a: &usize, b: &usize| {
                program(*a).map(|it| it.identity) == program(*b).map(|it| it.identity)
            };
            for cases in cases.chunk_by(is_same) {
                let project = program(cases[0])
                    .and_then(|it| it.harnessed.as_deref().or(submission.project()));
                wanted.extend(project.map(|project| (index, project, cases.to_vec())));
            }
        }
        let found = stages.run("Explaining crashes", &wanted, |(_, project, cases)| {
            self.rerun(project, &cases.iter().map(|&case| &tasks[case]).collect::<Vec<_>>())
        });
        let wanted: Vec<_> = wanted.into_iter().map(|(index, _, cases)| (index, cases)).collect();
        for ((index, cases), hints) in wanted.iter().zip(found) {
            for (&case, hint) in cases.iter().zip(hints).filter(|(_, hint)| hint.is_some()) {
                if let Some(marked) = sheets[*index].cases[case].get_mut() {
                    marked.result.hint = hint;
                }
            }
        }
        self.add_warnings(submissions, tasks, sheets, stages);
    }

    fn add_warnings(
        &self,
        submissions: &[&Submission],
        tasks: &[Task],
        sheets: &mut [Sheet],
        stages: Stages,
    ) {
        let suspects = submissions.iter().zip(&*sheets).enumerate().filter_map(
            |(index, (submission, sheet))| {
                let program = sheet.program.as_deref().filter(|it| suspects_unset_value(it))?;
                let project = program.harnessed.as_deref().or(submission.project())?;
                let is_its = |case: usize| {
                    sheet.program_of(case).is_some_and(|it| it.identity == program.identity)
                };
                let results = sheet
                    .cases
                    .iter()
                    .zip(tasks)
                    .filter_map(|(slot, task)| Some((&slot.get()?.result, task)));
                let failures = results.enumerate().filter(|(case, (it, _))| {
                    is_its(*case) && lacks_hint(it.verdict, it.hint.as_ref())
                });
                let failures = failures.take(MOST_TRIED).map(|(case, (it, task))| Unexplained {
                    case,
                    task,
                    verdict: it.verdict,
                    failure: it.failure.as_deref(),
                });
                Some((index, project, program, failures.collect::<Vec<_>>()))
            },
        );
        let suspects: Vec<_> = suspects.filter(|it| !it.3.is_empty()).collect();
        let confirmed =
            stages.run("Trying warnings", &suspects, |(index, project, program, failures)| {
                (*index, self.depending_on_unset_value(project, program, failures))
            });
        let confirmed: HashMap<_, _> = confirmed.into_iter().collect();
        for (index, Sheet { program, cases, .. }) in sheets.iter_mut().enumerate() {
            let results = cases.iter_mut().filter_map(|slot| Some(&mut slot.get_mut()?.result));
            if let Some(program) = program {
                let confirmed = confirmed.get(&index).copied().flatten();
                add_warning(program, results.map(|it| (it.verdict, &mut it.hint)), confirmed);
            }
        }
    }

    /// The first of the `failures` that comes out otherwise once unset variables hold something else.
    fn depending_on_unset_value(
        &self,
        project: &Project,
        program: &Program,
        failures: &[Unexplained],
    ) -> Option<usize> {
        let language =
            program.language.filter(|_| !failures.is_empty() && suspects_unset_value(program))?;
        language.facts().fillings.iter().find_map(|flags| {
            let Ok(Built::Ready(filled)) = self.builder.build(project, Profile::Filled(flags))
            else {
                return None;
            };
            let differs = |it: &&Unexplained| {
                let again = self
                    .judge
                    .judge(&filled, it.task)
                    .ok()
                    .filter(|it| it.verdict != Verdict::GraderFault);
                again.is_some_and(|again| {
                    (again.verdict, again.failure.as_ref()) != (it.verdict, it.failure)
                })
            };
            failures.iter().find(differs).map(|it| it.case)
        })
    }

    /// What the sanitizers say of each task, as far as they get. If their build fails, that only
    /// costs the hints.
    fn rerun(&self, project: &Project, tasks: &[&Task]) -> Vec<Option<Hint>> {
        let Ok(Built::Ready(program)) = self.builder.build(project, Profile::Diagnosis) else {
            return Vec::new();
        };
        // One rerun that hangs says that the others would too.
        let has_ended = |judged: &Judged| judged.verdict != Verdict::TimeLimit;
        let reruns =
            tasks.iter().map_while(|task| self.judge.judge(&program, task).ok().filter(has_ended));
        reruns.map(|judged| judged.hint.filter(|_| judged.crash.is_some())).collect()
    }
}

fn lacks_hint(verdict: Verdict, hint: Option<&Hint>) -> bool {
    hint.is_none() && matches!(verdict, Verdict::WrongAnswer | Verdict::Crashed)
}

/// Whether only the sanitizers can find the line of this failure.
fn needs_sanitizers(verdict: Verdict, hint: Option<&Hint>) -> bool {
    match hint {
        None => verdict == Verdict::Crashed,
        Some(hint) => hint.kind == HintKind::StackOverflow,
    }
}
