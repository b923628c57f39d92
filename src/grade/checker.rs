//! The ICPC and testlib protocols, for checkers and interactors.

use super::{
    Grader, Task,
    staff::{last_words, refusal},
};
use crate::assignment::{Credit, Protocol};
use crate::model::{Ending, Error, Limits, Points, Result, Run, Stop, Verdict};
use crate::program::Program;
use crate::sandbox::{Command, remove_tree};
use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use std::{fs, io::Read, path::PathBuf, sync::LazyLock};

pub struct Examiner {
    pub program: Program,
    pub protocol: Protocol,
    /// "checker" or "interactor".
    pub role: &'static str,
}

/// What an examiner decided. A pass needs an explicit accept.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ruling {
    pub verdict: Verdict,
    pub reason: String,
    pub message: Option<String>,
    pub staff_message: Option<String>,
    score: Option<Score>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
enum Score {
    Share(f64),
    Reported(f64),
}

impl Ruling {
    pub fn fault(reason: String) -> Self {
        Self::plain(Verdict::GraderFault, reason)
    }

    fn plain(verdict: Verdict, reason: String) -> Self {
        Self { verdict, reason, message: None, staff_message: None, score: None }
    }

    pub fn credit(&self) -> Credit {
        let exact = |value| Points::from_decimal(value).unwrap_or_default();
        match self.score {
            Some(Score::Share(share)) => Credit::Share(exact(share)),
            Some(Score::Reported(score)) => Credit::Reported(exact(score)),
            None if self.verdict == Verdict::Passed => Credit::Full,
            None => Credit::Nothing,
        }
    }
}

/// The folder in which an examiner finds its files and leaves its feedback.
pub struct Desk(PathBuf);

impl Drop for Desk {
    fn drop(&mut self) {
        let _ = remove_tree(&self.0);
    }
}

impl Desk {
    fn feedback(&self, name: &str) -> Option<Vec<u8>> {
        let path = self.0.join("feedback").join(name);
        let mut bytes = Vec::new();
        path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
        fs::File::open(path).ok()?.take(800).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }
}

impl Examiner {
    pub fn accepts(&self, ending: Ending) -> bool {
        match self.protocol {
            Protocol::Icpc => ending == Ending::Exited(42),
            Protocol::Testlib => matches!(ending, Ending::Exited(0 | 7)),
        }
    }

    /// What the examiner's own runtime, or its shell, found wrong with it.
    fn crash(&self, run: &Run) -> Option<String> {
        static FAILED: LazyLock<Option<Regex>> = LazyLock::new(|| {
            let signs = [
                r"^\S+: (line )?\d+: [Ss]yntax error.*",
                r"^Error: Could not find or load main class.*",
                r"^\S*python\S*: can't open file.*",
                r"^Error: (Os|Custom|\w*Error) \{.*",
                r"(?m:^Node\.js v\d+\.\d+\.\d+$)",
            ];
            Regex::new(&signs.join("|")).ok()
        });
        self.program.explain(&run.stderr).map(|hint| hint.text).or_else(|| {
            let said = self.program.tidy(&run.stderr);
            Some(FAILED.as_ref()?.find(&String::from_utf8_lossy(&said))?.as_str().to_owned())
        })
    }

    pub fn ruling(&self, run: &Run, limits: &Limits, desk: &Desk) -> Ruling {
        let role = self.role;
        let ruled = match (run.ending, self.protocol) {
            (Ending::Exited(code), Protocol::Icpc) => icpc(code, desk),
            // An uncaught exception exits with 1 or 2, as a rejection does.
            (Ending::Exited(code), Protocol::Testlib) => match self.crash(run) {
                Some(cause) if code != 0 => Err(format!("crashed: {cause}")),
                _ => testlib(code, run),
            },
            (Ending::Stopped(Stop::Wall), _) => Err("hung, and was stopped".into()),
            _ => Err(refusal(run, limits, Some(0)).unwrap_or_default().lines().take(1).collect()),
        };
        ruled.unwrap_or_else(|cause| Ruling {
            staff_message: last_words(&self.program.tidy(&run.stderr)),
            ..Ruling::fault(format!("the {role} {cause}"))
        })
    }
}

fn icpc(code: i32, desk: &Desk) -> Result<Ruling, String> {
    let read = |name| desk.feedback(name).map(|bytes| last_words(&bytes).unwrap_or_default());
    let score = match (read("score.txt"), read("score_multiplier.txt")) {
        _ if code != 42 => None,
        (Some(_), Some(_)) => return Err("wrote both score.txt and score_multiplier.txt".into()),
        (Some(text), None) => Some(Score::Reported(number(&text)?)),
        (None, Some(text)) => Some(Score::Share(number(&text)?)),
        (None, None) => None,
    };
    let (verdict, reason) = match code {
        42 if read("nextpass.in").is_some() => {
            return Err("asks for another pass; multi-pass problems are not supported".into());
        }
        42 => (Verdict::Passed, "accepted, for part of the points"),
        43 => (Verdict::WrongAnswer, "wrong answer"),
        _ => {
            return Err(format!(
                "exited with code {code}, where the ICPC protocol wants 42 (accept) or 43 (reject); \
                 if it accepts with 0, use --checker-protocol testlib"
            ));
        }
    };
    let [message, staff_message] =
        ["teammessage.txt", "judgemessage.txt"].map(|name| read(name).filter(|it| !it.is_empty()));
    Ok(Ruling { verdict, reason: reason.into(), message, staff_message, score })
}

