//! What the frameworks of C++ share. Each test file is a program, linked with a runner that is built once.

use super::{
    c_files::{DROP_UNUSED, link_sources, remove_mains, without_misdeclared},
    interface::{Installation, Machine, Piece, RUNNER},
    own_files::{give, lay_tests, ranked, stand_in},
};
use crate::files::{File, Files, base_name, extension, is_among, joined, parent};
use crate::language::{
    c_family::{is_header, marked},
    code::{Code, PRELUDE},
    cpp::CPP,
    interface::Language,
    step::Commands,
    syntax::Syntax,
};
use crate::model::{Guess, GuessKind};
use regex_lite::Regex;
use std::{collections::BTreeSet, sync::LazyLock};

const START: &str = "casemark_tests.cpp";
/// Of the headers that bring all of Catch2, and that courses keep beside their tests.
pub const CATCH_COPIES: &str = "catch.hpp catch.h catch_amalgamated.hpp";

/// Whether one of the files includes a header whose name starts so.
pub fn includes(files: &Files, starts: &[&str]) -> bool {
    files.names().filter(|it| is_code(it)).any(|name| {
        let outline = CPP.outline(name, &files.text(name));
        outline
            .imports
            .iter()
            .any(|it| starts.iter().any(|start| base_name(&it.name).starts_with(start)))
    })
}

/// The text after the bracket of each macro that `is_meant`, outside comments and directives.
pub fn uses_of(text: &str, is_meant: impl Fn(&str) -> bool) -> Vec<String> {
    let parsed = marked(text);
    let syntax = Syntax::parse(tree_sitter_cpp::LANGUAGE, &parsed);
    let tokens = syntax.tokens();
    let uses = tokens.windows(2).filter(|it| is_meant(it[0].text) && it[1].text == "(");
    uses.map(|it| parsed[it[1].node.end_byte()..].chars().take(1000).collect()).collect()
}

pub fn prelude(includes: &str) -> Files {
    let text =
        format!("#ifndef CASEMARK_FRAMEWORK\n#define CASEMARK_FRAMEWORK\n{includes}\n#endif\n");
    Files::single(PRELUDE, File::text(&text))
}

/// Asks the compiler where the prelude finds a header with one of the `names`.
pub fn installed_header(
    machine: &dyn Machine,
    commands: &Commands,
    prelude: &Files,
    names: &str,
) -> Option<Installation> {
    let compiler = commands.build.first().filter(|it| it.contains("++")).map_or("g++", |it| it);
    let headers =
        machine.output(&[compiler, "-std=gnu++17", "-M", "-x", "c++", PRELUDE], prelude)?;
    let header = headers.split_whitespace().find(|it| is_among(names, base_name(it)))?;
    Some(Installation { flags: library_folders(header), ..Installation::at(header) })
}

/// Where `make install` puts the library of this header. The gold linker does not look in /usr/local.
fn library_folders(header: &str) -> Vec<String> {
    let prefix = header.rsplit_once("/include/").map(|it| it.0).filter(|it| *it != "/usr");
    prefix.iter().flat_map(|it| [format!("-L{it}/lib"), format!("-L{it}/lib64")]).collect()
}

pub fn runner(prelude: &Files, text: &str) -> Code {
    let mut code = Code::of_one_file("casemark_runner.cpp", text);
    give(&mut code, "casemark_reporter.h", include_str!("runners/casemark_reporter.h"));
    code.files.by_name.extend(prelude.by_name.clone());
    Code { flags: vec!["-O0".into(), "-c".into()], ..code }
}

pub fn add_tests(code: &mut Code, tests: &Piece, prelude: Files) {
    lay_tests(code, &[tests], |name, file| {
        let files = Files::single(name, file.clone());
        let is_framework = name.split('/').any(|it| {
            is_among("gtest gmock catch2", it)
                || it.starts_with("catch_")
                || is_among(CATCH_COPIES, it)
        });
        is_framework
            || !is_header(name) && includes(&files, &["gtest.h", "gmock.h", "catch.h", "catch_"])
    });
    for (name, file) in tests.files.by_name.iter().filter(|it| is_code(it.0) && !prelude.has(it.0))
    {
        give(code, name, &without_framework(&file.as_text()));
        answer_includes(code, name);
    }
    // The copy of Catch2 is large, and only the compiler need read it.
    code.files.by_name.retain(|name, _| !prelude.has(name));
    keep_macros(code);
    remove_mains(code);
    code.entry = START.into();
    give(code, START, &format!("#include \"{PRELUDE}\"\n#include \"{}\"\n", tests.name));
    link_sources(&CPP, code);
    CPP.adapt(code).ok();
    code.given.extend(prelude.names().map(str::to_owned));
    code.files.by_name.extend(prelude.by_name.clone());
    code.prelude = Some(prelude);
    // Tests are mostly templates, which take several times as long to compile with the optimiser.
    let flags = ["-O0".to_owned(), format!("-Wl,{RUNNER}/program")];
    code.flags.splice(..0, flags.into_iter().chain(DROP_UNUSED.map(String::from)));
    code.mend = Some(without_misdeclared);
}

