//! The board as one flat array, padded so that no tabulated move needs an edge test.

use std::ops::Range;

use crate::Cell;
use crate::base::cell::Offset;
use crate::base::error::Fault;
use crate::base::meter::Meter;
use crate::engine::tabulated::table::Padding;
use crate::lang::model::alphabet::OUTSIDE;
use crate::semantics::board::Board;
use crate::semantics::eval::Frame;

/// Strides that are multiples of this would crowd a column into a few cache sets.
const CROWDED_STRIDE: usize = 256;
const STRIDE_NUDGE: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Layout {
    frame: Frame,
    stride: usize,
    plane: usize,
    /// Where the frame's first cell is.
    first: usize,
    len: usize,
}

impl Layout {
    #[inline]
    pub fn new(frame: Frame, padding: Padding) -> Self {
        let pad = padding.cells as usize;
        let level_pad = padding.levels as usize;
        // Neighbouring rows share their padding.
        let mut stride = frame.size.width + pad;
        if stride.is_multiple_of(CROWDED_STRIDE) {
            stride += STRIDE_NUDGE;
        }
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

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// From the frame's first cell to its last. Before and after it lies only padding.
    pub fn span(&self) -> Range<usize> {
        let size = self.frame.size;
        let last_row = (size.depth - 1) * self.plane + (size.height - 1) * self.stride;
        self.first..self.first + last_row + size.width
    }

    /// Fails unless a byte for each place fits in memory, and each place has a 32-bit index.
    #[inline]
    pub fn afford(&self, meter: &Meter) -> Result<(), Fault> {
        meter.afford(self.len)?;
        if u32::try_from(self.len).is_err() {
            return Err(Fault::plain("with its padding, the board is too large to search").limit());
        }
        Ok(())
    }

    #[inline]
    pub fn delta(&self, Offset { level, row, col }: Offset) -> isize {
        level as isize * self.plane as isize + row as isize * self.stride as isize + col as isize
    }

    /// The cell must be in the frame.
    #[inline]
    pub fn index(&self, cell: Cell) -> usize {
        self.first
            .wrapping_add_signed(self.delta(self.frame.frame_coordinates(cell)))
    }

    /// Writes every cell, padding included: `code` translates one kind, and `translate` a row of them.
    #[inline]
    pub fn paint(
        &self,
        board: &Board,
        code: impl Fn(u8) -> u8,
        translate: impl Fn(&[u8], &mut [u8]),
        cells: &mut [u8],
    ) {
        cells.fill(code(OUTSIDE));
        if self.frame.origin != Offset::STAY {
            for cell in self.frame.cells() {
                cells[self.index(cell)] = code(self.frame.margin_kind);
            }
        }
        let size = board.size;
        let (bytes, stride) = board.bytes();
        for level in 0..size.depth {
            let first = self.index(Cell::new(level as i64, 0, 0));
            let line = level * size.height;
            for row in 0..size.height {
                translate(
                    &bytes[(line + row) * stride..][..size.width],
                    &mut cells[first + row * self.stride..][..size.width],
                );
            }
        }
    }
}
