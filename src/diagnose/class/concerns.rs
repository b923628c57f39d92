//! Gathers the students who share a cause, and words each concern.

use super::{
    cause::Cause,
    loss::{Loss, losses},
};
use crate::model::{
    Affected, Concern, ConcernKind, ItemResult, Results, Status, SubmissionResult, Verdict, some_of,
};
use std::{cmp::Reverse, collections::HashMap, hash::Hash};

const FEWEST_TO_DOUBT: usize = 3;
const NO_SCORE: &str = "Mend the cause and grade again; they have no score until then.";
const FILL_IN: &str = "Fill it in and grade again; they have no score until then.";
const ON_NO_SHEET: &str = "Add their rows to a sheet in exceptions/marks/, and grade again.";
const NOT_HERE: &str = "Put late work in exceptions/repaired/, or a score in overrides.csv.";

/// Fills the `attention` of the results, and adds to each student's. `notes` are about nobody.
pub fn add_concerns(results: &mut Results, notes: &[String]) {
    let about_nobody = |kind, text| Concern { kind, text, remedy: None, students: Vec::new() };
    let mut concerns: Vec<_> =
        set_up(results).or_else(|| nobody_passes(results)).into_iter().collect();
    concerns.extend(notes.iter().map(|note| about_nobody(ConcernKind::Note, note.clone())));
    concerns.extend(remarks(results));
    concerns.extend(cut_short(results));
    concerns.extend(without_a_score(results));
    concerns.extend(awaiting_marks(results));
    let lost = lost_by_cause(results);
    concerns.extend(lost.iter().map(|(cause, losses)| zero(results, cause, losses)));
    concerns.sort_by_key(|it| (it.kind, Reverse(it.students.len())));
    results.attention = concerns;

    for (cause, losses) in &lost {
        for (index, loss) in losses {
            let student = &mut results.submissions[*index];
            let line = for_one_student(cause, loss, student);
            student.record.attention.push(line);
        }
    }
    for student in results.submissions.iter_mut().filter(|it| it.status == Status::GraderFault) {
        let reason = student.reason.as_deref().unwrap_or_default();
        student.record.attention.push(format!("has no score, since the grader failed: {reason}"));
    }
}

fn set_up(results: &Results) -> Option<Concern> {
    let failure = results.reference_failure.as_ref()?;
    let is_passed = |name: &&str| {
        let at = results.cases.iter().position(|case| *case.name == **name);
        at.is_some_and(|at| {
            results.submissions.iter().any(|it| it.cases[at].verdict == Verdict::Passed)
        })
    };
    let mut cases: Vec<&str> = failure.cases.iter().map(|name| &**name).collect();
    // A student who passes shows that the overlay works, and that the reference only does not fit it.
    cases.retain(|name| !failure.passes_alone || !is_passed(name));
    let which = match cases.len() {
        0 => return None,
        all if all == results.cases.iter().filter(|it| it.kind.is_run()).count() => {
            "every case".into()
        }
        _ => some_of(&cases),
    };
    let remedy = match failure.passes_alone {
        true => "It passes without the `overlay`, so check that before you hand out grades.",
        false => "Run `casemark audit`, and mend the assignment before you hand out grades.",
    };
    Some(Concern {
        kind: ConcernKind::SetUp,
        text: format!("The reference, graded like a student, fails {which}: {}", failure.cause),
        remedy: Some(remedy.into()),
        students: Vec::new(),
    })
}

/// Without a reference, this is the only sign of a driver or a command that fails everyone.
fn nobody_passes(results: &Results) -> Option<Concern> {
    let is_tried = |it: &&SubmissionResult| {
        matches!(it.program_status(), Status::Graded | Status::BuildFailed)
    };
    let tried: Vec<_> = results.submissions.iter().filter(is_tried).collect();
    let has_passed = |it: &ItemResult| it.verdict == Verdict::Passed || it.partial.is_some();
    let anyone_passed =
        tried.iter().flat_map(|it| &it.cases).filter(|it| it.kind.is_run()).any(has_passed);
    (tried.len() >= FEWEST_TO_DOUBT && !anyone_passed && results.complete).then(|| Concern {
        kind: ConcernKind::SetUp,
        text: "No submission passes any case, so the assignment may be at fault".into(),
        remedy: Some(
            "Try a right solution with `casemark check` before you hand out grades.".into(),
        ),
        students: Vec::new(),
    })
}

