//! From what the cases earned to the final score, each step put into words for the student.

use super::{
    deadline::{Deadlines, clock},
    directory::Directory,
    late::LatePolicy,
    tables::{Decision, Extension, Line},
};
use crate::class::gradebook::Standing;
use crate::model::{
    Adjustment, AdjustmentKind as Kind, Error, Points, Result, Status, SubmissionResult,
};

/// What is known of one student besides their result.
pub struct Facts<'a> {
    pub lines: Vec<&'a Line>,
    pub repaired: bool,
    /// What the same files earned before, where a regrade may not lower it.
    pub floor: Option<Points>,
    /// One for each of their rows in the gradebook; a team has several.
    pub standings: Vec<Standing>,
    pub deadlines: &'a Deadlines<'a>,
}

impl Facts<'_> {
    pub fn is_held(&self) -> bool {
        self.lines.iter().any(|line| matches!(line.decision, Decision::Hold))
    }
}

pub struct Exceptions {
    pub(super) late: LatePolicy,
    pub(super) lines: Vec<Line>,
}

impl Exceptions {
    /// `class` has one for each row of the gradebook.
    pub fn deadlines(&self, class: impl Iterator<Item = Standing>) -> Deadlines<'_> {
        Deadlines::new(&self.late, class)
    }

    /// Each student's lines, and a note for each line that names nobody.
    pub fn share_out(&self, directory: &Directory) -> Result<(Vec<Vec<&Line>>, Vec<String>)> {
        let (mut shares, mut notes) = (vec![Vec::<&Line>::new(); directory.ids.len()], Vec::new());
        for line in &self.lines {
            let Line { place, id, decision, .. } = line;
            let at_line = |cause| Error::Invalid(format!("{place}: {cause}"));
            let Some(owner) = directory.find(id).map_err(at_line)? else {
                let cause = match directory.team_of(id) {
                    Some(team) => format!(
                        "{id} is in team {team}; name the team, or change this one grade in the LMS"
                    ),
                    None => format!("nobody is called {id}{}", directory.suggest(id)),
                };
                notes.push(format!("{place}: not applied, since {cause}"));
                continue;
            };
            let is_alike = |other: &&&Line| {
                std::mem::discriminant(&other.decision) == std::mem::discriminant(decision)
            };
            let earlier = shares[owner].iter().find(is_alike);
            if let Some(other) = earlier.filter(|_| !matches!(decision, Decision::Adjust(_))) {
                return Err(at_line(format!("{id} has this already at {}; keep one", other.place)));
            }
            shares[owner].push(line);
        }
        Ok((shares, notes))
    }

    pub fn apply(&self, result: &mut SubmissionResult, facts: &Facts, max_score: &Points) {
        let raw = result.score.clone();
        if facts.repaired {
            let text = "The staff graded a repaired copy of your submission".into();
            step(result, Kind::Repair, raw.clone(), text);
        }
        if raw.is_some() && facts.floor > raw {
            let text = "Your earlier, higher score for this submission stands".into();
            step(result, Kind::NeverLower, facts.floor.clone(), text);
        }
        let days = Self::days_late(result, facts);
        result.record.late = days > 0;
        self.charge(result, days, max_score);
        for Line { decision, reason, .. } in &facts.lines {
            if let (Decision::Adjust(by), Some(score)) = (decision, &result.score) {
                let score = (score + by).max(score.clone().min(Points::zero()));
                step(result, Kind::Adjust, Some(score), format!("Adjusted by the staff: {reason}"));
            }
        }
        for Line { decision, reason, .. } in &facts.lines {
            if let Decision::Score(score) = decision {
                let text = format!("Score set to {score} by the staff: {reason}");
                if result.status == Status::AwaitingMarks {
                    result.status = result.program_status();
                    result.reason.take_if(|_| result.status == Status::Graded);
                } else if result.score.is_none() {
                    result.status = Status::Graded;
                }
                step(result, Kind::Override, Some(score.clone()), text);
            }
        }
        if !result.record.adjustments.is_empty() {
            let above = result.score.as_ref().filter(|score| *score > max_score);
            let note = above.map(|score| format!("has {score}, above the maximum of {max_score}"));
            result.record.attention.extend(note);
            result.record.raw_score = raw;
        }
    }

    /// The staff's word counts first, then the time against the deadline, then the LMS's mark.
    fn days_late(result: &mut SubmissionResult, facts: &Facts) -> usize {
        let (mut stated, mut extension) = (None, None);
        for Line { decision, reason, .. } in &facts.lines {
            let reason = if reason.is_empty() { String::new() } else { format!(": {reason}") };
            let text = match decision {
                Decision::DaysLate(days) => {
                    stated = Some(*days);
                    format!("Counted as {} late{reason}", in_days(*days))
                }
                Decision::Extension(granted) => match extension.insert(*granted) {
                    Extension::Days(days) => format!("Extension of {}{reason}", in_days(*days)),
                    Extension::Until(time) => format!("Extension until {}{reason}", clock(*time)),
                },
                _ => continue,
            };
            step(result, Kind::Extension, result.score.clone(), text);
        }
        if stated.is_some() || result.status == Status::Missing {
            return stated.unwrap_or(0);
        }
        let lateness = facts.deadlines.lateness(&mut result.record, &facts.standings, extension);
        if let Some(text) = lateness.from_the_lms {
            step(result, Kind::Extension, result.score.clone(), text);
        }
        lateness.days
    }

    fn charge(&self, result: &mut SubmissionResult, days: usize, max_score: &Points) {
        let (percent, is_capped) = self.late.percent(days);
        let Some(score) = result.score.as_ref().filter(|_| !percent.is_zero()) else { return };
        let (base, of) =
            if self.late.of_max_score { (max_score, "the maximum") } else { (score, "the score") };
        let cost = &(base * &percent) / &Points::whole(100);
        let score = score - &cost.min(score.clone()).max(Points::zero());
        let cap = if is_capped { ", the most that lateness costs" } else { "" };
        let text = format!("Late by {}: {percent}% of {of}{cap}", in_days(days));
        step(result, Kind::LatePenalty, Some(score), text);
    }

    /// A policy that can reach nobody is most likely a mistake.
    pub fn idle_policy(
        &self,
        results: &[SubmissionResult],
        deadlines: &Deadlines,
    ) -> Option<String> {
        let has_deadline = self.late.deadline.is_some() || deadlines.are_in_the_gradebook();
        let late = results.iter().filter(|result| result.record.late).count();
        let no_times = results.iter().all(|result| result.record.submitted.is_none());
        if late > 0 && self.late.percent_per_day.is_zero() {
            Some(format!("{late} late at no cost: late.toml sets no percent_per_day"))
        } else if self.late.deadline.is_some() && no_times {
            Some(
                "this class has no times to hold against the deadline; only late marks count"
                    .into(),
            )
        } else if self.late.is_set() && !has_deadline && !no_times && late == 0 {
            Some("nobody counts as late: late.toml sets no deadline".into())
        } else {
            None
        }
    }
}

fn step(result: &mut SubmissionResult, kind: Kind, score: Option<Points>, text: String) {
    let points = &score.clone().unwrap_or_default() - &result.score.clone().unwrap_or_default();
    result.record.adjustments.push(Adjustment { kind, points, text });
    result.score = score;
}

fn in_days(days: usize) -> String {
    format!("{days} day{}", if days == 1 { "" } else { "s" })
}
