//! The files that arguments name.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use gridrule::{Input, Rules};
use tempfile::NamedTempFile;

use super::failure::{self, FAULT, Failure};

/// Loads rules, and shows their warnings.
pub fn rules(path: &Path) -> Result<Rules, Failure> {
    let rules = Rules::load(path)?;
    rules
        .warnings()
        .iter()
        .for_each(|warning| failure::show(warning));
    Ok(rules)
}

/// Like `rules`, for a command whose next argument is an input.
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

/// Writes a file whole or not at all, in place of any that is there.
pub fn replace(path: &Path, text: &str) -> Result<(), Failure> {
    let write = || match fs::metadata(path) {
        Err(_) => draft(path, text)?
            .persist(path)
            .map(drop)
            .map_err(Into::into),
        // A device or a pipe must not be renamed over.
        Ok(old) if !old.is_file() => fs::write(path, text),
        Ok(old) if old.permissions().readonly() => Err(io::ErrorKind::PermissionDenied.into()),
        Ok(old) => {
            let target = fs::canonicalize(path)?;
            let draft = draft(&target, text)?;
            draft.as_file().set_permissions(old.permissions())?;
            draft.persist(target).map(drop).map_err(Into::into)
        }
    };
    write().map_err(|error| unwritable(path, &error))
}

/// Writes a file whole or not at all, unless there is one of that name.
pub fn create(path: &Path, text: &str) -> Result<(), Failure> {
    match draft(path, text).and_then(|draft| Ok(draft.persist_noclobber(path)?)) {
        Ok(_) => Ok(()),
        Err(_) if path.symlink_metadata().is_ok() => Err(Failure::new(
            FAULT,
            format!("`{}` already exists", path.display()),
            Some("choose another name"),
        )),
        Err(error) => Err(unwritable(path, &error)),
    }
}

/// A temporary file beside `path`, with the permissions that any new file would get.
fn draft(path: &Path, text: &str) -> io::Result<NamedTempFile> {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    draft.as_file_mut().write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    Failure::new(
        FAULT,
        format!("cannot write `{}`: {error}", path.display()),
        None,
    )
}

pub fn are_same(first: &Path, second: &Path) -> bool {
    fs::canonicalize(first).is_ok_and(|first| {
        first.is_file() && fs::canonicalize(second).is_ok_and(|second| first == second)
    })
}
