//! Runs the steps of a build in the sandbox, unless the cache has their outcome.

use super::{
    keys::{self, Machine},
    launch::Launch,
    memo::Memo,
    outcome::{Outcome, StepFailure},
    toolchain::Tools,
};
use crate::files::{File, Files, parent};
use crate::language::{FOLDER, LanguageSetup, OUT, PROGRAM, SharedStep, SourceNames, Step};
use crate::model::{Error, Excerpt, Limits, Result};
use crate::project::MAX_EXECUTABLE_BYTES;
use crate::sandbox::{
    Attempt, Command, ENDING_SIGNALS, Folder, Sandbox, Settled, Trouble, empty_folder, remove_tree,
};
use crate::store::BuildCache;
use blake3::Hash;
use std::{
    collections::HashMap,
    io,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};
use walkdir::WalkDir;

const MAX_PRODUCTS: usize = 20_000;
const KEPT_MESSAGE_BYTES: usize = 64 << 10;
/// For our own programs, which an assignment's strict build limit is not meant for.
pub const OWN_TIME: Duration = Duration::from_secs(300);

pub struct StepRunner<'a> {
    sandbox: &'a Sandbox,
    pub tools: Tools<'a>,
    cache: BuildCache,
    /// A lock for each key, so that two workers never do the same step.
    under_way: Memo<Arc<Mutex<()>>>,
    shared: Memo<Result<Arc<SharedProducts>>>,
    /// The time of each build that a batch has just cached. Its first user counts it as new.
    built_ahead: Mutex<HashMap<Hash, Duration>>,
}

/// What a shared step made, where builds can read it.
struct SharedProducts {
    folder: PathBuf,
    names: Vec<String>,
}

