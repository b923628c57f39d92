//! The arguments of the default output validator.

use crate::assignment::bounds::AMOUNT;
use crate::model::{CompareMode, Comparison, Tolerance, did_you_mean};

const FLAGS: [&str; 5] = [
    "case_sensitive",
    "space_change_sensitive",
    "float_tolerance",
    "float_absolute_tolerance",
    "float_relative_tolerance",
];

/// The legacy format lets a later tolerance replace an earlier one; `strict` does not.
pub fn comparison(words: &[String], strict: bool) -> Result<Comparison, String> {
    let (mut ignore_case, mut space_change_sensitive) = (true, false);
    let mut bounds = Tolerance { absolute: None, relative: None, in_punctuation: false };
    let mut words = words.iter().map(String::as_str);
    while let Some(flag) = words.next() {
        let targets = match flag {
            "case_sensitive" => {
                ignore_case = false;
                continue;
            }
            "space_change_sensitive" => {
                space_change_sensitive = true;
                continue;
            }
            "float_tolerance" => vec![&mut bounds.absolute, &mut bounds.relative],
            "float_absolute_tolerance" => vec![&mut bounds.absolute],
            "float_relative_tolerance" => vec![&mut bounds.relative],
            _ => {
                let advice = did_you_mean(flag, FLAGS);
                return Err(format!("the default validator has no flag `{flag}`{advice}"));
            }
        };
        let number = words.next().and_then(|word| AMOUNT.check(word.parse().ok()?).ok());
        let number = number.ok_or_else(|| format!("`{flag}` must be followed by {AMOUNT}"))?;
        for target in targets {
            if target.replace(number).is_some() && strict {
                return Err(format!("`{flag}` sets a tolerance that is set already"));
            }
        }
    }
    Ok(Comparison {
        mode: CompareMode::Icpc { space_change_sensitive },
        tolerance: bounds.absolute.or(bounds.relative).map(|_| bounds),
        ignore_case,
    })
}
