//! Brings forward the compiler's warning that may explain a failure.

use crate::build::Program;
use crate::language::Suspicion;
use crate::model::{Hint, HintKind, Verdict};

/// The most telling first.
fn suspicions(program: &Program) -> impl Iterator<Item = Suspicion> {
    let mut diagnostics = program.report.diagnostics.clone();
    std::iter::from_fn(move || {
        let suspicion = program.language?.suspicion(&diagnostics)?;
        diagnostics.retain(|it| it.location.as_ref() != Some(&suspicion.location));
        Some(suspicion)
    })
}

pub fn suspects_unset_value(program: &Program) -> bool {
    suspicions(program).any(|it| it.is_unset_value)
}

/// Says it once: on the first of the `failures` that nothing else explains, or beside a hint that
/// it completes. An unset variable is named only for the failure that was `confirmed` to depend on
/// one, by its place among them.
pub fn add_warning<'a>(
    program: &Program,
    failures: impl IntoIterator<Item = (Verdict, &'a mut Option<Hint>)>,
    confirmed: Option<usize>,
) {
    let suspicion = suspicions(program).find(|it| !it.is_unset_value || confirmed.is_some());
    let Some(Suspicion { location, meaning, said, may_loop, is_unset_value }) = suspicion else {
        return;
    };
    let text = format!("{location} {meaning}. This may be the cause; the compiler warned: {said}");
    let warning = Hint { location: Some(location), ..Hint::new(HintKind::CompilerWarning, text) };
    for (verdict, slot) in
        failures.into_iter().skip(confirmed.filter(|_| is_unset_value).unwrap_or(0))
    {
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
