//! Pairs inputs with expected outputs by their paths alone.
//!
//! Two files are twins when their paths agree once the extensions and the words that say "input"
//! or "output" are left out. The fewest words are left out first, so that `in-order.in` finds
//! `in-order.out` before it could be taken for the input of `order.out`.

use super::names::{self, Marker, Role, is_one_of, split_extension, split_folder};
use std::collections::HashMap;

/// A file, with the words of its path that were left out to find its twin.
#[derive(Debug, Clone)]
pub struct Side<'a> {
    pub path: &'a str,
    pub markers: Vec<Marker>,
}

/// More than one file on a side is a double pairing.
#[derive(Debug)]
pub struct Twins<'a> {
    pub inputs: Vec<Side<'a>>,
    pub outputs: Vec<Side<'a>>,
}

#[derive(Debug, Default)]
pub struct Pairing<'a> {
    pub twins: Vec<Twins<'a>>,
    pub single: Vec<&'a str>,
}

/// One way to read a file's name.
struct Reading {
    file: usize,
    role: Role,
    markers: Vec<Marker>,
}

#[derive(Clone, Copy)]
enum Round {
    /// `X.in` and `X.out`, letter for letter.
    SameStem,
    /// With at most this many words left out of each path.
    Words(u32),
    /// `tests/1.in` and `expected/1.out`, where only the output's folder says what it holds.
    Folders,
    /// `sumin.txt` and `sumout.txt`; `test1.txt` and `output1.txt`.
    Loose,
}

pub fn pair<'a>(paths: &[&'a str]) -> Pairing<'a> {
    let mut pairing = Pairing { twins: Vec::new(), single: paths.to_vec() };
    let rounds = [Round::SameStem].into_iter().chain((0..=4).map(Round::Words));
    for round in rounds.chain([Round::Folders, Round::Loose]) {
        pairing.play(round);
    }
    pairing
}

impl Pairing<'_> {
    fn play(&mut self, round: Round) {
        let paths = std::mem::take(&mut self.single);
        let mut by_key: HashMap<String, Vec<Reading>> = HashMap::with_capacity(paths.len());
        for (file, path) in paths.iter().enumerate() {
            read(path, round, |key, role, markers| {
                by_key.entry(key).or_default().push(Reading { file, role, markers });
            });
        }
        let mut matches: Vec<_> = by_key.into_iter().filter(|(_, all)| all.len() > 1).collect();
        matches.sort_unstable_by(|(a, _), (b, _)| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
        let mut taken = vec![false; paths.len()];
        for (_, mut readings) in matches {
            readings.retain(|reading| !taken[reading.file]);
            readings.dedup_by_key(|reading| reading.file);
            let (mut inputs, outputs): (Vec<_>, Vec<_>) =
                readings.into_iter().partition(|reading| reading.role == Role::Input);
            let doubt = |reading: &Reading| doubt(paths[reading.file], &reading.markers);
            let least = inputs.iter().map(doubt).min();
            inputs.retain(|reading| Some(doubt(reading)) == least);
            // Part of a word is a marker only when the twin has one too.
            let glued = |all: &[Reading]| all.iter().flat_map(|r| &r.markers).any(|m| m.glued);
            let bare = |all: &[Reading]| all.iter().all(|reading| reading.markers.is_empty());
            let lopsided = (glued(&inputs) && bare(&outputs)) || (glued(&outputs) && bare(&inputs));
            if inputs.is_empty() || outputs.is_empty() || lopsided {
                continue;
            }
            let mut side = |readings: Vec<Reading>| {
                let take = |Reading { file, markers, .. }| {
                    taken[file] = true;
                    Side { path: paths[file], markers }
                };
                readings.into_iter().map(take).collect()
            };
            self.twins.push(Twins { inputs: side(inputs), outputs: side(outputs) });
        }
        self.single =
            paths.iter().zip(taken).filter(|(_, taken)| !taken).map(|(p, _)| *p).collect();
    }
}

/// Of several files that could be an output's input, the one with the least doubt is.
fn doubt(path: &str, markers: &[Marker]) -> u8 {
    let extension = split_extension(path).1;
    if names::role_of_extension(extension).is_some() || !markers.is_empty() {
        0
    } else if is_one_of(extension, &["", "txt", "dat"]) {
        1
    } else {
        2
    }
}

