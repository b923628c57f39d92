//! Finds the cases in a folder, under whatever names a course gave them.

mod listing;
mod named_files;
mod names;
mod pairing;
mod plan;
mod scripted;
mod sidecars;
#[cfg(test)]
mod tests;

pub use listing::Listing;
pub use names::is_secret;
pub use sidecars::{advice, working_files};

use super::{
    case::{Case, NO_INPUT},
    files::{children, name_of, real},
};
use crate::language::is_source;
use crate::model::{Comparison, Error, Result, natural_order, some_of};
use names::{Role, is_one_of, split_extension, split_folder};
use pairing::{Side, Twins};
use plan::{Plan, Unmarked};
use scripted::Scripted;
use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ffi::OsStr,
    path::{Path, PathBuf},
};

#[derive(Debug, Clone)]
pub struct CaseFolder {
    pub path: PathBuf,
    kind: Kind,
    /// What looks like cases, but lies outside the folder that was chosen.
    passed_over: Vec<String>,
    /// The unit tests and their files, which may lie here and are no cases.
    tests: BTreeSet<PathBuf>,
}

/// What is known of a case folder before its cases are read.
pub struct Survey {
    /// What must be hidden so that no case can be read. A shared folder may hold the submission.
    pub secrets: Vec<PathBuf>,
    pub has_scripts: bool,
    pub has_calls: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    /// It is there for the cases.
    Dedicated,
    /// It was named as the case folder, but holds sources too.
    Shared,
    /// The assignment's own folder, for want of a better one.
    Root,
}

impl CaseFolder {
    pub fn named(path: &Path) -> Result<Self> {
        if !path.is_dir() {
            return Err(Error::in_file(path, "is no folder; name the folder that holds the cases"));
        }
        let path = real(path)?;
        let shared = real(Path::new("."))?.starts_with(&path)
            || path.join("src").is_dir()
            || std::fs::read_dir(&path)
                .map_err(|cause| Error::unreadable(&path, cause))?
                .flatten()
                .any(|entry| is_source(&entry.file_name().to_string_lossy()));
        let kind = if shared { Kind::Shared } else { Kind::Dedicated };
        Ok(Self { kind, ..Self::only_for_cases(path) })
    }

    pub fn only_for_cases(path: PathBuf) -> Self {
        Self { path, kind: Kind::Dedicated, passed_over: Vec::new(), tests: BTreeSet::new() }
    }

    /// Beside unit tests, a folder that was only guessed must have whole cases to count.
    pub fn beside_tests(mut self, tests: BTreeSet<PathBuf>, root: &Path, is_guessed: bool) -> Self {
        self.tests = tests;
        let is_named = name_of(&self.path).eq_ignore_ascii_case("cases");
        if is_guessed && !self.tests.is_empty() && !is_named && !self.has_pairs() {
            return Self { tests: self.tests, ..Self::only_for_cases(root.join("cases")) };
        }
        // A test elsewhere may read the cases, which stay cases.
        let is_code = |it: &PathBuf| it.starts_with(&self.path) && is_source(&name_of(it));
        if (is_named || !is_guessed) && !self.tests.iter().any(is_code) {
            self.tests.retain(|it| !it.starts_with(&self.path));
        }
        self
    }

    /// `cases/`, else the one folder with a name like `tests/`, else wherever cases lie in `root`.
    pub fn within(root: &Path) -> Self {
        const USUAL: &[&str] = &["tests", "test", "testcases", "testdata", "testfiles"];
        let dedicated = Self::only_for_cases;
        let folders: Vec<_> = children(root).into_iter().filter(|path| path.is_dir()).collect();
        if let Some(cases) = folders.iter().find(|path| name_of(path).eq_ignore_ascii_case("cases"))
        {
            return dedicated(cases.clone());
        }
        let whole = Self { kind: Kind::Root, ..dedicated(root.to_owned()) };
        let mut usual = folders;
        usual.retain(|path| is_one_of(&name_of(path).replace(['_', '-', ' '], ""), USUAL));
        let mut holders = whole.holders();
        if usual.len() > 1 {
            usual.retain(|path| holders.contains(path));
        }
        if let [only] = usual.as_slice() {
            holders.retain(|path| path != only && !path.ends_with(scripted::OSTEP_FOLDER));
            // Its outputs may lie in a twin folder; if not, what lies elsewhere is someone's scratch.
            let tests = dedicated(only.clone());
            if holders.is_empty() || tests.has_pairs() {
                return Self {
                    passed_over: holders.iter().map(|path| name_of(path)).collect(),
                    ..tests
                };
            }
        }
        if holders.is_empty() { dedicated(root.join("cases")) } else { whole }
    }

