//! Guesses which parts of an input are lists, and which numbers count them.

use super::{
    document::{Document, Spot},
    edit::Edit,
    list::{Axis, List},
};
use std::{ops::Range, rc::Rc};

/// How far into an input, and into a line, counts and lists are looked for.
const MOST_LINES: usize = 60;
const MOST_WORDS: usize = 6;
/// A long list is cut into no more pieces than this; once it is shorter, the pieces are finer.
const MOST_PIECES: usize = 64;

/// Drops from the lists that a number before them counts.
pub fn counted(document: &Document) -> Vec<Edit> {
    let mut edits = Vec::new();
    for list in counted_lists(document).into_iter().map(Rc::new) {
        // Where the count also bounds the values, as in a tree or a permutation, they must follow.
        let highest = document.highest(list.body(document));
        let is_bounded = highest.is_some_and(|it| it <= list.length as i128 + 1);
        let ways = if is_bounded { &[false, true][..] } else { &[false] };
        for items in pieces(list.length) {
            edits.extend(ways.iter().map(|&renumber| Edit::Drop {
                list: list.clone(),
                items: items.clone(),
                renumber,
            }));
        }
    }
    edits
}

/// Drops lines, words and letters where nothing seems to count them.
pub fn uncounted(document: &Document) -> Vec<Edit> {
    let end = document.lines.len();
    let mut lists = vec![(end, Axis::Lines((0..=end).collect()))];
    for line in 0..end.min(MOST_LINES) {
        lists.push((document.width(line), Axis::Words { lines: line..line + 1, skip: 0 }));
    }
    for (line, word) in document.spots(0..end).take(MOST_LINES) {
        let letters = document.word((line, word)).chars().count();
        if letters > 1 && document.integer((line, word)).is_none() {
            lists.push((letters, Axis::Letters { lines: line..line + 1, word }));
        }
    }
    let drops = |(length, axis)| {
        let list = Rc::new(List { count: None, length, axes: vec![axis] });
        pieces(length).map(move |items| Edit::Drop { list: list.clone(), items, renumber: false })
    };
    lists.into_iter().flat_map(drops).collect()
}

pub fn counts(document: &Document) -> Vec<Spot> {
    counted_lists(document).iter().filter_map(|list| list.count).collect()
}

/// All, then halves, quarters and so on.
fn pieces(length: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = std::iter::successors(Some(length), |&size| (size > 1).then(|| size.div_ceil(2)));
    let sizes = sizes.take_while(move |&size| size > 0 && length / size <= MOST_PIECES);
    sizes.flat_map(move |size| {
        (0..length).step_by(size).map(move |start| start..length.min(start + size))
    })
}

fn counted_lists(document: &Document) -> Vec<List> {
    let runs = runs(document);
    let mut lists = Vec::new();
    for line in 0..document.lines.len().min(MOST_LINES) {
        let width = document.width(line);
        // In the midst of lines of one shape, a number is data.
        let is_header = width <= MOST_WORDS
            && (line < 2
                || runs.iter().any(|run| run.end == line + 1 && (run.len() <= 2 || width == 1)));
        for word in 0..width.min(MOST_WORDS) {
            let number = document.integer((line, word)).and_then(|it| usize::try_from(it).ok());
            let Some(number) = number.filter(|number| (1..=document.text.len()).contains(number))
            else {
                continue;
            };
            let mut add =
                |length, axes| lists.push(List { count: Some((line, word)), length, axes });
            if width - word - 1 == number {
                add(number, vec![Axis::Words { lines: line..line + 1, skip: word + 1 }]);
            }
            // A tree of n nodes has n - 1 edges or parents.
            for length in [number, number - 1].into_iter().filter(|&length| is_header && length > 0)
            {
                let axes = axes_after(document, &runs, line, length);
                let together = disjoint(&axes);
                if together.len() > 1 {
                    add(length, together);
                }
                axes.into_iter().for_each(|axis| add(length, vec![axis]));
            }
        }
    }
    lists
}

/// The stretches of lines with equally many words.
fn runs(document: &Document) -> Vec<Range<usize>> {
    let alike = document.lines.chunk_by(|a, b| a.words.len() == b.words.len());
    let place = |start: &mut usize, run: &[_]| {
        *start += run.len();
        Some(*start - run.len()..*start)
    };
    alike.scan(0, place).collect()
}

/// The first few things after the line `header` that have `length` items.
fn axes_after(
    document: &Document,
    runs: &[Range<usize>],
    header: usize,
    length: usize,
) -> Vec<Axis> {
    let (first, end) = (header + 1, document.lines.len());
    let mut axes = Vec::new();
    let mut add = |axis| {
        if !axes.contains(&axis) {
            axes.push(axis);
        }
    };
    let single_lines = |start: usize| Axis::Lines((start..=start + length).collect());
    let rest = end - first;
    if rest > 0 && rest % length == 0 && (length > 1 || rest == 1) {
        add(Axis::Lines((first..=end).step_by(rest / length).collect()));
    }
    // Tests of unequal length, each of which starts with a line of the same shape.
    let is_start = |line: &usize| document.width(*line) == document.width(first);
    let starts: Vec<usize> = (first..end).filter(is_start).chain([end]).collect();
    if header == 0 && length > 1 && starts.len() == length + 1 {
        add(Axis::Lines(starts));
    }
    for run in runs.iter().filter(|run| run.end > first).take(4) {
        let lines = run.start.max(first)..run.end;
        if lines.len() == length || (lines.len() > length && lines.start == first) {
            add(single_lines(lines.start));
        }
        if lines.len() > length && lines.end == end {
            add(single_lines(end - length));
        }
        let width = document.width(lines.start);
        if width == length {
            add(Axis::Words { lines: lines.clone(), skip: 0 });
        }
        let fits = |line: &usize| width == 1 && document.word((*line, 0)).chars().count() == length;
        if length > 1
            && let Some(start) = lines.clone().take(3).find(fits)
        {
            let rows = (start..lines.end).take_while(fits).count();
            add(Axis::Letters { lines: start..start + rows, word: 0 });
        }
    }
    axes
}

/// Of several guesses at lists of lines, only the first is taken.
fn disjoint(axes: &[Axis]) -> Vec<Axis> {
    let (lines, others): (Vec<_>, Vec<_>) =
        axes.iter().partition(|axis| matches!(axis, Axis::Lines(_)));
    lines.into_iter().take(1).chain(others).cloned().collect()
}
