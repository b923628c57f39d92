//! From what each case earned to a score, in exact arithmetic.

use crate::model::{GroupInfo, GroupScore, ItemResult, Points, Verdict};

#[derive(Debug, Clone)]
pub struct Scoring {
    /// One for each case of the suite, in its order.
    pub(super) stakes: Vec<Stake>,
    pub(super) root: Group,
}

/// What one case earned, before the rules of its group.
#[derive(Debug, Clone, PartialEq)]
pub enum Credit {
    Nothing,
    Full,
    /// A part of the case's points, from 0 to 1.
    Share(Points),
    /// The number that a checker reported; the assignment knows its scale.
    Reported(Points),
}

impl From<&ItemResult> for Credit {
    fn from(result: &ItemResult) -> Self {
        match &result.exact_partial {
            Some(share) => Self::Share((**share).clone()),
            None if result.verdict == Verdict::Passed => Self::Full,
            None => Self::Nothing,
        }
    }
}

/// What one case is worth.
#[derive(Debug, Clone)]
pub struct Stake {
    pub points: Points,
    pub on_failure: Points,
    pub reports: Reports,
}

/// What a checker's score means for a case.
#[derive(Debug, Clone)]
pub enum Reports {
    OutOf(Points),
    /// The same, where an accept without a score is a fault.
    Required(Points),
    Ignored,
    Refused,
}

#[derive(Debug, Clone)]
pub struct Group {
    pub name: String,
    pub parts: Vec<Part>,
    /// It is a row of the results. Every case lies in one such group, and above those all is summed.
    pub shown: bool,
    pub combine: Combine,
    pub all_or_nothing: bool,
    /// What follows the first part that is not accepted is left out.
    pub stops_at_failure: bool,
    pub accepted_when: Accepted,
    pub requires: Vec<Requirement>,
    pub ceiling: Option<Points>,
    /// Scales the score: zero for samples that do not count, a fraction once cases are left out.
    pub weight: Points,
}

