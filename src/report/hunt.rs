//! The pages of `hunt`, and its JSON.

use super::{
    escape::visible,
    failure::{
        Detail, barred, build_hint_lines, failure_lines, guess_lines, labelled, message_lines,
        prose,
    },
    json::write_json,
    style::{Style, Tone, clip, clip_name, padding},
    words::{count, size},
};
use crate::model::{
    Counterexample, Excerpt, Hunt, HuntStatus, Hunted, ItemInfo, ItemResult, ProposedCase,
    Severity, Shrinking,
};
use std::{
    io::{self, Write},
    time::Duration,
};
use unicode_width::UnicodeWidthStr;

const INPUT_BYTES_SHOWN: usize = 3000;
const ERROR_LINES: usize = 40;
const PROPOSAL_LINES: usize = 12;

pub struct HuntPage {
    /// The submission or the class, as the user named it.
    pub subject: String,
    pub elapsed: Duration,
}

pub fn hunt_json(hunt: &Hunt, out: &mut dyn Write) -> io::Result<()> {
    write_json(hunt, out)
}

pub fn hunt(hunt: &Hunt, page: &HuntPage, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let mut sections = Vec::new();
    for hunted in &hunt.submissions {
        let tried =
            format!("{} of size up to {}", count(hunted.runs, "input"), hunted.largest_size);
        let last = match (&hunted.counterexample, hunted.status) {
            (Some(found), _) => {
                sections.push(counterexample(found, style));
                let title = strong("Found a counterexample", Tone::Bad, style);
                format!("{title} · after {}", count(hunted.runs, "input"))
            }
            (None, HuntStatus::NothingFound) => {
                let advice =
                    "  Passing is no proof: --time, --max-size or another --seed look further.";
                sections.push(vec![style.paint(advice, Tone::Quiet)]);
                format!("{} · {tried}", strong("Nothing found", Tone::Good, style))
            }
            (None, HuntStatus::Interrupted) => format!("Nothing found so far · {tried}"),
            (None, _) => {
                sections.push(obstacle(hunted, style));
                strong("Nothing was run", Tone::Bad, style)
            }
        };
        sections.extend([guess_lines(&hunted.guesses, style), vec![last]]);
    }
    write_page(hunt, page, sections, style, out)
}

pub fn class_hunt(
    hunt: &Hunt,
    page: &HuntPage,
    style: Style,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut sections = vec![roll(hunt, style)];
    sections.extend(
        hunt.proposed_cases
            .iter()
            .zip(1..)
            .map(|(case, nth)| proposal(case, nth, &case.catches.join(", "), style)),
    );
    if hunt.proposed_cases.iter().any(|case| case.saved.is_none()) {
        sections.push(vec![style.paint("  --save DIR writes these cases.", Tone::Quiet)]);
    }
    let wrong = hunt.count(HuntStatus::Counterexample);
    let hunted = count(wrong + hunt.count(HuntStatus::NothingFound), "submission");
    let mut parts = vec![match wrong {
        0 => strong(&format!("Nothing found in {hunted} with full marks"), Tone::Good, style),
        _ => {
            strong(&format!("Really wrong: {wrong} of {hunted} with full marks"), Tone::Bad, style)
        }
    }];
    let proposed = hunt.proposed_cases.len();
    parts.extend((proposed > 0).then(|| format!("{} proposed", count(proposed, "new case"))));
    let others = [HuntStatus::NotFullMarks, HuntStatus::BuildFailed, HuntStatus::NoProgram];
    let others: usize = others.iter().map(|&status| hunt.count(status)).sum();
    parts.extend((others > 0).then(|| format!("{others} without full marks")));
    sections.push(vec![parts.join(" · ")]);
    write_page(hunt, page, sections, style, out)
}

fn write_page(
    hunt: &Hunt,
    page: &HuntPage,
    sections: Vec<Vec<String>>,
    style: Style,
    out: &mut dyn Write,
) -> io::Result<()> {
    let name = style.paint(&visible(&hunt.assignment), Tone::Strong);
    write!(out, "{name} · {} · seed {}", visible(&page.subject), hunt.seed)?;
    for section in sections.iter().filter(|section| !section.is_empty()) {
        write!(out, "\n\n{}", section.join("\n"))?;
    }
    let ending = if hunt.complete { "" } else { " · interrupted" };
    writeln!(out, "{ending} · {:.2} s", page.elapsed.as_secs_f64())
}

fn strong(text: &str, tone: Tone, style: Style) -> String {
    style.paint(&style.paint(text, tone), Tone::Strong)
}

