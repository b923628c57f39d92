//! What the keys of `casemark.toml` mean: the middle layer of the settings, and the tables beside it.

use super::{
    bounds::{AMOUNT, TIME_FACTOR},
    files::{children, name_of, real},
    judge::Protocol,
    known::KnownSubmission,
    programs,
    settings::{Comparing, NamedJudge, Settings, Stated, TimeLimit},
    settings_file::{CaseKeys, FILE_NAME, Prompts, SettingsFile},
};
use crate::language::{LanguageSettings, bundle_of};
use crate::model::{Points, Result, Tolerance};
use crate::project::Source;
use std::path::{Path, PathBuf};
use toml::Spanned;
use wildmatch::WildMatch;

const MOST_LIBRARIES: usize = 100;

/// Paths start at `root`.
pub fn settings(file: &SettingsFile, root: &Path) -> Result<Settings> {
    let keys = &file.keys;
    let program = |text| named_program(text, file, root);
    let languages = keys.languages.as_ref().map(|list| match list.get_ref().is_empty() {
        true => Err(file.error(list, "`languages` is empty; name some, or leave it out for all")),
        false => Ok(list.get_ref().clone()),
    });
    let mut for_cases = case_settings(keys.into(), file, root)?;
    // An ICPC package's own rule stands beside `ignore_case = false`.
    for_cases.comparing.ignore_case.take_if(|ignores| !*ignores);
    Ok(Settings {
        name: keys.name.clone().filter(|name| !name.trim().is_empty()),
        build_time_limit: keys.build_time_limit.map(|limit| Ok(limit.0)),
        interactor: program(&keys.interactor).map(NamedJudge::of),
        protocol: keys.checker_protocol,
        reference: program(&keys.reference),
        generator: program(&keys.generator),
        validator: program(&keys.validator),
        languages,
        ..for_cases
    })
}

/// Of the top of the file, or of one group.
pub fn case_settings(keys: CaseKeys, file: &SettingsFile, root: &Path) -> Result<Settings> {
    let [absolute, relative] =
        [keys.absolute_tolerance, keys.relative_tolerance].map(|it| it.map(|bound| bound.0));
    let tolerance = match (&keys.float_tolerance, absolute.or(relative)) {
        (Some(both), Some(_)) => {
            let cause = "`float_tolerance` sets both tolerances; remove it, or the other one";
            return Err(file.error(both, cause));
        }
        (Some(both), None) => Some(Comparing::either_error(both.get_ref().0)),
        (None, one) => one.map(|_| Tolerance { absolute, relative, in_punctuation: true }),
    };
    let glob = |text: &Spanned<String>| {
        programs::glob(text.get_ref()).map_err(|cause| file.error(text, cause))
    };
    let (mode, ignore_case) = (keys.compare.map(Into::into), keys.ignore_case);
    Ok(Settings {
        time_limit: keys.time_limit.map(|limit| Ok(TimeLimit::Fixed(limit.0))),
        memory_bytes: keys.memory_limit.map(|limit| Ok(limit.0)),
        output_bytes: keys.output_limit.map(|limit| Ok(limit.0)),
        comparing: Comparing { mode, tolerance, ignore_case },
        ignore_exit_code: keys.ignore_exit_code,
        check_stderr: keys.check_stderr,
        check_files: keys.check_files,
        terminal: keys.terminal,
        any_prompts: keys.prompts.map(|it| it == Prompts::Any),
        program: keys.program.as_ref().map(glob).transpose()?,
        checker: named_program(&keys.checker, file, root).map(NamedJudge::of),
        ..Settings::default()
    })
}

fn named_program(
    text: &Option<Spanned<String>>,
    file: &SettingsFile,
    root: &Path,
) -> Stated<Source> {
    let text = text.as_ref()?;
    Some(programs::parse(text.get_ref(), root).map_err(|cause| file.error(text, cause)))
}

pub fn folder(name: &Spanned<String>, root: &Path, file: &SettingsFile) -> Result<PathBuf> {
    let path = root.join(name.get_ref());
    if path.is_dir() {
        real(&path)
    } else {
        Err(file.error(name, format!("`{name}` is no folder")))
    }
}

/// The `[language.NAME]` tables, the overlay and the libraries.
pub fn language_tables(file: &SettingsFile, root: &Path) -> Result<LanguageSettings> {
    let keys = &file.keys;
    let mut languages = LanguageSettings::default();
    for (name, table) in &keys.language {
        if let Some(Err(cause)) = table.time_factor.map(|factor| TIME_FACTOR.check(factor)) {
            return Err(file.error(name, format!("time_factor of `{name}`: {cause}")));
        }
        languages.overrides.insert(name.get_ref().clone(), table.clone());
    }
    if let Some(name) = &keys.overlay {
        languages.overlays.push((None, folder(name, root, file)?));
    }
    for pattern in &keys.libraries {
        add_libraries(&root.join(pattern.get_ref()), &mut languages.libraries)
            .map_err(|cause| file.error(pattern, format!("`{pattern}` {cause}")))?;
    }
    Ok(languages)
}

/// Only the last part of `pattern` may have `*` and `?`.
fn add_libraries(pattern: &Path, libraries: &mut Vec<PathBuf>) -> Result<(), String> {
    let wanted = WildMatch::new(&name_of(pattern));
    let mut found = children(pattern.parent().unwrap_or(pattern));
    found.retain(|it| {
        it.is_file() && wanted.matches(&name_of(it)) && bundle_of(&name_of(it)).is_some()
    });
    if found.is_empty() {
        return Err("matches no jar; name files, as in \"lib/*.jar\"".into());
    }
    for path in found {
        match libraries.iter().find(|it| it.file_name() == path.file_name()) {
            Some(same) if *same == path => {}
            Some(_) => return Err(format!("gives a second {}; rename one", name_of(&path))),
            None if libraries.len() < MOST_LIBRARIES => libraries.push(path),
            None => return Err(format!("gives more libraries than the limit of {MOST_LIBRARIES}")),
        }
    }
    Ok(())
}

/// A missing one is for `audit` to report: students get the settings without the solutions.
pub fn known(file: &SettingsFile, root: &Path) -> Vec<KnownSubmission> {
    let known = file.keys.submissions.iter().map(|(name, label)| KnownSubmission {
        name: name.get_ref().clone(),
        source: Source::Path(root.join(name.get_ref())),
        filed_as: (*label).into(),
        also: Vec::new(),
        foreign_language: None,
        timed_on: Vec::new(),
    });
    known.collect()
}

/// The score with which a checker gives full marks; `None` is the case's own points.
pub fn full_score(file: &SettingsFile, protocol: Protocol) -> Result<Option<Points>> {
    let Some(stated) = &file.keys.checker_full_score else {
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
pub fn misnamed_settings(root: &Path) -> Vec<String> {
    if root.join(FILE_NAME).exists() {
        return Vec::new();
    }
    let misnamed = children(root).into_iter().filter(|path| {
        let name = name_of(path).to_lowercase();
        matches!(name.strip_prefix("casemark."), Some("toml" | "toml.txt" | "yaml" | "yml" | "tml"))
    });
    misnamed.map(|path| format!("{} is not read; name it casemark.toml", path.display())).collect()
}
