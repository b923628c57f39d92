//! The page for one submission: quiet about what passed, exact about what did not, the score last.

use super::{
    escape::visible,
    failure::{
        Detail, barred, build_hint_lines, failure_lines, guess_lines, labelled, message_lines,
    },
    style::{Style, Tone, clip, clip_name, padding, wrap},
    words::{by_hand, count, cut_short, group_label, how_many, part_words, status_words},
};
use crate::model::{
    BuildReport, GroupScore, HintKind, ItemInfo, ItemResult, PartResult, Points, Results, Row,
    Severity, Status, SubmissionResult, Verdict,
};
use std::{
    collections::HashMap,
    io::{self, Write},
    time::Duration,
};
use unicode_width::UnicodeWidthStr;

/// No failure but the first is shown if it would take the page beyond this.
const PAGE_LINES: usize = 54;
const MOST_GROUPS: usize = 14;
const MOST_MARKS: usize = 30;
const ERROR_LINES: usize = 40;
const WARNING_LINES: usize = 3;

pub struct CheckPage<'a> {
    /// The submission, as the user named it.
    pub subject: String,
    /// The command that runs only the case of this name.
    pub rerun: &'a dyn Fn(&str) -> String,
    pub elapsed: Duration,
}

type Case<'a> = (&'a ItemInfo, &'a ItemResult);

pub fn check(
    results: &Results,
    page: &CheckPage,
    style: Style,
    out: &mut dyn Write,
) -> io::Result<()> {
    let Some(submission) = results.submissions.first() else {
        return writeln!(out, "No score · nothing was graded");
    };
    let cases: Vec<Case> = results.cases.iter().zip(&submission.cases).collect();
    let mut sections = vec![vec![heading(results, submission, page, style)]];
    if how_many(&submission.cases, Verdict::Skipped) < cases.len() {
        sections.push(groups(results, submission, &cases, style));
    }
    for part in submission.programs().iter() {
        sections.extend([obstacle(part, style), compiler_messages(part, style)]);
        sections.push(build_hint_lines(part.build.as_ref(), style));
    }
    sections.extend(cut_short(&submission.cases).map(|words| wrap(&words, style.room(0))));
    sections.push(guess_lines(submission.guesses_to_show(), style));
    let used: usize = sections.iter().map(|section| section.len() + 1).sum();
    sections.extend(failures(&cases, page, style, PAGE_LINES.saturating_sub(used)));
    sections.push(vec![score(results, submission, page, style)]);
    sections.retain(|section| !section.is_empty());
    let sections: Vec<String> = sections.iter().map(|section| section.join("\n")).collect();
    writeln!(out, "{}", sections.join("\n\n"))
}

fn heading(
    results: &Results,
    submission: &SubmissionResult,
    page: &CheckPage,
    style: Style,
) -> String {
    let mut parts = vec![style.paint(&visible(&results.assignment), Tone::Strong)];
    parts.push(visible(&page.subject));
    match submission.build.as_ref().filter(|_| submission.status != Status::BuildFailed) {
        Some(build) if build.cached => parts.push("built earlier".into()),
        Some(build) => parts.extend(build.wall_ms.map(|ms| format!("built in {:.1} s", ms / 1e3))),
        None => {}
    }
    parts.retain(|part| !part.is_empty());
    parts.join(" · ")
}

fn groups(
    results: &Results,
    submission: &SubmissionResult,
    cases: &[Case],
    style: Style,
) -> Vec<String> {
    let mut shown: Vec<(usize, &GroupScore)> =
        submission.groups.iter().filter(|group| group.total > 0).enumerate().collect();
    shown.sort_by_key(|(_, group)| group.passed == group.total);
    let hidden = shown.split_off(shown.len().min(MOST_GROUPS));
    shown.sort_by_key(|(index, _)| *index);

    let label = |group: &GroupScore| clip_name(&group_label(&group.name), 32);
    let tally = |group: &GroupScore| format!("{}/{}", group.passed, group.total);
    let widest = |width: &dyn Fn(&GroupScore) -> usize| {
        shown.iter().map(|(_, group)| width(group)).max().unwrap_or(0)
    };
    let label_width = widest(&|group| label(group).width());
    let tally_width = widest(&|group| tally(group).len());
    let marks_width = widest(&|group| group.total).min(MOST_MARKS);
    let weighted = results.max_score != Points::whole(results.cases.len())
        || shown.iter().any(|(_, group)| group.score != Points::whole(group.passed));

    let mut lines = Vec::new();
    for (_, group) in &shown {
        let members = cases.iter().filter(|(info, _)| info.group == group.name);
        let marks = marks(&members.map(|(_, case)| case.verdict).collect::<Vec<_>>(), style);
        let (label, gap) = (label(group), " ".repeat(marks_width.saturating_sub(marks.len())));
        let mut line =
            format!("  {label}{}  {}{gap}", padding(&label, label_width), marks.concat());
        line += &format!("  {:>tally_width$}", tally(group));
        let most = results.groups.iter().find(|it| it.name == group.name).map(|it| &it.max_score);
        if let Some(most) =
            most.filter(|it| weighted && submission.score.is_some() && !it.is_zero())
        {
            line += &style.paint(&format!("  {} of {most} points", group.score), Tone::Quiet);
        }
        if let Some(note) = &group.note {
            line += &style.paint(&format!("  {}", visible(note)), Tone::Warning);
        }
        lines.push(line);
    }
    if !hidden.is_empty() {
        let passed: usize = hidden.iter().map(|(_, group)| group.passed).sum();
        let total: usize = hidden.iter().map(|(_, group)| group.total).sum();
        lines.push(format!("  and {}: {passed}/{total}", count(hidden.len(), "more group")));
    }
    lines
}

