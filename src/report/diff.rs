//! A mismatch as rows to draw. The two sides of a change never look the same, even without colour.

use super::{
    escape::{Glyph, glyphs},
    style::{Style, Tone},
    words::count,
};
use crate::model::{Line, LineEnd, Mismatch, Row, escape};
use unicode_normalization::char::is_combining_mark;
use unicode_width::UnicodeWidthStr;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowKind {
    Same,
    Expected,
    Actual,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DiffRow {
    pub kind: RowKind,
    pub expected_line: Option<usize>,
    pub actual_line: Option<usize>,
    pub spans: Vec<Span>,
    /// What the text cannot show: "no newline at the end", "а is U+0430".
    pub note: Option<String>,
}

/// Text that is safe for a terminal; a page must still escape it as HTML.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Span {
    pub text: String,
    pub emphasised: bool,
}

/// Each row's text fills about `width` columns at most, around its difference.
pub fn diff_rows(rows: &[Row], width: usize) -> Vec<DiffRow> {
    rows.iter().flat_map(|row| draw(row, width)).collect()
}

/// For a terminal: line numbers, signs and a legend, in at most about `most` lines.
pub fn diff_lines(mismatch: &Mismatch, style: Style, most: usize) -> Vec<String> {
    let rows = mismatch.rows.unpack();
    let digits = (mismatch.line + rows.len()).to_string().len().max(3);
    let mut lines = Vec::new();
    let mut continues = mismatch.continues;
    let mut changed = false;
    for row in &rows {
        if changed && lines.len() >= most {
            continues = true;
            break;
        }
        changed |= !matches!(row, Row::Same { .. });
        let drawn = draw(row, style.room(2 * digits + 6));
        lines.extend(drawn.iter().map(|row| terminal_line(row, digits, style)));
    }
    let indent = " ".repeat(2 * digits + 2);
    if continues {
        lines.push(format!("  {indent}{}", style.paint("…", Tone::Quiet)));
    }
    let [expected, actual] =
        [mismatch.expected_lines, mismatch.actual_lines].map(|lines| match lines {
            _ if mismatch.expected_lines == mismatch.actual_lines => String::new(),
            0 => " (nothing)".into(),
            _ => format!(" ({})", count(lines, "line")),
        });
    let expected = style.paint(&format!("- expected{expected}"), Tone::Good);
    let actual = style.paint(&format!("+ yours{actual}"), Tone::Bad);
    lines.insert(0, format!("  diff    {expected}  {actual}"));
    lines
}

fn terminal_line(row: &DiffRow, digits: usize, style: Style) -> String {
    let (sign, tone, marked) = match row.kind {
        RowKind::Same => ("│", Tone::Quiet, Tone::Quiet),
        RowKind::Expected => ("-", Tone::Good, Tone::GoodMarked),
        RowKind::Actual => ("+", Tone::Bad, Tone::BadMarked),
    };
    let [left, right] = [row.expected_line, row.actual_line]
        .map(|number| number.map(|number| number.to_string()).unwrap_or_default());
    let numbers = style.paint(&format!("{left:>digits$} {right:>digits$}"), Tone::Quiet);
    let mut line = format!("  {numbers} {} ", style.paint(sign, tone));
    for span in &row.spans {
        line += &style.paint(&span.text, if span.emphasised { marked } else { tone });
    }
    if let Some(note) = &row.note {
        line += &style.paint(&format!("  ← {note}"), Tone::Warning);
    }
    line
}

fn draw(row: &Row, width: usize) -> Vec<DiffRow> {
    match row {
        Row::Same { expected_number, actual } => {
            let row = Drawing::new(actual).finish(RowKind::Same, 0, width);
            vec![DiffRow { expected_line: Some(*expected_number), note: None, ..row }]
        }
        Row::Missing { expected } => vec![Drawing::alone(expected, RowKind::Expected, width)],
        Row::Extra { actual } => vec![Drawing::alone(actual, RowKind::Actual, width)],
        Row::Changed { expected, actual } => {
            let mut sides = [Drawing::new(expected), Drawing::new(actual)];
            sides.iter_mut().for_each(Drawing::expose_difference);
            if sides.iter().any(Drawing::differs_in_escape) {
                sides.iter_mut().for_each(Drawing::double_backslashes);
            }
            let [left, right] = sides.each_ref().map(|side| side.glyphs[side.focus..].iter().rev());
            let same_end = left.zip(right).take_while(|(l, r)| l.shown == r.shown).count();
            // Both sides scroll or neither does, so that the difference stays in one column.
            let scroll = sides.iter().any(|side| side.needs_scrolling(width));
            let kinds = [RowKind::Expected, RowKind::Actual];
            let finish = |(mut side, kind): (Drawing, RowKind)| {
                if scroll {
                    side.scroll(width / 2);
                }
                let emphasised = side.glyphs.len() - side.focus - same_end;
                side.finish(kind, emphasised, width)
            };
            sides.into_iter().zip(kinds).map(finish).collect()
        }
    }
}

