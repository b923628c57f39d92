//! The page for a class: a row per student, a column per group, and the hardest cases.

use super::{
    attention::set_up,
    escape::visible,
    style::{Style, Tone, clip, clip_name, padding},
    words::{count, group_label, label, status_words},
};
use crate::model::{
    GroupInfo, ItemInfo, ItemKind, Points, Results, Status, SubmissionResult, Verdict,
};
use std::{
    cmp::Reverse,
    collections::HashSet,
    io::{self, Write},
};
use unicode_width::UnicodeWidthStr;

const NAME_WIDTH: usize = 40;
const HARDEST_CASES: usize = 5;
const FEWEST_TO_DOUBT: usize = 3;
const LEAST_ROOM_FOR_A_CAUSE: usize = 24;
const GAP: usize = 2;

struct Column {
    title: String,
    /// What a full cell would hold.
    most: String,
    cells: Vec<(String, Tone)>,
}

impl Column {
    fn width(&self) -> usize {
        let cells = self.cells.iter().map(|(text, _)| text);
        cells.chain([&self.title, &self.most]).map(|text| text.width()).max().unwrap_or(0)
    }
}

pub fn class(results: &Results, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let title = format!(
        "{} · {} · {}",
        style.paint(&visible(&results.assignment), Tone::Strong),
        count(results.submissions.len(), "submission"),
        count(results.cases.iter().filter(|it| it.kind != ItemKind::Mark).count(), "case"),
    );
    let mut sections = vec![vec![title], set_up(results, style)];
    sections.extend(tables(results, style));
    sections.push(hardest_cases(results, style));
    sections.push(vec![summary(results, style)]);
    sections.retain(|section| !section.is_empty());
    let sections: Vec<String> = sections.iter().map(|section| section.join("\n")).collect();
    writeln!(out, "{}", sections.join("\n\n"))
}

/// Titles shrink until the groups fit: whole names, last parts, numbers. Then the table is split.
fn tables(results: &Results, style: Style) -> Vec<Vec<String>> {
    let clipped = |submission| clip_name(&visible(label(submission)), NAME_WIDTH);
    let ids: Vec<String> = results.submissions.iter().map(clipped).collect();
    let id_width = ids.iter().map(|id| id.width()).fold("student".len(), usize::max);
    let total = total_column(results);
    let room = style.room(2 + id_width + GAP + total.width());
    let mut columns: Vec<Column> =
        results.groups.iter().map(|group| group_column(results, group)).collect();
    let fits =
        |columns: &[Column]| columns.iter().map(|it| it.width() + GAP).sum::<usize>() <= room;

    let labels: Vec<String> = columns.iter().map(|column| column.title.clone()).collect();
    let endings: Vec<&str> = labels.iter().map(|it| it.rsplit('/').next().unwrap_or(it)).collect();
    if !fits(&columns) && endings.iter().collect::<HashSet<_>>().len() == endings.len() {
        columns.iter_mut().zip(endings).for_each(|(column, ending)| column.title = ending.into());
    }
    let mut sections = Vec::new();
    if !fits(&columns) {
        for (index, column) in columns.iter_mut().enumerate() {
            column.title = format!("#{}", index + 1);
        }
        sections.push(legend(&labels, style));
    }
    let mut rest = &columns[..];
    loop {
        let taken = (2..=rest.len()).take_while(|&taken| fits(&rest[..taken])).last();
        let (panel, next) = rest.split_at(taken.unwrap_or(rest.len().min(1)));
        let panel: Vec<&Column> = panel.iter().chain([&total]).collect();
        sections.push(table(results, &ids, id_width, &panel, style));
        rest = next;
        if rest.is_empty() {
            return sections;
        }
    }
}

fn legend(labels: &[String], style: Style) -> Vec<String> {
    let entry = |(index, label): (usize, &String)| format!("  #{:<2} {label}", index + 1);
    let entries: Vec<String> = labels.iter().enumerate().map(entry).collect();
    let width = entries.iter().map(|entry| entry.width()).fold(1, usize::max);
    let line = |entries: &[String]| {
        let padded: String = entries.iter().map(|it| it.clone() + &padding(it, width)).collect();
        style.paint(padded.trim_end(), Tone::Quiet)
    };
    entries.chunks((style.room(0) / width).max(1)).map(line).collect()
}

fn table(
    results: &Results,
    ids: &[String],
    id_width: usize,
    columns: &[&Column],
    style: Style,
) -> Vec<String> {
    let widths: Vec<usize> = columns.iter().map(|column| column.width() + GAP).collect();
    let room = style.width.saturating_sub(2 + id_width + widths.iter().sum::<usize>() + GAP);
    let line = |name: &str, cell: &dyn Fn(&Column) -> (String, Tone)| {
        let mut line = format!("  {name}{}", padding(name, id_width));
        for (column, &width) in columns.iter().zip(&widths) {
            let (text, tone) = cell(column);
            line += &(padding(&text, width) + &style.paint(&text, tone));
        }
        line
    };
    let mut lines = vec![
        line("student", &|column| (column.title.clone(), Tone::Strong)),
        line("", &|column| (column.most.clone(), Tone::Quiet)),
    ];
    for (index, (id, submission)) in ids.iter().zip(&results.submissions).enumerate() {
        let mut row = line(id, &|column| column.cells[index].clone());
        if let Some(remark) = remark(submission, room) {
            row += &format!("  {}", style.paint(&remark, Tone::Warning));
        }
        if let Some(raw) = submission
            .record
            .raw_score
            .as_ref()
            .filter(|raw| submission.score.as_ref() != Some(raw))
        {
            row += &style.paint(&format!("  {raw} before adjustments"), Tone::Quiet);
        }
        lines.push(row);
    }
    lines
}

