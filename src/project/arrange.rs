//! Decides what a set of files is: its language, where it starts, and what to compile.

use super::{
    entry_point::{ambiguous, is_doubtful, pick, starting_points},
    error::{ResolveError, Resolved, no_program},
    library,
    overlay::{Overlay, awaited_name, lay_over, likely_module},
    part::Part,
    shape::Purpose,
};
use crate::files::{Files, common_folder, extension, is_among, parent, relative_to, stem};
use crate::language::{
    Code, FileKind, Language, LanguageSetup, Languages, SourceChoice, is_test, reachable,
    unimported,
};
use crate::model::{Error, Guess, GuessKind, Obstacle, decode, some_of};
use std::{collections::BTreeSet, sync::Arc};

type Setup = Arc<LanguageSetup>;

#[derive(Clone, Copy)]
pub struct Arranger<'a> {
    pub languages: &'a Languages,
    pub overlays: &'a [Overlay],
    /// Staff may use any language.
    pub is_staff: bool,
    /// The program to pick, until it has been found.
    pub part: Option<Part<'a>>,
    pub purpose: Purpose<'a>,
}

impl<'a> Arranger<'a> {
    /// `named` is the file that the user named, if they named one.
    pub fn arrange(&self, files: Files, named: Option<&str>) -> Resolved<(Setup, Code)> {
        if let Purpose::Library(wanted) = self.purpose {
            return self.arrange_library(files, named, wanted);
        }
        let mut code = Code::default();
        let (mut setup, project_file) = match self.build_tool(&files).filter(|_| named.is_none()) {
            Some((tool, file)) => (tool, Some(file)),
            None => {
                let setup = self.language(&files, named)?;
                code.guesses.extend(self.language_guess(&files, setup));
                (setup, setup.language.project_file(&files, &[], &[]))
            }
        };
        let root = project_file.as_deref().map_or(common_folder(files.names()), parent).to_owned();
        let outside = files.names().filter(|it| relative_to(&root, it).is_none());
        code.guesses.extend(Guess::set_aside(outside, &format!("the project is in {root}")));
        let named = named.and_then(|name| relative_to(&root, name));
        code.files = files.inside(&root);
        if named.is_none() {
            restore_top_folder(setup.language, &mut code);
        }

        let lone = self.lone_code_file(&code.files);
        let given = lay_over(&self.overlays_for(&code.files, setup), &mut code);
        let brings_build_file =
            |tool: &&Setup| top_build_files(tool, &code.files).iter().any(|it| given.contains(it));
        setup = self.languages.iter().find(brings_build_file).unwrap_or(setup);
        // A class folder names each file for its student, not for the driver that imports it.
        let lone = lone.or_else(|| likely_module(setup.language, &code.files, &given));
        if let Some(own) = named.or(lone.as_deref()).filter(|it| !given.contains(*it))
            && let Some(wanted) = awaited_name(setup.language, &code.files, &given, own)
        {
            code.rename(own, wanted, "which the assignment's own code asks for");
        }

        match top_build_files(setup, &code.files).into_iter().max_by_key(|it| given.contains(it)) {
            Some(build_file) => {
                code.entry = build_file;
                code.sources = self.sources(&code.files, |it| setup.governs(it));
            }
            None => {
                let named = named.filter(|it| code.files.has(it));
                self.choose_sources(setup, &mut code, named, &given)?;
            }
        }
        code.given = given;
        recode(setup.language, &mut code);
        setup.language.adapt(&mut code).map_err(|candidates| ambiguous(&candidates))?;
        if self.may_port(setup) {
            port(setup.language, &mut code);
        }
        Ok((setup.clone(), code))
    }

    /// A harness chooses among its files later, so it has no entry point unless one is `named`.
    fn arrange_library(
        &self,
        files: Files,
        named: Option<&str>,
        wanted: Option<&str>,
    ) -> Resolved<(Setup, Code)> {
        let allowed: Vec<_> = self.languages.iter().filter(|it| self.allows(it)).collect();
        let setup = library::language(self.languages, &allowed, &files, wanted)?;
        let root = common_folder(files.names()).to_owned();
        let entry = named.and_then(|name| relative_to(&root, name)).unwrap_or_default().to_owned();
        let mut code = Code { files: files.inside(&root), entry, ..Code::default() };
        code.given = lay_over(&self.overlays_for(&code.files, setup), &mut code);
        code.sources = self.sources(&code.files, |it| setup.mixes_with(it));
        recode(setup.language, &mut code);
        if self.may_port(setup) {
            port(setup.language, &mut code);
        }
        Ok((setup.clone(), code))
    }

