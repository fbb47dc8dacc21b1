use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gridrule::{Rules, printable};

use super::failure::Failure;
use super::files;
use super::limits::Limits;
use super::protocol::{Protocol, TestlibTest};

const EXAMPLES: &str = "\
Examples:
  gridrule validate maze.rules data/*.in
  gridrule validate maze.rules --strict < 01.in
  gridrule validate maze.rules --protocol kattis < 01.in";

/// Check that inputs have the rules' format and keep their promises
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ValidateCommand {
    /// A rule file, or the name of a bundled one
    rules: PathBuf,
    /// The inputs; `-` is standard input
    #[arg(value_name = "INPUT", default_value = "-")]
    inputs: Vec<PathBuf>,
    /// Also demand the exact layout: single spaces, LF, a final line break, the symbols' own letter case
    #[arg(long)]
    strict: bool,
    /// Be a judging system's validator: read standard input strictly, and exit with its codes
    #[arg(long, conflicts_with = "inputs")]
    protocol: Option<Protocol>,
    #[command(flatten)]
    _test: TestlibTest,
    // Polygon reads this file, in which a validator may list the bounds that a test meets.
    #[arg(long = "testOverviewLogFileName", hide = true, requires = "protocol")]
    overview: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

impl ValidateCommand {
    pub fn run(self) -> Result<(), Failure> {
        if let Some(protocol) = self.protocol {
            let rules = Rules::load(&self.rules).map_err(Failure::from);
            let has_rules = rules.is_ok();
            let validity = rules.and_then(|rules| self.validate(&rules, Path::new("-")));
            let listed = self
                .overview
                .iter()
                .try_for_each(|path| std::fs::write(path, ""));
            return Err(
                protocol.report_validity(validity.and(listed.map_err(Failure::from)), has_rules)
            );
        }
        let rules = files::rules_before_input(&self.rules, self.inputs.first().map(AsRef::as_ref))?;
        let mut code = 0;
        // A closed pipe exits with 0, so check the remaining inputs before reporting it.
        let mut written = Ok(());
        for path in &self.inputs {
            match self.validate(&rules, path) {
                Ok(()) if written.is_ok() => {
                    written = writeln!(io::stdout(), "{}: ok", printable(&path.to_string_lossy()));
                }
                Ok(()) => {}
                Err(failure) => code = code.max(failure.report()),
            }
        }
        if code == 0 {
            Ok(written?)
        } else {
            Err(Failure::Exit(code))
        }
    }

    fn validate(&self, rules: &Rules, path: &Path) -> Result<(), Failure> {
        let input = files::input(Some(path))?;
        let options = self.limits.options();
        if self.strict || self.protocol.is_some() {
            rules.validate_strictly(&input, &options)?;
        } else {
            rules.validate(&input, &options)?;
        }
        Ok(())
    }
}
