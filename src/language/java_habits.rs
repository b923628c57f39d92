//! What students of Java bring along from Windows, an IDE or an online judge.

use super::{
    code::Code,
    habits::{BuildError, Cause, Deed, Habits, Mishap, Passage, Sign, Takes},
};
use crate::files::{File, is_among};
use crate::model::{Guess, GuessKind, HintKind};

/// The classes that an IDE imports unasked.
const PACKAGES: [(&str, &str); 4] = [
    (
        "java.util",
        "Scanner ArrayList Arrays ArrayDeque Collections Comparator HashMap HashSet \
         InputMismatchException LinkedHashMap Locale PriorityQueue Random StringTokenizer TreeMap \
         TreeSet",
    ),
    (
        "java.io",
        "BufferedReader BufferedWriter File FileNotFoundException FileReader FileWriter \
         IOException InputStreamReader PrintWriter",
    ),
    ("java.math", "BigDecimal BigInteger"),
    ("java.text", "DecimalFormat"),
];
const NO_SCREEN: [&str; 4] =
    ["java.awt.HeadlessException", "java.awt.AWTError", "libawt_xawt", "Can't connect to X11"];
const FILE_READERS: &str = "File FileReader FileInputStream";
const FILE_WRITERS: &str = "FileWriter FileOutputStream PrintWriter PrintStream";

pub struct JavaHabits;

impl Habits for JavaHabits {
    /// An online judge sets this property, and programs read their own files where it is not set.
    fn port(&self, code: &mut Code) {
        const ASKING: &str = "System.getProperty(\"ONLINE_JUDGE\")";
        for name in &code.sources {
            let text = code.files.text(name);
            if text.lines().any(|it| it.contains(ASKING) && !it.trim_start().starts_with("//")) {
                let ported = File::text(&text.replace(ASKING, "\"true\""));
                code.files.by_name.insert(name.clone(), ported);
                let own = code.students_name(name);
                let text =
                    format!("In {own}, `ONLINE_JUDGE` was taken as set, as on an online judge.");
                code.guesses.push(Guess::new(GuessKind::Habit, [own], text));
            }
        }
    }

    fn explain(&self, error: &BuildError) -> Option<Cause> {
        error.message.starts_with("cannot find symbol").then_some(())?;
        let symbol = error.context.lines().take(5).find(|it| it.trim().starts_with("symbol:"))?;
        let name = symbol.split_whitespace().last()?;
        let (package, _) = PACKAGES.iter().find(|(_, classes)| is_among(classes, name))?;
        let words = format!("uses `{name}`, which needs `import {package}.{name};`");
        let is_import = error.line.trim_start().starts_with("import ");
        (!is_import).then(|| Cause::new(HintKind::MissingInclude, words))
    }

    fn mishap(&self, stderr: &str) -> Option<Mishap> {
        let (_, trace) = stderr.split_once("Exception in thread \"")?;
        let (_, trace) = trace.rsplit_once("\nCaused by: ").or(trace.split_once("\" "))?;
        let headline = trace.lines().next()?;
        let (error, message) = headline.split_once(": ").unwrap_or((headline, ""));
        let known = |kind, words| Some(Mishap::Known(Cause::new(kind, words)));
        if NO_SCREEN.iter().any(|it| headline.contains(it)) {
            let words = "opens a window or a dialog, and grading has no screen; \
                         read from System.in and print to System.out";
            return known(HintKind::NeedsDisplay, words);
        } else if stderr.contains("Cannot run program \"cmd") {
            return known(
                HintKind::WindowsOnly,
                "starts `cmd`, which only Windows has; do without it",
            );
        }
        // At the end of the input, `readLine` gives null, and it is the next step that fails.
        let is_at_end = match error.rsplit('.').next()? {
            "FileNotFoundException" => {
                let path = message.strip_suffix(" (No such file or directory)")?;
                return Some(Mishap::NoFile(path.into()));
            }
            "NoSuchFileException" => return Some(Mishap::NoFile(message.into())),
            "NoSuchElementException" => trace.contains("java.util.Scanner."),
            "NumberFormatException" => matches!(message, "null" | "Cannot parse null string"),
            "NullPointerException" => message.contains("BufferedReader.readLine()\" is null"),
            _ => false,
        };
        is_at_end.then_some(Mishap::EndOfInput)
    }

