//! What the grid's cells show. Cells and diffs repeat a great deal, so each is drawn once.

use super::{
    cause::Cause,
    records::Records,
    text::{Place, Quote, block, line, place},
};
use crate::{
    model::{
        Exhibits, Failure, Hint, ItemKind, ItemResult, Mismatch, Results, Row, ScreenLine, Screens,
        Speaker, TextHash, Verdict,
    },
    report::{
        diff::{DiffRow, RowKind, diff_rows},
        failure::failure_reason,
    },
};
use serde::Serialize;
use std::collections::{HashMap, HashSet};

const DIFF_COLUMNS: usize = 160;
/// Beyond this many failures, diffs would be most of the page. Each then ends at its first change.
const MOST_WITH_LONG_DIFFS: usize = 3000;

/// The kind, the verdict with `cut_short`, the bits of the partial share, the hint and the record of
/// the evidence.
type Key<'a> = (ItemKind, (Verdict, bool), Option<u64>, Option<&'a Hint>, Option<usize>);

#[derive(Default, Serialize)]
pub(super) struct Outcomes<'a> {
    outcomes: Vec<Outcome>,
    causes: Vec<Cause<'a>>,
    #[serde(skip)]
    known: Known<'a>,
    #[serde(skip)]
    has_short_diffs: bool,
}

/// Indices into the lists of `Outcomes`, and into the records.
#[derive(Default)]
struct Known<'a> {
    outcomes: HashMap<Key<'a>, usize>,
    causes: HashMap<Cause<'a>, usize>,
    failures: HashMap<&'a Failure, usize>,
    texts: HashMap<&'a TextHash, usize>,
}

#[derive(Serialize)]
struct Outcome {
    verdict: Verdict,
    reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    partial: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<usize>,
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
    /// The records with all of standard output, and all of standard error.
    #[serde(skip_serializing_if = "Option::is_none")]
    printed: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    errors: Option<usize>,
    /// What it printed is left out, for the page's limit.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    lacks_room: bool,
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
    rows: Vec<DiffLine>,
    /// How many lines were expected, and how many were printed.
    lines: [usize; 2],
    continues: bool,
}

/// The sign, the two line numbers, the note, and stretches that are plain and emphasised in turn.
#[derive(Serialize)]
struct DiffLine(char, usize, usize, String, Vec<String>);

impl<'a> Outcomes<'a> {
    pub fn new(results: &Results) -> Self {
        let items = results.submissions.iter().flat_map(|it| &it.cases);
        let failures: HashSet<_> = items.flat_map(|it| &it.failure).collect();
        Self { has_short_diffs: failures.len() > MOST_WITH_LONG_DIFFS, ..Self::default() }
    }

    pub fn index(
        &mut self,
        item: &'a ItemResult,
        exhibits: &'a Exhibits,
        records: &mut Records<'a>,
    ) -> usize {
        let evidence = item.failure.as_deref().map(|it| self.evidence(it, exhibits, records));
        let verdict = (item.verdict, item.cut_short);
        let key =
            (item.kind, verdict, item.partial.map(f64::to_bits), item.hint.as_ref(), evidence);
        *self.known.outcomes.entry(key).or_insert_with(|| {
            let cause = Cause::of(item).map(|cause| {
                *self.known.causes.entry(cause).or_insert_with_key(|cause| {
                    self.causes.push(cause.clone());
                    self.causes.len() - 1
                })
            });
            self.outcomes.push(Outcome {
                verdict: item.verdict,
                reason: failure_reason(item),
                partial: item.partial,
                hint: item.hint.as_ref().map(|hint| block(&hint.text)),
                place: item.hint.as_ref().and_then(|hint| hint.location.as_ref()).map(place),
                cause,
                evidence,
            });
            self.outcomes.len() - 1
        })
    }

    fn evidence(
        &mut self,
        failure: &'a Failure,
        exhibits: &'a Exhibits,
        records: &mut Records<'a>,
    ) -> usize {
        if let Some(&known) = self.known.failures.get(failure) {
            return known;
        }
        let [printed, errors] = [&failure.output_hash, &failure.stderr_hash].map(|hash| {
            let (hash, text) = (hash.as_ref()?, exhibits.printed.get(hash.as_ref()?)?);
            Some(*self.known.texts.entry(hash).or_insert_with(|| records.add_quote(text)))
        });
        let transcript = failure
            .transcript
            .iter()
            .map(|said| (said.from, line(said.line.0.strip_suffix(b"\n").unwrap_or(&said.line.0))));
        let record = records.add(&Evidence {
            more: failure.reason.split_once('\n').map(|(_, rest)| block(rest)),
            diff: failure.mismatch.as_ref().map(|it| Diff::new(it, self.has_short_diffs)),
            sought: failure.sought.as_ref().map(|it| [&it.wanted, &it.within].map(Quote::new)),
            session: failure.session.as_deref().map(Session::new),
            printed,
            errors,
            lacks_room: printed.is_none() && failure.output_hash.is_some(),
            stdout: Quote::unless_empty(failure.stdout.as_ref().filter(|_| printed.is_none())),
            stderr: Quote::unless_empty(failure.stderr.as_ref().filter(|_| errors.is_none())),
            message: failure.message.as_ref().map(block),
            staff_message: failure.staff_message.as_ref().map(block),
            transcript: transcript.collect(),
        });
        self.known.failures.insert(failure, record);
        record
    }
}

impl Diff {
    fn new(mismatch: &Mismatch, is_short: bool) -> Self {
        let rows = mismatch.rows.unpack();
        let first_change = rows.iter().position(|it| !matches!(it, Row::Same { .. }));
        let kept = first_change.filter(|_| is_short).map_or(rows.len(), |at| at + 1);
        Self {
            rows: diff_rows(&rows[..kept], DIFF_COLUMNS).into_iter().map(diff_line).collect(),
            lines: [mismatch.expected_lines, mismatch.actual_lines],
            continues: mismatch.continues || kept < rows.len(),
        }
    }
}

/// A class has very many of these, so nothing in one has a name, and an absent number is 0.
fn diff_line(row: DiffRow) -> DiffLine {
    let sign = match row.kind {
        RowKind::Same => ' ',
        RowKind::Expected => '-',
        RowKind::Actual => '+',
    };
    let mut stretches = Vec::new();
    for span in row.spans {
        stretches.extend((span.emphasised == stretches.len().is_multiple_of(2)).then(String::new));
        stretches.push(span.text);
    }
    let [expected, actual] = [row.expected_line, row.actual_line].map(Option::unwrap_or_default);
    DiffLine(sign, expected, actual, row.note.unwrap_or_default(), stretches)
}
