//! `compare = "contains"`: each expected line occurs in the output, in order.
//!
//! Both are cut into words, numbers and single marks, so that `5` is not found in `15` or `-5`.

use super::{
    difference::{Difference, line_at, short},
    numeral::{Commas, Numeral},
};
use crate::model::Comparison;

/// From here on, scripts put no spaces between words, so each character stands alone.
const FIRST_UNSPACED: char = '\u{2e80}';

#[derive(Clone)]
struct Token<'a> {
    text: &'a str,
    number: Option<Numeral<'a>>,
}

#[derive(Clone)]
struct Tokens<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let first = self.text[self.at..].chars().next()?;
        let number = Numeral::at(self.text.as_bytes(), self.at, Commas::GroupThousands);
        let past_first = number.as_ref().map_or(self.at + first.len_utf8(), |it| it.at.end);
        let goes_on = number.is_some() || is_in_word(first);
        let end = past_first + if goes_on { word_length(&self.text[past_first..]) } else { 0 };
        let text = &self.text[std::mem::replace(&mut self.at, end)..end];
        Some(Token { text, number: number.filter(|_| end == past_first) })
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() && letter < FIRST_UNSPACED || letter == '_'
}

/// `can't` is one word, and so is `v1.2`.
fn word_length(text: &str) -> usize {
    let ends_word = |&(at, letter): &(usize, char)| {
        let next_is = |test: fn(char) -> bool| text[at + letter.len_utf8()..].starts_with(test);
        match letter {
            '\'' | '’' => !next_is(char::is_alphabetic),
            '.' => !next_is(|it| it.is_ascii_digit()),
            _ => !is_in_word(letter),
        }
    };
    text.char_indices().find(ends_word).map_or(text.len(), |(at, _)| at)
}

pub fn difference(comparison: &Comparison, expected: &[u8], actual: &[u8]) -> Option<Difference> {
    let (lines, output) = (String::from_utf8_lossy(expected), String::from_utf8_lossy(actual));
    let lines = lines.trim_start_matches('\u{feff}').lines().map(str::trim);
    let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
    let mut from = 0;
    for (index, line) in lines.iter().enumerate() {
        let Some(end) = find(comparison, line, &output, from) else {
            let quoted = short(line.as_bytes());
            let words = match index.checked_sub(1) {
                Some(last) if find(comparison, line, &output, 0).is_some() => format!(
                    ": there is no \"{quoted}\" after the \"{}\" on line {}",
                    short(lines[last].as_bytes()),
                    line_at(output.as_bytes(), from)
                ),
                _ => format!(": there is no \"{quoted}\""),
            };
            let wanted = lines[index.saturating_sub(2)..].join("\n");
            return Some(Difference::of_search(words, wanted.as_bytes(), output.as_bytes(), from));
        };
        from = end;
    }
    None
}

/// Where the first occurrence of `line` from `from` on ends.
fn find(comparison: &Comparison, line: &str, output: &str, from: usize) -> Option<usize> {
    let wanted: Vec<_> = Tokens { text: line, at: 0 }.collect();
    let (first, others) = wanted.split_first()?;
    let mut tokens = Tokens { text: output, at: from };
    loop {
        if is_same(comparison, first, &tokens.next()?) {
            let mut rest = tokens.clone();
            let mut follows = |it| rest.next().is_some_and(|got| is_same(comparison, it, &got));
            if others.iter().all(&mut follows) {
                return Some(rest.at);
            }
        }
    }
}

fn is_same(comparison: &Comparison, wanted: &Token, got: &Token) -> bool {
    fn folded(text: &str) -> impl Iterator<Item = char> {
        text.chars().flat_map(char::to_lowercase)
    }
    match (&wanted.number, &got.number, comparison.tolerance) {
        _ if wanted.text == got.text => true,
        (Some(wanted), Some(got), Some(tolerance)) => wanted.is_close_to(got, tolerance),
        _ => comparison.ignore_case && folded(wanted.text).eq(folded(got.text)),
    }
}
