//! What the command says on standard error, and how it exits.

use std::io::{self, Write};

use gridrule::{Error, ErrorKind, printable};
use miette::{Diagnostic, GraphicalReportHandler, GraphicalTheme};

pub const FAULT: u8 = 1;
pub const USAGE: u8 = 2;
pub const LIMIT: u8 = 3;

pub enum Failure {
    Library(Error),
    /// Standard output could not be written.
    Output(io::Error),
    Message {
        message: Message,
        code: u8,
    },
    /// An exit code, for a failure that has been reported already.
    Exit(u8),
}

#[derive(Debug, Diagnostic, thiserror::Error)]
#[error("{text}")]
pub struct Message {
    text: String,
    #[help]
    help: Option<String>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl Failure {
    pub fn new(code: u8, text: impl AsRef<str>, help: Option<&str>) -> Self {
        Self::Message {
            message: Message {
                text: printable(text.as_ref()),
                help: help.map(printable),
            },
            code,
        }
    }

    /// Its message alone, for a judging system to show.
    pub fn plain(&self) -> String {
        printable_lines(&match self {
            Self::Library(error) => error.to_string(),
            Self::Output(error) => error.to_string(),
            Self::Message { message, .. } => message.text.clone(),
            Self::Exit(code) => format!("exit code {code}"),
        })
    }

    /// Prints the failure on standard error, and returns the exit code.
    pub fn report(self) -> u8 {
        match self {
            Self::Library(error) => {
                error
                    .diagnostics()
                    .iter()
                    .for_each(|diagnostic| show(diagnostic));
                if error.kind() == ErrorKind::Limit {
                    LIMIT
                } else {
                    FAULT
                }
            }
            // A reader that closes the pipe, as `head` does, is no fault.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => 0,
            Self::Output(error) => Self::new(
                FAULT,
                format!("cannot write to standard output: {error}"),
                None,
            )
            .report(),
            Self::Message { message, code } => {
                show(&message);
                code
            }
            Self::Exit(code) => code,
        }
    }
}

/// Replaces the control characters that a terminal would obey, except line breaks and tabs.
pub fn printable_lines(text: &str) -> String {
    let line = |line: &str| {
        line.split('\t')
            .map(printable)
            .collect::<Vec<_>>()
            .join("\t")
    };
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

pub fn show(diagnostic: &dyn Diagnostic) {
    let is_plain = anstream::AutoStream::choice(&io::stderr()) == anstream::ColorChoice::Never;
    let theme = if is_plain {
        GraphicalTheme::unicode_nocolor()
    } else {
        GraphicalTheme::unicode()
    };
    let mut text = String::new();
    let _ = GraphicalReportHandler::new_themed(theme)
        .with_wrap_lines(false)
        .render_report(&mut text, diagnostic);
    note(&text);
}

/// Writes a line on standard error. If that fails, there is nowhere left to say so.
pub fn note(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}