fn counterexample(found: &Counterexample, style: Style) -> Vec<String> {
    let input = &found.example.input.0;
    let info = ItemInfo {
        name: "counterexample".into(),
        input: Some(Excerpt::head(input, INPUT_BYTES_SHOWN)),
        ..ItemInfo::default()
    };
    let case = ItemResult {
        name: info.name.clone(),
        verdict: found.verdict,
        hint: found.hint.clone(),
        failure: found.failure.clone().map(Into::into),
        ..ItemResult::default()
    };
    let mut lines = failure_lines(&info, &case, style, Detail::Full);
    let mut add = |label, text: &str| lines.extend(labelled(label, prose(text, style, 4), style));
    if input.len() < found.original.bytes {
        add(
            "shrunk",
            &format!("from {} to {}", size(found.original.bytes as u64), size(input.len() as u64)),
        );
    }
    match found.shrinking {
        _ if !found.repeatable => add(
            "note",
            "The program does not fail on this input every time. Look for a variable without a \
             first value, randomness, or an order that varies.",
        ),
        Shrinking::Finished => {}
        Shrinking::CutShort => {
            add("note", "Shrinking was cut short; a smaller input may fail too.")
        }
        Shrinking::GeneratorOnly => {
            add(
                "note",
                "This is the generator's own input; with a validator it could shrink further.",
            );
        }
    }
    match &found.saved {
        Some(path) => add("saved", path),
        None => add("keep", "--save DIR writes it as a case for `casemark check --cases DIR`"),
    }
    lines
}

fn obstacle(hunted: &Hunted, style: Style) -> Vec<String> {
    let title = if hunted.status == HuntStatus::BuildFailed {
        "✗ build failed"
    } else {
        "✗ no program found"
    };
    let reason = prose(hunted.reason.as_deref().unwrap_or_default(), style, ERROR_LINES);
    let messages: Vec<_> =
        hunted.build.iter().flat_map(|it| &it.messages).flat_map(message_lines).collect();
    // Warnings must not push the first error off the page.
    let from = hunted
        .build
        .iter()
        .flat_map(|it| it.lines_with(Severity::Error))
        .next()
        .unwrap_or(0)
        .saturating_sub(5);
    let messages = messages[from..]
        .iter()
        .take(ERROR_LINES)
        .map(|line| barred(&clip(line, 3 * style.room(4)), style));
    let body = reason.into_iter().chain(messages).map(|line| format!("  {line}"));
    let hint = build_hint_lines(hunted.build.as_ref(), style);
    [style.paint(title, Tone::Bad)].into_iter().chain(body).chain(hint).collect()
}

/// A line for each submission that is really wrong, or that the grader failed on.
fn roll(hunt: &Hunt, style: Style) -> Vec<String> {
    let row = |hunted: &Hunted| {
        let (sign, words) = match (&hunted.counterexample, hunted.status) {
            (Some(found), _) => {
                let bytes = size(found.example.input.0.len() as u64);
                let manner = if found.repeatable { "" } else { ", but not every time" };
                let hint =
                    found.hint.as_ref().map(|it| format!(" · {}", it.text)).unwrap_or_default();
                (
                    style.paint("✗", Tone::Bad),
                    format!("{} on an input of {bytes}{manner}{hint}", found.verdict.words()),
                )
            }
            (None, HuntStatus::GraderFault) => {
                let reason = hunted.reason.as_deref().unwrap_or_default();
                (style.paint("!", Tone::Warning), format!("the grader failed: {reason}"))
            }
            _ => return None,
        };
        Some((sign, clip_name(&visible(&hunted.id), 32), visible(words)))
    };
    let rows: Vec<_> = hunt.submissions.iter().filter_map(row).collect();
    let width = rows.iter().map(|(_, id, _)| id.width()).max().unwrap_or(0);
    let line = |(sign, id, words): &(String, String, String)| {
        format!("{sign} {id}{}  {}", padding(id, width), clip(words, 2 * style.room(width + 4)))
    };
    rows.iter().map(line).collect()
}

/// `catches` says whom it catches.
pub(super) fn proposal(
    case: &ProposedCase,
    number: usize,
    catches: &str,
    style: Style,
) -> Vec<String> {
    let all: Vec<&[u8]> =
        case.example.input.0.trim_ascii_end().split(|&byte| byte == b'\n').collect();
    let shown = all.iter().take(PROPOSAL_LINES).map(|line| clip(&visible(line), style.room(12)));
    let more =
        (all.len() > PROPOSAL_LINES).then(|| format!("… {} in all", count(all.len(), "line")));
    let mut lines = vec![style.paint(&format!("New case {number}"), Tone::Strong)];
    lines.extend(labelled("input", shown.chain(more).collect(), style));
    lines.extend(labelled("catches", prose(catches, style, PROPOSAL_LINES), style));
    lines.extend(labelled("saved", case.saved.iter().map(visible).collect(), style));
    lines
}
