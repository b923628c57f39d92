//! Compiles one program: tries its language's standards, and rules out that a failure is ours.

use super::{
    keys,
    memo::Memo,
    outcome::{Outcome, StepFailure},
    steps::{KEPT_MESSAGE_BYTES, OWN_TIME, StepRunner, broken_toolchain},
};
use crate::language::{BuildRequest, Code, LanguageSetup, SourceNames, Step};
use crate::model::{Error, Excerpt, Limits, MIB, Result, Severity};
use crate::sandbox::Sandbox;
use blake3::Hash;
use std::time::Duration;

const DEFAULT_TIME: Duration = Duration::from_secs(30);
const MEMORY_BYTES: u64 = 2048 * MIB;
const MESSAGE_BYTES: u64 = 8 * MIB;

pub struct Compiler<'a> {
    pub steps: StepRunner<'a>,
    pub limits: Limits,
    trials: Memo<Result<()>>,
}

impl<'a> Compiler<'a> {
    pub fn new(sandbox: &'a Sandbox, time_limit: Option<Duration>) -> Self {
        let cpu = time_limit.unwrap_or(DEFAULT_TIME);
        Self {
            steps: StepRunner::new(sandbox),
            limits: Limits { cpu, memory_bytes: MEMORY_BYTES, output_bytes: MESSAGE_BYTES },
            trials: Memo::default(),
        }
    }

    pub fn key(&self, setup: &LanguageSetup, code: &Code, sanitize: &str) -> Result<Hash> {
        Ok(keys::of_build(setup, code, sanitize, &self.steps.machine(setup)?))
    }

    pub fn compile(
        &self,
        setup: &LanguageSetup,
        request: BuildRequest,
        key: &Hash,
    ) -> Result<Outcome> {
        if setup.commands.build.is_empty() {
            return Ok(Outcome::default());
        }
        self.steps.cached(key, || {
            let in_steps = setup.language.build_in_steps(&request);
            let outcome =
                match in_steps.map(|step| self.attempt(setup, &request, &step)).transpose()? {
                    Some(outcome) if outcome.failure != Some(StepFailure::Rejected) => outcome,
                    // Only the whole command says what is wrong, so the steps can never fail a program.
                    _ => self.in_any_standard(setup, request)?,
                };
            if outcome.failure.is_some() {
                self.rule_out_our_fault(setup, &outcome)?;
            }
            Ok(outcome)
        })
    }

    /// If no standard builds it, the messages are those of the one that came closest.
    fn in_any_standard(&self, setup: &LanguageSetup, request: BuildRequest) -> Result<Outcome> {
        let whole =
            |request: BuildRequest| self.attempt(setup, &request, &setup.language.build(&request));
        let errors = |outcome: &Outcome| {
            let messages = String::from_utf8_lossy(&outcome.messages);
            let diagnostics = setup.language.diagnostics(&messages, &SourceNames::default());
            diagnostics.iter().filter(|it| it.severity == Severity::Error).count()
        };
        let mut best = whole(request)?;
        for standard in setup.commands.standards.iter().skip(1) {
            if best.failure != Some(StepFailure::Rejected) {
                break;
            }
            let mut other =
                whole(BuildRequest { standard: Some(standard), shared: None, ..request })?;
            // A compiler that names the standard does not know it.
            let is_closer = errors(&other) < errors(&best) && !other.says(standard);
            if other.failure.is_none_or(StepFailure::is_time_limit) || is_closer {
                other.other_standard = Some((*standard).into());
                std::mem::swap(&mut best, &mut other);
            }
            best.add_time_of(&other);
        }
        Ok(best)
    }

    fn attempt(
        &self,
        setup: &LanguageSetup,
        request: &BuildRequest,
        step: &Step,
    ) -> Result<Outcome> {
        let mut outcome = self.steps.run(setup, step, self.limits)?;
        let names = SourceNames { renamed: request.code.renamed.clone(), ..SourceNames::default() };
        let messages = Excerpt::head(&names.tidy(&outcome.messages), KEPT_MESSAGE_BYTES).text.0;
        outcome.messages = setup.language.tidy_messages(messages);
        Ok(outcome)
    }

    /// A failed build counts against a student only if the toolchain is known to work.
    fn rule_out_our_fault(&self, setup: &LanguageSetup, outcome: &Outcome) -> Result<()> {
        let messages = String::from_utf8_lossy(&outcome.messages);
        if let Some(line) = messages.lines().find(|it| refuses_a_flag(it, &setup.commands.flags)) {
            let name = &setup.name;
            return Err(Error::Fault(format!("casemark.toml: [language.{name}] `flags`: {line}")));
        } else if let Some(lack) = setup.language.missing_tool(&messages) {
            return Err(Error::Fault(lack));
        }
        let trial = setup.language.facts().trial.filter(|_| setup.commands.is_stock_build);
        let Some((name, text)) = trial else { return Ok(()) };
        self.trials.get(&setup.name, || {
            let (stock, code) =
                (LanguageSetup::stock(setup.language), Code::of_one_file(name, text));
            let step = stock.language.build(&BuildRequest::new(&code, &stock.commands));
            let limits = Limits { cpu: OWN_TIME, ..self.limits };
            let trial = self.steps.run(&stock, &step, limits)?;
            trial.failure.map_or(Ok(()), |_| Err(broken_toolchain(setup, &trial, limits)))
        })
    }
}

/// Whether this line is the compiler itself, and no line of source, refusing one of the `flags`.
fn refuses_a_flag(line: &str, flags: &[String]) -> bool {
    let refusals = ["unrecognized", "Unrecognized", "invalid flag", "unknown argument"];
    let is_from_driver = !line.starts_with(' ') && !line.split(": ").any(|it| it.contains(':'));
    is_from_driver
        && refusals.iter().any(|it| line.contains(it))
        && flags.iter().any(|it| it.starts_with('-') && line.contains(it.trim_start_matches('-')))
}
