//! The rules for the points as a shard stores them, so that `merge` can add hand marks.
//!
//! Only `casemark.toml` can state a rubric, so its plain rows are all that is needed.

use super::scoring::{Group, Reports, Requirement, Scoring, Stake};
use crate::model::Points;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoredScoring {
    /// What each item is worth, as a fraction.
    #[serde(rename = "stakes")]
    stakes: Vec<String>,
    #[serde(rename = "rows")]
    rows: Vec<Row>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Row {
    #[serde(rename = "name")]
    name: String,
    #[serde(rename = "items")]
    items: Vec<usize>,
    #[serde(rename = "all_or_nothing")]
    all_or_nothing: bool,
    /// Each a name, and its items.
    #[serde(rename = "requires")]
    requires: Vec<(String, Vec<usize>)>,
}

impl StoredScoring {
    pub fn of(scoring: &Scoring) -> Self {
        let row = |group: &Group| Row {
            name: group.name.clone(),
            items: group.cases(),
            all_or_nothing: group.all_or_nothing,
            requires: group.requires.iter().map(|it| (it.name.clone(), it.cases.clone())).collect(),
        };
        Self {
            stakes: scoring.stakes.iter().map(|it| it.points.fraction()).collect(),
            rows: scoring.root.rows().into_iter().map(row).collect(),
        }
    }

    /// `None` unless it is whole, and for this many `items`.
    pub fn restore(&self, items: usize) -> Option<Scoring> {
        let stake = |text: &String| {
            Some(Stake::new(Points::from_fraction(text)?, Reports::OutOf(Points::one())))
        };
        let group = |row: &Row| {
            let mut named = row.items.iter().chain(row.requires.iter().flat_map(|it| &it.1));
            let requires = row.requires.iter().cloned();
            named.all(|&item| item < items).then(|| Group {
                all_or_nothing: row.all_or_nothing,
                requires: requires.map(|(name, cases)| Requirement { name, cases }).collect(),
                ..Group::row(&row.name, row.items.iter().copied())
            })
        };
        let stakes: Vec<_> = self.stakes.iter().map(stake).collect::<Option<_>>()?;
        let root = Group::of_groups(self.rows.iter().map(group).collect::<Option<_>>()?);
        (stakes.len() == items).then_some(Scoring { stakes, root })
    }
}
