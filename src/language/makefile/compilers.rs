//! The compilers that a Makefile names, and stand-ins for those that this machine lacks.

use super::{errors::absent_commands, names::holds_rules};
use crate::files::{File, Files, extension, is_among, parent};
use crate::language::step::{FOLDER, Helper, Step, WantedHelper};
use regex_lite::Regex;
use std::{collections::BTreeSet, sync::LazyLock};

/// Holds a script for each absent compiler, under that compiler's name.
const STAND_INS: &str = ".stand-ins";
/// Holds a script for each compiler, which adds our flags to its calls.
const WITH_FLAGS: &str = ".with-flags";
const SYSTEM_FOLDERS: &str = "/usr/local/bin /usr/bin /bin";
const MOST_COMPILERS: usize = 16;

/// The names of a kind of compiler, and those that stand in for it, the closest first.
const KINDS: [(&str, [&str; 2]); 4] = [
    ("gcc cc icc", ["gcc", "clang"]),
    ("g++ c++ icpc", ["g++", "clang++"]),
    ("clang icx", ["clang", "gcc"]),
    ("clang++ icpx", ["clang++", "g++"]),
];

/// Tools of a build for which nothing stands in.
const OTHER_TOOLS: &str = "ar as astyle bison ccache cl clang-format clang-tidy clear cmake cppcheck \
    ctags doxygen flex fpc gfortran ghc indent ld lex mpic++ mpicc mpicxx nasm nvcc ocamlopt \
    pkg-config ranlib tcc yacc zip";

/// Leaves out the options that only the absent compiler knows, such as `-Weverything`.
const STAND_IN_SCRIPT: &str = r#"#!/bin/sh
for word do
  shift
  case $word in
    -stdlib=* | -lc++ | -lc++abi) continue ;;
    -Wall | -Wextra | -W?,*) ;;
    -W* | -f* | -Q*) COMPILER "$word" -E -x c /dev/null >/dev/null 2>&1 || continue ;;
  esac
  set -- "$@" "$word"
done
exec COMPILER "$@"
"#;

/// Its first flag takes the build's folder out of the file names in a report.
const FLAGS_SCRIPT: &str = r#"#!/bin/sh
PATH=$CASEMARK_PATH exec 'COMPILER' "$@" "-fdebug-prefix-map=${0%/*/*}=." FLAGS
"#;

/// With those that `make` calls by itself.
pub fn named_compilers(files: &Files) -> Vec<WantedHelper> {
    let texts: Vec<_> =
        files.names().filter(|it| holds_rules(it)).map(|it| files.text(it)).collect();
    let lines = texts.iter().flat_map(|it| it.lines()).filter_map(|it| it.split('#').next());
    let words = lines.flat_map(|line| line.split(ends_word)).map(|it| it.trim_end_matches(')'));
    let has_cpp = files.names().any(|it| is_among("cpp cc", &extension(it)));
    let words: BTreeSet<_> = words.chain(["cc"]).chain(has_cpp.then_some("g++")).collect();
    let wanted = words.into_iter().filter_map(|named| {
        let in_place = Some(named).filter(|it| is_among(SYSTEM_FOLDERS, parent(it)));
        let same = in_place.into_iter().chain([command_name(named)]);
        let (same, stand_ins) = (same.map(str::to_owned).collect(), stand_ins_for(named)?);
        Some(WantedHelper { named: named.into(), same, stand_ins })
    });
    wanted.take(MOST_COMPILERS).collect()
}

fn ends_word(character: char) -> bool {
    character.is_whitespace() || "=;&|@\"'".contains(character)
}

/// Without its folder, which may be one of Windows.
fn command_name(word: &str) -> &str {
    word.rsplit(['/', '\\']).next().unwrap_or(word)
}

/// `None` for a word that is no compiler. One may be `g++-13`, `/opt/bin/clang` or `mingw32-gcc.exe`.
pub(super) fn stand_ins_for(word: &str) -> Option<&'static [&'static str]> {
    static NAME: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let system = r"(?:[\w.-]*(?:mingw32|linux-gnu|darwin[\d.]*)-)?";
        Regex::new(&format!(r"^{system}([a-z+]+)(?:-(?:mp-)?[\d.]+)?(?:\.exe)?$")).ok()
    });
    let name = command_name(word);
    let is_installed_file = word.starts_with('/') || word.contains("/bin/") || word.contains(':');
    let plain = NAME.as_ref()?.captures(name).filter(|_| name == word || is_installed_file)?;
    KINDS.iter().find(|it| is_among(it.0, &plain[1])).map(|it| &it.1[..])
}

/// Makes each compiler's name in the step's Makefiles lead to the one that was found for it.
pub fn use_helpers(helpers: &[Helper], step: &mut Step) {
    for Helper { named, found, is_stand_in } in helpers.iter().filter(|it| it.named != it.found) {
        let name = command_name(named);
        call_by_name(named, step);
        if *is_stand_in {
            let script = File::text(&STAND_IN_SCRIPT.replace("COMPILER", found));
            let script = File { executable: true, ..script };
            step.files.by_name.insert(format!("{STAND_INS}/{name}"), script);
        }
    }
    if helpers.iter().any(|it| it.is_stand_in) {
        let system = SYSTEM_FOLDERS.replace(' ', ":");
        step.env.push(("PATH", format!("{FOLDER}/{STAND_INS}:{system}")));
    }
}

/// Ends every call of a compiler with `flags`, so that they win over those of the `makefile`, and
/// also reach a rule that says `gcc` in the place of `$(CC)`. It follows [`use_helpers`].
pub fn add_flags(helpers: &[Helper], flags: &str, makefile: &str, step: &mut Step) {
    for Helper { named, found, is_stand_in } in helpers {
        let name = command_name(named);
        let real = if *is_stand_in { name } else { found };
        let script = FLAGS_SCRIPT.replace("COMPILER", real).replace("FLAGS", flags);
        let script = File { executable: true, ..File::text(&script) };
        step.files.by_name.insert(format!("{WITH_FLAGS}/{name}"), script);
        call_by_name(named, step);
    }
    let rules = format!(
        "{}\n\nexport CASEMARK_PATH := $(or $(CASEMARK_PATH),$(PATH))\n\
         export PATH := $(CURDIR)/{WITH_FLAGS}:$(PATH)\n",
        step.files.text(makefile)
    );
    step.files.by_name.insert(makefile.into(), File::text(&rules));
}

/// Takes the folder off a compiler's name in the step's Makefiles.
fn call_by_name(named: &str, step: &mut Step) {
    let name = command_name(named);
    for (_, file) in step.files.by_name.iter_mut().filter(|it| name != named && holds_rules(it.0)) {
        *file = File::text(&file.as_text().replace(named, name));
    }
}

/// The tool for want of which a build failed. A stand-in has other warnings and options than the
/// compiler that was named, so a failure over one of those proves nothing.
pub fn missing_compiler<'a>(helpers: &'a [Helper], messages: &'a str) -> Option<&'a str> {
    let is_tool = |it: &&str| stand_ins_for(it).is_some() || is_among(OTHER_TOOLS, it);
    let absent = absent_commands(messages).find(is_tool);
    let phrases = ["[-Werror", "unrecognized command-line option", "error: invalid value"];
    let is_doubtful = phrases.iter().any(|it| messages.contains(it));
    // `cc` and `c++` ask for no compiler in particular.
    let mut replaced = helpers.iter().filter(|it| it.is_stand_in && !is_among("cc c++", &it.named));
    absent.or_else(|| Some(&replaced.find(|_| is_doubtful)?.named))
}
