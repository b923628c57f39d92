//! Lowers the numbers of an input.

use super::{
    document::{Document, Spot},
    edit::Edit,
    lists,
};
use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

const MOST_NUMBERS: usize = 200;
/// A number comes to within 2 to the minus this of the lowest that fails.
const FINEST_STEP: u32 = 10;

/// Edits that keep numbers equal or in order, as a failure may need them to be.
pub fn together(document: &Document) -> Vec<Edit> {
    let spots = data(document);
    let mut edits = Vec::new();
    // The first line may hold a bound, which has to stay while the others come down.
    for first_line in [0, 1] {
        let spots: Rc<[Spot]> = spots.iter().copied().filter(|spot| spot.0 >= first_line).collect();
        edits.extend([0, 1].map(|base| Edit::Renumber { spots: spots.clone(), base }));
    }
    let mut alike: BTreeMap<&str, Vec<Spot>> = BTreeMap::new();
    spots.iter().for_each(|&spot| alike.entry(document.word(spot)).or_default().push(spot));
    let mut repeated: Vec<_> = alike.into_values().filter(|spots| spots.len() > 1).collect();
    repeated.sort();
    edits.extend(repeated.iter().take(MOST_NUMBERS).flat_map(|spots| lowerings(document, spots)));
    edits
}

pub fn one_by_one(document: &Document) -> Vec<Edit> {
    let spots = document.spots(0..document.lines.len()).take(MOST_NUMBERS);
    spots.flat_map(|spot| lowerings(document, &[spot])).collect()
}

/// The integers, less the counts in the first line and those that stand alone.
fn data(document: &Document) -> Vec<Spot> {
    let mut counts = lists::counts(document);
    counts.retain(|&(line, _)| line == 0 || document.width(line) == 1);
    let spots = document.spots(0..document.lines.len());
    spots.filter(|&spot| document.integer(spot).is_some() && !counts.contains(&spot)).collect()
}

fn lowerings(document: &Document, spots: &[Spot]) -> Vec<Edit> {
    let spots: Rc<[Spot]> = spots.into();
    let word = document.word(spots[0]);
    let words = match (document.integer(spots[0]), word.split_once('.')) {
        (Some(number), _) => nearer_zero(number).iter().map(i128::to_string).collect(),
        // The validator may want a fixed number of decimals.
        (None, Some((whole, decimals))) if word.parse::<f64>().is_ok() => {
            let zeros = "0".repeat(decimals.len());
            let lower = whole.parse().map_or(Vec::new(), nearer_zero);
            let lower = lower.into_iter().map(|whole| format!("{whole}.{decimals}"));
            [whole.to_owned(), format!("{whole}.{zeros}")].into_iter().chain(lower).collect()
        }
        _ => Vec::new(),
    };
    words.into_iter().map(|word| Edit::Replace { spots: spots.clone(), word }).collect()
}

/// The boldest first.
fn nearer_zero(number: i128) -> Vec<i128> {
    let Some(digits) = number.unsigned_abs().checked_ilog10() else { return Vec::new() };
    let unit = 10_i128.pow(digits);
    let sign = number.signum();
    let bold = [
        0,
        1,
        sign,
        sign * 2,
        number.saturating_abs(),
        number / 1000,
        number / 10,
        sign * unit,
        number / unit * unit,
    ];
    let steps = (1..=FINEST_STEP).map(|shift| number - number / (1 << shift));
    let last = (digits < 3).then_some(number - sign);
    let mut met = BTreeSet::from([number]);
    let all = bold.into_iter().chain(steps).chain(last);
    all.filter(|it| it.unsigned_abs() <= number.unsigned_abs() && met.insert(*it)).collect()
}
