//! The part of [`Language`] that is the same for C and C++.

use super::{
    building::{self, HEADER_EXTENSIONS, SOURCE_EXTENSIONS, is_header},
    cmake, course_flags,
    diagnostics::diagnostics,
    habits::CHabits,
    linking, mending, own_main,
    reading::{self, Unit},
    sanitizer, warning,
};
use crate::files::{File, Files, extension, is_among, joined, parent, relative_to};
use crate::language::{
    code::{Code, SourceChoice},
    crash::{Crash, Suspicion},
    facts::Facts,
    file_roles::{is_backup, is_in_test_folder},
    imports::reachable,
    interface::{BuildNeeds, Language},
    outline::Outline,
    source_names::SourceNames,
    step::{BuildRequest, Commands, CourseBuilds, SharedStep, Step},
    syntax::words_in,
};
use crate::model::{Diagnostic, Guess, GuessKind};
use std::{collections::BTreeMap, sync::Arc};

pub const FAMILY_FACTS: Facts = Facts {
    header_extensions: HEADER_EXTENSIONS,
    product_extensions: "o obj gch pch d",
    litter: "*.gch *.dSYM CMakeFiles cmake-build-*",
    generated_folder_marks: "CMakeCache.txt",
    imports_from_root: true,
    includes_text: true,
    builds_only_listed: true,
    runs_with_compilers_libraries: true,
    standard_flag: Some("-std="),
    sanitize: "-g -O0 -fno-omit-frame-pointer -fsanitize=address,undefined \
               -fno-sanitize-recover=all -fsanitize-recover=signed-integer-overflow,shift \
               -D_GLIBCXX_ASSERTIONS",
    // As GCC, Clang and the linkers say it.
    missing_import: Some(concat!(
        r"^([^\s:]+): No such file or directory$|^'([^']+)' file not found$",
        r"|^(?:cannot find|unable to find library) (-l[^\s:]+)"
    )),
    libraries: "boost catch2 cmocka.h criterion cs50.h CUnit curses.h Eigen GL gmock \
                gmp.h gmpxx.h gsl gtest mpi.h ncurses.h omp.h opencv2 openssl SDL2 SFML \
                sqlite3.h zlib.h",
    fillings: &["-ftrivial-auto-var-init=pattern", "-ftrivial-auto-var-init=zero"],
    habits: &CHabits,
    exit_code_advice: Some("declare `int main` and `return 0`"),
    ..Facts::NONE
};

/// Unit-test frameworks that bring a `main` of their own.
const FRAMEWORKS: &str = "gtest gmock catch2 criterion CUnit cppunit CppUTest cmocka.h catch.hpp";

/// A language of the family gives its facts, and what else is its own.
pub struct CFamily {
    pub facts: Facts,
    /// As [`Language::claims`].
    pub claims: fn(&Files, &str) -> bool,
    /// As [`Language::shared_steps`].
    pub shared_steps: SharedSteps,
}

/// For each of the programs, a step that it can share with others.
type SharedSteps = fn(&Commands, &[&Code]) -> Vec<Option<Arc<SharedStep>>>;

impl Language for CFamily {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn outline(&self, name: &str, text: &str) -> Arc<Outline> {
        Unit::of(name, text).outline.clone()
    }

    fn claims(&self, files: &Files, name: &str) -> bool {
        (self.claims)(files, name)
    }

    fn build_needs(&self, files: &Files) -> BuildNeeds {
        let has_source = files.names().any(|it| is_among(self.facts.extensions, &extension(it)));
        BuildNeeds { reads: has_source.then_some(cmake::is_cmake_file), ..BuildNeeds::default() }
    }

    fn starts(&self, files: &Files, sources: &[String]) -> Vec<String> {
        let headers: Vec<_> = files.names().filter(|it| is_header(it)).collect();
        reading::with_main(files, sources, &headers)
    }

    fn starts_though_imported(&self, _: &Files, _: &str, _: &[String]) -> bool {
        false
    }

