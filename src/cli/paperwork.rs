//! The options that `grade` and `merge` share: the gradebook and the exceptions.

use crate::class::PaperworkSources;
use std::path::PathBuf;

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Gradebook and exceptions")]
pub struct PaperworkFlags {
    /// The LMS's export, or any CSV of students; a filled copy is written as gradebook.csv
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// The heading of the column to fill [default: the only assignment]
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
    /// The heading of the column that holds the students' ids [default: the LMS's own]
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    id_column: Option<String>,
    /// The late penalty, extensions, overrides, hand marks and repaired copies [default: exceptions in --out]
    #[arg(long, value_name = "DIR")]
    exceptions: Option<PathBuf>,
    /// Let an unchanged submission keep a higher score from the last grading
    #[arg(long)]
    never_lower: bool,
    /// Leave a blank sheet of the rubric for each of these markers, who share the class
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',', value_parser = marker)]
    markers: Vec<String>,
}

impl PaperworkFlags {
    pub fn sources(&self) -> PaperworkSources {
        let Self { gradebook, column, id_column, exceptions, never_lower, markers } = self.clone();
        PaperworkSources { gradebook, column, id_column, exceptions, never_lower, markers }
    }
}

/// It becomes the name of a file.
fn marker(text: &str) -> Result<String, &'static str> {
    let name = text.trim();
    let is_plain = name.chars().all(|it| it.is_alphanumeric() || " -_.'".contains(it));
    match is_plain && name.starts_with(char::is_alphanumeric) && name.len() <= 100 {
        true => Ok(name.into()),
        false => {
            Err("a marker's name is up to 100 letters, digits, blanks and hyphens, as in ta1,ta2")
        }
    }
}
