//! Turns arguments into calls of the library, one file a command.

mod check;
mod failure;
mod files;
mod limits;
mod solve;
mod test;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use failure::Failure;

/// Finds the cheapest route through a grid puzzle that a short rule file describes.
#[derive(Parser)]
#[command(version, arg_required_else_help = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Solve(solve::Solve),
    Check(check::Check),
    Test(test::Test),
}

pub fn run() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Solve(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Test(command) => command.run(),
    };
    ExitCode::from(result.map_or_else(Failure::report, |()| 0))
}
