//! `casemark grade`: grades a class.

use super::{
    options::{Common, MaxTimeouts, Sanitize, seconds},
    outputs::Outputs,
    paperwork::PaperworkFlags,
};
use crate::class::{Basis, Class, Intake, OutFolder, Shard, exhibits};
use crate::grade::Options;
use crate::model::{Exit, Result, Status};
use crate::project::Source;
use crate::report::Console;
use crate::store::{CountedRuns, Spool};
use crate::workflow::{
    DEFAULT_OUT, Publisher, Setup,
    repair::{self, ClassRepair},
};
use encoding_rs::Encoding;
use std::{
    path::{Path, PathBuf},
    time::Duration,
};

const EXAMPLES: &str = "Examples:
  casemark grade examples/class
  casemark grade submissions.zip --gradebook export.csv --column HW3
  casemark grade submissions.zip --markers ta1,ta2
  casemark grade submissions.zip --repair
  casemark grade submissions.zip --shard 2/8 --out parts/2";

/// Grade a class: scores, the filled gradebook and everyone's feedback
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A folder with a file or folder each, or a Canvas, Moodle, Blackboard or Brightspace download
    class: PathBuf,
    /// Where the results go; grading into it again runs only what changed
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
    /// Run everything again, whatever is recorded
    #[arg(long)]
    fresh: bool,
    /// Grade only the Kth of N shares of the class, for `casemark merge`
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Try the class on some cases only, into an --out of their own; may be repeated
    #[arg(long = "case", value_name = "PATTERN", requires = "out")]
    #[arg(conflicts_with_all = ["gradebook", "shard"])]
    patterns: Vec<String>,
    /// Seek one or two edits that give full marks to each who lost points; no score changes
    /// [default: 10 seconds each]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, num_args = 0..=1, require_equals = true)]
    #[arg(conflicts_with_all = ["shard", "patterns"])]
    repair: Option<Option<Duration>>,
    /// Grade this student's proposed repair in the original's place, from now on; may be repeated
    #[arg(long, value_name = "ID", conflicts_with_all = ["shard", "patterns"])]
    accept_repair: Vec<String>,
    #[command(flatten)]
    sanitize: Sanitize,
    #[command(flatten)]
    max_timeouts: MaxTimeouts,
    /// The encoding of file names that are not UTF-8, such as gbk [default: a zip's own CP437]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    zip_encoding: Option<&'static Encoding>,
    #[command(flatten)]
    paperwork: PaperworkFlags,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let (paperwork, delivery) = (args.paperwork.sources(), args.outputs.delivery());
    let profile = args.sanitize.profile();
    let out = OutFolder::open(&args.out)?;
    if !args.patterns.is_empty() {
        out.begin_trial()?;
    }
    let ours = [vec![args.out.clone()], paperwork.files(), delivery.files()?].concat();
    let hidden = [ours.clone(), vec![args.class.clone()]].concat();
    let setup_options = args.outputs.setup_options(&args.common);
    let (setup, whole) = Setup::with_suite(&setup_options, &hidden, console)?;
    let assignment = &setup.assignment;
    let trial = || whole.select(&args.patterns)?.without_marks();
    let selected = (!args.patterns.is_empty()).then(trial).transpose()?;
    let suite = selected.as_ref().unwrap_or(&whole);
    setup.require_sandbox()?;

    let root = &assignment.root;
    let staffs = [ours, vec![root.clone(), root.join("reference"), assignment.cases_dir.clone()]];
    let class = Class::open(&args.class, args.zip_encoding, &staffs.concat())?;
    let layout = class.layout;
    let accepted = repair::accept(&out, paperwork.exceptions.as_deref(), &args.accept_repair)?;
    let mut intake = Intake::read(class, paperwork.read(&out)?, suite)?;
    let shard = args.shard.map(|shard| Ok((shard, intake.narrow(shard)?))).transpose()?;
    let max_timeouts = args.max_timeouts.or_that_of(assignment);
    let mut basis = Basis::of(assignment, suite, profile, max_timeouts)?;
    out.withdraw_shard()?;
    intake.stage(&out)?;
    accepted.keep(&intake)?;

    let runs = CountedRuns::open(&out.runs(), args.fresh)?;
    let (results, exhibits, doubt, time_limit) = {
        let grader = setup.recording_grader_for(&whole, Some(&runs))?;
        if assignment.derived_time.is_some() {
            basis.add_derived_time(grader.runner.limits().cpu);
        }
        let programs: Vec<_> = intake.programs().collect();
        let resolve = |(id, path): &(&str, &Path)| grader.resolve(id, &Source::Path(path.into()));
        let submissions = grader.stages.run("Reading submissions", &programs, resolve);
        let options =
            Options { profile, max_timeouts, tries_reference: true, ..Options::default() };
        grader.judge.printed.set(Spool::in_folder(&out.scratch(""))?).ok();
        let results = grader.grade(suite, &submissions, &options)?;
        let class: Vec<_> = submissions.iter().zip(programs.iter().map(|it| it.1)).collect();
        let gather = || exhibits::gather(&grader, suite, &class, &results, &runs);
        let exhibits = results.complete.then(gather).transpose()?.unwrap_or_default();
        (results, exhibits, grader.judge.doubts.raised(), grader.runner.limits().cpu)
    };
    let has_faults = results.submissions.iter().any(|it| it.status == Status::GraderFault);
    if results.complete && !has_faults && selected.is_none() {
        runs.drop_unneeded()?;
    }
    let opening = Publisher::opening(layout, runs.close()?, console);
    let folders = intake.programs().map(|(id, path)| (id.into(), path.into())).collect();
    let mut graded = intake.graded(results, basis, exhibits);
    graded.notes.splice(..0, doubt.map(|it| it.words().into()));
    let time = args.repair.map(|it| it.unwrap_or(repair::DEFAULT_TIME));
    let repairs = ClassRepair { out: &out, time, fresh: args.fresh, profile, folders, time_limit };
    if graded.results.complete && shard.is_none() && selected.is_none() {
        repairs.add_to(&mut graded, &setup, suite)?;
    }

    let publisher = Publisher { out: &out, delivery: &delivery, console, opening };
    match shard {
        _ if !graded.results.complete => publisher.interrupted(&graded.results),
        Some((shard, class)) => publisher.shard(graded, shard, class),
        None => {
            publisher.class(graded, paperwork.exceptions.is_none(), &paperwork.marks_folder(&out))
        }
    }
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    let windows = match name.to_lowercase().as_str() {
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        _ => name,
    };
    let known = Encoding::for_label(windows.as_bytes()).filter(|it| it.is_ascii_compatible());
    known.ok_or("try gbk, big5, shift_jis, euc-kr, cp866 or windows-1252; CP437 needs no option")
}
