//! The words of a typed command, and the program that they make with the files that they name.

use super::mirror::Mirror;
use crate::build::program::{Home, Program};
use crate::files::{base_name, common_folder, relative_to};
use crate::language::{BUILT_IN, SourceNames};
use crate::model::Result;
use crate::store::fingerprint::Digest;
use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

pub enum Piece {
    Text(OsString),
    /// A staged file or folder, by its name from the root.
    Staged(String),
}

pub enum Word {
    Pieces(Vec<Piece>),
    Template(String),
    Tool(PathBuf),
}

/// Writes the mirror out. `kind` stands in the results where a language would.
pub fn install(mut mirror: Mirror, words: &[Word], kind: &str) -> Result<Program> {
    let anchors: Vec<_> =
        mirror.files.folders.iter().chain([&mirror.here]).map(|it| format!("{it}/.")).collect();
    let root =
        common_folder(mirror.files.names().chain(anchors.iter().map(String::as_str))).to_owned();
    let inside = |name: &str| relative_to(&root, name).unwrap_or_default().to_owned();
    mirror.files.folders.insert(mirror.here.clone());
    let files = std::mem::take(&mut mirror.files).inside(&root);
    let folder = mirror.sandbox.scratch_dir()?;
    files.write_into(&folder)?;
    let here: PathBuf = folder.join(inside(&mirror.here)).components().collect();

    let mut identity = Digest::default();
    identity.files(&files).list(&mirror.launch.tools);
    for word in words {
        match word {
            Word::Tool(path) => mirror.launch.push(path),
            Word::Template(word) => {
                identity.list([word]);
                mirror.launch.push_template(word);
            }
            Word::Pieces(pieces) => {
                let spell = |folder: &Path| -> OsString {
                    let spell = |piece: &Piece| match piece {
                        Piece::Text(text) => text.clone(),
                        Piece::Staged(name) => folder.join(inside(name)).into(),
                    };
                    pieces.iter().map(spell).collect()
                };
                identity.list([spell(Path::new("")).as_encoded_bytes()]);
                mirror.launch.push(spell(&folder));
            }
        }
    }
    for name in &mirror.supplied {
        let place = relative_to(&mirror.here, name);
        mirror.launch.supplied.extend(place.map(|it| (folder.join(inside(name)), it.into())));
    }
    let language = mirror.setup.as_ref().map(|it| it.language);
    let module_path = language.and_then(|it| it.facts().runtime?.module_path_variable);
    if let Some(variable) = module_path.filter(|_| mirror.imports_from_here) {
        mirror.launch.search_first(variable, &here);
    }
    mirror.launch.readable.push(folder.clone());
    let shown =
        |name: &str| as_in_a_trace(relative_to(&inside(&mirror.here), name).unwrap_or(name));
    let sources = files.names().map(shown).collect();
    Ok(Program {
        home: Home { folders: vec![here.clone()], ..Home::default() },
        names: SourceNames { folders: vec![here, folder], sources, ..SourceNames::default() },
        language,
        time_factor: mirror.setup.map_or(1.0, |it| it.time_factor),
        ..Program::new(mirror.launch, identity.finish(), kind)
    })
}

/// A stack trace names the source of a compiled file, without its folder.
fn as_in_a_trace(name: &str) -> String {
    let source = BUILT_IN.iter().map(|language| language.facts()).find_map(|facts| {
        let stem =
            base_name(name).strip_suffix(facts.runtime?.bytecode_extension?)?.strip_suffix('.')?;
        Some(format!("{stem}.{}", facts.extensions.split(' ').next()?))
    });
    source.unwrap_or_else(|| name.to_owned())
}
