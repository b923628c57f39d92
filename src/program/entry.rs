//! Decides what a set of files is: its language, where it starts, and what to compile.

use super::{
    candidates::{
        ambiguous, is_backup, is_in_test_folder, needs_test_framework, pick, starting_points,
        unimported,
    },
    files::{Files, base_name, common_folder, is_among, joined, parent, relative_to, stem},
    gather::{Gathered, is_header, is_makefile, refuse},
    imports, java,
    language::{Family, Language, Languages},
    makefile, python,
    rust::Library,
    scan,
};
use std::collections::{BTreeMap, BTreeSet};

/// All that a build needs to know.
#[derive(Debug, Clone)]
pub struct Plan<'a> {
    pub language: &'a Language,
    pub files: Files,
    pub entry: String,
    pub sources: Vec<String>,
    /// Java's main class; elsewhere the entry's name less its extension.
    pub class: String,
    /// The student's names for the files that had to be staged under another.
    pub renamed: BTreeMap<String, String>,
}

pub struct Finder<'a> {
    pub languages: &'a Languages,
    /// The folders that the assignment lays over a submission.
    pub overlays: &'a [(Option<String>, Files)],
    /// Staff may use any language.
    pub is_staff: bool,
}

impl<'a> Finder<'a> {
    /// `named` is the file that the user named, if they named one.
    pub fn plan(&self, files: Files, named: Option<&str>) -> Gathered<Plan<'a>> {
        let makefile = self.makefile(&files).filter(|_| named.is_none());
        let (mut language, root) = match (makefile, self.languages.named("make")) {
            (Some(makefile), Some(make)) => (make, parent(makefile).to_owned()),
            _ => {
                let language = self.language(&files, named)?;
                (language, self.root(&files, language))
            }
        };
        let named = named.and_then(|name| relative_to(&root, name));
        let mut files = files.inside(&root);
        if language.family() == Family::Python
            && named.is_none()
            && let Some(package) = python::enclosing_package(&files)
        {
            files = files.moved_into(&package);
        }
        let laid = self.lay_over(&mut files, language);
        let laid_makefile = laid.iter().any(|it| is_makefile(it) && parent(it).is_empty());
        if let Some(make) = self.languages.named("make").filter(|_| laid_makefile) {
            language = make;
        }
        let mut plan = Plan {
            language,
            files,
            entry: String::new(),
            sources: Vec::new(),
            class: String::new(),
            renamed: BTreeMap::new(),
        };
        // A class folder names each file for its student, not for the driver that imports it.
        if let Some(named) = named.filter(|it| !laid.contains(*it))
            && let Some(wanted) =
                imports::awaited_name(&plan.files, &laid, named, language.family())
        {
            plan.rename(named, wanted);
        }
        let named = named.filter(|it| plan.files.has(it));
        if language.family() == Family::Make {
            let own = plan.files.names().filter(|it| is_makefile(it) && parent(it).is_empty());
            plan.entry = own.max_by_key(|it| laid.contains(*it)).unwrap_or_default().to_owned();
            plan.sources = self.sources(&plan.files, |it| it.family() == Family::C);
            if !is_among("GNUmakefile makefile Makefile", &plan.entry) {
                plan.rename(&plan.entry.clone(), "Makefile".into());
            }
        } else {
            self.choose_sources(&mut plan, named, &laid)?;
        }
        plan.suit_the_compiler()?;
        Ok(plan)
    }

    fn allows(&self, language: &Language) -> bool {
        language.allowed || self.is_staff
    }

    fn language_of(&self, files: &Files, name: &str) -> Option<&'a Language> {
        // `.C` is C++ by Unix custom, and C where every name is in capitals.
        let is_cpp = name.ends_with(".C") && {
            let text = files.text(name);
            let mut includes = text.lines().filter_map(scan::include_of);
            text.contains("std::") || includes.any(|(it, _)| !it.contains('.') || it.contains("++"))
        };
        if is_cpp { self.languages.named("cpp") } else { self.languages.of_file(name) }
    }

    fn sources(&self, files: &Files, pick: impl Fn(&'a Language) -> bool) -> Vec<String> {
        let picked = files.names().filter(|it| self.language_of(files, it).is_some_and(&pick));
        picked.map(str::to_owned).collect()
    }

    /// The topmost Makefile with C or C++ beneath it. Other languages need none to be built.
    fn makefile<'f>(&self, files: &'f Files) -> Option<&'f str> {
        self.languages.named("make").filter(|make| self.allows(make))?;
        let native = self.sources(files, |it| it.family() == Family::C);
        let is_all_there_is = self.sources(files, |it| self.allows(it)).is_empty();
        let governs = |it: &str| native.iter().any(|name| relative_to(parent(it), name).is_some());
        let makefiles = files.names().filter(|it| is_makefile(it));
        makefiles
            .filter(|it| is_all_there_is || governs(it) && self.would_build(&files.text(it)))
            .min_by_key(|it| it.matches('/').count())
    }

    /// A Makefile that knows nothing of the assignment's driver builds the student's own tests.
    fn would_build(&self, rules: &str) -> bool {
        let mut drivers = self.overlays.iter().flat_map(|(_, files)| {
            let mut native = self.sources(files, |it| it.family() == Family::C);
            native.retain(|it| scan::can_start(&files.text(it), Family::C));
            native
        });
        let has_no_driver = drivers.clone().next().is_none();
        makefile::builds_the_program(rules)
            && (has_no_driver || drivers.any(|it| makefile::names_source(rules, &it)))
    }

    fn language(&self, files: &Files, named: Option<&str>) -> Gathered<&'a Language> {
        let mut all = self.sources(files, |_| true);
        all.retain(|name| named.is_none_or(|it| it == name));
        let with_language = all.iter().filter_map(|it| Some((it, self.language_of(files, it)?)));
        let (usable, barred): (Vec<_>, Vec<_>) = with_language.partition(|it| self.allows(it.1));
        let takes = self.languages.allowed_names();
        let mut languages: Vec<_> = usable.iter().map(|it| it.1).collect();
        languages.sort_by_key(|it| &it.name);
        languages.dedup_by_key(|it| &it.name);
        let language = match (&languages[..], barred.first()) {
            ([], None)
                if files.names().any(is_header)
                    && let Some(it) = self.native_driver() =>
            {
                it
            }
            ([], None) => return refuse(format!("it holds no source file in any of: {takes}")),
            ([], Some((name, Language { name: language, .. }))) => {
                return refuse(format!(
                    "{name} is written in {language}, and this assignment takes only: {takes}"
                ));
            }
            ([only], _) => return Ok(only),
            ([c, cpp], _) if (c.family(), cpp.family()) == (Family::C, Family::C) => c,
            (several, _) => {
                let starts = several.iter().flat_map(|language| {
                    let own = self.sources(files, |it| it.name == language.name);
                    starting_points(files, &own, language.family())
                });
                let mut starts: Vec<_> = starts.collect();
                if starts.is_empty() {
                    starts = usable.iter().map(|it| it.0.clone()).collect();
                }
                self.language_of(files, &pick(files, starts)?).unwrap_or(several[0])
            }
        };
        Ok(self.c_or_cpp(files, language))
    }

    /// The language of an overlay for which the student need only write a header.
    fn native_driver(&self) -> Option<&'a Language> {
        let names = self.overlays.iter().flat_map(|(_, files)| files.names());
        let languages = names.filter_map(|name| self.languages.of_file(name));
        languages.filter(|it| it.family() == Family::C).max_by_key(|it| &it.name)
    }

    /// A mixture is built as C++, unless the C++ files are only other attempts.
    fn c_or_cpp(&self, files: &Files, language: &'a Language) -> &'a Language {
        let cpp = self.languages.named("cpp").filter(|it| self.allows(it));
        let Some(cpp) = cpp.filter(|_| language.family() == Family::C) else { return language };
        let own = self.sources(files, |it| it.name == cpp.name);
        let all = self.sources(files, |it| it.family() == Family::C);
        let entry = pick(files, starting_points(files, &all, Family::C)).ok();
        let takes_part = |name: &String| {
            entry.as_ref().is_none_or(|it| it == name)
                || !scan::can_start(&files.text(name), Family::C)
        };
        if own.iter().any(takes_part) { cpp } else { language }
    }

    /// The folder in which the compiler starts, and over which overlays are laid.
    fn root(&self, files: &Files, language: &Language) -> String {
        let module = files.names().find(|it| base_name(it) == "go.mod");
        match module.filter(|_| language.family() == Family::Go) {
            Some(module) => parent(module).to_owned(),
            None => common_folder(files.names()).to_owned(),
        }
    }

    fn lay_over(&self, files: &mut Files, language: &Language) -> BTreeSet<String> {
        let applies = |name: &String| {
            let is_native = |it: &Language| !self.sources(files, |l| l.name == it.name).is_empty();
            language.is_called(name)
                || language.family() == Family::Make
                    && self.languages.named(name).is_some_and(is_native)
        };
        let overlays = self.overlays.iter();
        let overlays: Vec<_> = overlays.filter(|it| it.0.as_ref().is_none_or(applies)).collect();
        let mut laid = BTreeSet::new();
        for (name, file) in overlays.into_iter().flat_map(|(_, overlay)| &overlay.by_name) {
            // The student's copy, wherever they keep it, must not win over the assignment's.
            let is_copy = |it: &&str| base_name(it) == name && *it != name && !laid.contains(*it);
            let mut places: Vec<_> = files.names().filter(is_copy).map(str::to_owned).collect();
            if places.is_empty() || files.has(name) {
                places.push(name.clone());
            }
            for place in places {
                files.by_name.insert(place.clone(), file.clone());
                laid.insert(place);
            }
        }
        laid
    }

    fn choose_sources(
        &self,
        plan: &mut Plan,
        named: Option<&str>,
        laid: &BTreeSet<String>,
    ) -> Gathered<()> {
        let (files, language, family) = (&plan.files, plan.language, plan.language.family());
        let all = self.sources(files, |it| {
            it.name == language.name || (family, it.family()) == (Family::C, Family::C)
        });
        let starts = starting_points(files, &all, family);
        let drivers: Vec<_> = starts.iter().filter(|it| laid.contains(*it)).cloned().collect();
        let has_driver = !drivers.is_empty();
        let entry = match named {
            _ if has_driver => pick(files, drivers)?,
            Some(named) => named.to_owned(),
            None if !starts.is_empty() => pick(files, starts.clone())?,
            // The compiler says best that `main` is missing.
            None if !language.is_interpreted() && family != Family::Other => {
                pick(files, all.clone()).or_else(|refusal| all.first().cloned().ok_or(refusal))?
            }
            None => pick(files, unimported(files, &all, family))?,
        };
        let is_rival = |it: &String| *it != entry && starts.contains(it);
        let mut sources = match family {
            Family::C => {
                let own = all.iter().filter(|it| !laid.contains(*it)).count();
                let is_the_work = |it: &String| has_driver && own == 1 && !laid.contains(it);
                let holds_entry = |it: &&str| relative_to(it, &entry).is_some();
                let rivals = starts.iter().map(|it| parent(it)).filter(|it| !holds_entry(it));
                let elsewhere: Vec<_> = rivals.filter(|_| !has_driver).collect();
                let mut sources = unimported(files, &all, family);
                sources.retain(|it| is_the_work(it) || !is_rival(it));
                sources.retain(|it| !elsewhere.contains(&parent(it)));
                let is_spare = |it: &String| {
                    is_backup(it, &all)
                        || is_in_test_folder(it) && !is_in_test_folder(&entry)
                        || needs_test_framework(&files.text(it))
                };
                sources.retain(|it| laid.contains(it) || !is_spare(it));
                sources
            }
            Family::Java => java::needed(files, &entry, &all),
            Family::Go => {
                let is_part =
                    |it: &&String| parent(it) == parent(&entry) && !it.ends_with("_test.go");
                all.iter().filter(is_part).filter(|it| !is_rival(it)).cloned().collect()
            }
            Family::Python | Family::JavaScript | Family::Rust => {
                let mut sources = imports::reachable(files, &entry, family);
                sources.retain(|it| all.contains(it));
                sources
            }
            Family::Make | Family::Other => all,
        };
        if !sources.contains(&entry) {
            sources.insert(0, entry.clone());
        }
        (plan.class, plan.entry, plan.sources) = (stem(&entry).to_owned(), entry, sources);
        Ok(())
    }
}

