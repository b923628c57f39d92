//! One student, or one team, as the download names them.

use crate::model::{Record, is_control};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Student {
    #[serde(rename = "id")]
    pub id: String,
    /// Another id that a gradebook may know them by.
    #[serde(rename = "alias")]
    pub alias: Option<String>,
    /// The student number that some Brightspace sites put beside the name.
    #[serde(rename = "number", default, skip_serializing_if = "Option::is_none")]
    pub number: Option<String>,
    /// Canvas made the id up for anonymous grading.
    #[serde(rename = "anonymous", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_anonymous: bool,
    /// What their feedback must be called for the LMS to take it.
    #[serde(rename = "feedback_name")]
    pub feedback_name: Option<String>,
    /// A hash of their sources alone, whatever the files are called.
    #[serde(rename = "sources")]
    pub sources: Option<String>,
    #[serde(rename = "repaired")]
    pub repaired: bool,
    /// The digest of the upload that a repaired copy stands in for; empty if there was none.
    #[serde(rename = "replaced")]
    pub replaced: Option<String>,
    /// Moves into their result once they are graded.
    #[serde(skip)]
    pub record: Record,
    #[serde(skip)]
    pub uploads: Vec<Upload>,
    /// A sentence for each part of their work that could not be taken in.
    #[serde(skip)]
    pub left_out: Vec<String>,
    /// The notes in `record` that ask which of two versions counts, which a repaired copy settles.
    #[serde(skip)]
    pub version_notes: Vec<String>,
}

/// A top entry of the download, and its place in the student's folder.
#[derive(Debug, Clone)]
pub struct Upload {
    pub top: String,
    /// Empty for a folder whose content is the submission.
    pub place: String,
}

impl Student {
    pub fn new(id: &str, name: Option<&str>) -> Self {
        let name = name.filter(|name| !name.is_empty()).map(str::to_owned);
        Self { id: id.to_owned(), record: Record { name, ..Record::default() }, ..Self::default() }
    }

    pub fn add_upload(&mut self, top: &str, place: &str) {
        self.uploads.push(Upload { top: top.to_owned(), place: place.to_owned() });
    }
}

/// The id as the name of a file. Ids that need changing get a hash, so that no two meet.
pub fn file_name(id: &str) -> String {
    const LONGEST: usize = 200;
    let is_safe = |letter: char| letter != '/' && !is_control(letter);
    if id.chars().all(is_safe) && !id.is_empty() && !id.starts_with('.') && id.len() <= LONGEST {
        return id.to_owned();
    }
    let kept: String = id.chars().filter(|letter| letter.is_alphanumeric()).take(40).collect();
    format!("{kept}_{:.8}", blake3::hash(id.as_bytes()).to_hex())
}

/// `id`, or else `id (2)` and so on: the first that `is_free`.
pub fn free_id(id: &str, mut is_free: impl FnMut(&str) -> bool) -> String {
    let mut candidates = (1..).map(|n| if n == 1 { id.to_owned() } else { format!("{id} ({n})") });
    candidates.find(|candidate| is_free(candidate)).unwrap_or_default()
}
