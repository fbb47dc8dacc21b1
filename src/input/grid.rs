//! The `grid` step.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::Level;

use super::cursor::{Cursor, is_blank};
use super::doubt::{self, Sequel};
use super::row::RowReader;
use crate::Cell;
use crate::board::{Board, Cells, Size};
use crate::error::{Fault, counted};
use crate::limits;
use crate::meter::Clock;
use crate::simd::KindTest;

/// Where the input draws a board, for messages about its cells.
#[derive(Clone, Debug, Default)]
pub enum Drawing {
    #[default]
    Nowhere,
    /// The text that begins here is the board.
    InPlace(usize),
    /// Where each row begins.
    Rows(Arc<[usize]>),
}

impl Drawing {
    pub fn locate(
        &self,
        cell: Cell,
        board: &Board,
        text: &str,
        reader: RowReader,
    ) -> Option<Range<usize>> {
        if !board.size.contains(cell) {
            return None;
        }
        let line = cell.level as usize * board.size.height + cell.row as usize;
        let at = match self {
            Self::Nowhere => return None,
            Self::InPlace(start) => start + line * board.bytes().1,
            Self::Rows(starts) => starts[line],
        };
        let mut cursor = Cursor { text, at };
        reader
            .read(&mut cursor, cell.col as usize + 1, &mut Cells::default())
            .ok()?;
        let last = text[..cursor.at].chars().next_back()?;
        Some(cursor.at - last.len_utf8()..cursor.at)
    }
}

pub struct GridReader<'r, 'a> {
    pub cursor: &'r mut Cursor<'a>,
    pub rows: RowReader<'a>,
    pub symbols: &'r KindTest,
    pub level: Level,
    pub sequel: Sequel,
    pub clock: &'r mut Clock,
}

pub fn too_many_cells(range: Range<usize>, size: &str) -> Fault {
    Fault::in_input(
        range,
        format!(
            "a board of {size} has more than the limit of {} cells",
            limits::CELLS
        ),
    )
    .label("too large")
    .help("if the size is a surprise, the numbers of the header may have run together")
    .limit()
}

