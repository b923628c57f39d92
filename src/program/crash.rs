//! Finds the cause of a crash, and the student's own line, in what the program printed.

use super::{language::Family, runnable::Names, sanitizer};

const ENDLESS: &str = "recurses too deeply; check that the recursion ends";
const NO_INPUT: &str = "reads more input than there is";
const NOT_A_NUMBER: &str = "converts text that is not such a number";
const BY_ZERO: &str = "divides by zero";
const NO_KEY: &str = "looks up a key that is not there";
const NO_FILE: &str = "opens a file that is not there; the input comes on standard input";
const NO_MODULE: &str = "imports a module that is not there";
const NO_MEMORY: &str = "runs out of memory";

/// Each a phrase of an error message and what it means; the first that is found counts.
const PYTHON: &[(&str, &str)] = &[
    ("IndexError: pop from", "takes an element from an empty collection"),
    ("IndexError", "uses an index that is out of range"),
    ("KeyError", NO_KEY),
    ("ZeroDivisionError", BY_ZERO),
    ("RecursionError", "recurses too deeply; check that it ends, or raise sys.setrecursionlimit"),
    ("EOFError: EOF when reading", NO_INPUT),
    ("ValueError: invalid literal", NOT_A_NUMBER),
    ("ValueError: could not convert", NOT_A_NUMBER),
    ("values to unpack", "expects another number of values than there are"),
    ("UnboundLocalError", "uses a variable before giving it a value"),
    ("NameError", "uses a name that is not defined"),
    ("'NoneType'", "uses None as if it were a value"),
    ("TypeError", "uses a value of the wrong type"),
    ("AttributeError", "uses an attribute that the value does not have"),
    ("ModuleNotFoundError", NO_MODULE),
    ("FileNotFoundError", NO_FILE),
    ("PermissionError", "does something that the sandbox does not allow"),
    ("AssertionError", "fails an assertion"),
    ("MemoryError", NO_MEMORY),
];

