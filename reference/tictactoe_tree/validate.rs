//! The promises that the statement makes of every graded case.

use super::tree::{MOST_NODES, Tree};
use crate::reference::text::{Refusal, quoted};

pub fn validate(input: &str) -> Result<Tree<'_>, Refusal> {
    let tree = Tree::read(input)?;
    let count = tree.nodes.len();
    if count > MOST_NODES {
        let cause = format!("a graded case has at most {MOST_NODES} nodes, and this has {count}");
        return Err(tree.refusal(MOST_NODES, cause));
    }
    if tree.nodes[0].id != "0" || tree.parents[0].is_some() {
        return Err(tree.refusal(0, "in a graded case the first node is the root, with id 0"));
    }
    for (at, node) in tree.nodes.iter().enumerate() {
        if !node.id.parse().is_ok_and(|id: usize| id < count) {
            let cause = format!("in a graded case the ids run from 0 to n-1, here {}", count - 1);
            return Err(tree.refusal(at, cause));
        }
        if tree.parents[at].is_some_and(|parent| parent > at) {
            return Err(tree.refusal(at, "in a graded case a parent comes before its children"));
        }
    }
    if let Some((winner, _)) = tree.win
        && !tree.children[winner].is_empty()
    {
        return Err(tree.refusal(winner, "in a graded case a win is at a leaf; this has a child"));
    }
    require_plain_layout(input, &tree)?;
    Ok(tree)
}

/// The reference forgives blank lines, tabs and lower case, but a right solution need not.
fn require_plain_layout(input: &str, tree: &Tree) -> Result<(), Refusal> {
    let nodes = tree.nodes.iter();
    let nodes = nodes.map(|it| format!("{} {} {}", it.id, it.parent.unwrap_or("-1"), it.played));
    let plain = std::iter::once(tree.nodes.len().to_string()).chain(nodes);
    for ((line, found), plain) in (1..).zip(input.lines()).zip(plain) {
        if found.trim_end_matches([' ', '\t']) != plain {
            let cause = format!("in a graded case write {plain:?} here, not {}", quoted(found));
            return Err(Refusal::new(line, cause));
        }
    }
    Ok(())
}
