//! What the page's script reads. All of its text is already safe to show.

use super::{
    outcomes::Outcomes,
    records::Records,
    source::File,
    text::{Place, Quote, block, line, place},
};
use crate::{
    model::{
        Affected, Change, Concern, ConcernKind, Exhibits, GroupScore, Highlighter, ItemInfo,
        ItemKind, ItemPoints, PartResult, Points, Repair, Results, Severity, Status,
        SubmissionResult, without_controls,
    },
    report::words::{group_label, part_words, status_words},
};
use serde::Serialize;
use std::collections::HashMap;

const MOST_PLACES: usize = 20;

#[derive(Serialize)]
pub(super) struct Page<'a> {
    assignment: String,
    max_score: &'a Points,
    complete: bool,
    answers_hidden: bool,
    groups: Vec<(String, &'a Points)>,
    cases: Vec<Case>,
    students: Vec<Student<'a>>,
    concerns: Vec<PageConcern>,
    #[serde(flatten)]
    outcomes: Outcomes<'a>,
}

#[derive(Serialize)]
struct Case {
    name: String,
    kind: ItemKind,
    group: String,
    secret: bool,
    max_points: ItemPoints,
    /// The record with its input and its expected output.
    texts: usize,
    args: String,
    script: Option<Quote>,
    call: Option<Quote>,
    calls_functions: bool,
    program: Option<String>,
    advice: Option<String>,
}

#[derive(Serialize)]
struct PageConcern {
    kind: ConcernKind,
    text: String,
    remedy: Option<String>,
    /// Each student's index, and what is particular to them.
    students: Vec<(usize, Option<String>)>,
}

#[derive(Serialize)]
struct Student<'a> {
    id: String,
    name: Option<String>,
    status: Status,
    status_words: &'static str,
    score: Option<&'a Points>,
    raw_score: Option<&'a Points>,
    reason: Option<String>,
    /// One, unless the assignment has several programs.
    parts: Vec<Part>,
    submitted: Option<String>,
    late: bool,
    commit: Option<String>,
    renamed: Vec<String>,
    guesses: Vec<String>,
    adjustments: Vec<(&'a Points, String)>,
    identical_group: Option<usize>,
    attention: Vec<String>,
    repair: Option<PageRepair>,
    groups: Vec<Group<'a>>,
    comment: Option<String>,
    sheets: Vec<String>,
    /// The record with the student's files.
    source: usize,
    /// For each case, the index of its outcome.
    cells: Vec<usize>,
}

#[derive(Serialize)]
struct Part {
    program: Option<String>,
    calls_functions: bool,
    status: Status,
    status_words: String,
    reason: Option<String>,
    language: Option<String>,
    compiler: Option<Quote>,
    build_hint: Option<String>,
    /// The compiler's first error, less its place.
    error: Option<String>,
    /// The lines that the hint and the errors name, the likeliest first.
    places: Vec<Place>,
}

#[derive(Serialize)]
struct PageRepair {
    /// As in "one edit from full marks".
    words: String,
    /// What to add to the command line to accept it.
    option: String,
    edits: Vec<Patch>,
}

#[derive(Serialize)]
struct Patch {
    place: Place,
    kind: &'static str,
    /// Each with its sign.
    lines: Vec<(char, String)>,
}

/// The name, the score and the note.
#[derive(Serialize)]
struct Group<'a>(String, &'a Points, Option<String>);

impl<'a> Page<'a> {
    pub fn new(
        results: &'a Results,
        exhibits: &'a Exhibits,
        highlight: Highlighter,
        records: &mut Records<'a>,
    ) -> Self {
        let (mut outcomes, mut students) = (Outcomes::new(results), Vec::new());
        for submission in &results.submissions {
            let files = exhibits.sources.get(&submission.id).into_iter().flatten();
            let source = records.add(&files.map(|it| File::new(it, highlight)).collect::<Vec<_>>());
            let cells = submission.cases.iter().map(|it| outcomes.index(it, exhibits, records));
            students.push(student(submission, source, cells.collect()));
        }
        Self {
            assignment: line(&results.assignment),
            max_score: &results.max_score,
            complete: results.complete,
            answers_hidden: results.sandbox.answers_hidden,
            groups: results
                .groups
                .iter()
                .map(|it| (group_label(&it.name), &it.max_score))
                .collect(),
            cases: results.cases.iter().map(|it| case(it, exhibits, records)).collect(),
            students,
            concerns: concerns(results),
            outcomes,
        }
    }
}

