//! Java: a file is named for its public class, and a class is started by its full name.

use super::{
    code::{Code, SourceChoice},
    crash::{BY_ZERO, Causes, Crash, ENDLESS, NO_FILE, NO_MEMORY, NOT_A_NUMBER},
    edits::JAVA_EDITS,
    facts::{Bundle, Facts, Runtime},
    interface::{Argument, BuildNeeds, Language, RunNeeds, WarmStart},
    java_batch,
    java_habits::JavaHabits,
    outline::{Outline, ReadFiles},
    source_names::SourceNames,
    step::{BuildRequest, Commands, OUT, Step},
    syntax::{MOST_PLACED, Syntax, Token, has_any, starts_with, words_in, words_of},
    test_files::is_test,
};
use crate::files::{Files, base_name, extension, is_among, joined, parent, stem};
use crate::model::{Guess, GuessKind, Location};
use std::{collections::BTreeMap, sync::Arc};

static FACTS: Facts = Facts {
    name: "java",
    extensions: "java",
    grammar: Some(|| tree_sitter_java::LANGUAGE.into()),
    edits: Some(&JAVA_EDITS),
    product_extensions: "class",
    litter: ".gradle",
    builds_only_listed: true,
    needs_utf8: true,
    build: "javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData -J-Xmx1g \
            -J-Xss64m -J-XX:ActiveProcessorCount=2 -encoding UTF-8 -g -proc:none \
            -d {out} {flags} {sources}",
    run: "java {java_flags} -cp {out} {class}",
    runtime: Some(Runtime {
        flags: Some(("{java_flags}", JAVA_FLAGS)),
        flags_variable: Some("JDK_JAVA_OPTIONS"),
        bytecode_extension: Some("class"),
        bundle: Some(Bundle {
            extension: "jar",
            starter: "java -jar",
            manifest: "META-INF/MANIFEST.MF",
            entry_key: "Main-Class",
        }),
        implied_extensions: "class java",
        ..Runtime::PLAIN
    }),
    programs: "java",
    start_time: std::time::Duration::from_millis(400),
    version_argument: "-version",
    install: Some(("a Java Development Kit", "default-jdk-headless")),
    trial: Some(("Main.java", "class Main { public static void main(String[] a) {} }\n")),
    untraced_failure: Some(r"^Error: Could not find or load main class.*"),
    // Without a dot it is a slip such as `system.out`.
    missing_import: Some(r"^package (\w+\.[\w.]+) does not exist"),
    libraries: "com.fasterxml com.google edu.princeton javafx junit.framework org.apache org.hamcrest \
                org.jetbrains org.json org.junit org.mockito",
    syntax_errors: &[" expected", "illegal start", "end of file while parsing", "unclosed "],
    habits: &JavaHabits,
    ..Facts::NONE
};

/// With reserved stack pages, an overflow takes several times the stack's size to report, and
/// would end as a memory limit.
const JAVA_FLAGS: &str = "-Xms{first_heap_mib}m -Xmx{heap_mib}m -Xmn{young_mib}m -Xss{stack_kib}k \
    -XX:+IgnoreUnrecognizedVMOptions -XX:StackReservedPages=0 \
    -XX:+UseSerialGC -XX:-UsePerfData -XX:ActiveProcessorCount=2 -XX:-OmitStackTraceInFastThrow \
    -Xlog:disable -Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8 -Dstderr.encoding=UTF-8 \
    -Duser.language=en -Duser.country=US -Djava.io.tmpdir=.";

/// With the usual thresholds, a seventh of a short run goes to compiling code that has only served
/// the JVM's start.
const COMPILES_LATER: &str = "-XX:CompileThresholdScaling=5";

const READERS: &[&str] = &["System . in", "IO . readln"];
/// Where IDEs and build tools put the jar that they make of the program itself, and their own.
const OUTPUT_FOLDERS: &str = "bin build dist gradle out target";
const CLASS_PATH_OPTIONS: &str = "-cp -classpath --class-path";
/// Of more classes with a `main`, none is examined for being only a helper.
const MOST_COMPARED: usize = 20;

