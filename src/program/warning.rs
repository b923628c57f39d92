//! Picks, from a compiler's warnings, the one that most likely explains a failure.

use super::{crash::place, runnable::Names};

/// A phrase of the warning and what it means, the most telling first. Warnings that right
/// programs often draw, such as an unused variable or `%d` for a `size_t`, are left out.
const TELLING: &[(&str, &str)] = &[
    (
        "*', but argument",
        "passes scanf or printf an argument that does not fit its format (is an & missing?)",
    ),
    ("no return statement in function", "ends a function without returning a value"),
    ("expects a matching", "has more conversions in its format than arguments"),
    ("[-Wuninitialized]", "uses a variable before giving it a value"),
    ("[-Wreturn-local-addr]", "returns the address of a local variable"),
    ("[-Winfinite-recursion]", "starts a function that always calls itself"),
    ("[-Wdiv-by-zero]", "divides by zero"),
    ("[-Warray-bounds", "goes outside an array"),
    ("[-Waggressive-loop-optimizations]", "has a loop that leaves an array or overflows"),
    ("[-Wuse-after-free", "uses memory that was already freed"),
    ("[-Wformat=]", "has a format that does not fit its arguments"),
    ("control reaches end of non-void", "can end a function without returning a value"),
    ("does not return a value", "can end a function without returning a value"),
    ("assignment used as truth value", "assigns with = where == may be meant"),
    ("comparison with string literal", "compares strings with ==, which compares their addresses"),
    ("[-Wsequence-point]", "changes a variable twice in one expression"),
    ("[-Woverflow]", "has a number that does not fit its type"),
    ("[-Wmaybe-uninitialized]", "may use a variable before giving it a value"),
    ("return type of 'main' is not", "declares main without int, so its exit code is arbitrary"),
];

pub fn most_telling(messages: &str, names: &Names) -> Option<String> {
    let messages = messages.replace(['‘', '’'], "'");
    let warnings: Vec<_> = messages.lines().filter_map(|it| it.split_once(": warning: ")).collect();
    TELLING.iter().find_map(|(phrase, meaning)| {
        let mut telling = warnings.iter().filter(|it| it.1.contains(phrase) && !is_harmless(it.1));
        let (at, said) = telling.find_map(|(at, said)| Some((place(at, names)?, said)))?;
        let said: String = said.split(" [-W").next()?.chars().take(160).collect();
        Some(format!("{at} {meaning}; the compiler warned: {said}"))
    })
}

fn is_harmless(warning: &str) -> bool {
    let given = warning.split_once("has type ").map_or("", |it| it.1);
    // `scanf("%s", &name)` passes the right address, and a size prints well as an int.
    given.starts_with("'char (*)[")
        || !warning.contains('*')
            && ["size_t", "size_type", "'long unsigned int'"].iter().any(|it| given.contains(it))
}
