//! A student's files as coloured lines.

use super::text::{block, cut_size, line};
use crate::model::{Highlighter, Shade, SourceFile};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct File {
    name: String,
    /// The `program` of each part that it belongs to.
    parts: Vec<Option<String>>,
    lines: Vec<Vec<Piece>>,
    cut: Option<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Piece {
    Plain(String),
    /// With its class in the style sheet.
    Shaded(&'static str, String),
}

impl File {
    pub fn new(file: &SourceFile, highlight: Highlighter) -> Self {
        let text = String::from_utf8_lossy(&file.text.text.0);
        let text = text.strip_suffix('\n').unwrap_or(&text);
        let mut lines = vec![Vec::new()];
        let mut add = |stretch: Option<&str>, shade: Option<Shade>| {
            for (index, piece) in stretch.unwrap_or_default().split('\n').enumerate() {
                lines.extend((index > 0).then(Vec::new));
                if let Some(line) = lines.last_mut().filter(|_| !piece.is_empty()) {
                    line.push(match shade {
                        Some(shade) => Piece::Shaded(class_of(shade), block(piece)),
                        None => Piece::Plain(block(piece)),
                    });
                }
            }
        };
        let mut done = 0;
        for (stretch, shade) in highlight(&file.name, text) {
            add(text.get(done..stretch.start), None);
            done = stretch.end;
            add(text.get(stretch), Some(shade));
        }
        add(text.get(done..), None);
        let parts = file.parts.iter().map(|it| it.as_ref().map(line)).collect();
        Self { name: line(&file.name), parts, lines, cut: cut_size(&file.text) }
    }
}

fn class_of(shade: Shade) -> &'static str {
    match shade {
        Shade::Keyword => "keyword",
        Shade::Comment => "comment",
        Shade::Text => "string",
        Shade::Number => "numeral",
    }
}
