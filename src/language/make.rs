//! A Makefile above C or C++ sources. Other languages need none to be built.

use super::{
    c_family::{self, FAMILY_FACTS},
    code::Code,
    crash::{Crash, Suspicion},
    facts::Facts,
    interface::{BuildNeeds, Language},
    outline::Outline,
    source_names::SourceNames,
    step::{BuildRequest, Step, is_no_object},
    syntax::words_in,
};
use crate::files::{Files, base_name, is_among, parent, relative_to, stem};
use crate::model::Diagnostic;
use std::{collections::BTreeSet, sync::Arc};

static FACTS: Facts = Facts {
    name: "make",
    aliases: "makefile",
    project_files: "Makefile GNUmakefile *.mk",
    governs: "c cpp",
    build: "make {flags}",
    sanitize: "'CC=gcc -g -fsanitize=address,undefined -fno-sanitize-recover=all \
               -fsanitize-recover=signed-integer-overflow,shift' \
               'CXX=g++ -g -fsanitize=address,undefined -fno-sanitize-recover=all \
               -fsanitize-recover=signed-integer-overflow,shift -D_GLIBCXX_ASSERTIONS'",
    run: "{entry}",
    programs: "make",
    helper_programs: "gcc g++",
    install: Some(("make", "build-essential")),
    trial: Some(("Makefile", "all:\n\tcc --version\n")),
    fillings: &[
        "'CC=cc -ftrivial-auto-var-init=pattern' 'CXX=c++ -ftrivial-auto-var-init=pattern'",
        "'CC=cc -ftrivial-auto-var-init=zero' 'CXX=c++ -ftrivial-auto-var-init=zero'",
    ],
    habits: FAMILY_FACTS.habits,
    exit_code_advice: FAMILY_FACTS.exit_code_advice,
    ..Facts::NONE
};

pub struct Make;

impl Language for Make {
    fn facts(&self) -> &Facts {
        &FACTS
    }

    /// Its text is read line by line below: what a Makefile means is known only once `make` runs.
    fn outline(&self, name: &str, _: &str) -> Arc<Outline> {
        Arc::new(Outline { starts: is_makefile(name), ..Outline::default() })
    }

    /// The topmost Makefile that would build the program. One that knows nothing of the
    /// assignment's driver builds the student's own tests.
    fn project_file(
        &self,
        files: &Files,
        governed: &[String],
        drivers: &[String],
    ) -> Option<String> {
        let would_build = |name: &&str| {
            let rules = files.text(name);
            governed.iter().any(|it| relative_to(parent(name), it).is_some())
                && builds_the_program(&rules)
                && (drivers.is_empty() || drivers.iter().any(|it| names_source(&rules, it)))
        };
        let makefiles = files.names().filter(|it| is_makefile(it)).filter(would_build);
        makefiles.min_by_key(|it| it.matches('/').count()).map(str::to_owned)
    }

    fn build_needs(&self, files: &Files) -> BuildNeeds {
        let makefiles = files.names().filter(|it| is_makefile(it));
        let rules: String = makefiles.map(|it| files.text(it) + "\n").collect();
        if rules.is_empty() {
            return BuildNeeds::default();
        }
        let remakes = products(&rules).into_iter().map(str::to_owned).collect();
        BuildNeeds { extensions: "s asm l y sh", remakes, empty_folders: true }
    }

    fn adapt(&self, code: &mut Code) -> Result<(), Vec<String>> {
        if !is_among("GNUmakefile makefile Makefile", &code.entry) {
            code.rename(
                &code.entry.clone(),
                "Makefile".into(),
                "which is the name that `make` looks for",
            );
        }
        c_family::answer_includes_in_any_case(code);
        Ok(())
    }

    fn build(&self, request: &BuildRequest) -> Step {
        Step { is_product: is_no_object, echoes: true, ..request.step(&request.arguments()) }
    }

    fn tidy_messages(&self, messages: Vec<u8>) -> Vec<u8> {
        c_family::tidy_messages(messages)
    }

    fn missing_tool(&self, messages: &str) -> Option<String> {
        let mut said =
            messages.lines().filter_map(|it| it.strip_prefix("make: ")?.split_once(": "));
        let (tool, _) = said.find(|(tool, cause)| {
            is_among("cc c++ gcc g++ clang clang++", tool)
                && matches!(*cause, "No such file or directory" | "Command not found")
        })?;
        Some(format!("the Makefile needs `{tool}`; install it"))
    }

    fn reports_no_main(&self, messages: &str) -> bool {
        c_family::reports_no_main(messages)
    }

    fn command_builds(&self, _: &[String]) -> bool {
        true
    }

    fn read_crash(&self, stderr: &str, names: &SourceNames) -> Option<Crash> {
        c_family::read_crash(stderr, names)
    }

    fn suspicion(&self, diagnostics: &[Diagnostic]) -> Option<Suspicion> {
        c_family::suspicion(diagnostics)
    }
}

fn is_makefile(name: &str) -> bool {
    is_among("makefile gnumakefile", &base_name(name).to_lowercase())
}

/// One that an IDE or CMake wrote needs its maker's files; one for a report builds no program.
fn builds_the_program(makefile: &str) -> bool {
    let mentions = |list: &str| words_in(makefile).any(|word| is_among(list, word));
    let is_generated = makefile.starts_with("# CMAKE generated") || makefile.contains("nbproject/");
    let is_for_documents = mentions("pdflatex latexmk xelatex lualatex pandoc sphinx")
        && !mentions("cc gcc g clang CC CXX CFLAGS CXXFLAGS c cpp o MAKE");
    !is_generated && !is_for_documents
}

/// Whether it compiles `source` by name, or links its object.
fn names_source(makefile: &str, source: &str) -> bool {
    let object = format!("{}.o", stem(source));
    let rules = makefile.lines().filter_map(|line| line.split('#').next());
    let mut words = rules.flat_map(|line| line.split([' ', '\t', ':', '=', '/']));
    words.any(|word| word == base_name(source) || word == object)
}

/// The names that it may build: its targets, its variables' values, and what follows `-o`.
fn products(makefile: &str) -> BTreeSet<&str> {
    let made = makefile.lines().flat_map(|line| {
        let named = match (line.split_once('='), line.split_once(':')) {
            _ if line.starts_with('\t') => {
                line.split("-o ").nth(1).and_then(|it| it.split_whitespace().next())
            }
            (Some((_, value)), _) => Some(value),
            (_, rule) => rule.map(|(targets, _)| targets),
        };
        named.unwrap_or_default().split_whitespace()
    });
    made.map(base_name).collect()
}
