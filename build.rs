//! Gathers the bundled assignments in one folder, which the binary embeds.

#[path = "build/static_link.rs"]
mod static_link;

use std::{env, fs, io, path::Path};

/// Each assignment's name, its folder, and what of that folder belongs to it.
const BUNDLED: &[(&str, &str, &[&str])] = &[
    ("tictactoe-tree", ".", &["casemark.toml", "statement.md", "cases", "examples/class"]),
    ("first-lab", "examples/first-lab", &[""]),
    ("first-functions", "examples/first-functions", &[""]),
    ("four-by-four-referee", "examples/four-by-four-referee", &[""]),
    ("four-by-four-player", "examples/four-by-four-player", &[""]),
];

fn main() -> io::Result<()> {
    let out = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?;
    static_link::request(Path::new(&out))?;
    let staged = Path::new(&out).join("bundled");
    if staged.exists() {
        fs::remove_dir_all(&staged)?;
    }
    fs::create_dir_all(&staged)?;
    for watched in ["casemark.toml", "statement.md", "cases", "examples", "templates"] {
        println!("cargo::rerun-if-changed={watched}");
    }
    for (name, folder, parts) in BUNDLED {
        for part in *parts {
            copy(&Path::new(folder).join(part), &staged.join(name).join(part))?;
        }
    }
    Ok(())
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() && !from.ends_with("__pycache__") {
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            if !name.as_encoded_bytes().starts_with(b".") {
                copy(&from.join(&name), &to.join(&name))?;
            }
        }
    } else if from.is_file() {
        to.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(to, fs::read(from)?)?;
    }
    Ok(())
}
