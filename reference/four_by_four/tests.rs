use super::{Board, Computer, Square, Strategy, board::count_lines, search::Search};
use crate::reference::{
    Streams, find,
    mark::Mark,
    testing::{assert_cases_are_current, inputs, run},
};
use proptest::{prelude::*, test_runner::RngSeed};
use std::{fs, io, thread};

fn after_random_moves(seed: u64, moves: usize) -> Board {
    let mut computer = Computer::new(seed);
    (0..moves).fold(Board::default(), |board, _| computer.play(Strategy::Random, board).unwrap().1)
}

fn after(moves: &str) -> Board {
    let play = |board: Board, text| board.play(Square::parse(text).unwrap()).unwrap();
    moves.split(',').fold(Board::default(), play)
}

/// Every line of three on the board, found by walking coordinates.
fn naive_lines(board: Board, mark: Mark) -> Vec<[Square; 3]> {
    let line = |from: Square, (dx, dy): (isize, isize)| {
        let at = |i: isize| {
            let (x, y) =
                (from.x().checked_add_signed(i * dx)?, from.y().checked_add_signed(i * dy)?);
            Square::at(x, y).filter(|&square| board.mark_at(square) == Some(mark))
        };
        Some([at(0)?, at(1)?, at(2)?])
    };
    let from = |square| [(1, 0), (0, 1), (1, 1), (-1, 1)].map(|step| line(square, step));
    Square::all().flat_map(from).flatten().collect()
}

fn exhaustive_margin(board: Board) -> i8 {
    let replies = Square::all().filter_map(|square| board.play(square));
    let now = || board.score(board.turn()) as i8 - board.score(board.turn().other()) as i8;
    replies.map(|next| -exhaustive_margin(next)).max().unwrap_or_else(now)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn scores_and_highlights_agree_with_a_walk_over_the_board(seed: u64, moves in 8..=16usize) {
        let board = after_random_moves(seed, moves);
        let lines = Mark::BOTH.map(|mark| naive_lines(board, mark));
        prop_assert_eq!(Mark::BOTH.map(|mark| usize::from(board.score(mark))), lines.clone().map(|it| it.len()));
        for square in Square::all() {
            prop_assert_eq!(board.is_in_line(square), lines.concat().concat().contains(&square));
        }
    }

    #[test]
    fn the_perfect_player_agrees_with_exhaustive_search(seed: u64, moves in 9..16usize) {
        let board = after_random_moves(seed, moves);
        let best = exhaustive_margin(board);
        prop_assert_eq!(Search::new().margin(board), best);
        let (_, next) = Computer::new(seed).play(Strategy::Perfect, board).unwrap();
        prop_assert_eq!(-exhaustive_margin(next), best);
    }

    #[test]
    fn generated_cases_are_legal(seed: u64, size in prop_oneof![0..110u64, Just(u64::MAX)]) {
        for name in ["four-by-four-referee", "four-by-four-player"] {
            let args = [&seed.to_string()[..], &size.to_string()];
            let input = run(&format!("{name}-generator"), &args, "").output;
            prop_assert!(!input.is_empty());
            prop_assert_eq!(run(&format!("{name}-validator"), &[], input).errors, "");
        }
    }
}

#[test]
fn there_are_24_lines_and_10_165_779_positions_and_no_score_above_6() {
    /// Each side takes its squares in rising order, so every position is met once.
    fn walk(board: Board, mover: &[Square], waiter: &[Square], found: &mut (u32, u8)) {
        found.0 += 1;
        if board.is_full() {
            found.1 = found.1.max(board.score(Mark::X)).max(board.score(Mark::O));
        }
        let mut later = mover;
        while let [square, rest @ ..] = later {
            if let Some(next) = board.play(*square) {
                walk(next, waiter, rest, found);
            }
            later = rest;
        }
    }
    let (all, mut found) = (Board::default().free_squares(), (0, 0));
    walk(Board::default(), &all, &all, &mut found);
    assert_eq!((count_lines(u16::MAX), found), (24, (10_165_779, 6)));
}

#[test]
fn best_play_ties_after_every_opening_move() {
    let mut search = Search::new();
    for square in Square::all() {
        assert_eq!(search.margin(Board::default().play(square).unwrap()), 0, "{square}");
    }
}

#[test]
fn the_greedy_player_scores_or_else_blocks() {
    for (moves, best) in [("0 0,0 3,1 0,1 3", "2 0"), ("0 0,3 3,1 0", "2 0")] {
        for seed in 0..10 {
            let (square, _) = Computer::new(seed).play(Strategy::Greedy, after(moves)).unwrap();
            assert_eq!(square.to_string(), best);
        }
    }
}

#[test]
fn the_referee_judges_each_attempt() {
    let ran = run("four-by-four-referee", &[], "0 0\r\n0 0\n\n4 1\n0 1\n1 0\n1 1\n2 0\n3 0 0");
    let attempts = "X 0 0\nTaken\nInvalid\nO 0 0\nX 0 0\nO 0 0\nX 1 0\nInvalid\n";
    assert_eq!(ran.output, format!("{attempts}X X X _\nO O _ _\n_ _ _ _\n_ _ _ _\nUnfinished\n"));
}

