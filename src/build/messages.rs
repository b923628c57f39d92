//! Cuts the messages of a harnessed build into those of each error or warning.

use crate::language::{Code, Piece, is_generated};
use crate::model::{BuildReport, Diagnostic, Excerpt, Severity};

/// In the lines by which compilers and linkers say how they came to an error.
const LEADS_THERE: [&str; 10] = [
    "In file included from ",
    "                 from ",
    "n function ",
    "In member function ",
    "In constructor ",
    "In instantiation of ",
    "In substitution of ",
    "required from ",
    "requested here",
    "in expansion of macro",
];

/// One diagnostic, with the lines before and after that belong to it.
pub struct Block<'r> {
    pub diagnostic: &'r Diagnostic,
    /// Those that lead there, and its own.
    way: Vec<String>,
    /// From its own line on.
    pub lines: Vec<String>,
}

pub fn blocks(report: &BuildReport) -> Vec<Block<'_>> {
    let text = report.messages.as_ref().map(|it| String::from_utf8_lossy(&it.text.0));
    let lines: Vec<_> =
        text.iter().flat_map(|it| it.lines()).map(|it| it.replace(['‘', '’'], "'")).collect();
    let leads_there = |line: &String| LEADS_THERE.iter().any(|it| line.contains(it));
    let start = |diagnostic: &Diagnostic| {
        let before = lines[..diagnostic.message_line].iter().rev();
        let is_context =
            |it: &&String| leads_there(it) && !it.contains(": note: ") && !it.contains(": error: ");
        diagnostic.message_line - before.take_while(is_context).count()
    };
    let ends = report.diagnostics.iter().skip(1).map(start).chain([lines.len()]);
    let mut blocks = Vec::new();
    for (diagnostic, end) in report.diagnostics.iter().zip(ends) {
        let own = diagnostic.message_line;
        let after = &lines[own..end.max(own + 1)];
        let notes = after.iter().filter(|it| it.contains(": note: ") && leads_there(it));
        let way = lines[start(diagnostic)..=own].iter().chain(notes).cloned().collect();
        blocks.push(Block { diagnostic, way, lines: after.to_vec() });
    }
    blocks
}

impl Block<'_> {
    pub fn is_error(&self) -> bool {
        self.diagnostic.severity == Severity::Error
    }

    /// Whether the compiler met it in this piece, or in what the piece asked for.
    pub fn comes_from(&self, piece: &Piece) -> bool {
        let (id, file) = (piece.id(), format!("{}:", piece.name));
        let names_file = |line: &str| line.starts_with(&file) || line.contains(&format!(" {file}"));
        self.way.iter().any(|line| line.contains(&id) || names_file(line))
    }

    pub fn is_in_own_file(&self, code: &Code) -> bool {
        self.diagnostic.location.as_ref().is_some_and(|it| !code.given.contains(&it.file))
    }
}

/// The report with only what is said of the student's own files. The rest would point into the
/// harness, or quote a secret test.
pub fn of_own_files(report: &BuildReport, code: &Code) -> BuildReport {
    let (mut lines, mut diagnostics) = (Vec::new(), Vec::new());
    for block in blocks(report).iter().filter(|it| it.is_in_own_file(code)) {
        diagnostics.push(Diagnostic { message_line: lines.len(), ..block.diagnostic.clone() });
        let is_ours = |line: &str| {
            is_generated(line)
                || line.contains(".call:")
                || code.given.iter().any(|it| line.starts_with(it))
        };
        let rest = block.lines.iter().skip(1).take_while(|it| !is_ours(it));
        lines.extend(block.lines.first().into_iter().chain(rest).cloned());
    }
    let text = lines.join("\n");
    let messages = (!lines.is_empty()).then(|| Excerpt::head(text.as_bytes(), text.len()));
    BuildReport { messages, diagnostics, ..report.clone() }
}
