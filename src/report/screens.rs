//! The expected session and the program's, drawn like two terminals.

use super::{
    escape::visible,
    style::{Style, Tone, clip},
};
use crate::model::{ScreenLine, Screens};
use unicode_width::UnicodeWidthStr;

const TITLES: [&str; 2] = ["expected", "yours"];
/// The columns before a line's text: its sign, its bar, and a blank after each.
const LEAD: usize = 4;
const GAP: usize = 2;

/// A line that is safe to print, with what was typed on it apart.
struct Drawn {
    printed: String,
    typed: String,
    differs: bool,
}

/// At most `most` rows, side by side where they fit into `room` columns, and else one after the other.
pub fn screen_lines(screens: &Screens, style: Style, room: usize, most: usize) -> Vec<String> {
    let focus = screens.differs_at.unwrap_or(screens.rows.len());
    let last = screens.rows.len().min((focus + most / 3).max(most));
    let first = last.saturating_sub(most);
    let draw = |at: usize, line: &Option<ScreenLine>| {
        let ScreenLine { printed, typed } = line.as_ref()?;
        let typed = typed.as_ref().map(|it| format!("<<{}>>", visible(&it.0))).unwrap_or_default();
        let printed = visible(&printed.0);
        Some(Drawn { printed, typed, differs: screens.differs_at == Some(at) })
    };
    let rows: Vec<_> = (first..last)
        .map(|at| [draw(at, &screens.rows[at].expected), draw(at, &screens.rows[at].actual)])
        .collect();
    let widths = [0, 1].map(|side| {
        let lines = rows.iter().filter_map(|row| row[side].as_ref());
        lines.map(|it| it.printed.width() + it.typed.width()).fold(TITLES[side].len(), usize::max)
    });
    let ellipsis = |is_cut: bool| is_cut.then(|| style.paint("  …", Tone::Quiet));
    let (before, after) = (
        ellipsis(first + screens.skipped > 0),
        ellipsis(last < screens.rows.len() || screens.continues),
    );
    let title =
        |side: usize| style.paint(&format!("  {}", TITLES[side]), [Tone::Good, Tone::Bad][side]);
    let mut lines = Vec::new();
    if widths[0] + widths[1] + 2 * LEAD + GAP <= room {
        let gap = |used: usize| " ".repeat(LEAD + widths[0] + GAP - used);
        lines.push(title(0) + &gap(2 + TITLES[0].len()) + &title(1));
        lines.extend(before);
        for [expected, actual] in &rows {
            let ((left, used), (right, _)) =
                (cell(expected, 0, style, room), cell(actual, 1, style, room));
            lines.push((left + &gap(used) + &right).trim_end().to_owned());
        }
        lines.extend(after);
        return lines;
    }
    for side in [0, 1] {
        lines.extend([title(side)].into_iter().chain(before.clone()));
        let own = rows.iter().map(|row| &row[side]).filter(|line| line.is_some());
        lines.extend(own.map(|line| cell(line, side, style, room).0).chain(after.clone()));
    }
    lines
}

/// With the columns that it takes.
fn cell(line: &Option<Drawn>, side: usize, style: Style, room: usize) -> (String, usize) {
    let bar = style.paint("│", Tone::Quiet);
    let Some(Drawn { printed, typed, differs }) = line else { return (format!("  {bar}"), 3) };
    let typed = clip(typed, room / 2);
    let printed = clip(printed, room.saturating_sub(LEAD + typed.width()));
    let used = LEAD + printed.width() + typed.width();
    let (sign, tone) = [("-", Tone::Good), ("+", Tone::Bad)][side];
    let [sign, printed] = match differs {
        true => [sign, &printed].map(|text| style.paint(text, tone)),
        false => [" ".into(), printed],
    };
    (format!("{sign} {bar} {printed}{}", style.paint(&typed, Tone::Strong)), used)
}
