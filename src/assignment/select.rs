//! Picks cases by name, folder or pattern.

use super::{Case, Suite};
use crate::model::{Error, Result, did_you_mean};
use wildmatch::WildMatch;

/// A case's name, a folder or a glob.
pub struct Pattern {
    text: String,
    glob: Option<WildMatch>,
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        let text = Self::tidy(text);
        Self { glob: text.contains(['*', '?']).then(|| WildMatch::new(&text)), text }
    }

    pub fn tidy(text: &str) -> String {
        text.replace('\\', "/").trim_start_matches("./").trim_end_matches('/').to_owned()
    }

    pub fn covers(&self, case: &Case) -> bool {
        let inside = |path: &str| {
            path.strip_prefix(&self.text)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        inside(&case.name)
            || inside(&case.group)
            || self.glob.as_ref().is_some_and(|glob| glob.matches(&case.name))
    }
}

impl Suite {
    /// The cases that any pattern picks, worth their share of the points. No pattern picks all.
    pub fn select(&self, patterns: &[String]) -> Result<Self> {
        let mut keep = vec![patterns.is_empty(); self.cases.len()];
        for pattern in patterns {
            self.picked_by(pattern)?.into_iter().for_each(|case| keep[case] = true);
        }
        Ok(self.only(&keep))
    }

    /// The cases whose place in `keep` is true, worth their share of the points.
    pub fn only(&self, keep: &[bool]) -> Self {
        let kept = self.cases.iter().zip(keep).filter(|(_, kept)| **kept);
        Self {
            cases: kept.map(|(case, _)| case.clone()).collect(),
            scoring: self.scoring.only(keep),
            warnings: self.warnings.clone(),
        }
    }

    fn picked_by(&self, typed: &str) -> Result<Vec<usize>> {
        let pattern = Pattern::new(typed);
        let lower = pattern.text.to_lowercase();
        let last_part = |case: &Case| {
            let name = case.name.rsplit('/').next().unwrap_or_default();
            pattern.glob.as_ref().is_some_and(|glob| glob.matches(name))
        };
        let readings: [&dyn Fn(&Case) -> bool; 5] = [
            &|case| *case.name == *typed,
            &|case| pattern.covers(case),
            &last_part,
            &|case| !lower.is_empty() && case.input.ends_with(&pattern.text),
            &|case| !lower.is_empty() && case.name.to_lowercase().contains(&lower),
        ];
        let picked = |picks: &dyn Fn(&Case) -> bool| -> Vec<usize> {
            (0..self.cases.len()).filter(|&case| picks(&self.cases[case])).collect()
        };
        readings.into_iter().map(picked).find(|cases| !cases.is_empty()).ok_or_else(|| {
            let names = self.cases.iter().flat_map(|case| [&*case.name, &case.group]);
            let mut advice = did_you_mean(typed, names);
            if let (true, Some(first)) = (advice.is_empty(), self.cases.first()) {
                advice = format!("; cases have names such as `{}`", first.name);
            }
            Error::Invalid(format!("no case matches `{typed}`{advice}"))
        })
    }
}
