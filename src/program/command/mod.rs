//! Makes a command work as it was typed, although it runs in a fresh folder and sees only copies.
//!
//! What the words name is staged in one tree that mirrors the real one. A word is then pointed at
//! its copy, or the copy is put where the word already points, in the run's working folder.

mod arguments;
mod shell;

use crate::program::{
    Program,
    files::{
        File, Files, MAX_PRODUCT_BYTES, common_folder, extension, hash_parts, is_among, joined,
        parent, relative_to,
    },
    gather::{self, Gathered, Listing, looks_like_an_answer, name_from_root},
    imports,
    language::{Family, JAVA_FLAGS, Languages, NODE_FLAGS, words},
    launch::{Launch, shebang},
    runnable::{Names, Parts},
    toolchain::{Tool, Tools, is_system, kind_of},
};
use crate::{model::Error, sandbox::Sandbox};
use blake3::Hasher;
use shell::INTERPRETERS;
use std::{
    collections::BTreeSet,
    ffi::OsString,
    path::{Component, Path, PathBuf},
};

const SHELLS: &str = "sh bash dash zsh ksh";

enum Piece {
    Text(OsString),
    /// A staged file or folder, by its name from the root.
    Staged(String),
}

enum Word {
    Pieces(Vec<Piece>),
    Template(String),
    Tool(PathBuf),
}

pub struct Typed<'a> {
    sandbox: &'a Sandbox,
    tools: &'a Tools<'a>,
    languages: &'a Languages,
    is_staff: bool,
    /// The folder where it was typed, by its name from the root, as are all names below.
    here: String,
    /// A hidden folder that the program itself lies in, and whose modules it may thus use.
    own_folder: Option<PathBuf>,
    files: Files,
    words: Vec<Word>,
    /// Also needed in the working folder.
    supplied: BTreeSet<String>,
    imports_from_here: bool,
    family: Family,
    launch: Launch,
}

impl<'a> Typed<'a> {
    pub fn new(
        sandbox: &'a Sandbox,
        tools: &'a Tools,
        languages: &'a Languages,
        is_staff: bool,
    ) -> Self {
        Self {
            sandbox,
            tools,
            languages,
            is_staff,
            here: String::new(),
            own_folder: None,
            files: Files::default(),
            words: Vec::new(),
            supplied: BTreeSet::new(),
            imports_from_here: false,
            family: Family::Other,
            launch: Launch::default(),
        }
    }

    /// A submission that is machine code, a script or a jar. Like any file, it comes alone.
    pub fn executable(mut self, path: &Path) -> Gathered<Program> {
        self.here = parent(&name_from_root(path)).to_owned();
        self.start_file(path, self.is_staff)?;
        self.finish("executable")
    }

    pub fn command(mut self, argv: &[OsString], folder: &Path) -> Gathered<Program> {
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        let folder = folder.canonicalize().map_err(|cause| Error::unreadable(folder, cause))?;
        self.here = name_from_root(&folder);
        self.start(argv)?;
        self.finish("command")
    }

    fn start(&mut self, argv: &[OsString]) -> Gathered<()> {
        let Some((first, args)) = argv.split_first() else {
            return Err(Error::Invalid("the command is empty".into()).into());
        };
        let (name, path) = (first.to_string_lossy(), Path::new("/").join(&self.here).join(first));
        let is_installed = path.canonicalize().is_ok_and(|it| is_system(&it))
            || is_among("python node java", &kind_of(&path))
                && path.parent().is_some_and(|it| it.ends_with("bin") || it.ends_with("shims"));
        let tool = match name.contains('/') {
            false => self.tools.find(&name),
            true => self.tools.find(&path.to_string_lossy()).filter(|_| is_installed),
        };
        let mut kind = String::new();
        if let Some(tool) = tool {
            kind = self.start_tool(&tool)?;
        } else if let Some(real) = path.canonicalize().ok().filter(|it| it.is_file()) {
            self.start_file(&real, true)?;
        } else {
            let place = match (name.contains(' ') && args.is_empty(), name.contains('/')) {
                (true, _) => "there is no such program; type a command without quotes around it",
                (_, true) => "there is no such file",
                _ => "it is not on the PATH",
            };
            return Err(Error::Invalid(format!("cannot run `{name}`: {place}")).into());
        }
        self.arguments(&kind, args)
    }

