use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

use gridrule::{Input, Rules};

use super::failure::{self, FAULT, Failure};
use super::limits::Limits;
use super::{files, solve};

const EXAMPLES: &str = "\
Examples:
  gridrule why maze.rules input.txt
  gridrule why maze.rules input.txt --case 3
  gridrule why sokoban level.txt --after 'rrUl'";

/// Say which clauses stop every route, what a route pays, or why a move is illegal
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct WhyCommand {
    /// A rule file, or the name of a bundled one
    rules: PathBuf,
    /// The input, or `-` for standard input [default: what is piped in, or else an example of the rules]
    input: Option<PathBuf>,
    /// Explain this case, counting from 1
    #[arg(long, value_name = "N")]
    case: Option<NonZeroUsize>,
    /// Play these labels, as `{route}` prints them, and list the moves from there
    #[arg(long, value_name = "MOVES", allow_hyphen_values = true)]
    after: Option<String>,
    #[command(flatten)]
    limits: Limits,
}

impl WhyCommand {
    pub fn run(self) -> Result<(), Failure> {
        let rules = files::rules_before_input(&self.rules, self.input.as_deref())?;
        let input = self.input(&rules)?;
        let began = Instant::now();
        let wanted = self.case.map_or(1, NonZeroUsize::get);
        let mut cases = rules.cases(&input).within(&self.limits.options());
        let mut read = 0;
        let case = loop {
            match cases.next().transpose()? {
                Some(case) if case.number() == wanted => break case,
                Some(_) => read += 1,
                None => return Err(solve::no_such_case(wanted, read)),
            }
        };
        let (options, terminal) = (self.limits.options_since(began), solve::terminal());
        let text = match &self.after {
            Some(moves) => rules.why_after(&case, moves, &options, terminal),
            None => rules.why(&case, &options, terminal),
        };
        if text.is_err() {
            // The message should name the user's limit, and not what was left of it.
            self.limits.check_time(began)?;
        }
        io::stdout().write_all(text?.as_bytes())?;
        if self.case.is_none() && cases.next().is_some() {
            io::stdout().flush()?;
            failure::note("The input holds more cases; `--case N` picks another.");
        }
        Ok(())
    }

    fn input(&self, rules: &Rules) -> Result<Input, Failure> {
        if self.input.is_some() {
            return files::input(self.input.as_deref());
        }
        let piped = if io::stdin().is_terminal() {
            Vec::new()
        } else {
            files::bytes(Path::new("-"))?
        };
        if !piped.is_empty() {
            return Ok(Input::new("standard input", piped));
        }
        let input = |example: &gridrule::Example| {
            Input::new(
                format!("the example on line {}", example.line),
                example.input,
            )
        };
        let fails = |example: &gridrule::Example| {
            let compared = rules.compare(&input(example), example.output, &self.limits.options());
            !compared.is_ok_and(|differences| differences.is_empty())
        };
        let Some(example) = rules.examples().find(fails).or(rules.examples().next()) else {
            return Err(Failure::new(
                FAULT,
                "there is no input to explain",
                Some("name an input file, or add an `example` to the rules"),
            ));
        };
        failure::note(&format!(
            "The input is the example on line {}.",
            example.line
        ));
        Ok(input(&example))
    }
}
