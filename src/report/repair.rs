//! Patches: the page of `repair`, its JSON, and a class's proposed repairs.

use super::{
    escape::visible,
    json::write_json,
    style::{Style, Tone, wrap},
    words::{count, label},
};
use crate::model::{Change, Repair, RepairReport, RepairStatus, Results};
use std::{
    io::{self, Write},
    time::Duration,
};

const STUDENTS_SHOWN: usize = 10;
const NOT_PROVED: &str = "Passing the cases does not make it right: read the line, and see why.";

pub fn repair_json(found: &RepairReport, out: &mut dyn Write) -> io::Result<()> {
    write_json(found, out)
}

pub fn repair(
    found: &RepairReport,
    elapsed: Duration,
    style: Style,
    out: &mut dyn Write,
) -> io::Result<()> {
    let name = style.paint(&visible(&found.assignment), Tone::Strong);
    writeln!(out, "{name} · {}\n", visible(&found.submission))?;
    for change in &found.repair.edits {
        writeln!(out, "{}\n", patch_lines(change, "", style).join("\n"))?;
    }
    let (tone, mut facts, notes) = conclusion(found);
    for note in &notes {
        let lines = wrap(&visible(note), style.room(2));
        lines.iter().try_for_each(|it| writeln!(out, "  {}", style.paint(it, Tone::Quiet)))?;
    }
    facts[0] = style.paint(&style.paint(&facts[0], tone), Tone::Strong);
    let gap = if notes.is_empty() { "" } else { "\n" };
    writeln!(out, "{gap}{} · {:.2} s", facts.join(" · "), elapsed.as_secs_f64())
}

/// The parts of the last line, and the notes above it.
fn conclusion(found: &RepairReport) -> (Tone, Vec<String>, Vec<String>) {
    let Repair { status, edits, tried, tried_all, hunted_inputs, broken_rule, refuted, reason } =
        &found.repair;
    let with = if edits.len() == 1 { "With this edit" } else { "With these two edits" };
    let mut notes = Vec::new();
    let (tone, title) = match status {
        RepairStatus::NotNeeded => (Tone::Good, "Nothing to mend: it passes the cases".into()),
        RepairStatus::Mended => {
            notes.push(NOT_PROVED.into());
            notes.extend(broken_rule.iter().map(|it| format!("It breaks the rule {it}.")));
            notes.push(match &found.saved {
                Some(path) => format!("The mended copy is {path}"),
                None => "--save DIR writes the mended copy.".into(),
            });
            (Tone::Good, format!("{with} it passes the cases"))
        }
        RepairStatus::Compiles => (Tone::Bad, format!("{with} it compiles, and still fails")),
        RepairStatus::NothingFound => (Tone::Bad, "Nothing found".into()),
    };
    let is_open = matches!(status, RepairStatus::Compiles | RepairStatus::NothingFound);
    notes.extend(is_open.then(|| match reason {
        Some(reason) => format!("No edit was tried: {reason}"),
        None if *tried_all => {
            "No small edit makes it pass; `casemark check` shows how it fails.".into()
        }
        None => "The time ended before the edits did; a longer --time may find more.".into(),
    }));
    notes.extend((is_open && *refuted > 0).then(|| {
        format!("Dropped for passing the cases but failing a generated input: {refuted}.")
    }));
    let mut facts = vec![title];
    facts.extend(hunted_inputs.map(|it| format!("and {}", count(it, "generated input"))));
    facts.extend((*tried > 0).then(|| format!("{tried} tried")));
    (tone, facts, notes)
}

/// Its place and kind, and then its lines. All stand behind the `margin`.
pub(super) fn patch_lines(change: &Change, margin: &str, style: Style) -> Vec<String> {
    let place = style.paint(&visible(format!("{}:{}", change.file, change.line)), Tone::Strong);
    let rows = change.patch();
    let depth = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let depths = rows.iter().filter(|it| !it.1.trim().is_empty()).map(|it| depth(it.1));
    let shared = depths.min().unwrap_or(0);
    let line = |(sign, text): &(char, &str)| {
        let text = visible(text.get(shared..).unwrap_or_default().replace('\t', "    "));
        let tone = match sign {
            '-' => Tone::Bad,
            '+' => Tone::Good,
            _ => Tone::Quiet,
        };
        let bar = style.paint("│", Tone::Quiet);
        format!(
            "{margin}  {} {bar} {}",
            style.paint(&sign.to_string(), tone),
            style.paint(&text, tone)
        )
    };
    let title = format!("{margin}{place} · {}", change.kind.words());
    [title].into_iter().chain(rows.iter().map(line)).collect()
}

/// For the page of a grading.
pub(super) fn proposed_repairs(results: &Results, style: Style) -> Vec<String> {
    let all = results.submissions.iter().filter_map(|it| Some((it, it.record.repair.as_ref()?)));
    let all: Vec<_> = all.collect();
    let mut lines = Vec::new();
    for (student, repair) in all.iter().take(STUDENTS_SHOWN) {
        let words = visible(repair.distance_words().unwrap_or_default());
        lines.push(format!(
            "  - {}  {}",
            visible(label(student)),
            style.paint(&words, Tone::Warning)
        ));
        lines.extend(repair.edits.iter().flat_map(|it| patch_lines(it, "    ", style)));
    }
    let more = all.len().saturating_sub(STUDENTS_SHOWN);
    lines.extend((more > 0).then(|| format!("  And {more} more; all are in report.html.")));
    let advice = "→ No score has changed. To grade a mended copy in the original's place, add \
                  --accept-repair ID.";
    lines.extend(
        wrap(advice, style.room(2)).iter().filter(|_| !all.is_empty()).map(|it| format!("  {it}")),
    );
    lines
}
