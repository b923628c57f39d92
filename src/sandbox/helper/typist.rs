//! Stands between a run's terminal and the plain streams that casemark gave: types each line of the
//! input when the run waits for it, and passes on what the run prints.

use super::{
    backend::{Backend, Look, Waiting},
    terminal::{LONGEST_PIECE, Terminal},
};
use crate::model::{END_KEY, MAX_TYPED_LINES, Typing};
use crate::sandbox::ready::{self, Interest, readable};
use rustix::event::PollFlags;
use std::{
    fs::File,
    io::{self, ErrorKind, Read, Write},
    os::fd::{AsFd, BorrowedFd, OwnedFd},
    time::{Duration, Instant},
};

/// Looks at the run grow rarer the longer it is busy, from the first of these to the second.
const SHORTEST_PAUSE: Duration = Duration::from_micros(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(2);
/// Between two thorough looks, all are hasty for this long.
const HASTE: Duration = Duration::from_millis(100);
/// Where waiting cannot be seen, a run that is quiet for this long is taken to wait.
const QUIET: Duration = Duration::from_millis(200);
/// The most time that typing may add to a run's wall-clock limit.
const MOST_DELAY: Duration = Duration::from_secs(60);
const CHUNK: usize = 4096;

pub struct Typist {
    pub terminal: Terminal,
    /// `None` once it has ended.
    input: Option<File>,
    output: File,
    untyped: Vec<u8>,
    unsent: Vec<u8>,
    /// How many bytes the run has printed, less its echo.
    printed: usize,
    /// A line editor repeats what is typed: the echo to expect, and how much of it has come.
    echo: (Vec<u8>, usize),
    is_mid_line: bool,
    has_typed_end: bool,
    typing: Typing,
    /// When the run last printed, or was given something.
    last_event: Instant,
    last_seen_busy: Instant,
    next_look: Instant,
    last_thorough_look: Instant,
    has_prompted: bool,
    seems_to_wait: bool,
    delay: Duration,
}

impl Typist {
    pub fn new(input: OwnedFd, output: OwnedFd) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&input, true)?;
        rustix::io::ioctl_fionbio(&output, true)?;
        let now = Instant::now();
        Ok(Self {
            terminal: Terminal::open()?,
            input: Some(input.into()),
            output: output.into(),
            untyped: Vec::new(),
            unsent: Vec::new(),
            printed: 0,
            echo: (Vec::new(), 0),
            is_mid_line: false,
            has_typed_end: false,
            typing: Typing::default(),
            last_event: now,
            last_seen_busy: now,
            next_look: now,
            last_thorough_look: now,
            has_prompted: false,
            seems_to_wait: false,
            delay: Duration::ZERO,
        })
    }

    /// What makes the next [`Typist::turn`] due before its time.
    pub fn interests(&self) -> [Interest<'_>; 2] {
        let printing = match self.unsent.is_empty() {
            true => readable(self.terminal.ours.as_fd()),
            false => Some((self.output.as_fd(), PollFlags::OUT)),
        };
        let input = self.input.as_ref().filter(|_| self.next_piece().is_none());
        [printing, input.and_then(|it| readable(it.as_fd()))]
    }

    /// `None` while there is nothing to type.
    pub fn next_turn(&self) -> Option<Instant> {
        self.next_piece().filter(|_| self.unsent.is_empty()).map(|_| self.next_look)
    }

    /// How long the run has been kept waiting by us, which is not held against it.
    pub fn delay(&self) -> Duration {
        let is_kept_waiting = self.next_turn().is_some() && !self.has_typed_end;
        let ongoing = if is_kept_waiting { self.last_seen_busy.elapsed() } else { Duration::ZERO };
        (self.delay + ongoing).min(MOST_DELAY)
    }

    pub fn turn(&mut self, backend: &mut impl Backend) -> io::Result<()> {
        self.pass_on()?;
        self.take_input()?;
        if self.next_turn().is_none_or(|due| Instant::now() < due) {
            return Ok(());
        }
        let started = Instant::now();
        // Once the run seems to wait, only a thorough look can say that it has stopped.
        let is_hasty = started < self.last_thorough_look + HASTE && !self.seems_to_wait;
        if !is_hasty {
            self.last_thorough_look = started;
        }
        let look =
            Look { terminal: self.terminal.device, is_hasty, has_prompted: self.has_prompted };
        let waiting = match self.terminal.has_unread_input()? {
            true => Waiting::No,
            false => backend.waiting(look),
        };
        // All that it printed before it began to wait belongs before the line.
        let is_caught_up = waiting != Waiting::No && self.pass_on()?;
        let patience = match waiting {
            Waiting::No | Waiting::Yes => Duration::ZERO,
            Waiting::After(patience) => patience,
            Waiting::Quiet => QUIET,
        };
        self.seems_to_wait = is_caught_up;
        if !is_caught_up {
            self.last_seen_busy = Instant::now();
        } else if self.last_seen_busy.elapsed() >= patience {
            self.typing.is_timed |= waiting == Waiting::Quiet;
            self.type_next()?;
        }
        let pause = (self.last_event.elapsed() / 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        let pause = pause.max(started.elapsed().min(LONGEST_PAUSE));
        self.next_look = Instant::now() + pause;
        Ok(())
    }

    /// Once no process is left. Gives up when `casemark` has had enough of the output.
    pub fn finish(mut self, casemark: BorrowedFd) -> io::Result<Typing> {
        loop {
            while !self.pass_on()? {
                let room = Some((self.output.as_fd(), PollFlags::OUT));
                if let [_, true] = ready::wait([room, readable(casemark)], None)? {
                    return Ok(self.typing);
                }
            }
            if self.echo.0.is_empty() {
                return Ok(self.typing);
            }
            self.expect_echo(Vec::new());
        }
    }

    /// Passes on a part of what the run has printed, and says whether that was all.
    fn pass_on(&mut self) -> io::Result<bool> {
        // A run that prints without end must not keep the helper from its limits.
        for _ in 0..8 {
            if !self.unsent.is_empty() {
                let sent = unless_blocked(self.output.write(&self.unsent))?;
                self.unsent.drain(..sent.unwrap_or(0));
                if !self.unsent.is_empty() {
                    return Ok(false);
                }
            }
            let mut chunk = [0; CHUNK];
            match unless_blocked(self.terminal.ours.read(&mut chunk)) {
                Ok(Some(count @ 1..)) => self.take_printed(&chunk[..count]),
                // An error means that the terminal was hung up, as macOS does when the run ends.
                _ => return Ok(true),
            }
        }
        Ok(false)
    }

    fn take_printed(&mut self, mut bytes: &[u8]) {
        let (echo, heard) = &mut self.echo;
        let same = echo[*heard..].iter().zip(bytes).take_while(|(a, b)| a == b).count();
        (*heard, bytes) = (*heard + same, &bytes[same..]);
        if *heard == echo.len() {
            self.echo = (Vec::new(), 0);
        } else if !bytes.is_empty() {
            self.expect_echo(Vec::new());
        }
        self.unsent.extend(bytes);
        self.printed += bytes.len();
        self.has_prompted = bytes.last().is_some_and(|&last| last != b'\n');
        self.note_event();
    }

    /// What began like the last echo was the run's own output after all.
    fn expect_echo(&mut self, echo: Vec<u8>) {
        let (last, heard) = std::mem::replace(&mut self.echo, (echo, 0));
        self.unsent.extend(&last[..heard]);
        self.printed += heard;
    }

    fn take_input(&mut self) -> io::Result<()> {
        while self.next_piece().is_none()
            && let Some(input) = &mut self.input
        {
            let mut chunk = [0; CHUNK];
            match unless_blocked(input.read(&mut chunk))? {
                None => break,
                Some(0) => self.input = None,
                Some(count) => self.untyped.extend(&chunk[..count]),
            }
            self.note_event();
        }
        Ok(())
    }

    /// The length of what is typed next, which is 0 for the end of the input.
    fn next_piece(&self) -> Option<usize> {
        if self.untyped.first() == Some(&END_KEY) {
            return Some(1);
        }
        let start = &self.untyped[..self.untyped.len().min(LONGEST_PIECE)];
        let is_whole = start.len() == LONGEST_PIECE || self.input.is_none();
        memchr::memchr(b'\n', start).map(|end| end + 1).or(is_whole.then_some(start.len()))
    }

    fn type_next(&mut self) -> io::Result<()> {
        let mut keys: Vec<u8> = self.untyped.drain(..self.next_piece().unwrap_or(0)).collect();
        let takes_keys = self.terminal.get_ready_to_type()?;
        // A terminal still takes lines after one Ctrl-D, such as the Enter for a last pause.
        let is_text = !keys.is_empty() && keys != [END_KEY];
        let is_continued = self.is_mid_line && is_text;
        self.is_mid_line = is_text && !keys.ends_with(b"\n");
        let echo = match keys.strip_suffix(b"\n") {
            _ if !takes_keys || !is_text => Vec::new(),
            Some(line) => [line, b"\r\n"].concat(),
            None => keys.clone(),
        };
        self.expect_echo(echo);
        if !self.has_typed_end {
            self.delay += self.last_seen_busy.elapsed();
            if !is_continued && self.typing.waits.len() <= MAX_TYPED_LINES + 2 {
                self.typing.waits.push(self.printed);
            }
        }
        if keys.is_empty() {
            // A loop that ignores the end should spin as it does on a pipe, and not wait for us.
            keys = vec![END_KEY; if self.has_typed_end { LONGEST_PIECE } else { 1 }];
            self.has_typed_end = true;
        } else if self.is_mid_line && !takes_keys {
            keys.push(END_KEY);
        }
        unless_blocked(self.terminal.ours.write(&keys))?;
        (self.has_prompted, self.seems_to_wait) = (false, false);
        self.note_event();
        Ok(())
    }

    fn note_event(&mut self) {
        let now = Instant::now();
        (self.last_event, self.last_seen_busy) = (now, now);
        self.next_look = self.next_look.min(now);
    }
}

fn unless_blocked(result: io::Result<usize>) -> io::Result<Option<usize>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}
