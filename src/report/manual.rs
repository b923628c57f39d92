//! One manual page for every command, in roff.

use clap::Command;
use clap_mangen::{Man, roff};
use std::io::{self, Write};

pub fn manual(top: Command, out: &mut dyn Write) -> io::Result<()> {
    let mut top = top.disable_help_subcommand(true);
    top.build();
    let page = Man::new(top.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    commands(&top, out)?;
    after_help(&top, ".SH", out)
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
