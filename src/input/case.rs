//! Where one case stands in the input, for the messages that point into it.

use std::ops::Range;
use std::sync::LazyLock;

use super::cursor::Cursor;
use super::grid::Drawing;
use super::text::{Fences, Input};
use crate::Cell;
use crate::base::error::Excerpt;
use crate::lang::model::Model;
use crate::semantics::board::Board;

/// An input, with the code fences that some rules ignore in it.
#[derive(Clone, Copy)]
pub struct InputText<'a> {
    pub(super) input: &'a Input,
    pub(super) fences: Fences,
}

impl InputText<'_> {
    pub fn excerpt(self, range: Range<usize>) -> Excerpt {
        self.input.excerpt(self.fences, range)
    }
}

#[derive(Clone)]
pub struct CaseText<'a> {
    pub input: InputText<'a>,
    pub(super) drawing: Drawing,
    /// Where the case's own text begins.
    pub(super) start: Cursor<'a>,
}

impl CaseText<'_> {
    /// For a case that was not read from any input.
    pub fn none() -> Self {
        static NO_TEXT: LazyLock<Input> = LazyLock::new(|| Input::new("the board", ""));
        Self {
            input: InputText {
                input: &NO_TEXT,
                fences: Fences {
                    backticks: false,
                    tildes: false,
                },
            },
            drawing: Drawing::Nowhere,
            start: Cursor { text: "", at: 0 },
        }
    }

    pub fn first_line(&self) -> Range<usize> {
        let mut cursor = self.start;
        cursor.skip_blanks();
        cursor.line()
    }

    /// Where the text draws a cell of the case's board, if it does.
    pub fn locate(&self, cell: Cell, board: &Board, model: &Model) -> Option<Range<usize>> {
        self.drawing.locate(cell, board, self.start.text, model)
    }
}
