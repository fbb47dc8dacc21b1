//! The errors for text that does not have a grid's shape, each with its likeliest cause.

use super::GridReader;
use crate::base::error::{Fault, Place, counted};
use crate::input::ambiguity;
use crate::input::cursor::{Cursor, FENCE, is_blank};
use crate::input::row::BLANK_TILE;
use crate::input::table::UNSPACED_DIGITS;
use crate::semantics::board::Size;

fn wrong_count(row: Cursor, message: String, count: usize, width: usize) -> Fault {
    Fault::in_input(row.line(), message).label(if count < width {
        "too short"
    } else {
        "too long"
    })
}

/// Rows count from 0, as they do in the rules and on a drawn board.
pub(super) fn row_among(row: usize, rows: usize) -> String {
    format!("row {row} (of 0..{})", rows - 1)
}

impl GridReader<'_, '_> {
    pub(super) fn cut_off(&self, first: Cursor, line: usize, size: Size) -> Fault {
        let wanted = row_among(line, size.depth * size.height);
        self.with_swap_hint(self.cursor.unexpected(&wanted), first, size)
    }

    /// Rewords the fault if the row is all numbers, which suggests a missing row and the next case's header.
    pub(super) fn with_missing_row_hint(
        &self,
        fault: Fault,
        row: Cursor,
        line: usize,
        size: Size,
    ) -> Fault {
        if fault.is_limit() {
            return fault;
        }
        if let Some(fraction) = row.fraction().filter(|_| line == 0) {
            return fraction;
        }
        let looks_like_header = row
            .line_text()
            .chars()
            .all(|symbol| symbol.is_ascii_digit() || is_blank(symbol));
        if !looks_like_header || self.rows.alphabet.numeric || self.rows.cell_follows(row) {
            return fault;
        }
        let wanted = row_among(line, size.depth * size.height);
        Fault::in_input(row.line(), format!("expected {wanted}, but found numbers"))
            .label("not a row of this grid")
            .help(format!(
                "a row may be missing, or a size wrong; {}",
                fault.help.as_deref().unwrap_or_default()
            ))
    }

    pub(super) fn wrong_length(
        &self,
        first: Cursor,
        row: Cursor,
        line: usize,
        size: Size,
    ) -> Fault {
        let count = self.rows.count(row);
        let number = if row.at == first.at { 0 } else { line };
        let message = format!(
            "row {number} has {}, but the grid is {} wide",
            counted(count, "cell"),
            size.width
        );
        let fault = wrong_count(row, message, count, size.width);
        if let Some(cause) = self.cause_of_length(row, count, size.width) {
            return fault.help(cause);
        }
        let mut help = format!(
            "a grid of {size} stands one row a line, or has all its {} cells on one line",
            size.cells()
        );
        if self.rows.alphabet.numeric {
            help += "; for numbers that are wrapped anywhere, `fill` the board, and then `read` and `put` each cell in a `for`";
        }
        self.with_swap_hint(fault.help(help), first, size)
    }

    /// What the row itself shows about why it has `count` cells rather than `width`.
    fn cause_of_length(&self, row: Cursor, count: usize, width: usize) -> Option<&'static str> {
        let before = row.text[..row.at].trim_end_matches([' ', '\t']).len();
        let start = if row.is_mid_line() { row.at } else { before };
        let line = &row.text[start..row.line().end];
        let visible = line.trim_matches(is_blank);
        if visible.starts_with("```") {
            Some(FENCE)
        } else if self.rows.alphabet.numeric {
            let is_digits =
                visible.len() == width && visible.bytes().all(|byte| byte.is_ascii_digit());
            if is_digits {
                return Some(UNSPACED_DIGITS);
            }
            (count < width && line.split('\t').count() == width).then_some(ambiguity::EMPTY_CELL)
        } else if self.rows.keeps_spaces {
            let fits_unindented = line.starts_with(is_blank) && visible.chars().count() <= width;
            fits_unindented.then_some(ambiguity::INDENT)
        } else if count < width {
            let has_gaps = visible.contains(is_blank) && !ambiguity::is_evenly_spaced([visible]);
            let fits_with_blanks =
                line.chars().count() == width || line.split('\t').count() == width;
            (has_gaps && line.chars().count() >= width || fits_with_blanks).then_some(BLANK_TILE)
        } else {
            ambiguity::is_separated(visible).then_some(ambiguity::SEPARATORS)
        }
    }

    pub(super) fn unlike_the_first(
        &self,
        lines: &[Cursor],
        index: usize,
        count: usize,
        width: usize,
    ) -> Fault {
        let (first, row) = (lines[0], lines[index]);
        let message = format!(
            "row {index} has {}, but row 0 has {width}",
            counted(count, "cell")
        );
        if let Some(help) =
            ambiguity::punctuation(lines, self.rows).and_then(|doubt| doubt.help.clone())
        {
            return wrong_count(row, message, count, width).help(help);
        }
        let cause = self
            .cause_of_length(row, count, width)
            .or_else(|| self.cause_of_length(first, width, count));
        let has_gaps = || {
            let texts = [first, row].map(|line| line.line_text().trim_matches(is_blank));
            !self.rows.alphabet.numeric && !ambiguity::is_evenly_spaced(texts)
        };
        wrong_count(row, message, count, width).help(match cause {
            Some(cause) => cause,
            None if has_gaps() => BLANK_TILE,
            None => "every row must be as long as the first; a header or title line above the grid counts as a row",
        })
    }

    pub(super) fn with_swap_hint(&self, fault: Fault, mut row: Cursor, size: Size) -> Fault {
        if size.height == size.width {
            return fault;
        }
        for _ in 0..size.depth * size.width {
            if self.rows.count(row) != size.height {
                return fault;
            }
            row.next_line();
            row.skip_blanks();
        }
        fault.help(format!(
            "rows and columns look swapped: the text has {} of {}; swap the two sizes in the input or the rules",
            counted(size.width, "row"),
            counted(size.height, "cell")
        ))
    }

    /// Names what a table's first row or its faulty one shows: a number that was split, or column numbers.
    pub(super) fn with_table_hint(&self, fault: Fault, first: Cursor) -> Fault {
        let Place::Input(place) = &fault.place else {
            return fault;
        };
        if !self.rows.alphabet.numeric || fault.is_limit() {
            return fault;
        }
        let notation = self.rows.notation;
        let faulty = Cursor {
            at: place.start,
            ..first
        };
        if let Some(split) = [faulty, first]
            .into_iter()
            .find_map(|row| notation.split_number(row))
        {
            return split;
        }
        let is_explained =
            place.start <= first.line().end || fault.label.as_deref() == Some("too long");
        if is_explained && ambiguity::numbers_columns(first, notation) {
            return fault.help(ambiguity::HEADER);
        }
        fault
    }
}
