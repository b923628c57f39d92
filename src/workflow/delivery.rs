//! Where results go besides the terminal page: `--json`, `--junit` and GitHub Actions.

use super::destination::{is_stdout, send, writable_file};
use crate::model::{Error, Result, Results, StudentView, hide_secret_cases};
use crate::report::{self, Console, Style, github_log};
use std::{
    borrow::Cow,
    io::{self, Write},
    path::{Path, PathBuf},
};

type Format = fn(&Results, &mut dyn Write) -> io::Result<()>;

#[derive(Debug, Clone, Default)]
pub struct Delivery {
    pub json: Option<PathBuf>,
    pub junit: Option<PathBuf>,
    pub hide_secret: bool,
    /// The file that annotations point at.
    pub submission: Option<PathBuf>,
}

impl Delivery {
    /// What the reports of a class show. They are for the staff, and lack only secret cases.
    pub fn shown<'r>(&self, results: &'r Results) -> Cow<'r, Results> {
        match self.hide_secret {
            true => Cow::Owned(hide_secret_cases(results)),
            false => Cow::Borrowed(results),
        }
    }

    /// What `check` shows in place of `results` under `--hide-secret`, since a student may read it.
    pub fn view(&self, results: &Results) -> Option<StudentView> {
        self.hide_secret.then(|| StudentView::of_all(results))
    }

    /// The files that will be written.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        if self.json.is_some() && self.json == self.junit {
            return Err(Error::Invalid(
                "--json and --junit name the same place; give each its own".into(),
            ));
        }
        self.wanted().filter_map(|(path, _)| writable_file(path).transpose()).collect()
    }

    /// Writes the files, and then the page for people.
    pub fn deliver(
        &self,
        results: &Results,
        console: &Console,
        page: impl FnOnce(Style, &mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        if self.hide_secret && !results.cases.iter().any(|case| case.secret) {
            console.note("--hide-secret hides nothing here: no case lies under secret/");
        }
        let written = self
            .wanted()
            .try_for_each(|(path, format)| send(path, console, |out| format(results, out)));
        let on_actions = github_log::is_running();
        if on_actions {
            github_log::append_summary(results, console);
        }
        let page = |style, out: &mut dyn Write| match on_actions {
            true => {
                github_log::log(results, self.submission.as_deref(), |out| page(style, out), out)
            }
            false => page(style, out),
        };
        match self.wanted().any(|(path, _)| is_stdout(path)) {
            true => console.print_aside(page).and(written),
            false => console.print(page).and(written),
        }
    }

    fn wanted(&self) -> impl Iterator<Item = (&Path, Format)> {
        let formats = [(&self.json, json as Format), (&self.junit, report::junit)];
        formats.into_iter().filter_map(|(path, format)| Some((path.as_deref()?, format)))
    }
}

/// A workflow may print the file into its log.
fn json(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    if !github_log::is_running() {
        return report::json(results, out);
    }
    let mut bytes = Vec::new();
    report::json(results, &mut bytes)?;
    out.write_all(github_log::defuse_json(&bytes).as_bytes())
}
