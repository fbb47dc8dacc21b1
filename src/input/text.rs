use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::OnceLock;

use memmap2::Mmap;

use crate::error::{Error, Fault};
use crate::limits;
use crate::syntax::without_end_mark;

/// Below this, reading a file costs less than mapping it.
const WORTH_MAPPING: u64 = 1 << 20;

/// The text of a puzzle's input, with a name for messages.
#[derive(Debug)]
pub struct Input {
    name: String,
    bytes: Bytes,
    /// The text, where it is not just the bytes.
    converted: OnceLock<String>,
}

#[derive(Debug)]
enum Bytes {
    Owned(Vec<u8>),
    Mapped(Mmap),
}

impl Input {
    /// Takes UTF-8, or UTF-16 with a byte-order mark.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.into(),
            bytes: Bytes::Owned(bytes.into()),
            converted: OnceLock::new(),
        }
    }

    /// Reads to the end, as of standard input.
    pub fn read(name: impl Into<String>, reader: impl Read) -> Result<Self, Error> {
        let (name, mut bytes) = (name.into(), Vec::new());
        reader
            .take(limits::INPUT_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| unreadable(&name, &error))?;
        within_limit(&name, bytes.len() as u64)?;
        Ok(Self::new(name, bytes))
    }

    /// Opens a file. A large one is mapped into memory, and must not be changed while it is in use.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().display().to_string();
        let file = File::open(path).map_err(|error| unreadable(&name, &error))?;
        let length = file
            .metadata()
            .map_err(|error| unreadable(&name, &error))?
            .len();
        within_limit(&name, length)?;
        if length < WORTH_MAPPING {
            return Self::read(name, file);
        }
        // SAFETY: the mapping is only read, and stays valid unless another process changes the file
        // meanwhile, which the documentation above rules out.
        match unsafe { memmap2::MmapOptions::new().populate().map(&file) } {
            Ok(map) => Ok(Self {
                name,
                bytes: Bytes::Mapped(map),
                converted: OnceLock::new(),
            }),
            Err(_) => Self::read(name, file),
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn decode(&self) -> &str {
        let bytes: &[u8] = match &self.bytes {
            Bytes::Owned(bytes) => bytes,
            Bytes::Mapped(map) => map,
        };
        without_end_mark(match encoding_rs::UTF_8.decode(bytes).0 {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => self.converted.get_or_init(|| text),
        })
    }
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