    fn hides(&self, path: &Path) -> bool {
        let is_own_code = self.own_folder.as_ref().is_some_and(|it| path.starts_with(it))
            && (path.is_dir()
                || gather::is_code(&path.to_string_lossy(), self.languages)
                || path.extension().is_some_and(|it| it == "class"));
        !self.is_staff && !is_own_code && self.sandbox.hides(path)
    }

    fn push(&mut self, piece: Piece) {
        self.words.push(Word::Pieces(vec![piece]));
    }

    fn start_tool(&mut self, tool: &Tool) -> Gathered<String> {
        self.words.push(Word::Tool(self.launch.provide(self.tools, tool)?));
        let kind = kind_of(&tool.real);
        let flags = match kind.as_str() {
            "java" => JAVA_FLAGS,
            "node" => NODE_FLAGS,
            _ => "",
        };
        self.words.extend(words(flags).into_iter().map(Word::Template));
        self.adopt_language(&kind);
        Ok(kind)
    }

    fn adopt_language(&mut self, kind: &str) {
        if let Some(language) = self.languages.named(kind) {
            self.launch.set_env(language.declared.env);
            self.family = language.family();
        }
    }

    fn start_file(&mut self, path: &Path, with_neighbours: bool) -> Gathered<()> {
        let name = name_from_root(path);
        let shown = path.file_name().unwrap_or_default().display();
        let mut file = gather::read(path, MAX_PRODUCT_BYTES)?;
        let interpreter = match shebang(&file) {
            None if file.is_native() => Vec::new(),
            None if extension(&name) == "jar" => words("java -jar"),
            None if extension(&name) == "sh" => words("sh"),
            None => {
                let advice = "to have source code built, give it without `--`";
                return Err(Error::Invalid(format!("cannot run {shown}: it is neither a program for this machine nor a script that starts with #!; {advice}")).into());
            }
            Some(interpreter) => interpreter,
        };
        if let Some((tool, options)) = interpreter.split_first() {
            // A script's author must not choose what is made readable: only its kind.
            let by_name = crate::program::files::base_name(tool);
            let is_trusted = with_neighbours || is_system(Path::new(tool)) && !tool.contains("..");
            let found = Some(tool).filter(|_| is_trusted).and_then(|it| self.tools.find(it));
            let is_known = with_neighbours || is_among(INTERPRETERS, by_name);
            let found = found
                .or_else(|| self.tools.find(by_name).filter(|it| is_known || is_system(&it.real)))
                .or_else(|| self.tools.find("python3").filter(|_| by_name == "python"));
            let missing = || {
                Error::Fault(format!(
                    "{shown} needs `{by_name}`, which is not on the PATH; install it"
                ))
            };
            let kind = self.start_tool(&found.ok_or_else(missing)?)?;
            options.iter().for_each(|it| self.push(Piece::Text(it.into())));
            if file.is_script() && !file.bytes.contains(&0) {
                file.normalize();
            }
            if with_neighbours {
                self.note_program(path);
                self.add_what_it_uses(&name, &file, is_among(SHELLS, &kind))?;
            }
        }
        self.files.by_name.insert(name.clone(), File { executable: true, ..file });
        self.push(Piece::Staged(name));
        Ok(())
    }

    fn note_program(&mut self, path: &Path) {
        self.own_folder = path.parent().filter(|it| self.sandbox.hides(it)).map(Path::to_owned);
    }

