//! The `tests` of groups: their files, and the items that their tests become.

use super::{
    case::{Case, NO_INPUT},
    cases::is_secret,
    pattern::Pattern,
    rules::{CaseRules, CheckerChoice},
    settings_file::SettingsFile,
    test_files::{TestReader, files_under},
    test_list::{ListedTest, TestList},
};
use crate::files::{base_name, joined, parent, stem};
use crate::language::{Piece, framework_of};
use crate::model::{CompareMode, Comparison, Result, did_you_mean};
use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};
use wildmatch::WildMatch;

#[derive(Debug, Clone)]
pub struct TestFile {
    pub group: String,
    pub piece: Arc<Piece>,
}

/// `solutions` are the files and folders of the reference and the known solutions.
pub fn read(file: &SettingsFile, root: &Path, solutions: &[PathBuf]) -> Result<Vec<TestFile>> {
    let mut groups = Vec::new();
    for (name, table) in &file.keys.groups {
        let Some(stated) = &table.tests else { continue };
        if Pattern::new(name.get_ref()).glob.is_some() {
            let cause = "a group with `tests` gives them its name, so that cannot have `*` or `?`";
            return Err(file.error(name, cause));
        }
        let paths = stated.get_ref().all();
        let names =
            paths.iter().map(|it| expand(root, it).map_err(|cause| file.error(stated, cause)));
        let names = names.collect::<Result<Vec<_>>>()?.concat();
        let is_secret = is_secret(name.get_ref()) || names.iter().any(|it| is_secret(it));
        groups.push((Pattern::tidy(name.get_ref()), stated, names, is_secret));
    }
    let named =
        |is_secret: bool| groups.iter().filter(move |it| it.3 == is_secret).flat_map(|it| &it.2);
    let secret = named(true).filter(|it| !named(false).any(|open| open == *it)).cloned().collect();
    let (reader, mut found) =
        (TestReader { root, solutions, secret: &secret }, Vec::<TestFile>::new());
    for (group, stated, names, is_secret) in &groups {
        let (mut tests, mut helpers) = (BTreeSet::new(), Vec::new());
        for name in names {
            if reader.has_tests(name)? {
                tests.insert(name);
            } else {
                helpers.push(name.clone());
            }
        }
        if tests.is_empty() {
            let cause = "`tests` names no file with tests for pytest, unittest, JUnit 4 or 5, \
                         GoogleTest or Catch2";
            return Err(file.error(stated, cause));
        }
        for name in tests {
            if let Some(other) = found.iter().find(|it| it.piece.name == *name) {
                let cause =
                    format!("{name} is also in the group `{}`; take it out of one", other.group);
                return Err(file.error(stated, cause));
            }
            let files = reader.with_helpers(name, &helpers, *is_secret)?;
            let framework = framework_of(name, &files).ok_or_else(|| {
                file.error(
                    stated,
                    format!("{name} needs a secret file; give it a helper of its own"),
                )
            })?;
            let (name, text, framework) = (name.clone(), files.text(name).into(), Some(framework));
            let piece =
                Piece { name, text, is_secret: *is_secret, needs: Vec::new(), files, framework };
            found.push(TestFile { group: group.clone(), piece: piece.into() });
        }
    }
    Ok(found)
}

/// The files that a file, a folder or a glob stands for.
fn expand(root: &Path, stated: &str) -> Result<Vec<String>, String> {
    let path = joined("", &Pattern::tidy(stated.trim()))
        .filter(|it| !it.is_empty() && !stated.starts_with('/'));
    let path =
        path.ok_or(format!("`{stated}` must be a file or folder inside the assignment's"))?;
    let Some(at) = path.find(['*', '?']) else {
        let beside = files_under(root, parent(&path));
        let advice = did_you_mean(&path, beside.iter().map(String::as_str));
        let mut found = files_under(root, &path);
        found.retain(|it| !TestList::is_stored_in(it));
        let found = Some(found).filter(|it| !it.is_empty());
        return found.ok_or(format!("`{stated}` does not exist, or is empty{advice}"));
    };
    let (glob, mut found) =
        (WildMatch::new(&path.replace("**/", "*")), files_under(root, parent(&path[..at])));
    found.retain(|it| glob.matches(it) && !TestList::is_stored_in(it));
    if found.is_empty() { Err(format!("`{stated}` matches no file")) } else { Ok(found) }
}

/// An item for each listed test, named `GROUP/TEST`. Namesakes in a group also get their class, and
/// then their file. `blank` has the rules of a case in no group.
pub fn items(files: &[TestFile], lists: &[TestList], blank: &Case) -> Vec<Case> {
    let tests = || {
        files.iter().zip(lists).flat_map(|(file, list)| list.tests.iter().map(move |it| (file, it)))
    };
    let spellings = |(file, test): (&TestFile, &ListedTest)| {
        let owner = if test.owner.is_empty() { stem(&file.piece.name) } else { &test.owner };
        [String::new(), format!("{owner}."), format!("{}/{owner}.", base_name(&file.piece.name))]
            .map(|start| format!("{}/{start}{}", file.group, test.name))
    };
    let mut uses = HashMap::<String, usize>::new();
    tests().flat_map(spellings).for_each(|name| *uses.entry(name).or_default() += 1);
    let item = |(number, (file, test)): (usize, (&TestFile, &ListedTest))| {
        let names = spellings((file, test));
        let name = names.iter().find(|it| uses[*it] == 1).cloned();
        Case {
            name: name.unwrap_or_else(|| format!("{} #{}", names[1], number + 1)).into(),
            group: file.group.clone(),
            secret: file.piece.is_secret,
            input: NO_INPUT.into(),
            piece: Some(file.piece.clone()),
            test: Some(test.clone()),
            ..blank.clone()
        }
    };
    tests().enumerate().map(item).collect()
}

/// Its framework judges a unit test, so of a case's rules only the limits and the program hold.
pub fn drop_other_rules(case: &mut Case) {
    let (limits, program) = (case.rules.limits, case.rules.program.take());
    case.rules = CaseRules { limits, program, checker: CheckerChoice::Off, ..CaseRules::default() };
    (case.comparison, case.exit_code) = (Comparison::by(CompareMode::Unjudged), Some(0));
}
