//! Names the habit behind a failed run. The source only says what a program may do, so each hint
//! also needs something that the run did.

use crate::build::Program;
use crate::compare::matches;
use crate::files::base_name;
use crate::language::{Cause, Crash, Deed, Mishap, Sign, Takes, is_absolute, is_same_on_windows};
use crate::model::{Comparison, Ending, Hint, HintKind, Location, Run, Verdict};

/// So much input cannot keep a loop reading until the output limit.
const SMALL_INPUT: usize = 16 << 10;
/// Of a longer output or input, only this much is searched.
const SEARCHED_BYTES: usize = 64 << 10;

/// One failed run, and all that it was given.
pub struct FailedRun<'a> {
    pub program: &'a Program,
    pub run: &'a Run,
    pub verdict: Verdict,
    pub crash: Option<&'a Crash>,
    /// The kind of the hint that it has without a look at habits.
    pub usual_hint: Option<HintKind>,
    pub input: &'a [u8],
    /// `None` for a large one.
    pub expected: Option<&'a [u8]>,
    pub comparison: &'a Comparison,
    /// The files in its working folder that came with the program, and with the case.
    pub own_files: Vec<&'a str>,
    pub case_files: Vec<&'a str>,
}

pub fn habit_hint(failed: &FailedRun) -> Option<Hint> {
    let crashed_at = failed.crash.and_then(|it| it.location.as_ref());
    let stderr = String::from_utf8_lossy(&failed.run.stderr);
    match failed.crash.and_then(|_| failed.program.clues.habits.mishap(&stderr)) {
        Some(Mishap::Known(cause)) => Some(cause.at(crashed_at)),
        Some(Mishap::NoFile(path)) => {
            failed.redirection().or_else(|| Some(failed.missing_file(&path).at(crashed_at)))
        }
        Some(Mishap::EndOfInput) => failed
            .read_after_answer(crashed_at)
            .or_else(|| failed.redirection())
            .or_else(|| failed.second_reader()),
        None => {
            failed.pause_prompt().or_else(|| failed.is_unexplained().then(|| failed.by_signs())?)
        }
    }
}

