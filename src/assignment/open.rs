//! Opens an assignment: a flag beats its settings, which beat the defaults.

use super::{
    Assignment, Case, Checker, Judge, KnownSubmission, Origin, Overrides, Protocol, Suite, bundled,
    cases::CaseFolder,
    files::{children, name_of, real},
    groups,
    icpc::{self, Package},
    programs,
    settings::{self, AMOUNT, FACTOR, Sandbox, SettingsFile},
};
use crate::archive::{self, Rules};
use crate::language::LanguageSettings;
use crate::model::{
    CompareMode, Comparison, Error, Limits, Points, Result, Tolerance, did_you_mean, some_of,
};
use crate::project::Source;
use std::path::{Path, PathBuf};
use toml::Spanned;

/// How the cases and their points are to be read.
#[derive(Debug)]
pub struct Layout {
    folder: CaseFolder,
    file: SettingsFile,
    /// The score with which a checker gives full marks; `None` is the case's own points.
    full_score: Option<Points>,
    package: Option<Package>,
    /// The cases are not the package's own.
    replaced: bool,
}

impl Assignment {
    pub fn open(flags: &Overrides) -> Result<Self> {
        let here = real(Path::new("."))?;
        let (root, origin) = locate(flags.assignment.as_deref().unwrap_or(&here))?;
        let mut assignment = Self::from_folder(root, origin, flags)?;
        if matches!(assignment.origin, Origin::Icpc(_)) {
            assignment.read_package(flags)?;
        }
        assignment.obey(flags, &here)?;
        assignment.gather_secrets();
        Ok(assignment)
    }

    /// What a run must end with, unless its case says otherwise. `None` accepts any.
    pub fn exit_code(&self) -> Option<i32> {
        (!self.layout.file.settings.ignore_exit_code).then_some(0)
    }

    /// Reads the case folder as it is now.
    pub fn suite(&self) -> Result<Suite> {
        let Layout { folder, file, full_score, package, replaced } = &self.layout;
        if let (Some(package), false) = (package, replaced) {
            return package.suite();
        }
        let blank = Case {
            exit_code: self.exit_code(),
            checker_args: self.checker_args.clone(),
            ..Case::blank(self.comparison)
        };
        let outputs_optional =
            self.reference.is_some() || matches!(self.judge, Judge::Interactor(_));
        let (mut cases, mut warnings) = folder.cases(&blank, outputs_optional)?;
        let scoring = groups::scoring(&mut cases, file, full_score.as_ref(), &mut warnings)?;
        Ok(Suite { cases, scoring, warnings })
    }

    fn read_package(&mut self, flags: &Overrides) -> Result<()> {
        let file = std::mem::take(&mut self.layout.file);
        let settings = &file.settings;
        if let Some(name) = settings.groups.keys().next() {
            return Err(file.error(name, "an ICPC package has its own groups; remove this table"));
        }
        let comparing = Overrides {
            compare: flags.compare.or(settings.compare.map(Into::into)),
            float_tolerance: flags
                .float_tolerance
                .or(settings.float_tolerance.map(|bound| bound.0)),
            ignore_case: flags.ignore_case || settings.ignore_case,
            ..Overrides::default()
        };
        let package = Package::read(&self.root, comparing)?;
        package.describe(self, settings)?;
        (self.layout.file, self.layout.package) = (file, Some(package));
        Ok(())
    }

