//! Which files a run sees: the system's programs and libraries, and what it is given.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

/// Not all of `/usr`: projects and courses live in `/usr/src` and `/usr/local/NAME`.
const SYSTEM: &str = "/bin /sbin /lib /lib32 /lib64 /nix/store \
    /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/include /usr/share \
    /usr/x86_64-linux-gnu /usr/aarch64-linux-gnu /usr/x86_64-suse-linux \
    /usr/local/bin /usr/local/lib /usr/local/lib64 /usr/local/libexec /usr/local/include \
    /usr/local/share /etc/alternatives /etc/ld.so.cache /etc/ld.so.conf /etc/ld.so.conf.d \
    /etc/nsswitch.conf /etc/ssl/openssl.cnf /etc/pki/tls/openssl.cnf \
    /etc/crypto-policies /sys/devices/system/cpu";
/// Runtimes that keep settings under `/etc`, in folders whose names carry a version.
const CONFIGURED: [&str; 7] = ["java", "python", "perl", "ruby", "php", "mono", "ld-musl"];

/// No run is in the user's session, so `/dev/tty` is its own terminal or none.
pub const DEVICES: [&str; 6] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sight {
    Shown,
    Hidden,
}

#[derive(Debug)]
pub struct View {
    /// The real paths at which sight changes, parents first. Everything starts hidden.
    pub changes: BTreeMap<PathBuf, Sight>,
    /// Names that lead through a link, each with its real path.
    pub aliases: Vec<(PathBuf, PathBuf)>,
}

impl View {
    pub fn new(readable: &[PathBuf], hidden: &[PathBuf]) -> Self {
        let configured = fs::read_dir("/etc").into_iter().flatten().flatten().filter(|entry| {
            let name = entry.file_name();
            CONFIGURED.iter().any(|runtime| name.as_encoded_bytes().starts_with(runtime.as_bytes()))
        });
        let system = SYSTEM.split_whitespace().map(PathBuf::from);
        let mut wanted: BTreeMap<PathBuf, Sight> =
            hidden.iter().map(|path| (path.clone(), Sight::Hidden)).collect();
        let mut aliases = Vec::new();
        for name in system.chain(configured.map(|entry| entry.path())).chain(readable.to_vec()) {
            let Ok(real) = name.canonicalize() else { continue };
            wanted.insert(real.clone(), Sight::Shown);
            if real != name {
                aliases.push((name, real));
            }
        }
        let mut view = Self { changes: BTreeMap::new(), aliases };
        for (path, sight) in wanted {
            if view.sight(&path) != sight {
                view.changes.insert(path, sight);
            }
        }
        view
    }

    fn sight(&self, path: &Path) -> Sight {
        *path.ancestors().find_map(|above| self.changes.get(above)).unwrap_or(&Sight::Hidden)
    }
}
