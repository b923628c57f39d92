//! Gives what only Windows, its compilers or an online judge have its one certain meaning.
//!
//! Only what the preprocessor keeps here is touched, and never a name that the program defines.

use super::live::{Live, parse};
use crate::files::{File, base_name, is_among};
use crate::language::{
    c_family::building::is_header,
    code::Code,
    habits::{Passage, Source, string_value},
    syntax::words_in,
};
use crate::model::{Guess, GuessKind};
use regex_lite::Regex;
use std::{collections::BTreeSet, ops::Range, sync::LazyLock};

/// A larger file is left as it is.
const MOST_BYTES: usize = 256 << 10;
const JUDGE: &str = "ONLINE_JUDGE";
/// A file without any of these, in small letters, is not even parsed.
const TRACES: &str = "online_judge conio windows.h stdafx pch.h targetver sdkddkver tchar getch \
    system clrscr sleep setconsole fflush _s( gets __int64 i64 stricmp strcmpi _tmain";

/// Headers, each with the standard ones that programs get through it.
const HEADERS: [(&str, &str); 7] = [
    ("conio.h", ""),
    ("windows.h", "ctype.h stdlib.h string.h"),
    ("tchar.h", ""),
    ("sdkddkver.h", ""),
    ("targetver.h", ""),
    ("stdafx.h", "stdio.h"),
    ("pch.h", ""),
];
/// Calls that do something only to a console's window, or wait for its keyboard.
const CONSOLE_CALLS: &str = "getch _getch getche _getche clrscr Sleep SetConsoleCP \
    SetConsoleOutputCP SetConsoleTitle SetConsoleTitleA";
const CONSOLE_COMMANDS: &str = "pause cls color chcp title";
/// Microsoft's names, with the standard ones.
const NAMES: [(&str, &str); 7] = [
    ("__int64", "long long"),
    ("_TCHAR", "char"),
    ("_tmain", "main"),
    ("printf_s", "printf"),
    ("stricmp", "strcasecmp"),
    ("_stricmp", "strcasecmp"),
    ("strcmpi", "strcasecmp"),
];
/// The C library still has `gets`, but its headers no longer say so.
const GETS: &str = "({ extern char *gets(char *) __asm__(\"gets\"); gets; })";
/// Drops the rest of a line that was read in part, if that rest is blank.
const DROP_LINE_END: &str = "do { long at_ = ftell(stdin); int c_; \
    if (!fseek(stdin, -1, SEEK_CUR) && getchar() != 10) { \
    do c_ = getchar(); while (c_ == 32 || c_ == 9); \
    if (c_ != 10) fseek(stdin, at_, SEEK_SET); } } while (0)";

/// What one file needs.
#[derive(Default)]
struct Changes {
    edits: Vec<(Range<usize>, String)>,
    /// Each ends the sentence "In main.c, …".
    notes: BTreeSet<String>,
    /// Headers to add, by name.
    headers: Vec<(String, File)>,
}

pub fn port(code: &mut Code) {
    let is_used = |name: &&str| is_header(name) || code.sources.iter().any(|it| it == name);
    let names: Vec<_> = code.files.names().filter(is_used).map(str::to_owned).collect();
    let texts = names.iter().map(|name| (name, as_text(&code.files.by_name[name])));
    let texts: Vec<_> = texts.filter(|(_, text)| text.len() <= MOST_BYTES).collect();
    if !texts.iter().any(|(_, text)| has_trace(text)) {
        return;
    }
    let defined = texts.iter().flat_map(|(name, text)| defined_names(name, text)).collect();
    for (name, text) in texts.iter().filter(|(_, text)| has_trace(text)) {
        let mut changes = Changes::default();
        let text = changes.be_the_judge(name, text);
        changes.port_file(code, name, &text, &defined);
        let text = changes.applied_to(&text);
        if let Some(file) = code.files.by_name.get_mut(*name) {
            file.bytes = text.chars().map(|it| it as u8).collect();
        }
        code.files.by_name.extend(changes.headers);
        let own = code.students_name(name).to_owned();
        let guess = |note| Guess::new(GuessKind::Habit, [&*own], format!("In {own}, {note}."));
        code.guesses.extend(changes.notes.iter().map(guess));
    }
}

