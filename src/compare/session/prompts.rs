//! What counts as a prompt under `prompts = "any"`.

use super::steps::{Session, Step, Typed, is_blank, split_unfinished};
use crate::compare::{
    numeral::{Commas, numerals},
    pattern,
};
use crate::model::CompareMode;
use regex_lite::Regex;
use std::collections::HashSet;

/// "Press Enter" has one word of each list, in whatever language. Stems stand for their forms.
const PRESSING: &str = "press hit push tap puls presion appu drück druk prem tryck нажм 按 押 누르";
const KEYS: &str =
    "enter return key intro entrée taste tecla touche invio tasto toets клавиш 回车 键 鍵 キー 키";
/// No longer line is taken for a prompt on a line of its own, or for a pause.
const LONGEST_PROMPT: usize = 500;
/// Of the answers that are patterns, each of which is tried on every prompt.
const MOST_PATTERNS: usize = 1000;

/// The lines that an assignment uses as answers. Such a line is never taken for a prompt, even
/// with other numbers, spacing or letter case.
#[derive(Debug, Clone, Default)]
pub struct AnswerLines {
    shapes: HashSet<String>,
    patterns: Vec<Regex>,
}

impl AnswerLines {
    /// `mode` is the one by which these answers are compared.
    pub fn add(&mut self, answers: &[u8], mode: CompareMode) {
        for line in answers.split(|&byte| byte == b'\n').filter(|line| !is_blank(line)) {
            let is_new = self.shapes.insert(shape(line));
            if is_new && mode == CompareMode::Regex && self.patterns.len() < MOST_PATTERNS {
                self.patterns.extend(pattern::for_line(line));
            }
        }
    }

    pub fn add_session(&mut self, session: &Session, mode: CompareMode) {
        session.steps.iter().for_each(|step| self.add(split_unfinished(&step.printed).0, mode));
        self.add(&session.last, mode);
    }

    pub fn has(&self, line: &[u8]) -> bool {
        let text = String::from_utf8_lossy(line.trim_ascii());
        self.shapes.contains(&shape(line)) || self.patterns.iter().any(|it| it.is_match(&text))
    }
}

fn shape(line: &[u8]) -> String {
    let (mut masked, mut done) = (Vec::new(), 0);
    for number in numerals(line, Commas::GroupThousands) {
        masked.extend(&line[std::mem::replace(&mut done, number.at.end)..number.at.start]);
        masked.push(b'0');
    }
    masked.extend(&line[done..]);
    String::from_utf8_lossy(&masked).to_lowercase().split_whitespace().collect()
}

/// The text before its last line that is not blank, and that line.
fn split_last_line(text: &[u8]) -> (&[u8], &[u8]) {
    split_unfinished(text.trim_ascii_end())
}

/// What the answer may be in text that was `printed` before a read: all of it, then less an
/// unfinished line, then less a line of its own, which only a mark such as `>` may follow.
pub fn readings<'a>(printed: &'a [u8], is_answer: &dyn Fn(&[u8]) -> bool) -> Vec<&'a [u8]> {
    let (lines, unfinished) = split_unfinished(printed);
    if is_answer(unfinished) {
        return vec![printed];
    }
    let (before, own_line) = split_last_line(lines);
    let is_mark = !String::from_utf8_lossy(unfinished).contains(char::is_alphanumeric);
    let is_prompt = is_mark && own_line.len() <= LONGEST_PROMPT && !is_answer(own_line);
    [printed, lines].into_iter().chain(is_prompt.then_some(before)).collect()
}

/// The text before a last "Press Enter", unless the program has asked for input with that line.
fn before_pause<'a>(text: &'a [u8], asked: &[Step]) -> Option<&'a [u8]> {
    let (before, line) = split_last_line(text);
    let words = String::from_utf8_lossy(line.get(..line.len().min(LONGEST_PROMPT))?).to_lowercase();
    let has_one_of = |list: &str| list.split(' ').any(|it| words.contains(it));
    let is_pause = has_one_of(PRESSING) && has_one_of(KEYS) || words.contains("enter to ");
    (is_pause && !has_asked_with(line, asked)).then_some(before)
}

fn has_asked_with(line: &[u8], asked: &[Step]) -> bool {
    let line = shape(line);
    asked.iter().any(|step| shape(split_last_line(&step.printed).1) == line)
}

