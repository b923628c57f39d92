//! The languages as one assignment has set them up.

use super::{
    built_in::BUILT_IN,
    custom::Custom,
    file_kind::FileKind,
    interface::Language,
    settings::{LanguageOverride, LanguageSettings},
    step::{Commands, words},
};
use crate::files::{Files, extension, is_among};
use crate::model::{Error, Result};
use std::sync::Arc;

/// A problem package may allow these beside the languages that we can build.
const ICPC_CODES: &str = "ada algol68 apl bash cobol crystal csharp d dart elixir erlang forth fortran \
    fsharp gerbil haskell javaalgs4 julia kotlin lisp lua modula2 nim objectivec ocaml octave odin \
    pascal perl php prolog python2 racket ruby scala simula smalltalk snobol swift typescript \
    visualbasic zig";

const BUILD_PLACEHOLDERS: &str =
    "sources source entry class program out folder flags standard includes";
const RUN_PLACEHOLDERS: &str =
    "entry class program out folder flags memory_mib heap_mib young_mib stack_kib";

/// A language with the assignment's changes.
#[derive(Debug, Clone)]
pub struct LanguageSetup {
    pub name: String,
    pub language: &'static dyn Language,
    pub extensions: Vec<String>,
    pub commands: Commands,
    pub time_factor: f64,
    pub allowed: bool,
}

impl LanguageSetup {
    pub fn stock(language: &'static dyn Language) -> Self {
        let facts = language.facts();
        Self {
            name: facts.name.into(),
            language,
            extensions: words(facts.extensions),
            commands: Commands::stock(facts),
            time_factor: 1.0,
            allowed: true,
        }
    }

    /// For a staff folder that brings its own `run` script, or a `build` script that makes one.
    pub fn of_scripts(has_build: bool) -> Self {
        let mut setup = Self { name: "scripts".into(), ..Self::stock(&Custom) };
        setup.commands.build = if has_build { words("./build") } else { Vec::new() };
        setup.commands.is_stock_build = false;
        setup.commands.run = words("./run");
        setup
    }

    /// False for one that the assignment declared.
    pub fn is_built_in(&self) -> bool {
        !self.language.facts().name.is_empty()
    }

    pub fn is_called(&self, name: &str) -> bool {
        let mut names = self.language.facts().aliases.split_whitespace().chain([&*self.name]);
        names.any(|own| own.eq_ignore_ascii_case(name))
    }

    /// Whether files of both can be parts of one program, as those of C and C++ can.
    pub fn mixes_with(&self, other: &Self) -> bool {
        let builds = |a: &Self, b: &Self| a.language.facts().also_builds == b.name;
        self.name == other.name || builds(self, other) || builds(other, self)
    }

    /// Whether this is a build tool for the `other` language.
    pub fn governs(&self, other: &Self) -> bool {
        is_among(self.language.facts().governs, &other.name)
    }

    fn apply(&mut self, change: &LanguageOverride) -> Result<(), String> {
        let (facts, commands) = (self.language.facts(), &mut self.commands);
        if let Some(extensions) = &change.extensions {
            self.extensions = extensions
                .iter()
                .map(|it| it.trim_start_matches(['*', '.']).to_lowercase())
                .collect();
        }
        if let Some(build) = &change.build {
            commands.build = template("build", build, BUILD_PLACEHOLDERS)?;
            commands.is_stock_build = false;
            if !commands.build.is_empty() && !build.contains("{flags}") {
                commands.build.push("{flags}".into());
            }
        }
        if let Some(flags) = &change.flags {
            commands.flags = flags.words().ok_or("`flags` has a quote that is never closed")?;
            let names_standard =
                |it: &String| facts.standard_flag.is_some_and(|start| it.starts_with(start));
            if commands.flags.iter().any(names_standard)
                || self.language.course_builds(commands).is_some()
            {
                commands.standards = &[];
            }
        }
        if let Some(run) = &change.run {
            commands.run = template("run", run, &run_placeholders())?;
        }
        self.time_factor = change.time_factor.unwrap_or(self.time_factor);
        let is_new = facts.name.is_empty();
        if is_new
            && (self.extensions.is_empty() || commands.build.is_empty() && change.run.is_none())
        {
            return Err(format!(
                "a new language needs `extensions`, and `run` or `build`; the known ones are {}",
                BUILT_IN.iter().map(|it| it.facts().name).collect::<Vec<_>>().join(", ")
            ));
        }
        if commands.run.is_empty() {
            return Err("`run` is empty; give the command that starts the program".into());
        }
        Ok(())
    }
}

