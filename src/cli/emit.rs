use std::io::{self, Write};
use std::path::PathBuf;

use super::failure::Failure;
use super::files;

const EXAMPLES: &str = "\
Example:
  gridrule emit horse > horse.cpp && g++ -std=c++17 -O2 horse.cpp && ./a.out < input.txt";

/// Print a C++17 program that solves any input of the rules
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct EmitCommand {
    /// A rule file, or the name of a bundled one
    rules: PathBuf,
}

impl EmitCommand {
    pub fn run(self) -> Result<(), Failure> {
        Ok(io::stdout().write_all(files::rules(&self.rules)?.to_cpp()?.as_bytes())?)
    }
}
