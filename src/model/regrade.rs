//! What a regrade changed.

/// A score that differs from the last grading's, both as they are shown.
pub struct Move {
    pub id: String,
    pub from: String,
    pub to: String,
    pub why: Vec<String>,
}