/// What went wrong, unless it was only some wrong answers. In a large class, the list of concerns
/// has no room for every name, so the row gives the cause.
fn remark(submission: &SubmissionResult, room: usize) -> Option<String> {
    let (concern, has_run) =
        (submission.record.attention.last(), submission.program_status() == Status::Graded);
    let has_cause =
        has_run || submission.status != Status::GraderFault && submission.build_hint().is_some();
    if let Some(concern) = concern.filter(|_| has_cause && room >= LEAST_ROOM_FOR_A_CAUSE) {
        let cause = [": ", ". ", "; "].iter().filter_map(|it| concern.find(it)).min();
        return Some(clip(&visible(&concern[..cause.unwrap_or(concern.len())]), room));
    } else if !has_run {
        return Some(status_words(submission.program_status()).into());
    }
    let mut verdicts = submission.cases.iter().map(|case| case.verdict);
    let verdict = verdicts.find(|&it| it.is_failure() && it != Verdict::WrongAnswer);
    let waits =
        (submission.status == Status::AwaitingMarks).then(|| status_words(submission.status));
    verdict.map(Verdict::words).or(concern.map(|_| "needs your eye")).or(waits).map(str::to_owned)
}

/// A group shows its points, or the cases passed if it has none.
fn group_column(results: &Results, group: &GroupInfo) -> Column {
    let cell = |submission: &SubmissionResult| {
        let found = submission.groups.iter().find(|it| it.name == group.name);
        let is_by_hand = results.marks_of(submission).any(|(info, _)| info.group == group.name);
        let is_known = (submission.score.is_some() || submission.status == Status::AwaitingMarks)
            && (is_by_hand || submission.program_status() == Status::Graded)
            && !results.awaits_marks(submission, &group.name);
        let Some(it) = found.filter(|_| is_known) else { return ("-".into(), Tone::Quiet) };
        if group.max_score.is_zero() {
            let tone = tone(&Points::whole(it.passed), &Points::whole(it.total));
            (format!("{}/{}", it.passed, it.total), tone)
        } else {
            (it.score.to_string(), tone(&it.score, &group.max_score))
        }
    };
    Column {
        title: group_label(&group.name),
        most: format!("/{}", group.max_score),
        cells: results.submissions.iter().map(cell).collect(),
    }
}

fn total_column(results: &Results) -> Column {
    let cell = |submission: &SubmissionResult| match &submission.score {
        Some(score) => (score.to_string(), tone(score, &results.max_score)),
        None => ("-".into(), Tone::Quiet),
    };
    Column {
        title: "score".into(),
        most: format!("/{}", results.max_score),
        cells: results.submissions.iter().map(cell).collect(),
    }
}

fn tone(earned: &Points, most: &Points) -> Tone {
    match earned {
        _ if earned >= most => Tone::Good,
        _ if earned.is_zero() => Tone::Bad,
        _ => Tone::Warning,
    }
}

fn hardest_cases(results: &Results, style: Style) -> Vec<String> {
    // For each case, how many failed it and how many were judged on it.
    let mut tallies = vec![(0, 0); results.cases.len()];
    for submission in &results.submissions {
        for ((failed, judged), case) in tallies.iter_mut().zip(&submission.cases) {
            *failed += usize::from(case.verdict.is_failure());
            *judged += usize::from(case.verdict.is_failure() || case.verdict == Verdict::Passed);
        }
    }
    let mut cases: Vec<_> = results
        .cases
        .iter()
        .zip(tallies)
        .filter(|(it, (failed, _))| *failed > 0 && it.kind != ItemKind::Mark)
        .collect();
    cases.sort_by_key(|(_, (failed, _))| Reverse(*failed));
    let title = (!cases.is_empty()).then(|| style.paint("Most often failed", Tone::Strong));
    let answered_wrongly = |info: &ItemInfo| {
        let all = results.submissions.iter().flat_map(|it| &it.cases);
        all.filter(|it| it.verdict == Verdict::WrongAnswer && it.name == info.name).count()
    };
    let digits = results.submissions.len().to_string().len();
    let rows = cases.into_iter().take(HARDEST_CASES).map(|(info, (failed, judged))| {
        // A crash or a time-out says nothing of the expected output.
        let doubt =
            info.kind.is_run() && failed == judged && answered_wrongly(info) >= FEWEST_TO_DOUBT;
        let doubt = if doubt { "  nobody passed: is its expected output right?" } else { "" };
        let (name, doubt) = (visible(&*info.name), style.paint(doubt, Tone::Warning));
        format!("  {failed:>digits$} of {judged:>digits$}  {name}{doubt}")
    });
    title.into_iter().chain(rows).collect()
}

fn summary(results: &Results, style: Style) -> String {
    let mut scores: Vec<&Points> = results.submissions.iter().flat_map(|it| &it.score).collect();
    scores.sort();
    let mut parts = Vec::new();
    if !results.complete {
        parts.push(style.paint("Interrupted: these results are incomplete", Tone::Warning));
    }
    let (low, high) =
        (scores.get(scores.len().saturating_sub(1) / 2), scores.get(scores.len() / 2));
    if let (Some(&low), Some(&high)) = (low, high) {
        let mean = &scores.iter().copied().sum::<Points>() / &Points::whole(scores.len());
        let full = scores.iter().filter(|&&score| *score >= results.max_score).count();
        parts.push(style.paint(&format!("Mean {mean}/{}", results.max_score), Tone::Strong));
        parts.push(format!("median {}", &(low + high) / &Points::whole(2)));
        parts.push(format!("{full} of {} with full marks", scores.len()));
    }
    let unscored = results.submissions.len() - scores.len();
    if unscored > 0 || scores.is_empty() {
        parts.push(format!("{unscored} without a score"));
    }
    parts.join(" · ")
}
