//! JUnit 4 and 5.

use super::{
    definitions::Kind,
    interface::{Framework, Installation, Machine, Piece, RUNNER},
    java_files::{build_from, definitions},
    java_packages::{FRAMEWORK_PACKAGES, follow_package},
    own_files::lay_tests,
};
use crate::files::{File, Files, base_name, extension, is_among};
use crate::language::{
    code::{Code, is_generated},
    file_roles::is_named_like_a_test,
    interface::Language,
    java::{Java, Unit},
    step::Commands,
};
use memchr::memmem;
use std::path::Path;

/// Where Debian and Ubuntu install jars.
const SYSTEM_JARS: &str = "/usr/share/java";
const JARS_OF_4: &str = "junit4 hamcrest";
const JARS_OF_5: &str = "junit-platform-launcher junit-jupiter-api junit-jupiter-engine \
    junit-jupiter-params junit-platform-commons junit-platform-engine opentest4j apiguardian-api \
    univocity-parsers";
/// A class of the student's with such a name would win over the framework's, under `import org.junit.*`.
const RESERVED_CLASSES: &str = "Assert Assertions Assume Assumptions Test TestCase MatcherAssert";
const TEST_MARKS: &str = "@Test @ParameterizedTest @RepeatedTest @TestFactory @TestTemplate";
const SKIP_MARKS: &str = "@Disabled @Ignore";

#[derive(Clone, Copy, PartialEq)]
pub enum JUnit {
    Four,
    Five,
}

impl JUnit {
    fn runner_class(self) -> &'static str {
        match self {
            Self::Four => "Casemark_JUnit4",
            Self::Five => "Casemark_JUnit5",
        }
    }
}

