//! Compiles one program: decides which builds to try, and rules out that a failure is ours.

use super::{
    keys,
    memo::Memo,
    outcome::{Outcome, StepFailure},
    steps::{OWN_TIME, StepRunner, broken_toolchain, kept},
};
use crate::language::{BuildRequest, Code, Helper, LanguageSetup, SourceNames, Step};
use crate::model::{Error, Guess, GuessKind, Limits, MIB, Result, Severity};
use crate::sandbox::Sandbox;
use blake3::Hash;
use std::time::Duration;

const DEFAULT_TIME: Duration = Duration::from_secs(30);
const MEMORY_BYTES: u64 = 2048 * MIB;
/// A compiler stops after some errors, and mending one may bring the next to light.
const MOST_MENDS: usize = 4;
const MESSAGE_BYTES: u64 = 8 * MIB;

pub struct Compiler<'a> {
    pub steps: StepRunner<'a>,
    pub limits: Limits,
    trials: Memo<Result<()>>,
    /// By language, the messages with which an empty program fails under the assignment's flags.
    said_of_flags: Memo<Option<String>>,
}

impl<'a> Compiler<'a> {
    pub fn new(sandbox: &'a Sandbox, time_limit: Option<Duration>) -> Self {
        let cpu = time_limit.unwrap_or(DEFAULT_TIME);
        Self {
            steps: StepRunner::new(sandbox),
            limits: Limits {
                cpu,
                memory_bytes: MEMORY_BYTES,
                output_bytes: MESSAGE_BYTES,
                early_cutoff: None,
            },
            trials: Memo::default(),
            said_of_flags: Memo::default(),
        }
    }

    /// The setup, with the programs at hand for those that the code's own build file names.
    pub fn with_helpers(&self, setup: &LanguageSetup, code: &Code) -> LanguageSetup {
        let mut setup = setup.clone();
        let wanted = setup.language.wanted_helpers(code).into_iter();
        setup.commands.helpers = wanted.filter_map(|it| self.steps.tools.helper(it)).collect();
        setup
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
        let compiler = self.steps.tools.for_build(setup)?.into_iter().next().map(|it| it.real);
        let request = BuildRequest { compiler: compiler.as_deref(), ..request };
        if request.code.is_throwaway {
            return self.throwaway(setup, request);
        }
        self.steps.cached(key, || {
            let outcome = match request.sanitize {
                "" => self.ordinary(setup, request)?,
                _ => self.sanitized(setup, request)?,
            };
            if outcome.failure.is_some() {
                self.rule_out_our_fault(setup, &outcome)?;
            }
            Ok(outcome)
        })
    }

    fn throwaway(&self, setup: &LanguageSetup, request: BuildRequest) -> Result<Outcome> {
        // The objects of a shortcut would go into the cache, but a harness is too slow without.
        let shortcut = request.code.is_harnessed.then(|| setup.language.shortcut(&request));
        let step = shortcut.flatten().unwrap_or_else(|| setup.language.build(&request));
        self.attempt(setup, &request, &Step { keeps_all_messages: true, ..step })
    }

    /// Where the course's flags say what compiles, ours can only make the program faster.
    fn ordinary(&self, setup: &LanguageSetup, request: BuildRequest) -> Result<Outcome> {
        let Some(course) = setup.language.course_builds(request.commands) else {
            return self.build(setup, request);
        };
        let ruling = BuildRequest { commands: &course.ruling, shared: None, ..request };
        let mut ruling = self.build(setup, ruling)?;
        if ruling.failure.is_some() {
            return Ok(ruling);
        }
        let mut tuned = self.build(setup, BuildRequest { commands: &course.tuned, ..request })?;
        tuned.add_time_of(&ruling);
        ruling.is_doubtful = tuned.is_doubtful;
        Ok(if tuned.failure.is_none() { tuned } else { ruling })
    }

