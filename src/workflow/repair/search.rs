//! The search: tries each version's edits in order, and follows those that help with a second edit.
//!
//! The program as it was handed in is the first branch, and each edit that helps starts another.
//! Workers take batches of edits from the branches in turn, most often from the most promising.

use super::{
    examiner::Fault,
    step::Step,
    version::{Progress, Start, Version},
};
use crate::grade::{EditBatch, Programs, Subject, Submission, Trials};
use crate::model::Result;
use crate::sandbox::interrupted;
use std::{
    collections::{HashSet, VecDeque},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

/// No search gets to more first edits than these.
const MOST_BRANCHES: usize = 200;

pub struct Search<'a> {
    submission: &'a Submission,
    fault: Fault,
    label_words: &'a HashSet<String>,
    deadline: Instant,
    state: Mutex<State>,
    work_has_changed: Condvar,
}

#[derive(Default)]
struct State {
    /// The most promising first.
    branches: Vec<Branch>,
    branches_made: usize,
    /// How many workers are at work, and so may still add some.
    busy: usize,
    /// What passed every case, and is yet to be confirmed.
    finds: Vec<(Rank, Vec<Step>)>,
    /// What made the program compile.
    compiling: Vec<Vec<Step>>,
    tried: usize,
    has_failed: bool,
}

/// The number of a branch and of a batch in it. The lower of two finds is the likelier.
type Rank = (usize, usize);

struct Branch {
    number: usize,
    first: Option<Step>,
    promise: f64,
    /// The tasks that it fails, until it has been opened.
    unopened: Option<Vec<usize>>,
    jobs: VecDeque<Job>,
    turns: usize,
}

struct Job {
    rank: Rank,
    first: Option<Step>,
    version: Arc<Version>,
    batch: EditBatch,
    next: usize,
}

enum Turn {
    Open(usize, Option<Step>, Vec<usize>),
    Try(Box<Job>),
}

impl<'a> Search<'a> {
    pub fn new(
        submission: &'a Submission,
        fault: Fault,
        label_words: &'a HashSet<String>,
        deadline: Instant,
    ) -> Self {
        let mut state = State::default();
        state.add_branch(None, f64::INFINITY, vec![fault.task]);
        let (state, work_has_changed) = (Mutex::new(state), Condvar::new());
        Self { submission, fault, label_words, deadline, state, work_has_changed }
    }

    /// Goes on until some edits pass every case in their trials, or the edits or the time end.
    pub fn next_find(
        &self,
        trials: &Trials,
        tick: &(dyn Fn() + Sync),
    ) -> Result<Option<Vec<Step>>> {
        let outcomes = rayon::broadcast(|_| {
            while let Some(turn) = self.take_turn() {
                let outcome = match turn {
                    Turn::Open(number, first, failing) => {
                        self.open(trials, number, first, &failing)
                    }
                    Turn::Try(job) => self.try_batch(trials, *job, tick),
                };
                let mut state = self.state();
                (state.busy, state.has_failed) =
                    (state.busy - 1, state.has_failed || outcome.is_err());
                self.work_has_changed.notify_all();
                outcome?;
            }
            Ok(())
        });
        outcomes.into_iter().collect::<Result<()>>()?;
        let finds = &mut self.state().finds;
        finds.sort_by_key(|(rank, _)| std::cmp::Reverse(*rank));
        Ok(finds.pop().map(|(_, steps)| steps))
    }

    /// For an edit that passed its trials and then failed the task `failing`.
    pub fn follow(&self, first: Step, failing: usize) {
        let promise = first.edit.weight.sqrt();
        self.state().add_branch(Some(first), promise, vec![failing]);
    }

    pub fn tried(&self) -> usize {
        self.state().tried
    }

    pub fn has_tried_all(&self) -> bool {
        Instant::now() < self.deadline
    }

