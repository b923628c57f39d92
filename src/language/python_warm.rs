//! Which Python programs may start as a fork of a warm interpreter, and what that loads for them.

use super::{
    code::Code,
    interface::WarmStart,
    syntax::{Syntax, has_any},
};
use crate::files::{extension, is_among, stem};

/// Loading these prints nothing, reads no input and leaves nothing that a fork would share.
const PRELOADABLE: &str = "__future__ abc argparse array bisect cmath collections copy csv dataclasses \
    datetime decimal enum fractions functools heapq io itertools json math numpy operator os \
    pathlib queue random re statistics string sys textwrap time typing";

/// With these a program sees its addresses, the moment of a garbage collection, its parent,
/// its group or the code that ends a warm run.
const REVEALING_WORDS: &str = "__del__ ctypes gc getallocatedblocks getpgid getpgrp getppid \
    getrefcount modules psutil resource setpgid setpgrp setprofile setsid settrace \
    tracemalloc weakref";

/// `is_standard` says whether a file has the name of a library's module.
pub fn warm_start(code: &Code, is_standard: impl Fn(&str) -> bool) -> Option<WarmStart> {
    // The server loads modules before the program's folder is on the path.
    let shadows = |part: &str| is_standard(part) || stem(part).ends_with("customize");
    let modules = || code.files.names().filter(|it| is_among("py py3", &extension(it)));
    if modules().flat_map(|it| it.split('/')).any(shadows) {
        return None;
    }
    let (mut has_class, mut may_hash, mut preloads) = (false, false, Vec::new());
    for name in modules() {
        let text = code.files.text(name);
        let syntax = Syntax::parse(tree_sitter_python::LANGUAGE, &text);
        let tokens = syntax.tokens();
        if tokens.iter().any(|it| is_among(REVEALING_WORDS, it.text)) || has_any(&tokens, &["id ("])
        {
            return None;
        }
        has_class |= has_any(&tokens, &["class"]);
        may_hash |= has_any(&tokens, &["set", "frozenset", "hash"])
            || syntax.nodes().iter().any(|it| is_among("set set_comprehension", it.kind()));
        if name == code.entry {
            preloads = leading_imports(&syntax);
        }
    }
    // A set of objects is in the order of their addresses.
    (!(has_class && may_hash)).then(|| WarmStart::Forked {
        module: ("sitecustomize.py", include_str!("python_fork_server.py")),
        env: vec![("CASEMARK_PRELOADS", preloads.join(" "))],
    })
}

/// The modules that the program loads before it does anything else. One that was loaded any
/// earlier than usual could make up for an import that the program forgot.
fn leading_imports(syntax: &Syntax) -> Vec<String> {
    let mut modules = Vec::new();
    for statement in syntax.statements() {
        let words: Vec<_> = statement.iter().map(|it| it.text).collect();
        let named: Vec<&[&str]> = match &words[..] {
            // A comment or a docstring.
            quotes if quotes.iter().all(|it| it.ends_with(['"', '\''])) => continue,
            ["import", list @ ..] => list.split(|word| *word == ",").collect(),
            ["from", rest @ ..] => vec![rest],
            _ => break,
        };
        for words in named {
            let name = words.iter().take_while(|it| !is_among("as import", it));
            if !words.first().is_some_and(|top| is_among(PRELOADABLE, top)) {
                return modules;
            }
            modules.push(name.copied().collect());
        }
    }
    modules
}

#[cfg(test)]
mod tests {
    use super::*;

    fn preloads(text: &str) -> Option<String> {
        let start = warm_start(&Code::of_one_file("main.py", text), |_| false)?;
        let WarmStart::Forked { env, .. } = start else { panic!("{start:?}") };
        Some(env[0].1.clone())
    }

    #[test]
    fn only_the_imports_before_anything_else_are_preloaded() {
        let text =
            "#!/bin/python\n'Adds.'\nimport sys, os.path as p\nfrom numpy.linalg import inv\n";
        assert_eq!(preloads(text).unwrap(), "sys os.path numpy.linalg");
        assert_eq!(preloads("import re\nprint(1)\nimport numpy\n").unwrap(), "re");
        assert_eq!(preloads("import re, helper, numpy\n").unwrap(), "re");
        assert_eq!(preloads("from . import numpy\n").unwrap(), "");
    }

    #[test]
    fn a_program_that_could_tell_starts_cold() {
        for text in ["print(id(1))", "import gc", "class A: pass\nprint({A(), A()})"] {
            assert_eq!(preloads(text), None, "{text}");
        }
        assert!(preloads("id = 3  # gc\nprint({id, 'weakref'})").is_some());
    }
}
