//! Looks at what a path holds: source code, an executable, an archive, a project.

use super::{
    arrange::Arranger,
    bundles::{add_libraries, has_entry_point, read_libraries},
    error::{ResolveError, Resolved, no_program},
    listing::{self, Listing, MAX_EXECUTABLE_BYTES},
    neighbours::{with_neighbours, with_own_modules},
    overlay::Overlay,
    part::{Part, Place},
    shape::{Form, Project, Purpose, Role, SourceProject},
    source::Source,
};
use crate::archive::{self, Rules, UnpackError};
use crate::files::{File, Files, base_name, extension, is_among};
use crate::language::{
    Bundle, Code, FileKind, LanguageSettings, LanguageSetup, Languages, bundle_of, is_ignored,
    is_litter, starter_of,
};
use crate::model::{Error, Guess, GuessKind, Result};
use crate::sandbox::{Sandbox, remove_tree};
use std::{
    cell::Cell,
    collections::{BTreeSet, HashSet},
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

/// From this size, equal files of several projects share their memory.
const LEAST_SHARED_BYTES: usize = 16 << 10;

pub struct Resolver<'a> {
    sandbox: &'a Sandbox,
    pub languages: Languages,
    overlays: Vec<Overlay>,
    overlay_folders: Vec<PathBuf>,
    pub libraries: Files,
    keeps_all_files: bool,
    /// A whole class is held at once, and everyone may have handed in the same large word list.
    large_files: Mutex<HashSet<Arc<[u8]>>>,
}

impl<'a> Resolver<'a> {
    pub fn new(sandbox: &'a Sandbox, settings: &LanguageSettings) -> Result<Self> {
        let languages = Languages::new(settings)?;
        let (mut overlays, mut overlay_folders) = (Vec::new(), Vec::new());
        for (language, folder) in &settings.overlays {
            let real = folder.canonicalize().map_err(|cause| Error::unreadable(folder, cause))?;
            let listing = Listing::following_links(&real);
            let files = listing.and_then(|it| it.load(|_| true, |name| languages.is_code(name)));
            let files = files.map_err(|error| error.about(folder))?;
            overlays.push(Overlay { language: language.clone(), files });
            overlay_folders.push(real);
        }
        let (libraries, large_files) = (read_libraries(&settings.libraries)?, Mutex::default());
        let keeps_all_files = settings.keeps_all_files;
        Ok(Self {
            sandbox,
            languages,
            overlays,
            overlay_folders,
            libraries,
            keeps_all_files,
            large_files,
        })
    }

    pub fn has_overlays(&self) -> bool {
        !self.overlays.is_empty()
    }

    /// With the assignment's overlays laid over it, less the drivers of other parts.
    pub fn resolve(&self, source: &Source, role: Role, part: Option<Part>) -> Resolved<Project> {
        let mut overlays = self.overlays.clone();
        for Overlay { files, .. } in &mut overlays {
            let is_driver = |name: &str, file: &File| {
                let setup = self.languages.of_file(name);
                setup.is_some_and(|it| it.language.outline(name, &file.as_text()).starts)
            };
            files.by_name.retain(|name, file| {
                !(part.is_some_and(|it| it.is_foreign(name)) && is_driver(name, file))
            });
        }
        self.resolve_with(source, role, &overlays, part, Purpose::Program)
    }

    /// For calls and unit tests, in the `language` that they are written in, if that is known.
    pub fn resolve_library(
        &self,
        source: &Source,
        role: Role,
        part: Option<Part>,
        language: Option<&str>,
    ) -> Resolved<Project> {
        let purpose = Purpose::Library(language);
        let project = self.resolve_with(source, role, &self.overlays, part, purpose)?;
        match project.source().filter(|it| it.setup.is_built_in()) {
            Some(_) => Ok(project),
            None => no_program("its functions are called, so name its source file or its folder"),
        }
    }