/// One mark a case; in a large group, one for the worst of each run of cases.
fn marks(verdicts: &[Verdict], style: Style) -> Vec<String> {
    let mark = |run: &[Verdict]| {
        if run.contains(&Verdict::GraderFault) {
            style.paint("!", Tone::Warning)
        } else if run.iter().copied().any(Verdict::is_failure) {
            style.paint("✗", Tone::Bad)
        } else if run.contains(&Verdict::Skipped) {
            style.paint("·", Tone::Quiet)
        } else {
            style.paint("✓", Tone::Good)
        }
    };
    let marks = verdicts.len().min(MOST_MARKS);
    let start = |index: usize| index * verdicts.len() / marks;
    (0..marks).map(|index| mark(&verdicts[start(index)..start(index + 1)])).collect()
}

/// Why a program was not graded in the ordinary way.
fn obstacle(part: &PartResult, style: Style) -> Vec<String> {
    let title = match part.status {
        Status::Graded => return Vec::new(),
        Status::GraderFault => style.paint(
            "! The grader failed. This is not your program's fault, and no score is given.",
            Tone::Warning,
        ),
        _ => style.paint(&format!("✗ {}", part_words(part)), Tone::Bad),
    };
    let reason = wrap(part.reason.as_deref().unwrap_or_default(), style.room(2));
    let reason = reason.iter().take(ERROR_LINES).map(|line| format!("  {}", visible(line)));
    [title].into_iter().chain(reason).collect()
}

fn compiler_messages(part: &PartResult, style: Style) -> Vec<String> {
    let Some(build @ BuildReport { messages: Some(messages), .. }) = &part.build else {
        return Vec::new();
    };
    let all = message_lines(messages);
    let show = |line: &String| format!("  {}", barred(&clip(line, 3 * style.room(4)), style));
    if part.status == Status::Graded {
        let mut warnings: Vec<_> =
            build.lines_with(Severity::Warning).filter_map(|line| all.get(line)).collect();
        if warnings.is_empty() {
            warnings = all.iter().collect();
        }
        let title = (!all.is_empty()).then(|| style.paint("The compiler warns:", Tone::Warning));
        let more = warnings.len().saturating_sub(WARNING_LINES);
        let more = (more > 0).then(|| format!("  and {more} more"));
        let shown = warnings.into_iter().take(WARNING_LINES).map(show);
        return title.into_iter().chain(shown).chain(more).collect();
    }
    // Warnings must not push the first error off the page.
    let first_error = build.lines_with(Severity::Error).next().unwrap_or(0).min(all.len());
    let from = if first_error + 5 > ERROR_LINES { first_error - 2 } else { 0 };
    let ellipsis = |cut: bool| cut.then(|| "  …".to_string());
    let shown = all[from..].iter().take(ERROR_LINES).map(show);
    let cut_after = all.len() > from + ERROR_LINES || !messages.is_whole();
    ellipsis(from > 0).into_iter().chain(shown).chain(ellipsis(cut_after)).collect()
}

/// One example of each way of failing while `room` lines last, and then only names.
fn failures(cases: &[Case], page: &CheckPage, style: Style, mut room: usize) -> Vec<Vec<String>> {
    let ran = cases.iter().filter(|(_, case)| case.verdict != Verdict::Skipped).count();
    let detail = if ran == 1 { Detail::Full } else { Detail::Brief };
    let mut sections = Vec::new();
    let mut unshown: Vec<Case> = Vec::new();
    for kind in failing_alike(cases) {
        let Some(((info, case), alike)) = kind.split_first() else { continue };
        if !unshown.is_empty() {
            unshown.extend(kind);
            continue;
        }
        let mut lines = failure_lines(info, case, style, detail);
        if case.failure.is_some() || !info.secret {
            let command = command_lines(&(page.rerun)(&case.name), style.room(12));
            lines.extend(labelled("rerun", command, style));
        }
        if !alike.is_empty() {
            let verb = if alike.len() == 1 { "fails" } else { "fail" };
            let lead = format!("  {} {verb} the same way: ", count(alike.len(), "more case"));
            lines.extend([String::new(), names(lead, alike, style)]);
        }
        if sections.is_empty() || lines.len() < room {
            room = room.saturating_sub(lines.len() + 1);
            sections.push(lines);
        } else {
            unshown.extend(kind);
        }
    }
    if !unshown.is_empty() {
        let sign = style.paint("✗", Tone::Bad);
        let lead = format!(" {} failed: ", count(unshown.len(), "more case"));
        sections.push(vec![sign + &names(lead, &unshown, style)]);
    }
    sections
}