    fn from_folder(root: PathBuf, origin: Origin, flags: &Overrides) -> Result<Self> {
        let mut file = SettingsFile::read(&root)?;
        let own_cases = match (&file.settings.cases, &origin) {
            (Some(name), _) => CaseFolder::named(&existing(name, &root, &file)?)?,
            (None, Origin::Icpc(_)) => CaseFolder::only_for_cases(root.join("data")),
            (None, _) if flags.cases.is_some() => CaseFolder::only_for_cases(root.join("cases")),
            (None, _) => CaseFolder::within(&root),
        };
        let mut secrets = vec![file.path().to_owned(), root.join("reference")];
        let replaced = flags.cases.is_some() || file.settings.cases.is_some();
        let folder = match &flags.cases {
            Some(path) => {
                file.settings.groups.clear();
                secrets.extend(own_cases.secrets());
                CaseFolder::named(path)?
            }
            None => own_cases,
        };
        let settings = &file.settings;
        let program = |text: &Option<Spanned<String>>, flag: &Option<String>| {
            let Some(text) = text else { return Ok(None) };
            match programs::parse(text.get_ref(), &root) {
                Ok(source) => Ok(Some(source)),
                Err(_) if flag.is_some() => Ok(None),
                Err(cause) => Err(file.error(text, cause)),
            }
        };
        let protocol = flags.checker_protocol.or(settings.checker_protocol).unwrap_or_default();
        if let (Some(checker), Some(_)) = (&settings.checker, &settings.interactor) {
            return Err(file.error(checker, "give a `checker` or an `interactor`, not both"));
        }
        let judge = match (
            program(&settings.checker, &flags.checker)?,
            program(&settings.interactor, &flags.interactor)?,
        ) {
            (_, Some(source)) => Judge::Interactor(Checker { source, protocol }),
            (Some(source), _) => Judge::Checkers(vec![Checker { source, protocol }]),
            _ => Judge::Compare,
        };
        let reference = match program(&settings.reference, &flags.reference)? {
            None if flags.reference.is_none() => programs::conventional_reference(&root)?,
            named => named,
        };
        let defaults = Limits::default();
        let full_score = full_score(&file, protocol)?;
        Ok(Self {
            name: settings
                .name
                .clone()
                .filter(|name| !name.trim().is_empty())
                .unwrap_or_else(|| name_of(&root)),
            cases_dir: folder.path.clone(),
            origin,
            limits: Limits {
                cpu: settings.time_limit.map_or(defaults.cpu, |limit| limit.0),
                memory_bytes: settings.memory_limit.map_or(defaults.memory_bytes, |limit| limit.0),
                output_bytes: settings.output_limit.map_or(defaults.output_bytes, |limit| limit.0),
            },
            derived_time: None,
            output_limit_stated: settings.output_limit.is_some(),
            comparison: Comparison {
                mode: settings.compare.map(Into::into).unwrap_or_default(),
                tolerance: settings.float_tolerance.map(|amount| either_bound(amount.0)),
                ignore_case: settings.ignore_case,
            },
            checker_args: Vec::new(),
            judge,
            reference,
            generator: program(&settings.generator, &flags.generator)?,
            validators: program(&settings.validator, &flags.validator)?.into_iter().collect(),
            languages: languages(&file, &root)?,
            known: known(&file, &root),
            secrets,
            sandbox_optional: settings.sandbox == Sandbox::Preferred,
            warnings: misnamed_settings(&root),
            layout: Layout { folder, file, full_score, package: None, replaced },
            root,
        })
    }

    fn obey(&mut self, flags: &Overrides, here: &Path) -> Result<()> {
        // A program that a flag replaces would still give answers away.
        self.secrets.extend(self.program_files());
        let program = |flag: &str, text: &Option<String>| {
            let parsed = text.as_deref().map(|text| programs::parse(text, here)).transpose();
            parsed.map_err(|cause| Error::Invalid(format!("--{flag}: {cause}")))
        };
        self.reference = program("reference", &flags.reference)?.or(self.reference.take());
        self.generator = program("generator", &flags.generator)?.or(self.generator.take());
        if let Some(validator) = program("validator", &flags.validator)? {
            self.validators = vec![validator];
        }
        let file = &self.layout.file;
        let protocol =
            flags.checker_protocol.or(file.settings.checker_protocol).unwrap_or_default();
        if let Some(source) = program("interactor", &flags.interactor)? {
            self.judge = Judge::Interactor(Checker { source, protocol });
        } else if let Some(source) = program("checker", &flags.checker)? {
            self.judge = Judge::Checkers(vec![Checker { source, protocol }]);
        } else if flags.compare.is_some() && matches!(self.judge, Judge::Checkers(_)) {
            self.judge = Judge::Compare;
        }
        if (flags.float_tolerance.is_some() || flags.ignore_case)
            && !matches!(self.judge, Judge::Compare)
        {
            let cause = "--float-tolerance and --ignore-case do nothing where a program judges";
            self.warnings.push(cause.into());
        }
        if let Some(cpu) = flags.time_limit {
            (self.limits.cpu, self.derived_time) = (cpu, None);
        }
        self.limits.memory_bytes = flags.memory_bytes.unwrap_or(self.limits.memory_bytes);
        self.limits.output_bytes = flags.output_bytes.unwrap_or(self.limits.output_bytes);
        self.output_limit_stated |= flags.output_bytes.is_some();
        if let Some(Err(cause)) = flags.float_tolerance.map(|bound| AMOUNT.check(bound)) {
            return Err(Error::Invalid(format!("--float-tolerance: {cause}")));
        }
        self.comparison = flags.over(self.comparison);
        Ok(())
    }

