//! `casemark manual`: one manual page for every command.

use super::{Cli, Exit, console::Console};
use crate::model::Result;
use clap::{Command, CommandFactory};
use clap_mangen::{Man, roff};
use std::io::{self, Write};

/// Print the manual page, in roff
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark manual > casemark.1")]
pub struct Args {}

pub fn run(_: &Args, console: &Console) -> Result<Exit> {
    let mut top = Cli::command().disable_help_subcommand(true);
    top.build();
    console.print(|_, out| {
        let page = Man::new(top.clone());
        page.render_title(out)?;
        page.render_name_section(out)?;
        page.render_synopsis_section(out)?;
        page.render_options_section(out)?;
        commands(&top, out)?;
        after_help(&top, ".SH", out)
    })?;
    Ok(Exit::Success)
}

fn commands(parent: &Command, out: &mut dyn Write) -> io::Result<()> {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let name = command.get_bin_name().unwrap_or(command.get_name()).to_uppercase();
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        roff::Roff::new().control("SH", [&*name]).text([roff::roman(about)]).to_writer(out)?;
        let (page, mut sections) = (Man::new(command.clone()), Vec::new());
        page.render_synopsis_section(&mut sections)?;
        page.render_options_section(&mut sections)?;
        out.write_all(String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ").as_bytes())?;
        after_help(command, ".SS", out)?;
        commands(command, out)?;
    }
    Ok(())
}

/// Its first line is a heading, and the rest keeps its layout.
fn after_help(command: &Command, level: &str, out: &mut dyn Write) -> io::Result<()> {
    let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let Some((heading, rest)) = text.split_once('\n') else { return Ok(()) };
    writeln!(out, "{level} \"{}\"\n.nf", heading.trim_end_matches(':').to_uppercase())?;
    roff::Roff::new().text([roff::roman(rest)]).control("fi", []).to_writer(out)
}
