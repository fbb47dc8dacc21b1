//! Tests and translates the kinds of 32 cells at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, u8x16, u8x32};

use crate::model::alphabet::Kinds;

/// A set of kinds as two shuffle tables: the low half of a byte picks an entry, and the high half a bit of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct KindTest {
    narrow: [u8; 32],
    wide: [u8; 32],
}

/// How many parts of a long text are read side by side.
const STREAMS: usize = 8;
/// A page of memory for each, since a processor follows one stream in a page.
const FEWEST_BYTES_STREAMED: usize = STREAMS * 4096;

const NARROW_BITS: [u8; 32] = bit_table(0);
const WIDE_BITS: [u8; 32] = bit_table(8);

const fn bit_table(first: usize) -> [u8; 32] {
    let (mut table, mut bit) = ([0; 32], 0);
    while bit < 8 {
        (table[first + bit], table[16 + first + bit]) = (1 << bit, 1 << bit);
        bit += 1;
    }
    table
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
            table[usize::from(kind & 15) + 16] |= 1 << (kind >> 4 & 7);
        }
        test
    }

    /// One bit for each cell that is in the set. Unless `WIDE`, no wide kind is.
    #[inline(always)]
    pub fn mask<S: Simd, const WIDE: bool>(&self, simd: S, cells: &[u8; 32]) -> u32 {
        let cells = u8x32::load_array_ref(simd, cells);
        let (low, high) = (cells & 15, cells >> 4);
        let mut hits = u8x32::load_array_ref(simd, &self.narrow).swizzle_dyn_within_blocks(low)
            & u8x32::load_array_ref(simd, &NARROW_BITS).swizzle_dyn_within_blocks(high);
        if WIDE {
            hits |= u8x32::load_array_ref(simd, &self.wide).swizzle_dyn_within_blocks(low)
                & u8x32::load_array_ref(simd, &WIDE_BITS).swizzle_dyn_within_blocks(high);
        }
        !(hits.simd_eq(0).to_bitmask() as u32)
    }

    /// How many of the bytes are narrow kinds of the set.
    #[inline]
    pub fn count(&self, level: Level, bytes: &[u8]) -> usize {
        if bytes.len() >= FEWEST_BYTES_STREAMED {
            return self.count_in_streams(level, bytes);
        }
        fearless_simd::dispatch!(level, simd => self.count_with(simd, bytes))
    }

    /// A long text is seldom in the cache, and a processor fetches several streams faster than one.
    #[inline(never)]
    fn count_in_streams(&self, level: Level, bytes: &[u8]) -> usize {
        let chunks = bytes.as_chunks::<32>().0;
        let length = chunks.len() / STREAMS;
        fearless_simd::dispatch!(level, simd => {
            let mut count = self.count_with(simd, &bytes[32 * STREAMS * length..]);
            for place in 0..length {
                for stream in 0..STREAMS {
                    let chunk = &chunks[stream * length + place];
                    count += self.mask::<_, false>(simd, chunk).count_ones() as usize;
                }
            }
            count
        })
    }

    #[inline(always)]
    fn count_with<S: Simd>(&self, simd: S, bytes: &[u8]) -> usize {
        let (chunks, rest) = bytes.as_chunks::<32>();
        let Some(last) = bytes.last_chunk::<32>() else {
            let padded = std::array::from_fn(|index| rest.get(index).copied().unwrap_or(u8::MAX));
            return self.mask::<S, false>(simd, &padded).count_ones() as usize;
        };
        let mut count = (u64::from(self.mask::<S, false>(simd, last)) >> (32 - rest.len()))
            .count_ones() as usize;
        for chunk in chunks {
            count += self.mask::<S, false>(simd, chunk).count_ones() as usize;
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
    /// The sixteens of kinds that have any code but 0: the high half of their byte, and a shuffle table.
    sixteens: Vec<(u8, [u8; 32])>,
    pub level: Level,
}

impl Codes {
    pub fn new(by_kind: [u8; 256]) -> Self {
        let used = (0..)
            .zip(by_kind.as_chunks::<16>().0)
            .filter(|(_, codes)| **codes != [0; 16]);
        let sixteens = used
            .map(|(high, codes)| (high, std::array::from_fn(|low| codes[low % 16])))
            .collect();
        Self {
            by_kind,
            sixteens,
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
            for (high, table) in &self.sixteens {
                let own = u8x32::load_array_ref(simd, table).swizzle_dyn_within_blocks(kinds & 15);
                codes = (kinds >> 4).simd_eq(*high).select(own, codes);
            }
            codes.store_array(cells);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{FEWEST_BYTES_STREAMED, KindTest, Level};

    #[test]
    fn short_and_long_texts_are_counted_whole() {
        let test = KindTest::new(b".#".iter().copied().collect());
        let mut random = oorandom::Rand32::new(1);
        for length in (0..100).chain(FEWEST_BYTES_STREAMED - 1..FEWEST_BYTES_STREAMED + 300) {
            let any = |_| b".#x\n\xff"[random.rand_range(0..5) as usize];
            let text: Vec<u8> = (0..length).map(any).collect();
            let expected = text.iter().filter(|byte| b".#".contains(byte)).count();
            assert_eq!(test.count(Level::new(), &text), expected, "{length}");
        }
    }
}
