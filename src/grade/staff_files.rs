//! Tells a failure of the assignment's own files, such as a driver, from a student's.
//!
//! A driver also fails when a student leaves out what it calls. So its failure is ours only where
//! nothing that was handed in could have caused it, or where the reference meets it too.

use super::reference_trial::ReferenceTrial;
use crate::files::stem;
use crate::language::{BUILT_IN, Code, FileKind, Language, LanguageSetup, reachable, words};
use crate::model::{
    BuildReport, Diagnostic, Failure, Hint, HintKind, ItemResult, Location, Status,
    SubmissionResult, Verdict,
};
use crate::project::SourceProject;

/// The reference's trial, which is made only if someone asks. `None` without a reference.
pub type Reference<'a> = &'a dyn Fn() -> Option<&'a ReferenceTrial>;

/// Turns `result` into a grader fault if the assignment's own files are why it failed.
pub fn excuse(project: &SourceProject, result: &mut SubmissionResult, reference: Reference) {
    let cause = match result.status {
        Status::BuildFailed => in_the_build(project, result, reference),
        Status::Graded => in_the_runs(project, &mut result.cases, reference)
            .or_else(|| in_starting(project, &mut result.cases, reference)),
        _ => None,
    };
    if let Some(cause) = cause {
        (result.status, result.score, result.obstacle) = (Status::GraderFault, None, None);
        result.reason = Some(cause);
    }
}

fn in_the_build(
    project: &SourceProject,
    result: &SubmissionResult,
    reference: Reference,
) -> Option<String> {
    let build = result.build.as_ref()?;
    let theirs = || reference().filter(|it| !it.passes_alone).and_then(|it| it.failed_build());
    let Some((error, place)) = build.first_error().and_then(|it| Some((it, it.location.as_ref()?)))
    else {
        // A linker or a build tool failed, and names no file.
        if let Some(name) = result.build_hint().and_then(|hint| hint.topic.as_ref())
            && is_in_our_command(project, name)
        {
            return Some(format!("the assignment's build asks for {name}, which is not installed"));
        }
        let messages = build.messages.as_ref()?;
        let said = String::from_utf8_lossy(&messages.text.0);
        let cause =
            format!("the reference fails to build in the same way: {}", said.lines().next()?);
        return theirs().is_some_and(|it| it.messages == build.messages).then_some(cause);
    };
    let is_shared = || {
        let theirs = theirs().and_then(BuildReport::first_error);
        theirs.is_some_and(|it| (&it.location, &it.message) == (&error.location, &error.message))
    };
    given_place(&project.code, Some(place))?;
    match result.build_hint() {
        Some(hint @ Hint { kind: HintKind::MissingLibrary, .. }) => Some(own(hint)),
        _ if owes_nothing_to_the_student(project, place, error) || is_shared() => {
            Some(format!("the assignment's own {place} does not compile: {}", error.message))
        }
        _ => None,
    }
}

/// Whether a word such as `-lgmp` stands in the assignment's settings or its Makefile.
fn is_in_our_command(SourceProject { setup, code, .. }: &SourceProject, word: &str) -> bool {
    let mut stated = setup.commands.flags.iter().chain(&setup.commands.build);
    stated.any(|it| it == word)
        || code.given.contains(&code.entry) && code.files.text(&code.entry).contains(word)
}

/// Whether the error would be there whatever was handed in.
fn owes_nothing_to_the_student(project: &SourceProject, at: &Location, error: &Diagnostic) -> bool {
    let (code, language) = (&project.code, language_of(project, &at.file));
    let facts = language.facts();
    if !facts.includes_text {
        return facts.is_interpreted
            || facts.syntax_errors.iter().any(|it| error.message.contains(it));
    }
    // A student's text may come before a header's, and so every file that leads here counts.
    let mut units = code.sources.iter().map(|source| reachable(language, &code.files, source));
    let includes_only_ours = |name: &String| {
        let outline = language.outline(name, &code.files.text(name));
        let is_ours = |header: &str| code.given.iter().any(|it| it.ends_with(header));
        let is_students =
            |header: &str| !is_ours(header) && code.files.names().any(|it| it.ends_with(header));
        code.given.contains(name)
            && outline
                .imports
                .iter()
                .all(|it| is_ours(&it.name) || it.is_system && !is_students(&it.name))
    };
    units.all(|unit| !unit.contains(&at.file) || unit.iter().all(includes_only_ours))
}

/// A Makefile's project has files of other languages.
fn language_of(project: &SourceProject, file: &str) -> &'static dyn Language {
    let governs = project.setup.language.facts().governs;
    let governed =
        BUILT_IN.iter().copied().find(|it| governs.split(' ').any(|name| name == it.facts().name));
    governed
        .filter(|_| FileKind::of(file) != FileKind::ProjectFile)
        .unwrap_or(project.setup.language)
}

