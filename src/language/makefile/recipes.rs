//! Takes out of a Makefile the commands that run what it has built. Such a run has no input, so it
//! may loop or fail, though the program is right.

use super::compilers::stand_ins_for;
use crate::files::{File, Files, is_among, joined};
use crate::language::step::Step;
use regex_lite::{Captures, Regex};
use std::collections::BTreeMap;

/// The file that a build leaves where it came to such a command.
pub const SKIPPED_RUN: &str = ".out/skipped-run";
/// Words that may stand before the program in a command that runs it.
const STARTERS: &str = "env exec gdb lldb time timeout valgrind";
/// After a skipped run these would remove the program, or look in vain for its output.
const REMOVERS: &str = "rm $(RM) del";
const VIEWERS: &str = "cat cmp diff grep head less more tail wc";
const DEEPEST_VARIABLE: usize = 4;
const LONGEST_EXPANSION: usize = 4096;
const LONGEST_MAKEFILE: usize = 256 << 10;

/// `None` if it has no such command.
pub fn without_runs(files: &Files, makefile: &str) -> Option<String> {
    let text = Some(files.text(makefile)).filter(|it| it.len() <= LONGEST_MAKEFILE)?;
    let text = text.replace("\\\n", " ");
    let reader = Reader::new(files, &text)?;
    // A command lies between `&&`, `||` and `;`, and after the marks and keywords that lead it.
    let command = r"((?:^|&&|\|\||;)(?:[\s@+(-]|(?:do|then|else|if)\s)*)((?:>&|[^&|;]|\|[^|])+)";
    let command = Regex::new(command).ok()?;
    let mark = format!("\"$(CURDIR)/{SKIPPED_RUN}\"");
    let mut has_run = false;
    let mut edit = |found: &Captures| match (&found[1], &found[2]) {
        (lead, command) if reader.is_run(command) => {
            has_run = true;
            format!("{lead}: >>{mark} ")
        }
        (lead, command) if follows_a_run(command) => {
            format!("{lead}(test -e {mark} || {command}) ")
        }
        _ => found[0].to_owned(),
    };
    let lines = text.lines().map(|line| match line.starts_with('\t') {
        true => command.replace_all(without_comment(line), &mut edit).into_owned() + "\n",
        false => format!("{line}\n"),
    });
    let edited = lines.collect();
    has_run.then_some(edited)
}

/// Makes the step fail if it built a program after a skipped run, which may have been meant to
/// write a source. An old copy of that source must not be built in its place.
pub fn refuse_later_programs(step: &mut Step) {
    const RULES: &str = ".after-runs";
    let later = format!("$$(find . -type f -perm -u+x -newer {SKIPPED_RUN})");
    let rules = format!("all:\n\t@test ! -e {SKIPPED_RUN} || test -z \"{later}\"\n");
    step.files.by_name.insert(RULES.into(), File::text(&rules));
    step.commands.push(["make", "-f", RULES].map(String::from).into());
}

fn without_comment(line: &str) -> &str {
    let code = line.split(" #").next().filter(|it| it.matches(['"', '\'']).count() % 2 == 0);
    code.unwrap_or(line)
}

fn follows_a_run(command: &str) -> bool {
    let first = command.split_whitespace().next().unwrap_or_default();
    is_among(REMOVERS, first) || is_among(VIEWERS, first) && !command.contains('>')
}

struct Reader<'a> {
    files: &'a Files,
    variables: BTreeMap<&'a str, &'a str>,
    reference: Regex,
    /// What follows each `-o`.
    outputs: Vec<String>,
}

impl<'a> Reader<'a> {
    fn new(files: &'a Files, text: &'a str) -> Option<Self> {
        let settings = text.lines().filter(|it| !it.starts_with('\t'));
        let settings = settings.filter_map(|it| it.split('#').next()?.split_once('='));
        let variables =
            settings.map(|(name, value)| (name.trim_matches([' ', '\t', ':', '?']), value.trim()));
        let variables = variables.chain([("CURDIR", "."), ("PWD", ".")]).collect();
        let reference = Regex::new(r"\$[({](\w+)[)}]").ok()?;
        let mut reader = Self { files, variables, reference, outputs: Vec::new() };
        let outputs = text.split(" -o ").skip(1).filter_map(|it| it.split_whitespace().next());
        reader.outputs = outputs.map(|it| reader.expanded(it)).collect();
        Some(reader)
    }

    fn expanded(&self, text: &str) -> String {
        (0..DEEPEST_VARIABLE).fold(text.to_owned(), |text, _| {
            let mut room = LONGEST_EXPANSION;
            let value = |found: &Captures| {
                let value = self.variables.get(&found[1]).filter(|it| it.len() <= room);
                room -= value.map_or(0, |it| it.len());
                value.map_or(&found[0], |it| it).to_owned()
            };
            self.reference.replace_all(&text, value).into_owned()
        })
    }

    /// Whether a stage of this pipeline starts a program of the build's own.
    fn is_run(&self, command: &str) -> bool {
        let is_lead = |word: &&str| {
            is_among(STARTERS, word)
                || word.contains('=')
                || word.starts_with(|it: char| it == '-' || it.is_ascii_digit())
        };
        let command = self.expanded(command);
        let programs = command.split('|').map(|it| it.split_whitespace().find(|it| !is_lead(it)));
        programs.flatten().any(|program| self.is_built(program.trim_matches(['"', '\''])))
    }

    fn is_built(&self, program: &str) -> bool {
        let is_relative = program.contains(['/', '\\']) && !program.starts_with(['/', '$']);
        let is_handed_in = joined("", program).is_some_and(|it| self.files.has(&it));
        (is_relative
            || is_among("$@ $< $^", program)
            || self.outputs.iter().any(|it| it == program))
            && !is_handed_in
            && stand_ins_for(program).is_none()
    }
}
