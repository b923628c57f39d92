//! Which toolchains an assignment needs, and which this machine has.

use super::{builder::Builder, frameworks::Lookup, launch::Launch};
use crate::files::Files;
use crate::language::{FRAMEWORKS, Framework, LanguageSettings, LanguageSetup, Languages};
use crate::model::{Ending, Error, Result, ToolchainStatus};
use crate::sandbox::Folder;
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

/// Starts each language's compiler, in the sandbox, to ask its version.
pub fn toolchain_status(builder: &Builder) -> Vec<ToolchainStatus> {
    let status = |setup: &LanguageSetup| ToolchainStatus {
        language: setup.name.clone(),
        found: version(builder, setup).map_err(|error| error.to_string()),
    };
    builder.resolver.languages.iter().map(|setup| status(setup)).collect()
}

/// Looks for each test framework as a grading would, also among the assignment's libraries.
pub fn framework_status(builder: &Builder) -> Vec<ToolchainStatus> {
    let lookup = Lookup { sandbox: builder.sandbox, compiler: &builder.compiler };
    let status = |framework: &&dyn Framework| {
        let setup = builder.resolver.languages.named(framework.language().facts().name)?;
        let mut given = framework.prelude(&Files::default());
        let has_jars = setup.language.facts().runtime.is_some_and(|it| it.bundle.is_some());
        given
            .by_name
            .extend(builder.resolver.libraries.by_name.clone().into_iter().filter(|_| has_jars));
        let found = lookup.locate(*framework, setup, &given).map(|it| (it.place, String::new()));
        Some(ToolchainStatus {
            language: framework.name().into(),
            found: found.map_err(|it| it.to_string()),
        })
    };
    FRAMEWORKS.iter().filter_map(status).collect()
}

fn version(builder: &Builder, setup: &LanguageSetup) -> Result<(PathBuf, String)> {
    let (commands, facts, tools) =
        (&setup.commands, setup.language.facts(), &builder.compiler.steps.tools);
    let name = commands.build.first().or(commands.run.first()).map_or("", String::as_str);
    let tool = tools.for_language(name, setup)?;
    let mut launch = Launch::default();
    let path = launch.provide(tools, &tool)?;
    launch.push(path);
    launch.push(if facts.build.starts_with(name) { facts.version_argument } else { "--version" });
    let folder = Folder::Fresh { files: Vec::new() };
    let run = builder.sandbox.run(&launch.command(&[], builder.compiler.limits, folder), &[])?;
    let said = String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).into_owned();
    let said = said.trim().lines().next().unwrap_or_default().to_owned();
    if run.ending != Ending::Exited(0) && setup.is_built_in() {
        let (path, what) = (tool.real.display(), facts.what_to_install());
        return Err(Error::Fault(format!("{path} does not start ({said}); install {what}")));
    }
    Ok((tool.real, said))
}

#[derive(Debug, Default)]
pub struct Toolchains {
    /// Their names on Debian and Ubuntu.
    pub packages: BTreeSet<&'static str>,
    /// The languages whose tools the assignment chose itself.
    pub unknown: Vec<String>,
}

/// For the languages that students may use, and those of the `staff` files.
pub fn toolchains_needed(settings: &LanguageSettings, staff: &[&Path]) -> Result<Toolchains> {
    let languages = Languages::new(settings)?;
    let of_staff = staff.iter().filter_map(|path| languages.of_file(&path.to_string_lossy()));
    let mut needed = Toolchains::default();
    for setup in languages.iter().filter(|language| language.allowed).chain(of_staff) {
        needed.packages.extend(setup.language.facts().install.map(|(_, package)| package));
        let stock = LanguageSetup::stock(setup.language).commands;
        let is_stock = (setup.commands.build.first(), setup.commands.run.first())
            == (stock.build.first(), stock.run.first());
        if !is_stock && !needed.unknown.contains(&setup.name) {
            needed.unknown.push(setup.name.clone());
        }
    }
    Ok(needed)
}