    /// For a staff program, which may well be whole without the overlays.
    pub fn resolve_bare(&self, source: &Source, part: Option<Part>) -> Resolved<Project> {
        self.resolve_with(source, Role::Staff, &[], part, Purpose::Program)
    }

    /// An empty file under the overlays, for each kind of source that they have.
    pub fn empty_submissions(&self) -> Result<Vec<Project>> {
        let names = self.overlays.iter().flat_map(|overlay| overlay.files.names());
        let kinds: BTreeSet<_> =
            names.filter(|it| self.languages.of_file(it).is_some()).map(extension).collect();
        let mut projects = Vec::new();
        for kind in kinds {
            let path = self.sandbox.scratch_dir()?.join(format!("nothing.{kind}"));
            fs::write(&path, "").map_err(|cause| Error::unwritable(&path, cause))?;
            projects.extend(self.resolve(&Source::Path(path), Role::Staff, None).ok());
        }
        Ok(projects)
    }

    /// An empty file in the language of the file `like`, whose functions are to be called.
    pub fn empty_library(&self, like: &str) -> Result<Project> {
        let path =
            self.sandbox.scratch_dir()?.join(format!("casemark_nothing.{}", extension(like)));
        fs::write(&path, "").map_err(|cause| Error::unwritable(&path, cause))?;
        let source = Source::Path(path.clone());
        self.resolve_library(&source, Role::Staff, None, None).map_err(|error| error.about(&path))
    }

    fn resolve_with(
        &self,
        source: &Source,
        role: Role,
        overlays: &[Overlay],
        part: Option<Part>,
        purpose: Purpose,
    ) -> Resolved<Project> {
        let (languages, is_staff) = (&self.languages, role == Role::Staff);
        let arranger = Arranger { languages, overlays, is_staff, part, purpose };
        let mut form = match source.clone() {
            Source::Builtin(builtin) => Form::Builtin(builtin),
            Source::Command { argv, folder } => Form::Command { argv, folder },
            Source::Path(path) => self.at_path(&path, &arranger)?,
        };
        if let Form::Source(source) = &mut form {
            self.share_large_files(&mut source.code.files);
            self.share_large_files(&mut source.submitted);
            add_libraries(&self.libraries, source);
        }
        Ok(Project { role, form })
    }

    fn at_path(&self, path: &Path, arranger: &Arranger) -> Resolved<Form> {
        let real = path.canonicalize().map_err(|cause| Error::unreadable(path, cause))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let alone = |files: Files, entry: &str| {
            let submitted = if self.keeps_all_files { files.clone() } else { Files::default() };
            let (setup, code) = arranger.arrange(files, Some(entry))?;
            let taken_alone = Some(path.to_owned());
            Ok(Form::Source(Box::new(SourceProject { setup, code, taken_alone, submitted })))
        };
        if real.is_dir() {
            return self.in_folder(&real, arranger);
        } else if !real.is_file() {
            return no_program(format!("{name} is neither a file nor a folder"));
        } else if let Some(part) = arranger.part.filter(|_| !archive::is_archive(path)) {
            return self.file_as_part(path, part, &Arranger { part: None, ..*arranger });
        } else if let Some(setup) = self.languages.of_file(&name) {
            if arranger.is_staff {
                let path = std::path::absolute(path).unwrap_or(real);
                let (files, entry) = with_neighbours(&path, setup.language)?;
                return alone(files, &entry);
            }
            return alone(
                with_own_modules(&real, &name, setup.language, &self.languages, self.sandbox)?,
                &name,
            );
        } else if FileKind::of(&name) == FileKind::Header
            && (!arranger.overlays.is_empty() || arranger.purpose != Purpose::Program)
        {
            return alone(Files::single(&name, listing::read_source(&real)?), &name);
        } else if let Some(proper) = self.behind_txt(&name) {
            let files = Files::single(proper, listing::read_source(&real)?);
            let (setup, mut code) = arranger.arrange(files, Some(proper))?;
            let text = format!("{name} was taken for {proper}.");
            code.guesses.insert(0, Guess::new(GuessKind::Renamed, [&*name], text));
            return Ok(source_form(setup, code, Files::default()));
        } else if archive::is_archive(path) {
            return self.in_archive(&real, arranger);
        } else if let Some(bundle) = bundle_of(&name)
            && !(self.takes_executables(arranger) && has_entry_point(&real, bundle))
        {
            return self.source_in_bundle(&real, bundle, arranger);
        }
        let file = listing::read(&real, MAX_EXECUTABLE_BYTES)?;
        if self.takes_executables(arranger) && is_executable(&name, &file) {
            return Ok(Form::Executable(real));
        }
        let takes = self.languages.allowed_names();
        no_program(format!(
            "{name} is not a program that can be graded; hand in source code in one of: {takes}"
        ))
    }

