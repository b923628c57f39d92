//! Writes entries into one folder, within limits and never outside it.

use super::{
    entries::{Content, each_entry, read_failure, too_big, too_many},
    error::{UnpackError, unwritable},
    names::read_as_cp437,
    rules::Rules,
};
use crate::language::is_litter;
use std::{
    fs::{self, OpenOptions},
    io::{self, ErrorKind, Read, Write},
    os::unix::fs::{OpenOptionsExt, symlink},
    path::{Path, PathBuf},
};

const DEEPEST_FOLDER: usize = 32;

pub struct Unpacker {
    pub(super) root: PathBuf,
    rules: Rules,
    bytes: u64,
    entries: usize,
    /// Made last, so that nothing is ever written through one: (name, place, target).
    links: Vec<(String, PathBuf, String)>,
    /// A sentence for each archive whose names may have been misread.
    pub(super) notes: Vec<String>,
}

impl Unpacker {
    pub fn new(root: &Path, rules: Rules) -> Result<Self, UnpackError> {
        fs::create_dir_all(root).map_err(|cause| unwritable(root, cause))?;
        Ok(Self {
            root: root.to_owned(),
            rules,
            bytes: 0,
            entries: 0,
            links: Vec::new(),
            notes: Vec::new(),
        })
    }

    /// Junk is skipped, and a later entry replaces an earlier one of the same name.
    pub fn add(&mut self, name: &str, content: Content) -> Result<(), UnpackError> {
        let parts = safe_parts(name)?;
        if parts.is_empty() || parts.iter().any(|part| is_litter(part)) {
            return Ok(());
        }
        if parts.len() > DEEPEST_FOLDER {
            let cause = format!("has folders deeper than the limit of {DEEPEST_FOLDER}");
            return Err(UnpackError::Unusable(cause));
        }
        self.entries += 1;
        if self.entries > self.rules.entries {
            return Err(too_many(self.rules));
        }
        let place = self.root.join(parts.join("/"));
        let failed = |cause| write_failure(name, &place, cause);
        fs::create_dir_all(place.parent().unwrap_or(&self.root)).map_err(failed)?;
        match content {
            Content::Folder => fs::create_dir_all(&place).map_err(failed),
            Content::File { data, executable } => {
                let mut options = OpenOptions::new();
                options.write(true).create(true).truncate(true);
                options.mode(if executable { 0o777 } else { 0o666 });
                self.copy(data, options.open(&place).map_err(failed)?, &place)
            }
            Content::Link(target) if self.rules.inner_links => {
                self.links.push((name.to_owned(), place, target));
                Ok(())
            }
            Content::Link(_) if is_link_of_a_venv(&parts) => Ok(()),
            Content::Link(_) => {
                Err(UnpackError::Unusable(format!("holds a link, {name}; links are not followed")))
            }
            Content::Refused(refusal) => Err(refusal),
        }
    }

    pub(super) fn add_archive(&mut self, archive: &Path) -> Result<(), UnpackError> {
        let unsure = each_entry(archive, self.rules, &mut |name, content| self.add(name, content))?;
        // A garbled name does no harm, unless half of one of its letters was taken for a separator.
        let split = unsure.iter().find(|name| name.contains('\\'));
        self.notes.extend(split.map(|name| read_as_cp437(name)));
        Ok(())
    }

    fn make_links(self) -> Result<(), UnpackError> {
        let root = self.root.canonicalize().map_err(|cause| unwritable(&self.root, cause))?;
        for (name, place, target) in &self.links {
            symlink(target, place).map_err(|cause| write_failure(name, place, cause))?;
        }
        let stays_inside = |place: &Path| place.canonicalize().is_ok_and(|p| p.starts_with(&root));
        match self.links.iter().find(|(_, place, _)| !stays_inside(place)) {
            None => Ok(()),
            Some((name, ..)) => {
                Err(UnpackError::Unusable(format!("holds a link, {name}, to nothing inside it")))
            }
        }
    }

