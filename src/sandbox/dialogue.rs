//! Two runs that talk to each other, with casemark in the middle keeping the transcript.
//!
//! A side sees the end of its input only after the other has been reaped, and never gets SIGPIPE,
//! so who ended first is known and is not decided by a race.

use super::{
    command::Command,
    interrupt,
    link::Link,
    ready::{self, Interest},
    session::Session,
    streams::{Sink, open_pipe},
    wire::Observations,
};
use crate::model::{Ending, Exchange, Run, Speaker, Text};
use rustix::event::PollFlags;
use std::{
    collections::VecDeque,
    io::{self, PipeWriter, Write},
    os::fd::AsFd,
};

const TRANSCRIPT_LINES: usize = 24;
const TRANSCRIPT_WIDTH: usize = 160;

#[derive(Debug)]
pub struct Dialogue {
    pub student: Run,
    pub judge: Run,
    pub judge_ended_first: bool,
    /// The judge printed something only after the student's run was over.
    pub judge_spoke_late: bool,
    /// The student's last output lacks its newline.
    pub student_mid_line: bool,
    /// The last lines that were said while the student's run lasted.
    pub transcript: Vec<Exchange>,
}

/// `accepts` says whether the judge's ending lets the student's run go on to its own end.
pub fn converse(
    (student_link, student): (&Link, &Command),
    (judge_link, judge): (&Link, &Command),
    accepts: &dyn Fn(Ending) -> bool,
) -> io::Result<(Dialogue, [Observations; 2])> {
    let mut judge = Side::start(judge_link, judge)?;
    let mut student = Side::start(student_link, student)?;
    let mut transcript = Transcript::default();
    let (mut judge_ended_first, mut judge_spoke_late, mut rang) = (false, false, false);
    let mut student_mid_line = false;
    loop {
        let ([a, b, c, d], [e, f, g, h]) = (student.interests(), judge.interests());
        let bell = interrupt::bell().filter(|_| !rang);
        let [student_ended, judge_ended, rings, ..] =
            ready::wait([a, e, bell, b, c, d, f, g, h], None)?;
        if rings {
            rang = true;
            student.session.cancel()?;
            judge.session.cancel()?;
        }
        let student_was_running = student.run.is_none();
        let (from_student, from_judge) =
            (student.listen(student_ended)?, judge.listen(judge_ended)?);
        student_mid_line = from_student.last().map_or(student_mid_line, |&last| last != b'\n');
        transcript.record(Speaker::Student, &from_student);
        match student_was_running {
            true => transcript.record(Speaker::Judge, &from_judge),
            false => judge_spoke_late |= !from_judge.is_empty(),
        }
        if let Some(run) = judge.run.as_ref().filter(|_| judge_ended) {
            judge_ended_first = student_was_running;
            if !accepts(run.ending) {
                student.session.cancel()?;
            }
        }
        judge.tell(&from_student, student.run.is_some())?;
        student.tell(&from_judge, judge.run.is_some())?;
        let observations = [student.session.observations, judge.session.observations];
        if let (Some(student), Some(judge)) = (&student.run, &judge.run) {
            let dialogue = Dialogue {
                student: student.clone(),
                judge: judge.clone(),
                judge_ended_first,
                judge_spoke_late,
                student_mid_line,
                transcript: transcript.lines.into(),
            };
            return Ok((dialogue, observations));
        }
    }
}

impl Sink for Vec<u8> {
    fn take(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.extend_from_slice(bytes);
        Ok(())
    }
}

struct Side<'a> {
    session: Session<'a, Vec<u8>>,
    stdin: Option<PipeWriter>,
    unsent: VecDeque<u8>,
    run: Option<Run>,
}

impl<'a> Side<'a> {
    fn start(link: &'a Link, command: &Command) -> io::Result<Self> {
        let (reader, stdin) = open_pipe()?;
        rustix::io::ioctl_fionbio(&stdin, true)?;
        let session = Session::start(link, command, reader.as_fd(), Vec::new(), false)?;
        Ok(Self { session, stdin: Some(stdin), unsent: VecDeque::new(), run: None })
    }

    fn interests(&self) -> [Interest<'_>; 4] {
        let stdin = self.stdin.as_ref().filter(|_| !self.unsent.is_empty());
        [
            self.session.link.ended(),
            self.session.stdout.has_more(),
            self.session.stderr.has_more(),
            stdin.map(|pipe| (pipe.as_fd(), PollFlags::OUT)),
        ]
        .map(|interest| interest.filter(|_| self.run.is_none()))
    }

    /// What it has printed since the last call.
    fn listen(&mut self, ended: bool) -> io::Result<Vec<u8>> {
        if ended {
            self.run = Some(self.session.finish()?);
            self.stdin = None;
        } else if self.run.is_none() {
            self.session.collect()?;
        }
        Ok(std::mem::take(&mut self.session.stdout.sink))
    }

    fn tell(&mut self, bytes: &[u8], no_more: bool) -> io::Result<()> {
        let Some(stdin) = &mut self.stdin else { return Ok(()) };
        self.unsent.extend(bytes);
        while !self.unsent.is_empty() {
            match stdin.write(self.unsent.as_slices().0) {
                Ok(count) => drop(self.unsent.drain(..count)),
                Err(error) => match error.kind() {
                    io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted => return Ok(()),
                    io::ErrorKind::BrokenPipe => self.unsent.clear(),
                    _ => return Err(error),
                },
            }
        }
        if no_more {
            self.stdin = None;
        }
        Ok(())
    }
}

#[derive(Default)]
struct Transcript {
    lines: VecDeque<Exchange>,
    /// The last line has had no newline yet.
    open: bool,
}

impl Transcript {
    fn record(&mut self, from: Speaker, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if !self.open || self.lines.back().is_none_or(|last| last.from != from) {
                if self.lines.len() == TRANSCRIPT_LINES {
                    self.lines.pop_front();
                }
                self.lines.push_back(Exchange { from, line: Text::default() });
            }
            let text = piece.strip_suffix(b"\n");
            self.open = text.is_none();
            if let Some(Exchange { line: Text(line), .. }) = self.lines.back_mut() {
                line.extend(text.unwrap_or(piece).iter().take(TRANSCRIPT_WIDTH - line.len()));
            }
        }
    }
}
