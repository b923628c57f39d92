//! Finds compilers and interpreters, sees through their shims, and makes them reachable.

use super::files::{File, Files, MAX_PRODUCT_BYTES, is_among};
use crate::{
    model::{Error, Result},
    sandbox::Sandbox,
};
use std::{
    collections::HashMap,
    env,
    ffi::OsString,
    fs,
    os::unix::{ffi::OsStringExt, fs::MetadataExt},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

const SYSTEM_FOLDERS: [&str; 5] = ["/usr", "/bin", "/sbin", "/lib", "/lib64"];

/// Values that are worked out once each, by whichever thread first asks.
pub struct Memo<T>(Mutex<HashMap<String, Arc<OnceLock<T>>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memo<T> {
    pub fn get(&self, key: &str, make: impl FnOnce() -> T) -> T {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cell = Arc::clone(all.entry(key.to_owned()).or_default());
        drop(all);
        cell.get_or_init(make).clone()
    }
}

/// An installed program.
#[derive(Debug, Clone)]
pub struct Tool {
    /// Behind every shim.
    pub real: PathBuf,
    /// The Python environment through which it was named.
    venv: Option<PathBuf>,
    /// Changes when it is upgraded; known without starting it.
    pub identity: String,
}

/// How a run gets at a tool.
#[derive(Debug, Clone, Default)]
pub struct Access {
    pub path: PathBuf,
    pub readable: Vec<PathBuf>,
    /// Each a folder to add to a search path such as `LD_LIBRARY_PATH`.
    pub search: Vec<(&'static str, PathBuf)>,
}

pub struct Tools<'a> {
    sandbox: &'a Sandbox,
    found: Memo<Option<Tool>>,
    reached: Memo<Result<Access>>,
}

impl<'a> Tools<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Self {
        Self { sandbox, found: Memo::default(), reached: Memo::default() }
    }

    /// By its name on the PATH, or by its path.
    pub fn find(&self, name: &str) -> Option<Tool> {
        self.found.get(name, || {
            if name.contains('/') {
                return resolve(&std::path::absolute(name).ok()?);
            }
            on_path(name).find_map(|path| resolve(&path)).or_else(|| match name {
                "gcc" => self.find("clang"),
                "g++" => self.find("clang++"),
                "node" => self.find("nodejs"),
                _ => None,
            })
        })
    }

    /// The tool from the same installation as `other`, so that their versions agree.
    pub fn find_beside(&self, name: &str, other: &str) -> Option<Tool> {
        let beside = self.find(other).and_then(|other| resolve(&other.real.with_file_name(name)));
        beside.or_else(|| self.find(name))
    }

    pub fn access(&self, tool: &Tool) -> Result<Access> {
        self.reached.get(&tool.identity, || {
            let mut access = self.reach(&tool.real)?;
            if let Some(venv) = &tool.venv {
                for packages in site_packages(venv).filter(|it| !self.sandbox.hides(it)) {
                    let packages = self.sandbox.reach(&packages)?;
                    access.readable.push(packages.clone());
                    access.search.push(("PYTHONPATH", packages));
                }
            }
            Ok(access)
        })
    }

    fn reach(&self, real: &Path) -> Result<Access> {
        if is_system(real) {
            return Ok(Access { path: real.to_owned(), ..Access::default() });
        }
        if let Some(prefix) = prefix_of(real).filter(|it| !self.sandbox.hides(it)) {
            let place = self.sandbox.reach(prefix)?;
            let path = place.join(real.strip_prefix(prefix).unwrap_or(real));
            let moved = (place != prefix).then(|| ("LD_LIBRARY_PATH", place.join("lib")));
            return Ok(Access { path, readable: vec![place], search: moved.into_iter().collect() });
        }
        // It lies among other things, which must stay unreadable: take it alone.
        let file = File::read(real, MAX_PRODUCT_BYTES).ok().flatten();
        let file = file.ok_or_else(|| Error::Fault(format!("cannot read {}", real.display())))?;
        let name = real.file_name().unwrap_or_default().to_string_lossy();
        let folder = self.sandbox.scratch_dir()?;
        Files::single(&name, File { executable: true, ..file }).write_into(&folder)?;
        Ok(Access { path: folder.join(&*name), readable: vec![folder], search: Vec::new() })
    }
}

pub fn is_system(path: &Path) -> bool {
    SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

/// `python` for `python3.12` and `pypy3`; otherwise the name itself.
pub fn kind_of(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.') {
        "python" | "pypy" => "python".into(),
        "nodejs" => "node".into(),
        _ => name.into_owned(),
    }
}

fn is_runnable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|it| it.is_file() && it.mode() & 0o111 != 0)
}

