//! Tests and translates the kinds of many cells at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, u8x16, u8x32, u8x64};

use crate::lang::model::alphabet::Kinds;

/// A set of kinds as two shuffle tables: the low half of a byte picks an entry, and the high half a bit of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct KindTest {
    narrow: [u8; 16],
    wide: [u8; 16],
}

const NARROW_BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];
const WIDE_BITS: [u8; 16] = [0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 128];

/// A vector of 32 or 64 cells.
trait Chunk<S: Simd>: SimdInt<S, Element = u8, Block = u8x16<S>, ByteVector = Self> {}

impl<S: Simd> Chunk<S> for u8x32<S> {}
impl<S: Simd> Chunk<S> for u8x64<S> {}

/// The entry of the table for each index, which must be below 16.
#[inline(always)]
fn look_up<S: Simd, V: Chunk<S>>(simd: S, table: &[u8; 16], indices: V) -> V {
    V::block_splat(u8x16::load_array_ref(simd, table)).swizzle_dyn_within_blocks(indices)
}

impl KindTest {
    pub fn new(kinds: Kinds) -> Self {
        let mut test = Self::default();
        for kind in kinds.iter() {
            let table = if kind < 128 {
                &mut test.narrow
            } else {
                &mut test.wide
            };
            table[usize::from(kind & 15)] |= 1 << (kind >> 4 & 7);
        }
        test
    }

    /// One bit for each of 32 cells that is in the set. Unless `WIDE`, no wide kind is.
    #[inline(always)]
    pub fn mask32<S: Simd, const WIDE: bool>(&self, simd: S, cells: &[u8; 32]) -> u32 {
        self.mask::<S, _, WIDE>(simd, u8x32::load_array_ref(simd, cells)) as u32
    }

    /// The same for 64 cells.
    #[inline(always)]
    pub fn mask64<S: Simd, const WIDE: bool>(&self, simd: S, cells: &[u8; 64]) -> u64 {
        self.mask::<S, _, WIDE>(simd, u8x64::load_array_ref(simd, cells))
    }

    #[inline(always)]
    fn mask<S: Simd, V: Chunk<S>, const WIDE: bool>(&self, simd: S, cells: V) -> u64 {
        let (low, high) = (cells & 15, cells >> 4);
        let mut hits = look_up(simd, &self.narrow, low) & look_up(simd, &NARROW_BITS, high);
        if WIDE {
            hits |= look_up(simd, &self.wide, low) & look_up(simd, &WIDE_BITS, high);
        }
        !hits.simd_eq(0).to_bitmask()
    }

    /// How many of the bytes are narrow kinds of the set.
    #[inline]
    pub fn count(&self, level: Level, bytes: &[u8]) -> usize {
        fearless_simd::dispatch!(level, simd => self.count_with(simd, bytes))
    }

    #[inline(always)]
    fn count_with<S: Simd>(&self, simd: S, bytes: &[u8]) -> usize {
        let (chunks, rest) = bytes.as_chunks::<32>();
        let Some(last) = bytes.last_chunk::<32>() else {
            let padded = std::array::from_fn(|index| rest.get(index).copied().unwrap_or(u8::MAX));
            return self.mask32::<S, false>(simd, &padded).count_ones() as usize;
        };
        let mut count = (u64::from(self.mask32::<S, false>(simd, last)) >> (32 - rest.len()))
            .count_ones() as usize;
        for chunk in chunks {
            count += self.mask32::<S, false>(simd, chunk).count_ones() as usize;
        }
        count
    }
}

/// A bit for each byte that is `wanted`, if there are from 16 to 128 bytes. For so few, `memchr` takes longer to begin.
#[inline]
pub fn matches(wanted: u8, bytes: &[u8]) -> Option<u128> {
    if !(16..=128).contains(&bytes.len()) {
        return None;
    }
    fearless_simd::dispatch!(Level::baseline(), simd => {
        let mask = |chunk| u128::from(u8x16::load_array_ref(simd, chunk).simd_eq(wanted).to_bitmask());
        let chunks = bytes.as_chunks::<16>().0.iter().rev();
        let whole = chunks.fold(0, |later, chunk| later << 16 | mask(chunk));
        Some(whole | mask(bytes.last_chunk()?) << (bytes.len() - 16))
    })
}

/// A byte for each kind.
pub struct Codes {
    pub by_kind: [u8; 256],
    /// For each block of 16 kinds in which some code is not 0: the high half of their byte, and a shuffle table.
    blocks: Vec<(u8, [u8; 32])>,
    pub level: Level,
}

impl Codes {
    pub fn new(by_kind: [u8; 256]) -> Self {
        let used = (0..)
            .zip(by_kind.as_chunks::<16>().0)
            .filter(|(_, codes)| **codes != [0; 16]);
        let blocks = used
            .map(|(high, codes)| (high, std::array::from_fn(|low| codes[low % 16])))
            .collect();
        Self {
            by_kind,
            blocks,
            level: Level::new(),
        }
    }

    /// The two must be equally long.
    #[inline]
    pub fn translate(&self, kinds: &[u8], cells: &mut [u8]) {
        let in_vectors = if kinds.len() >= 128 {
            kinds.len() / 32 * 32
        } else {
            0
        };
        if in_vectors > 0 {
            fearless_simd::dispatch!(self.level, simd => self.translate_with(simd, kinds, cells));
        }
        let ((eights, rest), (kind_eights, kind_rest)) = (
            cells[in_vectors..].as_chunks_mut::<8>(),
            kinds[in_vectors..].as_chunks::<8>(),
        );
        for (cells, kinds) in eights.iter_mut().zip(kind_eights) {
            cells
                .iter_mut()
                .zip(kinds)
                .for_each(|(cell, &kind)| *cell = self.by_kind[usize::from(kind)]);
        }
        rest.iter_mut()
            .zip(kind_rest)
            .for_each(|(cell, &kind)| *cell = self.by_kind[usize::from(kind)]);
    }

    #[inline(always)]
    fn translate_with<S: Simd>(&self, simd: S, kinds: &[u8], cells: &mut [u8]) {
        for (kinds, cells) in kinds
            .as_chunks::<32>()
            .0
            .iter()
            .zip(cells.as_chunks_mut::<32>().0)
        {
            let kinds = u8x32::load_array_ref(simd, kinds);
            let mut codes = u8x32::splat(simd, 0);
            for (high, table) in &self.blocks {
                let looked_up =
                    u8x32::load_array_ref(simd, table).swizzle_dyn_within_blocks(kinds & 15);
                codes = (kinds >> 4).simd_eq(*high).select(looked_up, codes);
            }
            codes.store_array(cells);
        }
    }
}
