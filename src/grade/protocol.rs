//! The ICPC and testlib protocols: how a checker's or an interactor's ending is read.

use super::shortfall::last_words;
use crate::assignment::Credit;
use crate::model::{Points, Run, Verdict};
use crate::store::{Record, Row};
use serde::{Deserialize, Serialize};

/// What a checker or an interactor decided. A pass needs an explicit accept.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ruling {
    #[serde(rename = "verdict")]
    pub verdict: Verdict,
    #[serde(rename = "reason")]
    pub reason: String,
    #[serde(rename = "message")]
    pub message: Option<String>,
    #[serde(rename = "staff_message")]
    pub staff_message: Option<String>,
    #[serde(rename = "score")]
    pub score: Option<Score>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Score {
    #[serde(rename = "Share")]
    Share(f64),
    #[serde(rename = "Reported")]
    Reported(f64),
}

impl Score {
    fn value(self) -> f64 {
        let (Self::Share(value) | Self::Reported(value)) = self;
        value
    }
}

impl Ruling {
    pub fn fault(reason: String) -> Self {
        Self::plain(Verdict::GraderFault, reason)
    }

    pub fn plain(verdict: Verdict, reason: String) -> Self {
        Self { verdict, reason, message: None, staff_message: None, score: None }
    }

    /// The verdict of an interactor that did not reject, and then that of the checker of its log.
    pub fn followed_by(self, checker: Self) -> Self {
        let is_higher = match (self.score, checker.score) {
            (None, _) => false,
            (Some(_), None) => checker.verdict == Verdict::Passed,
            (Some(own), Some(other)) => other.value() > own.value(),
        };
        if is_higher { self } else { checker }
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

impl Record for Ruling {
    fn to_row(&self) -> Row<'_> {
        Row { output: serde_json::to_vec(self).unwrap_or_default().into(), ..Row::default() }
    }

    fn from_row(row: Row) -> Option<Self> {
        serde_json::from_slice(&row.output).ok()
    }
}

/// `feedback` reads a file of its feedback folder. An error follows the program's name.
pub fn icpc(code: i32, feedback: impl Fn(&str) -> Option<Vec<u8>>) -> Result<Ruling, String> {
    let read = |name| feedback(name).map(|bytes| last_words(&bytes).unwrap_or_default());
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

/// Part of the key of a testlib ruling. Change it with [`testlib`], so that none is kept stale.
pub const TESTLIB_READING: &str = "reading 2";

pub fn testlib(code: i32, run: &Run) -> Result<Ruling, String> {
    let said = String::from_utf8_lossy(run.stderr.trim_ascii());
    let points = testlib_points(code, &said)?;
    let last_line = said.lines().last().unwrap_or_default();
    let objections = ["wrong answer", "wrong output format", "unexpected eof ", "FAIL "];
    let objection = objections.into_iter().find(|it| last_line.starts_with(it));
    let (verdict, reason) = match code {
        _ if points == Some(0.0) => (Verdict::WrongAnswer, "wrong answer"),
        _ if points.is_some() => (Verdict::WrongAnswer, "partly right"),
        // A script around the checker has lost its exit code.
        0 if let Some(objection) = objection => {
            return Err(format!("said `{}`, but accepted with exit code 0", objection.trim_end()));
        }
        0 => (Verdict::Passed, ""),
        1 => (Verdict::WrongAnswer, "wrong answer"),
        2 | 4 | 8 => (Verdict::WrongAnswer, "the output is not in the expected form"),
        3 => return Err("reported a failure of its own".into()),
        _ => return Err(format!("exited with code {code}, which testlib does not define")),
    };
    Ok(Ruling {
        message: last_words(&run.stderr),
        // No points are a rejection, also where the case is worth none.
        score: points.filter(|&points| points != 0.0).map(Score::Reported),
        ..Ruling::plain(verdict, reason.into())
    })
}

/// testlib says `points N` with code 7, and `partially correct (N)` with N itself as the code, so
/// that no points look like an accept. The checker's own debugging output may come first.
fn testlib_points(code: i32, said: &str) -> Result<Option<f64>, String> {
    const PARTLY: &str = "partially correct (";
    // A rejection may quote the student's output, which must not be able to name its own score.
    let partly = match code {
        1 | 2 | 4 | 8 => said.strip_prefix(PARTLY),
        7 if said.starts_with("points") => None,
        _ => said.split_once(PARTLY).map(|(_, rest)| rest),
    };
    let text = match partly {
        Some(rest) => rest.split(')').next(),
        None if code == 7 => {
            let on_a_line = said.lines().find_map(|line| line.strip_prefix("points"));
            let anywhere = said.split_once("points ").map(|(_, rest)| rest);
            on_a_line.or(anywhere.filter(|rest| number(rest).is_ok())).or(Some(said))
        }
        None => None,
    };
    text.map(number).transpose()
}

fn number(text: &str) -> Result<f64, String> {
    let word = text.split_whitespace().next().unwrap_or_default();
    let finite = word.parse().ok().filter(|value: &f64| value.is_finite());
    finite.ok_or_else(|| format!("gave {word:?} as the score, which is not a number"))
}
