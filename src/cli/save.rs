//! Writes the files that arguments name, so that a failed write leaves the old file whole.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::Path;
#[cfg(unix)]
use std::{fs::Metadata, os::unix::fs::MetadataExt};

use same_file::is_same_file;
use tempfile::NamedTempFile;

use super::failure::{FAULT, Failure, printable_lines};

/// Creates or replaces a file, atomically if it is a plain one. A stream that is open already, such as
/// standard output, is appended to.
pub fn replace(path: &Path, text: &str) -> Result<(), Failure> {
    try_replace(path, text).map_err(|error| unwritable(path, &error))
}

fn try_replace(path: &Path, text: &str) -> io::Result<()> {
    let Ok(old) = fs::metadata(path) else {
        if path.is_symlink() {
            return fs::write(path, text);
        }
        draft(path, text)?.persist(path)?;
        return Ok(());
    };
    #[cfg(unix)]
    if let Some(stream) = open_stream(&old)? {
        return write_stream(stream, text);
    }
    let in_place = !old.is_file();
    #[cfg(unix)]
    let in_place = in_place || old.nlink() > 1;
    // Renaming would replace a device by a plain file, or leave other hard links with the old text.
    if in_place {
        return write_stream(File::create(path)?, text);
    }
    rename_over(path, &old, text)
}

/// Replaces a plain file atomically, even if that parts it from other hard links.
pub fn replace_whole(path: &Path, text: &str) -> Result<(), Failure> {
    let replace = |old: fs::Metadata| match old.is_file() {
        true => rename_over(path, &old, text),
        false => Err(io::Error::other("it is not a plain file")),
    };
    fs::metadata(path)
        .and_then(replace)
        .map_err(|error| unwritable(path, &error))
}

fn rename_over(path: &Path, old: &fs::Metadata, text: &str) -> io::Result<()> {
    if old.permissions().readonly() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let target = fs::canonicalize(path)?;
    let draft = draft(&target, text)?;
    draft.as_file().set_permissions(old.permissions())?;
    draft.persist(target)?;
    Ok(())
}

fn write_stream(mut stream: File, text: &str) -> io::Result<()> {
    if stream.is_terminal() {
        stream.write_all(printable_lines(text).as_bytes())
    } else {
        stream.write_all(text.as_bytes())
    }
}

/// Creates a file atomically, and fails if the name is taken.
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
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    draft.as_file_mut().write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    let message = format!("cannot write `{}`: {error}", path.display());
    Failure::new(FAULT, message, None)
}

/// Whether writing to `target` would change the plain file `source`, under whatever name.
pub fn would_overwrite(target: &Path, source: &Path) -> bool {
    // The comparison opens both, which could block on a pipe.
    target.is_file() && source.is_file() && is_same_file(target, source).unwrap_or(false)
}

/// A handle that appends to `file`, if this process was started with it open for writing.
#[cfg(unix)]
fn open_stream(file: &Metadata) -> io::Result<Option<File>> {
    use std::os::fd::AsFd;

    // `same_file` would have to open it, and it may be a pipe or a socket.
    let is_target = |other: Metadata| (other.dev(), other.ino()) == (file.dev(), file.ino());
    for standard in [io::stdout().as_fd(), io::stderr().as_fd()] {
        // A copy shares the stream's position, so that later lines do not overwrite these.
        let stream = File::from(standard.try_clone_to_owned()?);
        if is_target(stream.metadata()?) {
            io::stdout().flush()?;
            return Ok(Some(stream));
        }
    }
    for entry in fs::read_dir("/dev/fd").into_iter().flatten().flatten() {
        // The entry's permissions show the mode in which the descriptor was opened.
        let is_writable = (entry.metadata()).is_ok_and(|link| !link.permissions().readonly());
        if is_writable && fs::metadata(entry.path()).is_ok_and(is_target) {
            return File::options().append(true).open(entry.path()).map(Some);
        }
    }
    Ok(None)
}
