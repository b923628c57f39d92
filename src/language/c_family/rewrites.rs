//! What one compiler accepts and another refuses whatever its flags, said again in words that all
//! accept. Each rewrite starts from the compiler's own error, and moves no line.

use super::directives::marked;
use crate::files::File;
use crate::language::{
    code::Code,
    syntax::{Syntax, words_in},
};
use crate::model::{Diagnostic, Guess, GuessKind, Location};
use regex_lite::Regex;
use tree_sitter::Node;

const MOST_ERRORS: usize = 100;

/// Rewrites a line that draws an error with this phrase.
struct Rule {
    phrase: &'static str,
    pattern: &'static str,
    replacement: &'static str,
    /// Follows "Line 3 of main.c was built".
    how: &'static str,
}

/// `int a[n] = {0}` becomes `int a[n], *a_zeroed = memset(a…)`, which fits in any declaration.
const ZEROED: &str = "$1$2, *${1}_zeroed __attribute__((unused)) = \
                      (__typeof__(${1}_zeroed))__builtin_memset($1, 0, sizeof $1)";
const VARIABLE_SIZE: &str = "variable-sized object may not be initialized";
const AS_ZEROS: &str = "as an array that is then filled with zeros";

const RULES: &[Rule] = &[
    Rule {
        phrase: "a parameter list without types",
        pattern: r"\(\s*\w+(?:\s*,\s*\w+)*\s*\)(\s*[;,])",
        replacement: "()$1",
        how: "without the names of the parameters, which have no types",
    },
    Rule {
        phrase: "type specifier",
        pattern: r"^(\s*)main(\s*\()",
        replacement: "${1}int main$2",
        how: "as `int main`",
    },
    Rule {
        phrase: "second parameter of 'main'",
        pattern: r"(main\s*\([^,()]*,)[^,()]*?(\w+)[\s\[\]]*\)",
        replacement: "$1 char **$2)",
        how: "with `char **` as the second parameter of `main`",
    },
];
const EMPTY_BRACES_IN_C: Rule = Rule {
    phrase: VARIABLE_SIZE,
    pattern: r"(\w+)((?:\s*\[[^\]]+\])+)\s*=\s*\{\s*\}",
    replacement: ZEROED,
    how: AS_ZEROS,
};
const ZEROS_IN_CPP: Rule = Rule {
    pattern: r"(\w+)((?:\s*\[[^\]]+\])+)\s*=?\s*(?:\{\s*)+(?:0(?:\.0*)?|false|'\\0'|NULL|nullptr)?(?:\s*\})+",
    // The cast stops the build for an array of objects, such as strings, which zeros would break.
    replacement: "$1$2, *${1}_zeroed __attribute__((unused)) = (__typeof__(${1}_zeroed))\
                  __builtin_memset($1, 0, sizeof $1 * sizeof(char[__is_pod(__typeof__($1)) ? 1 : -1]))",
    ..EMPTY_BRACES_IN_C
};