    /// Counts the bytes as they come, since a stated size may be a lie.
    fn copy(
        &mut self,
        data: &mut dyn Read,
        mut file: fs::File,
        at: &Path,
    ) -> Result<(), UnpackError> {
        let mut buffer = [0; 16 * 1024];
        loop {
            let count = match data.read(&mut buffer) {
                Ok(0) => return Ok(()),
                Ok(count) => count,
                Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
                Err(cause) => return Err(read_failure(cause)),
            };
            self.bytes += count as u64;
            if self.bytes > self.rules.bytes {
                return Err(too_big(self.rules));
            }
            file.write_all(&buffer[..count]).map_err(|cause| unwritable(at, cause))?;
        }
    }
}

/// Python's virtual environments have these, whatever they are called. They are left out.
fn is_link_of_a_venv(parts: &[&str]) -> bool {
    match parts {
        [_, .., "lib64"] => true,
        [_, .., "bin", name] => name.trim_end_matches(|it| "0123456789.".contains(it)) == "python",
        _ => false,
    }
}

fn safe_parts(name: &str) -> Result<Vec<&str>, UnpackError> {
    let parts: Vec<_> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let absolute = matches!(name.as_bytes(), [b'/', _, ..] | [_, b':', b'/', ..]);
    if absolute || parts.contains(&"..") {
        return Err(UnpackError::Unusable(format!("holds an entry that climbs out of it, {name}")));
    }
    Ok(parts)
}

pub(super) fn write_failure(name: &str, place: &Path, cause: io::Error) -> UnpackError {
    match cause.kind() {
        ErrorKind::InvalidFilename | ErrorKind::InvalidInput => {
            UnpackError::Unusable(format!("holds a name that no file can have, {name}"))
        }
        ErrorKind::AlreadyExists | ErrorKind::IsADirectory | ErrorKind::NotADirectory => {
            UnpackError::Unusable(format!("holds a file and a folder of one name, {name}"))
        }
        _ => unwritable(place, cause),
    }
}

/// Writes all but the junk into a folder, which is made if need be.
pub fn unpack(archive: &Path, into: &Path, rules: Rules) -> Result<(), UnpackError> {
    let mut unpacker = Unpacker::new(into, rules)?;
    unpacker.add_archive(archive)?;
    unpacker.make_links()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn with_links(links: &[(&str, &str)]) -> Result<(), UnpackError> {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("outside"), "").unwrap();
        let mut unpacker = Unpacker::new(&folder.path().join("in"), Rules::PACKAGE)?;
        unpacker.add("a/1.in", Content::File { data: &mut &b"1"[..], executable: false })?;
        for (name, target) in links {
            unpacker.add(name, Content::Link(target.to_string()))?;
        }
        unpacker.make_links()
    }

    #[test]
    fn a_package_keeps_only_links_that_stay_inside() {
        assert!(with_links(&[("b/1.in", "../a/1.in")]).is_ok());
        assert!(with_links(&[("b", "../outside")]).is_err());
        assert!(with_links(&[("a/up", ".."), ("b", "a/up/../outside")]).is_err());
        assert!(with_links(&[("b", "a"), ("b/c", "1.in")]).is_err());
    }

    #[test]
    fn the_limit_on_size_counts_all_entries_together() {
        let folder = tempfile::tempdir().unwrap();
        let rules = Rules { bytes: 100, ..Rules::SUBMISSION };
        let mut unpacker = Unpacker::new(folder.path(), rules).unwrap();
        let mut add = |name, size| {
            let data = &mut io::repeat(0).take(size);
            unpacker.add(name, Content::File { data, executable: false })
        };
        assert!(add("a", 60).and(add("b", 40)).is_ok());
        assert!(matches!(add("c", 1), Err(UnpackError::Unusable(_))));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]
        #[test]
        fn an_accepted_name_only_descends(name in "[a./:]{0,12}") {
            if let Ok(parts) = safe_parts(&name) {
                let path = PathBuf::from(parts.join("/"));
                prop_assert!(path.components().all(|c| matches!(c, std::path::Component::Normal(_))));
            }
        }
    }
}
