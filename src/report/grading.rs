//! The page of a grading: the class's table, then who moved, who is alike, and what needs a person.

use super::{
    attention::attention,
    class::class,
    escape::visible,
    repair::proposed_repairs,
    style::{Style, Tone, wrap},
    words::label,
};
use crate::model::{Move, Results, SubmissionResult};
use std::{
    collections::{BTreeMap, HashMap},
    io::{self, Write},
};

const IDS_SHOWN: usize = 20;
const GROUPS_SHOWN: usize = 10;

pub struct GradingPage<'a> {
    pub results: &'a Results,
    /// `None` for a first grading.
    pub moves: Option<Vec<Move>>,
    pub closing: Vec<String>,
}

impl GradingPage<'_> {
    pub fn write(&self, style: Style, out: &mut dyn Write) -> io::Result<()> {
        class(self.results, style, out)?;
        let indented = |lines: Vec<String>| -> Vec<String> {
            let wrapped = lines.iter().flat_map(|line| {
                let lines = wrap(&one_line(line), style.room(4)).into_iter().enumerate();
                lines.map(|(at, line)| format!("{}{line}", if at == 0 { "  " } else { "    " }))
            });
            wrapped.collect()
        };
        let sections = [
            ("Scores that moved", indented(self.moved())),
            ("Identical sources", indented(self.identical())),
            ("Needs your eye", attention(self.results, style)),
            ("Proposed repairs", proposed_repairs(self.results, style)),
        ];
        for (title, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
            writeln!(out, "\n{}\n{}", style.paint(title, Tone::Strong), lines.join("\n"))?;
        }
        writeln!(out)?;
        if self.moves.as_ref().is_some_and(Vec::is_empty) {
            writeln!(out, "No score moved")?;
        }
        let mut closing = self.closing.iter().flat_map(|it| wrap(&one_line(it), style.room(0)));
        closing.try_for_each(|line| writeln!(out, "{line}"))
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
        let hidden = groups.len().checked_sub(GROUPS_SHOWN).filter(|it| *it > 0);
        let more = hidden.map(|it| format!("And {it} more; all are in report.html."));
        groups.into_values().take(GROUPS_SHOWN).map(line).chain(more).collect()
    }

    fn submissions(&self) -> impl Iterator<Item = &SubmissionResult> {
        self.results.submissions.iter()
    }
}

fn one_line(text: &str) -> String {
    visible(text.replace(['\r', '\n'], " "))
}
