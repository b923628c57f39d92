//! Picks cases by name, folder or glob.

use super::case::Case;
use wildmatch::WildMatch;

/// A case's name, a folder or a glob.
pub struct Pattern {
    pub text: String,
    pub glob: Option<WildMatch>,
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        let text = Self::tidy(text);
        Self { glob: text.contains(['*', '?']).then(|| WildMatch::new(&text)), text }
    }

    pub fn tidy(text: &str) -> String {
        text.replace('\\', "/").trim_start_matches("./").trim_end_matches('/').to_owned()
    }

    pub fn covers(&self, case: &Case) -> bool {
        let inside = |path: &str| {
            path.strip_prefix(&self.text)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        inside(&case.name)
            || inside(&case.group)
            || self.glob.as_ref().is_some_and(|glob| glob.matches(&case.name))
    }
}
