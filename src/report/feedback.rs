//! The text that goes back to one student.

use super::{
    escape::visible,
    failure::{Detail, build_hint_lines, failure_lines, guess_lines, message_lines},
    style::{Style, clip, padding, wrap},
    words::{count, cut_short, group_label, label, part_words},
};
use crate::model::{
    GroupScore, ItemKind, PartResult, Points, Results, Severity, Status, StudentView,
    SubmissionResult, Verdict, without_controls,
};
use std::io::{self, Write};
use unicode_width::UnicodeWidthStr;

const FAILURES_IN_FULL: usize = 10;
const COMPILER_LINES: usize = 100;
const STYLE: Style = Style::PLAIN;

/// Holds no times, so that an unchanged regrade writes the same text.
pub fn feedback(view: &StudentView, out: &mut dyn Write) -> io::Result<()> {
    for submission in &view.submissions {
        let mut sections = vec![heading(view, submission), adjustments(view, submission)];
        sections.extend(submission.programs().iter().map(obstacle));
        sections.extend([groups(view, submission), marks(view, submission), comment(submission)]);
        sections.extend(cut_short(&submission.cases).map(|words| wrap(&words, STYLE.room(0))));
        sections.push(guess_lines(submission.guesses_to_show(), STYLE));
        sections.extend(submission.programs().iter().map(compiler));
        sections.extend(failures(view, submission));
        sections.retain(|section| !section.is_empty());
        let sections: Vec<String> = sections.iter().map(|section| section.join("\n")).collect();
        writeln!(out, "{}", sections.join("\n\n"))?;
    }
    Ok(())
}

fn heading(results: &Results, submission: &SubmissionResult) -> Vec<String> {
    let record = &submission.record;
    let mut score = match &submission.score {
        Some(score) => format!("Score {score}/{}", results.max_score),
        None if submission.status == Status::AwaitingMarks => "No score yet: awaiting marks".into(),
        None => "No score yet".into(),
    };
    if ran(submission) {
        let (passed, all) = submission.tally();
        score += &format!(" · {passed} of {} passed", count(all, "case"));
    }
    if record.late {
        score += " · handed in late";
    }
    let commit = record.commit.iter().map(|hash| format!("Commit {hash}"));
    let renamed = record.renamed.iter().map(|change| format!("Renamed for grading: {change}"));
    let lines = [format!("{} · {}", results.assignment, label(submission)), score];
    lines.into_iter().chain(commit).chain(renamed).map(visible).collect()
}

fn ran(submission: &SubmissionResult) -> bool {
    submission.automatic().any(|case| case.verdict != Verdict::Skipped)
}

fn adjustments(results: &Results, submission: &SubmissionResult) -> Vec<String> {
    let record = &submission.record;
    let raw = record.raw_score.iter();
    let from = if record.hand_points.is_some() { "the cases and hand marks" } else { "the cases" };
    let raw = raw.map(|raw| format!("{raw:>9}  From {from}, out of {}", results.max_score));
    let steps = record.adjustments.iter().map(|step| {
        let change = match &step.points {
            points if points.is_zero() => String::new(),
            points if *points > Points::zero() => format!("+{points}"),
            points => points.to_string(),
        };
        format!("{change:>9}  {}", visible(step.text.replace(['\r', '\n'], " ")))
    });
    raw.chain(steps).collect()
}

fn obstacle(part: &PartResult) -> Vec<String> {
    let (title, reason) = match part.status {
        Status::Graded => return Vec::new(),
        // The cause is for the staff, and may name their files.
        Status::GraderFault => {
            ("! The grader failed. This is not your program's fault.".into(), None)
        }
        Status::Missing => ("✗ We have no submission from you.".into(), None),
        _ => (format!("✗ {}", part_words(part)), part.reason.as_deref()),
    };
    let reason = wrap(reason.unwrap_or_default(), STYLE.room(2));
    let reason = reason.iter().map(|line| format!("  {}", visible(line)));
    let hint = build_hint_lines(part.build.as_ref(), STYLE);
    [title].into_iter().chain(reason).chain(hint).collect()
}

