//! What is to be graded, and how.

use crate::assignment::{Assignment, Case};
use crate::build::Profile;
use crate::model::{CancelToken, Error, Obstacle};
use crate::project::{Part, Project, ResolveError, Resolved};
use std::{borrow::Cow, collections::BTreeMap, num::NonZero};

#[derive(Debug, Clone)]
pub struct Submission {
    pub id: String,
    /// For the cases whose `program` is the assignment's own, or that have none.
    pub work: Work,
    /// For the others, by their `program`.
    parts: BTreeMap<String, Work>,
    /// For calls and unit tests, by their `program`.
    libraries: BTreeMap<Option<String>, Work>,
}

#[derive(Debug, Clone)]
pub enum Work {
    Project(Project),
    /// Something was handed in, and this is why it cannot be run.
    NoProgram(Obstacle, String),
    /// We could not read it, which is not its author's fault.
    Unreadable(Error),
    Missing,
}

impl Work {
    pub fn nothing_to_run(reason: String) -> Self {
        Self::NoProgram(Obstacle::NothingToRun, reason)
    }

    fn project(&self) -> Option<&Project> {
        match self {
            Self::Project(project) => Some(project),
            _ => None,
        }
    }
}

impl From<Resolved<Project>> for Work {
    fn from(resolved: Resolved<Project>) -> Self {
        match resolved {
            Ok(project) => Self::Project(project),
            Err(ResolveError::NoProgram(kind, reason)) => Self::NoProgram(kind, reason),
            Err(ResolveError::Error(error)) => Self::Unreadable(error),
        }
    }
}

impl Submission {
    /// With one program for every case.
    pub fn whole(id: &str, work: Work) -> Self {
        Self { id: id.into(), work, parts: BTreeMap::new(), libraries: BTreeMap::new() }
    }

    /// `resolve` picks one of the assignment's programs.
    pub fn of_parts(
        id: &str,
        assignment: &Assignment,
        resolve: impl Fn(Option<Part>) -> Resolved<Project>,
    ) -> Self {
        let (usual, all) = (&assignment.rules.program, &assignment.parts);
        let others = all.iter().filter(|glob| usual.as_ref() != Some(glob));
        let parts = others.map(|glob| (glob.clone(), resolve(Some(Part { glob, all })).into()));
        Self { parts: parts.collect(), ..Self::whole(id, resolve(assignment.part(usual)).into()) }
    }

    /// `resolve` picks the files whose functions the cases with one `program` call.
    pub fn with_libraries(
        mut self,
        assignment: &Assignment,
        resolve: impl Fn(&Option<String>) -> Resolved<Project>,
    ) -> Self {
        let named = assignment.parts.iter().cloned().map(Some);
        let programs = named.chain(assignment.rules.program.is_none().then_some(None));
        let programs = programs.filter(|_| assignment.calls_functions);
        self.libraries = programs.map(|it| (it.clone(), resolve(&it).into())).collect();
        self
    }

    /// A copy in which each project is replaced by what `edit` makes of it.
    pub fn edited(&self, id: &str, edit: impl Fn(&Project) -> Project) -> Self {
        let mut copy = Self { id: id.into(), ..self.clone() };
        let all = [&mut copy.work].into_iter().chain(copy.parts.values_mut());
        for work in all.chain(copy.libraries.values_mut()) {
            if let Work::Project(project) = work {
                *project = edit(project);
            }
        }
        copy
    }

    /// What the cases with this `program` run.
    pub fn work_of(&self, program: &Option<String>) -> &Work {
        program.as_ref().and_then(|glob| self.parts.get(glob)).unwrap_or(&self.work)
    }

    /// The same, or else what they call, as a submission of its own.
    pub fn part(&self, program: &Option<String>, calls_functions: bool) -> Cow<'_, Self> {
        let library = self.libraries.get(program).filter(|_| calls_functions);
        match library.or(program.as_ref().and_then(|glob| self.parts.get(glob))) {
            Some(work) => Cow::Owned(Self::whole(&self.id, work.clone())),
            None => Cow::Borrowed(self),
        }
    }

    /// The project of each part that has one, with its `program`.
    pub fn projects(&self) -> impl Iterator<Item = (Option<&String>, &Project)> {
        let parts = self.parts.iter().map(|(glob, work)| (Some(glob), work));
        let libraries = self.libraries.iter().map(|(glob, work)| (glob.as_ref(), work));
        let all = [(None, &self.work)].into_iter().chain(parts).chain(libraries);
        all.filter_map(|(glob, work)| Some((glob, work.project()?)))
    }

    /// That of the part which this case runs or calls.
    pub fn project_of(&self, case: &Case) -> Option<&Project> {
        let (program, calls_functions) = case.part();
        self.libraries
            .get(program)
            .filter(|_| calls_functions)
            .unwrap_or(self.work_of(program))
            .project()
    }

    pub fn project(&self) -> Option<&Project> {
        self.work.project()
    }
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Skips the cases after a submission's first failure.
    pub fail_fast: bool,
    /// After this many time-outs, the other cases of that program get a short limit.
    pub max_timeouts: Option<NonZero<usize>>,
    pub profile: Profile,
    /// Leaves crashes unexplained, which saves a second build.
    pub verdicts_only: bool,
    /// Also grades the reference like a student, and says in the results where it fails.
    pub tries_reference: bool,
    /// The names of cases to start with.
    pub first: Vec<String>,
    /// Ends the grading with [`Error::Interrupted`], once the runs under way have ended.
    pub cancel: CancelToken,
}
