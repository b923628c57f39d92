//! The habit behind an error of GCC, Clang or the linker.

use crate::files::is_among;
use crate::language::{
    habits::{BuildError, Cause},
    syntax::words_in,
};
use crate::model::HintKind;
use regex_lite::Regex;
use std::sync::LazyLock;

const WINDOWS_HEADERS: &str = "conio.h windows.h dos.h direct.h io.h process.h tchar.h crtdbg.h \
    sdkddkver.h winsock.h winsock2.h mmsystem.h graphics.h corecrt_math_defines.h";
const PROJECT_HEADERS: &str = "stdafx.h pch.h targetver.h";
const OLD_HEADERS: &str = "iostream.h iomanip.h fstream.h";
const CPP_HEADERS: &str = "iostream iomanip fstream sstream string vector algorithm map set queue \
    stack cstdio cstdlib cstring cmath cctype ctime climits bits/stdc++.h";
const NEW_HEADERS: &str = "format print expected generator stacktrace mdspan flat_map flat_set \
    spanstream stdfloat stdbit.h stdckdint.h";
const CPP_WORDS: &str = "cout cin endl std using namespace class template new delete nullptr";

/// Names that only Windows or its compilers have, with what to do.
const WINDOWS_NAMES: [(&str, &str); 9] = [
    ("getch _getch getche _getche kbhit _kbhit", "read with getchar or scanf, or leave it out"),
    ("scanf_s sscanf_s fscanf_s", "leave off the _s, and the size after each string"),
    (
        "printf_s fprintf_s sprintf_s strcpy_s strncpy_s strcat_s strtok_s fopen_s freopen_s",
        "use the standard function without the _s",
    ),
    ("gets gets_s", "use fgets or getline"),
    ("__int64", "write `long long`"),
    ("stricmp _stricmp strcmpi _strcmpi", "use strcasecmp"),
    ("itoa _itoa ltoa", "use sprintf"),
    ("strrev _strrev strlwr _strlwr strupr _strupr", "write the loop yourself"),
    (
        "clrscr gotoxy textcolor Sleep Beep HANDLE COORD DWORD GetStdHandle GetTickCount \
         SetConsoleTextAttribute SetConsoleCursorPosition SetConsoleOutputCP SetConsoleCP \
         STD_OUTPUT_HANDLE MessageBox _tmain _TCHAR",
        "do without it",
    ),
];

/// Each header of C, its name in C++, and its names that a student would not give to anything else.
const C_LIBRARY: [(&str, &str, &str); 9] = [
    (
        "stdio.h",
        "cstdio",
        "printf scanf puts getchar putchar fgets sprintf fopen FILE EOF stdin stdout stderr",
    ),
    (
        "string.h",
        "cstring",
        "strlen strcpy strncpy strcmp strncmp strcat strchr strstr strtok memset memcpy memcmp",
    ),
    (
        "stdlib.h",
        "cstdlib",
        "malloc calloc realloc atoi atof qsort rand srand EXIT_SUCCESS EXIT_FAILURE RAND_MAX",
    ),
    ("math.h", "cmath", "sqrt pow fabs floor ceil round sin cos tan log10 fmod M_PI"),
    ("ctype.h", "cctype", "isdigit isalpha isalnum isspace isupper islower toupper tolower"),
    ("limits.h", "climits", "INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN LLONG_MAX LLONG_MIN"),
    ("float.h", "cfloat", "DBL_MAX DBL_MIN DBL_EPSILON FLT_MAX FLT_MIN"),
    ("stdint.h", "cstdint", "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t"),
    ("assert.h", "cassert", "assert"),
];
/// A name with a bracket after it counts only where it is used so: `sort(`, `map<`.
const CPP_LIBRARY: [(&str, &str); 17] = [
    ("iostream", "cout cin cerr endl"),
    ("iomanip", "setw setprecision setfill"),
    ("sstream", "stringstream istringstream ostringstream"),
    ("fstream", "ifstream ofstream"),
    (
        "algorithm",
        "sort( stable_sort max_element min_element next_permutation lower_bound upper_bound find_if count_if",
    ),
    ("numeric", "accumulate iota"),
    ("limits", "numeric_limits"),
    ("memory", "unique_ptr shared_ptr make_unique make_shared"),
    ("functional", "function<"),
    ("vector", "vector<"),
    ("array", "array<"),
    ("map", "map<"),
    ("set", "set< multiset"),
    ("unordered_map", "unordered_map"),
    ("unordered_set", "unordered_set"),
    ("queue", "queue< priority_queue"),
    ("stack", "stack<"),
];

