//! Finds the tests in a folder of contest data.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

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

/// Where it keeps the tests of solutions.
const TEST_FOLDERS: [&str; 2] = ["sample", "secret"];

/// Where other contests keep inputs and answers apart.
const INPUT_FOLDERS: [&str; 3] = ["in", "input", "inputs"];
const ANSWER_FOLDERS: [&str; 7] = [
    "out", "output", "outputs", "ans", "answer", "answers", "expected",
];

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub enum Purpose {
    /// The input is to be solved.
    Solving,
    /// `validate --strict` must refuse the input.
    InvalidInput,
    /// `judge` must refuse the `.out` file beside the input.
    InvalidOutput,
    /// `judge` must accept it.
    ValidOutput,
}

pub struct DataFile {
    pub input: PathBuf,
    pub answers: Option<PathBuf>,
    pub purpose: Purpose,
    /// Whether it is in a folder of a Kattis package, whose inputs must have the exact layout.
    pub is_packaged: bool,
}

impl DataFile {
    /// The output that is to be judged, as opposed to the answers.
    pub fn output(&self) -> Option<PathBuf> {
        beside(&self.input, &["out", "OUT"])
    }
}

/// The tests in `folder` and below, in order of their names. Links are followed, to each folder once.
pub fn find(folder: &Path) -> Result<Vec<DataFile>, Failure> {
    let files = files_in(folder)?;
    // In a folder with a `NAME.in`, a file that is named by a bare number is no test.
    let with_extension = files.iter().filter(|path| has_input_extension(path));
    let no_numbers: HashSet<_> = with_extension.map(|path| path.parent()).collect();
    let mut tests = Vec::new();
    for input in &files {
        let purpose = purpose_of(input.parent().unwrap_or(folder), folder);
        let answers = answers_to(input, purpose);
        let is_numbered = is_number(input) && !no_numbers.contains(&input.parent());
        if has_input_extension(input) || answers.is_some() || is_numbered {
            tests.push(DataFile {
                input: input.clone(),
                answers,
                purpose,
                is_packaged: purpose != Purpose::Solving
                    || names_between(input, folder)
                        .any(|name| TEST_FOLDERS.iter().any(|known| name == *known)),
            });
        } else if input.extension().is_none() && !input.exists() {
            let name = input.display();
            let message = format!("`{name}` is a link that leads nowhere, so it is left out");
            Failure::new(FAULT, message, None).report();
        }
    }
    let answers: HashSet<_> = tests
        .iter()
        .filter_map(|test| test.answers.clone())
        .collect();
    tests.retain(|test| !answers.contains(&test.input));
    if tests.is_empty() {
        let message = format!("there is no `*.in` file in `{}`", folder.display());
        let help =
            "contest data is NAME.in with NAME.ans or NAME.out beside it, or NAME with NAME.a";
        return Err(Failure::new(FAULT, message, Some(help)));
    }
    Ok(tests)
}

/// All but the folders, in order of their paths. Broken links are included.
fn files_in(root: &Path) -> Result<Vec<PathBuf>, Failure> {
    let mut seen = HashSet::new();
    let is_new = |entry: &DirEntry| {
        let path = entry.path();
        let real = || path.canonicalize().unwrap_or_else(|_| path.into());
        !entry.file_type().is_dir() || seen.insert((real(), purpose_of(path, root)))
    };
    // The trailing slash makes it an error if `root` is a file.
    let walk = WalkDir::new(root.join("")).follow_links(true);
    let mut files = Vec::new();
    for entry in walk.sort_by_file_name().into_iter().filter_entry(is_new) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => files.push(entry.into_path()),
            Err(error) => match (error.path().filter(|_| error.depth() > 0), error.io_error()) {
                // A link to a folder that is being read.
                (_, None) => {}
                (Some(link), _) if link.is_symlink() && !link.exists() => files.push(link.into()),
                (path, Some(cause)) => return Err(unreadable(path.unwrap_or(root), cause)),
            },
        }
    }
    Ok(files)
}

/// Those of `path` and of its folders, as far out as `root`.
fn names_between<'p>(path: &'p Path, root: &'p Path) -> impl Iterator<Item = &'p OsStr> {
    path.ancestors()
        .take_while(move |path| path.starts_with(root))
        .filter_map(Path::file_name)
}

/// The innermost validator folder between `root` and `folder` decides it.
fn purpose_of(folder: &Path, root: &Path) -> Purpose {
    names_between(folder, root)
        .find_map(|name| VALIDATOR_FOLDERS.iter().find(|(known, _)| name == *known))
        .map_or(Purpose::Solving, |&(_, purpose)| purpose)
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
    beside(input, extensions)
        .or(Some(PathBuf::from(polygon)).filter(|path| path.is_file()))
        .or_else(|| in_answer_folder(input))
}

/// Such as `out/1.out` for `in/1.in` or `1.in`, and `output/output01.txt` for `input/input01.txt`.
fn in_answer_folder(input: &Path) -> Option<PathBuf> {
    let (folder, name) = (input.parent()?, input.file_name()?.to_str()?);
    let is_apart = folder.file_name().is_some_and(|name| {
        INPUT_FOLDERS
            .iter()
            .any(|known| name.eq_ignore_ascii_case(known))
    });
    if name.starts_with('.') || !is_apart && !has_input_extension(input) {
        return None;
    }
    let names = [
        name.to_owned(),
        name.replacen("input", "output", 1),
        name.replacen("in", "out", 1),
    ];
    let folders = [Some(folder), folder.parent()]
        .into_iter()
        .flatten()
        .flat_map(|outer| ANSWER_FOLDERS.map(|name| outer.join(name)));
    folders
        .filter(|answers| answers.is_dir() && answers != folder)
        .flat_map(|answers| names.each_ref().map(|name| answers.join(name)))
        .flat_map(|path| {
            [
                path.with_extension("ans"),
                path.with_extension("out"),
                path.with_extension("txt"),
                path,
            ]
        })
        .find(|path| path.is_file())
}