/// A character for each byte, so that strings in any encoding come through as they are.
fn as_text(file: &File) -> String {
    file.bytes.iter().copied().map(char::from).collect()
}

fn has_trace(text: &str) -> bool {
    let text: String = text.split_whitespace().collect::<String>().to_ascii_lowercase();
    text.contains("voidmain(") || TRACES.split_whitespace().any(|it| text.contains(it))
}

/// Macros, types, and all that is declared after a type. Curses has a `getch` of its own.
fn defined_names(name: &str, text: &str) -> BTreeSet<String> {
    let live = Live::of(name, text);
    let mut names = BTreeSet::new();
    for line in &live.directives {
        let macro_name = words_in(&line.rest).next().filter(|_| line.keyword == "define");
        let has_curses = line.included().is_some_and(|it| it.contains("curses"));
        names
            .extend(macro_name.into_iter().chain(has_curses.then_some("getch")).map(str::to_owned));
    }
    let sources = [Source { name, syntax: parse(name, &live.code) }];
    let is_declared = |node: tree_sitter::Node| {
        let parent = node.parent();
        parent.and_then(|it| it.child_by_field_name("declarator")).is_some_and(|it| it == node)
    };
    let tokens = Passage::new(&sources).tokens;
    let declared = tokens.iter().filter(|it| is_ported(it.text) && is_declared(it.node));
    names.extend(declared.map(|it| it.text.to_owned()));
    names
}

fn is_ported(name: &str) -> bool {
    is_among(CONSOLE_CALLS, name)
        || is_among("system gets", name)
        || name.ends_with("_s")
        || NAMES.iter().any(|it| it.0 == name && name != "_tmain")
}

impl Changes {
    /// `#ifndef ONLINE_JUDGE` marks what is for the student's own computer. But a branch for the
    /// judge that opens files is meant for another kind of judge.
    fn be_the_judge(&mut self, name: &str, text: &str) -> String {
        static TEST: LazyLock<Option<Regex>> = LazyLock::new(|| {
            Regex::new(r"defined\s*\(\s*ONLINE_JUDGE\s*\)|(defined\s+)?\bONLINE_JUDGE\b").ok()
        });
        let Some(test) = TEST.as_ref().filter(|_| text.contains(JUDGE)) else { return text.into() };
        let (live, mut judged) = (Live::of(name, text), Self::default());
        for line in live.directives.iter().filter(|it| words_in(&it.rest).any(|it| it == JUDGE)) {
            let new = match line.keyword.as_str() {
                "ifdef" => "#if 1".into(),
                "ifndef" => "#if 0".into(),
                "if" | "elif" => test.replace_all(&text[line.range.clone()], "1").into_owned(),
                _ => return text.into(),
            };
            judged.edits.push((line.range.clone(), new));
        }
        let new = judged.applied_to(text);
        let openings = |live: &Live| live.code.matches("open").count();
        if new == text || openings(&Live::of(name, &new)) > openings(&live) {
            return text.into();
        }
        self.notes.insert(format!("`{JUDGE}` was taken as defined, as on an online judge"));
        new
    }

    fn port_file(&mut self, code: &Code, name: &str, text: &str, defined: &BTreeSet<String>) {
        let live = Live::of(name, text);
        for line in &live.directives {
            if let Some(header) = line.included() {
                self.stand_in_for(code, header);
            } else if line.keyword == "define" && !defined.contains("__int64") {
                let places = text[line.range.clone()].match_indices("__int64");
                for at in places.map(|it| line.range.start + it.0) {
                    self.rename(at..at + "__int64".len(), "__int64", "long long");
                }
            }
        }
        let sources = [Source { name, syntax: parse(name, &live.code) }];
        let passage = Passage::new(&sources);
        for at in 0..passage.tokens.len() {
            if !defined.contains(passage.text(at)) && !is_among(". ->", passage.before(at)) {
                self.port_token(&passage, at, name.ends_with(".c"));
            }
        }
    }

