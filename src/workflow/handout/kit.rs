//! The students' self-check kit: all that judges the visible cases, and nothing else.

use super::{
    bundle::Bundle,
    cases::{add_as_package, add_cases},
    copy::{begin, finish},
    groups,
    original::Original,
    samples::use_stand_ins,
};
use crate::assignment::{Case, Suite, files_of, is_well_named, read_text};
use crate::language::is_source;
use crate::model::{Error, Result};
use regex_lite::Regex;
use std::{
    collections::HashSet,
    fs,
    path::{Component, Path, PathBuf},
};

const README: &str = include_str!("../../../templates/kit/README.md");
const STATEMENT_STEMS: [&str; 4] = ["statement", "problem", "problem_statement", "handout"];
const FOR_STAFF: [&str; 3] = ["solution", "answers", "editorial"];
const DOCUMENTS: [&str; 8] = ["md", "pdf", "txt", "html", "tex", "rst", "docx", "odt"];

pub struct Kit {
    files: Bundle,
    pub cases: usize,
    pub has_statement: bool,
    pub warnings: Vec<String>,
}

impl Kit {
    pub fn of(original: &Original) -> Result<Self> {
        let mut visible = visible_cases(original)?;
        let (mut files, mut settings) = begin(original)?;
        refuse_staff_work(original, &files)?;
        let mut warnings = Vec::new();
        if original.is_package() {
            warnings = use_stand_ins(original, &mut files, &mut visible)?;
            add_as_package(original, &mut files, &visible)?;
        } else {
            let mut for_groups = Bundle::default();
            let tables = groups::tables(original, &mut for_groups, &mut settings, &visible)?;
            refuse_staff_work(original, &for_groups)?;
            refuse_named_secrets(original, &visible)?;
            files.nest("", for_groups);
            add_cases(original, &mut files, &visible)?;
            let groups = groups::for_visible_cases(original, tables, &visible)?;
            settings.extend((!groups.is_empty()).then(|| ("groups".into(), groups.into())));
        }
        let statement = statement(&original.grader.assignment.root, original.is_package())?;
        let has_statement = !statement.is_empty();
        refuse_staff_work(original, &statement)?;
        files.nest("", statement);
        files.write("README.md", README);
        finish(original, &mut files, &settings, &visible)?;
        Ok(Self { files, cases: visible.cases.len(), has_statement, warnings })
    }

    /// What already lay in the folder would be handed out with the kit, so it must be empty.
    pub fn write_into(&self, folder: &Path) -> Result<()> {
        let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
        if entries.any(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
            return Err(Error::in_file(folder, "is not empty; remove it, or name a new folder"));
        }
        self.files.write_into(folder)
    }
}

fn visible_cases(original: &Original) -> Result<Suite> {
    let runs = original.suite.cases.iter().filter(|case| case.demand.is_none());
    let open: HashSet<_> = runs.filter(|case| !case.secret).map(|case| &case.name).collect();
    if open.is_empty() {
        let cause = "every case is secret, so a kit could check nothing; add one outside secret/";
        return Err(Error::in_file(&original.grader.assignment.cases_dir, cause));
    }
    let can_be_judged = |case: &Case| {
        case.demand.as_ref().is_none_or(|it| it.rests_on.iter().any(|name| open.contains(name)))
    };
    Ok(original.suite.only_where(|case| !case.secret && can_be_judged(case)))
}

fn refuse_named_secrets(original: &Original, visible: &Suite) -> Result<()> {
    let secret = original.suite.cases.iter().filter(|case| case.secret && case.demand.is_none());
    let inputs: HashSet<_> = secret.map(|case| &case.input).collect();
    for case in &visible.cases {
        if let Some((source, _)) = case.files.iter().find(|(source, _)| inputs.contains(source)) {
            let cause = format!(
                "names the secret input {}, which a kit cannot hold; give it a file of its own",
                source.display()
            );
            return Err(Error::in_file(case.main_file(), cause));
        }
    }
    Ok(())
}

