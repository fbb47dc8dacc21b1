//! `grid` and `grid rows`, which take their width from the text.

use super::bounds::{self, AfterGrid};
use super::{Drawing, GridReader, too_many_cells};
use crate::base::error::Fault;
use crate::base::limits;
use crate::input::ambiguity;
use crate::input::cursor::{Cursor, is_invisible};
use crate::semantics::board::{Board, Cells, Size};

impl<'a> GridReader<'_, 'a> {
    pub fn as_written(&mut self, height: Option<usize>) -> Result<(Board<'a>, Drawing), Fault> {
        self.go_to_first_row(height.is_none());
        self.cursor.end_with_file(self.file_starts);
        let lines = self.find_rows(height)?;
        let (board, drawing) = self
            .read_rows(&lines)
            .map_err(|fault| self.with_table_hint(fault, lines[0]))?;
        ambiguity::refuse(&board, &lines, self.rows, self.model)?;
        Ok((board, drawing))
    }

    /// The start of each row. There is at least one.
    fn find_rows(&mut self, height: Option<usize>) -> Result<Vec<Cursor<'a>>, Fault> {
        let mut lines = Vec::new();
        let mut ahead = *self.cursor;
        while height != Some(lines.len()) && !ahead.rest().is_empty() {
            if height.is_none() && self.ends_grid(ahead)? {
                break;
            }
            self.clock.tick(1)?;
            lines.push(ahead);
            ahead.next_line();
            if height.is_some() {
                self.skip_empty_lines(&mut ahead);
            }
        }
        if lines.len() > 1 && lines[0].is_mid_line() {
            bounds::refuse_long_header(lines[0])?;
        }
        match height {
            None if lines.is_empty() => Err(ahead.unexpected("a grid")),
            Some(height) if lines.len() < height => {
                Err(ahead.unexpected(&super::misfit::row_among(lines.len(), height)))
            }
            _ => Ok(lines),
        }
    }

    /// Whether this line ends a grid that has no size, rather than being a row of it.
    fn ends_grid(&self, mut line: Cursor) -> Result<bool, Fault> {
        if self.rows.alphabet.numeric {
            return Ok(line.skip_empty_cells());
        } else if !line.line_is_blank() {
            return Ok(false);
        }
        let mut next = line;
        next.next_line();
        let could_be_row =
            self.rows.keeps_spaces && !line.line().is_empty() && !next.line_is_blank();
        if could_be_row && self.after_grid != AfterGrid::Nothing {
            return Err(bounds::row_of_spaces(line));
        }
        Ok(!could_be_row)
    }

    fn width_of(&mut self, lines: &[Cursor]) -> Result<usize, Fault> {
        if self.rows.keeps_spaces {
            let length = |line: &Cursor| {
                line.line_text()
                    .chars()
                    .filter(|&symbol| !is_invisible(symbol))
                    .count()
            };
            return Ok(lines.iter().map(length).max().unwrap_or(0).max(1));
        }
        let mut first = lines[0];
        match self
            .rows
            .read_in_time(&mut first, usize::MAX, &mut Cells::default(), self.clock)?
        {
            0 => Err(lines[0].unexpected("a row of the grid")),
            width => Ok(width),
        }
    }

    fn read_rows(&mut self, lines: &[Cursor<'a>]) -> Result<(Board<'a>, Drawing), Fault> {
        let size = Size {
            depth: 1,
            height: lines.len(),
            width: self.width_of(lines)?,
        };
        if size.height.saturating_mul(size.width) > limits::CELLS {
            return Err(too_many_cells(lines[0].line(), &size.to_string()));
        } else if let Some(board) = self.take_in_place(size) {
            return Ok(board);
        }
        let mut cells = self.room_for(size);
        for (index, line) in lines.iter().enumerate() {
            self.clock.tick(size.width)?;
            *self.cursor = *line;
            let count = self
                .rows
                .read_in_time(self.cursor, usize::MAX, &mut cells, self.clock)?;
            if self.rows.keeps_spaces {
                self.rows.pad(count, size.width, &mut cells);
            } else if count != size.width {
                return Err(self.unlike_the_first(lines, index, count, size.width));
            }
        }
        let starts = lines.iter().map(|line| line.at).collect();
        Ok(self.finish(cells, size, starts))
    }
}
