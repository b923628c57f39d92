//! Prompts, labels and whole lines that one side has and the other lacks.

use super::attempt::{Attempt, found, has_word, is_bare_reply, quote, words};
use crate::model::{Hint, HintKind};
use std::collections::HashSet;

/// How far into a line its prompts may reach.
const LONGEST_LEAD: usize = 400;
const LONGEST_LINE: usize = 1000;
const ASKING: &[&str] = &["enter", "please", "input", "type", "give", "insert", "provide", "how"];
const TELLING: &[&str] =
    &["answer", "ans", "result", "output", "sum", "total", "is", "are", "case"];
const DEBUGGING: &[&str] = &["debug", "dbg", "here", "trace", "log", "done", "got", "read"];
const DENYING: &[&str] = &["no", "not", "non", "never", "isn", "cannot", "error", "invalid"];

/// What the longer of two outputs has beyond the shorter.
#[derive(Default)]
struct Surplus<'a> {
    /// Text before the answer on its line.
    leads: Vec<&'a str>,
    /// Whole lines, with their numbers.
    lines: Vec<(usize, &'a str)>,
    /// The longer output without all that.
    rest: String,
    kept_lines: usize,
}

impl<'a> Surplus<'a> {
    fn of(long: &'a str, short: &str, same: impl Fn(&str, &str) -> bool) -> Option<Self> {
        let mut surplus = Self::default();
        let mut wanted = short.trim_end().lines().peekable();
        for (index, whole) in long.split_inclusive('\n').enumerate() {
            let line = whole.trim_end_matches(['\r', '\n']);
            let start = wanted.peek().and_then(|wanted| {
                // A long line is not compared again and again.
                if line.len().max(wanted.len()) > LONGEST_LINE {
                    return (line == *wanted).then_some(0);
                }
                let leads = line.char_indices().map(|(at, _)| at).take(LONGEST_LEAD).skip(1);
                let mut starts = [0].into_iter().chain(leads.filter(|&at| may_part(line, at)));
                starts.find(|&at| same(&line[at..], wanted) && (at == 0 || is_lead(&line[..at])))
            });
            match start {
                Some(start) => {
                    wanted.next();
                    surplus.leads.extend((start > 0).then(|| &line[..start]));
                    surplus.rest += &whole[start..];
                    surplus.kept_lines += 1;
                }
                None if line.trim().is_empty() => {}
                None => surplus.lines.push((index + 1, line)),
            }
        }
        let any = !surplus.leads.is_empty() || !surplus.lines.is_empty();
        (any && wanted.next().is_none() && same(&surplus.rest, short)).then_some(surplus)
    }
}

/// Never inside a word or a number, nor between a number and its sign.
fn may_part(line: &str, at: usize) -> bool {
    let (lead, rest) = line.split_at(at);
    let ends_question = lead.ends_with(char::is_alphabetic) && rest.starts_with(char::is_numeric);
    lead.ends_with([' ', '\t', ':', '=', '?', '>']) || (ends_question && has_word(lead, ASKING))
}

/// A prompt or a label, as against words that change the answer: `Not `, `x = 3, y = `.
fn is_lead(lead: &str) -> bool {
    let lead = lead.trim_end();
    let closed = lead.ends_with([':', '?', '>']);
    if clauses(lead).any(|clause| has_word(clause, ASKING) && !has_word(clause, &["is"])) {
        return closed || !has_word(lead, DENYING);
    }
    let introduces =
        closed || lead.ends_with('=') || lead.ends_with(" is") || lead.ends_with(" are");
    let holds_values = lead.contains(char::is_numeric) && !has_word(lead, &["case", "test"]);
    let is_label = words(lead).next().is_some() && !holds_values && !has_word(lead, DENYING);
    introduces && (is_label || lead.chars().all(|letter| letter == '>'))
}

/// Several prompts and a label can share a line, since nobody pressed Enter between them.
fn clauses(lead: &str) -> impl Iterator<Item = &str> {
    lead.split_inclusive([':', '?']).filter(|clause| !clause.trim().is_empty())
}

fn is_prompt(text: &str) -> bool {
    let closed = text.trim_end().ends_with([':', '?', '>']);
    let shows_value = !closed && text.trim_end().ends_with(char::is_numeric);
    let asks = has_word(text, ASKING) && !has_word(text, &["is", "invalid"]) && !shows_value;
    !has_word(text, DEBUGGING) && (asks || (closed && !has_word(text, TELLING)))
}

