//! What two failures must share to be shown together. Its words claim no more than was compared.

use super::text::line;
use crate::model::{HintKind, ItemKind, ItemResult, TextHash, Verdict};
use regex_lite::Regex;
use serde::Serialize;
use std::sync::LazyLock;

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Cause<'a> {
    kind: Kind,
    words: String,
    /// What else must be equal.
    #[serde(skip)]
    output: Option<&'a TextHash>,
    #[serde(skip)]
    text: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    /// An exception, a limit or a broken rule: it is the same in whichever case it shows.
    Error,
    /// Every byte of the answer to one case.
    Output,
    /// What a test or a judge said of one case.
    Message,
}

impl<'a> Cause<'a> {
    /// `None` where too little is known to call any other failure the same.
    pub fn of(item: &'a ItemResult) -> Option<Self> {
        let failure = item.failure.as_deref().filter(|_| item.verdict.is_failure())?;
        let topic = item.hint.as_ref().and_then(|it| Some((it.kind, it.topic.as_deref()?)));
        let cause = |kind, words: &str| Self {
            kind,
            words: line(words),
            output: None,
            text: String::new(),
        };
        let error = |words: &str| cause(Kind::Error, words);
        Some(match (item.kind, item.verdict, &failure.exception, topic) {
            (ItemKind::Rule, _, _, Some((HintKind::Forbidden, name))) => {
                error(&format!("use of {name}"))
            }
            (ItemKind::Rule, _, _, Some((HintKind::Required, name))) => {
                error(&format!("no use of {name}"))
            }
            (ItemKind::Rule, _, _, Some((_, does))) => error(&format!("a line that {does}")),
            (ItemKind::Rule | ItemKind::Mark, ..) => return None,
            (_, Verdict::Crashed, Some(exception), Some((kind, name)))
                if kind != HintKind::Crash =>
            {
                error(&format!("{exception} for {name}"))
            }
            (_, Verdict::Crashed, Some(exception), _) => error(exception),
            (_, Verdict::Crashed, _, Some((HintKind::Crash, does))) => {
                error(&format!("a line that {does}"))
            }
            (_, Verdict::Crashed, ..) => {
                let said = failure.stderr.as_ref().map(|it| String::from_utf8_lossy(&it.text.0));
                Self {
                    text: without_addresses(&said.unwrap_or_default()),
                    output: failure.stderr_hash.as_ref(),
                    ..error(&failure.reason)
                }
            }
            (_, Verdict::WrongAnswer, ..) if failure.output_hash.is_some() => Self {
                output: failure.output_hash.as_ref(),
                text: failure.reason.clone(),
                ..cause(Kind::Output, "the same whole output")
            },
            (kind, Verdict::WrongAnswer, ..) => {
                let said = failure
                    .message
                    .as_ref()
                    .or((kind == ItemKind::UnitTest).then_some(&failure.reason))?;
                Self { text: without_addresses(said), ..cause(Kind::Message, "the same message") }
            }
            _ => error(&failure.reason),
        })
    }
}

/// They differ from run to run, as in `<Node object at 0x7f3a…>`.
fn without_addresses(text: &str) -> String {
    static ADDRESS: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new("0x[0-9a-f]{9,}").ok());
    match ADDRESS.as_ref().filter(|_| text.contains("0x")) {
        Some(address) => address.replace_all(text, "0x").into_owned(),
        None => text.into(),
    }
}
