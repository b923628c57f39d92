//! Copies each student's work out of the download into one clean folder.

use super::{
    layout::{Class, Layout, canvas},
    student::{Student, file_name},
};
use crate::archive::{Content, Rules, UnpackError, Unpacker, open_nested};
use crate::assignment::clean_text;
use crate::language::{FileKind, is_litter, is_source};
use crate::model::{Error, Result};
use crate::sandbox::interrupted;
use std::{
    collections::{HashMap, HashSet},
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};
use walkdir::WalkDir;

/// Fewer than all products: what is dropped here decides the digest that a history has stored.
const BUILD_PRODUCTS: &[&str] = &["o", "obj", "class", "exe"];
const MOST_NOTES: usize = 5;

pub enum Staged {
    /// The folder in which to look for the program.
    Work(PathBuf),
    /// With the reason, which the student's feedback gives.
    Nothing(String),
    /// We could not read it, which is not the student's fault.
    Unreadable(String),
}

struct Arrival {
    folder: PathBuf,
    /// After a refusal, what came of the submission instead.
    unpacker: Result<Unpacker, Staged>,
    left_out: Vec<String>,
}

/// One answer for each student. An error is trouble with `into`, such as a full disk.
pub fn stage(class: &Class, students: &mut [Student], into: &Path) -> Result<Vec<Staged>> {
    fs::create_dir_all(into).map_err(|cause| Error::unwritable(into, cause))?;
    let rules = Rules { encoding: class.download.encoding, ..Rules::SUBMISSION };
    let mut arrivals = Vec::new();
    let mut owners = HashMap::new();
    for (index, student) in students.iter().enumerate() {
        let folder = into.join(file_name(&student.id));
        let unpacker = Unpacker::new(&folder, rules).map_err(|it| it.into_error(&folder))?;
        arrivals.push(Arrival { folder, unpacker: Ok(unpacker), left_out: Vec::new() });
        for upload in &student.uploads {
            owners.insert(upload.top.as_str(), (index, &upload.place));
        }
    }
    class.download.each(&|top| owners.contains_key(top), &mut |top, rest, content| {
        if interrupted() {
            return Err(Error::Interrupted);
        }
        let Some(&(index, place)) = owners.get(top) else {
            return Ok(());
        };
        let parts = [place.as_str(), rest].into_iter().filter(|part| !part.is_empty());
        arrivals[index].add(&parts.collect::<Vec<_>>().join("/"), content)
    })?;
    let finish = |(arrival, student): (Arrival, _)| arrival.finish(student, class.layout);
    arrivals.into_iter().zip(students).map(finish).collect()
}

/// A hash of the students' files, which is the same for a download packed or unpacked.
pub fn fingerprint(class: &Class, students: &[Student]) -> Result<blake3::Hash> {
    let uploads = students.iter().flat_map(|student| &student.uploads);
    let tops: HashSet<_> = uploads.map(|upload| upload.top.as_str()).collect();
    let mut files = Vec::new();
    class.download.each(&|top| tops.contains(top), &mut |top, rest, content| {
        if let Content::File { data, .. } = content
            && !rest.split('/').chain([top]).any(is_litter)
        {
            let mut file = blake3::Hasher::new();
            file.update(format!("{top}/{rest}\0").as_bytes());
            // What is damaged or too large is for staging to report.
            let _ = file.update_reader(data.take(Rules::SUBMISSION.bytes));
            files.push(*file.finalize().as_bytes());
        }
        if interrupted() { Err(Error::Interrupted) } else { Ok(()) }
    })?;
    files.sort_unstable();
    Ok(blake3::hash(files.as_flattened()))
}