impl<'a> GridReader<'_, 'a> {
    fn go_to_first_row(&mut self, skips_empty_lines: bool) {
        if self.cursor.rest().starts_with(',')
            && (self.rows.alphabet.numeric || !self.rows.alphabet.narrow.has(b','))
        {
            self.cursor.skip_trailing_commas();
        }
        if !self.rows.keeps_spaces || self.cursor.is_mid_line() && !self.cursor.line_is_blank() {
            return self.cursor.skip_blanks();
        }
        if self.cursor.is_mid_line() {
            self.cursor.next_line();
        }
        while skips_empty_lines && self.cursor.line_is_blank() && !self.cursor.rest().is_empty() {
            self.cursor.next_line();
        }
    }

    /// Takes clean text as it lies: rows of known symbols, all ending in the same way.
    fn take_in_place(&mut self, size: Size) -> Option<(Board<'a>, Drawing)> {
        let rest = self.cursor.rest().as_bytes();
        let lines = size.depth * size.height;
        let line_end: &[u8] = if rest.get(size.width) == Some(&b'\r') {
            b"\r\n"
        } else {
            b"\n"
        };
        let stride = size.width + line_end.len();
        let text = rest
            .get(..lines * stride - line_end.len())
            .filter(|_| !self.rows.alphabet.numeric)?;
        let ends_row =
            |end: usize| rest[end] == line_end[0] && rest[end + line_end.len() - 1] == b'\n';
        let is_clean = matches!(rest.get(text.len()), None | Some(b'\r' | b'\n'))
            && (1..lines).all(|line| ends_row(line * stride - line_end.len()))
            && self.symbols.count(self.level, text) == size.cells();
        is_clean.then(|| {
            let drawing = Drawing::InPlace(self.cursor.at);
            self.cursor.at += text.len();
            (Board::over_text(size, text, stride), drawing)
        })
    }

    /// A header may promise more cells than the text can hold.
    fn room_for(&self, size: Size) -> Cells {
        Cells::with_capacity(size.cells().min(self.cursor.rest().len()))
    }

    fn finish(&self, cells: Cells, size: Size, rows: Vec<usize>) -> (Board<'a>, Drawing) {
        (
            cells.into_board(size, self.rows.alphabet.numeric),
            Drawing::Rows(rows.into()),
        )
    }

    pub fn sized(&mut self, size: Size) -> Result<(Board<'a>, Drawing), Fault> {
        self.go_to_first_row(false);
        let (first, lines) = (*self.cursor, size.depth * size.height);
        let shares_line = first.is_mid_line();
        if shares_line && lines > 1 && !self.rows.has_more_than(first, size.width) {
            doubt::refuse_long_header(first)?;
        }
        if let Some(board) = self.take_in_place(size) {
            return Ok(board);
        }
        let mut cells = self.room_for(size);
        let mut starts = Vec::new();
        let (mut flattened, mut padded) = (false, false);
        for line in 0..lines {
            self.clock.tick(size.width)?;
            if line > 0 && !flattened {
                self.go_to_next_row(line % size.height == 0);
            }
            let row = *self.cursor;
            if row.rest().is_empty() && !flattened {
                return Err(self.cut_off(first, line, size));
            }
            starts.push(row.at);
            let count = self
                .rows
                .read(self.cursor, size.width, &mut cells)
                .map_err(|fault| self.too_soon(fault, row, line, size))?;
            if self.rows.alphabet.numeric {
                self.cursor.skip_trailing_commas();
            }
            let runs_on = self.rows.cell_follows(*self.cursor);
            if line == 0 && runs_on && lines > 1 {
                flattened = true;
            } else if count < size.width && self.rows.keeps_spaces && !flattened {
                (count..size.width).for_each(|_| cells.push_narrow(b' '));
                padded = true;
            } else {
                let ends_well = match line + 1 == lines {
                    true if shares_line && (flattened || lines == 1) => {
                        !runs_on || self.may_resume()
                    }
                    true => {
                        !runs_on
                            && (self.cursor.line_is_blank()
                                || self.may_resume() && !self.rows.alphabet.numeric)
                    }
                    false => flattened || self.cursor.line_is_blank(),
                };
                if count < size.width || !ends_well {
                    return Err(self.wrong_length(
                        first,
                        if flattened { first } else { row },
                        line,
                        size,
                    ));
                }
            }
        }
        let stands_alone = flattened && !shares_line;
        if self.sequel != Sequel::Grid && (stands_alone || padded) {
            let further = doubt::further_row(*self.cursor, self.rows, size);
            // One column, written as a row below its header, is as likely to be one row with its sizes swapped.
            if stands_alone
                && (further.is_some() || size.width == 1 && size.depth == 1 && first.at > 0)
            {
                return Err(self.wrong_length(first, first, 0, size));
            } else if let Some(row) = further {
                return Err(self.with_swap_hint(
                    doubt::padded_grid_goes_on(row, size),
                    first,
                    size,
                ));
            }
        }
        Ok(self.finish(cells, size, starts))
    }

    /// Whether what follows a grid on its line could be the next value rather than one cell too many.
    fn may_resume(&self) -> bool {
        let begins_number = |symbol: char| symbol.is_ascii_digit() && !self.cursor.follows_digit();
        let is_next = |symbol: char| is_blank(symbol) || symbol == ',' || begins_number(symbol);
        let is_unknown_digit =
            |symbol: char| symbol.is_ascii_digit() && !self.rows.alphabet.narrow.has(symbol as u8);
        self.cursor
            .rest()
            .starts_with(|symbol| is_next(symbol) || is_unknown_digit(symbol))
    }

    fn go_to_next_row(&mut self, begins_level: bool) {
        self.cursor.next_line();
        if !self.rows.keeps_spaces {
            self.cursor.skip_blanks();
        } else if begins_level && self.cursor.line().is_empty() {
            self.cursor.next_line();
        }
    }

    /// `grid` and `grid rows`, which take their width from the text.
    pub fn as_written(&mut self, height: Option<usize>) -> Result<(Board<'a>, Drawing), Fault> {
        self.go_to_first_row(height.is_none());
        let mut rows: Vec<Cursor> = Vec::new();
        let mut ahead = *self.cursor;
        while height.is_none_or(|height| rows.len() < height) && !ahead.rest().is_empty() {
            if height.is_none() && ahead.line_is_blank() && !self.is_row_of_spaces(ahead)? {
                break;
            }
            self.clock.tick(1)?;
            rows.push(ahead);
            ahead.next_line();
            if height.is_some() && !self.rows.keeps_spaces {
                ahead.skip_blanks();
            }
        }
        if rows.len() > 1 && rows[0].is_mid_line() {
            doubt::refuse_long_header(rows[0])?;
        }
        if rows.len() < height.unwrap_or(1) {
            let wanted = height.map_or("a grid".into(), |height| {
                format!("row {} of {height}", rows.len() + 1)
            });
            return Err(ahead.unexpected(&wanted));
        }
        let width = match self.rows.keeps_spaces {
            true => rows
                .iter()
                .map(|row| row.text[row.line()].chars().count())
                .max()
                .unwrap_or(0)
                .max(1),
            false => self
                .rows
                .read(&mut rows[0].clone(), usize::MAX, &mut Cells::default())?,
        };
        let size = Size {
            depth: 1,
            height: rows.len(),
            width,
        };
        if width == 0 {
            return Err(rows[0].unexpected("a row of the grid"));
        } else if size.height.saturating_mul(width) > limits::CELLS {
            return Err(too_many_cells(rows[0].line(), &size.to_string()));
        } else if let Some(board) = self.take_in_place(size) {
            return Ok(board);
        }
        let mut cells = self.room_for(size);
        for (line, row) in rows.iter().enumerate() {
            self.clock.tick(width)?;
            *self.cursor = *row;
            let count = self.rows.read(self.cursor, usize::MAX, &mut cells)?;
            if self.rows.keeps_spaces {
                (count..width).for_each(|_| cells.push_narrow(b' '));
            } else if count != width {
                let message = format!(
                    "row {} has {}, but the first row has {width}",
                    line + 1,
                    counted(count, "cell")
                );
                let help = "every row must be as long as the first; a header or title line above the grid counts as a row";
                return Err(Fault::in_input(row.line(), message)
                    .label(if count < width {
                        "too short"
                    } else {
                        "too long"
                    })
                    .help(help));
            }
        }
        Ok(self.finish(cells, size, rows.iter().map(|row| row.at).collect()))
    }

    /// Whether a blank line is a row, rather than the end of a grid that has no size.
    fn is_row_of_spaces(&self, line: Cursor) -> Result<bool, Fault> {
        let mut next = line;
        next.next_line();
        match self.rows.keeps_spaces && !line.line().is_empty() && !next.line_is_blank() {
            true if self.sequel != Sequel::Nothing => Err(doubt::row_of_spaces(line)),
            is_row => Ok(is_row),
        }
    }

    fn cut_off(&self, first: Cursor, lines: usize, size: Size) -> Fault {
        let fault = self.cursor.unexpected(&format!(
            "row {} of {}",
            lines + 1,
            size.depth * size.height
        ));
        self.with_swap_hint(fault, first, size)
    }

    /// An unknown symbol in a row of another length is more likely a row that is missing.
    fn too_soon(&self, fault: Fault, row: Cursor, line: usize, size: Size) -> Fault {
        if let Some(fraction) = row.fraction().filter(|_| line == 0) {
            return fraction;
        }
        let looks_like_header = row.text[row.line()]
            .chars()
            .all(|symbol| symbol.is_ascii_digit() || is_blank(symbol));
        if !looks_like_header || self.rows.alphabet.numeric || self.rows.cell_follows(row) {
            return fault;
        }
        let wanted = format!("row {} of {}", line + 1, size.depth * size.height);
        Fault::in_input(row.line(), format!("expected {wanted}, but found numbers"))
            .label("not a row of this grid")
            .help(format!(
                "a row may be missing, or a size wrong; {}",
                fault.help.as_deref().unwrap_or_default()
            ))
    }

    fn wrong_length(&self, first: Cursor, row: Cursor, line: usize, size: Size) -> Fault {
        let count = self.rows.count(row);
        let number = if row.at == first.at { 1 } else { line + 1 };
        let message = format!(
            "row {number} has {}, but the grid is {} wide",
            counted(count, "cell"),
            size.width
        );
        let fault = Fault::in_input(row.line(), message)
            .label(if count < size.width {
                "too short"
            } else {
                "too long"
            })
            .help(format!(
                "a grid of {size} stands one row a line, or has all its {} cells on one line",
                size.cells()
            ));
        self.with_swap_hint(fault, first, size)
    }

    fn with_swap_hint(&self, fault: Fault, mut row: Cursor, size: Size) -> Fault {
        let fits_swapped = (0..size.depth * size.width).all(|_| {
            let fits = self.rows.count(row) == size.height;
            row.next_line();
            row.skip_blanks();
            fits
        });
        if !fits_swapped || size.height == size.width {
            return fault;
        }
        let (rows, cols) = (counted(size.width, "row"), counted(size.height, "cell"));
        fault.help(format!(
            "rows and columns look swapped: the text has {rows} of {cols}; swap the two sizes in the input or the rules"
        ))
    }
}
