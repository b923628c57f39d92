//! Git clones: `assignment-login`. Git itself is never run, since a clone's settings are not ours.

use super::{names::shared_start, plain::is_nobodys};
use crate::class::{download::Download, student::Student};
use std::{
    fs::File,
    io::Read,
    path::{Component, Path},
};

const LONGEST_REFS: u64 = 1 << 20;

pub fn students(download: &Download, known: &dyn Fn(&str) -> bool) -> Vec<Student> {
    let folders = download.tops.iter().filter(|top| top.is_folder && !is_nobodys(top));
    let clones = folders.clone().filter(|top| top.is_clone);
    let names: Vec<_> = clones.map(|top| top.name.as_str()).collect();
    let prefix = prefix(&download.name, &names, known);
    let students = folders.map(|top| {
        let mut student = Student::new(top.name.strip_prefix(prefix).unwrap_or(&top.name), None);
        student.alias = Some(top.name.clone());
        student.record.commit = top.path.as_ref().and_then(|path| commit(&path.join(".git")));
        student.add_upload(&top.name, "");
        student
    });
    students.collect()
}

/// Logins hold `-` too, so of the starts that all names share the best attested is taken.
fn prefix<'a>(folder: &str, names: &[&'a str], known: &dyn Fn(&str) -> bool) -> &'a str {
    let shared = shared_start(names, '-');
    let starts = || [""].into_iter().chain(shared.match_indices('-').map(|(at, _)| &shared[..=at]));
    let on_roster = |start: &&str| names.iter().filter(|name| known(&name[start.len()..])).count();
    let is_slug = |start: &&str| folder.strip_suffix("submissions") == Some(start);
    let best = starts()
        .max_by_key(|start| (on_roster(start), is_slug(start)))
        .filter(|start| on_roster(start) > 0);
    best.or(starts().skip(1).find(is_slug)).unwrap_or(if names.len() > 1 { shared } else { "" })
}

fn commit(git: &Path) -> Option<String> {
    let read = |name: &str| {
        let path = git.join(name);
        let descends = Path::new(name).components().all(|c| matches!(c, Component::Normal(_)));
        path.symlink_metadata().ok().filter(|about| descends && about.is_file())?;
        let mut text = String::new();
        File::open(path).ok()?.take(LONGEST_REFS).read_to_string(&mut text).ok()?;
        Some(text.trim().to_owned())
    };
    let head = read("HEAD")?;
    let hash = match head.strip_prefix("ref: ") {
        None => head,
        Some(branch) => read(branch).or_else(|| {
            let packed = read("packed-refs")?;
            packed.lines().find_map(|l| Some(l.strip_suffix(branch)?.strip_suffix(' ')?.to_owned()))
        })?,
    };
    (matches!(hash.len(), 40 | 64) && hash.bytes().all(|b| b.is_ascii_hexdigit())).then_some(hash)
}