/// One line on its way to a row.
struct Drawing<'a> {
    line: &'a Line,
    glyphs: Vec<Glyph>,
    /// The first glyph that differs; past the last where the line is too short.
    focus: usize,
    cut_before: bool,
    notes: Vec<String>,
}

impl<'a> Drawing<'a> {
    fn new(line: &'a Line) -> Self {
        let glyphs = glyphs(&line.text.0);
        let focus = glyphs.iter().take_while(|glyph| glyph.end <= line.differs_at).count();
        Self { line, glyphs, focus, cut_before: line.skipped > 0, notes: Vec::new() }
    }

    fn alone(line: &'a Line, kind: RowKind, width: usize) -> DiffRow {
        let mut drawing = Self::new(line);
        drawing.expose_trailing_spaces();
        drawing.finish(kind, 0, width)
    }

    fn expose_trailing_spaces(&mut self) {
        if self.line.end != LineEnd::Cut {
            show_spaces(self.glyphs.iter_mut().rev());
        }
    }

    fn expose_difference(&mut self) {
        self.expose_trailing_spaces();
        show_spaces(self.glyphs[self.focus..].iter_mut());
        for glyph in self.glyphs[self.focus..].iter_mut().take(2) {
            if let Some(mark) = glyph.plain.take_if(|letter| is_combining_mark(*letter)) {
                glyph.shown = escape(mark);
            }
        }
        // Any letter beyond ASCII may have a twin in another script.
        let letter = self.glyphs.get(self.focus).and_then(|glyph| glyph.plain);
        if let Some(letter) = letter.filter(|letter| !letter.is_ascii()) {
            self.notes.push(format!("{letter} is U+{:04X}", u32::from(letter)));
        }
    }

    fn differs_in_escape(&self) -> bool {
        self.glyphs.get(self.focus).is_some_and(|glyph| glyph.plain.is_none())
    }

    /// Tells a backslash followed by `t` from a tab.
    fn double_backslashes(&mut self) {
        for glyph in self.glyphs.iter_mut().filter(|glyph| glyph.plain == Some('\\')) {
            glyph.shown.push('\\');
        }
    }

    fn needs_scrolling(&self, width: usize) -> bool {
        columns(&self.glyphs) >= width && columns(&self.glyphs[..self.focus]) > width * 2 / 3
    }

    fn scroll(&mut self, lead: usize) {
        let dropped = self.focus - fitting(self.glyphs[..self.focus].iter().rev(), lead);
        self.glyphs.drain(..dropped);
        self.focus -= dropped;
        self.cut_before |= dropped > 0;
    }

    fn finish(mut self, kind: RowKind, emphasised: usize, width: usize) -> DiffRow {
        let all = self.glyphs.len();
        let kept =
            fitting(self.glyphs.iter(), width.saturating_sub(2)).max(self.focus + 1).min(all);
        let cut_after = kept < all || self.line.end == LineEnd::Cut;
        let text = |from: usize, to: usize| -> String {
            self.glyphs[from..to].iter().map(|glyph| glyph.shown.as_str()).collect()
        };
        let ellipsis = |cut: bool| String::from(if cut { "…" } else { "" });
        let stop = (self.focus + emphasised).min(kept);
        let spans = [
            (ellipsis(self.cut_before) + &text(0, self.focus), false),
            (text(self.focus, stop), true),
            (text(stop, kept) + &ellipsis(cut_after), false),
        ];
        if self.line.end == LineEnd::NoNewline && !cut_after {
            self.notes.push("no newline at the end".into());
        } else if all == 0 {
            self.notes.push(if self.cut_before { "nothing more" } else { "empty line" }.into());
        }
        if self.cut_before {
            let before = self.line.skipped + self.line.differs_at;
            self.notes.push(format!("byte {} of the line", before + 1));
        }
        DiffRow {
            kind,
            expected_line: (kind != RowKind::Actual).then_some(self.line.number),
            actual_line: (kind != RowKind::Expected).then_some(self.line.number),
            spans: spans
                .into_iter()
                .filter(|(text, _)| !text.is_empty())
                .map(|(text, emphasised)| Span { text, emphasised })
                .collect(),
            note: (!self.notes.is_empty()).then(|| self.notes.join("; ")),
        }
    }
}

fn show_spaces<'a>(glyphs: impl Iterator<Item = &'a mut Glyph>) {
    for glyph in glyphs.take_while(|glyph| glyph.plain == Some(' ')) {
        glyph.shown = "·".into();
    }
}

fn columns(glyphs: &[Glyph]) -> usize {
    glyphs.iter().map(|glyph| glyph.shown.width()).sum()
}

/// How many of the glyphs fit into `width` columns.
fn fitting<'a>(glyphs: impl Iterator<Item = &'a Glyph>, width: usize) -> usize {
    let mut used = 0;
    glyphs
        .take_while(|glyph| {
            used += glyph.shown.width();
            used <= width
        })
        .count()
}
