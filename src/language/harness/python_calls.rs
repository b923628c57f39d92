//! Calls in Python. The call is no part of the build: the harness reads it when it runs.

use super::{
    definitions::{Definitions, Kind},
    interface::{CALL_FILE, Harness, Piece},
    own_files::{own, words_of_calls},
    python_files::{answer_imports, definitions, imported, literal, start_with},
};
use crate::language::{code::Code, interface::Language, python::Python};
use crate::model::{Guess, GuessKind};
use std::sync::Arc;
use tree_sitter::Language as Grammar;

pub struct PythonCalls;

impl Harness for PythonCalls {
    fn language(&self) -> &'static dyn Language {
        &Python
    }

    fn grammar(&self) -> Grammar {
        tree_sitter_python::LANGUAGE.into()
    }

    fn definitions(&self, _: &str, text: &str) -> Arc<Definitions> {
        definitions(text)
    }

    fn missing_name(&self) -> &'static str {
        r"NameError: name '(\w+)'|has no attribute '(\w+)'|cannot import name '(\w+)'"
    }

    fn batch_of(&self, code: &Code, call: &Piece) -> Vec<String> {
        let outline = Python.outline("", &call.text);
        let mut batch = modules_in_scope(code, call).0;
        batch.extend(outline.imports.iter().map(|it| it.name.clone()));
        batch
    }

    fn add_calls(&self, code: &mut Code, calls: &[&Piece]) {
        let texts: Vec<_> = calls.iter().map(|it| &*it.text).collect();
        answer_imports(code, &texts);
        let all = own(&Python, code);
        let (modules, guess) =
            calls.first().map_or((all.clone(), None), |it| modules_in_scope(code, it));
        code.guesses.extend(guess);
        code.sources = imported(code, &modules, &texts);
        let (modules, all) = (literal(&modules), literal(&all));
        let start = format!(
            "import casemark_calls\ncasemark_calls.main({modules}, {all}, \"{CALL_FILE}\")\n"
        );
        start_with(
            code,
            &[("casemark_calls.py", include_str!("runners/casemark_calls.py"))],
            &start,
        );
    }
}

/// The modules that define the call's names; with none such, the likeliest. Also the guess, where
/// another module defines one of the same functions.
fn modules_in_scope(code: &Code, call: &Piece) -> (Vec<String>, Option<Guess>) {
    let (all, words) = (own(&Python, code), words_of_calls(&PythonCalls, &[call]));
    let (mut modules, mut guess) = (Vec::<String>::new(), None);
    modules.extend(all.iter().find(|it| **it == code.entry).cloned());
    for word in &words {
        let defines = |name: &&String, kinds: &[Kind]| {
            let found = definitions(&code.files.text(name));
            found
                .all
                .iter()
                .any(|it| it.name == *word && it.owner.is_none() && kinds.contains(&it.kind))
        };
        let is_code = |name: &&String| defines(name, &[Kind::Function, Kind::Type]);
        // A script's own `data = […]` is no reason to load it for a call that has its own `data`.
        let is_value = |name: &&String| {
            let of_call = definitions(&call.text);
            defines(name, &[Kind::Variable]) && of_call.all.iter().all(|it| it.name != *word)
        };
        let Some(chosen) = all.iter().find(is_code).or(all.iter().find(is_value)) else { continue };
        let differs = |it: &&String| code.files.text(it) != code.files.text(chosen);
        if let Some(rival) =
            all.iter().filter(is_code).find(differs).filter(|_| code.entry.is_empty())
        {
            let text = format!("Of {chosen} and {rival}, the functions of the first were called.");
            guess = Some(Guess {
                doubtful: true,
                ..Guess::new(GuessKind::EntryPoint, [&**chosen], text)
            });
        }
        modules.extend((!modules.contains(chosen)).then(|| chosen.clone()));
    }
    modules.sort_by_key(|name| all.iter().position(|it| it == name));
    if modules.is_empty() {
        modules.extend(all.first().cloned());
    }
    (modules, guess)
}