    /// The ordinary build accepts or rejects a program, so sanitizers never do.
    fn sanitized(&self, setup: &LanguageSetup, request: BuildRequest) -> Result<Outcome> {
        let key = self.key(setup, request.code, "")?;
        let mut ordinary = self.compile(setup, BuildRequest { sanitize: "", ..request }, &key)?;
        if ordinary.failure.is_some() {
            return Ok(ordinary);
        }
        let course = setup.language.course_builds(request.commands);
        let commands = course.as_ref().map_or(request.commands, |it| &it.tuned);
        let sanitized = self.build(setup, BuildRequest { commands, ..request })?;
        if sanitized.failure.is_none() {
            return Ok(sanitized);
        }
        self.try_toolchain(setup, request.sanitize)?;
        ordinary.is_doubtful = sanitized.is_doubtful;
        let text = "It does not build with sanitizers, so it was run without them.";
        ordinary.guesses.push(Guess::new(GuessKind::Toolchain, [], text));
        Ok(ordinary)
    }

    fn build(&self, setup: &LanguageSetup, request: BuildRequest) -> Result<Outcome> {
        let shortcut = setup.language.shortcut(&request);
        let mut outcome = match shortcut.map(|it| self.attempt(setup, &request, &it)).transpose()? {
            Some(outcome) if outcome.failure != Some(StepFailure::Rejected) => outcome,
            Some(outcome)
                if request.code.prelude.is_some() && lacks_a_function(&request, &outcome) =>
            {
                outcome
            }
            // Only the whole command says what is wrong, so a shortcut can never fail a program.
            _ => self.with_mends(setup, request)?,
        };
        let stand_ins = request.commands.helpers.iter().filter(|it| it.is_stand_in);
        outcome.guesses.extend(stand_ins.map(|Helper { named, found, .. }| {
            let text = format!("`{named}` is not installed, so `{found}` stands in for it.");
            Guess::new(GuessKind::Toolchain, [], text)
        }));
        outcome.guesses.extend(setup.language.build_guess(request.code, &outcome.products));
        Ok(outcome)
    }

    /// Builds it again for as long as its language finds a failure to be the toolchain's.
    fn with_mends(&self, setup: &LanguageSetup, request: BuildRequest) -> Result<Outcome> {
        let mut outcome = self.attempt(setup, &request, &setup.language.build(&request))?;
        let mut code = request.code.clone();
        for _ in 0..MOST_MENDS {
            let messages = String::from_utf8_lossy(&outcome.messages);
            let mended = (outcome.failure == Some(StepFailure::Rejected)).then(|| {
                let request = BuildRequest { code: &code, ..request };
                let own = code.mend.and_then(|mend| mend(&code, &messages));
                own.or_else(|| setup.language.mended(&request, &messages))
            });
            let Some(mended) = mended.flatten() else { break };
            code = mended;
            let request = BuildRequest { code: &code, shared: None, ..request };
            let mut next = self.attempt(setup, &request, &setup.language.build(&request))?;
            next.add_time_of(&outcome);
            outcome = next;
        }
        let mut best =
            self.in_any_standard(setup, BuildRequest { code: &code, ..request }, outcome)?;
        best.guesses.extend(code.guesses.into_iter().skip(request.code.guesses.len()));
        Ok(best)
    }

