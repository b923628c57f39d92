//! Reads a typed command word by word, as its program would.

use super::{
    mirror::{Mirror, SHELLS, is_shell_separator},
    words::{self, Piece, Word},
};
use crate::build::{
    program::Program,
    toolchain::{Tool, Tools, is_called, is_system},
};
use crate::files::{File, base_name, extension, is_among, joined, parent};
use crate::language::{
    Argument, Language, Languages, is_interpreter, language_of_program, starter_of, words as split,
};
use crate::model::Error;
use crate::project::{MAX_EXECUTABLE_BYTES, Resolved, Role, name_from_root, read};
use crate::sandbox::Sandbox;
use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

/// These take options of their own, and then a whole command.
const WRAPPERS: &str = "env timeout nice stdbuf time";

pub struct TypedCommand<'a> {
    mirror: Mirror<'a>,
    words: Vec<Word>,
}

impl<'a> TypedCommand<'a> {
    pub fn new(
        sandbox: &'a Sandbox,
        tools: &'a Tools,
        languages: &'a Languages,
        role: Role,
    ) -> Self {
        Self { mirror: Mirror::new(sandbox, tools, languages, role), words: Vec::new() }
    }

    /// A submission that is machine code, a script or a jar. Like any file, it comes alone.
    pub fn executable(mut self, path: &Path) -> Resolved<Program> {
        self.mirror.here = parent(&name_from_root(path)).to_owned();
        self.start_file(path, self.mirror.role == Role::Staff)?;
        Ok(words::install(self.mirror, &self.words, "executable")?)
    }

    pub fn command(mut self, argv: &[OsString], folder: &Path) -> Resolved<Program> {
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        let folder = folder.canonicalize().map_err(|cause| Error::unreadable(folder, cause))?;
        self.mirror.here = name_from_root(&folder);
        self.start(argv)?;
        Ok(words::install(self.mirror, &self.words, "command")?)
    }

    fn push_text(&mut self, text: impl Into<OsString>) {
        self.words.push(Word::Pieces(vec![Piece::Text(text.into())]));
    }

    fn start(&mut self, argv: &[OsString]) -> Resolved<()> {
        let Some((first, args)) = argv.split_first() else {
            return Err(Error::Invalid("the command is empty".into()).into());
        };
        let (name, path) =
            (first.to_string_lossy(), Path::new("/").join(&self.mirror.here).join(first));
        let is_installed = path.canonicalize().is_ok_and(|it| is_system(&it))
            || language_of_program(&path).is_some_and(|it| it.facts().runtime.is_some())
                && path.parent().is_some_and(|it| is_called(it, "bin shims"));
        let tool = match name.contains('/') {
            false => self.mirror.tools.find(&name),
            true => self.mirror.tools.find(&path.to_string_lossy()).filter(|_| is_installed),
        };
        if let Some(tool) = tool {
            return self.start_tool(&tool, args);
        }
        let Some(real) = path.canonicalize().ok().filter(|it| it.is_file()) else {
            let place = match (name.contains(' ') && args.is_empty(), name.contains('/')) {
                (true, _) => "there is no such program; type a command without quotes around it",
                (_, true) => "there is no such file",
                _ => "it is not on the PATH",
            };
            return Err(Error::Invalid(format!("cannot run `{name}`: {place}")).into());
        };
        self.start_file(&real, true)?;
        args.iter().try_for_each(|arg| self.other_argument(arg))
    }

    /// Adds a tool with its runtime's usual flags. Returns the arguments to put before `args`.
    fn push_tool(&mut self, tool: &Tool, args: &[String]) -> Resolved<Vec<String>> {
        self.words.push(Word::Tool(self.mirror.provide(tool)?));
        let Some(language) = language_of_program(&tool.real) else { return Ok(Vec::new()) };
        let mut flags = split(language.facts().runtime_flags().map_or("", |it| it.1));
        let first_args = language.complete_command(args, &mut flags);
        self.words.extend(flags.into_iter().map(Word::Template));
        Ok(first_args)
    }

