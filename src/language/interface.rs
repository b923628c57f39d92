//! The one trait through which the rest of casemark meets a language.

use super::{
    code::{Code, SourceChoice},
    crash::{Crash, Suspicion},
    diagnostics,
    facts::Facts,
    outline::Outline,
    source_names::SourceNames,
    step::{BuildRequest, Commands, CourseBuilds, SharedStep, Step, WantedHelper},
};
use crate::files::{Files, is_among, stem};
use crate::model::{Diagnostic, Guess, Location};
use std::{
    collections::BTreeSet,
    ffi::OsString,
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

/// Only `facts` and `outline` are required. The other methods stand in the order in which a
/// submission meets them, and their defaults suit a language with one compiler command.
pub trait Language: Sync {
    fn facts(&self) -> &Facts;

    // Reading source.

    fn outline(&self, name: &str, text: &str) -> Arc<Outline>;

    /// The files that an import in the file `importer` may stand for; most will not exist.
    fn files_for_import(&self, _importer: &str, import: &str) -> Vec<String> {
        vec![import.to_owned()]
    }

    /// Whether this is a file of its standard library, and so not the student's to write.
    fn is_standard_module(&self, _file: &str) -> bool {
        false
    }

    // Resolving a submission.

    /// Whether a file is in this language, although its extension belongs to another.
    fn claims(&self, _files: &Files, _name: &str) -> bool {
        false
    }

    /// The file, such as a Makefile, whose folder is the top of the project. `governed` are the
    /// sources in the languages that it [governs](Facts::governs), and `drivers` are the
    /// assignment's programs in those.
    fn project_file(&self, _: &Files, _governed: &[String], _drivers: &[String]) -> Option<String> {
        None
    }

    /// The folder that the files must be moved into for their imports to work.
    fn missing_top_folder(&self, _files: &Files) -> Option<String> {
        None
    }

    /// The files beside the code that its build reads or remakes, by their names.
    fn build_needs(&self, _files: &Files) -> BuildNeeds {
        BuildNeeds::default()
    }

    fn is_called_main(&self, name: &str) -> bool {
        let stem = stem(name).to_lowercase();
        stem == "main" || is_among(self.facts().main_names, &stem)
    }

    /// Those of the `sources` that could start a program.
    fn starts(&self, files: &Files, sources: &[String]) -> Vec<String> {
        sources.iter().filter(|it| self.outline(it, &files.text(it)).starts).cloned().collect()
    }

    /// Whether a file that others import may be the entry point all the same.
    fn starts_though_imported(&self, _: &Files, name: &str, _sources: &[String]) -> bool {
        self.is_called_main(name)
    }

    /// The files to give to the build command.
    fn sources(&self, choice: &SourceChoice) -> Vec<String> {
        choice.reachable.to_vec()
    }

    /// The sources that would be built with `entry`, though its program surely uses none of them.
    fn unlinked(&self, _: &Files, _entry: &str) -> Vec<String> {
        Vec::new()
    }

    /// Whether a file that is not UTF-8 says what it is in, so that it must stay as it is.
    fn declares_encoding(&self, _text: &str) -> bool {
        false
    }

    /// Mends what the toolchain would refuse for no fault in the program, such as a file's name.
    /// An error lists entry points of which none stands out.
    fn adapt(&self, _code: &mut Code) -> Result<(), Vec<String>> {
        Ok(())
    }

    // Building.

    /// Looks over a class, and gives each program the work that it can share with others.
    fn shared_steps(&self, _: &Commands, class: &[&Code]) -> Vec<Option<Arc<SharedStep>>> {
        vec![None; class.len()]
    }

    /// Whether the stock build of this program can be part of a [`Language::batch`].
    fn can_join_batch(&self, _: &Code) -> bool {
        false
    }

    /// One step that does the stock builds of a class, each in a folder named for its index `N`. It
    /// leaves `N.done` where the outcome is a success without messages, just as a build alone has.
    fn batch(&self, _: &Commands, _class: &[&Code]) -> Option<Step> {
        None
    }

    /// The programs that this submission's own build file would start.
    fn wanted_helpers(&self, _code: &Code) -> Vec<WantedHelper> {
        Vec::new()
    }

    /// For a language whose usual flags could change what the assignment's flags accept.
    fn course_builds(&self, _commands: &Commands) -> Option<CourseBuilds> {
        None
    }

    /// The whole build. Its outcome is the one that counts.
    fn build(&self, request: &BuildRequest) -> Step {
        request.step(&request.arguments())
    }

    /// A quicker way to the same program, such as smaller steps that other builds can reuse.
    fn shortcut(&self, _request: &BuildRequest) -> Option<Step> {
        None
    }

    /// The code to try next, if a failed build's messages show that another version of the
    /// toolchain would accept it. Each change is among its guesses.
    fn mended(&self, _request: &BuildRequest, _messages: &str) -> Option<Code> {
        None
    }

    /// What the products of a build show that it left out.
    fn build_guess(&self, _code: &Code, _products: &Files) -> Option<Guess> {
        None
    }

    /// Takes out of a build's messages what only our way of building put there.
    fn tidy_messages(&self, messages: Vec<u8>) -> Vec<u8> {
        messages
    }

    fn diagnostics(&self, messages: &str, names: &SourceNames) -> Vec<Diagnostic> {
        diagnostics::in_usual_form(messages, names)
    }

    /// What the machine lacks, if a failed build's messages say so.
    fn missing_tool(&self, _: &Commands, _messages: &str) -> Option<String> {
        None
    }

    /// Whether a failed build's messages say that there is no `main`.
    fn reports_no_main(&self, _messages: &str) -> bool {
        false
    }

    /// Whether a failed build's messages suggest that it needs this file, which was left out.
    fn seems_to_need(&self, _messages: &str, _name: &str, _text: &str) -> bool {
        false
    }

    /// The name of the related language that a file says it is in, if that is not this one.
    fn other_dialect(&self, _text: &str) -> Option<&'static str> {
        None
    }

    /// Why a program that did build has nothing to start.
    fn nothing_to_start(&self, _code: &Code) -> Option<&'static str> {
        None
    }

    // Running.

    fn run_needs(&self, _code: &Code) -> RunNeeds {
        RunNeeds::default()
    }

    /// Changes a command, before its arguments are added, so that it loads no code from its working
    /// folder. A judge's working folder may hold a student's files.
    fn distrust_working_folder(&self, _argv: &mut Vec<OsString>) {}

    /// Where among the build's products the program also looks for this data file.
    fn resource_place(&self, _name: &str) -> Option<String> {
        None
    }

    // Typed commands.

    /// Whether a command of this language's program builds, so that every case would pay for that.
    fn command_builds(&self, _args: &[String]) -> bool {
        false
    }

    /// The arguments to put before the typed ones. May also take some of our `flags` out.
    fn complete_command(&self, _args: &[String], _flags: &mut Vec<String>) -> Vec<String> {
        Vec::new()
    }

    /// What a word of its runtime's command is, up to the one that names the program.
    fn argument(&self, _previous: &str, word: &str) -> Argument {
        if word.starts_with('-') { Argument::Option } else { Argument::Script }
    }

    // Finding the toolchain.

    /// The real program behind a version manager's `shim`. `ask` runs a command for a path.
    fn behind_shim(&self, _shim: &Path, _ask: Ask) -> Option<PathBuf> {
        None
    }

    /// The environment of installed packages that a program at this path belongs to.
    fn environment(&self, _program: &Path) -> Option<Environment> {
        None
    }

    // Explaining a failure.

    fn read_crash(&self, _stderr: &str, _names: &SourceNames) -> Option<Crash> {
        None
    }

    /// The crash for an exception that a test framework has caught.
    fn crash_at(&self, location: Option<Location>, message: &str) -> Crash {
        Crash::traced(location, message, &[])
    }

    /// Whether this line of standard error is its runtime giving up for want of memory.
    fn is_out_of_memory(&self, _line: &str) -> bool {
        false
    }

    /// Whether a thread died, which leaves the exit code 0.
    fn lost_a_thread(&self, _stderr: &str) -> bool {
        false
    }

    /// The warning that most likely explains a failure.
    fn suspicion(&self, _diagnostics: &[Diagnostic]) -> Option<Suspicion> {
        None
    }
}