    fn stand_in_for(&mut self, code: &Code, header: &str) {
        let Some((_, standard)) = HEADERS.iter().find(|it| it.0.eq_ignore_ascii_case(header))
        else {
            return;
        };
        if !code.files.names().any(|it| base_name(it) == header) {
            let text: String =
                standard.split_whitespace().map(|it| format!("#include <{it}>\n")).collect();
            self.headers.push((header.into(), File::text(&text)));
            self.notes
                .insert(format!("{header}, which belongs to Windows or its IDEs, was left out"));
        }
    }

    fn port_token(&mut self, passage: &Passage, at: usize, is_c: bool) -> Option<()> {
        let (word, range) = (passage.text(at), passage.tokens[at].node.byte_range());
        match word {
            // A cast in the form of a call takes a type of one word.
            "__int64" if passage.is(at + 1, "(") && !passage.is(at + 2, "*") => {
                self.rename(range, word, "(long long)")
            }
            _ if let Some((_, new)) = NAMES.iter().find(|it| it.0 == word) => {
                self.rename(range, word, new)
            }
            _ if word.starts_with('"') && word.contains("I64") => self.long_formats(range, word),
            _ if is_among(CONSOLE_CALLS, word) && passage.is_statement(at) => {
                let (_, close) = passage.arguments(at)?;
                let has_effect = (at + 2..close).any(|it| is_among("( = ++ --", passage.text(it)));
                (!has_effect).then_some(())?;
                self.replace_call(passage, at, "(void)0")?;
                self.notes
                    .insert(format!("`{word}`, which is for a console on Windows, was left out"));
            }
            "system" => {
                let command = passage.string_argument(at, 0)?.to_lowercase();
                let first =
                    words_in(&command).next().filter(|it| is_among(CONSOLE_COMMANDS, it))?;
                (!command.contains(['&', '|', ';'])).then_some(())?;
                self.replace_call(
                    passage,
                    at,
                    if passage.is_statement(at) { "(void)0" } else { "0" },
                )?;
                self.notes.insert(format!("the Windows command `{first}` was left out"));
            }
            "scanf_s" => self.plain_scanf(passage, at, 0)?,
            "fscanf_s" | "sscanf_s" => self.plain_scanf(passage, at, 1)?,
            "strcpy_s" | "strcat_s" if passage.is_statement(at) => {
                let sizes = if passage.arguments(at)?.0.len() == 3 { &[1][..] } else { &[] };
                self.drop_arguments(passage, at, sizes)?;
                self.rename(range, word, word.trim_end_matches("_s"));
            }
            "gets_s" | "gets" if cfg!(target_os = "linux") && !(is_c && word == "gets") => {
                let sizes = if passage.arguments(at)?.0.len() == 2 { &[1][..] } else { &[] };
                (passage.before(at) != "::").then_some(())?;
                self.drop_arguments(passage, at, sizes)?;
                self.edits.push((range, GETS.into()));
                self.notes.insert(format!("`{word}` was built as the `gets` of older compilers"));
            }
            "fflush" if super::signs::leaves_line_end(passage, at) && passage.is_statement(at) => {
                (!passage.has("sync_with_stdio")).then_some(())?;
                self.replace_call(passage, at, DROP_LINE_END)?;
                self.notes.insert(
                    "`fflush(stdin)` was made to drop the line's end, as on Windows".into(),
                );
            }
            "void" if passage.is(at + 1, "main (") => self.int_main(passage, at)?,
            _ => {}
        }
        Some(())
    }

    fn rename(&mut self, range: Range<usize>, old: &str, new: &str) {
        self.edits.push((range, new.into()));
        self.notes.insert(format!("Microsoft's `{old}` was built as `{new}`"));
    }

