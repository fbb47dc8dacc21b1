//! Finds the tests in a folder of contest data.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::failure::{FAULT, Failure};
use super::files::unreadable;

/// Where a Kattis package keeps inputs that its validator must refuse, in the two versions of its format.
const INVALID_FOLDERS: [&str; 2] = ["invalid_input", "invalid_inputs"];

#[derive(Eq, Ord, PartialEq, PartialOrd)]
pub struct DataFile {
    pub input: PathBuf,
    pub answers: Option<PathBuf>,
    pub must_be_refused: bool,
}

/// The tests in `folder` and below, in order of their names. Links are followed, to each folder once.
pub fn find(folder: &Path) -> Result<Vec<DataFile>, Failure> {
    let mut tests = Vec::new();
    let mut seen = HashSet::new();
    let mut pending = vec![(folder.to_path_buf(), false)];
    while let Some((folder, is_in_invalid)) = pending.pop() {
        let must_be_refused =
            is_in_invalid || INVALID_FOLDERS.iter().any(|name| folder.ends_with(name));
        let real = fs::canonicalize(&folder).map_err(|error| unreadable(&folder, &error))?;
        if !seen.insert((real, must_be_refused)) {
            continue;
        }
        let mut paths = entries(&folder).map_err(|error| unreadable(&folder, &error))?;
        paths.sort();
        let (folders, files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.is_dir());
        pending.extend(
            folders
                .into_iter()
                .rev()
                .map(|below| (below, must_be_refused)),
        );
        // Beside `NAME.in`, a file that is named by a bare number is something else.
        let takes_numbers = !files.iter().any(|path| has_input_extension(path));
        for input in files {
            let answers = answers_to(&input);
            if has_input_extension(&input)
                || answers.is_some()
                || takes_numbers && is_number(&input)
            {
                tests.push(DataFile {
                    input,
                    answers,
                    must_be_refused,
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

fn answers_to(input: &Path) -> Option<PathBuf> {
    let mut candidates = Vec::new();
    if has_input_extension(input) {
        candidates
            .extend(["ans", "out", "ANS", "OUT"].map(|extension| input.with_extension(extension)));
    }
    // Polygon adds to the whole name: `01` and `01.a`.
    let mut polygon = input.as_os_str().to_owned();
    polygon.push(".a");
    candidates.push(polygon.into());
    candidates.into_iter().find(|path| path.is_file())
}
