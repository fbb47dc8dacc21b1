//! The board with its margin.

use super::Machine;
use crate::Cell;
use crate::base::cell::Offset;
use crate::base::error::Fault;
use crate::base::limits;
use crate::lang::model::TileId;
use crate::lang::model::alphabet::{Kind, OUTSIDE};
use crate::lang::model::expr::Expr;
use crate::semantics::board::Size;

/// The board with its margin: every cell that is not outside.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Frame {
    pub size: Size,
    /// Where the board's first cell lies in it.
    pub origin: Offset,
    pub margin_kind: Kind,
}

impl Frame {
    pub fn around(size: Size) -> Self {
        Self {
            size,
            origin: Offset::STAY,
            margin_kind: OUTSIDE,
        }
    }

    /// Turns the board's coordinates into the frame's, which begin at the margin's corner.
    #[inline]
    pub fn frame_coordinates(&self, cell: Cell) -> Cell {
        Cell::new(
            cell.level,
            cell.row.wrapping_add(self.origin.row),
            cell.col.wrapping_add(self.origin.col),
        )
    }

    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        self.size.contains(self.frame_coordinates(cell))
    }

    #[inline]
    pub fn rank(&self, cell: Cell) -> usize {
        self.size.rank(self.frame_coordinates(cell))
    }

    /// The cell of this rank.
    #[inline]
    pub fn cell(&self, rank: usize) -> Cell {
        let shifted = self
            .size
            .cell(rank / self.size.width, rank % self.size.width);
        Cell::new(
            shifted.level,
            shifted.row - self.origin.row,
            shifted.col - self.origin.col,
        )
    }

    /// The size without the margin.
    pub fn board(&self) -> Size {
        Size {
            depth: self.size.depth,
            height: self.size.height - 2 * self.origin.row as usize,
            width: self.size.width - 2 * self.origin.col as usize,
        }
    }

    pub fn cells(self) -> impl Iterator<Item = Cell> {
        self.size.iter().map(move |cell| {
            Cell::new(
                cell.level,
                cell.row - self.origin.row,
                cell.col - self.origin.col,
            )
        })
    }
}

impl Machine<'_> {
    pub(super) fn frame_with_margin(&mut self, expr: &Expr, tile: TileId) -> Result<Frame, Fault> {
        let model = self.model;
        let margin = self.integer(expr)?;
        if margin < 0 {
            return Err(
                Fault::at(expr.span, format!("a margin cannot be {margin} cells wide"))
                    .label("negative"),
            );
        }
        // Edges that join leave no room for a margin.
        let origin = Offset::flat(
            if model.wrap_rows { 0 } else { margin },
            if model.wrap_cols { 0 } else { margin },
        );
        let Size {
            depth,
            height,
            width,
        } = self.board.size;
        let padded = |length: usize, margin: i64| {
            length.saturating_add(usize::try_from(margin.saturating_mul(2)).unwrap_or(usize::MAX))
        };
        let size = Size {
            depth,
            height: padded(height, origin.row),
            width: padded(width, origin.col),
        };
        if size.height.saturating_mul(size.width).saturating_mul(depth) > limits::CELLS {
            let message = format!(
                "with its margin, the board has more than the limit of {} cells",
                limits::CELLS
            );
            return Err(Fault::at(expr.span, message)
                .label(format!("this is {margin}"))
                .limit());
        }
        Ok(Frame {
            size,
            origin,
            margin_kind: self.alphabet.plain_kind(tile),
        })
    }
}
