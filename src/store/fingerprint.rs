//! The hashes that are stored: the keys of builds and runs, and what a grading was made against.
//!
//! How a value is spelled here is part of the grading folder's format. The names are written out,
//! so renaming a Rust field changes no hash. Spell a new setting only where it is not its default;
//! then all that users have stored stays valid.

use crate::files::Files;
use crate::model::{CompareMode, Comparison, Limits, Points, Tolerance};
use blake3::{Hash, Hasher};
use std::{
    collections::BTreeMap,
    ffi::OsStr,
    path::{Path, PathBuf},
    time::Duration,
};

pub trait Fingerprint {
    fn spelled(&self) -> String;
}

/// `Name { a: 1, b: 2 }`.
pub fn record(name: &str, fields: &[(&str, &dyn Fingerprint)]) -> String {
    let fields = fields.iter().map(|(key, value)| format!("{key}: {}", value.spelled()));
    format!("{name} {{ {} }}", joined(fields))
}

/// `Name(1, 2)`; without a name, `(1, 2)`.
pub fn tuple(name: &str, parts: &[&dyn Fingerprint]) -> String {
    format!("{name}({})", joined(parts.iter().map(|part| part.spelled())))
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

#[derive(Default)]
pub struct Digest(Hasher);

impl Digest {
    pub fn value(&mut self, value: impl Fingerprint) -> &mut Self {
        self.bytes(value.spelled() + "\n")
    }

    /// For bytes whose length is fixed, or that come last.
    pub fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.0.update(bytes.as_ref());
        self
    }

    /// With lengths and an end mark, so that no two lists hash alike.
    pub fn list(&mut self, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> &mut Self {
        for part in parts {
            self.bytes((part.as_ref().len() as u64).to_le_bytes()).bytes(part);
        }
        self.bytes(u64::MAX.to_le_bytes())
    }

    pub fn files(&mut self, files: &Files) -> &mut Self {
        for (name, file) in &files.by_name {
            self.list([name.as_bytes(), &[file.executable.into()], &file.bytes]);
        }
        self.list(&files.folders)
    }

    pub fn finish(&self) -> Hash {
        self.0.finalize()
    }
}

/// These have no fields, so the standard library's spelling serves. The tests of the released
/// files would show if it changed.
macro_rules! spelled_as_a_literal {
    ($($type:ty),*) => {$(
        impl Fingerprint for $type {
            fn spelled(&self) -> String {
                format!("{self:?}")
            }
        }
    )*};
}

spelled_as_a_literal!(bool, i32, i64, u64, usize, f64, str, String, OsStr, Path, PathBuf, Duration);

impl<T: Fingerprint + ?Sized> Fingerprint for &T {
    fn spelled(&self) -> String {
        T::spelled(self)
    }
}

impl<T: Fingerprint> Fingerprint for Option<T> {
    fn spelled(&self) -> String {
        self.as_ref().map_or("None".into(), |value| tuple("Some", &[value]))
    }
}

impl<T: Fingerprint> Fingerprint for Vec<T> {
    fn spelled(&self) -> String {
        format!("[{}]", joined(self.iter().map(T::spelled)))
    }
}

impl<T: Fingerprint> Fingerprint for BTreeMap<String, T> {
    fn spelled(&self) -> String {
        let entries = self.iter().map(|(key, it)| format!("{}: {}", key.spelled(), it.spelled()));
        format!("{{{}}}", joined(entries))
    }
}

impl<A: Fingerprint, B: Fingerprint> Fingerprint for (A, B) {
    fn spelled(&self) -> String {
        tuple("", &[&self.0, &self.1])
    }
}

impl<A: Fingerprint, B: Fingerprint, C: Fingerprint> Fingerprint for (A, B, C) {
    fn spelled(&self) -> String {
        tuple("", &[&self.0, &self.1, &self.2])
    }
}

impl Fingerprint for Hash {
    fn spelled(&self) -> String {
        format!("Hash(\"{self}\")")
    }
}

impl Fingerprint for Points {
    fn spelled(&self) -> String {
        let fraction = self.fraction();
        let (above, below) = fraction.split_once('/').unwrap_or((&fraction, "1"));
        format!("Points(Ratio {{ numer: {above}, denom: {below} }})")
    }
}

impl Fingerprint for Limits {
    fn spelled(&self) -> String {
        let Self { cpu, memory_bytes, output_bytes, early_cutoff: _ } = self;
        record(
            "Limits",
            &[("cpu", cpu), ("memory_bytes", memory_bytes), ("output_bytes", output_bytes)],
        )
    }
}

impl Fingerprint for Comparison {
    fn spelled(&self) -> String {
        let Self { mode, tolerance, ignore_case } = self;
        record(
            "Comparison",
            &[("mode", mode), ("tolerance", tolerance), ("ignore_case", ignore_case)],
        )
    }
}

impl Fingerprint for CompareMode {
    fn spelled(&self) -> String {
        match self {
            Self::Exact => "Exact".into(),
            Self::Lines => "Lines".into(),
            Self::Tokens => "Tokens".into(),
            Self::Icpc { space_change_sensitive } => {
                record("Icpc", &[("space_change_sensitive", space_change_sensitive)])
            }
            Self::Numbers | Self::Contains | Self::Regex | Self::Unjudged => self.name().into(),
        }
    }
}

impl Fingerprint for Tolerance {
    fn spelled(&self) -> String {
        let Self { absolute, relative, in_punctuation } = self;
        let name = if *in_punctuation { "ToleranceInPunctuation" } else { "Tolerance" };
        record(name, &[("absolute", absolute), ("relative", relative)])
    }
}
