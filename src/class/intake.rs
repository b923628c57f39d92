//! All that comes before the programs run, and putting their results back with their students.

use super::{
    basis::Basis,
    exceptions::{Directory, Repairs},
    gradebook::{self, Gradebook},
    layout::Class,
    marks::Rubric,
    out_folder::{OutFolder, SUBMISSIONS},
    paperwork::Paperwork,
    settle::Graded,
    shards::Shard,
    staging::{self, Staged},
    student::Student,
};
use crate::archive::left_out_guess;
use crate::assignment::{StoredScoring, Suite};
use crate::model::{Exhibits, Result, Results, Status, natural_order};
use crate::store::fingerprint::Fingerprint;
use std::{collections::HashMap, mem, path::Path};

pub struct Intake {
    class: Class,
    paperwork: Paperwork,
    students: Vec<Student>,
    repairs: Option<Repairs>,
    notes: Vec<String>,
    scoring: Option<StoredScoring>,
    /// One for each student, once they are staged.
    work: Vec<Staged>,
}

impl Intake {
    /// Finds the mistakes in the staff's files now, rather than after a long run.
    pub fn read(class: Class, paperwork: Paperwork, suite: &Suite) -> Result<Self> {
        let book = paperwork.gradebook.as_ref().map(|file| Gradebook::read(file, class.layout));
        let book = book.transpose()?;
        let (mut students, notes) = class.students(&|id| book.as_ref()?.name_of(id))?;
        let repairs = Repairs::find(&paperwork.exceptions, &mut students)?;
        students.sort_by(|a, b| natural_order(&a.id, &b.id));
        book.map_or(Ok(()), |book| gradebook::people(&book, &students).map(drop))?;
        let directory = Directory::of(students.iter().map(|student| (student, Vec::new())));
        paperwork.exceptions.parse()?.share_out(&directory)?;
        // A gradebook has more names for them, and more students.
        let (rubric, knows_all) = (Rubric::of_suite(suite), paperwork.gradebook.is_none());
        paperwork.marks.share_out(&rubric, &directory, knows_all)?;
        let scoring = (!rubric.0.is_empty()).then(|| StoredScoring::of(&suite.scoring));
        Ok(Self { class, paperwork, students, repairs, notes, scoring, work: Vec::new() })
    }

    /// Keeps one shard's students, and gives a hash of the whole class: who handed in what.
    pub fn narrow(&mut self, shard: Shard) -> Result<String> {
        let ids: Vec<_> = self.students.iter().map(|it| (&it.id, it.repaired)).collect();
        let uploads = staging::fingerprint(&self.class, &self.students)?;
        let repairs = self.repairs.as_ref().map(Repairs::fingerprint).transpose()?;
        let hash = blake3::hash((ids, uploads, repairs).spelled().as_bytes()).to_string();
        self.students.retain(|student| shard.holds(student));
        Ok(hash)
    }

    pub fn stage(&mut self, out: &OutFolder) -> Result<()> {
        self.work = staging::stage(&self.class, &mut self.students, &out.draft(SUBMISSIONS))?;
        match self.repairs.take() {
            Some(repairs) => repairs.stage(&mut self.students, &mut self.work, out),
            None => Ok(()),
        }
    }

    /// The digest of what a student handed in, once a repaired copy is staged in its place.
    pub fn replaced_digest(&self, id: &str) -> Option<&str> {
        self.students.iter().find(|it| it.id == id)?.replaced.as_deref()
    }

    /// The id and the place of each submission that may hold a program.
    pub fn programs(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.students.iter().zip(&self.work).filter_map(|(student, work)| match work {
            Staged::Work(path) => Some((student.id.as_str(), path.as_path())),
            Staged::Nothing(_) | Staged::Unreadable(_) => None,
        })
    }

    /// `results` are those of [`Intake::programs`].
    pub fn graded(mut self, mut results: Results, basis: Basis, exhibits: Exhibits) -> Graded {
        let ran = mem::take(&mut results.submissions).into_iter();
        let mut ran: HashMap<_, _> = ran.map(|result| (result.id.clone(), result)).collect();
        for (student, work) in self.students.iter_mut().zip(self.work) {
            let (status, reason) = match work {
                Staged::Nothing(reason) => (Status::NoProgram, reason),
                Staged::Unreadable(reason) => (Status::GraderFault, reason),
                Staged::Work(_) => (Status::GraderFault, "it was not graded".into()),
            };
            let result = ran.remove(&student.id);
            let mut result = result.unwrap_or_else(|| results.not_run(&student.id, status, reason));
            result.record = mem::take(&mut student.record);
            let left_out = mem::take(&mut student.left_out);
            match &mut result.reason {
                // The program may well have been in what was left out.
                Some(reason) if result.status == Status::NoProgram => {
                    left_out.iter().for_each(|note| *reason += &format!("; {note}"));
                }
                _ => {
                    result.guesses.extend(left_out.iter().map(left_out_guess));
                    result.record.attention.extend(left_out);
                }
            }
            results.submissions.push(result);
        }
        let Self { class, paperwork, students, notes, scoring, .. } = self;
        Graded {
            layout: class.layout,
            basis,
            students,
            results,
            notes,
            paperwork,
            scoring,
            exhibits,
        }
    }
}
