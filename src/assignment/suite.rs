//! An assignment's cases, and a choice among them.

use super::{case::Case, pattern::Pattern, scoring::Scoring};
use crate::model::{Error, Points, Result, did_you_mean};
use std::{collections::HashSet, sync::Arc};

/// The cases in their order, with the rules for their points.
#[derive(Debug, Clone)]
pub struct Suite {
    /// Every item: the cases, the unit tests, the rules, and then the hand marks.
    pub cases: Vec<Case>,
    pub scoring: Scoring,
    pub warnings: Vec<String>,
    /// Of a selection, the other cases that take any prompt. Their answers are no prompts here either.
    pub left_out: Vec<Case>,
    /// The points of the hand marks that [`Suite::without_marks`] took out.
    pub marked_by_hand: Option<Points>,
    /// Of a selection with rules or marks, what it was selected from. They rest on cases of that.
    whole: Option<Arc<Suite>>,
}

impl Suite {
    pub(super) fn new(cases: Vec<Case>, scoring: Scoring, warnings: Vec<String>) -> Self {
        Self { cases, scoring, warnings, left_out: Vec::new(), marked_by_hand: None, whole: None }
    }

    /// Its cases and unit tests alone.
    pub fn runs(&self) -> Self {
        self.only_where(|case| case.demand.is_none())
    }

    /// Its cases and unit tests, and any others that its rules and marks rest on.
    pub fn runs_needed(&self) -> Self {
        let needed = self.cases.iter().flat_map(|case| match &case.demand {
            Some(demand) => &demand.rests_on[..],
            None => std::slice::from_ref(&case.name),
        });
        let needed: HashSet<_> = needed.collect();
        self.whole.as_deref().unwrap_or(self).only_where(|case| needed.contains(&case.name))
    }

    /// What can be scored without a person.
    pub fn without_marks(self) -> Result<Self> {
        if !self.cases.iter().any(Case::is_mark) {
            return Ok(self);
        }
        let marked_by_hand = Some(self.cases.iter().flat_map(Case::highest_mark).sum());
        match self.only_where(|case| !case.is_mark()) {
            rest if rest.cases.is_empty() => Err(Error::Invalid(format!(
                "`{}` is marked by hand, so there is nothing to run; choose other cases",
                self.cases[0].group
            ))),
            rest => Ok(Self { marked_by_hand, ..rest }),
        }
    }

    pub fn only_where(&self, is_kept: impl Fn(&Case) -> bool) -> Self {
        self.only(&self.cases.iter().map(is_kept).collect::<Vec<_>>())
    }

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
        let others =
            self.cases.iter().zip(keep).filter(|(case, kept)| case.rules.any_prompts && !**kept);
        let has_demands = kept.clone().any(|(case, _)| case.demand.is_some());
        Self {
            whole: has_demands.then(|| self.whole.clone().unwrap_or_else(|| self.clone().into())),
            marked_by_hand: self.marked_by_hand.clone(),
            left_out: others.map(|(case, _)| case).chain(&self.left_out).cloned().collect(),
            cases: kept.map(|(case, _)| case.clone()).collect(),
            scoring: self.scoring.only(keep),
            warnings: self.warnings.clone(),
        }
    }

    /// The cases that casemark.toml gives this `program`, or all if it gives it to none.
    pub fn of_part(&self, program: &Option<String>) -> Self {
        let is_own = |case: &Case| case.stated_program == *program;
        let takes_all = program.is_none() || !self.cases.iter().any(is_own);
        self.only_where(|case| case.demand.is_none() && (takes_all || is_own(case)))
    }

    /// The `program` of each part, in the order of their first cases.
    pub fn parts(&self) -> Vec<&Option<String>> {
        let mut parts = Vec::new();
        for program in self.cases.iter().map(|case| &case.rules.program) {
            parts.extend((!parts.contains(&program)).then_some(program));
        }
        parts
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
