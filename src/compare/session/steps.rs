//! What was printed and what was typed, in turns.

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Session {
    pub steps: Vec<Step>,
    /// What is printed after the last input.
    pub last: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    /// Since the input before.
    pub printed: Vec<u8>,
    pub typed: Typed,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Typed {
    /// Without its newline.
    Line(Vec<u8>),
    /// The end of the input.
    End,
}

impl Session {
    /// `waits` has the length of the `output` at the moment when each line of `input` was typed.
    pub fn of_run(input: &[u8], output: &[u8], waits: &[usize]) -> Self {
        let mut lines = input.split_inclusive(|&byte| byte == b'\n');
        let mut done = 0;
        let steps = waits.iter().map(|&wait| {
            // Of a flood, only the start is kept.
            let end = wait.clamp(done, output.len());
            let line = lines.next().map(|it| it.strip_suffix(b"\n").unwrap_or(it).to_vec());
            let printed = output[std::mem::replace(&mut done, end)..end].to_vec();
            Step { printed, typed: line.map_or(Typed::End, Typed::Line) }
        });
        Self { steps: steps.collect(), last: output[done..].to_vec() }
    }

    pub fn typed_lines(&self) -> impl Iterator<Item = &[u8]> {
        self.steps.iter().filter_map(|step| match &step.typed {
            Typed::Line(line) => Some(&line[..]),
            Typed::End => None,
        })
    }

    /// What is typed, as a file would have it.
    pub fn input(&self) -> Vec<u8> {
        self.typed_lines().flat_map(|line| [line, b"\n"]).flatten().copied().collect()
    }

    /// What is printed before each input, and then after the last.
    pub fn pieces(&self) -> impl Iterator<Item = &[u8]> {
        self.steps.iter().map(|step| &step.printed[..]).chain([&self.last[..]])
    }

    /// All that is printed after the first `typed` inputs.
    pub fn printed_after(&self, typed: usize) -> Vec<u8> {
        self.pieces().skip(typed).flatten().copied().collect()
    }

    /// Whether it asks for more after its last line, or answers only once the input has ended.
    pub fn needs_end(&self) -> bool {
        self.steps.last().is_some_and(|Step { printed, typed }| {
            *typed == Typed::End && !(is_blank(split_unfinished(printed).1) && is_blank(&self.last))
        })
    }

    pub fn without_last_step(&self) -> Self {
        let kept = self.steps.len().saturating_sub(1);
        Self { steps: self.steps[..kept].to_vec(), last: self.printed_after(kept) }
    }
}

/// The finished lines of a text, and the unfinished one after them.
pub fn split_unfinished(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(memchr::memrchr(b'\n', text).map_or(0, |end| end + 1))
}

pub fn is_blank(text: &[u8]) -> bool {
    text.trim_ascii().is_empty()
}
