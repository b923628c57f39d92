//! Colour and width of a terminal page.

use colored::Colorize;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Style {
    /// Chosen per stream by the caller, who has told `colored` never to decide for itself.
    pub color: bool,
    pub width: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tone {
    Good,
    Bad,
    Warning,
    Quiet,
    Strong,
    GoodMarked,
    BadMarked,
}

impl Style {
    /// For files.
    pub const PLAIN: Self = Self { color: false, width: 100 };

    pub(super) fn paint(self, text: &str, tone: Tone) -> String {
        if !self.color || text.is_empty() {
            return text.into();
        }
        match tone {
            Tone::Good => text.green(),
            Tone::Bad => text.red(),
            Tone::Warning => text.yellow(),
            Tone::Quiet => text.dimmed(),
            Tone::Strong => text.bold(),
            // A line under the text would swallow its underscores.
            Tone::GoodMarked if text.contains('_') => text.green().bold(),
            Tone::BadMarked if text.contains('_') => text.red().bold(),
            Tone::GoodMarked => text.green().bold().underline(),
            Tone::BadMarked => text.red().bold().underline(),
        }
        .to_string()
    }

    /// The columns left after `used`; on a very narrow terminal, lines wrap rather than vanish.
    pub(super) fn room(self, used: usize) -> usize {
        self.width.saturating_sub(used).max(30)
    }
}

/// The spaces that fill `text` up to `width` columns.
pub(super) fn padding(text: &str, width: usize) -> String {
    " ".repeat(width.saturating_sub(text.width()))
}

pub(super) fn clip(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.into();
    }
    format!("{}…", fitting(text.chars(), width.saturating_sub(1)).collect::<String>())
}

/// Names tend to differ at their ends, so a long one loses its middle.
pub(super) fn clip_name(name: &str, width: usize) -> String {
    if name.width() <= width {
        return name.into();
    }
    let half = width.saturating_sub(1) / 2;
    let end: Vec<char> = fitting(name.chars().rev(), half).collect();
    fitting(name.chars(), half).chain(['…']).chain(end.into_iter().rev()).collect()
}

fn fitting(letters: impl Iterator<Item = char>, width: usize) -> impl Iterator<Item = char> {
    letters.scan(0, move |used, letter| {
        *used += letter.width().unwrap_or(0);
        (*used <= width).then_some(letter)
    })
}

/// Breaks prose at spaces, and keeps its own line breaks and indentation.
pub(super) fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text.trim_end().lines() {
        let mut line = String::new();
        for word in paragraph.split_inclusive(' ') {
            if !line.trim().is_empty() && line.width() + word.trim_end().width() > width {
                lines.push(line.trim_end().into());
                line.clear();
            }
            line.push_str(word);
        }
        lines.push(line);
    }
    lines
}
