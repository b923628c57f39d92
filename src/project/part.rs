//! Picks one program out of a submission that holds several, by the glob of a `program` setting.

use super::{
    entry_point::pick,
    error::{ResolveError, Resolved},
    listing::Listing,
};
use crate::files::{Files, base_name, extension, parent, relative_to, stem};
use crate::language::{FileKind, Languages, is_backup, is_shelved, is_test, reachable};
use crate::model::{Guess, GuessKind, Obstacle, some_of};
use std::collections::BTreeSet;
use wildmatch::WildMatch;

#[derive(Debug, Clone, Copy)]
pub struct Part<'a> {
    pub glob: &'a str,
    /// The globs of all the assignment's parts; it may be among them.
    pub all: &'a [String],
}

/// Where in a submission the program of a part is.
pub enum Place {
    Folders(Vec<String>),
    /// It starts from one of these.
    Files(Vec<String>),
}

impl Part<'_> {
    fn others(&self) -> impl Iterator<Item = &String> {
        self.all.iter().filter(|it| *it != self.glob)
    }

    pub fn is_only_one(&self) -> bool {
        self.others().next().is_none()
    }

    pub fn matches(&self, name: &str) -> bool {
        matches(self.glob, name)
    }

    /// Tries these in order:
    ///
    /// 1. a folder that matches: `ex1/` for `ex1*`;
    /// 2. source files that match: `src/Ex1.java` for `ex1.*`;
    /// 3. the same for a name that holds the glob's: `lee_ex1 (2).py`, but not `ex10.py`;
    /// 4. where there is no other part, the only source file.
    ///
    /// What lies in a folder such as `old/` gives way to a later rule's file.
    pub fn find(&self, listing: &Listing, languages: &Languages) -> Option<(Place, Option<Guess>)> {
        let names = listing.files.iter().map(|it| it.name.as_str());
        let is_code =
            |it: &&str| languages.is_code(it) && FileKind::of(it) != FileKind::ProjectFile;
        let code: Vec<_> = names.filter(is_code).collect();
        let place = |is_meant: &dyn Fn(&str) -> bool| {
            // A folder that holds another part only wraps the whole submission.
            let is_own = |folder: &&String| {
                let inside = || code.iter().filter_map(|name| relative_to(folder, name));
                inside().next().is_some() && !inside().any(|name| self.is_of_another(name))
            };
            let mut folders: Vec<_> =
                listing.folders.iter().filter(|it| is_meant(it)).filter(is_own).cloned().collect();
            let files = code.iter().filter(|it| is_meant(it));
            let files: Vec<_> = files.map(|it| (*it).to_owned()).collect();
            let is_outside =
                |name: &String| folders.iter().all(|it| relative_to(it, name).is_none());
            if files.iter().any(|it| is_outside(it) && !is_shelved(it)) {
                folders.clear();
            }
            match folders.is_empty() {
                true => (!files.is_empty()).then_some(Place::Files(files)),
                false => Some(Place::Folders(folders)),
            }
        };
        let is_current = |name: &str| !is_shelved(name);
        let exact = place(&|name| self.matches(name) && is_current(name));
        let alike = place(&|name| self.resembles(name) && is_current(name));
        if (exact.is_some() || alike.is_none())
            && let Some(found) = place(&|name| self.matches(name))
        {
            return Some((found, None));
        }
        let is_lone = |name: &str| code == [name] && self.may_be(name);
        let found = place(&|name| self.resembles(name)).or_else(|| place(&is_lone))?;
        let (Place::Folders(names) | Place::Files(names)) = &found;
        let guess = self.guess(names);
        Some((found, Some(guess)))
    }

    /// For a file that was named, and does not match.
    pub fn guess_for(&self, name: &str) -> Resolved<Guess> {
        match self.resembles(name) || self.may_be(name) {
            true => Ok(self.guess(&[name.into()])),
            false => Err(self.absent()),
        }
    }

    fn guess(&self, names: &[String]) -> Guess {
        let text =
            format!("Nothing is named {}, so {} was taken for it.", self.glob, some_of(names));
        Guess::new(GuessKind::EntryPoint, names.iter().map(String::as_str), text)
    }

    pub fn absent(&self) -> ResolveError {
        let reason = format!("no program is named {}; hand it in under that name", self.glob);
        ResolveError::NoProgram(Obstacle::AbsentPart, reason)
    }

    /// Whether it, or a folder that holds it, is named for another part.
    fn is_of_another(&self, name: &str) -> bool {
        let mut places =
            std::iter::successors(Some(name), |it| Some(parent(it)).filter(|it| !it.is_empty()));
        !self.matches(name) && places.any(|place| self.others().any(|glob| matches(glob, place)))
    }

    /// Whether its name is another part's or holds that, as `ex2_main.c` does, and not this one's.
    pub fn is_foreign(&self, name: &str) -> bool {
        let holds_another = self.others().any(|glob| Part { glob, ..*self }.resembles(name));
        self.is_of_another(name) || holds_another && !self.matches(name) && !self.resembles(name)
    }

    fn has_its_extension(&self, name: &str) -> bool {
        let wanted = extension(self.glob);
        wanted.is_empty()
            || extension(name).is_empty()
            || WildMatch::new(&wanted).matches(&extension(name))
    }

    fn may_be(&self, name: &str) -> bool {
        self.is_only_one() && self.has_its_extension(name)
    }

    fn resembles(&self, name: &str) -> bool {
        let (wanted, own) = (words(stem(self.glob)), words(stem(name)));
        !wanted.is_empty()
            && own.windows(wanted.len()).any(|it| it == wanted)
            && self.has_its_extension(name)
            && !self.others().any(|glob| matches(glob, name))
    }

    /// The one of the `candidates` that starts the program. What only other parts use is taken out
    /// of `files`, so that it cannot break this one's build.
    pub fn entry(
        &self,
        files: &mut Files,
        mut candidates: Vec<String>,
        languages: &Languages,
    ) -> Resolved<(String, Option<Guess>)> {
        let starts = |name: &String| {
            let language = languages.of_file(name).map(|it| it.language);
            language.map(|it| it.outline(name, &files.text(name)).starts)
        };
        let best = candidates.iter().map(starts).max().flatten();
        candidates.retain(|it| starts(it) == best);
        let entry = pick(languages, files, candidates.clone())?;
        let guess = self.choice(files, &entry, candidates.len() > 1, languages);
        let is_foreign = |name: &&str| *name != entry && self.is_foreign(name);
        let foreign: Vec<_> = files.names().filter(is_foreign).map(str::to_owned).collect();
        let (own, theirs) =
            (used(files, vec![entry.clone()], languages), used(files, foreign, languages));
        files.by_name.retain(|name, _| {
            own.contains(name) || !theirs.contains(name) || !languages.is_code(name)
        });
        if let Some(setup) = languages.of_file(&entry).filter(|_| !self.is_only_one()) {
            for name in setup.language.unlinked(files, &entry) {
                files.by_name.remove(&name);
            }
        }
        Ok((entry, guess))
    }

    /// A program such as `ex1_final.py` beside `ex1.py` may well be the one that was meant.
    fn choice(
        &self,
        files: &Files,
        entry: &str,
        had_several: bool,
        languages: &Languages,
    ) -> Option<Guess> {
        let is_rival = |name: &&str| {
            let Some(language) = languages.of_file(name).map(|it| it.language) else {
                return false;
            };
            let is_spare = is_test(language, files, name)
                || is_shelved(name)
                || is_backup(name, &[entry.into()]);
            !is_spare
                && files.text(name) != files.text(entry)
                && language.outline(name, &files.text(name)).starts
        };
        let rivals: Vec<_> =
            files.names().filter(|it| self.resembles(it)).filter(is_rival).collect();
        let text = match rivals.is_empty() {
            true if !had_several => return None,
            true => format!("Of the files that match {}, {entry} was started.", self.glob),
            false => {
                format!("For {}, {entry} was started, and not {}.", self.glob, some_of(&rivals))
            }
        };
        Some(Guess {
            doubtful: !rivals.is_empty(),
            ..Guess::new(GuessKind::EntryPoint, [entry], text)
        })
    }
}

