//! Completion in a shell. The script only calls gridrule back, and clap works out the candidates.

use std::ffi::OsStr;
use std::io;

use clap::builder::PossibleValuesParser;
use clap::{Arg, CommandFactory, ValueHint};
use clap_complete::engine::{
    ArgValueCompleter, CompletionCandidate, PathCompleter, ValueCompleter,
};
use clap_complete::env::{CompleteEnv, Shells};
use gridrule::Rules;

use super::CommandLine;
use super::failure::Failure;

/// The environment variable that the script sets when it calls back.
const VARIABLE: &str = "GRIDRULE_COMPLETE";
const SHELLS: Shells = Shells::builtins();

/// Print a script that completes gridrule's commands in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo 'source <(gridrule completions bash)' >> ~/.bashrc")]
pub struct CompletionsCommand {
    /// The shell to write it for
    #[arg(value_parser = PossibleValuesParser::new(SHELLS.names()))]
    shell: String,
}

impl CompletionsCommand {
    pub fn run(self) -> Result<(), Failure> {
        let shell = SHELLS.completer(&self.shell).expect("clap checked it");
        let name = "gridrule";
        Ok(shell.write_registration(VARIABLE, name, name, name, &mut io::stdout())?)
    }
}

/// If a completion script started this process, prints the candidates and exits.
pub fn answer_shell() {
    let with_candidates = |arg: Arg| match arg.get_id().as_str() {
        "rules" => arg.add(ArgValueCompleter::new(names_and_files)),
        "program" => arg.value_hint(ValueHint::AnyPath),
        _ => arg,
    };
    let root = || CommandLine::command().mut_subcommands(|sub| sub.mut_args(with_candidates));
    CompleteEnv::with_factory(root).var(VARIABLE).complete();
}

fn names_and_files(typed: &OsStr) -> Vec<CompletionCandidate> {
    Rules::bundled()
        .filter(|(name, _)| name.as_bytes().starts_with(typed.as_encoded_bytes()))
        .map(|(name, _)| CompletionCandidate::new(name))
        .chain(PathCompleter::any().complete(typed))
        .collect()
}
