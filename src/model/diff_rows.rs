//! The rows of a diff. A failing class holds tens of thousands of diffs, so they are kept packed.

use super::text::Text;
use serde::{Deserialize, Serialize};

/// In JSON, a list of [`Row`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Vec<Row>", into = "Vec<Row>")]
pub struct Rows {
    packed: Box<[u8]>,
}

/// Lines are paired by the comparison's own rule, so what it forgives never shows as a change.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Row {
    Same { expected_number: usize, actual: Line },
    Changed { expected: Line, actual: Line },
    Missing { expected: Line },
    Extra { actual: Line },
}

/// A line without its newline; of a long one, the part around the difference.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Line {
    pub number: usize,
    pub text: Text,
    /// How many bytes of the line come before `text`.
    pub skipped: usize,
    /// In a changed row, the index in `text` of the first byte that is not forgiven.
    pub differs_at: usize,
    pub end: LineEnd,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LineEnd {
    Whole,
    /// The line goes on after `text`.
    Cut,
    /// The output ends without a newline, and the comparison minds.
    NoNewline,
}

/// [`Row`] without the tag in words, which a packed format cannot read.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Row")]
enum RowByNumber {
    Same { expected_number: usize, actual: Line },
    Changed { expected: Line, actual: Line },
    Missing { expected: Line },
    Extra { actual: Line },
}

#[derive(Serialize, Deserialize)]
struct Packable(#[serde(with = "RowByNumber")] Row);

impl Rows {
    pub fn unpack(&self) -> Vec<Row> {
        let rows: Vec<Packable> = postcard::from_bytes(&self.packed).unwrap_or_default();
        rows.into_iter().map(|it| it.0).collect()
    }
}

impl From<Vec<Row>> for Rows {
    fn from(rows: Vec<Row>) -> Self {
        let rows: Vec<_> = rows.into_iter().map(Packable).collect();
        Self { packed: postcard::to_allocvec(&rows).unwrap_or_default().into() }
    }
}

impl From<Rows> for Vec<Row> {
    fn from(rows: Rows) -> Self {
        rows.unpack()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_come_back_from_packing_and_from_json() {
        let line = |text: &[u8], end| Line {
            number: usize::MAX,
            text: Text(text.into()),
            skipped: 300,
            differs_at: 1,
            end,
        };
        let rows = vec![
            Row::Same { expected_number: 7, actual: line(b"", LineEnd::Whole) },
            Row::Changed {
                expected: line("é".as_bytes(), LineEnd::Cut),
                actual: line(b"\xff\0", LineEnd::NoNewline),
            },
            Row::Missing { expected: line(b"a", LineEnd::Whole) },
            Row::Extra { actual: line(b"b", LineEnd::Whole) },
        ];
        let json = serde_json::to_string(&Rows::from(rows.clone())).unwrap();
        assert_eq!(json, serde_json::to_string(&rows).unwrap());
        assert_eq!(serde_json::from_str::<Rows>(&json).unwrap().unpack(), rows);
    }
}