pub fn explain(error: &BuildError) -> Option<Cause> {
    let is_c = error.file.ends_with(".c");
    if let Some(header) = capture(&NO_HEADER, error.message) {
        return missing_header(header, is_c);
    } else if error.message.contains("main' must return 'int'") {
        let words = "declares `void main`, which only Microsoft's compiler takes; write `int main`";
        return Some(Cause::new(HintKind::WindowsOnly, words));
    } else if error.file.is_empty() {
        let name = capture(&NOT_LINKED, error.context)?;
        return windows_name(name).or_else(|| microsofts_macro(error, name));
    }
    let name = capture(&NOT_DECLARED, error.message).unwrap_or_default();
    let cpp = || cpp_in_c(error, name).filter(|_| is_c);
    windows_name(name).or_else(cpp).or_else(|| missing_include(error, name, is_c))
}

type Pattern = LazyLock<Option<Regex>>;

static NO_HEADER: Pattern =
    LazyLock::new(|| Regex::new(r"^(\S+): No such file|^'([^']+)' file not found").ok());
static NOT_LINKED: Pattern = LazyLock::new(|| Regex::new(r"undefined reference to [`'](\w+)").ok());
static NOT_DECLARED: Pattern = LazyLock::new(|| {
    let forms = [
        r"^'(\w+)' (?:undeclared|was not declared|has not been declared|is not a member of 'std'|does not name a type|in namespace 'std' does not)",
        r"(?:undeclared identifier|unknown type name|no template named|(?:undeclared|of|library) function) '(\w+)'",
        r"no (?:member|type) named '(\w+)' in namespace 'std'",
        r"'std::(?:__cxx11::)?(\w+) \w+' has (?:initializer but )?incomplete type",
        r"undefined template 'std::basic_(\w+)",
    ];
    Regex::new(&forms.join("|")).ok()
});

fn capture<'a>(pattern: &Pattern, text: &'a str) -> Option<&'a str> {
    Some(pattern.as_ref()?.captures(text)?.iter().skip(1).flatten().next()?.as_str())
}

fn missing_header(header: &str, is_c: bool) -> Option<Cause> {
    let lower = header.to_lowercase();
    let (kind, words) = if is_among(WINDOWS_HEADERS, &lower) {
        (HintKind::WindowsOnly, "which only compilers for Windows have; do without it".into())
    } else if is_among(PROJECT_HEADERS, &lower) {
        (HintKind::WindowsOnly, "which belongs to a Visual Studio project; remove that line".into())
    } else if is_c && (is_among(CPP_HEADERS, header) || is_among(OLD_HEADERS, header)) {
        (HintKind::CppInC, format!("which is C++, {BUILT_AS_C}"))
    } else if is_among(OLD_HEADERS, header) {
        let standard = header.trim_end_matches(".h");
        (HintKind::WindowsOnly, format!("which only very old compilers have; include <{standard}>"))
    } else if is_among(NEW_HEADERS, header) {
        (HintKind::NewerStandard, "which is standard, but newer than this compiler".into())
    } else if header != lower && C_LIBRARY.iter().any(|it| it.0 == lower) {
        (HintKind::WindowsOnly, format!("which only Windows takes for {lower}; write it so"))
    } else {
        return None;
    };
    Some(Cause::new(kind, format!("includes {header}, {words}")))
}

