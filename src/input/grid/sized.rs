//! Grids whose sizes are all given.

use super::bounds::{self, AfterGrid};
use super::{Drawing, GridReader};
use crate::base::error::Fault;
use crate::input::cursor::{CLOSERS, Cursor, is_blank};
use crate::semantics::board::{Board, Size};

/// How the rows read so far were written.
#[derive(Clone, Copy, Eq, PartialEq)]
enum RowLayout {
    /// One a line.
    Lines,
    /// One a line, and some are short of spaces.
    Padded,
    /// All on one line.
    Flattened,
}

impl<'a> GridReader<'_, 'a> {
    #[inline]
    pub fn sized(&mut self, size: Size) -> Result<(Board<'a>, Drawing), Fault> {
        self.go_to_first_row(false);
        self.cursor.end_with_file(self.file_starts);
        let first = *self.cursor;
        let has_lines = size.depth * size.height > 1;
        if has_lines && first.is_mid_line() && !self.rows.has_more_than(first, size.width) {
            bounds::refuse_long_header(first)?;
        }
        match self.take_in_place(size) {
            Some(board) => Ok(board),
            None => self
                .row_by_row(size)
                .map_err(|fault| self.with_table_hint(fault, first)),
        }
    }

    fn row_by_row(&mut self, size: Size) -> Result<(Board<'a>, Drawing), Fault> {
        let first = *self.cursor;
        let lines = size.depth * size.height;
        let mut cells = self.room_for(size);
        let mut starts = Vec::with_capacity(lines.min(first.rest().len()));
        let mut form = RowLayout::Lines;
        for line in 0..lines {
            self.clock.tick(size.width)?;
            if line > 0 && form != RowLayout::Flattened {
                self.go_to_next_row(line % size.height == 0);
            }
            let row = *self.cursor;
            if row.rest().is_empty() && form != RowLayout::Flattened {
                return Err(self.cut_off(first, line, size));
            }
            starts.push(row.at);
            let count = self
                .rows
                .read_in_time(self.cursor, size.width, &mut cells, self.clock)
                .map_err(|fault| self.with_missing_row_hint(fault, row, line, size))?;
            if self.rows.alphabet.numeric && !self.cursor.line_is_blank() {
                self.skip_end_of_table_row();
            }
            let runs_on = self.rows.cell_follows(*self.cursor);
            if line == 0 && runs_on && lines > 1 {
                form = RowLayout::Flattened;
                continue;
            }
            if count < size.width && self.rows.keeps_spaces && form != RowLayout::Flattened {
                self.rows.pad(count, size.width, &mut cells);
                form = RowLayout::Padded;
                continue;
            }
            let ends_well = if line + 1 < lines {
                form == RowLayout::Flattened || self.cursor.line_is_blank()
            } else if first.is_mid_line() && (form == RowLayout::Flattened || lines == 1) {
                !runs_on || self.may_resume()
            } else {
                let resumes = match self.rows.alphabet.numeric {
                    true => self.cursor.rest().trim_start().starts_with(CLOSERS),
                    false => self.may_resume(),
                };
                !runs_on && (self.cursor.line_is_blank() || resumes)
            };
            if count < size.width || !ends_well {
                let row = if form == RowLayout::Flattened {
                    first
                } else {
                    row
                };
                return Err(self.wrong_length(first, row, line, size));
            }
        }
        self.refuse_further_row(form, first, size)?;
        Ok(self.finish(cells, size, starts))
    }

    fn skip_end_of_table_row(&mut self) {
        self.cursor.skip_trailing_commas();
        if self.takes_semicolons {
            self.cursor.skip_empty_cells();
        }
    }

    /// Refuses a further row after a flattened or padded grid, since it suggests that the sizes are wrong.
    fn refuse_further_row(&self, form: RowLayout, first: Cursor, size: Size) -> Result<(), Fault> {
        if form == RowLayout::Flattened && self.rows.alphabet.numeric && !first.is_mid_line() {
            self.rows.notation.split_number(first).map_or(Ok(()), Err)?;
        }
        if self.after_grid == AfterGrid::Grid {
            return Ok(());
        }
        let further = || bounds::further_row(*self.cursor, self.rows, size);
        match form {
            RowLayout::Flattened if !first.is_mid_line() => {
                // One column, written as a row below its header, is as likely to be one row with its sizes swapped.
                let is_one_column = size.width == 1 && size.depth == 1 && first.at > 0;
                if is_one_column || further().is_some() {
                    return Err(self.wrong_length(first, first, 0, size));
                }
            }
            RowLayout::Padded => {
                if let Some(row) = further() {
                    let fault = bounds::padded_grid_goes_on(row, size);
                    return Err(self.with_swap_hint(fault, first, size));
                }
            }
            RowLayout::Lines | RowLayout::Flattened => {}
        }
        Ok(())
    }

    /// Whether what follows a grid on its line could be the next value rather than one cell too many.
    fn may_resume(&self) -> bool {
        let Some(next) = self.cursor.rest().chars().next() else {
            return false;
        };
        if next.is_ascii_digit() {
            return !self.cursor.follows_digit() || !self.rows.alphabet.narrow.has(next as u8);
        }
        is_blank(next) || next == ',' || next == ';' && self.rows.notation.has_semicolons
    }

    fn go_to_next_row(&mut self, begins_level: bool) {
        let mut next = *self.cursor;
        next.next_line();
        self.skip_empty_lines(&mut next);
        if self.rows.keeps_spaces && begins_level && next.line().is_empty() {
            next.next_line();
        }
        *self.cursor = next;
    }
}