const CAUSES: Causes = &[
    ("ArrayIndexOutOfBounds", "uses an index outside an array"),
    ("StringIndexOutOfBounds", "uses an index outside a string"),
    ("IndexOutOfBounds", "uses an index outside a list"),
    ("NullPointerException", "uses null as if it were an object"),
    ("by zero", BY_ZERO),
    ("StackOverflowError", ENDLESS),
    ("InputMismatchException", "reads input that is not of the type it expects"),
    ("NumberFormatException", NOT_A_NUMBER),
    ("NoSuchElementException", "takes an element, or reads input, when none is left"),
    ("EmptyStackException", "takes an element from an empty stack"),
    ("ConcurrentModification", "loops over a collection that changes meanwhile"),
    ("NegativeArraySize", "makes an array of negative size"),
    ("ClassCastException", "casts a value to a type that it does not have"),
    ("FileNotFoundException", NO_FILE),
    ("OutOfMemoryError", NO_MEMORY),
];

pub struct Java;

impl Java {
    pub(super) fn rename_for_classes(code: &mut Code) {
        code.rename_sources("which Java requires for its class", |name, text| {
            let unit = Unit::of(text);
            joined(parent(name), &format!("{}.java", unit.file_stem(stem(name))))
        });
    }
}

impl Language for Java {
    fn facts(&self) -> &Facts {
        &FACTS
    }

    fn outline(&self, _: &str, text: &str) -> Arc<Outline> {
        Unit::of(text).outline.clone()
    }

    fn build_needs(&self, files: &Files) -> BuildNeeds {
        let has_source = files.names().any(|it| extension(it) == "java");
        BuildNeeds { reads: has_source.then_some(is_library), ..BuildNeeds::default() }
    }

    fn starts(&self, files: &Files, sources: &[String]) -> Vec<String> {
        let starts = sources.iter().filter(|it| Unit::of(&files.text(it)).outline.starts);
        without_helpers(files, sources, starts.cloned().collect())
    }

    fn sources(&self, choice: &SourceChoice) -> Vec<String> {
        needed(choice.files, choice.entry, choice.all)
    }

    fn adapt(&self, code: &mut Code) -> Result<(), Vec<String>> {
        Self::rename_for_classes(code);
        let unit = Unit::of(&code.files.text(&code.entry));
        code.class = unit.main_class(stem(&code.entry))?;
        if !unit.is_one_class && unit.startable().len() > 1 {
            let text = format!("Of the classes with a `main`, {} was started.", code.class);
            let guess = Guess::new(GuessKind::EntryPoint, [code.students_name(&code.entry)], text);
            code.guesses.push(guess);
        }
        Ok(())
    }

    /// By a variable, so that a class path among the assignment's flags wins.
    fn build(&self, request: &BuildRequest) -> Step {
        let class_path = [vec![".".into()], libraries(request.code)].concat().join(":");
        Step { env: vec![("CLASSPATH", class_path)], ..request.step(&request.arguments()) }
    }

    fn can_join_batch(&self, code: &Code) -> bool {
        java_batch::can_join(code)
    }

    fn batch(&self, commands: &Commands, class: &[&Code]) -> Option<Step> {
        Some(java_batch::batch(&commands.build, class))
    }

    fn seems_to_need(&self, messages: &str, name: &str, _: &str) -> bool {
        extension(name) == "java" && words_in(messages).any(|word| word == stem(name))
    }

