//! Finds the student's own line behind a failure, by a rerun with sanitizers or a compiler's
//! warning. Nothing here changes a verdict.

use super::{
    judge::CaseJudge, judged::Judged, sheet::Sheet, stages::Stages, submission::Submission,
    task::Task,
};
use crate::build::{Builder, Built, Profile, Program};
use crate::diagnose::add_warning;
use crate::model::{Hint, HintKind, Verdict};
use crate::project::Project;

/// For one submission; its visible cases go first.
const MOST_RERUNS: usize = 40;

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
        add_warning(program, [(judged.verdict, &mut hint)]);
        hint
    }

    pub(super) fn explain_all(
        &self,
        submissions: &[Submission],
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
            if let Some(project) = submission.project()
                && !cases.is_empty()
                && sheet.program.as_ref().is_some_and(|it| it.can_sanitize)
            {
                wanted.push((index, project, cases));
            }
        }
        let found = stages.run("Explaining crashes", &wanted, |(_, project, cases)| {
            self.rerun(project, &cases.iter().map(|&case| &tasks[case]).collect::<Vec<_>>())
        });
        for ((index, _, cases), hints) in wanted.iter().zip(found) {
            for (&case, hint) in cases.iter().zip(hints).filter(|(_, hint)| hint.is_some()) {
                if let Some(marked) = sheets[*index].cases[case].get_mut() {
                    marked.result.hint = hint;
                }
            }
        }
        for Sheet { program, cases, .. } in sheets {
            let results = cases.iter_mut().filter_map(|slot| Some(&mut slot.get_mut()?.result));
            if let Some(program) = program {
                add_warning(program, results.map(|it| (it.verdict, &mut it.hint)));
            }
        }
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
        reruns.map(|judged| judged.hint.filter(|hint| hint.kind == HintKind::Crash)).collect()
    }
}

/// Whether only the sanitizers can find the line of this failure.
fn needs_sanitizers(verdict: Verdict, hint: Option<&Hint>) -> bool {
    match hint {
        None => verdict == Verdict::Crashed,
        Some(hint) => hint.kind == HintKind::StackOverflow,
    }
}
