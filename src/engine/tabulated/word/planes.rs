//! Bit planes: strips 16 columns wide, with a `u16` for each row.
//!
//! A block of 16×16 cells is then one vector, and a shift by rows is an unaligned load. All planes lie
//! in one array, each with a ring of padding blocks.

use crate::Cell;
use crate::engine::tabulated::flat::Patch;
use crate::semantics::board::Size;

pub const SIDE: usize = 16;
pub type Bits = [u16; SIDE];

/// The safety of the inner loops rests on `new`: it leaves a block of padding on every side of the real ones.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PlaneLayout {
    /// Columns of blocks, and rows of them.
    strips: usize,
    bands: usize,
    /// From a block to the one on its right. Odd, which spreads a band over the cache's sets.
    across: usize,
    /// In one plane, with the padding.
    blocks: usize,
}

impl PlaneLayout {
    pub fn new(size: Size) -> Self {
        let strips = size.width.div_ceil(SIDE);
        let bands = size.height.div_ceil(SIDE);
        let across = (bands + 1) | 1;
        Self {
            strips,
            bands,
            across,
            blocks: (strips + 2) * across + 2,
        }
    }

    pub fn across(&self) -> usize {
        self.across
    }

    pub fn blocks(&self) -> usize {
        self.blocks
    }

    /// The blocks that are not padding, a strip at a time.
    pub fn real_blocks(self) -> impl Iterator<Item = std::ops::Range<usize>> {
        (0..self.strips)
            .map(move |strip| self.first_of_strip(strip)..self.first_of_strip(strip) + self.bands)
    }

    pub fn plane_len(&self) -> usize {
        self.blocks * SIDE
    }

    pub fn first_of_strip(&self, strip: usize) -> usize {
        (strip + 1) * self.across + 1
    }

    /// A block of padding that has neighbours on all sides.
    pub fn spare_block(&self) -> usize {
        self.first_of_strip(0) + self.bands
    }

    /// A cell's block, its row there, and its bit in that row.
    pub fn locate(&self, cell: Cell) -> (usize, usize, u16) {
        let (row, col) = (cell.row as usize, cell.col as usize);
        (
            self.first_of_strip(col / SIDE) + row / SIDE,
            row % SIDE,
            1 << (col % SIDE),
        )
    }

    pub fn patch(&self, block: usize, rows: Bits) -> Patch {
        let top = (block - 1) % self.across * SIDE;
        let left = ((block - 1) / self.across - 1) * SIDE;
        Patch {
            corner: Cell::flat(top as i64, left as i64),
            rows,
        }
    }
}
