//! What the built-in programs share: reading an input, refusing one, and a generator's arguments.

use super::streams::Streams;
use std::{
    fmt,
    io::{self, Read},
};

const MOST_INPUT_MIB: usize = 16;
const MOST_QUOTED_CHARS: usize = 40;

/// Why an input is not accepted.
#[derive(Debug, PartialEq, Eq)]
pub struct Refusal {
    pub line: usize,
    pub cause: String,
}

impl Refusal {
    pub fn new(line: usize, cause: impl Into<String>) -> Self {
        Self { line, cause: cause.into() }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "line {}: {}", self.line, self.cause)
    }
}

/// The text with LF line ends, whether it was saved as UTF-8 or UTF-16, with CRLF or with CR.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

/// Someone else's words, short and safe to show.
pub fn quoted(text: &str) -> String {
    let start: String = text.chars().take(MOST_QUOTED_CHARS).collect();
    let cut = if start.len() < text.len() { "..." } else { "" };
    format!("{start:?}{cut}")
}

/// Runs a program that reads its whole input, then either answers or refuses.
pub fn answer(
    streams: &mut Streams,
    program: impl FnOnce(&str) -> Result<String, Refusal>,
) -> io::Result<u8> {
    let most = MOST_INPUT_MIB << 20;
    let mut bytes = Vec::new();
    (&mut *streams.input).take(most as u64 + 1).read_to_end(&mut bytes)?;
    let result = if bytes.len() > most {
        let line = bytes.iter().filter(|&&byte| byte == b'\n').count() + 1;
        Err(Refusal::new(line, format!("the input is longer than {MOST_INPUT_MIB} MiB")))
    } else {
        program(&decode(&bytes))
    };
    match result {
        Ok(output) => streams.output.write_all(output.as_bytes()).map(|()| 0),
        Err(refusal) => writeln!(streams.errors, "{refusal}").map(|()| 1),
    }
}

/// Runs a generator on the arguments `SEED SIZE`.
pub fn generate(
    args: &[String],
    streams: &mut Streams,
    generator: fn(u64, u64) -> String,
) -> io::Result<u8> {
    if let [seed, size] = args
        && let (Ok(seed), Ok(size)) = (seed.parse(), size.parse())
    {
        return streams.output.write_all(generator(seed, size).as_bytes()).map(|()| 0);
    }
    writeln!(streams.errors, "give SEED and SIZE, whole numbers from 0 to {}", u64::MAX)?;
    Ok(2)
}