    fn has_pairs(&self) -> bool {
        self.list().is_ok_and(|listing| {
            let (mut files, _) = self.sort(&listing);
            !scripted::take(&mut files).is_empty()
                || !plan::plan(&files, self.unmarked()).twins.is_empty()
        })
    }

    fn dedicated(&self) -> Option<&Path> {
        (self.kind == Kind::Dedicated).then_some(&self.path)
    }

    pub fn survey(&self) -> Survey {
        let (mut has_scripts, mut has_calls) = (false, false);
        let mut secrets = self.dedicated().map_or_else(|| self.holders(), |path| vec![path.into()]);
        secrets.extend(
            self.passed_over
                .iter()
                .map(|name| self.path.with_file_name(name))
                .filter(|path| path.is_file()),
        );
        if let Ok(listing) = self.list() {
            has_scripts = listing.files.iter().any(|path| scripted::is_script(path));
            has_calls = listing.files.iter().any(|path| scripted::is_call(path));
            let shared = self.dedicated().is_none();
            secrets.extend(
                listing
                    .links
                    .into_iter()
                    .filter(|target| !(shared && is_source(&target.to_string_lossy()))),
            );
        }
        Survey { secrets, has_scripts, has_calls }
    }

    /// The files and folders directly in this one that are, or hold, parts of cases.
    fn holders(&self) -> Vec<PathBuf> {
        let Ok(listing) = self.list() else { return Vec::new() };
        let (mut files, mut sidecars) = self.sort(&listing);
        let scripted = scripted::take(&mut files).into_iter().flat_map(|case| case.files);
        // `wcat.c` beside `wcat.run` may be the submission.
        sidecars.extend(scripted.filter(|path| !is_source(path)));
        let plan = plan::plan(&files, self.unmarked());
        let paired = plan.twins.iter().flat_map(|twins| twins.inputs.iter().chain(&twins.outputs));
        // A log such as `build.err` does not make a folder one of cases.
        let is_log = |path: &str| is_one_of(split_extension(path).1, &["err"]);
        let has_cases = !plan.twins.is_empty() || sidecars.iter().any(|path| !is_log(path));
        sidecars.retain(|_| has_cases);
        let paths = paired.chain(&plan.bare).map(|side| side.path).chain(sidecars);
        let tops: BTreeSet<_> = paths.filter_map(|path| path.split('/').next()).collect();
        tops.into_iter().map(|top| self.path.join(top)).collect()
    }

    fn list(&self) -> Result<Listing> {
        let mut listing = Listing::of(&self.path, self.kind != Kind::Dedicated)?;
        if !self.tests.is_empty() {
            listing.files.retain(|it| !self.tests.contains(&self.path.join(it)));
        }
        Ok(listing)
    }

    fn unmarked(&self) -> Unmarked {
        match self.kind {
            Kind::Dedicated => Unmarked::Inputs,
            Kind::Shared => Unmarked::InputsIfAlone,
            Kind::Root => Unmarked::Strays,
        }
    }

