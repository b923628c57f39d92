//! GitHub Actions: annotations for the log and Markdown for the step summary.

use super::{
    escape::visible,
    failure::{failure_reason, failure_text, guess_lines, obstacle_lines, unrun},
    style::Style,
    words::{by_hand, count, group_label, part_words, status_words},
};
use crate::model::{Results, SubmissionResult, Verdict};
use std::io::{self, Write};

/// GitHub shows ten errors a step, and drops the rest unannounced.
const MOST_PROBLEMS: usize = 10;
/// With clipped cells, this keeps a summary well under GitHub's 1 MiB.
const MOST_ROWS: usize = 500;
const CELL_CHARACTERS: usize = 100;
/// The runner keeps this many UTF-16 units of an annotation, and drops the rest unannounced.
const ANNOTATION_UNITS: usize = 4096;

struct Problem {
    title: String,
    text: String,
}

/// `file` is the submission's path in the repository, if it is a single file.
pub fn github_annotations(
    results: &Results,
    file: Option<&str>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let file = file.map(|file| format!("file={},", property(&visible(file)))).unwrap_or_default();
    let (problems, more) = problems(results);
    for Problem { title, text } in problems {
        writeln!(out, "::error {file}title={}::{}", property(&title), data(&fitted(text)))?;
    }
    let title = property(&visible(&results.assignment));
    let more =
        if more > 0 { format!(" · {} not shown", count(more, "failure")) } else { "".into() };
    writeln!(out, "::notice title={title}::{}", data(&(outcome(results) + &more)))
}

pub fn github_summary(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "## {}\n\n{}\n", markdown(&visible(&results.assignment)), outcome(results))?;
    let rows = match &results.submissions[..] {
        [only] => group_rows(results, only),
        _ => student_rows(results),
    };
    for (index, [name, passed, points]) in rows.iter().take(MOST_ROWS).enumerate() {
        writeln!(out, "| {} | {passed} | {points} |", markdown(name))?;
        if index == 0 {
            writeln!(out, "|---|--:|--:|")?;
        }
    }
    if rows.len() > MOST_ROWS {
        writeln!(out, "\nAnd {}.", count(rows.len() - MOST_ROWS, "more row"))?;
    }
    let (problems, more) = problems(results);
    for Problem { title, text } in problems {
        // No run of backticks in the text can close a longer fence.
        let longest = text.split(|letter| letter != '`').map(str::len).fold(2, usize::max);
        let fence = "`".repeat(longest + 1);
        writeln!(out, "\n### {}\n\n{fence}text\n{text}\n{fence}", markdown(&title))?;
    }
    if more > 0 {
        writeln!(out, "\nAnd {}.", count(more, "more failure"))?;
    }
    writeln!(out)
}

fn group_rows(results: &Results, submission: &SubmissionResult) -> Vec<[String; 3]> {
    let rows = submission.groups.iter().map(|group| {
        let info = results.groups.iter().find(|info| info.name == group.name);
        let points = info.filter(|_| submission.score.is_some());
        let points =
            points.map_or("-".into(), |info| format!("{}/{}", group.score, info.max_score));
        [group_label(&group.name), format!("{}/{}", group.passed, group.total), points]
    });
    [["Group", "Passed", "Points"].map(String::from)].into_iter().chain(rows).collect()
}

fn student_rows(results: &Results) -> Vec<[String; 3]> {
    let rows = results.submissions.iter().map(|it| {
        let passed = format!("{}/{}", it.tally().0, it.tally().1);
        let points = it.score.as_ref().map(|score| format!("{score}/{}", results.max_score));
        [visible(&it.id), passed, points.unwrap_or(status_words(it.status).into())]
    });
    [["Student", "Passed", "Points"].map(String::from)].into_iter().chain(rows).collect()
}

fn outcome(results: &Results) -> String {
    let outcome = match &results.submissions[..] {
        [only @ SubmissionResult { score: Some(score), .. }] => {
            let ((passed, all), by_hand) = (only.tally(), by_hand(results));
            let by_hand = by_hand.map(|words| format!(" · {words}")).unwrap_or_default();
            format!("Score {score}/{} · {passed} of {all} passed{by_hand}", results.max_score)
        }
        [only] => format!("No score · {}", status_words(only.status)),
        all => count(all.len(), "submission"),
    };
    if results.complete { outcome } else { outcome + " · interrupted" }
}

/// The first few, and how many more there are.
fn problems(results: &Results) -> (Vec<Problem>, usize) {
    let (mut problems, mut more) = (Vec::new(), 0);
    for submission in &results.submissions {
        let whose = match results.submissions.len() {
            1 => String::new(),
            _ => format!("{}: ", visible(&submission.id)),
        };
        // They go with the submission's first problem, and before its text, which may be cut.
        let mut guesses = guess_lines(submission.guesses_to_show(), Style::PLAIN);
        let mut add = |title: String, text: &dyn Fn() -> String| {
            if problems.len() < MOST_PROBLEMS {
                let text = [std::mem::take(&mut guesses), vec![text()]].concat().join("\n");
                problems.push(Problem { title: format!("{whose}{title}"), text });
            } else {
                more += 1;
            }
        };
        for part in unrun(submission) {
            add(part_words(&part), &|| obstacle_lines(&part).join("\n"));
        }
        for (info, case) in results.cases.iter().zip(&submission.cases) {
            if !matches!(case.verdict, Verdict::Passed | Verdict::Skipped) {
                let title = format!("{}: {}", visible(&*case.name), failure_reason(case));
                add(title, &|| failure_text(info, case));
            }
        }
    }
    (problems, more)
}

/// A long text loses its middle, since the hint stands at its end.
fn fitted(text: String) -> String {
    const GAP: &str = "\n… cut here; the step summary has all of it …\n";
    const END_UNITS: usize = 1000;
    fn bytes_within(letters: impl Iterator<Item = char>, most_units: usize) -> usize {
        let mut units = 0;
        let kept = letters.take_while(|letter| {
            units += letter.len_utf16();
            units <= most_units
        });
        kept.map(char::len_utf8).sum()
    }
    if bytes_within(text.chars(), ANNOTATION_UNITS) == text.len() {
        return text;
    }
    let start = bytes_within(text.chars(), ANNOTATION_UNITS - END_UNITS - GAP.len());
    let end = text.len() - bytes_within(text.chars().rev(), END_UNITS);
    [&text[..start], GAP, &text[end..]].concat()
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

fn markdown(text: &str) -> String {
    let escape =
        |letter: char| letter.is_ascii_punctuation().then_some('\\').into_iter().chain([letter]);
    text.chars().take(CELL_CHARACTERS).flat_map(escape).collect()
}
