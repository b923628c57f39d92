//! The form of a language's table of edits.
//!
//! A row says where it applies with blank-separated *places*:
//!
//! | Place | Is |
//! |---|---|
//! | `if_statement` | a node of that kind in the language's grammar |
//! | `if_statement.condition`, `if_statement.*` | that field of such a node, or any of its children |
//! | `variable`, `number` | a use of a variable, or of one that may hold a number |
//! | `unknown` | a name that an error message says has no value |
//! | `line` | a line of the file |
//!
//! A replacement may have the pattern's groups, as `${1}`, and one of these, which stands for each
//! of its values in turn:
//!
//! | Placeholder | Stands for |
//! |---|---|
//! | `{alike}` | a variable in scope with the type of the one that it replaces |
//! | `{number}` | a variable in scope that may hold a number |
//! | `{list}` | a variable in scope that may hold several numbers |
//! | `{changed}` | a `{number}` that the node changes |
//! | `{unknown}` | a name of the place `unknown` |
//! | `{other}` | another text that the row matches in the file |
//! | `{more}`, `{less}`, `{tenfold}` | the number in the pattern's group `n`, so changed |
//! | `{label}` | the words that the output lacks at its first difference |
//! | `{decimals}` | a count of decimals that the expected output has there |
//! | `{nothing}` | no statement, or the empty one where one must stand |
//!
//! `{indent}`, the indentation of the node's line, may stand beside any of them.

use crate::model::EditKind;

pub struct EditTable {
    pub grammar: fn() -> tree_sitter::Language,
    pub rows: &'static [&'static [Row]],

    // Kinds of node, and places.
    /// The statements that declare nothing.
    pub statements: &'static str,
    /// The nodes in which a variable lives.
    pub scopes: &'static str,
    /// Where a name is being declared as a variable.
    pub declarations: &'static str,
    /// Where a name is no use of a variable.
    pub not_variables: &'static str,
    /// The types that hold a number. Without types, any variable may.
    pub number_types: &'static str,
    /// The types that hold several, where `[]` is an array of any of those.
    pub list_shapes: &'static [&'static str],
    pub strings: &'static str,
    /// A pattern for what stands for a value in a string, such as `%d`.
    pub placeholder: &'static str,
    pub empty_statement: &'static str,

    // For programs that do not compile.
    /// The marks that may be missing or wrong.
    pub marks: &'static str,
    /// Words that a misspelt one may have meant, beside those of the file.
    pub words: &'static str,
    /// A pattern in an error message, and the line to add to the imports for it.
    pub imports: &'static [(&'static str, &'static str)],
    pub minds_indentation: bool,

    // For trying edits.
    /// What to put before and after a statement, so that it prints `mark` once to standard error.
    pub mark: fn(statement: &str, indent: &str, mark: &str) -> [String; 2],
    /// `None` where a program runs from its source, which can simply be rewritten.
    pub switch: Option<Switch>,
    /// How many edits are prepared together, and how many where each needs a build of its own.
    pub batch_sizes: (usize, usize),
}

/// How one program holds many edits, of which a variable of its environment picks one.
pub struct Switch {
    /// Put before and after a file that has edits or marks.
    pub support: [&'static str; 2],
    /// An expression for the number of the edit that is picked.
    pub picked: &'static str,
    /// Compiler flags for such a program, tried in turn.
    pub flags: &'static [&'static str],
}

pub struct Row {
    pub kind: EditKind,
    /// Against other rows: 30 is a very common mistake, and 1 a rare one.
    pub weight: f64,
    pub places: &'static str,
    pub action: Action,
    /// Whether it also makes a believable mistake in a right program.
    pub is_slip: bool,
}

pub enum Action {
    /// Each of these comma-separated tokens becomes each of the others.
    Swap(&'static str),
    /// A text that the pattern matches whole becomes each of the replacements.
    Rewrite(&'static str, &'static [&'static str]),
}

pub const fn swap(kind: EditKind, weight: u8, places: &'static str, among: &'static str) -> Row {
    Row { kind, weight: weight as f64, places, action: Action::Swap(among), is_slip: false }
}

pub const fn rewrite(
    kind: EditKind,
    weight: u8,
    places: &'static str,
    pattern: &'static str,
    into: &'static [&'static str],
) -> Row {
    let action = Action::Rewrite(pattern, into);
    Row { kind, weight: weight as f64, places, action, is_slip: false }
}

impl Row {
    pub const fn slip(self) -> Self {
        Self { is_slip: true, ..self }
    }
}
