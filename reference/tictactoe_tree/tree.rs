//! Links the nodes, plays every path, and gives the answer, in linear time and without recursion.

use super::{
    board::{Board, SIDE},
    parse::{self, Node, number},
};
use crate::reference::text::Refusal;
use std::collections::HashMap;

/// The most nodes in a graded case.
pub const MOST_NODES: usize = 101;

/// A tree that has one meaning. A node is known by its index in `nodes`, which is in input order.
#[derive(Debug)]
pub struct Tree<'a> {
    pub nodes: Vec<Node<'a>>,
    pub parents: Vec<Option<usize>>,
    pub children: Vec<Vec<usize>>,
    pub postorder: Vec<usize>,
    /// The winning node, and the board at its move.
    pub win: Option<(usize, Board)>,
}

impl<'a> Tree<'a> {
    pub fn read(input: &'a str) -> Result<Self, Refusal> {
        let nodes = parse::nodes(input)?;
        let parents = find_parents(&nodes)?;
        let children = vec![Vec::new(); nodes.len()];
        let mut tree = Self { nodes, parents, children, postorder: Vec::new(), win: None };
        let root = tree.link()?;
        tree.play(root)?;
        tree.refuse_cycles()?;
        Ok(tree)
    }

    pub fn answer(&self) -> String {
        match self.win {
            Some((_, board)) => format!("Win\n{board}"),
            None => {
                let moves = self.postorder.iter().map(|&at| format!("{}\n", self.nodes[at].played));
                format!("Tie\n{}", moves.collect::<String>())
            }
        }
    }

    /// The node, its parent, and so on up to the root.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&at| self.parents[at])
    }

    pub fn refusal(&self, node: usize, cause: impl Into<String>) -> Refusal {
        Refusal::new(self.nodes[node].line, cause)
    }

    /// Fills in the children and returns the root.
    fn link(&mut self) -> Result<usize, Refusal> {
        let mut root = None;
        for at in 0..self.nodes.len() {
            match self.parents[at] {
                Some(parent) if self.children[parent].len() == 2 => {
                    let id = number(self.nodes[parent].id);
                    let cause = format!("a third child of node {id}; a node has at most two");
                    return Err(self.refusal(at, cause));
                }
                Some(parent) => self.children[parent].push(at),
                None => {
                    if let Some(first) = root.replace(at) {
                        let line = self.nodes[first].line;
                        let cause = format!("a second root; line {line} has the parent -1 too");
                        return Err(self.refusal(at, cause));
                    }
                }
            }
        }
        root.ok_or_else(|| {
            self.refusal(0, "no root, so the parents form a cycle; one node needs the parent -1")
        })
    }

    fn play(&mut self, root: usize) -> Result<(), Refusal> {
        let mut waiting = vec![(root, Board::default())];
        while let Some((at, before)) = waiting.pop() {
            let played = self.nodes[at].played;
            if !before.is_free(played.square) {
                return Err(self.played_twice(at));
            }
            let board = before.with(played);
            if board.is_won()
                && !before.is_won()
                && let Some((other, _)) = self.win.replace((at, board))
            {
                let line = self.nodes[at.min(other)].line;
                let cause = format!("two winning paths: one ends here and one on line {line}");
                return Err(self.refusal(at.max(other), cause));
            }
            self.postorder.push(at);
            waiting.extend(self.children[at].iter().map(|&child| (child, board)));
        }
        // Each node came before its second subtree and then its first: postorder backwards.
        self.postorder.reverse();
        Ok(())
    }

    fn played_twice(&self, node: usize) -> Refusal {
        let square = self.nodes[node].played.square;
        let on_square = self.ancestry(node).filter(|&at| self.nodes[at].played.square == square);
        let first = self.nodes[on_square.last().unwrap_or(node)].line;
        let (x, y) = (square % SIDE, square / SIDE);
        let cause = format!("square ({x}, {y}) is played twice on one path, first on line {first}");
        self.refusal(node, cause)
    }

    fn refuse_cycles(&self) -> Result<(), Refusal> {
        let mut reached = vec![false; self.nodes.len()];
        self.postorder.iter().for_each(|&at| reached[at] = true);
        let Some(stray) = reached.iter().position(|reached| !reached) else { return Ok(()) };
        // The stray may only hang from the cycle; the first ancestor met twice is on it.
        let mut met_again = |at: &usize| std::mem::replace(&mut reached[*at], true);
        let on_cycle = self.ancestry(stray).find(&mut met_again).unwrap_or(stray);
        let id = number(self.nodes[on_cycle].id);
        Err(self.refusal(on_cycle, format!("a cycle: node {id} is its own ancestor")))
    }
}

fn find_parents(nodes: &[Node]) -> Result<Vec<Option<usize>>, Refusal> {
    let mut index_of = HashMap::with_capacity(nodes.len());
    for (at, node) in nodes.iter().enumerate() {
        if let Some(first) = index_of.insert(node.id, at) {
            let (id, line) = (number(node.id), nodes[first].line);
            return Err(Refusal::new(
                node.line,
                format!("repeated id {id}; line {line} has it too"),
            ));
        }
    }
    let parent_of = |node: &Node| {
        let unknown = |id| format!("unknown parent {}; no node has that id", number(id));
        let find =
            |id| index_of.get(id).copied().ok_or_else(|| Refusal::new(node.line, unknown(id)));
        node.parent.map(find).transpose()
    };
    nodes.iter().map(parent_of).collect()
}
