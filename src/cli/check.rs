use std::io::{self, Write};
use std::path::PathBuf;

use gridrule::printable;

use super::failure::Failure;
use super::files;

/// Report every error and warning in rule files, without reading any input
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gridrule check rules/*.rules")]
pub struct CheckCommand {
    /// Rule files, or the names of bundled ones
    #[arg(required = true)]
    rules: Vec<PathBuf>,
}

impl CheckCommand {
    pub fn run(self) -> Result<(), Failure> {
        let mut code = 0;
        for path in &self.rules {
            match files::rules(path) {
                Ok(rules) => writeln!(io::stdout(), "{}: ok", printable(rules.name()))?,
                Err(failure) => code = code.max(failure.report()),
            }
        }
        if code == 0 {
            Ok(())
        } else {
            Err(Failure::Exit(code))
        }
    }
}
