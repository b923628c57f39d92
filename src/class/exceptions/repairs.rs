//! Copies that the staff mended, which are graded in the place of what was handed in.

use super::{
    directory::Directory,
    files::{ExceptionFiles, REPAIRED},
};
use crate::class::{
    layout::Class,
    out_folder::OutFolder,
    staging::{self, Staged},
    student::Student,
};
use crate::model::{Error, Result, Results};
use std::collections::HashSet;

pub struct Repairs {
    class: Class,
    copies: Vec<Student>,
}

impl Repairs {
    /// Finds whose each repaired copy is. One that is nobody's is work that came by another way.
    pub fn find(files: &ExceptionFiles, students: &mut Vec<Student>) -> Result<Option<Self>> {
        let Some(folder) = &files.repaired else { return Ok(None) };
        let class = Class::open(folder, None, &[])?;
        let (mut copies, _) = class.students(&|_| None)?;
        let directory = Directory::of(students.iter().map(|student| (student, Vec::new())));
        let mut taken = HashSet::new();
        for copy in &mut copies {
            let name = copy.alias.as_ref().unwrap_or(&copy.id);
            let owner = directory.find(name).map_err(|cause| Error::in_file(folder, cause))?;
            if !taken.insert(owner.ok_or(name.clone())) {
                return Err(Error::in_file(folder, format!("holds two copies for {name}")));
            }
            let index = owner.unwrap_or_else(|| {
                let mut student = Student::new(&copy.id, None);
                let advice = directory.suggest(name);
                student.record.attention.push(format!("is only in {REPAIRED}/{advice}"));
                students.push(student);
                students.len() - 1
            });
            students[index].repaired = true;
            copy.id = students[index].id.clone();
        }
        Ok(Some(Self { class, copies }))
    }

    /// A merge runs nothing, so it can only take a repair that its shards have graded.
    pub fn refuse_new(
        files: &ExceptionFiles,
        mut students: Vec<Student>,
        graded: &Results,
        out: &OutFolder,
    ) -> Result<()> {
        let Some(Self { class, mut copies }) = Self::find(files, &mut students)? else {
            return Ok(());
        };
        staging::stage(&class, &mut copies, &out.scratch(REPAIRED))?;
        let is_graded = |copy: &&Student| {
            let mut results = graded.submissions.iter();
            results.any(|it| it.id == copy.id && it.record.digest == copy.record.digest)
        };
        copies.iter().find(|copy| !is_graded(copy)).map_or(Ok(()), |Student { id, .. }| {
            Err(Error::Invalid(format!(
                "the shards did not grade this repaired copy of {id}; grade them with --exceptions"
            )))
        })
    }

    pub fn fingerprint(&self) -> Result<blake3::Hash> {
        staging::fingerprint(&self.class, &self.copies)
    }

    /// Puts each copy in the place of what its student handed in.
    pub fn stage(
        mut self,
        students: &mut [Student],
        work: &mut [Staged],
        out: &OutFolder,
    ) -> Result<()> {
        let staged = staging::stage(&self.class, &mut self.copies, &out.scratch(REPAIRED))?;
        for (copy, staged) in self.copies.into_iter().zip(staged) {
            let mut places = students.iter_mut().zip(work.iter_mut());
            if let Some((student, work)) = places.find(|(student, _)| student.id == copy.id) {
                student.replaced = Some(student.record.digest.take().unwrap_or_default());
                (student.record.digest, student.left_out) = (copy.record.digest, copy.left_out);
                student.record.renamed.clear();
                student.record.attention.retain(|note| !student.version_notes.contains(note));
                *work = staged;
            }
        }
        Ok(())
    }
}
