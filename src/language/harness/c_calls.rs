//! Calls in C and C++. One source includes the student's files, and has a function for each call.

use super::{
    c_definitions::definitions,
    c_files::{DROP_UNUSED, link_sources, remove_mains, without_misdeclared},
    definitions::{Definitions, Kind},
    interface::{Harness, Piece},
    own_files::{give, own, ranked, words_of_calls},
};
use crate::files::is_among;
use crate::language::{
    c::C,
    c_family::{CFamily, is_header},
    code::Code,
    cpp::CPP,
    imports::reachable,
    interface::Language,
};
use std::{collections::BTreeSet, sync::Arc};
use tree_sitter::Language as Grammar;

/// The standard headers that a call gets without asking, each by the names that it uses of them.
/// To include them all would be slow, and clash with a student's own `strlen` or `round`.
const C_HEADERS: [(&str, &str); 10] = [
    ("assert.h", "assert"),
    ("ctype.h", "isalpha isdigit isspace islower isupper tolower toupper"),
    ("float.h", "DBL_MAX DBL_MIN DBL_EPSILON FLT_MAX"),
    ("limits.h", "INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN LLONG_MAX LLONG_MIN"),
    ("math.h", "fabs sqrt pow floor ceil round isnan M_PI INFINITY NAN"),
    ("stdbool.h", "bool true false"),
    ("stddef.h", "NULL size_t"),
    ("stdint.h", "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t"),
    ("stdlib.h", "malloc calloc realloc free abs atoi exit qsort rand srand"),
    ("string.h", "strlen strcmp strncmp strcpy strncpy strcat strdup memcpy memcmp memset"),
];
/// A call may also use these without `std::`.
const CPP_HEADERS: [(&str, &str); 20] = [
    ("algorithm", "sort reverse find equal is_sorted for_each"),
    ("array", "array"),
    ("deque", "deque"),
    ("functional", "function greater less"),
    ("iomanip", "setprecision setw setfill"),
    ("iostream", "cout cin cerr endl boolalpha fixed ostream"),
    ("list", "list"),
    ("map", "map"),
    ("memory", "unique_ptr shared_ptr make_unique make_shared"),
    ("numeric", "accumulate iota"),
    ("optional", "optional nullopt"),
    ("queue", "queue priority_queue"),
    ("set", "set"),
    ("sstream", "stringstream ostringstream istringstream"),
    ("stack", "stack"),
    (
        "stdexcept",
        "exception out_of_range invalid_argument runtime_error logic_error domain_error \
                   length_error overflow_error underflow_error",
    ),
    ("string", "string to_string getline"),
    ("unordered_map", "unordered_map"),
    ("utility", "pair make_pair"),
    ("vector", "vector"),
];
/// In C these are only warnings, and the call would then print nonsense.
const ERRORS_IN_C: [&str; 3] =
    ["implicit-function-declaration", "int-conversion", "incompatible-pointer-types"];

pub static C_CALLS: CCalls = CCalls { language: &C, start: "casemark_calls.c" };
pub static CPP_CALLS: CCalls = CCalls { language: &CPP, start: "casemark_calls.cpp" };

pub struct CCalls {
    language: &'static CFamily,
    start: &'static str,
}

impl Harness for CCalls {
    fn language(&self) -> &'static dyn Language {
        self.language
    }

    fn grammar(&self) -> Grammar {
        tree_sitter_cpp::LANGUAGE.into()
    }

    fn definitions(&self, name: &str, text: &str) -> Arc<Definitions> {
        definitions(name, text)
    }

    fn missing_name(&self) -> &'static str {
        concat!(
            r"(?:implicit declaration of function|undeclared (?:function|identifier)|member named",
            r"|unknown type name|no template named|storage size of) '(\w+)",
            r"|'(\w+)' (?:undeclared|was not declared|has not been declared|is not a member|does not name)",
            r"|undefined (?:reference to .|symbol: )(?:[^('\n]*::)?(\w+)"
        )
    }

    fn needs_wider_language(&self, call: &Piece) -> bool {
        let words = words_of_calls(self, &[call]);
        !self.is_cpp() && (words.contains("std") || words.contains("cout"))
    }

    fn add_calls(&self, code: &mut Code, calls: &[&Piece]) {
        remove_mains(code);
        let words = words_of_calls(self, calls);
        let included = match calls {
            [] => own(self.language, code).into_iter().filter(|it| is_header(it)).collect(),
            _ => self.files_to_include(code, &words),
        };
        let defined = self.top_names(code, &ranked(self.language, code));
        let mut lines = self.standard_headers(calls, &words, &defined);
        lines.push(pragma("ignored", "unused-function"));
        lines.extend(included.iter().map(|it| format!("#include \"{it}\"")));
        lines.push("#include <stdio.h>".into());
        lines.extend(ERRORS_IN_C.iter().filter(|_| !self.is_cpp()).map(|it| pragma("error", it)));
        lines.extend(calls.iter().map(|call| self.function(call, &defined)));
        lines.push(main(calls));
        code.entry = self.start.into();
        give(code, self.start, &lines.join("\n"));
        link_sources(self.language, code);
        if calls.is_empty() {
            let sources = own(self.language, code).into_iter().filter(|it| !is_header(it));
            let seen = reachable(self.language, &code.files, self.start);
            let rest: Vec<_> =
                sources.filter(|it| !code.sources.contains(it) && !seen.contains(it)).collect();
            code.sources.extend(rest);
        }
        code.flags.extend(DROP_UNUSED.map(String::from));
        code.mend = Some(without_misdeclared);
        self.language.adapt(code).ok();
    }
}