/// Breaks a long command as a shell allows, so that it can still be pasted.
fn command_lines(command: &str, room: usize) -> Vec<String> {
    let (mut lines, mut line, mut word) = (Vec::new(), String::new(), String::new());
    for piece in command.split_inclusive(' ') {
        word += piece;
        let is_in_quotes = shlex::split(&word).is_none();
        if is_in_quotes {
            continue;
        } else if !line.is_empty() && line.width() + word.width() > room {
            lines.push(std::mem::take(&mut line) + "\\");
        }
        line += &std::mem::take(&mut word);
    }
    lines.push(line + &word);
    lines.iter().map(visible).collect()
}

/// Failures by their likeness. Each verdict gets its turn before any gets a second.
fn failing_alike<'a>(cases: &[Case<'a>]) -> Vec<Vec<Case<'a>>> {
    let mut kinds: Vec<(usize, Vec<Case>)> = Vec::new();
    let mut known = HashMap::new();
    let mut turns = HashMap::<_, usize>::new();
    for &(info, case) in cases {
        if matches!(case.verdict, Verdict::Passed | Verdict::Skipped) {
            continue;
        }
        // A rule is never crowded out by the cases.
        let rule = (!case.kind.is_run()).then_some(&*case.name);
        let index = *known.entry((case.verdict, rule, symptom(case))).or_insert_with(|| {
            let turn = turns.entry((case.verdict, rule)).or_default();
            *turn += 1;
            kinds.push((*turn, Vec::new()));
            kinds.len() - 1
        });
        kinds[index].1.push((info, case));
    }
    kinds.sort_by_key(|(turn, _)| *turn);
    kinds.into_iter().map(|(_, cases)| cases).collect()
}

/// What two failures of one verdict must share to be called the same.
fn symptom(case: &ItemResult) -> (Option<HintKind>, [Vec<u8>; 2]) {
    let Some(failure) = &case.failure else { return Default::default() };
    if let Some(hint) = &case.hint {
        let detail =
            if failure.mismatch.is_some() || failure.session.is_some() && hint.location.is_none() {
                ""
            } else {
                &hint.text
            };
        return (Some(hint.kind), [detail.into(), Vec::new()]);
    }
    let rows = failure.mismatch.as_ref().map(|it| it.rows.unpack());
    let change = rows.iter().flatten().find_map(|row| match row {
        Row::Same { .. } => None,
        Row::Changed { expected, actual } => Some([&expected.text.0[..], &actual.text.0]),
        Row::Missing { expected } => Some([&expected.text.0[..], b"\n"]),
        Row::Extra { actual } => Some([b"\n", &actual.text.0[..]]),
    });
    let screens = failure.session.as_ref().filter(|_| failure.sought.is_none());
    let on_screen = screens.and_then(|it| it.rows.get(it.differs_at?)).map(|row| {
        [&row.expected, &row.actual]
            .map(|line| line.as_ref().map_or(&b"\n"[..], |it| &it.printed.0))
    });
    let change = change.or(on_screen);
    let message = failure.message.as_deref().unwrap_or_default();
    (None, change.unwrap_or([failure.reason.as_bytes(), message.as_bytes()]).map(Vec::from))
}

/// As many names as fit on the line.
fn names(mut line: String, cases: &[Case], style: Style) -> String {
    for (index, (_, case)) in cases.iter().enumerate() {
        let name = visible(&*case.name);
        if index > 0 {
            line += ", ";
            if line.width() + name.width() + 3 > style.room(0) {
                return line + "…";
            }
        }
        line += &name;
    }
    line
}

fn score(
    results: &Results,
    submission: &SubmissionResult,
    page: &CheckPage,
    style: Style,
) -> String {
    let total = submission.cases.len();
    let passed = how_many(&submission.cases, Verdict::Passed);
    let skipped = how_many(&submission.cases, Verdict::Skipped);
    let (text, tone) = match &submission.score {
        None => ("No score".into(), Tone::Warning),
        Some(score) if !results.complete => {
            (format!("Score so far {score}/{}", results.max_score), Tone::Warning)
        }
        Some(score) => {
            let tone = if passed == total { Tone::Good } else { Tone::Bad };
            (format!("Score {score}/{}", results.max_score), tone)
        }
    };
    let mut parts = vec![style.paint(&style.paint(&text, tone), Tone::Strong)];
    if !results.complete {
        parts.push("interrupted".into());
    }
    if submission.status != Status::Graded {
        parts.push(status_words(submission.status).into());
    }
    if submission.status == Status::Graded || skipped < total {
        parts.push(format!("{passed} of {total} passed"));
        parts.extend((skipped > 0).then(|| format!("{skipped} skipped")));
    }
    parts.extend(by_hand(results));
    parts.push(format!("{:.2} s", page.elapsed.as_secs_f64()));
    parts.join(" · ")
}
