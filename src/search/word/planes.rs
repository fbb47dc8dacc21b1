//! Bit planes: strips 16 columns wide, with a `u16` for each row.
//!
//! A block of 16×16 cells is then one vector, and a shift by rows is an unaligned load. All planes lie
//! in one array, each with a ring of padding blocks.

use fearless_simd::prelude::*;

use super::plan::Plan;
use crate::Cell;
use crate::board::{Board, Size};
use crate::model::alphabet::OUTSIDE;
use crate::search::flat::Patch;

pub const SIDE: usize = 16;
pub type Bits = [u16; SIDE];

/// The kernel's safety rests on `new`: it leaves a block of padding on every side of the real ones.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Geometry {
    /// Columns of blocks, and rows of them.
    strips: usize,
    bands: usize,
    /// From a block to the one on its right. Odd, which spreads a band over the cache's sets.
    across: usize,
    /// In one plane, with the padding.
    blocks: usize,
}

impl Geometry {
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

    fn first_of_strip(&self, strip: usize) -> usize {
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

/// Draws the plane of each of the plan's masks. They come first in `planes`, which must be zeros.
#[inline(always)]
pub fn draw<S: Simd, const WIDE: bool>(
    simd: S,
    plan: &Plan,
    board: &Board,
    geometry: Geometry,
    planes: &mut [u16],
) {
    let (bytes, stride) = board.bytes();
    let Size { height, width, .. } = board.size;
    let strip_len = geometry.across * SIDE;
    let planes = &mut planes[..plan.masks.len() * geometry.plane_len()];
    for ((kinds, _), plane) in plan
        .masks
        .iter()
        .zip(planes.chunks_exact_mut(geometry.plane_len()))
    {
        if kinds.has(OUTSIDE) {
            plane.fill(u16::MAX);
        }
    }
    for top in (0..height).step_by(SIDE) {
        for left in (0..width).step_by(2 * SIDE) {
            // Two blocks side by side are fetched once for all the masks.
            let mut text = [[0; 2 * SIDE]; SIDE];
            let mut on_board = [0; SIDE];
            for row in 0..SIDE.min(height - top) {
                let rest = &bytes[(top + row) * stride + left..];
                text[row] = rest.first_chunk().copied().unwrap_or_else(|| padded(rest));
                on_board[row] = u32::MAX >> (2 * SIDE).saturating_sub(width - left);
            }
            let first = geometry.first_of_strip(left / SIDE) * SIDE + top;
            for (place, (kinds, test)) in plan.masks.iter().enumerate() {
                let outside = if kinds.has(OUTSIDE) { u32::MAX } else { 0 };
                let mut rows = [0; SIDE];
                for row in 0..SIDE {
                    rows[row] = test.mask::<S, WIDE>(simd, &text[row]);
                }
                let mut halves = [[0; SIDE]; 2];
                for row in 0..SIDE {
                    let bits = rows[row] & on_board[row] | outside & !on_board[row];
                    halves[0][row] = bits as u16;
                    halves[1][row] = (bits >> SIDE) as u16;
                }
                let blocks = &mut planes[place * geometry.plane_len() + first..];
                blocks[..SIDE].copy_from_slice(&halves[0]);
                blocks[strip_len..][..SIDE].copy_from_slice(&halves[1]);
            }
        }
    }
}

#[cold]
fn padded(rest: &[u8]) -> [u8; 32] {
    std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0))
}
