//! From what the programs earned to what the students get. One run and a merge both end here.

use super::{
    basis::Basis,
    exceptions::{Directory, Facts},
    gradebook::{self, Entry, Filled, Gradebook, Person},
    history::History,
    layout::Layout,
    marks::{NewSheet, Rubric, StudentMarks, new_sheets},
    paperwork::Paperwork,
    student::{Student, free_id},
    uploads::{Recipient, Uploads, uploads},
};
use crate::assignment::StoredScoring;
use crate::model::{Error, Exhibits, Result, Results, Status, SubmissionResult, natural_order};
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};

const NAMESAKE: &str = "may be a namesake's work, so no row of the gradebook was filled; enter the \
                        grade by hand";
const HANDED_IN_AGAIN: &str = "has handed in again since being marked, and the old marks count; look \
                               again, and change a mark or the comment";

/// A class, or a shard of one, after its programs have run.
#[derive(Serialize, Deserialize)]
pub struct Graded {
    #[serde(rename = "layout")]
    pub layout: Layout,
    #[serde(rename = "basis")]
    pub basis: Basis,
    /// One for each of the results' submissions, in their order.
    #[serde(rename = "students")]
    pub students: Vec<Student>,
    #[serde(rename = "results")]
    pub results: Results,
    #[serde(rename = "notes")]
    pub notes: Vec<String>,
    #[serde(rename = "paperwork")]
    pub paperwork: Paperwork,
    /// Where hand marks are still to be added to the results.
    #[serde(rename = "scoring", default, skip_serializing_if = "Option::is_none")]
    pub scoring: Option<StoredScoring>,
    #[serde(rename = "exhibits", default)]
    pub exhibits: Exhibits,
}

pub struct Settled {
    pub results: Results,
    pub gradebook: Option<Filled>,
    /// The entries of the zip that the LMS takes, each with the id whose feedback it holds.
    pub uploads: Uploads,
    pub notes: Vec<String>,
    pub history: History,
    pub new_sheets: Vec<NewSheet>,
    pub exhibits: Exhibits,
}

