//! The page of a grading: the class's table, then who moved, who is alike, and what needs a person.

use super::{
    class::{class, label},
    escape::visible,
    style::{Style, Tone},
    words::status_words,
};
use crate::model::{Move, Results, Status, SubmissionResult};
use std::{
    collections::{BTreeMap, HashMap},
    io::{self, Write},
};

const IDS_SHOWN: usize = 20;

pub struct GradingPage<'a> {
    pub results: &'a Results,
    pub notes: &'a [String],
    /// `None` for a first grading.
    pub moves: Option<Vec<Move>>,
    pub closing: Vec<String>,
}

impl GradingPage<'_> {
    pub fn write(&self, style: Style, out: &mut dyn Write) -> io::Result<()> {
        class(self.results, style, out)?;
        let sections = [
            ("Scores that moved", self.moved()),
            ("Identical sources", self.identical()),
            ("Needs your eye", self.attention()),
        ];
        for (title, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
            writeln!(out, "\n{}", style.paint(title, Tone::Strong))?;
            lines.iter().try_for_each(|line| writeln!(out, "  {}", one_line(line)))?;
        }
        writeln!(out)?;
        if self.moves.as_ref().is_some_and(Vec::is_empty) {
            writeln!(out, "No score moved")?;
        }
        self.closing.iter().try_for_each(|line| writeln!(out, "{}", one_line(line)))
    }

    fn moved(&self) -> Vec<String> {
        let labels: HashMap<_, _> = self.submissions().map(|it| (&it.id, label(it))).collect();
        let line = |Move { id, from, to, why }: &Move| {
            format!("- {}  {from} → {to}  {}", labels.get(id).unwrap_or(id), why.join("; "))
        };
        self.moves.iter().flatten().map(line).collect()
    }

    fn identical(&self) -> Vec<String> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for submission in self.submissions() {
            if let Some(group) = submission.record.identical_group {
                groups.entry(group).or_default().push(label(submission));
            }
        }
        let line = |all: Vec<String>| match all.split_at_checked(IDS_SHOWN) {
            Some((shown, more @ [_, ..])) => {
                format!("= {} and {} more", shown.join(", "), more.len())
            }
            _ => format!("= {}", all.join(", ")),
        };
        groups.into_values().map(line).collect()
    }

    fn attention(&self) -> Vec<String> {
        let students = self.submissions().filter_map(|submission| {
            let status = submission.status;
            let reason = submission.reason.as_ref();
            let reason = reason.filter(|_| matches!(status, Status::NoProgram | Status::Missing));
            let reason = reason.map(|reason| format!("{}: {reason}", status_words(status)));
            let all: Vec<_> =
                reason.into_iter().chain(submission.record.attention.clone()).collect();
            (!all.is_empty()).then(|| format!("{}  {}", label(submission), all.join("; ")))
        });
        students.chain(self.notes.iter().cloned()).map(|line| format!("! {line}")).collect()
    }

    fn submissions(&self) -> impl Iterator<Item = &SubmissionResult> {
        self.results.submissions.iter()
    }
}

fn one_line(text: &str) -> String {
    visible(text.replace(['\r', '\n'], " "))
}
