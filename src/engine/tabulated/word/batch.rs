//! Lists of blocks, which the vector loops add to without a branch.

use super::planes::{Bits, PlaneLayout, SIDE};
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
            self.grow(more);
        }
    }

    #[cold]
    fn grow(&mut self, more: usize) {
        self.blocks.resize(2 * (self.len + more) + 1, 0);
        self.bits.resize(self.blocks.len(), Bits::default());
    }

    /// Becomes the blocks of `other`, with all their bits set.
    pub fn cover(&mut self, other: &Self) {
        self.clear();
        self.make_room(other.len);
        self.len = other.len;
        self.blocks[..other.len].copy_from_slice(&other.blocks[..other.len]);
        self.bits[..other.len].fill([u16::MAX; SIDE]);
    }

    pub fn add_cell(&mut self, cell: Cell, geometry: &PlaneLayout) {
        let (block, row, bit) = geometry.locate(cell);
        self.make_room(1);
        self.blocks[self.len] = block as u32;
        self.bits[self.len] = Bits::default();
        self.bits[self.len][row] = bit;
        self.len += 1;
    }

    /// Its two lists, with room for more than `more` entries past the length, which is the caller's to raise.
    #[inline]
    pub fn with_room(&mut self, more: usize) -> (&mut [u32], &mut [Bits], &mut usize) {
        self.make_room(more);
        (&mut self.blocks, &mut self.bits, &mut self.len)
    }

    /// What so many entries take, with the room that is made beyond them.
    pub fn bytes_for(entries: usize) -> usize {
        2 * entries * (size_of::<u32>() + size_of::<Bits>())
    }
}

/// The cells that are claimed, by the cost at which they are due.
#[derive(Default)]
pub struct Ring(Vec<Batch>);

impl Ring {
    /// Empties it, for cells that wait no longer than this.
    pub fn reset(&mut self, longest_wait: u64) {
        let length = (longest_wait as usize + 1).next_power_of_two();
        self.0.resize_with(length, Batch::default);
        self.0.iter_mut().for_each(Batch::clear);
    }

    #[inline]
    pub fn due(&mut self, cost: u64) -> &mut Batch {
        let slot = cost as usize & (self.0.len() - 1);
        &mut self.0[slot]
    }

    /// How many entries its batches have in all.
    #[inline]
    pub fn waiting(&self) -> usize {
        self.0.iter().map(Batch::len).sum()
    }
}
