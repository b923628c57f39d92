//! Reads the messages of a C or C++ build: the compiler's, the linker's and those of `make`.

use crate::language::{
    diagnostics::{by_line, in_usual_form},
    source_names::SourceNames,
};
use crate::model::{Diagnostic, Location, Severity};

/// As GNU ld, gold and lld say them.
const LINKER_ERRORS: [&str; 6] = [
    "undefined reference to ",
    "multiple definition of ",
    "cannot find -l",
    "undefined symbol: ",
    "duplicate symbol: ",
    "unable to find library -l",
];

pub fn diagnostics(messages: &str, names: &SourceNames) -> Vec<Diagnostic> {
    let mut all = by_line(messages, |lines| {
        let line = lines.first().filter(|it| !it.starts_with([' ', '\t']))?;
        // A linker may name the line of a call, but what is wrong is the file that lacks the function.
        let of_linker = LINKER_ERRORS.iter().find_map(|it| line.find(&format!(": {it}")));
        let of_linker = of_linker.map(|at| (None, line[at + 2..].to_owned()));
        let (location, message) = of_linker.or_else(|| in_a_makefile(line, names))?;
        Some((Severity::Error, location, message))
    });
    let usual = in_usual_form(messages, names).into_iter();
    let usual: Vec<_> =
        usual.filter(|it| all.iter().all(|of| of.message_line != it.message_line)).collect();
    all.extend(usual);
    all.sort_by_key(|it| it.message_line);
    all
}

/// `Makefile:2: *** missing separator.  Stop.`
fn in_a_makefile(line: &str, names: &SourceNames) -> Option<(Option<Location>, String)> {
    let (place, message) = line.split_once(": *** ")?;
    Some((Some(names.place(place)?), message.trim_end_matches(".  Stop.").to_owned()))
}
