//! The right answer with the wrong blanks, capitals, punctuation or spelling.

use super::attempt::{Attempt, found, quote, words};
use crate::{
    compare::{is_space, matches},
    model::{CompareMode, Comparison, Hint, HintKind, odd_space},
};
use std::collections::HashSet;

fn by_tokens(comparison: &Comparison) -> Comparison {
    let mode = match comparison.mode {
        CompareMode::Icpc { .. } => CompareMode::Icpc { space_change_sensitive: false },
        _ => CompareMode::Tokens,
    };
    Comparison { mode, ..*comparison }
}

pub fn spacing(attempt: &Attempt<[u8]>) -> Option<Hint> {
    let Attempt { comparison, expected, actual, .. } = *attempt;
    let has_bom = |text: &[u8]| text.starts_with("\u{feff}".as_bytes());
    let stray_bom = comparison.mode == CompareMode::Exact && has_bom(expected) != has_bom(actual);
    if stray_bom || !matches(&by_tokens(comparison), expected, actual) {
        return None;
    }
    let by_lines = Comparison { mode: CompareMode::Lines, ..*comparison };
    let cause = if expected.strip_suffix(b"\n") == Some(actual) {
        "the last line must end with a newline"
    } else if actual.strip_suffix(b"\n") == Some(expected) {
        "there is one newline too many at the end"
    } else if actual.contains(&b'\r') && !expected.contains(&b'\r') {
        "leave out the carriage returns (\\r) and match the expected blanks"
    } else if matches(&by_lines, expected, actual) {
        "the blanks at the ends of lines, or of the output, must match exactly"
    } else if !tokens_per_line(expected).eq(tokens_per_line(actual)) {
        "break the lines where the expected output does"
    } else if !blank_lines(expected).eq(blank_lines(actual)) {
        "the empty lines must be where the expected output has them"
    } else {
        about_tabs(expected, actual).unwrap_or("match the spaces within and before each line")
    };
    found(HintKind::Whitespace, format!("Only whitespace differs: {cause}."))
}

/// A tab looks like spaces, so it has to be named.
fn about_tabs(expected: &[u8], actual: &[u8]) -> Option<&'static str> {
    let tabs = |text: &[u8]| {
        let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
        lines.flatten().filter(|&&byte| byte == b'\t').count()
    };
    match (tabs(expected), tabs(actual)) {
        (wanted, printed) if wanted > printed => {
            Some("put a tab (\\t) wherever the expected output has one")
        }
        (0, 1..) => Some("leave out the tabs (\\t), which the expected output does not have"),
        _ => None,
    }
}

fn tokens_per_line(text: &[u8]) -> impl Iterator<Item = usize> {
    let tokens = |line: &[u8]| line.split(|&it| is_space(it)).filter(|it| !it.is_empty()).count();
    text.split(|&byte| byte == b'\n').map(tokens).filter(|&tokens| tokens > 0)
}

fn blank_lines(text: &[u8]) -> impl Iterator<Item = bool> {
    text.trim_ascii_end().split(|&byte| byte == b'\n').map(|line| line.trim_ascii().is_empty())
}

