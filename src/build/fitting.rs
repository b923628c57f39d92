//! Builds a submission with calls and test files. They are built together while that works, and
//! what does not compile is then found and left out, so that it costs only itself.

use super::{
    builder::{BuildFailure, Builder, Built, Scheduled},
    frameworks::{Lookup, advice},
    messages::{Block, blocks, of_own_files},
    program::{Profile, Program},
};
use crate::language::{
    Code, Harness, LanguageSetup, Piece, harness_of, is_generated, lacked_name, reachable,
};
use crate::model::{Diagnostic, Error, Hint, HintKind, Obstacle, Result};
use crate::project::{Form, Project, SourceProject};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

#[derive(Debug, Clone)]
pub enum Fit {
    Ready(Arc<Program>),
    Misfit(Arc<Misfit>),
}

impl Fit {
    pub fn misfit(&self) -> Option<&Misfit> {
        match self {
            Self::Ready(_) => None,
            Self::Misfit(misfit) => Some(misfit),
        }
    }
}

/// Why a submission cannot be built with one piece.
#[derive(Debug, Clone, Default)]
pub struct Misfit {
    /// As a failed build's: "it does not compile", or the limit that it met.
    pub reason: String,
    pub error: Option<Diagnostic>,
    /// The compiler's lines from that error on.
    pub lines: Vec<String>,
    /// The error lies in the student's own code, whatever calls that.
    pub is_own_error: bool,
    pub hit_time_limit: bool,
    pub hint: Option<Hint>,
    /// One of the piece's `needs`, for want of which nothing was built.
    pub lacks: Option<String>,
}

/// Pieces that are built together, by their indices, and the project with their harness.
pub struct Batch {
    pub pieces: Vec<usize>,
    pub project: Project,
    code: Code,
}

pub struct Plan {
    /// The first builds to try.
    pub batches: Vec<Batch>,
    /// The pieces that need no build to fail, by their indices.
    pub misfits: Vec<(usize, Fit)>,
}

/// For one submission, which was resolved as a library.
pub struct Fitter<'a> {
    builder: &'a Builder<'a>,
    project: &'a Project,
    library: &'a SourceProject,
    harness: &'static dyn Harness,
    pieces: &'a [Piece],
}

impl<'a> Fitter<'a> {
    pub fn new(
        builder: &'a Builder<'a>,
        project: &'a Project,
        pieces: &'a [Piece],
    ) -> Result<Self> {
        let found = project.source().and_then(|it| Some((it, harness_of(it.setup.language)?)));
        let (library, harness) =
            found.ok_or_else(|| Error::Fault("its functions cannot be called".into()))?;
        Ok(Self { builder, project, library, harness, pieces })
    }

    pub fn plan(&self) -> Result<Plan> {
        let (code, mut misfits) = (&self.library.code, Vec::new());
        let mut batches = BTreeMap::<_, Vec<usize>>::new();
        for (index, piece) in self.pieces.iter().enumerate() {
            if let Some(name) = lacked_name(self.harness, code, piece) {
                let misfit = Misfit { lacks: Some(name.into()), ..Misfit::default() };
                misfits.push((index, Fit::Misfit(misfit.into())));
                continue;
            }
            let key = match piece.framework {
                None => (None, self.harness.batch_of(code, piece)),
                Some(it) if it.joins_files() => {
                    (Some(it.name()), vec![piece.is_secret.to_string()])
                }
                Some(it) => (Some(it.name()), vec![piece.name.clone()]),
            };
            batches.entry(key).or_default().push(index);
        }
        let batches = batches.into_values().map(|it| self.batch(it)).collect::<Result<_>>()?;
        Ok(Plan { batches, misfits })
    }

    fn batch(&self, indices: Vec<usize>) -> Result<Batch> {
        let pieces: Vec<_> = indices.iter().map(|&it| &self.pieces[it]).collect();
        let (mut code, mut setup) = (self.library.code.clone(), self.library.setup.clone());
        (code.is_harnessed, code.unported) = (true, None);
        let languages = &self.builder.resolver.languages;
        if let Some((framework, first)) = pieces.first().and_then(|it| Some((it.framework?, *it))) {
            setup = languages.named(framework.language().facts().name).unwrap_or(&setup).clone();
            let lookup = Lookup { sandbox: self.builder.sandbox, compiler: &self.builder.compiler };
            let ready =
                self.builder.frameworks.ready(&lookup, (framework, first), &setup, &code)?;
            let installation = &ready.installation;
            (code.libraries, code.flags) =
                (installation.libraries.clone(), installation.flags.clone());
            framework.add_tests(&mut code, &pieces);
            code.given.extend(ready.files.names().map(str::to_owned));
            code.files.by_name.extend(ready.files.by_name.clone());
            setup = installation
                .interpreter
                .as_ref()
                .map_or(setup.clone(), |it| with_interpreter(&setup, it));
        } else {
            let mut wider =
                languages.iter().filter(|it| it.language.facts().also_builds == setup.name);
            if pieces.iter().any(|it| self.harness.needs_wider_language(it)) {
                setup = wider.next().unwrap_or(&setup).clone();
            }
            harness_of(setup.language).unwrap_or(self.harness).add_calls(&mut code, &pieces);
        }
        code.guesses.retain(|it| !is_generated(&it.text));
        let source = SourceProject { code: code.clone(), setup, ..self.library.clone() };
        let project = Project { role: self.project.role, form: Form::Source(source.into()) };
        Ok(Batch { pieces: indices, project, code })
    }

