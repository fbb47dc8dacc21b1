use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use gridrule::{Rules, printable};

use super::failure::Failure;
use super::save;

const STARTER: &str = include_str!("starter.rules");

/// Write a commented rule file to start from; it never overwrites one
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gridrule new maze.rules\n  gridrule new zebra.rules --from knight"
)]
pub struct NewCommand {
    /// The file to create
    file: PathBuf,
    /// Copy a bundled file, as `gridrule list` names it
    #[arg(long, value_name = "NAME", value_parser = bundled(), hide_possible_values = true)]
    from: Option<String>,
}

fn bundled() -> PossibleValuesParser {
    PossibleValuesParser::new(Rules::bundled().map(|(name, _)| name))
}

impl NewCommand {
    pub fn run(self) -> Result<(), Failure> {
        let copied = Rules::bundled().find(|(name, _)| Some(*name) == self.from.as_deref());
        save::create(
            &self.file,
            &copied.map_or(STARTER.into(), |(_, text)| extending_bundled(text)),
        )?;
        let name = printable(&self.file.to_string_lossy());
        Ok(writeln!(
            io::stdout(),
            "Wrote `{name}`. Edit it, then run its examples with `gridrule test`."
        )?)
    }
}

/// Makes `extends` name the bundled file, and not one that happens to lie beside the copy, or the copy itself.
fn extending_bundled(text: &str) -> String {
    let line = |line: &str| {
        if line.starts_with("extends ") {
            line.replace(".rules\"", "\"")
        } else {
            line.into()
        }
    };
    text.split_inclusive('\n').map(line).collect()
}
