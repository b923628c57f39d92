//! Reads from a `CMakeLists.txt` the macros that it defines and the standard that it asks for.
//! CMake itself is never run.

use super::dialects::has_any_word;
use crate::files::{base_name, is_among, parent, relative_to};
use crate::language::code::Code;
use crate::model::{Guess, GuessKind, some_of};
use regex_lite::{Captures, Regex};
use std::collections::BTreeMap;

const LONGEST_FILE: usize = 256 << 10;
const LONGEST_VALUE: usize = 4096;
const MOST_DEFINITIONS: usize = 100;
const QUOTED: &str = r#""(?:\\.|[^"\\])*""#;
/// A macro with one of these in its name switches on what is meant for its author's own machine.
const FOR_THE_AUTHOR: &str = "DEBUG LOCAL";

pub fn is_cmake_file(name: &str) -> bool {
    base_name(name).eq_ignore_ascii_case("CMakeLists.txt")
}

/// Gives the code the definitions that it uses, and says which it does not get.
pub fn take_definitions(code: &mut Code) {
    for (file, commands) in read_all(code) {
        let (mut taken, mut left) = (Vec::new(), Vec::new());
        for (definition, is_certain) in definitions(&commands, &code.entry).take(MOST_DEFINITIONS) {
            let name = definition.split(['=', '(']).next().unwrap_or_default();
            let is_private = name.split('_').any(|part| is_among(FOR_THE_AUTHOR, part));
            if !has_any_word(code, name) && !is_tested(code, name) {
                continue;
            } else if is_certain && !is_private && !definition.contains(['$', '\0']) {
                code.flags.push(format!("-D{definition}"));
                taken.push(definition.to_owned());
            } else {
                left.push(name.to_owned());
            }
        }
        let why =
            "only what it always defines for this program counts, and no switch for debugging";
        let sentences = [
            (&taken, format!("It was built with {}, as {file} says.", some_of(&taken))),
            (&left, format!("It was built without {} of {file}: {why}.", some_of(&left))),
        ];
        let sentences = sentences.into_iter().filter(|it| !it.0.is_empty());
        code.guesses.extend(sentences.map(|it| Guess::new(GuessKind::Toolchain, [&*file], it.1)));
    }
}

/// Whether a directive such as `#ifdef` has the name.
fn is_tested(code: &Code, name: &str) -> bool {
    code.files.names().filter(|it| !is_cmake_file(it)).any(|file| {
        code.files
            .text(file)
            .lines()
            .any(|it| it.trim_start().starts_with('#') && it.contains(name))
    })
}

/// Whether it asks for a C++ that is newer than any that is tried by itself.
pub fn wants_cpp23(code: &Code) -> bool {
    let files = read_all(code);
    files.iter().flat_map(|it| &it.1).any(|Command { arguments, .. }| {
        let is_stated =
            |it: &[String]| it[0].ends_with("CXX_STANDARD") && is_among("23 26", &it[1]);
        arguments.windows(2).any(is_stated)
            || arguments.iter().any(|it| is_among("cxx_std_23 cxx_std_26", it))
    })
}

