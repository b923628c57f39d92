//! Chooses the program that mutants are made of.

use super::fate::{Fate, fate, grade};
use crate::assignment::{Filed, Suite};
use crate::grade::{Grader, Submission};
use crate::model::{Error, Result, SubmissionResult, Verdict};
use crate::project::{EditableFile, Part, Role};
use std::sync::Arc;

/// A program that passes every case, with its result.
pub struct RightProgram {
    pub submission: Submission,
    pub graded: SubmissionResult,
}

/// The reference, or else the first known solution that is filed as right.
pub fn right_program(grader: &Grader, suite: &Suite) -> Result<RightProgram> {
    let (assignment, resolver) = (grader.assignment, &grader.builder.resolver);
    let mut choices = Vec::new();
    if let Some(source) = &assignment.reference {
        let name = source.to_string();
        let name = name.strip_prefix(&format!("{}/", assignment.root.display())).unwrap_or(&name);
        let bare = |part: Option<Part>| resolver.resolve_bare(source, part);
        let overlaid = |part: Option<Part>| grader.resolve_like_a_student(source, part);
        for whole in [
            Submission::of_parts(name, assignment, bare),
            Submission::of_parts(name, assignment, overlaid),
        ] {
            choices.push(
                whole.with_libraries(assignment, |it| grader.library(source, Role::Staff, it)),
            );
        }
    }
    let is_right = |filed: &Filed| match filed {
        Filed::Verdicts { permitted, .. } => *permitted == [Verdict::Passed],
        Filed::BuildFailed | Filed::Unknown { .. } => false,
    };
    let known = assignment
        .known
        .iter()
        .filter(|it| is_right(&it.filed_as) && it.foreign_language.is_none());
    for submission in
        choices.into_iter().chain(known.map(|it| grader.resolve(&it.name, &it.source)))
    {
        if !files_of(grader, &submission).is_empty()
            && let Some(graded) = grade(grader, suite, std::slice::from_ref(&submission))?.pop()
            && fate(&graded) == Fate::Alive
        {
            return Ok(RightProgram { submission, graded });
        }
    }
    Err(Error::in_file(
        &assignment.root,
        "has no C, C++, Python or Java source that passes every case, so there is nothing to make \
         mutants of; name one with --reference, or file one as \"passed\" under [submissions]",
    ))
}

/// A file that several parts share is listed once.
pub fn files_of(grader: &Grader, submission: &Submission) -> Vec<Arc<EditableFile>> {
    let mut files: Vec<Arc<EditableFile>> = Vec::new();
    for (_, project) in submission.projects() {
        for file in EditableFile::all_of(project, &grader.builder.resolver.languages) {
            files.extend(files.iter().all(|it| it.text != file.text).then_some(file));
        }
    }
    files
}
