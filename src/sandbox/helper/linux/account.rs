//! The account that a run finds itself in. It has one name whoever runs casemark, and it exists even
//! for a separate user id, which the machine's own lists lack.

use super::user::User;
use crate::sandbox::command::USER_NAME;
use rustix::process::{getegid, getuid};
use std::path::Path;

pub const ACCOUNT_FILES: [&str; 2] = ["/etc/passwd", "/etc/group"];

/// What a run reads in place of the machine's file at `path`.
pub fn account_file(path: &Path, user: User, home: &Path) -> Option<String> {
    let place = ACCOUNT_FILES.iter().position(|file| path == Path::new(file))?;
    let (id, group) = (user.separate.unwrap_or(getuid().as_raw()), getegid().as_raw());
    let home = home.display();
    Some(match place {
        0 => format!("{USER_NAME}:x:{id}:{group}::{home}:/bin/sh\nroot:x:0:0::/root:/bin/sh\n"),
        _ => format!("{USER_NAME}:x:{group}:\nroot:x:0:\n"),
    })
}