    fn program_files(&self) -> Vec<PathBuf> {
        let judges = match &self.judge {
            Judge::Compare => &[],
            Judge::Checkers(checkers) => checkers.as_slice(),
            Judge::Interactor(interactor) => std::slice::from_ref(interactor),
        };
        (self.reference.iter().chain(&self.generator).chain(&self.validators))
            .chain(judges.iter().map(|judge| &judge.source))
            .chain(self.known.iter().map(|known| &known.source))
            .flat_map(programs::files_of)
            .collect()
    }

    fn gather_secrets(&mut self) {
        let mut named = std::mem::take(&mut self.secrets);
        named.extend(self.program_files());
        named.extend(self.layout.folder.secrets());
        // History holds every file that was ever committed.
        named.push(self.root.join(".git"));
        if let Origin::Bundled(home) | Origin::Icpc(Some(home)) = &self.origin {
            named.push(home.path().to_owned());
        }
        self.secrets = named.iter().filter_map(|path| path.canonicalize().ok()).collect();
        self.secrets.sort();
        self.secrets.dedup_by(|inner, outer| inner.starts_with(outer));
    }
}

impl Overrides {
    pub(super) fn over(&self, stated: Comparison) -> Comparison {
        // `--compare exact` means byte for byte, whatever the assignment would forgive.
        let stated = match self.compare {
            Some(mode @ CompareMode::Exact) => Comparison { mode, ..Comparison::default() },
            // Ignoring case is a rule of the ICPC comparison, and goes with it.
            Some(mode) if matches!(stated.mode, CompareMode::Icpc { .. }) => {
                Comparison { mode, ignore_case: false, ..stated }
            }
            mode => Comparison { mode: mode.unwrap_or(stated.mode), ..stated },
        };
        Comparison {
            tolerance: self.float_tolerance.map(either_bound).or(stated.tolerance),
            ignore_case: self.ignore_case || stated.ignore_case,
            ..stated
        }
    }
}

fn either_bound(bound: f64) -> Tolerance {
    Tolerance { absolute: Some(bound), relative: Some(bound) }
}

fn locate(given: &Path) -> Result<(PathBuf, Origin)> {
    if given.is_dir() {
        let origin = if icpc::is_package(given) { Origin::Icpc(None) } else { Origin::Folder };
        return Ok((real(given)?, origin));
    }
    if given.is_file() && (given.ends_with(settings::FILE_NAME) || given.ends_with("problem.yaml"))
    {
        return locate(&Path::new(".").join(given).with_file_name(""));
    }
    if given.is_file() && (archive::is_archive(given) || name_of(given).ends_with(".kpp")) {
        return unpack(given);
    }
    let name = given.to_string_lossy();
    if let Some(home) = bundled::unpack(&name)? {
        return Ok((real(&home.path().join(given))?, Origin::Bundled(home)));
    }
    let known = bundled::names();
    let advice = did_you_mean(&name, known.iter().copied());
    let cause = format!("is no folder, ICPC package or bundled assignment ({})", some_of(&known));
    Err(Error::in_file(given, cause + &advice))
}

