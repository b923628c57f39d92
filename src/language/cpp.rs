//! C++, and the precompiled headers that pay for themselves over a class. What it shares with C is
//! in `c_family`.

use super::{
    c_family::{
        CFamily, FAMILY_FACTS, PRECOMPILED, Unit, directives, is_for_the_linker, marked,
        possibly_included,
    },
    code::{Code, PRELUDE},
    edits::CPP_EDITS,
    facts::Facts,
    outline::Import,
    step::{Commands, SharedStep, Step, words},
    syntax::Syntax,
};
use crate::files::{File, Files, is_among};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

pub static CPP: CFamily = CFamily {
    facts: Facts {
        name: "cpp",
        aliases: "c++ cxx",
        icpc_codes: "cppgmp",
        extensions: "cpp cc cxx c++ cp",
        grammar: Some(|| tree_sitter_cpp::LANGUAGE.into()),
        edits: Some(&CPP_EDITS),
        also_builds: "c",
        build: "g++ {standard} -O2 -Wall -pthread {includes} -o {program} \
                -x c++ {sources} -x none {flags} -lm",
        // The newer standard's headers take twice as long to compile; the older leaves `data` free.
        standards: &["-std=gnu++17", "-std=gnu++20", "-std=gnu++14"],
        stand_ins: &[("g++", "clang++")],
        install: Some(("G++", "build-essential")),
        trial: Some(("main.cpp", "#include <cstdio>\nint main() {}\n")),
        ..FAMILY_FACTS
    },
    claims: is_cpp_with_capital_c,
    shared_steps: precompiled_headers,
};

/// `.C` is C++ by Unix custom, and C where every name is in capitals.
fn is_cpp_with_capital_c(files: &Files, name: &str) -> bool {
    name.ends_with(".C") && {
        let text = files.text(name);
        let is_cpp_header = |it: &Import| !it.name.contains('.') || it.name.contains("++");
        text.contains("std::") || Unit::of(name, &text).outline.imports.iter().any(is_cpp_header)
    }
}

/// A program gets a set of headers only if it begins by including every one of them. Standard
/// headers may come in any order and more than once, so it sees just what it asked for.
fn precompiled_headers(commands: &Commands, class: &[&Code]) -> Vec<Option<Arc<SharedStep>>> {
    let wanted = |code: &&Code| {
        let is_usual =
            code.flags.iter().all(|it| it == "-ffunction-sections" || is_for_the_linker(it));
        if commands.is_stock_build && is_usual { leading(code) } else { HeaderSet::new() }
    };
    let leading: Vec<_> = class.iter().map(wanted).collect();
    let mut chosen = choose(&leading);
    // This one is kept, and pays for itself at a program's next edit.
    let everything = HeaderSet::from([EVERYTHING]);
    if leading.contains(&everything) && !chosen.contains(&everything) {
        chosen.push(everything.clone());
    }
    let of_headers = |headers: &HeaderSet| {
        let text: String = headers.iter().map(|name| format!("#include <{name}>\n")).collect();
        let files = Files::single(PRECOMPILED, File::text(&text));
        let kept_file = (*headers == everything).then(|| format!("{PRECOMPILED}.gch"));
        Arc::new(SharedStep { kept_file, ..precompile(commands, files, &[], cost(headers)) })
    };
    let steps: BTreeMap<_, _> = chosen.iter().map(|it| (it, of_headers(it))).collect();
    let of_preludes = precompiled_preludes(commands, class);
    let step = |(leading, code): (&HeaderSet, &&Code)| match &code.prelude {
        Some(prelude) => of_preludes.iter().find(|it| it.0 == prelude).map(|it| it.1.clone()),
        None => steps.get(best_for(&chosen, leading)?).cloned(),
    };
    leading.iter().zip(class).map(step).collect()
}

