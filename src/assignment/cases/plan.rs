//! Decides what each file without a twin is, and names the outputs that are still to be written.

use super::{
    names::{self, Marker, Role, split_extension, split_folder},
    pairing::{Side, Twins, pair},
};
use std::collections::{BTreeMap, HashSet};

/// Every file of a case folder, accounted for.
#[derive(Debug, Default)]
pub struct Plan<'a> {
    pub twins: Vec<Twins<'a>>,
    /// Inputs with no output yet.
    pub bare: Vec<Side<'a>>,
    /// Outputs with no input.
    pub orphans: Vec<&'a str>,
    /// Copies of outputs that have their input.
    pub copies: Vec<&'a str>,
    /// Neither input nor output, as far as one can tell.
    pub strays: Vec<&'a str>,
}

/// Whether files that do not say what they are may be inputs, where no output is there to tell.
#[derive(Clone, Copy, PartialEq)]
pub enum Unmarked {
    Inputs,
    InputsIfAlone,
    Strays,
}

pub fn plan<'a>(paths: &[&'a str], unmarked: Unmarked) -> Plan<'a> {
    let likely: Vec<_> = paths.iter().copied().filter(|path| !names::is_other_kind(path)).collect();
    let mut pairing = pair(&likely);
    let says_input = |path: &&str| stated_role(path) == Some(Role::Input);
    if pairing.twins.is_empty() && !likely.iter().any(says_input) {
        // The inputs of a compiler or a Markdown converter are sources and documents.
        pairing = pair(paths);
        pairing.single.retain(|path| {
            !names::is_other_kind(path)
                || pairing.twins.first().is_some_and(|t| t.inputs[0].resembled_by(path).is_some())
        });
    } else if unmarked == Unmarked::Inputs {
        // Among other cases, `input2.log` with `output2.log` is one too.
        let mut rest = paths.to_vec();
        rest.retain(|path| {
            names::is_other_kind(path)
                && is_numbered(split_folder(path).1)
                && stated_role(path).is_some()
        });
        pairing.twins.extend(pair(&rest).twins);
    }
    // Each of two twin folders may have one.
    pairing.twins.retain(|twins| {
        !(names::is_readme(twins.inputs[0].path) && names::is_readme(twins.outputs[0].path))
    });
    let mut plan = Plan { twins: pairing.twins, ..Plan::default() };
    pairing.single.retain(|path| !names::is_note(path));
    if pairing.single.is_empty() {
        return plan;
    }
    let unmarked_are_inputs = plan.twins.is_empty()
        && match unmarked {
            Unmarked::Inputs => true,
            Unmarked::InputsIfAlone => !pairing.single.iter().any(says_input),
            Unmarked::Strays => false,
        };
    let examples = examples(&plan.twins);
    let outputs: HashSet<_> =
        plan.twins.iter().flat_map(|it| &it.outputs).map(|it| it.path).collect();
    for path in pairing.single {
        if names::original_of(path).is_some_and(|it| outputs.contains(&*it)) {
            plan.copies.push(path);
            continue;
        }
        let like_input = examples.iter().find_map(|twins| twins.inputs[0].resembled_by(path));
        let like_output =
            examples.iter().any(|twins| twins.outputs[0].resembled_by(path).is_some());
        let own_markers = || {
            let all = names::markers(split_extension(path).0).into_iter();
            all.filter(|marker| marker.role == Role::Input && !marker.glued).collect()
        };
        let by_extension = names::role_of_extension(split_extension(path).1);
        match (by_extension, like_input, stated_role(path)) {
            (Some(Role::Input), markers, _) => {
                plan.bare.push(Side { path, markers: markers.unwrap_or_else(own_markers) });
            }
            (None, Some(markers), _) if !like_output || !markers.is_empty() => {
                plan.bare.push(Side { path, markers });
            }
            _ if like_output => plan.orphans.push(path),
            (_, _, Some(Role::Output)) if is_numbered(path) || unmarked == Unmarked::Inputs => {
                plan.orphans.push(path);
            }
            (_, _, Some(Role::Input)) if is_numbered(path) || plan.twins.is_empty() => {
                plan.bare.push(Side { path, markers: own_markers() });
            }
            (None, _, None) if unmarked_are_inputs => {
                plan.bare.push(Side { path, markers: own_markers() });
            }
            _ => plan.strays.push(path),
        }
    }
    plan
}

fn is_numbered(path: &str) -> bool {
    path.contains(|c: char| c.is_ascii_digit())
}

/// The role that a path states beyond doubt: `1.in`, `input1.txt`, `in/a.txt`, not `in-order.txt`.
fn stated_role(path: &str) -> Option<Role> {
    let (stem, extension) = split_extension(path);
    names::role_of_extension(extension)
        .or_else(|| stem.rsplit('/').take(2).find_map(names::role_of_whole))
}

/// One pair for each way of naming, those with the most role words first.
fn examples<'t, 'a>(twins: &'t [Twins<'a>]) -> Vec<&'t Twins<'a>> {
    const MOST: usize = 32;
    let mut styles = BTreeMap::new();
    for twins in twins {
        let (input, output) = (&twins.inputs[0], &twins.outputs[0]);
        let style = (usize::MAX - input.markers.len(), input.style(), output.style());
        styles.entry(style).or_insert(twins);
    }
    styles.into_values().take(MOST).collect()
}

