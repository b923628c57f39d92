//! Runs a language's build command in the sandbox, unless the cache has the outcome.

mod recipe;
mod shortcuts;

use crate::program::{
    entry::Plan,
    files::{self, File, Files, hash_parts},
    go,
    headers::HeaderSet,
    language::{Family, Language},
    runnable::Names,
    toolchain::{Memo, Tool, Tools},
};
use crate::{
    model::{Ending, Error, Excerpt, Limits, MIB, Result, Run, Stop},
    sandbox::{Folder, Sandbox, remove_tree},
    store::BuildCache,
};
use blake3::{Hash, Hasher};
use regex_lite::Regex;
use std::{
    path::{Path, PathBuf},
    sync::{Arc, LazyLock, OnceLock},
    time::Duration,
};

/// No submission can have a file there, since names that start with a dot are never staged.
pub const OUT: &str = ".out";
pub const PROGRAM: &str = ".out/program";
const DEFAULT_TIME: Duration = Duration::from_secs(30);
const MEMORY_BYTES: u64 = 2048 * MIB;
const MESSAGE_BYTES: u64 = 8 * MIB;
const KEPT_MESSAGE_BYTES: usize = 64 << 10;

/// A failure with one of these may not happen again, or not once a library is installed.
const PASSING_TROUBLE: [&str; 7] = [
    "No space left",
    "No such file",
    "not found",
    "cannot find -l",
    "Cannot allocate",
    "Killed",
    "temporarily unavailable",
];

#[derive(Debug, Default)]
pub struct Outcome {
    /// Why it did not build.
    pub failure: Option<String>,
    pub hit_time_limit: bool,
    pub messages: Vec<u8>,
    pub products: Files,
    /// `None` when it came from the cache.
    pub wall: Option<Duration>,
    hit_a_limit: bool,
}

impl Outcome {
    fn pack(&self) -> Vec<u8> {
        let mut packed = Vec::new();
        files::pack(&mut packed, self.failure.as_deref().unwrap_or_default().as_bytes());
        files::pack(&mut packed, &self.messages);
        self.products.pack_into(&mut packed);
        packed
    }

    fn unpack(mut packed: &[u8]) -> Option<Self> {
        let failure = String::from_utf8(files::unpack(&mut packed)?.to_vec()).ok()?;
        Some(Self {
            failure: Some(failure).filter(|it| !it.is_empty()),
            messages: files::unpack(&mut packed)?.to_vec(),
            products: Files::unpack(packed)?,
            ..Self::default()
        })
    }

    fn count(&self, phrase: &str) -> usize {
        memchr::memmem::find_iter(&self.messages, phrase).count()
    }
}

/// One build.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub plan: &'a Plan<'a>,
    pub sanitized: bool,
}

pub struct Compiler<'a> {
    sandbox: &'a Sandbox,
    pub tools: Tools<'a>,
    cache: BuildCache,
    pub limits: Limits,
    /// The headers worth precompiling, once the class is known.
    pub header_sets: OnceLock<Vec<HeaderSet>>,
    precompiled: Memo<Option<PathBuf>>,
    go_seed: OnceLock<Result<Arc<go::Seed>>>,
    trials: Memo<Result<()>>,
}

impl<'a> Compiler<'a> {
    pub fn new(sandbox: &'a Sandbox, time_limit: Option<Duration>) -> Self {
        let cpu = time_limit.unwrap_or(DEFAULT_TIME);
        Self {
            sandbox,
            tools: Tools::new(sandbox),
            cache: BuildCache::open(),
            limits: Limits { cpu, memory_bytes: MEMORY_BYTES, output_bytes: MESSAGE_BYTES },
            header_sets: OnceLock::new(),
            precompiled: Memo::default(),
            go_seed: OnceLock::new(),
            trials: Memo::default(),
        }
    }

