//! What every command that runs programs shares: the sandbox, the builder and the judge.

use super::{checker::Examiner, memory::Memory, staff::Staff};
use crate::assignment::{Assignment, Checker, Judge};
use crate::model::{Limits, Result};
use crate::program::Builder;
use crate::sandbox::Sandbox;
use std::{collections::HashMap, path::PathBuf, sync::Mutex};

#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    Stage { label: &'a str, steps: usize },
    Step,
    Done,
}

pub struct Grader<'a> {
    pub assignment: &'a Assignment,
    pub builder: Builder<'a>,
    /// The assignment's, unless the time limit has been derived.
    pub limits: Limits,
    pub(super) sandbox: &'a Sandbox,
    pub(super) events: &'a (dyn Fn(Event) + Sync),
    pub(super) staff: Staff,
    pub(super) memory: Memory<'a>,
    pub(super) checkers: Vec<Examiner>,
    pub(super) interactor: Option<Examiner>,
    pub(super) working_files: Mutex<HashMap<PathBuf, PathBuf>>,
}

impl<'a> Grader<'a> {
    pub fn new(
        sandbox: &'a Sandbox,
        assignment: &'a Assignment,
        events: &'a (dyn Fn(Event) + Sync),
    ) -> Result<Self> {
        let mut grader = Self {
            assignment,
            builder: Builder::new(sandbox, &assignment.languages)?,
            limits: assignment.limits,
            sandbox,
            events,
            staff: Staff::default(),
            memory: Memory::new(None, sandbox.protection()),
            checkers: Vec::new(),
            interactor: None,
            working_files: Mutex::default(),
        };
        let examiner = |checker: &Checker, role: &'static str| {
            let program = grader.build_staff(&checker.source, role)?;
            Ok(Examiner { program, protocol: checker.protocol, role })
        };
        match &assignment.judge {
            Judge::Compare => {}
            Judge::Checkers(all) => {
                grader.checkers =
                    all.iter().map(|it| examiner(it, "checker")).collect::<Result<_>>()?;
            }
            Judge::Interactor(it) => grader.interactor = Some(examiner(it, "interactor")?),
        }
        Ok(grader)
    }

    /// Does `work` on every item in parallel, as one stage of the progress bar.
    pub fn stage<T: Sync, R: Send>(
        &self,
        label: &str,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        if items.is_empty() {
            return Vec::new();
        }
        (self.events)(Event::Stage { label, steps: items.len() });
        let results = super::in_parallel(items, |item| {
            let result = work(item);
            (self.events)(Event::Step);
            result
        });
        (self.events)(Event::Done);
        results
    }
}
