//! An assignment once it has been read, whatever its format on disk.

use super::{
    case::Case,
    case_layers::CaseLayers,
    cases::CaseFolder,
    demands, file_layer,
    files::{name_of, real},
    flags::Overrides,
    groups,
    icpc::{self, Package},
    judge::{Checker, Judge, Protocol},
    known::KnownSubmission,
    origin::{Origin, locate},
    programs::{conventional_reference, files_of},
    rules::{CaseRules, CheckerChoice},
    settings::{Comparing, DerivedTime, Settings, TimeLimit},
    settings_file::{Count, Sandbox, SettingsFile},
    soundness,
    suite::Suite,
    test_list::TestList,
    unit_tests::{self, TestFile},
};
use crate::language::LanguageSettings;
use crate::model::{Comparison, Error, Limits, Points, Result, some_of};
use crate::project::{Part, Source};
use std::{
    collections::BTreeSet,
    num::NonZero,
    path::{Path, PathBuf},
    sync::OnceLock,
};

/// Everything but the cases, so that `solve` and `hunt` work without any.
#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    pub root: PathBuf,
    pub cases_dir: PathBuf,
    pub origin: Origin,
    pub limits: Limits,
    /// Where no time limit is stated, how it follows from the accepted solutions.
    pub derived_time: Option<DerivedTime>,
    /// False where the output limit is the default, which grows to fit a large expected output.
    pub output_limit_stated: bool,
    /// For an input that is no stored case.
    pub comparison: Comparison,
    /// The part of `comparison` that the command line and `casemark.toml` state.
    pub stated_comparing: Comparing,
    /// What a run must end with, unless its case says otherwise. `None` accepts any.
    pub exit_code: Option<i32>,
    /// For an input that is no stored case.
    pub checker_args: Vec<String>,
    /// For a case in no group.
    pub rules: CaseRules,
    /// Every `program` that a case may have.
    pub parts: Vec<String>,
    pub judge: Judge,
    pub reference: Option<Source>,
    pub generator: Option<Source>,
    /// All must accept an input.
    pub validators: Vec<Source>,
    pub languages: LanguageSettings,
    pub known: Vec<KnownSubmission>,
    pub test_files: Vec<TestFile>,
    /// The tests of each of the `test_files`. Listing them takes a run, so the suite waits for this.
    pub test_lists: OnceLock<Vec<TestList>>,
    /// It has calls or unit tests.
    pub calls_functions: bool,
    /// What no student's program may read: cases, reference, known solutions, checkers, settings.
    pub secrets: Vec<PathBuf>,
    /// `grade` goes on with a warning where answers cannot be hidden.
    pub sandbox_optional: bool,
    pub max_timeouts: Option<NonZero<usize>>,
    /// No message may say more of a secret case than its name.
    pub hide_secret: bool,
    /// Things worth a line on standard error.
    pub warnings: Vec<String>,
    cases: CaseSource,
}

/// Where the cases and their points are read from.
#[derive(Debug)]
struct CaseSource {
    folder: CaseFolder,
    file: SettingsFile,
    layers: CaseLayers,
    /// The score with which a checker gives full marks; `None` is the case's own points.
    full_score: Option<Points>,
    package: Option<Package>,
    /// The cases are not the package's own.
    is_replaced: bool,
}