    pub fn tool(&self, name: &str, language: &Language) -> Result<Tool> {
        let tool = match name {
            "java" => self.tools.find_beside(name, "javac"),
            _ => self.tools.find(name),
        };
        tool.ok_or_else(|| {
            let stock = Language::stock(language.declared);
            let is_stock = [stock.build.first(), stock.run.first()].contains(&Some(&name.into()));
            let what = if is_stock { language.declared.install } else { "it" };
            let language = &language.name;
            Error::Fault(format!(
                "{language} programs need `{name}`, which is not on the PATH; install {what}"
            ))
        })
    }

    /// The tool that the build command starts, then those that it may start in turn.
    fn build_tools(&self, language: &Language) -> Result<Vec<Tool>> {
        let first = language.build.first().filter(|it| !it.starts_with("./"));
        let mut tools = Vec::from_iter(first.map(|it| self.tool(it, language)).transpose()?);
        if language.family() == Family::Make {
            tools.extend(["gcc", "g++"].iter().filter_map(|name| self.tools.find(name)));
        }
        Ok(tools)
    }

    pub fn key(&self, Job { plan, sanitized }: Job) -> Result<Hash> {
        let language = plan.language;
        let mut hasher = Hasher::new();
        let sanitize = if sanitized { language.declared.sanitize } else { "" };
        hash_parts(&mut hasher, [env!("CARGO_PKG_VERSION"), &language.name, sanitize, &plan.entry]);
        for list in [&language.build, &language.flags, &plan.sources] {
            hash_parts(&mut hasher, list);
        }
        hash_parts(&mut hasher, language.standards);
        hash_parts(&mut hasher, language.declared.env.iter().flat_map(|it| [it.0, it.1]));
        hash_parts(&mut hasher, plan.renamed.iter().flat_map(|it| [it.0, it.1]));
        hash_parts(&mut hasher, self.build_tools(language)?.iter().map(|it| &it.identity));
        // A compiler that could read the answers may have built them in.
        hasher.update(&[self.sandbox.protection().answers_hidden.into()]);
        plan.files.hash_into(&mut hasher);
        Ok(hasher.finalize())
    }

    pub fn cached(&self, key: &Hash) -> Option<Outcome> {
        Outcome::unpack(&self.cache.get(key)?)
    }

    pub fn compile(&self, job: Job, key: &Hash) -> Result<Outcome> {
        let language = job.plan.language;
        if language.build.is_empty() {
            return Ok(Outcome::default());
        } else if let Some(outcome) = self.cached(key) {
            return Ok(outcome);
        }
        let mut outcome = self.attempt(job, language.standards.first().copied(), self.limits)?;
        for standard in language.standards.iter().skip(1) {
            if outcome.failure.is_none() || outcome.hit_a_limit {
                break;
            }
            let newer = self.attempt(job, Some(standard), self.limits)?;
            let wall = outcome.wall.zip(newer.wall).map(|(first, second)| first + second);
            let is_closer =
                newer.count("error") < outcome.count("error") && newer.count(standard) == 0;
            if newer.failure.is_none() || newer.hit_time_limit || is_closer {
                outcome = newer;
            }
            outcome.wall = wall;
        }
        if outcome.failure.is_some() {
            self.rule_out_our_fault(language, &outcome)?;
        }
        let may_pass =
            outcome.hit_a_limit || PASSING_TROUBLE.iter().any(|it| outcome.count(it) > 0);
        if outcome.failure.is_none() || !may_pass {
            self.cache.put(key, &outcome.pack());
        }
        Ok(outcome)
    }

