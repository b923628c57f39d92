//! Finds compilers and interpreters, sees through their shims, and makes them reachable.

use super::memo::Memo;
use crate::files::{File, Files, is_among};
use crate::language::{
    BUILT_IN, Environment, Helper, LanguageSetup, WantedHelper, language_of_program, words,
};
use crate::model::{Error, Result};
use crate::project::MAX_EXECUTABLE_BYTES;
use crate::sandbox::Sandbox;
use crate::store::fingerprint::Fingerprint;
use std::{
    env,
    ffi::OsString,
    fs,
    os::unix::{ffi::OsStringExt, fs::MetadataExt},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::LazyLock,
};

const SYSTEM_FOLDERS: [&str; 5] = ["/usr", "/bin", "/sbin", "/lib", "/lib64"];

/// An installed program.
#[derive(Debug, Clone)]
pub struct Tool {
    /// Behind every shim.
    pub real: PathBuf,
    /// The one through which it was named.
    environment: Option<Environment>,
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
            let mut stand_ins = BUILT_IN.iter().flat_map(|language| language.facts().stand_ins);
            let stand_in = || self.find(stand_ins.find(|(absent, _)| *absent == name)?.1);
            on_path(name).find_map(|path| resolve(&path)).or_else(stand_in)
        })
    }

    /// The installed program that comes closest to the one that is wanted.
    pub fn helper(&self, WantedHelper { named, same, stand_ins }: WantedHelper) -> Option<Helper> {
        let is_installed = |name: &&str| match name.contains('/') {
            true => self.find(name).is_some(),
            false => on_path(name).any(|path| resolve(&path).is_some()),
        };
        let itself = same.iter().map(String::as_str).find(is_installed);
        let found = itself.or_else(|| stand_ins.iter().copied().find(is_installed))?;
        Some(Helper { named, found: found.into(), is_stand_in: itself.is_none() })
    }

    /// A tool that one of a language's commands starts.
    pub fn for_language(&self, name: &str, setup: &LanguageSetup) -> Result<Tool> {
        let facts = setup.language.facts();
        let [compiler, runtime] = [facts.build, facts.run].map(|it| words(it).into_iter().next());
        let is_runtime = runtime.as_deref() == Some(name);
        // A runtime comes from its compiler's installation, so that their versions agree.
        let compiler_of_runtime = compiler.as_deref().filter(|it| is_runtime && *it != name);
        let beside =
            compiler_of_runtime.and_then(|it| resolve(&self.find(it)?.real.with_file_name(name)));
        beside.or_else(|| self.find(name)).ok_or_else(|| {
            let is_stock = is_runtime || compiler.as_deref() == Some(name);
            let what = if is_stock { facts.what_to_install() } else { "it".into() };
            let language = &setup.name;
            Error::Fault(format!(
                "{language} programs need `{name}`, which is not on the PATH; install {what}"
            ))
        })
    }

    /// The tool that the build command starts, then those that it may start in turn.
    pub fn for_build(&self, setup: &LanguageSetup) -> Result<Vec<Tool>> {
        let first = setup.commands.build.first().filter(|it| !it.starts_with("./"));
        let first = first.map(|it| self.for_language(it, setup)).transpose()?;
        let helpers = setup.language.facts().helper_programs.split_whitespace();
        let helpers = setup.commands.helpers.iter().map(|it| it.found.as_str()).chain(helpers);
        Ok(first.into_iter().chain(helpers.filter_map(|name| self.find(name))).collect())
    }

    pub fn access(&self, tool: &Tool) -> Result<Access> {
        self.reached.get(&tool.identity, || {
            let mut access = self.reach(&tool.real)?;
            if let Some(Environment { packages, variable, .. }) = &tool.environment {
                for folder in packages.iter().filter(|it| !self.sandbox.hides(it)) {
                    let folder = self.sandbox.reach(folder)?;
                    access.readable.push(folder.clone());
                    access.search.push((variable, folder));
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
        let file = File::read(real, MAX_EXECUTABLE_BYTES).ok().flatten();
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

/// Whether the last part of the path is one of `names`.
pub fn is_called(path: &Path, names: &str) -> bool {
    path.file_name().is_some_and(|name| is_among(names, &name.to_string_lossy()))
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
    // A shim takes up to half a second, and listing unit tests needs the same tools as grading them.
    static BEHIND_SHIM: LazyLock<Memo<Option<PathBuf>>> = LazyLock::new(Memo::default);
    let found = match is_shim(found) {
        true => BEHIND_SHIM.get(&found.to_string_lossy(), || ask_shim(found))?,
        false => found.to_owned(),
    };
    let target = found.canonicalize().ok().filter(|it| is_runnable(it))?;
    let environment = language_of_program(&found).and_then(|it| it.environment(&found));
    let target = environment.as_ref().map_or(target, |it| it.program.clone());
    if is_called(&target, "ccache sccache distcc") {
        return None;
    }
    // Some programs, such as clang++, act by the name that they are called by.
    let called = target.with_file_name(found.file_name()?);
    let is_alias = fs::read_link(&called).is_ok_and(|link| link.is_relative())
        && called.canonicalize().is_ok_and(|it| it == target);
    let real = if is_alias { called } else { target };
    let stamp = |path: &PathBuf| {
        let facts = fs::metadata(path).map(|it| (it.len(), it.mtime(), it.mtime_nsec()));
        format!("{} {};", path.display(), facts.ok().spelled())
    };
    let identity =
        environment.iter().flat_map(|it| &it.packages).chain([&real]).map(stamp).collect();
    Some(Tool { real, environment, identity })
}

fn is_shim(found: &Path) -> bool {
    let target = found.canonicalize().unwrap_or_default();
    let inode = |path: &Path| fs::metadata(path).map(|it| it.ino()).ok();
    let is_rustup =
        inode(found).is_some() && inode(found) == inode(&found.with_file_name("rustup"));
    // Asking means running it outside the sandbox, so only what the user's PATH offers.
    let is_offered = || {
        let name = found.file_name().unwrap_or_default().to_string_lossy();
        on_path(&name).any(|it| it == found)
    };
    (is_rustup
        || is_called(&target, "rustup volta-shim mise snap")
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
    if let Some(real) = language_of_program(shim).and_then(|it| it.behind_shim(shim, &ask)) {
        return Some(real);
    }
    // `~/.rbenv/shims/ruby` belongs to `rbenv`, and so on.
    let (name, home) = (shim.file_name()?.to_str()?, shim.ancestors().nth(2)?);
    let manager = home.file_name()?.to_str()?.trim_start_matches('.');
    let mut places = on_path(manager).chain([home.join("bin").join(manager)]);
    places.find_map(|manager| ask(&manager, &["which", name]))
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
