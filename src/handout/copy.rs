//! The assignment that is exported, and the proof that a copy of it judges alike.

use super::bundle::Bundle;
use crate::assignment::{Assignment, Case, Origin, Overrides, SETTINGS_FILE, Suite};
use crate::grade::Grader;
use crate::model::{Error, Result};
use crate::sandbox::Sandbox;
use std::mem::discriminant;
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

    /// The settings and programs of a copy.
    pub(super) fn begin(&self) -> Result<(Bundle, Table)> {
        if self.is_package() && (self.flags.cases.is_some() || self.stated()?.contains_key("cases"))
        {
            let cause = "an ICPC package cannot be exported with other cases; put them under data/";
            return Err(Error::in_file(&self.grader.assignment.root, cause));
        }
        let (mut bundle, mut settings) = (Bundle::default(), self.settings()?);
        self.add_programs(&mut bundle, &mut settings)?;
        Ok((bundle, settings))
    }

    /// Adds the settings, then opens the copy as its users will. Returns its cases and points.
    pub(super) fn finish(
        &self,
        bundle: &mut Bundle,
        settings: &Table,
        wanted: &Suite,
    ) -> Result<Suite> {
        bundle.write(SETTINGS_FILE, settings.to_string());
        let folder = self.sandbox.private_dir()?;
        bundle.write_into(&folder)?;
        let opened = || {
            let flags = Overrides { assignment: Some(folder.clone()), ..Overrides::default() };
            let copy = Assignment::open(&flags)?;
            // This builds the checker.
            Grader::new(self.sandbox, &copy, &|_| {})?;
            Ok((copy.suite()?, copy))
        };
        let (suite, copy) = opened().map_err(|error| match error {
            Error::Invalid(cause) => self.unfaithful(&format!("it does not open: {cause}")),
            other => other,
        })?;
        let original = self.grader.assignment;
        if discriminant(&copy.judge) != discriminant(&original.judge) {
            return Err(self.unfaithful("it has another kind of judge"));
        }
        if suite.cases.len() != wanted.cases.len() {
            return Err(self.unfaithful("it has another number of cases"));
        }
        let compares = self.judges().is_empty();
        for (case, copied) in wanted.cases.iter().zip(&suite.cases) {
            if !is_alike(case, copied, compares)? {
                return Err(self.unfaithful(&format!("its case {} differs", case.name)));
            }
        }
        Ok(suite)
    }

    pub(super) fn unfaithful(&self, how: &str) -> Error {
        let cause = format!(
            "cannot be exported, since the copy would not judge alike: {how}; keep the cases in \
             cases/ as NAME.in and NAME.out, and the checker in the assignment's folder"
        );
        Error::in_file(&self.grader.assignment.root, cause)
    }
}

fn is_alike(case: &Case, copied: &Case, compares: bool) -> Result<bool> {
    let is_judged_alike = match compares {
        true => case.comparison == copied.comparison,
        false => case.checker_args == copied.checker_args,
    };
    Ok(is_judged_alike
        && (&case.name, case.secret, &case.args) == (&copied.name, copied.secret, &copied.args)
        && (case.exit_code, case.files.len()) == (copied.exit_code, copied.files.len())
        && case.read_input()? == copied.read_input()?
        && (!case.has_expected || case.read_expected()? == copied.read_expected()?))
}