    /// Stated flags, a stated command or a Makefile decide alone what builds.
    fn may_port(&self, LanguageSetup { commands, language, .. }: &LanguageSetup) -> bool {
        let is_ours = commands.is_stock_build && commands.flags.is_empty();
        is_ours && language.facts().governs.is_empty() && !self.is_staff
    }

    fn allows(&self, setup: &LanguageSetup) -> bool {
        setup.allowed || self.is_staff
    }

    fn sources(&self, files: &Files, wanted: impl Fn(&Setup) -> bool) -> Vec<String> {
        let is_wanted = |name: &&str| self.languages.of_source(files, name).is_some_and(&wanted);
        files.names().filter(is_wanted).map(str::to_owned).collect()
    }

    /// So that a file is resolved alike whether it is named, or lies in a folder beside a README.
    fn lone_code_file(&self, files: &Files) -> Option<String> {
        let is_own =
            |it: &&str| self.languages.is_code(it) && FileKind::of(it) != FileKind::ProjectFile;
        let mut code = files.names().filter(is_own);
        code.next().filter(|_| code.next().is_none()).map(str::to_owned)
    }

    /// A build tool with the file that gives it the project, such as `make` with a Makefile.
    fn build_tool(&self, files: &Files) -> Option<(&'a Setup, String)> {
        self.languages.iter().filter(|tool| self.allows(tool)).find_map(|tool| {
            let highest =
                build_files(tool, files).into_iter().min_by_key(|it| it.matches('/').count())?;
            // It may be for a language that we do not know.
            if self.sources(files, |it| self.allows(it)).is_empty() {
                return Some((tool, highest));
            }
            let drivers = self.overlays.iter().flat_map(|Overlay { files, .. }| {
                let governed = self.languages.iter().filter(|it| tool.governs(it));
                governed.flat_map(|it| {
                    it.language.starts(files, &self.sources(files, |of| of.name == it.name))
                })
            });
            let governed = self.sources(files, |it| tool.governs(it));
            Some((
                tool,
                tool.language.project_file(files, &governed, &drivers.collect::<Vec<_>>())?,
            ))
        })
    }

