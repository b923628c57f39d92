//! Proposes smaller graded cases. Each has fewer nodes or plainer ids, so shrinking always ends.

use super::{parse::listing, tree::Tree, validate::validate};
use crate::reference::text::decode;
use std::collections::HashSet;

/// Nodes to keep, in input order.
type Kept = Vec<usize>;

pub fn shrink(input: &[u8]) -> Vec<Vec<u8>> {
    let input = decode(input);
    let Ok(tree) = validate(&input) else { return Vec::new() };
    let smaller = selections(&tree).into_iter().filter(|kept| kept.len() < tree.nodes.len());
    // Relative order of ids is kept at first, since it may be what the program gets wrong.
    let given_id = |at: usize| tree.nodes[at].id.parse().unwrap_or(at);
    let smaller = smaller.map(|kept| keep(&tree, &kept, given_id));
    let renumbered = keep(&tree, &select(&tree, |_| true), |at| at);
    let mut seen = HashSet::from([input.clone()]);
    smaller
        .chain([renumbered])
        .filter(|proposal| validate(proposal).is_ok() && seen.insert(proposal.clone()))
        .map(String::into_bytes)
        .collect()
}

fn selections(tree: &Tree) -> Vec<Kept> {
    let count = tree.nodes.len();
    let is_under = |node, top| tree.ancestry(node).any(|at| at == top);
    let path_to = |end| select(tree, |at| is_under(end, at));
    let mut bold = vec![vec![0]];
    if let Some((winner, board)) = tree.win {
        for line in board.complete_lines() {
            let on_line = |at: usize| line.contains(&tree.nodes[at].played.square);
            bold.push(select(tree, |at| is_under(winner, at) && on_line(at)));
        }
        bold.push(path_to(winner));
    }
    bold.extend(tree.children[0].iter().map(|&top| select(tree, |at| is_under(at, top))));

    let mut pruned: Vec<_> = (1..count).map(|top| select(tree, |at| !is_under(at, top))).collect();
    pruned.sort_by_key(Vec::len);
    let paths = (0..count).filter(|&at| tree.children[at].is_empty()).map(path_to);
    let spliced = (0..count).map(|gone| select(tree, |at| at != gone));
    bold.into_iter().chain(pruned).chain(paths).chain(spliced).collect()
}

fn select(tree: &Tree, wanted: impl Fn(usize) -> bool) -> Kept {
    (0..tree.nodes.len()).filter(|&at| wanted(at)).collect()
}

/// Hangs each kept node from its nearest kept ancestor, and numbers them in order of `rank`.
fn keep(tree: &Tree, kept: &[usize], rank: impl Fn(usize) -> usize) -> String {
    let mut by_id = kept.to_vec();
    by_id.sort_by_key(|&at| (at != kept[0], rank(at)));
    let mut ids = vec![None; tree.nodes.len()];
    by_id.into_iter().enumerate().for_each(|(id, at)| ids[at] = Some(id));
    listing(kept.iter().map(|&at| {
        let parent = tree.ancestry(at).skip(1).find_map(|up| ids[up]);
        (ids[at].unwrap_or_default(), parent, tree.nodes[at].played)
    }))
}
