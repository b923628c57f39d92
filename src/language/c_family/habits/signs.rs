//! What a program in C or C++ does with its input, its output and files.

use super::live::{Live, parse};
use crate::files::is_among;
use crate::language::{
    code::Code,
    habits::{Deed, Passage, Sign, Source, Takes, string_value},
};

const PRINTERS: &str = "printf puts putchar stdout cout wcout wprintf vprintf write";
const TEXT_READERS: &str = "gets getchar getline fgets getc fgetc";
const FILE_USERS: &str = "fscanf fgets fgetc getc fread feof fclose fseek rewind fprintf fputs";

pub fn signs(code: &Code, commands: &str) -> Vec<Sign> {
    let texts = Source::texts(code);
    let texts: Vec<_> =
        texts.iter().map(|(name, text)| (*name, Live::under(commands, name, text).code)).collect();
    let sources: Vec<_> =
        texts.iter().map(|(name, text)| Source { name, syntax: parse(name, text) }).collect();
    let passage = Passage::new(&sources);
    passage.signs(|at| deed(&passage, at))
}

fn deed(passage: &Passage, at: usize) -> Option<Deed> {
    let word = passage.text(at);
    let reads = |takes| match stops_on_failure(passage, at) {
        true => Deed::ReadsOrStops(takes),
        false => Deed::Reads(takes),
    };
    Some(match word {
        "while" | "for" | "goto" => Deed::Loops,
        "freopen" => {
            let (path, stream) = (passage.string_argument(at, 0)?, passage.arguments(at)?.1 - 1);
            match passage.text(stream) {
                "stdin" => Deed::RedirectsInput(path),
                "stdout" => Deed::RedirectsOutput(path),
                _ => return None,
            }
        }
        "fopen" if passage.string_argument(at, 1)?.starts_with('r') => {
            Deed::ReadsFile(passage.string_argument(at, 0)?)
        }
        "fopen" => Deed::WritesFile(passage.string_argument(at, 0)?),
        "ifstream" | "ofstream" => stream_opening(passage, at)?,
        "fflush" if passage.is(at + 1, "( stdin )") => {
            Deed::FlushesInput { is_missed: leaves_line_end(passage, at) }
        }
        "scanf" => reads(format_takes(&passage.string_argument(at, 0).unwrap_or_default())),
        "cin" if passage.is(at + 1, ">>") => reads(stream_takes(passage, at)),
        // A stream that has failed ignores nothing until it is cleared.
        "cin" if passage.is(at + 1, ". ignore") && passage.has("cin . clear") => Deed::Discards,
        "cin" if passage.is(at + 1, ". get") => Deed::ReadsOrStops(Takes::Anything),
        _ if is_among(FILE_USERS, word)
            && let Some(path) = opened_path(passage, at) =>
        {
            Deed::UsesFile(path)
        }
        _ if is_among(TEXT_READERS, word) => Deed::ReadsOrStops(Takes::Anything),
        _ if is_among(PRINTERS, word) => Deed::Prints,
        _ => return None,
    })
}

/// `ifstream in("a.txt")`, or `ifstream in;` and then `in.open("a.txt")`.
fn stream_opening(passage: &Passage, at: usize) -> Option<Deed> {
    let name = passage.text(at + 1);
    let opened = || passage.find(&format!("{name} . open")).next().map(|it| it + 2);
    let path =
        passage.string_argument(at + 1, 0).or_else(|| passage.string_argument(opened()?, 0))?;
    Some(match (passage.text(at), name) {
        (_, "cin") => Deed::RedirectsInput(path),
        (_, "cout") => Deed::RedirectsOutput(path),
        ("ifstream", _) => Deed::ReadsFile(path),
        _ => Deed::WritesFile(path),
    })
}

/// The path with which an argument of the call at `at` was opened.
fn opened_path(passage: &Passage, at: usize) -> Option<String> {
    let (arguments, _) = passage.arguments(at)?;
    [arguments.first()?, arguments.last()?].into_iter().find_map(|argument| {
        let phrase = format!("{} = fopen", passage.text(argument.start));
        match passage.find(&phrase).take(2).collect::<Vec<_>>()[..] {
            [only] => passage.string_argument(only + 2, 0),
            _ => None,
        }
    })
}