impl<'a> StepRunner<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Self {
        let (tools, cache) = (Tools::new(sandbox), BuildCache::open());
        let (under_way, shared, built_ahead) = Default::default();
        Self { sandbox, tools, cache, under_way, shared, built_ahead }
    }

    pub fn machine(&self, setup: &LanguageSetup) -> Result<Machine> {
        let answers_hidden = self.sandbox.protection().answers_hidden;
        Ok(Machine { tools: self.tools.for_build(setup)?, answers_hidden })
    }

    pub fn has_cache(&self) -> bool {
        self.cache.is_usable()
    }

    pub fn is_cached(&self, key: &Hash) -> bool {
        self.cache.has(key)
    }

    /// The outcome under `key`, which is made and stored if there is none.
    pub fn cached(&self, key: &Hash, make: impl FnOnce() -> Result<Outcome>) -> Result<Outcome> {
        let lock = self.under_way.get(&key.to_hex(), Arc::default);
        let _held = lock.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(outcome) = self.cache.get(key).and_then(|it| Outcome::unpack(&it)) {
            return Ok(Outcome { wall: self.built_ahead().remove(key), ..outcome });
        }
        let outcome = make()?;
        outcome.packed().inspect(|packed| self.cache.put(key, packed));
        Ok(outcome)
    }

    pub fn cache_ahead(&self, key: &Hash, outcome: &Outcome) {
        outcome.packed().inspect(|packed| self.cache.put(key, packed));
        self.built_ahead().extend(outcome.wall.map(|wall| (*key, wall)));
    }

    fn built_ahead(&self) -> MutexGuard<'_, HashMap<Hash, Duration>> {
        self.built_ahead.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs the steps that it needs, each cached, and then the step. They share the time limit.
    pub fn run(&self, setup: &LanguageSetup, step: &Step, limits: Limits) -> Result<Outcome> {
        let (mut so_far, mut files) = (Outcome::default(), step.files.clone());
        let left =
            |so_far: &Outcome| Limits { cpu: limits.cpu.saturating_sub(so_far.cpu), ..limits };
        for (name, needed) in &step.needs {
            let key = keys::of_step(setup, needed, &self.machine(setup)?);
            let mut outcome = self.cached(&key, || self.run(setup, needed, left(&so_far)))?;
            files
                .by_name
                .extend(outcome.products.by_name.remove(PROGRAM).map(|it| (name.clone(), it)));
            so_far = after(&so_far, outcome);
            if so_far.failure.is_some() {
                return Ok(so_far);
            }
        }
        let folder = self.sandbox.scratch_dir()?;
        let mut outcome = self.run_in(&folder, setup, step, &files, left(&so_far))?;
        if outcome.failure.is_none() {
            let is_product = |name: &str| (step.is_product)(name) && !files.has(name);
            match read_products(&folder, is_product)? {
                Ok(products) => outcome.products = products,
                Err(failure) => outcome.failure = Some(failure),
            }
        }
        // What stays goes with the rest of the scratch space.
        remove_tree(&folder).ok();
        Ok(after(&so_far, outcome))
    }

    fn run_in(
        &self,
        folder: &Path,
        setup: &LanguageSetup,
        step: &Step,
        files: &Files,
        limits: Limits,
    ) -> Result<Outcome> {
        let mut launch = Launch::default();
        launch.set_env(setup.language.facts().env);
        let here = |word: &String| word.replace(FOLDER, &folder.to_string_lossy());
        step.env.iter().for_each(|(name, value)| launch.set_variable(name, here(value)));
        let tools = self.tools.for_build(setup)?;
        let paths = tools.iter().map(|tool| launch.provide(&self.tools, tool));
        let paths = paths.collect::<Result<Vec<_>>>()?;
        let shared = self.shared_products(setup, step, limits)?;
        launch.readable.extend(shared.iter().map(|products| products.folder.clone()));
        let launches =
            step.commands.iter().filter_map(|words| words.split_first()).map(|(first, rest)| {
                let mut launch = launch.clone();
                let tool = paths.first().filter(|_| !first.starts_with("./"));
                launch.push(match tool {
                    // A link such as /usr/bin/java may lead to another version than /usr/bin/javac.
                    Some(tool) if step.starts_sibling => {
                        tool.canonicalize().unwrap_or_default().with_file_name(first)
                    }
                    Some(tool) => tool.clone(),
                    None => folder.join(first),
                });
                rest.iter().for_each(|word| launch.push(here(word)));
                launch.command(&[], limits, Folder::Kept(folder.into()))
            });
        let commands: Vec<Command> = launches.collect();
        let build = |attempt: &Attempt| {
            empty_folder(folder).map_err(|cause| Error::unwritable(folder, cause))?;
            files.write_into(folder)?;
            Files { folders: [OUT.into()].into(), ..Files::default() }.write_into(folder)?;
            shared.iter().try_for_each(|products| products.link_into(folder))?;
            run_commands(attempt, &commands, step.echoes)
        };
        let Settled { value: mut outcome, is_certain } =
            self.sandbox.settle(build, |outcome| outcome.failure.is_none())?;
        outcome.is_doubtful = !is_certain;
        // Only a build tool runs commands that the student wrote, so only those can end a build so.
        if let Some(StepFailure::Signalled(signal)) = outcome.failure
            && ENDING_SIGNALS.contains(&signal)
            && setup.language.facts().governs.is_empty()
        {
            return Err(Error::Fault(Trouble::Killed(signal).to_string()));
        }
        let names = SourceNames { folders: vec![folder.into()], ..SourceNames::default() };
        outcome.messages = kept(names.tidy(&outcome.messages), step);
        Ok(outcome)
    }

    fn shared_products(
        &self,
        setup: &LanguageSetup,
        step: &Step,
        limits: Limits,
    ) -> Result<Option<Arc<SharedProducts>>> {
        let Some(shared) = &step.shared else { return Ok(None) };
        let key = keys::of_step(setup, &shared.step, &self.machine(setup)?);
        let limits = Limits { cpu: OWN_TIME, ..limits };
        match self
            .shared
            .get(&key.to_hex(), || self.share(setup, shared, &key, limits).map(Arc::new))
        {
            Err(_) if !shared.is_required => Ok(None),
            products => products.map(Some),
        }
    }

    fn share(
        &self,
        setup: &LanguageSetup,
        SharedStep { step, is_required, kept_file, .. }: &SharedStep,
        key: &Hash,
        limits: Limits,
    ) -> Result<SharedProducts> {
        let folder = self.sandbox.scratch_dir()?;
        if let Some(name) = kept_file
            && self.cache.get_file(key, &folder.join(name))
        {
            return Ok(SharedProducts { names: vec![name.clone()], folder });
        }
        let outcome = match is_required {
            true => self.cached(key, || self.run(setup, step, limits))?,
            // A precompiled header is 100 MB, so it stays where it was made, and never enters memory.
            false => self.run_in(&folder, setup, step, &step.files, limits)?,
        };
        if outcome.failure.is_some() {
            return Err(broken_toolchain(setup, &outcome, limits));
        }
        outcome.products.write_into(&folder)?;
        kept_file.iter().for_each(|name| self.cache.put_file(key, &folder.join(name)));
        let names = files_in(&folder).flatten().map(|(name, _)| name);
        Ok(SharedProducts { names: names.filter(|it| (step.is_product)(it)).collect(), folder })
    }
}