    /// A failed build counts against a student only if the toolchain is known to work.
    fn rule_out_our_fault(&self, language: &Language, outcome: &Outcome) -> Result<()> {
        let messages = String::from_utf8_lossy(&outcome.messages);
        for line in messages.lines() {
            let is_refusal = ["unrecognized", "Unrecognized", "invalid flag", "unknown argument"];
            let names_flag =
                |it: &String| it.starts_with('-') && line.contains(it.trim_start_matches('-'));
            let is_from_driver =
                !line.starts_with(' ') && !line.split(": ").any(|it| it.contains(':'));
            if is_from_driver
                && is_refusal.iter().any(|it| line.contains(it))
                && language.flags.iter().any(names_flag)
            {
                let name = &language.name;
                return Err(Error::Fault(format!(
                    "casemark.toml: [language.{name}] `flags`: {line}"
                )));
            }
            let missing = line.strip_prefix("make: ").and_then(|it| it.split_once(": "));
            if let Some((tool, "No such file or directory" | "Command not found")) = missing
                && files::is_among("cc c++ gcc g++ clang clang++", tool)
            {
                return Err(Error::Fault(format!("the Makefile needs `{tool}`; install it")));
            }
        }
        let Some((name, text)) = language.declared.trial.filter(|_| language.stock_build) else {
            return Ok(());
        };
        self.trials.get(&language.name, || {
            let stock = Language::stock(language.declared);
            let job = Job { plan: &own_plan(&stock, name, text), sanitized: false };
            let trial = self.attempt(job, stock.standards.first().copied(), self.own_limits())?;
            trial.failure.is_none().then_some(()).ok_or_else(|| broken(language, &trial))
        })
    }

    /// For our own programs, which a strict build limit is not meant for.
    fn own_limits(&self) -> Limits {
        Limits { cpu: Duration::from_secs(300), ..self.limits }
    }

    fn attempt(&self, job: Job, standard: Option<&str>, limits: Limits) -> Result<Outcome> {
        let Job { plan, .. } = job;
        let folder = self.sandbox.scratch_dir()?;
        plan.files.write_into(&folder)?;
        Files { folders: [OUT.into()].into(), ..Files::default() }.write_into(&folder)?;
        let mut names = Names {
            folders: vec![folder.clone()],
            renamed: plan.renamed.clone(),
            ..Names::default()
        };
        let mut outcome = Outcome::default();
        let is_for_each = plan.language.build.iter().any(|word| word.contains("{source}"));
        let library = plan.library();
        let each: Vec<&String> = match is_for_each {
            true => plan.sources.iter().collect(),
            false => library.iter().map(|it| &it.root).chain([&plan.entry]).collect(),
        };
        for source in each {
            let launch = self.launch(job, standard, source, &folder)?;
            let run = self
                .sandbox
                .run(&launch.command(&[], limits, Folder::Kept(folder.clone())), &[])?;
            if run.ending == Ending::Stopped(Stop::Starved) {
                return Err(Error::Fault(
                    "the machine is too busy to build; try again later".into(),
                ));
            }
            names
                .folders
                .extend(launch.readable.into_iter().filter(|it| it.join("std.h").exists()));
            // What `make` echoes is no message, unless the build failed.
            if plan.language.family() != Family::Make || run.ending != Ending::Exited(0) {
                outcome.messages.extend(&run.stdout);
            }
            outcome.messages.extend(&run.stderr);
            *outcome.wall.get_or_insert_default() += run.wall;
            outcome.failure = failure(&run, limits);
            outcome.hit_time_limit = matches!(run.ending, Ending::Stopped(Stop::Cpu | Stop::Wall));
            outcome.hit_a_limit = !matches!(run.ending, Ending::Exited(_));
            if outcome.failure.is_some() {
                break;
            }
        }
        outcome.messages = without_our_traces(
            &Excerpt::head(&names.tidy(&outcome.messages), KEPT_MESSAGE_BYTES).text.0,
        );
        if outcome.failure.is_none() {
            match Files::left_in(&folder, |name| is_product(plan, name)) {
                Ok(Some(products)) => outcome.products = products,
                Ok(None) => {
                    outcome.failure = Some("the build left too many or too large files".into())
                }
                Err(cause) => {
                    outcome.failure =
                        Some(format!("the built files cannot be read: {}", cause.kind()))
                }
            }
        } else if outcome.count("No space left") > 0 && is_nearly_full(&folder) {
            return Err(Error::unwritable(&folder, "the disk is full"));
        }
        // What stays goes with the rest of the scratch space.
        remove_tree(&folder).ok();
        Ok(outcome)
    }
}

