//! Writes new cases from the generator, with their expected outputs.

use super::{
    hunt::{CaseWriter, InputSupply, Sequence, fresh_examples},
    setup::{Setup, SetupOptions},
};
use crate::assignment::{Assignment, Overrides, Suite, clean_text};
use crate::model::{Error, Exit, Result};
use crate::report::Console;
use std::{collections::HashSet, fs, path::Path};

pub struct Wanted<'a> {
    /// The sub-folder of the case folder to write into.
    pub group: &'a Path,
    pub count: usize,
    /// `None` lets the sizes climb to the sequence's largest.
    pub size: Option<u64>,
    pub sequence: Sequence,
}

pub fn run(wanted: &Wanted, options: &SetupOptions, console: &Console) -> Result<Exit> {
    if let Some(folder) = options.overrides.cases.as_ref().filter(|folder| !folder.exists()) {
        fs::create_dir_all(folder)
            .map_err(|cause| Error::in_file(folder, format!("cannot be made: {cause}")))?;
    }
    let mut options = options.clone();
    options.overrides.program = part_for(wanted.group, &options.overrides)?;
    let setup = Setup::open(&options, &[], console)?;
    let assignment = &setup.assignment;
    if options.overrides.cases.is_none() && assignment.origin.is_temporary() {
        return Err(Error::Invalid(format!(
            "{} is not a folder, so nothing written to it would last; add --cases DIR",
            assignment.name
        )));
    }
    let folder = assignment.cases_dir.join(wanted.group);
    let mut writer = CaseWriter::new(&folder, "generated", assignment)?;
    // There may be no cases yet, or a group in the settings that waits for these.
    let suite = assignment.suite().ok().map(|it| it.of_part(&assignment.rules.program));
    let grader = setup.grader()?;
    let supply = InputSupply::new(&grader, suite.as_ref(), wanted.sequence)?;
    writer.writes_sessions = supply.makes_sessions();
    let known = known_inputs(suite.as_ref(), &assignment.cases_dir);
    let examples = fresh_examples(&supply, wanted.count, wanted.size, known)?;
    let written = writer.put(&examples)?.len();

    let here = std::env::current_dir().unwrap_or_default();
    let shown = folder.strip_prefix(&here).unwrap_or(&folder).display();
    console.say(&format!(
        "Wrote {written} new case{} to {shown}",
        if written == 1 { "" } else { "s" }
    ))?;
    if assignment.validators.is_empty() {
        console.note("there is no validator, so nothing checked that the inputs are legal");
    }
    if written < wanted.count {
        return Err(Error::Invalid(format!(
            "the generator gave only {written} of {} new inputs, and then repeated itself; make it \
             use its SEED, or allow a larger size",
            wanted.count
        )));
    }
    // It warns if the new cases are in no group that has points.
    if let Err(error) = setup.suite() {
        console.warn(&error.to_string());
    }
    Ok(Exit::Success)
}

/// In a lab, a case belongs to the part of its group, whichever program wrote its answer.
fn part_for(group: &Path, flags: &Overrides) -> Result<Option<String>> {
    let as_stated = Assignment::open(&Overrides { program: None, ..flags.clone() })?;
    let group = group.to_string_lossy();
    let (own, parts) = (as_stated.stated_program(&group), &as_stated.parts);
    let is_of_another = |chosen: &String| parts.contains(chosen) && own.as_ref() != Some(chosen);
    if flags.program.as_ref().is_some_and(is_of_another) || own.is_none() && parts.len() > 1 {
        return Err(Error::Invalid(format!(
            "the `program` of {group} is {}; give --group a folder of the part that you mean",
            own.as_deref().unwrap_or("not set")
        )));
    }
    Ok(flags.program.clone().or(own))
}

fn known_inputs(suite: Option<&Suite>, folder: &Path) -> HashSet<blake3::Hash> {
    let inputs: Box<dyn Iterator<Item = Vec<u8>>> = match suite {
        Some(suite) => Box::new(suite.cases.iter().flat_map(|case| case.read_input())),
        None => {
            let files = walkdir::WalkDir::new(folder).into_iter().flatten();
            let inputs = files.filter(|it| {
                it.file_type().is_file() && it.path().extension() == Some("in".as_ref())
            });
            Box::new(inputs.flat_map(|it| fs::read(it.path())).map(clean_text))
        }
    };
    inputs.map(|input| blake3::hash(&input)).collect()
}