fn remarks(results: &Results) -> impl Iterator<Item = Concern> {
    let all = results.submissions.iter();
    let all = all.flat_map(|it| it.record.attention.iter().map(move |text| (text, it)));
    gathered(all).into_iter().map(|(text, students)| Concern {
        kind: ConcernKind::Remark,
        text: text.clone(),
        remedy: None,
        students: students.into_iter().map(|it| affected(it, None)).collect(),
    })
}

fn cut_short(results: &Results) -> Option<Concern> {
    let listed = |student: &SubmissionResult| {
        let skipped = student.cases.iter().filter(|it| it.cut_short).count();
        (skipped > 0).then(|| affected(student, Some(format!("{skipped} skipped"))))
    };
    let students: Vec<_> = results.submissions.iter().filter_map(listed).collect();
    (!students.is_empty()).then(|| Concern {
        kind: ConcernKind::Zero,
        text: sentence(students.len(), "have cases skipped for the short limit after time-outs"),
        remedy: Some("Grade with --max-timeouts 0 to give those cases their full time.".into()),
        students,
    })
}

fn without_a_score(results: &Results) -> impl Iterator<Item = Concern> {
    let all = results.submissions.iter().filter_map(|it| match it.status {
        Status::GraderFault => Some((Some(it.reason.as_deref().unwrap_or_default()), it)),
        Status::Missing => Some((None, it)),
        _ => None,
    });
    gathered(all).into_iter().map(|(fault, students)| {
        let (kind, words, remedy) = match fault {
            Some(reason) => {
                let words =
                    format!("have no score, since the grader failed: {}", reason.trim_end());
                (ConcernKind::GraderFault, words, NO_SCORE)
            }
            None => (ConcernKind::Missing, "have nothing handed in".into(), NOT_HERE),
        };
        Concern {
            kind,
            text: sentence(students.len(), &words),
            remedy: Some(remedy.into()),
            students: students.into_iter().map(|it| affected(it, None)).collect(),
        }
    })
}

/// By the sheets that have a row for them.
fn awaiting_marks(results: &Results) -> impl Iterator<Item = Concern> {
    let all = results.submissions.iter().filter(|it| it.status == Status::AwaitingMarks);
    gathered(all.map(|it| (&it.record.sheets, it))).into_iter().map(|(sheets, students)| {
        let (words, remedy) = match &sheets[..] {
            [] => ("await marks, with no row in any sheet".into(), ON_NO_SHEET),
            _ => (format!("await marks in the sheet {}", sheets.join(" or ")), FILL_IN),
        };
        Concern {
            kind: ConcernKind::AwaitingMarks,
            text: sentence(students.len(), &words),
            remedy: Some(remedy.into()),
            students: students.into_iter().map(|it| affected(it, None)).collect(),
        }
    })
}

/// Each loss with the index of its student.
fn lost_by_cause(results: &Results) -> Vec<(Cause, Vec<(usize, Loss)>)> {
    let students = results.submissions.iter().enumerate();
    let all =
        students.flat_map(|(at, it)| losses(results, it).into_iter().map(move |loss| (at, loss)));
    // In a large class a few students share an error by chance, and the list must stay short.
    let fewest = (results.submissions.len() / 50).max(2);
    let narrow = gathered(all.map(|it| (it.1.cause.clone(), it)));
    let mut widened: Vec<_> = (narrow.into_iter())
        .flat_map(|(cause, losses)| {
            let cause = cause.wider().filter(|_| losses.len() < fewest).unwrap_or(cause);
            losses.into_iter().map(move |loss| (cause.clone(), loss))
        })
        .collect();
    widened.sort_by_key(|(_, (student, _))| *student);
    let mut causes = gathered(widened.into_iter());
    for (_, losses) in &mut causes {
        losses.dedup_by(|later, first| {
            (later.0 == first.0).then(|| first.1.groups.append(&mut later.1.groups)).is_some()
        });
    }
    causes
}

