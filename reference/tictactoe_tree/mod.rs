//! The Tic-Tac-Toe Tree assignment. Its rules are in `statement.md`.

mod board;
mod generate;
mod parse;
mod shrink;
#[cfg(test)]
mod tests;
mod tree;
mod validate;

use super::{streams::Streams, text};
use std::io;

pub use shrink::shrink;

pub fn reference(_: &[String], streams: &mut Streams) -> io::Result<u8> {
    text::answer(streams, |input| Ok(tree::Tree::read(input)?.answer()))
}

pub fn validator(_: &[String], streams: &mut Streams) -> io::Result<u8> {
    text::answer(streams, |input| validate::validate(input).map(|_| String::new()))
}

pub fn generator(args: &[String], streams: &mut Streams) -> io::Result<u8> {
    text::generate(args, streams, generate::generate)
}
