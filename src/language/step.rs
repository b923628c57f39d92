//! The steps of a build, as a language asks for them. `build` runs and caches them.

use super::{code::Code, facts::Facts};
use crate::files::Files;
use std::{path::Path, sync::Arc};

/// No submission can have a file there, since names that start with a dot are never staged.
pub const OUT: &str = ".out";
pub const PROGRAM: &str = ".out/program";
/// See [`super::Language::batch`].
pub const DONE: &str = ".done";
/// In a step's words and variables, stands for the folder that it runs in. No name can hold it.
pub const FOLDER: &str = "\0folder";

/// Commands that run in one folder, and all that they can read. So a hash of a step names its outcome.
#[derive(Debug, Clone)]
pub struct Step {
    pub files: Files,
    /// Run in turn, until one fails.
    pub commands: Vec<Vec<String>>,
    /// Beside the language's own.
    pub env: Vec<(&'static str, String)>,
    /// Which of the files that it makes are kept.
    pub is_product: fn(&str) -> bool,
    /// What it prints on standard output is only an echo of its work, unless it fails.
    pub echoes: bool,
    /// Usually only their start is kept.
    pub keeps_all_messages: bool,
    /// Its commands start a program that is installed beside the compiler.
    pub starts_sibling: bool,
    /// Earlier steps, each cached by itself, with the name that its [`PROGRAM`] has in this one.
    pub needs: Vec<(String, Step)>,
    pub shared: Option<Arc<SharedStep>>,
}

/// Work that is done once for many builds. Each gets links to its products, and cannot change them.
#[derive(Debug)]
pub struct SharedStep {
    pub step: Step,
    /// If not, it only saves time, and builds go on without it if it fails.
    pub is_required: bool,
    /// The one large file that it makes, where that is worth its room in the build cache.
    pub kept_file: Option<String>,
    /// Roughly how long it takes, to compare with others of its language.
    pub cost: u32,
}

/// A language's commands, after the assignment's changes.
#[derive(Debug, Clone)]
pub struct Commands {
    pub build: Vec<String>,
    /// False when the assignment gave its own build command, which we must not add to.
    pub is_stock_build: bool,
    pub standards: &'static [&'static str],
    pub flags: Vec<String>,
    pub run: Vec<String>,
    /// The programs that one submission's build starts, as this machine has them.
    pub helpers: Vec<Helper>,
}

/// A program that a submission's build file names, such as a Makefile's compiler.
pub struct WantedHelper {
    pub named: String,
    /// The paths and names that stand for that very program.
    pub same: Vec<String>,
    /// Others that can do its work, the closest first.
    pub stand_ins: &'static [&'static str],
}

#[derive(Debug, Clone)]
pub struct Helper {
    pub named: String,
    /// The path or name that is installed.
    pub found: String,
    pub is_stand_in: bool,
}

/// The two builds of a course whose flags say what compiles.
pub struct CourseBuilds {
    /// With none of our flags. It alone accepts or rejects a program.
    pub ruling: Commands,
    /// Adds our optimisation and warnings, and makes no warning an error.
    pub tuned: Commands,
}

impl Commands {
    pub fn stock(facts: &Facts) -> Self {
        Self {
            build: words(facts.build),
            is_stock_build: true,
            standards: facts.standards,
            flags: Vec::new(),
            run: words(facts.run),
            helpers: Vec::new(),
        }
    }
}

/// One attempt to build a program.
#[derive(Clone, Copy)]
pub struct BuildRequest<'a> {
    pub code: &'a Code,
    pub commands: &'a Commands,
    pub standard: Option<&'a str>,
    /// The flags for sanitizers; empty in an ordinary build.
    pub sanitize: &'a str,
    /// What [`super::Language::shared_steps`] chose for this program.
    pub shared: Option<&'a Arc<SharedStep>>,
    /// Where the program that the build command starts is installed.
    pub compiler: Option<&'a Path>,
}

