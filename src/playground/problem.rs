//! Diagnostics, with their places as an editor counts them.

use miette::{Diagnostic as _, Severity};
use serde::Serialize;

use super::subject::{INPUT, RULES, RequestSubject};
use crate::Diagnostic;

#[derive(Serialize)]
pub struct EditorDiagnostic {
    severity: &'static str,
    message: String,
    label: Option<String>,
    help: Option<String>,
    file: Option<String>,
    /// In UTF-16 code units. A bundled file that the rules extend has none, since no editor shows it.
    range: Option<[usize; 2]>,
}

pub fn list(subject: &RequestSubject, diagnostics: &[Diagnostic]) -> Vec<EditorDiagnostic> {
    let problem = |diagnostic: &Diagnostic| {
        let label = diagnostic.labels().and_then(|mut labels| labels.next());
        EditorDiagnostic {
            severity: match diagnostic.severity() {
                Some(Severity::Advice) => "info",
                Some(Severity::Warning) => "warning",
                Some(Severity::Error) | None => "error",
            },
            message: diagnostic.without_flag(),
            label: label.and_then(|label| label.label().map(Into::into)),
            help: diagnostic.help().map(|help| help.to_string()),
            file: diagnostic.file().map(Into::into),
            range: range(subject, diagnostic),
        }
    };
    diagnostics.iter().map(problem).collect()
}

fn range(subject: &RequestSubject, diagnostic: &Diagnostic) -> Option<[usize; 2]> {
    const BYTE_ORDER_MARK: &str = "\u{feff}";
    let (text, dropped) = match diagnostic.file()? {
        RULES => (&subject.rules, 0),
        INPUT if subject.input.starts_with(BYTE_ORDER_MARK) => {
            (&subject.input, BYTE_ORDER_MARK.len())
        }
        INPUT => (&subject.input, 0),
        _ => return None,
    };
    let units = |bytes: usize| {
        let before = text
            .char_indices()
            .take_while(|&(at, _)| at < dropped + bytes);
        before.map(|(_, symbol)| symbol.len_utf16()).sum()
    };
    let range = diagnostic.range()?;
    Some([units(range.start), units(range.end)])
}
