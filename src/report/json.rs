//! `results.json`, and the way in which every JSON report is written.

use crate::model::{Results, is_control};
use serde::Serialize;
use std::io::{self, BufWriter, Write};

pub fn json(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    write_json(results, out)
}

pub(super) fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::new(EscapingControls(out));
    serde_json::to_writer_pretty(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}

/// JSON allows DEL, the C1 controls and U+202E in a string, and a terminal obeys them. Their
/// escapes read back as the same text. Each write is whole characters: serde's are, and a buffer
/// only joins them.
struct EscapingControls<W>(W);

impl<W: Write> Write for EscapingControls<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.is_ascii() && !bytes.contains(&0x7f) {
            return self.0.write_all(bytes).map(|()| bytes.len());
        }
        let mut escaped = String::with_capacity(bytes.len());
        for letter in String::from_utf8_lossy(bytes).chars() {
            if letter >= '\x7f' && is_control(letter) {
                for unit in letter.encode_utf16(&mut [0; 2]) {
                    escaped += &format!("\\u{unit:04x}");
                }
            } else {
                escaped.push(letter);
            }
        }
        self.0.write_all(escaped.as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
