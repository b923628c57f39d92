//! The standard streams of a built-in program.

use std::io::{BufRead, Write};

pub struct Streams<'a> {
    pub input: &'a mut dyn BufRead,
    pub output: &'a mut dyn Write,
    pub errors: &'a mut dyn Write,
}