/// What the placeholders of a build command stand for.
#[derive(Clone, Default)]
pub struct Arguments {
    pub source: String,
    pub sources: Vec<String>,
    pub includes: Vec<String>,
    pub flags: Vec<String>,
}

impl Step {
    /// One whose products are in [`OUT`].
    pub fn new(files: Files, commands: Vec<Vec<String>>) -> Self {
        let is_product = |name: &str| name.starts_with(".out/");
        let (env, needs) = Default::default();
        Self {
            files,
            commands,
            env,
            is_product,
            echoes: false,
            keeps_all_messages: false,
            starts_sibling: false,
            needs,
            shared: None,
        }
    }
}

/// A build command of someone else's may leave its program anywhere.
pub fn is_no_object(name: &str) -> bool {
    !name.ends_with(".o")
}

impl<'a> BuildRequest<'a> {
    /// An ordinary build, in the language's usual standard.
    pub fn new(code: &'a Code, commands: &'a Commands) -> Self {
        let standard = commands.standards.first().copied();
        Self { code, commands, standard, sanitize: "", shared: None, compiler: None }
    }

    pub fn arguments(&self) -> Arguments {
        Arguments {
            source: self.code.entry.clone(),
            sources: self.code.sources.iter().map(|it| as_argument(it)).collect(),
            includes: Vec::new(),
            flags: [self.code.flags.clone(), self.commands.flags.clone(), words(self.sanitize)]
                .concat(),
        }
    }

    /// The build command on all of the program's files.
    pub fn step(&self, arguments: &Arguments) -> Step {
        let build = &self.commands.build;
        let for_source = |source: &String| {
            self.spell(build, &Arguments { source: source.clone(), ..arguments.clone() })
        };
        let commands = match build.iter().any(|word| word.contains("{source}")) {
            true => self.code.sources.iter().map(for_source).collect(),
            false => vec![self.spell(build, arguments)],
        };
        let step = Step::new(self.code.files.clone(), commands);
        if self.commands.is_stock_build { step } else { Step { is_product: is_no_object, ..step } }
    }

    pub fn spell(&self, template: &[String], arguments: &Arguments) -> Vec<String> {
        let spell = |word: &String| match word.as_str() {
            "{sources}" => arguments.sources.clone(),
            "{flags}" => arguments.flags.clone(),
            "{standard}" => self.standard.map(str::to_owned).into_iter().collect(),
            "{includes}" => arguments.includes.clone(),
            word => vec![self.fill(word, arguments)],
        };
        template.iter().flat_map(spell).collect()
    }

    /// Placeholders inside a longer word. A word with blanks is a shell's script, so names are quoted.
    fn fill(&self, word: &str, arguments: &Arguments) -> String {
        let name = |name: &str| match shlex::try_quote(&as_argument(name)) {
            Ok(quoted) if word.contains(' ') => quoted.into_owned(),
            _ => as_argument(name),
        };
        let sources: Vec<_> = self.code.sources.iter().map(|it| name(it)).collect();
        substitute(
            word,
            &[
                ("{program}", PROGRAM.into()),
                ("{out}", OUT.into()),
                ("{folder}", ".".into()),
                ("{flags}", arguments.flags.join(" ")),
                ("{class}", name(&self.code.class)),
                ("{entry}", name(&self.code.entry)),
                ("{source}", name(&arguments.source)),
                ("{sources}", sources.join(" ")),
            ],
        )
    }
}

/// So that no compiler takes a file's name for an option or a list of options.
pub fn as_argument(name: &str) -> String {
    if name.starts_with(['-', '@', '+']) { format!("./{name}") } else { name.to_owned() }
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

pub fn words(line: &str) -> Vec<String> {
    shlex::split(line).unwrap_or_default()
}

/// The files of a batch: each program's in a folder that is named for its index.
pub fn side_by_side(class: &[&Code]) -> Files {
    let mut files = Files::default();
    for (folder, code) in class.iter().enumerate() {
        let own = code.files.by_name.iter();
        files.by_name.extend(own.map(|(name, it)| (format!("{folder}/{name}"), it.clone())));
    }
    files
}