    /// The edits that made the program compile, the likeliest first.
    pub fn compiling(&self) -> Vec<Vec<Step>> {
        let mut all = self.state().compiling.clone();
        let weight = |steps: &[Step]| steps.iter().map(|it| it.edit.weight).product::<f64>();
        all.sort_by(|a, b| a.len().cmp(&b.len()).then(weight(b).total_cmp(&weight(a))));
        all
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_too_late(&self) -> bool {
        Instant::now() >= self.deadline || interrupted()
    }

    fn take_turn(&self) -> Option<Turn> {
        let mut state = self.state();
        while state.finds.is_empty() && !state.has_failed && !self.is_too_late() {
            if let Some(turn) = state.next_turn() {
                state.busy += 1;
                return Some(turn);
            } else if state.busy == 0 {
                break;
            }
            state = self.work_has_changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    fn open(
        &self,
        trials: &Trials,
        number: usize,
        first: Option<Step>,
        failing: &[usize],
    ) -> Result<()> {
        let Some(project) = self.submission.project_of(trials.tasks[failing[0]].case) else {
            return Ok(());
        };
        let edited =
            |Step { file, edit }: &Step| file.replaced_in(project, &edit.applied_to(&file.text));
        let project = first.as_ref().map_or_else(|| project.clone(), edited);
        let start = Start { failing, fault: &self.fault, label_words: self.label_words };
        let (version, batches) = Version::open(trials, project, start)?;
        let version = Arc::new(version);
        let job = |(place, batch)| {
            let (first, version) = (first.clone(), version.clone());
            Job { rank: (number, place), first, version, batch, next: 0 }
        };
        if let Some(branch) = self.state().branch(number) {
            branch.jobs = batches.into_iter().enumerate().map(job).collect();
        }
        Ok(())
    }

    fn try_batch(&self, trials: &Trials, mut job: Job, tick: &dyn Fn()) -> Result<()> {
        let version = job.version.clone();
        let subject = Subject {
            trials,
            project: &version.project,
            task: version.task,
            is_faithful: &|programs: &Programs| version.fails_as_well(trials, programs),
            is_too_late: &|| self.is_too_late(),
        };
        // A find in a later batch waits for this one, whose edits are likelier.
        let is_beaten = |rank| self.state().finds.iter().any(|it| it.0 <= rank);
        while job.next < job.batch.edits.len() && !self.is_too_late() && !is_beaten(job.rank) {
            let tried = job.batch.programs(job.next, subject)?;
            let progress = match &tried {
                Ok(programs) => version.progress(trials, programs, job.first.is_some())?,
                Err(report) => version.progress_of_unbuilt(report),
            };
            let step =
                Step { file: job.batch.file.clone(), edit: job.batch.edits[job.next].clone() };
            let steps = || job.first.iter().chain([&step]).cloned().collect();
            let mut state = self.state();
            (job.next, state.tried) = (job.next + 1, state.tried + 1);
            state.compiling.extend((tried.is_ok() && !version.compiles()).then(steps));
            match progress {
                Progress::PassesAll => state.finds.push((job.rank, steps())),
                Progress::Closer(share, failing) if job.first.is_none() => {
                    let promise = share * step.edit.weight.sqrt();
                    state.add_branch(Some(step), promise, failing);
                    self.work_has_changed.notify_one();
                }
                _ => {}
            }
            drop(state);
            tick();
        }
        if let Some(branch) =
            self.state().branch(job.rank.0).filter(|_| job.next < job.batch.edits.len())
        {
            let place = branch.jobs.partition_point(|it| it.rank < job.rank);
            branch.jobs.insert(place, job);
        }
        Ok(())
    }
}

impl State {
    fn add_branch(&mut self, first: Option<Step>, promise: f64, failing: Vec<usize>) {
        let (number, unopened, jobs) = (self.branches_made, Some(failing), VecDeque::new());
        let place = self.branches.partition_point(|it| it.promise >= promise);
        self.branches.insert(place, Branch { number, first, promise, unopened, jobs, turns: 0 });
        self.branches.truncate(MOST_BRANCHES);
        self.branches_made += 1;
    }

    fn branch(&mut self, number: usize) -> Option<&mut Branch> {
        self.branches.iter_mut().find(|it| it.number == number)
    }

    /// The first branch gets four turns for one of the second, and eight for one of the third.
    fn next_turn(&mut self) -> Option<Turn> {
        let all = self.branches.iter_mut().enumerate();
        let ready = all.filter(|(_, it)| it.unopened.is_some() || !it.jobs.is_empty());
        let (_, branch) = ready.min_by_key(|(place, it)| (it.turns + 1) * (4 * place).max(1))?;
        if let Some(failing) = branch.unopened.take() {
            return Some(Turn::Open(branch.number, branch.first.clone(), failing));
        }
        branch.turns += 1;
        branch.jobs.pop_front().map(|job| Turn::Try(Box::new(job)))
    }
}
