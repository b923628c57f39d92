//! Makes the cases ready to run. Whatever is wrong with them shows here, before anyone is graded.

use super::{
    runner::Runner,
    shortfall::size,
    solved::Solved,
    staff::Staff,
    stages::Stages,
    task::{Expected, Task},
    typing,
};
use crate::assignment::{Case, Suite};
use crate::compare::{
    self,
    session::{self, AnswerLines},
};
use crate::model::{CompareMode, Comparison, Error, Event, HOLDS_NUL, MIB, Result, some_of};
use std::{
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc, Once,
        atomic::{AtomicU64, Ordering},
    },
};

/// A larger file is read when it is needed, and so is every file once the total is reached.
const LARGEST_HELD: u64 = MIB;
const TOTAL_HELD: u64 = 24 * MIB;

pub struct Preparation<'a> {
    runner: Arc<Runner<'a>>,
    staff: Arc<Staff<'a>>,
    stages: Stages<'a>,
    warned: Once,
}

impl<'a> Preparation<'a> {
    pub fn new(runner: Arc<Runner<'a>>, staff: Arc<Staff<'a>>, stages: Stages<'a>) -> Self {
        Self { runner, staff, stages, warned: Once::new() }
    }

    pub fn tasks<'s>(&self, suite: &'s Suite) -> Result<Vec<Task<'s>>> {
        let held = AtomicU64::new(0);
        let may_hold = |bytes: u64| {
            bytes <= LARGEST_HELD && held.fetch_add(bytes, Ordering::Relaxed) < TOTAL_HELD
        };
        let cases: Vec<&Case> = suite.cases.iter().chain(&suite.left_out).collect();
        let asked: Vec<_> =
            cases.iter().copied().filter(|it| self.is_reference_asked(it)).collect();
        self.staff.functions.prepare(&asked, Some(self.stages));
        let tasks = self.stages.run("Reading cases", &cases, |case| self.task(case, &may_hold));
        let mut tasks = tasks.into_iter().collect::<Result<Vec<_>>>()?;
        share_answer_lines(&mut tasks)?;
        tasks.truncate(suite.cases.len());
        self.warned.call_once(|| {
            self.warn_of_binary_data(&tasks);
            self.warn_of_free_points(&tasks);
            self.warn_of_doubtful_prompt(&tasks);
        });
        Ok(tasks)
    }

    /// Of the cases that a program may pass by doing nothing, against their author's will.
    fn warn_of_free_points(&self, tasks: &[Task]) {
        let warn = |is_meant: &dyn Fn(&Task) -> bool, words: &str| {
            let compared = tasks.iter().filter(|it| self.runner.assignment.is_compared(it.case));
            let names: Vec<_> =
                compared.filter(|it| is_meant(it)).map(|it| &*it.case.name).collect();
            if !names.is_empty() {
                (self.stages.events)(Event::Warning(&words.replacen("{}", &some_of(&names), 1)));
            }
        };
        let is_unjudged = |task: &Task, mode| {
            let comparison = &task.case.comparison;
            comparison.mode == mode
                && task.expected().is_ok_and(|it| compare::looks_for_nothing(comparison, &it))
        };
        warn(
            &|task| task.expected_bytes > 0 && is_unjudged(task, CompareMode::Numbers),
            "no number is expected in {}, so any text without one passes; give such cases a group with another `compare`",
        );
        warn(
            &|task| {
                task.files.is_empty()
                    && task.stderr.is_none()
                    && is_unjudged(task, CompareMode::Contains)
            },
            "no line is expected in {}, so any output passes; give such cases a group with another `compare`",
        );
        let is_silent_call = |task: &Task| {
            let is_judged =
                task.expected_bytes > 0 || !task.files.is_empty() || task.case.has_own_exit_code;
            task.case.call().is_some_and(|it| !is_judged && !it.text.contains("assert"))
        };
        warn(
            &is_silent_call,
            "nothing is printed by {}, so any function that returns passes; print its result",
        );
        let has_unjudged_files = |task: &Task| {
            let (case, is_silent) = (task.case, task.expected_bytes == 0 && task.files.is_empty());
            let solve = || self.staff.solve(&task.input().ok()?, case, true).ok()?.ok();
            is_silent
                && case.test.is_none()
                && !case.has_expected
                && self.runner.assignment.reference.is_some()
                && solve().is_some_and(|it| !it.run.files.is_empty())
        };
        warn(
            &has_unjudged_files,
            "in {} the reference only writes files, which nobody judges; set `check_files = true`",
        );
    }

    /// A prompt that is taken for an answer fails every student who words it in another way.
    fn warn_of_doubtful_prompt(&self, tasks: &[Task]) {
        let is_meant =
            |case: &Case| case.rules.any_prompts && case.comparison.mode.expects_whole_text();
        let found = tasks
            .iter()
            .filter(|it| is_meant(it.case))
            .find_map(|task| Some((task.case, session::doubtful_prompt(task.session.as_ref()?)?)));
        if let Some((case, line)) = found {
            let cause = format!(
                "\"{}\" is a line of its own, so students must print it too; if it is a prompt, let \
                 the reference end it with `:`, or with no newline",
                String::from_utf8_lossy(line)
            );
            (self.stages.events)(Event::Warning(
                &Error::in_file(&case.expected, cause).to_string(),
            ));
        }
    }

    /// A case that is compared as text, and holds none, fails right programs.
    fn warn_of_binary_data(&self, tasks: &[Task]) {
        let is_text =
            |it: &&Task| !it.case.verbatim && it.case.comparison.mode != CompareMode::Exact;
        if let Some(file) = tasks.iter().filter(is_text).find_map(Task::held_file_with_nul) {
            let text = format!("{} {HOLDS_NUL}; if not, set `compare = \"exact\"`", file.display());
            (self.stages.events)(Event::Warning(&text));
        }
    }

    /// Whether its input can be typed, and its script be read.
    pub fn check_runnable(&self, case: &Case) -> Result<()> {
        if case.is_on_terminal() && self.runner.assignment.judge.interactor().is_none() {
            typing::check_input(case, &case.read_input()?)?;
        }
        let check = |script: &Arc<_>| {
            self.runner.commands.scripts.check_syntax(script, self.runner.staff_limits())
        };
        case.script.as_ref().map_or(Ok(()), check)
    }

    fn task<'s>(&self, case: &'s Case, may_hold: &impl Fn(u64) -> bool) -> Result<Task<'s>> {
        self.check_runnable(case)?;
        let input = may_hold(length(&case.input)?).then(|| case.read_input()).transpose()?;
        let mut solved = self.is_reference_asked(case).then(|| self.solve(case)).transpose()?;
        let (stderr, files) = (stderr(case, solved.as_ref())?, self.files(case, solved.as_ref())?);
        if let Some(it) = &solved
            && case.has_expected
            && !holds_prompts(case, it)?
        {
            solved = None;
        }
        let (bytes, expected) = match solved.map(|it| it.output) {
            Some(output) if may_hold(output.len() as u64) => {
                (output.len() as u64, Expected::Held(output))
            }
            Some(output) => (output.len() as u64, Expected::Made(self.keep(&output)?)),
            None if !case.has_expected => (0, Expected::Held(Vec::new())),
            None => match length(&case.expected)? {
                bytes if may_hold(bytes) => (bytes, Expected::Held(case.read_expected()?)),
                bytes => (bytes, Expected::Stored),
            },
        };
        let mut task = Task::of(case, input, bytes, expected);
        (task.stderr, task.files, task.session) = (stderr, files, case.session.clone());
        if case.session.is_some() && !case.has_expected && bytes > 0 {
            let at_line = |(line, cause)| Error::at_line(&case.expected, line, cause);
            task.session = Some(session::parse(&task.expected()?).map_err(at_line)?.0.into());
        }
        self.check_size(&task)?;
        Ok(task)
    }

    fn is_reference_asked(&self, case: &Case) -> bool {
        let assignment = self.runner.assignment;
        let is_judged = case.judges_stdout() || !assignment.is_compared(case);
        let is_asked = match assignment.judge.interactor() {
            Some(_) => !case.has_expected && assignment.judge.takes_answers_from_reference(),
            None => !case.has_expected && is_judged || case.lacks_more_than_output(),
        };
        // A case that cannot do without one has been refused when it was read.
        is_asked && assignment.reference.is_some()
    }

    fn solve(&self, case: &Case) -> Result<Solved> {
        self.staff.solve(&case.read_input()?, case, false)?.map_err(|complaint| {
            let complaint = match case.secret && self.runner.assignment.hide_secret {
                true => "fails on this secret case; run without --hide-secret to see how",
                false => &complaint,
            };
            let lack =
                if case.has_expected { "needs the reference" } else { "has no expected output" };
            Error::in_file(case.main_file(), format!("{lack}, and the reference {complaint}"))
        })
    }

    fn files(&self, case: &Case, solved: Option<&Solved>) -> Result<Vec<(String, PathBuf)>> {
        match solved.filter(|_| case.judges_files() && case.expected_files.is_empty()) {
            Some(solved) => solved
                .files(case)
                .map(|(file, content)| Ok((file.name.clone(), self.keep(&content)?)))
                .collect(),
            None => {
                let stored = case.expected_files.iter();
                Ok(stored
                    .map(|(source, name)| (name.display().to_string(), source.clone()))
                    .collect())
            }
        }
    }

    /// In scratch space that no run can read.
    fn keep(&self, content: &[u8]) -> Result<PathBuf> {
        let path = self.runner.sandbox.private_dir()?.join("expected");
        fs::write(&path, content).map_err(|cause| Error::unwritable(&path, cause))?;
        Ok(path)
    }

    fn check_size(&self, task: &Task) -> Result<()> {
        let (case, limit) = (task.case, self.runner.limits_of(task.case).output_bytes);
        if self.runner.is_output_limit_stated(case)
            && self.runner.assignment.is_compared(case)
            && case.comparison.mode.expects_whole_text()
            && task.expected_bytes > limit
            && task.expected()?.trim_ascii_end().len() as u64 > limit
        {
            let cause = format!(
                "is larger than the output limit of {}, so no program could pass; raise the limit",
                size(limit)
            );
            return Err(Error::in_file(&case.expected, cause));
        } else if case.comparison.mode == CompareMode::Regex
            && !case.has_expected
            && let Some((_, cause)) =
                compare::pattern_flaw(&task.expected()?).filter(|_| task.session.is_none())
        {
            let cause =
                format!("is made from the reference's output, and {cause}; write a shorter one");
            return Err(Error::in_file(&case.expected, cause));
        }
        Ok(())
    }
}