impl FailedRun<'_> {
    /// A hint that mends the output, or that names the exit code, already is the whole cause.
    fn is_unexplained(&self) -> bool {
        use HintKind::{Computing, Crash, MissingLines, NoOutput, StopsEarly};
        matches!(
            self.usual_hint,
            None | Some(NoOutput | StopsEarly | MissingLines | Crash | Computing)
        )
    }

    fn by_signs(&self) -> Option<Hint> {
        let may_be_misread = self.verdict == Verdict::WrongAnswer && self.crash.is_none();
        let misreading = || self.second_sure_reader().or_else(|| self.missed_flush());
        (self.redirection())
            .or_else(|| self.file_for_stream())
            .or_else(|| self.unopened_file())
            .or_else(|| self.stuck_loop())
            .or_else(|| may_be_misread.then(misreading)?)
    }

    fn signs(&self) -> impl Iterator<Item = &Sign> {
        self.program.clues.signs().iter()
    }

    /// The first deed that every run does, of those for which `path` gives one.
    fn sure_path<'s>(&'s self, path: fn(&Deed) -> Option<&String>) -> Option<(&'s Sign, &'s str)> {
        let sure = self.signs().filter(|it| it.flow.is_sure);
        let mut paths = sure.filter_map(|sign| Some((sign, path(&sign.deed)?.as_str())));
        paths.find(|(_, path)| !path.starts_with("/dev/"))
    }

    fn has_input(&self) -> bool {
        !self.input.trim_ascii().is_empty()
    }

    fn lacks_output(&self) -> bool {
        self.run.stdout.trim_ascii().is_empty()
            && self.expected.is_none_or(|it| !it.trim_ascii().is_empty())
    }

    fn is_case_file(&self, path: &str) -> bool {
        self.case_files.iter().any(|it| is_same_on_windows(path, it))
    }

    // Files in the place of the standard streams.

    fn redirection(&self) -> Option<Hint> {
        let input = self
            .sure_path(|it| if let Deed::RedirectsInput(path) = it { Some(path) } else { None });
        let input = input.filter(|(sign, path)| {
            let falls_back = sign.flow.is_tried && !self.own_files.contains(path);
            self.has_input() && !self.is_case_file(path) && !falls_back
        });
        let output = self
            .sure_path(|it| if let Deed::RedirectsOutput(path) = it { Some(path) } else { None });
        let (sign, kind, words) = match (input, output.filter(|_| self.lacks_output())) {
            (Some((_, from)), Some((sign, to))) => (
                sign,
                HintKind::OutputToFile,
                format!(
                    "redirects its output to the file {to}, and its input to come from {from}; \
                     remove both, since only standard input and output are used"
                ),
            ),
            (None, Some((sign, to))) if self.crash.is_none() => (
                sign,
                HintKind::OutputToFile,
                format!(
                    "redirects its output to the file {to}; remove that, since only standard output is graded"
                ),
            ),
            (Some((sign, from)), None) => (
                sign,
                HintKind::InputFromFile,
                format!(
                    "redirects its input to come from the file {from}; remove that, since the input comes on standard input"
                ),
            ),
            _ => return None,
        };
        Some(Cause::new(kind, words).at(Some(&sign.location)))
    }

    /// A program that never reads standard input, or never prints.
    fn file_for_stream(&self) -> Option<Hint> {
        let read =
            self.sure_path(|it| if let Deed::ReadsFile(path) = it { Some(path) } else { None });
        if let Some((sign, path)) = read.filter(|(_, path)| self.is_taken_for_input(path)) {
            return Some(input_from(path).at(Some(&sign.location)));
        }
        let (sign, path) =
            self.sure_path(|it| if let Deed::WritesFile(path) = it { Some(path) } else { None })?;
        let is_silent = self.usual_hint == Some(HintKind::NoOutput)
            && self.signs().all(|it| it.deed != Deed::Prints);
        let words =
            format!("writes to the file {path} and prints nothing; only standard output is graded");
        is_silent.then(|| Cause::new(HintKind::OutputToFile, words).at(Some(&sign.location)))
    }

    fn is_taken_for_input(&self, path: &str) -> bool {
        self.has_input() && !self.program.clues.reads_input && !self.is_case_file(path)
    }

    // Files that are not there.

    fn missing_file(&self, path: &str) -> Cause {
        let name = base_name(path).rsplit('\\').next().unwrap_or_default();
        let mut files = self.case_files.iter().chain(&self.own_files);
        let meant = files.find(|it| is_same_on_windows(name, base_name(it)));
        let shown: String = path.chars().take(120).collect();
        let (kind, words) = match meant {
            _ if self.case_files.is_empty() && self.is_taken_for_input(path) => return input_from(&shown),
            Some(meant) if is_absolute(path) => {
                (HintKind::AbsolutePath, format!("a path on your own computer; open {meant} instead"))
            }
            None if is_absolute(path) => (
                HintKind::AbsolutePath,
                "a path on your own computer; hand the file in, and open it by its name alone".into(),
            ),
            Some(meant) if *meant != path => (HintKind::MissingFile, format!("and the file is {meant}")),
            _ if self.program.is_alone => (
                HintKind::MissingFile,
                "which is not there; the program was graded alone, so if the file is yours, give the folder instead".into(),
            ),
            _ => (HintKind::MissingFile, "which is not there".into()),
        };
        Cause::new(kind, format!("opens {shown}, {words}"))
    }

    /// A file may be optional. So the run must have crashed where it uses the file, or complained.
    fn unopened_file(&self) -> Option<Hint> {
        let is_missing = |path: &String| {
            let mut files = self.own_files.iter().chain(&self.case_files);
            let is_written = |it: &Sign| matches!(&it.deed, Deed::WritesFile(to) if to == path);
            !files.any(|it| is_same_on_windows(path, it))
                && (is_absolute(path) || !path.starts_with('/'))
                && !self.signs().any(is_written)
        };
        let crashed_at = self.crash.and_then(|it| it.location.as_ref());
        self.signs().find_map(|sign| {
            let (Deed::ReadsFile(path), true) = (&sign.deed, sign.flow.is_sure) else {
                return None;
            };
            let uses_it = |it: &Sign| {
                Some(&it.location) == crashed_at
                    && matches!(&it.deed, Deed::UsesFile(used) if used == path)
            };
            let has_failed = match self.crash {
                Some(_) => self.signs().any(uses_it),
                None => is_absolute(path) && !sign.flow.is_tried || self.complains_of_a_file(path),
            };
            (has_failed && is_missing(path))
                .then(|| self.missing_file(path).at(Some(&sign.location)))
        })
    }

    fn complains_of_a_file(&self, path: &str) -> bool {
        let lower = |bytes: &[u8]| {
            String::from_utf8_lossy(&bytes[..bytes.len().min(SEARCHED_BYTES)]).to_lowercase()
        };
        let said = lower(&self.run.stdout) + &lower(&self.run.stderr);
        let expected = lower(self.expected.unwrap_or_default());
        let words = [&*path.to_lowercase(), "file", "open"];
        words.iter().any(|it| said.contains(it) && !expected.contains(it))
    }

    // A pause at the end.

    fn is_right(&self, output: &[u8]) -> bool {
        self.expected.is_some_and(|it| !it.is_empty() && matches(self.comparison, it, output))
    }

    /// The output before its last line, and that line.
    fn split_last_line(&self) -> (&[u8], &[u8]) {
        let output = self.run.stdout.trim_ascii_end();
        output.split_at(output.iter().rposition(|&it| it == b'\n').map_or(0, |at| at + 1))
    }

    /// The output before a last line that asks for a key, and that is not expected.
    fn before_pause_prompt(&self) -> Option<&[u8]> {
        let (before, line) = self.split_last_line();
        let (start, end) = pause_prompt(line)?;
        let is_expected =
            self.expected.is_some_and(|it| memchr::memmem::find(it, &line[start..end]).is_some());
        (!is_expected).then(|| &self.run.stdout[..before.len() + start])
    }

    fn pause_prompt(&self) -> Option<Hint> {
        let is_only_fault =
            self.run.ending == Ending::Exited(0) && self.is_right(self.before_pause_prompt()?);
        let text = "Your output is right, but then the program asks for a key before it ends. \
                    Remove that message and the pause.";
        is_only_fault.then(|| Hint::new(HintKind::FinalPause, text))
    }

    fn read_after_answer(&self, crashed_at: Option<&Location>) -> Option<Hint> {
        let discards =
            self.signs().any(|it| Some(&it.location) == crashed_at && it.deed == Deed::Discards);
        let ((before, last_line), before_prompt) =
            (self.split_last_line(), self.before_pause_prompt());
        let has_answered =
            [&self.run.stdout, before].into_iter().chain(before_prompt).any(|it| self.is_right(it));
        let last_line = String::from_utf8_lossy(last_line).to_lowercase();
        let says_so = before_prompt.is_some()
            && ["exit", "quit", "close"].iter().any(|it| last_line.contains(it));
        let words = "waits for Enter after the answer, when the input has ended; remove that pause \
                     and any message for it";
        let is_pause = has_answered && (discards || before_prompt.is_some()) || discards && says_so;
        is_pause.then(|| Cause::new(HintKind::FinalPause, words).at(crashed_at))
    }

    // Reading that works at a keyboard.

    fn has_several_lines(&self) -> bool {
        self.input.trim_ascii().contains(&b'\n')
    }

    fn second_reader(&self) -> Option<Hint> {
        self.second_of_readers(|_| true)
    }

    /// Without a crash to show it, both readers must be certain to run.
    fn second_sure_reader(&self) -> Option<Hint> {
        self.second_of_readers(|it| it.flow.is_sure)
    }

    fn second_of_readers(&self, counts: fn(&&Sign) -> bool) -> Option<Hint> {
        let readers = self.signs().filter(counts).filter_map(|sign| match sign.deed {
            Deed::MakesReader(name) => Some((sign, name)),
            _ => None,
        });
        let readers: Vec<_> = readers.collect();
        let repeated = readers.iter().find(|(sign, _)| sign.flow.repeats);
        let (sign, name) = repeated.or(readers.get(1)).filter(|_| self.has_several_lines())?;
        let words = format!(
            "makes a second `{name}` for standard input, but the first has already taken the input; \
             make one, and use it everywhere"
        );
        Some(Cause::new(HintKind::SecondReader, words).at(Some(&sign.location)))
    }

    fn missed_flush(&self) -> Option<Hint> {
        let is_number_read =
            |it: &&Sign| matches!(it.deed, Deed::Reads(Takes::Integers | Takes::Numbers));
        let mut after_number = self.signs().skip_while(|it| !is_number_read(it));
        let flush = after_number.find(|it| it.deed == Deed::FlushesInput { is_missed: true })?;
        (flush.flow.is_sure && self.has_several_lines()).then(|| flushes_nothing(flush))
    }

    /// A loop that fails to read, takes nothing, and tries again.
    fn stuck_loop(&self) -> Option<Hint> {
        matches!(self.verdict, Verdict::OutputLimit | Verdict::TimeLimit).then_some(())?;
        let retried =
            self.signs().find(|it| it.flow.is_retried && matches!(it.deed, Deed::Reads(_)))?;
        let words = if let Some(word) = self.word_that_nothing_takes() {
            let is_flush =
                |it: &&Sign| it.flow.is_retried && matches!(it.deed, Deed::FlushesInput { .. });
            if let Some(flush) = self.signs().find(is_flush) {
                return Some(flushes_nothing(flush));
            }
            format!(
                "keeps failing to read the same input, \"{word}\"; check whether the read worked, and if not, skip that input or stop"
            )
        } else {
            // The one loop reads in each round, and there were more rounds than there is input.
            let is_only_loop = self.signs().filter(|it| it.deed == Deed::Loops).count() == 1;
            let has_outrun =
                self.verdict == Verdict::OutputLimit && self.input.len() <= SMALL_INPUT;
            (is_only_loop && has_outrun && retried.flow.is_sure).then_some(())?;
            "keeps trying to read when no input is left that it can take; stop when a read fails"
                .into()
        };
        Some(Cause::new(HintKind::StuckOnInput, words).at(Some(&retried.location)))
    }

    /// Each read of text that is done once may take one line that is no row of numbers.
    fn word_that_nothing_takes(&self) -> Option<String> {
        let (mut numbers, mut text_reads) = (Takes::Integers, 0);
        for sign in self.signs() {
            match sign.deed {
                Deed::Discards
                | Deed::Reads(Takes::Anything)
                | Deed::ReadsOrStops(Takes::Anything) => {
                    (!sign.flow.repeats).then_some(())?;
                    text_reads += 1;
                }
                Deed::Reads(takes) | Deed::ReadsOrStops(takes) => numbers = numbers.max(takes),
                _ => {}
            }
        }
        let is_taken = |word: &str| {
            let digits = word.strip_prefix(['-', '+']).unwrap_or(word);
            digits.bytes().all(|it| it.is_ascii_digit())
                || numbers == Takes::Numbers && word.parse::<f64>().is_ok()
        };
        let input = String::from_utf8_lossy(&self.input[..self.input.len().min(SEARCHED_BYTES)]);
        let mut words =
            input.lines().filter_map(|line| line.split_whitespace().find(|it| !is_taken(it)));
        Some(words.nth(text_reads)?.chars().take(40).collect())
    }
}

fn input_from(path: &str) -> Cause {
    let words = format!("reads the file {path}, but the input comes on standard input");
    Cause::new(HintKind::InputFromFile, words)
}

fn flushes_nothing(sign: &Sign) -> Hint {
    let words = "counts on `fflush(stdin)` to drop the rest of a line, which it does only on \
                 Windows; read up to the end of the line instead";
    Cause::new(HintKind::FlushesInput, words).at(Some(&sign.location))
}

/// Where "Press Enter" or the like stands in a line.
fn pause_prompt(line: &[u8]) -> Option<(usize, usize)> {
    let lower = line.get(..line.len().min(SEARCHED_BYTES))?.to_ascii_lowercase();
    let find = |word: &str| memchr::memmem::rfind(&lower, word.as_bytes());
    let start = find("please press ").or(find("press ")).or(find("hit "))?;
    let key =
        ["enter", "key", "return"].into_iter().find_map(|it| find(it).filter(|&at| at > start))?;
    Some((start, key + "key".len()))
}
