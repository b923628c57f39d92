//! The cases that an `X.session`, an `X.run` or an `X.call` makes, with the other files of their name.

use super::{
    named_files::Folder,
    names::{Role, is_one_of, is_secret, role_of_extension, split_extension},
    plan::Plan,
    sidecars,
};
use crate::assignment::{
    case::{Case, NO_INPUT, Script},
    files::{clean_text, read_at_most, read_text, without_lone_returns},
};
use crate::compare::session;
use crate::language::Piece;
use crate::model::{Error, HOLDS_NUL, MIB, Result, pasted_character, some_of};
use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
    sync::Arc,
};

const MAX_SESSION_BYTES: u64 = 16 * MIB;
/// A script travels as one argument, and Linux takes 128 KiB of those.
const MAX_SCRIPT_BYTES: usize = 64 << 10;
const MAX_NAMED_FILES: usize = 1000;
/// OSTEP's tester makes this folder, and compares `X.other` with the file of that name in it.
pub const OSTEP_FOLDER: &str = "tests-out";

/// The files of one such case.
pub struct Scripted<'a> {
    pub name: &'a str,
    pub files: Vec<&'a str>,
}

pub fn is_script(path: &str) -> bool {
    split_extension(path).1.eq_ignore_ascii_case("run")
}

pub fn is_call(path: &str) -> bool {
    split_extension(path).1.eq_ignore_ascii_case("call")
}

/// Takes their files out of `files`.
pub fn take<'a>(files: &mut Vec<&'a str>) -> Vec<Scripted<'a>> {
    let leads = files.iter().map(|path| split_extension(path));
    let leads = leads.filter(|(_, extension)| is_one_of(extension, &["run", "session", "call"]));
    let mut cases: BTreeMap<_, _> = leads
        .map(|(name, _)| (name.to_lowercase(), Scripted { name, files: Vec::new() }))
        .collect();
    if !cases.is_empty() {
        files.retain(|path| {
            let owner = cases.get_mut(&split_extension(path).0.to_lowercase());
            owner.map(|case| case.files.push(path)).is_none()
        });
    }
    cases.into_values().collect()
}

/// What their scripts name is data, and so is taken out of the `plan` for the other cases. `named`
/// makes a case of that name.
pub fn cases(
    scripted: &[Scripted],
    folder: &Folder,
    plan: &mut Plan,
    named: &dyn Fn(&str) -> Case,
    warnings: &mut Vec<String>,
) -> Result<Vec<Case>> {
    let mut found = Vec::new();
    for own in scripted {
        let script = own.script(folder.path)?;
        let files = script.as_ref().map(|it| folder.named_by(&it.whole, own.name));
        found.push((own, script, files.unwrap_or_default()));
    }
    let inputs =
        plan.leave_out(&found.iter().flat_map(|(.., files)| files.values().copied()).collect());
    if !inputs.is_empty() && !plan.bare.is_empty() {
        let names = some_of(&inputs);
        warnings.push(format!(
            "a script names {names}, so that is data and no case; to make it both, add its output"
        ));
    }
    let outputs = plan.twins.iter().flat_map(|it| &it.outputs).map(|it| it.path);
    let expected: HashSet<_> =
        outputs.chain(scripted.iter().flat_map(Scripted::expected_files)).collect();
    let is_expected = |path: &str| expected.contains(path) || sidecars::is_expectation(path);
    let mut cases = Vec::new();
    for (own, script, files) in found {
        let mut case = named(own.name);
        let (refused, given): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|it| is_expected(it.1));
        if let Some(script) = &script {
            let secret =
                given.iter().map(|it| it.1).find(|it| is_secret(it) && !is_secret(own.name));
            warnings.extend(doubts(script, &refused, secret).map(|it| it.to_string()));
            if given.len() > MAX_NAMED_FILES {
                let cause = format!("names more files than the limit of {MAX_NAMED_FILES}");
                return Err(Error::in_file(&script.path, cause));
            }
        }
        case.files =
            given.into_iter().map(|(place, it)| (folder.path.join(it), place.into())).collect();
        case.script = script.map(Arc::new);
        own.add_call(&mut case, folder.path)?;
        own.fill(&mut case, folder.path, warnings)?;
        cases.push(case);
    }
    Ok(cases)
}

/// What its author is unlikely to mean. `refused` are the expected files that it names, by place.
fn doubts(
    script: &Script,
    refused: &[(String, &str)],
    secret: Option<&str>,
) -> impl Iterator<Item = Error> {
    let Script { path, text, .. } = script;
    let mut lines = text.lines().zip(1..);
    let pasted = lines.find_map(|(line, at)| Some((at, pasted_character(line, &["#"])?)));
    // A bare `1.out` may be a file that the script writes, and then reads.
    let is_read = |place: &&String| match text.split(*place).collect::<Vec<_>>()[..] {
        [_] => false,
        [before, _] => !before.trim_end().ends_with('>'),
        _ => place.contains('/'),
    };
    let expected = refused.iter().map(|it| &it.0).find(is_read);
    let about = |cause: String| Error::in_file(path, cause);
    let found = [
        pasted.map(|(at, what)| Error::at_line(path, at, format!("the line has {what}"))),
        expected.map(|it| {
            about(format!("{it} is an expected file, and so is not there for the script"))
        }),
        secret.map(|it| about(format!("a program could print {it}; move the script into secret/"))),
    ];
    found.into_iter().flatten()
}