const JAVA: &[(&str, &str)] = &[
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

const RUST: &[(&str, &str)] = &[
    ("index out of bounds", "uses an index past the end"),
    ("stack overflow", ENDLESS),
    ("out of range for slice", "takes a slice past the end"),
    ("divide by zero", BY_ZERO),
    ("divisor of zero", BY_ZERO),
    ("with overflow", "overflows an integer"),
    ("ParseIntError", NOT_A_NUMBER),
    ("ParseFloatError", NOT_A_NUMBER),
    ("on a `None` value", "unwraps a None"),
    ("on an `Err` value", "unwraps an error"),
    ("no entry found for key", NO_KEY),
    ("assertion", "fails an assertion"),
];

const JAVASCRIPT: &[(&str, &str)] = &[
    ("of undefined", "uses undefined as if it were a value"),
    ("of null", "uses null as if it were a value"),
    ("is not defined", "uses a name that is not defined"),
    ("before initialization", "uses a variable before giving it a value"),
    ("is not a function", "calls something that is not a function"),
    ("Maximum call stack", ENDLESS),
    ("Cannot find module", NO_MODULE),
    ("Invalid array length", "makes an array of impossible size"),
    ("Division by zero", BY_ZERO),
    ("ENOENT", NO_FILE),
];

const GO: &[(&str, &str)] = &[
    ("index out of range", "uses an index that is out of range"),
    ("slice bounds out of range", "takes a slice past the end"),
    ("divide by zero", BY_ZERO),
    ("nil pointer", "uses a nil pointer"),
    ("nil map", "writes to a map that was never made"),
    ("stack overflow", ENDLESS),
    ("deadlock", "waits for ever: every goroutine is asleep"),
];

/// How a line begins with which a runtime gives up for want of memory.
const OUT_OF_MEMORY: &[&str] = &[
    "terminate called after throwing an instance of 'std::bad_alloc'",
    "libc++abi: terminating due to uncaught exception of type std::bad_alloc",
    "MemoryError",
    "fatal error: runtime: out of memory",
    "fatal error: out of memory",
    "memory allocation of ",
    "RangeError: Array buffer allocation failed",
];

pub fn ran_out_of_memory(stderr: &str) -> bool {
    stderr.lines().any(|line| {
        OUT_OF_MEMORY.iter().any(|it| line.starts_with(it))
            || line.contains("java.lang.OutOfMemoryError") && !line.contains("native thread")
            || line.starts_with("FATAL ERROR") && line.contains("out of memory")
            || line.starts_with("numpy.") && line.contains("MemoryError")
    })
}

/// Where, if that is known, and what happened there.
pub fn explain(stderr: &str, family: Family, names: &Names) -> Option<(Option<String>, String)> {
    let readers = [
        (Family::Python, PYTHON, python as fn(&str, &Names) -> Option<Trace>),
        (Family::Java, JAVA, java),
        (Family::Rust, RUST, rust),
        (Family::Go, GO, go),
        (Family::JavaScript, JAVASCRIPT, javascript),
    ];
    // An executable or a shell command may be written in anything.
    let mut readers = readers.iter().filter(|it| it.0 == family || family == Family::Other);
    let traced = readers.find_map(|(_, causes, read)| {
        let Trace { at, message } = read(stderr, names)?;
        let cause = first_match(causes, &message).unwrap_or("stops with an error");
        let shown: String = message.trim().chars().take(160).collect();
        let advice = match cause == NO_MODULE && names.is_alone {
            true => {
                "; the file was graded alone, so if the module is yours, give the folder instead"
            }
            false => "",
        };
        Some((at, format!("{cause} ({shown}){advice}")))
    });
    let is_native = matches!(family, Family::C | Family::Make | Family::Other);
    traced.or_else(|| sanitizer::explain(stderr, names).filter(|_| is_native))
}

pub fn first_match(table: &[(&str, &'static str)], text: &str) -> Option<&'static str> {
    table.iter().find(|(phrase, _)| text.contains(phrase)).map(|(_, meaning)| *meaning)
}

/// The first `FILE:LINE` in a line of a report whose file is the student's.
pub fn place(line: &str, names: &Names) -> Option<String> {
    line.match_indices(':').take(64).find_map(|(colon, _)| {
        let (before, after) = (&line[..colon], &line[colon + 1..]);
        let number =
            after.split(|it: char| !it.is_ascii_digit()).next().filter(|it| !it.is_empty())?;
        // A name may have blanks and brackets, so try every place where one could begin.
        let starts = before.match_indices([' ', '\t', '(']).map(|(at, _)| at + 1);
        let mut paths = [0].into_iter().chain(starts).map(|start| &before[start..]);
        let name = paths.find_map(|path| names.own(path))?;
        Some(format!("{name}:{number}"))
    })
}

struct Trace {
    at: Option<String>,
    message: String,
}

fn python(stderr: &str, names: &Names) -> Option<Trace> {
    let (_, trace) = stderr.rsplit_once("Traceback (most recent call last):\n")?;
    let frames = trace.lines().take_while(|line| line.starts_with(' ')).filter_map(|line| {
        let (path, rest) = line.strip_prefix("  File \"")?.rsplit_once("\", line ")?;
        Some(format!("{}:{}", names.own(path)?, rest.split(',').next()?))
    });
    let message = trace.lines().find(|line| !line.starts_with(' '))?.to_owned();
    Some(Trace { at: frames.last(), message })
}

fn java(stderr: &str, names: &Names) -> Option<Trace> {
    let (_, trace) = stderr.split_once("Exception in thread \"")?;
    let (_, trace) = trace.rsplit_once("\nCaused by: ").or(trace.split_once("\" "))?;
    let message = trace.lines().next()?;
    let message = ["java.lang.", "java.util.", "java.io."]
        .iter()
        .find_map(|it| message.strip_prefix(it))
        .unwrap_or(message);
    let mut frames =
        trace.lines().filter(|it| it.starts_with("\tat ") && !it.contains("java.base/"));
    Some(Trace { at: frames.find_map(|line| place(line, names)), message: message.to_owned() })
}

fn rust(stderr: &str, names: &Names) -> Option<Trace> {
    if stderr.contains("has overflowed its stack") {
        return Some(Trace { at: None, message: "stack overflow".into() });
    }
    let (_, trace) = stderr.split_once(" panicked at ")?;
    let mut lines = trace.lines();
    let first = lines.next()?;
    // Older compilers put the message first, on the same line.
    let message = if first.starts_with('\'') { first } else { lines.next()? };
    Some(Trace { at: place(first, names), message: message.to_owned() })
}

fn go(stderr: &str, names: &Names) -> Option<Trace> {
    let (before, trace) = stderr.split_once("\ngoroutine ")?;
    let message = before
        .lines()
        .find_map(|it| it.strip_prefix("panic: ").or(it.strip_prefix("fatal error: ")))?;
    // In a module, a path starts with the module's name.
    let own = |line: &str| {
        let path = line.strip_prefix('\t').filter(|it| !it.starts_with("runtime/"))?;
        let mut tails =
            [path].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]));
        tails.find_map(|tail| place(tail, names))
    };
    let message = message.trim_start_matches("runtime error: ").to_owned();
    Some(Trace { at: trace.lines().find_map(own), message })
}

fn javascript(stderr: &str, names: &Names) -> Option<Trace> {
    let (before, trace) = stderr.split_once("\n    at ")?;
    let is_error =
        |line: &&str| line.split([':', ' ']).next().is_some_and(|it| it.ends_with("Error"));
    let message = before.lines().rfind(is_error)?.to_owned();
    Some(Trace { at: trace.lines().find_map(|line| place(line, names)), message })
}
