//! One case, and its files as a program gets them.

use super::{
    demand::{DemandKind, ItemDemand},
    files::{clean_text, has_lone_returns, read_at_most, without_lone_returns},
    rules::CaseRules,
    test_list::ListedTest,
};
use crate::compare::session::{self, Session};
use crate::language::Piece;
use crate::model::{CompareMode, Comparison, ItemKind, MIB, Points, Result, without_bom};
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

const MAX_CASE_BYTES: u64 = 1024 * MIB;

/// The input of a case that gives only arguments.
pub const NO_INPUT: &str = "/dev/null";

#[derive(Debug, Clone)]
pub struct Case {
    pub name: Arc<str>,
    /// The row or column that it is shown in.
    pub group: String,
    pub secret: bool,
    pub input: PathBuf,
    /// Where the expected output is, or would be written.
    pub expected: PathBuf,
    pub has_expected: bool,
    /// The files are used byte for byte, with no change of encoding or line ends.
    pub verbatim: bool,
    pub comparison: Comparison,
    pub args: Vec<String>,
    /// For the working folder: (source, relative name).
    pub files: Vec<(PathBuf, PathBuf)>,
    /// `None` accepts any.
    pub exit_code: Option<i32>,
    /// `X.exit` states the exit code, and so no setting does.
    pub has_own_exit_code: bool,
    /// Its file is both the `input` and the `expected` one.
    pub session: Option<Arc<Session>>,
    pub script: Option<Arc<Script>>,
    /// Its `X.call`, or the file of its unit test.
    pub piece: Option<Arc<Piece>>,
    /// Where its `X.call` lies.
    pub call_path: Option<PathBuf>,
    /// For a unit test, what its framework's runner calls it.
    pub test: Option<ListedTest>,
    /// For a rule or a hand mark, which has no run and no files of its own.
    pub demand: Option<Arc<ItemDemand>>,
    /// `X.err`, if it is there.
    pub expected_stderr: Option<PathBuf>,
    /// `X.outfiles/`, if it is there.
    pub outfiles: Option<PathBuf>,
    /// What a run must leave: (source, relative name).
    pub expected_files: Vec<(PathBuf, PathBuf)>,
    pub rules: CaseRules,
    /// The `program` that casemark.toml gives it, whatever the command line says.
    pub stated_program: Option<String>,
    pub advice: Option<String>,
    pub checker_args: Vec<String>,
    /// The one of a package's several validators that judges it; `None` is all.
    pub checker_name: Option<String>,
    pub validator_args: ValidatorArgs,
}

/// What `X.run` runs in the place of the program.
#[derive(Debug, Clone, PartialEq)]
pub struct Script {
    pub path: PathBuf,
    /// Its own file, and those of what comes before and after it.
    pub sources: Vec<PathBuf>,
    /// As its author wrote it.
    pub text: String,
    /// With what comes before and after it.
    pub whole: String,
    /// It has an `X.rc`, and so is written for OSTEP's tester, which forgives nothing.
    pub has_rc: bool,
}

/// The arguments of a package's input validators, by their paths.
pub type ValidatorArgs = BTreeMap<PathBuf, Vec<String>>;

impl Case {
    pub fn blank(comparison: Comparison) -> Self {
        Self {
            name: "".into(),
            group: String::new(),
            secret: false,
            input: PathBuf::new(),
            expected: PathBuf::new(),
            has_expected: false,
            verbatim: false,
            comparison,
            args: Vec::new(),
            files: Vec::new(),
            exit_code: Some(0),
            has_own_exit_code: false,
            session: None,
            script: None,
            piece: None,
            call_path: None,
            test: None,
            demand: None,
            expected_stderr: None,
            outfiles: None,
            expected_files: Vec::new(),
            rules: CaseRules::default(),
            stated_program: None,
            advice: None,
            checker_args: Vec::new(),
            checker_name: None,
            validator_args: ValidatorArgs::new(),
        }
    }

