//! Makes a failing input smaller while it stays legal and fails in the same way.

use super::{
    edits::{Document, PASSES},
    first_hit::first_hit,
    hunter::{Hunter, unless_interrupted},
};
use crate::build::Program;
use crate::grade::{Judged, in_parallel};
use crate::model::{Ending, Error, Event, Example, Original, Result, Shrinking, Verdict};
use crate::reference::Shrinker;
use std::{
    collections::HashSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    time::{Duration, Instant},
};

const MOST_TRIES: usize = 20_000;
const LONGEST: Duration = Duration::from_secs(60);
/// Each step towards a smaller time-out costs the whole limit.
const LONGEST_FOR_TIME_OUTS: Duration = Duration::from_secs(12);
/// Up to this many bytes, what a built-in shrinker leaves gets the general edits too.
const LONGEST_POLISHED: usize = 80;
/// Candidates made at a time.
const BATCH: usize = 32;
/// Seeds tried at each size: more where the generator is the only way down.
const SEEDS_BEFORE_EDITS: u64 = 4;
const SEEDS_ALONE: u64 = 16;

/// A program, and the way in which it must go on failing.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub program: &'a Program,
    pub symptom: Symptom,
}

#[derive(Debug, Clone, Copy)]
pub struct Symptom {
    verdict: Verdict,
    ending: Option<Ending>,
    /// A hash of the line and the cause of a crash: every exception ends a program alike.
    crash: Option<u64>,
}

impl Symptom {
    pub fn of(judged: &Judged) -> Self {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let crash = judged.crash.as_ref().map(|it| hasher.hash_one((&it.location, &it.cause)));
        Self { verdict: judged.verdict, ending: judged.ending, crash }
    }

    pub fn is_time_out(self) -> bool {
        self.verdict == Verdict::TimeLimit
    }

    pub fn shows_in(self, judged: &Judged) -> bool {
        let was_stopped = |ending| matches!(ending, Some(Ending::Stopped(_)));
        judged.verdict == self.verdict
            && match self.verdict {
                Verdict::Crashed => {
                    judged.ending == self.ending && Self::of(judged).crash == self.crash
                }
                // An input that is only just too slow would pass on another day.
                Verdict::TimeLimit => was_stopped(judged.ending) || !was_stopped(self.ending),
                _ => true,
            }
    }
}

struct Shrink<'a> {
    hunter: &'a Hunter<'a>,
    targets: &'a [Target<'a>],
    best: Example,
    tried: HashSet<blake3::Hash>,
    deadline: Instant,
    cut_short: bool,
}

/// The smallest input found that every target fails. `origin` is how `start` was generated.
pub fn shrink(
    hunter: &Hunter,
    targets: &[Target],
    start: &Example,
    origin: Option<Original>,
) -> Result<(Example, Shrinking)> {
    (hunter.events)(Event::Stage { label: "Shrinking", steps: start.input.0.len() });
    let is_slow = targets.iter().any(|target| target.symptom.is_time_out());
    let deadline = Instant::now() + if is_slow { LONGEST_FOR_TIME_OUTS } else { LONGEST };
    let (best, tried) = (start.clone(), HashSet::from([blake3::hash(&start.input.0)]));
    let mut shrink = Shrink { hunter, targets, best, tried, deadline, cut_short: false };
    let ending = match unless_interrupted(shrink.run(origin))? {
        Some(_) if !hunter.supply.has_validator() => Shrinking::GeneratorOnly,
        Some(_) if !shrink.cut_short => Shrinking::Finished,
        _ => Shrinking::CutShort,
    };
    Ok((shrink.best, ending))
}

