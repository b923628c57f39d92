//! Makes inputs, and finds out whether they are legal and what their answers are.

use super::{
    model_case::{model_case, require_huntable},
    sequence::Sequence,
};
use crate::assignment::{Case, Suite, clean_text};
use crate::build::Program;
use crate::grade::{Grader, Task, in_parallel};
use crate::model::{CompareMode, Error, Example, Excerpt, Original, Result, Text, without_bom};
use crate::reference::Shrinker;
use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

/// A generator that repeats itself this often in a row has nothing more to give.
pub const MOST_REPEATS: usize = 200;
/// The start of the sequence is kept, so that a class shares its inputs and answers.
const KEPT_DRAWS: u64 = 4000;
const KEPT_INPUT_BYTES: usize = 16 << 10;

pub struct InputSupply<'a> {
    pub(super) grader: &'a Grader<'a>,
    pub(super) sequence: Sequence,
    /// The rules by which a new input is judged.
    pub(super) case: Case,
    generator: Arc<Program>,
    stored_cases_have_args: bool,
    kept: Mutex<HashMap<u64, Arc<Draw>>>,
}

/// What the generator printed.
pub struct Draw {
    pub origin: Original,
    pub input: Vec<u8>,
    example: OnceLock<Result<Example>>,
}

impl<'a> InputSupply<'a> {
    /// New inputs are judged like the last case of `suite`, where there is one.
    pub fn new(grader: &'a Grader<'a>, suite: Option<&Suite>, sequence: Sequence) -> Result<Self> {
        let assignment = grader.assignment;
        let Some(source) = &assignment.generator else {
            let cause = "has no generator of inputs; name one with --generator PROGRAM or in \
                         casemark.toml (it is run as PROGRAM SEED SIZE), or choose an assignment \
                         with -a";
            return Err(Error::in_file(&assignment.root, cause));
        };
        let case = model_case(assignment, suite)?;
        if assignment.is_compared(&case) || assignment.reference.is_some() {
            grader.staff.reference(&case)?;
        }
        let generator = grader.staff.build(source, "generator")?;
        let stored_cases_have_args =
            suite.iter().flat_map(|it| &it.cases).any(|it| !it.args.is_empty());
        Ok(Self {
            grader,
            sequence,
            case,
            generator,
            stored_cases_have_args,
            kept: Mutex::default(),
        })
    }

    /// With the usual sequence, for a command that also works without a hunt. An error says why
    /// there can be none.
    pub fn if_possible(grader: &'a Grader<'a>, suite: &Suite) -> Result<Self, String> {
        if grader.assignment.generator.is_none() {
            return Err("there is no generator".into());
        }
        let suite = suite.of_part(&grader.assignment.rules.program);
        let supply = Self::new(grader, Some(&suite), Sequence::USUAL);
        supply.and_then(|it| it.require_huntable().map(|()| it)).map_err(|it| it.to_string())
    }

