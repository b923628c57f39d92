//! One file or folder for each student.

use crate::archive::without_extension;
use crate::class::{download::Top, student::Student};
use crate::language::FileKind;
use std::collections::BTreeMap;

const STAFF_NAMES: &[&str] = &["readme", "license", "makefile", "index", "lost+found"];
const STAFF_EXTENSIONS: &[&str] =
    &["csv", "tsv", "xls", "xlsx", "ods", "json", "toml", "yaml", "yml", "xml", "log"];
fn extension(top: &Top) -> String {
    let extension = top.name.rsplit_once('.').filter(|_| !top.is_folder).map(|(_, end)| end);
    extension.unwrap_or_default().to_lowercase()
}

/// What the staff or a tool left among the submissions.
pub fn is_nobodys(top: &Top) -> bool {
    let extension = extension(top);
    let is_note = matches!(extension.as_str(), "" | "md" | "txt" | "html");
    top.name.starts_with('.')
        || STAFF_EXTENSIONS.contains(&extension.as_str())
        || (is_note && STAFF_NAMES.contains(&without_extension(&top.name).to_lowercase().as_str()))
}

pub fn students(tops: &[&Top]) -> Vec<Student> {
    let mut by_id = BTreeMap::<&str, Vec<&Top>>::new();
    for top in tops {
        let id = if top.is_folder { &top.name } else { without_extension(&top.name) };
        by_id.entry(id).or_default().push(top);
    }
    by_id.into_iter().flat_map(|(id, tops)| sharing_an_id(id, &tops)).collect()
}

/// `a.c` with `a.pdf` is one submission. `a.c` with `a.py` is two: we do not guess which counts.
fn sharing_an_id(id: &str, tops: &[&Top]) -> Vec<Student> {
    let with_uploads = |id: &str, tops: &[&Top]| {
        let mut student = Student::new(id, None);
        for top in tops {
            student.add_upload(&top.name, if top.is_folder { "" } else { &top.name });
        }
        student
    };
    // A file `a` beside `a.c` is what somebody compiled.
    let is_program = |top: &&&Top| {
        let is_companion = extension(top) == "txt"
            || matches!(
                FileKind::of(&top.name),
                FileKind::Document | FileKind::Header | FileKind::Product
            );
        top.is_folder || !is_companion && top.name != id
    };
    if tops.iter().filter(is_program).count() <= 1 {
        return vec![with_uploads(id, tops)];
    }
    let names: Vec<_> = tops.iter().map(|top| top.name.as_str()).collect();
    let apart = tops.iter().filter(is_program).map(|top| {
        let mut student = with_uploads(&top.name, &[top]);
        student.alias = Some(id.to_owned());
        let note = format!("{} have one id; remove all but one", names.join(" and "));
        student.record.attention.push(note);
        student
    });
    apart.collect()
}
