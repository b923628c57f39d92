//! Finished builds, kept in the user's cache folder under a hash of all that went into them.
//!
//! The cache only saves time, so nothing here fails: a missing home folder, a full disk or a
//! damaged entry all look like a miss. Entries appear by renaming, so casemarks can share it.

use blake3::{Hash, Hasher, OUT_LEN};
use std::{
    env,
    fs::{self, DirBuilder, File},
    io::{self, Read, Write},
    os::unix::fs::{DirBuilderExt, MetadataExt},
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering},
    time::SystemTime,
};

/// Starts every entry, and holds the version of its format. An entry of another is a miss.
const MAGIC: &[u8] = b"casemark build 3\n";
const MAX_BYTES: u64 = 512 << 20;

/// `$XDG_CACHE_HOME/casemark`, or else `~/.cache/casemark`.
pub fn cache_folder() -> Option<PathBuf> {
    let absolute = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let base = absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache")))?;
    Some(base.join("casemark"))
}

pub struct BuildCache {
    folder: Option<PathBuf>,
    max_bytes: u64,
    added_since_trim: AtomicU64,
}

impl BuildCache {
    pub fn open() -> Self {
        Self::at(cache_folder().map(|folder| folder.join("builds")), MAX_BYTES)
    }

    fn at(folder: Option<PathBuf>, max_bytes: u64) -> Self {
        // Whoever else could write there would choose the programs that we run.
        let folder = folder.filter(|folder| {
            let me = rustix::process::geteuid().as_raw();
            DirBuilder::new().recursive(true).mode(0o700).create(folder).is_ok()
                && fs::metadata(folder).is_ok_and(|it| it.uid() == me && it.mode() & 0o022 == 0)
        });
        Self { folder, max_bytes, added_since_trim: AtomicU64::new(0) }
    }

    pub fn is_usable(&self) -> bool {
        self.folder.is_some()
    }

    /// Without reading it, so the entry may yet prove damaged.
    pub fn has(&self, key: &Hash) -> bool {
        self.folder.as_ref().is_some_and(|folder| folder.join(key.to_hex().as_str()).exists())
    }

    pub fn get(&self, key: &Hash) -> Option<Vec<u8>> {
        let mut file = File::open(self.folder.as_ref()?.join(key.to_hex().as_str())).ok()?;
        let mut head = [0; MAGIC.len() + OUT_LEN];
        let mut content = Vec::new();
        file.read_exact(&mut head).ok()?;
        file.read_to_end(&mut content).ok()?;
        if head.strip_prefix(MAGIC)? != checksum(key, &content).as_bytes() {
            return None;
        }
        // Trimming goes by this time.
        file.set_modified(SystemTime::now()).ok();
        Some(content)
    }

    pub fn put(&self, key: &Hash, content: &[u8]) {
        let Some(folder) = &self.folder else { return };
        let size = content.len() as u64;
        let write = || -> io::Result<()> {
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            for part in [MAGIC, checksum(key, content).as_bytes(), content] {
                file.write_all(part)?;
            }
            file.persist(folder.join(key.to_hex().as_str()))?;
            Ok(())
        };
        if size > self.max_bytes / 4 || write().is_err() {
            return;
        }
        if self.added_since_trim.fetch_add(size, Ordering::Relaxed) > self.max_bytes / 8 {
            self.trim();
        }
    }

    /// For a file too large to hold in memory. It lies beside an entry that has its checksum.
    pub fn put_file(&self, key: &Hash, path: &Path) {
        let write = || -> Option<()> {
            let copy = tempfile::NamedTempFile::new_in(self.folder.as_ref()?).ok()?;
            fs::copy(path, copy.path()).ok()?;
            copy.persist(self.place_of_file(key)?).ok()?;
            self.put(key, hash_of_file(path)?.as_bytes());
            Some(())
        };
        write();
    }

    /// Whether the file is now at `path`, whole.
    pub fn get_file(&self, key: &Hash, path: &Path) -> bool {
        let read = || -> Option<bool> {
            let (checksum, kept) = (self.get(key)?, self.place_of_file(key)?);
            File::open(&kept).and_then(|it| it.set_modified(SystemTime::now())).ok()?;
            fs::create_dir_all(path.parent()?).ok()?;
            fs::hard_link(&kept, path).or_else(|_| fs::copy(&kept, path).map(drop)).ok()?;
            Some(hash_of_file(path)?.as_bytes()[..] == checksum)
        };
        read().unwrap_or(false)
    }

    fn place_of_file(&self, key: &Hash) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{key}.file")))
    }

    /// Removes the entries that were used longest ago, until the rest fit.
    fn trim(&self) {
        self.added_since_trim.store(0, Ordering::Relaxed);
        let Some(Ok(listing)) = self.folder.as_ref().map(fs::read_dir) else { return };
        let mut entries: Vec<_> = listing
            .filter_map(|entry| {
                let entry = entry.ok()?;
                let facts = entry.metadata().ok()?;
                Some((facts.modified().ok()?, facts.len().next_multiple_of(4096), entry.path()))
            })
            .collect();
        entries.sort();
        let mut kept = 0;
        for (_, size, path) in entries.into_iter().rev() {
            kept += size;
            if kept > self.max_bytes {
                fs::remove_file(path).ok();
            }
        }
    }
}

impl Drop for BuildCache {
    fn drop(&mut self) {
        if *self.added_since_trim.get_mut() > 0 {
            self.trim();
        }
    }
}

fn hash_of_file(path: &Path) -> Option<Hash> {
    Some(Hasher::new().update_reader(File::open(path).ok()?).ok()?.finalize())
}

fn checksum(key: &Hash, content: &[u8]) -> Hash {
    Hasher::new_keyed(key.as_bytes()).update(content).finalize()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn a_damaged_or_misfiled_entry_is_a_miss() {
        let home = tempfile::tempdir().unwrap();
        let cache = BuildCache::at(Some(home.path().join("builds")), MAX_BYTES);
        let (key, other) = (blake3::hash(b"a"), blake3::hash(b"b"));
        let path = |key: &Hash| home.path().join("builds").join(key.to_hex().as_str());
        cache.put(&key, b"program");
        assert_eq!(cache.get(&key).unwrap(), b"program");
        let whole = fs::read(path(&key)).unwrap();
        fs::write(path(&other), &whole).unwrap();
        assert_eq!(cache.get(&other), None);
        for length in 0..whole.len() {
            fs::write(path(&key), &whole[..length]).unwrap();
            assert_eq!(cache.get(&key), None);
        }
    }

    #[test]
    fn the_entries_unused_for_longest_go_first() {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("builds");
        let keys: Vec<_> = (0..6).map(|n| blake3::hash(&[n])).collect();
        let roomy = BuildCache::at(Some(folder.clone()), MAX_BYTES);
        for (age, key) in keys.iter().enumerate() {
            roomy.put(key, b"program");
            let file = File::open(folder.join(key.to_hex().as_str())).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(60 + age as u64)).unwrap();
        }
        roomy.get(&keys[5]).unwrap();
        BuildCache::at(Some(folder), 3 * 4096).trim();
        let left: Vec<_> = keys.iter().map(|key| roomy.get(key).is_some()).collect();
        assert_eq!(left, [true, true, false, false, false, true]);
    }
}
