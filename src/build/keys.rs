//! The hashes that name a build, a step and a program.
//!
//! A program's identity starts the key of each of its recorded runs. So a change to how it, or the
//! build's key, is made has every grading folder run everything again.

use super::toolchain::Tool;
use crate::language::{BUILT_IN, Code, LanguageSetup, Step};
use crate::store::fingerprint::Digest;
use blake3::Hash;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What a build gets from the machine.
pub struct Machine {
    pub tools: Vec<Tool>,
    /// A compiler that could read the answers may have built them in.
    pub answers_hidden: bool,
}

impl Machine {
    fn add_to<'d>(&self, digest: &'d mut Digest) -> &'d mut Digest {
        digest.list(self.tools.iter().map(|it| &it.identity)).bytes([self.answers_hidden.into()])
    }
}

/// Covers what was asked for, and not the steps that get there: those only save time.
pub fn of_build(setup: &LanguageSetup, code: &Code, sanitize: &str, machine: &Machine) -> Hash {
    let (commands, mut digest) = (&setup.commands, Digest::default());
    digest.list([VERSION, &setup.name, sanitize, &code.entry]);
    digest.list(&commands.build).list(&commands.flags).list(&code.sources).list(commands.standards);
    digest.list(setup.language.facts().env.iter().flat_map(|it| [it.0, it.1]));
    digest.list(code.renamed.iter().flat_map(|it| [it.0, it.1]));
    // Left out while empty, so that stored keys stay valid.
    if !code.flags.is_empty() {
        digest.list(&code.flags);
    }
    if !code.libraries.is_empty() {
        digest.list(&code.libraries);
    }
    machine.add_to(&mut digest).files(&code.files).finish()
}

/// For a step that needs no earlier ones.
pub fn of_step(setup: &LanguageSetup, step: &Step, machine: &Machine) -> Hash {
    let mut digest = Digest::default();
    digest.list([VERSION, &setup.name]).value(&step.commands).value(&step.env);
    machine.add_to(&mut digest).files(&step.files).finish()
}

/// `tools` are the identities of those that its runs use.
pub fn of_program(build: &Hash, setup: &LanguageSetup, tools: &[String]) -> Hash {
    let runtime_flags = BUILT_IN.iter().filter_map(|it| Some(it.facts().runtime_flags()?.1));
    let mut digest = Digest::default();
    digest
        .bytes(build.as_bytes())
        .list(&setup.commands.run)
        .list(runtime_flags)
        .list(tools)
        .finish()
}

pub fn of_builtin(name: &str) -> Hash {
    blake3::hash(format!("builtin:{name} {VERSION}").as_bytes())
}

pub fn for_diagnosis(sanitized: &Hash) -> Hash {
    blake3::keyed_hash(sanitized.as_bytes(), b"diagnosis")
}
