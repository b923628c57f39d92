//! Characters that a word processor, a PDF or a web page puts in the place of plain ones.

/// The first such character in a line of code or settings, outside its strings and its comment, as
/// "a no-break space (U+00A0); replace it with a plain space".
pub fn pasted_character(line: &str, comment_marks: &[&str]) -> Option<String> {
    let (mut open_quote, mut in_string, mut is_escaped) = (None, None, false);
    for (at, letter) in line.char_indices() {
        match open_quote {
            Some(_) if is_escaped => is_escaped = false,
            Some(_) if letter == '\\' => is_escaped = true,
            Some(quote) if letter == quote => (open_quote, in_string) = (None, None),
            // It counts only if it was meant to close the string.
            Some(quote) if plain_quote(letter) == Some(quote) => in_string = Some(letter),
            Some(_) => {}
            None if comment_marks.iter().any(|it| line[at..].starts_with(it)) => return None,
            None if matches!(letter, '"' | '\'') => open_quote = Some(letter),
            None if let Some(words) = describe(letter) => return Some(words),
            None => {}
        }
    }
    in_string.and_then(describe)
}

fn plain_quote(letter: char) -> Option<char> {
    match letter {
        '“' | '”' | '„' | '″' => Some('"'),
        '‘' | '’' | '‚' | '′' | '´' => Some('\''),
        _ => None,
    }
}

fn describe(letter: char) -> Option<String> {
    let code = u32::from(letter);
    let (what, plain) = match letter {
        _ if let Some(quote) = plain_quote(letter) => (format!("a curly quote, {letter}"), quote),
        '‐'..='―' | '−' => (format!("a long dash, {letter}"), '-'),
        '\u{ff01}'..='\u{ff5e}' => {
            (format!("a full-width {letter}"), char::from_u32(code - 0xff01 + u32::from('!'))?)
        }
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {
            return Some(format!("the invisible character U+{code:04X}; remove it"));
        }
        _ => return Some(format!("{}; replace it with a plain space", odd_space(letter)?)),
    };
    Some(format!("{what}; replace it with a plain {plain}"))
}

/// The name of a character that looks like a plain space and is none.
pub fn odd_space(letter: char) -> Option<String> {
    let kind = if matches!(letter, '\u{a0}' | '\u{202f}') { "no-break" } else { "special" };
    let is_odd = letter.is_whitespace() && !letter.is_ascii();
    is_odd.then(|| format!("a {kind} space (U+{:04X})", u32::from(letter)))
}

#[cfg(test)]
mod tests {
    use super::pasted_character;

    #[test]
    fn only_what_stands_in_the_code_counts() {
        let found = |line| pasted_character(line, &["//"]).unwrap_or_default();
        assert_eq!(found("puts(“a”);"), "a curly quote, “; replace it with a plain \"");
        assert_eq!(found("puts(\"a”);"), "a curly quote, ”; replace it with a plain \"");
        assert_eq!(found("a = 1；"), "a full-width ；; replace it with a plain ;");
        assert_eq!(found("puts(\"“a” – \\\"\u{a0}\") // it’s"), "");
    }
}