impl Graded {
    pub fn settle(mut self, earlier: Option<&History>) -> Result<Settled> {
        let exceptions = self.paperwork.exceptions.parse()?;
        let book = self.paperwork.gradebook.as_ref().map(|file| Gradebook::read(file, self.layout));
        let book = book.transpose()?;
        self.students = self.named_students();
        self.flag_identical();
        let mut people =
            book.as_ref().map_or(Ok(Vec::new()), |it| gradebook::people(it, &self.students))?;
        if let Some(book) = &book {
            self.add_missing(book, &mut people);
        }
        let mut rows = vec![Vec::new(); self.students.len()];
        for person in &people {
            person.submissions.iter().for_each(|&index| rows[index].push(person));
        }

        // A team is not to be found by one member's name, whose exception would reach them all.
        let other_names = rows.iter().map(|rows| match (&book, rows.as_slice()) {
            (Some(book), [person]) => book.names_for(person),
            _ => Vec::new(),
        });
        let mut directory = Directory::of(self.students.iter().zip(other_names));
        if let Some(book) = &book {
            for (team, members) in rows.iter().enumerate().filter(|(_, rows)| rows.len() > 1) {
                for person in members {
                    let names = book.names_for(person).into_iter().chain([person.id.into()]);
                    directory.add_member(team, names);
                }
            }
        }
        let (marks, new_sheets) = self.add_marks(&directory)?;
        let rubric_points = self.results.rubric_points();
        let (lines, unapplied) = exceptions.share_out(&directory)?;
        let standing = |person: &Person| Some(gradebook::standing(book.as_ref()?, person));
        let deadlines = exceptions.deadlines(people.iter().filter_map(standing));
        let doubted: HashSet<_> = people.iter().flat_map(|person| &person.doubted).collect();
        let mut held = Vec::new();
        let all = self.results.submissions.iter_mut().zip(&self.students).zip(&rows).zip(lines);
        for (index, (((result, student), rows), lines)) in all.enumerate() {
            let floor = earlier
                .filter(|_| self.paperwork.never_lower)
                .and_then(|it| it.earned(result, &(&self.results.max_score - &rubric_points)));
            match &book {
                Some(_) if doubted.contains(&index) => {
                    result.record.attention.push(NAMESAKE.into())
                }
                Some(book) => learn_from_gradebook(book, rows, result),
                None => {}
            }
            let standings = rows.iter().filter_map(|person| standing(person)).collect();
            if earlier.is_some_and(|it| it.is_repair_stale(result, student)) {
                let note =
                    "has handed in again, but the older repaired copy counts; remove or renew it";
                result.record.attention.push(note.into());
            }
            if earlier.is_some_and(|it| it.are_marks_stale(result, student, &marks[index])) {
                result.record.attention.push(HANDED_IN_AGAIN.into());
            }
            let facts = Facts {
                lines,
                repaired: student.repaired,
                floor,
                standings,
                deadlines: &deadlines,
            };
            exceptions.apply(result, &facts, &self.results.max_score);
            held.push(facts.is_held());
        }

        let gradebook = book.as_ref().map(|book| self.fill(book, &people, &held)).transpose()?;
        let all = self.results.submissions.iter_mut().zip(&self.students).zip(&rows).zip(held);
        let recipients = all.map(|(((result, student), rows), is_held)| Recipient {
            is_ready: result.score.is_some() && !is_held,
            student,
            result,
            rows,
        });
        let mut recipients: Vec<_> = recipients.collect();
        let uploads = uploads(self.layout, book.as_ref(), &mut recipients, &mut self.notes);
        let Self { mut results, mut notes, paperwork, basis, students, exhibits, .. } = self;
        let history = History::of(&results, &students, &marks, &basis, earlier);
        notes.extend(paperwork.exceptions.unread.into_iter().chain(unapplied));
        notes.extend(exceptions.idle_policy(&results.submissions, &deadlines));
        notes.extend(deadlines.disagreement());
        if paperwork.never_lower && earlier.is_none() {
            notes.push("--never-lower kept nothing: --out holds no earlier grading".into());
        }
        results.submissions.sort_by(|a, b| natural_order(&a.id, &b.id));
        Ok(Settled { results, gradebook, uploads, notes, history, new_sheets, exhibits })
    }

    /// Gives each student's marks, and the blank sheets that are wanted.
    fn add_marks(&mut self, directory: &Directory) -> Result<(Vec<StudentMarks>, Vec<NewSheet>)> {
        let (rubric, Paperwork { marks: sheets, markers, .. }) =
            (Rubric::of_results(&self.results), &self.paperwork);
        let mut marks = sheets.share_out(&rubric, directory, true)?;
        self.notes.extend(sheets.notes(&rubric));
        let Some(stored) = &self.scoring else {
            self.notes.extend(
                (!markers.is_empty()).then(|| "--markers did nothing: no rubric is graded".into()),
            );
            return Ok((marks, Vec::new()));
        };
        let damaged = || Error::Invalid("the shards are damaged; grade them again".into());
        let scoring = stored.restore(self.results.cases.len()).ok_or_else(damaged)?;
        let new_sheets =
            new_sheets(&rubric, sheets, markers, &self.results.submissions, &mut marks);
        for (result, marks) in self.results.submissions.iter_mut().zip(&marks) {
            marks.apply(&rubric, &scoring, result);
        }
        self.results.share_out_points();
        Ok((marks, new_sheets))
    }

    /// The students with their names back, which their results hold.
    pub fn named_students(&self) -> Vec<Student> {
        let mut students = self.students.clone();
        for (student, result) in students.iter_mut().zip(&self.results.submissions) {
            student.record.name.clone_from(&result.record.name);
        }
        students
    }

