//! How valgrind checks a C or C++ program for `leak_free`, and its report in plain words.
//!
//! LeakSanitizer would be quicker, but it needs ptrace, which the sandbox forbids.

use crate::language::{
    crash::{Causes, first_match},
    source_names::SourceNames,
};
use crate::model::Location;

/// Without optimising, which removes allocations. Valgrind cannot read all of DWARF 5, and cannot
/// run beside the sanitizers that a course's flags may ask for.
pub const BUILD_FLAGS: &str = "-g -gdwarf-4 -O0 -fno-omit-frame-pointer -fno-sanitize=all";

const FOUND: &str = "valgrind-found-an-error";

/// Those that follow the tool's name. The report goes to the file descriptor `log`.
pub fn options(stack_bytes: u64, log: u8) -> Vec<String> {
    // A block that a global variable still points to is no leak: the C++ library keeps such blocks.
    let fixed = "--quiet --command-line-only=yes --vgdb=no --leak-check=full \
                 --show-leak-kinds=definite --errors-for-leak-kinds=definite \
                 --exit-on-first-error=yes --error-exitcode=99 --child-silent-after-fork=yes \
                 --num-callers=40 --fullpath-after= --read-inline-info=no";
    let own = [
        format!("--error-markers={FOUND},"),
        format!("--main-stacksize={stack_bytes}"),
        // Else a large local array is taken for a switch to another stack.
        format!("--max-stackframe={stack_bytes}"),
        format!("--log-fd={log}"),
    ];
    fixed.split(' ').map(str::to_owned).chain(own).collect()
}

const ERRORS: Causes = &[
    (
        "Mismatched free",
        "releases memory in the wrong way: pair `new[]` with `delete[]`, `new` with `delete`, and `malloc` with `free`",
    ),
    ("Invalid free", "frees memory that was already freed, or never allocated"),
    ("uninitialised", "uses a value that was never set"),
    ("overlap", "copies between two pieces of memory that overlap"),
    ("fishy", "asks for a negative amount of memory"),
];
/// `{}` is "reads" or "writes".
const ADDRESSES: Causes = &[
    (" free'd\n", "{} memory that was already freed"),
    ("bytes before a block", "{} before the start of a block"),
    ("a block of size", "{} past the end of a block"),
    ("below stack pointer", "{} a local variable that no longer exists"),
];

pub struct Finding {
    /// What the line does, in plain words and without the values of this one run.
    pub cause: String,
    pub is_leak: bool,
    /// The lines that lead to it, innermost first. For a leak, to the allocation.
    pub stack: Vec<Location>,
    /// For a misused block, those that led to its allocation.
    pub allocation: Vec<Location>,
    /// Valgrind's own first line.
    pub said: String,
}

/// The first error in standard error.
pub fn read(stderr: &str, names: &SourceNames) -> Option<Finding> {
    let (_, report) = stderr.split_once(&format!("== {FOUND}\n"))?;
    let lines =
        report.lines().map_while(|line| Some(line.strip_prefix("==")?.split_once("==")?.1.trim()));
    let lines: Vec<_> =
        lines.filter(|it| !it.starts_with("Thread ")).take_while(|it| !it.is_empty()).collect();
    let is_frame = |line: &&&str| line.starts_with("at 0x") || line.starts_with("by 0x");
    let stack_after = |at: usize| -> Vec<Location> {
        lines.iter().skip(at + 1).take_while(is_frame).filter_map(|it| names.place(it)).collect()
    };
    let said = lines.first()?.split(" in loss record").next()?;
    let is_leak = said.contains("definitely lost");
    let address = lines.iter().find(|it| it.starts_with("Address") && !it.contains("is not stack"));
    let address = address.and_then(|it| first_match(ADDRESSES, &format!("{it}\n")));
    let cause = match first_match(ERRORS, said) {
        _ if is_leak => "allocates memory that is never freed",
        Some(cause) => cause,
        None => address.unwrap_or("{} memory that is not the program's"),
    };
    let allocated =
        lines.iter().rposition(|it| it.ends_with("alloc'd") || it.ends_with("alloc'd at"));
    Some(Finding {
        cause: cause
            .replace("{}", if said.starts_with("Invalid write") { "writes" } else { "reads" }),
        is_leak,
        stack: stack_after(0),
        allocation: allocated.map_or(Vec::new(), stack_after),
        said: said.into(),
    })
}
