//! The record of a failure whose output is too long to keep.
//!
//! Elsewhere runs are recorded and verdicts are not. But debugging prints can be megabytes for each
//! case, so this keeps what was made of them. If the case's answer changes, the program runs again.

use super::judged::Judged;
use crate::assignment::Credit;
use crate::language::Crash;
use crate::model::{Ending, Failure, Hint, Run, Text, TextHash, Verdict};
use crate::store::{LONG_BYTES, Record, Row, Spool};
use serde::{Deserialize, Serialize};
use std::time::Duration;

#[derive(Serialize, Deserialize)]
pub struct LongFailure {
    #[serde(rename = "verdict")]
    verdict: Verdict,
    #[serde(rename = "ending")]
    ending: Option<Ending>,
    /// CPU time, wall-clock time and memory in KiB.
    #[serde(rename = "used")]
    used: (Duration, Duration, u64),
    #[serde(rename = "hint")]
    hint: Option<Hint>,
    #[serde(rename = "crash")]
    crash: Option<Crash>,
    #[serde(rename = "failure")]
    failure: Option<Failure>,
    /// Standard output and standard error, where one of them is short.
    #[serde(rename = "texts")]
    texts: [Option<Text>; 2],
}

pub fn is_long(run: &Run) -> bool {
    let files = run.files.iter().map(|it| &it.content);
    [&run.stdout, &run.stderr].into_iter().chain(files).any(|text| text.len() > LONG_BYTES)
}

impl LongFailure {
    /// For a run that earned nothing. `spool` has what it printed.
    pub fn of(judged: &Judged, spool: Option<&Spool>) -> Self {
        let Judged { verdict, ending, cpu, wall, memory_kib, hint, crash, failure, .. } =
            judged.clone();
        let texts = hashes(&failure).map(|hash| Some(spool?.get(hash?, LONG_BYTES)?.text));
        Self { verdict, ending, used: (cpu, wall, memory_kib), hint, crash, failure, texts }
    }

    pub fn restore(self, spool: Option<&Spool>) -> Judged {
        let Self { verdict, ending, used: (cpu, wall, memory_kib), hint, crash, failure, texts } =
            self;
        for (hash, text) in hashes(&failure).into_iter().zip(texts) {
            if let (Some(spool), Some(hash), Some(Text(text))) = (spool, hash, text) {
                spool.put(hash, &text);
            }
        }
        let credit = Credit::Nothing;
        Judged { verdict, credit, ending, cpu, wall, memory_kib, hint, crash, failure }
    }
}

fn hashes(failure: &Option<Failure>) -> [Option<&TextHash>; 2] {
    failure.as_ref().map_or([None; 2], |it| [it.output_hash.as_ref(), it.stderr_hash.as_ref()])
}

impl Record for LongFailure {
    fn to_row(&self) -> Row<'_> {
        Row::packed(self)
    }

    fn from_row(row: Row) -> Option<Self> {
        row.unpack()
    }
}
