//! The board as one flat array, padded so that no tabulated move needs an edge test.

use crate::Cell;
use crate::cell::Offset;
use crate::eval::{Frame, Machine};
use crate::model::alphabet::OUTSIDE;
use crate::table::{StateId, Table};

/// A cell of the layout, in a state.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Node {
    pub state: StateId,
    pub cell: u32,
}

/// A node with a cost at which it was reached.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct Source {
    pub node: Node,
    pub cost: u64,
}

/// Stands for every cell off the board, where that is the goal. It is always padding.
pub const BEYOND: u32 = 0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Layout {
    frame: Frame,
    stride: usize,
    plane: usize,
    /// Where the frame's first cell is.
    first: usize,
    pub len: usize,
}

impl Layout {
    pub fn new(table: &Table) -> Self {
        let frame = table.mover.machine.frame;
        let (pad, level_pad) = (table.terms.pad as usize, table.terms.level_pad as usize);
        // Neighbouring rows share their padding. A stride that is a multiple of 256 would crowd a
        // column into a few cache sets.
        let stride = frame.size.width + pad;
        let stride = if stride.is_multiple_of(256) {
            stride + 16
        } else {
            stride
        };
        let plane = (frame.size.height + pad) * stride;
        let first = level_pad * plane + pad * stride + pad;
        Self {
            frame,
            stride,
            plane,
            first,
            len: first + (frame.size.depth + level_pad) * plane,
        }
    }

    /// Layouts that agree in these give every offset the same delta.
    pub fn strides(&self) -> [isize; 2] {
        [
            self.stride as isize,
            if self.frame.size.depth > 1 {
                self.plane as isize
            } else {
                0
            },
        ]
    }

    #[inline]
    pub fn delta(&self, Offset { level, row, col }: Offset) -> isize {
        level as isize * self.plane as isize + row as isize * self.stride as isize + col as isize
    }

    /// The cell must be in the frame.
    #[inline]
    pub fn index(&self, cell: Cell) -> u32 {
        self.first
            .wrapping_add_signed(self.delta(self.frame.own(cell))) as u32
    }

    #[inline]
    pub fn index_or_beyond(&self, cell: Cell) -> u32 {
        if self.frame.contains(cell) {
            self.index(cell)
        } else {
            BEYOND
        }
    }

    #[inline]
    pub fn cell(&self, index: u32) -> Cell {
        let (index, plane, stride) = (
            index - self.first as u32,
            self.plane as u32,
            self.stride as u32,
        );
        let (level, rest) = if index < plane {
            (0, index)
        } else {
            (index / plane, index % plane)
        };
        let origin = self.frame.origin;
        Cell::new(
            level.into(),
            i64::from(rest / stride) - origin.row,
            i64::from(rest % stride) - origin.col,
        )
    }

    /// Writes every cell, padding included: `code` translates one kind, and `translate` a row of them.
    #[inline]
    pub fn paint(
        &self,
        machine: &Machine,
        code: impl Fn(u8) -> u8,
        translate: impl Fn(&[u8], &mut [u8]),
        cells: &mut [u8],
    ) {
        cells.fill(code(OUTSIDE));
        if self.frame.origin != Offset::STAY {
            self.frame
                .cells()
                .for_each(|cell| cells[self.index(cell) as usize] = code(self.frame.margin_kind));
        }
        let (size, (bytes, stride)) = (machine.board.size, machine.board.bytes());
        for level in 0..size.depth {
            let (first, line) = (
                self.index(Cell::new(level as i64, 0, 0)) as usize,
                level * size.height,
            );
            for row in 0..size.height {
                translate(
                    &bytes[(line + row) * stride..][..size.width],
                    &mut cells[first + row * self.stride..][..size.width],
                );
            }
        }
    }
}
