//! Puts the student's Java classes into the package where a test seeks them.

use super::own_files::own;
use crate::files::File;
use crate::language::{
    code::Code,
    java::{Java, Unit},
    syntax::words_in,
};
use crate::model::{Guess, GuessKind};
use regex_lite::Regex;

pub const FRAMEWORK_PACKAGES: [&str; 4] = ["org.junit", "junit", "org.hamcrest", "org.opentest4j"];

/// Does nothing unless the classes are all in one package.
pub fn follow_package(code: &mut Code, test: &str) {
    let files = own(&Java, code);
    let units: Vec<_> = files.iter().map(|it| Unit::of(&code.files.text(it))).collect();
    let Some(package) = units.first().map(|it| &it.package) else { return };
    if units.iter().any(|it| it.package != *package) {
        return;
    }
    let classes: Vec<_> = units.iter().flat_map(|it| &it.top_types).collect();
    let Some(wanted) = sought_in(test, &classes, package).filter(|it| it != package) else {
        return;
    };
    let own_name = regex_lite::escape(package);
    let own_lines = format!(r"(?m)^[ \t]*(package +{own_name}|import +{own_name}\.[\w*]+) *;");
    let Ok(own_lines) = Regex::new(&own_lines) else { return };
    let (declaration, place) = match &*wanted {
        "" => (String::new(), "no package".into()),
        _ => (format!("package {wanted}; "), format!("the package {wanted}")),
    };
    for name in &files {
        let text = format!("{declaration}{}", own_lines.replace_all(&code.files.text(name), ""));
        code.files.by_name.insert(name.clone(), File::text(&text));
    }
    let text = format!("The classes were put into {place}, where the tests seek them.");
    code.guesses.push(Guess::new(GuessKind::Renamed, files.iter().map(String::as_str), text));
}

/// The package in which the test seeks the `classes`, which are in `present`. The first of:
///
/// 1. the one that it imports a class from, as in `import bank.Account;`
/// 2. `present`, if the test is in that or names it;
/// 3. one that it imports whole, as in `import bank.*;`
/// 4. its own.
fn sought_in(test: &str, classes: &[&String], present: &str) -> Option<String> {
    let unit = Unit::of(test);
    let used: Vec<_> = classes.iter().filter(|it| unit.outline.words.contains(**it)).collect();
    if used.is_empty() {
        return None;
    }
    let is_library = |name: &str| {
        name.starts_with("java") || FRAMEWORK_PACKAGES.iter().any(|it| name.starts_with(it))
    };
    let imports = test.lines().filter_map(|it| it.trim().strip_prefix("import "));
    let imports = imports.map(|it| it.trim_start_matches("static ")).filter(|it| !is_library(it));
    let by_class = imports.clone().find_map(|import| {
        let class = words_in(import).find(|word| used.iter().any(|it| **it == word))?;
        Some(import.split_once(&format!(".{class}"))?.0)
    });
    let sees_present =
        present == unit.package || !present.is_empty() && test.contains(&format!("{present}."));
    let mut whole = imports.filter_map(|it| Some(it.split_once(".*")?.0));
    let found = by_class
        .or(sees_present.then_some(present))
        .or_else(|| whole.find(|it| !it.contains(char::is_uppercase)));
    Some(found.unwrap_or(&unit.package).to_owned())
}
