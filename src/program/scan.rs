//! Just enough reading of source text to find entry points: it never decides what compiles.

use super::{files::is_among, language::Family};
use std::collections::BTreeSet;

/// The text with its comments blanked, and its literals too unless `keep_literals`.
/// Lines keep their numbers.
pub fn strip(text: &str, family: Family, keep_literals: bool) -> String {
    let mut code = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let (length, keep) = match (comment(rest, family), literal(rest, family)) {
            (Some(length), _) => (length, false),
            (_, Some(length)) => (length, keep_literals),
            _ => (first.len_utf8(), true),
        };
        let (part, after) = rest.split_at(length);
        if keep {
            code.push_str(part);
        } else {
            code.push(' ');
            code.extend(part.matches('\n'));
        }
        rest = after;
    }
    code
}

fn comment(text: &str, family: Family) -> Option<usize> {
    if family != Family::Python && text.starts_with("/*") {
        return Some(text[2..].find("*/").map_or(text.len(), |end| end + 4));
    }
    if !text.starts_with(if family == Family::Python { "#" } else { "//" }) {
        return None;
    }
    let mut ends = text.match_indices('\n').map(|(end, _)| end);
    Some(
        ends.find(|&end| family != Family::C || !text[..end].ends_with('\\')).unwrap_or(text.len()),
    )
}

fn literal(text: &str, family: Family) -> Option<usize> {
    use Family::{Go, Java, JavaScript, Python, Rust};
    let (quote, spans_lines) = match (text.as_bytes(), family) {
        ([b'"', b'"', b'"', ..], Python | Java) | ([b'\'', b'\'', b'\'', ..], Python) => (3, true),
        ([b'`', ..], Go | JavaScript) | ([b'"', ..], Rust) => (1, true),
        ([b'"', ..] | [b'\'', b'\\', ..], _) | ([b'\'', ..], Python | JavaScript) => (1, false),
        // Otherwise a lifetime, or a mark between digits.
        ([b'\'', ..], _) if text.chars().nth(2) == Some('\'') => (1, false),
        _ => return None,
    };
    let (quote, body) = text.split_at(quote);
    let mut characters = body.char_indices();
    while let Some((at, character)) = characters.next() {
        if body[at..].starts_with(quote) {
            return Some(at + 2 * quote.len());
        } else if character == '\n' && !spans_lines {
            return Some(at + quote.len());
        } else if character == '\\' && (family, quote) != (Go, "`") {
            characters.next();
        }
    }
    Some(text.len())
}

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

/// Words and single marks.
pub fn tokens(code: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = code.trim_start();
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|it| !is_word_character(it)).unwrap_or(rest.len());
        let (token, after) = rest.split_at(word.max(first.len_utf8()));
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

/// Whether the file has a `main` or, in a scripting language, does something when run.
pub fn can_start(text: &str, family: Family) -> bool {
    let mut code = strip(text, family, false);
    if family == Family::C {
        code = without_dormant(&code);
    }
    let tokens = tokens(&code);
    let has = |phrase: &[&str]| tokens.windows(phrase.len()).any(|it| it == phrase);
    match family {
        Family::C => (0..tokens.len()).any(|at| defines_main(&tokens[at..])),
        Family::Java => (0..tokens.len()).any(|at| declares_java_main(&tokens[at..])),
        Family::Rust => has(&["fn", "main", "("]),
        Family::Go => has(&["package", "main"]) && has(&["func", "main", "("]),
        Family::Python => acts(&code, "def class import from async"),
        Family::JavaScript => acts(&code, "function class import export module exports async"),
        Family::Make | Family::Other => true,
    }
}

