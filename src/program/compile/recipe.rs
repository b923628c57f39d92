//! Spells out a build's command line.

use super::{Compiler, Job, OUT, PROGRAM, substitute};
use crate::model::Result;
use crate::program::{
    entry::Plan,
    files::{Files, parent},
    gather::is_header,
    language::{Family, words},
    launch::Launch,
    rust::Library,
};
use std::{collections::BTreeSet, path::Path};

impl Compiler<'_> {
    pub(super) fn launch(
        &self,
        job: Job,
        standard: Option<&str>,
        source: &str,
        folder: &Path,
    ) -> Result<Launch> {
        let Job { plan, sanitized } = job;
        let language = plan.language;
        let mut launch = Launch::default();
        launch.set_env(language.declared.env);
        let tools = self.build_tools(language)?;
        let paths = tools.iter().map(|tool| launch.provide(&self.tools, tool));
        let paths = paths.collect::<Result<Vec<_>>>()?;
        let mut flags = language.flags.clone();
        if sanitized {
            flags.extend(words(language.declared.sanitize));
        }
        match language.family() {
            Family::C if language.stock_build || sanitized => {
                flags.push(format!("-fdebug-prefix-map={}=.", folder.display()));
                if !sanitized {
                    flags.extend(self.shortcuts(plan, standard, &mut launch));
                }
            }
            Family::Go => self.give_go_a_cache(plan, folder, &mut launch)?,
            _ => {}
        }
        let mut build = language.build.clone();
        match plan.library() {
            Some(Library { name, root }) if root == source => {
                build = words("rustc {standard} -C opt-level=2 --crate-type lib {flags} {source}");
                flags.extend(["--crate-name", &name, "-o", Library::BUILT].map(String::from));
            }
            Some(Library { name, .. }) => flags.push(format!("--extern={name}={}", Library::BUILT)),
            None => {}
        }
        for (index, word) in build.iter().enumerate() {
            let list = match (word.as_str(), paths.first()) {
                (word, _) if index == 0 && word.starts_with("./") => {
                    vec![folder.join(word).display().to_string()]
                }
                (_, Some(tool)) if index == 0 => vec![tool.display().to_string()],
                ("{sources}", _) if plan.links_with_c() => {
                    plan.sources.iter().flat_map(|it| in_own_language(it)).collect()
                }
                ("{sources}", _) => plan.sources.iter().map(|it| as_argument(it)).collect(),
                ("{flags}", _) => flags.clone(),
                ("{standard}", _) => standard.map(str::to_owned).into_iter().collect(),
                ("{includes}", _) => include_flags(&plan.files),
                (word, _) => vec![fill(word, plan, source, &flags)],
            };
            list.into_iter().for_each(|word| launch.push(word));
        }
        Ok(launch)
    }
}

/// So that no compiler takes a file's name for an option or a list of options.
fn as_argument(name: &str) -> String {
    if name.starts_with(['-', '@', '+']) { format!("./{name}") } else { name.to_owned() }
}

fn in_own_language(name: &str) -> [String; 3] {
    ["-x".into(), if name.ends_with(".c") { "c" } else { "c++" }.into(), as_argument(name)]
}

/// A student's headers are found wherever they lie, but never in place of the system's.
fn include_flags(files: &Files) -> Vec<String> {
    let headers = files.names().filter(|it| is_header(it));
    let folders: BTreeSet<_> = headers.flat_map(|it| [parent(it), parent(parent(it))]).collect();
    let folders =
        folders.into_iter().map(|it| if it.is_empty() { ".".into() } else { as_argument(it) });
    folders.flat_map(|it| ["-iquote".into(), it.clone(), "-idirafter".into(), it]).collect()
}

/// Placeholders inside a longer word. A word with blanks is a shell's script, so names are quoted.
fn fill(word: &str, plan: &Plan, source: &str, flags: &[String]) -> String {
    let name = |name: &str| match shlex::try_quote(&as_argument(name)) {
        Ok(quoted) if word.contains(' ') => quoted.into_owned(),
        _ => as_argument(name),
    };
    let sources: Vec<_> = plan.sources.iter().map(|it| name(it)).collect();
    substitute(
        word,
        &[
            ("{program}", PROGRAM.into()),
            ("{out}", OUT.into()),
            ("{folder}", ".".into()),
            ("{flags}", flags.join(" ")),
            ("{class}", name(&plan.class)),
            ("{entry}", name(&plan.entry)),
            ("{source}", name(source)),
            ("{sources}", sources.join(" ")),
        ],
    )
}
