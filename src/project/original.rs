//! A submission's files just as they were handed in, and copies of them with changes.

use super::{
    error::{ResolveError, Resolved, no_program},
    listing::{self, Listing, MAX_TOTAL_BYTES},
};
use crate::archive::{self, UnpackError};
use crate::files::{File, Files, base_name};
use crate::language::FileKind;
use crate::model::{Change, Error, Result, decode};
use crate::sandbox::{Sandbox, remove_tree};
use encoding_rs::UTF_8;
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub struct Original {
    files: Files,
    /// The file, where one was named and not a folder.
    named: Option<String>,
}

impl Original {
    /// A lone file comes with those of the `used` names that lie beside it. An archive is opened.
    pub fn read(path: &Path, used: &[&str], sandbox: &Sandbox) -> Resolved<Self> {
        let real = path.canonicalize().map_err(|cause| Error::unreadable(path, cause))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if real.is_dir() {
            let heeds_hidden = !sandbox.hides(&real);
            return Self::in_folder(&real, &|it| heeds_hidden && sandbox.hides(it));
        } else if archive::is_archive(path) {
            let folder = sandbox.private_dir()?;
            let found = match archive::unpack_submission(&real, &folder) {
                Ok(_) => Self::in_folder(&folder, &|_| false),
                Err(UnpackError::Unusable(cause)) => no_program(format!("{name} {cause}")),
                Err(UnpackError::Fault(error)) => Err(ResolveError::Error(error)),
            };
            remove_tree(&folder).ok();
            return found;
        }
        let mut files = Files::single(&name, listing::read(&real, MAX_TOTAL_BYTES)?);
        for &other in used.iter().filter(|it| **it != name) {
            let file = listing::read(&real.with_file_name(other), MAX_TOTAL_BYTES);
            files.by_name.extend(file.ok().map(|it| (other.to_owned(), it)));
        }
        Ok(Self { files, named: Some(name) })
    }

    fn in_folder(folder: &Path, hidden: &dyn Fn(&Path) -> bool) -> Resolved<Self> {
        let listing = Listing::of(folder, hidden)?;
        let mut files = listing.load(|name| FileKind::of(name) != FileKind::Product, |_| false)?;
        files.folders = listing.folders;
        Ok(Self { files, named: None })
    }

    /// A copy with the `changes`, whose files get the names that they have here. `None` if one does
    /// not fit, as on a line that casemark had to rewrite for the build.
    pub fn changed(&self, changes: &mut [Change]) -> Option<Self> {
        let (mut copy, mut earlier) = (self.clone(), None::<&Change>);
        for change in changes {
            // A project names its files from its own top, which may lie deeper or higher.
            let base = base_name(&change.file);
            let is_namesake = |it: &&str| [base, &format!("{base}.txt")].contains(&base_name(it));
            let mut names: Vec<_> = self.files.names().filter(is_namesake).collect();
            names.sort_by_key(|it| (!it.ends_with(&change.file), it.len()));
            let (name, file) = names.into_iter().find_map(|name| {
                let moved = earlier.filter(|it| it.file == name && it.line <= change.line);
                let shifts = moved.map(Change::growth).into_iter().chain([0]);
                let mut lines = shifts.filter_map(|it| change.line.checked_add_signed(it));
                Some((
                    name,
                    lines.find_map(|line| changed(&copy.files.by_name[name], change, line))?,
                ))
            })?;
            copy.files.by_name.insert(name.to_owned(), file);
            change.file = name.to_owned();
            earlier = Some(change);
        }
        Some(copy)
    }

    /// Refuses a `folder` in which a copy would replace a file.
    pub fn require_room_in(&self, folder: &Path) -> Result<()> {
        match self.files.names().find(|it| folder.join(it).symlink_metadata().is_ok()) {
            Some(name) => Err(Error::in_file(folder, format!("holds {name}; name a new folder"))),
            None => Ok(()),
        }
    }

    /// The answer is the copy's path as a submission: the folder, or the file in it.
    pub fn write_into(&self, folder: &Path) -> Result<PathBuf> {
        self.files.write_into(folder)?;
        Ok(self.named.as_ref().map_or(folder.to_owned(), |name| folder.join(name)))
    }
}

/// The file keeps its line ends and its encoding; only UTF-16 becomes UTF-8.
fn changed(file: &File, change: &Change, line: usize) -> Option<File> {
    let decoded = decode(&file.bytes, None);
    let (text, encoding) = (&*decoded.text, decoded.encoding.output_encoding());
    let separator = if text.contains('\r') && !text.contains('\n') { "\r" } else { "\n" };
    let mut lines: Vec<String> = text.split(separator).map(str::to_owned).collect();
    let place = line.checked_sub(1)?..line - 1 + change.before.len();
    let old: Vec<_> =
        lines.get(place.clone())?.iter().map(|it| it.trim_end_matches('\r')).collect();
    let mut new = match (&old[..], &change.before[..], &change.after[..]) {
        _ if old == change.before => change.after.clone(),
        ([old], [before], [after]) => vec![changed_at_one_end(old, before, after)?],
        _ => return None,
    };
    let ends_file = usize::from(place.end == lines.len());
    let ended = new.len().saturating_sub(ends_file);
    new.iter_mut().take(ended).filter(|_| text.contains("\r\n")).for_each(|it| it.push('\r'));
    lines.splice(place, new);
    let mark =
        if encoding == UTF_8 && file.bytes.starts_with(b"\xEF\xBB\xBF") { "\u{FEFF}" } else { "" };
    let text = mark.to_owned() + &lines.join(separator);
    Some(File { bytes: (*encoding.encode(&text).0).into(), ..*file })
}

/// For a `line` that was rewritten into `before`, somewhere else than the change.
fn changed_at_one_end(line: &str, before: &str, after: &str) -> Option<String> {
    let cuts = || before.char_indices().map(|(at, _)| before.split_at(at));
    let same_start = cuts().take_while(|(start, _)| after.starts_with(start)).last()?;
    let same_end = cuts().find(|(_, end)| after.ends_with(end)).unwrap_or((before, ""));
    let from_end = line.strip_suffix(same_start.1).filter(|_| !same_start.1.is_empty());
    let from_end = from_end.map(|start| [start, &after[same_start.0.len()..]].concat());
    let from_start = line.strip_prefix(same_end.0).filter(|_| !same_end.0.is_empty());
    from_end.or(from_start.map(|end| [&after[..after.len() - same_end.1.len()], end].concat()))
}