/// Relative entries are passed over: they would find a program in the submission.
fn on_path(name: &str) -> impl Iterator<Item = PathBuf> {
    let path = env::var_os("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into());
    let folders: Vec<_> = env::split_paths(&path).filter(|it| it.is_absolute()).collect();
    folders.into_iter().map(move |folder| folder.join(name)).filter(|path| is_runnable(path))
}

fn resolve(found: &Path) -> Option<Tool> {
    let found = if is_shim(found) { ask_shim(found)? } else { found.to_owned() };
    let venv = found.ancestors().nth(2).filter(|it| it.join("pyvenv.cfg").is_file());
    let venv = venv.filter(|_| kind_of(&found) == "python").and_then(|it| it.canonicalize().ok());
    let mut target = found.canonicalize().ok().filter(|it| is_runnable(it))?;
    if let Some(venv) = venv.as_ref().filter(|venv| target.starts_with(venv)) {
        target = base_python(venv)?;
    }
    if is_among("ccache sccache distcc", &kind_of(&target)) {
        return None;
    }
    // Some programs, such as clang++, act by the name that they are called by.
    let called = target.with_file_name(found.file_name()?);
    let is_alias = fs::read_link(&called).is_ok_and(|link| link.is_relative())
        && called.canonicalize().is_ok_and(|it| it == target);
    let real = if is_alias { called } else { target };
    let stamp = |path: &Path| {
        let facts = fs::metadata(path).map(|it| (it.len(), it.mtime(), it.mtime_nsec()));
        format!("{} {:?};", path.display(), facts.ok())
    };
    let packages = venv.iter().flat_map(|venv| site_packages(venv));
    let identity = packages.chain([real.clone()]).map(|path| stamp(&path)).collect();
    Some(Tool { real, venv, identity })
}

fn is_shim(found: &Path) -> bool {
    let target = found.canonicalize().map(|it| kind_of(&it)).unwrap_or_default();
    let inode = |path: &Path| fs::metadata(path).map(|it| it.ino()).ok();
    let is_rustup =
        inode(found).is_some() && inode(found) == inode(&found.with_file_name("rustup"));
    // Asking means running it outside the sandbox, so only what the user's PATH offers.
    let is_offered = || {
        let name = found.file_name().unwrap_or_default().to_string_lossy();
        on_path(&name).any(|it| it == found)
    };
    (is_rustup
        || is_among("rustup volta-shim mise snap", &target)
        || found.parent().is_some_and(|it| it.ends_with("shims")))
        && is_offered()
}

fn ask_shim(shim: &Path) -> Option<PathBuf> {
    let ask = |program: &Path, args: &[&str]| {
        // Away from the submission, whose files could choose another toolchain.
        let mut command = Command::new(program);
        let answer = command.args(args).current_dir("/").stdin(Stdio::null()).output().ok()?;
        let path = PathBuf::from(OsString::from_vec(answer.stdout.trim_ascii().to_vec()));
        (answer.status.success() && path.is_absolute()).then_some(path)
    };
    let name = shim.file_name()?.to_str()?;
    match kind_of(shim).as_str() {
        "python" => ask(shim, &["-E", "-c", "import sys; print(sys.executable)"]),
        "node" => ask(shim, &["-p", "process.execPath"]),
        "go" => Some(ask(shim, &["env", "GOROOT"])?.join("bin/go")),
        "rustc" | "cargo" => ask(&shim.with_file_name("rustup"), &["which", name])
            .or_else(|| Some(ask(shim, &["--print", "sysroot"])?.join("bin").join(name))),
        _ => {
            // `~/.rbenv/shims/ruby` belongs to `rbenv`, and so on.
            let home = shim.ancestors().nth(2)?;
            let manager = home.file_name()?.to_str()?.trim_start_matches('.');
            let mut places = on_path(manager).chain([home.join("bin").join(manager)]);
            places.find_map(|manager| ask(&manager, &["which", name]))
        }
    }
}

/// The interpreter of which an environment holds a copy.
fn base_python(venv: &Path) -> Option<PathBuf> {
    let settings = fs::read_to_string(venv.join("pyvenv.cfg")).ok()?;
    let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
    let home = Path::new(pairs.find(|(key, _)| key.trim() == "home")?.1.trim());
    ["python3", "python"].iter().find_map(|name| home.join(name).canonicalize().ok())
}

fn site_packages(venv: &Path) -> impl Iterator<Item = PathBuf> {
    let versions = fs::read_dir(venv.join("lib")).into_iter().flatten().flatten();
    let places = versions.filter_map(|it| it.path().join("site-packages").canonicalize().ok());
    places.filter(move |it| it.starts_with(venv))
}

/// The folder that holds an installation and nothing private, if there is one.
fn prefix_of(real: &Path) -> Option<&Path> {
    let prefix = real.parent().filter(|it| it.ends_with("bin"))?.parent()?;
    let is_installation =
        ["lib", "lib64", "libexec", "pkg"].iter().any(|it| prefix.join(it).is_dir());
    let home = env::home_dir().and_then(|it| it.canonicalize().ok());
    let private = home.iter().flat_map(|it| [it.clone(), it.join(".local")]);
    let holds_private = private.chain(env::current_dir().ok()).any(|it| it.starts_with(prefix));
    let is_a_home = prefix == Path::new("/root")
        || prefix.parent().is_some_and(|it| it == Path::new("/home") || it == Path::new("/Users"));
    (is_installation && !holds_private && !is_a_home).then_some(prefix)
}
