//! A checker or an interactor: the files that it is given, and what its ending means.

use super::{
    protocol::{Ruling, icpc, testlib},
    runner::Runner,
    shortfall::{complaint, last_words},
    task::Task,
};
use crate::assignment::Protocol;
use crate::build::Program;
use crate::diagnose::{crash_hint, read_crash, untraced_failure};
use crate::model::{Ending, Error, Limits, Result, Run, Stop};
use crate::sandbox::{Command, remove_tree};
use crate::store::fingerprint::Fingerprint;
use std::{fs, io::Read, path::PathBuf, sync::Arc};

pub struct JudgeProgram {
    pub program: Arc<Program>,
    pub protocol: Protocol,
    /// "checker" or "interactor".
    pub role: &'static str,
}

/// The folder in which a judge program finds its files and leaves its feedback.
pub struct JudgeFolder(PathBuf);

impl Drop for JudgeFolder {
    fn drop(&mut self) {
        let _ = remove_tree(&self.0);
    }
}

impl JudgeFolder {
    fn feedback(&self, name: &str) -> Option<Vec<u8>> {
        let path = self.0.join("feedback").join(name);
        let mut bytes = Vec::new();
        path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
        fs::File::open(path).ok()?.take(800).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }
}

impl JudgeProgram {
    /// Lays its files out, and returns the process that reads them.
    pub fn prepare(
        &self,
        runner: &Runner,
        task: &Task,
        output: &[u8],
        limits: Limits,
    ) -> Result<(Command, JudgeFolder)> {
        let folder = JudgeFolder(runner.sandbox.private_dir()?);
        let (input, answer) = (task.input()?, task.expected()?);
        [("input", &*input), ("answer", &answer), ("output", output)]
            .iter()
            .try_for_each(|(name, content)| fs::write(folder.0.join(name), content))
            .and_then(|()| fs::create_dir(folder.0.join("feedback")))
            .map_err(|cause| Error::unwritable(&folder.0, cause))?;
        let names = match self.protocol {
            Protocol::Icpc => ["input", "answer", "feedback/"],
            Protocol::Testlib => ["input", "output", "answer"],
        };
        let paths = names.iter().map(|name| folder.0.join(name).display().to_string());
        let args: Vec<String> = paths.chain(task.case.checker_args.iter().cloned()).collect();
        let mut command = runner.command(&self.program, &args, None, limits)?;
        runner.sandbox.move_into(&mut command, &folder.0)?;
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

    /// What decides a ruling besides the program and the files.
    pub fn arguments_fingerprint(&self, task: &Task) -> String {
        format!("{} {}", self.protocol.spelled(), task.case.checker_args.spelled())
    }

    /// What its own runtime, or its shell, found wrong with it.
    fn crash(&self, run: &Run) -> Option<String> {
        match read_crash(&self.program, &run.stderr) {
            Some(crash) => Some(crash_hint(&self.program, &crash).text),
            None => untraced_failure(&self.program, &run.stderr),
        }
    }
}
