//! Finds a test framework on this machine, and builds its runner once for everyone.

use super::{compiler::Compiler, keys, launch::Launch, memo::Memo, steps::OWN_TIME};
use crate::files::{File, Files, extension};
use crate::language::{
    BuildRequest, Code, Framework, Installation, LanguageSetup, Machine, OUT, Piece, RUNNER,
};
use crate::model::{Ending, Error, Excerpt, Limits, Result};
use crate::sandbox::{Folder, Sandbox};
use crate::store::fingerprint::Digest;
use std::{path::PathBuf, sync::Arc};

#[derive(Default)]
pub struct Frameworks(Memo<Result<Arc<Ready>>>);

/// A framework that programs can be built with.
pub struct Ready {
    pub installation: Installation,
    /// Its built runner, and its stamp, which so enters the identity of every program.
    pub files: Files,
}

/// This machine, as a framework looks at it: from inside the sandbox.
pub struct Lookup<'a> {
    pub sandbox: &'a Sandbox,
    pub compiler: &'a Compiler<'a>,
}

impl Frameworks {
    /// For the test file `tests`. `library` is a submission, with the assignment's libraries.
    pub fn ready(
        &self,
        lookup: &Lookup,
        (framework, tests): (&dyn Framework, &Piece),
        setup: &LanguageSetup,
        library: &Code,
    ) -> Result<Arc<Ready>> {
        let mut given = framework.prelude(&tests.files);
        let key = format!("{} {}", framework.name(), Digest::default().files(&given).finish());
        self.0.get(&key, || {
            let is_jar = |name: &&String| extension(name) == "jar" && library.files.has(name);
            let jars = library.given.iter().filter(is_jar);
            given.by_name.extend(jars.map(|it| (it.clone(), library.files.by_name[it].clone())));
            let installation = lookup.locate(framework, setup, &given)?;
            let mut files = lookup.runner(framework, &given, &installation)?;
            files.by_name.insert(format!("{RUNNER}/stamp"), File::text(&installation.stamp));
            Ok(Arc::new(Ready { installation, files }))
        })
    }
}

impl Lookup<'_> {
    pub fn locate(
        &self,
        framework: &dyn Framework,
        setup: &LanguageSetup,
        given: &Files,
    ) -> Result<Installation> {
        self.compiler.steps.tools.for_build(setup)?;
        let found = framework.locate(self, &setup.commands, given);
        found.ok_or_else(|| match crate::sandbox::interrupted() {
            true => Error::Interrupted,
            false => Error::Fault(format!(
                "{} is not installed; {}",
                framework.name(),
                advice(framework)
            )),
        })
    }

    fn runner(
        &self,
        framework: &dyn Framework,
        given: &Files,
        found: &Installation,
    ) -> Result<Files> {
        let Some(mut code) = framework.runner(given) else { return Ok(Files::default()) };
        code.files.by_name.extend(given.by_name.clone());
        code.files.by_name.insert("stamp".into(), File::text(&found.stamp));
        code.given.extend(given.names().map(str::to_owned));
        code.libraries.clone_from(&found.libraries);
        let (setup, steps) = (LanguageSetup::stock(framework.language()), &self.compiler.steps);
        let step = setup.language.build(&BuildRequest::new(&code, &setup.commands));
        let key = keys::of_step(&setup, &step, &steps.machine(&setup)?);
        let limits = Limits { cpu: OWN_TIME, ..self.compiler.limits };
        let outcome = steps.cached(&key, || steps.run(&setup, &step, limits))?;
        if outcome.failure.is_some() {
            return Err(Error::Fault(format!(
                "the {} in {} cannot be used; {}. The compiler said: {}",
                framework.name(),
                found.place.display(),
                advice(framework),
                String::from_utf8_lossy(&Excerpt::head(&outcome.messages, 600).text.0).trim()
            )));
        }
        Ok(outcome.products.inside(OUT).moved_into(RUNNER))
    }
}

pub fn advice(framework: &dyn Framework) -> String {
    let (what, packages) = framework.install();
    format!("install {what} (Debian and Ubuntu: apt install {})", packages.join(" "))
}

impl Machine for Lookup<'_> {
    fn find(&self, program: &str) -> Option<PathBuf> {
        Some(self.compiler.steps.tools.find(program)?.real)
    }

    fn output(&self, command: &[&str], files: &Files) -> Option<String> {
        let (tools, mut launch) = (&self.compiler.steps.tools, Launch::default());
        let path = launch.provide(tools, &tools.find(command.first()?)?).ok()?;
        launch.push(path);
        command[1..].iter().for_each(|word| launch.push(word));
        let folder = self.sandbox.scratch_dir().ok()?;
        files.write_into(&folder).ok()?;
        let files = files.names().map(|name| (folder.join(name), name.into())).collect();
        let limits = Limits { cpu: OWN_TIME, ..self.compiler.limits };
        let run =
            self.sandbox.run(&launch.command(&[], limits, Folder::Fresh { files }), &[]).ok()?;
        (run.ending == Ending::Exited(0)).then(|| String::from_utf8_lossy(&run.stdout).into_owned())
    }
}
