//! Changes a cell in the text of an input.

use super::Case;
use super::cursor::is_blank;
use super::grid::Drawing;
use super::row::RowReader;
use crate::Cell;
use crate::board::Cells;

impl Case<'_> {
    /// Whether the input draws the board row by row.
    pub(crate) fn is_drawn(&self) -> bool {
        !matches!(self.drawing, Drawing::Nowhere)
    }

    /// The text of the file that draws `cell`, with `symbol` in the place of the cell's own.
    pub(crate) fn redrawn(&self, cell: Cell, symbol: &str) -> Option<String> {
        let board = &self.board;
        if !board.size.contains(cell) {
            return None;
        }
        let line = cell.level as usize * board.size.height + cell.row as usize;
        let mut rows = RowReader::new(self.rules.model(), board.numeric);
        let mut row = self.start;
        row.at = match &self.drawing {
            Drawing::Nowhere => return None,
            Drawing::InPlace(start) => start + line * board.bytes().1,
            Drawing::Rows(starts, notation) => {
                rows.notation = *notation;
                *starts.get(line)?
            }
        };
        let after = |cells: usize| {
            let mut cursor = row;
            let count = rows.read(&mut cursor, cells, &mut Cells::default()).ok()?;
            Some((cursor.at, count))
        };
        let col = cell.col as usize;
        let ((start, before), (end, _)) = (after(col)?, after(col + 1)?);

        let separates = |symbol: char| {
            !rows.keeps_spaces && is_blank(symbol) || board.numeric && ",;\"".contains(symbol)
        };
        let own = row.text.get(start..end)?.trim_start_matches(separates);
        let start = end - own.len();
        let range = start..start + own.trim_end_matches(separates).len();
        let (_, text, range) = self.source.input.file_at(self.source.fences, range);
        // A row may leave out the spaces at its end.
        let spaces = " ".repeat(col - before);
        Some([&text[..range.start], &spaces, symbol, &text[range.end..]].concat())
    }
}
