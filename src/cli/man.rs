use std::io::{self, Write};

use clap::CommandFactory;

use super::Arguments;
use super::failure::Failure;

/// Print the manual page, in roff
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gridrule man | man -l -")]
pub struct Man {}

impl Man {
    /// One page holds every command, each as a section.
    pub fn run(self) -> Result<(), Failure> {
        let mut root = Arguments::command().disable_help_subcommand(true);
        root.build();
        let main = clap_mangen::Man::new(root.clone());
        let mut page = Vec::new();
        main.render_title(&mut page)?;
        main.render_name_section(&mut page)?;
        main.render_synopsis_section(&mut page)?;
        main.render_options_section(&mut page)?;
        examples(&root, &mut page)?;
        for command in root.get_subcommands() {
            let own = clap_mangen::Man::new(command.clone().override_usage(synopsis(command)));
            let mut sections = Vec::new();
            own.render_synopsis_section(&mut sections)?;
            own.render_description_section(&mut sections)?;
            own.render_options_section(&mut sections)?;
            examples(command, &mut sections)?;
            writeln!(
                page,
                ".SH \"GRIDRULE {}\"",
                command.get_name().to_uppercase()
            )?;
            for line in sections.split_inclusive(|&byte| byte == b'\n') {
                match line.strip_prefix(b".SH") {
                    Some(heading) => page.extend(b".SS".iter().chain(heading)),
                    None => page.extend(line),
                }
            }
        }
        Ok(io::stdout().write_all(&page)?)
    }
}

/// Every argument with its value. The one that `clap_mangen` writes leaves the values out.
fn synopsis(command: &clap::Command) -> String {
    let mut words = vec![command.get_bin_name().unwrap_or_default().to_owned()];
    let options = command
        .get_arguments()
        .filter(|option| !option.is_positional());
    words.extend(options.map(|option| format!("[{option}]")));
    for operand in command.get_positionals() {
        words.push(match (operand.is_last_set(), operand.is_required_set()) {
            (false, _) => operand.to_string(),
            (true, true) => format!("-- {operand}"),
            (true, false) => format!(
                "[-- {}]",
                operand.to_string().replace('[', "<").replace(']', ">")
            ),
        });
    }
    words.join(" ")
}

/// The end of a command's help, with its lines kept as they are.
fn examples(command: &clap::Command, page: &mut Vec<u8>) -> io::Result<()> {
    let Some(help) = command.get_after_help().map(ToString::to_string) else {
        return Ok(());
    };
    let mut roff = clap_mangen::roff::Roff::new();
    roff.control("PP", [])
        .control("nf", [])
        .text([clap_mangen::roff::roman(help)])
        .control("fi", []);
    roff.to_writer(page)
}
