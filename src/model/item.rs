//! An item is a leaf of a grade: the smallest thing that earns points.

use super::{failure::Failure, hint::Hint, points::Points, text::Excerpt, verdict::Verdict};
use serde::{Deserialize, Serialize, Serializer};
use std::sync::Arc;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    /// One run of the program, judged by what it printed.
    #[default]
    Case,
    /// One test of a framework, which judges it.
    UnitTest,
    /// A demand on the source, or that some cases leak no memory.
    Rule,
    /// One criterion of a rubric, which a person judges.
    Mark,
}

impl ItemKind {
    /// Whether it is judged by one run of the submission.
    pub fn is_run(self) -> bool {
        matches!(self, Self::Case | Self::UnitTest)
    }
}

/// What holds of an item for every submission.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ItemInfo {
    pub name: Arc<str>,
    #[serde(default)]
    pub kind: ItemKind,
    pub group: String,
    pub secret: bool,
    /// It is a rule whose verdict tells how some secret cases went.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub follows_secret: bool,
    #[serde(default)]
    pub max_points: ItemPoints,
    /// The start of the input; kept only for a case that somebody failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<Excerpt>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    /// The start of its `X.run`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub script: Option<Excerpt>,
    /// The start of its `X.call`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<Excerpt>,
    /// It calls the submission's functions, and does not start its program.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub calls_functions: bool,
    /// The glob that picks its program from a submission.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    /// The author's advice to whoever fails this case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
}

/// How one submission did on one item.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ItemResult {
    pub name: Arc<str>,
    #[serde(default)]
    pub kind: ItemKind,
    pub verdict: Verdict,
    /// What it adds to its group's score. A student's view has none for a secret item.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<ItemPoints>,
    #[serde(default)]
    pub max_points: ItemPoints,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
    /// The share of the case's points, where a checker gave only a part.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partial: Option<f64>,
    /// The same without rounding, until the score is made. It is rare, and so boxed.
    #[serde(skip)]
    pub exact_partial: Option<Box<Points>>,
    /// It is skipped because it did not end within the short limit that follows `max_timeouts`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut_short: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<Hint>,
    /// Shared between students who fail alike.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Arc<Failure>>,
}

impl ItemResult {
    pub fn skipped(info: &ItemInfo) -> Self {
        Self {
            name: info.name.clone(),
            kind: info.kind,
            verdict: Verdict::Skipped,
            points: Some(ItemPoints(0.0)),
            max_points: info.max_points,
            ..Self::default()
        }
    }

    /// The verdict's words, fitted to the kind of item.
    pub fn verdict_words(&self) -> &'static str {
        match (self.kind, self.verdict) {
            (ItemKind::Rule, Verdict::WrongAnswer) => "breaks the rule",
            (ItemKind::Mark, Verdict::WrongAnswer) => "less than the full mark",
            (ItemKind::Mark, Verdict::Skipped) => "not marked yet",
            _ if self.cut_short => "skipped: not done within the short limit after the time-outs",
            (_, verdict) => verdict.words(),
        }
    }

    /// From 0 to 1: how much of the item was right, whatever its group then makes of that.
    pub fn share(&self) -> f64 {
        self.partial.unwrap_or(f64::from(self.verdict == Verdict::Passed))
    }
}

/// An item's part of its group's points. It is not rounded, so that 300 items still add up to their
/// group. Scores are exact [`Points`], and are never summed from these.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
pub struct ItemPoints(pub f64);

impl Serialize for ItemPoints {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.fract() == 0.0 {
            true => serializer.serialize_i64(self.0 as i64),
            false => serializer.serialize_f64(self.0),
        }
    }
}

/// Shares a group's `score` among its `members`, which are indices into `items`. It goes to what
/// was right, in proportion and up to each item's maximum. What is left, as when an ICPC group
/// takes the best of its cases, goes to the others.
pub fn share_out(score: &Points, members: &[usize], items: &mut [ItemResult]) {
    let sum = |part: fn(&ItemResult) -> f64| -> f64 {
        members.iter().map(|&at| items[at].max_points.0 * part(&items[at])).sum()
    };
    let (score, right, wrong) =
        (score.to_f64(), sum(ItemResult::share), sum(|it| 1.0 - it.share()));
    // Adding up in floating point must not turn a whole item's 2 points into 1.9999999999999998.
    let is_all_that_was_right = (score - right).abs() <= score * 1e-9;
    let (for_right, for_wrong) = if is_all_that_was_right {
        (1.0, 0.0)
    } else if score < right {
        (score / right, 0.0)
    } else {
        (1.0, if wrong > 0.0 { (score - right) / wrong } else { 0.0 })
    };
    for &at in members {
        let item = &mut items[at];
        let share = item.share();
        let earned = share * for_right + (1.0 - share) * for_wrong;
        item.points = Some(ItemPoints(item.max_points.0 * earned));
    }
}
