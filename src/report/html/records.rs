//! The parts of the page that its script reads only when they are shown, one JSON text a line.
//! They are most of a large class's page, which opens quickly because they wait.

use serde::Serialize;

#[derive(Default)]
pub(super) struct Records {
    pub text: String,
    count: usize,
}

impl Records {
    /// Returns its line, from 0.
    pub fn add(&mut self, record: &impl Serialize) -> usize {
        self.text += &embedded(record);
        self.text.push('\n');
        self.count += 1;
        self.count - 1
    }
}

/// Without a `<` nothing can end the element that holds it, or open a comment in it.
pub(super) fn embedded(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default().replace('<', "\\u003c")
}
