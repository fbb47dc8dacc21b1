//! The bytes that a diagnostic points at, by which an editor underlines it.

use gridrule::{Diagnostic, Rules};

use crate::{MAZE, load, solve};

fn marked<'a>(diagnostic: &Diagnostic, text: &'a str) -> &'a str {
    &text[diagnostic.range().unwrap()]
}

#[test]
fn errors_and_warnings_count_the_bytes_of_the_whole_rule_file() {
    for (before, after) in [("# é\r\n", ""), ("\u{a0}\n", ""), ("```rules\n", "```\n")] {
        let text = format!("{before}{MAZE}let spare = 1\n{after}");
        assert_eq!(marked(&load(&text).warnings()[0], &text), "spare");

        let text = text.replace("on exit", "on exot");
        let error = Rules::parse("test.rules", &text).unwrap_err();
        assert_eq!(error.diagnostics()[0].file(), Some("test.rules"));
        assert_eq!(marked(&error.diagnostics()[0], &text), "exot");
    }
}

#[test]
fn an_error_in_an_input_counts_from_after_its_byte_order_mark() {
    let text = "```\r\nS.\r\néE\r\n```\r\n";
    let error = solve(&load(MAZE), format!("\u{feff}{text}")).1.unwrap();
    assert_eq!(error.diagnostics()[0].file(), Some("test.txt"));
    assert_eq!(marked(&error.diagnostics()[0], text), "é");
}

#[test]
fn an_error_that_points_nowhere_has_no_range() {
    let error = Rules::load("no-such-puzzle").unwrap_err();
    let diagnostic = &error.diagnostics()[0];
    assert_eq!((diagnostic.file(), diagnostic.range()), (None, None));
}
