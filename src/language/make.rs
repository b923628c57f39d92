//! A Makefile above C or C++ sources. Other languages need none to be built.

use super::{
    c_family::{self, FAMILY_FACTS, Unit},
    code::Code,
    crash::{Crash, Suspicion},
    facts::Facts,
    habits::{BuildError, Cause, Habits, Sign},
    interface::{BuildNeeds, Language},
    makefile::{self, SKIPPED_RUN, is_makefile},
    outline::Outline,
    source_names::SourceNames,
    step::{BuildRequest, Commands, Step, WantedHelper, is_no_object},
    syntax::words_in,
};
use crate::files::{File, Files, base_name, extension, is_among, parent, relative_to, stem};
use crate::model::{Diagnostic, Guess, GuessKind};
use std::{collections::BTreeSet, sync::Arc};

static FACTS: Facts = Facts {
    name: "make",
    aliases: "makefile",
    project_files: "Makefile GNUmakefile *.mk",
    governs: "c cpp",
    build: "make {flags}",
    sanitize: "-g -fsanitize=address,undefined -fno-sanitize-recover=all \
               -fsanitize-recover=signed-integer-overflow,shift -D_GLIBCXX_ASSERTIONS",
    run: "{entry}",
    programs: "make",
    helper_programs: "gcc g++",
    runs_with_compilers_libraries: true,
    install: Some(("make", "build-essential")),
    trial: Some(("Makefile", "all:\n\tcc --version\n")),
    fillings: FAMILY_FACTS.fillings,
    habits: &Make,
    syntax_errors: &["missing separator", "recipe commences", "unterminated "],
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

    /// The topmost Makefile that would build the program. Beside the assignment's driver, that is
    /// one which names the driver, and could build no `main` of the student's in its place.
    fn project_file(
        &self,
        files: &Files,
        governed: &[String],
        drivers: &[String],
    ) -> Option<String> {
        let is_own_main = |name: &&String| {
            !drivers.iter().any(|it| base_name(it) == base_name(name))
                && Unit::of(name, &files.text(name)).outline.starts
        };
        let builds_only_the_driver = |rules: &str| {
            let may_build = |it: &String| {
                rules.contains("*.c") || rule_words(rules).any(|word| stem(word) == stem(it))
            };
            drivers.iter().any(|it| names_source(rules, it))
                && !governed.iter().filter(is_own_main).any(may_build)
        };
        let would_build = |name: &&str| {
            let rules = files.text(name);
            governed.iter().any(|it| relative_to(parent(name), it).is_some())
                && builds_the_program(&rules)
                && (drivers.is_empty() || builds_only_the_driver(&rules))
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
        let reads = |name: &str| is_among("s asm l y sh", &extension(name));
        BuildNeeds { reads: Some(reads), remakes, empty_folders: true }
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

    fn wanted_helpers(&self, code: &Code) -> Vec<WantedHelper> {
        makefile::named_compilers(&code.files)
    }

    fn build(&self, request: &BuildRequest) -> Step {
        let BuildRequest { code, commands, sanitize, .. } = *request;
        let mut step = request.step(&BuildRequest { sanitize: "", ..*request }.arguments());
        // Without a kind of terminal, `clear` fails.
        step.env.push(("TERM", "vt100".into()));
        makefile::use_helpers(&commands.helpers, &mut step);
        if !sanitize.is_empty() {
            makefile::add_flags(&commands.helpers, sanitize, &code.entry, &mut step);
        }
        Step { is_product: is_no_object, echoes: true, ..step }
    }

    /// Without running what it builds. That fails if the build needs such a run, as of a generator.
    fn shortcut(&self, request: &BuildRequest) -> Option<Step> {
        request.commands.is_stock_build.then_some(())?;
        let rules = makefile::without_runs(&request.code.files, &request.code.entry)?;
        let mut code = request.code.clone();
        code.files.by_name.insert(code.entry.clone(), File::text(&rules));
        let mut step = self.build(&BuildRequest { code: &code, ..*request });
        makefile::refuse_later_programs(&mut step);
        Some(step)
    }

    fn build_guess(&self, code: &Code, products: &Files) -> Option<Guess> {
        let name = code.students_name(&code.entry);
        let text = format!("{name} also runs what it builds. That part was left out.");
        products.has(SKIPPED_RUN).then(|| Guess::new(GuessKind::Toolchain, [name], text))
    }

    fn tidy_messages(&self, messages: Vec<u8>) -> Vec<u8> {
        c_family::tidy_messages(messages)
    }

    fn diagnostics(&self, messages: &str, names: &SourceNames) -> Vec<Diagnostic> {
        c_family::diagnostics(messages, names)
    }

    fn missing_tool(&self, commands: &Commands, messages: &str) -> Option<String> {
        let tool = makefile::missing_compiler(&commands.helpers, messages)?;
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

/// Those of C and C++, and the Makefile's own.
impl Habits for Make {
    fn explain(&self, error: &BuildError) -> Option<Cause> {
        makefile::explain(error).or_else(|| FAMILY_FACTS.habits.explain(error))
    }

    fn signs(&self, code: &Code, commands: &str) -> Vec<Sign> {
        FAMILY_FACTS.habits.signs(code, commands)
    }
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
    rule_words(makefile).any(|word| word == base_name(source) || word == object)
}

fn rule_words(makefile: &str) -> impl Iterator<Item = &str> {
    let rules = makefile.lines().filter_map(|line| line.split('#').next());
    rules.flat_map(|line| line.split([' ', '\t', ':', '=', '/']))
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
