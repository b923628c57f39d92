//! Turns a [`Source`] into a [`Program`], or says why that cannot be done.

mod find;
mod install;

use crate::program::{
    LanguageSettings, Program, Source, candidates,
    command::Typed,
    compile::{Compiler, Job, OUT, Outcome, PROGRAM},
    entry::Plan,
    files::{File, Files, extension, hash_parts, is_among},
    gather::{Gathered, Listing, Refusal, is_code, refuse},
    headers, java,
    language::{self, Family, JAVA_FLAGS, Language, Languages, NODE_FLAGS, SANITIZER_ENV},
    launch::Launch,
    runnable::{Names, Parts},
    scan,
};
use crate::{
    model::{BuildReport, Ending, Error, Excerpt, Result},
    sandbox::{Folder, Sandbox},
};
use blake3::{Hash, Hasher};
use find::Found;
use std::{
    cmp::Reverse,
    collections::BTreeSet,
    path::{Path, PathBuf},
};

const SHOWN_MESSAGE_BYTES: usize = 16 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Student,
    /// A student's program, built to stop and report at its first memory error.
    Sanitized,
    /// A reference, checker, validator or generator: trusted to lie among hidden files.
    Staff,
}

#[derive(Debug, Clone)]
pub enum Built {
    Ready(Program),
    Failed { reason: String, report: BuildReport, hit_time_limit: bool },
    NoProgram(String),
}

/// What this machine has for one language.
#[derive(Debug, Clone)]
pub struct ToolchainStatus {
    pub language: String,
    /// Its path and version, or else what is wrong and what to install.
    pub found: Result<(PathBuf, String), String>,
}

pub struct Builder<'a> {
    sandbox: &'a Sandbox,
    languages: Languages,
    overlays: Vec<(Option<String>, Files)>,
    overlay_folders: Vec<PathBuf>,
    compiler: Compiler<'a>,
}

impl<'a> Builder<'a> {
    pub fn new(sandbox: &'a Sandbox, settings: &LanguageSettings) -> Result<Self> {
        let languages = Languages::new(settings)?;
        let (mut overlays, mut overlay_folders) = (Vec::new(), Vec::new());
        for (language, folder) in &settings.overlays {
            let real = folder.canonicalize().map_err(|cause| Error::unreadable(folder, cause))?;
            let listing = Listing::following_links(&real);
            let files = listing.and_then(|it| it.load(|_| true, |name| is_code(name, &languages)));
            overlays.push((language.clone(), files.map_err(|refusal| refusal.about(folder))?));
            overlay_folders.push(real);
        }
        let compiler = Compiler::new(sandbox, settings.build_time_limit);
        Ok(Self { sandbox, languages, overlays, overlay_folders, compiler })
    }

    /// Looks over a whole class to see which headers are worth precompiling. Returns the order
    /// in which to start the builds, as indices, so that no worker waits for such a header.
    pub fn prepare(&self, sources: &[Source]) -> Vec<usize> {
        if sources.len() < 2 {
            return (0..sources.len()).collect();
        }
        let leading = |source: &Source| {
            let Source::Path(path) = source else { return None };
            let Found::Code { plan, .. } = self.find(path, Role::Student, true).ok()? else {
                return None;
            };
            let leading = Some(headers::leading(&plan)).filter(|it| !it.is_empty())?;
            let key = self.compiler.key(Job { plan: &plan, sanitized: false }).ok()?;
            self.compiler.cached(&key).is_none().then_some(leading)
        };
        let leading: Vec<_> = sources.iter().map(|it| leading(it).unwrap_or_default()).collect();
        let chosen = self.compiler.header_sets.get_or_init(|| headers::choose(&leading));
        let mut started = BTreeSet::new();
        let mut order: Vec<_> = leading
            .iter()
            .enumerate()
            .map(|(index, leading)| {
                let set = headers::best_for(chosen, leading);
                let cost = set.map_or(0, headers::cost);
                let makes_header = set.is_some_and(|set| started.insert(set));
                (Reverse(if makes_header { cost } else { 0 }), cost, index)
            })
            .collect();
        order.sort();
        order.into_iter().map(|(_, _, index)| index).collect()
    }

