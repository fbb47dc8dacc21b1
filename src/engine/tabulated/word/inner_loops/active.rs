//! The list of active blocks, and how a release adds to it. It keeps the invariant of the parent module.

use super::super::planes::PlaneLayout;
use super::{LANES, Rim};

/// Set while the block may join the active list. It is never set on padding.
const ASLEEP: u32 = 1;

/// The blocks that may have something new to pull.
#[derive(Default)]
pub struct Active {
    /// By block: `ASLEEP`, and above it the marks of the releases that have woken it.
    pub(super) flags: Vec<u32>,
    pub(super) list: Vec<u32>,
    pub(super) len: usize,
    pub(super) geometry: PlaneLayout,
}

impl Active {
    pub fn reset(&mut self, geometry: PlaneLayout) {
        self.len = 0;
        if self.geometry != geometry {
            self.flags = vec![0; geometry.blocks()];
            self.list = vec![0; geometry.blocks() + LANES];
            self.geometry = geometry;
        }
        for strip in geometry.real_blocks() {
            self.flags[strip].fill(ASLEEP);
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn mark(&mut self, block: usize, marks: u8) {
        self.flags[block] |= u32::from(marks) << 1;
    }

    /// Marks the blocks of the list, and gives all the marks that they then have.
    #[inline(always)]
    pub(super) fn put_to_sleep(&mut self, marks: u8) -> u8 {
        let woken = ASLEEP | u32::from(marks) << 1;
        let mut all = 0;
        for &block in &self.list[..self.len] {
            let flags = &mut self.flags[block as usize];
            *flags |= woken;
            all |= *flags;
        }
        (all >> 1) as u8
    }
}

/// Where the new cells of a block lie, in the bits that `occupied_bytes` gives.
#[derive(Clone, Copy)]
pub(super) struct News {
    pub(super) block: usize,
    pub(super) rows: u32,
    pub(super) near_sides: u32,
}

/// Adds to the list of active blocks without a branch.
pub(super) struct Waker {
    pub(super) flags: *mut u32,
    pub(super) list: *mut u32,
    pub(super) len: usize,
    pub(super) rim: Rim,
    pub(super) across: usize,
}

impl Waker {
    /// Wakes a block, and the neighbours that its new cells can move into. All eight must lie in the plane.
    #[inline(always)]
    pub(super) unsafe fn wake_round(&mut self, news: News) {
        let News {
            block,
            rows,
            near_sides,
        } = news;
        let (rim, across) = (self.rim, self.across);
        // Even bits are the left halves of rows, and odd ones the right.
        let (left, right) = (near_sides & 0x5555_5555, near_sides & 0xaaaa_aaaa);
        // SAFETY: by this function's contract. The blocks differ, since `across` is at least 3.
        unsafe {
            self.wake([
                (block, 1),
                (block - 1, rows & rim.top),
                (block + 1, rows & rim.bottom),
                (block - across, left),
                (block + across, right),
            ]);
            if rim.has_diagonals {
                self.wake([
                    (block - across - 1, left & rim.top),
                    (block - across + 1, left & rim.bottom),
                    (block + across - 1, right & rim.top),
                    (block + across + 1, right & rim.bottom),
                ]);
            }
        }
    }

    /// Lists each block that is asleep and whose bits are not 0. The blocks must differ, and lie in the plane.
    #[inline(always)]
    unsafe fn wake<const N: usize>(&mut self, blocks: [(usize, u32); N]) {
        // SAFETY: by this function's contract. No block is listed twice, and the list has room for them all.
        unsafe {
            // All the loads come first. One that followed a store to the list would wait for its address.
            let flags = blocks.map(|(block, _)| *self.flags.add(block));
            for ((block, bits), flags) in blocks.into_iter().zip(flags) {
                let wakes = flags & u32::from(bits != 0);
                *self.flags.add(block) = flags ^ wakes;
                *self.list.add(self.len) = block as u32;
                self.len += wakes as usize;
            }
        }
    }
}
