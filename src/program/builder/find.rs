//! Looks at what a path holds: source code, an executable, an archive, a project.

use super::{Builder, Role};
use crate::model::MIB;
use crate::program::{
    compile::Outcome,
    entry::{Finder, Plan},
    files::{File, Files, MAX_PRODUCT_BYTES, extension, is_among, stem},
    gather::{self, Gathered, Listing, Refusal, refuse},
    imports,
    language::{Family, Language},
    scan,
};
use crate::{archive, model::Error, sandbox::remove_tree};
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

impl Builder<'_> {
    pub(super) fn find(&self, path: &Path, role: Role, lays_over: bool) -> Gathered<Found<'_>> {
        let real = path.canonicalize().map_err(|cause| Error::unreadable(path, cause))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let overlays = if lays_over { &self.overlays[..] } else { &[] };
        let finder = Finder { languages: &self.languages, overlays, is_staff: role == Role::Staff };
        if real.is_dir() {
            return self.find_in_folder(&real, role, &finder, false);
        } else if !real.is_file() {
            return refuse(format!("{name} is neither a file nor a folder"));
        } else if let Some(language) = self.languages.of_file(&name) {
            let (files, entry) = match role {
                Role::Staff => {
                    let path = std::path::absolute(path).unwrap_or(real);
                    gather::with_neighbours(&path, language.family())?
                }
                _ => (self.with_own_modules(&real, &name, language.family())?, name.into_owned()),
            };
            let plan = finder.plan(files, Some(&entry))?;
            return Ok(Found::Code { plan, is_alone: true });
        } else if gather::is_header(&name) && !overlays.is_empty() {
            let files = Files::single(&name, gather::read_source(&real)?);
            return Ok(Found::Code { plan: finder.plan(files, Some(&name))?, is_alone: true });
        } else if archive::is_archive(path) {
            return self.find_in_archive(&real, role, &finder);
        }
        let file = gather::read(&real, MAX_PRODUCT_BYTES)?;
        if self.takes_executables(role)
            && (file.is_native() || file.is_script() || is_among("jar sh", &extension(&name)))
        {
            return Ok(Found::Executable(real));
        }
        let takes = self.languages.allowed_names();
        refuse(format!(
            "{name} is not a program that can be graded; hand in source code in one of: {takes}"
        ))
    }

    /// A file, with the headers and modules that it uses from its own folder. In a class, each
    /// student has been given a folder of their own by now.
    fn with_own_modules(&self, real: &Path, name: &str, family: Family) -> Gathered<Files> {
        let file = gather::read_source(real)?;
        let folder = real.parent().unwrap_or(real);
        let heeds_hidden = !self.sandbox.hides(folder);
        // A whole program beside this one may be somebody else's submission.
        let is_rival = |path: &Path| {
            gather::read_source(path).is_ok_and(|file| {
                let text = file.as_text();
                scan::can_start(&text, family)
                    && scan::reads_input(&scan::strip(&text, family, false))
            })
        };
        let is_foreign = |path: &Path| {
            !path.starts_with(folder)
                || path == real
                || heeds_hidden && self.sandbox.hides(path)
                || !gather::is_code(&path.to_string_lossy(), &self.languages)
                || heeds_hidden && is_rival(path)
        };
        let (root, own) = (gather::name_from_root(folder), gather::name_from_root(real));
        let wanted = imports::wanted_by(&own, &file.as_text(), family, &[]);
        let mut files = Files::default();
        gather::add_with_imports(&mut files, wanted, family, &[&root], &is_foreign)?;
        let mut files = files.inside(&root);
        files.by_name.insert(name.to_owned(), file);
        Ok(files)
    }

    /// A list of languages would mean nothing if any executable got past it.
    fn takes_executables(&self, role: Role) -> bool {
        role == Role::Staff
            || self.languages.iter().all(|it| it.allowed) && self.overlays.is_empty()
    }

    fn find_in_archive<'s>(
        &'s self,
        path: &Path,
        role: Role,
        finder: &Finder<'s>,
    ) -> Gathered<Found<'s>> {
        let folder = self.sandbox.scratch_dir()?;
        let name = path.file_name().unwrap_or_default().display();
        let found = match archive::unpack_submission(path, &folder) {
            Ok(notes) => match self.find_in_folder(&folder, role, finder, true) {
                Err(Refusal::NoProgram(reason)) => {
                    refuse([vec![reason], notes].concat().join("; "))
                }
                found => found,
            },
            Err(archive::UnpackError::Unusable(cause)) => refuse(format!("{name} {cause}")),
            Err(archive::UnpackError::Fault(error)) => Err(error.into()),
        };
        if !matches!(found, Ok(Found::Executable(_))) {
            remove_tree(&folder).ok();
        }
        found
    }

    fn find_in_folder<'s>(
        &'s self,
        root: &Path,
        role: Role,
        finder: &Finder<'s>,
        is_unpacked: bool,
    ) -> Gathered<Found<'s>> {
        // In a class folder everything is hidden, though not from its own author.
        let heeds_hidden = !self.sandbox.hides(root);
        let hidden = |path: &Path| {
            heeds_hidden && self.sandbox.hides(path)
                || self.overlay_folders.iter().any(|it| it == path)
        };
        let listing = match role {
            Role::Staff => Listing::following_links(root)?,
            _ => Listing::of(root, &hidden)?,
        };
        if role == Role::Staff && listing.files.iter().any(|it| is_among("build run", &it.name)) {
            return listing.load(|_| true, |_| false).map(Found::Scripts);
        }
        let files = listing.load_project(&self.languages)?;
        if files.by_name.is_empty() {
            let few = listing.files.iter().take(100);
            let archives: Vec<_> = few.clone().filter(|it| archive::is_archive(&it.path)).collect();
            let starts = |path| {
                File::read(path, MAX_PRODUCT_BYTES)
                    .ok()
                    .flatten()
                    .is_some_and(|it| it.is_script() || it.is_native())
            };
            let executables: Vec<_> =
                few.filter(|it| self.takes_executables(role) && starts(&it.path)).collect();
            match (&archives[..], &executables[..]) {
                ([only], _) if !is_unpacked => {
                    return self.find_in_archive(&only.path, role, finder);
                }
                (_, [only]) => return Ok(Found::Executable(only.path.clone())),
                _ => {}
            }
        }
        Ok(Found::Code { plan: finder.plan(files, None)?, is_alone: false })
    }

    /// A file beside `path` that a failed build seems to have needed.
    pub(super) fn missed_sibling(&self, path: &Path, outcome: &Outcome) -> Option<String> {
        let messages = String::from_utf8_lossy(&outcome.messages);
        let words = BTreeSet::from_iter(scan::tokens(&messages));
        let unresolved: Vec<_> = ["undefined reference to ", "undefined: "]
            .iter()
            .flat_map(|phrase| messages.split(phrase).skip(1))
            .filter_map(|rest| {
                rest.split(|it| !scan::is_word_character(it)).find(|it| !it.is_empty())
            })
            .collect();
        let family_of = |name: &str| self.languages.of_file(name).map(Language::family);
        let family = family_of(&path.to_string_lossy())?;
        let is_needed = |name: &str, path: &Path| {
            if family == Family::C && messages.contains(&format!("{name}: No such file")) {
                return true;
            } else if family_of(name) != Some(family) {
                return false;
            } else if matches!(family, Family::Java | Family::Rust) {
                return words.contains(stem(name));
            }
            File::read(path, MIB).ok().flatten().is_some_and(|file| {
                let text = file.as_text();
                scan::tokens(&text).iter().any(|it| unresolved.contains(it))
                    && !scan::can_start(&text, family)
            })
        };
        let path = path.canonicalize().ok()?;
        let siblings = fs::read_dir(path.parent()?).ok()?.flatten().take(2_000);
        let siblings = siblings.filter(|it| it.file_type().is_ok_and(|kind| kind.is_file()));
        let siblings = siblings.filter(|it| it.path() != path && !self.sandbox.hides(&it.path()));
        let named = siblings.filter_map(|it| Some((it.file_name().into_string().ok()?, it.path())));
        named.filter(|(name, path)| is_needed(name, path)).map(|(name, _)| name).min()
    }
}

/// What a path turned out to hold.
pub(super) enum Found<'a> {
    Code {
        plan: Plan<'a>,
        is_alone: bool,
    },
    /// Machine code or a script.
    Executable(PathBuf),
    /// A staff folder with its own `build` or `run` script.
    Scripts(Files),
}
