//! Makes many edits of one file ready to run, with as few builds as its language allows.

use super::trials::{Choice, Programs, Trials, Tried};
use crate::files::base_name;
use crate::language::edits::{Edit, Switch, Switchboard};
use crate::model::{Error, Result};
use crate::project::{EditableFile, Project};
use std::{collections::HashSet, fs, path::PathBuf, sync::Arc};

/// Each build of a switchboard drops the edits that it finds errors in.
const MOST_BUILDS: usize = 5;

pub struct EditBatch {
    pub file: Arc<EditableFile>,
    pub edits: Vec<Edit>,
    way: Way,
}

enum Way {
    /// It will be one of the others.
    Undecided,
    /// Each edit is built by itself.
    Alone,
    /// One program holds all the edits, but for these, which do not compile.
    Switched(Programs, HashSet<usize>),
    /// The program runs from its source, at these paths.
    Rewritten(Programs, Vec<PathBuf>),
}

/// The program that the edits are made to.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub trials: &'a Trials<'a>,
    pub project: &'a Project,
    /// One of the tasks that run it.
    pub task: usize,
    /// Whether a build with other flags, and no edit, behaves like the ordinary one.
    pub is_faithful: &'a dyn Fn(&Programs) -> Result<bool>,
    pub is_too_late: &'a dyn Fn() -> bool,
}

impl EditBatch {
    /// The edits keep their order within a batch, and the batches that of their first edits.
    /// Those of a program that does not compile are all built alone.
    pub fn plan(edits: Vec<(Arc<EditableFile>, Edit)>, compiles: bool) -> Vec<Self> {
        let mut batches: Vec<Self> = Vec::new();
        // Even a few edits should keep every worker busy.
        let share = edits.len().div_ceil(rayon::current_num_threads());
        for (file, edit) in edits {
            let is_alone = !compiles || file.table.switch.is_some() && edit.statement.is_none();
            let (together, alone) = file.table.batch_sizes;
            let most = if is_alone { alone } else { together }.min(share);
            let is_alike = |it: &&mut Self| {
                Arc::ptr_eq(&it.file, &file) && matches!(it.way, Way::Alone) == is_alone
            };
            match batches.iter_mut().rfind(is_alike).filter(|it| it.edits.len() < most) {
                Some(batch) => batch.edits.push(edit),
                None => {
                    let way = if is_alone { Way::Alone } else { Way::Undecided };
                    batches.push(Self { file, edits: vec![edit], way });
                }
            }
        }
        batches
    }

    /// The program with the edit at `index`. It serves until the next is asked for.
    pub fn programs(&mut self, index: usize, subject: Subject) -> Result<Tried> {
        if matches!(self.way, Way::Undecided) {
            let way = match &self.file.table.switch {
                Some(switch) => self.switched(switch, subject)?,
                None => self.rewritten(subject)?,
            };
            self.way = way.unwrap_or(Way::Alone);
        }
        let text = || self.edits[index].applied_to(&self.file.text);
        match &self.way {
            Way::Switched(_, dropped) if dropped.contains(&(index + 1)) => Ok(Err(Box::default())),
            Way::Switched(programs, _) => Ok(Ok(programs.choosing(Choice::Switched(index + 1)))),
            Way::Rewritten(programs, paths) => {
                let file = self.file.with_text(&text());
                for path in paths {
                    fs::write(path, &file.bytes).map_err(|cause| Error::unwritable(path, cause))?;
                }
                Ok(Ok(programs.choosing(Choice::Rewritten(index))))
            }
            _ if (subject.is_too_late)() => Ok(Err(Box::default())),
            Way::Alone | Way::Undecided => {
                let copy = self.file.replaced_in(subject.project, &text());
                subject.trials.build_copy(copy, subject.task, "")
            }
        }
    }

    fn switched(&self, switch: &Switch, subject: Subject) -> Result<Option<Way>> {
        let (mut dropped, mut flags) = (HashSet::new(), switch.flags);
        for _ in (0..MOST_BUILDS).take_while(|_| !(subject.is_too_late)()) {
            let [own_flags, other_flags @ ..] = flags else { break };
            let edits = (1..).zip(&self.edits).filter(|(number, _)| !dropped.contains(number));
            let board = Switchboard::new(&self.file.text, &edits.collect::<Vec<_>>(), switch);
            let copy = self.file.replaced_in(subject.project, &board.text);
            let report = match subject.trials.build_copy(copy, subject.task, own_flags)? {
                Ok(programs) => {
                    let unedited = programs.choosing(Choice::Switched(0));
                    let is_faithful = own_flags.is_empty() || (subject.is_faithful)(&unedited)?;
                    return Ok(is_faithful.then_some(Way::Switched(programs, dropped)));
                }
                Err(report) => report,
            };
            let messages = report.messages.map(|it| it.text.0).unwrap_or_default();
            let blamed =
                board.blamed_in(&String::from_utf8_lossy(&messages), base_name(&self.file.name));
            if blamed.is_empty() {
                flags = other_flags;
            }
            dropped.extend(blamed);
        }
        Ok(None)
    }

    fn rewritten(&self, subject: Subject) -> Result<Option<Way>> {
        let Ok(programs) = subject.trials.build(subject.project, subject.task)? else {
            return Ok(None);
        };
        // A harness or a script may have the file under other names too.
        let folders: HashSet<_> = programs.all().flat_map(|it| &it.home.folders).collect();
        let entries = folders.into_iter().flat_map(walkdir::WalkDir::new).flatten();
        let bytes = &*self.file.file.bytes;
        let is_the_file = |it: &walkdir::DirEntry| {
            it.metadata().is_ok_and(|it| it.is_file() && it.len() == bytes.len() as u64)
                && fs::read(it.path()).is_ok_and(|it| it == bytes)
        };
        let paths: Vec<_> = entries.filter(is_the_file).map(|it| it.into_path()).collect();
        Ok((!paths.is_empty()).then_some(Way::Rewritten(programs, paths)))
    }
}