    /// Every source that is not included by another, less other programs, backups and tests.
    fn sources(&self, choice: &SourceChoice) -> Vec<String> {
        let SourceChoice { files, entry, all, starts, given, .. } = *choice;
        let has_driver = given.contains(entry);
        let holds_entry = |it: &&str| relative_to(it, entry).is_some();
        let rivals = starts.iter().map(|it| parent(it)).filter(|it| !holds_entry(it));
        let elsewhere: Vec<_> = rivals.filter(|_| !has_driver).collect();
        let needs_framework = |name: &str| {
            let imports = &Unit::of(name, &files.text(name)).outline.imports;
            imports.iter().any(|it| is_among(FRAMEWORKS, it.name.split('/').next().unwrap_or("")))
        };
        let is_spare = |it: &String| {
            is_backup(it, all)
                || is_in_test_folder(it) && !is_in_test_folder(entry)
                || needs_framework(it)
        };
        let mut sources = choice.unimported.to_vec();
        sources.retain(|it| !elsewhere.contains(&parent(it)));
        sources.retain(|it| given.contains(it) || !is_spare(it));
        let (mut rivals, parts): (Vec<_>, Vec<_>) =
            sources.iter().cloned().partition(|it| choice.is_rival(it));
        rivals.retain(|it| has_driver && !given.contains(it));
        let needed = own_main::needed_rivals(choice, &rivals, &parts);
        sources.retain(|it| parts.contains(it) || needed.contains(it));
        sources
    }

    fn unlinked(&self, files: &Files, entry: &str) -> Vec<String> {
        linking::unlinked(self, files, entry)
    }

    fn adapt(&self, code: &mut Code) -> Result<(), Vec<String>> {
        answer_includes_in_any_case(code);
        let included = reachable(self, &code.files, &code.entry);
        own_main::give_way_to_the_driver(code, &included);
        cmake::take_definitions(code);
        Ok(())
    }

    fn shared_steps(&self, commands: &Commands, class: &[&Code]) -> Vec<Option<Arc<SharedStep>>> {
        (self.shared_steps)(commands, class)
    }

    fn course_builds(&self, commands: &Commands) -> Option<CourseBuilds> {
        course_flags::course_builds(commands)
    }

    fn build(&self, request: &BuildRequest) -> Step {
        building::whole(request)
    }

    fn shortcut(&self, request: &BuildRequest) -> Option<Step> {
        building::in_steps(request)
    }

    fn mended(&self, request: &BuildRequest, messages: &str) -> Option<Code> {
        mending::mended(request, messages)
    }

    fn tidy_messages(&self, messages: Vec<u8>) -> Vec<u8> {
        building::tidy_messages(messages)
    }

    fn diagnostics(&self, messages: &str, names: &SourceNames) -> Vec<Diagnostic> {
        diagnostics(messages, names)
    }

    fn reports_no_main(&self, messages: &str) -> bool {
        building::reports_no_main(messages)
    }

    fn seems_to_need(&self, messages: &str, name: &str, text: &str) -> bool {
        let references = messages.split("undefined reference to ").skip(1);
        let mut undefined = references.flat_map(|it| words_in(it).next());
        let is_source = is_among(SOURCE_EXTENSIONS, &extension(name));
        messages.contains(&format!("{name}: No such file"))
            || is_source && {
                let outline = self.outline(name, text);
                !outline.starts && undefined.any(|it| outline.words.contains(it))
            }
    }

    fn read_crash(&self, stderr: &str, names: &SourceNames) -> Option<Crash> {
        sanitizer::read_crash(stderr, names)
    }

    fn is_out_of_memory(&self, line: &str) -> bool {
        sanitizer::is_out_of_memory(line)
    }

    fn suspicion(&self, diagnostics: &[Diagnostic]) -> Option<Suspicion> {
        warning::suspicion(diagnostics)
    }
}

/// On Windows and macOS, `#include "Stack.h"` finds `stack.h`.
pub fn answer_includes_in_any_case(code: &mut Code) {
    let files = &code.files;
    let by_lower: BTreeMap<_, _> = files.names().map(|it| (it.to_lowercase(), it)).collect();
    let is_code = |it: &&str| is_header(it) || is_among(SOURCE_EXTENSIONS, &extension(it));
    let mut aliases = BTreeMap::new();
    for name in files.names().filter(is_code).filter(|_| cfg!(target_os = "linux")) {
        for import in
            Unit::of(name, &files.text(name)).outline.imports.iter().filter(|it| !it.is_system)
        {
            if let Some(wanted) = joined(parent(name), &import.name).filter(|it| !files.has(it))
                && let Some(meant) = joined(parent(name), &import.name.replace('\\', "/"))
                && let Some(real) = by_lower.get(&meant.to_lowercase())
            {
                aliases.insert(wanted, (*real).to_owned());
            }
        }
    }
    for (wanted, real) in aliases {
        let text = format!("{real} was included as {wanted}, as it would be on Windows.");
        code.guesses.push(Guess::new(GuessKind::Renamed, [&*real], text));
        let up = "../".repeat(wanted.matches('/').count());
        code.files.by_name.insert(wanted, File::text(&format!("#include \"{up}{real}\"\n")));
    }
}