fn concerns(results: &Results) -> Vec<PageConcern> {
    let places: HashMap<_, _> = results.submissions.iter().map(|it| &it.id).zip(0..).collect();
    let student = |it: &Affected| Some((*places.get(&it.id)?, it.detail.as_ref().map(line)));
    let concern = |it: &Concern| PageConcern {
        kind: it.kind,
        text: block(&it.text),
        remedy: it.remedy.as_ref().map(line),
        students: it.students.iter().filter_map(student).collect(),
    };
    results.attention.iter().map(concern).collect()
}

fn case(info: &ItemInfo, exhibits: &Exhibits, records: &mut Records) -> Case {
    // The shards of an older casemark have only the start of an input.
    let texts = exhibits.cases.get(&*info.name);
    let texts = texts.map_or([&info.input, &None], |it| [&it.input, &it.expected]);
    let quoter = shlex::Quoter::new().allow_nul(true);
    Case {
        name: line(&*info.name),
        group: group_label(&info.group),
        secret: info.secret,
        kind: info.kind,
        max_points: info.max_points,
        texts: records.add(&texts.map(|it| it.as_ref().map(Quote::new))),
        args: line(quoter.join(info.args.iter().map(String::as_str)).unwrap_or_default()),
        script: info.script.as_ref().map(Quote::new),
        call: info.call.as_ref().map(Quote::new),
        calls_functions: info.calls_functions,
        program: info.program.as_ref().map(line),
        advice: info.advice.as_ref().map(block),
    }
}

fn student(submission: &SubmissionResult, source: usize, cells: Vec<usize>) -> Student<'_> {
    let record = &submission.record;
    Student {
        id: line(&submission.id),
        name: record.name.as_ref().filter(|&name| *name != submission.id).map(line),
        status: submission.status,
        status_words: status_words(match submission.program_status() {
            Status::Graded => submission.status,
            // That it did not build says more than that it awaits marks.
            other => other,
        }),
        score: submission.score.as_ref(),
        raw_score: record.raw_score.as_ref(),
        reason: submission.reason.as_ref().map(block),
        parts: submission.programs().iter().map(part).collect(),
        submitted: record.submitted.as_ref().map(line),
        late: record.late,
        commit: record.commit.as_ref().map(line),
        renamed: record.renamed.iter().map(line).collect(),
        guesses: submission.guesses_to_show().iter().map(|it| line(&it.text)).collect(),
        adjustments: record.adjustments.iter().map(|it| (&it.points, block(&it.text))).collect(),
        identical_group: record.identical_group,
        attention: record.attention.iter().map(block).collect(),
        repair: record.repair.as_ref().map(|it| repair(&submission.id, it)),
        groups: submission.groups.iter().map(group).collect(),
        comment: record
            .comment
            .as_ref()
            .map(|it| it.lines().map(without_controls).collect::<Vec<_>>().join("\n")),
        sheets: record.sheets.iter().map(line).collect(),
        source,
        cells,
    }
}

fn repair(id: &str, repair: &Repair) -> PageRepair {
    let patch = |it: &Change| Patch {
        place: (line(&it.file), it.line),
        kind: it.kind.words(),
        lines: it.patch().into_iter().map(|(sign, text)| (sign, block(text))).collect(),
    };
    PageRepair {
        words: line(repair.distance_words().unwrap_or_default()),
        option: line(format!("--accept-repair={}", shlex::try_quote(id).unwrap_or_default())),
        edits: repair.edits.iter().map(patch).collect(),
    }
}

fn part(it: &PartResult) -> Part {
    let build = it.build.as_ref();
    let errors =
        build.iter().flat_map(|it| &it.diagnostics).filter(|it| it.severity == Severity::Error);
    let named =
        it.build_hint().map(|hint| &hint.location).into_iter().chain(errors.map(|it| &it.location));
    Part {
        error: build.and_then(|build| Some(line(&build.first_error()?.message))),
        places: named.flatten().take(MOST_PLACES).map(place).collect(),
        program: it.program.as_ref().map(line),
        calls_functions: it.calls_functions,
        status: it.status,
        status_words: part_words(it),
        reason: it.reason.as_ref().map(block),
        language: build.map(|build| line(&build.language)),
        compiler: Quote::unless_empty(build.and_then(|build| build.messages.as_ref())),
        build_hint: it.build_hint().map(|hint| block(&hint.text)),
    }
}

fn group(it: &GroupScore) -> Group<'_> {
    Group(group_label(&it.name), &it.score, it.note.as_ref().map(line))
}
