//! Turns arguments into calls of the library, with a module for each command.

mod check;
mod checker;
mod comparison;
mod completions;
mod data;
mod emit;
mod explain;
mod failure;
mod files;
mod fmt;
mod generate;
mod judge;
mod limits;
mod list;
mod lsp;
mod man;
mod new;
mod output;
mod program;
mod protocol;
mod save;
mod solve;
mod stats;
mod stress;
mod test;
mod validate;
mod why;

use std::env;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use gridrule::printable;

use failure::{Failure, USAGE};

const EXAMPLES: &str = "\
Examples:
  gridrule list                         See the bundled puzzles
  gridrule solve tank input.txt --show  Solve one, and draw the route
  gridrule new maze.rules               Start a puzzle of your own
  gridrule test maze.rules              Run its examples
  gridrule why maze.rules input.txt     See which clauses stop a route

Exit codes: 0 done, 1 a fault or a failed test, 2 wrong usage, 3 a limit was reached.";

/// Finds the cheapest route through a grid puzzle that a short rule file describes.
#[derive(Parser)]
#[command(version, arg_required_else_help = true, after_help = EXAMPLES)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Solve(solve::SolveCommand),
    Why(why::WhyCommand),
    Check(check::CheckCommand),
    Fmt(fmt::FmtCommand),
    Test(test::TestCommand),
    Generate(generate::GenerateCommand),
    Stress(stress::StressCommand),
    Judge(judge::JudgeCommand),
    Validate(validate::ValidateCommand),
    Emit(emit::EmitCommand),
    Explain(explain::ExplainCommand),
    List(list::ListCommand),
    New(new::NewCommand),
    Lsp(lsp::LspCommand),
    Completions(completions::CompletionsCommand),
    Man(man::ManCommand),
}

pub fn run() -> ExitCode {
    completions::answer_shell();
    let result = match CommandLine::try_parse() {
        Ok(arguments) => arguments.command.run(),
        Err(error) => usage(&error),
    };
    let flushed = result.and_then(|()| Ok(io::stdout().flush()?));
    ExitCode::from(flushed.map_or_else(Failure::report, |()| 0))
}

impl Command {
    fn run(self) -> Result<(), Failure> {
        match self {
            Self::Solve(command) => command.run(),
            Self::Why(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Fmt(command) => command.run(),
            Self::Lsp(command) => command.run(),
            Self::Test(command) => command.run(),
            Self::Generate(command) => command.run(),
            Self::Stress(command) => command.run(),
            Self::Judge(command) => command.run(),
            Self::Validate(command) => command.run(),
            Self::Emit(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::List(command) => command.run(),
            Self::New(command) => command.run(),
            Self::Completions(command) => command.run(),
            Self::Man(command) => command.run(),
        }
    }
}

/// Prints the help, the version or a mistake. Left to itself, clap would ignore a failed write.
fn usage(error: &clap::Error) -> Result<(), Failure> {
    if !error.use_stderr() {
        return Ok(error.print()?);
    }
    // clap quotes an argument as it is, so parse again with control characters replaced.
    let safe = env::args_os().map(|argument| printable(&argument.to_string_lossy()));
    let safe_error = CommandLine::try_parse_from(safe).err();
    let _ = safe_error.as_ref().unwrap_or(error).print();
    let code = protocol::Protocol::usage_code(&Vec::from_iter(env::args_os()));
    Err(Failure::Exit(code.unwrap_or(USAGE)))
}
