//! Finds the cause of a crash, and the student's own line, in what the program printed.

use crate::build::Program;
use crate::language::{BUILT_IN, Crash, missing_import, words_in};
use crate::model::{Hint, HintKind};
use regex_lite::Regex;
use std::sync::LazyLock;

/// From standard error, tidied or not.
pub fn read_crash(program: &Program, stderr: &[u8]) -> Option<Crash> {
    if stderr.is_empty() {
        return None;
    }
    let stderr = String::from_utf8_lossy(&program.names.tidy(stderr)).into_owned();
    // An executable or a shell command may be written in anything. A sanitizer's report has the
    // loosest form, so it is tried last.
    let mut languages = program.language.map_or_else(|| BUILT_IN.to_vec(), |it| vec![it]);
    languages.sort_by_key(|language| !language.facts().sanitize.is_empty());
    let crash = languages.iter().find_map(|it| it.read_crash(&stderr, &program.names))?;
    // A sanitized rerun will find the line as well.
    (crash.location.is_some() || !program.lacks_sanitizers()).then_some(crash)
}

pub fn crash_hint(program: &Program, crash: &Crash) -> Hint {
    let location = crash.location.as_ref();
    if let Some(mut hint) = crash.detail.as_ref().and_then(|it| missing_import(it, location)) {
        if hint.kind == HintKind::MissingModule && program.is_alone {
            hint.text +=
                "; the file was graded alone, so if the module is yours, give the folder instead";
        }
        return hint;
    }
    let place = location.map_or("the program".into(), ToString::to_string);
    let mut text = format!("{place} {}", crash.cause);
    text.extend(crash.detail.iter().map(|detail| format!(" ({detail})")));
    Hint {
        kind: HintKind::Crash,
        text,
        location: location.cloned(),
        topic: Some(crash.cause.clone()),
    }
}

/// `NameError` or `java.io.IOException` from the runtime's words, or what C++ says that it threw.
pub fn exception_name(crash: Option<&Crash>, stderr: &[u8]) -> Option<String> {
    let named = crash.and_then(|it| it.detail.as_ref()?.split(':').next());
    let is_name = |it: &&str| it.split('.').all(|part| words_in(part).eq([part]));
    let thrown = || {
        let said = String::from_utf8_lossy(stderr);
        Some(said.split_once("after throwing an instance of '")?.1.split_once('\'')?.0.to_owned())
    };
    named.filter(is_name).map(str::to_owned).or_else(thrown)
}

/// Whether a program that failed was refused memory by its runtime.
pub fn ran_out_of_memory(stderr: &[u8]) -> bool {
    let stderr = String::from_utf8_lossy(stderr);
    stderr.lines().any(|line| BUILT_IN.iter().any(|language| language.is_out_of_memory(line)))
}

pub fn lost_a_thread(stderr: &[u8]) -> bool {
    let stderr = String::from_utf8_lossy(stderr);
    BUILT_IN.iter().any(|language| language.lost_a_thread(&stderr))
}

/// What a runtime or a shell said of a program that it could not start or finish.
pub fn untraced_failure(program: &Program, stderr: &[u8]) -> Option<String> {
    const SHELL: &str = r"^\S+: (line )?\d+: [Ss]yntax error.*";
    static SIGNS: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let signs = BUILT_IN.iter().filter_map(|language| language.facts().untraced_failure);
        Regex::new(&signs.chain([SHELL]).collect::<Vec<_>>().join("|")).ok()
    });
    let said = program.names.tidy(stderr);
    Some(SIGNS.as_ref()?.find(&String::from_utf8_lossy(&said))?.as_str().to_owned())
}
