//! Puts the reports of AddressSanitizer, UBSan and the C++ library into plain words.

use crate::language::{
    crash::{Causes, Crash, first_match},
    source_names::SourceNames,
};

pub const SANITIZER_ENV: &[(&str, &str)] = &[
    (
        "ASAN_OPTIONS",
        "detect_leaks=0:handle_abort=1:handle_sigill=1:allocator_may_return_null=1:\
         detect_stack_use_after_return=0:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0:\
         quarantine_size_mb=16:print_legend=0:color=never",
    ),
    ("UBSAN_OPTIONS", "print_stacktrace=1:color=never:halt_on_error=1"),
];

/// An integer that overflows crashes nothing, so the search for a crash goes on past it.
pub const DIAGNOSIS_ENV: &[(&str, &str)] = &[("UBSAN_OPTIONS", "print_stacktrace=1:color=never")];

const UNDEFINED: Causes = &[
    ("index -", "uses a negative index into an array"),
    ("out of bounds for type", "goes past the end of an array"),
    ("store to address", "writes past the end of an array"),
    ("load of address", "reads past the end of an array"),
    ("insufficient space", "uses memory past the end of what was allocated"),
    ("store to null pointer", "writes through a null pointer"),
    ("load of null pointer", "reads through a null pointer"),
    ("null pointer", "uses a null pointer"),
    ("division by zero", "divides by zero"),
    ("cannot be represented", "overflows an integer"),
    ("shift", "shifts an integer out of its range"),
    ("without returning a value", "starts a function that ends without returning a value"),
    ("misaligned address", "uses a pointer that points to nothing valid"),
    ("variable length array", "makes an array whose size is not positive"),
    ("not a valid value", "reads a variable that was never given a value"),
];

const LIBRARY: Causes = &[
    ("this->size()' failed", "uses an index past the end of a vector or array"),
    ("size()' failed", "uses an index past the end of a string"),
    ("empty()' failed", "takes an element from an empty container"),
    ("_M_is_engaged()' failed", "takes the value of an empty optional"),
    ("nullptr' failed", "uses a null pointer"),
    ("what():  stoi", "calls stoi on text that is not a number, or not one that fits"),
    ("what():  sto", "converts text that is not a number, or not one that fits"),
    ("what():  map::at", "looks up a key that is not in the map"),
    ("what():  _Map_base::at", "looks up a key that is not in the map"),
    ("'std::out_of_range'", "uses a position past the end of a container or string"),
    ("'std::length_error'", "asks for a container of negative or enormous size"),
    ("'std::bad_array_new_length'", "asks for an array of negative or enormous size"),
    ("'std::bad_alloc'", "asks for more memory than there is"),
    ("construction from null", "makes a string from a null pointer"),
    ("terminate called", "throws an exception that nothing catches"),
    ("Assertion `", "fails an assertion"),
];

/// `{}` is "reads" or "writes".
const ADDRESS: Causes = &[
    ("-buffer-underflow", "{} before the start of an array"),
    ("underflows this variable", "{} before the start of an array"),
    ("heap-use-after-free", "{} memory that was already freed"),
    ("stack-use-after-", "{} a local variable that no longer exists"),
    ("-buffer-overflow", "{} past the end of an array"),
    ("container-overflow", "{} past the end of a vector"),
    ("double-free", "frees memory that was already freed"),
    ("not malloc()-ed", "frees memory that was not allocated"),
    ("stack-overflow", "overflows the stack: the recursion never ends, or an array is too large"),
    ("-param-overlap", "copies between two pieces of memory that overlap"),
    ("negative-size-param", "passes a negative size"),
    ("allocation-size-too-big", "asks for a negative or enormous amount of memory"),
    ("AddressSanitizer: FPE", "makes an integer division that has no result"),
    ("points to the zero page", "{} through a null pointer, or a number used as a pointer"),
    ("AddressSanitizer: SEGV", "uses memory that is not the program's: a bad pointer or index"),
    ("AddressSanitizer: ABRT", "aborts the program"),
];

pub fn is_out_of_memory(line: &str) -> bool {
    let uncaught = ["terminate called after throwing", "libc++abi: terminating due to uncaught"];
    uncaught.iter().any(|it| line.starts_with(it)) && line.contains("std::bad_alloc")
}

pub fn read_crash(report: &str, names: &SourceNames) -> Option<Crash> {
    // Later stacks tell where the memory came from, not where it was misused.
    let is_frame = |line: &&str| line.trim_start().starts_with('#');
    let start = report.rfind("runtime error: ").max(report.rfind("ERROR: AddressSanitizer"));
    let stack = report[start.unwrap_or(report.len())..].lines().skip_while(|it| !is_frame(it));
    let frame = stack.take_while(is_frame).find_map(|line| names.place(line));
    // Earlier reports are of what the program survived.
    let last = report[..start.unwrap_or(0)].rfind('\n').map_or(0, |end| end + 1);
    let headline = report[last..].lines().next().unwrap_or_default();
    if let Some((at, what)) = headline.split_once(": runtime error: ") {
        let detail = what.rsplit(": ").next().filter(|it| !it.contains("0x") && it.len() < 100);
        let detail = detail.filter(|it| it.contains(|c: char| c.is_ascii_digit()));
        let cause = first_match(UNDEFINED, what).unwrap_or("does something undefined");
        let detail = detail.map(str::to_owned);
        return Some(Crash { detail, ..Crash::new(names.place(at).or(frame), cause) });
    }
    if let Some(cause) = first_match(LIBRARY, report) {
        let assertion = report.lines().filter(|line| line.contains("Assertion `"));
        let at = assertion.filter_map(|line| names.place(line)).next();
        return Some(Crash::new(at.or(frame), cause));
    }
    let report = &report[start?..];
    let is_write = report.contains("WRITE of size") || report.contains("by a WRITE");
    let is_before = ["to the left of", "bytes before"]
        .iter()
        .any(|it| report.contains("heap-buffer-overflow") && report.contains(it));
    let cause = if is_before { ADDRESS[0].1 } else { first_match(ADDRESS, report)? };
    Some(Crash::new(frame, cause.replace("{}", if is_write { "writes" } else { "reads" })))
}