pub fn extra_text(attempt: &Attempt<str>) -> Option<Hint> {
    let surplus = Surplus::of(attempt.actual, attempt.expected, |a, e| attempt.same(e, a))?;
    let lines = || surplus.lines.iter().map(|(_, line)| *line);
    let answer_words: HashSet<&str> = words(attempt.expected).filter(|it| it.len() > 1).collect();
    let has_digits = attempt.expected.contains(char::is_numeric);
    // A remark is unlike the answer; a second, contradicting answer is not one.
    let is_remark = |line: &str| {
        let is_fresh = !words(line).any(|word| answer_words.contains(word));
        let stands_out = match words(line).filter(|word| word.len() > 1).count() {
            0 => !has_digits && !answer_words.is_empty() && line.contains(char::is_numeric),
            1 => (has_digits && answer_words.is_empty()) || line.contains(char::is_numeric),
            _ => true,
        };
        let is_reply = is_bare_reply(line) && words(line).next().is_some();
        let shows_variable = line.contains([':', '=']) && words(line).next().is_some();
        let is_unlike = is_fresh && (stands_out || shows_variable) && !is_reply;
        is_prompt(line) || has_word(line, DEBUGGING) || is_unlike
    };
    let only_remarks = lines().all(is_remark);
    let pieces = || lines().chain(surplus.leads.iter().flat_map(|lead| clauses(lead)));
    if let Some(prompt) = pieces().find(|text| only_remarks && is_prompt(text)) {
        let alone = pieces().all(is_prompt);
        let others = if alone { "" } else { ", and the other text around the answer" };
        let text = format!("Remove prompts such as {}{others}.", quote(prompt));
        return found(HintKind::ExtraPrompt, text + " All that you print counts as your answer.");
    }
    let Some(&(number, line)) = surplus.lines.first() else {
        let label = quote(surplus.leads.first()?);
        return found(
            HintKind::ExtraOutput,
            format!("Print the answer alone, without {label} before it."),
        );
    };
    let input = String::from_utf8_lossy(attempt.input);
    let echoes = lines().flat_map(str::split_whitespace).eq(input.split_whitespace());
    let advice = if echoes {
        "Do not print the input back."
    } else if only_remarks {
        "Remove debugging lines and other messages, or print them to standard error."
    } else if surplus.leads.is_empty() && is_mostly_right(&surplus, attempt.expected) {
        "Check what your loops and conditions let through."
    } else {
        return None;
    };
    let extra = match surplus.lines.len() {
        1 => format!("line {number} is extra:"),
        many => format!("{many} lines are extra, such as"),
    };
    let labels = surplus.leads.first().map(|lead| format!(" Leave out {} too.", quote(lead)));
    let text = format!("The expected output is all there, but {extra} {}.", quote(line));
    found(HintKind::ExtraOutput, format!("{text} {advice}{}", labels.unwrap_or_default()))
}

/// A few lines are found among many by chance, and so are bare replies.
fn is_mostly_right(surplus: &Surplus, short: &str) -> bool {
    let different = short.lines().filter(|line| !is_bare_reply(line)).collect::<HashSet<_>>();
    different.len() >= 2 && surplus.lines.len() <= surplus.kept_lines
}

pub fn missing_text(attempt: &Attempt<str>) -> Option<Hint> {
    let surplus = Surplus::of(attempt.expected, attempt.actual, |e, a| attempt.same(e, a))?;
    match (surplus.leads.first(), surplus.lines.first()) {
        (Some(lead), None) => found(
            HintKind::MissingText,
            format!("The answer is right, but must come after {}.", quote(lead)),
        ),
        // Lines that lack only at the end are told as stopping early.
        (None, Some(&(number, line)))
            if number <= surplus.kept_lines && is_mostly_right(&surplus, attempt.actual) =>
        {
            let (count, line) = (surplus.lines.len(), quote(line));
            let more = if count > 1 { format!(", and {} more", count - 1) } else { String::new() };
            let text = format!("Your lines are right, but line {number} is missing: {line}{more}.");
            found(HintKind::MissingLines, text)
        }
        _ => None,
    }
}
