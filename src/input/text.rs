use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::OnceLock;

use crate::error::{Error, Fault};
use crate::limits;
use crate::pages::Pages;
use crate::syntax::without_end_mark;

/// The room for an input of unknown length. Most are small, and room that is not used costs nothing.
const FIRST_ROOM: usize = 64 << 10;
const SECOND_ROOM: usize = 32 << 20;

/// The text of a puzzle's input, with a name for messages.
#[derive(Debug)]
pub struct Input {
    name: String,
    bytes: Pages<u8>,
    /// The text, where it is not just the bytes.
    converted: OnceLock<String>,
}

impl Input {
    /// Takes UTF-8, or UTF-16 with a byte-order mark.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.into(),
            bytes: bytes.into().into(),
            converted: OnceLock::new(),
        }
    }

    /// Reads to the end, as of standard input.
    pub fn read(name: impl Into<String>, reader: impl Read) -> Result<Self, Error> {
        Self::read_expecting(name.into(), reader, 0)
    }

    /// Reads a file. What happens to the file afterwards does not change the input.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().display().to_string();
        let file = File::open(path).map_err(|error| unreadable(&name, &error))?;
        let length = file
            .metadata()
            .map_err(|error| unreadable(&name, &error))?
            .len();
        within_limit(&name, length)?;
        Self::read_expecting(name, file, length as usize)
    }

    fn read_expecting(name: String, reader: impl Read, expected: usize) -> Result<Self, Error> {
        let bytes = read_all(reader, expected).map_err(|error| unreadable(&name, &error))?;
        within_limit(&name, bytes.len() as u64)?;
        Ok(Self {
            name,
            bytes,
            converted: OnceLock::new(),
        })
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn decode(&self) -> &str {
        without_end_mark(match encoding_rs::UTF_8.decode(&self.bytes).0 {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => self.converted.get_or_init(|| text),
        })
    }
}

/// Reads to the end, or to one byte past the limit for an input.
fn read_all(mut reader: impl Read, expected: usize) -> io::Result<Pages<u8>> {
    // With a byte to spare, the end is seen before the room runs out.
    let mut bytes = Pages::try_zeroed(FIRST_ROOM.max(expected + 1))?;
    let mut length = 0;
    while length <= limits::INPUT_BYTES {
        if length == bytes.len() {
            let room = (2 * length).clamp(SECOND_ROOM, limits::INPUT_BYTES + 1);
            let mut larger = Pages::try_zeroed(room)?;
            larger[..length].copy_from_slice(&bytes);
            bytes = larger;
        }
        match reader.read(&mut bytes[length..]) {
            Ok(0) => break,
            Ok(more) => length += more,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    bytes.resize(length);
    Ok(bytes)
}

fn unreadable(name: &str, error: &io::Error) -> Error {
    Error::new(Fault::plain(format!("cannot read `{name}`: {error}")), None)
}

fn within_limit(name: &str, length: u64) -> Result<(), Error> {
    if length <= limits::INPUT_BYTES as u64 {
        return Ok(());
    }
    let message = format!(
        "`{name}` is larger than the limit of {} GiB for an input",
        limits::INPUT_BYTES >> 30
    );
    Err(Error::new(
        Fault::plain(message)
            .help("split it into several files")
            .limit(),
        None,
    ))
}
