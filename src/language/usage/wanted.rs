//! One entry of a rule, and which names and headers it covers.

use crate::files::is_among;
use crate::language::syntax::words_in;
use std::fmt;

const LONGEST: usize = 200;
/// C++ has each of these both as `<NAME.h>` and as `<cNAME>`.
const C_HEADERS: &str = "assert ctype errno float inttypes limits locale math setjmp signal stdarg \
                         stdbool stddef stdint stdio stdlib string time wchar wctype";
/// Other standard headers bring these in, so they work without their own `#include`.
const OF_ALGORITHM: &str = "sort stable_sort partial_sort nth_element sort_heap make_heap reverse \
                            merge inplace_merge binary_search lower_bound upper_bound unique \
                            next_permutation min_element max_element";

#[derive(Debug, Clone, PartialEq)]
pub enum Usage {
    Loop,
    Global,
    Recursion,
    Header(String),
    /// A function, method, type, module or keyword: the parts of `std::sort` or `Arrays.sort`.
    Name {
        parts: Vec<String>,
        text: String,
    },
}

impl Usage {
    /// The error says what to write.
    pub fn parse(stated: &str) -> Result<Self, String> {
        let text = stated.trim();
        let text =
            ["#include", "import "].iter().fold(text, |it, word| it.trim_start_matches(word));
        let text = text.trim().trim_end_matches("()").trim_end_matches(".*");
        let quoted = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        let header = quoted('<', '>').or(quoted('"', '"'));
        let header = header.or([".h", ".hpp"].iter().any(|it| text.ends_with(it)).then_some(text));
        let name = text.replace("::", ".");
        let parts: Vec<_> = name.trim_start_matches('.').split('.').map(str::to_owned).collect();
        let meant = |word| Err(format!("`{stated}` would be read as a name; write `{word}`"));
        match (text, header) {
            _ if text.len() > LONGEST => Err(format!("a name is longer than {LONGEST} bytes")),
            ("loop", _) => Ok(Self::Loop),
            ("global", _) => Ok(Self::Global),
            ("recursion", _) => Ok(Self::Recursion),
            ("loops" | "Loop" | "iteration", _) => meant("loop"),
            ("Global" | "global_variable" | "global_variables", _) => meant("global"),
            ("recursive" | "Recursion" | "recurse", _) => meant("recursion"),
            (_, Some(header)) if !header.is_empty() => Ok(Self::Header(header.into())),
            _ if parts.iter().all(|part| words_in(part).eq([&**part])) => {
                Ok(Self::Name { parts, text: text.into() })
            }
            _ => Err(format!(
                "`{}` is no name; write one such as qsort, Arrays.sort or <algorithm>, or one of \
                 loop, goto, global and recursion",
                stated.escape_debug()
            )),
        }
    }

    pub(super) fn covers_header(&self, included: &str) -> bool {
        match self {
            Self::Header(own) if included == "bits/stdc++.h" => {
                own == included || !as_in_cpp(own).contains(['.', '/'])
            }
            Self::Header(own) => as_in_cpp(own) == as_in_cpp(included),
            Self::Name { text, .. } => text == included,
            _ => false,
        }
    }

    /// `path` is a library's name as it is written, and `prefix` is where an import may have it from.
    pub(super) fn covers_path(&self, prefix: &[String], path: &[String]) -> bool {
        let Self::Name { parts, .. } = self else { return false };
        // `std::ranges::sort` is `std::sort` in another form.
        let is_kept = |part: &&String| *part != "ranges" || parts.contains(part);
        let whole: Vec<_> = prefix.iter().chain(path).filter(is_kept).collect();
        // What lies in the prefix alone is not used here, but only imported.
        let mut windows =
            whole.windows(parts.len()).skip((prefix.len() + 1).saturating_sub(parts.len()));
        windows.any(|window| window.iter().copied().eq(parts))
    }

    /// Whether it is the header that declares this function of C++'s library.
    pub(super) fn declares(&self, function: &str) -> bool {
        matches!(self, Self::Header(own) if own == "algorithm") && is_among(OF_ALGORITHM, function)
    }

    /// For the method or field `name` of a library's object. `is_its_type` says whether the object
    /// may have the type in a rule such as `list.sort`.
    pub(super) fn covers_member(&self, name: &str, is_its_type: impl Fn(&str) -> bool) -> bool {
        match self {
            Self::Name { parts, .. } => match &parts[..] {
                [.., owner, last] => last == name && is_its_type(owner),
                _ => parts == &[name],
            },
            _ => false,
        }
    }
}

fn as_in_cpp(header: &str) -> String {
    match header.strip_suffix(".h").filter(|it| is_among(C_HEADERS, it)) {
        Some(name) => format!("c{name}"),
        None => header.to_owned(),
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Loop => formatter.write_str("a loop"),
            Self::Global => formatter.write_str("a global variable"),
            Self::Recursion => formatter.write_str("recursion"),
            Self::Header(name) => write!(formatter, "<{name}>"),
            Self::Name { text, .. } => write!(formatter, "`{text}`"),
        }
    }
}