    /// The possible inputs and outputs, and the sidecars.
    fn sort<'a>(&self, listing: &'a Listing) -> (Vec<&'a str>, Vec<&'a str>) {
        let (mut sidecars, mut files): (Vec<_>, Vec<_>) =
            listing.files.iter().map(String::as_str).partition(|path| sidecars::is_sidecar(path));
        sidecars.extend(listing.file_folders.iter().map(String::as_str));
        files.retain(|path| {
            let name = split_folder(path).1;
            let suspect = name == "a.out"
                || (!name.contains('.') && !name.starts_with(|c: char| c.is_ascii_digit()));
            !(suspect && listing::is_program(&self.path.join(path)))
        });
        (files, sidecars)
    }

    /// The cases in their order, each a copy of `blank`, and warnings about the other files.
    pub fn cases(&self, blank: &Case, outputs_optional: bool) -> Result<(Vec<Case>, Vec<String>)> {
        if !self.path.exists() && !self.tests.is_empty() {
            return Ok(Default::default());
        } else if !self.path.exists() {
            let cause =
                "there are no cases; put them here, or name them with --cases DIR or -a DIR";
            return Err(Error::in_file(&self.path, cause));
        }
        let listing = self.list()?;
        let (mut files, sidecars) = self.sort(&listing);
        let scripted = scripted::take(&mut files);
        let without_input = inputs_of_arguments_alone(&files, &sidecars, &scripted);
        files.extend(without_input.iter().map(String::as_str));
        let unmarked = if scripted.is_empty() { self.unmarked() } else { Unmarked::Strays };
        let mut plan = plan::plan(&files, unmarked);
        plan.orphans.retain(|path| !listing::is_program(&self.path.join(path)));
        let mut warnings = Vec::new();
        let (name, is_shared) = (name_of(&self.path), self.dedicated().is_none());
        let folder =
            named_files::Folder { path: &self.path, name: &name, files: &listing.files, is_shared };
        let named = |name: &str| {
            self.case(blank, &Side { path: &format!("{name}.run"), markers: Vec::new() }, "")
        };
        let mut cases = scripted::cases(&scripted, &folder, &mut plan, &named, &mut warnings)?;
        let has_others = !cases.is_empty() || !self.tests.is_empty();
        warnings.extend(self.check(&plan, outputs_optional, has_others)?);
        let holds_input = |name: &&String| {
            let role = |path: &Path| names::role_of_extension(split_extension(&name_of(path)).1);
            children(&self.path.join(name)).iter().any(|path| role(path) == Some(Role::Input))
        };
        let passed_over: Vec<_> =
            self.passed_over.iter().chain(listing.beside.iter().filter(holds_input)).collect();
        if !passed_over.is_empty() {
            let (folder, names) = (self.path.display(), some_of(&passed_over));
            warnings
                .push(format!("using the cases in {folder} and not {names}; --cases DIR chooses"));
        }
        for twins in &plan.twins {
            let output = self.only_output(twins, &mut warnings)?;
            cases.push(Case { has_expected: true, ..self.case(blank, &twins.inputs[0], output) });
        }
        for (input, output) in plan.bare.iter().zip(plan.future_outputs(&files)) {
            cases.push(self.case(blank, input, &output));
        }
        self.tell_apart(&mut cases);
        cases.sort_unstable_by(|a, b| natural_order(&a.name, &b.name));
        self.attach(&mut cases, &sidecars, &mut warnings)?;
        let absent: HashSet<_> = without_input.iter().map(|path| self.path.join(path)).collect();
        for case in cases.iter_mut().filter(|case| absent.contains(&case.input)) {
            case.input = NO_INPUT.into();
        }
        Ok((cases, warnings))
    }

    fn check(&self, plan: &Plan, outputs_optional: bool, has_others: bool) -> Result<Vec<String>> {
        let mut faults = Vec::new();
        if !outputs_optional && !plan.bare.is_empty() {
            let names = some_of(&plan.bare.iter().map(|input| input.path).collect::<Vec<_>>());
            let or_else = if self.kind == Kind::Root { ", or the assignment with -a" } else { "" };
            faults.push(format!(
                "no expected output for {names}; add it, or name a reference{or_else}"
            ));
        }
        if !plan.orphans.is_empty() {
            let names = some_of(&plan.orphans);
            faults.push(format!(
                "no input of its own for {names}; add the input, or remove the file"
            ));
        }
        let strays = (!plan.strays.is_empty()).then(|| {
            format!("passed over, as neither input nor output: {}", some_of(&plan.strays))
        });
        if faults.is_empty() && !has_others && plan.twins.is_empty() && plan.bare.is_empty() {
            faults.push("there are no cases, such as 1.in with 1.out".into());
            faults.extend(strays.clone());
        }
        if !faults.is_empty() {
            return Err(Error::in_file(&self.path, faults.join("\n  ")));
        }
        let copies = (!plan.copies.is_empty()).then(|| {
            format!("passed over, as a copy of an expected output: {}", some_of(&plan.copies))
        });
        let warnings = strays.into_iter().chain(copies);
        Ok(warnings.map(|text| format!("{}: {text}", self.path.display())).collect())
    }

    /// Of two outputs, `.ans` beats `.out`; any others must agree.
    fn only_output<'a>(&self, twins: &Twins<'a>, warnings: &mut Vec<String>) -> Result<&'a str> {
        let (input, first) = (twins.inputs[0].path, twins.outputs[0].path);
        let listed = |sides: &[Side]| some_of(&sides.iter().map(|s| s.path).collect::<Vec<_>>());
        if twins.inputs.len() > 1 {
            let cause = format!("{first} pairs with several inputs: {}", listed(&twins.inputs));
            return Err(Error::in_file(&self.path, format!("{cause}; rename or remove one")));
        }
        if twins.outputs.len() == 1 {
            return Ok(first);
        }
        let cause = format!("{input} pairs with several outputs: {}", listed(&twins.outputs));
        let kinds: Vec<_> =
            twins.outputs.iter().map(|side| split_extension(side.path).1.to_lowercase()).collect();
        let mut contents = HashSet::new();
        for side in &twins.outputs {
            let expected = self.path.join(side.path);
            contents
                .insert(Case { expected, ..Case::blank(Comparison::default()) }.read_expected()?);
        }
        if kinds != ["ans", "out"] && contents.len() > 1 {
            return Err(Error::in_file(&self.path, format!("{cause}, which differ; keep one")));
        }
        warnings.push(format!("{}: {cause}; using {first}", self.path.display()));
        Ok(first)
    }

    fn case(&self, blank: &Case, input: &Side, output: &str) -> Case {
        let name = split_extension(input.path).0;
        let (folder, last) = split_folder(name);
        let twin_folder = |part: &&str| {
            !input.markers.is_empty()
                && names::role_of_word(part) == Some(Role::Input)
                && !output.split('/').any(|other| other == *part)
        };
        let mut group: Vec<_> = folder.split('/').filter(|part| !twin_folder(part)).collect();
        // In `3/input.txt` the folder is the case, not its group.
        if !input.markers.is_empty() && names::role_of_word(last).is_some() {
            group.pop();
        }
        Case {
            name: name.into(),
            group: group.join("/"),
            // `--cases` may name the secret folder itself, or a group in it.
            secret: names::is_secret(folder)
                || self.own_names().filter_map(OsStr::to_str).any(names::is_secret),
            input: self.path.join(input.path),
            expected: self.path.join(output),
            ..blank.clone()
        }
    }

    /// The last parts of its path, which say what it holds; not so for an assignment's folder.
    fn own_names(&self) -> impl Iterator<Item = &OsStr> {
        let is_whole = self.kind != Kind::Dedicated || self.path.ends_with("cases");
        self.path.iter().rev().take(if is_whole { 0 } else { 2 })
    }

    /// Inputs that differ only in their extension keep it in their names.
    fn tell_apart(&self, cases: &mut [Case]) {
        let mut uses = HashMap::with_capacity(cases.len());
        cases.iter().for_each(|case| *uses.entry(case.name.clone()).or_insert(0) += 1);
        for case in cases.iter_mut().filter(|case| uses[&case.name] > 1) {
            let whole = case.input.strip_prefix(&self.path).unwrap_or(&case.input);
            case.name = whole.to_string_lossy().into();
        }
    }

    fn attach(
        &self,
        cases: &mut [Case],
        sidecars: &[&str],
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        if sidecars.is_empty() {
            return Ok(());
        }
        // From the loosest spelling to the exact one, which so has the last word.
        let spellings: [fn(&str) -> String; 3] =
            [|name| names::key(name, &names::markers(name)), str::to_lowercase, str::to_owned];
        let mut owners = HashMap::new();
        for spell in spellings {
            owners.extend(cases.iter().enumerate().map(|(index, case)| (spell(&case.name), index)));
        }
        for sidecar in sidecars {
            let stem = split_extension(sidecar).0;
            let owner = spellings.iter().rev().find_map(|spell| owners.get(&spell(stem)));
            let cause = "belongs to no case; name it like its input, or remove it";
            let stray = || Error::in_file(&self.path.join(sidecar), cause);
            match owner {
                Some(owner) => sidecars::apply(&mut cases[*owner], &self.path, sidecar)?,
                // It may be a log that somebody left here.
                None if is_one_of(split_extension(sidecar).1, &["err"]) => {
                    warnings.push(stray().to_string())
                }
                None => return Err(stray()),
            }
        }
        Ok(())
    }
}

/// `X.args` with nothing to read is a case too; it pairs as if `X.in` were there.
fn inputs_of_arguments_alone(
    files: &[&str],
    sidecars: &[&str],
    scripted: &[Scripted],
) -> Vec<String> {
    let mut stems: Vec<_> = sidecars.iter().map(|path| split_extension(path)).collect();
    stems.retain(|(_, extension)| extension.eq_ignore_ascii_case("args"));
    if stems.is_empty() {
        return Vec::new();
    }
    let loose = |stem: &str| names::key(stem, &names::markers(stem));
    let inputs: HashSet<_> = (files.iter().map(|path| split_extension(path)))
        .filter(|(_, extension)| names::role_of_extension(extension) != Some(Role::Output))
        .map(|(stem, _)| stem)
        .chain(scripted.iter().map(|case| case.name))
        .map(loose)
        .collect();
    stems.retain(|(stem, _)| !inputs.contains(&loose(stem)));
    stems.into_iter().map(|(stem, _)| format!("{stem}.in")).collect()
}