impl SharedProducts {
    fn link_into(&self, build: &Path) -> Result<()> {
        let folders = self.names.iter().map(|name| parent(name).to_owned()).collect();
        Files { folders, ..Files::default() }.write_into(build)?;
        let link = |name| symlink(self.folder.join(name), build.join(name));
        self.names.iter().try_for_each(link).map_err(|cause| Error::unwritable(build, cause))
    }
}

/// As much of a step's `messages` as is kept.
pub fn kept(messages: Vec<u8>, step: &Step) -> Vec<u8> {
    match step.keeps_all_messages {
        true => messages,
        false => Excerpt::head(&messages, KEPT_MESSAGE_BYTES).text.0,
    }
}

/// Runs them in turn, until one fails. With `echoes`, standard output only repeats the commands.
fn run_commands(attempt: &Attempt, commands: &[Command], echoes: bool) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    for command in commands {
        let run = attempt.run(command, &[])?;
        outcome.failure = StepFailure::of(&run);
        outcome.add_time_of(&Outcome { wall: Some(run.wall), cpu: run.cpu, ..Outcome::default() });
        if !echoes || outcome.failure.is_some() {
            outcome.messages.extend(&run.stdout);
        }
        outcome.messages.extend(&run.stderr);
        if outcome.failure.is_some() {
            break;
        }
    }
    Ok(outcome)
}

/// `later`, with the messages and the time of `earlier`.
fn after(earlier: &Outcome, mut later: Outcome) -> Outcome {
    later.add_time_of(earlier);
    later.messages.splice(..0, earlier.messages.iter().copied());
    later
}

/// The regular files in a folder, each with its name there.
fn files_in(folder: &Path) -> impl Iterator<Item = io::Result<(String, PathBuf)>> + use<> {
    let root = folder.to_owned();
    let is_wanted = |it: &Result<walkdir::DirEntry, walkdir::Error>| {
        it.as_ref().map_or(true, |it| it.file_type().is_file())
    };
    WalkDir::new(folder).into_iter().filter(is_wanted).map(move |entry| {
        let path = entry?.into_path();
        Ok((path.strip_prefix(&root).unwrap_or(&path).to_string_lossy().into_owned(), path))
    })
}

/// A build can close its files or bury them too deep. Any other error is the machine's.
fn read_products(
    folder: &Path,
    is_product: impl Fn(&str) -> bool,
) -> Result<Result<Files, StepFailure>> {
    use io::ErrorKind::{InvalidFilename, PermissionDenied};
    match try_reading_products(folder, is_product) {
        Err(StepFailure::UnreadableProducts(cause))
            if ![PermissionDenied, InvalidFilename].contains(&cause) =>
        {
            Err(Error::Fault(format!(
                "cannot read what was built in {}: {cause}",
                folder.display()
            )))
        }
        read => Ok(read),
    }
}

fn try_reading_products(
    folder: &Path,
    is_product: impl Fn(&str) -> bool,
) -> Result<Files, StepFailure> {
    let unreadable = |cause: io::Error| StepFailure::UnreadableProducts(cause.kind());
    let (mut products, mut room) = (Files::default(), MAX_EXECUTABLE_BYTES);
    for (count, found) in files_in(folder).enumerate() {
        let (name, path) = found.map_err(unreadable)?;
        if count > MAX_PRODUCTS {
            return Err(StepFailure::TooManyProducts);
        } else if is_product(&name) {
            let file = File::read(&path, room).map_err(unreadable)?;
            let file = file.ok_or(StepFailure::TooManyProducts)?;
            room -= file.bytes.len() as u64;
            products.by_name.insert(name, file);
        }
    }
    Ok(products)
}

/// For a program of our own that failed to build.
pub fn broken_toolchain(setup: &LanguageSetup, outcome: &Outcome, limits: Limits) -> Error {
    let said = match String::from_utf8_lossy(&Excerpt::head(&outcome.messages, 600).text.0).trim() {
        "" => outcome.failure.map(|it| it.words(limits)).unwrap_or_default(),
        said => said.to_owned(),
    };
    Error::Fault(format!(
        "the {} toolchain cannot build even an empty program; install {}. It said: {said}",
        setup.name,
        setup.language.facts().what_to_install(),
    ))
}
