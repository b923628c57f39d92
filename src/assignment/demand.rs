//! What an item asks that is no run of its own: a rule, or a hand mark.

use crate::language::Usage;
use crate::model::Points;
use std::{collections::BTreeSet, sync::Arc};

#[derive(Debug, Clone)]
pub struct ItemDemand {
    pub kind: DemandKind,
    /// The cases that must be run to judge it. For `leak_free` those that it names; otherwise one
    /// for each program that it is about, which shows whether that builds.
    pub rests_on: Vec<Arc<str>>,
}

#[derive(Debug, Clone)]
pub enum DemandKind {
    MustNotUse(SourceRule),
    MustUse(SourceRule),
    LeakFree,
    /// With the highest mark.
    Mark(Points),
}

#[derive(Debug, Clone)]
pub struct SourceRule {
    pub usages: Vec<Usage>,
    /// The names in the assignment's calls and unit tests, from which a student's functions are reached.
    pub called: Arc<BTreeSet<String>>,
}