    fn long_formats(&mut self, range: Range<usize>, string: &str) {
        static FORMAT: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"%[-+ #0-9.]*(I64)[diuxXo]").ok());
        for size in FORMAT.iter().flat_map(|it| it.captures_iter(string)).filter_map(|it| it.get(1))
        {
            self.rename(range.start + size.start()..range.start + size.end(), "I64", "ll");
        }
    }

    /// With any `std::` or `(void)` before it.
    fn replace_call(&mut self, passage: &Passage, at: usize, new: &str) -> Option<()> {
        let (_, close) = passage.arguments(at)?;
        let mut first = at;
        for (before, length) in [("::", 1), ("std", 1), ("( void )", 3)] {
            first = first.checked_sub(length).filter(|&it| passage.is(it, before)).unwrap_or(first);
        }
        let bytes = passage.tokens[first].node.start_byte()..passage.tokens[close].node.end_byte();
        self.edits.push((bytes, new.into()));
        Some(())
    }

    /// Each string that `scanf_s` reads is followed by its size. Without that it fails on Windows
    /// too, and so is left to fail here.
    fn plain_scanf(&mut self, passage: &Passage, at: usize, format_index: usize) -> Option<()> {
        let (arguments, _) = passage.arguments(at)?;
        let format = string_value(passage.text(arguments.get(format_index)?.start))?;
        let (mut next, mut sizes) = (format_index + 1, Vec::new());
        for (letter, _) in super::signs::conversions(&format).filter(|(_, is_stored)| *is_stored) {
            let has_size = "sc[".contains(letter);
            sizes.extend(has_size.then_some(next + 1));
            next += 1 + usize::from(has_size);
        }
        (next <= arguments.len()).then_some(())?;
        self.drop_arguments(passage, at, &sizes)?;
        let word = passage.text(at);
        self.rename(passage.tokens[at].node.byte_range(), word, word.trim_end_matches("_s"));
        Some(())
    }

    /// Each with the comma before it, so the first cannot be dropped.
    fn drop_arguments(&mut self, passage: &Passage, call: usize, indexes: &[usize]) -> Option<()> {
        let (arguments, _) = passage.arguments(call)?;
        for argument in indexes.iter().filter_map(|&index| arguments.get(index)) {
            let [comma, after] =
                [argument.start - 1, argument.end].map(|it| passage.tokens[it].node);
            self.edits.push((comma.start_byte()..after.start_byte(), String::new()));
        }
        Some(())
    }

    /// Microsoft's compiler ends a `void main` with exit code 0. Here the code would be arbitrary.
    fn int_main(&mut self, passage: &Passage, at: usize) -> Option<()> {
        let function =
            passage.tokens[at].node.parent().filter(|it| it.kind() == "function_definition")?;
        function.parent().filter(|it| it.kind() == "translation_unit")?;
        self.edits.push((passage.tokens[at].node.byte_range(), "int".into()));
        for token in passage.find("return ;").map(|it| passage.tokens[it]) {
            let is_function = |it: &tree_sitter::Node| {
                is_among("function_definition lambda_expression", it.kind())
            };
            if token.ancestors().find(is_function) == Some(function) {
                self.edits.push((token.node.byte_range(), "return 0".into()));
            }
        }
        self.notes.insert("`void main` was built as `int main`".into());
        Some(())
    }

    /// An edit keeps the line breaks of what it replaces. One that lies inside another is void.
    fn applied_to(&mut self, text: &str) -> String {
        self.edits.sort_by_key(|(range, _)| range.start);
        let (mut result, mut done) = (String::new(), 0);
        for (range, new) in &self.edits {
            if let Some((kept, old)) = text.get(done..range.start).zip(text.get(range.clone())) {
                let lost = old.matches('\n').count().saturating_sub(new.matches('\n').count());
                result.extend([kept, new, &"\n".repeat(lost)]);
                done = range.end;
            }
        }
        result + &text[done..]
    }
}