fn testlib(code: i32, run: &Run) -> Result<Ruling, String> {
    let message = last_words(&run.stderr);
    let said = String::from_utf8_lossy(run.stderr.trim_ascii_start());
    let partly = said.strip_prefix("partially correct (").and_then(|rest| rest.split(')').next());
    let points = match (code, partly) {
        (_, Some(points)) => Some(number(points)?),
        (7, None) => Some(number(said.strip_prefix("points").unwrap_or(&said))?),
        _ => None,
    };
    let (verdict, reason) = match code {
        _ if points.is_some() => (Verdict::WrongAnswer, "partly right"),
        0 => (Verdict::Passed, ""),
        1 => (Verdict::WrongAnswer, "wrong answer"),
        2 | 4 | 8 => (Verdict::WrongAnswer, "the output is not in the expected form"),
        3 => return Err("reported a failure of its own".into()),
        _ => return Err(format!("exited with code {code}, which testlib does not define")),
    };
    Ok(Ruling {
        message,
        score: points.map(Score::Reported),
        ..Ruling::plain(verdict, reason.into())
    })
}

fn number(text: &str) -> Result<f64, String> {
    let word = text.split_whitespace().next().unwrap_or_default();
    let finite = word.parse().ok().filter(|value: &f64| value.is_finite());
    finite.ok_or_else(|| format!("gave {word:?} as the score, which is not a number"))
}

impl Grader<'_> {
    /// The first objection, or else the acceptance that carries a score.
    pub(super) fn consult_checkers(&self, task: &Task, output: &[u8]) -> Result<Ruling> {
        let mut accepted = Ruling::plain(Verdict::Passed, String::new());
        for checker in &self.checkers {
            let ruling = self.consult(checker, task, output)?;
            if ruling.verdict != Verdict::Passed {
                return Ok(ruling);
            } else if ruling.score.is_some() {
                accepted = ruling;
            }
        }
        Ok(accepted)
    }

    fn consult(&self, checker: &Examiner, task: &Task, output: &[u8]) -> Result<Ruling> {
        let limits = self.staff_limits();
        let key = self.memory.key(&checker.program, task, &limits)?.and_answer(task)?;
        let key = key.and(|| Ok(checker.manner(task)))?.and(|| Ok(output))?;
        let recalled =
            self.memory.recall(key).and_then(|run| serde_json::from_slice(&run.stdout).ok());
        if let Some(ruling) = recalled {
            return Ok(ruling);
        }
        let as_file = checker.protocol == Protocol::Testlib;
        let (command, desk) =
            self.summon(checker, task, if as_file { output } else { b"" }, limits)?;
        let mut run = self.sandbox.run(&command, if as_file { b"" } else { output })?;
        let mut ruling = checker.ruling(&run, &limits, &desk);
        // Home-made checkers often just print their reason.
        if ruling.message.is_none() && ruling.staff_message.is_none() {
            ruling.staff_message = last_words(&run.stderr).or_else(|| last_words(&run.stdout));
        }
        if ruling.verdict != Verdict::GraderFault {
            run.stdout = serde_json::to_vec(&ruling).unwrap_or_default();
            self.memory.record(key, &run);
        }
        Ok(ruling)
    }

    /// Lays an examiner's files out, and returns the process that reads them.
    pub(super) fn summon(
        &self,
        examiner: &Examiner,
        task: &Task,
        output: &[u8],
        limits: Limits,
    ) -> Result<(Command, Desk)> {
        let desk = Desk(self.sandbox.private_dir()?);
        let (input, answer) = (task.input()?, task.expected()?);
        [("input", &*input), ("answer", &answer), ("output", output)]
            .iter()
            .try_for_each(|(name, content)| fs::write(desk.0.join(name), content))
            .and_then(|()| fs::create_dir(desk.0.join("feedback")))
            .map_err(|cause| Error::unwritable(&desk.0, cause))?;
        let names = match examiner.protocol {
            Protocol::Icpc => ["input", "answer", "feedback/"],
            Protocol::Testlib => ["input", "output", "answer"],
        };
        let paths = names.iter().map(|name| desk.0.join(name).display().to_string());
        let args: Vec<String> = paths.chain(task.case.checker_args.iter().cloned()).collect();
        let mut command = self.command(&examiner.program, &args, None, limits)?;
        self.sandbox.move_into(&mut command, &desk.0)?;
        Ok((command, desk))
    }
}

impl Examiner {
    /// What decides a ruling besides the program and the files.
    pub fn manner(&self, task: &Task) -> String {
        format!("{:?} {:?}", self.protocol, task.case.checker_args)
    }
}
