//! The library of a Cargo project, which its program uses as a crate of its own.

use super::{
    files::{Files, joined, parent},
    imports,
    language::Family,
};

#[derive(Debug, Clone)]
pub struct Library {
    pub name: String,
    /// Its `lib.rs`.
    pub root: String,
}

impl Library {
    /// rustc wants the name to start with `lib`.
    pub const BUILT: &str = "libcasemark.rlib";

    /// The one that `entry` uses, with its name from `Cargo.toml`.
    pub fn used_by(files: &Files, entry: &str) -> Option<Self> {
        let mut folders = std::iter::successors(Some(parent(entry)), |folder| {
            (!folder.is_empty()).then(|| parent(folder))
        });
        let home = folders.find(|it| joined(it, "Cargo.toml").is_some_and(|it| files.has(&it)))?;
        let manifest: toml::Table = files.text(&joined(home, "Cargo.toml")?).parse().ok()?;
        let stated = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
        let name = stated("lib", "name").or(stated("package", "name"))?.replace('-', "_");
        let root = joined(home, stated("lib", "path").unwrap_or("src/lib.rs"))?;
        let modules = imports::reachable(files, entry, Family::Rust);
        let is_used = modules.iter().any(|module| files.text(module).contains(&name));
        let is_word = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        (is_word && is_used && files.has(&root) && !modules.contains(&root))
            .then_some(Self { name, root })
    }
}
