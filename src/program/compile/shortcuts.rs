//! Work that is done once for many builds: precompiled headers and Go's standard library.

use super::{Compiler, Job, OUT, broken, is_go_seed, own_plan};
use crate::program::{
    entry::Plan,
    files::{File, Files},
    go,
    headers::{self},
    language::{Language, words},
    launch::Launch,
};
use crate::{
    model::{Ending, Result},
    sandbox::Folder,
};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

impl Compiler<'_> {
    /// Flags that save time and leave the program as it would be.
    pub(super) fn shortcuts(
        &self,
        plan: &Plan,
        standard: Option<&str>,
        launch: &mut Launch,
    ) -> Vec<String> {
        let mut flags = vec!["-pipe".to_owned()];
        if plan.language.flags.is_empty() && Path::new("/usr/bin/ld.gold").exists() {
            flags.push("-fuse-ld=gold".into());
        }
        let sets =
            self.header_sets.get().filter(|_| standard == plan.language.standards.first().copied());
        if let Some(set) = sets.and_then(|sets| headers::best_for(sets, &headers::leading(plan))) {
            let text: String = set.iter().map(|name| format!("#include <{name}>\n")).collect();
            if let Some(folder) =
                self.precompiled.get(&text, || self.precompile(plan.language, &text))
            {
                flags.extend(["-include".into(), folder.join("std.h").display().to_string()]);
                launch.readable.push(folder);
            }
        }
        flags
    }

    /// If this fails, builds are only slower.
    fn precompile(&self, language: &Language, text: &str) -> Option<PathBuf> {
        let folder = self.sandbox.scratch_dir().ok()?;
        Files::single("std.h", File::text(text)).write_into(&folder).ok()?;
        let mut launch = Launch::default();
        let compiler =
            launch.provide(&self.tools, self.build_tools(language).ok()?.first()?).ok()?;
        launch.push(compiler);
        // Writing the header out is mostly look-ups in one huge table.
        launch.set_env(&[("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")]);
        let stock = language.build.iter().skip(2).take_while(|word| *word != "{includes}");
        let own =
            language.flags.iter().filter(|it| !it.starts_with("-l") && !it.starts_with("-Wl,"));
        language.standards.iter().take(1).for_each(|word| launch.push(word));
        stock.chain(own).for_each(|word| launch.push(word));
        words("-x c++-header std.h -o std.h.gch").into_iter().for_each(|word| launch.push(word));
        let command = launch.command(&[], self.own_limits(), Folder::Kept(folder.clone()));
        let run = self.sandbox.run(&command, &[]).ok()?;
        (run.ending == Ending::Exited(0)).then_some(folder)
    }

    pub(super) fn give_go_a_cache(
        &self,
        plan: &Plan,
        folder: &Path,
        launch: &mut Launch,
    ) -> Result<()> {
        launch.search_first("GOCACHE", &folder.join(go::CACHE_FOLDER));
        // Go ignores a go.mod that lies in the temporary folder itself.
        launch.search_first("TMPDIR", &folder.join(OUT));
        launch.search_first("GOPATH", &folder.join(".gopath"));
        launch.set_env(&[("GOMEMLIMIT", "1GiB"), ("GOGC", "400")]);
        if is_go_seed(plan) || !plan.language.stock_build {
            return Ok(());
        }
        let make = || {
            let stock = Language::stock(plan.language.declared);
            let job =
                Job { plan: &own_plan(&stock, "main.go", go::SEED_PROGRAM), sanitized: false };
            let key = self.key(job)?;
            let outcome = match self.cached(&key) {
                Some(outcome) => outcome,
                None => self.attempt(job, None, self.own_limits())?,
            };
            if outcome.failure.is_some() {
                return Err(broken(&stock, &outcome));
            } else if outcome.wall.is_some() {
                self.cache.put(&key, &outcome.pack());
            }
            go::Seed::new(&outcome.products, self.sandbox.scratch_dir()?).map(Arc::new)
        };
        let seed = self.go_seed.get_or_init(make).clone()?;
        launch.readable.push(seed.folder.clone());
        seed.link_into(folder)
    }
}
