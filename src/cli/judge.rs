use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use gridrule::{Comparison, ErrorKind};

use super::comparison::{self, Authority, Leniency};
use super::failure::{FAULT, Failure, USAGE};
use super::files;
use super::limits::Limits;

const EXAMPLES: &str = "\
Examples:
  gridrule judge maze.rules 01.in 01.out
  ./a.out < 01.in | gridrule judge maze.rules 01.in - --tokens";

/// Say whether an output is right for an input
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct JudgeCommand {
    /// A rule file, or the name of a bundled one
    rules: PathBuf,
    /// The input, or `-` for standard input
    input: PathBuf,
    /// The output to judge, or `-` for standard input
    output: PathBuf,
    #[command(flatten)]
    leniency: Leniency,
    #[command(flatten)]
    limits: Limits,
}

impl JudgeCommand {
    pub fn run(self) -> Result<(), Failure> {
        if self.input == Path::new("-") && self.output == Path::new("-") {
            let message = "the input and the output cannot both be standard input";
            return Err(Failure::new(
                USAGE,
                message,
                Some("name a file for one of them"),
            ));
        }
        let rules = files::rules_before_input(&self.rules, Some(&self.input))?;
        let input = files::input(Some(&self.input))?;
        let output = files::text(&self.output)?;
        let began = Instant::now();
        let judge = |with: &Comparison, options| rules.judge(&input, &output, with, &options);
        let judged = judge(&self.leniency.comparison(), self.limits.options());
        if judged
            .as_ref()
            .is_err_and(|error| error.kind() == ErrorKind::Limit)
        {
            // A failed write must not replace the limit's exit code.
            let _ = writeln!(io::stdout(), "Verdict unknown.");
        }
        let differences = judged?;
        let Some(first) = differences.first() else {
            return Ok(writeln!(io::stdout(), "Right answer.")?);
        };
        let mut lines = vec![match first.case {
            Some(case) => format!("Wrong answer in case {case}."),
            None => "Wrong answer: there is more after the last case.".into(),
        }];
        lines.extend(comparison::listed(&differences, Authority::Answer));
        lines.extend(self.leniency.hint(&self.limits, began, judge));
        // A wrong answer exits with 1 even if the pipe is closed.
        if let Err(error) = writeln!(io::stdout(), "{}", lines.join("\n")) {
            Failure::Output(error).report();
        }
        Err(Failure::Exit(FAULT))
    }
}
