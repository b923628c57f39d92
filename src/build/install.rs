//! Lays a built program out, with all that it looks for when it runs.

use super::{
    launch::Launch,
    toolchain::{Tools, is_system},
};
use crate::files::{File, Files, base_name, extension, is_among, parent, relative_to};
use crate::language::{
    Argument, BUILT_IN, LanguageSetup, Languages, OUT, PROGRAM, RunNeeds, is_generated, substitute,
    words,
};
use crate::model::{Guess, GuessKind, Result};
use crate::project::{Resolved, SourceProject, no_program, pick};
use std::path::Path;

pub struct Installer<'a> {
    pub tools: &'a Tools<'a>,
    pub languages: &'a Languages,
    pub project: &'a SourceProject,
    /// The project's, with the helpers that its build had.
    pub setup: &'a LanguageSetup,
    pub folder: &'a Path,
}

impl Installer<'_> {
    /// Also gives the guess, if a build tool made several programs.
    pub fn install(&self, mut products: Files) -> Resolved<(Launch, Option<Guess>)> {
        let (SourceProject { setup, code, .. }, folder) = (self.project, self.folder);
        let is_build_tool = !setup.language.facts().governs.is_empty();
        let (entry, guess) =
            match is_build_tool && setup.commands.run.iter().any(|it| it == "{entry}") {
                true => self.made_program(&products)?,
                false => (code.entry.clone(), None),
            };
        let needs = setup.language.run_needs(code);
        let mut launch = self.launch(&entry, &needs)?;
        let is_supplied = |name: &str| {
            (!self.languages.is_code(name)
                || needs.code_in_working_folder
                || code.runs_among_its_code)
                && !(code.is_harnessed && is_generated(name))
                && !needs.libraries.iter().any(|it| it == name)
        };
        for (name, file) in code.files.by_name.iter().filter(|it| is_supplied(it.0)) {
            let beside_entry =
                relative_to(parent(&code.entry), name).filter(|it| !code.files.has(it));
            let places = [name.as_str()].into_iter().chain(beside_entry);
            launch.supplied.extend(places.map(|place| (folder.join(name), place.into())));
            if let Some(place) = setup.language.resource_place(name) {
                products.by_name.entry(place).or_insert_with(|| file.clone());
            }
        }
        for library in products.names().filter(|it| base_name(it).contains(".so")) {
            launch.search_first("LD_LIBRARY_PATH", &folder.join(parent(library)));
        }
        code.files.write_into(folder)?;
        products.write_into(folder)?;
        Ok((launch, guess))
    }

    fn made_program(&self, products: &Files) -> Resolved<(String, Option<Guess>)> {
        let is_program = |name: &str, file: &File| {
            file.executable
                && (file.is_native() || file.is_script())
                && !is_among("so dylib", &extension(name))
        };
        let mut made: Vec<_> =
            products.by_name.iter().filter(|it| is_program(it.0, it.1)).collect();
        made.sort_by_key(|it| &it.1.bytes);
        made.dedup_by_key(|it| &it.1.bytes);
        let tool = &self.project.setup.name;
        if made.is_empty() {
            return no_program(format!(
                "`{tool}` built no program; its first target should build one"
            ));
        }
        let names = made.iter().map(|it| it.0.clone()).collect();
        let chosen = pick(self.languages, &Files::default(), names)?;
        let text = format!("Of the programs that `{tool}` built, {chosen} was started.");
        let guess = (made.len() > 1).then(|| Guess::new(GuessKind::EntryPoint, [&*chosen], text));
        Ok((chosen, guess))
    }

    /// Those of the system's own compilers are found as they are.
    fn provide_compilers_libraries(&self, launch: &mut Launch) -> Result<()> {
        for tool in self.tools.for_build(self.setup)?.iter().filter(|it| !is_system(&it.real)) {
            let path = launch.provide(self.tools, tool)?;
            let folders = path.ancestors().nth(2).map(|it| [it.join("lib"), it.join("lib64")]);
            for folder in folders.iter().flatten().filter(|it| it.is_dir()) {
                launch.search_first("LD_LIBRARY_PATH", folder);
            }
        }
        Ok(())
    }

    fn launch(&self, entry: &str, needs: &RunNeeds) -> Result<Launch> {
        let (SourceProject { setup, code, .. }, folder) = (self.project, self.folder);
        let facts = setup.language.facts();
        let mut launch = Launch::default();
        launch.readable.push(folder.to_owned());
        launch.set_env(facts.env);
        if facts.runs_with_compilers_libraries {
            self.provide_compilers_libraries(&mut launch)?;
        }
        // A course's own command or flags may start the runtime in another way.
        let is_stock = setup.commands.run == words(facts.run) && setup.commands.flags.is_empty();
        launch.warm_start = needs.warm_start.clone().filter(|_| is_stock);
        let module_path = facts.runtime.and_then(|it| it.module_path_variable);
        if let Some(variable) = module_path.filter(|_| needs.modules_from_root) {
            launch.search_first(variable, folder);
        }
        let place = |name: &str| folder.join(name).display().to_string();
        let is_code_path = |previous, word| {
            matches!(setup.language.argument(previous, word), Argument::CodePath(_))
        };
        for (index, word) in setup.commands.run.iter().enumerate() {
            let quote = |text: String| match shlex::try_quote(&text) {
                Ok(quoted) if word.contains(' ') => quoted.into_owned(),
                _ => text,
            };
            let values = [
                ("{program}", place(PROGRAM)),
                ("{out}", place(OUT)),
                ("{folder}", folder.display().to_string()),
                ("{entry}", quote(place(entry))),
                ("{class}", quote(code.class.clone())),
            ];
            let mut runtime_flags = BUILT_IN.iter().filter_map(|it| it.facts().runtime_flags());
            match word.as_str() {
                "{flags}" => setup.commands.flags.iter().for_each(|it| launch.push(it)),
                "{entry}" if let Some(words) = &needs.entry_words => {
                    words.iter().for_each(|it| launch.push(it));
                }
                word if let Some((_, flags)) = runtime_flags.find(|it| it.0 == word) => {
                    words(flags).iter().for_each(|it| launch.push_template(it));
                }
                built if index == 0 && built.starts_with("./") => launch.push(place(built)),
                tool if index == 0 && !tool.contains('{') => {
                    let path =
                        launch.provide(self.tools, &self.tools.for_language(tool, setup)?)?;
                    launch.push(path);
                }
                word if index > 0 && is_code_path(&setup.commands.run[index - 1], word) => {
                    let libraries = needs.libraries.iter().map(|it| place(it));
                    let places: Vec<_> =
                        [substitute(word, &values)].into_iter().chain(libraries).collect();
                    launch.push(places.join(":"));
                }
                word => launch.push_template(&substitute(word, &values)),
            }
        }
        Ok(launch)
    }
}
