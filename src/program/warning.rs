//! Picks, from a compiler's warnings, the one that most likely explains a failure.

use super::{crash::place, runnable::Names};

const NO_ADDRESS: &str = "*', but argument";

/// A phrase of the warning and what it means, the most telling first. Warnings that right
/// programs often draw, such as an unused variable or `%d` for a `size_t`, are left out.
const TELLING: &[(&str, &str)] = &[
    (NO_ADDRESS, "passes a value where its format wants an address (is an & missing?)"),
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
        let fits = |warning: &str| {
            warning.contains(phrase)
                && !(*phrase == NO_ADDRESS && given_type(warning).contains('*'))
        };
        let mut telling = warnings.iter().filter(|it| fits(it.1) && !is_harmless(it.1));
        let (at, said) = telling.find_map(|(at, said)| Some((place(at, names)?, said)))?;
        let said: String = said.split(" [-W").next()?.chars().take(160).collect();
        Some(format!("{at} {meaning}. This may be the cause; the compiler warned: {said}"))
    })
}

fn given_type(warning: &str) -> &str {
    warning.split_once("has type ").map_or("", |it| it.1)
}

fn is_harmless(warning: &str) -> bool {
    let given = given_type(warning);
    let are_both_long = warning.contains("of type 'long ")
        && given.starts_with("'long ")
        && !warning.contains("double")
        && warning.matches('*').count() != 1;
    // `scanf("%s", &name)` passes the right address, and a size prints well as an int.
    given.starts_with("'char (*)[")
        || are_both_long
        || !warning.contains('*')
            && ["size_t", "size_type", "'long unsigned int'"].iter().any(|it| given.contains(it))
}