    fn start_tool(&mut self, tool: &Tool, args: &[OsString]) -> Resolved<()> {
        let typed: Vec<String> = args.iter().map(|it| it.to_string_lossy().into_owned()).collect();
        let first_args = self.push_tool(tool, &typed)?;
        match language_of_program(&tool.real) {
            Some(language) if language.command_builds(&typed) => {
                let name = tool.real.file_name().unwrap_or_default().display();
                let advice =
                    "give the source file or its folder without `--`, and it is built once";
                let cause =
                    format!("`{name}` would build the program in every case's time; {advice}");
                Err(Error::Invalid(cause).into())
            }
            Some(language) if language.facts().runtime.is_some() => {
                let args = first_args.into_iter().map(OsString::from).chain(args.iter().cloned());
                self.runtime_arguments(language, &args.collect::<Vec<_>>())
            }
            _ if is_called(&tool.real, WRAPPERS) => self.wrapper_arguments(args),
            _ if is_called(&tool.real, SHELLS) => self.shell_arguments(args),
            _ => args.iter().try_for_each(|arg| self.other_argument(arg)),
        }
    }

    fn start_file(&mut self, path: &Path, with_neighbours: bool) -> Resolved<()> {
        let name = name_from_root(path);
        let shown = path.file_name().unwrap_or_default().display();
        let mut file = read(path, MAX_EXECUTABLE_BYTES)?;
        let interpreter = match file.shebang() {
            Some(interpreter) => interpreter,
            None if file.is_native() => Vec::new(),
            None if let Some(command) = starter_of(&name) => split(command),
            None => {
                let cause =
                    "it is neither a program for this machine nor a script that starts with #!";
                let advice = "to have source code built, give it without `--`";
                return Err(Error::Invalid(format!("cannot run {shown}: {cause}; {advice}")).into());
            }
        };
        if let Some((asked, options)) = interpreter.split_first() {
            let tool = self.interpreter(asked, with_neighbours).ok_or_else(|| {
                let tool = base_name(asked);
                Error::Fault(format!(
                    "{shown} needs `{tool}`, which is not on the PATH; install it"
                ))
            })?;
            self.push_tool(&tool, &[])?;
            options.iter().for_each(|it| self.push_text(it));
            if file.is_script() && !file.bytes.contains(&0) {
                file.normalize();
            }
            if with_neighbours {
                self.mirror.note_program(path);
                self.mirror.add_what_it_uses(&name, &file, is_called(&tool.real, SHELLS))?;
            }
        }
        self.mirror.files.by_name.insert(name.clone(), File { executable: true, ..file });
        self.words.push(Word::Pieces(vec![Piece::Staged(name)]));
        Ok(())
    }

    /// A script's author must not choose what is made readable: only its kind.
    fn interpreter(&self, asked: &str, is_trusted: bool) -> Option<Tool> {
        let (tools, by_name) = (self.mirror.tools, base_name(asked));
        let is_safe = is_trusted || is_system(Path::new(asked)) && !asked.contains("..");
        let is_known = is_trusted || is_interpreter(Path::new(by_name));
        let as_asked = is_safe.then(|| tools.find(asked)).flatten();
        as_asked.or_else(|| tools.find(by_name).filter(|it| is_known || is_system(&it.real)))
    }

    fn wrapper_arguments(&mut self, args: &[OsString]) -> Resolved<()> {
        let is_option = |arg: &&OsString| {
            let text = arg.to_string_lossy();
            let is_number = text.trim_end_matches(['s', 'm']).parse::<f64>().is_ok();
            text.starts_with('-') || text.contains('=') || is_number
        };
        let (options, command) = args.split_at(args.iter().take_while(is_option).count());
        options.iter().for_each(|it| self.push_text(it));
        self.start(command)
    }

    fn shell_arguments(&mut self, args: &[OsString]) -> Resolved<()> {
        let mut previous = String::new();
        let mut rest = args.iter();
        for arg in rest.by_ref() {
            let text = arg.to_string_lossy().into_owned();
            if previous.starts_with('-') && previous.ends_with('c') {
                self.shell_line(&text)?;
                break;
            } else if !text.starts_with('-') && previous != "-o" {
                self.script(arg, "", true)?;
                break;
            }
            self.other_argument(arg)?;
            previous = text;
        }
        rest.try_for_each(|arg| self.other_argument(arg))
    }