/// Each prelude that enough programs have to pay for it, with its step.
fn precompiled_preludes<'c>(
    commands: &Commands,
    class: &[&'c Code],
) -> Vec<(&'c Files, Arc<SharedStep>)> {
    let preludes = class.iter().filter_map(|code| Some((code.prelude.as_ref()?, &code.flags)));
    let (mut seen, mut steps) = (Vec::new(), Vec::new());
    for (prelude, flags) in preludes.filter(|_| commands.is_stock_build) {
        if seen.contains(&prelude) {
            continue;
        }
        seen.push(prelude);
        if is_compiled_often(prelude, class) {
            let mut files = prelude.clone();
            let text = format!("#include \"../{PRELUDE}\"\n");
            files.by_name.insert(PRECOMPILED.into(), File::text(&text));
            steps.push((prelude, precompile(commands, files, flags, COSTS[0].2).into()));
        }
    }
    steps
}

/// Students who keep the course's header all share one object of the tests.
fn is_compiled_often(prelude: &Files, class: &[&Code]) -> bool {
    const OFTEN: usize = 4;
    let mut distinct = Vec::new();
    class.iter().filter(|it| it.prelude.as_ref() == Some(prelude)).any(|code| {
        let read = possibly_included(&code.files, &code.entry, &code.flags);
        if !distinct.contains(&read) {
            distinct.push(read);
        }
        distinct.len() == OFTEN
    })
}

fn precompile(commands: &Commands, files: Files, flags: &[String], cost: u32) -> SharedStep {
    let stock = commands.build.iter().take_while(|word| *word != "{includes}");
    let own = flags.iter().chain(&commands.flags).filter(|it| !is_for_the_linker(it));
    let mut command: Vec<_> = stock.chain(own).filter(|it| *it != "{standard}").cloned().collect();
    command.extend(commands.standards.first().map(|it| (*it).to_owned()));
    command.extend(words(&format!("-x c++-header {PRECOMPILED} -o {PRECOMPILED}.gch")));
    let step = Step {
        // Writing the header out is mostly look-ups in one huge table.
        env: vec![("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1".into())],
        is_product: |name| name.ends_with(".gch"),
        ..Step::new(files, vec![command])
    };
    SharedStep { step, is_required: false, kept_file: None, cost }
}

type HeaderSet = BTreeSet<&'static str>;

/// How far into a file its first includes are sought.
const LEADING_BYTES: usize = 16 << 10;
const EVERYTHING: &str = "bits/stdc++.h";

/// Rough hundredths of a second to parse each, beyond the parts that they share.
const COSTS: &[(&str, &str, u32)] = &[
    ("", EVERYTHING, 180),
    ("streams", "iostream", 2),
    ("streams", "sstream", 2),
    ("streams", "fstream", 3),
    ("streams", "iomanip", 8),
    ("streams", "iterator", 1),
    ("streams", "regex", 40),
    ("streams", "random", 15),
    ("streams", "complex", 8),
    ("streams", "memory", 8),
    ("", "string", 2),
    ("", "vector", 3),
    ("", "algorithm", 4),
    ("", "functional", 8),
    ("", "cmath", 6),
    ("", "map", 3),
    ("", "set", 2),
    ("", "unordered_map", 4),
    ("", "unordered_set", 3),
    ("", "queue", 3),
    ("", "deque", 2),
    ("", "stack", 2),
    ("", "list", 2),
    ("", "array", 1),
    ("", "tuple", 1),
    ("", "bitset", 2),
    ("", "numeric", 1),
    ("", "chrono", 5),
];
const STREAMS_COST: u32 = 20;

/// Standard headers too small to matter, which do not end the leading run.
const LIGHT: &str = "cassert cctype cerrno cfloat cinttypes climits cstddef cstdint cstdio cstdlib \
    cstring ctime exception limits optional stdexcept string_view utility assert.h ctype.h \
    limits.h math.h stdbool.h stdint.h stdio.h stdlib.h string.h time.h";