    /// Only where that is sure: `main` may also be inherited.
    fn nothing_to_start(&self, code: &Code) -> Option<&'static str> {
        let words = &Unit::of(&code.files.text(&code.entry)).outline.words;
        (!code.is_harnessed && !words.contains("main") && !words.contains("extends"))
            .then_some("no class has a `public static void main(String[] args)`")
    }

    fn run_needs(&self, code: &Code) -> RunNeeds {
        let warm_start = Some(WarmStart::Flag(COMPILES_LATER));
        RunNeeds { libraries: libraries(code), warm_start, ..RunNeeds::default() }
    }

    /// `getResource` looks for a data file at its place below the root of the sources.
    fn resource_place(&self, name: &str) -> Option<String> {
        let roots =
            ["src/main/resources/", "src/main/java/", "main/resources/", "resources/", "src/"];
        let of_tests = name.split_once("test/resources/").map(|it| it.1);
        let below = of_tests.or(roots.iter().find_map(|it| name.strip_prefix(it))).unwrap_or(name);
        Some(format!("{OUT}/{below}"))
    }

    fn complete_command(&self, args: &[String], flags: &mut Vec<String>) -> Vec<String> {
        // The JVM refuses to start if our -Xms, the first size of the heap, is above a typed -Xmx.
        if args.iter().any(|it| it.starts_with("-Xmx")) {
            flags.retain(|it| !it.starts_with("-Xms"));
        }
        let says_where = |it: &String| {
            is_among(CLASS_PATH_OPTIONS, it) || it == "-jar" || extension(it) == "java"
        };
        if args.iter().any(says_where) { Vec::new() } else { vec!["-cp".into(), ".".into()] }
    }

    fn argument(&self, previous: &str, word: &str) -> Argument {
        if is_among(CLASS_PATH_OPTIONS, previous) {
            Argument::CodePath("class jar properties")
        } else if word.starts_with('-') {
            Argument::Option
        } else {
            Argument::Name
        }
    }

    fn read_crash(&self, stderr: &str, names: &SourceNames) -> Option<Crash> {
        if stderr.starts_with("Error: Main method") {
            let cause = "has no `public static void main(String[] args)`, which this Java needs";
            return Some(Crash::new(None, cause));
        }
        let (_, trace) = stderr.split_once("Exception in thread \"")?;
        let (_, trace) = trace.rsplit_once("\nCaused by: ").or(trace.split_once("\" "))?;
        let message = trace.lines().next()?;
        let mut frames =
            trace.lines().filter(|it| it.starts_with("\tat ") && !it.contains("java.base/"));
        Some(self.crash_at(frames.find_map(|line| names.place(line)), message))
    }

    fn crash_at(&self, location: Option<Location>, message: &str) -> Crash {
        let packages = ["java.lang.", "java.util.", "java.io."];
        let message = packages.iter().find_map(|it| message.strip_prefix(it)).unwrap_or(message);
        Crash::traced(location, message, CAUSES)
    }

    fn is_out_of_memory(&self, line: &str) -> bool {
        line.contains("java.lang.OutOfMemoryError") && !line.contains("native thread")
    }

    fn lost_a_thread(&self, stderr: &str) -> bool {
        stderr.contains("Exception in thread")
    }
}

fn is_library(name: &str) -> bool {
    let is_output = parent(name).split('/').any(|it| is_among(OUTPUT_FOLDERS, it));
    // A colon would end its entry in the class path.
    extension(name) == "jar"
        && !name.contains(':')
        && (!is_output || is_among("lib libs", base_name(parent(name))))
}

/// The assignment's come first, so that they win over a student's older copy.
fn libraries(code: &Code) -> Vec<String> {
    let is_given = |name: &str| code.given.contains(name) && extension(name) == "jar";
    let jars = code.files.names().filter(|it| is_given(it) || is_library(it));
    let mut jars: Vec<_> = jars.map(str::to_owned).collect();
    jars.sort_by_key(|it| !is_given(it));
    [code.libraries.clone(), jars].concat()
}