#[derive(Debug, Clone)]
pub enum Part {
    Case(usize),
    Group(Box<Group>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Combine {
    Sum,
    Average,
    Min,
    Max,
}

#[derive(Debug, Clone, Copy)]
pub enum Accepted {
    AllAre,
    AnyIs,
    Always,
}

/// Cases that must all earn their full points.
#[derive(Debug, Clone)]
pub struct Requirement {
    pub name: String,
    pub cases: Vec<usize>,
}

impl Scoring {
    pub fn max_score(&self) -> Points {
        self.best().0
    }

    pub fn groups(&self) -> Vec<GroupInfo> {
        let (_, best) = self.best();
        best.into_iter().map(|row| GroupInfo { name: row.name, max_score: row.score }).collect()
    }

    /// What each case can add to the score: its part of its row, in proportion to its stake.
    pub fn worths(&self) -> Vec<Points> {
        let mut worths = vec![Points::zero(); self.stakes.len()];
        for (row, best) in self.root.rows().into_iter().zip(self.groups()) {
            let cases = row.cases();
            let staked: Points = cases.iter().map(|&case| &self.stakes[case].points).sum();
            let for_a_point = &best.max_score / &staked;
            for case in cases {
                worths[case] = &self.stakes[case].points * &for_a_point;
            }
        }
        worths
    }

    fn best(&self) -> (Points, Vec<GroupScore>) {
        self.score(&vec![Credit::Full; self.stakes.len()])
    }

    /// The part of its points, from 0 to 1, that a case earned. An error is the checker's fault.
    pub fn share(&self, case: usize, credit: &Credit) -> Result<Points, String> {
        let stake = self.stakes.get(case).ok_or("there is no such case")?;
        let (given, full) = match (credit, &stake.reports) {
            (Credit::Nothing, _) => return Ok(Points::zero()),
            (Credit::Full, Reports::Required(_)) => {
                return Err("the checker accepted the output but wrote no score.txt".into());
            }
            (Credit::Full, _) | (_, Reports::Ignored) => return Ok(Points::one()),
            (_, Reports::Refused) => {
                return Err("the checker gave a score to a case that can only pass or fail".into());
            }
            (Credit::Share(share), _) => (share, Points::one()),
            (Credit::Reported(score), Reports::OutOf(full) | Reports::Required(full)) => {
                (score, full.clone())
            }
        };
        if *given == full {
            Ok(Points::one())
        } else if (&Points::zero()..&full).contains(&given) {
            Ok(given / &full)
        } else {
            let (given, full) = (given.to_f64(), full.to_f64());
            Err(format!("the checker gave a score of {given}, outside this case's 0 to {full}"))
        }
    }

    /// Makes a checker's score count where it was ignored, out of `full` or else the case's points.
    pub(super) fn count_ignored_scores(&mut self, full: Option<&Points>) {
        for stake in &mut self.stakes {
            let full = full.unwrap_or(&stake.points);
            if matches!(stake.reports, Reports::Ignored) && !full.is_zero() {
                stake.reports = Reports::OutOf(full.clone());
            }
        }
    }

    /// The total and each group's score, given one result for each item.
    pub fn score_items(&self, items: &[ItemResult]) -> (Points, Vec<GroupScore>) {
        self.score(&items.iter().map(Credit::from).collect::<Vec<_>>())
    }

    /// The total and each group's score, given one credit for each case.
    pub fn score(&self, credits: &[Credit]) -> (Points, Vec<GroupScore>) {
        let shares = (0..self.stakes.len()).map(|case| match credits.get(case) {
            None | Some(Credit::Nothing) => None,
            Some(Credit::Full) => Some(Points::one()),
            Some(credit) => self.share(case, credit).ok(),
        });
        let mut tally = Tally { stakes: &self.stakes, shares: shares.collect(), rows: Vec::new() };
        let total = tally.group(&self.root, None).score;
        (total, tally.rows)
    }

    /// The same rules over the cases to `keep`, which are worth their share of the points.
    pub(super) fn only(&self, keep: &[bool]) -> Self {
        let mut places = Vec::new();
        let mut stakes = Vec::new();
        for (stake, &kept) in self.stakes.iter().zip(keep) {
            places.push(kept.then_some(stakes.len()));
            stakes.extend(kept.then(|| stake.clone()));
        }
        Self { stakes, root: self.root.only(&places) }
    }
}

impl Stake {
    pub fn new(points: Points, reports: Reports) -> Self {
        Self { points, on_failure: Points::zero(), reports }
    }
}

impl Group {
    /// A row of the results whose cases add up.
    pub fn row(name: &str, cases: impl IntoIterator<Item = usize>) -> Self {
        Self { shown: true, ..Self::sum(name, cases.into_iter().map(Part::Case).collect()) }
    }

    pub fn of_groups(groups: Vec<Self>) -> Self {
        Self::sum("", groups.into_iter().map(|group| Part::Group(Box::new(group))).collect())
    }

    pub fn sum(name: &str, parts: Vec<Part>) -> Self {
        Self {
            name: name.to_owned(),
            parts,
            shown: false,
            combine: Combine::Sum,
            all_or_nothing: false,
            stops_at_failure: false,
            accepted_when: Accepted::AllAre,
            requires: Vec::new(),
            ceiling: None,
            weight: Points::one(),
        }
    }

    pub fn cases(&self) -> Vec<usize> {
        let of_part = |part: &Part| match part {
            Part::Case(case) => vec![*case],
            Part::Group(group) => group.cases(),
        };
        self.parts.iter().flat_map(of_part).collect()
    }

    /// The groups that are rows of the results, in their order.
    pub fn rows(&self) -> Vec<&Self> {
        let below = self.parts.iter().flat_map(|part| match part {
            Part::Case(_) => Vec::new(),
            Part::Group(group) => group.rows(),
        });
        if self.shown { vec![self] } else { below.collect() }
    }

    fn only(&self, places: &[Option<usize>]) -> Self {
        let parts = self.parts.iter().filter_map(|part| match part {
            Part::Case(case) => places[*case].map(Part::Case),
            Part::Group(group) => {
                let kept = group.only(places);
                (!kept.parts.is_empty()).then(|| Part::Group(Box::new(kept)))
            }
        });
        let mut kept = Self { parts: parts.collect(), ..self.clone() };
        for requirement in &mut kept.requires {
            requirement.cases = requirement.cases.iter().filter_map(|&case| places[case]).collect();
        }
        if self.combine != Combine::Sum {
            let fraction = &Points::whole(kept.parts.len()) / &Points::whole(self.parts.len());
            kept.weight = &kept.weight * &fraction;
        }
        kept
    }
}

struct Tally<'a> {
    stakes: &'a [Stake],
    /// `None` for a case that failed.
    shares: Vec<Option<Points>>,
    rows: Vec<GroupScore>,
}

struct Earned {
    score: Points,
    accepted: bool,
}

impl Tally<'_> {
    /// `barred` says why an enclosing group lets this one earn nothing.
    fn group(&mut self, group: &Group, barred: Option<&str>) -> Earned {
        let mut note = barred.map(str::to_owned).or_else(|| self.unmet(group));
        let barred = note.is_some();
        let mut counted: Vec<Earned> = Vec::new();
        for part in &group.parts {
            let (earned, name) = match part {
                Part::Case(case) => (self.case(*case), "case"),
                Part::Group(inner) => (self.group(inner, note.as_deref()), inner.name.as_str()),
            };
            if note.is_none() {
                if group.stops_at_failure && !earned.accepted {
                    note = Some(format!("nothing counts after the failed {name}"));
                }
                counted.push(earned);
            }
        }
        let accepted = match group.accepted_when {
            Accepted::AllAre => counted.iter().all(|earned| earned.accepted),
            Accepted::AnyIs => counted.iter().any(|earned| earned.accepted),
            Accepted::Always => true,
        };
        let score = combine(group, &counted);
        if group.shown {
            let cases = group.cases();
            let passed = cases.iter().filter(|&&case| self.shares[case].is_some()).count();
            if !barred && group.combine == Combine::Min && !accepted {
                note = Some("needs every one of its cases".into());
            }
            self.rows.push(GroupScore {
                name: group.name.clone(),
                score: score.clone(),
                passed,
                total: cases.len(),
                note: note.filter(|_| passed > 0),
            });
        }
        Earned { score, accepted: accepted && !barred }
    }