/// Blanks left out between things, or put inside them.
pub fn separators(attempt: &Attempt<str>) -> Option<Hint> {
    let (expected, actual) = (gaps(attempt.expected), gaps(attempt.actual));
    if !expected.iter().map(|it| it.0).eq(actual.iter().map(|it| it.0)) {
        return None;
    }
    let in_value = |letter: char| letter.is_alphanumeric() || matches!(letter, '.' | '-');
    let (mut joined, mut split, mut split_numbers, mut kept_apart) = (0, 0, 0, 0);
    let mut joined_numbers = 0;
    for (pair, (_, has_gap)) in expected.windows(2).zip(actual.iter().skip(1)) {
        let [(before, _), (after, needs_gap)] = *pair else { continue };
        let digits = usize::from(before.is_numeric() && after.is_numeric());
        match (needs_gap, has_gap) {
            _ if !in_value(before) || !in_value(after) => {}
            (true, false) => (joined, joined_numbers) = (joined + 1, joined_numbers + digits),
            (false, true) => (split, split_numbers) = (split + 1, split_numbers + digits),
            (true, true) => kept_apart += digits,
            (false, false) => {}
        }
    }
    // `1 23` for `12 3`, `1 2` for `12` and `12 3` for `1 2 3` are more likely wrong numbers.
    let lines = [attempt.expected, attempt.actual].map(|text| text.trim().lines().count());
    let doubtful = joined_numbers > 0 && kept_apart > 0 && (lines[0] == 1 || lines[0] != lines[1]);
    if (joined > 0 && split > 0) || split_numbers == 1 || doubtful {
        return None;
    }
    let differing = |needed: bool| {
        expected.iter().zip(&actual).skip(1).any(|(e, a)| e.1 == needed && a.1 != needed)
    };
    let tabs = about_tabs(attempt.expected.as_bytes(), attempt.actual.as_bytes());
    let advice = match (differing(true), differing(false)) {
        (true, _) | (_, true) if let Some(advice) = tabs => advice,
        (true, false) => "put a space or a line break wherever the expected output has one",
        (false, true) => "leave out the spaces or line breaks that the expected output lacks",
        (true, true) => "put spaces and line breaks where the expected output has them",
        (false, false) => return None,
    };
    found(HintKind::Whitespace, format!("Only whitespace differs: {advice}."))
}

/// Each character that is not blank, and whether a blank comes before it.
fn gaps(text: &str) -> Vec<(char, bool)> {
    let tokens = text.split_ascii_whitespace();
    tokens.flat_map(|token| token.char_indices().map(|(at, letter)| (letter, at == 0))).collect()
}

pub fn letter_case(attempt: &Attempt<[u8]>) -> Option<Hint> {
    let lenient = Comparison { ignore_case: true, ..*attempt.comparison };
    if !matches(&lenient, attempt.expected, attempt.actual) {
        return None;
    }
    let [expected, actual] = [attempt.expected, attempt.actual]
        .map(|text| String::from_utf8_lossy(&text[..text.len().min(4096)]));
    let differs = |(e, a): &(&str, &str)| e != a && e.to_uppercase() == a.to_uppercase();
    let example = words(&expected).zip(words(&actual)).find(differs);
    let example = example.map(|(e, a)| format!(": print {}, not {}", quote(e), quote(a)));
    let text = format!("Only capital and small letters differ{}.", example.unwrap_or_default());
    found(HintKind::LetterCase, text)
}

pub fn invisible(attempt: &Attempt<[u8]>) -> Option<Hint> {
    let mut mended = String::new();
    let mut culprit = None;
    for chunk in attempt.actual.utf8_chunks() {
        let mut letters = chunk.valid().chars();
        while let Some(letter) = letters.next() {
            let name = match letter {
                '\x1b' if letters.as_str().starts_with('[') => {
                    letters.find(char::is_ascii_alphabetic);
                    "terminal codes for colour or the cursor".into()
                }
                '\0' => "a NUL byte (\\0), such as the one that ends a C string".into(),
                '\u{feff}' => "a byte order mark (U+FEFF)".into(),
                _ if let Some(name) = odd_space(letter) => {
                    mended.push(' ');
                    culprit.get_or_insert(format!("{name}. Replace it with a plain space"));
                    continue;
                }
                _ if is_unseen(letter) => {
                    format!("the invisible character U+{:04X}", u32::from(letter))
                }
                _ => {
                    mended.push(letter);
                    continue;
                }
            };
            culprit.get_or_insert(name + ". Remove it");
        }
        if let Some(byte) = chunk.invalid().first() {
            culprit.get_or_insert(format!("the byte \\x{byte:02x}, which is not text. Remove it"));
        }
    }
    let culprit = culprit.filter(|_| attempt.is_mended_by(&mended))?;
    found(HintKind::InvisibleCharacter, format!("Your output is right but for {culprit}."))
}

