//! The file of finished games: one JSON object a line, only ever appended to, under a lock.

use super::{console::read_line, view::Sides};
use crate::reference::four_by_four::{Board, SQUARES, Square};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::{
    env,
    fs::{self, File},
    io::{self, BufReader, Write},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
};

const FORMAT: u64 = 1;
const DATA_UNDER_HOME: &str =
    if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };

#[derive(Serialize, Deserialize)]
struct Record {
    #[serde(rename = "format")]
    format: u64,
    #[serde(rename = "finished")]
    finished: String,
    #[serde(rename = "names")]
    names: Sides<String>,
    #[serde(rename = "scores")]
    scores: Sides<u8>,
    #[serde(rename = "moves")]
    moves: Vec<[usize; 2]>,
}

pub struct Game {
    pub finished: Timestamp,
    pub names: Sides<String>,
    pub moves: Vec<Square>,
    /// The empty board, then the board after each move.
    pub boards: [Board; SQUARES + 1],
}

#[derive(Default)]
pub struct History {
    pub games: Vec<Game>,
    /// One sentence for each line that could not be used.
    pub skipped: Vec<String>,
}

pub fn record(names: &Sides<String>, moves: &[Square], end: Board) -> Result<(), String> {
    let record = Record {
        format: FORMAT,
        finished: format!("{:.0}", Timestamp::now()),
        names: names.clone(),
        scores: Sides::new(|mark| end.score(mark)),
        moves: moves.iter().map(|square| [square.x(), square.y()]).collect(),
    };
    let path = path()?;
    append(&path, &record).map_err(|error| trouble(&path, &error))
}

pub fn load() -> Result<History, String> {
    let path = path()?;
    match read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(History::default()),
        history => history.map_err(|error| trouble(&path, &error)),
    }
}

fn path() -> Result<PathBuf, String> {
    let chosen = env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    let data = chosen.or_else(|| Some(env::home_dir()?.join(DATA_UNDER_HOME)));
    let data =
        data.ok_or("there is no home folder; set XDG_DATA_HOME to a folder for the history")?;
    Ok(data.join("four-by-four/history.jsonl"))
}

fn trouble(path: &Path, error: &io::Error) -> String {
    format!("{}: {error}; repair it, or set XDG_DATA_HOME to another folder", path.display())
}

fn append(path: &Path, record: &Record) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = File::options().read(true).append(true).create(true).open(path)?;
    // Where a file system has no locks, one appending write is still safe enough to try.
    file.lock().ok();
    let mut last = [b'\n'];
    if let Some(end) = file.metadata()?.len().checked_sub(1) {
        file.read_exact_at(&mut last, end)?;
    }
    // A crash may have left half a line, which must not swallow this one.
    let start = if last == [b'\n'] { "" } else { "\n" };
    file.write_all(format!("{start}{}\n", serde_json::to_string(record)?).as_bytes())?;
    file.sync_data()
}

fn read(path: &Path) -> io::Result<History> {
    let file = File::open(path)?;
    file.lock_shared().ok();
    let (mut file, mut history) = (BufReader::new(file), History::default());
    for number in 1u64.. {
        let Some(line) = read_line(&mut file)? else { break };
        match game(&line) {
            Some(game) => history.games.push(game),
            None if line.is_empty() => {}
            None => {
                let cause = if is_newer(&line) { "from a newer version" } else { "damaged" };
                history.skipped.push(format!("{}: line {number} is {cause}", path.display()));
            }
        }
    }
    Ok(history)
}

/// None unless the line holds a whole legal game with the scores that it claims.
fn game(line: &str) -> Option<Game> {
    let Record { format, finished, names, scores, moves } = serde_json::from_str(line).ok()?;
    let moves: Vec<_> = moves.iter().map(|&[x, y]| Square::at(x, y)).collect::<Option<_>>()?;
    let mut boards = [Board::default(); SQUARES + 1];
    for at in 0..SQUARES {
        boards[at + 1] = boards[at].play(*moves.get(at)?)?;
    }
    let earned = Sides::new(|mark| boards[SQUARES].score(mark));
    let sound = format == FORMAT && moves.len() == SQUARES && earned == scores;
    sound.then_some(Game { finished: finished.parse().ok()?, names, moves, boards })
}

fn is_newer(line: &str) -> bool {
    let record = serde_json::from_str::<serde_json::Value>(line).unwrap_or_default();
    record["format"].as_u64().is_some_and(|format| format > FORMAT)
}
