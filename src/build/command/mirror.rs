//! Copies of the files that a typed command names, and of all that those need in turn.
//!
//! Names here start at the file system's root.

use crate::build::{
    launch::Launch,
    toolchain::{Tool, Tools, is_called, is_system},
};
use crate::files::{File, Files, extension, joined, parent};
use crate::language::{
    BUILT_IN, Language, LanguageSetup, Languages, is_interpreter, language_of_program, wanted_by,
};
use crate::model::Result;
use crate::project::{
    Listing, MAX_EXECUTABLE_BYTES, Resolved, Role, add_with_imports, looks_like_an_answer,
    name_from_root, no_program, read,
};
use crate::sandbox::Sandbox;
use std::{
    collections::BTreeSet,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

pub const SHELLS: &str = "sh bash dash zsh ksh";

pub struct Mirror<'a> {
    pub sandbox: &'a Sandbox,
    pub tools: &'a Tools<'a>,
    pub languages: &'a Languages,
    pub role: Role,
    /// The folder where the command was typed.
    pub here: String,
    /// A hidden folder that the program itself lies in, and whose modules it may thus use.
    own_folder: Option<PathBuf>,
    pub files: Files,
    /// Also needed in the working folder.
    pub supplied: BTreeSet<String>,
    /// The runtime must look for modules in the copy of `here`.
    pub imports_from_here: bool,
    /// The language of the last runtime that the command starts.
    pub setup: Option<Arc<LanguageSetup>>,
    pub launch: Launch,
}

impl<'a> Mirror<'a> {
    pub fn new(
        sandbox: &'a Sandbox,
        tools: &'a Tools,
        languages: &'a Languages,
        role: Role,
    ) -> Self {
        Self {
            sandbox,
            tools,
            languages,
            role,
            here: String::new(),
            own_folder: None,
            files: Files::default(),
            supplied: BTreeSet::new(),
            imports_from_here: false,
            setup: None,
            launch: Launch::default(),
        }
    }

    /// Makes the tool usable, and takes on the language that it belongs to. Says where it is.
    pub fn provide(&mut self, tool: &Tool) -> Result<PathBuf> {
        if let Some(language) = language_of_program(&tool.real) {
            self.launch.set_env(language.facts().env);
            self.setup = self.languages.named(language.facts().name).cloned();
        }
        self.launch.provide(self.tools, tool)
    }

    /// We do not read a script's command lines, so its runtime gets our flags by a variable, and
    /// all the compiled files that it might start.
    fn provide_in_script(&mut self, tool: &Tool) -> Resolved<()> {
        self.provide(tool)?;
        let runtime = language_of_program(&tool.real).and_then(|it| it.facts().runtime);
        if let Some((variable, (_, flags))) = runtime.and_then(|it| it.flags_variable.zip(it.flags))
        {
            self.launch.set_env(&[(variable, flags)]);
        }
        match runtime.and_then(|it| it.bytecode_extension) {
            Some(wanted) => {
                self.add_folder(&Path::new("/").join(&self.here), &|it| extension(it) == wanted)
            }
            None => Ok(()),
        }
    }

    pub fn hides(&self, path: &Path) -> bool {
        let is_own_code = self.own_folder.as_ref().is_some_and(|it| path.starts_with(it))
            && (path.is_dir()
                || self.languages.is_code(&path.to_string_lossy())
                || is_bytecode(path));
        self.role != Role::Staff && !is_own_code && self.sandbox.hides(path)
    }

    pub fn note_program(&mut self, path: &Path) {
        self.note_program_folder(path.parent().unwrap_or(path));
    }

    pub fn note_program_folder(&mut self, folder: &Path) {
        self.own_folder = self.sandbox.hides(folder).then(|| folder.to_owned());
    }