/// A Java class that another one uses often has a `main` only to try itself out.
fn without_helpers(files: &Files, sources: &[String], starts: Vec<String>) -> Vec<String> {
    if !(2..=MOST_COMPARED).contains(&starts.len()) {
        return starts;
    }
    let reads_input = |name: &str| Unit::of(&files.text(name)).outline.reads_input;
    let mut kept = starts.clone();
    for user in starts.iter().filter(|it| !is_test(&Java, files, it)) {
        let used = needed(files, user, sources);
        let outranks = |other: &str| {
            !Java.is_called_main(other)
                && (Java.is_called_main(user) || reads_input(user) && !reads_input(other))
        };
        kept.retain(|other| !(used.contains(other) && outranks(other)));
    }
    kept
}

/// `entry` and the files whose types it names, directly or not. Unit tests and abandoned
/// drafts, which often do not compile, are thus left out.
pub(super) fn needed(files: &Files, entry: &str, sources: &[String]) -> Vec<String> {
    let mut unused: BTreeMap<_, _> =
        sources.iter().map(|name| (name.as_str(), Unit::of(&files.text(name)))).collect();
    let mut found: Vec<_> = unused.remove_entry(entry).into_iter().collect();
    // Of two copies of a class, the one beside the entry point is met first.
    let mut unused: Vec<_> = unused.into_iter().collect();
    unused.sort_by_key(|(name, it)| {
        (parent(name) != parent(entry), it.top_types.iter().all(|own| own != stem(name)))
    });
    let mut next = 0;
    while next < found.len() {
        for (name, other) in std::mem::take(&mut unused) {
            let is_known = |own: &String| {
                found
                    .iter()
                    .any(|(_, it)| it.package == other.package && it.top_types.contains(own))
            };
            if other
                .top_types
                .iter()
                .any(|it| found[next].1.outline.words.contains(it) && !is_known(it))
            {
                found.push((name, other));
            } else {
                unused.push((name, other));
            }
        }
        next += 1;
    }
    found.into_iter().map(|(name, _)| name.to_owned()).collect()
}

/// One file, as it was read.
#[derive(Default)]
pub(super) struct Unit {
    pub outline: Arc<Outline>,
    pub package: String,
    public_type: Option<String>,
    pub top_types: Vec<String>,
    /// The classes with a `static main(String[])`, as the launcher spells them: `Outer$Inner`.
    with_main: Vec<String>,
    /// Those with a `main` that is not static or has no parameter, which Java 25 starts too.
    with_new_main: Vec<String>,
    /// It has a `main` outside any class, which makes the whole file a class since Java 25.
    is_one_class: bool,
}

impl Unit {
    pub fn of(text: &str) -> Arc<Self> {
        static READ: ReadFiles<Unit> = ReadFiles::new();
        READ.get(text, |text| {
            let syntax = Syntax::parse(tree_sitter_java::LANGUAGE, text);
            let tokens = syntax.tokens();
            let mut unit = Self { package: package(&tokens), ..Self::default() };
            let places = |is_wanted: fn(&[Token], usize) -> bool| {
                let tokens = &tokens;
                (0..tokens.len()).filter(move |&at| is_wanted(tokens, at)).take(MOST_PLACED)
            };
            places(declares_type).for_each(|at| unit.add_type(&tokens, at));
            places(declares_main).for_each(|at| unit.add_main(&syntax, &tokens, at));
            unit.outline = Arc::new(Outline {
                starts: places(declares_main).next().is_some(),
                reads_input: has_any(&tokens, READERS),
                imports: Vec::new(),
                words: words_of(&tokens),
            });
            unit
        })
    }

    fn add_type(&mut self, tokens: &[Token], at: usize) {
        if tokens[at].ancestors().any(|it| it.kind().ends_with("body") || it.kind() == "block") {
            return;
        }
        let name = tokens[at + 1].text;
        self.top_types.push(name.into());
        if modifiers(&tokens[..at]).any(|it| it == "public") {
            self.public_type.get_or_insert(name.into());
        }
    }

