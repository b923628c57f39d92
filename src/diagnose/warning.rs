//! Brings forward the compiler's warning that may explain a failure.

use crate::build::Program;
use crate::language::Suspicion;
use crate::model::{Hint, HintKind, Verdict};

/// Says it once: on the first of the `failures` that nothing else explains, or beside a hint that
/// it completes.
pub fn add_warning<'a>(
    program: &Program,
    failures: impl IntoIterator<Item = (Verdict, &'a mut Option<Hint>)>,
) {
    let suspicion = program.language.and_then(|it| it.suspicion(&program.report.diagnostics));
    let Some(Suspicion { location, meaning, said, may_loop }) = suspicion else { return };
    let text = format!("{location} {meaning}. This may be the cause; the compiler warned: {said}");
    let warning = Hint { location: Some(location), ..Hint::new(HintKind::CompilerWarning, text) };
    for (verdict, slot) in failures {
        match (&mut *slot, verdict) {
            (None, Verdict::WrongAnswer | Verdict::Crashed) => *slot = Some(warning),
            (None, Verdict::OutputLimit) if may_loop => *slot = Some(warning),
            (Some(hint), Verdict::TimeLimit) if may_loop => {
                hint.text += &format!(" {}", warning.text)
            }
            (Some(hint), Verdict::Crashed) if hint.location == warning.location && !may_loop => {
                hint.text += &format!(". {}", warning.text);
            }
            _ => continue,
        }
        return;
    }
}