    /// The file or folder that a word names, unless every run can see it as it is.
    pub fn locate(&self, word: &Path) -> Option<PathBuf> {
        let path = Path::new("/").join(&self.here).join(word).canonicalize().ok()?;
        let is_special = ["/dev", "/proc", "/sys", "/etc"].iter().any(|it| word.starts_with(it));
        // As an argument, `/` or `..` more likely means something else than a folder to copy.
        let is_above =
            Path::new("/").join(&self.here).parent().is_some_and(|it| it.starts_with(&path));
        let is_visible =
            is_special || word.is_absolute() && is_system(&path) && !path.starts_with("/usr/src");
        let is_plain = path.is_file() || path.is_dir() && !is_above;
        (is_plain && !is_visible && !word.as_os_str().is_empty()).then_some(path)
    }

    /// Whether the word would find `name` in a working folder that mirrors this one.
    pub fn is_below(&self, word: &Path, name: &str) -> bool {
        word.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir))
            && joined(&self.here, &word.to_string_lossy()).is_some_and(|it| it == name)
    }

    pub fn add(&mut self, path: &Path, is_shell_script: bool) -> Resolved<String> {
        let name = name_from_root(path);
        if path.is_dir() {
            self.add_folder(path, &|it| !looks_like_an_answer(it))?;
        } else if !self.files.has(&name) {
            let mut file = read(path, MAX_EXECUTABLE_BYTES)?;
            let first = file.shebang().and_then(|it| it.into_iter().next()).unwrap_or_default();
            let is_shell_script = is_shell_script || is_called(Path::new(&first), SHELLS);
            if is_shell_script || self.languages.of_file(&name).is_some() {
                file.normalize();
            }
            // Noted first, so that a script which names itself ends the search.
            self.files.by_name.insert(name.clone(), File::default());
            self.add_what_it_uses(&name, &file, is_shell_script)?;
            self.files.by_name.insert(name.clone(), file);
        }
        Ok(name)
    }

    pub fn add_folder(&mut self, path: &Path, wanted: &dyn Fn(&str) -> bool) -> Resolved<()> {
        let root = name_from_root(path);
        let files = Listing::of(path, &|it| self.hides(it))?.load(wanted, |_| false)?;
        let by_name = files.by_name.into_iter();
        self.files
            .by_name
            .extend(by_name.filter_map(|(name, file)| Some((joined(&root, &name)?, file))));
        self.files.folders.insert(root);
        Ok(())
    }

    pub fn add_what_it_uses(
        &mut self,
        name: &str,
        file: &File,
        is_shell_script: bool,
    ) -> Resolved<()> {
        if is_shell_script {
            return self.shell_script(parent(name), &file.as_text());
        }
        let setup =
            self.languages.of_file(name).or(self.setup.as_ref().filter(|_| file.is_script()));
        match setup.map(|it| it.language).filter(|it| it.facts().is_interpreted) {
            Some(language) => self.add_modules(
                wanted_by(language, name, &file.as_text(), &[]),
                language,
                parent(name),
            ),
            None => Ok(()),
        }
    }

    pub fn add_modules(
        &mut self,
        names: Vec<String>,
        language: &dyn Language,
        root: &str,
    ) -> Resolved<()> {
        let mut files = std::mem::take(&mut self.files);
        let added = add_with_imports(&mut files, names, language, root, &|it| self.hides(it));
        self.files = files;
        added
    }

    /// Stages the files that a script names beneath its own folder or the one it was started in.
    pub fn shell_script(&mut self, folder: &str, script: &str) -> Resolved<()> {
        let quoted = shlex::split(script).unwrap_or_default();
        let plain = script.split(is_shell_separator);
        let words: BTreeSet<_> = plain.chain(quoted.iter().map(String::as_str)).collect();
        if words.len() > 10_000 {
            return no_program("the script has more than 10000 different words");
        }
        let here = self.here.clone();
        for word in words {
            let is_tool = !word.contains('/') && is_interpreter(Path::new(word));
            if let Some(tool) = is_tool.then(|| self.tools.find(word)).flatten() {
                self.provide_in_script(&tool)?;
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

fn is_bytecode(path: &Path) -> bool {
    let mut extensions = BUILT_IN.iter().filter_map(|it| it.facts().runtime?.bytecode_extension);
    extensions.any(|wanted| path.extension().is_some_and(|it| it == wanted))
}

pub fn is_shell_separator(character: char) -> bool {
    character.is_whitespace() || ";|&<>()'\"`=".contains(character)
}
