//! Builds the reference for calls and unit tests.

use super::{
    harnessed::{Fitted, fit_one},
    misfits::judge_misfit,
    stages::Stages,
};
use crate::assignment::{Assignment, Case};
use crate::build::{Builder, Fit, Program};
use crate::language::{Piece, harness_of, names_to_define};
use crate::model::{Error, Result};
use crate::project::{Project, ResolveError, Role};
use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

type ByPiece = HashMap<String, Result<Arc<Program>>>;

pub struct ReferenceFunctions<'a> {
    builder: Arc<Builder<'a>>,
    assignment: &'a Assignment,
    /// By `program`.
    libraries: HashMap<Option<String>, OnceLock<Result<Arc<Project>>>>,
    programs: Mutex<ByPiece>,
}

impl<'a> ReferenceFunctions<'a> {
    pub fn new(builder: Arc<Builder<'a>>, assignment: &'a Assignment) -> Self {
        let parts = assignment.parts.iter().cloned().map(Some).chain([None]);
        let libraries = parts.map(|program| (program, OnceLock::new())).collect();
        Self { builder, assignment, libraries, programs: Mutex::default() }
    }

    /// The part of the reference whose functions the cases with this `program` call.
    pub fn library(&self, program: &Option<String>) -> Result<Arc<Project>> {
        let resolve = || {
            let (source, resolver) = (self.assignment.reference_source()?, &self.builder.resolver);
            let part = self.assignment.part(program);
            let language = self.assignment.tested_language(program);
            match resolver.resolve_library(source, Role::Staff, part, language) {
                Ok(project) => Ok(Arc::new(project)),
                Err(ResolveError::NoProgram(_, cause)) => Err(self.unusable(&cause)),
                Err(ResolveError::Error(error)) => Err(error),
            }
        };
        self.libraries.get(program).map_or_else(resolve, |it| it.get_or_init(resolve).clone())
    }

    /// A case's piece, with the names that the reference defines for a call among its `needs`.
    pub fn piece_of(&self, case: &Case) -> Option<Piece> {
        let mut piece = case.piece.as_deref()?.clone();
        let reference = case.call().and_then(|_| self.library(&case.rules.program).ok());
        if let Some(source) = reference.as_ref().and_then(|it| it.source()) {
            let harness = harness_of(source.setup.language)?;
            piece.needs.extend(names_to_define(harness, &source.code, &piece.text));
        }
        Some(piece)
    }

    /// The reference with the case's `piece`.
    pub fn program(&self, case: &Case, piece: &Piece) -> Result<Arc<Program>> {
        self.prepare(&[case], None);
        self.programs().get(&piece.name).cloned().unwrap_or(Err(Error::Interrupted))
    }

    /// Builds for all of these cases at once. [`Self::program`] tells what went wrong.
    pub fn prepare(&self, cases: &[&Case], stages: Option<Stages>) {
        let mut by_program = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (case, piece) in cases.iter().filter_map(|it| Some((it, it.piece.as_deref()?))) {
            if !self.programs().contains_key(&piece.name) {
                by_program.entry(&case.rules.program).or_default().insert(&piece.name, piece);
            }
        }
        for (program, pieces) in by_program {
            let pieces: Vec<Piece> = pieces.into_values().cloned().collect();
            let built = self.build(program, &pieces, stages);
            let built = built.unwrap_or_else(|error| vec![Err(error); pieces.len()]);
            self.programs().extend(pieces.into_iter().map(|it| it.name).zip(built));
        }
    }

    fn build(
        &self,
        program: &Option<String>,
        pieces: &[Piece],
        stages: Option<Stages>,
    ) -> Result<Vec<Result<Arc<Program>>>> {
        let project = self.library(program)?;
        let fits = match fit_one(&self.builder, &project, pieces, stages)? {
            Fitted::Pieces(fits) => fits,
            Fitted::Failed(failure) => return Err(self.unusable(&failure.first_cause())),
        };
        let built = |(fit, piece): (Fit, &Piece)| match fit {
            Fit::Ready(program) => Ok(program),
            Fit::Misfit(misfit) => {
                let failure = judge_misfit(&misfit, &project, piece).failure.unwrap_or_default();
                Err(self.mismatch(piece, &failure.reason))
            }
        };
        Ok(fits.into_iter().zip(pieces).map(built).collect())
    }

    fn unusable(&self, cause: &str) -> Error {
        match self.assignment.reference_source() {
            Ok(source) => Error::Invalid(format!("the reference {source} cannot be used: {cause}")),
            Err(error) => error,
        }
    }

    fn mismatch(&self, piece: &Piece, reason: &str) -> Error {
        let Assignment { root, cases_dir, hide_secret, .. } = self.assignment;
        let folder = if piece.framework.is_some() { root } else { cases_dir };
        let reason = match piece.is_secret && *hide_secret {
            true => "does not compile with it; run without --hide-secret to see why".into(),
            false => reason.replace('\n', "\n  "),
        };
        Error::in_file(&folder.join(&piece.name), format!("the reference {reason}"))
    }

    fn programs(&self) -> MutexGuard<'_, ByPiece> {
        self.programs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
