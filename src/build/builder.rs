//! Turns a [`Project`] into a [`Program`], or says why that cannot be done.

use super::{
    command::TypedCommand,
    compiler::Compiler,
    frameworks::Frameworks,
    install::Installer,
    keys,
    launch::Launch,
    outcome::{Outcome, StepFailure},
    program::{Home, Profile, Program},
    toolchain::is_system,
};
use crate::files::stem;
use crate::language::{
    BuildRequest, Clues, DIAGNOSIS_ENV, LanguageSettings, OUT, PROGRAM, SANITIZER_ENV, SharedStep,
    SourceNames, build_hint, is_generated, missing_import, valgrind,
};
use crate::model::{BuildReport, Error, Excerpt, Guess, HOLDS_NUL, Obstacle, Result};
use crate::project::{
    Form, Part, Project, ResolveError, Resolved, Resolver, Role, Source, SourceProject,
    missed_sibling,
};
use crate::sandbox::{Command, Sandbox};
use crate::store::fingerprint::Digest;
use std::{cmp::Reverse, collections::HashSet, path::PathBuf, sync::Arc};

const SHOWN_MESSAGE_BYTES: usize = 16 << 10;

#[derive(Debug, Clone)]
pub enum Built {
    Ready(Arc<Program>),
    Failed(BuildFailure),
    NoProgram(Obstacle, String),
}

#[derive(Debug, Clone)]
pub struct BuildFailure {
    pub obstacle: Obstacle,
    pub reason: String,
    pub report: Box<BuildReport>,
    pub guesses: Vec<Guess>,
    pub hit_time_limit: bool,
}

impl BuildFailure {
    /// Its first error, or else its reason.
    pub fn first_cause(&self) -> String {
        self.report.first_error().map_or(self.reason.clone(), ToString::to_string)
    }
}

/// One build of a class.
pub struct Scheduled<'p> {
    /// Its place among the projects that were scheduled.
    pub index: usize,
    project: &'p Project,
    profile: Profile,
    shared: Option<Arc<SharedStep>>,
}

impl Scheduled<'_> {
    /// The build of a project that is much like this one's.
    pub(super) fn of_other<'p>(&self, project: &'p Project) -> Scheduled<'p> {
        let is_prelude = project.source().is_some_and(|it| it.code.prelude.is_some());
        let shared = self.shared.clone().filter(|_| is_prelude);
        Scheduled { index: self.index, project, profile: self.profile, shared }
    }
}

pub struct Builder<'a> {
    pub(super) sandbox: &'a Sandbox,
    pub resolver: Resolver<'a>,
    pub(super) compiler: Compiler<'a>,
    pub(super) frameworks: Frameworks,
}

impl<'a> Builder<'a> {
    pub fn new(sandbox: &'a Sandbox, settings: &LanguageSettings) -> Result<Self> {
        let compiler = Compiler::new(sandbox, settings.build_time_limit);
        let resolver = Resolver::new(sandbox, settings)?;
        Ok(Self { sandbox, resolver, compiler, frameworks: Frameworks::default() })
    }

    /// An error is ours or the command line's; whatever is wrong with the program is a value.
    pub fn build(&self, project: &Project, profile: Profile) -> Result<Built> {
        self.build_scheduled(&Scheduled { index: 0, project, profile, shared: None })
    }

    /// A reference may be written, like a submission, for the assignment's driver or header. It
    /// gets the overlays only if it cannot be built or started without.
    pub fn build_staff(&self, source: &Source, part: Option<Part>) -> Result<Built> {
        let build = |project: &Resolved<Project>| match project {
            Ok(project) => self.build(project, Profile::Ordinary),
            Err(error) => as_value(error.clone()),
        };
        let bare = self.resolver.resolve_bare(source, part);
        let built = build(&bare)?;
        let Some(SourceProject { setup, code, .. }) = bare.as_ref().ok().and_then(Project::source)
        else {
            return Ok(built);
        };
        let starts = setup.language.outline(&code.entry, &code.files.text(&code.entry)).starts;
        if !self.resolver.has_overlays() || starts && matches!(built, Built::Ready(_)) {
            return Ok(built);
        }
        build(&self.resolver.resolve(source, Role::Staff, part))
    }

