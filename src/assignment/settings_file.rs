//! `casemark.toml`: its keys, the values that they may take, and errors that name the line.

use super::{
    bounds::{Amount, Mebibytes, Seconds},
    files::read_text,
    judge::Protocol,
    known::Filed,
};
use crate::language::LanguageOverride;
use crate::model::{CompareMode, Error, Result, Verdict, did_you_mean, pasted_character};
use serde::Deserialize;
use std::{
    collections::BTreeMap,
    fmt::Display,
    path::{Path, PathBuf},
};
use toml::Spanned;

pub const FILE_NAME: &str = "casemark.toml";
const FORMAT: i64 = 1;

/// Declares a table that also has the keys which say how a case is run and judged. Serde's own
/// `flatten` would lose the line of each value, and take unknown keys.
macro_rules! table_with_case_keys {
    ($(#[$attribute:meta])* $name:ident { $($own:tt)* }) => {
        table_with_case_keys!($(#[$attribute])* $name { $($own)* } {
            time_limit: Seconds,
            memory_limit: Mebibytes,
            output_limit: Mebibytes,
            compare: Compare,
            float_tolerance: Spanned<Amount>,
            absolute_tolerance: Amount,
            relative_tolerance: Amount,
            ignore_case: bool,
            ignore_exit_code: bool,
            check_stderr: bool,
            check_files: bool,
            terminal: bool,
            prompts: Prompts,
            program: Spanned<String>,
            checker: Spanned<String>,
        });
    };
    ($(#[$attribute:meta])* $name:ident { $($own:tt)* } { $($key:ident: $type:ty,)* }) => {
        $(#[$attribute])*
        pub struct $name {
            $($own)*
            $(pub $key: Option<$type>,)*
        }

        impl From<&$name> for CaseKeys {
            fn from(table: &$name) -> Self {
                Self { $($key: Clone::clone(&table.$key),)* }
            }
        }
    };
}

table_with_case_keys! {
    #[derive(Debug, Default, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    Keys {
        format: Option<i64>,
        pub name: Option<String>,
        pub cases: Option<Spanned<String>>,
        pub build_time_limit: Option<Seconds>,
        pub reference: Option<Spanned<String>>,
        pub generator: Option<Spanned<String>>,
        pub validator: Option<Spanned<String>>,
        pub interactor: Option<Spanned<String>>,
        pub checker_protocol: Option<Protocol>,
        pub checker_full_score: Option<Spanned<toml::Value>>,
        pub sandbox: Sandbox,
        pub max_timeouts: Option<Count>,
        pub overlay: Option<Spanned<String>>,
        pub libraries: Vec<Spanned<String>>,
        pub languages: Option<Spanned<Vec<String>>>,
        pub language: BTreeMap<Spanned<String>, LanguageOverride>,
        pub groups: BTreeMap<Spanned<String>, GroupSettings>,
        pub submissions: BTreeMap<Spanned<String>, Label>,
    }
}

table_with_case_keys! {
    #[derive(Debug, Default, Deserialize)]
    #[serde(default, deny_unknown_fields, expecting = "a table such as [groups.\"secret/large\"]")]
    GroupSettings {
        pub points: Option<Amount>,
        pub all_or_nothing: bool,
        pub requires: Vec<Spanned<String>>,
        pub tests: Option<Spanned<OneOrMore>>,
        pub must_not_use: Option<Spanned<OneOrMore>>,
        pub must_use: Option<Spanned<OneOrMore>>,
        pub leak_free: Option<Spanned<OneOrMore>>,
        pub rubric: Option<BTreeMap<Spanned<String>, Amount>>,
    }
}

table_with_case_keys! {
    #[derive(Debug, Default, PartialEq)]
    CaseKeys {}
}

/// The keys of a group that say what its cases are worth.
pub const SCORING_KEYS: [&str; 3] = ["points", "all_or_nothing", "requires"];

pub fn has_case_keys(group: &GroupSettings) -> bool {
    CaseKeys::from(group) != CaseKeys::default()
}

/// It only says how its cases are run, and so takes none of them from a group with points.
pub fn is_only_settings(group: &GroupSettings) -> bool {
    has_case_keys(group)
        && group.points.is_none()
        && !group.all_or_nothing
        && group.requires.is_empty()
        && group.tests.is_none()
        && !has_demands(group)
}

/// Whether it makes items of rules or hand marks.
pub fn has_demands(group: &GroupSettings) -> bool {
    let rules = [&group.must_not_use, &group.must_use, &group.leak_free];
    rules.iter().any(|it| it.is_some()) || group.rubric.is_some()
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "expected a whole number from 0, without quotes")]
pub enum Count {
    Whole(usize),
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected a name in quotes, or a list of such names")]
pub enum OneOrMore {
    One(String),
    Several(Vec<String>),
}

impl OneOrMore {
    pub fn all(&self) -> &[String] {
        match self {
            Self::One(only) => std::slice::from_ref(only),
            Self::Several(all) => all,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Compare {
    Exact,
    Lines,
    Tokens,
    Numbers,
    Contains,
    Regex,
    None,
}

impl From<Compare> for CompareMode {
    fn from(compare: Compare) -> Self {
        match compare {
            Compare::Exact => Self::Exact,
            Compare::Lines => Self::Lines,
            Compare::Tokens => Self::Tokens,
            Compare::Numbers => Self::Numbers,
            Compare::Contains => Self::Contains,
            Compare::Regex => Self::Regex,
            Compare::None => Self::Unjudged,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(variant_identifier, rename_all = "snake_case", expecting = "`exact` or `any`")]
pub enum Prompts {
    Exact,
    Any,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sandbox {
    #[default]
    Required,
    Preferred,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    Passed,
    WrongAnswer,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    Crashed,
    BuildFailed,
}

impl From<Label> for Filed {
    fn from(label: Label) -> Self {
        let (label, verdict) = match label {
            Label::Passed => ("passed", Verdict::Passed),
            Label::WrongAnswer => ("wrong_answer", Verdict::WrongAnswer),
            Label::TimeLimit => ("time_limit", Verdict::TimeLimit),
            Label::MemoryLimit => ("memory_limit", Verdict::MemoryLimit),
            Label::OutputLimit => ("output_limit", Verdict::OutputLimit),
            Label::Crashed => ("crashed", Verdict::Crashed),
            Label::BuildFailed => return Self::BuildFailed,
        };
        // A program that crashes or hangs on some cases often answers others wrongly.
        let mut permitted = vec![Verdict::Passed, verdict];
        if verdict != Verdict::Passed {
            permitted.push(Verdict::WrongAnswer);
        }
        permitted.dedup();
        Self::Verdicts { label: label.into(), permitted, required: vec![verdict] }
    }
}

/// The settings with their text, so that a later error can still name its line.
#[derive(Debug, Default)]
pub struct SettingsFile {
    pub keys: Keys,
    path: PathBuf,
    text: String,
}

impl SettingsFile {
    /// The defaults where the folder has no settings.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        if path.symlink_metadata().is_err() {
            return Ok(Self { path, ..Self::default() });
        }
        let text = read_text(&path)?;
        Self::parse(path, text)
    }

    pub fn parse(path: PathBuf, text: String) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: Option<Spanned<i64>>,
        }
        let mut file = Self { keys: Keys::default(), path, text };
        // The version comes first, since a newer file may have keys that are unknown here.
        let version: Version = toml::from_str(&file.text).map_err(|error| file.explain(&error))?;
        if let Some(format) = version.format.filter(|format| *format.get_ref() != FORMAT) {
            let found = *format.get_ref();
            let advice = if found > FORMAT { "upgrade casemark" } else { "write `format = 1`" };
            let cause = format!("format is {found}, but this casemark reads format {FORMAT}");
            return Err(file.error(&format, format!("{cause}; {advice}")));
        }
        file.keys = toml::from_str(&file.text).map_err(|error| file.explain(&error))?;
        Ok(file)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn error<T>(&self, at: &Spanned<T>, cause: impl Display) -> Error {
        Error::at_line(&self.path, self.line_of(at.span().start), cause)
    }

    fn line_of(&self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    fn explain(&self, error: &toml::de::Error) -> Error {
        let message = error.message().trim();
        let Some(span) = error.span() else { return Error::in_file(&self.path, message) };
        let line = self.line_of(span.start);
        let text = self.text.lines().nth(line - 1).unwrap_or_default();
        let pasted = pasted_character(text, &["#"]).map(|it| format!("the line has {it}"));
        let cause = pasted.or_else(|| unknown_name(message)).unwrap_or_else(|| {
            let shown: String = text.trim().chars().filter(|c| !c.is_control()).take(80).collect();
            format!("{message}, in `{shown}`")
        });
        Error::at_line(&self.path, line, cause)
    }
}

/// Rewords serde's "unknown field `a`, expected one of `b`, `c`".
fn unknown_name(message: &str) -> Option<String> {
    let kind = match message.split('`').next()? {
        "unknown field " => "key",
        "unknown variant " => "value",
        _ => return None,
    };
    let names: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    let (typed, known) = names.split_first()?;
    let mut advice = did_you_mean(typed, known.iter().copied());
    if kind == "key" && !known.contains(&"format") && is_top_level_key(typed) {
        advice = "; it belongs above the first [table]".into();
    } else if advice.is_empty() {
        advice = format!("; the {kind}s are {}", known.join(", "));
    }
    Some(format!("unknown {kind} `{}`{advice}", typed.escape_debug()))
}

fn is_top_level_key(key: &str) -> bool {
    let table = toml::Table::from_iter([(key.to_owned(), toml::Value::Boolean(true))]);
    table.try_into::<Keys>().err().is_none_or(|error| !error.message().starts_with("unknown"))
}

#[cfg(test)]
mod tests {
    use super::SettingsFile;
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_number_is_a_sane_limit_or_an_error_with_its_line(value in proptest::num::f64::ANY) {
            let text = format!("\ntime_limit = {value:?}\n").to_lowercase();
            match SettingsFile::parse("casemark.toml".into(), text) {
                Ok(file) => {
                    let limit = file.keys.time_limit.unwrap().0.as_secs_f64();
                    prop_assert!(limit > 0.0 && (limit - value).abs() < 1e-6);
                }
                Err(error) => prop_assert!(error.to_string().starts_with("casemark.toml:2: ")),
            }
        }
    }
}
