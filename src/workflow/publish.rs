//! Writes a grading into its folder, and its page to the terminal.

use super::delivery::Delivery;
use crate::class::{
    ExceptionFiles, Graded, History, Layout, OutFolder, Part, Settled, Shard, file_name,
    out_folder::{EXCEPTIONS, FEEDBACK, GRADEBOOK, GRADES, HISTORY, REPORT, RESULTS, SHARD},
};
use crate::diagnose::add_concerns;
use crate::language::highlight;
use crate::model::{Exit, Result, Results, Status, StudentView, some_of};
use crate::report::{self, Console, GradingPage};
use crate::store::RunCounts;
use std::{fs::File, io, path::Path};
use zip::{ZipWriter, write::SimpleFileOptions};

pub struct Publisher<'a> {
    pub out: &'a OutFolder,
    pub delivery: &'a Delivery,
    pub console: &'a Console,
    /// A line on where the results came from.
    pub opening: String,
}

impl Publisher<'_> {
    /// The opening of a grading that ran programs.
    pub fn opening(layout: Layout, runs: RunCounts, console: &Console) -> String {
        if runs.was_damaged {
            console.note(
                "the record of earlier runs was damaged or of another version, and was begun again",
            );
        }
        let (RunCounts { new, reused, .. }, class) = (runs, layout.describe());
        let noun = if new == 1 { "run" } else { "runs" };
        format!("Read {class}: {new} new {noun}, {reused} recorded earlier")
    }

    /// `leave_forms` starts a folder of exceptions, if there is none. Blank sheets go to `marks`.
    pub fn class(self, graded: Graded, leave_forms: bool, marks: &Path) -> Result<Exit> {
        let out = self.out;
        let earlier = History::last(out, graded.paperwork.never_lower)?;
        let mut settled = graded.settle(earlier.as_ref())?;
        for case in settled.results.cases.iter().filter(|it| it.secret && self.delivery.hide_secret)
        {
            settled.exhibits.cases.remove(&*case.name);
        }
        let results = &self.for_the_staff(&settled.results, &settled.notes);
        let pages = || {
            self.write_feedback(&settled)?;
            out.write(REPORT, |file| report::html(results, &settled.exhibits, highlight, file))
        };
        let (pages, scores) = rayon::join(pages, || self.write_scores(results));
        scores.and(pages)?;
        if let Some(filled) = &settled.gradebook {
            out.write(GRADEBOOK, |file| io::Write::write_all(file, &filled.bytes))?;
        }
        out.write(HISTORY, |file| Ok(serde_json::to_writer(file, &settled.history)?))?;
        if leave_forms && !out.path(EXCEPTIONS).exists() {
            ExceptionFiles::start(&out.path(EXCEPTIONS), &out.draft(EXCEPTIONS))?;
        }
        settled.new_sheets.iter().try_for_each(|sheet| sheet.write_into(marks))?;
        out.publish()?;

        let sheets: Vec<_> = settled.new_sheets.iter().map(|it| &it.name).collect();
        let sheets = (!sheets.is_empty()).then(|| {
            format!("Blank sheets for the markers are in {}: {}", marks.display(), some_of(&sheets))
        });
        let gradebook = settled.gradebook.iter();
        let gradebook =
            gradebook.map(|it| format!("{}: {}", out.path(GRADEBOOK).display(), it.summary));
        let written = format!("Scores, reports and feedback are in {}", out.path("").display());
        let moves = earlier.map(|earlier| settled.history.moves_since(&earlier));
        let closing = gradebook.chain(sheets).chain([written]).collect();
        self.show(GradingPage { results, moves, closing })
    }

    pub fn shard(self, graded: Graded, shard: Shard, class: String) -> Result<Exit> {
        let part = Part::new(shard, class, graded);
        let Graded { results, notes, .. } = &part.graded;
        let results = &self.for_the_staff(results, notes);
        self.write_scores(results)?;
        self.out.write(SHARD, |file| part.write(file))?;
        self.out.publish()?;
        let folder = self.out.path("");
        let next =
            format!("Shard {shard} is in {}; `casemark merge` joins the shards", folder.display());
        self.show(GradingPage { results, moves: None, closing: vec![next] })
    }

    /// The outputs of a whole grading are worth more than a part of the next, and so they stay.
    pub fn interrupted(self, results: &Results) -> Result<Exit> {
        let results = &*self.delivery.shown(results);
        if !self.out.path(GRADES).exists() {
            self.out.write(RESULTS, |file| report::json(results, file))?;
            self.out.publish_one(RESULTS)?;
        }
        self.delivery.deliver(results, self.console, |_, out| {
            writeln!(out, "Interrupted. Finished runs are recorded: grade again to go on.")
        })?;
        Ok(Exit::Interrupted)
    }

    /// Causes are found in what is shown, so that none quotes a hidden case.
    fn for_the_staff(&self, results: &Results, notes: &[String]) -> Results {
        let mut shown = self.delivery.shown(results).into_owned();
        add_concerns(&mut shown, notes);
        shown
    }

    fn write_scores(&self, results: &Results) -> Result<()> {
        self.out.write(RESULTS, |file| report::json(results, file))?;
        self.out.write(GRADES, |file| report::grades_csv(results, file))
    }

    fn write_feedback(&self, Settled { results, uploads, .. }: &Settled) -> Result<()> {
        let place = |id: &str| format!("{FEEDBACK}/{}.txt", file_name(id));
        for submission in &results.submissions {
            let view = StudentView::of_one(results, submission);
            self.out.write(&place(&submission.id), |file| report::feedback(&view, file))?;
        }
        if uploads.is_empty() {
            return Ok(());
        }
        self.out.write(&format!("{FEEDBACK}/upload.zip"), |file| {
            let mut zip = ZipWriter::new(file);
            for (name, id) in uploads {
                zip.start_file(name, SimpleFileOptions::default())?;
                io::copy(&mut File::open(self.out.draft(&place(id)))?, &mut zip)?;
            }
            Ok(zip.finish().map(drop)?)
        })
    }

    fn show(self, mut page: GradingPage) -> Result<Exit> {
        page.closing.insert(0, self.opening);
        let results = page.results;
        self.delivery.deliver(results, self.console, |style, out| page.write(style, out))?;
        let any_fault = results.submissions.iter().any(|it| it.status == Status::GraderFault);
        Ok(if any_fault { Exit::Fault } else { Exit::Success })
    }
}
