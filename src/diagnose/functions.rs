//! Says which of the student's functions a call or a test lacks, or cannot use as it is written.

use crate::build::Program;
use crate::language::{
    Code, Definition, DefinitionKind, Harness, definitions_in, harness_of, words_in,
};
use crate::model::{Hint, HintKind, Location, did_you_mean};
use regex_lite::Regex;

/// Of the overloads and declarations of one name.
const MOST_SHOWN: usize = 3;

/// What the student's files define.
pub struct Functions {
    harness: &'static dyn Harness,
    defined: Vec<(Location, Definition)>,
}

impl Functions {
    pub fn of(harness: &'static dyn Harness, code: &Code) -> Self {
        Self { harness, defined: definitions_in(harness, code) }
    }

    /// `None` unless it starts in a harness.
    pub fn of_program(program: &Program) -> Option<Self> {
        let source = program.harnessed.as_ref()?.source()?;
        Some(Self::of(harness_of(source.setup.language)?, &source.code))
    }

    /// For the `message` of a compiler or a runtime that points at none of the student's lines.
    /// `line` is the line of the call or the test that it is about.
    pub fn hint(&self, message: &str, line: &str) -> Option<Hint> {
        let pattern = Regex::new(self.harness.missing_name()).ok()?;
        let found = pattern.captures(message).and_then(|it| it.iter().skip(1).flatten().next());
        let name = match found.map(|it| it.as_str()) {
            Some(name) if !self.has_body(name) => return Some(self.missing(name)),
            Some(name) => name,
            None => self.first_named(message).or(self.first_named(line))?,
        };
        let named = self.defined.iter().filter(|it| it.1.name == name);
        let (bodies, others): (Vec<_>, Vec<_>) =
            named.partition(|it| it.1.kind == DefinitionKind::Function);
        let shown = if bodies.is_empty() { others } else { bodies };
        let heads = shown.iter().take(MOST_SHOWN).map(|(at, it)| format!("{at} has `{}`", it.head));
        let text =
            format!("`{name}` cannot be used in this way: {}.", Vec::from_iter(heads).join("; "));
        let location = shown.first().map(|it| it.0.clone());
        Some(Hint {
            location,
            topic: Some(name.into()),
            ..Hint::new(HintKind::WrongSignature, text)
        })
    }

    /// The same for an error of a run, which may also be about something else.
    pub fn of_error(&self, message: &str, line: &str) -> Option<Hint> {
        match is_about_a_signature(message) {
            true => self.hint(message, line),
            false => self.hint(message, "").filter(|it| it.kind == HintKind::MissingFunction),
        }
    }

    pub fn missing(&self, name: &str) -> Hint {
        let declared = self.defined.iter().find(|it| it.1.name == name).map(|it| &it.0);
        let others = self.defined.iter().filter(|it| is_code(&it.1) && it.1.name != "main");
        let is_alike = |it: &&str| {
            let plain = |name: &str| name.to_lowercase().replace('_', "");
            strsim::damerau_levenshtein(&plain(it), &plain(name)) <= name.len() / 5
        };
        let advice = did_you_mean(name, others.map(|it| &*it.1.name).filter(is_alike));
        let text = match (declared, advice.strip_prefix("; did you mean ")) {
            (Some(at), _) => {
                format!("`{name}` is missing: {at} declares it, but no file defines it.")
            }
            (_, Some(other)) => format!("`{name}` is missing. Did you name it {other}"),
            _ => format!("`{name}` is missing: none of your files defines it."),
        };
        let (location, topic) = (declared.cloned(), Some(name.into()));
        Hint { location, topic, ..Hint::new(HintKind::MissingFunction, text) }
    }

    /// Where the function is that the first of these `lines` to name one calls.
    pub fn tested<'l>(&self, mut lines: impl Iterator<Item = &'l str>) -> Option<Hint> {
        let name = lines.find_map(|line| self.first_named(line))?;
        let (at, _) = self
            .defined
            .iter()
            .find(|it| it.1.name == name && it.1.kind == DefinitionKind::Function)?;
        let text = format!("The test calls `{name}`, which is at {at}.");
        Some(Hint { location: Some(at.clone()), ..Hint::new(HintKind::TestedFunction, text) })
    }

    fn has_body(&self, name: &str) -> bool {
        self.defined.iter().any(|(_, it)| it.name == name && it.kind != DefinitionKind::Prototype)
    }

    /// A function goes before a class, as in `Account.deposit`.
    fn first_named<'t>(&self, text: &'t str) -> Option<&'t str> {
        let is_kind = |word: &str, kind| {
            self.defined.iter().any(|(_, it)| it.name == word && it.kind == kind)
        };
        let is_type = |word: &&str| is_kind(word, DefinitionKind::Type);
        let is_function = |word: &&str| is_kind(word, DefinitionKind::Function) && *word != "main";
        words_in(text).filter(is_function).min_by_key(is_type).or(words_in(text).find(is_type))
    }
}

/// As Python says that a function takes other arguments.
fn is_about_a_signature(message: &str) -> bool {
    let words = ["takes ", "missing ", "got an unexpected", "got multiple"];
    message.starts_with("TypeError")
        && message.contains(" argument")
        && words.iter().any(|it| message.contains(it))
}

fn is_code(definition: &Definition) -> bool {
    matches!(definition.kind, DefinitionKind::Function | DefinitionKind::Type)
}

/// For a Python call that printed the expected value, and then had the value `None`.
pub fn prints_result(expected: &[u8], actual: &[u8]) -> Option<Hint> {
    let is_quote = |it: &u8| matches!(it, b'\'' | b'"');
    let bare =
        |text: &[u8]| Vec::from_iter(text.trim_ascii().iter().copied().filter(|it| !is_quote(it)));
    let printed = actual.trim_ascii_end().strip_suffix(b"\nNone")?;
    let text =
        "Your function prints the right value, but returns None. Use `return` instead of `print`.";
    (bare(printed) == bare(expected)).then(|| Hint::new(HintKind::PrintsResult, text))
}

/// For a Python call that only asks for a value, and had the right one after printing more.
pub fn prints_besides(call: &str, expected: &[u8], actual: &[u8]) -> Option<Hint> {
    let value = expected.trim_ascii_end();
    let printed = actual.trim_ascii_end().strip_suffix(value)?;
    let asks_for_value = !call.contains("print") && !value.is_empty() && !value.contains(&b'\n');
    let text = "The value is right, but your code also prints, and that counts as output. \
                Remove the `print`, or add `file=sys.stderr` to it.";
    (asks_for_value && printed.ends_with(b"\n")).then(|| Hint::new(HintKind::ExtraOutput, text))
}