/// No student's plan looks like this, since no staged name starts with a dot.
fn own_plan<'a>(language: &'a Language, name: &str, text: &str) -> Plan<'a> {
    let mut files = Files::single(name, File::text(text));
    if text == go::SEED_PROGRAM {
        files.folders.insert(go::CACHE_FOLDER.into());
    }
    let (entry, sources) = (name.to_owned(), vec![name.to_owned()]);
    Plan { language, files, entry, sources, class: String::new(), renamed: [].into() }
}

fn is_go_seed(plan: &Plan) -> bool {
    plan.files.folders.contains(go::CACHE_FOLDER)
}

fn is_product(plan: &Plan, name: &str) -> bool {
    if is_go_seed(plan) {
        go::Seed::wants(name)
    } else if plan.language.stock_build && plan.language.family() != Family::Make {
        name.starts_with(".out/")
    } else {
        !plan.files.has(name) && !name.ends_with(".o") && !name.starts_with(go::CACHE_FOLDER)
    }
}

fn broken(language: &Language, trial: &Outcome) -> Error {
    Error::Fault(format!(
        "the {} toolchain cannot build even an empty program; install {}. It said: {}",
        language.name,
        language.declared.install,
        match String::from_utf8_lossy(&Excerpt::head(&trial.messages, 600).text.0).trim() {
            "" => trial.failure.as_deref().unwrap_or_default(),
            said => said,
        }
    ))
}

/// The compiler's temporary files, and its remark on our flags, mean nothing to a student.
fn without_our_traces(messages: &[u8]) -> Vec<u8> {
    static TRACE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"/\S*/cc\w{6}\.o: ?|cc1: warning: .*-std=.* but not for C\n").ok()
    });
    match (std::str::from_utf8(messages), &*TRACE) {
        (Ok(text), Some(trace)) => trace.replace_all(text, "").into_owned().into(),
        _ => messages.to_vec(),
    }
}

fn is_nearly_full(folder: &Path) -> bool {
    let is_low = |it: rustix::fs::StatVfs| it.f_bavail.saturating_mul(it.f_frsize) < 512 * MIB;
    rustix::fs::statvfs(folder).is_ok_and(is_low)
}

fn failure(run: &Run, limits: Limits) -> Option<String> {
    let said = |phrase: &str| memchr::memmem::find(&run.stderr, phrase.as_bytes()).is_some();
    let limit = match run.ending {
        Ending::Exited(0) => return None,
        Ending::Exited(_) if said("File size limit exceeded") => "on the size of its files".into(),
        Ending::Exited(_) if said("reference to 'main'") || said("reference to `main'") => {
            return Some("it has no `main` function".into());
        }
        Ending::Exited(_) | Ending::Stopped(Stop::Cancelled) => {
            return Some("it does not compile".into());
        }
        Ending::Signalled(libc::SIGXFSZ) | Ending::Stopped(Stop::Disk) => {
            "on the size of its files".into()
        }
        Ending::Signalled(signal) => {
            return Some(format!("the compiler crashed (signal {signal})"));
        }
        Ending::Stopped(Stop::Cpu) => format!("of {} s of CPU time", limits.cpu.as_secs_f64()),
        Ending::Stopped(Stop::Wall | Stop::Starved) => {
            format!("of {} s of waiting", limits.wall().as_secs_f64())
        }
        Ending::Stopped(Stop::Memory) => format!("of {} MiB of memory", limits.memory_bytes / MIB),
        Ending::Stopped(Stop::Stdout | Stop::Stderr) => {
            format!("of {} MiB of messages", limits.output_bytes / MIB)
        }
        Ending::Stopped(Stop::Processes) => "on processes".into(),
    };
    Some(format!("the build hit its limit {limit}"))
}

/// In one pass, so that a file named like a placeholder stays as it is.
pub fn substitute(word: &str, values: &[(&str, String)]) -> String {
    let mut result = String::new();
    let mut rest = word;
    while let Some(first) = rest.chars().next() {
        let found = values.iter().find(|(name, _)| rest.starts_with(name));
        let (taken, after) = rest.split_at(found.map_or(first.len_utf8(), |it| it.0.len()));
        result.push_str(found.map_or(taken, |it| &it.1));
        rest = after;
    }
    result
}
