//! Writes the files that arguments name, without losing what must stay.

use std::fs::{self, File, Metadata};
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::failure::{FAULT, Failure, printable_lines};

/// Writes a file in place of any that is there: a plain one whole or not at all. A stream that is
/// open already, such as standard output, is added to instead.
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
    if let Some(stream) = platform::open_stream(&old)? {
        return write_stream(stream, text);
    }
    // Renaming would put a plain file in a device's place, or part a file from its other names.
    if !old.is_file() || platform::has_other_names(&old) {
        return write_stream(File::create(path)?, text);
    }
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
    target.is_file() && platform::are_same(target, source)
}

#[cfg(unix)]
mod platform {
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;

    use super::{File, Metadata, Path, Write, fs, io};

    const OWNER_WRITES: u32 = 0o200;

    fn identity(file: &Metadata) -> (u64, u64) {
        (file.dev(), file.ino())
    }

    fn is_named(file: &Metadata, path: &Path) -> bool {
        fs::metadata(path).is_ok_and(|named| identity(&named) == identity(file))
    }

    pub fn are_same(first: &Path, second: &Path) -> bool {
        fs::metadata(first).is_ok_and(|first| is_named(&first, second))
    }

    pub fn has_other_names(file: &Metadata) -> bool {
        file.nlink() > 1
    }

    /// A way to add to `file`, if this process was started with it open for writing.
    pub fn open_stream(file: &Metadata) -> io::Result<Option<File>> {
        for standard in [io::stdout().as_fd(), io::stderr().as_fd()] {
            // A copy shares the stream's position, so that later lines do not overwrite these.
            let stream = File::from(standard.try_clone_to_owned()?);
            if identity(&stream.metadata()?) == identity(file) {
                io::stdout().flush()?;
                return Ok(Some(stream));
            }
        }
        for entry in fs::read_dir("/dev/fd").into_iter().flatten().flatten() {
            let is_written = entry
                .metadata()
                .is_ok_and(|own| own.mode() & OWNER_WRITES != 0);
            if is_written && is_named(file, &entry.path()) {
                return File::options().append(true).open(entry.path()).map(Some);
            }
        }
        Ok(None)
    }
}

#[cfg(not(unix))]
mod platform {
    use super::{File, Metadata, Path, fs, io};

    pub fn are_same(first: &Path, second: &Path) -> bool {
        fs::canonicalize(first)
            .is_ok_and(|first| fs::canonicalize(second).is_ok_and(|second| first == second))
    }

    pub fn has_other_names(_: &Metadata) -> bool {
        false
    }

    pub fn open_stream(_: &Metadata) -> io::Result<Option<File>> {
        Ok(None)
    }
}
