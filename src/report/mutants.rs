//! The part of an audit's page that is about its mutants.

use super::{
    escape::visible,
    hunt::proposal,
    repair::patch_lines,
    style::{Style, Tone, clip, wrap},
    words::count,
};
use crate::model::audit::{Mutants, Survivor};

/// For each proposed case. `--json` has all.
const TOLD_APART_SHOWN: usize = 3;

/// "the cases catch 281 of 300 (93%) …", which follows the check's name.
pub(super) fn summary(mutants: &Mutants) -> String {
    let Mutants { program, made, caught, .. } = mutants;
    // Rounded down, so that 100% means all.
    let share = (100 * caught).checked_div(*made).unwrap_or(100);
    format!("the cases catch {caught} of {made} small mistakes in {} ({share}%)", visible(program))
}

pub(super) fn survivor_lines(mutants: &Mutants, style: Style) -> Vec<String> {
    let mut lines = Vec::new();
    let told_apart_by = |case| mutants.survivors.iter().filter(move |it| it.told_apart_by == case);
    for (index, case) in mutants.proposed_cases.iter().enumerate() {
        let survivors: Vec<_> = told_apart_by(Some(index)).collect();
        lines.push(String::new());
        lines.extend(proposal(case, index + 1, &count(case.catches.len(), "mutant"), style));
        let (shown, rest) = survivors.split_at(survivors.len().min(TOLD_APART_SHOWN));
        lines.extend(shown.iter().flat_map(|it| patch_lines(&it.edit, "  ", style)));
        lines.extend(rest.iter().map(|it| one_line(it, style)));
    }
    if mutants.proposed_cases.iter().any(|it| it.saved.is_none()) {
        lines.extend([String::new(), style.paint("  --save DIR writes these cases.", Tone::Quiet)]);
    }
    let others: Vec<_> = told_apart_by(None).collect();
    if !others.is_empty() {
        let why = match &mutants.not_hunted {
            Some(reason) => format!("No input was sought that tells these apart: {reason}."),
            None => "No generated input tells these apart.".into(),
        };
        lines.extend([String::new(), style.paint("Possibly equivalent", Tone::Strong)]);
        let why = wrap(&visible(why), style.room(2));
        lines.extend(why.iter().map(|it| format!("  {}", style.paint(it, Tone::Quiet))));
        lines.extend(others.iter().map(|it| one_line(it, style)));
    }
    lines
}

/// The place, and the mutant's line around what is new in it.
fn one_line(Survivor { edit, .. }: &Survivor, style: Style) -> String {
    const LEAD: usize = 30;
    let [before, after] = [&edit.before, &edit.after].map(|it| it.join(" "));
    let (place, new) = (visible(format!("{}:{}", edit.file, edit.line)), after.trim());
    let same = before.trim().chars().zip(new.chars()).take_while(|(a, b)| a == b).count();
    let room = style.room(place.len() + 4);
    let text = match same.saturating_sub(LEAD) {
        _ if new.is_empty() => format!("without: {}", before.trim()),
        skipped @ 1.. if new.len() > room => "…".chars().chain(new.chars().skip(skipped)).collect(),
        _ => new.to_owned(),
    };
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    format!("  {}  {}", style.paint(&place, Tone::Quiet), clip(&visible(text), room))
}
