//! Small edits to a source, and what a search for them found. Fields are only ever added.

use serde::{Deserialize, Serialize};

pub const REPAIR_FORMAT: u32 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EditKind {
    /// Something that the compiler asks for: a mark, a name's spelling, an import.
    Token,
    Operator,
    Bound,
    Index,
    Constant,
    Variable,
    InitialValue,
    Format,
    Label,
    Type,
    /// The size of an array.
    Size,
    /// A statement is removed, added or moved into another block.
    Statement,
}

impl EditKind {
    pub fn words(self) -> &'static str {
        match self {
            Self::Token => "a token",
            Self::Operator => "an operator",
            Self::Bound => "a bound",
            Self::Index => "an index",
            Self::Constant => "a constant",
            Self::Variable => "a variable",
            Self::InitialValue => "an initial value",
            Self::Format => "a format",
            Self::Label => "a label",
            Self::Type => "a type",
            Self::Size => "a size",
            Self::Statement => "a statement",
        }
    }
}

/// One edit, as whole lines without their ends.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub kind: EditKind,
    pub file: String,
    /// Of the first line of `before`, from 1, in the file as it was handed in.
    pub line: usize,
    /// Never empty: a new line comes with the line beside it.
    pub before: Vec<String>,
    pub after: Vec<String>,
}

impl Change {
    /// `None` where the two texts are equal.
    pub fn between(kind: EditKind, file: &str, old: &str, new: &str) -> Option<Self> {
        let [old, new] = [old, new].map(|it| it.split('\n').collect::<Vec<_>>());
        let same_start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        // The empty piece after the last newline is no line to point at.
        let last_line = old.len().saturating_sub(1 + usize::from(old.last() == Some(&"")));
        let start = same_start.min(last_line);
        let ends = old[start + 1..].iter().rev().zip(new[start.min(new.len())..].iter().rev());
        let same_end = ends.take_while(|(a, b)| a == b).count();
        let lines = |all: &[&str]| -> Vec<String> {
            let own = all.get(start..all.len() - same_end).unwrap_or_default();
            own.iter().map(|it| (*it).to_owned()).collect()
        };
        let (before, after) = (lines(&old), lines(&new));
        (old != new).then(|| Self { kind, file: file.into(), line: start + 1, before, after })
    }

    /// By how many lines the file grows.
    pub fn growth(&self) -> isize {
        self.after.len() as isize - self.before.len() as isize
    }

    /// Its lines, each behind `-`, `+` or, where it stays, a blank.
    pub fn patch(&self) -> Vec<(char, &str)> {
        let (before, after) = (&self.before, &self.after);
        let start = before.iter().zip(after).take_while(|(a, b)| a == b).count();
        let ends = before[start..].iter().rev().zip(after[start..].iter().rev());
        let end = ends.take_while(|(a, b)| a == b).count();
        let parts = [
            (' ', &before[..start]),
            ('-', &before[start..before.len() - end]),
            ('+', &after[start..after.len() - end]),
            (' ', &before[before.len() - end..]),
        ];
        parts.iter().flat_map(|(sign, lines)| lines.iter().map(|it| (*sign, &**it))).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RepairStatus {
    /// It passes every case as it is.
    NotNeeded,
    /// With the edits it passes every case.
    Mended,
    /// It did not compile. With the edits it does, and still fails some case.
    Compiles,
    NothingFound,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Repair {
    pub status: RepairStatus,
    /// In the order in which they are made.
    pub edits: Vec<Change>,
    /// How many edited programs were tried.
    pub tried: usize,
    /// False where the time ended before the edits did.
    pub tried_all: bool,
    /// How many generated inputs the mended program passed too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hunted_inputs: Option<usize>,
    /// A rule that the mended program breaks, so that it has no full marks yet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub broken_rule: Option<String>,
    /// How many patches passed the cases, and were dropped for failing a generated input.
    pub refuted: usize,
    /// Why nothing could be tried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Repair {
    pub fn new(status: RepairStatus) -> Self {
        let (edits, hunted_inputs, broken_rule, reason) = Default::default();
        Self {
            status,
            edits,
            tried: 0,
            tried_all: true,
            hunted_inputs,
            broken_rule,
            refuted: 0,
            reason,
        }
    }

    /// What a TA is told of it; `None` without edits.
    pub fn distance_words(&self) -> Option<String> {
        let edits = if self.edits.len() == 1 { "one edit" } else { "two edits" };
        match self.status {
            RepairStatus::Mended if let Some(rule) = &self.broken_rule => {
                Some(format!("{edits} from passing the cases, and breaks {rule}"))
            }
            RepairStatus::Mended => Some(format!("{edits} from full marks")),
            RepairStatus::Compiles => Some(format!("{edits} from compiling, and still wrong then")),
            RepairStatus::NotNeeded | RepairStatus::NothingFound => None,
        }
    }
}

/// In the shape of `repair --json`.
#[derive(Debug, Serialize)]
pub struct RepairReport {
    pub format: u32,
    pub assignment: String,
    pub submission: String,
    #[serde(flatten)]
    pub repair: Repair,
    /// Where the mended copy was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved: Option<String>,
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
        #[test]
        fn a_change_leads_from_the_old_text_to_the_new(old in "[ab\n]{0,8}", new in "[ab\n]{0,8}") {
            let Some(change) = Change::between(EditKind::Token, "f", &old, &new) else {
                prop_assert_eq!(old, new);
                return Ok(());
            };
            let mut lines: Vec<_> = old.split('\n').map(str::to_owned).collect();
            let place = change.line - 1..change.line - 1 + change.before.len();
            let removed: Vec<_> = lines.splice(place, change.after.clone()).collect();
            prop_assert!(!removed.is_empty() && removed == change.before);
            prop_assert_eq!(lines.join("\n"), new);
            let kept = change.patch().into_iter().filter(|it| it.0 != '-').map(|it| it.1);
            prop_assert_eq!(kept.collect::<Vec<_>>(), change.after.clone());
        }
    }
}