impl Arrival {
    fn add(&mut self, name: &str, content: Content) -> Result<()> {
        let Ok(unpacker) = &mut self.unpacker else { return Ok(()) };
        match content {
            Content::Refused(UnpackError::Fault(cause)) => {
                self.unpacker = Err(Staged::Unreadable(cause.to_string()));
            }
            Content::Link(_) if !name.split('/').any(is_litter) => {
                self.left_out.push(format!("{name} is a link; links are not followed"));
            }
            _ => match unpacker.add(name, content) {
                Ok(()) => {}
                Err(UnpackError::Unusable(cause)) => {
                    self.unpacker = Err(Staged::Nothing(format!("the submission {cause}")));
                }
                Err(UnpackError::Fault(error)) => return Err(error),
            },
        }
        Ok(())
    }

    fn finish(self, student: &mut Student, layout: Layout) -> Result<Staged> {
        let Self { folder, unpacker, mut left_out } = self;
        let unwritable = |cause| Error::unwritable(&folder, cause);
        let unpacker = match unpacker {
            Ok(unpacker) => unpacker,
            Err(outcome) => {
                return fs::remove_dir_all(&folder).map_err(unwritable).map(|()| outcome);
            }
        };
        if layout == Layout::Canvas {
            canvas::restore_names(&folder, student).map_err(unwritable)?;
        }
        match open_nested(unpacker) {
            Ok(notes) => left_out.extend(notes),
            Err(UnpackError::Unusable(cause)) => left_out.push(format!("the submission {cause}")),
            Err(UnpackError::Fault(error)) => return Err(error),
        }
        left_out.truncate(MOST_NOTES);
        let files = without_build_products(&folder).map_err(unwritable)?;
        take_hashes(student, &folder, &files).map_err(unwritable)?;
        if files.is_empty() && left_out.is_empty() {
            let junk = student.uploads.iter().find(|upload| is_litter(&upload.place));
            let junk = junk.map(|it| format!("{} is left by a tool, and is no source", it.place));
            return Ok(Staged::Nothing(junk.unwrap_or("the submission is empty".into())));
        } else if files.is_empty() {
            return Ok(Staged::Nothing(left_out.join("; ")));
        }
        student.left_out = left_out;
        Ok(Staged::Work(folder))
    }
}

/// A product beside its source is stale for all we know, and `make` might take it for fresh.
fn without_build_products(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        files.extend(Some(entry?).filter(|it| it.file_type().is_file()).map(|it| it.into_path()));
    }
    let sources = files.iter().filter(|path| is_source(&path.to_string_lossy()));
    let stems: HashSet<_> = sources.filter_map(|path| path.file_stem()).collect();
    let (products, kept): (Vec<_>, Vec<_>) = files.iter().cloned().partition(|path| {
        let is_product = path.extension().is_some_and(|it| BUILD_PRODUCTS.iter().any(|p| it == *p));
        (is_product && path.file_stem().is_some_and(|stem| stems.contains(stem)))
            || (path.ends_with("a.out") && !stems.is_empty())
    });
    products.iter().try_for_each(fs::remove_file).map(|()| kept)
}

fn take_hashes(student: &mut Student, folder: &Path, files: &[PathBuf]) -> io::Result<()> {
    let mut whole = blake3::Hasher::new();
    let (mut sources, mut others) = (Vec::new(), Vec::new());
    for file in files {
        let name = file.strip_prefix(folder).unwrap_or(file).to_string_lossy();
        let bytes = fs::read(file)?;
        whole.update(name.as_bytes()).update(b"\0").update(blake3::hash(&bytes).as_bytes());
        let text = clean_text(bytes);
        if !text.trim_ascii().is_empty() {
            let is_code = matches!(FileKind::of(&name), FileKind::Source | FileKind::Header);
            let kind = if is_code { &mut sources } else { &mut others };
            kind.push(*blake3::hash(text.trim_ascii()).as_bytes());
        }
    }
    // With no source that we know, the program may be in a language of the assignment's own.
    let mut hashes = if sources.is_empty() { others } else { sources };
    hashes.sort_unstable();
    student.sources = (!hashes.is_empty()).then(|| blake3::hash(hashes.as_flattened()).to_string());
    student.record.digest = Some(whole.finalize().to_string());
    Ok(())
}
