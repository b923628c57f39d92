//! What one source says of an assignment, and the one merge of such layers.
//!
//! From the highest, the layers are the command line, a case's groups from the narrowest,
//! `casemark.toml` and an ICPC package. What none of them states has its default.

use super::judge::{Checker, Interactive, Judge, Protocol};
use crate::model::{CompareMode, Comparison, Error, Result, Tolerance};
use crate::project::Source;
use std::time::Duration;

/// `None` leaves it to the layers below. A wrong value is an error only if no layer above replaces it.
pub type Stated<T> = Option<Result<T>>;

#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub name: Option<String>,
    pub time_limit: Stated<TimeLimit>,
    pub memory_bytes: Stated<u64>,
    pub output_bytes: Stated<u64>,
    pub build_time_limit: Stated<Duration>,
    pub comparing: Comparing,
    pub ignore_exit_code: Option<bool>,
    pub check_stderr: Option<bool>,
    pub check_files: Option<bool>,
    pub terminal: Option<bool>,
    pub any_prompts: Option<bool>,
    /// Picks the program from a submission.
    pub program: Option<String>,
    pub interactor: Option<NamedJudge>,
    pub checker: Option<NamedJudge>,
    pub protocol: Option<Protocol>,
    pub reference: Stated<Source>,
    pub generator: Stated<Source>,
    pub validator: Stated<Source>,
    /// Those that students may use.
    pub languages: Stated<Vec<String>>,
}

#[derive(Debug, Clone, Copy)]
pub enum TimeLimit {
    Fixed(Duration),
    Derived(DerivedTime),
}

/// The limit is the slowest accepted run times `multiplier`, rounded up to `resolution`.
#[derive(Debug, Clone, Copy)]
pub struct DerivedTime {
    pub multiplier: f64,
    pub resolution: Duration,
}

/// What a layer says of the comparison.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Comparing {
    pub mode: Option<CompareMode>,
    pub tolerance: Option<Tolerance>,
    pub ignore_case: Option<bool>,
}

#[derive(Debug, Clone)]
pub struct NamedJudge {
    /// Only a package has several, and only as checkers.
    pub programs: Result<Vec<Source>>,
    /// Where no setting can change it.
    pub protocol: Option<Protocol>,
}

impl Settings {
    pub fn over(self, mut below: Self) -> Self {
        let protocol = self.protocol.or(below.protocol);
        // Under testlib an interactor and a checker work together. Otherwise one replaces the other.
        let is_testlib = |it: &NamedJudge| it.protocol.or(protocol) == Some(Protocol::Testlib);
        if self.interactor.is_some() || self.checker.is_some() {
            below.interactor = below.interactor.filter(is_testlib);
            below.checker = below.checker.filter(is_testlib);
        }
        let interactor = self.interactor.or(below.interactor);
        // To choose a comparison is to turn a checker off. An interactor has nothing to compare.
        if self.comparing.mode.is_some() && interactor.is_none() {
            below.checker = None;
        }
        Self {
            name: self.name.or(below.name),
            time_limit: self.time_limit.or(below.time_limit),
            memory_bytes: self.memory_bytes.or(below.memory_bytes),
            output_bytes: self.output_bytes.or(below.output_bytes),
            build_time_limit: self.build_time_limit.or(below.build_time_limit),
            comparing: self.comparing.over(below.comparing),
            ignore_exit_code: self.ignore_exit_code.or(below.ignore_exit_code),
            check_stderr: self.check_stderr.or(below.check_stderr),
            check_files: self.check_files.or(below.check_files),
            terminal: self.terminal.or(below.terminal),
            any_prompts: self.any_prompts.or(below.any_prompts),
            program: self.program.or(below.program),
            interactor,
            checker: self.checker.or(below.checker),
            protocol,
            reference: self.reference.or(below.reference),
            generator: self.generator.or(below.generator),
            validator: self.validator.or(below.validator),
            languages: self.languages.or(below.languages),
        }
    }

    /// Every program that it names and that exists.
    pub fn programs(&self) -> impl Iterator<Item = &Source> {
        let judges =
            self.interactor.iter().chain(&self.checker).flat_map(|judge| &judge.programs).flatten();
        [&self.reference, &self.generator, &self.validator]
            .into_iter()
            .flatten()
            .flatten()
            .chain(judges)
    }

    /// `shows_submission` is whether the format lets an ICPC validator read the submitted files.
    pub fn chosen_judge(&self, shows_submission: bool) -> Result<Judge> {
        let programs = |named: &Option<NamedJudge>| -> Result<Vec<Checker>> {
            let Some(named) = named.clone() else { return Ok(Vec::new()) };
            let protocol = named.protocol.or(self.protocol).unwrap_or_default();
            let checker = |source: Source| Checker {
                // A typed command runs what lies in its folder, which a student could add to.
                sees_submission: shows_submission
                    && protocol == Protocol::Icpc
                    && matches!(source, Source::Path(_)),
                source,
                protocol,
            };
            Ok(named.programs?.into_iter().map(checker).collect())
        };
        let (interactor, mut checkers) =
            (programs(&self.interactor)?.pop(), programs(&self.checker)?);
        Ok(match interactor {
            None if checkers.is_empty() => Judge::Compare,
            None => Judge::Checkers(checkers),
            Some(it) if it.protocol == Protocol::Icpc && !checkers.is_empty() => {
                let cause = "a checker beside an interactor judges its log, and only a testlib \
                             interactor has one; set `checker_protocol = \"testlib\"` in \
                             casemark.toml, or give only one of the two";
                return Err(Error::Invalid(cause.into()));
            }
            Some(interactor) => {
                Judge::Interactor(Box::new(Interactive { interactor, checker: checkers.pop() }))
            }
        })
    }
}

impl Comparing {
    /// What `float_tolerance` means: a bound on the absolute or the relative error.
    pub fn either_error(bound: f64) -> Tolerance {
        Tolerance { absolute: Some(bound), relative: Some(bound), in_punctuation: false }
    }

    pub fn over(self, mut below: Self) -> Self {
        match (self.mode, below.mode) {
            // `exact` means byte for byte, whatever a lower layer would forgive.
            (Some(CompareMode::Exact), _) => below = Self::default(),
            // Ignoring case is a rule of the ICPC comparison, and goes with it.
            (Some(_), Some(CompareMode::Icpc { .. })) => below.ignore_case = None,
            _ => {}
        }
        let tolerance = match (self.tolerance, below.tolerance) {
            // `absolute_tolerance` and `relative_tolerance` are a setting each.
            (Some(own), Some(other)) if own.in_punctuation && other.in_punctuation => {
                let (absolute, relative) =
                    (own.absolute.or(other.absolute), own.relative.or(other.relative));
                Some(Tolerance { absolute, relative, ..own })
            }
            (own, other) => own.or(other),
        };
        Self {
            mode: self.mode.or(below.mode),
            tolerance,
            ignore_case: self.ignore_case.or(below.ignore_case),
        }
    }

    pub fn comparison(self) -> Comparison {
        let Self { mode, tolerance, ignore_case } = self;
        Comparison {
            mode: mode.unwrap_or_default(),
            tolerance,
            ignore_case: ignore_case == Some(true),
        }
    }
}

impl From<Comparison> for Comparing {
    fn from(Comparison { mode, tolerance, ignore_case }: Comparison) -> Self {
        Self { mode: Some(mode), tolerance, ignore_case: Some(ignore_case) }
    }
}

impl NamedJudge {
    pub fn of(program: Result<Source>) -> Self {
        Self { programs: program.map(|program| vec![program]), protocol: None }
    }
}
