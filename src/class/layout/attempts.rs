//! Which attempt counts, where a download holds them all.

use crate::archive::is_archive;
use crate::class::student::Student;
use crate::language::is_source;
use jiff::civil::DateTime;
use std::collections::BTreeMap;

/// The names of each attempt's files, by its time.
pub type Attempts<'a> = BTreeMap<DateTime, Vec<&'a str>>;

/// Gives the time of the last attempt that has files, and records any doubt of that choice.
pub fn choose(student: &mut Student, attempts: &Attempts) -> Option<DateTime> {
    let last = attempts.last_key_value()?;
    let (time, files) = attempts.iter().rfind(|(_, files)| !files.is_empty()).unwrap_or(last);
    let mut doubt = |note: &str| student.record.attention.push(note.into());
    if time != last.0 {
        doubt("the last attempt has no files; an earlier one counts");
    }
    let is_packed = |file: &&str| is_archive(file.as_ref());
    let programs =
        |files: &[&str]| files.iter().filter(|file| is_source(file) || is_packed(file)).count();
    let most = attempts.values().map(|files| programs(files)).max().unwrap_or(0);
    if programs(files) == 0 && most > 0 {
        doubt("an earlier attempt has source code, but the last, which counts, has none");
    } else if programs(files) < most && !files.iter().any(is_packed) {
        doubt("an earlier attempt has more source files than the last, which counts alone");
    }
    student.record.submitted = Some(time.to_string());
    Some(*time)
}