    fn language(&self, files: &Files, named: Option<&str>) -> Resolved<&'a Setup> {
        let names = files.names().filter(|name| named.is_none_or(|it| it == *name));
        let with_language = names.filter_map(|it| Some((it, self.languages.of_source(files, it)?)));
        let (usable, barred): (Vec<_>, Vec<_>) = with_language.partition(|it| self.allows(it.1));
        let takes = self.languages.allowed_names();
        let mut setups: Vec<_> = usable.iter().map(|it| it.1).collect();
        setups.sort_by_key(|it| &it.name);
        setups.dedup_by_key(|it| &it.name);
        let setup = match (&setups[..], barred.first()) {
            ([], None) => match self.language_for_headers(files) {
                Some(setup) => setup,
                None => return no_program(format!("it holds no source file in any of: {takes}")),
            },
            ([], Some((name, setup))) => {
                let reason = format!(
                    "{name} is written in {}, and this assignment takes only: {takes}",
                    setup.name
                );
                return Err(ResolveError::NoProgram(Obstacle::OtherLanguage, reason));
            }
            ([only], _) => return Ok(only),
            ([first, second], _) if first.mixes_with(second) => first,
            (several, _) => {
                let starts = several.iter().flat_map(|setup| {
                    starting_points(
                        setup.language,
                        files,
                        &self.sources(files, |it| it.name == setup.name),
                    )
                });
                let mut starts: Vec<_> = starts.collect();
                if starts.is_empty() {
                    starts = usable.iter().map(|it| it.0.to_owned()).collect();
                }
                let entry = pick(self.languages, files, starts)?;
                self.languages.of_source(files, &entry).unwrap_or(several[0])
            }
        };
        Ok(self.wider_language(files, setup).unwrap_or(setup))
    }

    /// The language of an overlay for which the student need only write a header.
    fn language_for_headers(&self, files: &Files) -> Option<&'a Setup> {
        let names = self.overlays.iter().flat_map(|overlay| overlay.files.names());
        let has_its_header = |setup: &&Setup| {
            files
                .names()
                .any(|it| is_among(setup.language.facts().header_extensions, &extension(it)))
        };
        let setups = names.filter_map(|name| self.languages.of_file(name)).filter(has_its_header);
        setups.max_by_key(|it| !it.language.facts().also_builds.is_empty())
    }

    /// A mixture of C and C++ is built as C++, unless the C++ files are only other attempts.
    fn wider_language(&self, files: &Files, narrow: &Setup) -> Option<&'a Setup> {
        let is_wider =
            |it: &&Setup| self.allows(it) && it.language.facts().also_builds == narrow.name;
        let wide = self.languages.iter().find(is_wider)?;
        let all = self.sources(files, |it| wide.mixes_with(it));
        let entry = pick(self.languages, files, starting_points(wide.language, files, &all)).ok();
        let own = self.sources(files, |it| it.name == wide.name);
        let starts = wide.language.starts(files, &own);
        let takes_part =
            |it: &String| entry.as_ref().is_none_or(|entry| entry == it) || !starts.contains(it);
        own.iter().any(takes_part).then_some(wide)
    }

    fn language_guess(&self, files: &Files, setup: &Setup) -> Option<Guess> {
        let is_other =
            |name: &&str| self.languages.of_file(name).is_some_and(|it| it.name != setup.name);
        let others: Vec<_> = files.names().filter(is_other).collect();
        let text =
            format!("Taken for {}, whatever the language of {}.", setup.name, some_of(&others));
        (!others.is_empty()).then(|| Guess::new(GuessKind::Language, others, text))
    }

    fn overlays_for(&self, files: &Files, setup: &Setup) -> Vec<&'a Overlay> {
        let applies = |name: &String| {
            let is_built = |it: &Setup| !self.sources(files, |of| of.name == it.name).is_empty();
            setup.is_called(name)
                || !setup.language.facts().governs.is_empty()
                    && self.languages.named(name).is_some_and(is_built)
        };

        self.overlays.iter().filter(|it| it.language.as_ref().is_none_or(applies)).collect()
    }

    fn choose_sources(
        &self,
        setup: &Setup,
        code: &mut Code,
        named: Option<&str>,
        given: &BTreeSet<String>,
    ) -> Resolved<()> {
        let (files, language) = (&code.files, setup.language);
        let all = self.sources(files, |it| setup.mixes_with(it));
        let starts = starting_points(language, files, &all);
        let unimported = unimported(language, files, &all);
        let pick = |candidates: &[String]| pick(self.languages, files, candidates.to_vec());
        let drivers: Vec<_> = starts.iter().filter(|it| given.contains(*it)).cloned().collect();
        let is_test = |name: &String| is_test(language, files, name);
        let unreadable = all.iter().find(|it| !is_test(it) && files.text(it).contains('\0'));
        let entry = match named {
            _ if !drivers.is_empty() => pick(&drivers).map_err(|_| {
                Error::Fault(format!(
                    "the overlay has several programs to start from: {}; keep one, or put the \
                     name of its part into the name of each, as in ex1_main.c",
                    some_of(&drivers)
                ))
            })?,
            Some(named) => named.to_owned(),
            // It may be the program. Its build says what is wrong with it; a test's output would not.
            None if let Some(name) = unreadable.filter(|_| starts.iter().all(is_test)) => {
                name.clone()
            }
            None if !starts.is_empty() => pick(&starts)?,
            None if language.facts().is_interpreted => pick(&unimported)?,
            // The compiler knows best whether `main` is missing, or only hidden from us.
            None => pick(&unimported)
                .or_else(|error| unimported.iter().chain(&all).next().cloned().ok_or(error))?,
        };
        let mut reachable = reachable(language, files, &entry);
        reachable.retain(|it| all.contains(it));
        let (all, starts, unimported, reachable) = (&all, &starts, &unimported, &reachable);
        let choice =
            SourceChoice { files, entry: &entry, all, starts, unimported, reachable, given };
        let mut sources = language.sources(&choice);
        if !sources.contains(&entry) {
            sources.insert(0, entry.clone());
        }
        let guesses = self.source_guesses(language, &choice, &sources, named.is_some());
        code.guesses.extend(guesses);
        (code.class, code.entry, code.sources) = (stem(&entry).to_owned(), entry, sources);
        Ok(())
    }

    fn source_guesses(
        &self,
        language: &dyn Language,
        choice: &SourceChoice,
        sources: &[String],
        is_named: bool,
    ) -> Vec<Guess> {
        let SourceChoice { files, entry, all, given, .. } = *choice;
        let own = || all.iter().filter(|it| !given.contains(*it));
        let mut guesses = Vec::new();
        if !is_named && !given.contains(entry) && own().count() > 1 {
            let text = format!("The program was started from {entry}.");
            let doubtful = is_doubtful(language, choice, sources);
            guesses.push(Guess { doubtful, ..Guess::new(GuessKind::EntryPoint, [entry], text) });
        }
        let is_unused = |it: &&String| match language.facts().builds_only_listed {
            true => choice.unimported.contains(it),
            // A driver may load any module, by a name that it gets only when it runs.
            false if language.facts().is_interpreted && given.contains(entry) => false,
            false => choice.is_rival(it),
        };
        let unused = own().filter(|it| !sources.contains(it)).filter(is_unused);
        let why = format!("no part of the program that starts in {entry}");
        guesses.extend(Guess::set_aside(unused.map(String::as_str), &why));
        let tools = self.languages.iter().flat_map(|tool| build_files(tool, files));
        let why = "the program was built in its language's usual way";
        guesses.extend(Guess::set_aside(tools.collect::<Vec<_>>().iter().map(String::as_str), why));
        guesses
    }
}

