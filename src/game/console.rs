//! Questions and answers, a line at a time, so that the terminal's modes are never changed.

use signal_hook::{consts::SIGINT, iterator::Signals};
use std::{
    fmt::Display,
    io::{self, BufRead, IsTerminal, Read, Write},
    process, thread,
};

const MOST_LINE_BYTES: u64 = 4096;
const INTERRUPTED: i32 = 130;

/// Why a command ends early.
pub enum Stop {
    /// The player quit, the input ended, or nobody reads the output any more.
    Left,
    Failed(String),
}

pub fn say(text: impl Display) -> Result<(), Stop> {
    show(format_args!("{text}\n"))
}

pub fn warn(text: impl Display) {
    writeln!(io::stderr(), "four-by-four: {text}").ok();
}

pub fn ask(question: impl Display) -> Result<String, Stop> {
    show(format_args!("{question} "))?;
    let line = read_line(&mut io::stdin().lock())
        .map_err(|error| Stop::Failed(format!("cannot read standard input: {error}")))?;
    // Only a typed answer ends the prompt's line by itself.
    if line.is_none() || !io::stdin().is_terminal() {
        say("")?;
    }
    line.ok_or(Stop::Left)
}

/// Asks until `understand` accepts the answer, showing each of its objections.
pub fn ask_until<T>(
    question: impl Display,
    understand: impl Fn(&str) -> Result<T, String>,
) -> Result<T, Stop> {
    loop {
        match understand(&ask(&question)?) {
            Ok(answer) => return Ok(answer),
            Err(objection) => say(objection)?,
        }
    }
}

/// The next line, trimmed. Of an overlong one only the start is kept, and `...` marks the cut.
pub fn read_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    let length = input.by_ref().take(MOST_LINE_BYTES).read_until(b'\n', &mut line)?;
    if length as u64 == MOST_LINE_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        line.extend(b"...");
    }
    let line = String::from_utf8_lossy(&line);
    Ok((length > 0).then(|| line.trim_start_matches('\u{feff}').trim().to_owned()))
}

/// Without this Ctrl-C still ends the game, only with no farewell.
pub fn on_interrupt_say(farewell: &'static str) {
    let Ok(mut signals) = Signals::new([SIGINT]) else { return };
    thread::spawn(move || {
        signals.forever().next();
        // Not on standard output, which may be a full pipe that the game is waiting on.
        writeln!(io::stderr(), "\n{farewell}").ok();
        process::exit(INTERRUPTED);
    });
}

fn show(text: impl Display) -> Result<(), Stop> {
    let mut output = io::stdout().lock();
    write!(output, "{text}").and_then(|()| output.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Stop::Left,
        _ => Stop::Failed(format!("cannot write to standard output: {error}")),
    })
}