impl Plan<'_> {
    /// Takes out the files that are `data`. Two that look like a case, as `2.in.a` and `2.in.b` do,
    /// stay one only if the input alone says that it is an input.
    ///
    /// Returns the inputs without an output that were taken out.
    pub fn leave_out(&mut self, data: &HashSet<&str>) -> Vec<String> {
        let taken = self.bare.extract_if(.., |it| data.contains(it.path));
        let inputs = taken.map(|it| it.path.to_owned()).collect();
        self.orphans.retain(|it| !data.contains(it));
        self.strays.retain(|it| !data.contains(it));
        self.twins.retain(|Twins { inputs, outputs }| {
            let is_input = |path: &str| stated_role(path) == Some(Role::Input);
            is_input(inputs[0].path) && !is_input(split_extension(outputs[0].path).0)
                || !inputs.iter().chain(outputs).all(|it| data.contains(it.path))
        });
        inputs
    }

    /// Where each bare input's output belongs, such that the two will pair once it is written.
    pub fn future_outputs(&self, paths: &[&str]) -> Vec<String> {
        if self.bare.is_empty() {
            return Vec::new();
        }
        let examples = examples(&self.twins);
        let all_marked =
            self.bare.windows(2).all(|two| two[0].markers.len() == two[1].markers.len());
        let mut outputs: Vec<_> = (self.bare.iter())
            .map(|input| {
                let copied = examples.iter().find_map(|example| named_like(example, input.path));
                copied.unwrap_or_else(|| conventional(input, all_marked))
            })
            .collect();
        let mut future = paths.to_vec();
        future.retain(|path| !names::is_other_kind(path));
        future.extend(outputs.iter().map(String::as_str));
        future.extend(self.bare.iter().map(|i| i.path).filter(|path| names::is_other_kind(path)));
        let sound: HashSet<_> = (pair(&future).twins.iter())
            .filter(|twins| twins.inputs.len() == 1 && twins.outputs.len() == 1)
            .map(|twins| (twins.inputs[0].path.to_owned(), twins.outputs[0].path.to_owned()))
            .collect();
        let existing: HashSet<_> = paths.iter().copied().collect();
        for (input, output) in self.bare.iter().zip(&mut outputs) {
            let pairs = sound.contains(&(input.path.to_owned(), output.clone()));
            if !pairs || existing.contains(output.as_str()) {
                *output = format!("{}.out", input.path);
            }
        }
        outputs
    }
}

fn named_like(example: &Twins, path: &str) -> Option<String> {
    let (input, output) = (&example.inputs[0], &example.outputs[0]);
    let markers = input.resembled_by(path)?;
    let stem = split_extension(path).0;
    let (folder, name) = split_folder(split_extension(input.path).0);
    let (output_stem, extension) = split_extension(output.path);
    let same_stem = output_stem == split_extension(input.path).0;
    if markers.len() == output.markers.len() && (same_stem || !markers.is_empty()) {
        let words = output.markers.iter().map(|marker| output.path[marker.at.clone()].to_owned());
        return Some(with_extension(replaced(stem, &markers, words), extension));
    }
    if let [marker] = input.markers.as_slice() {
        // One word may stand for several, as `input` does for `expected_output`.
        let (before, after) =
            (&input.path[..marker.at.start], &split_extension(input.path).0[marker.at.end..]);
        let words = output_stem.strip_prefix(before)?.strip_suffix(after)?;
        return Some(with_extension(
            replaced(stem, &markers, [words.to_owned()].into_iter()),
            extension,
        ));
    }
    if let (Some(word), [marker]) = (names::test_word(stem), output.markers.as_slice())
        && !output_stem.contains(name)
    {
        let words = [output.path[marker.at.clone()].to_owned()].into_iter();
        return Some(with_extension(replaced(stem, &[word], words), extension));
    }
    let (before, after) = output_stem.rsplit_once(name)?;
    let (own_folder, own_name) = split_folder(stem);
    (own_folder == folder).then(|| with_extension(format!("{before}{own_name}{after}"), extension))
}

/// `input1.txt` gets `output1.txt` if all its neighbours are named so; anything else gets `.out`.
fn conventional(input: &Side, all_marked: bool) -> String {
    let (stem, extension) = split_extension(input.path);
    let stated = names::role_of_extension(extension).is_some();
    let mut markers = input.markers.clone();
    if stated || !all_marked || stated_role(input.path).is_none() && !ends_or_counts(input) {
        markers.retain(|m| stem.split('/').rev().skip(1).any(|part| *part == stem[m.at.clone()]));
        markers.retain(|marker| stem[marker.at.end..].starts_with('/'));
    }
    let words = markers.iter().map(|marker| opposite(&stem[marker.at.clone()]));
    let extension = match (stated, markers.is_empty()) {
        (true, _) => opposite(extension),
        (false, true) => "out".to_owned(),
        (false, false) => extension.to_owned(),
    };
    with_extension(replaced(stem, &markers, words), &extension)
}

fn ends_or_counts(input: &Side) -> bool {
    let stem = split_extension(input.path).0;
    is_numbered(stem) || input.markers.iter().any(|marker| marker.at.end == stem.len())
}

fn opposite(word: &str) -> String {
    [("in", "out"), ("In", "Out"), ("IN", "OUT")]
        .into_iter()
        .find(|(from, _)| word.contains(from))
        .map_or_else(|| "out".to_owned(), |(from, to)| word.replacen(from, to, 1))
}

fn replaced(stem: &str, markers: &[Marker], words: impl Iterator<Item = String>) -> String {
    let (mut text, mut done) = (String::new(), 0);
    for (marker, word) in markers.iter().zip(words) {
        text.extend([&stem[done..marker.at.start], &word]);
        done = marker.at.end;
    }
    text + &stem[done..]
}

fn with_extension(stem: String, extension: &str) -> String {
    if extension.is_empty() { stem } else { format!("{stem}.{extension}") }
}
