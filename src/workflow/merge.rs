//! Joins the shards of one class into what one grading would have written.

use super::{delivery::Delivery, publish::Publisher};
use crate::class::{
    Joined, MarkSheets, OutFolder, Paperwork, PaperworkSources, Repairs, out_folder::SUBMISSIONS,
};
use crate::model::{Error, Exit, Result};
use crate::report::Console;
use std::path::{Path, PathBuf};

pub fn run(
    parts: &[PathBuf],
    into: &Path,
    flags: &PaperworkSources,
    delivery: &Delivery,
    console: &Console,
) -> Result<Exit> {
    let mut joined = Joined::read(parts)?;
    let real = into.canonicalize().ok();
    if parts.iter().any(|part| part.canonicalize().ok() == real) {
        return Err(Error::in_file(into, "is one of the parts; name another with --out"));
    }
    let out = OutFolder::open(into)?;
    delivery.files()?;
    let theirs = &joined.paperwork;
    let gradebook = match flags.gradebook()? {
        Some(own) => Some(own),
        None => agreed(theirs, |it| &it.gradebook, "gradebooks", "--gradebook")?,
    };
    let inherited = agreed(theirs, |it| &it.exceptions, "exceptions", "--exceptions");
    let had_none = inherited.as_ref().is_ok_and(|files| *files == Default::default());
    let exceptions = match flags.exceptions(&out)? {
        Some(_) if flags.exceptions.is_none() && !had_none => {
            let cause = "has exceptions, and so had the shards; choose with --exceptions";
            return Err(Error::in_file(into, cause));
        }
        Some(own) => own,
        None => inherited?,
    };
    Repairs::refuse_new(&exceptions, joined.graded.named_students(), &joined.graded.results, &out)?;
    let never_lower = flags.never_lower || theirs.iter().any(|it| it.never_lower);
    let marks_folder = flags.marks_folder(&out);
    let (mut marks, mut markers) = (MarkSheets::read(&marks_folder)?, flags.markers.clone());
    theirs.iter().filter(|_| flags.exceptions.is_none()).for_each(|it| marks.add(&it.marks));
    markers.extend(
        theirs.iter().filter(|_| flags.markers.is_empty()).flat_map(|it| it.markers.clone()),
    );
    joined.graded.paperwork = Paperwork { gradebook, exceptions, never_lower, marks, markers };
    joined.copy_submissions(&out.draft(SUBMISSIONS))?;

    let opening = format!("Merged all shards, {} of them", parts.len());
    let publisher = Publisher { out: &out, delivery, console, opening };
    publisher.class(joined.graded, had_none && flags.exceptions.is_none(), &marks_folder)
}

/// What every shard was given.
fn agreed<T: Clone + Default + PartialEq>(
    shards: &[Paperwork],
    given: impl Fn(&Paperwork) -> &T,
    what: &str,
    flag: &str,
) -> Result<T> {
    let first = shards.first().map(&given).cloned().unwrap_or_default();
    if shards.iter().any(|shard| *given(shard) != first) {
        let cause = format!("the shards were given different {what}; choose with {flag}");
        return Err(Error::Invalid(cause));
    }
    Ok(first)
}
