//! An author's first assignment.

use super::bundle::Bundle;
use crate::assignment::{bundled_names, unpack_bundled};
use crate::model::{Error, Result, did_you_mean};
use include_dir::{Dir, include_dir};
use std::path::Path;

static STARTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/assignment");

/// Writes the starter, or the bundled assignment of that name. Never overwrites.
pub fn start_assignment(folder: &Path, bundled: Option<&str>) -> Result<()> {
    let mut bundle = Bundle::default();
    let Some(name) = bundled else {
        add(&mut bundle, &STARTER);
        return bundle.write_into(folder);
    };
    let home = unpack_bundled(name)?.ok_or_else(|| {
        let known = bundled_names();
        let advice = did_you_mean(name, known.iter().copied());
        Error::Invalid(format!("`{name}` is no bundled assignment ({}){advice}", known.join(", ")))
    })?;
    bundle.copy("", &home.path().join(name))?;
    bundle.write_into(folder)
}

fn add(bundle: &mut Bundle, folder: &Dir) {
    folder.files().for_each(|file| bundle.write(file.path(), file.contents()));
    folder.dirs().for_each(|inner| add(bundle, inner));
}
