//! The text that goes back to one student.

use super::{
    escape::visible,
    failure::{Detail, build_hint_lines, failure_lines, guess_lines, message_lines},
    style::{Style, clip, padding, wrap},
    words::{count, group_label, how_many, label, part_words},
};
use crate::model::{
    PartResult, Points, Results, Severity, Status, StudentView, SubmissionResult, Verdict,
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
        sections
            .extend([groups(view, submission), guess_lines(submission.guesses_to_show(), STYLE)]);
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
        None => "No score yet".into(),
    };
    if ran(submission) {
        let passed = how_many(&submission.cases, Verdict::Passed);
        score += &format!(" · {passed} of {} passed", count(submission.cases.len(), "case"));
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
    submission.cases.iter().any(|case| case.verdict != Verdict::Skipped)
}

fn adjustments(results: &Results, submission: &SubmissionResult) -> Vec<String> {
    let record = &submission.record;
    let raw = record.raw_score.iter();
    let raw = raw.map(|raw| format!("{raw:>9}  From the cases, out of {}", results.max_score));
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
    if submission.score.is_none() || !ran(submission) {
        return Vec::new();
    }
    let width = results.groups.iter().map(|it| group_label(&it.name).width()).max().unwrap_or(0);
    let rows = submission.groups.iter().map(|group| {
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
        let brief = || format!("  ✗ {}   {}", visible(&*case.name), case.verdict.words());
        match case.verdict {
            Verdict::Passed | Verdict::Skipped | Verdict::GraderFault => {}
            _ if info.secret => secret.push(brief()),
            _ if sections.len() == FAILURES_IN_FULL => others.push(brief()),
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