impl Shrink<'_> {
    fn run(&mut self, origin: Option<Original>) -> Result<()> {
        let supply = self.hunter.supply;
        if let (Some(shrinker), true) = (supply.shrinker(), supply.has_validator()) {
            return self.by_proposals(shrinker);
        }
        if let Some(origin) = origin {
            self.by_size(origin)?;
        }
        if supply.has_validator() { self.by_edits() } else { Ok(()) }
    }

    fn by_proposals(&mut self, shrinker: Shrinker) -> Result<()> {
        loop {
            let proposals = shrinker(&self.best.input.0);
            if self.adopt_first(proposals.into_iter().map(Some))?.is_some() {
                continue;
            }
            // A shrinker only removes; a lowered number may move a part, and let another go.
            let before = self.best.clone();
            if before.input.0.len() <= LONGEST_POLISHED {
                self.by_edits()?;
            }
            if self.best == before {
                return Ok(());
            }
        }
    }

    /// Doubles the size until something fails, then halves the gap; last, other seeds at that size.
    fn by_size(&mut self, origin: Original) -> Result<()> {
        let (mut passing, mut failing) = (0, origin.size);
        while passing + 1 < failing {
            let size = (passing * 2).clamp(1, passing.midpoint(failing));
            *(if self.try_size(origin.seed, size)? { &mut failing } else { &mut passing }) = size;
        }
        self.try_size(origin.seed + SEEDS_ALONE, failing).map(drop)
    }

    fn try_size(&mut self, seed: u64, size: u64) -> Result<bool> {
        let supply = self.hunter.supply;
        let count = if supply.has_validator() { SEEDS_BEFORE_EDITS } else { SEEDS_ALONE };
        let others = (1..count).map(|nth| supply.sequence.seed_at(seed + size * count + nth));
        let seeds: Vec<u64> = [seed].into_iter().chain(others).collect();
        let draws = in_parallel(&seeds, |&seed| supply.draw(seed, size));
        let mut inputs: Vec<_> = draws.into_iter().flatten().map(|draw| draw.input).collect();
        inputs.retain(|input| input.len() < self.best.input.0.len());
        inputs.sort_by_key(Vec::len);
        Ok(self.adopt_first(inputs.into_iter().map(Some))?.is_some())
    }

    /// After a success a pass goes on where it was, since the edits before that place just failed.
    fn by_edits(&mut self) -> Result<()> {
        let mut pass = 0;
        while let Some(edits_of) = PASSES.get(pass) {
            let (mut place, mut has_shrunk) = (0, false);
            while let Ok(text) = String::from_utf8(self.best.input.0.clone()) {
                let document = Document::new(&text);
                let edits = edits_of(&document);
                let candidates = edits.iter().skip(place).map(|edit| edit.smaller(&document));
                let Some(offset) = self.adopt_first(candidates)? else { break };
                (place, has_shrunk) = (place + offset, true);
            }
            pass = if has_shrunk { 0 } else { pass + 1 };
        }
        Ok(())
    }

    /// Takes the first candidate that still fails, and returns its index.
    fn adopt_first(
        &mut self,
        candidates: impl Iterator<Item = Option<Vec<u8>>>,
    ) -> Result<Option<usize>> {
        let mut candidates = candidates.enumerate().filter_map(|(index, it)| Some((index, it?)));
        while !self.cut_short {
            let mut batch: Vec<(usize, Vec<u8>, blake3::Hash)> = Vec::new();
            while batch.len() < BATCH
                && let Some((index, input)) = candidates.next()
            {
                let hash = blake3::hash(&input);
                if !self.tried.contains(&hash) && batch.iter().all(|it| it.2 != hash) {
                    batch.push((index, input, hash));
                }
            }
            if batch.is_empty() {
                break;
            }
            let hit = first_hit(0..batch.len(), |at| match self.has_time() {
                true => self.still_failing(&batch[at].1),
                false => Ok(None),
            })?;
            // Those after the hit may have run too, but counting them would depend on timing.
            let tried = hit.as_ref().map_or(batch.len(), |(at, _)| at + 1);
            self.tried.extend(batch[..tried].iter().map(|it| it.2));
            self.cut_short = !self.has_time() || self.tried.len() >= MOST_TRIES;
            if let Some((at, example)) = hit {
                (example.input.0.len()..self.best.input.0.len())
                    .for_each(|_| (self.hunter.events)(Event::Step));
                self.best = example;
                return Ok(Some(batch[at].0));
            }
        }
        Ok(None)
    }

    fn has_time(&self) -> bool {
        Instant::now() < self.deadline
    }

    fn still_failing(&self, input: &[u8]) -> Result<Option<Example>> {
        let Ok(example) = self.hunter.supply.example(input)? else { return Ok(None) };
        for target in self.targets {
            match self.hunter.failure(target.program, &example) {
                Ok(Some(judged)) if target.symptom.shows_in(&judged) => {}
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                // A checker that trips over our edit is no reason to lose the failure in hand.
                _ => return Ok(None),
            }
        }
        Ok(Some(example))
    }
}
