//! Changes a program that failed to build where the cause may be this machine's compiler.

use super::{cmake, course_flags::state_a_rule, dialects, rewrites};
use crate::language::{code::Code, diagnostics, source_names::SourceNames, step::BuildRequest};
use crate::model::{Guess, GuessKind, Severity};

pub fn mended(request: &BuildRequest, messages: &str) -> Option<Code> {
    let commands = request.commands;
    if !commands.is_stock_build || state_a_rule(&commands.flags) {
        return None;
    }
    let (mut code, is_cpp) = (request.code.clone(), commands.build.iter().any(|it| it == "c++"));
    let sources = code.files.names().map(str::to_owned).collect();
    let names = SourceNames { sources, renamed: code.renamed.clone(), ..SourceNames::default() };
    let mut errors = diagnostics::in_usual_form(messages, &names);
    errors.retain(|it| it.severity == Severity::Error);
    let mut flags = dialects::flags_for(&code, is_cpp, &errors, messages);
    if is_cpp && cmake::wants_cpp23(&code) {
        flags.insert("-std=gnu++2b".into());
    }
    let flags: Vec<_> = flags.into_iter().filter(|it| !code.flags.contains(it)).collect();
    let is_rewritten = rewrites::rewrite(&mut code, is_cpp, &errors);
    if flags.is_empty() {
        return is_rewritten.then_some(code);
    }
    let shown = flags.join(" ").replace("-include", "-include ");
    let text = format!("The usual flags failed, so {shown} was added.");
    code.guesses.push(Guess::new(GuessKind::Toolchain, [], text));
    code.flags.extend(flags);
    Some(code)
}
