//! Adds code to a file: marks that show which statements run, and switches that choose an edit.

use super::{
    edit::{Edit, indent_at},
    spots::spots,
    table::{EditTable, Switch},
};
use crate::files::is_among;
use crate::language::syntax::Syntax;
use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashSet},
    ops::Range,
};

/// Holds the number of the edit that is switched on, from 1; 0 is for none.
pub const EDIT_VARIABLE: &str = "CASEMARK_EDIT";
const MARK: &str = "casemark-ran:";

/// Each statement prints, the first time that it runs, the `file`'s number and where it starts.
pub fn with_marks(text: &str, file: usize, table: &EditTable) -> String {
    let syntax = Syntax::parse((table.grammar)(), text);
    let spots = syntax.root().map_or(Vec::new(), |root| spots(root, table));
    let statements =
        spots.iter().filter(|it| it.is_statement() && is_among(table.statements, it.node.kind()));
    let wrapped = statements.map(|spot| {
        let start = spot.node.start_byte();
        let mark = format!("{MARK}{file}:{start};");
        (spot.node.byte_range(), (table.mark)(spot.node.kind(), indent_at(text, start), &mark))
    });
    let start = table.switch.as_ref().map_or("", |it| it.support[0]);
    start.to_owned() + &wrap(text, wrapped.collect())
}

/// What [`with_marks`] had a program print: pairs of a file's number and a statement's start.
pub fn marks_in(stderr: &[u8]) -> HashSet<(usize, usize)> {
    let read = |mark: &str| {
        let (file, start) = mark.split_once(';')?.0.split_once(':')?;
        Some((file.parse().ok()?, start.parse().ok()?))
    };
    String::from_utf8_lossy(stderr).split(MARK).filter_map(read).collect()
}

/// A file that holds many edits, so that one build serves them all. Each statement with edits
/// stands beside its edited copies, and [`EDIT_VARIABLE`] says which of them runs.
pub struct Switchboard {
    pub text: String,
    /// For each line, the numbers of the edits without which it would not be there.
    edits_by_line: Vec<Vec<usize>>,
}

/// Starts a line of [`Switchboard::text`], and lists the edits to which the next lines belong.
const OWNERS: &str = "/*casemark-edits ";

impl Switchboard {
    /// `edits` have their numbers, and each a statement.
    pub fn new(text: &str, edits: &[(usize, &Edit)], switch: &Switch) -> Self {
        let mut by_statement = BTreeMap::<_, Vec<_>>::new();
        for &(number, edit) in edits {
            if let Some(Range { start, end }) = edit.statement {
                by_statement.entry((start, end)).or_default().push((number, edit));
            }
        }
        let wrapped = by_statement.into_iter().map(|((start, end), edits)| {
            let numbers: Vec<_> = edits.iter().map(|it| it.0.to_string()).collect();
            // One `switch` finds quickly that none of these is on. The copies stand outside it,
            // since a `break` of theirs would end it.
            let (picked, on) = (switch.picked, format!("casemark_on_{start}_{end}"));
            let cases: String = numbers.iter().map(|it| format!("case {it}: ")).collect();
            let mut before = format!(
                "\n{OWNERS}{}*/ {{ int {on} = 0; switch ({picked}) {{ {cases}{on} = {picked}; }} \
                 if ({on} != 0) {{",
                numbers.join(" ")
            );
            for (index, (number, edit)) in edits.iter().enumerate() {
                let (from, to) =
                    (edit.range.start.clamp(start, end), edit.range.end.clamp(start, end));
                let copy = [&text[start..from], &edit.text, &text[to..end]].concat();
                before += &match index + 1 < edits.len() {
                    true => {
                        format!("\n{OWNERS}{number}*/ if ({on} == {number}) {{ {copy}\n}} else")
                    }
                    false => format!("\n{OWNERS}{number}*/ {{ {copy}\n}}"),
                };
            }
            (start..end, [format!("{before}\n{OWNERS}*/ }} else {{ "), "\n} }".into()])
        });
        let text = [switch.support[0], &wrap(text, wrapped.collect()), switch.support[1]].concat();
        let mut owners = Vec::new();
        let edits_by_line = text.lines().map(|line| {
            if let Some((list, _)) = line.strip_prefix(OWNERS).and_then(|it| it.split_once('*')) {
                owners = list.split(' ').filter_map(|it| it.parse().ok()).collect();
            }
            owners.clone()
        });
        Self { edits_by_line: edits_by_line.collect(), text }
    }

    /// The edits on whose lines a compiler's `messages` have something to say.
    pub fn blamed_in(&self, messages: &str, file_name: &str) -> HashSet<usize> {
        let lead = format!("{file_name}:");
        let numbers = messages.split(&lead).skip(1).filter_map(|after| {
            after.split(|it: char| !it.is_ascii_digit()).next()?.parse::<usize>().ok()
        });
        let lines = numbers.filter_map(|it| self.edits_by_line.get(it.checked_sub(1)?));
        lines.flatten().copied().collect()
    }
}

/// Puts a text before and after each of some ranges, which nest or lie apart.
fn wrap(text: &str, ranges: Vec<(Range<usize>, [String; 2])>) -> String {
    let mut insertions = Vec::new();
    for (Range { start, end }, [before, after]) in ranges {
        // At one place, ranges close before others open; inner ones close first, and open last.
        insertions.push(((start, true, Reverse(end)), before));
        insertions.push(((end, false, Reverse(start)), after));
    }
    insertions.sort_by_key(|it| it.0);
    let (mut wrapped, mut done) = (String::new(), 0);
    for ((at, ..), insertion) in insertions {
        wrapped.extend([&text[done..at], &insertion]);
        done = at;
    }
    wrapped + &text[done..]
}
