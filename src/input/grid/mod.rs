//! Grids that stand one row a line.

mod among;
mod bounds;
mod misfit;
mod sized;
mod stagger;
mod sweep;
mod written;

use std::ops::Range;
use std::sync::Arc;

use super::cursor::{Cursor, is_blank, is_invisible};
use super::row::RowReader;
use super::table::Notation;
use crate::Cell;
use crate::base::error::Fault;
use crate::base::limits;
use crate::base::meter::Clock;
use crate::lang::model::Model;
use crate::semantics::board::{Board, Cells, Size};
pub use among::next_row;
pub use bounds::AfterGrid;
pub use stagger::check_stagger;
pub use sweep::Sweep;

/// Where the input draws a board, for messages about its cells.
#[derive(Clone, Debug, Default)]
pub enum Drawing {
    #[default]
    Nowhere,
    /// The text that begins here is the board.
    InPlace(usize),
    /// Where each row begins.
    Rows(Arc<[usize]>, Notation),
    /// The next array from here on is the board.
    Array(usize),
}

impl Drawing {
    /// How the row of `cell` is read, and where it begins.
    pub fn row_of<'a>(
        &self,
        cell: Cell,
        board: &Board,
        model: &'a Model,
    ) -> Option<(RowReader<'a>, usize)> {
        if !board.size.contains(cell) {
            return None;
        }
        let line = cell.level as usize * board.size.height + cell.row as usize;
        let mut rows = RowReader::new(model, board.numeric);
        let at = match self {
            Self::Nowhere | Self::Array(_) => return None,
            Self::InPlace(start) => start + line * board.bytes().1,
            Self::Rows(starts, notation) => {
                rows.notation = *notation;
                starts[line]
            }
        };
        Some((rows, at))
    }

    pub fn locate(
        &self,
        cell: Cell,
        board: &Board,
        text: &str,
        model: &Model,
    ) -> Option<Range<usize>> {
        let (rows, at) = self.row_of(cell, board, model)?;
        let mut cursor = Cursor { text, at };
        rows.read(&mut cursor, cell.col as usize + 1, &mut Cells::default())
            .ok()?;
        let (start, _) = text[..cursor.at]
            .char_indices()
            .rfind(|&(_, symbol)| !is_invisible(symbol))?;
        Some(start..cursor.at)
    }
}

pub struct GridReader<'r, 'a> {
    pub cursor: &'r mut Cursor<'a>,
    pub model: &'a Model,
    pub rows: RowReader<'a>,
    /// For the rows' alphabet.
    pub sweep: &'r Sweep,
    pub after_grid: AfterGrid,
    /// Whether semicolons may separate numbers.
    pub takes_semicolons: bool,
    pub clock: &'r mut Clock,
    /// Where each file but the first begins. A grid ends with its file.
    pub file_starts: &'r [usize],
}

pub fn too_many_cells(range: Range<usize>, size: &str) -> Fault {
    let limit = limits::CELLS;
    Fault::in_input(
        range,
        format!("a board of {size} has more than the limit of {limit} cells"),
    )
    .label("too large")
    .help("the answer is unknown; solve a part of the board, or one at a coarser scale")
    .limit()
}

impl<'a> GridReader<'_, 'a> {
    #[inline]
    fn go_to_first_row(&mut self, skips_empty_lines: bool) {
        if self.rows.alphabet.numeric {
            self.cursor.skip_empty_rows();
            self.rows.notation.has_semicolons =
                self.takes_semicolons && Notation::begins_with_semicolons(*self.cursor);
            return;
        }
        if !self.rows.alphabet.narrow.has(b',') {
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

    /// Moves past what is no row, in a grid whose height is known.
    fn skip_empty_lines(&self, cursor: &mut Cursor) {
        if self.rows.alphabet.numeric {
            cursor.skip_empty_rows();
        } else if !self.rows.keeps_spaces {
            cursor.skip_while(is_blank);
        }
    }

    /// Uses the text as the board without copying, if its rows have only known symbols and equal line endings.
    #[inline]
    fn take_in_place(&mut self, size: Size) -> Option<(Board<'a>, Drawing)> {
        if self.rows.alphabet.numeric {
            return None;
        }
        let rest = self.cursor.rest().as_bytes();
        let lines = size.depth * size.height;
        let has_returns = rest.get(size.width) == Some(&b'\r');
        let line_break = 1 + usize::from(has_returns);
        let stride = size.width + line_break;
        let text = rest.get(..lines * stride - line_break)?;
        let follows_break =
            |start: usize| text[start - 1] == b'\n' && (!has_returns || text[start - 2] == b'\r');
        if !matches!(rest.get(text.len()), None | Some(b'\r' | b'\n')) {
            return None;
        }
        // The sweep comes first, since it brings the line breaks into the cache.
        let (symbols, rare) = self.sweep.run(text);
        if symbols != size.cells() || !(1..lines).all(|line| follows_break(line * stride)) {
            return None;
        }
        let drawing = Drawing::InPlace(self.cursor.at);
        self.cursor.at += text.len();
        Some((Board::over_text(size, text, stride, rare), drawing))
    }

    /// A header may promise more cells than the text can hold.
    fn room_for(&self, size: Size) -> Cells {
        Cells::with_capacity(size.cells().min(self.cursor.rest().len()))
    }

    fn finish(&self, cells: Cells, size: Size, starts: Vec<usize>) -> (Board<'a>, Drawing) {
        let board = cells.into_board(size, self.rows.alphabet.numeric);
        (board, Drawing::Rows(starts.into(), self.rows.notation))
    }
}
