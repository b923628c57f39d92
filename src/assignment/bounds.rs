//! The numbers that a setting may take, wherever it is stated.

use serde::{Deserialize, Deserializer, de};
use std::{
    fmt::{self, Display},
    time::Duration,
};

/// The numbers that a kind of setting may take.
#[derive(Clone, Copy)]
pub struct Bounds {
    what: &'static str,
    least: f64,
    most: f64,
}

pub const SECONDS: Bounds = Bounds { what: "a number of seconds", least: 0.001, most: 86_400.0 };
pub const MEBIBYTES: Bounds = Bounds { what: "a number of MiB", least: 0.001, most: 1_048_576.0 };
pub const AMOUNT: Bounds = Bounds { what: "a number", least: 0.0, most: 1e9 };
pub const FACTOR: Bounds = Bounds { what: "a factor", least: 0.01, most: 1000.0 };
pub const TIME_FACTOR: Bounds = Bounds { most: 100.0, ..FACTOR };

impl Bounds {
    pub fn check(self, value: f64) -> Result<f64, String> {
        if (self.least..=self.most).contains(&value) {
            // Adding zero turns -0 into 0.
            Ok(value + 0.0)
        } else {
            Err(format!("expected {self}, not {value:?}"))
        }
    }
}

impl Display for Bounds {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} from {} to {}", self.what, self.least, self.most)
    }
}

impl de::Visitor<'_> for Bounds {
    type Value = f64;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{self}, without quotes or a unit")
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<f64, E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<f64, E> {
        self.check(value).map_err(E::custom)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Seconds(pub Duration);

/// In bytes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mebibytes(pub u64);

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Amount(pub f64);

pub fn mebibytes(count: f64) -> u64 {
    (count * crate::model::MIB as f64) as u64
}

impl<'de> Deserialize<'de> for Seconds {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_f64(SECONDS).map(Duration::from_secs_f64).map(Self)
    }
}

impl<'de> Deserialize<'de> for Mebibytes {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_f64(MEBIBYTES).map(mebibytes).map(Self)
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_f64(AMOUNT).map(Self)
    }
}