/// Leaves out what is under `#if 0`, or under `#ifdef` a name that the file does not define.
fn without_dormant(code: &str) -> String {
    let (mut defined, mut dormant, mut kept) = (BTreeSet::new(), Vec::new(), String::new());
    for line in code.split_inclusive('\n') {
        let directive = if line.trim_start().starts_with('#') { tokens(line) } else { Vec::new() };
        match directive[..] {
            ["#", "define", name, ..] => drop(defined.insert(name)),
            ["#", "if", "0"] => dormant.push(true),
            ["#", "ifdef", name] | ["#", "if", "defined", "(", name, ")"] => {
                let is_the_compilers = name.starts_with("__");
                dormant.push(!is_the_compilers && !defined.contains(name));
            }
            ["#", "if" | "ifdef" | "ifndef", ..] => dormant.push(false),
            ["#", "else" | "elif", ..] => dormant.last_mut().map_or((), |it| *it = false),
            ["#", "endif", ..] => drop(dormant.pop()),
            _ if dormant.iter().take(64).any(|it| *it) => {}
            _ => kept.push_str(line),
        }
    }
    kept
}

fn defines_main(tokens: &[&str]) -> bool {
    let ["main", "(", rest @ ..] = tokens else { return false };
    let after = rest.iter().take(64).skip_while(|it| **it != ")").nth(1);
    after.is_some_and(|it| *it == "{" || *it == "-" || it.starts_with(char::is_alphabetic))
}

fn declares_java_main(tokens: &[&str]) -> bool {
    let ["void", "main", "(", rest @ ..] = tokens else { return false };
    let mut parameters = rest.iter().take(16).take_while(|it| **it != ")").peekable();
    parameters.peek().is_none() || parameters.any(|it| *it == "String")
}

/// Whether code, in any language, seems to read standard input.
pub fn reads_input(code: &str) -> bool {
    const READERS: &str = "stdin Stdin cin scanf getchar gets fileinput readline readFileSync \
                           Scan Scanf Scanln";
    let tokens = tokens(code);
    tokens.iter().any(|it| is_among(READERS, it))
        || tokens.windows(2).any(|it| it == ["input", "("])
        || tokens
            .windows(3)
            .any(|it| matches!(it, ["System", ".", "in"] | ["open" | "read", "(", "0"]))
}

/// Whether some line at the left margin is neither a definition nor a constant.
fn acts(code: &str, definitions: &str) -> bool {
    code.lines().any(|line| {
        let first = line.split(|it| !is_word_character(it)).next().unwrap_or_default();
        let is_control = ["if", "for", "while", "try", "with"].contains(&first);
        let is_constant = line.split('(').next().is_some_and(|it| it.contains('='));
        let at_once = line.split("=>").next().unwrap_or_default();
        let only_imports = at_once.matches('(').count() == at_once.matches("require(").count();
        let calls = match is_constant {
            true => reads_input(at_once) && !only_imports,
            false => line.contains('(') && !line.contains("=>"),
        };
        let registers = line.contains("=>") && !["const", "let", "var"].contains(&first);
        line.starts_with('(')
            || !first.is_empty()
                && !definitions.split(' ').any(|it| it == first)
                && (is_control || calls || registers)
    })
}

/// The name in an `#include` line, and whether it is in angle brackets.
pub fn include_of(line: &str) -> Option<(&str, bool)> {
    let name = line.trim().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start();
    match name.strip_prefix('<') {
        Some(name) => Some((name.split_once('>')?.0, true)),
        None => Some((name.strip_prefix('"')?.split_once('"')?.0, false)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    #[test]
    fn a_main_in_a_comment_a_string_or_a_prototype_is_no_entry_point() {
        for text in ["// int main() {", "char *s = \"\\\" main() {\";", "int main(void);"] {
            assert!(!can_start(text, Family::C), "{text}");
        }
        for text in ["char q = '\"'; main() {}", "int x = 1'000; auto main() -> int {}"] {
            assert!(can_start(text, Family::C), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn stripping_keeps_every_line(text in "[\"'`/*#\\\\\né a]{0,40}") {
            use Family::*;
            for family in [C, Python, Java, Rust, JavaScript, Go] {
                let lines = strip(&text, family, false).matches('\n').count();
                prop_assert_eq!(lines, text.matches('\n').count());
            }
        }
    }
}