/// Each as `NAME` or `NAME=VALUE`, with whether the program that starts in `entry` surely gets it.
fn definitions<'a>(
    commands: &'a [Command],
    entry: &str,
) -> impl Iterator<Item = (&'a str, bool)> + use<'a> {
    let programs = commands.iter().filter(|it| it.name == "add_executable");
    let (own, mut others): (Vec<_>, Vec<_>) = programs
        .partition(|it| it.arguments.iter().any(|file| base_name(file) == base_name(entry)));
    others.retain(|_| !own.is_empty());
    commands.iter().flat_map(move |Command { name, arguments, is_conditional }| {
        let (first, words) = (arguments.first(), arguments.iter().map(String::as_str));
        let options =
            words.clone().flat_map(str::split_whitespace).filter_map(|it| it.strip_prefix("-D"));
        let listed = words.skip(usize::from(name.starts_with("target_")));
        let listed = listed.filter(|it| !is_among("PUBLIC PRIVATE INTERFACE", it));
        let found: Vec<_> = match name.as_str() {
            "target_compile_definitions" | "add_compile_definitions" | "add_definitions" => {
                listed.map(|it| it.trim_start_matches("-D")).collect()
            }
            "target_compile_options" | "add_compile_options" => options.collect(),
            "set" if first.is_some_and(|it| is_among("CMAKE_C_FLAGS CMAKE_CXX_FLAGS", it)) => {
                options.collect()
            }
            _ => Vec::new(),
        };
        let is_certain = !is_conditional && !others.iter().any(|it| it.arguments.first() == first);
        let is_name =
            |it: &&str| it.starts_with(|first: char| first.is_alphabetic() || first == '_');
        found.into_iter().filter(is_name).map(move |it| (it, is_certain))
    })
}

struct Command {
    /// In lower case.
    name: String,
    /// With the variables that the file sets filled in.
    arguments: Vec<String>,
    /// It stands under a condition that is not plainly true, in a loop or in a function.
    is_conditional: bool,
}

/// Those above any of the program's sources.
fn read_all(code: &Code) -> Vec<(String, Vec<Command>)> {
    let is_above =
        |file: &&str| code.sources.iter().any(|it| relative_to(parent(file), it).is_some());
    let files = code.files.names().filter(|it| is_cmake_file(it)).filter(is_above);
    files.filter_map(|it| Some((it.to_owned(), read(&code.files.text(it), parent(it))?))).collect()
}

fn read(text: &str, folder: &str) -> Option<Vec<Command>> {
    let comment = Regex::new(&format!(r"(?s)({QUOTED})|#\[\[.*?\]\]|#[^\n]*")).ok()?;
    let command = Regex::new(&format!(r#"(\w+)\s*\(((?:{QUOTED}|\([^()]*\)|[^()"])*)\)"#)).ok()?;
    let argument = Regex::new(&format!(r#"{QUOTED}|(?:\\.|{QUOTED}|[^\s"\\])+"#)).ok()?;
    let variable = Regex::new(r"\\(.)|\$\{(\w+)\}").ok()?;
    let here = if folder.is_empty() { "." } else { folder };
    let folders = ["CMAKE_SOURCE_DIR", "CMAKE_CURRENT_SOURCE_DIR", "PROJECT_SOURCE_DIR"];
    let mut variables: BTreeMap<_, _> = folders.map(|it| (it.to_owned(), here.to_owned())).into();
    // For each open block, whether its commands surely run.
    let (mut commands, mut blocks) = (Vec::new(), Vec::new());
    let text = comment.replace_all(&text[..text.floor_char_boundary(LONGEST_FILE)], "$1");
    for found in command.captures_iter(&text) {
        let mut room = LONGEST_VALUE;
        let mut fill = |part: &Captures| match part.get(2).map(|it| variables.get(it.as_str())) {
            None => part[1].to_owned(),
            Some(Some(value)) if value.len() <= room => {
                room -= value.len();
                value.clone()
            }
            Some(_) => part[0].to_owned(),
        };
        let mut arguments = Vec::new();
        for word in argument.find_iter(&found[2]).map(|it| it.as_str()) {
            let word = word.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(word);
            arguments.extend(variable.replace_all(word, &mut fill).split(';').map(str::to_owned));
        }
        let (name, is_conditional) = (found[1].to_lowercase(), blocks.contains(&false));
        let is_on = |it: &String| {
            variables.get(it).is_some_and(|it| is_among("ON TRUE YES 1", &it.to_uppercase()))
        };
        match (name.as_str(), &arguments[..]) {
            ("if", [switch]) => blocks.push(is_on(switch)),
            ("if" | "foreach" | "while" | "function" | "macro", _) => blocks.push(false),
            ("else" | "elseif", _) => blocks.last_mut().map_or((), |it| *it = false),
            ("endif" | "endforeach" | "endwhile" | "endfunction" | "endmacro", _) => {
                blocks.pop();
            }
            _ if is_conditional => {}
            ("option", [name, _, value]) => drop(variables.insert(name.clone(), value.clone())),
            ("set", [name, values @ ..]) => {
                let values: Vec<_> =
                    values.iter().take_while(|it| *it != "CACHE").cloned().collect();
                variables.insert(name.clone(), values.join(";"));
            }
            _ => {}
        }
        commands.push(Command { name, arguments, is_conditional });
    }
    Some(commands)
}
