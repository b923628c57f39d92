//! Reads a compiler's messages one by one.

use super::source_names::SourceNames;
use crate::model::{Diagnostic, Location, Severity};

/// The usual form, `FILE:LINE: error: MESSAGE`. Indented lines quote the source.
pub fn in_usual_form(messages: &str, names: &SourceNames) -> Vec<Diagnostic> {
    const LABELS: [(&str, Severity); 3] = [
        (": warning: ", Severity::Warning),
        (": error: ", Severity::Error),
        (": fatal error: ", Severity::Error),
    ];
    by_line(messages, |lines| {
        let line = format!(": {}", lines.first().filter(|it| !it.starts_with([' ', '\t']))?);
        let found = LABELS.iter().filter_map(|(label, it)| Some((line.split_once(label)?, *it)));
        let ((place, message), severity) = found.min_by_key(|((place, _), _)| place.len())?;
        Some((severity, names.place(place), message.to_owned()))
    })
}

/// `read` is given each line with those after it, and says what that line reports, if anything.
pub fn by_line(
    messages: &str,
    mut read: impl FnMut(&[&str]) -> Option<(Severity, Option<Location>, String)>,
) -> Vec<Diagnostic> {
    let lines: Vec<&str> = messages.lines().collect();
    let diagnostics = (0..lines.len()).filter_map(|message_line| {
        let (severity, location, message) = read(&lines[message_line..])?;
        Some(Diagnostic { severity, location, message, message_line })
    });
    diagnostics.collect()
}