/// Whether the stored output is all that the reference prints, and so has its prompts in it.
fn holds_prompts(case: &Case, solved: &Solved) -> Result<bool> {
    Ok(case.may_hold_prompts()
        && case.comparison.mode != CompareMode::Regex
        && compare::matches(&Comparison::default(), &case.read_expected()?, solved.stdout()))
}

/// `None` where it is not judged.
fn stderr(case: &Case, solved: Option<&Solved>) -> Result<Option<Vec<u8>>> {
    Ok(match (&case.expected_stderr, solved) {
        _ if !case.judges_stderr() => None,
        (Some(path), _) => Some(case.read(path)?),
        (None, Some(solved)) => Some(solved.stderr(case).into()),
        (None, None) => case.rules.check_stderr.map(|_| Vec::new()),
    })
}

fn share_answer_lines(tasks: &mut [Task]) -> Result<()> {
    let mut lines = AnswerLines::default();
    for task in tasks.iter().filter(|it| it.case.rules.any_prompts) {
        match &task.session {
            Some(session) => lines.add_session(session, task.case.comparison.mode),
            None => lines.add(&task.expected()?, task.case.comparison.mode),
        }
    }
    let lines = Arc::new(lines);
    tasks.iter_mut().for_each(|task| task.answer_lines = lines.clone());
    Ok(())
}

fn length(path: &Path) -> Result<u64> {
    Ok(fs::metadata(path).map_err(|cause| Error::unreadable(path, cause))?.len())
}