    fn signs(&self, code: &Code, _: &str) -> Vec<Sign> {
        Passage::signs_of(code, tree_sitter_java::LANGUAGE.into(), deed)
    }
}

fn deed(passage: &Passage, at: usize) -> Option<Deed> {
    let is_method = passage.before(at) == "." && passage.is(at + 1, "(");
    let number = |takes| match is_retried_on_failure(passage, at) {
        true => Deed::Reads(takes),
        false => Deed::ReadsOrStops(takes),
    };
    Some(match passage.text(at) {
        "while" | "for" => Deed::Loops,
        "System" if passage.is(at, "System . out") => Deed::Prints,
        "IO" if passage.text(at + 2).starts_with("print") => Deed::Prints,
        "new" => return reader(passage, at).or_else(|| opening(passage, at + 1)),
        "nextLine" | "next" | "readLine" if is_method && passage.is_statement(at) => Deed::Discards,
        "nextLine" | "next" | "readLine" | "skip" if is_method => {
            Deed::ReadsOrStops(Takes::Anything)
        }
        "nextInt" | "nextLong" | "hasNextInt" if is_method => number(Takes::Integers),
        "nextDouble" | "nextFloat" | "hasNextDouble" if is_method => number(Takes::Numbers),
        _ => return None,
    })
}

/// A `Scanner` leaves what is no number where it is, whether it throws or is only asked.
fn is_retried_on_failure(passage: &Passage, at: usize) -> bool {
    let is_loop = |kind| is_among("while_statement do_statement for_statement", kind);
    let mut inside = passage.tokens[at].ancestors().take_while(|it| !is_loop(it.kind()));
    match passage.text(at).starts_with("has") {
        true => {
            at.checked_sub(3).is_some_and(|it| passage.is(it, "!"))
                || inside.any(|it| it.kind() == "if_statement")
        }
        false => inside.any(|it| it.kind() == "try_statement"),
    }
}

/// The `new` at `at`, if it makes a reader of standard input that something reads from.
fn reader(passage: &Passage, at: usize) -> Option<Deed> {
    // The class may be written with its package.
    let name = (at + 1..at + 7).find(|&it| passage.is(it + 1, "("))?;
    let kind = ["Scanner", "BufferedReader"].into_iter().find(|it| *it == passage.text(name))?;
    let (_, close) = passage.arguments(name)?;
    (name..close).find(|&it| passage.is(it, "System . in"))?;
    let reads = |dot: usize| {
        let method = passage.text(dot + 1);
        passage.is(dot, ".") && ["next", "hasNext", "read"].iter().any(|it| method.starts_with(it))
    };
    let is_used = match passage.before(at) {
        // One that is made only while it is null is made once.
        "=" if passage.has(&format!("{} == null", passage.before(at - 1))) => false,
        "=" => passage.find(passage.before(at - 1)).any(|it| reads(it + 1)),
        _ => reads(close + 1),
    };
    is_used.then_some(Deed::MakesReader(kind))
}

fn opening(passage: &Passage, at: usize) -> Option<Deed> {
    let class = passage.text(at);
    (is_among(FILE_READERS, class) || is_among(FILE_WRITERS, class)).then_some(())?;
    let path = passage.string_argument(at, 0)?;
    let statement = (0..=at).rev().take(20).map(|it| passage.text(it));
    let statement: Vec<_> = statement.take_while(|it| !is_among("; { }", it)).collect();
    Some(if statement.contains(&"setIn") {
        Deed::RedirectsInput(path)
    } else if statement.contains(&"setOut") {
        Deed::RedirectsOutput(path)
    } else if statement.iter().any(|it| is_among(FILE_WRITERS, it)) {
        Deed::WritesFile(path)
    } else {
        Deed::ReadsFile(path)
    })
}
