//! What must travel with an assignment for its programs to build on another machine.

use super::{
    LanguageSettings,
    files::parent,
    gather::{Listing, name_from_root, read_source},
    imports,
    language::{Language, Languages},
};
use crate::model::{Error, Result};
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

/// A staff folder's files, or a source file with the headers and modules that it uses.
pub fn files_with_imports(path: &Path, settings: &LanguageSettings) -> Result<BTreeSet<PathBuf>> {
    if path.is_dir() {
        let listing = Listing::following_links(path).map_err(|refusal| refusal.about(path))?;
        return Ok(listing.files.into_iter().map(|file| file.path).collect());
    }
    let entry = name_from_root(path);
    let Some(family) = Languages::new(settings)?.of_file(&entry).map(Language::family) else {
        return Ok([path.to_owned()].into());
    };
    let (mut files, mut names) = (BTreeSet::new(), vec![entry.clone()]);
    while let Some(name) = names.pop() {
        let file = Path::new("/").join(&name);
        if file.is_file() && files.insert(file.clone()) {
            let source = read_source(&file).map_err(|refusal| refusal.about(&file))?;
            names.extend(imports::wanted_by(&name, &source.as_text(), family, &[parent(&entry)]));
        }
        // A link to a folder above would lead on for ever.
        if name.len() > 4096 {
            return Err(Error::in_file(path, "its imports lead in a circle"));
        }
    }
    Ok(files)
}

#[derive(Debug, Default)]
pub struct Toolchains {
    /// Their names on Debian and Ubuntu.
    pub packages: BTreeSet<&'static str>,
    /// The languages whose tools the assignment chose itself.
    pub unknown: Vec<String>,
}

/// For the languages that students may use, and those of the `staff` files.
pub fn toolchains_needed(settings: &LanguageSettings, staff: &[&Path]) -> Result<Toolchains> {
    let languages = Languages::new(settings)?;
    let of_staff = staff.iter().filter_map(|path| languages.of_file(&path.to_string_lossy()));
    let mut needed = Toolchains::default();
    for language in languages.iter().filter(|language| language.allowed).chain(of_staff) {
        let advice = language.declared.install.rsplit_once("apt install ");
        needed.packages.extend(advice.map(|(_, package)| package.trim_end_matches(')')));
        let stock = Language::stock(language.declared);
        let is_stock = (language.build.first(), language.run.first())
            == (stock.build.first(), stock.run.first());
        if !is_stock && !needed.unknown.contains(&language.name) {
            needed.unknown.push(language.name.clone());
        }
    }
    Ok(needed)
}