#[test]
fn the_validators_name_the_line_and_the_cause() {
    for (name, input, message) in [
        ("referee", "0 0\n01 2\n", "line 2: in a graded case write \"01\""),
        ("referee", "+1 2\n", "line 1: a graded case holds only"),
        ("referee", &"\n".repeat(201), "line 201: a graded case has at most 200"),
        ("referee", &"a".repeat(81), "at most 80 characters"),
        ("player", "clever 1 X", "\"clever\" is not random"),
        ("player", "greedy -1 X", "\"-1\" is not a whole number"),
        ("player", "greedy 1", "is not X or O"),
        ("player", "greedy 1 X\nmore", "line 2"),
    ] {
        let ran = run(&format!("four-by-four-{name}-validator"), &[], input);
        assert!(ran.code == 1 && ran.errors.contains(message), "{input}: {ran:?}");
    }
}

#[test]
fn the_stored_cases_are_legal_and_current() {
    assert_cases_are_current("four-by-four-referee", "examples/four-by-four-referee/cases");
    for (path, input) in inputs("examples/four-by-four-player/cases") {
        assert_eq!(run("four-by-four-player-validator", &[], input).code, 0, "{path:?}");
    }
}

#[test]
fn a_seed_gives_the_same_bytes_for_ever() {
    let generate = |name, seed: u64| run(name, &[&seed.to_string()[..]; 2], "").output;
    let names = ["four-by-four-referee-generator", "four-by-four-player-generator"];
    let all: String = (0..100).flat_map(|seed| names.map(|name| generate(name, seed))).collect();
    assert_eq!(&blake3::hash(all.as_bytes()).to_hex()[..16], "c4dddcb87671d670");
}

/// The interactor's exit code, and its message for the student.
fn interact(case: &str, input: &mut dyn io::BufRead, output: &mut dyn io::Write) -> (u8, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| format!("{}/{name}", folder.path().display());
    fs::write(path("case.in"), case).unwrap();
    let streams = &mut Streams { input, output, errors: &mut io::sink() };
    let interactor = find("four-by-four-player-interactor").unwrap();
    let code = (interactor.main)(&[path("case.in"), path("absent"), path("")], streams).unwrap();
    (code, fs::read_to_string(path("teammessage.txt")).unwrap_or_default())
}

/// The reference in the student's seat, with something more printed at its end.
fn reference_then(extra: &'static str, case: &str) -> (u8, String) {
    let (from_judge, mut to_student) = io::pipe().unwrap();
    let (from_student, mut to_judge) = io::pipe().unwrap();
    let student = thread::spawn(move || {
        let input = &mut io::BufReader::new(from_judge);
        let streams = &mut Streams { input, output: &mut to_judge, errors: &mut io::sink() };
        assert_eq!((find("four-by-four-player").unwrap().main)(&[], streams).unwrap(), 0);
        streams.output.write_all(extra.as_bytes()).unwrap();
    });
    let result = interact(case, &mut io::BufReader::new(from_student), &mut to_student);
    student.join().unwrap();
    result
}

#[test]
fn the_interactor_accepts_the_reference_unless_it_prints_more() {
    assert_eq!(reference_then("", "perfect 1 X"), (42, String::new()));
    assert_eq!(reference_then("\r\n", "random 2 O"), (42, String::new()));
    let message = "Your program printed \"bye\" after its last move.\n";
    assert_eq!(reference_then("bye", "greedy 3 O"), (43, message.into()));
}

#[test]
fn a_student_who_misbehaves_is_rejected_with_a_reason() {
    let flood = "\n".repeat(10_000);
    for (printed, reason) in [
        (&b""[..], "ended when it should have played move 1"),
        (b"1 1\n", "ended when it should have played move 3"),
        (b"1 1\n1 1\n", "Move 3: your program played 1 1, which is taken"),
        (b"4 0\n", "printed \"4 0\", not two integers"),
        (b"\xff\x1b[2J\n", "\\u{1b}[2J"),
        (&[b'1'; 10_000], "4096 bytes or more"),
        (flood.as_bytes(), "4096 bytes or more"),
    ] {
        // Writing to a full buffer fails, as writing to a student who has gone does.
        let (code, message) = interact("random 1 X", &mut { printed }, &mut &mut [0u8; 0][..]);
        assert!(code == 43 && message.contains(reason), "{code} {message}");
    }
}

#[test]
fn a_student_who_loses_is_told_the_score() {
    let (mut board, mut opponent, mut printed) =
        (Board::default(), Computer::new(1), String::new());
    while let Some((_, next)) = opponent.play(Strategy::Greedy, board) {
        let square = next.free_squares()[0];
        printed += &format!("{square}\n");
        board = next.play(square).unwrap();
    }
    let (code, message) = interact("greedy 1 O", &mut printed.as_bytes(), &mut io::sink());
    let [x, o] = Mark::BOTH.map(|mark| board.score(mark));
    let reason = format!("Your program, as O, lost {o} to {x} against the greedy player.\n{board}");
    assert_eq!((code, message), (43, reason));
}

#[test]
fn a_broken_case_is_a_fault_of_the_judge_and_no_verdict() {
    assert_eq!(interact("nobody 1 X", &mut io::empty(), &mut io::sink()), (1, String::new()));
}
