//! Draws a diagnostic as a terminal would get it. The fuzz targets use this too.

use miette::{GraphicalReportHandler, GraphicalTheme};

const LONGEST_REPORT: usize = 4000;

/// Panics unless the report is short and free of control characters.
pub fn checked(diagnostic: &gridrule::Diagnostic) -> String {
    let mut report = String::new();
    let handler =
        GraphicalReportHandler::new_themed(GraphicalTheme::unicode_nocolor()).with_width(160);
    handler
        .render_report(&mut report, diagnostic)
        .expect("a diagnostic can be drawn");
    assert!(
        report.chars().count() < LONGEST_REPORT,
        "too long: {report}"
    );
    assert!(
        !report.contains(|symbol: char| symbol.is_control() && symbol != '\n'),
        "control character: {report:?}"
    );
    report
}
