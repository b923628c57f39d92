//! The place that `--json` or `--junit` names: standard output, a pipe or a file.

use crate::model::{Error, Result};
use crate::report::{Console, Style};
use crate::store::{draft_beside, replace_file};
use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

/// The path if it is a file, once it is known to be writable: better now than after a long run.
pub fn writable_file(path: &Path) -> Result<Option<PathBuf>> {
    if is_stream(path) {
        return Ok(None);
    } else if path.is_dir() {
        return Err(Error::in_file(path, "is a folder; name a file"));
    }
    draft_beside(path).map_err(|it| Error::in_file(path, format!("cannot be written: {it}")))?;
    Ok(Some(path.to_owned()))
}

pub fn send(
    path: &Path,
    console: &Console,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    if is_stdout(path) {
        console.print_data(content)
    } else if is_stream(path) {
        let sent = File::create(path).and_then(|mut stream| content(&mut stream));
        sent.map_err(|cause| Error::unwritable(path, cause))
    } else {
        replace_file(path, content)
    }
}

/// Writes `json` where it is wanted, and then the `page` for people, out of its way.
pub fn send_with_page(
    path: Option<&Path>,
    console: &Console,
    json: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    page: impl FnOnce(Style, &mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let written = path.map_or(Ok(()), |path| send(path, console, json));
    match path.is_some_and(is_stdout) {
        true => console.print_aside(page).and(written),
        false => console.print(page).and(written),
    }
}

pub fn is_stdout(path: &Path) -> bool {
    path == "-" || path == "/dev/stdout"
}

/// A device or a pipe is written to, never replaced.
fn is_stream(path: &Path) -> bool {
    is_stdout(path)
        || path.starts_with("/dev/fd")
        || (path.exists() && !path.is_file() && !path.is_dir())
}