impl<'a> Scripted<'a> {
    fn file(&self, extension: &str) -> Option<&'a str> {
        self.files.iter().copied().find(|it| split_extension(it).1.eq_ignore_ascii_case(extension))
    }

    fn output(&self) -> Option<&'a str> {
        let is_output = |it: &&str| role_of_extension(split_extension(it).1) == Some(Role::Output);
        self.file("ans").or(self.file("out")).or(self.files.iter().copied().find(is_output))
    }

    /// Those that no run may see.
    fn expected_files(&self) -> impl Iterator<Item = &'a str> {
        ["out", "session", "rc", "other"]
            .into_iter()
            .filter_map(|it| self.file(it))
            .chain(self.output())
    }

    fn script(&self, root: &Path) -> Result<Option<Script>> {
        let Some(path) = self.file("run").map(|it| root.join(it)) else { return Ok(None) };
        let text = read_text(&path)?;
        let quietly = |extension| {
            let text = self.file(extension).map(|it| read_text(&root.join(it))).transpose()?;
            Ok(text.map(|it| format!("{{ :; {}\n}} >/dev/null 2>&1", it.trim())))
        };
        let mut whole = match (quietly("pre")?, quietly("post")?) {
            (None, None) => text.clone(),
            (before, after) => {
                let [before, after] = [before, after].map(Option::unwrap_or_default);
                format!("{before}\n( {}\n)\nended=$?\n{after}\nexit $ended\n", text.trim())
            }
        };
        let has_rc = self.file("rc").is_some();
        if has_rc && whole.contains(OSTEP_FOLDER) {
            whole.insert_str(0, &format!("mkdir -p {OSTEP_FOLDER}; "));
        }
        if text.trim().is_empty() {
            return Err(Error::in_file(&path, "is empty; write a command, such as `$PROGRAM`"));
        } else if whole.len() > MAX_SCRIPT_BYTES {
            let cause = format!("is larger than the limit of {} KiB", MAX_SCRIPT_BYTES >> 10);
            return Err(Error::in_file(&path, cause));
        }
        let sources =
            ["run", "pre", "post"].into_iter().filter_map(|it| Some(root.join(self.file(it)?)));
        Ok(Some(Script { path, sources: sources.collect(), text, whole, has_rc }))
    }

    fn add_call(&self, case: &mut Case, root: &Path) -> Result<()> {
        let Some(name) = self.file("call") else { return Ok(()) };
        let path = root.join(name);
        let text = read_text(&path)?;
        if let Some(script) = self.file("run") {
            let cause = format!("cannot be run by a script; rename or remove {script}");
            return Err(Error::in_file(&path, cause));
        } else if text.trim().is_empty() {
            return Err(Error::in_file(&path, "is empty; write a call, such as `mean([1, 2])`"));
        } else if text.contains('\0') {
            return Err(Error::in_file(&path, HOLDS_NUL));
        }
        case.piece = Some(Arc::new(Piece::call(name.into(), text, case.secret)));
        case.call_path = Some(path);
        Ok(())
    }

    /// `case` has its name, its group, its script and the files that the script names.
    fn fill(&self, case: &mut Case, root: &Path, warnings: &mut Vec<String>) -> Result<()> {
        // A script that names X.in does not also get it on standard input.
        let is_named =
            |path: &&str| case.files.iter().any(|(source, _)| *source == root.join(path));
        let input = self.file("in").filter(|it| !is_named(it));
        case.input = input.map_or(NO_INPUT.into(), |it| root.join(it));
        case.has_expected = self.output().is_some();
        case.expected = root.join(self.output().map_or(format!("{}.out", self.name), Into::into));
        if case.script.is_some() {
            for sidecar in ["rc", "desc"].into_iter().filter_map(|it| self.file(it)) {
                sidecars::apply(case, root, sidecar)?;
            }
            let other = self.file("other").map(|it| root.join(it));
            case.expected_files.extend(other.map(|source| {
                let name = Path::new(OSTEP_FOLDER).join(source.file_name().unwrap_or_default());
                (source, name)
            }));
        }
        let Some(path) = self.file("session").map(|it| root.join(it)) else { return Ok(()) };
        if let Some(other) = input.or(self.output()) {
            let cause = format!("is a case's input and output in one; rename or remove {other}");
            return Err(Error::in_file(&path, cause));
        }
        let text = without_lone_returns(clean_text(read_at_most(&path, MAX_SESSION_BYTES)?));
        if text.contains(&0) {
            return Err(Error::in_file(&path, HOLDS_NUL));
        }
        let at_line = |(line, cause)| Error::at_line(&path, line, cause);
        let (session, doubt) = session::parse(&text).map_err(at_line)?;
        warnings.extend(doubt.map(|flaw| at_line(flaw).to_string()));
        case.has_expected = session.pieces().any(|piece| !piece.trim_ascii().is_empty());
        (case.input, case.expected, case.session) = (path.clone(), path, Some(Arc::new(session)));
        Ok(())
    }
}