    /// The `example` as a case, judged like the stored ones.
    pub fn task(&self, example: &Example) -> Task<'_> {
        let expected = example.expected.clone().unwrap_or_default();
        Task::new(&self.case, example.input.0.clone(), expected.0)
    }

    /// An error where the cases judge more than an example holds.
    pub fn require_huntable(&self) -> Result<()> {
        require_huntable(self.grader.assignment, &self.case)
    }

    /// Whether an example's expected output is a session, which holds its input too.
    pub fn makes_sessions(&self) -> bool {
        self.case.session.is_some()
    }

    pub(super) fn shrinker(&self) -> Option<Shrinker> {
        self.generator.builtin?.shrink
    }

    pub(super) fn has_validator(&self) -> bool {
        !self.grader.assignment.validators.is_empty()
    }

    pub(super) fn draw(&self, seed: u64, size: u64) -> Result<Draw> {
        let printed =
            self.grader.staff.output_of(&self.generator, &[seed.to_string(), size.to_string()])?;
        let printed = printed.map_err(|refusal| {
            let advice = size_advice(size);
            Error::Invalid(format!(
                "the generator, given seed {seed} and size {size}, {refusal}{advice}"
            ))
        })?;
        // As it would be read from a file, so that a saved case is the same case.
        let input = match self.case.comparison.mode {
            _ if self.case.verbatim => printed,
            CompareMode::Exact => without_bom(printed),
            _ => clean_text(printed),
        };
        let origin = Original { seed, size, bytes: input.len() };
        Ok(Draw { origin, input, example: OnceLock::new() })
    }

    /// The generator's own inputs must be legal and have an answer: if not, the set-up is wrong.
    pub(super) fn example_of<'d>(&self, draw: &'d Draw) -> Result<&'d Example> {
        let note = if self.stored_cases_have_args { "\nA new input has no X.args" } else { "" };
        let make = || self.example(&draw.input)?.map_err(|cause| draw.blame(&(cause + note)));
        draw.example.get_or_init(make).as_ref().map_err(Error::clone)
    }

    /// `input` with its answer, or else who refused it and why.
    pub(super) fn example(&self, input: &[u8]) -> Result<Result<Example, String>> {
        if let Some(objection) = self.grader.staff.validate(input, &self.case)? {
            return Ok(Err(format!("the validator rejects it: {objection}")));
        }
        let assignment = self.grader.assignment;
        let expected = match &assignment.reference {
            _ if !assignment.judge.takes_answers_from_reference() => None,
            None => Some(Vec::new()),
            _ => match self.grader.staff.solve(input, &self.case, false)? {
                Ok(solved) => Some(solved.output),
                Err(refusal) => return Ok(Err(format!("the reference {refusal}"))),
            },
        };
        Ok(Ok(Example { input: Text(input.to_vec()), expected: expected.map(Text) }))
    }

    /// Where outputs are compared, a reference that answers in two ways fails right programs.
    pub(super) fn require_steady_answer(&self, example: &Example) -> Result<()> {
        let is_compared = self.grader.assignment.is_compared(&self.case);
        let Some(expected) = example.expected.as_ref().filter(|_| is_compared) else {
            return Ok(());
        };
        let is_same = |output: &[u8]| {
            output == expected.0
                || crate::compare::matches(&self.case.comparison, &expected.0, output)
        };
        match self.grader.staff.solve(&example.input.0, &self.case, false)? {
            Ok(solved) if is_same(&solved.output) => Ok(()),
            _ => Err(Error::Invalid(format!(
                "the reference gave two different answers to one input; make it steady, or judge \
                 with --checker. The input:\n{}",
                start_of(&example.input.0)
            ))),
        }
    }

    fn draw_at(&self, index: u64) -> Result<Arc<Draw>> {
        let kept = || self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(draw) = kept().get(&index) {
            return Ok(draw.clone());
        }
        let draw = Arc::new(self.draw(self.sequence.seed_at(index), self.sequence.size_at(index))?);
        if index < KEPT_DRAWS && draw.input.len() <= KEPT_INPUT_BYTES {
            kept().insert(index, draw.clone());
        }
        Ok(draw)
    }
}

impl Draw {
    pub fn blame(&self, cause: &str) -> Error {
        let Original { seed, size, .. } = self.origin;
        Error::Invalid(format!(
            "the generator, given seed {seed} and size {size}, made an input that cannot be used: \
             {cause}{}\nThe input:\n{}",
            size_advice(size),
            start_of(&self.input)
        ))
    }
}

/// Walks the sequence, and passes over the inputs that it has met.
pub struct Cursor<'a> {
    supply: &'a InputSupply<'a>,
    next: u64,
    met: HashSet<blake3::Hash>,
    repeats: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(supply: &'a InputSupply<'a>) -> Self {
        Self { supply, next: 0, met: HashSet::new(), repeats: 0 }
    }

    /// The new inputs among the next `count`; `None` at the end. An error keeps its place in the
    /// order, so that it counts only if nothing before it fails.
    pub fn advance(&mut self, count: usize) -> Option<Vec<Result<Arc<Draw>>>> {
        if self.repeats >= MOST_REPEATS {
            return None;
        }
        let indices: Vec<u64> = (self.next..).take(count).collect();
        self.next += count as u64;
        let mut draws = in_parallel(&indices, |&index| self.supply.draw_at(index));
        draws.retain(|draw| {
            let is_new = self.repeats < MOST_REPEATS
                && draw.as_ref().map_or(true, |draw| self.met.insert(blake3::hash(&draw.input)));
            self.repeats = if is_new { 0 } else { self.repeats + 1 };
            is_new
        });
        Some(draws)
    }
}

fn size_advice(size: u64) -> String {
    match size {
        ..=3 => String::new(),
        _ => format!("\nIf size {size} is more than the assignment allows, lower --max-size."),
    }
}

fn start_of(input: &[u8]) -> String {
    let start = Excerpt::head(input, 400);
    let text = String::from_utf8_lossy(&start.text.0);
    let mut lines: Vec<_> = text.lines().take(10).collect();
    lines.extend((!start.is_whole() || text.lines().count() > lines.len()).then_some("…"));
    if input.is_empty() { "(empty)".into() } else { lines.join("\n") }
}