fn is_code(name: &str) -> bool {
    is_header(name) || is_among(CPP.facts.extensions, &extension(name))
}

/// The prelude has included the framework, and the runner has its `main`. No line moves.
fn without_framework(text: &str) -> String {
    static LINES: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"(?m)^[ \t]*#[ \t]*include *[<"]([^>"\n]*/)?catch(_\w+)?\.h(pp)?[>"]"#).ok()
    });
    let included = format!("#include \"{PRELUDE}\"");
    LINES.as_ref().map_or(text.into(), |it| it.replace_all(text, included).into_owned())
}

/// Gives a test the student's file by the path that it includes, wherever that file lies.
fn answer_includes(code: &mut Code, test: &str) {
    let outline = CPP.outline(test, &code.files.text(test));
    let wanted = outline.imports.iter().filter(|it| !it.is_system && it.name != PRELUDE);
    let wanted =
        wanted.filter(|it| !it.name.starts_with("gtest/") && !it.name.starts_with("gmock/"));
    let wanted = wanted.filter_map(|it| joined(parent(test), &it.name));
    let wanted: Vec<_> = wanted.filter(|it| !code.files.has(it)).collect();
    for place in &wanted {
        let mut alike = ranked(&CPP, code);
        alike.retain(|it| is_header(it) == is_header(place) && it != test && !wanted.contains(it));
        let is_one = wanted.len() == 1 && !alike.iter().any(|it| code.given.contains(it));
        let Some(real) = stand_in(place, &alike, is_one) else { continue };
        if base_name(real) != base_name(place) {
            let text =
                format!("{real} was included as {}, which the tests ask for.", base_name(place));
            code.guesses.push(Guess::new(GuessKind::Renamed, [&**real], text));
        }
        give(
            code,
            place,
            &format!("#include \"{}{real}\"\n", "../".repeat(place.matches('/').count())),
        );
    }
}

/// Where a student's file defines a macro such as `CHECK` or `EXPECT_EQ`, it gets another name in all
/// of them, so that the tests keep the framework's.
fn keep_macros(code: &mut Code) {
    static DIRECTIVE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let names = r"(?:EXPECT|ASSERT|GTEST|CATCH|INTERNAL_CATCH)_\w+|(?:REQUIRE|CHECK|FAIL|TEST|SECTION)\w*";
        Regex::new(&format!(r"#[ \t]*(?:define|undef)[ \t]+({names})\b")).ok()
    });
    let own: Vec<_> =
        code.files.names().filter(|it| !code.given.contains(*it)).map(str::to_owned).collect();
    let given: Vec<_> =
        code.given.iter().filter(|it| is_code(it)).map(|it| code.files.text(it)).collect();
    let mut taken = BTreeSet::new();
    for name in &own {
        let text = code.files.text(name);
        let macros =
            DIRECTIVE.iter().flat_map(|it| it.captures_iter(&text)).map(|it| it[1].to_owned());
        let is_frameworks = |it: &String| {
            it.contains("CATCH_")
                || it.starts_with("GTEST_")
                || given.iter().any(|text| text.contains(&format!("{it}(")))
        };
        taken.extend(macros.filter(is_frameworks));
    }
    if taken.is_empty() {
        return;
    }
    let Ok(words) = Regex::new(&format!(r"\b({})\b", Vec::from_iter(taken).join("|"))) else {
        return;
    };
    for name in own.iter().filter(|it| is_code(it)) {
        let text = words.replace_all(&code.files.text(name), "${1}_OF_STUDENT").into_owned();
        code.files.by_name.insert(name.clone(), File::text(&text));
    }
}

#[cfg(test)]
mod tests {
    use super::library_folders;

    #[test]
    fn a_framework_built_from_source_is_linked_from_beside_its_header() {
        let folders = library_folders("/usr/local/include/gtest/gtest.h");
        assert_eq!(folders, ["-L/usr/local/lib", "-L/usr/local/lib64"]);
        assert!(library_folders("/usr/include/gtest/gtest.h").is_empty());
    }
}