    /// An error is ours or the command line's; whatever is wrong with the program is a value.
    pub fn build(&self, source: &Source, role: Role) -> Result<Built> {
        let built = match source {
            Source::Builtin(builtin) => {
                let name = format!("builtin:{} {}", builtin.name, env!("CARGO_PKG_VERSION"));
                let parts = Parts::new(Launch::default(), blake3::hash(name.as_bytes()), "builtin");
                Ok(Built::Ready(Parts { builtin: Some(builtin), ..parts }.into()))
            }
            Source::Command { argv, folder } => {
                self.typed(role).command(argv, folder).map(Built::Ready)
            }
            Source::Path(path) => self.build_path(path, role, role != Role::Staff),
        };
        match built {
            Ok(built) => Ok(built),
            Err(Refusal::NoProgram(reason)) => Ok(Built::NoProgram(reason)),
            Err(Refusal::Error(error)) => Err(error),
        }
    }

    /// Starts each language's compiler, in the sandbox, to ask its version.
    pub fn toolchains(&self) -> Vec<ToolchainStatus> {
        let status = |language: &Language| {
            let name = language.build.first().or(language.run.first()).map_or("", String::as_str);
            let tool = self.compiler.tool(name, language)?;
            let mut launch = Launch::default();
            let path = launch.provide(&self.compiler.tools, &tool)?;
            launch.push(path);
            launch.push(match name {
                "go" => "version",
                "javac" => "-version",
                _ => "--version",
            });
            let folder = Folder::Fresh { files: Vec::new() };
            let run = self.sandbox.run(&launch.command(&[], self.compiler.limits, folder), &[])?;
            let said = String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).into_owned();
            let said = said.trim().lines().next().unwrap_or_default().to_owned();
            if run.ending != Ending::Exited(0) && language.family() != Family::Other {
                let (path, what) = (tool.real.display(), language.declared.install);
                return Err(Error::Fault(format!(
                    "{path} does not start ({said}); install {what}"
                )));
            }
            Ok((tool.real, said))
        };
        let describe = |language: &Language| ToolchainStatus {
            language: language.name.clone(),
            found: status(language).map_err(|error| error.to_string()),
        };
        self.languages.iter().map(describe).collect()
    }

    fn build_path(&self, path: &Path, role: Role, lays_over: bool) -> Gathered<Built> {
        let (plan, is_alone) = match self.find(path, role, lays_over)? {
            Found::Code { plan, is_alone } => (plan, is_alone),
            Found::Executable(path) => return self.typed(role).executable(&path).map(Built::Ready),
            Found::Scripts(files) => return self.build_with_scripts(files),
        };
        let built = self.build_code(&plan, role, is_alone.then_some(path))?;
        // A reference may be written, like a submission, for the assignment's driver or header.
        let stands_alone = || {
            matches!(built, Built::Ready(_))
                && scan::can_start(&plan.files.text(&plan.entry), plan.language.family())
        };
        if lays_over || self.overlays.is_empty() || stands_alone() {
            return Ok(built);
        }
        self.build_path(path, role, true)
    }

    fn typed(&self, role: Role) -> Typed<'_> {
        Typed::new(self.sandbox, &self.compiler.tools, &self.languages, role == Role::Staff)
    }

    fn build_code(&self, plan: &Plan, role: Role, alone: Option<&Path>) -> Gathered<Built> {
        let language = plan.language;
        let job = Job { plan, sanitized: role == Role::Sanitized && language.can_sanitize() };
        let key = self.compiler.key(job)?;
        let mut outcome = self.compiler.compile(job, &key)?;
        let report = report(language, &outcome);
        if let Some(mut reason) = outcome.failure.take() {
            let text = plan.files.text(&plan.entry);
            let first = text.lines().next().filter(|_| language.family() == Family::Python);
            if first.is_some_and(|line| line.starts_with("#!") && line.contains("python2")) {
                let takes = self.languages.allowed_names();
                return refuse(format!(
                    "it is written in Python 2, and this assignment takes only: {takes}"
                ));
            }
            if let Some(sibling) = alone.and_then(|path| self.missed_sibling(path, &outcome)) {
                reason += &format!(
                    "; it was built alone, so if it needs {sibling}, give the folder instead"
                );
            }
            return Ok(Built::Failed { reason, report, hit_time_limit: outcome.hit_time_limit });
        }
        if language.family() == Family::Java && java::lacks_main(&plan.files.text(&plan.entry)) {
            let reason = "no class has a `public static void main(String[] args)`".into();
            return Ok(Built::Failed { reason, report, hit_time_limit: false });
        }
        let makes_program = language.run.iter().any(|it| it.contains("{program}"));
        if makes_program && !outcome.products.has(PROGRAM) {
            let name = &language.name;
            return Err(Error::Fault(format!("casemark.toml: [language.{name}]: `build` must write {{program}}, or `run` must start something else")).into());
        }
        let entry = match language.family() {
            Family::Make if language.run.iter().any(|it| it == "{entry}") => {
                made_program(&outcome.products)?
            }
            _ => plan.entry.clone(),
        };
        let folder = self.sandbox.scratch_dir()?;
        let mut launch = self.install(plan, outcome.products, &entry, &folder)?;
        if job.sanitized {
            launch.set_env(SANITIZER_ENV);
        }
        let code = plan.files.names().filter(|it| is_code(it, &self.languages));
        let names = Names {
            folders: vec![folder.join(OUT), folder],
            sources: code.map(str::to_owned).collect(),
            renamed: plan.renamed.clone(),
            is_alone: alone.is_some(),
        };
        let identity = identity(&key, &language.run, &launch);
        let parts = Parts {
            report,
            names,
            family: language.family(),
            time_factor: language.time_factor,
            can_sanitize: language.can_sanitize(),
            sanitized: job.sanitized,
            ..Parts::new(launch, identity, &language.name)
        };
        Ok(Built::Ready(parts.into()))
    }

    fn build_with_scripts(&self, mut files: Files) -> Gathered<Built> {
        for (_, script) in files.by_name.iter_mut().filter(|it| is_among("build run", it.0)) {
            script.executable = true;
            if script.is_script() {
                script.normalize();
            }
        }
        let language = language::scripted(files.has("build"));
        let (entry, class) = ("run".to_owned(), String::new());
        let plan = Plan {
            language: &language,
            files,
            entry,
            sources: Vec::new(),
            class,
            renamed: [].into(),
        };
        self.build_code(&plan, Role::Staff, None)
    }
}