fn unpack(packed: &Path) -> Result<(PathBuf, Origin)> {
    let home = bundled::scratch()?;
    let into = home.path().join(packed.file_stem().unwrap_or_default());
    archive::unpack(packed, &into, Rules::PACKAGE).map_err(|refusal| refusal.into_error(packed))?;
    let inner = archive::lone_folder(&into);
    let mut wrappers = inner.ancestors().take_while(|folder| folder.starts_with(&into));
    if let Some(package) = wrappers.clone().find(|folder| icpc::is_package(folder)) {
        return Ok((real(package)?, Origin::Icpc(Some(home))));
    }
    // A lone `cases/` or `secret/` is content, not a wrapper.
    let above_cases = wrappers.find(|folder| folder.join("cases").is_dir());
    let lone_secret = inner.ancestors().find(|folder| folder.ends_with("secret"));
    let root = above_cases.or(lone_secret.and_then(Path::parent)).unwrap_or(&inner);
    Ok((real(root)?, Origin::Bundled(home)))
}

fn existing(name: &Spanned<String>, root: &Path, file: &SettingsFile) -> Result<PathBuf> {
    let path = root.join(name.get_ref());
    if path.is_dir() {
        real(&path)
    } else {
        Err(file.error(name, format!("`{name}` is no folder")))
    }
}

fn languages(file: &SettingsFile, root: &Path) -> Result<LanguageSettings> {
    let settings = &file.settings;
    if let Some(list) = settings.languages.as_ref().filter(|list| list.get_ref().is_empty()) {
        return Err(file.error(list, "`languages` is empty; name some, or leave it out for all"));
    }
    let mut languages = LanguageSettings {
        allowed: settings.languages.clone().map(Spanned::into_inner),
        build_time_limit: settings.build_time_limit.map(|limit| limit.0),
        ..LanguageSettings::default()
    };
    for (name, table) in &settings.language {
        if let Some(Err(cause)) = table.time_factor.map(|factor| FACTOR.check(factor)) {
            return Err(file.error(name, format!("time_factor of `{name}`: {cause}")));
        }
        languages.overrides.insert(name.get_ref().clone(), table.clone());
    }
    if let Some(name) = &settings.overlay {
        languages.overlays.push((None, existing(name, root, file)?));
    }
    Ok(languages)
}

/// A missing one is for `audit` to report: students get the settings without the solutions.
fn known(file: &SettingsFile, root: &Path) -> Vec<KnownSubmission> {
    let known = file.settings.submissions.iter().map(|(name, label)| KnownSubmission {
        name: name.get_ref().clone(),
        source: Source::Path(root.join(name.get_ref())),
        filed_as: (*label).into(),
        also: Vec::new(),
        foreign_language: None,
        sets_time_limit: false,
    });
    known.collect()
}

fn full_score(file: &SettingsFile, protocol: Protocol) -> Result<Option<Points>> {
    let Some(stated) = &file.settings.checker_full_score else {
        return Ok((protocol == Protocol::Testlib).then(Points::one));
    };
    let number = match stated.get_ref() {
        toml::Value::String(word) if word == "points" => return Ok(None),
        toml::Value::Integer(number) => Some(*number as f64),
        other => other.as_float(),
    };
    let number = number.filter(|&number| number > 0.0 && AMOUNT.check(number).is_ok());
    let cause = "checker_full_score must be \"points\" or a number above 0, up to 1000000000";
    number.map(Points::from_decimal).ok_or_else(|| file.error(stated, cause))
}

/// Notepad adds `.txt`, and settings that are silently not read would change grades.
fn misnamed_settings(root: &Path) -> Vec<String> {
    if root.join(settings::FILE_NAME).exists() {
        return Vec::new();
    }
    let misnamed = children(root).into_iter().filter(|path| {
        let name = name_of(path).to_lowercase();
        matches!(name.strip_prefix("casemark."), Some("toml" | "toml.txt" | "yaml" | "yml" | "tml"))
    });
    misnamed.map(|path| format!("{} is not read; name it casemark.toml", path.display())).collect()
}
