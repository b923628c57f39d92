//! "Needs your eye": a class's concerns, on one screen however large the class is.

use super::{
    escape::visible,
    style::{Style, Tone, clip, clip_name, padding, wrap},
    words::{count, label},
};
use crate::model::{Concern, ConcernKind, Results};
use std::collections::HashMap;
use unicode_width::UnicodeWidthStr;

const SCREEN_LINES: usize = 42;
const NAME_WIDTH: usize = 40;
/// For a sentence that quotes a compiler or a program.
const MOST_TEXT_LINES: usize = 4;
const INDENT: &str = "    ";

/// How much is said of a concern's students, from the most.
#[derive(Clone, Copy)]
enum Extent {
    /// A paragraph for each, with what is particular to them.
    Details,
    /// Their names, on the line of the cause and up to this many more.
    Names(usize),
}

const EXTENTS: [Extent; 6] = [
    Extent::Details,
    Extent::Names(SCREEN_LINES),
    Extent::Names(6),
    Extent::Names(3),
    Extent::Names(1),
    Extent::Names(0),
];

struct Entry<'a> {
    concern: &'a Concern,
    names: Vec<String>,
    /// An index into [`EXTENTS`].
    extent: usize,
    lines: Vec<String>,
}

/// The longest entries are shortened until the list fits. If that is not enough, the concerns of
/// the fewest students are only counted.
pub fn attention(results: &Results, style: Style) -> Vec<String> {
    let labels: HashMap<_, _> = results.submissions.iter().map(|it| (&it.id, label(it))).collect();
    let entry = |concern| Entry::new(concern, &labels, style);
    let mut entries: Vec<Entry> = results.attention.iter().map(entry).collect();
    let length = |entries: &[Entry]| entries.iter().map(|it| it.lines.len()).sum::<usize>();
    let (mut is_cut, mut left_out) = (false, Vec::new());
    while length(&entries) + usize::from(is_cut) > SCREEN_LINES {
        let longest = entries.iter_mut().filter(|it| it.extent + 1 < EXTENTS.len());
        // Every detail goes before any name does.
        match longest.max_by_key(|it| (it.extent == 0, it.lines.len())) {
            Some(entry) => entry.shorten(style),
            None => {
                let least = (0..entries.len()).rev().min_by_key(|&at| entries[at].weight());
                left_out.extend(least.map(|at| entries.remove(at).concern));
            }
        }
        is_cut = true;
    }
    let more = match left_out.len() {
        0 => "Every name and detail is in report.html.".to_owned(),
        causes => {
            let students = left_out.iter().map(|it| it.students.len()).sum();
            let (causes, students) = (count(causes, "more cause"), count(students, "student"));
            format!("And {causes}, with {students}. All are in report.html.")
        }
    };
    let more = is_cut.then(|| format!("  {}", style.paint(&more, Tone::Quiet)));
    entries.into_iter().flat_map(|it| it.lines).chain(more).collect()
}

/// What is wrong with the assignment itself, to be said before anything of the students.
pub fn set_up(results: &Results, style: Style) -> Vec<String> {
    let concerns = results.attention.iter().filter(|it| it.kind == ConcernKind::SetUp);
    let lines = concerns.flat_map(|it| sentence(&it.text, style.room(0)));
    lines.map(|line| style.paint(&line, Tone::Warning)).collect()
}

impl<'a> Entry<'a> {
    fn new(concern: &'a Concern, labels: &HashMap<&String, String>, style: Style) -> Self {
        let names = concern.students.iter().map(|it| labels.get(&it.id).unwrap_or(&it.id));
        let names = names.map(|name| clip_name(&visible(name), NAME_WIDTH)).collect();
        let mut entry = Self { concern, names, extent: 0, lines: Vec::new() };
        entry.lines = entry.draw(style);
        entry
    }

    fn shorten(&mut self, style: Style) {
        self.extent += 1;
        self.lines = self.draw(style);
    }

    /// A note on the whole class concerns everyone.
    fn weight(&self) -> (bool, bool, usize) {
        let kind = self.concern.kind;
        (kind <= ConcernKind::GraderFault, self.names.is_empty(), self.names.len())
    }

    fn draw(&self, style: Style) -> Vec<String> {
        let Concern { kind, text, remedy, students } = self.concern;
        let room = style.room(INDENT.len());
        let has_details = students.iter().any(|it| it.detail.is_some());
        let mut lines = match (kind, &self.names[..]) {
            (ConcernKind::Remark, [only]) => sentence(&format!("{only}  {text}"), room),
            (ConcernKind::Remark, all) => sentence(&format!("Each of {}: {text}", all.len()), room),
            _ => sentence(text, room),
        };
        match EXTENTS[self.extent] {
            _ if *kind == ConcernKind::Remark && self.names.len() == 1 => {}
            Extent::Details if has_details => lines.extend(self.details(room)),
            Extent::Details => self.add_names(&mut lines, SCREEN_LINES, room),
            Extent::Names(more) => self.add_names(&mut lines, more, room),
        }
        let remedy = remedy.iter().flat_map(|it| wrap(&format!("→ {it}"), room));
        lines.extend(remedy.map(|line| style.paint(&line, Tone::Quiet)));
        let sign = format!("  {} ", style.paint("!", Tone::Warning));
        let indented = lines.iter().enumerate();
        indented
            .map(|(at, line)| format!("{}{line}", if at == 0 { &sign } else { INDENT }))
            .collect()
    }

    fn details(&self, room: usize) -> Vec<String> {
        let width = self.names.iter().map(|name| name.width()).max().unwrap_or(0).min(room / 3);
        let mut lines = Vec::new();
        for (name, student) in self.names.iter().zip(&self.concern.students) {
            let mut lead = format!("  {name}{}  ", padding(name, width));
            if name.width() > width {
                lines.push(std::mem::replace(&mut lead, " ".repeat(width + 4)));
            }
            let detail = student.detail.as_deref().unwrap_or_default();
            for line in sentence(detail, room.saturating_sub(width + 4)) {
                lines.push(std::mem::replace(&mut lead, " ".repeat(width + 4)) + &line);
            }
            lines.push(lead);
        }
        lines.iter().map(|it| it.trim_end().to_owned()).filter(|it| !it.is_empty()).collect()
    }

    fn add_names(&self, lines: &mut Vec<String>, more_lines: usize, room: usize) {
        let (most, mut line) = (lines.len() + more_lines, lines.pop().unwrap_or_default());
        for (index, name) in self.names.iter().enumerate() {
            let (mark, is_last) =
                (if index == 0 { ":" } else { "," }, index + 1 == self.names.len());
            // Room stays for the comma, or on the last line for the count of the others.
            let is_last_line = lines.len() + 1 >= most;
            let kept = if is_last {
                0
            } else if is_last_line {
                " and 1000 more".len()
            } else {
                1
            };
            if line.width() + 2 + name.width() + kept <= room {
                line += &format!("{mark} {name}");
            } else if !is_last_line {
                lines.push(std::mem::replace(&mut line, name.clone()) + mark);
            } else {
                line.extend((index > 0).then(|| format!(" and {} more", self.names.len() - index)));
                break;
            }
        }
        lines.push(line);
    }
}

/// Any text as one paragraph of a few lines.
fn sentence(text: &str, room: usize) -> Vec<String> {
    let text = visible(text.replace(['\r', '\n'], " "));
    wrap(&clip(&text, MOST_TEXT_LINES * room), room)
}
