//! Changes a cell in the text of an input.

use std::ops::Range;

use super::CaseText;
use super::array::{ArrayToken, Walker, find_array};
use super::cursor::{Cursor, is_blank};
use super::grid::Drawing;
use super::row::RowReader;
use crate::Cell;
use crate::lang::model::Model;
use crate::semantics::board::{Board, Cells};

/// Bytes of a text, and what takes their place.
pub(super) type Edit = (Range<usize>, String);

impl CaseText<'_> {
    /// Whether the input spells out each cell of the board.
    pub(crate) fn is_drawn(&self) -> bool {
        !matches!(self.drawing, Drawing::Nowhere)
    }

    /// The text of the file that draws `cell`, with `symbol` in the place of the cell's own.
    pub(crate) fn redrawn(
        &self,
        cell: Cell,
        symbol: &str,
        board: &Board,
        model: &Model,
    ) -> Option<String> {
        let cursor = |at| Cursor { at, ..self.start };
        let (range, new) = if let Drawing::Array(at) = self.drawing {
            Self::edit_array(cursor(at), cell, symbol, board, model)?
        } else {
            let (rows, at) = self.drawing.row_of(cell, board, model)?;
            edit_row(&rows, cursor(at), cell.col as usize, symbol)?
        };
        let (_, text, range) = self.input.input.file_at(self.input.fences, range);
        Some(edited(text, (range, new)))
    }

    fn edit_array(
        mut cursor: Cursor,
        cell: Cell,
        symbol: &str,
        board: &Board,
        model: &Model,
    ) -> Option<Edit> {
        let closer = find_array(&mut cursor).ok()?.closer;
        let mut walker = Walker::new(cursor, closer);
        let (mut row, mut col) = (0, 0);
        loop {
            let (piece, range) = walker.next().ok()??;
            let item = &cursor.text[range.clone()];
            match piece {
                ArrayToken::Row(text) if row == cell.row => {
                    let edit =
                        Self::edit_quoted_row(&text, cell.col as usize, symbol, board, model)?;
                    return Some((range, quoted_like(item, &edited(&text, edit))));
                }
                ArrayToken::Row(_) | ArrayToken::RowEnd => (row, col) = (row + 1, 0),
                _ if (row, col) != (cell.row, cell.col) => col += 1,
                _ if quotes(item).is_none() && symbol.parse::<i64>().is_ok() => {
                    return Some((range, symbol.into()));
                }
                _ => return Some((range, quoted_like(item, symbol))),
            }
        }
    }

    fn edit_quoted_row(
        text: &str,
        col: usize,
        symbol: &str,
        board: &Board,
        model: &Model,
    ) -> Option<Edit> {
        // With nothing between them, each digit is a cell.
        if text.chars().count() == board.size.width {
            let (at, old) = text.char_indices().nth(col)?;
            return Some((at..at + old.len_utf8(), symbol.into()));
        }
        let rows = RowReader::new(model, board.numeric);
        edit_row(&rows, Cursor { text, at: 0 }, col, symbol)
    }
}

pub(super) fn edited(text: &str, (range, new): Edit) -> String {
    [&text[..range.start], &new, &text[range.end..]].concat()
}

pub(super) fn edit_row(rows: &RowReader, row: Cursor, col: usize, symbol: &str) -> Option<Edit> {
    let after = |cells: usize| {
        let mut cursor = row;
        let count = rows.read(&mut cursor, cells, &mut Cells::default()).ok()?;
        Some((cursor.at, count))
    };
    let ((start, before), (end, _)) = (after(col)?, after(col + 1)?);
    let separates = |symbol: char| {
        !rows.keeps_spaces && is_blank(symbol) || rows.alphabet.numeric && ",;\"".contains(symbol)
    };
    let old = row.text.get(start..end)?.trim_start_matches(separates);
    let start = end - old.len();
    let range = start..start + old.trim_end_matches(separates).len();
    // A row may leave out the spaces at its end.
    Some((range, " ".repeat(col - before) + symbol))
}

/// The marks round an item of an array, if it is in quotes.
fn quotes(item: &str) -> Option<(char, char)> {
    let mut marks = item.chars();
    let (opening, closing) = (marks.next()?, marks.next_back()?);
    "\"'“‘".contains(opening).then_some((opening, closing))
}

/// `text` in the quotes that `item` has, or else in those of JSON.
fn quoted_like(item: &str, text: &str) -> String {
    match quotes(item) {
        Some((opening, closing)) if !text.contains([closing, '\\']) => {
            format!("{opening}{text}{closing}")
        }
        _ => serde_json::Value::from(text).to_string(),
    }
}