impl Plan<'_> {
    /// A crate that must be built before the entry point.
    pub fn library(&self) -> Option<Library> {
        let applies = self.language.family() == Family::Rust && self.language.stock_build;
        applies.then(|| Library::used_by(&self.files, &self.entry)).flatten()
    }

    /// C++ that asks for C linkage needs the C files beside it to be built as C.
    pub fn links_with_c(&self) -> bool {
        let asks = |name| self.files.text(name).contains("extern \"C\"");
        self.language.name == "cpp"
            && self.language.stock_build
            && self.sources.iter().any(|it| it.ends_with(".c"))
            && self.files.names().any(asks)
    }

    /// Renames and recodes what the toolchain would refuse for no fault in the program.
    fn suit_the_compiler(&mut self) -> Gathered<()> {
        let family = self.language.family();
        for name in self.sources.clone() {
            let declares_encoding =
                self.files.text(&name).lines().take(2).any(|it| it.contains("coding"));
            if let Some(file) = self.files.by_name.get_mut(&name)
                && !matches!(family, Family::C | Family::Make | Family::Other)
                && !(family == Family::Python && declares_encoding)
            {
                file.recode_as_utf8();
            }
            let proper = match family {
                Family::Java => java::proper_name(&name, &self.files.text(&name)),
                Family::Go => go_name(&name),
                _ => None,
            };
            if let Some(proper) = proper.filter(|it| *it != name && !self.sources.contains(it)) {
                self.rename(&name, proper);
            }
        }
        match family {
            Family::Java => {
                let class = java::main_class(&self.entry, &self.files.text(&self.entry));
                self.class = class.map_err(|classes| ambiguous(&classes))?;
            }
            Family::C | Family::Make => self.answer_includes_in_any_case(),
            _ => {}
        }
        Ok(())
    }

    fn rename(&mut self, name: &str, proper: String) {
        let Some(file) = self.files.by_name.remove(name) else { return };
        for used in self.sources.iter_mut().chain([&mut self.entry]).filter(|it| *it == name) {
            used.clone_from(&proper);
        }
        self.files.by_name.insert(proper.clone(), file);
        self.renamed.insert(proper, name.to_owned());
    }

    /// On Windows and macOS, `#include "Stack.h"` finds `stack.h`.
    fn answer_includes_in_any_case(&mut self) {
        let files = &self.files;
        let by_lower: BTreeMap<_, _> = files.names().map(|it| (it.to_lowercase(), it)).collect();
        let mut aliases = Vec::new();
        for name in files.names().filter(|_| cfg!(target_os = "linux")) {
            let text = files.text(name);
            for (wanted, _) in text.lines().filter_map(scan::include_of).filter(|it| !it.1) {
                if let Some(wanted) = joined(parent(name), wanted).filter(|it| !files.has(it))
                    && let Some(real) = by_lower.get(&wanted.to_lowercase())
                {
                    let up = "../".repeat(wanted.matches('/').count());
                    aliases.push((wanted, format!("#include \"{up}{real}\"\n")));
                }
            }
        }
        for (name, text) in aliases {
            self.files.by_name.insert(name, super::files::File::text(&text));
        }
    }
}

/// Go passes over, or refuses, files whose names have certain marks and endings.
fn go_name(name: &str) -> Option<String> {
    let is_plain = name.ends_with(".go") && stem(name).chars().all(|it| it.is_ascii_alphanumeric());
    let digest = blake3::hash(name.as_bytes()).to_hex();
    joined(parent(name), &format!("file{}.go", &digest[..8])).filter(|_| !is_plain)
}
