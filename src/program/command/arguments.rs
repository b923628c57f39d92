//! Reads a command's arguments as its interpreter would.

use super::{Piece, SHELLS, Typed, Word};
use crate::model::Error;
use crate::program::{
    files::{extension, is_among, joined},
    gather::{Gathered, name_from_root},
    imports,
    language::Family,
};
use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

const WRAPPERS: &str = "env timeout nice stdbuf time";

impl Typed<'_> {
    pub(super) fn arguments(&mut self, kind: &str, args: &[OsString]) -> Gathered<()> {
        if is_among(WRAPPERS, kind) {
            return self.wrapped(args);
        }
        let runs = args.first().is_some_and(|it| it == "run");
        if kind == "make" || kind == "go" && runs {
            let advice = "give the source file or its folder without `--`, and it is built once";
            let cause = format!("`{kind}` would build the program in every case's time; {advice}");
            return Err(Error::Invalid(cause).into());
        }
        let has = |options: &str| args.iter().any(|it| is_among(options, &it.to_string_lossy()));
        let has_source = args.iter().any(|it| extension(&it.to_string_lossy()) == "java");
        if kind == "java" && !has("-cp -classpath --class-path -jar") && !has_source {
            self.push(Piece::Text("-cp".into()));
            self.class_path(".")?;
        }
        let mut awaits_script = self.family != Family::Other || is_among(SHELLS, kind);
        let mut previous = String::new();
        for arg in args {
            let text = arg.to_string_lossy().into_owned();
            let is_script_option = previous.starts_with('-') && previous.ends_with('c');
            match (kind, previous.as_str()) {
                ("java", "-cp" | "-classpath" | "--class-path") => self.class_path(&text)?,
                ("python", "-m") if awaits_script => {
                    self.python_module(&text)?;
                    self.push(Piece::Text(arg.clone()));
                }
                ("python", "-c") if awaits_script => {
                    let here = self.here.clone();
                    let wanted = imports::wanted_by("", &text, Family::Python, &[&here]);
                    self.imports_from_here = true;
                    self.add_modules(wanted, Family::Python, &here)?;
                    self.push(Piece::Text(arg.clone()));
                }
                _ if is_among(SHELLS, kind) && is_script_option && awaits_script => {
                    let pieces = self.shell_line(&text)?;
                    self.words.push(Word::Pieces(pieces));
                }
                // Ours would be smaller than the heap that it is meant to start as.
                ("java", _) if text.starts_with("-Xmx") && awaits_script => {
                    self.words
                        .retain(|it| !matches!(it, Word::Template(it) if it.starts_with("-Xms")));
                    self.push(Piece::Text(arg.clone()));
                }
                _ => {
                    let takes_value = is_among("-X -W -o -r --require", &previous);
                    let is_script = awaits_script && !text.starts_with('-') && !takes_value;
                    self.argument(arg, is_script, kind)?;
                    awaits_script &= !is_script;
                }
            }
            awaits_script &= !is_among("-m -c", &previous);
            awaits_script &= !(kind == "node" && is_among("-e -p --eval", &text));
            previous = text;
        }
        Ok(())
    }

    /// The words after `env` or `timeout`: its own options, then a whole command.
    fn wrapped(&mut self, args: &[OsString]) -> Gathered<()> {
        let is_option = |arg: &&OsString| {
            let text = arg.to_string_lossy();
            let is_number = text.trim_end_matches(['s', 'm']).parse::<f64>().is_ok();
            text.starts_with('-') || text.contains('=') || is_number
        };
        let (options, command) = args.split_at(args.iter().take_while(is_option).count());
        options.iter().for_each(|it| self.push(Piece::Text(it.clone())));
        self.start(command)
    }

    fn argument(&mut self, arg: &OsStr, is_script: bool, kind: &str) -> Gathered<()> {
        let option =
            arg.to_str().and_then(|it| it.split_once('=')).filter(|it| it.0.starts_with('-'));
        let mut word = PathBuf::from(option.map_or(arg, |it| it.1.as_ref()));
        if is_script && kind == "node" && self.locate(&word).is_none() {
            word.as_mut_os_string().push(".js");
        }
        let path = self.locate(&word);
        if is_script && let Some(path) = &path {
            self.note_program(path);
        } else if is_script && kind != "java" && !Path::new(arg).exists() {
            return Err(Error::in_file(Path::new(arg), "there is no such file").into());
        }
        let is_class = is_script && kind == "java" && path.as_ref().is_some_and(|it| it.is_dir());
        let is_program = |it: &Path| {
            is_script && it.is_file() && self.languages.of_file(&it.to_string_lossy()).is_some()
        };
        let Some(path) = path.filter(|it| !is_class && (is_program(it) || !self.hides(it))) else {
            self.push(Piece::Text(arg.to_owned()));
            return Ok(());
        };
        let name = self.add(&path, is_script && is_among(SHELLS, kind))?;
        if !is_script && path.is_file() && self.is_below(&word, &name) {
            self.supplied.insert(name);
            self.push(Piece::Text(arg.to_owned()));
        } else {
            let prefix = option.map(|it| Piece::Text(format!("{}=", it.0).into()));
            self.words
                .push(Word::Pieces(prefix.into_iter().chain([Piece::Staged(name)]).collect()));
        }
        Ok(())
    }

    fn python_module(&mut self, module: &str) -> Gathered<()> {
        let here = self.here.clone();
        let names = imports::python_module_files(&format!("{module}.__main__"));
        self.imports_from_here = true;
        self.add_modules(
            names.iter().filter_map(|it| joined(&here, it)).collect(),
            Family::Python,
            &here,
        )
    }

    fn class_path(&mut self, list: &str) -> Gathered<()> {
        let mut pieces = Vec::new();
        for item in list.split(':') {
            let (place, ending) = item.strip_suffix('*').map_or((item, ""), |it| (it, "/*"));
            let place = if place.is_empty() { "." } else { place };
            match self.locate(Path::new(place)).filter(|it| it.is_dir() || !self.hides(it)) {
                Some(path) => {
                    if path.is_dir() {
                        self.note_program(&path.join("Main.class"));
                        self.add_folder(&path, &|it| {
                            is_among("class jar properties", &extension(it))
                        })?;
                    } else {
                        self.add(&path, false)?;
                    }
                    pieces
                        .extend([Piece::Staged(name_from_root(&path)), Piece::Text(ending.into())]);
                }
                None => pieces.push(Piece::Text(item.into())),
            }
            pieces.push(Piece::Text(":".into()));
        }
        pieces.pop();
        self.words.push(Word::Pieces(pieces));
        Ok(())
    }
}
