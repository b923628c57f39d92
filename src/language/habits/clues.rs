//! A built program's source, which is read only once a run needs it.

use super::{
    file_names::quoted_paths,
    interface::{Habits, NoHabits, Sign},
};
use crate::language::code::Code;
use std::{collections::BTreeSet, fmt, sync::OnceLock};

pub struct Clues {
    pub habits: &'static dyn Habits,
    /// Its language found something in it that reads standard input.
    pub reads_input: bool,
    code: Code,
    commands: String,
    signs: OnceLock<Vec<Sign>>,
    paths: OnceLock<BTreeSet<String>>,
}

impl Clues {
    pub fn new(
        habits: &'static dyn Habits,
        code: Code,
        commands: String,
        reads_input: bool,
    ) -> Self {
        Self { habits, reads_input, code, commands, signs: OnceLock::new(), paths: OnceLock::new() }
    }

    /// For a program without source.
    pub fn none() -> Self {
        Self::new(&NoHabits, Code::default(), String::new(), true)
    }

    pub fn signs(&self) -> &[Sign] {
        self.signs.get_or_init(|| self.habits.signs(&self.code, &self.commands))
    }

    /// Its strings that may be the names of files.
    pub fn paths(&self) -> &BTreeSet<String> {
        let Code { files, sources, .. } = &self.code;
        let in_source = |name: &String| quoted_paths(&files.text(name)).collect::<Vec<_>>();
        self.paths.get_or_init(|| sources.iter().flat_map(in_source).collect())
    }
}

impl fmt::Debug for Clues {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Clues").finish_non_exhaustive()
    }
}