fn run_placeholders() -> String {
    let own = BUILT_IN.iter().filter_map(|language| language.facts().runtime_flags());
    let own = own.map(|(placeholder, _)| placeholder.trim_matches(['{', '}']));
    [RUN_PLACEHOLDERS].into_iter().chain(own).collect::<Vec<_>>().join(" ")
}

fn template(key: &str, line: &str, known: &str) -> Result<Vec<String>, String> {
    // `${name}` belongs to a shell.
    let opened = line.split('{').zip(line.split('{').skip(1));
    let names = opened.filter(|it| !it.0.ends_with('$')).filter_map(|it| it.1.split_once('}'));
    for (name, _) in names {
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
        if is_name && !known.split(' ').any(|it| it == name) {
            let known = known.replace(' ', "}, {");
            return Err(format!("`{key}` has the unknown placeholder {{{name}}}; use {{{known}}}"));
        }
    }
    shlex::split(line).ok_or(format!("`{key}` has a quote that is never closed"))
}

pub struct Languages(Vec<Arc<LanguageSetup>>);

impl Languages {
    pub fn new(settings: &LanguageSettings) -> Result<Self> {
        let mut all: Vec<_> = BUILT_IN.iter().copied().map(LanguageSetup::stock).collect();
        for (name, change) in &settings.overrides {
            let known = all.iter().position(|language| language.is_called(name));
            let mut language = match known {
                Some(index) => all[index].clone(),
                None => LanguageSetup { name: name.clone(), ..LanguageSetup::stock(&Custom) },
            };
            language.apply(change).map_err(|cause| {
                Error::Invalid(format!("casemark.toml: [language.{name}]: {cause}"))
            })?;
            if change.extensions.is_some() {
                for other in &mut all {
                    other.extensions.retain(|it| !language.extensions.contains(it));
                }
            }
            match known {
                Some(index) => all[index] = language,
                None => all.push(language),
            }
        }
        if let Some(allowed) = &settings.allowed {
            let is_known =
                |name: &str| all.iter().any(|it| it.is_called(name)) || is_among(ICPC_CODES, name);
            if let Some(unknown) = allowed.iter().find(|it| !is_known(it)) {
                let known: Vec<_> = all.iter().map(|language| language.name.as_str()).collect();
                return Err(Error::Invalid(format!(
                    "casemark.toml: `languages` names {unknown:?}, which is not a language; \
                     use {}, or declare it under [language.{unknown}]",
                    known.join(", ")
                )));
            }
            for language in &mut all {
                language.allowed = allowed.iter().any(|name| language.is_called(name));
            }
        }
        Ok(Self(all.into_iter().map(Arc::new).collect()))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<LanguageSetup>> {
        self.0.iter()
    }

    pub fn named(&self, name: &str) -> Option<&Arc<LanguageSetup>> {
        self.iter().find(|language| language.is_called(name))
    }

    pub fn of_file(&self, name: &str) -> Option<&Arc<LanguageSetup>> {
        let extension = extension(name);
        self.iter().find(|language| language.extensions.contains(&extension))
    }

    /// By its content too, where one language [claims](Language::claims) another's extension.
    pub fn of_source(&self, files: &Files, name: &str) -> Option<&Arc<LanguageSetup>> {
        self.iter().find(|it| it.language.claims(files, name)).or_else(|| self.of_file(name))
    }

    /// Like [`super::is_source`], for this assignment's languages and no others.
    pub fn is_code(&self, name: &str) -> bool {
        self.of_file(name).is_some()
            || matches!(FileKind::of(name), FileKind::Header | FileKind::ProjectFile)
    }

    pub fn allowed_names(&self) -> String {
        let allowed = self.iter().filter(|language| language.allowed);
        allowed.map(|language| language.name.as_str()).collect::<Vec<_>>().join(", ")
    }
}
