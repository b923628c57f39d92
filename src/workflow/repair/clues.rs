//! Gathers what a failed build or run says of where its cause lies.

use crate::grade::Judged;
use crate::language::edits::Evidence;
use crate::model::{BuildReport, Failure, Location, Row, Severity, Text};
use std::collections::HashSet;

#[derive(Default)]
pub struct Clues {
    pub messages: String,
    /// The lines that the messages name, the first error's first.
    pub places: Vec<Location>,
    pub does_not_compile: bool,
    differences: Vec<(String, String)>,
}

impl Clues {
    pub fn of_build(report: &BuildReport) -> Self {
        let errors = report.diagnostics.iter().filter(|it| it.severity == Severity::Error);
        let text = report.messages.as_ref().map_or(&[][..], |it| &it.text.0);
        // Later errors often only follow from the first, whose notes say what it misses.
        let first = report.first_error();
        let said = String::from_utf8_lossy(text);
        let from_first = said.lines().skip(first.map_or(0, |it| it.message_line)).take(12);
        let lines = first.map(|it| &*it.message).into_iter().chain(from_first);
        Self {
            messages: lines.collect::<Vec<_>>().join("\n"),
            places: errors.take(2).filter_map(|it| it.location.clone()).collect(),
            does_not_compile: true,
            differences: Vec::new(),
        }
    }

    pub fn add_run(&mut self, judged: &Judged) {
        let (crash, hint) = (judged.crash.as_ref(), judged.hint.as_ref());
        self.places.extend(crash.and_then(|it| it.location.clone()));
        self.places.extend(hint.and_then(|it| it.location.clone()));
        // Where nothing ran, the hint names the function that is missing.
        let missing = hint.filter(|_| judged.ending.is_none()).map(|it| &it.text);
        for message in crash.and_then(|it| it.detail.as_ref()).into_iter().chain(missing) {
            self.messages += &format!("{message}\n");
        }
        self.differences.extend(judged.failure.as_ref().and_then(differences));
    }

    pub fn about<'w>(&self, file: &str, label_words: &'w HashSet<String>) -> Evidence<'w> {
        Evidence {
            messages: self.messages.clone(),
            lines: self.places.iter().filter(|it| it.file == file).map(|it| it.line).collect(),
            does_not_compile: self.does_not_compile,
            differences: self.differences.clone(),
            label_words: Some(label_words),
        }
    }
}

/// The expected and the printed text around the first difference.
pub fn differences(failure: &Failure) -> Option<(String, String)> {
    let (mut expected, mut printed) = (String::new(), String::new());
    let mut add = |left: Option<&Text>, right: Option<&Text>| {
        for (text, line) in [(&mut expected, left), (&mut printed, right)] {
            text.extend(line.map(|it| String::from_utf8_lossy(&it.0) + "\n"));
        }
    };
    if let Some(screens) = &failure.session {
        for row in &screens.rows {
            add(
                row.expected.as_ref().map(|it| &it.printed),
                row.actual.as_ref().map(|it| &it.printed),
            );
        }
    } else if let Some(sought) = &failure.sought {
        add(Some(&sought.wanted.text), Some(&sought.within.text));
    } else {
        for row in failure.mismatch.as_ref()?.rows.unpack() {
            match &row {
                Row::Same { actual, .. } => add(Some(&actual.text), Some(&actual.text)),
                Row::Changed { expected, actual } => add(Some(&expected.text), Some(&actual.text)),
                Row::Missing { expected } => add(Some(&expected.text), None),
                Row::Extra { actual } => add(None, Some(&actual.text)),
            }
        }
    }
    Some((expected, printed))
}
