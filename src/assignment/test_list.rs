//! The tests of one test file. A copy of the assignment has no reference to list them, so it stores them.

use super::files::read_text;
use crate::model::{Error, Result};
use serde::{Deserialize, Serialize};
use std::path::Path;

const FORMAT: u32 = 1;
const SUFFIX: &str = ".tests.toml";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TestList {
    #[serde(rename = "tests")]
    pub tests: Vec<ListedTest>,
    /// The names of those that the framework skips. They count for nobody.
    #[serde(skip)]
    pub skipped: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ListedTest {
    /// One test, or a function that stands for all of its rounds.
    #[serde(rename = "id")]
    pub id: String,
    /// Its class; may be empty.
    #[serde(rename = "owner")]
    pub owner: String,
    #[serde(rename = "name")]
    pub name: String,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    #[serde(rename = "format")]
    format: u32,
    #[serde(flatten)]
    list: TestList,
}

impl TestList {
    /// Where the list of the test file `name` is stored.
    pub fn file_for(name: &str) -> String {
        format!("{name}{SUFFIX}")
    }

    pub fn is_stored_in(file: &str) -> bool {
        file.ends_with(SUFFIX)
    }

    pub fn read(path: &Path) -> Result<Self> {
        match toml::from_str(&read_text(path)?) {
            Ok(Stored { format: FORMAT, list }) => Ok(list),
            Ok(_) => Err(Error::in_file(path, "has another format; upgrade casemark")),
            Err(_) => Err(Error::in_file(path, "is damaged; export the assignment again")),
        }
    }

    pub fn written(self) -> String {
        toml::to_string(&Stored { format: FORMAT, list: self }).unwrap_or_default()
    }
}