/// In any letter case and at any depth. `ex1` also stands for `ex1.py`.
fn matches(glob: &str, name: &str) -> bool {
    let (glob, name) = (glob.to_lowercase(), name.to_lowercase());
    let fits = |name: &str| {
        let mut parts = name.rsplit('/');
        glob.rsplit('/').all(|it| parts.next().is_some_and(|part| WildMatch::new(it).matches(part)))
    };
    let without_extension = &name[..name.len() - base_name(&name).len() + stem(&name).len()];
    fits(&name) || !base_name(&glob).contains('.') && fits(without_extension)
}

/// Runs of letters, and numbers without their leading zeros.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.to_lowercase().chars().collect();
    let runs = letters.chunk_by(|a, b| {
        a.is_alphabetic() && b.is_alphabetic() || a.is_numeric() && b.is_numeric()
    });
    let words = runs.filter(|run| run[0].is_alphanumeric()).map(String::from_iter);
    words.map(|word| word.trim_start_matches('0').to_owned()).collect()
}

/// The `roots`, what they import, the classes that they name, and the source beside each header.
fn used(files: &Files, mut roots: Vec<String>, languages: &Languages) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    while let Some(name) = roots.pop() {
        if !found.insert(name.clone()) {
            continue;
        }
        let is_twin =
            |it: &&str| FileKind::of(&name) == FileKind::Header && stem(it) == stem(&name);
        roots.extend(files.names().filter(is_twin).map(str::to_owned));
        let Some(language) = languages.of_file(&name).map(|it| it.language) else { continue };
        roots.extend(reachable(language, files, &name));
        if language.facts().builds_only_listed && !language.facts().includes_text {
            let outline = language.outline(&name, &files.text(&name));
            roots.extend(
                files.names().filter(|it| outline.words.contains(stem(it))).map(str::to_owned),
            );
        }
    }
    found
}
