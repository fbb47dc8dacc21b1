use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;

use super::Arguments;
use super::failure::Failure;

/// Print a script that completes gridrule's commands in a shell
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gridrule completions bash > ~/.local/share/bash-completion/completions/gridrule"
)]
pub struct Completions {
    /// The shell to write it for
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<(), Failure> {
        // `generate` panics if it cannot write, so it is given memory.
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut Arguments::command(),
            "gridrule",
            &mut script,
        );
        Ok(io::stdout().write_all(&script)?)
    }
}
