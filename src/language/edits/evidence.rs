//! What is known of a program's failure, and may point to an edit.

use std::collections::HashSet;

#[derive(Default)]
pub struct Evidence<'a> {
    /// What the compiler said, or the program as it crashed.
    pub messages: String,
    /// The lines of this file that those name, from 1.
    pub lines: Vec<usize>,
    pub does_not_compile: bool,
    /// For some failed cases, the expected and the printed text around the first difference.
    pub differences: Vec<(String, String)>,
    /// The words that several different expected outputs have, and which so are no case's answer.
    pub label_words: Option<&'a HashSet<String>>,
}

/// An output in pieces: words, numbers with their decimals, and single other characters.
pub fn text_tokens(text: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let run = |from: usize, is_part: fn(char) -> bool| {
            rest[from..].find(|it| !is_part(it)).map_or(rest.len(), |length| from + length)
        };
        let is_digit = |it: char| it.is_ascii_digit();
        let has_digit_after = |at: usize| rest[at + 1..].starts_with(is_digit);
        let length = if first.is_alphabetic() {
            run(0, char::is_alphabetic)
        } else if is_digit(first) || first == '-' && has_digit_after(0) {
            let whole = run(1, is_digit);
            let has_decimals = rest[whole..].starts_with('.') && has_digit_after(whole);
            if has_decimals { run(whole + 1, is_digit) } else { whole }
        } else {
            first.len_utf8()
        };
        let (token, after) = rest.split_at(length);
        tokens.push(token);
        rest = after;
    }
    tokens
}

pub fn is_number(token: &str) -> bool {
    token.ends_with(|it: char| it.is_ascii_digit())
}

/// Whether one word is a misspelling of the other: in its letter case, or in about one letter of four.
pub fn is_near_spelling(one: &str, other: &str) -> bool {
    let (one, other) = (one.to_lowercase(), other.to_lowercase());
    let allowed = (one.chars().count().max(other.chars().count()) / 4).min(2);
    one.len().abs_diff(other.len()) <= 8 && strsim::osa_distance(&one, &other) <= allowed
}
