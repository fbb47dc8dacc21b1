//! Reads the files that arguments name.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use gridrule::{Input, Rules};

use super::failure::{self, FAULT, Failure, LIMIT};

/// In bytes. The library has the same limit for an input.
const LONGEST_TEXT: u64 = 1 << 30;

/// Loads rules, and shows their warnings.
pub fn rules(path: &Path) -> Result<Rules, Failure> {
    let rules = Rules::load(path)?;
    rules
        .warnings()
        .iter()
        .for_each(|warning| failure::show(warning));
    Ok(rules)
}

/// Like `rules`, but says so if the rules and the input seem to be swapped.
pub fn rules_before_input(path: &Path, input: Option<&Path>) -> Result<Rules, Failure> {
    let is_rule_file = |path: &Path| {
        path.extension()
            .is_some_and(|extension| extension == "rules")
    };
    // Loading from a pipe or a terminal could wait for ever.
    let loads = |path: &Path| (path.is_file() || !path.exists()) && Rules::load(path).is_ok();
    rules(path).map_err(|failure| match input {
        Some(input) if !is_rule_file(path) && (is_rule_file(input) || loads(input)) => {
            let help = format!(
                "the rules come first, then the input: `{} {}`",
                input.display(),
                path.display()
            );
            Failure::new(
                FAULT,
                "the two arguments seem to be in the wrong order",
                Some(&help),
            )
        }
        _ => failure,
    })
}

/// The files as one input. Without any, standard input.
pub fn inputs(paths: &[PathBuf]) -> Result<Input, Failure> {
    let mut all = input(paths.first().map(PathBuf::as_path))?;
    for path in paths.iter().skip(1) {
        all = all.followed_by(input(Some(path))?)?;
    }
    Ok(all)
}

/// The file, or standard input for none or `-`.
pub fn input(path: Option<&Path>) -> Result<Input, Failure> {
    if let Some(path) = path.filter(|&path| path != Path::new("-")) {
        return Ok(Input::open(path)?);
    }
    if io::stdin().is_terminal() {
        failure::note("Type or paste the input, then press Ctrl-D (on Windows, Ctrl-Z and Enter).");
    }
    Ok(Input::read("standard input", io::stdin().lock())?)
}

/// The bytes of a file, or of standard input for `-`.
pub fn bytes(path: &Path) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let mut read = |source: &mut dyn Read| source.take(LONGEST_TEXT + 1).read_to_end(&mut bytes);
    let length = if path == Path::new("-") {
        read(&mut io::stdin().lock())
    } else {
        File::open(path).and_then(|mut file| read(&mut file))
    };
    if length.map_err(|error| unreadable(path, &error))? as u64 > LONGEST_TEXT {
        let message = format!(
            "`{}` is larger than the limit of {} GiB",
            path.display(),
            LONGEST_TEXT >> 30
        );
        return Err(Failure::new(LIMIT, message, None));
    }
    Ok(bytes)
}

/// Like `bytes`, for an output or a contest's answers.
pub fn text(path: &Path) -> Result<String, Failure> {
    Ok(encoding_rs::UTF_8.decode(&bytes(path)?).0.into_owned())
}

pub fn unreadable(path: &Path, error: &io::Error) -> Failure {
    Failure::new(
        FAULT,
        format!("cannot read `{}`: {error}", path.display()),
        None,
    )
}
