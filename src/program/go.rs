//! Go ships its standard library as source, and compiling that takes many seconds.
//!
//! A build cache shared between students could be poisoned by one of them. So a program of ours
//! fills a cache once, and every build gets a private one of links to those read-only files.

use super::files::Files;
use crate::model::{Error, Result};
use std::{
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

/// Inside the folder of a build.
pub const CACHE_FOLDER: &str = ".gocache";

/// Uses the packages that nearly every exercise does. Any other is compiled when it is needed.
pub const SEED_PROGRAM: &str = r#"package main

import (
	_ "bufio"
	_ "container/heap"
	_ "container/list"
	_ "fmt"
	_ "log"
	_ "math/rand"
	_ "sort"
	_ "strings"
)

func main() {}
"#;

#[derive(Debug)]
pub struct Seed {
    pub folder: PathBuf,
    names: Vec<String>,
}

impl Seed {
    pub fn new(files: &Files, folder: PathBuf) -> Result<Self> {
        files.write_into(&folder)?;
        Ok(Self { folder, names: files.names().map(str::to_owned).collect() })
    }

    /// Whether a file of the seed program's build is an entry of the cache.
    pub fn wants(name: &str) -> bool {
        name.starts_with(CACHE_FOLDER) && (name.ends_with("-a") || name.ends_with("-d"))
    }

    pub fn link_into(&self, build: &Path) -> Result<()> {
        let folders = self.names.iter().map(|name| super::files::parent(name).to_owned()).collect();
        Files { folders, ..Files::default() }.write_into(build)?;
        let link = |name| symlink(self.folder.join(name), build.join(name));
        self.names.iter().try_for_each(link).map_err(|cause| Error::unwritable(build, cause))
    }
}