fn zero(results: &Results, cause: &Cause, losses: &[(usize, Loss)]) -> Concern {
    let zeros = losses.iter().filter(|(_, loss)| loss.groups.is_empty()).count();
    let groups = &losses[0].1.groups;
    let is_one_group = groups.len() == 1 && losses.iter().all(|(_, it)| it.groups == *groups);
    let extent = match zeros {
        _ if is_one_group => format!(", {} {}", cause.extent(), groups[0]),
        0 => format!(", {} a group", cause.extent()),
        all if all == losses.len() => String::new(),
        some => format!(" ({some} with no points, the rest in a whole group)"),
    };
    let students = losses.iter().map(|(index, loss)| {
        let student = &results.submissions[*index];
        let groups = (!loss.groups.is_empty() && !is_one_group).then(|| some_of(&loss.groups));
        let parts: Vec<_> =
            groups.map(|it| format!("in {it}")).into_iter().chain(detail(loss, student)).collect();
        affected(student, (!parts.is_empty()).then(|| parts.join(": ")))
    });
    Concern {
        kind: if *cause == Cause::DoubtfulPoints { ConcernKind::Guess } else { ConcernKind::Zero },
        text: sentence(losses.len(), &cause.words()) + &extent,
        remedy: Some(cause.remedy().into()),
        students: students.collect(),
    }
}

fn for_one_student(cause: &Cause, loss: &Loss, student: &SubmissionResult) -> String {
    let mut line = singular(&cause.words());
    if !loss.groups.is_empty() {
        line += &format!(", {} {}", cause.extent(), some_of(&loss.groups));
    }
    line.extend(detail(loss, student).map(|detail| format!(": {}", detail.trim_end_matches('.'))));
    format!("{line}. {}", cause.remedy())
}

/// The evidence, and then what casemark chose, since that may be the real cause.
fn detail(loss: &Loss, student: &SubmissionResult) -> Option<String> {
    let guesses: Vec<_> = student.guesses.iter().map(|guess| guess.text.as_str()).collect();
    let guesses = (!guesses.is_empty()).then(|| format!("(Guessed: {})", guesses.join(" ")));
    let evidence = loss.detail.as_ref().map(|it| it.trim_end_matches('.').to_owned());
    evidence.into_iter().chain(guesses).reduce(|evidence, guesses| format!("{evidence} {guesses}"))
}

fn affected(student: &SubmissionResult, detail: Option<String>) -> Affected {
    Affected { id: student.id.clone(), detail }
}

fn sentence(students: usize, words: &str) -> String {
    match students {
        1 => format!("1 student {}", singular(words)),
        _ => format!("{students} students {words}"),
    }
}

/// "import numpy" becomes "imports numpy".
fn singular(words: &str) -> String {
    let (verb, rest) = words.split_at(words.find(' ').unwrap_or(words.len()));
    match verb {
        "have" => format!("has{rest}"),
        _ if verb.ends_with(['s', 'h']) => format!("{verb}es{rest}"),
        _ => format!("{verb}s{rest}"),
    }
}

/// The values of each key, with keys and values in the order in which they came.
fn gathered<K: Hash + Eq + Clone, V>(all: impl Iterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let (mut places, mut groups) = (HashMap::new(), Vec::<(K, Vec<V>)>::new());
    for (key, value) in all {
        let place = *places.entry(key.clone()).or_insert(groups.len());
        if place == groups.len() {
            groups.push((key, Vec::new()));
        }
        groups[place].1.push(value);
    }
    groups
}