fn read(path: &str, round: Round, mut offer: impl FnMut(String, Role, Vec<Marker>)) {
    let (stem, extension) = split_extension(path);
    let stated = names::role_of_extension(extension);
    let most = match round {
        Round::SameStem => {
            if stated != Some(Role::Output) && !extension.is_empty() {
                // For `1.in` with `1.in.out`.
                offer(path.to_owned(), Role::Input, Vec::new());
            }
            offer(stem.to_owned(), stated.unwrap_or(Role::Input), Vec::new());
            return;
        }
        Round::Words(most) => most,
        Round::Folders => return read_by_folder(stem, stated, offer),
        Round::Loose if stated.is_none() => return read_loosely(stem, offer),
        Round::Loose => return,
    };
    let folder = split_folder(split_folder(stem).0).1;
    // `out/time.txt` is not the input of `out/time-out.txt`.
    if stated.is_some() || names::role_of_whole(folder) != Some(Role::Output) {
        offer(names::key(stem, &[]), stated.unwrap_or(Role::Input), Vec::new());
    }
    if most == 0 {
        return;
    }
    let markers = names::markers(stem);
    for role in [Role::Input, Role::Output] {
        if stated.is_some_and(|stated| stated != role) {
            continue;
        }
        let own: Vec<_> = markers.iter().filter(|marker| marker.role == role).collect();
        for subset in (1..1u32 << own.len()).filter(|subset| subset.count_ones() <= most) {
            let chosen = own.iter().enumerate().filter(|(index, _)| subset >> index & 1 == 1);
            let chosen: Vec<_> = chosen.map(|(_, &marker)| marker.clone()).collect();
            offer(names::key(stem, &chosen), role, chosen);
        }
    }
}

fn read_by_folder(
    stem: &str,
    stated: Option<Role>,
    mut offer: impl FnMut(String, Role, Vec<Marker>),
) {
    let (folder, name) = split_folder(stem);
    let (above, own) = split_folder(folder);
    let in_outputs = names::markers(own).iter().any(|marker| marker.role == Role::Output);
    let role = if in_outputs { Role::Output } else { Role::Input };
    if own.is_empty() || stated.is_some_and(|stated| stated != role) {
        return;
    }
    let only_role = |text| names::markers(text).into_iter().filter(|m| m.role == role).collect();
    let (in_name, in_path): (Vec<_>, _) = (only_role(name), only_role(stem));
    let key = names::key(name, &in_name);
    if !key.is_empty() {
        offer(format!("{above}/{key}"), role, in_path);
    }
}

fn read_loosely(stem: &str, mut offer: impl FnMut(String, Role, Vec<Marker>)) {
    let mut markers = names::markers(stem);
    markers.retain(|marker| marker.role == Role::Output && !marker.glued);
    if let Some(ending) = names::word_ending(stem) {
        let ending = [ending];
        offer(names::key(stem, &ending), ending[0].role, ending.into());
    } else if !markers.is_empty() {
        offer(names::key(stem, &markers), Role::Output, markers);
    } else if let Some(word) = names::test_word(stem) {
        offer(names::key(stem, &[word]), Role::Input, Vec::new());
    }
}

impl Side<'_> {
    /// Whether `path` has this file's extension and role words; if so, its own such words.
    pub fn resembled_by(&self, path: &str) -> Option<Vec<Marker>> {
        let (stem, extension) = split_extension(path);
        if !extension.eq_ignore_ascii_case(split_extension(self.path).1) {
            return None;
        }
        let mut others = names::markers(stem).into_iter();
        let same = |own: &Marker| {
            let word = &self.path[own.at.clone()];
            // The end of `win` is not like the `in` of `1_in.txt`.
            let mut alike = others.by_ref().filter(|other| own.glued || !other.glued);
            alike.find(|other| stem[other.at.clone()].eq_ignore_ascii_case(word))
        };
        self.markers.iter().map(same).collect()
    }

    /// Equal for files that are named in the same way.
    pub fn style(&self) -> String {
        let words = self.markers.iter().map(|marker| &self.path[marker.at.clone()]);
        words.chain([".", split_extension(self.path).1]).collect()
    }
}