/// The files from which a build tool could start; none for any other language.
fn build_files(tool: &LanguageSetup, files: &Files) -> Vec<String> {
    if tool.language.facts().governs.is_empty() {
        return Vec::new();
    }
    let names = files.names().filter(|it| FileKind::of(it) == FileKind::ProjectFile);
    tool.language.starts(files, &names.map(str::to_owned).collect::<Vec<_>>())
}

fn top_build_files(tool: &LanguageSetup, files: &Files) -> Vec<String> {
    build_files(tool, files).into_iter().filter(|it| parent(it).is_empty()).collect()
}

fn restore_top_folder(language: &dyn Language, code: &mut Code) {
    let Some(folder) = language.missing_top_folder(&code.files) else { return };
    let text = format!("The files were put into a folder {folder}, which their imports need.");
    code.guesses.push(Guess::new(GuessKind::Renamed, code.files.names(), text));
    code.files = std::mem::take(&mut code.files).moved_into(&folder);
}

fn port(language: &dyn Language, code: &mut Code) {
    let (files, guesses) = (code.files.clone(), code.guesses.len());
    language.facts().habits.port(code);
    // What needed a stand-in for a header cannot be built as it was written.
    let may_build = code.files.by_name.len() == files.by_name.len();
    code.unported = (code.guesses.len() > guesses && may_build).then_some(files);
}

fn recode(language: &dyn Language, code: &mut Code) {
    for name in code.sources.iter().filter(|_| language.facts().needs_utf8) {
        let Some(file) = code.files.by_name.get_mut(name) else { continue };
        if str::from_utf8(&file.bytes).is_err() && !language.declares_encoding(&file.as_text()) {
            let decoded = decode(&file.bytes, None);
            let own = code.renamed.get(name).unwrap_or(name);
            let text = format!("{own} is not UTF-8, and was read as {}.", decoded.encoding.name());
            code.guesses.push(Guess::new(GuessKind::Encoding, [&**own], text));
            file.bytes = decoded.text.as_bytes().into();
        }
    }
}
