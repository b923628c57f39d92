//! Catch2, in version 2 or 3.

use super::{
    cpp_tests::{CATCH_COPIES, add_tests, includes, installed_header, prelude, runner, uses_of},
    interface::{Framework, Installation, Machine, Piece},
};
use crate::files::{Files, base_name, is_among};
use crate::language::{code::Code, cpp::CPP, interface::Language, step::Commands};

/// Tests for either version then build with the one that is installed.
const INSTALLED_CATCH: &str = "#if __has_include(<catch2/catch_all.hpp>)\n\
    #include <catch2/catch_all.hpp>\nusing Catch::Approx;\n#else\n\
    #include <catch2/catch.hpp>\nnamespace Catch { using Detail::Approx; }\n#endif";

/// A test with one of these tags is not run, or may fail.
const UNCOUNTED_TAGS: [&str; 4] = ["[.", "[!hide", "[!mayfail", "[!shouldfail"];

pub struct Catch2;

impl Framework for Catch2 {
    fn name(&self) -> &'static str {
        "Catch2"
    }

    fn language(&self) -> &'static dyn Language {
        &CPP
    }

    fn install(&self) -> (&'static str, &'static [&'static str]) {
        ("it, or put catch.hpp beside the tests", &["catch2"])
    }

    fn has_tests(&self, name: &str, files: &Files) -> bool {
        let words = &CPP.outline(name, &files.text(name)).words;
        includes(files, &["catch"])
            && !base_name(name).starts_with("catch_amalgamated")
            && words.iter().any(|it| is_catch_test(it))
    }

    fn declared_tests(&self, text: &str) -> Option<Vec<(String, String)>> {
        let tests = |mark: &'static str, start: &'static str| {
            uses_of(text, move |it| it.starts_with(mark)).into_iter().map(move |it| (start, it))
        };
        let mut declared = Vec::new();
        for (start, arguments) in tests("TEST_CASE", "").chain(tests("SCENARIO", "Scenario: ")) {
            let from_name = &arguments[arguments.find('"')?..];
            // JSON writes a string as C++ does.
            let name: String =
                serde_json::Deserializer::from_str(from_name).into_iter().next()?.ok()?;
            let tags = from_name.split('{').next()?;
            let is_run = !UNCOUNTED_TAGS.iter().any(|it| tags.contains(it));
            declared.extend(is_run.then(|| (String::new(), format!("{start}{name}"))));
        }
        (!text.contains("TEMPLATE_")).then_some(declared)
    }

    fn prelude(&self, tests: &Files) -> Files {
        let Some(copy) = tests.names().find(|it| is_among(CATCH_COPIES, base_name(it))) else {
            return prelude(INSTALLED_CATCH);
        };
        let source = copy.replace("amalgamated.hpp", "amalgamated.cpp");
        let whole = (source != copy).then(|| {
            format!("\n#ifdef CATCH_CONFIG_RUNNER\n#define CATCH_AMALGAMATED_CUSTOM_MAIN\n#include \"{source}\"\n#endif")
        });
        let mut files = prelude(&format!("#include \"{copy}\"{}", whole.unwrap_or_default()));
        let copies = tests.by_name.iter().filter(|it| [copy, &source].contains(&&**it.0));
        files.by_name.extend(copies.map(|(name, file)| (name.clone(), file.clone())));
        files
    }

    fn locate(
        &self,
        machine: &dyn Machine,
        commands: &Commands,
        given: &Files,
    ) -> Option<Installation> {
        if let Some(copy) = given.names().find(|it| is_among(CATCH_COPIES, base_name(it))) {
            return Some(Installation { place: copy.into(), ..Installation::default() });
        }
        let mut found = installed_header(machine, commands, given, "catch_all.hpp catch.hpp")?;
        found.flags.extend(found.place.ends_with("catch_all.hpp").then(|| "-lCatch2".into()));
        Some(found)
    }

    fn runner(&self, prelude: &Files) -> Option<Code> {
        Some(runner(prelude, include_str!("runners/casemark_catch.cpp")))
    }

    fn joins_files(&self) -> bool {
        false
    }

    fn add_tests(&self, code: &mut Code, tests: &[&Piece]) {
        add_tests(code, tests[0], self.prelude(&tests[0].files));
    }
}

fn is_catch_test(word: &str) -> bool {
    word.contains("TEST_CASE") || word.starts_with("SCENARIO")
}
