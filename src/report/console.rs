//! Standard output and standard error, each with its own choice of colour.

use super::{escape::visible, fold::fold, progress::Progress, style::Style};
use crate::model::{Error, Event, Result};
use colored::{Color, Colorize};
use std::{
    io::{self, BufWriter, IsTerminal, Write},
    os::fd::AsFd,
};

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum ColorChoice {
    Auto,
    Always,
    Never,
}

pub struct Console {
    stdout: Style,
    stderr: Style,
    progress: Progress,
}

impl Console {
    pub fn new(choice: ColorChoice) -> Self {
        // `colored` decides once for both streams, so it is told to obey and asked per stream.
        colored::control::set_override(true);
        Self {
            stdout: style_of(io::stdout(), choice),
            stderr: style_of(io::stderr(), choice),
            progress: Progress::new(io::stderr().is_terminal()),
        }
    }

    /// Writes a page for people to standard output.
    pub fn print(&self, page: impl FnOnce(Style, &mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.write_page(io::stdout().lock(), self.stdout, page)
    }

    /// Writes to standard output what must stay as it is, such as JSON.
    pub fn print_data(&self, data: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.write(io::stdout().lock(), data)
    }

    /// Writes to standard error, for when standard output carries JSON or XML.
    pub fn print_aside(
        &self,
        page: impl FnOnce(Style, &mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.write_page(io::stderr().lock(), self.stderr, page)
    }

    /// One line on standard output, with control characters made visible.
    pub fn say(&self, line: &str) -> Result<()> {
        self.print(|_, out| writeln!(out, "{}", visible(line)))
    }

    pub fn note(&self, text: &str) {
        self.labelled("note", Color::Cyan, text);
    }

    pub fn warn(&self, text: &str) {
        self.labelled("warning", Color::Yellow, text);
    }

    pub fn error(&self, error: &Error) {
        self.labelled("error", Color::Red, &error.to_string());
    }

    pub fn show(&self, event: Event) {
        match event {
            Event::Stage { label, steps } => self.progress.start(label, steps as u64),
            Event::Step => self.progress.advance(),
            Event::Done => self.progress.finish(),
            Event::LongWait(label) if !io::stderr().is_terminal() => self.note(label),
            Event::LongWait(_) => {}
            Event::Warning(text) => self.warn(text),
        }
    }

    /// Later lines stand behind a bar, so that no text from a program can start one.
    fn labelled(&self, label: &str, color: Color, text: &str) {
        // There is nowhere left to report a failure to write to standard error.
        let _ = self.print_aside(|style, out| {
            let label = if style.color { label.color(color).bold() } else { label.normal() };
            writeln!(
                out,
                "{label}: {}",
                text.lines().map(visible).collect::<Vec<_>>().join("\n  │ ")
            )
        });
    }

    /// In a file or a pipe a long line stays whole, so that it can be searched.
    fn write_page(
        &self,
        stream: impl Write + IsTerminal,
        style: Style,
        page: impl FnOnce(Style, &mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        if !stream.is_terminal() {
            return self.write(stream, |out| page(style, out));
        }
        self.write(stream, |out| {
            let mut text = Vec::new();
            page(style, &mut text)?;
            out.write_all(fold(&String::from_utf8_lossy(&text), style.width).as_bytes())
        })
    }

    /// A reader that has gone, as `head` does, is no failure.
    fn write(
        &self,
        stream: impl Write,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.progress.finish();
        let mut stream = BufWriter::new(stream);
        match content(&mut stream).and_then(|()| stream.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::Fault(format!("cannot write the output: {cause}")))
            }
            _ => Ok(()),
        }
    }
}

fn style_of(stream: impl IsTerminal + AsFd, choice: ColorChoice) -> Style {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    let color = match choice {
        ColorChoice::Always => true,
        ColorChoice::Never => false,
        ColorChoice::Auto => {
            stream.is_terminal() && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
        }
    };
    let columns = rustix::termios::tcgetwinsize(&stream).map_or(0, |size| size.ws_col.into());
    Style { color, width: if columns == 0 { Style::PLAIN.width } else { columns } }
}