    fn file_as_part(&self, path: &Path, part: Part, arranger: &Arranger) -> Resolved<Form> {
        let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let whole = whole.to_string_lossy();
        let name = self.behind_txt(&whole).unwrap_or(&whole);
        let is_meant = part.matches(name) || arranger.is_staff && part.is_only_one();
        let guess = (!is_meant).then(|| part.guess_for(base_name(name))).transpose()?;
        let mut form = self.at_path(path, arranger)?;
        if let Form::Source(source) = &mut form {
            source.code.guesses.extend(guess);
        }
        Ok(form)
    }

    /// Notepad saves `sum.c` as `sum.c.txt`.
    fn behind_txt<'n>(&self, name: &'n str) -> Option<&'n str> {
        let (proper, ending) = name.rsplit_once('.')?;
        (ending.eq_ignore_ascii_case("txt") && self.languages.of_file(proper).is_some())
            .then_some(proper)
    }

    /// A list of languages would mean nothing if any executable got past it.
    fn takes_executables(&self, arranger: &Arranger) -> bool {
        let takes_any = self.languages.iter().all(|it| it.allowed) && self.overlays.is_empty();
        arranger.purpose == Purpose::Program && (arranger.is_staff || takes_any)
    }

    fn in_archive(&self, path: &Path, arranger: &Arranger) -> Resolved<Form> {
        let folder = self.sandbox.scratch_dir()?;
        let name = path.file_name().unwrap_or_default().display();
        match archive::unpack_submission(path, &folder) {
            Ok(notes) => self.in_unpacked(&folder, notes, arranger),
            Err(UnpackError::Unusable(cause)) => no_program(format!("{name} {cause}")),
            Err(UnpackError::Fault(error)) => Err(error.into()),
        }
    }

    /// For a jar that cannot or may not be run as it is.
    fn source_in_bundle(&self, path: &Path, bundle: Bundle, arranger: &Arranger) -> Resolved<Form> {
        let folder = self.sandbox.scratch_dir()?;
        let name = path.file_name().unwrap_or_default().display();
        let listing = match archive::unpack(path, &folder, Rules::SUBMISSION) {
            Ok(()) => Listing::of(&folder, &|_| false)?,
            Err(UnpackError::Unusable(cause)) => return no_program(format!("{name} {cause}")),
            Err(UnpackError::Fault(error)) => return Err(error.into()),
        };
        let found = match listing.files.iter().any(|it| self.languages.is_code(&it.name)) {
            true => self.among(&folder, &listing, arranger),
            false if self.takes_executables(arranger) => no_program(format!(
                "{name} holds no source file and names no {}; export it with its sources",
                bundle.entry_key
            )),
            false => no_program(format!("{name} holds no source file; export it with its sources")),
        };
        remove_tree(&folder).ok();
        found
    }

    /// `notes` say what could not be unpacked.
    fn in_unpacked(
        &self,
        folder: &Path,
        notes: Vec<String>,
        arranger: &Arranger,
    ) -> Resolved<Form> {
        let found = Listing::of(folder, &|_| false);
        let mut found = found.and_then(|listing| self.among(folder, &listing, arranger));
        match &mut found {
            // It runs from where it lies.
            Ok(Form::Executable(_)) => return found,
            Ok(Form::Source(source)) => {
                source.code.guesses.extend(notes.iter().map(archive::left_out_guess))
            }
            Err(ResolveError::NoProgram(_, reason)) => {
                reason.extend(notes.iter().map(|it| format!("; {it}")))
            }
            _ => {}
        }
        remove_tree(folder).ok();
        found
    }

    fn in_folder(&self, root: &Path, arranger: &Arranger) -> Resolved<Form> {
        // In a class folder everything is hidden, though not from its own author.
        let heeds_hidden = !self.sandbox.hides(root);
        let holds_the_assignment = Cell::new(false);
        let hidden = |path: &Path| {
            let is_hidden = heeds_hidden && self.sandbox.hides(path)
                || self.overlay_folders.iter().any(|it| it == path);
            holds_the_assignment.set(holds_the_assignment.get() || is_hidden);
            is_hidden
        };
        let listing = match arranger.is_staff {
            true => Listing::following_links(root)?,
            false => Listing::of(root, &hidden)?,
        };
        if arranger.is_staff
            && arranger.purpose == Purpose::Program
            && listing.files.iter().any(|it| is_among("build run", &it.name))
        {
            return listing.load(|_| true, |_| false).map(with_own_scripts);
        }
        // An upload's archives are opened as `grade` opens them. Where someone works beside the
        // cases, an archive beside the source is rather the kit or the class.
        let is_upload = !arranger.is_staff && !holds_the_assignment.get()
            || !listing.files.iter().any(|it| self.languages.is_code(&it.name));
        if is_upload && listing.files.iter().any(|it| archive::is_archive(&it.path)) {
            let folder = self.sandbox.scratch_dir()?;
            let files = listing.files.iter().map(|it| (&*it.name, &*it.path));
            match archive::unpack_files(files, &listing.folders, &folder) {
                Ok(notes) => return self.in_unpacked(&folder, notes, arranger),
                Err(UnpackError::Fault(error)) => return Err(error.into()),
                // It is too large to copy, but its sources may not be.
                Err(UnpackError::Unusable(_)) => drop(remove_tree(&folder)),
            }
        }
        self.among(root, &listing, arranger)
    }

    fn among(&self, root: &Path, listing: &Listing, arranger: &Arranger) -> Resolved<Form> {
        let whole = &Arranger { part: None, ..*arranger };
        let Some(part) = arranger.part else { return self.in_listing(root, listing, None, whole) };
        let Some((place, guess)) = part.find(listing, &self.languages) else {
            // A script, or a source saved as `ex1.py.txt`.
            let is_meant = |name: &str| part.matches(self.behind_txt(name).unwrap_or(name));
            let is_work = |name: &str| {
                matches!(FileKind::of(name), FileKind::Source)
                    || extension(name).is_empty()
                    || self.behind_txt(name).is_some()
            };
            let mut named =
                listing.files.iter().filter(|it| is_meant(&it.name) && is_work(&it.name));
            return match (named.next(), named.next()) {
                (Some(only), None) => self.at_path(&only.path, whole),
                _ if arranger.is_staff && part.is_only_one() => self.among(root, listing, whole),
                _ => Err(part.absent()),
            };
        };
        let mut form = match place {
            Place::Folders(folders) => {
                self.in_listing(root, &listing.within(&folders), None, whole)
            }
            Place::Files(names) => self.in_listing(root, listing, Some((part, names)), whole),
        }?;
        if let Form::Source(source) = &mut form {
            source.code.guesses.splice(..0, guess);
        }
        Ok(form)
    }

    /// `starts` has a part, and the files that it may start from.
    fn in_listing(
        &self,
        root: &Path,
        listing: &Listing,
        starts: Option<(Part, Vec<String>)>,
        arranger: &Arranger,
    ) -> Resolved<Form> {
        let (mut files, data_left_out) = listing.load_project(&self.languages)?;
        if files.by_name.is_empty()
            && let Some(file) = self.lone_work(root, listing)
        {
            return self.at_path(&file, arranger);
        }
        let entry = starts.map(|(part, names)| part.entry(&mut files, names, &self.languages));
        let (entry, choice) = entry.transpose()?.unzip();
        let (setup, mut code) = arranger.arrange(files, entry.as_deref())?;
        code.guesses.extend(choice.flatten().into_iter().chain(data_left_out));
        let submitted = self.keeps_all_files.then(|| listing.load_all(&self.languages));
        Ok(source_form(setup, code, submitted.transpose()?.unwrap_or_default()))
    }

    /// In a folder without source, the file that is graded as if it had been named.
    fn lone_work(&self, root: &Path, listing: &Listing) -> Option<PathBuf> {
        const MOST_EXAMINED: usize = 100;
        let only = |files: Vec<PathBuf>| <[_; 1]>::try_from(files).ok().map(|[file]| file);
        let listed = || listing.files.iter().take(MOST_EXAMINED).map(|it| it.path.clone());
        let executables = listed().filter_map(|path| {
            let file = File::read(&path, MAX_EXECUTABLE_BYTES).ok()??;
            is_executable(&path.to_string_lossy(), &file).then(|| (path, file.is_native()))
        });
        let executables: Vec<_> = executables.collect();
        // Machine code beside a script is what a build left behind.
        let has_script = executables.iter().any(|(_, is_native)| !is_native);
        let executables = executables.into_iter().filter(|(_, is_native)| *is_native != has_script);
        // Such as `tempCodeRunnerFile.py`, which beside other source would be an editor's copy.
        let is_passed_over = |entry: &fs::DirEntry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_file = entry.file_type().is_ok_and(|it| it.is_file());
            is_file
                && is_ignored(&name)
                && !is_litter(&name)
                && self.languages.of_file(&name).is_some()
        };
        let is_behind_txt = |path: &PathBuf| self.behind_txt(&path.to_string_lossy()).is_some();
        let entries = fs::read_dir(root).into_iter().flatten().flatten().take(MOST_EXAMINED);
        only(executables.map(|(path, _)| path).collect())
            .or_else(|| only(entries.filter(is_passed_over).map(|it| it.path()).collect()))
            .or_else(|| only(listed().filter(is_behind_txt).collect()))
            .or_else(|| only(listed().collect()).filter(|it| !archive::is_archive(it)))
    }

    fn share_large_files(&self, files: &mut Files) {
        for file in files.by_name.values_mut().filter(|it| it.bytes.len() >= LEAST_SHARED_BYTES) {
            let mut known = self.large_files.lock().unwrap_or_else(PoisonError::into_inner);
            match known.get(&file.bytes) {
                Some(same) => file.bytes = same.clone(),
                None => drop(known.insert(file.bytes.clone())),
            }
        }
    }
}

fn is_executable(name: &str, file: &File) -> bool {
    file.is_native() || file.is_script() || starter_of(name).is_some()
}

fn source_form(setup: Arc<LanguageSetup>, code: Code, submitted: Files) -> Form {
    Form::Source(Box::new(SourceProject { setup, code, taken_alone: None, submitted }))
}

/// A staff folder with its own `build` or `run` script.
fn with_own_scripts(mut files: Files) -> Form {
    for (_, script) in files.by_name.iter_mut().filter(|it| is_among("build run", it.0)) {
        script.executable = true;
        if script.is_script() {
            script.normalize();
        }
    }
    let setup = Arc::new(LanguageSetup::of_scripts(files.has("build")));
    source_form(setup, Code { files, entry: "run".into(), ..Code::default() }, Files::default())
}
