use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use super::failure::{FAULT, Failure};
use super::files;
use super::limits::Limits;

/// Show what rules mean: the input they expect, their move table, and the engine that runs them
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gridrule explain horse\n  gridrule explain maze.rules input.txt"
)]
pub struct ExplainCommand {
    /// A rule file, or the name of a bundled one
    rules: PathBuf,
    /// An input, or `-` for standard input, whose first case is explained [default: the first example]
    input: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

impl ExplainCommand {
    pub fn run(self) -> Result<(), Failure> {
        let rules = files::rules_before_input(&self.rules, self.input.as_deref())?;
        let input = self
            .input
            .as_deref()
            .map(|path| files::input(Some(path)))
            .transpose()?;
        let began = Instant::now();
        let options = self.limits.options();
        let no_case = || Failure::new(FAULT, "the input holds no case", None);
        let first = |it| rules.cases(it).within(&options).next().ok_or_else(no_case);
        let case = input.as_ref().map(first).transpose()?.transpose()?;
        let text = rules.explain(case.as_ref(), &self.limits.options_since(began));
        if text.is_err() {
            // The message should name the user's limit, and not what was left of it.
            self.limits.check_time(began)?;
        }
        Ok(io::stdout().write_all(text?.as_bytes())?)
    }
}
