//! Finds the student's own line behind a failure. Nothing here changes a verdict.

use super::{Entry, Grader, Task, Work, tally::Sheet};
use crate::model::{Hint, Verdict};
use crate::program::{Built, Program, Role, Source};

/// For one submission; its visible cases go first.
const MOST_RERUNS: usize = 40;

impl Grader<'_> {
    pub(super) fn explain_failures(&self, entries: &[Entry], tasks: &[Task], sheets: &mut [Sheet]) {
        let mut wanted = Vec::new();
        for (index, (entry, sheet)) in entries.iter().zip(&*sheets).enumerate() {
            let is_unexplained = |&case: &usize| {
                let result = sheet.cases[case].get().map(|it| &it.result);
                result.is_some_and(|it| is_mystery(it.verdict, it.hint.as_ref()))
            };
            let mut cases: Vec<usize> = (0..sheet.cases.len()).filter(is_unexplained).collect();
            cases.sort_by_key(|&case| tasks[case].case.secret);
            cases.truncate(MOST_RERUNS);
            if let Work::Program(source) = &entry.work
                && !cases.is_empty()
                && sheet.program.as_ref().is_some_and(Program::can_sanitize)
            {
                wanted.push((index, source, cases));
            }
        }
        let found = self.stage("Explaining crashes", &wanted, |(_, source, cases)| {
            let Some(program) = self.build_for_diagnosis(source) else { return Vec::new() };
            let reruns =
                cases.iter().map(|&case| Some((case, self.judge(&program, &tasks[case]).ok()?)));
            // One rerun that hangs says that the others would too.
            let ended =
                reruns.map_while(|rerun| rerun.filter(|it| it.1.verdict != Verdict::TimeLimit));
            ended.filter_map(|(case, judged)| Some((case, judged.hint.filter(is_crash)?))).collect()
        });
        for ((index, ..), hints) in wanted.iter().zip(found) {
            for (case, hint) in hints {
                if let Some(marked) = sheets[*index].cases[case].get_mut() {
                    marked.result.hint = Some(hint);
                }
            }
        }
        sheets.iter_mut().for_each(bring_warning_forward);
    }

    /// `None` if the sanitizers' build fails, which only costs a hint.
    pub fn build_for_diagnosis(&self, source: &Source) -> Option<Program> {
        match self.builder.build(source, Role::Sanitized) {
            Ok(Built::Ready(program)) => Some(program.for_diagnosis()),
            _ => None,
        }
    }
}

pub fn is_crash(hint: &Hint) -> bool {
    hint.kind == "crash"
}

/// A failure whose line only the sanitizers can find.
pub fn is_mystery(verdict: Verdict, hint: Option<&Hint>) -> bool {
    match hint {
        None => verdict == Verdict::Crashed,
        Some(hint) => hint.kind == "stack_overflow",
    }
}

/// Said once: on the first failure that nothing else explains, or beside a hint that it completes.
fn bring_warning_forward(sheet: &mut Sheet) {
    let Some(warning) = sheet.program.as_ref().and_then(Program::telling_warning) else { return };
    let place = warning.text.split_inclusive(' ').next().unwrap_or_default();
    // Compiled C++ runs on past the end of such a function, often in a loop.
    let may_loop = warning.text.contains("without returning");
    for case in sheet.cases.iter_mut().filter_map(|slot| slot.get_mut()).map(|it| &mut it.result) {
        match (&mut case.hint, case.verdict) {
            (None, Verdict::WrongAnswer | Verdict::Crashed) => case.hint = Some(warning),
            (None, Verdict::OutputLimit) if may_loop => case.hint = Some(warning),
            (Some(hint), Verdict::TimeLimit) if may_loop => {
                hint.text += &format!(" {}", warning.text)
            }
            (Some(hint), Verdict::Crashed) if hint.text.starts_with(place) && !may_loop => {
                hint.text += &format!(". {}", warning.text);
            }
            _ => continue,
        }
        return;
    }
}
