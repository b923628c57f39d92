//! Breaks the lines of a finished page between words, where the terminal would break inside one.

use unicode_width::UnicodeWidthChar;

/// Stands before every line of a program's own text.
const BAR: char = '│';
/// What follows a line's last column is indented by this much, where it has no columns.
const HANGING: usize = 2;

/// `page` may hold colour codes. A word that is longer than a line stays whole.
pub(super) fn fold(page: &str, columns: usize) -> String {
    page.split('\n').map(|line| fold_line(line, columns)).collect::<Vec<_>>().join("\n")
}

fn fold_line(line: &str, columns: usize) -> String {
    if width(line) <= columns {
        return line.into();
    }
    let margin = margin(line, columns / 2);
    let (mut folded, mut used) = (String::new(), 0);
    for word in line.split_inclusive(' ') {
        let is_blank = word.trim_end().is_empty();
        if !is_blank && used > width(&margin) && used + width(word.trim_end()) > columns {
            folded.truncate(folded.trim_end().len());
            // A long path gives up the margin, if that keeps it on one line.
            let spare =
                columns.checked_sub(width(word.trim_end())).filter(|_| !margin.contains(BAR));
            let margin = spare.and_then(|it| margin.get(..it)).unwrap_or(&margin);
            folded.extend(["\n", margin]);
            used = width(margin);
        }
        folded.push_str(word);
        used += width(word);
    }
    folded
}

/// The start of the further lines: the bar again, or else blanks up to the line's last column.
fn margin(line: &str, most: usize) -> String {
    let text: String = shown(line).collect();
    let start = text.chars().take(most).collect::<String>();
    if let Some((before, _)) = start.split_once(BAR) {
        return format!("{}{BAR} ", " ".repeat(width(before)));
    }
    let last_gap = start.trim_end().rfind("  ");
    " ".repeat(last_gap.map_or(HANGING, |at| width(&start[..at + 2])))
}

fn width(text: &str) -> usize {
    shown(text).map(|letter| letter.width().unwrap_or(0)).sum()
}

/// The characters less the colour codes, which run from ESC to a letter.
fn shown(text: &str) -> impl Iterator<Item = char> {
    let mut in_code = false;
    text.chars().filter(move |&letter| {
        let is_hidden = in_code || letter == '\x1b';
        in_code = is_hidden && !letter.is_ascii_alphabetic();
        !is_hidden
    })
}

#[cfg(test)]
mod tests {
    use super::fold;

    #[test]
    fn further_lines_keep_to_the_column_or_the_bar() {
        assert_eq!(fold("error: one two three four\n", 20), "error: one two three\n  four\n");
        assert_eq!(fold("✓ go   one two three four", 20), "✓ go   one two three\n       four");
        assert_eq!(fold("  │ one two three four five", 20), "  │ one two three\n  │ four five");
    }

    #[test]
    fn colour_takes_no_room_and_a_long_word_stays_whole() {
        let red = "\x1b[1;31merror\x1b[0m: one two three";
        assert_eq!(fold(red, 20), red);
        assert_eq!(fold("see /a/long/way", 12), "see\n /a/long/way");
        assert_eq!(
            fold("see /a/very/long/path/indeed now", 12),
            "see\n  /a/very/long/path/indeed\n  now"
        );
    }
}
