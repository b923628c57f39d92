//! Exact arithmetic on points, rounded once, when they are shown.

use num_rational::BigRational;
use num_traits::{One, ToPrimitive, Zero};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error as _};
use std::{fmt, iter::Sum, ops};

/// An exact fraction. It is shown and serialised rounded to two decimals.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Points(BigRational);

impl Points {
    pub fn zero() -> Self {
        Self(BigRational::zero())
    }

    pub fn one() -> Self {
        Self(BigRational::one())
    }

    pub fn whole(count: usize) -> Self {
        Self(BigRational::from_integer(count.into()))
    }

    /// The decimal that `value` prints as, so that 0.1 is one tenth. `None` unless finite.
    pub fn from_decimal(value: f64) -> Option<Self> {
        let text = value.to_string();
        let (whole, decimals) = text.split_once('.').unwrap_or((&text, ""));
        Self::from_fraction(&format!("{whole}{decimals}/1{}", "0".repeat(decimals.len())))
    }

    /// Reads what [`Points::fraction`] writes.
    pub fn from_fraction(text: &str) -> Option<Self> {
        text.parse().ok().map(Self)
    }

    /// The exact value, as `175/2`.
    pub fn fraction(&self) -> String {
        self.0.to_string()
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    /// To two decimals, halves away from zero.
    pub fn rounded(&self) -> Self {
        let hundred = Self::whole(100).0;
        Self((&self.0 * &hundred).round() / hundred)
    }

    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().unwrap_or(f64::MAX)
    }
}

impl ops::Add for &Points {
    type Output = Points;
    fn add(self, other: Self) -> Points {
        Points(&self.0 + &other.0)
    }
}

impl ops::Sub for &Points {
    type Output = Points;
    fn sub(self, other: Self) -> Points {
        Points(&self.0 - &other.0)
    }
}

impl ops::Mul for &Points {
    type Output = Points;
    fn mul(self, other: Self) -> Points {
        Points(&self.0 * &other.0)
    }
}

/// A share of nothing is nothing: dividing by zero gives zero.
impl ops::Div for &Points {
    type Output = Points;
    fn div(self, other: Self) -> Points {
        if other.is_zero() { Points::zero() } else { Points(&self.0 / &other.0) }
    }
}

impl<'a> Sum<&'a Points> for Points {
    fn sum<I: Iterator<Item = &'a Points>>(points: I) -> Self {
        points.fold(Self::zero(), |total, next| &total + next)
    }
}

impl fmt::Display for Points {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.rounded().to_f64().fmt(formatter)
    }
}

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rounded = self.rounded();
        match rounded.0.to_i64().filter(|_| rounded.0.is_integer()) {
            Some(whole) => serializer.serialize_i64(whole),
            None => serializer.serialize_f64(rounded.to_f64()),
        }
    }
}

impl<'de> Deserialize<'de> for Points {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_decimal(f64::deserialize(deserializer)?)
            .ok_or_else(|| D::Error::custom("points must be a finite number"))
    }
}

#[cfg(test)]
mod tests {
    use super::Points;

    #[test]
    fn thirds_add_up_exactly_and_round_once() {
        let third = &Points::whole(100) / &Points::whole(3);
        assert_eq!(third.to_string(), "33.33");
        assert_eq!((&third + &third).to_string(), "66.67");
        assert_eq!([&third; 3].into_iter().sum::<Points>(), Points::whole(100));
    }

    #[test]
    fn a_decimal_is_what_it_prints_as() {
        assert_eq!(Points::from_decimal(0.1).unwrap().fraction(), "1/10");
        assert_eq!(Points::from_decimal(1.005).unwrap().to_string(), "1.01");
        assert_eq!(Points::from_decimal(f64::NAN), None);
    }
}