    /// The file or folder that a word names, unless every run can see it as it is.
    fn locate(&self, word: &Path) -> Option<PathBuf> {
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
    fn is_below(&self, word: &Path, name: &str) -> bool {
        word.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir))
            && joined(&self.here, &word.to_string_lossy()).is_some_and(|it| it == name)
    }

    fn add(&mut self, path: &Path, is_shell_script: bool) -> Gathered<String> {
        let name = name_from_root(path);
        if path.is_dir() {
            self.add_folder(path, &|it| !looks_like_an_answer(it))?;
        } else if !self.files.has(&name) {
            let mut file = gather::read(path, MAX_PRODUCT_BYTES)?;
            let first = shebang(&file).and_then(|it| it.into_iter().next()).unwrap_or_default();
            let is_shell_script = is_shell_script || is_among(SHELLS, &kind_of(Path::new(&first)));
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

    fn add_folder(&mut self, path: &Path, wanted: &dyn Fn(&str) -> bool) -> Gathered<()> {
        let root = name_from_root(path);
        let files = Listing::of(path, &|it| self.hides(it))?.load(wanted, |_| false)?;
        let by_name = files.by_name.into_iter();
        self.files
            .by_name
            .extend(by_name.filter_map(|(name, file)| Some((joined(&root, &name)?, file))));
        self.files.folders.insert(root);
        Ok(())
    }

    fn add_what_it_uses(&mut self, name: &str, file: &File, is_shell_script: bool) -> Gathered<()> {
        if is_shell_script {
            return self.shell_script(parent(name), &file.as_text());
        }
        let family = match self.languages.of_file(name) {
            Some(language) => language.family(),
            None if file.is_script() => self.family,
            None => return Ok(()),
        };
        if !matches!(family, Family::Python | Family::JavaScript) {
            return Ok(());
        }
        let wanted = imports::wanted_by(name, &file.as_text(), family, &[]);
        self.add_modules(wanted, family, parent(name))
    }

    fn add_modules(&mut self, names: Vec<String>, family: Family, root: &str) -> Gathered<()> {
        let mut files = std::mem::take(&mut self.files);
        let added =
            gather::add_with_imports(&mut files, names, family, &[root], &|it| self.hides(it));
        self.files = files;
        added
    }

    fn finish(mut self, language: &str) -> Gathered<Program> {
        let anchors: Vec<_> =
            self.files.folders.iter().chain([&self.here]).map(|it| format!("{it}/.")).collect();
        let root =
            common_folder(self.files.names().chain(anchors.iter().map(String::as_str))).to_owned();
        let inside = |name: &str| relative_to(&root, name).unwrap_or_default().to_owned();
        self.files.folders.insert(self.here.clone());
        let files = std::mem::take(&mut self.files).inside(&root);
        let folder = self.sandbox.scratch_dir()?;
        files.write_into(&folder)?;
        let here: PathBuf = folder.join(inside(&self.here)).components().collect();

        let mut hasher = Hasher::new();
        files.hash_into(&mut hasher);
        hash_parts(&mut hasher, &self.launch.tools);
        for word in &self.words {
            match word {
                Word::Tool(path) => self.launch.push(path),
                Word::Template(word) => {
                    hash_parts(&mut hasher, [word]);
                    self.launch.push_template(word);
                }
                Word::Pieces(pieces) => {
                    let spell = |folder: &Path| -> OsString {
                        let spell = |piece: &Piece| match piece {
                            Piece::Text(text) => text.clone(),
                            Piece::Staged(name) => folder.join(inside(name)).into(),
                        };
                        pieces.iter().map(spell).collect()
                    };
                    hash_parts(&mut hasher, [spell(Path::new("")).as_encoded_bytes()]);
                    self.launch.push(spell(&folder));
                }
            }
        }
        for name in &self.supplied {
            let place = relative_to(&self.here, name);
            self.launch.supplied.extend(place.map(|it| (folder.join(inside(name)), it.into())));
        }
        if self.imports_from_here {
            self.launch.search_first("PYTHONPATH", &here);
        }
        self.launch.readable.push(folder.clone());
        let shown = |name: &str| {
            let name = relative_to(&inside(&self.here), name).unwrap_or(name);
            // A stack trace names the source of a class.
            name.strip_suffix(".class").map_or(name.to_owned(), |class| {
                format!("{}.java", crate::program::files::base_name(class))
            })
        };
        let sources = files.names().map(shown).collect();
        let names = Names { folders: vec![here, folder], sources, ..Names::default() };
        let known = self
            .languages
            .iter()
            .find(|it| it.family() == self.family && it.family() != Family::Other);
        let parts = Parts {
            names,
            family: self.family,
            time_factor: known.map_or(1.0, |it| it.time_factor),
            ..Parts::new(self.launch, hasher.finalize(), language)
        };
        Ok(parts.into())
    }
}