impl Assignment {
    pub fn open(flags: &Overrides) -> Result<Self> {
        let here = real(Path::new("."))?;
        let (root, origin) = locate(flags.assignment.as_deref().unwrap_or(&here))?;
        let mut file = SettingsFile::read(&root)?;
        let (folder, own_cases) = case_folders(&mut file, &root, &origin, flags)?;
        let mut warnings = file_layer::misnamed_settings(&root);
        let package =
            matches!(origin, Origin::Icpc(_)).then(|| read_package(&root, &file)).transpose()?;

        let from_package =
            package.as_ref().map(|it| icpc::settings(it, &mut warnings)).transpose()?;
        let (from_package, checker_args) = from_package.unwrap_or_default();
        let layers = [flags.settings(&here)?, file_layer::settings(&file, &root)?, from_package];
        // A program that a higher layer replaces would still give answers away.
        let mut secrets: Vec<_> =
            layers.iter().flat_map(Settings::programs).flat_map(files_of).collect();
        let known = file_layer::known(&file, &root);
        let test_files = unit_tests::read(&file, &root, &solutions(&secrets, &known, &root))?;
        let of_tests = test_files.iter().flat_map(|it| it.piece.files.names());
        let of_tests: BTreeSet<_> = of_tests.map(|it| root.join(it)).collect();
        secrets.extend(test_files.iter().flat_map(|it| hidden_files(it, &root)));
        let folder = folder.beside_tests(of_tests, &root, file.keys.cases.is_none());
        secrets.extend(own_cases.iter().flat_map(|it| it.survey().secrets));
        let survey = folder.survey();
        secrets.extend(survey.secrets);
        let stated_comparing = layers[0].comparing.over(layers[1].comparing);
        let [from_flags, from_file, from_package] = layers.clone();
        let case_layers = CaseLayers::new(from_flags, from_file.over(from_package), &file, &root)?;
        secrets.extend(case_layers.checkers.iter().flat_map(|(_, it)| files_of(&it.source)));
        let settings = layers.into_iter().reduce(Settings::over).unwrap_or_default();

        let shows_submission = package.as_ref().is_some_and(Package::shows_submission);
        let (judge, defaults) = (settings.chosen_judge(shows_submission)?, Limits::default());
        if (flags.float_tolerance.is_some() || flags.ignore_case)
            && !matches!(judge, Judge::Compare)
        {
            let cause = "--float-tolerance and --ignore-case do nothing where a program judges";
            warnings.push(cause.into());
        }
        let (cpu, derived_time) = match settings.time_limit.transpose()? {
            Some(TimeLimit::Fixed(cpu)) => (cpu, None),
            Some(TimeLimit::Derived(rule)) => (defaults.cpu, Some(rule)),
            None => (defaults.cpu, None),
        };
        let mut assignment = Self {
            name: settings.name.unwrap_or_else(|| name_of(&root)),
            cases_dir: folder.path.clone(),
            origin,
            output_limit_stated: settings.output_bytes.is_some(),
            limits: Limits {
                cpu,
                memory_bytes: settings.memory_bytes.unwrap_or(Ok(defaults.memory_bytes))?,
                output_bytes: settings.output_bytes.unwrap_or(Ok(defaults.output_bytes))?,
                ..defaults
            },
            derived_time,
            comparison: settings.comparing.comparison(),
            stated_comparing,
            exit_code: (settings.ignore_exit_code != Some(true)).then_some(0),
            checker_args,
            rules: case_layers.usual_rules(),
            parts: case_layers.parts(),
            judge,
            reference: settings
                .reference
                .or_else(|| conventional_reference(&root).transpose())
                .transpose()?,
            generator: settings.generator.transpose()?,
            validators: settings.validator.into_iter().collect::<Result<_>>()?,
            languages: LanguageSettings {
                allowed: settings.languages.transpose()?,
                build_time_limit: settings.build_time_limit.transpose()?,
                keeps_all_files: survey.has_scripts,
                ..file_layer::language_tables(&file, &root)?
            },
            known,
            calls_functions: survey.has_calls || !test_files.is_empty(),
            test_files,
            test_lists: OnceLock::new(),
            secrets,
            sandbox_optional: file.keys.sandbox == Sandbox::Preferred,
            max_timeouts: file.keys.max_timeouts.and_then(|Count::Whole(most)| NonZero::new(most)),
            hide_secret: flags.hide_secret,
            warnings,
            cases: CaseSource {
                full_score: file_layer::full_score(&file, settings.protocol.unwrap_or_default())?,
                is_replaced: flags.cases.is_some() || file.keys.cases.is_some(),
                folder,
                file,
                layers: case_layers,
                package,
            },
            root,
        };
        assignment.add_lists_of_package(flags)?;
        assignment.gather_secrets();
        Ok(assignment)
    }

    pub fn reference_source(&self) -> Result<&Source> {
        self.reference.as_ref().ok_or_else(|| {
            let cause = "has no reference solution; name one with --reference PROGRAM or in \
                         casemark.toml, or choose an assignment with -a";
            Error::in_file(&self.root, cause)
        })
    }

