//! `generate`, `stress`, and the judging that `stress` shares with `test`.

mod bugs;
mod compare;
mod data;
mod generate;
mod hard;
mod judge;
mod limits;
#[cfg(unix)]
mod program;
mod promises;
mod protocol;
mod shrink;
mod steps;
mod validate;
mod verdicts;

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

/// A maze of the usual kind, but for its input and its output.
const MAZE: &str = r##"
    tile floor "."
    tile wall "#" solid
    tile home "S"
    tile exit "E"
    move step orthogonal
    start on home
    goal on exit
"##;

/// A temporary folder that holds these files.
fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

impl Outcome {
    /// Asserts the exit code, and that each part is said on one stream or the other.
    #[track_caller]
    fn assert(&self, code: i32, parts: &[&str]) {
        let said = format!("{}{}", self.out, self.err);
        assert_eq!(self.code, Some(code), "{said}");
        for part in parts {
            assert!(said.contains(part), "no {part:?} in\n{said}");
        }
    }
}
