//! Finds the files and interpreters that a shell's script names.

use super::{Piece, Typed};
use crate::program::{
    files::{extension, is_among, joined},
    gather::{Gathered, looks_like_an_answer, name_from_root, refuse},
    language::JAVA_FLAGS,
    toolchain::kind_of,
};
use std::{collections::BTreeSet, path::Path};

impl Typed<'_> {
    /// The line after `sh -c`. The user typed it, so it may name a file anywhere.
    pub(super) fn shell_line(&mut self, line: &str) -> Gathered<Vec<Piece>> {
        self.shell_script(&self.here.clone(), line)?;
        let mut pieces = Vec::new();
        for part in line.split_inclusive(is_shell_separator) {
            let word = part.trim_end_matches(is_shell_separator);
            let path = self.locate(Path::new(word)).filter(|it| it.is_file() && !self.hides(it));
            match path.filter(|it| !self.is_below(Path::new(word), &name_from_root(it))) {
                Some(path) => {
                    pieces.push(Piece::Staged(self.add(&path, false)?));
                    pieces.push(Piece::Text(part[word.len()..].into()));
                }
                None => pieces.push(Piece::Text(part.into())),
            }
        }
        Ok(pieces)
    }

    /// Stages the files that a script names beneath its own folder or the one it was started in.
    pub(super) fn shell_script(&mut self, folder: &str, script: &str) -> Gathered<()> {
        let quoted = shlex::split(script).unwrap_or_default();
        let plain = script.split(is_shell_separator);
        let words: BTreeSet<_> = plain.chain(quoted.iter().map(String::as_str)).collect();
        if words.len() > 10_000 {
            return refuse("the script has more than 10000 different words");
        }
        let here = self.here.clone();
        for word in words {
            if let Some(tool) = Some(word)
                .filter(|it| is_among(INTERPRETERS, it))
                .and_then(|it| self.tools.find(it))
            {
                self.launch.provide(self.tools, &tool)?;
                self.adopt_language(&kind_of(&tool.real));
                if word == "java" {
                    self.launch.set_env(&[("JDK_JAVA_OPTIONS", JAVA_FLAGS)]);
                    self.add_folder(&Path::new("/").join(&here), &|it| extension(it) == "class")?;
                    let classes = self.files.names().filter(|it| extension(it) == "class");
                    self.supplied.extend(classes.map(str::to_owned));
                }
            }
            // `$DIR/main.py` and `$(dirname "$0")/main.py` mean a file beside the script.
            let word =
                word.split_once('/').filter(|it| it.0.starts_with('$')).map_or(word, |it| it.1);
            for name in
                [folder, &here].map(|base| joined(base, &joined("", word)?)).into_iter().flatten()
            {
                let path = Path::new("/").join(&name);
                let is_private = word.split('/').any(|it| it.starts_with('.') && it != ".")
                    || looks_like_an_answer(&name) && !name.ends_with("/a.out");
                let is_plain = path.is_file() && path.canonicalize().is_ok_and(|it| it == path);
                if is_plain && !is_private && !self.hides(&path) {
                    self.add(&path, extension(&name) == "sh")?;
                }
            }
        }
        self.supplied.extend(self.files.names().map(str::to_owned));
        Ok(())
    }
}

/// Looked up on the user's PATH when a shell script names them.
pub(super) const INTERPRETERS: &str = "python python3 pypy3 node java ruby perl";

fn is_shell_separator(character: char) -> bool {
    character.is_whitespace() || ";|&<>()'\"`=".contains(character)
}