    /// Reads the case folder as it is now.
    pub fn suite(&self) -> Result<Suite> {
        let CaseSource { folder, file, layers, full_score, package, is_replaced } = &self.cases;
        if let (Some(package), false) = (package, is_replaced) {
            let mut suite = icpc::suite(package, self.stated_comparing)?;
            if self.rules.check_stderr == Some(true) || self.rules.check_files {
                let cause = "an ICPC package has no X.err or X.outfiles/; remove `check_stderr` \
                             and `check_files`";
                return Err(Error::in_file(file.path(), cause));
            }
            suite.cases.iter_mut().for_each(|case| case.rules = self.rules.clone());
            suite.warnings.extend(self.check(&suite.cases)?);
            // A testlib checker's "partly right" is no accept, though the package has no scores.
            if self.judge.programs().any(|it| it.protocol == Protocol::Testlib) {
                suite.scoring.count_ignored_scores(full_score.as_ref());
            }
            return Ok(suite);
        }
        let outputs_optional = self.reference.is_some()
            || matches!(self.judge, Judge::Interactor(_))
            || layers.may_need_no_output();
        let (mut cases, mut warnings) = folder.cases(&self.blank_case(), outputs_optional)?;
        let lists = self.test_lists.get().cloned().map_or_else(|| self.stored_lists(), Ok)?;
        cases.extend(unit_tests::items(&self.test_files, &lists, &self.blank_case()));
        let skipped: Vec<_> = lists.iter().flat_map(|it| &it.skipped).collect();
        warnings.extend((!skipped.is_empty()).then(|| {
            format!("skipped or expected to fail, and so counted for nobody: {}", some_of(&skipped))
        }));
        layers.apply(&mut cases, file, &self.judge)?;
        cases.iter_mut().filter(|it| it.test.is_some()).for_each(unit_tests::drop_other_rules);
        warnings.extend(self.check(&cases)?);
        if self.reference.is_none() {
            let is_checked = |case: &&Case| !self.checkers_of(case).is_empty();
            let unanswered = cases.iter().filter(|case| !case.has_expected).filter(is_checked);
            let names: Vec<_> = unanswered.map(|case| &*case.name).collect();
            let cause = "there is no expected output and no reference, so the checker gets an empty answer for";
            warnings.extend((!names.is_empty()).then(|| format!("{cause} {}", some_of(&names))));
        }
        cases.extend(demands::items(file, &cases, |group| self.program_of_group(group))?);
        let scoring = groups::scoring(&mut cases, file, full_score.as_ref(), &mut warnings)?;
        Ok(Suite::new(cases, scoring, warnings))
    }

    /// Those that an export wrote beside the test files.
    pub fn stored_lists(&self) -> Result<Vec<TestList>> {
        let path = |it: &TestFile| self.root.join(TestList::file_for(&it.piece.name));
        self.test_files.iter().map(|it| TestList::read(&path(it))).collect()
    }

