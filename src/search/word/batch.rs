//! Lists of blocks, which the vector loops add to without a branch.

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u16x16};

use super::planes::{Bits, Geometry, SIDE};
use crate::Cell;

/// Blocks with some bits each. Its lists only grow, so that adding needs no branch.
#[derive(Default)]
pub struct Batch {
    blocks: Vec<u32>,
    bits: Vec<Bits>,
    len: usize,
}

impl Batch {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &Bits)> {
        self.blocks[..self.len]
            .iter()
            .map(|&block| block as usize)
            .zip(&self.bits)
    }

    #[inline]
    fn make_room(&mut self, more: usize) {
        if self.blocks.len() <= self.len + more {
            self.blocks.resize(2 * (self.len + more) + 1, 0);
            self.bits.resize(self.blocks.len(), Bits::default());
        }
    }

    /// Becomes the blocks of `other`, with all their bits set.
    pub fn cover(&mut self, other: &Self) {
        self.clear();
        self.make_room(other.len);
        self.len = other.len;
        self.blocks[..other.len].copy_from_slice(&other.blocks[..other.len]);
        self.bits[..other.len].fill([u16::MAX; SIDE]);
    }

    pub fn add_cell(&mut self, cell: Cell, geometry: &Geometry) {
        assert!(
            (cell.row as usize) < geometry.bands * SIDE
                && (cell.col as usize) < geometry.strips * SIDE
        );
        let (block, row, bit) = geometry.locate(cell);
        self.make_room(1);
        (self.blocks[self.len], self.bits[self.len]) = (block as u32, Bits::default());
        self.bits[self.len][row] = bit;
        self.len += 1;
    }

    pub(super) fn writer(&mut self, more: usize) -> Writer<'_> {
        self.make_room(more);
        Writer {
            blocks: self.blocks.as_mut_ptr(),
            bits: self.bits.as_mut_ptr(),
            at: self.len,
            len: &mut self.len,
        }
    }
}

/// Adds to a batch, with the length kept in a register until it is dropped.
pub(super) struct Writer<'b> {
    blocks: *mut u32,
    bits: *mut Bits,
    at: usize,
    len: &'b mut usize,
}

impl Writer<'_> {
    /// Keeps the block only if `evidence` has any bits. The caller must stay within the room that it asked for.
    #[inline(always)]
    pub(super) unsafe fn add<S: Simd>(&mut self, block: u32, bits: u16x16<S>, evidence: u16x16<S>) {
        // SAFETY: `at` is within the room made, by this function's contract.
        unsafe { (*self.blocks.add(self.at), *self.bits.add(self.at)) = (block, bits.to_array()) };
        self.at += usize::from(occupied_bytes(evidence) != 0);
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        *self.len = self.at;
    }
}

/// Two bits a row: its left half, then its right half.
#[inline(always)]
pub fn occupied_bytes<S: Simd>(bits: u16x16<S>) -> u32 {
    let bytes: u8x32<S> = bits.bitcast();
    !(bytes.simd_eq(0).to_bitmask() as u32)
}