    fn case(&self, case: usize) -> Earned {
        let (stake, share) = (&self.stakes[case], &self.shares[case]);
        let score = match share {
            Some(share) if *share == Points::one() => stake.points.clone(),
            Some(share) => share * &stake.points,
            None => stake.on_failure.clone(),
        };
        Earned { score, accepted: share.is_some() }
    }

    fn unmet(&self, group: &Group) -> Option<String> {
        let full = Some(Points::one());
        let met = |cases: &[usize]| cases.iter().all(|&case| self.shares[case] == full);
        if let Some(unmet) = group.requires.iter().find(|required| !met(&required.cases)) {
            return Some(format!("needs every case of {}", unmet.name));
        }
        (group.all_or_nothing && !met(&group.cases()))
            .then(|| "needs every one of its cases".into())
    }
}

fn combine(group: &Group, counted: &[Earned]) -> Points {
    let scores = counted.iter().map(|earned| &earned.score);
    let score = match group.combine {
        Combine::Sum => scores.sum(),
        Combine::Average => &scores.sum::<Points>() / &Points::whole(counted.len()),
        Combine::Min => scores.min().cloned().unwrap_or_default(),
        Combine::Max => scores.max().cloned().unwrap_or_default(),
    };
    group.ceiling.as_ref().map_or(&score, |ceiling| ceiling.min(&score)) * &group.weight
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    /// Each group's points, whether it is all-or-nothing, whether it requires the first, and results.
    type Plan = Vec<(usize, bool, bool, Vec<bool>)>;

    fn plans() -> impl Strategy<Value = Plan> {
        vec((0..100usize, any::<bool>(), any::<bool>(), vec(prop::bool::weighted(0.8), 1..8)), 1..5)
    }

    fn build(plan: &Plan) -> (Scoring, Vec<Credit>) {
        let (mut stakes, mut groups, mut credits) = (Vec::new(), Vec::<Group>::new(), Vec::new());
        for (points, all_or_nothing, requires, passed) in plan {
            let each = &Points::whole(*points) / &Points::whole(passed.len());
            let first = groups.first().filter(|_| *requires);
            let first = first.map(|group| Requirement { name: "g".into(), cases: group.cases() });
            groups.push(Group {
                all_or_nothing: *all_or_nothing,
                requires: first.into_iter().collect(),
                ..Group::row("g", stakes.len()..stakes.len() + passed.len())
            });
            stakes.extend(passed.iter().map(|_| Stake::new(each.clone(), Reports::Ignored)));
            credits
                .extend(passed.iter().map(|&ok| if ok { Credit::Full } else { Credit::Nothing }));
        }
        (Scoring { stakes, root: Group::of_groups(groups) }, credits)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(3), cases: 64, ..Default::default()
        })]

        #[test]
        fn the_score_is_what_whole_numbers_give(plan in plans()) {
            // 420 is a multiple of every group's size.
            let mut wanted = 0;
            for (index, (points, all_or_nothing, requires, passed)) in plan.iter().enumerate() {
                let barred = (*all_or_nothing && passed.contains(&false))
                    || (*requires && index > 0 && plan[0].3.contains(&false));
                let count = passed.iter().filter(|&&ok| ok && !barred).count();
                wanted += points * 420 / passed.len() * count;
            }
            let (scoring, credits) = build(&plan);
            let (total, rows) = scoring.score(&credits);
            prop_assert_eq!(&total * &Points::whole(420), Points::whole(wanted));
            prop_assert_eq!(rows.iter().map(|row| &row.score).sum::<Points>(), total);
        }

        #[test]
        fn a_selection_and_the_rest_share_all_the_points(plan in plans()) {
            let (scoring, credits) = build(&plan);
            let part = |kept| {
                let keep: Vec<_> = credits.iter().map(|credit| *credit == kept).collect();
                scoring.only(&keep).max_score()
            };
            let all = Points::whole(plan.iter().map(|group| group.0).sum());
            prop_assert_eq!(&part(Credit::Full) + &part(Credit::Nothing), all);
        }
    }
}