impl Framework for JUnit {
    fn name(&self) -> &'static str {
        match self {
            Self::Four => "JUnit 4",
            Self::Five => "JUnit 5",
        }
    }

    fn language(&self) -> &'static dyn Language {
        &Java
    }

    fn install(&self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Four => ("it, or name its jar and Hamcrest's in `libraries`", &["junit4"]),
            Self::Five => (
                "it, or name the jar junit-platform-console-standalone in `libraries`",
                &["junit5"],
            ),
        }
    }

    fn has_tests(&self, name: &str, files: &Files) -> bool {
        let text = files.text(name);
        let found = definitions(&text);
        let is_heir = is_named_like_a_test(base_name(name))
            && Java.outline(name, &text).words.contains("extends");
        let is_concrete =
            |head: &str| !head.contains("abstract class") && !head.contains("interface ");
        let names = |package: &str| match text.contains("junit") {
            true => text.contains(package),
            false => files.names().any(|it| files.text(it).contains(package)),
        };
        found
            .all
            .iter()
            .any(|it| it.kind == Kind::Type && it.owner.is_none() && is_concrete(&it.head))
            && (is_heir || found.all.iter().any(|it| is_marked(&it.head, TEST_MARKS)))
            && names(if *self == Self::Five { "org.junit.jupiter" } else { "junit." })
    }

    fn declared_tests(&self, text: &str) -> Option<Vec<(String, String)>> {
        let found = definitions(text);
        let types = || found.all.iter().filter(|it| it.kind == Kind::Type);
        let is_junit_3 = text.contains("extends TestCase");
        let inherits =
            |head: &str| head.contains(" extends ") && !head.contains("extends TestCase");
        if types().any(|it| it.owner.is_none() && it.name.contains("Test") && inherits(&it.head)) {
            return None;
        }
        let tests = found.all.iter().filter(|it| it.kind == Kind::Function).filter(|it| {
            let owners = || it.owner.iter().flat_map(|it| it.split('.'));
            let mut classes = types().filter(|class| owners().any(|it| it == class.name));
            (is_marked(&it.head, TEST_MARKS) || is_junit_3 && it.name.starts_with("test"))
                && !is_marked(&it.head, SKIP_MARKS)
                && !classes.any(|it| is_marked(&it.head, SKIP_MARKS))
        });
        Some(tests.map(|it| (it.owner.clone().unwrap_or_default(), it.name.clone())).collect())
    }

    /// The assignment's own jars win, if they are all that it takes.
    fn locate(&self, _: &dyn Machine, _: &Commands, given: &Files) -> Option<Installation> {
        let (jars, classes) = match self {
            Self::Four => {
                (JARS_OF_4, ["org/junit/runner/JUnitCore", "org/hamcrest/SelfDescribing"])
            }
            Self::Five => (JARS_OF_5, ["core/LauncherConfig", "engine/JupiterTestEngine"]),
        };
        let holder = |class: &str| {
            let entry = format!("{class}.class");
            let mut jars = given.by_name.iter().filter(|it| extension(it.0) == "jar");
            jars.find(|it| memmem::find(&it.1.bytes, entry.as_bytes()).is_some()).map(|it| it.0)
        };
        if let [Some(jar), Some(_)] = classes.map(holder) {
            return Some(Installation { place: base_name(jar).into(), ..Installation::default() });
        }
        let paths =
            |jars: &'static str| jars.split(' ').map(|it| format!("{SYSTEM_JARS}/{it}.jar"));
        let mut libraries: Vec<_> = paths(jars).collect();
        libraries.iter().all(|it| Path::new(it).is_file()).then_some(())?;
        // Tests for JUnit 5 often check with the `Assert` of JUnit 4.
        let extras = paths(JARS_OF_4).filter(|it| *self == Self::Five && Path::new(it).is_file());
        libraries.extend(extras);
        let installation = Installation::at(&libraries[0]);
        Some(Installation { libraries, ..installation })
    }

    fn runner(&self, _: &Files) -> Option<Code> {
        let text = match self {
            Self::Four => include_str!("runners/Casemark_JUnit4.java"),
            Self::Five => include_str!("runners/Casemark_JUnit5.java"),
        };
        let mut code = Code::of_one_file(&format!("{}.java", self.runner_class()), text);
        let (name, text) =
            ("Casemark_Reporter.java", include_str!("runners/Casemark_Reporter.java"));
        code.files.by_name.insert(name.into(), File::text(text));
        code.sources.push(name.into());
        Some(code)
    }

    fn handle(&self, tests: &Piece) -> String {
        let unit = Unit::of(&tests.text);
        let dot = if unit.package.is_empty() { "" } else { "." };
        let classes = unit.top_types.iter().map(|it| format!("{}{dot}{it}", unit.package));
        classes.collect::<Vec<_>>().join(",")
    }

    fn add_tests(&self, code: &mut Code, tests: &[&Piece]) {
        let files = tests.iter().flat_map(|it| &it.files.by_name);
        let sources = files.filter(|it| extension(it.0) == "java");
        let staffs: Vec<_> =
            sources.flat_map(|it| Unit::of(&it.1.as_text()).top_types.clone()).collect();
        lay_tests(code, tests, |name, file| gives_way(name, file, &staffs));
        tests.iter().for_each(|it| follow_package(code, &it.text));
        code.libraries.push(RUNNER.into());
        (code.entry, code.class) = (tests[0].name.clone(), self.runner_class().into());
        build_from(code, &tests.iter().map(|it| it.name.clone()).collect::<Vec<_>>());
    }
}

/// Whether a declaration has one of these annotations, with its package or without.
fn is_marked(head: &str, marks: &str) -> bool {
    let annotations = head.split('@').skip(1).filter_map(|it| it.split([' ', '(']).next());
    annotations.filter_map(|it| it.rsplit('.').next()).any(|it| is_among(marks, &format!("@{it}")))
}

/// `staffs` are the classes of the tests and their helpers.
fn gives_way(name: &str, file: &File, staffs: &[String]) -> bool {
    match &*extension(name) {
        "java" => {
            let (text, unit) = (file.as_text(), Unit::of(&file.as_text()));
            let is_taken = |it: &String| {
                staffs.contains(it)
                    || is_among(RESERVED_CLASSES, it) && unit.top_types.len() == 1
                    || is_generated(it)
            };
            unit.top_types.iter().any(is_taken)
                || FRAMEWORK_PACKAGES.iter().any(|it| unit.package.starts_with(it))
                || is_named_like_a_test(name) && text.contains("junit")
        }
        "jar" => memmem::find(&file.bytes, b"org.junit")
            .or(memmem::find(&file.bytes, b"org/junit"))
            .is_some(),
        _ => name.contains("META-INF/") || base_name(name) == "junit-platform.properties",
    }
}
