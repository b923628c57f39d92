//! GoogleTest and gMock.

use super::{
    cpp_tests::{add_tests, includes, installed_header, prelude, runner, uses_of},
    interface::{Framework, Installation, Machine, Piece},
};
use crate::files::{Files, is_among};
use crate::language::{
    code::{Code, PRELUDE},
    cpp::CPP,
    interface::Language,
    step::Commands,
};

pub struct GoogleTest;

impl Framework for GoogleTest {
    fn name(&self) -> &'static str {
        "GoogleTest"
    }

    fn language(&self) -> &'static dyn Language {
        &CPP
    }

    fn install(&self) -> (&'static str, &'static [&'static str]) {
        ("it", &["libgtest-dev", "libgmock-dev"])
    }

    fn has_tests(&self, name: &str, files: &Files) -> bool {
        let words = &CPP.outline(name, &files.text(name)).words;
        includes(files, &["gtest.h", "gmock.h"]) && words.iter().any(|it| is_google_test(it))
    }

    fn declared_tests(&self, text: &str) -> Option<Vec<(String, String)>> {
        let tests = uses_of(text, is_google_test).into_iter().filter_map(|arguments| {
            let (suite, name) = arguments.split_once(',')?;
            Some(format!("{}.{}", suite.trim(), name.split(')').next()?.trim()))
        });
        Some(tests.filter(|it| !it.contains("DISABLED_")).map(|it| (String::new(), it)).collect())
    }

    fn prelude(&self, tests: &Files) -> Files {
        let header = if includes(tests, &["gmock.h"]) { "gmock/gmock.h" } else { "gtest/gtest.h" };
        prelude(&format!("#include <{header}>"))
    }

    fn locate(
        &self,
        machine: &dyn Machine,
        commands: &Commands,
        given: &Files,
    ) -> Option<Installation> {
        let mut found = installed_header(machine, commands, given, "gtest.h")?;
        found.flags.extend(given.text(PRELUDE).contains("gmock").then(|| "-lgmock".into()));
        found.flags.push("-lgtest".into());
        Some(found)
    }

    fn runner(&self, prelude: &Files) -> Option<Code> {
        Some(runner(prelude, include_str!("runners/casemark_googletest.cpp")))
    }

    fn joins_files(&self) -> bool {
        false
    }

    fn add_tests(&self, code: &mut Code, tests: &[&Piece]) {
        add_tests(code, tests[0], self.prelude(&tests[0].files));
    }
}

fn is_google_test(word: &str) -> bool {
    is_among("TEST TEST_F TEST_P TYPED_TEST TYPED_TEST_P", word)
}
