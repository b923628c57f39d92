//! `compare = "regex"`: the expected text is a pattern for the whole output.
//!
//! The engine never backtracks, so its time grows in step with the output, whatever the pattern.

use super::difference::Difference;
use regex_lite::{Regex, RegexBuilder};

const MAX_PATTERN_BYTES: usize = 64 << 10;
/// Of the compiled pattern, whose size multiplies the time for each character.
const MAX_COMPILED_BYTES: usize = 4 << 20;
/// Beyond these, the search for the line that fails would take longer than it is worth.
const MOST_LINES_TRIED: usize = 200;
const MOST_BYTES_SEARCHED: usize = 64 << 10;

fn compile(pattern: &str, ignore_case: bool) -> Result<Regex, regex_lite::Error> {
    let mut builder = RegexBuilder::new(pattern);
    builder.multi_line(true).case_insensitive(ignore_case).size_limit(MAX_COMPILED_BYTES).build()
}

/// A pattern or an output, less what `lines` forgives at its end.
fn body(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    text.trim_start_matches('\u{feff}').trim_end_matches(['\n', '\r']).to_owned()
}

fn anchored(pattern: &str) -> String {
    format!(r"\A(?:{pattern})\z")
}

/// The line of a pattern that cannot be used, from 1, and the cause.
pub fn pattern_flaw(pattern: &[u8]) -> Option<(usize, String)> {
    if pattern.len() > MAX_PATTERN_BYTES {
        let most = MAX_PATTERN_BYTES >> 10;
        return Some((1, format!("the pattern is larger than the limit of {most} KiB")));
    }
    let pattern = body(pattern);
    // Alone too, or `a)(b` would pass between our brackets.
    let error = compile(&pattern, false).and(compile(&anchored(&pattern), false)).err()?;
    let ends: Vec<_> = pattern.match_indices('\n').take(10 * MOST_LINES_TRIED).collect();
    let sound = ends.iter().rposition(|(end, _)| compile(&pattern[..*end], false).is_ok());
    let error = error.to_string();
    let advice = match error.contains("limit") || error.contains("supported") {
        true => "write it in a simpler way",
        false => r"to match one of ( ) [ ] { } * + ? . | ^ $ \ itself, put \ before it",
    };
    Some((sound.map_or(1, |last| last + 2), format!("this is no pattern: {error}; {advice}")))
}

/// One line of a pattern, as a test for a line. It must begin with a word, since `.*` fits any.
pub fn for_line(pattern: &[u8]) -> Option<Regex> {
    let pattern = body(pattern.trim_ascii());
    compile(&anchored(&pattern), true).ok().filter(|_| pattern.starts_with(char::is_alphanumeric))
}

/// The pattern that matches this output and no other.
pub fn pattern_for(output: &[u8]) -> Vec<u8> {
    let lines = body(output).lines().map(|it| regex_lite::escape(it.trim_end()) + "\n").collect();
    String::into_bytes(lines)
}

pub fn difference(ignore_case: bool, pattern: &[u8], actual: &[u8]) -> Option<Difference> {
    let (pattern, printed) = (body(pattern), body(actual));
    let lines = pattern.lines().map(|it| if it.ends_with("\\ ") { it } else { it.trim_end() });
    let pattern = lines.collect::<Vec<_>>().join("\n");
    let pattern = pattern.trim_end_matches('\n');
    let tidy: Vec<_> = printed.trim_end().lines().map(str::trim_end).collect();
    let tidy = tidy.join("\n");
    // The pattern may spell out what `lines` forgives, or leave it out.
    let whole = compile(&anchored(pattern), ignore_case);
    let is_match = |output: &str| whole.as_ref().is_ok_and(|it| it.is_match(output));
    if is_match(&tidy) || is_match(&format!("{tidy}\n")) || printed != tidy && is_match(&printed) {
        return None;
    }
    let (words, line, at) = match right_start(pattern, &tidy, ignore_case) {
        Some((lines, end)) => {
            (format!(": it matches the pattern only up to the pattern's line {lines}"), lines, end)
        }
        None => (": it does not match the pattern".into(), 0, 0),
    };
    let wanted: Vec<_> = pattern.lines().skip(line.saturating_sub(2)).collect();
    Some(Difference::of_search(words, wanted.join("\n").as_bytes(), tidy.as_bytes(), at))
}

/// How many of the pattern's lines match whole lines at the output's start, and where the next begins.
fn right_start(pattern: &str, output: &str, ignore_case: bool) -> Option<(usize, usize)> {
    let ends = pattern.match_indices('\n').map(|(end, _)| end).chain([pattern.len()]);
    let ends: Vec<_> = ends.take(MOST_LINES_TRIED).collect();
    let searched = &output[..output.floor_char_boundary(MOST_BYTES_SEARCHED)];
    let starts = ends.iter().enumerate().filter_map(|(index, &end)| {
        Some((index + 1, compile(&format!(r"\A(?:{})$", &pattern[..end]), ignore_case).ok()?))
    });
    let found = starts.map_while(|(lines, start)| Some((lines, start.find(searched)?.end())));
    found.last().map(|(lines, end)| (lines, output.len().min(end + 1)))
}
