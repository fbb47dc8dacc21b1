//! Finds the tests in a folder of contest data.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::failure::{FAULT, Failure};
use super::files::unreadable;

/// Where a Kattis package keeps the tests of its validators, in the two versions of its format.
const VALIDATOR_FOLDERS: [(&str, Purpose); 6] = [
    ("invalid_input", Purpose::InvalidInput),
    ("invalid_inputs", Purpose::InvalidInput),
    ("invalid_output", Purpose::InvalidOutput),
    ("invalid_outputs", Purpose::InvalidOutput),
    ("valid_output", Purpose::ValidOutput),
    ("valid_outputs", Purpose::ValidOutput),
];

#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Purpose {
    /// The input is to be solved.
    Solving,
    InvalidInput,
    /// The `.out` file beside the input is to be refused, or accepted.
    InvalidOutput,
    ValidOutput,
}

#[derive(Eq, Ord, PartialEq, PartialOrd)]
pub struct DataFile {
    pub input: PathBuf,
    pub answers: Option<PathBuf>,
    pub purpose: Purpose,
}

impl DataFile {
    /// The output that is to be judged, as opposed to the answers.
    pub fn output(&self) -> Option<PathBuf> {
        beside(&self.input, &["out", "OUT"])
    }
}

/// The tests in `folder` and below, in order of their names. Links are followed, to each folder once.
pub fn find(folder: &Path) -> Result<Vec<DataFile>, Failure> {
    let mut tests = Vec::new();
    let mut seen = HashSet::new();
    let mut pending = vec![(folder.to_path_buf(), Purpose::Solving)];
    while let Some((folder, inherited)) = pending.pop() {
        let named = VALIDATOR_FOLDERS
            .iter()
            .find(|(name, _)| folder.ends_with(name));
        let purpose = named.map_or(inherited, |&(_, purpose)| purpose);
        let real = fs::canonicalize(&folder).map_err(|error| unreadable(&folder, &error))?;
        if !seen.insert((real, purpose)) {
            continue;
        }
        let mut paths = entries(&folder).map_err(|error| unreadable(&folder, &error))?;
        paths.sort();
        let (folders, files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.is_dir());
        pending.extend(folders.into_iter().rev().map(|below| (below, purpose)));
        // Beside `NAME.in`, a file that is named by a bare number is something else.
        let takes_numbers = !files.iter().any(|path| has_input_extension(path));
        for input in files {
            let answers = answers_to(&input, purpose);
            if has_input_extension(&input)
                || answers.is_some()
                || takes_numbers && is_number(&input)
            {
                tests.push(DataFile {
                    input,
                    answers,
                    purpose,
                });
            } else if input.extension().is_none() && !input.exists() {
                let message = format!(
                    "`{}` is a link that leads nowhere, so it is left out",
                    input.display()
                );
                Failure::new(FAULT, message, None).report();
            }
        }
    }
    if tests.is_empty() {
        let message = format!("there is no `*.in` file in `{}`", folder.display());
        let help =
            "contest data is NAME.in with NAME.ans or NAME.out beside it, or NAME with NAME.a";
        return Err(Failure::new(FAULT, message, Some(help)));
    }
    tests.sort();
    Ok(tests)
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect()
}

fn has_input_extension(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("in"))
}

fn is_number(path: &Path) -> bool {
    let name = path.file_name().map_or(&[][..], OsStr::as_encoded_bytes);
    name.iter().all(u8::is_ascii_digit)
}

fn beside(input: &Path, extensions: &[&str]) -> Option<PathBuf> {
    let mut paths = extensions
        .iter()
        .map(|extension| input.with_extension(extension));
    paths.find(|path| has_input_extension(input) && path.is_file())
}

fn answers_to(input: &Path, purpose: Purpose) -> Option<PathBuf> {
    let extensions: &[&str] = match purpose {
        Purpose::InvalidOutput | Purpose::ValidOutput => &["ans", "ANS"],
        Purpose::Solving | Purpose::InvalidInput => &["ans", "out", "ANS", "OUT"],
    };
    // Polygon adds to the whole name: `01` and `01.a`.
    let mut polygon = input.as_os_str().to_owned();
    polygon.push(".a");
    beside(input, extensions).or(Some(PathBuf::from(polygon)).filter(|path| path.is_file()))
}
