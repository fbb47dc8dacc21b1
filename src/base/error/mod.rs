//! Errors. Stages return a plain [`Fault`]; whoever holds the text turns it into a [`Diagnostic`].

mod excerpt;
mod fault;
mod printable;
mod wording;

use std::fmt;
use std::ops::Range;

use miette::{LabeledSpan, Severity, SourceCode};

pub(crate) use excerpt::Excerpt;
pub(crate) use fault::{Fault, Obstacle, Place, Span};
pub use printable::printable;
pub(crate) use wording::{abridged, counted, listed, nearest, quoted};

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The rules or the input are at fault, or could not be read.
    Invalid,
    /// A stated limit was reached, or the memory or time allowed. The answer is unknown.
    Limit,
    /// The engine that [`Options::engine`](crate::Options::engine) forces cannot run the case.
    EngineRefused,
}

/// Everything that went wrong in one call. It is a [`miette::Diagnostic`], whose related
/// diagnostics are those after the first.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", diagnostics[0])]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Each message; there is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn new(fault: Fault, excerpt: Option<Excerpt>) -> Self {
        Self {
            kind: fault.kind,
            diagnostics: vec![Diagnostic::new(fault, excerpt, Severity::Error)],
        }
    }

    pub(crate) fn and(mut self, other: Self) -> Self {
        if other.kind == ErrorKind::Limit {
            self.kind = other.kind;
        }
        self.diagnostics.extend(other.diagnostics);
        self
    }

    pub(crate) fn with_note(mut self, note: Fault, excerpt: Option<Excerpt>) -> Self {
        self.diagnostics
            .push(Diagnostic::new(note, excerpt, Severity::Advice));
        self
    }
}

/// One message about one place in a file. Its text is safe to print on a terminal.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    message: String,
    label: Option<String>,
    help: Option<String>,
    fix: Option<(Range<usize>, String)>,
    severity: Severity,
    excerpt: Option<Excerpt>,
    #[cfg(feature = "playground")]
    flag: String,
}

impl Diagnostic {
    pub(crate) fn new(fault: Fault, excerpt: Option<Excerpt>, severity: Severity) -> Self {
        Self {
            message: abridged(&fault.message),
            label: fault.label.as_deref().map(abridged),
            help: fault.help.as_deref().map(abridged),
            fix: fault.fix.clone().map(|(span, text)| (span.range(), text)),
            severity,
            excerpt,
            #[cfg(feature = "playground")]
            flag: fault.flag_text().into(),
        }
    }

    /// The rule file or the input that it points into, named as in its message.
    pub fn file(&self) -> Option<&str> {
        self.excerpt.as_ref().map(Excerpt::name)
    }

    /// The bytes that it points at in that [`file`](Self::file). The range may be empty where something is missing.
    /// It counts the decoded text, in UTF-8, so not the byte-order mark of a file or an input.
    ///
    /// ```
    /// let text = "tile floor \".\"\nmove step orthogonal\nstart on flor";
    /// let error = gridrule::Rules::parse("typo", text).unwrap_err();
    /// let diagnostic = &error.diagnostics()[0];
    /// assert_eq!(diagnostic.file(), Some("typo"));
    /// assert_eq!(&text[diagnostic.range().unwrap()], "flor");
    /// ```
    pub fn range(&self) -> Option<Range<usize>> {
        self.excerpt.as_ref().map(Excerpt::range)
    }

    /// Some bytes of that [`file`](Self::file), and a text to write in their place, if one probably mends the fault.
    pub fn fix(&self) -> Option<(Range<usize>, &str)> {
        self.fix
            .as_ref()
            .map(|(range, text)| (range.clone(), text.as_str()))
    }

    /// The message for a reader who has no command line.
    #[cfg(feature = "playground")]
    pub(crate) fn without_flag(&self) -> String {
        self.message.replacen(&self.flag, "", 1)
    }
}

impl miette::Diagnostic for Diagnostic {
    fn severity(&self) -> Option<Severity> {
        Some(self.severity)
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        self.help.as_ref().map(|help| Box::new(help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.excerpt.as_ref().map(|excerpt| excerpt as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let span = self.excerpt.as_ref()?.marked();
        Some(Box::new(
            [LabeledSpan::new_with_span(self.label.clone(), span)].into_iter(),
        ))
    }
}

impl miette::Diagnostic for Error {
    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        self.diagnostics[0].help()
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.diagnostics[0].source_code()
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        self.diagnostics[0].labels()
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn miette::Diagnostic> + '_>> {
        Some(Box::new(
            self.diagnostics[1..]
                .iter()
                .map(|diagnostic| diagnostic as _),
        ))
    }
}
