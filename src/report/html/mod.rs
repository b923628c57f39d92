//! The staff's page for a class: one file that holds its data, style and script.

mod cause;
mod data;
mod outcomes;
mod records;
mod source;
mod text;

use crate::model::{Exhibits, Highlighter, Results};
use records::{Records, embedded};
use std::io::{self, Write};

const PAGE: &str = include_str!("page.html");
const STYLE: &str = concat!(include_str!("page.css"), include_str!("print.css"));
const SCRIPT: &str = concat!(
    include_str!("dom.js"),
    include_str!("analysis.js"),
    include_str!("address.js"),
    include_str!("evidence.js"),
    include_str!("source.js"),
    include_str!("details.js"),
    include_str!("filters.js"),
    include_str!("grid.js"),
    include_str!("overview.js"),
    include_str!("print.js"),
    include_str!("start.js"),
);

/// Holds no times, so that the same verdicts and outputs give the same bytes.
pub fn html(
    results: &Results,
    exhibits: &Exhibits,
    highlight: Highlighter,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut records = Records::default();
    let data = embedded(&data::Page::new(results, exhibits, highlight, &mut records));
    // Repeatable, yet no text can hold the hash of the data that it is part of.
    let mut nonce = blake3::Hasher::new();
    records.hash_into(nonce.update(data.as_bytes()));
    let page = PAGE.replace("{{nonce}}", &nonce.finalize().to_hex());
    let page = page.replace("{{style}}", STYLE).replace("{{script}}", SCRIPT);
    let (start, rest) = page.split_once("{{data}}").unwrap_or((&page, ""));
    let (middle, end) = rest.split_once("{{records}}").unwrap_or((rest, ""));
    write!(out, "{start}{data}{middle}")?;
    records.write(out)?;
    write!(out, "{end}")
}