/// Returns whether it changed anything.
pub fn rewrite(code: &mut Code, is_cpp: bool, errors: &[Diagnostic]) -> bool {
    let guesses_before = code.guesses.len();
    for error in errors.iter().take(MOST_ERRORS) {
        let Some(Location { file, line }) = &error.location else { continue };
        let Some(name) = code.files.names().find(|it| code.students_name(it) == file) else {
            continue;
        };
        let (name, row) = (name.to_owned(), line.saturating_sub(1));
        let text = code.files.text(&name);
        let mut rules =
            RULES.iter().chain([if is_cpp { &ZEROS_IN_CPP } else { &EMPTY_BRACES_IN_C }]);
        let edit = match rules.find(|it| error.message.contains(it.phrase)) {
            Some(rule) => by_rule(rule, &text, row),
            None if !is_cpp && error.message.starts_with("conflicting types for '") => {
                declared_before_use(&text, row)
            }
            None => None,
        };
        let is_about_size =
            [VARIABLE_SIZE, "variably modified"].iter().any(|it| error.message.contains(it));
        let edit =
            edit.or_else(|| (is_about_size && !is_cpp).then(|| constant_size(&text, row))?);
        let Some(Edit { row, line: new_line, how }) = edit else { continue };
        // As bytes, so that the other lines keep an encoding that is not UTF-8.
        let mut lines: Vec<_> = code.files.by_name[&name].bytes.split(|it| *it == b'\n').collect();
        let Some(old_line) = lines.get_mut(row) else { continue };
        *old_line = new_line.as_bytes();
        let edited = File { bytes: lines.join(&b'\n').into(), executable: false };
        code.files.by_name.insert(name, edited);
        let text =
            format!("Line {} of {file} was built {how}, as other compilers take it.", row + 1);
        code.guesses.push(Guess::new(GuessKind::Toolchain, [&**file], text));
    }
    code.guesses.len() > guesses_before
}

struct Edit {
    row: usize,
    line: String,
    how: String,
}

fn by_rule(rule: &Rule, text: &str, row: usize) -> Option<Edit> {
    let old = text.lines().nth(row)?;
    let line = Regex::new(rule.pattern).ok()?.replace_all(old, rule.replacement).into_owned();
    (line != old).then(|| Edit { row, line, how: rule.how.into() })
}

/// Clang takes `const int N = 9;` for a constant where the array in `row` needs one. GCC does so
/// only for a member of an `enum`.
fn constant_size(text: &str, row: usize) -> Option<Edit> {
    let constant = r"(?:static\s+)?(?:const\s+int|int\s+const)\s+(\w+)\s*=([\d\s()*+-]+);";
    let (constant, lines) = (Regex::new(constant).ok()?, text.lines().collect::<Vec<_>>());
    let sizes = lines.get(row)?.split('[').skip(1).filter_map(|it| it.split(']').next());
    let names: Vec<_> = sizes.flat_map(words_in).collect();
    (0..=row).rev().find_map(|row| {
        let found = constant.captures_iter(lines[row]).find(|it| names.contains(&&it[1]))?;
        let line =
            lines[row].replacen(&found[0], &format!("enum {{ {} ={} }};", &found[1], &found[2]), 1);
        Some(Edit { row, line, how: format!("with `{}` as a constant", &found[1]) })
    })
}

/// GCC lets a `void` function be called above its definition, which is in `row`. Clang needs a
/// prototype, so one is put at the start of the first function that calls it.
fn declared_before_use(text: &str, row: usize) -> Option<Edit> {
    let marked = marked(text);
    let syntax = Syntax::parse(tree_sitter_c::LANGUAGE, &marked);
    let tokens = syntax.tokens();
    let is_in_row = |node: Node| node.start_position().row == row;
    let is_function = |node: &Node| node.kind() == "function_definition";
    let (name, definition) = tokens.windows(3).find_map(|it| {
        let is_header = it[0].text == "void" && is_in_row(it[1].node) && it[2].text == "(";
        Some((it[1].text, is_header.then(|| it[1].ancestors().find(is_function))??))
    })?;
    let first_use = tokens.iter().find(|it| it.text == name)?;
    let caller = first_use.ancestors().find(is_function).filter(|it| *it != definition)?;
    let header = definition.child_by_field_name("declarator")?.byte_range();
    let header = tokens.iter().filter(|it| header.contains(&it.node.start_byte()));
    let header: Vec<_> = header.map(|it| it.text).collect();
    let is_static = definition.child(0).is_some_and(|it| syntax.text_of(it) == "static");
    let start = caller.start_position();
    let (before, after) = text.lines().nth(start.row)?.split_at_checked(start.column)?;
    (!is_static).then(|| Edit {
        row: start.row,
        line: format!("{before}void {}; {after}", header.join(" ")),
        how: format!("with a prototype of `{name}` before it"),
    })
}