    /// The language of the unit tests with this `program`, if it has any.
    pub fn tested_language(&self, program: &Option<String>) -> Option<&'static str> {
        let mut files =
            self.test_files.iter().filter(|it| self.program_of_group(&it.group) == *program);
        Some(files.next()?.piece.framework?.language().facts().name)
    }

    /// The `program` of the tests and rules in this group.
    pub fn program_of_group(&self, group: &str) -> Option<String> {
        let stated = self.stated_program(group).filter(|it| self.parts.contains(it));
        stated.or_else(|| self.rules.program.clone())
    }

    /// Returns the warnings.
    fn check(&self, cases: &[Case]) -> Result<Vec<String>> {
        if self.judge.interactor().is_some() {
            soundness::check_interactive(cases)?;
        }
        soundness::check(cases, self.reference.is_some(), |case| self.is_compared(case))
    }

    /// The `program` that the file states for a new case in this sub-folder.
    pub fn stated_program(&self, group: &str) -> Option<String> {
        let case = Case {
            name: format!("{group}/generated-1").into(),
            group: group.into(),
            ..self.blank_case()
        };
        self.cases.layers.stated_program(&case)
    }

    /// How the program of the cases with this `program` is picked.
    pub fn part<'a>(&'a self, program: &'a Option<String>) -> Option<Part<'a>> {
        program.as_deref().map(|glob| Part { glob, all: &self.parts })
    }

    /// Those that groups name, each with the name of its table.
    pub fn group_checkers(&self) -> &[(String, Checker)] {
        &self.cases.layers.checkers
    }

    pub fn checkers_of(&self, case: &Case) -> &[Checker] {
        match case.rules.checker {
            CheckerChoice::Usual => self.judge.checkers(),
            CheckerChoice::Off => &[],
            CheckerChoice::OfGroup(index) => std::slice::from_ref(&self.group_checkers()[index].1),
        }
    }

    /// Whether no program judges its output.
    pub fn is_compared(&self, case: &Case) -> bool {
        self.judge.interactor().is_none() && self.checkers_of(case).is_empty()
    }

    /// A case with no files yet, judged by the assignment's rules.
    pub fn blank_case(&self) -> Case {
        let (exit_code, checker_args) = (self.exit_code, self.checker_args.clone());
        Case { exit_code, checker_args, rules: self.rules.clone(), ..Case::blank(self.comparison) }
    }

    /// These add to what `casemark.toml` lists, where a setting would replace it.
    fn add_lists_of_package(&mut self, flags: &Overrides) -> Result<()> {
        let Some(package) = &self.cases.package else { return Ok(()) };
        self.warnings.extend(package.badly_named());
        let validators = package.validators(&mut self.warnings);
        self.validators.extend(validators.into_iter().filter(|_| flags.validator.is_none()));
        self.languages.overlays.extend(package.overlays(&self.languages));
        self.known.extend(icpc::submissions(package, &self.languages, &mut self.warnings)?);
        self.secrets.extend(package.secrets());
        if matches!(self.judge, Judge::Compare) {
            self.warnings.extend(package.unused_validator());
        }
        Ok(())
    }

    fn gather_secrets(&mut self) {
        let mut named = std::mem::take(&mut self.secrets);
        let known = self.known.iter().map(|known| &known.source);
        named.extend(self.reference.iter().chain(&self.validators).chain(known).flat_map(files_of));
        // History holds every file that was ever committed.
        named.extend([
            self.cases.file.path().into(),
            self.root.join("reference"),
            self.root.join(".git"),
        ]);
        if let Origin::Bundled(home) | Origin::Icpc(Some(home)) = &self.origin {
            named.push(home.path().to_owned());
        }
        self.secrets = named.iter().filter_map(|path| path.canonicalize().ok()).collect();
        self.secrets.sort();
        self.secrets.dedup_by(|inner, outer| inner.starts_with(outer));
    }
}

/// Where a test's helpers are never sought. `programs` are those that the settings name.
fn solutions(programs: &[PathBuf], known: &[KnownSubmission], root: &Path) -> Vec<PathBuf> {
    let usual = conventional_reference(root).ok().flatten();
    let sources = known.iter().map(|it| &it.source).chain(&usual);
    sources.flat_map(files_of).chain(programs.iter().cloned()).collect()
}

/// An open test's data may be the submission's too, where that lies beside the tests.
fn hidden_files<'a>(
    TestFile { piece, .. }: &'a TestFile,
    root: &'a Path,
) -> impl Iterator<Item = PathBuf> + 'a {
    let names = piece.files.names().filter(|it| piece.is_secret || *it == piece.name);
    names.map(|it| root.join(it))
}

/// The folder of the cases, and the assignment's own if `--cases` replaces it, with its points.
fn case_folders(
    file: &mut SettingsFile,
    root: &Path,
    origin: &Origin,
    flags: &Overrides,
) -> Result<(CaseFolder, Option<CaseFolder>)> {
    let own = match (&file.keys.cases, origin) {
        (Some(name), _) => CaseFolder::named(&file_layer::folder(name, root, file)?)?,
        (None, Origin::Icpc(_)) => CaseFolder::only_for_cases(root.join("data")),
        (None, _) if flags.cases.is_some() => CaseFolder::only_for_cases(root.join("cases")),
        (None, _) => CaseFolder::within(root),
    };
    let Some(path) = &flags.cases else { return Ok((own, None)) };
    file.keys.groups.clear();
    Ok((CaseFolder::named(path)?, Some(own)))
}

fn read_package(root: &Path, file: &SettingsFile) -> Result<Package> {
    match file.keys.groups.keys().next() {
        Some(name) => {
            Err(file.error(name, "an ICPC package has its own groups; remove this table"))
        }
        None => Package::read(root),
    }
}
