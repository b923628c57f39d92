//! Hunts in a whole class, and proposes the cases that its assignment lacks.

use super::{
    Hunter,
    budget::{Meter, USUAL_RUNS},
    cover::{Set, fewest},
    hunter::unless_interrupted,
    shrink::{Quarry, Symptom},
    supply::Cursor,
};
use crate::assignment::Suite;
use crate::grade::{Entry, Judged, Options, Work};
use crate::model::{
    Counterexample, Error, Example, Hunt, HuntStatus, Hunted, ProposedCase, Result, Shrinking,
    Status, Verdict,
};
use crate::program::{Program, Source};
use crate::sandbox::interrupted;
use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicUsize, Ordering},
};

/// A program that times out this often is run on no more of the generated inputs.
const MOST_TIME_OUTS: usize = 3;

/// A program with full marks. Students who handed in the same one share it.
struct Suspect<'a> {
    source: &'a Source,
    program: Program,
    /// Indices into the class.
    owners: Vec<usize>,
    hunted: Hunted,
}

/// An input, and how each suspect that fails it does so.
struct Trap {
    example: Example,
    caught: BTreeMap<usize, Symptom>,
}

impl Hunter<'_> {
    /// After an interrupt, what was found is returned all the same.
    pub fn hunt_class(&self, suite: &Suite, entries: &[Entry]) -> Result<Hunt> {
        let (mut all, mut suspects) = self.round_up(suite, entries)?;
        for suspect in suspects.iter_mut().take_while(|_| !interrupted()) {
            let Suspect { source, program, hunted, .. } = suspect;
            *hunted = match self.pursue(&hunted.id, source, program, &Meter::in_class(self.budget))
            {
                Err(Error::Fault(cause)) => {
                    Hunted::new(&hunted.id, HuntStatus::GraderFault, Some(cause))
                }
                outcome => outcome?,
            };
        }
        let traps = unless_interrupted(self.propose(&mut suspects))?.unwrap_or_default();
        for suspect in &suspects {
            for &owner in &suspect.owners {
                all[owner] = Hunted { id: entries[owner].id.clone(), ..suspect.hunted.clone() };
            }
        }
        let proposal = |trap: Trap| {
            let owners: Set =
                trap.caught.keys().flat_map(|&at| &suspects[at].owners).copied().collect();
            let catches = owners.into_iter().map(|owner| entries[owner].id.clone()).collect();
            ProposedCase { example: trap.example, catches, saved: None }
        };
        Ok(self.conclude(all, traps.into_iter().map(proposal).collect()))
    }

    /// Grades the class: a result for everyone, and the programs that are still to be hunted in.
    fn round_up<'e>(
        &self,
        suite: &Suite,
        entries: &'e [Entry],
    ) -> Result<(Vec<Hunted>, Vec<Suspect<'e>>)> {
        let grader = self.supply.grader;
        let results =
            grader.grade(suite, entries, &Options { verdicts_only: true, ..Options::default() })?;
        if !results.complete {
            return Err(Error::Interrupted);
        }
        let (mut all, mut full_marks) = (Vec::new(), Vec::new());
        for (index, (entry, graded)) in entries.iter().zip(&results.submissions).enumerate() {
            let status = match (graded.status, &entry.work) {
                (Status::Graded, Work::Program(source))
                    if graded.score.as_ref() >= Some(&results.max_score) =>
                {
                    full_marks.push((index, source));
                    HuntStatus::Interrupted
                }
                (Status::Graded, _) => HuntStatus::NotFullMarks,
                (Status::BuildFailed, _) => HuntStatus::BuildFailed,
                (Status::NoProgram | Status::Missing, _) => HuntStatus::NoProgram,
                (Status::GraderFault, _) => HuntStatus::GraderFault,
            };
            all.push(Hunted::new(&entry.id, status, graded.reason.clone()));
        }
        let builds = grader.stage("Building", &full_marks, |&(index, source)| {
            self.build(&entries[index].id, source)
        });
        let mut suspects: Vec<Suspect> = Vec::new();
        for ((index, source), built) in full_marks.into_iter().zip(builds) {
            match built? {
                Ok(program) => {
                    match suspects.iter_mut().find(|it| it.program.identity() == program.identity())
                    {
                        Some(twin) => twin.owners.push(index),
                        None => suspects.push(Suspect {
                            source,
                            program,
                            owners: vec![index],
                            hunted: all[index].clone(),
                        }),
                    }
                }
                Err(unbuilt) => all[index] = *unbuilt,
            }
        }
        Ok((all, suspects))
    }

    /// A minimal counterexample catches one mistake and a larger input may catch several, so the
    /// choice is made among both. Each that is chosen is shrunk as far as its catch allows.
    fn propose(&self, suspects: &mut [Suspect]) -> Result<Vec<Trap>> {
        let mut traps = self.cross_examine(suspects)?;
        let choose = |traps: &[Trap]| {
            fewest(
                &traps.iter().map(|trap| trap.caught.keys().copied().collect()).collect::<Vec<_>>(),
            )
        };
        let minimal = traps.len();
        let mut chosen = choose(&traps);
        if chosen.len() > 1 {
            traps.extend(self.generated_traps(suspects)?);
            chosen = Some(choose(&traps)).filter(|it| it.len() < chosen.len()).unwrap_or(chosen);
        }
        let is_chosen = |(at, _): &(usize, Trap)| chosen.contains(at);
        let finish =
            |(at, trap)| if at < minimal { Ok(trap) } else { self.tighten(trap, suspects) };
        traps.into_iter().enumerate().filter(is_chosen).map(finish).collect()
    }

    /// Runs every suspect on every counterexample, which may convict one whose own hunt did not.
    fn cross_examine(&self, suspects: &mut [Suspect]) -> Result<Vec<Trap>> {
        let mut found: Vec<Counterexample> =
            suspects.iter().filter_map(|it| it.hunted.counterexample.clone()).collect();
        found.sort_by_key(|it| (it.example.input.0.len(), it.example.input.0.clone()));
        found.dedup_by(|a, b| a.example == b.example);
        let mut traps = Vec::new();
        for theirs in found {
            let example = &theirs.example;
            let outcomes =
                self.supply.grader.stage("Trying a counterexample on everyone", suspects, |it| {
                    self.verdict_on(&it.program, example)
                });
            let mut caught = BTreeMap::new();
            for (at, (suspect, outcome)) in suspects.iter_mut().zip(outcomes).enumerate() {
                let Some(judged) = self.confirm(&suspect.program, example, outcome?)? else {
                    continue;
                };
                caught.insert(at, Symptom::of(&judged));
                if suspect.hunted.status == HuntStatus::NothingFound {
                    suspect.hunted.status = HuntStatus::Counterexample;
                    suspect.hunted.counterexample = Some(Counterexample {
                        hint: self.explain(suspect.source, &suspect.program, example, &judged),
                        repeatable: self.verdict_on(&suspect.program, example)?.is_some(),
                        verdict: judged.verdict,
                        failure: judged.failure,
                        shrinking: Shrinking::CutShort,
                        ..theirs.clone()
                    });
                }
            }
            traps.push(Trap { example: theirs.example, caught });
        }
        Ok(traps)
    }

    /// The start of the sequence, tried on the wrong programs. Time-outs cost too much to count.
    fn generated_traps(&self, suspects: &[Suspect]) -> Result<Vec<Trap>> {
        let mut traps = Vec::new();
        let draws = Cursor::new(self.supply).advance(USUAL_RUNS).unwrap_or_default();
        let draws: Vec<_> = draws.into_iter().flatten().collect();
        let grader = self.supply.grader;
        for example in grader.stage("Solving", &draws, |draw| self.supply.example_of(draw).cloned())
        {
            traps.push(Trap { example: example?, caught: BTreeMap::new() });
        }
        traps.sort_by_key(|trap| trap.example.input.0.len());
        for (at, suspect) in suspects.iter().enumerate() {
            if suspect
                .hunted
                .counterexample
                .as_ref()
                .is_none_or(|it| it.verdict == Verdict::TimeLimit)
            {
                continue;
            }
            let time_outs = AtomicUsize::new(0);
            let label = format!("Choosing cases for {}", suspect.hunted.id);
            let outcomes = grader.stage(&label, &traps, |trap| {
                if time_outs.load(Ordering::Relaxed) >= MOST_TIME_OUTS {
                    return Ok(None);
                }
                let symptom =
                    self.verdict_on(&suspect.program, &trap.example)?.map(|it| Symptom::of(&it));
                time_outs
                    .fetch_add(symptom.is_some_and(Symptom::is_time_out).into(), Ordering::Relaxed);
                Ok(symptom.filter(|symptom| !symptom.is_time_out()))
            });
            for (trap, outcome) in traps.iter_mut().zip::<Vec<Result<_>>>(outcomes) {
                trap.caught.extend(outcome?.map(|symptom| (at, symptom)));
            }
        }
        Ok(traps)
    }

    fn tighten(&self, trap: Trap, suspects: &[Suspect]) -> Result<Trap> {
        let quarry = |(&at, &symptom): (&usize, &Symptom)| Quarry {
            program: &suspects[at].program,
            symptom,
        };
        let quarries: Vec<Quarry> = trap.caught.iter().map(quarry).collect();
        Ok(Trap { example: self.shrink(&quarries, &trap.example, None)?.0, ..trap })
    }

    /// A grader's fault convicts nobody.
    fn verdict_on(&self, program: &Program, example: &Example) -> Result<Option<Judged>> {
        match self.failure(program, example) {
            Err(Error::Fault(_)) => Ok(None),
            outcome => outcome,
        }
    }

    /// A time-out counts only if it happens again with nothing else running.
    fn confirm(
        &self,
        program: &Program,
        example: &Example,
        judged: Option<Judged>,
    ) -> Result<Option<Judged>> {
        match judged {
            Some(judged) if judged.verdict == Verdict::TimeLimit => {
                self.verdict_on(program, example)
            }
            judged => Ok(judged),
        }
    }
}