fn groups(results: &Results, submission: &SubmissionResult) -> Vec<String> {
    if submission.score.is_none() && submission.status != Status::AwaitingMarks || !ran(submission)
    {
        return Vec::new();
    }
    let width = results.groups.iter().map(|it| group_label(&it.name).width()).max().unwrap_or(0);
    let by_hand = |group: &GroupScore| {
        results.marks_of(submission).filter(|(info, _)| info.group == group.name).count()
    };
    let rows = submission.groups.iter().filter(|it| by_hand(it) < it.total).map(|group| {
        let label = group_label(&group.name);
        let tally = format!("{}/{}", group.passed, group.total);
        let mut row = format!("  {label}{}  {tally:>7} passed", padding(&label, width));
        let stated = results.groups.iter().find(|it| it.name == group.name);
        if let Some(most) = stated.map(|it| &it.max_score).filter(|most| !most.is_zero()) {
            row += &format!("  {} of {most} points", group.score);
        }
        row + &group.note.as_ref().map(|note| format!("  {}", visible(note))).unwrap_or_default()
    });
    rows.collect()
}

fn marks(results: &Results, submission: &SubmissionResult) -> Vec<String> {
    let marks: Vec<_> = results.marks_of(submission).collect();
    if marks.is_empty() || submission.status == Status::Missing {
        return Vec::new();
    }
    let width = marks.iter().map(|(info, _)| visible(&*info.name).width()).max().unwrap_or(0);
    let rows = marks.iter().map(|(info, item)| {
        let (name, points) =
            (visible(&*info.name), |it| Points::from_decimal(it).unwrap_or_default());
        let mark = match item.verdict {
            Verdict::Skipped => item.verdict_words().into(),
            _ => format!(
                "{} of {}",
                points(item.share() * info.max_points.0),
                points(info.max_points.0)
            ),
        };
        let group = submission.groups.iter().find(|it| it.name == info.group);
        let note = group
            .and_then(|it| it.note.as_ref())
            .map(|it| format!("  but {} {}", group_label(&info.group), visible(it)));
        format!("  {name}{}  {mark}{}", padding(&name, width), note.unwrap_or_default())
    });
    ["Marked by hand:".into()].into_iter().chain(rows).collect()
}

/// With the marker's own line breaks, and no others.
fn comment(submission: &SubmissionResult) -> Vec<String> {
    let Some(comment) = &submission.record.comment else { return Vec::new() };
    let lines = comment.lines().map(|line| format!("  {}", without_controls(line)));
    ["The marker's comment:".into()]
        .into_iter()
        .chain(lines.map(|it| it.trim_end().into()))
        .collect()
}

fn compiler(part: &PartResult) -> Vec<String> {
    let Some(build) = &part.build else { return Vec::new() };
    let lines = build.messages.as_ref().map(message_lines).unwrap_or_default();
    let first_error = build.lines_with(Severity::Error).next().unwrap_or(0);
    // Warnings must not push the first error off the page.
    let from = first_error.saturating_sub(COMPILER_LINES / 2);
    let about =
        part.program.as_ref().map(|glob| format!(" of {}", visible(glob))).unwrap_or_default();
    let title = (!lines.is_empty()).then(|| format!("The compiler said{about}:"));
    let shown = lines.iter().skip(from).take(COMPILER_LINES);
    let shown = shown.map(|line| format!("  {}", clip(line, 3 * STYLE.room(2))));
    let more = (lines.len() > from + COMPILER_LINES).then(|| "  …".to_owned());
    title.into_iter().chain(shown).chain(more).collect()
}

fn failures(results: &Results, submission: &SubmissionResult) -> Vec<Vec<String>> {
    let (mut sections, mut others, mut secret) = (Vec::new(), Vec::new(), Vec::new());
    for (info, case) in results.cases.iter().zip(&submission.cases) {
        let brief = || format!("  ✗ {}   {}", visible(&*case.name), case.verdict_words());
        match case.verdict {
            Verdict::Passed | Verdict::Skipped | Verdict::GraderFault => {}
            _ if info.kind == ItemKind::Mark => {}
            _ if info.secret => secret.push(brief()),
            _ if sections.len() >= FAILURES_IN_FULL && info.kind.is_run() => others.push(brief()),
            _ => sections.push(failure_lines(info, case, STYLE, Detail::Full)),
        }
    }
    for (title, lines) in
        [("More cases that failed:", others), ("Secret cases that failed:", secret)]
    {
        if !lines.is_empty() {
            sections.push([vec![title.to_owned()], lines].concat());
        }
    }
    sections
}