    /// What `find` says of a program, kept in the build cache under the program's identity.
    pub fn remember(
        &self,
        program: &Program,
        find: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        let key = blake3::keyed_hash(program.identity.as_bytes(), b"remembered");
        let outcome = || Ok(Outcome { messages: find()?, ..Outcome::default() });
        Ok(self.compiler.steps.cached(&key, outcome)?.messages)
    }

    pub fn has_tool(&self, name: &str) -> bool {
        self.compiler.steps.tools.find(name).is_some()
    }

    /// Lets `command` start those of the `tools` that are installed outside the system's folders.
    pub fn provide(&self, command: &mut Command, tools: &[&str]) -> Result<()> {
        let (all, mut launch) = (&self.compiler.steps.tools, Launch::default());
        for tool in tools.iter().filter_map(|name| all.find(name)).filter(|it| !is_system(&it.real))
        {
            launch.provide(all, &tool)?;
        }
        let provided = launch.command(&[], command.limits, command.folder.clone());
        command.readable.extend(provided.readable);
        provided.env.into_iter().for_each(|(name, folders)| command.search_last(name, &folders));
        Ok(())
    }

    /// Looks over a whole class for work that its builds can share. The first to need each piece
    /// of work starts early and the others late, so that no worker waits for it.
    pub fn schedule<'p>(&self, projects: &[&'p Project], profile: Profile) -> Vec<Scheduled<'p>> {
        let builds = projects.iter().enumerate();
        let mut builds: Vec<_> = builds
            .map(|(index, project)| Scheduled { index, project, profile, shared: None })
            .collect();
        let may_share =
            (projects.len() > 1 || self.compiler.steps.has_cache()) && profile == Profile::Ordinary;
        for setup in self.resolver.languages.iter().filter(|_| may_share) {
            let to_compile = builds.iter_mut().filter_map(|build| {
                let code = &build.project.source().filter(|it| it.setup.name == setup.name)?.code;
                let key = self.compiler.key(setup, code, "").ok()?;
                (!self.compiler.steps.is_cached(&key)).then_some((build, code))
            });
            let (builds, class): (Vec<_>, Vec<_>) = to_compile.unzip();
            let shared = setup.language.shared_steps(&setup.commands, &class);
            builds.into_iter().zip(shared).for_each(|(build, shared)| build.shared = shared);
        }
        let mut started = HashSet::new();
        builds.sort_by_cached_key(|build| {
            let cost = build.shared.as_ref().map_or(0, |it| it.cost);
            let is_first = build.shared.as_ref().is_some_and(|it| started.insert(Arc::as_ptr(it)));
            (Reverse(if is_first { cost } else { 0 }), cost)
        });
        builds
    }

    pub fn build_scheduled(&self, build: &Scheduled) -> Result<Built> {
        let typed = || {
            let (tools, languages) = (&self.compiler.steps.tools, &self.resolver.languages);
            TypedCommand::new(self.sandbox, tools, languages, build.project.role)
        };
        let ready = |program| Built::Ready(Arc::new(program));
        let built = match &build.project.form {
            Form::Source(source) => self.build_source(source, build),
            Form::Executable(path) => typed().executable(path).map(ready),
            Form::Command { argv, folder } => typed().command(argv, folder).map(ready),
            Form::Builtin(builtin) => {
                let program =
                    Program::new(Launch::default(), keys::of_builtin(builtin.name), "builtin");
                Ok(ready(Program { builtin: Some(builtin), ..program }))
            }
        };
        built.or_else(as_value)
    }

    fn build_source(&self, project: &SourceProject, build: &Scheduled) -> Resolved<Built> {
        let SourceProject { code, taken_alone, .. } = project;
        let setup = &self.compiler.with_helpers(&project.setup, code);
        let (sanitizers, languages) = (setup.language.facts().sanitize, &self.resolver.languages);
        let profile = if sanitizers.is_empty() { Profile::Ordinary } else { build.profile };
        let sanitize = match profile {
            Profile::Ordinary => "",
            Profile::Sanitized | Profile::Diagnosis => sanitizers,
            Profile::Filled(flags) => flags,
            Profile::LeakCheck => valgrind::BUILD_FLAGS,
        };
        let request = BuildRequest::new(code, &setup.commands);
        let request = BuildRequest { sanitize, shared: build.shared.as_ref(), ..request };
        let key = self.compiler.key(setup, code, sanitize)?;
        let mut outcome = self.compiler.compile(setup, request, &key)?;
        let mut guesses = std::mem::take(&mut outcome.guesses);

        let sources = code.files.names().filter(|it| languages.is_code(it)).map(str::to_owned);
        let sources = sources.filter(|it| !(code.is_harnessed && is_generated(it)));
        let mut names = SourceNames {
            folders: Vec::new(),
            sources: sources.collect(),
            renamed: code.renamed.clone(),
        };
        let mut report = report(project, &outcome, &names);
        if let Some((obstacle, reason)) = self.why_it_failed(project, &outcome)? {
            let hit_time_limit = outcome.failure.is_some_and(StepFailure::is_time_limit);
            let lack = report
                .first_error()
                .and_then(|it| missing_import(&it.message, it.location.as_ref()));
            report.hint = build_hint(setup.language.facts().habits, code, &report).or(lack);
            let failure =
                BuildFailure { obstacle, reason, report: report.into(), guesses, hit_time_limit };
            return Ok(Built::Failed(failure));
        }
        if setup.commands.run.iter().any(|it| it.contains("{program}"))
            && !outcome.products.has(PROGRAM)
        {
            let cause = "`build` must write {program}, or `run` must start something else";
            return Err(
                Error::Fault(format!("casemark.toml: [language.{}]: {cause}", setup.name)).into()
            );
        }

        let folder = self.sandbox.scratch_dir()?;
        let installer = Installer {
            tools: &self.compiler.steps.tools,
            languages,
            project,
            setup,
            folder: &folder,
        };
        let (mut launch, program_guess) = installer.install(outcome.products)?;
        names.folders = vec![folder.join(OUT), folder];
        let valgrind = (profile == Profile::LeakCheck).then(|| self.valgrind(&mut launch));
        let valgrind = valgrind.transpose()?;
        let mut identity = keys::of_program(&key, setup, &launch.tools);
        if profile != Profile::Ordinary {
            launch.set_env(SANITIZER_ENV);
        }
        if profile == Profile::Diagnosis {
            launch.set_env(DIAGNOSIS_ENV);
            identity = keys::for_diagnosis(&identity);
        }
        guesses.extend(program_guess);
        let home = self.home(project, &names)?;
        Ok(Built::Ready(Arc::new(Program {
            report,
            guesses,
            home,
            clues: Arc::new(clues(project, &names)),
            names,
            language: setup.is_built_in().then_some(setup.language),
            time_factor: setup.time_factor,
            profile,
            can_sanitize: !sanitizers.is_empty(),
            valgrind,
            is_alone: taken_alone.is_some(),
            harnessed: code.is_harnessed.then(|| Arc::new(build.project.clone())),
            ..Program::new(launch, identity, &setup.name)
        })))
    }

    fn valgrind(&self, launch: &mut Launch) -> Result<PathBuf> {
        const ABSENT: &str = "`leak_free` needs valgrind, which is not on the PATH; install it \
                              (Debian and Ubuntu: apt install valgrind)";
        let tools = &self.compiler.steps.tools;
        launch.provide(tools, &tools.find("valgrind").ok_or(Error::Fault(ABSENT.into()))?)
    }

    fn home(
        &self,
        SourceProject { code, submitted, .. }: &SourceProject,
        names: &SourceNames,
    ) -> Result<Home> {
        let mut own = submitted.clone();
        own.by_name.retain(|name, _| !code.given.contains(name));
        let mut home = Home {
            folders: names.folders.last().cloned().into_iter().collect(),
            hash: None,
            name: Some(stem(code.students_name(&code.entry)).to_owned()),
            given: code.given.clone(),
        };
        if !own.by_name.is_empty() {
            let folder = self.sandbox.scratch_dir()?;
            own.write_into(&folder)?;
            home.folders.push(folder);
            home.hash = Some(Digest::default().files(&own).finish());
        }
        Ok(home)
    }

    /// `None` for a build that made something to start.
    fn why_it_failed(
        &self,
        project: &SourceProject,
        outcome: &Outcome,
    ) -> Resolved<Option<(Obstacle, String)>> {
        let (code, language) = (&project.code, project.setup.language);
        let Some(failure) = outcome.failure else {
            return Ok(language.nothing_to_start(code).map(|it| (Obstacle::NoMain, it.to_owned())));
        };
        if let Some(dialect) = language.other_dialect(&code.files.text(&code.entry)) {
            let takes = self.resolver.languages.allowed_names();
            let reason =
                format!("it is written in {dialect}, and this assignment takes only: {takes}");
            return Err(ResolveError::NoProgram(Obstacle::OtherLanguage, reason));
        }
        let messages = String::from_utf8_lossy(&outcome.messages);
        let (obstacle, mut reason) = match failure {
            StepFailure::Rejected if language.reports_no_main(&messages) => {
                (Obstacle::NoMain, "it has no `main` function".into())
            }
            StepFailure::Stopped(_) => (Obstacle::BuildLimit, failure.words(self.compiler.limits)),
            _ => (Obstacle::CompileError, failure.words(self.compiler.limits)),
        };
        let is_text = |name: &&str| self.resolver.languages.is_code(name);
        let has_nul =
            |name: &&str| code.files.by_name.get(*name).is_some_and(|it| it.bytes.contains(&0));
        if let Some(name) = code.files.names().filter(is_text).find(has_nul) {
            reason += &format!("; {} {HOLDS_NUL}", code.students_name(name));
        }
        let alone = project.taken_alone.as_deref();
        if let Some(sibling) =
            alone.and_then(|it| missed_sibling(it, language, &messages, self.sandbox))
        {
            reason +=
                &format!("; it was built alone, so if it needs {sibling}, give the folder instead");
        }
        Ok(Some((obstacle, reason)))
    }
}

