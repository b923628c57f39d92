//! Landlock: the files that a run may open, and no network or signals beyond itself.

use super::{
    super::backend::{checked, step},
    account::ACCOUNT_FILES,
    view::{DEVICES, Sight, View},
};
use landlock::{
    ABI, Access, AccessFs, AccessNet, BitFlags, PathBeneath, PathFd, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope,
};
use std::{
    fs, io,
    os::fd::{AsRawFd, BorrowedFd, OwnedFd},
    path::{Path, PathBuf},
};

const ABOUT_THE_MACHINE: [&str; 3] = ["/proc/cpuinfo", "/proc/meminfo", "/proc/stat"];

#[derive(Debug, Default)]
pub struct Grants {
    /// `None` leaves reading alone, which spares every open a check.
    pub read: Option<Vec<PathBuf>>,
    pub write: Vec<PathBuf>,
}

/// The grants for a run in the real file system.
pub fn grants<'a>(view: &View, writable: impl Iterator<Item = &'a PathBuf>) -> Grants {
    let mut read: Vec<PathBuf> =
        ABOUT_THE_MACHINE.iter().chain(&ACCOUNT_FILES).map(PathBuf::from).collect();
    for (path, _) in view.changes.iter().filter(|(_, sight)| **sight == Sight::Shown) {
        grant_around_hidden(path, view, &mut read);
    }
    Grants {
        read: Some(read),
        write: writable.cloned().chain(DEVICES.map(PathBuf::from)).collect(),
    }
}

/// Landlock can only allow, so a folder with something hidden in it is granted entry by entry.
fn grant_around_hidden(path: &Path, view: &View, granted: &mut Vec<PathBuf>) {
    let mut hidden = view.changes.iter().filter(|(_, sight)| **sight == Sight::Hidden);
    match hidden.find(|(hidden, _)| hidden.starts_with(path)) {
        None => granted.push(path.to_owned()),
        Some((hidden, _)) if hidden == path => {}
        Some(_) => {
            for entry in fs::read_dir(path).into_iter().flatten().flatten() {
                if entry.file_type().is_ok_and(|kind| !kind.is_symlink()) {
                    grant_around_hidden(&entry.path(), view, granted);
                }
            }
        }
    }
}

/// The rules to ask for. An older kernel enforces the part that it knows.
pub fn version(only_the_first: bool) -> ABI {
    const ASK_VERSION: libc::c_long = 1;
    // SAFETY: with this flag the call takes no rules, and only returns a number.
    let known =
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0_usize, 0_usize, ASK_VERSION) };
    if only_the_first || known == 1 { ABI::V1 } else { ABI::V6 }
}

pub fn ruleset(grants: &Grants, version: ABI) -> io::Result<OwnedFd> {
    let handled = match grants.read {
        Some(_) => AccessFs::from_all(version),
        None => AccessFs::from_write(ABI::V2),
    };
    let changing = handled & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    let read = grants.read.iter().flatten().map(|path| (path, AccessFs::from_read(version)));
    let rules = read.chain(grants.write.iter().map(|path| (path, changing))).filter_map(
        |(path, access)| {
            let access = if path.is_dir() { access } else { access & AccessFs::from_file(version) };
            Some(Ok(PathBeneath::new(PathFd::new(path).ok()?, access)))
        },
    );
    let mut ruleset = Ruleset::default().handle_access(handled);
    if version != ABI::V1 {
        ruleset = ruleset
            .and_then(|ruleset| ruleset.handle_access(AccessNet::from_all(version)))
            .and_then(|ruleset| ruleset.scope(Scope::from_all(version)));
    }
    let created = ruleset
        .and_then(Ruleset::create)
        .and_then(|ruleset| ruleset.add_rules(rules))
        .map_err(|cause| io::Error::other(format!("cannot make Landlock rules: {cause}")))?;
    Option::<OwnedFd>::from(created)
        .ok_or_else(|| io::Error::other("this kernel has no Landlock (it came with Linux 5.13)"))
}

/// Lets later runs open `file` again. The crate cannot add to rules that it has given up.
pub fn grant_file(ruleset: BorrowedFd, file: BorrowedFd) -> io::Result<()> {
    const PATH_BENEATH: libc::c_long = 1;
    #[repr(C, packed)]
    struct Rule {
        access: u64,
        file: i32,
    }
    let add = |access: BitFlags<AccessFs>| {
        let rule = Rule { access: access.bits(), file: file.as_raw_fd() };
        let (call, ruleset) = (libc::SYS_landlock_add_rule, ruleset.as_raw_fd());
        // SAFETY: the kernel only reads the rule, which has its layout and outlives the call.
        checked(unsafe { libc::syscall(call, ruleset, PATH_BENEATH, &raw const rule, 0) })
    };
    // The kernel refuses a right that the rules leave alone, and which the run therefore has.
    for optional in [AccessFs::ReadFile, AccessFs::IoctlDev] {
        add(optional.into()).ok();
    }
    step("grant the terminal", add(AccessFs::WriteFile.into())).map(drop)
}
