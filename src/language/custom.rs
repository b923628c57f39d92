//! A language that an assignment declares, of which we know only its commands.

use super::{code::SourceChoice, facts::Facts, interface::Language, outline::Outline, syntax};
use crate::files::is_among;
use std::sync::Arc;

/// Words with which many languages read standard input.
const READERS: &str = "stdin Stdin gets scanf getchar readline";

pub struct Custom;

impl Language for Custom {
    fn facts(&self) -> &Facts {
        &Facts::NONE
    }

    /// With no grammar for it, any file may be the program.
    fn outline(&self, _: &str, text: &str) -> Arc<Outline> {
        let reads_input = syntax::words_in(text).any(|word| is_among(READERS, word));
        Arc::new(Outline { starts: true, reads_input, ..Outline::default() })
    }

    fn sources(&self, choice: &SourceChoice) -> Vec<String> {
        choice.all.to_vec()
    }
}