    pub fn kind(&self) -> ItemKind {
        match (&self.demand, &self.test) {
            (Some(_), _) if self.is_mark() => ItemKind::Mark,
            (Some(_), _) => ItemKind::Rule,
            (None, Some(_)) => ItemKind::UnitTest,
            (None, None) => ItemKind::Case,
        }
    }

    pub fn is_mark(&self) -> bool {
        self.highest_mark().is_some()
    }

    pub fn highest_mark(&self) -> Option<&Points> {
        match &self.demand.as_ref()?.kind {
            DemandKind::Mark(most) => Some(most),
            _ => None,
        }
    }

    /// The cases of one part have one `program`, and either all start it or all call its functions.
    pub fn part(&self) -> (&Option<String>, bool) {
        (&self.rules.program, self.piece.is_some())
    }

    pub fn is_on_terminal(&self) -> bool {
        self.session.is_some() || self.rules.terminal || self.rules.any_prompts
    }

    pub fn judges_stdout(&self) -> bool {
        self.comparison.mode != CompareMode::Unjudged
    }

    pub fn judges_stderr(&self) -> bool {
        self.rules.check_stderr.unwrap_or(self.script.is_some())
    }

    pub fn judges_files(&self) -> bool {
        self.rules.check_files || self.outfiles.is_some() || !self.expected_files.is_empty()
    }

    /// The file to name in a message about the whole case.
    pub fn main_file(&self) -> &Path {
        let script = self.script.as_ref().map(|it| &it.path);
        script.or(self.call_path.as_ref()).unwrap_or(&self.input)
    }

    pub fn call(&self) -> Option<&Piece> {
        self.piece.as_deref().filter(|it| it.framework.is_none())
    }

    /// Whether a reference has anything to add, even to a stored output.
    pub fn lacks_more_than_output(&self) -> bool {
        self.judges_stderr() && self.expected_stderr.is_none()
            || self.judges_files() && self.expected_files.is_empty()
            || self.may_hold_prompts()
    }

    /// Whether its stored output may have the reference's prompts, which only the reference shows.
    pub fn may_hold_prompts(&self) -> bool {
        self.rules.any_prompts && self.session.is_none() && self.has_expected
    }

    pub fn read_input(&self) -> Result<Vec<u8>> {
        if let Some(session) = &self.session {
            return Ok(session.input());
        } else if self.input == Path::new(NO_INPUT) {
            return Ok(Vec::new());
        }
        let input = self.read(&self.input)?;
        Ok(if self.verbatim || self.keeps_line_ends() {
            input
        } else {
            without_lone_returns(input)
        })
    }

    pub fn read_expected(&self) -> Result<Vec<u8>> {
        if let Some(session) = &self.session {
            return Ok(session::write(session));
        }
        let expected = self.read(&self.expected)?;
        // In an output a CR may be meant, unless it ends the lines of the input too.
        let is_old_mac = !(self.verbatim || self.keeps_line_ends())
            && has_lone_returns(&expected)
            && self.read(&self.input).is_ok_and(|input| has_lone_returns(&input));
        Ok(if is_old_mac { without_lone_returns(expected) } else { expected })
    }

    /// One of its working files as a clean one would be, if it is text and not clean already.
    pub fn cleaned_file(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        if self.verbatim || !path.is_file() {
            return Ok(None);
        }
        let saved = read_at_most(path, MAX_CASE_BYTES)?;
        let cleaned = self.clean(saved.clone());
        let is_text = !cleaned.contains(&0) && str::from_utf8(&cleaned).is_ok();
        Ok((cleaned != saved && is_text).then_some(cleaned))
    }

    /// One of its files of text, as a clean one would be.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        Ok(self.clean(read_at_most(path, MAX_CASE_BYTES)?))
    }

    fn clean(&self, bytes: Vec<u8>) -> Vec<u8> {
        match (self.verbatim, self.keeps_line_ends()) {
            (true, _) => bytes,
            (false, true) => without_bom(bytes),
            (false, false) => clean_text(bytes),
        }
    }

    fn keeps_line_ends(&self) -> bool {
        self.comparison.mode == CompareMode::Exact
    }
}
