//! Makes graded cases that aim at the corners of the problem.
//!
//! A uniform draw almost never wins on the ninth move or fills the board. So one path is planned
//! first, and moves that win nothing are then grown around it. A seed's output is promised for
//! ever: any change to the order of draws here breaks that promise.

use super::{
    board::{Board, LINES, Move, SQUARES},
    parse::listing,
    tree::MOST_NODES,
};
use crate::reference::{dice::Dice, mark::Mark};

struct Sprout {
    parent: Option<usize>,
    played: Move,
    board: Board,
    children: Vec<usize>,
}

/// Which waiting node is taken next: this makes a tree, or its listing, wide, deep or ragged.
#[derive(Clone, Copy)]
enum Turn {
    Oldest,
    Newest,
    Any,
}

impl Turn {
    fn draw(dice: &mut Dice) -> Self {
        [Self::Oldest, Self::Newest, Self::Any][dice.below(3)]
    }

    fn take(self, waiting: &mut Vec<usize>, dice: &mut Dice) -> Option<usize> {
        let newest = waiting.len().checked_sub(1)?;
        Some(waiting.remove(match self {
            Self::Oldest => 0,
            Self::Newest => newest,
            Self::Any => dice.below(newest + 1),
        }))
    }
}

/// About `size` nodes; from size 90 up, the most that a case may have.
pub fn generate(seed: u64, size: u64) -> String {
    let dice = &mut Dice::new(seed);
    let room = size.saturating_add(size / 8).clamp(1, MOST_NODES as u64) as usize;
    let longest = room.min(SQUARES);
    let path = if room >= 3 && dice.below(3) > 0 {
        // Taken from the seed, so that consecutive seeds go through every line for both marks.
        let (line, mark) = (LINES[(seed % 8) as usize], Mark::BOTH[(seed / 8 % 2) as usize]);
        let length = if dice.one_in(4) { longest } else { 3 + dice.below(longest - 2) };
        winning_path(line, mark, length, dice)
    } else {
        quiet_path(if dice.one_in(2) { longest } else { 1 }, dice)
    };
    let mut tree = Vec::new();
    for played in path {
        let parent = tree.len().checked_sub(1);
        attach(&mut tree, parent, played);
    }
    if !dice.one_in(10) {
        grow(&mut tree, room, dice);
    }
    list(&tree, dice)
}

/// Moves of which the last, and no earlier one, completes `line`; now and then a second line too.
fn winning_path(line: [usize; 3], mark: Mark, length: usize, dice: &mut Dice) -> Vec<Move> {
    let double = length >= 5 && dice.one_in(10);
    loop {
        let mut path = random_moves(dice);
        path.retain(|played| !line.contains(&played.square));
        path.truncate(length - line.len());
        path.extend(line.map(|square| Move { square, mark }));
        dice.shuffle(&mut path);
        let lines = board_after(&path).complete_lines().count();
        if !board_after(&path[..length - 1]).is_won() && (lines > 1) == double {
            return path;
        }
    }
}

fn quiet_path(length: usize, dice: &mut Dice) -> Vec<Move> {
    loop {
        let mut path = random_moves(dice);
        path.truncate(length);
        if !board_after(&path).is_won() {
            return path;
        }
    }
}

/// One move on each square.
fn random_moves(dice: &mut Dice) -> Vec<Move> {
    let mut moves: Vec<_> =
        (0..SQUARES).map(|square| Move { square, mark: Mark::BOTH[dice.below(2)] }).collect();
    dice.shuffle(&mut moves);
    moves
}

fn board_after(path: &[Move]) -> Board {
    path.iter().fold(Board::default(), |board, &played| board.with(played))
}

fn attach(tree: &mut Vec<Sprout>, parent: Option<usize>, played: Move) -> usize {
    let at = tree.len();
    let before = parent.map_or_else(Board::default, |parent| tree[parent].board);
    tree.push(Sprout { parent, played, board: before.with(played), children: Vec::new() });
    if let Some(parent) = parent {
        tree[parent].children.push(at);
    }
    at
}

fn grow(tree: &mut Vec<Sprout>, room: usize, dice: &mut Dice) {
    let turn = Turn::draw(dice);
    let mut waiting: Vec<_> = (0..tree.len()).collect();
    while tree.len() < room
        && let Some(parent) = turn.take(&mut waiting, dice)
    {
        if tree[parent].children.len() >= 2 {
            continue;
        }
        let board = tree[parent].board;
        let quiet: Vec<_> = (0..SQUARES)
            .filter(|&square| board.is_free(square))
            .flat_map(|square| Mark::BOTH.map(|mark| Move { square, mark }))
            .filter(|&played| !board.with(played).is_won())
            .collect();
        if let Some(played) = dice.pick(&quiet) {
            waiting.extend([parent, attach(tree, Some(parent), played)]);
        }
    }
}

/// Lists parents before children, siblings in either order, with ids in line order or not.
fn list(tree: &[Sprout], dice: &mut Dice) -> String {
    let turn = Turn::draw(dice);
    let (mut order, mut waiting) = (Vec::new(), vec![0]);
    while let Some(at) = turn.take(&mut waiting, dice) {
        order.push(at);
        let mut children = tree[at].children.clone();
        dice.shuffle(&mut children);
        waiting.extend(children);
    }
    let mut by_id = order.clone();
    if dice.one_in(2) {
        dice.shuffle(&mut by_id[1..]);
    }
    let mut ids = vec![0; tree.len()];
    by_id.into_iter().enumerate().for_each(|(id, at)| ids[at] = id);
    listing(order.iter().map(|&at| (ids[at], tree[at].parent.map(|up| ids[up]), tree[at].played)))
}