/// The letter of each conversion in a format of `scanf`, and whether its value is stored.
pub fn conversions(format: &str) -> impl Iterator<Item = (char, bool)> {
    let mut letters = format.chars().peekable();
    std::iter::from_fn(move || {
        loop {
            letters.find(|&it| it == '%')?;
            let is_stored = letters.next_if_eq(&'*').is_none();
            match letters.find(|it| !it.is_ascii_digit() && !"hlLIjzt".contains(*it))? {
                '%' => {}
                letter => return Some((letter, is_stored)),
            }
        }
    })
}

fn format_takes(format: &str) -> Takes {
    let takes = conversions(format).map(|(letter, _)| match letter {
        'd' | 'u' => Takes::Integers,
        'f' | 'g' | 'e' => Takes::Numbers,
        _ => Takes::Anything,
    });
    let has_text =
        format.replace(r"\n", "").contains(|it: char| !it.is_alphanumeric() && !"% ".contains(it));
    takes.max().filter(|_| !has_text).unwrap_or(Takes::Anything)
}

/// By the declared types of the variables after each `>>`.
fn stream_takes(passage: &Passage, at: usize) -> Takes {
    let statement =
        (at..passage.tokens.len()).take_while(|&it| !is_among("; ) , &&", passage.text(it)));
    let targets = statement.take(60).filter(|&it| passage.before(it) == ">>");
    let takes = |target: usize| {
        let declared =
            passage.find(passage.text(target)).take(8).find_map(|it| {
                let mut around = passage.tokens[it].ancestors();
                let declaration = around.find(|it| !it.kind().ends_with("declarator"))?;
                let is_declared = declaration.kind().ends_with("declaration");
                Some(passage.text_around(
                    it,
                    declaration.child_by_field_name("type").filter(|_| is_declared)?,
                ))
            });
        match declared.and_then(|it| it.split_whitespace().last()).unwrap_or_default() {
            "int" | "long" | "short" | "unsigned" | "size_t" => Takes::Integers,
            "double" | "float" => Takes::Numbers,
            _ => Takes::Anything,
        }
    };
    targets.map(takes).max().unwrap_or(Takes::Anything)
}

/// As in `while (scanf(…) == 1)`, and in `if (!(cin >> n)) break;`.
fn stops_on_failure(passage: &Passage, at: usize) -> bool {
    let token = passage.tokens[at];
    token.ancestors().any(|around| {
        let Some(condition) = around.child_by_field_name("condition") else { return false };
        let test = passage.text_around(at, condition);
        let asks_for_failure = test.contains(['!', '<', '~']) || test.contains("== 0");
        let body = around.child_by_field_name("consequence").map(|it| passage.text_around(at, it));
        condition.byte_range().contains(&token.node.start_byte())
            && match body {
                Some(body) => {
                    asks_for_failure
                        && ["break", "return", "exit"].iter().any(|it| body.contains(it))
                }
                None => !asks_for_failure || passage.is(at, "cin") && !test.contains("!("),
            }
    })
}

/// Whether `fflush(stdin)` stands at `at` before a read that would take the end of the last line
/// for its own. A program that reads twice, or throws a character away, allows for that itself.
pub fn leaves_line_end(passage: &Passage, at: usize) -> bool {
    let is_read = |&it: &usize| {
        is_among(TEXT_READERS, passage.text(it))
            || is_among("scanf scanf_s gets_s", passage.text(it))
            || passage.is(it, "cin >>")
            || passage.is(it, "cin . ignore")
    };
    let call = |at: usize| {
        let close = passage.arguments(at).map_or(at, |it| it.1);
        (at..close).map(|it| passage.text(it)).collect::<Vec<_>>()
    };
    let mut reads = (at..passage.tokens.len()).take(2000).filter(is_read);
    let Some(next) = reads.next().filter(|_| passage.is(at + 1, "( stdin )")) else { return false };
    let takes_line_end = match passage.text(next) {
        "cin" => false,
        "scanf" | "scanf_s" => string_value(passage.text(next + 2)).is_some_and(|it| {
            it.starts_with('%') && matches!(conversions(&it).next(), Some(('c' | '[', true)))
        }),
        "getchar" | "getc" | "fgetc" => {
            passage.before(next) == "=" && passage.before(next - 2) != "("
        }
        _ => true,
    };
    let is_repeated = |again: usize| {
        call(again) == call(next) && !(next..again).any(|it| passage.text(it) == "fflush")
    };
    takes_line_end && !reads.next().is_some_and(is_repeated)
}
