//! What a command that runs programs sets up first: the assignment, the workers and the sandbox.

use crate::assignment::{Assignment, Overrides, Suite};
use crate::grade::{Grader, list_tests};
use crate::model::{Error, Event, Result};
use crate::report::Console;
use crate::sandbox::{Sandbox, lift_soft_limits};
use crate::store::RecordStore;
use std::{num::NonZero, path::PathBuf, sync::OnceLock};

/// Where `grade` puts its results unless told otherwise.
pub const DEFAULT_OUT: &str = "graded";

#[derive(Debug, Clone, Default)]
pub struct SetupOptions {
    pub overrides: Overrides,
    /// `None` is one for each core.
    pub jobs: Option<u16>,
    pub no_sandbox: bool,
    pub cold: bool,
}

pub struct Setup<'a> {
    pub assignment: Assignment,
    pub sandbox: Sandbox,
    pub console: &'a Console,
    events: Box<dyn Fn(Event) + Sync + 'a>,
    no_sandbox: bool,
}

impl<'a> Setup<'a> {
    /// No run will read the assignment's secrets, nor `also_hidden`.
    pub fn open(
        options: &SetupOptions,
        also_hidden: &[PathBuf],
        console: &'a Console,
    ) -> Result<Self> {
        Ok(Self::open_while(options, also_hidden, console, |_| ())?.0)
    }

    /// Reads the cases while the sandbox is probed.
    pub fn with_suite(
        options: &SetupOptions,
        also_hidden: &[PathBuf],
        console: &'a Console,
    ) -> Result<(Self, Suite)> {
        let early = |it: &Assignment| it.test_files.is_empty().then(|| it.suite());
        let (setup, suite) = Self::open_while(options, also_hidden, console, early)?;
        let suite = suite.map_or_else(|| setup.suite(), |it| Ok(setup.with_warnings(it?)))?;
        Ok((setup, suite))
    }

    fn open_while<T: Send>(
        options: &SetupOptions,
        also_hidden: &[PathBuf],
        console: &'a Console,
        meanwhile: impl FnOnce(&Assignment) -> T + Send,
    ) -> Result<(Self, T)> {
        let assignment = Assignment::open(&options.overrides)?;
        assignment.warnings.iter().for_each(|warning| console.warn(warning));
        start_workers(options.jobs)?;
        let results = [assignment.root.join(DEFAULT_OUT), DEFAULT_OUT.into()];
        let hidden = [&assignment.secrets, also_hidden, &results].concat();
        let isolate = !options.no_sandbox;
        let (sandbox, done) =
            rayon::join(|| Sandbox::new(&hidden, isolate), || meanwhile(&assignment));
        let mut sandbox = sandbox?;
        if options.cold {
            sandbox.forbid_warm_starts();
        }
        let events = Box::new(|event: Event| console.show(event));
        Ok((Self { assignment, sandbox, console, events, no_sandbox: options.no_sandbox }, done))
    }

    pub fn suite(&self) -> Result<Suite> {
        let Assignment { test_files, test_lists, .. } = &self.assignment;
        if !test_files.is_empty() && test_lists.get().is_none() {
            test_lists.set(list_tests(&self.grader()?)?).ok();
        }
        Ok(self.with_warnings(self.assignment.suite()?))
    }

    fn with_warnings(&self, suite: Suite) -> Suite {
        suite.warnings.iter().for_each(|warning| self.console.warn(warning));
        suite
    }

    /// For running the assignment's own programs.
    pub fn grader(&self) -> Result<Grader<'_>> {
        Grader::new(&self.sandbox, &self.assignment, &self.events, None)
    }

    /// For judging submissions: where the time limit is not stated, it follows from `suite`.
    pub fn grader_for(&self, suite: &Suite) -> Result<Grader<'_>> {
        self.recording_grader_for(suite, None)
    }

    /// The runs from which a time limit follows are recorded too, so a regrade derives the same.
    pub fn recording_grader_for<'s>(
        &'s self,
        suite: &Suite,
        store: Option<&'s dyn RecordStore>,
    ) -> Result<Grader<'s>> {
        let grader = Grader::new(&self.sandbox, &self.assignment, &self.events, store)?;
        grader.derive_time_limit(suite)?;
        Ok(grader)
    }

    /// For a command that may run no program, and so cannot see whether there is a log.
    pub fn warn_of_possible_log(&self) {
        if self.assignment.judge.has_unjudged_log() {
            self.console.warn(
                "there is a testlib interactor and no `checker`. If the interactor only writes the \
                 answers to its log, every program passes; try a wrong one with `casemark check`",
            );
        }
    }

    /// For someone's own program: a weak sandbox is worth a line.
    pub fn note_weak_sandbox(&self) {
        if !self.no_sandbox && !self.sandbox.protection().answers_hidden {
            self.console.note("this machine cannot hide the answers or your files from programs; see `casemark doctor`");
        }
    }

    /// For other people's programs: a weak sandbox must have been accepted.
    pub fn require_sandbox(&self) -> Result<()> {
        if self.no_sandbox || self.sandbox.protection().answers_hidden {
            return Ok(());
        }
        let problem = "this machine cannot hide the answers from submissions";
        if self.assignment.sandbox_optional {
            self.console.warn(&format!("{problem}; see `casemark doctor`"));
            return Ok(());
        }
        let exposed = self.sandbox.exposed_secrets().next();
        let remedy = match exposed.filter(|_| self.sandbox.protection().layers.separate_user) {
            Some(path) => format!("close {} to other users (chmod o-rwx)", path.display()),
            None => "see `casemark doctor`".into(),
        };
        Err(Error::Invalid(format!(
            "{problem}, so nothing was graded; {remedy}, or accept that with --no-sandbox or \
             `sandbox = \"preferred\"` in casemark.toml"
        )))
    }
}

/// The standard library's count respects both CPU affinity and a container's quota.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

fn start_workers(jobs: Option<u16>) -> Result<()> {
    static STARTED: OnceLock<Result<()>> = OnceLock::new();
    let start = || {
        lift_soft_limits();
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(jobs.map_or_else(cores, usize::from));
        pool.build_global().map_err(|cause| {
            Error::Fault(format!("cannot start the workers: {cause}; try a smaller --jobs"))
        })
    };
    STARTED.get_or_init(start).clone()
}
