//! Lays a built program out, with all that it looks for when it runs.

use super::Builder;
use crate::model::Result;
use crate::program::{
    compile::{OUT, PROGRAM, substitute},
    entry::Plan,
    files::{Files, base_name, parent, relative_to},
    gather::is_code,
    java,
    language::{Family, JAVA_FLAGS, NODE_FLAGS, words},
    launch::Launch,
    python,
};
use std::path::Path;

impl Builder<'_> {
    pub(super) fn install(
        &self,
        plan: &Plan,
        mut products: Files,
        entry: &str,
        folder: &Path,
    ) -> Result<Launch> {
        let (files, family) = (&plan.files, plan.language.family());
        let mut launch = self.launch(plan, entry, folder)?;
        // `sys.path.append("lib")` looks for modules in the working folder.
        let needs_code =
            family == Family::Python && files.names().any(|it| files.text(it).contains("sys.path"));
        for (name, file) in &files.by_name {
            if is_code(name, &self.languages) && !needs_code {
                continue;
            }
            let beside_entry = relative_to(parent(&plan.entry), name).filter(|it| !files.has(it));
            let places = [name.as_str()].into_iter().chain(beside_entry);
            launch.supplied.extend(places.map(|place| (folder.join(name), place.into())));
            if family == Family::Java {
                let place = format!("{OUT}/{}", java::resource_name(name));
                products.by_name.entry(place).or_insert_with(|| file.clone());
            }
        }
        for library in products.names().filter(|it| base_name(it).contains(".so")) {
            launch.search_first("LD_LIBRARY_PATH", &folder.join(parent(library)));
        }
        files.write_into(folder)?;
        products.write_into(folder)?;
        Ok(launch)
    }

    fn launch(&self, plan: &Plan, entry: &str, folder: &Path) -> Result<Launch> {
        let language = plan.language;
        let mut launch = Launch::default();
        launch.readable.push(folder.to_owned());
        launch.set_env(language.declared.env);
        let is_nested_python = language.family() == Family::Python && !parent(entry).is_empty();
        if is_nested_python {
            launch.search_first("PYTHONPATH", folder);
        }
        let is_in_package = is_nested_python && python::imports_relatively(&plan.files, entry);
        let place = |name: &str| folder.join(name).display().to_string();
        for (index, word) in language.run.iter().enumerate() {
            let quote = |text: String| match shlex::try_quote(&text) {
                Ok(quoted) if word.contains(' ') => quoted.into_owned(),
                _ => text,
            };
            let values = [
                ("{program}", place(PROGRAM)),
                ("{out}", place(OUT)),
                ("{folder}", folder.display().to_string()),
                ("{entry}", quote(place(entry))),
                ("{class}", quote(plan.class.clone())),
            ];
            match word.as_str() {
                "{java_flags}" => words(JAVA_FLAGS).iter().for_each(|it| launch.push_template(it)),
                "{node_flags}" => words(NODE_FLAGS).iter().for_each(|it| launch.push_template(it)),
                "{flags}" => language.flags.iter().for_each(|it| launch.push(it)),
                "{entry}" if is_in_package => {
                    launch.push("-m");
                    launch.push(entry.rsplit_once('.').map_or(entry, |it| it.0).replace('/', "."));
                }
                built if index == 0 && built.starts_with("./") => launch.push(place(built)),
                tool if index == 0 && !tool.contains('{') => {
                    let path = launch
                        .provide(&self.compiler.tools, &self.compiler.tool(tool, language)?)?;
                    launch.push(path);
                }
                word => launch.push_template(&substitute(word, &values)),
            }
        }
        Ok(launch)
    }
}
