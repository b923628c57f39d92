//! The staff's page for a class: one file that holds its data, style and script.

mod data;
mod outcomes;
mod text;

use crate::model::Results;
use std::io::{self, Write};

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = concat!(
    include_str!("dom.js"),
    include_str!("analysis.js"),
    include_str!("details.js"),
    include_str!("grid.js"),
    include_str!("overview.js"),
);

/// Holds no times, so that the same verdicts and outputs give the same bytes.
pub fn html(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    // Without a `<` nothing can end the element that holds the data, or open a comment in it.
    let data = serde_json::to_string(&data::Page::new(results))?.replace('<', "\\u003c");
    // Repeatable, yet no text can hold the hash of the data that it is part of.
    let nonce = blake3::hash(data.as_bytes()).to_hex();
    let page = PAGE.replace("{{nonce}}", &nonce);
    let page = page.replace("{{style}}", STYLE).replace("{{script}}", SCRIPT);
    let (before, after) = page.split_once("{{data}}").unwrap_or((&page, ""));
    [before, &data, after].iter().try_for_each(|part| out.write_all(part.as_bytes()))
}
