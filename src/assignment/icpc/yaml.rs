//! YAML with the line of each value, so that an error can name it.

use crate::assignment::{bounds::Bounds, files::read_text};
use crate::model::{Error, Result, did_you_mean};
use std::{collections::HashMap, fmt::Display, path::Path, sync::Arc};
use yaml_rust2::{
    parser::{Event, Parser},
    scanner::TScalarStyle,
};

const MAX_DEPTH: usize = 32;

/// Cheap to copy, so an alias never multiplies what it stands for.
#[derive(Debug, Clone)]
pub struct Yaml {
    file: Arc<Path>,
    line: usize,
    value: Arc<Value>,
}

#[derive(Debug)]
enum Value {
    Null,
    Text(String),
    List(Vec<Yaml>),
    Map(Vec<(Yaml, Yaml)>),
}

impl Yaml {
    /// A map; an empty one if the file is absent. `rewrite` sees the text first.
    pub fn read(path: &Path, rewrite: impl Fn(String) -> String) -> Result<Self> {
        let text =
            if path.symlink_metadata().is_ok() { rewrite(read_text(path)?) } else { "".into() };
        let mut reader = Reader {
            parser: Parser::new_from_str(&text),
            file: path.into(),
            anchors: HashMap::new(),
        };
        let empty = || Self { file: path.into(), line: 1, value: Arc::new(Value::Null) };
        let document = reader.next(0)?.unwrap_or_else(empty);
        document.entries()?;
        Ok(document)
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::at_line(&self.file, self.line, cause)
    }

    pub fn unsupported(&self, feature: impl Display) -> Error {
        self.error(format!("casemark does not support {feature}, and would misjudge this problem"))
    }

    /// `None` for a key that is absent or has no value.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let entries = self.entries().ok()?;
        let (_, value) = entries.iter().rfind(|(name, _)| name.text().is_ok_and(|n| n == key))?;
        (!matches!(*value.value, Value::Null)).then_some(value)
    }

    pub fn is_map(&self) -> bool {
        matches!(*self.value, Value::Map(_))
    }

    pub fn entries(&self) -> Result<&[(Self, Self)]> {
        match &*self.value {
            Value::Map(entries) => Ok(entries),
            Value::Null => Ok(&[]),
            _ => Err(self.error("expected lines of the form `key: value`")),
        }
    }

    pub fn text(&self) -> Result<&str> {
        match &*self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.error("expected a single value")),
        }
    }

    /// A list's items, or the words of a string.
    pub fn words(&self) -> Result<Vec<String>> {
        match &*self.value {
            Value::List(items) => items.iter().map(|item| item.text().map(Into::into)).collect(),
            _ => Ok(self.text()?.split_whitespace().map(Into::into).collect()),
        }
    }

    pub fn words_at(&self, key: &str) -> Result<Vec<String>> {
        self.get(key).map_or(Ok(Vec::new()), Self::words)
    }

    pub fn number(&self, bounds: Bounds) -> Result<f64> {
        let text = self.text()?;
        let number = text.parse().map_err(|_| format!("expected {bounds}, not `{text}`"));
        number.and_then(|number| bounds.check(number)).map_err(|cause| self.error(cause))
    }

    pub fn number_at(&self, key: &str, bounds: Bounds) -> Result<Option<f64>> {
        self.get(key).map(|value| value.number(bounds)).transpose()
    }

    pub fn flag(&self) -> Result<bool> {
        match self.text()?.to_lowercase().as_str() {
            "true" | "yes" | "on" => Ok(true),
            "false" | "no" | "off" => Ok(false),
            other => Err(self.error(format!("expected true or false, not `{other}`"))),
        }
    }

    /// An error for each key that is not `known`, and whether it looks like a typo.
    pub fn unknown_keys(&self, known: &[&str]) -> Result<Vec<(Error, bool)>> {
        let mut unknown = Vec::new();
        for (key, _) in self.entries()? {
            let name = key.text()?;
            if !known.contains(&name) {
                let advice = did_you_mean(name, known.iter().copied());
                let typo = known.iter().any(|known| strsim::osa_distance(known, name) <= 2);
                unknown.push((key.error(format!("unknown key `{name}`{advice}")), typo));
            }
        }
        Ok(unknown)
    }

    pub fn only_keys(&self, known: &[&str]) -> Result<()> {
        self.unknown_keys(known)?.into_iter().next().map_or(Ok(()), |(error, _)| Err(error))
    }
}

struct Reader<'a> {
    parser: Parser<std::str::Chars<'a>>,
    file: Arc<Path>,
    anchors: HashMap<usize, Yaml>,
}

impl Reader<'_> {
    /// `None` at the end of a list, a map or the file.
    fn next(&mut self, depth: usize) -> Result<Option<Yaml>> {
        let (event, mark) = (self.parser.next_token())
            .map_err(|error| Error::at_line(&self.file, error.marker().line(), error.info()))?;
        if depth > MAX_DEPTH {
            let cause = format!("is nested more than {MAX_DEPTH} deep");
            return Err(Error::at_line(&self.file, mark.line(), cause));
        }
        let (value, anchor) = match event {
            Event::StreamStart | Event::DocumentStart => return self.next(depth),
            Event::Alias(anchor) => {
                let circular = || Error::at_line(&self.file, mark.line(), "an alias holds itself");
                return self.anchors.get(&anchor).cloned().map(Some).ok_or_else(circular);
            }
            Event::Scalar(text, style, anchor, _) => {
                let null = style == TScalarStyle::Plain && matches!(&*text, "" | "~" | "null");
                (if null { Value::Null } else { Value::Text(text) }, anchor)
            }
            Event::SequenceStart(anchor, _) => (Value::List(self.items(depth + 1)?), anchor),
            Event::MappingStart(anchor, _) => {
                let items = self.items(depth + 1)?;
                let entries = items.as_chunks().0.iter().cloned().map(<(Yaml, Yaml)>::from);
                (Value::Map(entries.collect()), anchor)
            }
            _ => return Ok(None),
        };
        let node = Yaml { file: self.file.clone(), line: mark.line(), value: Arc::new(value) };
        self.anchors.insert(anchor, node.clone());
        Ok(Some(node))
    }

    fn items(&mut self, depth: usize) -> Result<Vec<Yaml>> {
        std::iter::from_fn(|| self.next(depth).transpose()).collect()
    }
}
