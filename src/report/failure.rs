//! One case that did not pass, as lines of text.

use super::{
    diff::diff_lines,
    escape::visible,
    screens::screen_lines,
    style::{Style, Tone, clip, wrap},
    words::{part_words, size},
};
use crate::model::{
    BuildReport, Excerpt, Exchange, Failure, Guess, ItemInfo, ItemResult, PartResult, Sought,
    Speaker, Status, SubmissionResult, Verdict,
};

/// The columns before the text of a labelled block.
const MARGIN: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// One failure among several.
    Brief,
    Full,
}

/// What follows the case's name, safe to print: "wrong answer at line 3".
pub fn failure_reason(case: &ItemResult) -> String {
    let reason = case.failure.as_ref().and_then(|failure| failure.reason.lines().next());
    let reason = visible(reason.unwrap_or(case.verdict_words()));
    match case.partial.filter(|_| case.kind.is_run()) {
        Some(share) => format!("{reason} · {}% of its points", (share * 1000.0).round() / 10.0),
        None => reason,
    }
}

/// All that is known of a failure, without colour.
pub fn failure_text(info: &ItemInfo, case: &ItemResult) -> String {
    failure_lines(info, case, Style::PLAIN, Detail::Full).join("\n")
}

/// A heading, then the input, the diff or the output, messages, the hint and the author's advice.
pub fn failure_lines(
    info: &ItemInfo,
    case: &ItemResult,
    style: Style,
    detail: Detail,
) -> Vec<String> {
    let most = match detail {
        Detail::Brief => 6,
        Detail::Full => 30,
    };
    let sign = match case.verdict {
        Verdict::GraderFault => style.paint("!", Tone::Warning),
        _ => style.paint("✗", Tone::Bad),
    };
    let name = style.paint(&visible(&*case.name), Tone::Strong);
    let mut lines = vec![format!("{sign} {name}   {}", failure_reason(case))];
    if let Some((_, rest)) = case.failure.as_ref().and_then(|it| it.reason.split_once('\n')) {
        lines.extend(quoted("", prose(rest, style, most), style));
    }
    if let Some(script) = &info.script {
        lines.extend(labelled("script", head(script, style, most), style));
    }
    if let Some(call) = &info.call {
        lines.extend(labelled("call", head(call, style, most), style));
    }
    if !info.args.is_empty() {
        let quoter = shlex::Quoter::new().allow_nul(true);
        let args = quoter.join(info.args.iter().map(String::as_str)).unwrap_or_default();
        lines.extend(labelled("args", prose(&args, style, most), style));
    }
    if let Some(input) = &info.input {
        lines.extend(labelled("input", head(input, style, most), style));
    }
    if let Some(failure) = &case.failure {
        lines.extend(evidence(failure, style, most));
    }
    if let Some(hint) = &case.hint {
        lines.extend(labelled("hint", prose(&hint.text, style, most), style));
    }
    if let Some(advice) = &info.advice {
        lines.extend(labelled("advice", prose(advice, style, most), style));
    }
    lines
}

/// Those of a submission's programs that did not run.
pub(super) fn unrun(submission: &SubmissionResult) -> Vec<PartResult> {
    submission.programs().iter().filter(|it| it.status != Status::Graded).cloned().collect()
}

/// Why a program was not graded, with what the compiler said.
pub(super) fn obstacle_lines(part: &PartResult) -> Vec<String> {
    const MOST_LINES: usize = 100;
    let reason = part.reason.iter().flat_map(|reason| reason.lines()).map(visible);
    let messages = part.build.iter().flat_map(|build| &build.messages).flat_map(message_lines);
    let hint = part.build_hint().map(|hint| format!("Hint: {}", visible(&hint.text)));
    let lines = reason.chain(hint).chain(messages).take(MOST_LINES).map(|line| clip(&line, 400));
    [part_words(part)].into_iter().chain(lines).collect()
}

/// What casemark chose for a submission; nothing where it chose nothing.
pub(super) fn guess_lines(guesses: &[Guess], style: Style) -> Vec<String> {
    const MOST_GUESSES: usize = 20;
    let title = style.paint("casemark had to guess:", Tone::Warning);
    let lines = guesses.iter().take(MOST_GUESSES).flat_map(|guess| {
        let lines = wrap(&visible(&guess.text), style.room(4)).into_iter().enumerate();
        lines.map(|(at, line)| format!("  {} {line}", if at == 0 { '·' } else { ' ' }))
    });
    let more = guesses.len().saturating_sub(MOST_GUESSES);
    let more = (more > 0).then(|| format!("  and {more} more"));
    (!guesses.is_empty()).then_some(title).into_iter().chain(lines).chain(more).collect()
}

/// The cause of a failed build; nothing where none is known.
pub(super) fn build_hint_lines(build: Option<&BuildReport>, style: Style) -> Vec<String> {
    const MOST_LINES: usize = 8;
    let hint = build.and_then(|build| build.hint.as_ref());
    labelled("hint", hint.map_or(Vec::new(), |it| prose(&it.text, style, MOST_LINES)), style)
}