    /// `best` is the outcome in the usual standard. If no other builds it either, the messages are
    /// those of the one that came closest.
    fn in_any_standard(
        &self,
        setup: &LanguageSetup,
        request: BuildRequest,
        mut best: Outcome,
    ) -> Result<Outcome> {
        let whole =
            |request: BuildRequest| self.attempt(setup, &request, &setup.language.build(&request));
        let errors = |outcome: &Outcome| {
            let messages = String::from_utf8_lossy(&outcome.messages);
            let diagnostics = setup.language.diagnostics(&messages, &SourceNames::default());
            diagnostics.iter().filter(|it| it.severity == Severity::Error).count()
        };
        for standard in setup.commands.standards.iter().skip(1) {
            if best.failure != Some(StepFailure::Rejected) || lacks_a_function(&request, &best) {
                break;
            }
            let mut other =
                whole(BuildRequest { standard: Some(standard), shared: None, ..request })?;
            // A compiler that names the standard does not know it.
            let is_closer = errors(&other) < errors(&best) && !other.says(standard);
            if other.failure.is_none_or(StepFailure::is_time_limit) || is_closer {
                let text =
                    format!("It was built with {standard}, since the usual standard failed.");
                other.guesses.push(Guess::new(GuessKind::Standard, [], text));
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
        outcome.messages = setup.language.tidy_messages(kept(names.tidy(&outcome.messages), step));
        Ok(outcome)
    }

    /// A failed build counts against a student only if the toolchain is known to work.
    fn rule_out_our_fault(&self, setup: &LanguageSetup, outcome: &Outcome) -> Result<()> {
        let messages = String::from_utf8_lossy(&outcome.messages);
        let refusal = messages.lines().find(|it| refuses_a_flag(it, &setup.commands.flags));
        if let Some(line) = refusal.or_else(|| self.fails_any_program(setup, &messages)) {
            let name = &setup.name;
            return Err(Error::Fault(format!("casemark.toml: [language.{name}] `flags`: {line}")));
        } else if let Some(lack) = setup.language.missing_tool(&setup.commands, &messages) {
            return Err(Error::Fault(lack));
        }
        self.try_toolchain(setup, "")
    }

    /// The first of the `messages`, if they are just what an empty program gets with the flags.
    fn fails_any_program<'m>(&self, setup: &LanguageSetup, messages: &'m str) -> Option<&'m str> {
        let (language, commands) = (setup.language, &setup.commands);
        let is_tried = !commands.flags.is_empty() && language.facts().governs.is_empty();
        let (name, text) = language.facts().trial.filter(|_| is_tried)?;
        let said = self.said_of_flags.get(&setup.name, || {
            let code = Code::of_one_file(name, text);
            let request = BuildRequest::new(&code, commands);
            let outcome = self.attempt(setup, &request, &language.build(&request)).ok()?;
            outcome.failure.map(|_| String::from_utf8_lossy(&outcome.messages).into_owned())
        });
        // Flags may ask for a file or a function that the student was to write.
        let asks_for_work = ["No such file", "not found", "no such file", "undefined"];
        let is_ours = said? == messages && !asks_for_work.iter().any(|it| messages.contains(it));
        messages.lines().next().filter(|_| is_ours && commands.is_stock_build)
    }

    fn try_toolchain(&self, setup: &LanguageSetup, sanitize: &str) -> Result<()> {
        let trial = setup.language.facts().trial.filter(|_| setup.commands.is_stock_build);
        let Some((name, text)) = trial else { return Ok(()) };
        self.trials.get(&format!("{} {sanitize}", setup.name), || {
            let code = Code::of_one_file(name, text);
            let stock = self.with_helpers(&LanguageSetup::stock(setup.language), &code);
            let request = BuildRequest { sanitize, ..BuildRequest::new(&code, &stock.commands) };
            let step = stock.language.build(&request);
            let limits = Limits { cpu: OWN_TIME, ..self.limits };
            let trial = self.steps.run(&stock, &step, limits)?;
            trial.failure.map_or(Ok(()), |_| Err(broken_toolchain(setup, &trial, limits)))
        })
    }
}

/// Unfinished work often fails to link with a harness, and no other way to build it would help.
fn lacks_a_function(request: &BuildRequest, outcome: &Outcome) -> bool {
    request.code.is_harnessed && outcome.says("undefined reference to")
}

/// Whether this line is the compiler itself, and no line of source, refusing one of the `flags`.
fn refuses_a_flag(line: &str, flags: &[String]) -> bool {
    let refusals = [
        "unrecognized",
        "Unrecognized",
        "invalid flag",
        "unknown argument",
        "no option",
        "unknown warning option",
        "invalid value",
        "unsupported option",
    ];
    let is_from_driver = !line.starts_with(' ') && !line.split(": ").any(|it| it.contains(':'));
    is_from_driver
        && refusals.iter().any(|it| line.contains(it))
        && flags.iter().any(|it| it.starts_with('-') && line.contains(it.trim_start_matches('-')))
}
