use super::{board::LINES, generate::generate, shrink, tree::Tree, validate::validate};
use crate::reference::{
    dice::Dice,
    mark::Mark,
    testing::{assert_cases_are_current, inputs, run},
};
use proptest::{prelude::*, test_runner::RngSeed};
use std::collections::HashSet;

const TOP_ROW: &str = "3\n0 -1 0 0 O\n1 0 1 0 O\n2 1 2 0 O\n";
const TOP_ROW_WON: &str = "Win\nO O O\n_ _ _\n_ _ _\n";

/// A second solver that shares nothing with the first. None if the tree is not legal.
fn naive(input: &str) -> Option<String> {
    type Grid<'a> = [[&'a str; 3]; 3];
    fn visit<'a>(
        rows: &[Vec<&'a str>],
        row: &[&'a str],
        (mut grid, over): (Grid<'a>, bool),
        wins: &mut Vec<Grid<'a>>,
    ) -> Option<String> {
        let [x, y] = [row[2], row[3]].map(|word| word.parse::<usize>().unwrap());
        let children: Vec<_> = rows.iter().filter(|other| other[1] == row[0]).collect();
        if std::mem::replace(&mut grid[y][x], row[4]) != "_" || children.len() > 2 {
            return None;
        }
        let full = |at: &dyn Fn(usize) -> &'a str| (0..3).all(|i| at(i) == row[4]);
        let won = full(&|i| grid[y][i])
            || full(&|i| grid[i][x])
            || full(&|i| grid[i][i])
            || full(&|i| grid[i][2 - i]);
        if won && !over {
            wins.push(grid);
        }
        let below = children.iter().map(|child| visit(rows, child, (grid, over || won), wins));
        Some(below.collect::<Option<String>>()? + &row[2..].join(" ") + "\n")
    }
    let rows: Vec<Vec<_>> = input.lines().skip(1).map(|line| line.split(' ').collect()).collect();
    let mut wins = Vec::new();
    let root = rows.iter().find(|row| row[1] == "-1")?;
    let moves = visit(&rows, root, ([["_"; 3]; 3], false), &mut wins)?;
    match wins[..] {
        [] => Some(format!("Tie\n{moves}")),
        [grid] => Some(format!("Win\n{}\n", grid.map(|row| row.join(" ")).join("\n"))),
        _ => None,
    }
}

/// A tree with sparse ids and shuffled lines, which may break the rules of the game.
fn wild_tree(seed: u64) -> String {
    let dice = &mut Dice::new(seed);
    let mut free: Vec<Vec<usize>> = Vec::new();
    let mut lines = Vec::new();
    for at in 0..1 + dice.below(14) {
        let parent = at.checked_sub(1 + dice.below(at.min(2)));
        let mut squares = parent.map_or_else(|| (0..9).collect(), |up| free[up].clone());
        let square = dice.pick(&squares).filter(|_| !dice.one_in(40)).unwrap_or(4);
        squares.retain(|&other| other != square);
        free.push(squares);
        let id = |at: usize| ((at * 37 + 5) % 101).to_string();
        let mark = if dice.one_in(4) { "O" } else { "X" };
        let parent = parent.map_or("-1".into(), id);
        lines.push(format!("{} {parent} {} {} {mark}\n", id(at), square % 3, square / 3));
    }
    dice.shuffle(&mut lines);
    format!("{}\n{}", lines.len(), lines.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn generated_cases_are_legal_and_solved_as_the_naive_solver_does(
        seed: u64,
        size in prop_oneof![0..110u64, Just(u64::MAX)],
    ) {
        let input = generate(seed, size);
        prop_assert_eq!(Some(validate(&input).unwrap().answer()), naive(&input));
    }

    #[test]
    fn any_tree_is_solved_or_refused_as_the_naive_solver_does(seed: u64) {
        let input = wild_tree(seed);
        prop_assert_eq!(Tree::read(&input).ok().map(|tree| tree.answer()), naive(&input));
    }

    #[test]
    fn a_damaged_input_is_answered_or_refused_by_line(seed: u64, at: usize, byte in b'\n'..b'Y') {
        let mut input = generate(seed, 12).into_bytes();
        let at = at % input.len();
        input[at] = byte;
        let ran = run("tictactoe-tree", &[], input);
        prop_assert_eq!(ran.code == 1, ran.errors.starts_with("line "));
        prop_assert_eq!(ran.code == 1, ran.output.is_empty());
    }
}

#[test]
fn every_tree_with_one_meaning_is_accepted() {
    let utf16 = format!("\u{feff}{TOP_ROW}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let huge = "9".repeat(30);
    let variants: [Vec<u8>; 6] = [
        utf16,
        format!("\u{feff}{}", TOP_ROW.replace('\n', "\r\n")).into(),
        TOP_ROW.replace('\n', "\r").into(),
        TOP_ROW.replace(' ', "\t").replace('\n', " \n\n").to_lowercase().into(),
        format!("3\n0 {huge} 2 0 O\n{huge} 07 1 0 O\n7 -1 0 0 O").into(),
        format!("5{}3 2 1 1 X\n4 2 2 2 O\n", &TOP_ROW[1..]).into(),
    ];
    for input in variants {
        assert_eq!(run("tictactoe-tree", &[], input).output, TOP_ROW_WON);
    }
}

#[test]
fn a_refusal_names_the_line_and_the_cause() {
    for (input, message) in [
        ("", "line 1: the input is empty"),
        ("0", "line 1: the count must be"),
        ("|2|0 -1 0 0 O", "line 2: the count is 2, but the number of node lines is 1"),
        ("1|0 -1 0 0 O|1 0 1 1 X", "line 1: the count is 1"),
        ("99999999999999999999999|0 -1 0 0 O", "line 1: the count is 9"),
        ("1|0 -1 0 0", "line 2: a node has five fields"),
        ("1|-3 -1 0 0 O", "line 2: the id must be"),
        ("1|0 -2 0 0 O", "line 2: the parent must be"),
        ("1|0 -1 3 0 O", "line 2: x must be"),
        ("1|0 -1 0 -1 O", "line 2: y must be"),
        ("1|0 -1 0 0 \x1b", "line 2: the mark must be the letter O or X, not \"\\u{1b}\""),
        ("2|0 -1 0 0 O|00 0 1 1 X", "line 3: repeated id 0"),
        ("2|0 -1 0 0 O|1 5 1 1 X", "line 3: unknown parent 5"),
        ("1|0 0 0 0 O", "line 2: no root"),
        ("2|0 -1 0 0 O|1 -1 1 1 X", "line 3: a second root"),
        ("4|0 -1 0 0 O|1 2 1 1 X|2 3 2 2 X|3 2 0 1 O", "line 4: a cycle"),
        ("4|0 -1 0 0 O|1 0 1 1 X|2 0 1 1 X|3 0 1 1 X", "line 5: a third child"),
        ("3|0 -1 2 0 O|1 0 1 1 X|2 1 2 0 X", "line 4: square (2, 0) is played twice"),
        ("4|0 -1 0 0 O|1 0 1 0 O|2 1 2 0 O|3 1 2 0 O", "line 5: two winning paths"),
    ] {
        let ran = run("tictactoe-tree", &[], input.replace('|', "\n"));
        assert!(ran.code == 1 && ran.errors.starts_with(message), "{input}: {ran:?}");
    }
}

#[test]
fn a_very_long_chain_or_cycle_is_refused() {
    let count = 50_000;
    for (last_parent, cause) in [(0, "played twice"), (1, "a cycle")] {
        let parent = |id| if id == count { last_parent } else { id + 1 };
        let nodes: String = (1..=count).map(|id| format!("{id} {} 1 1 X\n", parent(id))).collect();
        let ran = run("tictactoe-tree", &[], format!("{}\n0 -1 0 0 O\n{nodes}", count + 1));
        assert!(ran.errors.contains(cause), "{ran:?}");
    }
}

#[test]
fn the_validator_holds_cases_to_the_statement() {
    let full = |id: u32| format!("|{id} {} {} {} X", (id - 1) / 2, square(id) % 3, square(id) / 3);
    fn square(id: u32) -> u32 {
        [4, 0, 1, 5, 6, 7, 3][(id + 1).ilog2() as usize]
    }
    // The centre and (0, 1) are O, so that no path wins.
    let nodes: String = (1..102).map(full).collect();
    let too_many = format!("102|0 -1 1 1 O{}", nodes.replace(" 0 1 X", " 0 1 O"));
    for (input, message) in [
        (too_many.as_str(), "at most 101"),
        ("2|1 -1 0 0 O|0 1 1 1 X", "first node is the root"),
        ("2|0 1 1 1 X|1 -1 0 0 O", "first node is the root"),
        ("2|0 -1 0 0 O|2 0 1 1 X", "ids run from 0"),
        ("3|0 -1 0 0 O|2 1 1 1 X|1 0 2 2 X", "parent comes before"),
        ("4|0 -1 0 0 O|1 0 1 0 O|2 1 2 0 O|3 2 1 1 X", "win is at a leaf"),
        ("1|0 -1 0 0 o", "write \"0 -1 0 0 O\""),
        ("1||0 -1 0 0 O", "line 2"),
    ] {
        let input = input.replace('|', "\n");
        assert_eq!(run("tictactoe-tree", &[], &input).code, 0, "{input}");
        let ran = run("tictactoe-tree-validator", &[], &input);
        assert!(ran.code == 1 && ran.errors.contains(message), "{input}: {ran:?}");
    }
    assert_eq!(run("tictactoe-tree-validator", &[], TOP_ROW.replace('\n', "\r\n")).code, 0);
}

/// The rare shapes that a set of inputs holds.
fn corners(inputs: impl Iterator<Item = String>) -> HashSet<String> {
    let mut found = HashSet::new();
    for input in inputs {
        let tree = Tree::read(&input).unwrap();
        let count = tree.nodes.len();
        let depth = |at| tree.ancestry(at).count();
        let id = |at: usize| tree.nodes[at].id.parse::<usize>().unwrap();
        let mut note = |holds: bool, name: &str| holds.then(|| found.insert(name.to_owned()));
        note(count == 1, "one node");
        note(count == 101, "most nodes");
        let Some((winner, board)) = tree.win else {
            note((0..count).any(|at| depth(at) == 9), "full board");
            let reversed = |pair: &Vec<usize>| pair.len() == 2 && id(pair[0]) > id(pair[1]);
            note(tree.children.iter().any(reversed), "ids against input order");
            continue;
        };
        note(depth(winner) == 9, "ninth move");
        note(tree.postorder[0] != winner, "win after backtracking");
        match board.complete_lines().collect::<Vec<_>>()[..] {
            [line] => note(true, &format!("{line:?} {}", tree.nodes[winner].played.mark)),
            _ => note(true, "double line"),
        };
    }
    found
}

const ALL_CORNERS: usize = 7 + LINES.len() * Mark::BOTH.len();

#[test]
fn two_hundred_generated_cases_reach_every_corner() {
    for start in [0, 1000, u64::MAX - 200] {
        let found = corners((0..200).map(|run| generate(start + run, 1 + run / 2)));
        assert_eq!(found.len(), ALL_CORNERS, "{found:?}");
    }
}

#[test]
fn the_secret_cases_reach_every_corner() {
    let found = corners(inputs("cases/secret").into_iter().map(|(_, input)| input));
    assert_eq!(found.len(), ALL_CORNERS, "{found:?}");
}

#[test]
fn the_stored_cases_are_legal_and_current() {
    assert_cases_are_current("tictactoe-tree", "cases");
}

#[test]
fn a_seed_gives_the_same_bytes_for_ever() {
    let all: String = (0..100).map(|seed| generate(seed, seed)).collect();
    assert_eq!(&blake3::hash(all.as_bytes()).to_hex()[..16], "eff8dc479bcbf242");
}

#[test]
fn the_generator_asks_for_a_seed_and_a_size() {
    assert_eq!(run("tictactoe-tree-generator", &["7", "30"], "").output, generate(7, 30));
    assert!(run("tictactoe-tree-generator", &["7"], "").errors.contains("SEED and SIZE"));
}

/// Shrinks the first few generated cases that fail, and expects each to end at `nodes` nodes.
fn assert_shrinks_to(nodes: usize, fails: impl Fn(&Tree) -> bool) {
    let fails = |input: &String| fails(&validate(input).unwrap());
    let failing: Vec<_> = (0..500).map(|seed| generate(seed, 30)).filter(fails).take(4).collect();
    assert_eq!(failing.len(), 4);
    for mut input in failing {
        let proposals =
            |input: &str| shrink(input.as_bytes()).into_iter().flat_map(String::from_utf8);
        while let Some(smaller) = proposals(&input).find(fails) {
            input = smaller;
        }
        assert_eq!(input.lines().count() - 1, nodes, "{input}");
    }
}

#[test]
fn greedy_shrinking_ends_minimal() {
    assert_shrinks_to(3, |tree| {
        tree.win.is_some_and(|(_, board)| board.complete_lines().eq([LINES[1]]))
    });
    assert_shrinks_to(9, |tree| tree.win.is_some_and(|(at, _)| tree.ancestry(at).count() == 9));
    assert_shrinks_to(4, |tree| tree.win.is_some_and(|(at, _)| tree.postorder[0] != at));
    assert_shrinks_to(1, |tree| tree.win.is_none());
    assert_shrinks_to(3, |tree| {
        let id = |at: usize| tree.nodes[at].id.parse::<usize>().unwrap();
        tree.children.iter().any(|pair| pair.len() == 2 && id(pair[0]) > id(pair[1]))
    });
}
