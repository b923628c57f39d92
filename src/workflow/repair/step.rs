//! One edit of a search, and the lines that one or two of them change.

use crate::language::edits::Edit;
use crate::model::Change;
use crate::project::EditableFile;
use std::sync::Arc;

#[derive(Clone)]
pub struct Step {
    /// As it is after any earlier step.
    pub file: Arc<EditableFile>,
    pub edit: Edit,
}

/// The second has its line as it was before the first.
pub fn changes(steps: &[Step]) -> Vec<Change> {
    let change = |from: &Step, Step { file, edit }: &Step| {
        Change::between(edit.kind, &file.name, &from.file.text, &edit.applied_to(&file.text))
    };
    if let [first, second] = steps
        && replaces_all_of(first, second)
    {
        return Vec::from_iter(change(first, second));
    }
    let mut changes: Vec<_> = steps.iter().filter_map(|it| change(it, it)).collect();
    if let [first, second] = &mut changes[..]
        && first.file == second.file
        && second.line >= first.line + first.after.len()
    {
        second.line = second.line.saturating_add_signed(-first.growth());
    }
    changes
}

/// Whether the two are really one edit, as from `-` to `+` and on to `*`.
fn replaces_all_of(first: &Step, second: &Step) -> bool {
    let Edit { range, text, .. } = &first.edit;
    first.file.name == second.file.name
        && !text.is_empty()
        && second.edit.range == (range.start..range.start + text.len())
}
