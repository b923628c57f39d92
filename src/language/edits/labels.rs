//! Edits to the text that a program prints, which follow from a diff.
//!
//! None may write an answer in. So no number is ever added, and a new word must be a misspelt one
//! put right, or stand in several different expected outputs.

use super::{
    edit::Edit,
    evidence::{Evidence, is_near_spelling, is_number, text_tokens},
    spots::Spot,
    table::EditTable,
};
use crate::model::EditKind;
use regex_lite::Regex;
use similar::{
    DiffOp,
    algorithms::{Capture, Replace, myers},
};

const WEIGHT: f64 = 80.0;
/// A longer row of marks, such as stars, is a drawing and so an answer.
const MOST_NEW_MARKS: usize = 4;
const MOST_NEW_BYTES: usize = 60;
const LONGEST_STRING: usize = 300;

/// How the printed text would have to change, token by token.
struct Alignment<'a> {
    printed: Vec<&'a str>,
    /// For each printed token, and for the end, what must be put before it.
    inserted: Vec<String>,
    /// For each printed token, what it must become, where that is something else.
    replaced: Vec<Option<String>>,
}

impl<'a> Alignment<'a> {
    fn of(expected: &str, printed: &'a str, evidence: &Evidence) -> Self {
        let (expected, printed) = (text_tokens(expected), text_tokens(printed));
        // All numbers are alike here: which one is printed is no matter of labels.
        let keys = |tokens: &[&str]| -> Vec<String> {
            tokens.iter().map(|&it| if is_number(it) { "0" } else { it }.to_owned()).collect()
        };
        let (old, new) = (keys(&printed), keys(&expected));
        let mut hook = Replace::new(Capture::new());
        let Ok(()) = myers::diff(&mut hook, &old, 0..old.len(), &new, 0..new.len());
        let (mut inserted, mut replaced) =
            (vec![String::new(); old.len() + 1], vec![None; old.len()]);
        for change in hook.into_inner().into_ops() {
            let (gone, come) = (change.old_range(), &expected[change.new_range()]);
            if matches!(change, DiffOp::Equal { .. }) || !is_label(come, &printed, evidence) {
                continue;
            } else if gone.is_empty() {
                inserted[gone.start] = come.concat();
                continue;
            }
            replaced[gone.clone()].fill(Some(String::new()));
            replaced[gone.start] = Some(come.concat());
        }
        Self { printed, inserted, replaced }
    }
}

fn is_label(new: &[&str], printed: &[&str], evidence: &Evidence) -> bool {
    let is_word = |it: &str| it.starts_with(char::is_alphabetic);
    let may_come = |&token: &&str| match is_word(token) {
        true => {
            evidence.label_words.is_some_and(|it| it.contains(token))
                || printed.iter().any(|it| is_near_spelling(it, token))
        }
        false => !is_number(token),
    };
    let marks = new.iter().filter(|it| !is_word(it) && **it != " ").count();
    new.iter().all(may_come) && marks <= MOST_NEW_MARKS && new.concat().len() <= MOST_NEW_BYTES
}

/// For `{label}`: the words that are missing first, as they would stand between double quotes.
pub fn missing_label(evidence: &Evidence, table: &EditTable) -> Vec<String> {
    let Some((expected, printed)) = evidence.differences.first() else { return Vec::new() };
    let missing = Alignment::of(expected, printed, evidence).inserted.into_iter();
    let mut missing = missing.filter(|it| it.contains(char::is_alphabetic)).take(1);
    // Python's `print` puts the blank there itself.
    let trim = |it: String| if table.switch.is_none() { it.trim_end().to_owned() } else { it };
    Vec::from_iter(missing.next().map(|it| escaped(&trim(it), '"')))
}

/// A part of a string: its spelling in the source, and what it prints, or `None` for a value.
type Piece<'a> = (&'a str, Option<&'a str>);

pub fn label_edits(
    text: &str,
    spots: &[Spot],
    table: &EditTable,
    evidence: &Evidence,
) -> Vec<Edit> {
    let Ok(special) = Regex::new(&format!(r"\\.|%%|%n|{}", table.placeholder)) else {
        return Vec::new();
    };
    let differences = evidence.differences.iter();
    let alignments: Vec<_> = differences.map(|it| Alignment::of(&it.0, &it.1, evidence)).collect();
    let mut edits = Vec::new();
    for spot in spots.iter().filter(|it| it.is_at(table.strings)) {
        let (range, whole) = (spot.node.byte_range(), &text[spot.node.byte_range()]);
        let Some(quote) = whole.chars().last().filter(|it| "\"'".contains(*it)) else { continue };
        let start = whole.find(quote).unwrap_or(0) + 1;
        let Some(content) = whole.get(start..whole.len() - 1) else { continue };
        let pieces = pieces(content, &special);
        if content.len() > LONGEST_STRING || pieces.is_empty() {
            continue;
        }
        // Values alone are found wherever anything is printed.
        let has_text = pieces.iter().any(|it| it.1.is_some_and(|it| !it.trim().is_empty()));
        let weight = if has_text { WEIGHT } else { WEIGHT / 4.0 };
        for new in alignments.iter().flat_map(|it| respellings(&pieces, it, quote)) {
            let range = range.start + start..range.end - 1;
            let edit = Edit::new(EditKind::Label, weight, text, range, &new);
            edits.push(Edit { statement: spot.statement.clone(), ..edit });
        }
    }
    edits
}

fn pieces<'a>(content: &'a str, special: &Regex) -> Vec<Piece<'a>> {
    let plain = |text: &'a str| text_tokens(text).into_iter().map(|it| (it, Some(it)));
    let (mut pieces, mut done) = (Vec::new(), 0);
    for found in special.find_iter(content) {
        pieces.extend(plain(&content[done..found.start()]));
        let printed = match found.as_str() {
            r"\n" | "%n" => Some("\n"),
            r"\t" => Some("\t"),
            "%%" => Some("%"),
            other => other.strip_prefix('\\'),
        };
        pieces.push((found.as_str(), printed));
        done = found.end();
    }
    pieces.extend(plain(&content[done..]));
    pieces
}

/// The string as it should be, for each place at which it may have been printed.
fn respellings(pieces: &[Piece], alignment: &Alignment, quote: char) -> Vec<String> {
    let Alignment { printed, inserted, replaced } = alignment;
    let mut all = Vec::new();
    'places: for start in 0..printed.len() {
        let (mut new, mut at) = (String::new(), start);
        for (index, &(spelled, prints)) in pieces.iter().enumerate() {
            let token = printed.get(at).copied();
            // A diff does not show the blanks at a line's end.
            if prints == Some(" ") && token.is_none_or(|it| it == "\n") && index > 0 {
                new += spelled;
                continue;
            } else if token.is_none_or(|it| prints.map_or(it.trim().is_empty(), |own| own != it)) {
                continue 'places;
            }
            if index > 0 {
                new += &escaped(&inserted[at], quote);
            }
            match &replaced[at] {
                Some(other) if prints.is_some() => new += &escaped(other, quote),
                _ => new += spelled,
            }
            at += 1;
        }
        // What is missing at its edges may belong to it, or to its neighbour.
        let [before, after] = [start, at].map(|it| escaped(&inserted[it], quote));
        for (before, after) in [("", ""), (&*before, ""), ("", &*after), (&*before, &*after)] {
            all.push([before, &new, after].concat());
        }
    }
    all
}

fn escaped(text: &str, quote: char) -> String {
    let text = text.replace('\\', r"\\").replace('\n', r"\n").replace('\t', r"\t");
    text.replace(quote, &format!("\\{quote}"))
}
