//! A private root for runs: read-only system folders, and a little memory to write in.

use super::{
    super::{backend::step, workspace::Stamp},
    account::{ACCOUNT_FILES, account_file},
    rules::Grants,
    split::unshare,
    user::User,
    view::{DEVICES, Sight, View},
};
use crate::sandbox::command::{Folder, MAX_FILES};
use rustix::{
    fs::{StatVfsMountFlags, fstatvfs, statvfs},
    mount::{self, MountFlags, MountPropagationFlags, UnmountFlags},
    thread::UnshareFlags,
};
use std::{
    ffi::CString,
    fs::{self, File},
    io,
    os::unix::fs::{chown, symlink},
    path::{Path, PathBuf},
};

pub const WORK: &str = "/casemark/work";
pub const TEMPORARY: &str = "/tmp";
pub const WRITABLE: [&str; 3] = [WORK, TEMPORARY, "/dev/shm"];
const LINKS: [(&str, &str); 4] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
];

pub struct Jail {
    /// Everything is mounted below this, so one unmount takes it all away.
    base: PathBuf,
    root: PathBuf,
    /// The state of the writable folders before any run.
    pristine: Option<Stamp>,
    /// Their file system, and the files that it had room for: a write deep inside shows here.
    store: Option<(File, u64)>,
}

impl Jail {
    pub fn new(base: &Path) -> io::Result<Self> {
        step("make a mount namespace", unshare(UnshareFlags::NEWNS))?;
        let private = MountPropagationFlags::PRIVATE | MountPropagationFlags::REC;
        step("make mounts private", mount::mount_change("/", private))?;
        let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
        step("mount /proc", mount::mount("proc", "/proc", "proc", flags, None))?;
        mount_memory(base, "mode=755")?;
        Ok(Self { base: base.to_owned(), root: base.join("root"), pristine: None, store: None })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The helper's name for a path in the jail.
    pub fn outside(&self, inside: impl AsRef<Path>) -> PathBuf {
        self.root.join(inside.as_ref().strip_prefix("/").unwrap_or(inside.as_ref()))
    }

    pub fn is_untouched(&self) -> bool {
        self.pristine.as_ref().is_some_and(Stamp::holds)
            && self
                .store
                .as_ref()
                .is_some_and(|(store, room)| fstatvfs(store).is_ok_and(|now| now.f_ffree == *room))
    }

    /// Whether the run has used up the room that it has in memory.
    pub fn is_full(&self) -> bool {
        let room = self.store.as_ref().and_then(|(store, _)| fstatvfs(store).ok());
        room.is_some_and(|it| it.f_bavail == 0 || it.f_ffree == 0)
    }

    pub fn rebuild(
        &mut self,
        view: &View,
        kept: Option<&PathBuf>,
        user: User,
    ) -> io::Result<Grants> {
        step("take down the last run's mounts", mount::unmount(&self.base, UnmountFlags::DETACH))?;
        mount_memory(&self.base, "mode=755")?;
        fs::create_dir(&self.root)?;
        mount_memory(&self.root, "mode=755")?;
        self.add_writable_folders(user)?;
        self.show(Path::new("/proc"))?;
        for (path, sight) in &view.changes {
            match sight {
                Sight::Shown => self.show(path)?,
                Sight::Hidden if path.is_dir() => {
                    mount_memory(&self.outside(path), "mode=755,size=1m")?
                }
                Sight::Hidden if path.exists() => {
                    bind(Path::new("/dev/null"), &self.outside(path))?
                }
                Sight::Hidden => {}
            }
        }
        self.add_account(user)?;
        let devices = DEVICES.iter().map(Path::new).filter(|it| it.exists());
        let own: Vec<&Path> = devices.chain(kept.map(PathBuf::as_path)).collect();
        for path in &own {
            bind(path, &self.outside(path))?;
        }
        let links = LINKS.iter().map(|(name, target)| (Path::new(name), Path::new(target)));
        for (name, target) in links.chain(view.aliases.iter().map(|(a, b)| (&**a, &**b))) {
            self.add_link(name, target);
        }
        step("seal the private root", remount_read_only(&self.root))?;
        let store = File::open(self.outside(WORK))?;
        let room = fstatvfs(&store)?.f_ffree;
        self.store = Some((store, room));
        self.pristine = Some(Stamp::of(&WRITABLE.map(|inside| self.outside(inside)))?);
        let write =
            WRITABLE.iter().map(Path::new).chain(own).map(|path| self.outside(path)).collect();
        // Whatever is in the jail may be read.
        Ok(Grants { read: None, write })
    }

    /// They share one file system, so that one size bounds them all.
    fn add_writable_folders(&self, user: User) -> io::Result<()> {
        let store = self.base.join("store");
        let size = Folder::Fresh { files: Vec::new() }.capacity();
        fs::create_dir(&store)?;
        mount_memory(&store, &format!("mode=755,size={size},nr_inodes={MAX_FILES}"))?;
        for (index, inside) in WRITABLE.into_iter().enumerate() {
            let folder = store.join(index.to_string());
            fs::create_dir(&folder)?;
            step("hand a folder to another user", chown(&folder, user.separate, user.separate))?;
            bind(&folder, &self.outside(inside))?;
        }
        Ok(())
    }

    fn add_account(&self, user: User) -> io::Result<()> {
        for file in ACCOUNT_FILES.map(Path::new) {
            // Where a folder that is shown holds the machine's file, that one stays.
            if !self.outside(file).exists() {
                fs::create_dir_all(self.outside("/etc"))?;
                let text = account_file(file, user, Path::new(TEMPORARY)).unwrap_or_default();
                fs::write(self.outside(file), text)?;
            }
        }
        Ok(())
    }

    fn show(&self, path: &Path) -> io::Result<()> {
        let target = self.outside(path);
        bind(path, &target)?;
        step(&format!("make {} read-only", path.display()), remount_read_only(&target))
    }

    /// A name below another link, or in a folder that is shown, already leads where it should.
    fn add_link(&self, name: &Path, target: &Path) {
        let link = self.outside(name);
        let mut way = link.ancestors().take_while(|above| *above != self.root);
        if !way.any(Path::is_symlink)
            && link.parent().is_some_and(|p| fs::create_dir_all(p).is_ok())
        {
            let _ = symlink(target, link);
        }
    }
}

fn mount_memory(target: &Path, options: &str) -> io::Result<()> {
    let (flags, options) = (MountFlags::NOSUID | MountFlags::NODEV, CString::new(options)?);
    step("mount a tmpfs", mount::mount("tmpfs", target, "tmpfs", flags, options.as_c_str()))
}

fn bind(source: &Path, target: &Path) -> io::Result<()> {
    let made = if target.exists() {
        Ok(())
    } else if source.is_dir() {
        fs::create_dir_all(target)
    } else {
        fs::create_dir_all(target.parent().unwrap_or(target))
            .and_then(|()| File::create(target).map(drop))
    };
    let mounted = made.and_then(|()| Ok(mount::mount_bind_recursive(source, target)?));
    step(&format!("mount {}", source.display()), mounted)
}

/// In a user namespace a remount must repeat the flags that the original mount has.
fn remount_read_only(target: &Path) -> rustix::io::Result<()> {
    let mut flags = MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID | MountFlags::NODEV;
    flags.set(MountFlags::NOEXEC, statvfs(target)?.f_flag.contains(StatVfsMountFlags::NOEXEC));
    mount::mount_remount(target, flags, "")
}