/// Marks the cases in which the assignment's files failed, and gives the first cause.
fn in_the_runs(
    project: &SourceProject,
    cases: &mut [ItemResult],
    reference: Reference,
) -> Option<String> {
    let first = cases.first().map(|case| case.hint.clone())?;
    let never_starts =
        cases.iter().all(|case| case.hint == first || case.verdict == Verdict::Skipped);
    let mut cause = None;
    for (index, case) in cases.iter_mut().enumerate() {
        let Some(hint) = case.hint.as_ref() else { continue };
        let Some(place) = given_place(&project.code, hint.location.as_ref()) else { continue };
        let theirs = || reference().map(|trial| (&trial.result.cases[index], trial.passes_alone));
        // A hint's text may end in advice that depends on how the program was named.
        let is_alike = |theirs: &ItemResult| {
            let cause = |it: &Hint| (it.kind, it.location.clone(), it.topic.clone());
            theirs.hint.as_ref().map(cause) == Some(cause(hint))
        };
        let is_ours = match hint.kind {
            HintKind::MissingLibrary => true,
            HintKind::MissingModule => match theirs() {
                Some((theirs, _)) if theirs.verdict == Verdict::Passed => false,
                Some((theirs, false)) if is_alike(theirs) => true,
                _ => never_starts && is_no_students_module(project, place, hint),
            },
            HintKind::CompilerWarning => false,
            _ => theirs().is_some_and(|(theirs, _)| is_alike(theirs)),
        };
        if is_ours {
            case.verdict = Verdict::GraderFault;
            cause.get_or_insert_with(|| own(hint));
        }
    }
    cause
}

/// For a driver or a `run` command that fails with no trace: every case crashes as the reference does.
fn in_starting(
    project: &SourceProject,
    cases: &mut [ItemResult],
    reference: Reference,
) -> Option<String> {
    let SourceProject { setup, code, .. } = project;
    let is_ours = !code.given.is_empty() || setup.commands.run != words(setup.language.facts().run);
    let is_untraced = |case: &ItemResult| {
        let place = case.hint.as_ref().and_then(|hint| hint.location.as_ref());
        case.verdict == Verdict::Crashed && place.is_none_or(|it| code.given.contains(&it.file))
    };
    let first = cases.first().filter(|_| cases.iter().all(is_untraced))?.failure.as_ref()?;
    let is_shared = || {
        reference().filter(|it| !it.passes_alone).is_some_and(|trial| {
            cases.iter().zip(&trial.result.cases).all(|(own, theirs)| own.failure == theirs.failure)
        })
    };
    let cause = match refused_flag(setup, first) {
        Some(line) => format!("casemark.toml: [language.{}] `flags`: {line}", setup.name),
        None if is_ours && is_shared() => {
            format!("the reference fails every case in the same way: {}", first.reason)
        }
        None => return None,
    };
    cases.iter_mut().for_each(|case| case.verdict = Verdict::GraderFault);
    Some(cause)
}

/// The line in which an interpreter refuses one of the assignment's flags.
fn refused_flag(setup: &LanguageSetup, failure: &Failure) -> Option<String> {
    let said = String::from_utf8_lossy(&failure.stderr.as_ref()?.text.0);
    let line = said.lines().next().filter(|_| setup.language.facts().is_interpreted)?;
    let is_named = |flag: &String| flag.starts_with('-') && line.split(' ').any(|it| it == flag);
    (line.contains("option") && setup.commands.flags.iter().any(is_named)).then(|| line.into())
}

/// With no reference to ask: the driver names the module, and finds every one that was handed in.
/// So nothing suggests that the student misnamed it.
fn is_no_students_module(project: &SourceProject, at: &Location, hint: &Hint) -> bool {
    let (code, language) = (&project.code, project.setup.language);
    let outline = language.outline(&at.file, &code.files.text(&at.file));
    let is_named = |name: &String| outline.imports.iter().any(|it| it.name.starts_with(name));
    let used = reachable(language, &code.files, &code.entry);
    let is_module = |it: &&str| FileKind::of(it) == FileKind::Source && stem(it) != "__init__";
    let mut handed_in = code.files.names().filter(is_module).filter(|it| !code.given.contains(*it));
    hint.topic.as_ref().is_some_and(is_named) && handed_in.all(|it| used.iter().any(|of| of == it))
}

fn given_place<'a>(code: &Code, place: Option<&'a Location>) -> Option<&'a Location> {
    place.filter(|it| code.given.contains(&it.file))
}

/// A hint's text starts with the file and line.
fn own(hint: &Hint) -> String {
    format!("the assignment's own {}", hint.text)
}
