//! Between text and a list of nodes, before anything is known of how they fit together.

use super::board::{Move, SIDE};
use crate::reference::{
    mark::Mark,
    text::{Refusal, quoted},
};

/// One line of the input. Ids stay digits, so that none is too large.
#[derive(Debug)]
pub struct Node<'a> {
    pub line: usize,
    pub id: &'a str,
    pub parent: Option<&'a str>,
    pub played: Move,
}

/// At least one node.
pub fn nodes(input: &str) -> Result<Vec<Node<'_>>, Refusal> {
    let mut lines = (1..).zip(input.lines().map(str::trim)).filter(|(_, text)| !text.is_empty());
    let (count_line, first) = lines
        .next()
        .ok_or_else(|| Refusal::new(1, "the input is empty; start with the count of nodes"))?;
    let count = digits(first).filter(|&count| count != "0").ok_or_else(|| {
        let cause = format!("the count must be one whole number from 1 up, not {}", quoted(first));
        Refusal::new(count_line, cause)
    })?;
    let nodes: Vec<_> = lines
        .map(|(line, text)| node(line, text).map_err(|cause| Refusal::new(line, cause)))
        .collect::<Result<_, _>>()?;
    if count.parse() != Ok(nodes.len()) {
        let (count, found) = (number(count), nodes.len());
        let cause = format!("the count is {count}, but the number of node lines is {found}");
        return Err(Refusal::new(count_line, cause));
    }
    Ok(nodes)
}

/// The input that lists these nodes, each as its id, its parent's id and its move.
pub fn listing(nodes: impl ExactSizeIterator<Item = (usize, Option<usize>, Move)>) -> String {
    let mut text = format!("{}\n", nodes.len());
    text.extend(nodes.map(|(id, parent, played)| match parent {
        Some(parent) => format!("{id} {parent} {played}\n"),
        None => format!("{id} -1 {played}\n"),
    }));
    text
}

/// An id or a count, short enough for a message.
pub fn number(digits: &str) -> String {
    if digits.len() > 40 { quoted(digits) } else { digits.to_owned() }
}

fn node(line: usize, text: &str) -> Result<Node<'_>, String> {
    let fields: Vec<_> = text.split_whitespace().take(6).collect();
    let [id, parent, x, y, mark] = fields[..] else {
        return Err(format!("a node has five fields, `id parent x y mark`, not {}", quoted(text)));
    };
    let bad =
        |field: &str, rule: &str, word| format!("{field} must be {rule}, not {}", quoted(word));
    let coordinate = |field, word| {
        let value = digits(word).and_then(|digits| digits.parse::<usize>().ok());
        value.filter(|&value| value < SIDE).ok_or_else(|| bad(field, "0, 1 or 2", word))
    };
    let id = digits(id).ok_or_else(|| bad("the id", "a whole number from 0 up", id))?;
    let parent = match parent {
        "-1" => None,
        _ => Some(digits(parent).ok_or_else(|| bad("the parent", "-1 or an id", parent))?),
    };
    let square = coordinate("x", x)? + SIDE * coordinate("y", y)?;
    let mark = Mark::parse(mark).ok_or_else(|| bad("the mark", "the letter O or X", mark))?;
    Ok(Node { line, id, parent, played: Move { square, mark } })
}

/// A non-negative whole number, less any plus sign and leading zeros.
fn digits(word: &str) -> Option<&str> {
    let word = word.strip_prefix('+').unwrap_or(word);
    let significant = word.trim_start_matches('0');
    (!word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit()))
        .then_some(if significant.is_empty() { "0" } else { significant })
}
