//! The `four-by-four` game, played through its standard streams.

use crate::support::{Outcome, Workspace};
use rustix::process::{Pid, Signal, kill_process};
use std::{
    fs::File,
    io::{BufRead, BufReader},
    process::{Command, Stdio},
    thread,
};

const HISTORY: &str = "data/four-by-four/history.jsonl";
/// X takes the top half and O the bottom: 4 points each.
const TIE: &str = "0 0|0 2|1 0|1 2|2 0|2 2|3 0|3 2|0 1|0 3|1 1|1 3|2 1|2 3|3 1|3 3";
/// X takes most of the top left 3×3 block, and wins 6 to 4.
const X_WINS: &str = "0 0|3 0|1 0|3 1|2 0|3 2|0 1|3 3|1 1|2 3|2 1|1 3|0 2|0 3|2 2|1 2";

fn command(workspace: &Workspace, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_four-by-four"));
    command.args(args).env("XDG_DATA_HOME", workspace.path("data")).stdin(Stdio::null());
    command
}

fn run(workspace: &Workspace, args: &[&str]) -> Outcome {
    Outcome::of(&mut command(workspace, args))
}

/// Plays with these answers, of which `|` ends each.
fn play(workspace: &Workspace, args: &[&str], answers: &str) -> Outcome {
    let keys = Workspace::new();
    let input = File::open(keys.write("keys", answers.replace('|', "\n")).path("keys")).unwrap();
    Outcome::of(command(workspace, args).stdin(input))
}

#[test]
fn two_people_play_to_a_win_and_see_the_scoring_lines() {
    play(&Workspace::new(), &[], &format!("1|Left|Right|{X_WINS}|q"))
        .exits(0)
        .says("Left (X) plays 2 0 and scores 1.")
        .says("    x  0  1  2  3\n  y\n  0   [X][X][X] O\n  1    _  _  _  O\n")
        .says("Left (X) 1 · Right (O) 0")
        .says("Left (X) wins, 6 to 4.")
        .never_says("\x1b");
}

#[test]
fn an_invalid_or_taken_square_gets_its_own_message_and_another_try() {
    let answers = format!("9|1|Left|Right|1 1|1 1|4 0|one two|{}|2,2", "1".repeat(9000));
    let outcome = play(&Workspace::new(), &[], &answers);
    outcome.exits(0).says("Type 1, 2").says("Square 1 1 is taken").says("Right (O) plays 2 2.");
    assert_eq!(outcome.stdout.matches("Invalid move").count(), 3);
}

#[test]
fn a_rematch_swaps_sides_and_names_can_be_changed() {
    let workspace = Workspace::new();
    play(&workspace, &[], &format!("1|Left|Right|{TIE}|r|{X_WINS}|c|1||Third|{TIE}|q")).exits(0);
    run(&workspace, &["history"])
        .exits(0)
        .says("Tie     Left (X) 4 · Right (O) 4")
        .says("X wins  Right (X) 6 · Left (O) 4")
        .says("Left (X) 4 · Third (O) 4");
    let replay = run(&workspace, &["replay", "2"]);
    replay.exits(0).says("Move 1: Right (X) plays 0 0.").says("Move 16: Left (O) plays 1 2");
    run(&workspace, &["replay"]).exits(0).says("Game 3");
    run(&workspace, &["replay", "4"]).exits(2).says("games 1 to 3");
}

#[test]
fn each_computer_plays_a_whole_game_repeatably() {
    for (choice, name) in [("2", "random"), ("3", "greedy"), ("4", "perfect")] {
        let workspace = Workspace::new();
        // Trying every square in turn finishes any game.
        let answers = format!("{choice}|Left|{TIE}|q");
        let [first, second] = [(); 2].map(|()| play(&workspace, &["--seed", "3"], &answers));
        assert_eq!(first.stdout.matches(&format!("The {name} computer (O) plays")).count(), 8);
        assert_eq!(first.exits(0).stdout, second.stdout);
        assert_eq!(workspace.read(HISTORY).lines().count(), 2);
    }
}

#[test]
fn the_end_of_input_leaves_cleanly_and_saves_no_unfinished_game() {
    let workspace = Workspace::new();
    for answers in ["", "1|Left", "1|Left|Right|0 0", "1|Left|Right|q|0 0"] {
        play(&workspace, &[], answers).exits(0).says("Goodbye.");
    }
    run(&workspace, &["history"]).exits(0).says("No game has been finished");
}

#[test]
fn ctrl_c_leaves_cleanly() {
    let workspace = Workspace::new();
    let mut game = command(&workspace, &[]);
    game.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut game = game.spawn().unwrap();
    let (_keyboard, mut screen) = (game.stdin.take(), BufReader::new(game.stdout.take().unwrap()));
    screen.skip_until(b'[').unwrap();
    kill_process(Pid::from_child(&game), Signal::INT).unwrap();
    let ended = game.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), &ended.stderr[..]), (Some(130), &b"\nGoodbye.\n"[..]));
}

#[test]
fn the_history_survives_damage_a_newer_version_and_half_a_line() {
    let workspace = Workspace::new();
    play(&workspace, &[], &format!("1|Left|Right|{TIE}"));
    let good = workspace.read(HISTORY);
    let (cheat, escape) = (good.replace("\"x\":4", "\"x\":5"), good.replace("Left", "\\u001b[2J"));
    let text = format!("\n{{\"format\":2}}\n{cheat}{escape}{}", &good[..50]);
    workspace.write(HISTORY, [b"\xff\0", text.as_bytes()].concat());
    play(&workspace, &[], &format!("1|Third|Fourth|{TIE}"));
    let listed = run(&workspace, &["history"]);
    listed.exits(0).says("Third (X)").says("line 2 is from a newer version").never_says("\x1b");
    listed.says("line 1 is damaged").says("line 3 is damaged").says("line 5 is damaged");
    assert_eq!(listed.stdout.lines().count(), 2);
}

#[test]
fn games_at_the_same_time_are_all_kept() {
    let workspace = Workspace::new();
    let answers = format!("1|||{}", format!("{TIE}|r|").repeat(5));
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| play(&workspace, &[], &answers));
        }
    });
    let listed = run(&workspace, &["history"]);
    assert_eq!((listed.stdout.lines().count(), &*listed.stderr), (20, ""));
}

#[test]
fn a_history_that_cannot_be_written_does_not_stop_the_game() {
    let workspace = Workspace::new();
    workspace.write("data", "a file where the folder should be");
    play(&workspace, &[], &format!("1|||{TIE}|q")).exits(0).says("not saved").says("It is a tie");
}

#[test]
fn colour_can_be_asked_for() {
    play(&Workspace::new(), &["--color", "always"], "1|||0 0").exits(0).says("\x1b[");
}

#[test]
fn self_play_is_seeded_and_the_perfect_player_never_loses() {
    let workspace = Workspace::new();
    let self_play =
        |x, o, seed| run(&workspace, &["self-play", x, o, "--games=20", "--seed", seed]);
    self_play("random", "perfect", "1").exits(0).says("X wins       0   0.00%");
    self_play("perfect", "perfect", "1").exits(0).says("Ties        20 100.00%");
    let counts = |seed| self_play("random", "random", seed).stdout.split_off(50);
    assert_eq!(counts("1"), counts("1"));
    assert_ne!(counts("1"), counts("2"));
}