/// A checker may import the reference, and an overlay may hold it.
fn refuse_staff_work(original: &Original, files: &Bundle) -> Result<()> {
    let assignment = original.grader.assignment;
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let programs = (assignment.reference.iter().chain(&assignment.generator))
        .chain(assignment.known.iter().map(|known| &known.source));
    let secret_cases = original.suite.cases.iter().filter(|case| case.secret);
    let secrets = programs
        .flat_map(files_of)
        .chain(secret_cases.flat_map(|case| [case.input.clone(), case.expected.clone()]));
    let secrets: HashSet<PathBuf> = secrets.map(|path| real(&path)).collect();
    // What the author named as the judge or the overlay is meant, even beside the reference.
    let named = (original.judges().into_iter().flat_map(|judge| files_of(&judge.source)))
        .chain(assignment.group_checkers().iter().flat_map(|(_, it)| files_of(&it.source)))
        .chain(assignment.languages.overlays.iter().map(|(_, folder)| folder.clone()));
    let named: HashSet<PathBuf> = named.map(|path| real(&path)).collect();
    for source in files.sources() {
        let path = real(source);
        let nearest = path.ancestors().find(|it| secrets.contains(*it) || named.contains(*it));
        if nearest.is_some_and(|it| secrets.contains(it)) {
            let cause = "belongs to the reference, the generator, a known solution or a secret \
                         case, but the judge, the overlay or the statement would bring it into \
                         the kit; keep them apart";
            return Err(Error::in_file(source, cause));
        }
    }
    Ok(())
}

/// With the pictures that it shows. A README may be written for the staff, so it stays behind.
fn statement(root: &Path, is_package: bool) -> Result<Bundle> {
    let mut found = Bundle::default();
    for entry in fs::read_dir(root).map_err(|cause| Error::unreadable(root, cause))?.flatten() {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
        // `problem.en.md` is a statement, and `problem.solution.md` is not.
        let (stem, kind) = match name.split('.').collect::<Vec<_>>()[..] {
            [stem, kind] => (stem, kind),
            [stem, language, kind] if language.split('-').all(|it| it.len() == 2) => (stem, kind),
            _ => ("", ""),
        };
        if path.is_dir() && matches!(&*name, "statement" | "problem_statement" | "attachments") {
            let mut inside = Bundle::default();
            inside.copy("", &path)?;
            // Packages keep the editorial, and scripts that draw figures, beside the statement.
            let is_for_staff = |file: &&Path| {
                let file = file.to_string_lossy().to_lowercase();
                name != "attachments"
                    && (FOR_STAFF.iter().any(|it| file.contains(it)) || is_source(&file))
            };
            let names = inside.names().filter(|file| !is_package || is_well_named(file));
            for file in names.filter(|file| !is_for_staff(file)) {
                found.copy(Path::new(&entry.file_name()).join(file), &path.join(file))?;
            }
        } else if path.is_file() && STATEMENT_STEMS.contains(&stem) && DOCUMENTS.contains(&kind) {
            found.copy(entry.file_name(), &path)?;
            for picture in pictures(&read_text(&path).unwrap_or_default()) {
                if root.join(&picture).is_file() {
                    found.copy(&picture, &root.join(&picture))?;
                }
            }
        }
    }
    Ok(found)
}

fn pictures(text: &str) -> Vec<PathBuf> {
    let Ok(link) = Regex::new(r#"(?i)[("{](?:\./)?([^\s()"{}]+\.(?:png|jpe?g|gif|svg|webp))"#)
    else {
        return Vec::new();
    };
    let paths = link.captures_iter(text).filter_map(|it| Some(PathBuf::from(it.get(1)?.as_str())));
    paths.filter(|path| path.components().all(|it| matches!(it, Component::Normal(_)))).collect()
}
