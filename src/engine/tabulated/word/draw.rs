//! Draws the planes of a plan's masks from the board.

use fearless_simd::prelude::*;
use fearless_simd::u16x32;

use super::planes::{Bits, PlaneLayout, SIDE};
use crate::lang::model::alphabet::{Kinds, OUTSIDE};
use crate::semantics::board::simd::KindTest;
use crate::semantics::board::{Board, Size};

/// How many cells of a row are tested at once.
const CHUNK: usize = 64;
/// A smaller board is still in the cache from being read.
const FEWEST_BYTES_READ_AHEAD: usize = 1 << 20;

/// The masks come first in `planes`, which must be zeros.
#[inline(always)]
pub fn draw<S: Simd, const WIDE: bool>(
    simd: S,
    masks: &[(Kinds, KindTest)],
    board: &Board,
    geometry: PlaneLayout,
    planes: &mut [Bits],
) {
    let (bytes, stride) = board.bytes();
    let chunks = Chunks::new(bytes);
    let Size { height, width, .. } = board.size;
    for ((kinds, _), plane) in masks.iter().zip(planes.chunks_mut(geometry.blocks())) {
        if kinds.has(OUTSIDE) {
            plane.fill([u16::MAX; SIDE]);
        }
    }
    for top in (0..height).step_by(SIDE) {
        let row_count = SIDE.min(height - top);
        for left in (0..width).step_by(CHUNK) {
            if bytes.len() >= FEWEST_BYTES_READ_AHEAD {
                read_ahead(bytes, (top + SIDE) * stride + left * SIDE);
            }
            let col_count = CHUNK.min(width - left);
            let first = geometry.first_of_strip(left / SIDE) + top / SIDE;
            for (plane, (kinds, test)) in masks.iter().enumerate() {
                let outside = if kinds.has(OUTSIDE) { u64::MAX } else { 0 };
                let mut rows = [outside; SIDE];
                for (row, bits) in (top..).zip(&mut rows[..row_count]) {
                    *bits = test.mask64::<S, WIDE>(simd, chunks.at(row * stride + left));
                }
                if col_count < CHUNK {
                    let off_board = u64::MAX << col_count;
                    for bits in &mut rows {
                        *bits = *bits & !off_board | outside & off_board;
                    }
                }
                let blocks = &cut_into_blocks(simd, &rows)[..col_count.div_ceil(SIDE)];
                for (strip, block) in blocks.iter().enumerate() {
                    planes[plane * geometry.blocks() + first + strip * geometry.across()] = *block;
                }
            }
        }
    }
}

/// Brings `SIDE` chunks from `start` on into the cache. Drawing reads many rows side by side, which some
/// processors do not foresee, so the next rows are fetched meanwhile in the order in which they lie.
#[inline(always)]
fn read_ahead(bytes: &[u8], start: usize) {
    if let Some(ahead) = bytes.get(start..start + SIDE * CHUNK) {
        let (chunks, _) = ahead.as_chunks::<CHUNK>();
        std::hint::black_box(chunks.iter().fold(0, |all, chunk| all | chunk[0]));
    }
}

/// The four blocks that these rows cross, from left to right.
#[inline(always)]
fn cut_into_blocks<S: Simd>(simd: S, rows: &[u64; SIDE]) -> [Bits; CHUNK / SIDE] {
    // Every fourth `u16` belongs to one block, and each deinterleaving takes every second.
    let [upper, lower]: &[[u16; 32]; 2] = bytemuck::cast_ref(rows);
    let upper = u16x32::load_array_ref(simd, upper);
    let (even, odd) = upper.deinterleave(u16x32::load_array_ref(simd, lower));
    let (left, right) = even.deinterleave(odd);
    let mut blocks: [Bits; CHUNK / SIDE] = bytemuck::cast([left.to_array(), right.to_array()]);
    if cfg!(target_endian = "big") {
        blocks.reverse();
    }
    blocks
}

/// A board's bytes, read a whole chunk at a time even near their end.
struct Chunks<'b> {
    bytes: &'b [u8],
    /// The bytes from `tail_start` on, and then zeros.
    tail: [u8; 2 * CHUNK],
    tail_start: usize,
}

impl<'b> Chunks<'b> {
    #[inline(always)]
    fn new(bytes: &'b [u8]) -> Self {
        let tail_start = bytes.len().saturating_sub(CHUNK);
        let mut tail = [0; 2 * CHUNK];
        tail[..bytes.len() - tail_start].copy_from_slice(&bytes[tail_start..]);
        Self {
            bytes,
            tail,
            tail_start,
        }
    }

    #[inline(always)]
    fn at(&self, start: usize) -> &[u8; CHUNK] {
        let rest = if start < self.tail_start {
            &self.bytes[start..]
        } else {
            &self.tail[start - self.tail_start..]
        };
        rest.first_chunk().expect("a chunk follows each byte")
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::{Board, KindTest, Kinds, OUTSIDE, PlaneLayout, SIDE, Size, draw};

    #[test]
    fn each_cell_has_its_bit_and_all_other_bits_are_outside() {
        let sets: [&[u8]; 3] = [b".", &[b'#', OUTSIDE], &[b'.', 200]];
        let masks = sets.map(|set| {
            let kinds: Kinds = set.iter().copied().collect();
            (kinds, KindTest::new(kinds))
        });
        let mut random = oorandom::Rand32::new(1);
        for width in 1..=145 {
            for height in [1, 15, 16, 17, 35] {
                let size = Size {
                    depth: 1,
                    height,
                    width,
                };
                let any = |_| [b'.', b'#', 200][random.rand_range(0..3) as usize];
                let text: Vec<u8> = (0..height * (width + 1) - 1).map(any).collect();
                let board = Board::over_text(size, &text, width + 1, None);
                let geometry = PlaneLayout::new(size);
                let mut expected = Vec::new();
                for (kinds, _) in &masks {
                    let outside = if kinds.has(OUTSIDE) { u16::MAX } else { 0 };
                    let mut plane = vec![[outside; SIDE]; geometry.blocks()];
                    for cell in size.iter() {
                        let (block, row, bit) = geometry.locate(cell);
                        if kinds.has(board.kind(cell)) != kinds.has(OUTSIDE) {
                            plane[block][row] ^= bit;
                        }
                    }
                    expected.extend(plane);
                }
                for level in [Level::baseline(), Level::new()] {
                    let mut planes = vec![[0; SIDE]; expected.len()];
                    fearless_simd::dispatch!(level, simd => {
                        draw::<_, true>(simd, &masks, &board, geometry, &mut planes);
                    });
                    assert!(planes == expected, "{size}");
                }
            }
        }
    }
}
