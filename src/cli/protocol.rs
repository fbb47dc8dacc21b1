//! The exit codes and messages by which a checker or a validator answers a judging system.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use clap::ValueEnum;
use gridrule::ErrorKind;

use super::failure::{self, FAULT, Failure};

const KATTIS_ACCEPTED: u8 = 42;
const KATTIS_REJECTED: u8 = 43;
const TESTLIB_FAIL: u8 = 3;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Protocol {
    /// The Kattis problem package format, which DOMjudge uses too
    Kattis,
    /// Codeforces and Polygon
    Testlib,
}

// Polygon tells its programs which test they are given. The rules hold for all alike.
#[derive(clap::Args)]
pub struct TestlibTest {
    #[arg(long, hide = true, requires = "protocol")]
    testset: Option<OsString>,
    #[arg(long, hide = true, requires = "protocol")]
    group: Option<OsString>,
}

pub enum Verdict {
    Right,
    Wrong(String),
    /// The contestant left no output that can be read.
    Unreadable(String),
    /// The rules, the input or the jury's answer is at fault, or the verdict is unknown.
    JuryFault(String),
}

impl Protocol {
    /// The exit code for wrong usage, where the usual one would mean a verdict.
    pub fn usage_code(arguments: &[OsString]) -> Option<u8> {
        let is_testlib = arguments
            .windows(2)
            .any(|pair| pair == ["--protocol", "testlib"])
            || arguments.iter().any(|word| word == "--protocol=testlib");
        is_testlib.then_some(TESTLIB_FAIL)
    }

    /// Ends a validator.
    pub fn report_validity(self, validity: Result<(), Failure>, has_rules: bool) -> Failure {
        Failure::Exit(match (self, validity) {
            (Self::Kattis, Ok(())) => KATTIS_ACCEPTED,
            (Self::Kattis, Err(failure)) => {
                let is_invalid =
                    matches!(&failure, Failure::Library(error) if error.kind() != ErrorKind::Limit);
                let code = failure.report();
                if is_invalid && has_rules {
                    KATTIS_REJECTED
                } else {
                    code
                }
            }
            (Self::Testlib, Ok(())) => 0,
            (Self::Testlib, Err(failure)) => {
                failure::note(&format!("FAIL {}", failure.plain()));
                TESTLIB_FAIL
            }
        })
    }
}

impl Verdict {
    pub fn report_to_kattis(self, feedback: &Path) -> Failure {
        let (code, file, message) = match self {
            Self::Right => return Failure::Exit(KATTIS_ACCEPTED),
            Self::Wrong(message) | Self::Unreadable(message) => {
                (KATTIS_REJECTED, "judgemessage.txt", message)
            }
            Self::JuryFault(message) => {
                failure::note(&message);
                (FAULT, "judgeerror.txt", message)
            }
        };
        saved(&feedback.join(file), &(message + "\n"), code, FAULT)
    }

    pub fn report_to_testlib(self, report: Option<&Path>, is_xml: bool) -> Failure {
        let (code, heading, outcome, message) = match self {
            Self::Right => (0, "ok", "accepted", "right answer".into()),
            Self::Wrong(message) => (1, "wrong answer", "wrong-answer", message),
            Self::Unreadable(message) => (2, "wrong output format", "presentation-error", message),
            Self::JuryFault(message) => (TESTLIB_FAIL, "FAIL", "fail", message),
        };
        failure::note(&format!("{heading} {message}"));
        let escaped = |symbol: char| match symbol {
            '\n' | ' '..='~' if !"<>&\"".contains(symbol) => symbol.to_string(),
            _ => format!("&#{};", u32::from(symbol.min('\u{fffd}'))),
        };
        let text = match is_xml {
            true => format!(
                "<?xml version=\"1.0\" encoding=\"windows-1251\"?><result outcome = \"{outcome}\">{}</result>\n",
                String::from_iter(message.chars().map(escaped))
            ),
            false => message,
        };
        report.map_or(Failure::Exit(code), |path| {
            saved(path, &text, code, TESTLIB_FAIL)
        })
    }
}

/// Exits with `code` once the text is in the file, and otherwise with `fault`.
fn saved(path: &Path, text: &str, code: u8, fault: u8) -> Failure {
    match fs::write(path, text) {
        Ok(()) => Failure::Exit(code),
        Err(error) => Failure::new(
            fault,
            format!("cannot write `{}`: {error}", path.display()),
            None,
        ),
    }
}
