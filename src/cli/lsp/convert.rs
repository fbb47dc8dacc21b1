//! The protocol's spellings of paths, places and problems.

use std::ops::Range;
use std::path::{Path, PathBuf};

use gridrule::editor::Problem;
use miette::Severity;
use serde_json::{Value, json};
use url::Url;

/// A text that is no file, such as an untitled one, goes by its URI.
pub fn path(uri: &str) -> PathBuf {
    let url = Url::parse(uri).ok().filter(|url| url.scheme() == "file");
    url.and_then(|url| url.to_file_path().ok())
        .unwrap_or_else(|| uri.into())
}

pub fn uri(path: &Path) -> Option<String> {
    Url::from_file_path(path).ok().map(String::from)
}

/// Converts between bytes, and lines with UTF-16 code units. A line ends in LF, CRLF or CR.
pub struct Lines<'t> {
    text: &'t str,
    starts: Vec<usize>,
}

impl<'t> Lines<'t> {
    pub fn new(text: &'t str) -> Self {
        let ends = text
            .match_indices(['\n', '\r'])
            .filter(|&(at, _)| !text[at..].starts_with("\r\n"));
        Self {
            text,
            starts: [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect(),
        }
    }

    /// A place past the end of its line is that end.
    pub fn offset(&self, position: &Value) -> usize {
        let [line, mut units] =
            ["line", "character"].map(|key| position[key].as_u64().unwrap_or(0) as usize);
        let start = self.starts.get(line).copied().unwrap_or(self.text.len());
        let is_past = |symbol: char| {
            let left = units
                .checked_sub(symbol.len_utf16())
                .filter(|_| !"\r\n".contains(symbol));
            left.map(|left| units = left).is_none()
        };
        self.text[start..]
            .find(is_past)
            .map_or(self.text.len(), |at| start + at)
    }

    fn position(&self, offset: usize) -> Value {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let before = self.text.get(self.starts[line]..offset).unwrap_or_default();
        json!({ "line": line, "character": before.encode_utf16().count() })
    }

    pub fn range(&self, range: &Range<usize>) -> Value {
        json!({ "start": self.position(range.start), "end": self.position(range.end) })
    }

    pub fn edit(&self, range: &Range<usize>, text: &str) -> Value {
        json!({ "range": self.range(range), "newText": text })
    }

    pub fn diagnostic(&self, problem: &Problem) -> Value {
        let severity = match problem.severity {
            Severity::Error => 1,
            Severity::Warning => 2,
            Severity::Advice => 3,
        };
        let help = problem.help.as_ref().map(|help| format!("\nhelp: {help}"));
        let message = problem.message.clone() + &help.unwrap_or_default();
        json!({ "range": self.range(&problem.range), "severity": severity, "source": "gridrule", "message": message })
    }
}