/// An expected output that was pasted from a handout.
pub fn expected_odd_space(attempt: &Attempt<str>) -> Option<Hint> {
    let name = attempt.expected.chars().find_map(odd_space)?;
    let plain = attempt.expected.replace(|letter| odd_space(letter).is_some(), " ");
    attempt.same(&plain, attempt.actual).then_some(())?;
    let text = format!("The expected output has {name} where yours has a plain space.");
    found(HintKind::InvisibleCharacter, text)
}

fn is_unseen(letter: char) -> bool {
    (letter.is_control() && !letter.is_ascii_whitespace())
        || matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}' | '\u{fe0f}')
}

pub fn punctuation(attempt: &Attempt<str>) -> Option<Hint> {
    let agree_with = |stand_in: Option<char>| {
        let [expected, actual] =
            [attempt.expected, attempt.actual].map(|text| without_punctuation(text, stand_in));
        expected.contains(char::is_alphanumeric) && attempt.same(&expected, &actual)
    };
    if !agree_with(None) && !agree_with(Some(' ')) {
        return None;
    }
    let advice = "match the full stops, commas, quotes and brackets of the expected output";
    found(HintKind::Punctuation, format!("Only punctuation differs: {advice}."))
}

fn is_mark(letter: char) -> bool {
    ".,:;!?'\"[]‘’“”".contains(letter)
}

/// Keeps the marks that may be data: those in `1.5`, `1,5`, `12:30` and `X..O`.
fn without_punctuation(text: &str, stand_in: Option<char>) -> String {
    let letters: Vec<char> = text.chars().collect();
    let replace = |(at, &letter): (usize, &char)| {
        let before = at.checked_sub(1).map_or(' ', |at| letters[at]);
        let after = letters.get(at + 1).copied().unwrap_or(' ');
        let is_data = match letter {
            '.' | '?' | '!' => !after.is_whitespace() || before == letter || before.is_whitespace(),
            _ => before.is_numeric() && after.is_numeric(),
        };
        if is_mark(letter) && !is_data { stand_in } else { Some(letter) }
    };
    letters.iter().enumerate().filter_map(replace).collect()
}

/// A slip in a fixed message: one misspelt word, or an article.
pub fn wording(attempt: &Attempt<str>) -> Option<Hint> {
    // Where the input has words, those of the output may be computed from them.
    if attempt.input.windows(2).any(|pair| pair.iter().all(|it| it.is_ascii_alphabetic())) {
        return None;
    }
    let [expected, actual] = [attempt.expected, attempt.actual].map(|it| it.replace(" the ", " "));
    if attempt.same(&expected, &actual) {
        let text = "Only the word \"the\" differs: copy the expected message exactly.";
        return found(HintKind::Wording, text);
    }
    let (right, wrong) =
        words(attempt.expected).zip(words(attempt.actual)).find(|(e, a)| e != a)?;
    if !is_misspelling(right, wrong) {
        return None;
    }
    let respell = |piece: &str| match words(piece).next() {
        Some(word) if word == wrong => piece.replacen(wrong, right, 1),
        _ => piece.into(),
    };
    let pieces = attempt.actual.split_inclusive(|letter: char| !letter.is_alphabetic());
    attempt.is_mended_by(pieces.map(respell).collect::<String>()).then_some(())?;
    found(
        HintKind::Wording,
        format!("Only a spelling differs: print {}, not {}.", quote(right), quote(wrong)),
    )
}

/// Short words and capitals (`in` for `on`, `XVII` for `XVIII`) are other answers, not slips.
fn is_misspelling(right: &str, wrong: &str) -> bool {
    (5..=30).contains(&right.len())
        && wrong.len() <= 30
        && right.chars().skip(1).all(char::is_lowercase)
        && right.chars().collect::<HashSet<_>>().len() >= 4
        && right.chars().any(|letter| letter > 'f')
        && right.chars().next() == wrong.chars().next()
        && strsim::osa_distance(right, wrong) == 1
}
