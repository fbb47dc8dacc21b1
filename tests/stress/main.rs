//! `generate`, `stress`, and the judging that `stress` shares with `test`.

mod bugs;
mod compare;
mod generate;
#[cfg(unix)]
mod program;
mod shrink;

use std::path::Path;
use std::process::Command;

use gridrule::{Generator, Options, Rules};

const GRIDRULE: &str = env!("CARGO_BIN_EXE_gridrule");

struct Outcome {
    code: Option<i32>,
    out: String,
    err: String,
}

/// Runs the command with the words of `line`, and then `more`.
fn gridrule(folder: &Path, line: &str, more: &[&str]) -> Outcome {
    let mut command = Command::new(GRIDRULE);
    command
        .args(line.split_whitespace())
        .args(more)
        .current_dir(folder)
        .env("NO_COLOR", "1")
        .env_remove("CLICOLOR_FORCE");
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome {
        code: output.status.code(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

fn rules(text: &str) -> Rules {
    Rules::parse("test.rules", text).unwrap_or_else(|error| panic!("{error}, in\n{text}"))
}

/// `settings` are such as `rows=2 cols=3..4`.
fn generator<'a>(rules: &'a Rules, settings: &str) -> Generator<'a> {
    let settings = settings
        .split_whitespace()
        .map(|setting| setting.split_once('=').unwrap());
    settings.fold(
        Generator::new(rules, &Options::new()),
        |generator, (name, range)| generator.set(name, range).unwrap(),
    )
}
