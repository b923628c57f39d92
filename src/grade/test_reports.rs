//! What a framework's runner is asked, and what it reports.
//!
//! Its input is a line `TOKEN SECONDS MODE`, and then a line `FILE ID` for each wanted test; the id
//! `*` is all. It prints a line `TOKEN EVENT FILE FUNCTION ID OWNER NAME MS MESSAGE PLACES` for each
//! event. Tabs separate the fields. The token is new for each run, so no line can be prepared.

use std::time::Duration;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    Start,
    Pass,
    /// A check of the test's failed.
    Fail,
    /// Any other exception.
    Error,
    Skip,
    /// The runner stopped it at its time limit.
    Slow,
    /// A file or a class could not be loaded or set up.
    Broken,
    End,
}

#[derive(Debug, Clone)]
pub struct Report {
    pub event: Event,
    pub file: String,
    /// It is the same for all rounds of a parametrised test.
    pub function: String,
    pub id: String,
    pub owner: String,
    pub name: String,
    pub time: Duration,
    pub message: String,
    /// Lines `FILE:LINE`, from the innermost call.
    pub places: String,
}

/// `tests` are (file, id). With `only_lists` the runner runs none, and stands in for the student's modules.
pub fn request(limit: Duration, only_lists: bool, tests: &[(String, &str)]) -> String {
    let escaped = |text: &str| text.replace('\\', "\\\\").replace('\t', "\\t").replace('\n', "\\n");
    let lines = tests.iter().map(|(file, id)| format!("{file}\t{}\n", escaped(id)));
    let mode = if only_lists { "list" } else { "run" };
    format!("\t{}\t{mode}\n{}", limit.as_secs_f64(), lines.collect::<String>())
}

/// The lines that have the token, without it. This is what is recorded of a run's output.
pub fn authentic(stdout: &[u8], token: &str) -> Vec<u8> {
    let lines = stdout.split_inclusive(|it| *it == b'\n').filter(|it| it.ends_with(b"\n"));
    lines.filter_map(|line| line.strip_prefix(token.as_bytes())).flatten().copied().collect()
}

pub fn read(authentic: &[u8]) -> Vec<Report> {
    String::from_utf8_lossy(authentic).split('\n').filter_map(report).collect()
}

fn report(line: &str) -> Option<Report> {
    let fields: Vec<_> = line.split('\t').skip(1).map(unescaped).collect();
    let [event, file, function, id, owner, name, time, message, places] = fields.try_into().ok()?;
    let event = match &*event {
        "start" => Event::Start,
        "pass" => Event::Pass,
        "fail" => Event::Fail,
        "error" => Event::Error,
        "skip" => Event::Skip,
        "slow" => Event::Slow,
        "broken" => Event::Broken,
        "end" => Event::End,
        _ => return None,
    };
    let time = Duration::try_from_secs_f64(time.parse::<f64>().ok()? / 1000.0).unwrap_or_default();
    Some(Report { event, file, function, id, owner, name, time, message, places })
}

fn unescaped(field: &str) -> String {
    let parts = field.split("\\\\").map(|it| it.replace("\\t", "\t").replace("\\n", "\n"));
    parts.collect::<Vec<_>>().join("\\")
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(14), ..Default::default() })]

        #[test]
        fn a_field_survives_and_a_line_without_the_token_is_no_report(id in "[tn\\\\\t\n ]{0,8}") {
            let asked = request(Duration::ZERO, false, &[("file".into(), &id)]);
            let escaped = asked.split('\n').nth(1).unwrap().strip_prefix("file\t").unwrap();
            let line = format!("\tpass\tfile\tf\t{escaped}\t\tf\t1\t\t\n");
            let reports = read(&authentic(format!("guess{line}token{line}{line}").as_bytes(), "token"));
            prop_assert_eq!(reports.iter().map(|it| &it.id).collect::<Vec<_>>(), [&id]);
        }
    }
}
