//! `results.json`.

use crate::model::Results;
use std::io::{self, BufWriter, Write};

pub fn json(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    serde_json::to_writer_pretty(&mut out, results)?;
    writeln!(out)?;
    out.flush()
}
