//! Builds many programs in one start of their compiler, ahead of their own builds.
//!
//! A batch only fills the build cache. Whatever it does not build cleanly is built alone as usual,
//! so a batch never fails a program and never words a message.

use super::{builder::Builder, compiler::Compiler, outcome::Outcome};
use crate::files::Files;
use crate::language::{Code, DONE, LanguageSetup};
use crate::project::Project;
use blake3::Hash;
use std::{collections::HashSet, time::Duration};

/// A batch takes as long to start as this many builds.
const FEWEST: usize = 2;
const MOST: usize = 40;
/// Under a stricter limit on builds, a program that passes in a batch might not pass alone.
const LEAST_TIME_LIMIT: Duration = Duration::from_secs(10);

pub struct Batch<'p> {
    setup: &'p LanguageSetup,
    /// Each with the key of its build.
    members: Vec<(Hash, &'p Code)>,
}

/// For the ordinary builds of the `projects` that are not in the cache.
pub fn batches<'p>(builder: &'p Builder, projects: &[&'p Project]) -> Vec<Batch<'p>> {
    let compiler = &builder.compiler;
    let is_wanted = builder.sandbox.allows_warm_starts()
        && compiler.limits.cpu >= LEAST_TIME_LIMIT
        && compiler.steps.has_cache();
    let mut batches = Vec::new();
    for setup in builder.resolver.languages.iter().filter(|_| is_wanted) {
        let is_stock = setup.commands.is_stock_build && setup.commands.flags.is_empty();
        let sources = projects.iter().filter_map(|it| it.source());
        let own = sources.filter(|it| is_stock && it.setup.name == setup.name).map(|it| &it.code);
        let able = own.filter(|code| setup.language.can_join_batch(code));
        let mut members: Vec<_> =
            able.filter_map(|code| Some((compiler.key(setup, code, "").ok()?, code))).collect();
        let mut seen = HashSet::new();
        members.retain(|(key, _)| seen.insert(*key) && !compiler.steps.is_cached(key));
        // Few and large, since most of a batch's time is its start.
        let shares = members.chunks(MOST).filter(|it| it.len() > FEWEST);
        batches.extend(shares.map(|members| Batch { setup, members: members.to_vec() }));
    }
    batches
}

impl Batch<'_> {
    pub fn build(&self, builder: &Builder) {
        let Compiler { steps, limits, .. } = &builder.compiler;
        let class: Vec<_> = self.members.iter().map(|(_, code)| *code).collect();
        let step = self.setup.language.batch(&self.setup.commands, &class);
        let Some(Ok(whole)) = step.map(|it| steps.run(self.setup, &it, *limits)) else { return };
        for (index, (key, code)) in self.members.iter().enumerate() {
            if !whole.products.has(&format!("{index}{DONE}")) {
                continue;
            }
            let (folder, mut products) = (format!("{index}/"), Files::default());
            for (name, file) in &whole.products.by_name {
                products
                    .by_name
                    .extend(name.strip_prefix(&folder).map(|it| (it.into(), file.clone())));
            }
            let guesses = self.setup.language.build_guess(code, &products).into_iter().collect();
            let wall = whole.wall.map(|it| it / class.len() as u32);
            steps.cache_ahead(key, &Outcome { products, guesses, wall, ..Outcome::default() });
        }
    }
}