/// The costly standard headers with which every source file of the program begins.
fn leading(code: &Code) -> HeaderSet {
    let sets = code.sources.iter().map(|name| leading_in(&code.files.text(name)));
    sets.reduce(|all, own| &all & &own).unwrap_or_default()
}

fn leading_in(text: &str) -> HeaderSet {
    let start = marked(&text[..text.floor_char_boundary(LEADING_BYTES)]);
    let syntax = Syntax::parse(tree_sitter_cpp::LANGUAGE, &start);
    let first_code = syntax.tokens().first().map_or(start.len(), |it| it.node.start_byte());
    let mut headers = HeaderSet::new();
    for directive in directives(&syntax).iter().take_while(|it| it.at < first_code) {
        let include = directive.include().filter(|it| it.is_system);
        let Some(Import { name, .. }) = include else { break };
        match COSTS.iter().find(|it| it.1 == name) {
            Some(&(_, known, _)) => drop(headers.insert(known)),
            None if is_among(LIGHT, &name) => {}
            None => break,
        }
    }
    if headers.contains(EVERYTHING) { [EVERYTHING].into() } else { headers }
}

fn cost(headers: &HeaderSet) -> u32 {
    let own = || COSTS.iter().filter(|it| headers.contains(it.1));
    let shared = if own().any(|it| it.0 == "streams") { STREAMS_COST } else { 0 };
    own().map(|it| it.2).sum::<u32>() + shared
}

/// The chosen set that saves a program with these leading headers the most.
fn best_for<'a>(chosen: &'a [HeaderSet], leading: &HeaderSet) -> Option<&'a HeaderSet> {
    chosen.iter().filter(|it| it.is_subset(leading)).max_by_key(|it| cost(it))
}

/// Greedily, while one more saves more time than it takes to make.
fn choose(programs: &[HeaderSet]) -> Vec<HeaderSet> {
    let mut counts = BTreeMap::new();
    for headers in programs.iter().filter(|it| !it.is_empty()) {
        *counts.entry(headers).or_insert(0_u32) += 1;
    }
    let mut common: Vec<_> = counts.keys().copied().collect();
    common.sort_by_key(|it| std::cmp::Reverse(counts[it]));
    common.truncate(24);
    let pairs = common.iter().flat_map(|a| common.iter().map(move |b| *a & *b));
    let singles = COSTS.iter().map(|it| HeaderSet::from([it.1]));
    let candidates: BTreeSet<_> = pairs.chain(singles).collect();
    let mut chosen = Vec::new();
    while chosen.len() < 8 {
        let saved = |leading| best_for(&chosen, leading).map_or(0, cost);
        let so_far: Vec<_> = counts.iter().map(|(it, count)| (*it, *count, saved(it))).collect();
        let profit = |set: &HeaderSet| {
            let own = cost(set);
            let users = so_far.iter().filter(|it| set.is_subset(it.0));
            let gain: u32 = users.map(|(_, count, saved)| own.saturating_sub(*saved) * count).sum();
            gain.saturating_sub(own * 3)
        };
        match candidates.iter().map(|set| (profit(set), set)).max() {
            Some((1.., set)) => chosen.push(set.clone()),
            _ => break,
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anything_that_could_change_a_header_ends_the_leading_run() {
        let text = "// hi\n#include <cstdio>\n#include<map>\n#define int long\n#include <set>\n";
        assert_eq!(leading_in(text), ["map"].into());
        assert_eq!(leading_in("#include <map>\nint set;\n#include <set>\n"), ["map"].into());
        assert_eq!(leading_in("// \\\n#include <map>\n"), [].into());
        assert_eq!(leading_in("#include \"mine.h\"\n#include <map>\n"), [].into());
    }

    #[test]
    fn a_header_is_precompiled_only_for_several_programs() {
        let everything = HeaderSet::from([EVERYTHING]);
        assert!(choose(&vec![everything.clone(); 2]).is_empty());
        assert_eq!(choose(&vec![everything.clone(); 4]), [everything]);
    }
}
