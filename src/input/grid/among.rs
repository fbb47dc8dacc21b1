//! `grid among text`: a grid between titles and comments.

use super::{Drawing, GridReader, Sequel};
use crate::board::{Board, Cells};
use crate::error::Fault;
use crate::input::cursor::{Cursor, is_blank};
use crate::input::row::RowReader;
use crate::meter::Clock;
use crate::model::Model;

/// Whether `grid` would accept the line, and whether it then has a solid cell.
fn examine(line: Cursor, model: &Model) -> (bool, bool) {
    let rows = RowReader::new(model, false);
    let mut cells = Cells::default();
    let is_known = line
        .line_text()
        .chars()
        .all(|symbol| rows.take_character(symbol, &mut cells));
    let is_solid = |&kind| {
        rows.alphabet
            .tile(kind)
            .is_some_and(|tile| model.solid.has(tile))
    };
    (is_known, cells.kinds().iter().any(is_solid))
}

fn is_row(line: Cursor, model: &Model) -> bool {
    examine(line, model) == (true, true)
}

/// The first row from here on. What is left of a line that has been begun is no row if it is blank.
pub fn next_row<'a>(
    mut line: Cursor<'a>,
    model: &Model,
    clock: &mut Clock,
) -> Result<Option<Cursor<'a>>, Fault> {
    if line.is_mid_line() && line.line_is_blank() {
        line.next_line();
    }
    while !line.rest().is_empty() {
        if is_row(line, model) {
            return Ok(Some(line));
        }
        clock.tick(1 + line.line().len())?;
        line.next_line();
    }
    Ok(None)
}

impl<'a> GridReader<'_, 'a> {
    /// `or_alone` takes the rest of the input as one grid, if that is all that it holds.
    pub fn among_text(&mut self, or_alone: bool) -> Result<(Board<'a>, Drawing), Fault> {
        if or_alone && self.holds_one_grid()? {
            self.sequel = Sequel::Nothing;
            return self.as_written(None);
        }
        let start = *self.cursor;
        let Some(first) = next_row(start, self.model, self.clock)? else {
            return Err(self.no_row());
        };
        let mut after = first;
        let mut height = 0;
        while is_row(after, self.model) {
            self.clock.tick(after.line().len())?;
            after.next_line();
            height += 1;
        }
        let passed = start.text[start.at..first.at].trim_end_matches([' ', '\t']);
        let passed = passed
            .strip_suffix('\n')
            .unwrap_or(passed)
            .trim_end_matches('\r');
        let above = Cursor {
            at: start.at + passed.rfind(['\n', '\r']).map_or(0, |end| end + 1),
            ..start
        };
        for neighbour in [above, after] {
            self.doubts
                .review_passed_line(neighbour, self.rows, self.model);
        }
        *self.cursor = first;
        self.as_written(Some(height))
    }

    /// Whether the rest is lines that `grid` would accept, with no empty line between them.
    fn holds_one_grid(&mut self) -> Result<bool, Fault> {
        let mut line = *self.cursor;
        line.skip_blanks();
        let end = line.text.trim_end_matches(is_blank).len();
        while line.at < end {
            self.clock.tick(1 + line.line().len())?;
            let is_empty = if self.rows.keeps_spaces {
                line.line().is_empty()
            } else {
                line.line_is_blank()
            };
            if is_empty || !examine(line, self.model).0 {
                return Ok(false);
            }
            line.next_line();
        }
        Ok(true)
    }

    fn no_row(&self) -> Fault {
        let mut line = *self.cursor;
        line.skip_blanks();
        if line.rest().is_empty() {
            return self.cursor.unexpected("a grid");
        }
        Fault::in_input(line.line(), "no line from here on is a row of a grid")
            .label("passed over")
            .help(format!(
                "a row has a solid cell, and no unknown symbol; {}",
                self.rows.known_symbols()
            ))
    }
}
