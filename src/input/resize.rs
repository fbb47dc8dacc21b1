//! Changes the size of a board in the text of an input.

use std::ops::Range;

use super::CaseText;
use super::cursor::Cursor;
use super::redraw::{Edit, edit_row, edited};
use crate::Cell;
use crate::lang::model::expr::Op;
use crate::lang::model::{InputStep, Model};
use crate::semantics::board::Board;
use crate::semantics::case_data::CaseData;

impl CaseText<'_> {
    /// The text of the file, with the board cut or filled up to these rows and columns, and the numbers that state
    /// them changed. `None` if the text does not draw the board in lines.
    pub(crate) fn resized(
        &self,
        sides: [usize; 2],
        filler: &str,
        case: &CaseData,
        model: &Model,
    ) -> Option<String> {
        let mut edits = stated_sides(sides, case, model);
        for level in (0..case.board.size.depth).filter(|_| self.is_drawn()) {
            edits.push(self.resized_level(level as i64, sides, filler, &case.board, model)?);
        }
        edits.sort_by_key(|(range, _)| range.start);
        let in_file = |range| self.input.input.file_at(self.input.fences, range);
        let text = in_file(0..0).1.to_owned();
        Some(edits.into_iter().rfold(text, |text, (range, new)| {
            edited(&text, (in_file(range).2, new))
        }))
    }

    /// What stands between two cells, and between two rows, is repeated as it is.
    fn resized_level(
        &self,
        level: i64,
        [rows, cols]: [usize; 2],
        filler: &str,
        board: &Board,
        model: &Model,
    ) -> Option<Edit> {
        let (text, size) = (self.start.text, board.size);
        let place = |row: usize, col: usize| -> Option<Range<usize>> {
            let (reader, at) =
                self.drawing
                    .row_of(Cell::new(level, row as i64, col as i64), board, model)?;
            Some(edit_row(&reader, Cursor { text, at }, col, "")?.0)
        };
        let between = |first: Option<Range<usize>>, second: Option<Range<usize>>| {
            text.get(first?.end..second?.start)
        };
        let gap = between(place(0, 0), place(0, 1)).unwrap_or(if board.numeric { " " } else { "" });
        // Staggered rows are indented in turns.
        let line_break = |row: usize| {
            let written = |row: usize| between(place(row, size.width - 1), place(row + 1, 0));
            written(row).or(written(row % 2)).unwrap_or("\n")
        };
        let mut new = String::new();
        for row in 0..rows {
            let symbol = |col| match place(row, col) {
                // A row may leave out the spaces at its end.
                Some(range) if range.is_empty() => " ",
                Some(range) => &text[range],
                None => filler,
            };
            new += &Vec::from_iter((0..cols).map(symbol)).join(gap);
            new += if row + 1 < rows { line_break(row) } else { "" };
        }
        Some((
            place(0, 0)?.start..place(size.height - 1, size.width - 1)?.end,
            new,
        ))
    }
}

/// Edits to the numbers that are read as the board's rows and columns.
fn stated_sides(sides: [usize; 2], case: &CaseData, model: &Model) -> Vec<Edit> {
    let mut edits = Vec::new();
    for step in model.input.steps() {
        if let InputStep::Grid { sizes, .. } | InputStep::Fill { sizes, .. } = step {
            for (size, side) in sizes[usize::from(sizes.len() == 3)..].iter().zip(sides) {
                if let Op::Read(slot) = size.op
                    && let Some(place) = case.places.get(slot).filter(|place| !place.is_empty())
                    && edits.iter().all(|(earlier, _)| earlier != place)
                {
                    edits.push((place.clone(), side.to_string()));
                }
            }
        }
    }
    edits
}