impl CCalls {
    fn is_cpp(&self) -> bool {
        !self.start.ends_with(".c")
    }

    /// What the files define or declare, with the classes whose members they define.
    fn top_names(&self, code: &Code, files: &[String]) -> BTreeSet<String> {
        let of_file = |name: &String| definitions(name, &code.files.text(name)).all.clone();
        files.iter().flat_map(of_file).map(|it| it.owner.unwrap_or(it.name)).collect()
    }

    /// A lone source that defines what the calls use is included, so that they see its functions as
    /// it defines them. Several may clash, so their headers then go first.
    fn files_to_include(&self, code: &Code, words: &BTreeSet<String>) -> Vec<String> {
        let (headers, sources): (Vec<_>, Vec<_>) =
            ranked(self.language, code).into_iter().partition(|it| is_header(it));
        let defines_used = |name: &String| {
            let found = definitions(name, &code.files.text(name));
            let bodies =
                found.all.iter().filter(|it| matches!(it.kind, Kind::Function | Kind::Type));
            bodies.map(|it| it.owner.as_ref().unwrap_or(&it.name)).any(|it| words.contains(it))
        };
        let (used, others): (Vec<_>, Vec<_>) = sources.into_iter().partition(defines_used);
        let is_included = |name: &String| {
            headers.iter().any(|it| reachable(self.language, &code.files, it).contains(name))
        };
        let order = match &used[..] {
            [only] if !is_included(only) => [used, headers, others],
            _ => [headers, used, others],
        };
        let (mut wanted, mut included) = (words.clone(), Vec::<String>::new());
        for name in order.concat() {
            if !self.top_names(code, std::slice::from_ref(&name)).is_disjoint(&wanted) {
                let seen = self.top_names(code, &reachable(self.language, &code.files, &name));
                wanted.retain(|it| !seen.contains(it));
                included.push(name);
            }
        }
        // It may define the names in a way that only the compiler can see, or not parse at all.
        if included.is_empty() {
            included.extend(own(self.language, code).into_iter().min_by_key(|it| is_header(it)));
        }
        included
    }

    /// The lines that include them. `defined` are the student's names.
    fn standard_headers(
        &self,
        calls: &[&Piece],
        words: &BTreeSet<String>,
        defined: &BTreeSet<String>,
    ) -> Vec<String> {
        let asked = calls.iter().flat_map(|it| it.text.lines()).filter(|it| is_system_include(it));
        let mut lines: BTreeSet<_> = asked.map(str::to_owned).collect();
        for (header, names) in C_HEADERS.iter().chain(CPP_HEADERS.iter().filter(|_| self.is_cpp()))
        {
            let mut used = words.iter().filter(|it| is_among(names, it) && !defined.contains(*it));
            let clashes = !self.is_cpp() && defined.iter().any(|it| is_among(names, it));
            if clashes && is_among("string.h stdlib.h math.h ctype.h", header) {
                lines.extend(used.map(|it| format!("#define {it} __builtin_{it}")));
            } else if !clashes && used.next().is_some() {
                lines.insert(format!("#include <{header}>"));
            }
        }
        lines.into_iter().collect()
    }

    fn function(&self, call: &Piece, defined: &BTreeSet<String>) -> String {
        let words = words_of_calls(self, &[call]);
        let own = &definitions(self.start, &call.text).all;
        let is_bare = |name: &&str| {
            let is_declared = defined.contains(*name) || own.iter().any(|it| it.name == *name);
            words.contains(*name) && !is_declared && !call.text.contains(&format!("std::{name}"))
        };
        let names =
            CPP_HEADERS.iter().filter(|_| self.is_cpp()).flat_map(|it| it.1.split_whitespace());
        let usings: String = names.filter(is_bare).map(|it| format!("using std::{it}; ")).collect();
        // The harness includes the student's headers, under whatever names they have.
        let is_include = |line: &str| line.trim_start().starts_with("#include");
        let lines: Vec<_> =
            call.text.lines().map(|it| if is_include(it) { "" } else { it }).collect();
        let body = lines.join("\n");
        let end = if body.trim_end().ends_with(';') { "" } else { ";" };
        format!(
            "__attribute__((noinline)) static signed {}(void) {{ {usings}{{\n#line 1 {:?}\n{body}\n{end}}} return 0; }}\n#line 1 {:?}",
            call.id(),
            call.name,
            self.start
        )
    }
}

fn is_system_include(line: &str) -> bool {
    line.trim_start().strip_prefix("#include").is_some_and(|it| it.trim_start().starts_with('<'))
}

fn pragma(kind: &str, warning: &str) -> String {
    format!("#pragma GCC diagnostic {kind} \"-W{warning}\"")
}

/// It says `signed`, since contestants often `#define int long long`.
fn main(calls: &[&Piece]) -> String {
    let choose = |call: &&Piece| {
        format!(
            "if (!__builtin_strcmp(casemark_id[1], \"{0}\")) casemark_code = {0}();\n",
            call.id()
        )
    };
    format!(
        "signed main(signed casemark_code, char **casemark_id) {{\n{}\
         fprintf(stderr, \"\\n%s\\n\", casemark_id[1]);\nreturn casemark_code;\n}}\n",
        calls.iter().map(choose).collect::<String>()
    )
}
