//! Reads a program's own files, and finds where they use what a rule names.

use super::{
    c_family,
    graph::{Edge, cycle},
    java,
    notes::{Dialect, Mention, Notes, What},
    python,
    resolver::{Resolver, Target},
    wanted::Usage,
};
use crate::files::{base_name, extension, is_among, parent, stem};
use crate::language::{
    code::Code,
    cpp::CPP,
    file_roles::{is_backup, is_named_like_a_test},
    imports::reachable,
    interface::Language,
    syntax::words_in,
};
use crate::model::{Location, MIB};
use std::collections::{BTreeSet, HashSet};

const MOST_FILE_BYTES: u64 = 4 * MIB;
/// With these, a Python test runs the student's file as a program.
const STARTERS: [&str; 3] = ["runpy", "subprocess", "exec"];

pub struct Survey {
    dialect: &'static Dialect,
    /// By the student's names for them.
    files: Vec<String>,
    notes: Notes,
    /// One for each mention of a name.
    targets: Vec<Option<Target>>,
    /// For each function, whether the program or the tests can reach it.
    is_live: Vec<bool>,
    /// For each file, whether it takes part in the program.
    is_used: Vec<bool>,
    is_library: bool,
}

pub struct Use {
    pub location: Location,
    /// It only makes the name available, as `import` and `#include` do.
    pub is_import: bool,
    /// How it is used, where the line may not show that: "even calls odd, which calls even".
    pub how: Option<String>,
}

impl Survey {
    /// `called` is given where the functions are called from outside, and has the names that reach
    /// them. `commands` are those of the build, which may define macros. An error says why the code
    /// cannot be read.
    pub fn of(
        language: &'static dyn Language,
        code: &Code,
        called: Option<&BTreeSet<String>>,
        commands: &str,
    ) -> Result<Self, String> {
        let (dialect, language): (_, &dyn Language) = match language.facts().name {
            "c" | "cpp" | "make" => (&c_family::DIALECT, &CPP),
            "python" => (&python::DIALECT, language),
            "java" => (&java::DIALECT, language),
            _ => {
                return Err(
                    "rules are read only from C, C++, Python and Java; set `languages`".into()
                );
            }
        };
        let names = own_files(language, code);
        let mut notes = Notes::default();
        let commands = format!("{commands} {}", code.files.text(&code.entry));
        let flags =
            commands.split_whitespace().filter_map(|it| words_in(it.strip_prefix("-D")?).next());
        notes.macros.extend(flags.map(str::to_owned));
        for name in code.files.names().filter(|it| is_code(&CPP, it)) {
            notes.macros.extend(c_family::macros_in(&code.files.text(name)).map(str::to_owned));
        }
        for (index, name) in names.iter().enumerate() {
            let (text, shown) = (code.files.text(name), code.students_name(name));
            if text.len() as u64 > MOST_FILE_BYTES {
                let limit = MOST_FILE_BYTES / MIB;
                return Err(format!(
                    "{shown} is larger than the {limit} MiB that rules are read from"
                ));
            }
            (dialect.read)(&mut notes, index, name, &text)
                .ok_or(format!("{shown} takes too long to parse"))?;
        }
        if !dialect.shares_names {
            add_own_modules(&mut notes, &names);
        }

        let given = code.given.iter().filter(|it| is_code(language, it));
        let mut roots: BTreeSet<String> =
            given.flat_map(|it| language.outline(it, &code.files.text(it)).words.clone()).collect();
        // A harness starts in the place of `main`, unless its tests start the whole program.
        roots.remove("main");
        roots.extend(called.into_iter().flatten().cloned());
        if called.is_none_or(|names| STARTERS.iter().any(|it| names.contains(*it))) {
            roots.extend(["main", python::WHEN_STARTED].map(str::to_owned));
        }
        let resolver = Resolver::new(&notes, dialect);
        let resolve = |it: &Mention| match &it.what {
            What::Name(name) => Some(resolver.resolve(it, name)),
            _ => None,
        };
        let targets: Vec<_> = notes.mentions.iter().map(resolve).collect();
        let is_live = live_functions(&notes, &resolver, &targets, &roots);
        let is_used = used_files(language, code, &names, &notes, &is_live);
        let files = names.iter().map(|it| code.students_name(it).to_owned()).collect();
        Ok(Self { dialect, files, notes, targets, is_live, is_used, is_library: called.is_some() })
    }

