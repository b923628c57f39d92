//! What the grid's cells show. Cells and diffs repeat a great deal, so each is drawn once.

use super::text::{Quote, block, line};
use crate::{
    model::{
        Failure, Hint, HintKind, ItemResult, Mismatch, Row, ScreenLine, Screens, Speaker, Verdict,
    },
    report::{
        diff::{DiffRow, RowKind, diff_rows},
        failure::failure_reason,
    },
};
use serde::Serialize;
use std::{collections::HashMap, ptr};

const DIFF_COLUMNS: usize = 160;

/// The verdict, the bits of the partial share, the hint and the index of the evidence.
type Key<'a> = (Verdict, Option<u64>, Option<&'a Hint>, Option<usize>);

#[derive(Default, Serialize)]
pub(super) struct Outcomes<'a> {
    outcomes: Vec<Outcome>,
    evidence: Vec<Evidence>,
    /// For each row of a mismatch, the one or two lines that show it.
    rows: Vec<Vec<DiffLine>>,
    #[serde(skip)]
    known: Known<'a>,
}

/// Indices into the lists of `Outcomes`.
#[derive(Default)]
struct Known<'a> {
    outcomes: HashMap<Key<'a>, usize>,
    /// Spares hashing a shared failure again.
    addresses: HashMap<*const Failure, usize>,
    failures: HashMap<&'a Failure, usize>,
    rows: HashMap<&'a Row, usize>,
}

#[derive(Serialize)]
struct Outcome {
    verdict: Verdict,
    reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    partial: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<(HintKind, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<usize>,
}

#[derive(Serialize)]
struct Evidence {
    /// The reason after its first line.
    #[serde(skip_serializing_if = "Option::is_none")]
    more: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<Diff>,
    /// What was looked for, and where.
    #[serde(skip_serializing_if = "Option::is_none")]
    sought: Option<[Quote; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    session: Option<Session>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stdout: Option<Quote>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stderr: Option<Quote>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    staff_message: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    transcript: Vec<(Speaker, String)>,
}

/// What was printed on a line, and what was typed there.
type SessionLine = (String, Option<String>);

#[derive(Serialize)]
struct Session {
    /// The expected line and the program's.
    rows: Vec<[Option<SessionLine>; 2]>,
    differs_at: Option<usize>,
    /// Whether rows are left out before these, and after.
    is_cut: [bool; 2],
}

impl Session {
    fn new(screens: &Screens) -> Self {
        let drawn =
            |it: &ScreenLine| (line(&it.printed.0), it.typed.as_ref().map(|it| line(&it.0)));
        let rows = screens
            .rows
            .iter()
            .map(|row| [&row.expected, &row.actual].map(|it| it.as_ref().map(drawn)));
        let is_cut = [screens.skipped > 0, screens.continues];
        Self { rows: rows.collect(), differs_at: screens.differs_at, is_cut }
    }
}

#[derive(Serialize)]
struct Diff {
    rows: Vec<usize>,
    /// How many lines were expected, and how many were printed.
    lines: [usize; 2],
    continues: bool,
}

/// The sign, the two line numbers, the spans with their emphasis, and the note.
#[derive(Serialize)]
struct DiffLine(char, Option<usize>, Option<usize>, Vec<(String, bool)>, Option<String>);

impl<'a> Outcomes<'a> {
    pub fn index(&mut self, case: &'a ItemResult) -> usize {
        let evidence = case.failure.as_deref().map(|failure| self.evidence_index(failure));
        let key = (case.verdict, case.partial.map(f64::to_bits), case.hint.as_ref(), evidence);
        *self.known.outcomes.entry(key).or_insert_with(|| {
            let hint = case.hint.as_ref().map(|hint| (hint.kind, block(&hint.text)));
            let (verdict, partial, reason) = (case.verdict, case.partial, failure_reason(case));
            self.outcomes.push(Outcome { verdict, reason, partial, hint, evidence });
            self.outcomes.len() - 1
        })
    }

    fn evidence_index(&mut self, failure: &'a Failure) -> usize {
        let address = ptr::from_ref(failure);
        if let Some(&index) = self.known.addresses.get(&address) {
            return index;
        }
        let next = self.evidence.len();
        let index = *self.known.failures.entry(failure).or_insert(next);
        self.known.addresses.insert(address, index);
        if index == next {
            let evidence = self.draw(failure);
            self.evidence.push(evidence);
        }
        index
    }

    fn draw(&mut self, failure: &'a Failure) -> Evidence {
        let transcript = failure
            .transcript
            .iter()
            .map(|said| (said.from, line(said.line.0.strip_suffix(b"\n").unwrap_or(&said.line.0))));
        Evidence {
            more: failure.reason.split_once('\n').map(|(_, rest)| block(rest)),
            diff: failure.mismatch.as_ref().map(|mismatch| Diff {
                rows: mismatch.rows.iter().map(|row| self.row_index(row)).collect(),
                lines: [mismatch.expected_lines, mismatch.actual_lines],
                continues: mismatch.continues,
            }),
            sought: failure.sought.as_ref().map(|it| [&it.wanted, &it.within].map(Quote::new)),
            session: failure.session.as_deref().map(Session::new),
            stdout: Quote::unless_empty(failure.stdout.as_ref()),
            stderr: Quote::unless_empty(failure.stderr.as_ref()),
            message: failure.message.as_ref().map(block),
            staff_message: failure.staff_message.as_ref().map(block),
            transcript: transcript.collect(),
        }
    }

    fn row_index(&mut self, row: &'a Row) -> usize {
        *self.known.rows.entry(row).or_insert_with(|| {
            let alone = Mismatch { rows: vec![row.clone()], ..Mismatch::default() };
            self.rows.push(diff_rows(&alone, DIFF_COLUMNS).into_iter().map(diff_line).collect());
            self.rows.len() - 1
        })
    }
}

fn diff_line(row: DiffRow) -> DiffLine {
    let sign = match row.kind {
        RowKind::Same => ' ',
        RowKind::Expected => '-',
        RowKind::Actual => '+',
    };
    let spans = row.spans.into_iter().map(|span| (span.text, span.emphasised)).collect();
    DiffLine(sign, row.expected_line, row.actual_line, spans, row.note)
}