    fn flag_identical(&mut self) {
        let results = &mut self.results.submissions;
        let mut by_sources = HashMap::<_, Vec<_>>::new();
        for (index, student) in self.students.iter().enumerate() {
            let sources =
                student.sources.as_ref().filter(|_| results[index].status != Status::NoProgram);
            sources.into_iter().for_each(|hash| by_sources.entry(hash).or_default().push(index));
        }
        let mut groups: Vec<_> = by_sources.into_values().filter(|all| all.len() > 1).collect();
        groups.sort();
        for (group, number) in groups.iter().zip(1..) {
            group.iter().for_each(|&index| results[index].record.identical_group = Some(number));
        }
    }

    /// Gives a result without a score to everyone in the gradebook who handed in nothing.
    fn add_missing(&mut self, book: &Gradebook, people: &mut [Person]) {
        let mut taken: HashSet<_> = self.students.iter().map(|it| it.id.to_lowercase()).collect();
        let mut added = HashMap::new();
        for person in people.iter_mut().filter(|it| it.submissions.is_empty() && book.is_real(it)) {
            if person.id.is_empty() || is_mangled(person.id) {
                let Person { row, name, id, .. } = person;
                let cause = if id.is_empty() {
                    "has no id"
                } else {
                    "has an id that a spreadsheet rounded"
                };
                self.notes.push(format!("line {} of the gradebook ({name}) {cause}", row.line));
                continue;
            }
            let index = *added.entry(person.id).or_insert_with(|| {
                let id = free_id(person.id, |id| taken.insert(id.to_lowercase()));
                let student = Student::new(&id, Some(&person.name));
                let reason = if person.doubted.is_empty() {
                    "is in the gradebook, but no submission was found"
                } else {
                    "is in the gradebook, and a submission of that name may be theirs or a namesake's"
                };
                let result = self.results.not_run(&id, Status::Missing, reason.into());
                self.results
                    .submissions
                    .push(SubmissionResult { record: student.record.clone(), ..result });
                self.students.push(student);
                self.students.len() - 1
            });
            person.submissions.push(index);
        }
    }

    fn fill(&mut self, book: &Gradebook, people: &[Person], held: &[bool]) -> Result<Filled> {
        let mut entries = Vec::new();
        for person in people.iter().filter(|it| book.is_real(it) && !it.id.is_empty()) {
            let left = |why: &str| Entry::left(format!("{why}; the gradebook's cell is as it was"));
            let entry = match person.submissions.as_slice() {
                [] => Entry::default(),
                [only] if held[*only] => left("is on hold"),
                [only] => match &self.results.submissions[*only].score {
                    Some(score) => book.entry(person, score, &self.results.max_score)?,
                    None => Entry::default(),
                },
                _ => left(&format!("is one of several submissions for {}", person.id)),
            };
            for &index in &person.submissions {
                self.results.submissions[index].record.attention.extend(entry.warning.clone());
            }
            entries.push((person.row, entry));
        }
        Ok(book.fill(&entries))
    }
}

/// Takes the full name and the time.
fn learn_from_gradebook(book: &Gradebook, rows: &[&Person], result: &mut SubmissionResult) {
    let record = &mut result.record;
    let Some(person) = rows.first() else {
        record.attention.push("is not in the gradebook".into());
        return;
    };
    if result.status != Status::Missing {
        record.attention.extend(gradebook::doubt_of_handing_in(book, person).map(str::to_owned));
    }
    if let Some(folder) =
        record.name.as_ref().filter(|name| gradebook::is_doubtful(book, person, name))
    {
        let note =
            format!("is {folder} in the download; only the number matches, so check the row");
        record.attention.push(note);
    }
    if rows.len() == 1 && !person.name.is_empty() {
        record.name = Some(person.name.clone());
    }
    record.submitted =
        record.submitted.take().or(gradebook::submitted(book, person).map(str::to_owned));
}

/// As `1.23E+08`.
fn is_mangled(id: &str) -> bool {
    id.contains("E+") && id.replace(',', ".").parse::<f64>().is_ok()
}
