//! The files of an input, and the one text that they make.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use crate::base::error::{Error, Excerpt, Fault};
use crate::base::limits;
use crate::base::pages::Pages;
use crate::lang::syntax::{inside_fence, without_end_mark};

/// The first two buffer sizes for an input of unknown length. Unused pages cost nothing.
const FIRST_ROOM: usize = 64 << 10;
const SECOND_ROOM: usize = 32 << 20;
/// A binary file has zero bytes within its first so many characters.
const FILE_HEAD: usize = 4096;

/// The text of a puzzle's input, with a name for messages.
#[derive(Debug)]
pub struct Input {
    /// At least one.
    files: Vec<File>,
    /// The text of several files, for each choice of `Fences`.
    joined: [OnceLock<String>; 4],
}

#[derive(Debug)]
struct File {
    name: String,
    bytes: Pages<u8>,
    /// The text, where it is not just the bytes.
    converted: OnceLock<String>,
}

/// Which code fences are ignored. The others are made of marks to which the rules give a meaning.
#[derive(Clone, Copy)]
pub struct Fences {
    pub backticks: bool,
    pub tildes: bool,
}

impl File {
    /// The whole text, and the part of it that is read.
    fn decode(&self, fences: Fences) -> (&str, Range<usize>) {
        let text = without_end_mark(match self.converted.get() {
            Some(text) => text,
            None => match encoding_rs::UTF_8.decode(&self.bytes).0 {
                Cow::Borrowed(text) => text,
                Cow::Owned(text) => self.converted.get_or_init(|| text),
            },
        });
        for (is_ignored, mark) in [(fences.backticks, '`'), (fences.tildes, '~')] {
            if is_ignored && let Some(inside) = inside_fence(text, mark) {
                return (text, inside);
            }
        }
        (text, 0..text.len())
    }
}

/// What must follow a file's text for the next file to begin a line.
fn missing_line_break(text: &str) -> &'static str {
    if text.is_empty() || text.ends_with(['\n', '\r']) {
        ""
    } else {
        "\n"
    }
}

impl Input {
    /// Takes UTF-8, or UTF-16 with a byte-order mark.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self::of_file(name.into(), bytes.into().into())
    }

    /// Reads to the end, as of standard input.
    pub fn read(name: impl Into<String>, reader: impl Read) -> Result<Self, Error> {
        Self::read_expecting(name.into(), reader, 0)
    }

    /// Reads a file. What happens to the file afterwards does not change the input.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().display().to_string();
        let file = std::fs::File::open(path).map_err(|error| unreadable(&name, &error))?;
        let length = file
            .metadata()
            .map_err(|error| unreadable(&name, &error))?
            .len();
        within_limit(&name, length)?;
        Self::read_expecting(name, file, length as usize)
    }

    /// This input and then `next`, which begins on a new line. A message names the one that it is about.
    pub fn followed_by(self, next: Self) -> Result<Self, Error> {
        let mut files = self.files;
        files.extend(next.files);
        let length: usize = files.iter().map(|file| file.bytes.len()).sum();
        if length > limits::INPUT_BYTES {
            let last = &files[files.len() - 1].name;
            return Err(too_long(&format!("with `{last}`, the text")));
        }
        Ok(Self {
            files,
            joined: Default::default(),
        })
    }

    fn read_expecting(name: String, reader: impl Read, expected: usize) -> Result<Self, Error> {
        let bytes = read_all(reader, expected).map_err(|error| unreadable(&name, &error))?;
        within_limit(&name, bytes.len() as u64)?;
        Ok(Self::of_file(name, bytes))
    }

    fn of_file(name: String, bytes: Pages<u8>) -> Self {
        let file = File {
            name,
            bytes,
            converted: OnceLock::new(),
        };
        Self {
            files: vec![file],
            joined: Default::default(),
        }
    }

    /// Whether `text` is its bytes, with nothing converted or left out.
    pub(super) fn is_just(&self, text: &str) -> bool {
        self.files
            .iter()
            .flat_map(|file| file.bytes.iter())
            .eq(text.as_bytes())
    }

    pub(super) fn text(&self, fences: Fences) -> &str {
        if let [only] = &self.files[..] {
            let (text, read) = only.decode(fences);
            return &text[read];
        }
        let choice = 2 * usize::from(fences.backticks) + usize::from(fences.tildes);
        self.joined[choice].get_or_init(|| {
            let mut joined = String::new();
            for file in &self.files {
                let (text, read) = file.decode(fences);
                joined.push_str(&text[read.clone()]);
                joined.push_str(missing_line_break(&text[read]));
            }
            joined
        })
    }

    /// Where each file but the first begins in `text`.
    pub(super) fn file_starts(&self, fences: Fences) -> Vec<usize> {
        let mut end = 0;
        let earlier = self.files[..self.files.len() - 1].iter();
        earlier
            .map(|file| {
                let (text, read) = file.decode(fences);
                end += read.len() + missing_line_break(&text[read]).len();
                end
            })
            .collect()
    }

    /// The name and the whole text of the file in which a range of `text` begins, and its part in that file.
    pub(super) fn file_at(
        &self,
        fences: Fences,
        range: Range<usize>,
    ) -> (&str, &str, Range<usize>) {
        let mut at = range.start;
        let mut files = self.files.iter().peekable();
        loop {
            let file = files.next().expect("the last file takes any offset");
            let (text, read) = file.decode(fences);
            let length = read.len() + missing_line_break(&text[read.clone()]).len();
            if at < length || files.peek().is_none() {
                let start = read.end.min(read.start + at);
                return (&file.name, text, start..read.end.min(start + range.len()));
            }
            at -= length;
        }
    }

    pub(super) fn excerpt(&self, fences: Fences, range: Range<usize>) -> Excerpt {
        let (name, text, range) = self.file_at(fences, range);
        Excerpt::new(name, text, range)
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

/// The error for a file that is no text at all. UTF-16 has zero bytes too, but no two in a row.
pub fn binary_file(text: &str) -> Option<Fault> {
    let head: String = text.chars().take(FILE_HEAD).collect();
    let is_undecoded = head.matches(char::REPLACEMENT_CHARACTER).count() > 2;
    let has_controls = head.contains(|symbol| matches!(symbol, '\0'..='\u{8}'));
    let is_netpbm = matches!(
        head.as_bytes(),
        [b'P', b'4'..=b'6', b'\n' | b'\r' | b' ', ..]
    );
    let is_binary = head.contains("\0\0")
        || is_undecoded && has_controls
        || is_netpbm && (has_controls || !head.is_ascii())
        || head.starts_with("%PDF-");
    is_binary.then(|| {
        Fault::in_input(0..0, "this is an image or another binary file, not text")
            .label("not text")
            .help("write the grid out as text, one row a line; a spreadsheet can save it as CSV")
    })
}

fn unreadable(name: &str, error: &io::Error) -> Error {
    Error::new(Fault::plain(format!("cannot read `{name}`: {error}")), None)
}

fn within_limit(name: &str, length: u64) -> Result<(), Error> {
    if length > limits::INPUT_BYTES as u64 {
        return Err(too_long(&format!("`{name}`")));
    }
    Ok(())
}

fn too_long(what: &str) -> Error {
    let limit = limits::INPUT_BYTES >> 30;
    let message = format!("{what} is larger than the limit of {limit} GiB for an input");
    let fault = Fault::plain(message).help("split its cases among several runs");
    Error::new(fault.limit(), None)
}
