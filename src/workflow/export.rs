//! Writes a kit or a Gradescope zip, and says what its author should know of it.

use super::{
    gradescope::Platform,
    handout::{Autograder, AutograderOptions, Kit, Original},
};
use crate::assignment::Assignment;
use crate::model::{Error, Result};
use crate::report::Console;
use std::path::{Path, PathBuf};

pub fn student(original: &Original, folder: &Path, console: &Console) -> Result<()> {
    let kit = Kit::of(original)?;
    kit.write_into(folder)?;
    kit.warnings.iter().for_each(|warning| console.warn(warning));
    let (out, all) = (folder.display(), original.suite.cases.len());
    if !kit.has_statement {
        console
            .note("the kit has no statement; add statement.md or statement.pdf to the assignment");
    }
    if kit.cases == all {
        console.note("no case lies under secret/, so the kit holds them all");
    }
    let now = Assignment::open(original.flags).and_then(|mut assignment| {
        assignment.test_lists = original.grader.assignment.test_lists.clone();
        assignment.suite()
    });
    if !now.is_ok_and(|suite| suite.cases.len() == all) {
        console.warn(&format!("{out} lies where the assignment's cases are sought; move it away"));
    }
    console.say(&format!("Wrote the kit to {out}, with {} of {all} cases", kit.cases))
}

/// Without a `binary`, the zip holds this very casemark.
pub fn gradescope(
    original: &Original,
    zip: &Path,
    binary: Option<PathBuf>,
    packages: &[String],
    platform: Platform,
    console: &Console,
) -> Result<()> {
    if zip.is_dir() {
        return Err(Error::in_file(zip, "is a folder; name a file, as autograder.zip"));
    }
    if zip.exists() && !zip.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip")) {
        return Err(Error::in_file(zip, "exists and is no zip; name another file"));
    }
    let own = || {
        let lost = |cause| Error::Fault(format!("cannot find casemark's own file: {cause}"));
        std::env::current_exe().map_err(lost)
    };
    let binary = binary.map_or_else(own, Ok)?;
    let arguments = platform.arguments();
    let options = AutograderOptions { binary: &binary, packages, arguments: &arguments };
    let autograder = Autograder::of(original, &options)?;
    autograder.write(zip)?;
    autograder.warnings.iter().for_each(|warning| console.warn(warning));
    if platform.time_budget > Platform::LONGEST_BUDGET {
        let most = Platform::LONGEST_BUDGET.as_secs();
        console.warn(&format!(
            "Gradescope's timeout is at most {} minutes, so it could end a slow grading before \
             any result is written; lower --time-budget to {most}",
            most / 60
        ));
    }
    let runs = original.suite.runs();
    let limits = runs.cases.iter().map(|case| original.grader.runner.limits_of(case));
    let longest: f64 = limits.map(|it| it.wall().as_secs_f64()).sum();
    if longest > platform.grading_time().as_secs_f64() {
        console.warn(&format!(
            "a program that always times out could take {longest:.0} s, so its last cases would \
             not be run; raise Gradescope's timeout and --time-budget, or lower the time limit"
        ));
    }
    let automatic = original.suite.clone().without_marks()?;
    if let Some(points) = &automatic.marked_by_hand {
        console.note(&format!(
            "the rubric's {points} points are not in the autograder; mark them on Gradescope"
        ));
    }
    let (out, points) = (zip.display(), automatic.scoring.max_score());
    console.say(&format!("Wrote {out}; on Gradescope, set the autograder's points to {points}"))
}