fn windows_name(name: &str) -> Option<Cause> {
    let (_, advice) = WINDOWS_NAMES.iter().find(|(names, _)| is_among(names, name))?;
    let words =
        format!("uses `{name}`, which compilers for Windows have and this one lacks; {advice}");
    Some(Cause::new(HintKind::WindowsOnly, words))
}

/// Where the student's C neither declares nor defines it, the compiler says "implicit".
fn microsofts_macro(error: &BuildError, name: &str) -> Option<Cause> {
    let is_about_it = |line: &str| words_in(line).any(|word| word == name);
    let is_undeclared = error.context.lines().any(|it| it.contains("implicit") && is_about_it(it));
    let words =
        format!("uses `{name}`, which only Microsoft's <stdlib.h> defines; write it yourself");
    (is_among("max min", name) && is_undeclared).then(|| Cause::new(HintKind::WindowsOnly, words))
}

const BUILT_AS_C: &str = "but a .c file is built as C";

fn cpp_in_c(error: &BuildError, name: &str) -> Option<Cause> {
    static REFERENCE: Pattern =
        LazyLock::new(|| Regex::new(r"[(,]\s*(?:int|long|float|double|char)\s*(&)\s*\w").ok());
    let first_word = words_in(error.line).next().unwrap_or_default();
    let words = if is_among("bool true false", name) {
        format!("uses `{name}` as C++ allows; in C it needs `#include <stdbool.h>`")
    } else if error.message.contains("use 'struct'") || lacks_struct(error, name) {
        "names a struct without the word `struct`, as only C++ allows".into()
    } else if capture(&REFERENCE, error.line).is_some() {
        format!("has a reference parameter (&), which is C++, {BUILT_AS_C}; pass a pointer")
    } else if is_among(CPP_WORDS, name) || is_among("using class template", first_word) {
        let word = if is_among(CPP_WORDS, name) { name } else { first_word };
        format!("uses `{word}`, which is C++, {BUILT_AS_C}")
    } else {
        return None;
    };
    Some(Cause::new(HintKind::CppInC, words))
}

/// A `typedef` of that name may come later, as for a node's pointer to the next.
fn lacks_struct(error: &BuildError, name: &str) -> bool {
    let text = error.code.files.text(error.file);
    let words: Vec<_> = words_in(&text).collect();
    error.message.starts_with("unknown type name")
        && words.windows(2).any(|it| it == ["struct", name])
}

fn missing_include(error: &BuildError, name: &str, is_c: bool) -> Option<Cause> {
    let line: String = error.line.split_whitespace().collect();
    let is_listed = |names: &str| {
        names.split_whitespace().any(|it| match it.strip_suffix(['(', '<']) {
            Some(bare) => bare == name && line.contains(it),
            None => it == name,
        })
    };
    // A variable may well be called `round` or `floor`.
    let is_variable =
        is_among("floor ceil round pow rand", name) && !line.contains(&format!("{name}("));
    let of_c = C_LIBRARY.iter().find(|it| is_listed(it.2) && !is_variable).map(|it| (it.0, it.1));
    let of_cpp = CPP_LIBRARY.iter().find(|it| is_listed(it.1) && !is_c).map(|it| (it.0, it.0));
    let (in_c, in_cpp) = of_c.or(of_cpp)?;
    // With its header there, the name lacks only its `std::`, and the compiler says so.
    let files = &error.code.files;
    let includes = |header| files.names().any(|it| files.text(it).contains(&format!("<{header}>")));
    let is_included = [in_c, in_cpp, "bits/stdc++.h"].into_iter().any(includes);
    let words =
        format!("uses `{name}`, which needs `#include <{}>`", if is_c { in_c } else { in_cpp });
    // The program's own function of that name may stand below the call.
    let text = files.text(error.file);
    let is_own = text.lines().any(|line| {
        !line.starts_with([' ', '\t', '/', '#'])
            && line.split_once('(').is_some_and(|it| words_in(it.0).skip(1).last() == Some(name))
    });
    (!is_included && !is_own).then(|| Cause::new(HintKind::MissingInclude, words))
}
