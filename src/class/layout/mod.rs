//! Tells from the names in a download where it came from, and whose each entry is.

mod attempts;
mod blackboard;
mod brightspace;
pub mod canvas;
mod clones;
pub mod moodle;
mod names;
pub mod plain;
mod roster;

use super::{
    download::{Download, Top},
    student::{Student, free_id},
};
use crate::model::{Error, Result, natural_order};
use encoding_rs::Encoding;
use roster::Roster;
use serde::{Deserialize, Serialize};
use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

const MOST_STUDENTS: usize = 50_000;
const DEEPEST_WRAPPING: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layout {
    #[serde(rename = "plain")]
    Plain,
    #[serde(rename = "canvas")]
    Canvas,
    #[serde(rename = "moodle")]
    Moodle,
    #[serde(rename = "blackboard")]
    Blackboard,
    #[serde(rename = "brightspace")]
    Brightspace,
    #[serde(rename = "clones")]
    Clones,
}

impl Layout {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Plain => "a file or folder for each student",
            Self::Canvas => "a Canvas download",
            Self::Moodle => "a Moodle download",
            Self::Blackboard => "a Blackboard download",
            Self::Brightspace => "a Brightspace download",
            Self::Clones => "git clones",
        }
    }

    fn of(download: &Download) -> Self {
        let tops = &download.tops;
        let work = tops.iter().filter(|top| !plain::is_nobodys(top)).count();
        let most = |count: usize| count > 0 && count * 2 >= work;
        if tops.iter().any(|top| moodle::parse(&top.name).is_some()) {
            Self::Moodle
        } else if most(tops.iter().filter_map(brightspace::parse).count()) {
            Self::Brightspace
        } else if most(blackboard::count(tops)) {
            Self::Blackboard
        } else if most(tops.iter().filter(|top| top.is_clone).count()) {
            Self::Clones
        } else if most(canvas::count(tops)) {
            Self::Canvas
        } else {
            Self::Plain
        }
    }
}

pub struct Class {
    path: PathBuf,
    pub layout: Layout,
    pub(super) download: Download,
}

impl Class {
    /// `left_out` are files and folders of the staff's that may lie among the students'.
    pub fn open(
        path: &Path,
        encoding: Option<&'static Encoding>,
        left_out: &[PathBuf],
    ) -> Result<Self> {
        let outer = Download::open(path, encoding, left_out)?;
        let download = inside_wrapping(&outer, DEEPEST_WRAPPING).unwrap_or(outer);
        let mut class = Self { path: path.to_owned(), layout: Layout::of(&download), download };
        // Who uploads only `main.pyc` has still handed in; `._NAME` and `~$NAME` are nobody's.
        let mut junk = std::mem::take(&mut class.download.junk);
        junk.retain(|top| !top.name.starts_with(['.', '~', '_']) && !is_desktop_litter(&top.name));
        junk.sort_by(|a, b| natural_order(&a.name, &b.name));
        let (uploads, junk): (Vec<_>, _) =
            junk.into_iter().partition(|top| !top.is_folder && class.explains(top));
        class.download.tops.extend(uploads);
        class.download.junk = junk;
        Ok(class)
    }

    /// Everyone who handed something in, in order, and notes on what is nobody's.
    pub fn students(&self, roster: Roster) -> Result<(Vec<Student>, Vec<String>)> {
        let mut notes = Vec::new();
        let download = &self.download;
        let mut students = match self.layout {
            Layout::Plain => Vec::new(),
            Layout::Canvas => canvas::students(&download.tops, roster, &mut notes),
            Layout::Moodle => moodle::students(&download.tops),
            Layout::Blackboard => blackboard::students(download)?,
            Layout::Brightspace => brightspace::students(download, &mut notes)?,
            Layout::Clones => clones::students(download, &|id| roster(id).is_some()),
        };
        let (litter, others): (Vec<_>, Vec<_>) = download
            .tops
            .iter()
            .filter(|top| !self.explains(top))
            .partition(|t| plain::is_nobodys(t));
        for mut student in plain::students(&others) {
            if !matches!(self.layout, Layout::Plain | Layout::Clones) {
                let note = format!("is not named as in {}", self.layout.describe());
                student.record.attention.push(note);
            }
            students.push(student);
        }
        keep_apart(&mut students);
        students.sort_by(|a, b| natural_order(&a.id, &b.id));
        if students.is_empty() {
            let cause = "holds no submissions; a class has one file or folder for each student";
            return Err(Error::in_file(&self.path, cause));
        }
        if students.len() > MOST_STUDENTS {
            let cause = format!("holds more than the limit of {MOST_STUDENTS} submissions");
            return Err(Error::in_file(&self.path, cause));
        }
        let visible =
            litter.into_iter().filter(|top| !top.name.starts_with('.')).chain(&download.junk);
        let skipped = visible.map(|top| format!("{} is not taken for a submission", top.name));
        let strays =
            download.strays.iter().map(|name| format!("{name} climbs out; it was refused"));
        notes.extend(skipped.chain(strays).chain(download.encoding_note.clone()));
        Ok((students, notes))
    }

    fn explains(&self, top: &Top) -> bool {
        match self.layout {
            Layout::Plain => false,
            Layout::Canvas => canvas::is_upload(top),
            Layout::Moodle => moodle::parse(&top.name).is_some(),
            Layout::Blackboard => blackboard::parse(&top.name).is_some(),
            Layout::Brightspace => {
                top.name == brightspace::INDEX || brightspace::parse(top).is_some()
            }
            Layout::Clones => top.is_folder && !plain::is_nobodys(top),
        }
    }
}

/// A lone entry is the class's wrapping, or else its only student.
fn inside_wrapping(outer: &Download, depth: usize) -> Option<Download> {
    let mut work = outer.tops.iter().filter(|top| !plain::is_nobodys(top));
    let only = work.next().filter(|_| work.next().is_none())?;
    if depth == 0 || Layout::of(outer) != Layout::Plain {
        return None;
    }
    let inner = outer.descend(only)?;
    if Layout::of(&inner) != Layout::Plain {
        return Some(inner);
    }
    // Zipping a folder puts the folder itself into the archive.
    let several = inner.tops.iter().filter(|top| !plain::is_nobodys(top)).count() > 1;
    let zipped = outer.is_packed() && (several || only.name == outer.name);
    let deeper = inside_wrapping(&inner, depth - 1);
    deeper.filter(|deeper| Layout::of(deeper) != Layout::Plain).or(zipped.then_some(inner))
}

/// An id names files, also where the file system takes `Lee` and `lee` for one name.
fn keep_apart(students: &mut [Student]) {
    let mut taken = HashSet::new();
    for student in students {
        let id = free_id(&student.id, |id| taken.insert(id.to_lowercase()));
        if id != student.id {
            student.record.attention.push(format!("another submission has the id {}", student.id));
            student.alias = Some(std::mem::replace(&mut student.id, id));
        }
    }
}

fn is_desktop_litter(name: &str) -> bool {
    ["thumbs.db", "desktop.ini"].contains(&name.to_lowercase().as_str())
}
