//! Diagnostics, with their places as an editor counts them.

use std::ops::Range;

use miette::{Diagnostic as _, Severity};
use serde::Serialize;

use super::subject::{INPUT, RULES, RequestSubject};
use crate::{Diagnostic, Error, ErrorKind};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EditorDiagnostic {
    severity: &'static str,
    message: String,
    label: Option<String>,
    help: Option<String>,
    file: Option<String>,
    /// In UTF-16 code units. A bundled file that the rules extend has none, since no editor shows it.
    range: Option<[usize; 2]>,
    /// A range of the same file, and a text to write in its place.
    fix: Option<([usize; 2], String)>,
    /// Whether the time or the memory that the page allows ran out.
    is_limit: bool,
}

impl EditorDiagnostic {
    fn new(subject: &RequestSubject, diagnostic: &Diagnostic) -> Self {
        let label = diagnostic.labels().and_then(|mut labels| labels.next());
        let place = |bytes| range(subject, diagnostic.file()?, bytes);
        Self {
            severity: match diagnostic.severity() {
                Some(Severity::Advice) => "info",
                Some(Severity::Warning) => "warning",
                Some(Severity::Error) | None => "error",
            },
            message: diagnostic.without_flag(),
            label: label.and_then(|label| label.label().map(Into::into)),
            help: diagnostic.help().map(|help| help.to_string()),
            file: diagnostic.file().map(Into::into),
            range: diagnostic.range().and_then(place),
            fix: diagnostic
                .fix()
                .and_then(|(bytes, text)| Some((place(bytes)?, text.into()))),
            is_limit: false,
        }
    }
}

pub fn list(subject: &RequestSubject, diagnostics: &[Diagnostic]) -> Vec<EditorDiagnostic> {
    diagnostics
        .iter()
        .map(|diagnostic| EditorDiagnostic::new(subject, diagnostic))
        .collect()
}

/// Running out of time or memory is said in one line. The command's hints on it are for experts.
pub fn of_error(subject: &RequestSubject, error: &Error) -> Vec<EditorDiagnostic> {
    let first = &error.diagnostics()[0];
    let is_exhausted = ["time limit", "memory limit"]
        .iter()
        .any(|limit| first.to_string().contains(limit));
    if error.kind() != ErrorKind::Limit || !is_exhausted {
        return list(subject, error.diagnostics());
    }
    vec![EditorDiagnostic {
        help: None,
        is_limit: true,
        ..EditorDiagnostic::new(subject, first)
    }]
}

/// Some bytes of a file in UTF-16 code units, if an editor shows that file.
pub fn range(subject: &RequestSubject, file: &str, bytes: Range<usize>) -> Option<[usize; 2]> {
    const BYTE_ORDER_MARK: &str = "\u{feff}";
    let (text, dropped) = match file {
        RULES => (&subject.rules, 0),
        INPUT if subject.input.starts_with(BYTE_ORDER_MARK) => {
            (&subject.input, BYTE_ORDER_MARK.len())
        }
        INPUT => (&subject.input, 0),
        _ => return None,
    };
    Some([bytes.start, bytes.end].map(|at| units_before(text, dropped + at)))
}

pub fn units_before(text: &str, byte: usize) -> usize {
    let before = text.char_indices().take_while(|&(at, _)| at < byte);
    before.map(|(_, symbol)| symbol.len_utf16()).sum()
}
