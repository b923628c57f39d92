//! Picks, from a compiler's warnings, the one that most likely explains a failure.

use crate::language::crash::Suspicion;
use crate::model::{Diagnostic, Severity};

const NO_ADDRESS: &str = "*', but argument";
/// Compiled C++ runs on past the end of a function that returns nothing, often in a loop.
const NO_RETURN: [&str; 3] = [
    "no return statement in function",
    "control reaches end of non-void",
    "does not return a value",
];

/// A phrase of the warning and what it means, the most telling first. Warnings that right
/// programs often draw, such as an unused variable or `%d` for a `size_t`, are left out.
const TELLING: &[(&str, &str)] = &[
    (NO_ADDRESS, "passes a value where its format wants an address (is an & missing?)"),
    (NO_RETURN[0], "ends a function without returning a value"),
    ("expects a matching", "has more conversions in its format than arguments"),
    ("[-Wuninitialized]", "uses a variable before giving it a value"),
    ("[-Wreturn-local-addr]", "returns the address of a local variable"),
    ("[-Winfinite-recursion]", "starts a function that always calls itself"),
    ("[-Wdiv-by-zero]", "divides by zero"),
    ("[-Warray-bounds", "goes outside an array"),
    ("[-Waggressive-loop-optimizations]", "has a loop that leaves an array or overflows"),
    ("[-Wuse-after-free", "uses memory that was already freed"),
    ("[-Wformat=]", "has a format that does not fit its arguments"),
    (NO_RETURN[1], "can end a function without returning a value"),
    (NO_RETURN[2], "can end a function without returning a value"),
    ("assignment used as truth value", "assigns with = where == may be meant"),
    ("comparison with string literal", "compares strings with ==, which compares their addresses"),
    ("[-Wsequence-point]", "changes a variable twice in one expression"),
    ("[-Woverflow]", "has a number that does not fit its type"),
    ("[-Wmaybe-uninitialized]", "may use a variable before giving it a value"),
    ("return type of 'main' is not", "declares main without int, so its exit code is arbitrary"),
];

pub fn suspicion(diagnostics: &[Diagnostic]) -> Option<Suspicion> {
    let warnings = diagnostics.iter().filter(|it| it.severity == Severity::Warning);
    let warnings: Vec<_> = warnings
        .filter_map(|it| Some((it.location.as_ref()?, it.message.replace(['‘', '’'], "'"))))
        .collect();
    TELLING.iter().find_map(|&(phrase, meaning)| {
        let fits = |warning: &str| {
            warning.contains(phrase) && !(phrase == NO_ADDRESS && given_type(warning).contains('*'))
        };
        let (location, said) = warnings.iter().find(|it| fits(&it.1) && !is_harmless(&it.1))?;
        Some(Suspicion {
            location: (*location).clone(),
            meaning,
            said: said.split(" [-W").next()?.chars().take(160).collect(),
            is_unset_value: phrase.contains("uninitialized"),
            may_loop: NO_RETURN.contains(&phrase),
        })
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
