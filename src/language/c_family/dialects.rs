//! Flags that make each compiler accept what another does. GCC 12, newer GCC and Clang refuse
//! different things, and each stops at a flag that only another knows. So a flag is added only once
//! the compiler's own error calls for it.

use super::reading::Unit;
use crate::files::is_among;
use crate::language::{code::Code, syntax::words_in};
use crate::model::Diagnostic;
use std::collections::BTreeSet;

/// Errors that GCC 12 has as warnings or not at all, by the names that other compilers give them.
const WARNINGS_IN_C: &str = "declaration-missing-parameter-type implicit-function-declaration \
    implicit-int incompatible-function-pointer-types incompatible-pointer-types int-conversion \
    parentheses return-mismatch return-type";
const WARNINGS_IN_CPP: &str = "c++11-narrowing c++11-narrowing-const-reference \
    missing-template-arg-list-after-template-kw narrowing non-pod-varargs parentheses register \
    reserved-user-defined-literal template-body";

struct Remedy {
    /// An error has one of these words, where `*` stands for any end.
    error_words: &'static str,
    /// The program has one of these words or headers; empty for any program.
    program_words: &'static str,
    flag: &'static str,
}

const fn remedy(
    error_words: &'static str,
    program_words: &'static str,
    flag: &'static str,
) -> Remedy {
    Remedy { error_words, program_words, flag }
}

const REMEDIES_IN_C: &[Remedy] = &[
    // Keywords of C23, which GCC 12 has only in headers.
    remedy("bool true false", "", "-includestdbool.h"),
    remedy("nullptr", "", "-Dnullptr=((void*)0)"),
    remedy("expected static_assert", "static_assert", "-Dstatic_assert=_Static_assert"),
    // Whether an `inline` function without `static` links depends on the optimiser.
    remedy("undefined", "inline", "-fgnu89-inline"),
    // Clang keeps the names of library functions, such as `round`, from variables.
    remedy("symbol", "", "-fno-builtin"),
    // When optimising, <ctype.h> has these as macros, which break a function of that name.
    remedy("identifier", "tolower toupper", "-U__OPTIMIZE__"),
];

const REMEDIES_IN_CPP: &[Remedy] = &[
    // Clang lets a member have the name of its type.
    remedy("meaning", "", "-fpermissive"),
    // Headers that come with others in some versions of the library only.
    remedy(
        "uint* int8_t int16_t int32_t int64_t int_* intmax_t intptr_t INT8_* INT16_* INT32_* \
            INT64_* UINT8_* UINT16_* UINT32_* UINT64_* SIZE_MAX",
        "",
        "-includecstdint",
    ),
    remedy("tuple make_tuple tie", "", "-includetuple"),
    remedy("assert", "bits/stdc++.h", "-includecassert"),
    remedy(ALGORITHMS, "functional", "-includealgorithm"),
];
const ALGORITHMS: &str = "all_of any_of binary_search clamp copy_if count* find* for_each \
    generate* is_sorted make_heap max* merge min* next_permutation none_of nth_element partition \
    pop_heap prev_permutation push_heap remove* replace* reverse* rotate set_* shuffle sort* \
    stable_* transform unique";

/// The flags that the `errors` call for. Some may be in use already.
pub fn flags_for(
    code: &Code,
    is_cpp: bool,
    errors: &[Diagnostic],
    messages: &str,
) -> BTreeSet<String> {
    let (warnings, remedies) =
        if is_cpp { (WARNINGS_IN_CPP, REMEDIES_IN_CPP) } else { (WARNINGS_IN_C, REMEDIES_IN_C) };
    let named = errors.iter().filter_map(|it| it.message.strip_suffix(']')?.rsplit_once("[-W"));
    let named = named.map(|it| it.1).filter(|name| is_among(warnings, name));
    let mut flags: BTreeSet<_> = named.map(|name| format!("-Wno-error={name}")).collect();

    // A suggestion, as in "did you mean 'tie'?", is not what the program said.
    let said = errors.iter().filter_map(|it| it.message.split("; did you mean").next());
    let unlinked = messages.lines().filter_map(|it| Some(&it[it.find("undefined reference")?..]));
    let said: BTreeSet<_> = said.chain(unlinked.filter(|_| !is_cpp)).flat_map(words_in).collect();
    let is_said = |pattern: &str| match pattern.strip_suffix('*') {
        Some(start) => said.iter().any(|it| it.starts_with(start)),
        None => said.contains(pattern),
    };
    let called_for = remedies.iter().filter(|it| {
        it.error_words.split_whitespace().any(is_said)
            && (it.program_words.is_empty() || has_any_word(code, it.program_words))
    });
    flags.extend(called_for.map(|it| it.flag.to_owned()));
    flags
}

/// Among the names in its code, and the headers that it includes.
pub fn has_any_word(code: &Code, list: &str) -> bool {
    let is_code =
        |name: &&str| super::building::is_header(name) || code.sources.iter().any(|it| it == name);
    code.files.names().filter(is_code).any(|name| {
        let outline = &Unit::of(name, &code.files.text(name)).outline;
        list.split_whitespace().any(|word| outline.words.contains(word))
            || outline.imports.iter().any(|it| is_among(list, &it.name))
    })
}