/// What the program and its judge said.
fn evidence(failure: &Failure, style: Style, most: usize) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(screens) = &failure.session {
        lines.extend(labelled(
            "session",
            screen_lines(screens, style, style.room(MARGIN), most.max(12)),
            style,
        ));
    } else if let Some(Sought { wanted, within }) = failure.sought.as_deref() {
        lines.extend(quoted("wanted", head(wanted, style, most), style));
        lines.extend(quoted("yours", head(within, style, most), style));
    }
    if let Some(mismatch) = &failure.mismatch {
        lines.extend(diff_lines(mismatch, style, most));
    }
    if let Some(stdout) = failure.stdout.as_ref().filter(|it| it.total_bytes > 0) {
        lines.extend(quoted("output", head(stdout, style, most), style));
    }
    lines.extend(labelled("talk", transcript(&failure.transcript, style, most), style));
    if let Some(stderr) = failure.stderr.as_ref().filter(|it| it.total_bytes > 0) {
        lines.extend(quoted("stderr", tail(stderr, style, most), style));
    }
    for (label, message) in [("checker", &failure.message), ("staff", &failure.staff_message)] {
        if let Some(message) = message {
            lines.extend(quoted(label, prose(message, style, most), style));
        }
    }
    lines
}

pub(super) fn labelled(label: &str, lines: Vec<String>, style: Style) -> Vec<String> {
    let tone = if matches!(label, "hint" | "advice") { Tone::Warning } else { Tone::Quiet };
    let mut label = format!("{label:<8}");
    let with_margin = |line: String| {
        let margin = style.paint(&label, tone);
        label = " ".repeat(label.len());
        format!("  {margin}{line}")
    };
    lines.into_iter().map(with_margin).collect()
}

/// Behind a bar, so that a program's words cannot pass for the grader's.
pub(super) fn quoted(label: &str, lines: Vec<String>, style: Style) -> Vec<String> {
    labelled(label, lines.into_iter().map(|line| barred(&line, style)).collect(), style)
}

pub(super) fn barred(line: &str, style: Style) -> String {
    format!("{} {line}", style.paint("│", Tone::Quiet))
}

pub(super) fn prose(text: &str, style: Style, most: usize) -> Vec<String> {
    let room = style.room(MARGIN + 2);
    let wrapped = wrap(text, room);
    // A path or a command is not broken, and is of no use when cut.
    let mut lines: Vec<_> =
        wrapped.iter().take(most).map(|line| clip(&visible(line), 4 * room)).collect();
    if wrapped.len() > most {
        lines.push("…".into());
    }
    lines
}

fn head(excerpt: &Excerpt, style: Style, most: usize) -> Vec<String> {
    if excerpt.total_bytes == 0 {
        return vec![style.paint("(empty)", Tone::Quiet)];
    }
    let all = split(&excerpt.text.0);
    let whole = excerpt.is_whole() && all.len() <= most + 1;
    let shown = all.iter().take(if whole { all.len() } else { most });
    let mut lines: Vec<_> =
        shown.map(|line| clip(&visible(line), style.room(MARGIN + 2))).collect();
    if !whole {
        lines.push(style.paint(&format!("… {} in all", size(excerpt.total_bytes)), Tone::Quiet));
    }
    lines
}

fn tail(excerpt: &Excerpt, style: Style, most: usize) -> Vec<String> {
    let all = message_lines(excerpt);
    let from = all.len().saturating_sub(most);
    let cut = (from > 0 || !excerpt.is_whole())
        .then(|| style.paint(&format!("… {} in all", size(excerpt.total_bytes)), Tone::Quiet));
    let shown = all[from..].iter().map(|line| clip(line, 2 * style.room(MARGIN)));
    cut.into_iter().chain(shown).collect()
}

/// The lines of a compiler's or a runtime's message, where a tab is only indentation.
pub(super) fn message_lines(excerpt: &Excerpt) -> Vec<String> {
    let expand =
        |line: &[u8]| line.split(|&byte| byte == b'\t').collect::<Vec<_>>().join(&b"    "[..]);
    split(excerpt.text.0.trim_ascii_end()).into_iter().map(|line| visible(expand(line))).collect()
}

fn split(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
        .map(|line| line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line))
        .collect()
}

fn transcript(exchanges: &[Exchange], style: Style, most: usize) -> Vec<String> {
    let from = exchanges.len().saturating_sub(most);
    let said = exchanges[from..].iter().map(|exchange| {
        let speaker = match exchange.from {
            Speaker::Judge => style.paint("judge:", Tone::Quiet),
            Speaker::Student => style.paint("yours:", Tone::Strong),
        };
        let line = exchange.line.0.strip_suffix(b"\n").unwrap_or(&exchange.line.0);
        format!("{speaker} {}", clip(&visible(line), style.room(MARGIN + 7)))
    });
    (from > 0).then(|| "…".into()).into_iter().chain(said).collect()
}
