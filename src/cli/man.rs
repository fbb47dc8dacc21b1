use std::io;

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use super::CommandLine;
use super::failure::Failure;

/// Print the manual page, in roff
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gridrule man | man -l -")]
pub struct ManCommand {}

impl ManCommand {
    /// `clap_mangen` writes a page for each command, so this one page is put together from its sections.
    pub fn run(self) -> Result<(), Failure> {
        let mut root = CommandLine::command().disable_help_subcommand(true);
        root.build();
        let out = &mut io::stdout().lock();
        let page = Man::new(root.clone());
        page.render_title(out)?;
        page.render_name_section(out)?;
        section("SYNOPSIS", &mut root).to_writer(out)?;
        page.render_options_section(out)?;
        for command in root.get_subcommands_mut() {
            let name = command.get_name().to_uppercase();
            section(&format!("GRIDRULE {name}"), command).to_writer(out)?;
            let with_headings = command.clone().mut_args(|arg| {
                let heading = format!("{name} {}", arg.get_help_heading().unwrap_or("options"));
                arg.help_heading(heading)
            });
            Man::new(with_headings).render_options_section(out)?;
        }
        Ok(())
    }
}

/// A command's usage, summary and examples.
fn section(heading: &str, command: &mut Command) -> Roff {
    let [about, examples] = [command.get_about(), command.get_after_help()]
        .map(|text| roman(text.map(ToString::to_string).unwrap_or_default()));
    let mut roff = Roff::new();
    roff.control("SH", [heading])
        .text([bold(command.render_usage().to_string())])
        .control("PP", [])
        .text([about])
        .control("PP", [])
        .control("nf", [])
        .text([examples])
        .control("fi", []);
    roff
}