/// Whether the words before its last read say that this is a pause.
pub fn announces_pause(session: &Session) -> bool {
    let last = session.steps.split_last();
    last.is_some_and(|(last, asked)| before_pause(&last.printed, asked).is_some())
}

/// Whether it prints on after a pause beyond its first `asked` reads, which is then not a last one.
pub fn goes_on_after_pause(session: &Session, asked: usize) -> bool {
    session.steps.len() > asked && announces_pause(session) && !is_blank(&session.last)
}

/// Whether its last read only keeps a window open: it asks for nothing, and nothing follows.
pub fn ends_in_pause(session: &Session) -> bool {
    let is_silent = |last: &Step| is_blank(split_unfinished(&last.printed).1);
    is_blank(&session.last)
        && (session.steps.last().is_some_and(is_silent) || announces_pause(session))
}

/// A line that stands before the first input, where no prompt does. It counts as an answer, but is
/// more likely a prompt that [`settle_prompts`] could not tell.
pub fn doubtful_prompt(session: &Session) -> Option<&[u8]> {
    let (lines, unfinished) = split_unfinished(&session.steps.first()?.printed);
    Some(split_last_line(lines).1).filter(|line| is_blank(unfinished) && !is_blank(line))
}

/// A reference's session as it is stored: without its pause, and with each prompt before its `<<`.
/// A line of its own may also be an answer. So it is a prompt there only if it ends like one, and
/// the reference does not take its first input in silence.
pub fn settle_prompts(mut session: Session) -> Session {
    let ends_input = session.steps.last().is_some_and(|it| it.typed == Typed::End);
    let asked = session.steps.len() - usize::from(ends_input);
    if let Some(before) = before_pause(&session.printed_after(asked), &session.steps[..asked]) {
        // A pause may also follow the end of the input.
        match before_pause(&session.last, &session.steps[..asked]) {
            Some(answers) => session.last = answers.to_vec(),
            None => {
                session.last = before.to_vec();
                session.steps.truncate(asked);
            }
        }
    }
    let has_prompts = session.steps.first().is_some_and(|first| !is_blank(&first.printed));
    for Step { printed, .. } in session.steps.iter_mut().filter(|_| has_prompts) {
        let (lines, unfinished) = split_unfinished(printed);
        let own_line = String::from_utf8_lossy(split_last_line(lines).1);
        let ends_in_arrow = own_line.ends_with('>') && !own_line.contains('<');
        if is_blank(unfinished) && (own_line.ends_with([':', '?', '：', '？']) || ends_in_arrow) {
            *printed = [lines.trim_ascii_end(), b" "].concat();
        }
    }
    session
}

/// All that a program printed, less its prompts and its pause. `is_answer` keeps a line.
/// With `keeps_lines`, only unfinished lines are taken for prompts.
pub fn without_prompts(
    session: &Session,
    is_answer: &dyn Fn(&[u8]) -> bool,
    keeps_lines: bool,
) -> Vec<u8> {
    let (mut answers, asked) = (Vec::new(), &session.steps[..session.typed_lines().count()]);
    for (index, Step { printed, typed }) in session.steps.iter().enumerate() {
        let all = readings(printed, is_answer);
        let shortest = all[..all.len().min(if keeps_lines { 2 } else { 3 })].last();
        // Before the end of the input comes a prompt only if the program is asking once more.
        let prompts =
            *typed != Typed::End || index == 0 || has_asked_with(split_last_line(printed).1, asked);
        answers.extend(*shortest.filter(|_| prompts).unwrap_or(&&printed[..]));
    }
    let ends_input = asked.len() < session.steps.len();
    let ends_prompt = ends_input && answers.last().is_none_or(|&last| last == b'\n');
    let last = &session.last[..];
    answers.extend(last.strip_prefix(b"\n").filter(|_| ends_prompt).unwrap_or(last));
    let shorter = less_pause(&answers, asked, is_answer);
    shorter.filter(|_| !goes_on_after_pause(session, asked.len())).unwrap_or(&answers).to_vec()
}

/// The text before a pause that neither is an answer nor begins with one.
pub fn less_pause<'a>(
    text: &'a [u8],
    asked: &[Step],
    is_answer: &dyn Fn(&[u8]) -> bool,
) -> Option<&'a [u8]> {
    let (before, line) = (before_pause(text, asked)?, split_last_line(text).1);
    let mut word_ends = memchr::memchr_iter(b' ', line).chain([line.len()]).take(LONGEST_PROMPT);
    word_ends.all(|end| !is_answer(&line[..end])).then_some(before)
}