    fn runtime_arguments(&mut self, language: &dyn Language, args: &[OsString]) -> Resolved<()> {
        let implied = language.facts().runtime.map_or("", |it| it.implied_extensions);
        let mut previous = String::new();
        let mut rest = args.iter();
        for arg in rest.by_ref() {
            let text = arg.to_string_lossy().into_owned();
            let argument = language.argument(&previous, &text);
            match &argument {
                Argument::Option => self.other_argument(arg)?,
                Argument::CodePath(extensions) => self.code_path(&text, extensions)?,
                Argument::Name
                    if !self.mirror.locate(arg.as_ref()).is_some_and(|it| it.is_file()) =>
                {
                    self.push_text(arg);
                }
                Argument::Name | Argument::Script => self.script(arg, implied, false)?,
                Argument::Inline(files) => {
                    let here = self.mirror.here.clone();
                    let files = files.iter().filter_map(|it| joined(&here, it)).collect();
                    self.mirror.imports_from_here = true;
                    self.mirror.add_modules(files, language, &here)?;
                    self.push_text(arg);
                }
            }
            if !matches!(argument, Argument::Option | Argument::CodePath(_)) {
                break;
            }
            previous = text;
        }
        rest.try_for_each(|arg| self.other_argument(arg))
    }

    /// The file that holds the program. It may be typed without one of the `implied` extensions.
    fn script(&mut self, arg: &OsStr, implied: &str, is_for_a_shell: bool) -> Resolved<()> {
        let longer = implied.split_whitespace().map(|it| Path::new(arg).with_added_extension(it));
        let found =
            [PathBuf::from(arg)].into_iter().chain(longer).find_map(|it| self.mirror.locate(&it));
        let Some(path) = found else {
            if !Path::new(arg).exists() {
                return Err(Error::in_file(Path::new(arg), "there is no such file").into());
            }
            self.push_text(arg);
            return Ok(());
        };
        self.mirror.note_program(&path);
        let is_source =
            path.is_file() && self.mirror.languages.of_file(&path.to_string_lossy()).is_some();
        if is_source || !self.mirror.hides(&path) {
            self.words
                .push(Word::Pieces(vec![Piece::Staged(self.mirror.add(&path, is_for_a_shell)?)]));
        } else {
            self.push_text(arg);
        }
        Ok(())
    }

    /// A word that may name a file, also as an option's value.
    fn other_argument(&mut self, arg: &OsStr) -> Resolved<()> {
        let option =
            arg.to_str().and_then(|it| it.split_once('=')).filter(|it| it.0.starts_with('-'));
        let word = Path::new(option.map_or(arg, |it| it.1.as_ref()));
        let Some(path) = self.mirror.locate(word).filter(|it| !self.mirror.hides(it)) else {
            self.push_text(arg);
            return Ok(());
        };
        let name = self.mirror.add(&path, false)?;
        if path.is_file() && self.mirror.is_below(word, &name) {
            self.mirror.supplied.insert(name);
            self.push_text(arg);
        } else {
            let prefix = option.map(|it| Piece::Text(format!("{}=", it.0).into()));
            self.words
                .push(Word::Pieces(prefix.into_iter().chain([Piece::Staged(name)]).collect()));
        }
        Ok(())
    }

    fn code_path(&mut self, list: &str, extensions: &str) -> Resolved<()> {
        let mut pieces = Vec::new();
        for item in list.split(':') {
            let (place, ending) = item.strip_suffix('*').map_or((item, ""), |it| (it, "/*"));
            let place = if place.is_empty() { "." } else { place };
            match self
                .mirror
                .locate(Path::new(place))
                .filter(|it| it.is_dir() || !self.mirror.hides(it))
            {
                Some(path) => {
                    if path.is_dir() {
                        self.mirror.note_program_folder(&path);
                        self.mirror
                            .add_folder(&path, &|it| is_among(extensions, &extension(it)))?;
                    } else {
                        self.mirror.add(&path, false)?;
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

    /// The line after `sh -c`. The user typed it, so it may name a file anywhere.
    fn shell_line(&mut self, line: &str) -> Resolved<()> {
        self.mirror.shell_script(&self.mirror.here.clone(), line)?;
        let mut pieces = Vec::new();
        for part in line.split_inclusive(is_shell_separator) {
            let word = part.trim_end_matches(is_shell_separator);
            let path = self
                .mirror
                .locate(Path::new(word))
                .filter(|it| it.is_file() && !self.mirror.hides(it));
            match path.filter(|it| !self.mirror.is_below(Path::new(word), &name_from_root(it))) {
                Some(path) => {
                    pieces.push(Piece::Staged(self.mirror.add(&path, false)?));
                    pieces.push(Piece::Text(part[word.len()..].into()));
                }
                None => pieces.push(Piece::Text(part.into())),
            }
        }
        self.words.push(Word::Pieces(pieces));
        Ok(())
    }
}