impl fmt::Debug for dyn Language {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.facts().name)
    }
}

pub type Ask<'a> = &'a dyn Fn(&Path, &[&str]) -> Option<PathBuf>;

#[derive(Default)]
pub struct BuildNeeds {
    /// Whether it reads a file, even if the code does not name it.
    pub reads: Option<fn(&str) -> bool>,
    /// Files that it makes. A stale copy would make it think that all is done.
    pub remakes: BTreeSet<String>,
    /// It may write into folders that were handed in empty.
    pub empty_folders: bool,
}

#[derive(Default)]
pub struct RunNeeds {
    /// The words that start it, in the place of the entry point's path.
    pub entry_words: Option<Vec<String>>,
    /// Its runtime must look for modules from the top of the project.
    pub modules_from_root: bool,
    /// It looks for its own code in the working folder.
    pub code_in_working_folder: bool,
    /// Files to add to the [`Argument::CodePath`] of its command.
    pub libraries: Vec<String>,
    /// `None` where a warm start could differ from a cold one.
    pub warm_start: Option<WarmStart>,
}

/// A quicker way to start a program's own command.
#[derive(Debug, Clone)]
pub enum WarmStart {
    /// The command becomes a fork server.
    Forked {
        /// The name and text of a module to put first on the runtime's module path.
        module: (&'static str, &'static str),
        env: Vec<(&'static str, String)>,
    },
    /// It tunes the runtime for a short run.
    Flag(&'static str),
}

pub enum Argument {
    /// An option or its value. A file that it names comes along.
    Option,
    /// A list of folders and files with `:` between. Of a folder, the files with these extensions come.
    CodePath(&'static str),
    /// The program's file, which must exist.
    Script,
    /// The program's name, or else a file that holds it.
    Name,
    /// The program's text or module, with the files that it may load from the current folder.
    Inline(Vec<String>),
}

/// Packages that were installed apart from the toolchain, as in a Python virtual environment.
#[derive(Debug, Clone)]
pub struct Environment {
    /// The program of the toolchain itself.
    pub program: PathBuf,
    pub packages: Vec<PathBuf>,
    /// The variable that tells the runtime of them.
    pub variable: &'static str,
}