    /// What becomes of each piece of the batch. `build` is the batch's own.
    pub fn settle(&self, batch: &Batch, build: &Scheduled) -> Result<Vec<(usize, Fit)>> {
        let all = |fit: Fit| batch.pieces.iter().map(|&it| (it, fit.clone())).collect();
        let code = &batch.code;
        let failure = match self.builder.build_scheduled(build)? {
            Built::Ready(mut program) => {
                Arc::make_mut(&mut program).report = of_own_files(&program.report, code);
                return Ok(all(Fit::Ready(program)));
            }
            Built::NoProgram(_, reason) => {
                return Ok(all(Fit::Misfit(Misfit { reason, ..Misfit::default() }.into())));
            }
            Built::Failed(failure) => failure,
        };
        let errors: Vec<_> = blocks(&failure.report).into_iter().filter(Block::is_error).collect();
        self.rule_out_our_fault(batch, &failure)?;
        let misfit = |block: Option<&Block>| Fit::Misfit(misfit(&failure, block, code).into());
        let (mut fits, mut rest) = (Vec::new(), Vec::new());
        // An error in the student's own code comes first, and may be the cause of all the others.
        let is_own = errors.first().is_some_and(|it| it.is_in_own_file(code));
        let suspects = &errors[..if is_own { 1 } else { errors.len() }];
        for &index in &batch.pieces {
            match suspects.iter().find(|it| it.comes_from(&self.pieces[index])) {
                Some(block) => fits.push((index, misfit(Some(block)))),
                None => rest.push(index),
            }
        }
        let parts = match fits.is_empty() {
            true => self.split(rest, is_own || failure.obstacle == Obstacle::BuildLimit)?,
            false => vec![rest],
        };
        if fits.is_empty() && parts.len() == 1 {
            return Ok(all(misfit(errors.first())));
        }
        for part in parts.into_iter().filter(|it| !it.is_empty()) {
            let batch = self.batch(part)?;
            fits.extend(self.settle(&batch, &build.of_other(&batch.project))?);
        }
        Ok(fits)
    }

    /// Where no error names a piece: by the files that they use. If those are the same, then in
    /// halves, unless the failure is `in_those_files`.
    fn split(&self, pieces: Vec<usize>, in_those_files: bool) -> Result<Vec<Vec<usize>>> {
        let mut by_files = BTreeMap::<BTreeSet<String>, Vec<usize>>::new();
        for &index in &pieces {
            let batch = self.batch(vec![index])?;
            let (code, language) = (&batch.code, self.library.setup.language);
            let used = code.sources.iter().flat_map(|it| reachable(language, &code.files, it));
            by_files
                .entry(used.filter(|it| !code.given.contains(it)).collect())
                .or_default()
                .push(index);
        }
        Ok(match by_files.len() > 1 || in_those_files {
            true => by_files.into_values().collect(),
            false => pieces.chunks(pieces.len().div_ceil(2)).map(<[_]>::to_vec).collect(),
        })
    }

    /// An error where no submission could have been built with the assignment's own files.
    fn rule_out_our_fault(&self, batch: &Batch, failure: &BuildFailure) -> Result<()> {
        let (code, first) = (&batch.code, &self.pieces[batch.pieces[0]]);
        let Some(error) = failure.report.first_error() else { return Ok(()) };
        let is_given = error.location.as_ref().is_some_and(|it| code.given.contains(&it.file));
        let hint = failure.report.hint.as_ref();
        let lacks_flag =
            hint.and_then(|it| it.topic.as_ref()).is_some_and(|it| code.flags.contains(it));
        let syntax_errors = self.library.setup.language.facts().syntax_errors;
        let cause = match (first.framework, hint) {
            (Some(framework), _) if lacks_flag => {
                format!("{} is installed only in part; {}", framework.name(), advice(framework))
            }
            (_, Some(hint)) if is_given && hint.kind == HintKind::MissingLibrary => {
                format!("the assignment's own {}", hint.text)
            }
            _ if is_given && syntax_errors.iter().any(|it| error.message.contains(it)) => {
                format!("the assignment's own {error}")
            }
            _ => return Ok(()),
        };
        Err(Error::Fault(cause))
    }

    /// The failure of all that the student wrote, with no piece. It quotes none, so it may be shown.
    pub fn own_failure(&self, profile: Profile) -> Result<Option<BuildFailure>> {
        let batch = self.batch(Vec::new())?;
        let Built::Failed(failure) = self.builder.build(&batch.project, profile)? else {
            return Ok(None);
        };
        let report = Box::new(of_own_files(&failure.report, &batch.code));
        Ok(report.first_error().is_some().then_some(BuildFailure { report, ..failure }))
    }
}

fn with_interpreter(setup: &LanguageSetup, interpreter: &str) -> Arc<LanguageSetup> {
    let mut setup = setup.clone();
    for command in [&mut setup.commands.build, &mut setup.commands.run] {
        command.iter_mut().take(1).for_each(|first| *first = interpreter.into());
    }
    setup.into()
}

fn misfit(failure: &BuildFailure, block: Option<&Block>, code: &Code) -> Misfit {
    let is_first = block.map(|it| it.diagnostic) == failure.report.first_error();
    let is_own_error = block.is_some_and(|it| it.is_in_own_file(code));
    Misfit {
        reason: failure.reason.clone(),
        error: block.map(|it| it.diagnostic.clone()),
        lines: block.map(|it| it.lines.clone()).unwrap_or_default(),
        is_own_error,
        hit_time_limit: failure.hit_time_limit,
        hint: failure.report.hint.clone().filter(|_| is_first && is_own_error),
        lacks: None,
    }
}