    fn add_main(&mut self, syntax: &Syntax, tokens: &[Token], at: usize) {
        let braces = |tokens: &[Token], brace| {
            tokens.iter().filter(|it| it.text == brace && !it.node.is_missing()).count()
        };
        let is_balanced = |tokens| braces(tokens, "{") == braces(tokens, "}");
        self.is_one_class |= is_balanced(&tokens[..at]) && is_balanced(tokens);
        // An anonymous class has no name, and so cannot be started.
        let bodies = tokens[at].ancestors().filter(|it| it.kind().ends_with("_body"));
        let names = bodies.map(|body| body.parent()?.child_by_field_name("name"));
        let path: Option<Vec<_>> = names.map(|name| Some(syntax.text_of(name?))).collect();
        let is_classic = modifiers(&tokens[..at]).any(|it| it == "static")
            && parameters(&tokens[at..]).any(|it| it == "String");
        if let Some(path) = path.filter(|it| !it.is_empty()) {
            let classes = if is_classic { &mut self.with_main } else { &mut self.with_new_main };
            classes.push(path.into_iter().rev().collect::<Vec<_>>().join("$"));
            classes.dedup();
        }
    }

    fn startable(&self) -> &[String] {
        if self.with_main.is_empty() { &self.with_new_main } else { &self.with_main }
    }

    /// What Java requires a file to be called whose name is `own`.
    fn file_stem(&self, own: &str) -> String {
        if !self.is_one_class {
            return self.public_type.as_deref().filter(|it| it.len() < 200).unwrap_or(own).into();
        }
        // The file's name becomes that of a class, which must not hide one that the code means.
        let is_free = |name: &String| {
            name.starts_with(char::is_uppercase)
                && words_in(name).next() == Some(name)
                && !self.outline.words.contains(name)
        };
        let names =
            [own.into(), "Main".into()].into_iter().chain((2..100).map(|n| format!("Main{n}")));
        names.into_iter().find(is_free).unwrap_or(own.into())
    }

    /// The class to start, or the candidates if the file has several and none stands out.
    fn main_class(&self, file_stem: &str) -> Result<String, Vec<String>> {
        let own = self.public_type.as_deref().unwrap_or(file_stem);
        let class = match self.startable() {
            _ if self.is_one_class => file_stem,
            [] => self.public_type.as_ref().or(self.top_types.first()).map_or(own, String::as_str),
            [only] => only,
            several => [own, "Main"]
                .into_iter()
                .find(|wanted| several.iter().any(|it| it == wanted))
                .ok_or_else(|| several.to_vec())?,
        };
        Ok(if self.package.is_empty() { class.into() } else { format!("{}.{class}", self.package) })
    }
}

fn package(tokens: &[Token]) -> String {
    let name = tokens.iter().map(|it| it.text).skip_while(|it| *it != "package").skip(1);
    name.take_while(|it| *it != ";").take(200).collect()
}

fn declares_type(tokens: &[Token], at: usize) -> bool {
    let is_keyword = match &tokens[at..] {
        [keyword, name, after, ..] if name.is_word() => {
            is_among("class interface @interface enum", keyword.text)
                || keyword.text == "record" && is_among("( <", after.text)
        }
        _ => false,
    };
    // `Foo.class` is a value.
    is_keyword && tokens[..at].last().is_none_or(|it| it.text != ".")
}

fn declares_main(tokens: &[Token], at: usize) -> bool {
    let rest = &tokens[at..];
    starts_with(rest, "void main ( )")
        || starts_with(rest, "void main (") && parameters(rest).any(|it| it == "String")
}

/// Of the method whose declaration starts with `void NAME (`.
fn parameters<'a>(declaration: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    // An annotation may have brackets of its own.
    let mut depth = 1;
    declaration.iter().skip(3).take(64).map(|it| it.text).take_while(move |it| {
        depth += i32::from(*it == "(") - i32::from(*it == ")");
        depth > 0
    })
}

/// The words before a declaration, from the nearest.
fn modifiers<'a>(before: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    before.iter().rev().take(64).map(|it| it.text).take_while(|it| !is_among("{ } ;", it))
}
