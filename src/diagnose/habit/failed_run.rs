//! What a hint on a habit has to go on.

use crate::build::Program;
use crate::language::{Crash, Sign};
use crate::model::{Comparison, HintKind, Run, Verdict};

/// Of a longer output or input, only this much is searched.
pub const SEARCHED_BYTES: usize = 64 << 10;

/// One failed run, and all that it was given.
pub struct FailedRun<'a> {
    pub program: &'a Program,
    pub run: &'a Run,
    pub verdict: Verdict,
    pub crash: Option<&'a Crash>,
    /// The kind of the hint that it has without a look at habits.
    pub usual_hint: Option<HintKind>,
    pub input: &'a [u8],
    /// `None` for a large one.
    pub expected: Option<&'a [u8]>,
    pub comparison: &'a Comparison,
    /// The files in its working folder that came with the program, and with the case.
    pub own_files: Vec<&'a str>,
    pub case_files: Vec<&'a str>,
}

impl FailedRun<'_> {
    /// On a terminal, no reader can take a line that is meant for another.
    pub fn is_typed(&self) -> bool {
        self.run.typing.is_some()
    }

    pub fn signs(&self) -> impl Iterator<Item = &Sign> {
        self.program.clues.signs().iter()
    }
}
