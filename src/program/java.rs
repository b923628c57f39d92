//! Java's rules: a file is named for its public class, and a class is started by its full name.

use super::{
    files::{Files, joined, parent, stem},
    language::Family,
    scan,
};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, Default)]
struct Outline {
    package: String,
    public_type: Option<String>,
    top_types: Vec<String>,
    /// As the launcher spells them: `Outer$Inner`.
    with_main: Vec<String>,
    words: BTreeSet<String>,
}

fn outline(text: &str) -> Outline {
    let code = scan::strip(text, Family::Java, false);
    let tokens = scan::tokens(&code);
    let mut outline = Outline::default();
    // One item for each open brace: the type that it opened, if it opened one.
    let mut open: Vec<Option<&str>> = Vec::new();
    let (mut declared, mut is_public, mut is_static) = (None, false, false);
    for at in 0..tokens.len() {
        match &tokens[at..] {
            ["package", rest @ ..] if outline.package.is_empty() => {
                outline.package = rest.iter().copied().take_while(|it| *it != ";").collect();
            }
            ["public", ..] => is_public = true,
            ["static", ..] => is_static = true,
            ["class" | "interface" | "enum", name, ..] | ["record", name, "(" | "<", ..]
                if name.starts_with(scan::is_word_character) && !tokens[..at].ends_with(&["."]) =>
            {
                declared = Some(*name);
                if open.is_empty() {
                    outline.top_types.push((*name).to_owned());
                    if is_public {
                        outline.public_type.get_or_insert((*name).to_owned());
                    }
                }
            }
            ["void", "main", "(", rest @ ..] if open.len() < 16 => {
                let mut parameters = rest.iter().take(16).take_while(|it| **it != ")");
                let is_classic = is_static && parameters.any(|it| *it == "String");
                if let Some(path) = open.iter().copied().collect::<Option<Vec<_>>>()
                    && is_classic
                {
                    outline.with_main.push(path.join("$"));
                }
            }
            [mark @ ("{" | "}" | ";"), ..] => {
                match *mark {
                    "{" => open.push(declared.take()),
                    "}" => drop(open.pop()),
                    _ => {}
                }
                (is_public, is_static) = (false, false);
            }
            _ => {}
        }
    }
    outline.words = tokens.into_iter().map(str::to_owned).collect();
    outline
}

/// The class to start, or the candidates if the file has several and none stands out.
pub fn main_class(name: &str, text: &str) -> Result<String, Vec<String>> {
    let Outline { package, public_type, top_types, with_main, .. } = outline(text);
    let own = public_type.as_deref().unwrap_or(stem(name));
    let class = match &with_main[..] {
        [] => public_type.as_deref().or(top_types.first().map(String::as_str)).unwrap_or(own),
        [only] => only,
        several => [own, "Main"]
            .into_iter()
            .find(|wanted| several.iter().any(|it| it == wanted))
            .ok_or_else(|| several.to_vec())?,
    };
    Ok(if package.is_empty() { class.to_owned() } else { format!("{package}.{class}") })
}

/// Whether there is surely nothing to start: `main` may also be inherited.
pub fn lacks_main(text: &str) -> bool {
    let words = outline(text).words;
    !words.contains("main") && !words.contains("extends")
}

/// `entry` and the files whose types it names, directly or not. Unit tests and abandoned
/// drafts, which often do not compile, are thus left out.
pub fn needed(files: &Files, entry: &str, sources: &[String]) -> Vec<String> {
    let mut unused: BTreeMap<_, _> =
        sources.iter().map(|name| (name.as_str(), outline(&files.text(name)))).collect();
    let mut found: Vec<_> = unused.remove_entry(entry).into_iter().collect();
    // Of two copies of a class, the one beside the entry point is met first.
    let mut unused: Vec<_> = unused.into_iter().collect();
    unused.sort_by_key(|(name, it)| {
        (parent(name) != parent(entry), it.top_types.iter().all(|own| own != stem(name)))
    });
    let mut next = 0;
    while next < found.len() {
        for (name, other) in std::mem::take(&mut unused) {
            let is_known = |own: &String| {
                found
                    .iter()
                    .any(|(_, it)| it.package == other.package && it.top_types.contains(own))
            };
            if other.top_types.iter().any(|it| found[next].1.words.contains(it) && !is_known(it)) {
                found.push((name, other));
            } else {
                unused.push((name, other));
            }
        }
        next += 1;
    }
    found.into_iter().map(|(name, _)| name.to_owned()).collect()
}

/// The name under which the compiler accepts the file.
pub fn proper_name(name: &str, text: &str) -> Option<String> {
    let public_type = outline(text).public_type.filter(|it| it.len() < 200);
    joined(parent(name), &format!("{}.java", public_type.as_deref().unwrap_or(stem(name))))
}

/// Where `getResource` looks for a data file: its place below the root of the sources.
pub fn resource_name(name: &str) -> &str {
    let roots = ["src/main/resources/", "src/main/java/", "main/resources/", "resources/", "src/"];
    roots.iter().find_map(|root| name.strip_prefix(root)).unwrap_or(name)
}
