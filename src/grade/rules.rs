//! Adds a suite's rules and hand marks to the results of its runs, and scores them all together.

use super::{
    judged::Judged,
    leaks::LeakCheck,
    scorer::{Scorer, item_info, worths},
    source_rules,
    stages::Stages,
    submission::Submission,
};
use crate::assignment::{Case, DemandKind, Suite};
use crate::model::{
    Error, ItemInfo, ItemResult, Result, Results, Status, SubmissionResult, Verdict,
};
use std::collections::HashMap;

pub struct Rules<'a> {
    pub suite: &'a Suite,
    /// The cases that were run for it.
    pub runs: &'a Suite,
    pub submissions: &'a [Submission],
    pub leaks: LeakCheck<'a>,
    pub stages: Stages<'a>,
}

impl Rules<'_> {
    /// `ran` are the results for [`Rules::runs`]. Hand marks are left `skipped`.
    pub fn add_to(&self, mut ran: Results) -> Result<Results> {
        let places: HashMap<_, _> = self.runs.cases.iter().map(|it| &it.name).zip(0..).collect();
        let mut judged = HashMap::new();
        for (index, item) in self.suite.cases.iter().enumerate() {
            let Some(demand) = item.demand.as_ref().filter(|_| ran.complete) else { continue };
            let rests_on: Vec<usize> =
                demand.rests_on.iter().flat_map(|it| places.get(it)).copied().collect();
            match self.judge(&demand.kind, &rests_on, &ran) {
                Err(Error::Interrupted) => ran.complete = false,
                all => drop(judged.insert(index, all?)),
            }
        }

        let info = |(case, max_points): (&Case, _)| {
            let known = places.get(&case.name).map(|&at| ran.cases[at].clone());
            let mut checked = case
                .demand
                .iter()
                .filter(|it| matches!(it.kind, DemandKind::LeakFree))
                .flat_map(|it| &it.rests_on);
            let follows_secret =
                checked.any(|name| places.get(name).is_some_and(|&at| ran.cases[at].secret));
            ItemInfo { max_points, follows_secret, ..known.unwrap_or_else(|| item_info(case)) }
        };
        let infos: Vec<_> = self.suite.cases.iter().zip(worths(self.suite)).map(info).collect();
        let scorer = Scorer::new(self.suite);
        for (student, result) in ran.submissions.iter_mut().enumerate() {
            let item = |(index, info): (usize, &ItemInfo)| {
                let own = judged.get_mut(&index).and_then(|all| all.get_mut(student)?.take());
                match (places.get(&info.name), own) {
                    (Some(&at), _) => {
                        ItemResult { max_points: info.max_points, ..result.cases[at].clone() }
                    }
                    (None, Some(own)) => scorer.mark(index, own).result,
                    (None, None) => ItemResult::skipped(info),
                }
            };
            result.cases = infos.iter().enumerate().map(item).collect();
            self.score(result, ran.complete);
        }
        let scoring = &self.suite.scoring;
        (ran.max_score, ran.groups, ran.cases) = (scoring.max_score(), scoring.groups(), infos);
        ran.marked_by_hand.clone_from(&self.suite.marked_by_hand);
        ran.share_out_points();
        Ok(ran)
    }

    /// For each submission; `None` where it is skipped. `rests_on` are indices into the runs.
    fn judge(
        &self,
        kind: &DemandKind,
        rests_on: &[usize],
        ran: &Results,
    ) -> Result<Vec<Option<Judged>>> {
        let (rule, is_required) = match kind {
            DemandKind::Mark(_) => return Ok(Vec::new()),
            DemandKind::LeakFree => {
                return self.leaks.judge(self.runs, rests_on, self.submissions, ran);
            }
            DemandKind::MustNotUse(rule) => (rule, false),
            DemandKind::MustUse(rule) => (rule, true),
        };
        let class: Vec<_> = self.submissions.iter().zip(&ran.submissions).collect();
        Ok(self.stages.run("Reading the source", &class, |(submission, result)| {
            let cases = rests_on.iter().map(|&at| &self.runs.cases[at]);
            let built = cases.filter(|case| has_built(result, case));
            let built: Vec<_> = built
                .filter_map(|it| Some((submission.project_of(it)?, it.piece.is_some())))
                .collect();
            (!built.is_empty()).then(|| source_rules::judge(rule, is_required, &built))
        }))
    }

    fn score(&self, result: &mut SubmissionResult, is_complete: bool) {
        let fault = result.cases.iter().find(|it| it.verdict == Verdict::GraderFault);
        let fault = fault.map(|it| {
            format!("on {}: {}", it.name, it.failure.as_ref().map_or("", |it| &it.reason))
        });
        let fault = fault.or((!is_complete).then(|| "interrupted".into()));
        if fault.is_some() && result.status == Status::Graded {
            (result.status, result.reason, result.score) = (Status::GraderFault, fault, None);
        }
        let (score, groups) = self.suite.scoring.score_items(&result.cases);
        (result.score, result.groups) = (result.score.as_ref().map(|_| score), groups);
    }
}

/// Whether the part of this case became a program.
fn has_built(result: &SubmissionResult, case: &Case) -> bool {
    let (program, calls_functions) = case.part();
    let mut own = result.parts.iter().filter(|it| it.program == *program);
    // A part that fared like another of its `program` is not listed.
    let exact = own.clone().find(|it| it.calls_functions == calls_functions);
    exact.or(own.next()).map_or(result.status, |it| it.status) == Status::Graded
}
