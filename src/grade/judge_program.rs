//! A checker or an interactor: the files that it is given, and what its ending means.

use super::{
    protocol::{Ruling, TESTLIB_READING, icpc, testlib},
    records::Key,
    runner::Runner,
    shortfall::{complaint, last_words},
    task::Task,
};
use crate::assignment::{Checker, Protocol};
use crate::build::Program;
use crate::diagnose::{crash_hint, read_crash, untraced_failure};
use crate::model::{Ending, Error, Limits, Result, Run, Stop};
use crate::project::Source;
use crate::sandbox::{Command, Folder, remove_tree};
use crate::store::fingerprint::Fingerprint;
use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

/// Holds a judge's own files where its working folder holds the submitted ones.
const BESIDE_SUBMISSION: &str = ".judge";

pub struct JudgeProgram {
    pub program: Arc<Program>,
    pub protocol: Protocol,
    /// "checker" or "interactor".
    pub role: &'static str,
    /// Its file's name, by which a package's case may choose it.
    pub name: Option<String>,
    sees_submission: bool,
}

/// The folder in which a judge program finds its files and leaves its feedback.
pub struct JudgeFolder {
    working: PathBuf,
    /// The working folder, or one inside it.
    own: PathBuf,
}

impl Drop for JudgeFolder {
    fn drop(&mut self) {
        let _ = remove_tree(&self.working);
    }
}

impl JudgeFolder {
    fn feedback(&self, name: &str) -> Option<Vec<u8>> {
        self.read(&format!("feedback/{name}"), 800)
    }

    /// The start of what a testlib interactor wrote to its second argument.
    pub fn log(&self, most_bytes: u64) -> Vec<u8> {
        self.read("output", most_bytes).unwrap_or_default()
    }

    fn read(&self, name: &str, most_bytes: u64) -> Option<Vec<u8>> {
        let (path, mut bytes) = (self.own.join(name), Vec::new());
        path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
        fs::File::open(path).ok()?.take(most_bytes).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }
}

impl JudgeProgram {
    pub fn new(program: Arc<Program>, stated: &Checker, role: &'static str) -> Self {
        let name = match &stated.source {
            Source::Path(path) => path.file_name().map(|it| it.to_string_lossy().into_owned()),
            _ => None,
        };
        let Checker { protocol, sees_submission, .. } = *stated;
        Self { program, protocol, role, name, sees_submission }
    }

    /// Lays its files out, and returns the process that reads them.
    pub fn prepare(
        &self,
        runner: &Runner,
        task: &Task,
        submission: Option<&Program>,
        output: &[u8],
        limits: Limits,
    ) -> Result<(Command, JudgeFolder)> {
        let working = runner.sandbox.private_dir()?;
        let submitted = submission.and_then(Program::folder).filter(|_| self.sees_submission);
        let own = submitted.map_or(working.clone(), |_| working.join(BESIDE_SUBMISSION));
        let folder = JudgeFolder { working, own };
        let (input, answer) = (task.input()?, task.expected()?);
        let given = [("input", &*input), ("answer", &answer), ("output", output)];
        let write = |(name, content): &(&str, &[u8])| fs::write(folder.own.join(name), content);
        fs::create_dir_all(folder.own.join("feedback"))
            .and_then(|()| given.iter().try_for_each(write))
            .map_err(|cause| Error::unwritable(&folder.own, cause))?;
        let names = match self.protocol {
            Protocol::Icpc => ["input", "answer", "feedback/"],
            Protocol::Testlib => ["input", "output", "answer"],
        };
        let paths = names.iter().map(|name| folder.own.join(name).display().to_string());
        let mut command = runner.commands.of_program(&self.program, &[], None, limits)?;
        if let (Some(submitted), Folder::Fresh { files }) = (submitted, &mut command.folder) {
            add_submitted_files(submitted, files)?;
            if let Some(language) = self.program.language {
                language.distrust_working_folder(&mut command.argv);
            }
        }
        command.argv.extend(paths.chain(task.case.checker_args.iter().cloned()).map(Into::into));
        runner.sandbox.move_into(&mut command, &folder.working)?;
        Ok((command, folder))
    }

    pub fn accepts(&self, ending: Ending) -> bool {
        match self.protocol {
            Protocol::Icpc => ending == Ending::Exited(42),
            Protocol::Testlib => matches!(ending, Ending::Exited(0 | 7)),
        }
    }

    pub fn ruling(&self, run: &Run, limits: &Limits, folder: &JudgeFolder) -> Ruling {
        let role = self.role;
        let ruled = match (run.ending, self.protocol) {
            (Ending::Exited(code), Protocol::Icpc) => icpc(code, |name| folder.feedback(name)),
            // An uncaught exception exits with 1 or 2, as a rejection does.
            (Ending::Exited(code), Protocol::Testlib) => match self.crash(run) {
                Some(cause) if code != 0 => Err(format!("crashed: {cause}")),
                _ => testlib(code, run),
            },
            (Ending::Stopped(Stop::Wall), _) => Err("hung, and was stopped".into()),
            _ => Err(complaint(run, limits, Some(0)).unwrap_or_default().lines().take(1).collect()),
        };
        ruled.unwrap_or_else(|cause| Ruling {
            staff_message: last_words(&self.program.names.tidy(&run.stderr)),
            ..Ruling::fault(format!("the {role} {cause}"))
        })
    }

    /// Adds what decides a ruling besides this program, the case and the output.
    pub fn extend_key(&self, key: Key, task: &Task, submission: &Program) -> Result<Key> {
        let arguments =
            || format!("{} {}", self.protocol.spelled(), task.case.checker_args.spelled());
        let mut key = key.and(|| Ok(arguments()))?;
        if self.protocol == Protocol::Testlib {
            key = key.and(|| Ok(TESTLIB_READING))?;
        }
        if self.sees_submission {
            key = key.and(|| Ok(*submission.identity.as_bytes()))?;
        }
        Ok(key)
    }

    /// What its own runtime, or its shell, found wrong with it.
    fn crash(&self, run: &Run) -> Option<String> {
        match read_crash(&self.program, &run.stderr) {
            Some(crash) => Some(crash_hint(&self.program, &crash).text),
            None => untraced_failure(&self.program, &run.stderr),
        }
    }
}

/// A submitted file never takes the place of one of the judge's, such as a score.
fn add_submitted_files(folder: &Path, files: &mut Vec<(PathBuf, PathBuf)>) -> Result<()> {
    let unreadable = |cause| Error::Fault(format!("cannot read {}: {cause}", folder.display()));
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        let name = entry.map_err(unreadable)?.file_name();
        let is_taken = name.eq_ignore_ascii_case(BESIDE_SUBMISSION)
            || files.iter().any(|(_, place)| place.starts_with(&name));
        if !is_taken {
            files.push((folder.join(&name), name.into()));
        }
    }
    Ok(())
}
