//! The assignment that is exported.

use crate::assignment::{Checker, Origin, Overrides, SETTINGS_FILE, Suite, read_text};
use crate::grade::Grader;
use crate::model::{Error, Result};
use crate::sandbox::Sandbox;
use toml::Table;

pub struct Original<'a> {
    pub sandbox: &'a Sandbox,
    /// With the time limit derived, where it has to be.
    pub grader: &'a Grader<'a>,
    pub suite: &'a Suite,
    pub flags: &'a Overrides,
}

impl Original<'_> {
    pub(super) fn is_package(&self) -> bool {
        matches!(self.grader.assignment.origin, Origin::Icpc(_))
    }

    pub(super) fn unfaithful(&self, how: &str) -> Error {
        let cause = format!(
            "cannot be exported, since the copy would not judge alike: {how}; keep the cases in \
             cases/ as NAME.in and NAME.out, and the checker in the assignment's folder"
        );
        Error::in_file(&self.grader.assignment.root, cause)
    }

    pub(super) fn judges(&self) -> Vec<&Checker> {
        self.grader.assignment.judge.programs().collect()
    }

    /// The settings file as its author wrote it.
    pub(super) fn stated(&self) -> Result<Table> {
        let path = self.grader.assignment.root.join(SETTINGS_FILE);
        if !path.exists() {
            return Ok(Table::new());
        }
        read_text(&path)?.parse().map_err(|cause| Error::in_file(&path, cause))
    }
}