    /// For `must_not_use`. A doubtful call is no recursion here. Code that never runs counts too,
    /// but not an unused macro, nor what the tests of a library cannot reach.
    pub fn certain_uses(&self, usage: &Usage) -> Vec<Use> {
        let counts = |function: usize| {
            self.is_live[function] || !(self.is_library || self.notes.functions[function].is_macro)
        };
        self.uses(usage, &counts, false)
    }

    /// For `must_use`. A doubtful call may be a recursion here, but code that never runs does not count.
    pub fn possible_uses(&self, usage: &Usage) -> Vec<Use> {
        self.uses(usage, &|function| self.is_live[function], true)
    }

    fn uses(&self, usage: &Usage, counts: &dyn Fn(usize) -> bool, takes_doubts: bool) -> Vec<Use> {
        let mentions = self.notes.mentions.iter().zip(&self.targets).enumerate();
        let counted =
            mentions.filter(|(_, (it, _))| self.is_used[it.file] && it.inside.is_none_or(counts));
        if *usage != Usage::Recursion {
            let found = counted.filter(|(_, (it, target))| self.is_use(usage, it, target.as_ref()));
            let mut found: Vec<_> = found.map(|(_, (it, _))| self.use_at(it, None)).collect();
            found.sort_by_cached_key(|it| {
                (it.is_import, it.location.file.clone(), it.location.line)
            });
            found.dedup_by(|a, b| a.location == b.location);
            return found;
        }
        let mut calls = vec![Vec::new(); self.notes.functions.len()];
        for (mention, (it, target)) in counted {
            if let (Some(from), Some(Target::Own { functions, is_certain })) = (it.inside, target)
                && (takes_doubts || *is_certain)
            {
                calls[from].extend(functions.iter().map(|&to| Edge { mention, to }));
            }
        }
        cycle(&calls).and_then(|it| self.recursion(&it)).into_iter().collect()
    }

    fn recursion(&self, round: &[Edge]) -> Option<Use> {
        let name = |edge: &Edge| &self.notes.functions[edge.to].name;
        let (first, start) = (round.first()?, name(round.last()?));
        let how = match round.len() {
            1 => format!("`{start}` calls itself"),
            2 => format!("`{start}` calls `{}`, which calls `{start}`", name(first)),
            _ => format!("`{start}` calls `{}`, which leads back to `{start}`", name(first)),
        };
        Some(self.use_at(&self.notes.mentions[first.mention], Some(how)))
    }

    fn use_at(&self, mention: &Mention, how: Option<String>) -> Use {
        Use {
            location: Location { file: self.files[mention.file].clone(), line: mention.line },
            is_import: matches!(mention.what, What::Import(_)),
            how,
        }
    }

    fn is_use(&self, usage: &Usage, mention: &Mention, target: Option<&Target>) -> bool {
        let wildcards = self.notes.wildcards.iter().filter(|(file, _)| *file == mention.file);
        let mut prefixes = wildcards.map(|(_, module)| &module[..]).chain([&[][..]]);
        match (&mention.what, target) {
            (What::Loop, _) => *usage == Usage::Loop,
            (What::Global, _) => *usage == Usage::Global,
            (What::Keyword(word), _) => usage.covers_member(word, |_| false),
            (What::Header(name), _) => usage.covers_header(name),
            (What::Import(path), _) => {
                path.first().is_some_and(|it| !self.notes.types.contains(it))
                    && usage.covers_path(&[], path)
            }
            (What::Name(name), Some(Target::Library(path))) => {
                let is_cpp_call =
                    name.call.is_some() && extension(&self.files[mention.file]) != "c";
                is_cpp_call
                    && is_code(&CPP, &self.files[mention.file])
                    && path.last().is_some_and(|it| usage.declares(it))
                    || prefixes.any(|prefix| usage.covers_path(prefix, path))
            }
            (_, Some(Target::Member(name, known))) => {
                usage.covers_member(name, |owner| match known {
                    // `List` also stands for `ArrayList`.
                    Some(known) => [(owner, &**known), (known, owner)]
                        .iter()
                        .any(|(a, b)| a.to_lowercase().ends_with(&b.to_lowercase())),
                    None => (self.dialect.is_type)(owner),
                })
            }
            _ => false,
        }
    }
}

