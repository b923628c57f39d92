//! The criteria that are marked by hand, which are the columns of a sheet.

use crate::assignment::Suite;
use crate::model::{ItemKind, Points, Results};
use std::sync::Arc;

/// Empty for an assignment without hand marks.
pub struct Rubric(pub Vec<Criterion>);

pub struct Criterion {
    /// Its place among the items.
    pub item: usize,
    pub name: Arc<str>,
    pub most: Points,
}

impl Rubric {
    pub fn of_suite(suite: &Suite) -> Self {
        let criteria = suite.cases.iter().enumerate().filter_map(|(item, case)| {
            Some(Criterion { item, name: case.name.clone(), most: case.highest_mark()?.clone() })
        });
        Self(criteria.collect())
    }

    pub fn of_results(results: &Results) -> Self {
        let marks = results.cases.iter().enumerate().filter(|(_, it)| it.kind == ItemKind::Mark);
        let criteria = marks.filter_map(|(item, it)| {
            Some(Criterion {
                item,
                name: it.name.clone(),
                most: Points::from_decimal(it.max_points.0)?,
            })
        });
        Self(criteria.collect())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|it| &*it.name)
    }
}