fn clues(SourceProject { setup, code, .. }: &SourceProject, names: &SourceNames) -> Clues {
    // A build tool cannot read the sources that it builds.
    let is_tool = !setup.language.facts().governs.is_empty();
    let reads = |name: &String| setup.language.outline(name, &code.files.text(name)).reads_input;
    let reads_input = is_tool || code.is_harnessed || names.sources.iter().any(reads);
    let mut commands = [&setup.commands.build[..], &setup.commands.flags].concat();
    commands.extend(is_tool.then(|| code.files.text(&code.entry).into_owned()));
    Clues::new(setup.language.facts().habits, code.clone(), commands.join(" "), reads_input)
}

fn as_value(error: ResolveError) -> Result<Built> {
    match error {
        ResolveError::NoProgram(kind, reason) => Ok(Built::NoProgram(kind, reason)),
        ResolveError::Error(error) => Err(error),
    }
}

fn report(
    SourceProject { setup, code, .. }: &SourceProject,
    outcome: &Outcome,
    names: &SourceNames,
) -> BuildReport {
    let messages = Some(&outcome.messages).filter(|it| !it.trim_ascii().is_empty());
    let most = if code.is_throwaway { outcome.messages.len() } else { SHOWN_MESSAGE_BYTES };
    let messages = messages.map(|it| Excerpt::head(it, most));
    let shown = messages.as_ref().map(|it| String::from_utf8_lossy(&it.text.0)).unwrap_or_default();
    let compiles = !setup.language.facts().is_interpreted && !setup.commands.build.is_empty();
    BuildReport {
        language: setup.name.clone(),
        wall_ms: outcome.wall.filter(|_| compiles).map(|wall| wall.as_secs_f64() * 1000.0),
        cached: compiles && outcome.wall.is_none(),
        diagnostics: setup.language.diagnostics(&shown, names),
        messages,
        hint: None,
    }
}