fn is_code(language: &dyn Language, name: &str) -> bool {
    let facts = language.facts();
    [facts.extensions, facts.header_extensions, facts.also_builds]
        .iter()
        .any(|it| is_among(it, &extension(name)))
}

/// The student's files that the build or the tests may take, less their own tests and spare copies.
fn own_files(language: &dyn Language, code: &Code) -> Vec<String> {
    let is_spare = |it: &&String| {
        **it != code.entry && (is_backup(it, &code.sources) || is_named_like_a_test(it))
    };
    let (spare, mut starts): (Vec<_>, Vec<_>) = code.sources.iter().partition(is_spare);
    // Only a build tool or a harness still has to choose among the sources.
    let has_chosen = code.sources.contains(&code.entry);
    if starts.is_empty() || has_chosen {
        starts.extend(spare);
    }
    let mut names: BTreeSet<_> =
        starts.iter().flat_map(|it| reachable(language, &code.files, it)).collect();
    // A header may be found through the build's flags, or be included by a test alone.
    let is_header = |it: &&str| is_among(language.facts().header_extensions, &extension(it));
    let is_named = |header: &&str| {
        let mut texts = code.files.names().filter(|it| it != header).map(|it| code.files.text(it));
        !has_chosen || texts.any(|text| text.contains(base_name(header)))
    };
    names.extend(code.files.names().filter(is_header).filter(is_named).map(str::to_owned));
    names.into_iter().filter(|it| !code.given.contains(it) && is_code(language, it)).collect()
}

/// A Python file that imports its own name means the library's module.
fn add_own_modules(notes: &mut Notes, names: &[String]) {
    for (file, name) in names.iter().enumerate() {
        let imports_namesake = notes.mentions.iter().any(|it| {
            it.file == file && matches!(&it.what, What::Import(path) if path.first().is_some_and(|it| it == stem(name)))
        });
        let parts = parent(name).split('/').chain((!imports_namesake).then_some(stem(name)));
        notes.types.extend(parts.filter(|it| !it.is_empty()).map(str::to_owned));
    }
}

/// A function is live once live code has its name anywhere, which errs towards too many.
fn live_functions(
    notes: &Notes,
    resolver: &Resolver,
    targets: &[Option<Target>],
    roots: &BTreeSet<String>,
) -> Vec<bool> {
    let mut reached = vec![Vec::new(); notes.functions.len()];
    let mut pending: Vec<usize> =
        roots.iter().flat_map(|it| resolver.functions_named(it)).copied().collect();
    pending.extend((0..notes.functions.len()).filter(|&it| notes.functions[it].is_implicit));
    for (mention, target) in notes.mentions.iter().zip(targets) {
        let list = mention.inside.map_or(&mut pending, |it| &mut reached[it]);
        if let What::Name(name) = &mention.what {
            list.extend(name.path.iter().flat_map(|it| resolver.functions_named(it)));
        }
        if let Some(Target::Own { functions, .. }) = target {
            list.extend(functions);
        }
    }
    let mut is_live = vec![false; notes.functions.len()];
    while let Some(function) = pending.pop() {
        is_live[function] = true;
        pending.append(&mut reached[function]);
    }
    is_live
}

/// Those with a live function or with none at all, and all that they import.
fn used_files(
    language: &dyn Language,
    code: &Code,
    names: &[String],
    notes: &Notes,
    is_live: &[bool],
) -> Vec<bool> {
    let takes_part = |&(file, name): &(usize, &String)| {
        let own = || notes.functions.iter().zip(is_live).filter(|(it, _)| it.file == file);
        *name == code.entry || own().next().is_none() || own().any(|(_, is_live)| *is_live)
    };
    let starts =
        names.iter().enumerate().filter(takes_part).map(|(_, name)| name).chain(&code.given);
    let starts = starts.filter(|it| is_code(language, it));
    let used: HashSet<_> = starts.flat_map(|it| reachable(language, &code.files, it)).collect();
    names.iter().map(|name| used.contains(name)).collect()
}