fn report(language: &Language, outcome: &Outcome) -> BuildReport {
    let messages = Some(&outcome.messages).filter(|it| !it.trim_ascii().is_empty());
    let compiles = !language.is_interpreted() && !language.build.is_empty();
    BuildReport {
        language: language.name.clone(),
        wall_ms: outcome.wall.filter(|_| compiles).map(|wall| wall.as_secs_f64() * 1000.0),
        cached: compiles && outcome.wall.is_none(),
        messages: messages.map(|it| Excerpt::head(it, SHOWN_MESSAGE_BYTES)),
    }
}

fn made_program(products: &Files) -> Gathered<String> {
    let is_program = |name: &str, file: &File| {
        file.executable
            && (file.is_native() || file.is_script())
            && !is_among("so dylib", &extension(name))
    };
    let mut made: Vec<_> = products.by_name.iter().filter(|it| is_program(it.0, it.1)).collect();
    made.sort_by_key(|it| &it.1.bytes);
    made.dedup_by_key(|it| &it.1.bytes);
    if made.is_empty() {
        return refuse("`make` built no program; its first target should build one");
    }
    candidates::pick(&Files::default(), made.into_iter().map(|it| it.0.clone()).collect())
}

fn identity(key: &Hash, run: &[String], launch: &Launch) -> Hash {
    let mut hasher = Hasher::new();
    hasher.update(key.as_bytes());
    hash_parts(&mut hasher, run);
    hash_parts(&mut hasher, [JAVA_FLAGS, NODE_FLAGS]);
    hash_parts(&mut hasher, &launch.tools);
    hasher.finalize()
}
