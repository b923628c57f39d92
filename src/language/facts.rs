//! What can be said of a language as plain data. A list of words is one string, with blanks.

use super::{
    edits::EditTable,
    habits::{Habits, NoHabits},
};

pub struct Facts {
    /// As `casemark.toml` and the results spell it.
    pub name: &'static str,
    pub aliases: &'static str,
    /// Other codes under which an ICPC package may allow it.
    pub icpc_codes: &'static str,

    // Its files.
    pub extensions: &'static str,
    pub header_extensions: &'static str,
    /// CPU time in which its runtime surely starts, where that is long.
    pub start_time: std::time::Duration,
    /// For colouring them.
    pub grammar: Option<fn() -> tree_sitter::Language>,
    /// For `repair` and `audit --mutants`.
    pub edits: Option<&'static EditTable>,
    /// Files that tell the toolchain how to treat the source. `*.x` stands for an extension.
    pub project_files: &'static str,
    /// Names beside `main` that mark a file as the entry point, without their extension.
    pub main_names: &'static str,
    /// Extensions of what a build leaves behind.
    pub product_extensions: &'static str,
    /// What its tools leave about and nobody needs; `*` stands for any start or end. These are
    /// dropped before a submission's digest is taken, so a new one changes stored digests.
    pub litter: &'static str,
    /// A file of one of these names marks its folder as a tool's own.
    pub generated_folder_marks: &'static str,

    // How its files make a program.
    /// The language whose files it can build beside its own, as C++ does with C.
    pub also_builds: &'static str,
    /// For a build tool, the languages that it builds in their own compilers' place.
    pub governs: &'static str,
    /// An import is also sought from the top of the project, not only beside the importing file.
    pub imports_from_root: bool,
    /// An import pastes a file's text in, so an imported file is never a program of its own.
    pub includes_text: bool,
    /// The toolchain builds only the sources that it is given, and finds no others by itself.
    pub builds_only_listed: bool,
    /// The toolchain refuses anything but UTF-8, even in a comment.
    pub needs_utf8: bool,

    // Its commands. docs/languages.md lists the placeholders.
    pub build: &'static str,
    /// The build only looks for syntax errors.
    pub is_interpreted: bool,
    /// Values for `{standard}`, tried in turn until one builds.
    pub standards: &'static [&'static str],
    /// The start of a flag with which an assignment chooses the standard itself.
    pub standard_flag: Option<&'static str>,
    /// Added to the flags of a sanitized build; empty where there is none.
    pub sanitize: &'static str,
    /// Flags that each give another first value to the variables that the program leaves unset.
    pub fillings: &'static [&'static str],
    pub run: &'static str,
    /// For the build and the run.
    pub env: &'static [(&'static str, &'static str)],
    pub runtime: Option<Runtime>,

    // Its toolchain.
    /// Its installed programs, without a version: `python` also stands for `python3.12`.
    pub programs: &'static str,
    /// A program, and another that does as well where the first is absent.
    pub stand_ins: &'static [(&'static str, &'static str)],
    /// Programs that the build command may start in turn.
    pub helper_programs: &'static str,
    /// What it builds loads libraries from the compiler's installation, such as C++'s own.
    pub runs_with_compilers_libraries: bool,
    pub version_argument: &'static str,
    /// What to install, in words, and its package on Debian and Ubuntu.
    pub install: Option<(&'static str, &'static str)>,
    /// The name and text of a file that builds wherever the toolchain works.
    pub trial: Option<(&'static str, &'static str)>,

    // Its messages.
    /// A pattern for what its runtime prints when a program fails without a trace.
    pub untraced_failure: Option<&'static str>,
    /// A pattern for the message that an import was not found; a group of it holds the name.
    pub missing_import: Option<&'static str>,
    /// Libraries that courses often use, and that no student writes.
    pub libraries: &'static str,
    /// Parts of the compiler's errors that nothing in another file can cause.
    pub syntax_errors: &'static [&'static str],
    /// How a program comes to exit with 0, where beginners miss that.
    pub exit_code_advice: Option<&'static str>,
    pub habits: &'static dyn Habits,
}

/// An installed program that runs the student's, as `python3` and `java` do.
#[derive(Clone, Copy)]
pub struct Runtime {
    /// A placeholder for `run`, and the flags that it stands for. A typed command gets them too.
    pub flags: Option<(&'static str, &'static str)>,
    /// The variable that passes those flags on, where a shell script starts the runtime.
    pub flags_variable: Option<&'static str>,
    /// The variable that lists the folders in which it looks for modules.
    pub module_path_variable: Option<&'static str>,
    /// The name and text of a module that it loads from that path, and needs on a terminal.
    pub terminal_module: Option<(&'static str, &'static str)>,
    /// The extension of the compiled files that it runs.
    pub bytecode_extension: Option<&'static str>,
    pub bundle: Option<Bundle>,
    /// The extensions that a command line may leave off a program's name.
    pub implied_extensions: &'static str,
}

/// A zip of compiled code, such as a jar: a library, or a whole program.
#[derive(Clone, Copy)]
pub struct Bundle {
    pub extension: &'static str,
    /// The command that starts one.
    pub starter: &'static str,
    /// The file inside that says where a program starts, and the key of that line.
    pub manifest: &'static str,
    pub entry_key: &'static str,
}

impl Runtime {
    pub const PLAIN: Self = Self {
        flags: None,
        flags_variable: None,
        module_path_variable: None,
        terminal_module: None,
        bytecode_extension: None,
        bundle: None,
        implied_extensions: "",
    };
}

impl Facts {
    /// A language states only what differs from these.
    pub const NONE: Self = Self {
        name: "",
        aliases: "",
        icpc_codes: "",
        extensions: "",
        header_extensions: "",
        grammar: None,
        edits: None,
        start_time: std::time::Duration::ZERO,
        project_files: "",
        main_names: "",
        product_extensions: "",
        litter: "",
        generated_folder_marks: "",
        also_builds: "",
        governs: "",
        imports_from_root: false,
        includes_text: false,
        builds_only_listed: false,
        needs_utf8: false,
        build: "",
        is_interpreted: false,
        standards: &[],
        standard_flag: None,
        sanitize: "",
        fillings: &[],
        run: "{program}",
        env: &[],
        runtime: None,
        programs: "",
        stand_ins: &[],
        helper_programs: "",
        runs_with_compilers_libraries: false,
        version_argument: "--version",
        install: None,
        trial: None,
        untraced_failure: None,
        missing_import: None,
        libraries: "",
        syntax_errors: &[],
        exit_code_advice: None,
        habits: &NoHabits,
    };

    /// Follows "install".
    pub fn what_to_install(&self) -> String {
        match self.install {
            Some((what, package)) => format!("{what} (Debian and Ubuntu: apt install {package})"),
            None => "it".into(),
        }
    }

    /// The placeholder for its runtime's usual flags, and those flags.
    pub fn runtime_flags(&self) -> Option<(&'static str, &'static str)> {
        self.runtime?.flags
    }
}
