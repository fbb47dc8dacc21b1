//! A single SIMD pass over a grid that is used without copying. It counts the known symbols, and lists the rare ones.

use fearless_simd::{Level, Simd};

use crate::lang::model::alphabet::{Alphabet, Kinds};
use crate::lang::model::{Location, Model};
use crate::semantics::board::RareCells;
use crate::semantics::board::simd::KindTest;

/// How many bytes are tested at once.
const CHUNK: usize = 64;
/// In a shorter text, looking for a cell again is quicker than keeping a list.
const FEWEST_BYTES_LISTED: usize = 1024;
/// If there are more rare cells than this, none is listed.
const MOST_RARE_CELLS: usize = 8;
/// How many parts of a long text are read side by side. Such a text is seldom in the cache, and a
/// processor fetches several streams faster than one.
const STREAMS: usize = 8;
/// One page for each stream, since the hardware prefetcher follows one stream in a page.
const FEWEST_BYTES_STREAMED: usize = STREAMS * 4096;

pub struct Sweep {
    known: KindTest,
    /// The kinds of the start and the goal, where the rules want just one of each.
    rare_kinds: Kinds,
    rare: KindTest,
    level: Level,
}

impl Sweep {
    pub fn of_board(model: &Model) -> Self {
        let goal = model.query.goal.location();
        let mut rare = Kinds::default();
        for location in [&model.query.start.location].into_iter().chain(goal) {
            if let Location::On { tiles, any: false } = location {
                rare = rare.or(model.characters.kinds_of(tiles, false));
            }
        }
        Self::new(model.characters.narrow, rare)
    }

    pub fn of_layer(alphabet: &Alphabet) -> Self {
        Self::new(alphabet.narrow, Kinds::default())
    }

    fn new(known: Kinds, rare: Kinds) -> Self {
        Self {
            known: KindTest::new(known),
            rare_kinds: rare,
            rare: KindTest::new(rare),
            level: Level::new(),
        }
    }

    /// How many of the bytes are known symbols, and the rare cells if they were listed.
    #[inline]
    pub(super) fn run(&self, text: &[u8]) -> (usize, Option<Box<RareCells>>) {
        if text.len() < FEWEST_BYTES_LISTED {
            return (self.known.count(self.level, text), None);
        }
        let mut indices = Vec::new();
        let count = self.count_and_list(text, &mut indices);
        if indices.len() > MOST_RARE_CELLS {
            return (count, None);
        }
        indices.sort_unstable();
        let kinds = self.rare_kinds;
        (count, Some(Box::new(RareCells { kinds, indices })))
    }

    #[inline(never)]
    fn count_and_list(&self, text: &[u8], indices: &mut Vec<usize>) -> usize {
        let (chunks, rest) = text.as_chunks::<CHUNK>();
        // The padding byte is never a known symbol.
        let mut last = [u8::MAX; CHUNK];
        last[..rest.len()].copy_from_slice(rest);
        let is_long = text.len() >= FEWEST_BYTES_STREAMED;
        let stream_len = if is_long { chunks.len() / STREAMS } else { 0 };
        fearless_simd::dispatch!(self.level, simd => {
            let mut count = self.take_chunk(simd, &last, chunks.len(), indices);
            for place in 0..stream_len {
                for stream in 0..STREAMS {
                    let number = stream * stream_len + place;
                    count += self.take_chunk(simd, &chunks[number], number, indices);
                }
            }
            for (number, chunk) in chunks.iter().enumerate().skip(STREAMS * stream_len) {
                count += self.take_chunk(simd, chunk, number, indices);
            }
            count
        })
    }

    /// Counts the chunk's known symbols, and adds its rare ones to `indices` until there are too many.
    #[inline(always)]
    fn take_chunk<S: Simd>(
        &self,
        simd: S,
        chunk: &[u8; CHUNK],
        number: usize,
        indices: &mut Vec<usize>,
    ) -> usize {
        let known = self.known.mask64::<S, false>(simd, chunk);
        let rare = self.rare.mask64::<S, false>(simd, chunk);
        if rare != 0 && indices.len() <= MOST_RARE_CELLS {
            list_bits(rare, number * CHUNK, indices);
        }
        known.count_ones() as usize
    }
}

#[cold]
fn list_bits(mut bits: u64, first: usize, indices: &mut Vec<usize>) {
    while bits != 0 {
        indices.push(first + bits.trailing_zeros() as usize);
        bits &= bits - 1;
    }
}

#[cfg(test)]
mod tests {
    use super::{FEWEST_BYTES_LISTED, FEWEST_BYTES_STREAMED, Sweep};
    use crate::lang::model::{TileId, Tiles};
    use crate::semantics::board::{Board, Size};
    use crate::{Cell, Rules};

    const RULES: &str = r#"
        input { grid }
        tile floor "."
        tile home "S"
        tile exit "E"
        tile coin "$"
        move step orthogonal
        start on home
        goal on exit
    "#;

    #[test]
    fn short_and_long_texts_are_counted_whole() {
        let rules = Rules::parse("sweep.rules", RULES).unwrap();
        let sweep = Sweep::of_board(rules.model());
        let mut random = oorandom::Rand32::new(1);
        for first in [0, FEWEST_BYTES_LISTED - 1, FEWEST_BYTES_STREAMED - 1] {
            for length in first..first + 600 {
                let any = |_| b".Sx\n\xff"[random.rand_range(0..5) as usize];
                let text: Vec<u8> = (0..length).map(any).collect();
                let expected = text.iter().filter(|byte| b".S".contains(byte)).count();
                assert_eq!(sweep.run(&text).0, expected, "{length}");
            }
        }
    }

    #[test]
    fn the_same_cells_are_found_with_the_list_and_without_it() {
        let rules = Rules::parse("sweep.rules", RULES).unwrap();
        let model = rules.model();
        let alphabet = &model.characters;
        let sweep = Sweep::of_board(model);
        let mut random = oorandom::Rand32::new(1);
        let mut below = |end: usize| random.rand_range(0..end as u32) as usize;
        let mut lists = 0;
        for _ in 0..300 {
            let size = Size {
                depth: 1,
                height: 10 + below(250),
                width: 10 + below(250),
            };
            let stride = size.width + 1;
            let mut text = vec![".".repeat(size.width); size.height]
                .join("\n")
                .into_bytes();
            for _ in 0..below(20) {
                text[below(size.height) * stride + below(size.width)] = b"SE$"[below(3)];
            }
            *text.last_mut().unwrap() = b"SE."[below(3)];
            let (_, rare) = sweep.run(&text);
            lists += usize::from(rare.is_some());
            let mut with = Board::over_text(size, &text, stride, rare);
            let mut without = Board::over_text(size, &text, stride, None);
            // Each `put` outdates the list.
            for (tile, _) in TileId::each(&model.tiles).skip(1) {
                for (wanted, _) in TileId::each(&model.tiles).skip(1) {
                    let tiles = Tiles {
                        bits: wanted.bit(),
                        ..Tiles::default()
                    };
                    assert_eq!(with.all(&tiles, alphabet), without.all(&tiles, alphabet));
                }
                with.put(Cell::flat(3, 4), alphabet, tile, None);
                without.put(Cell::flat(3, 4), alphabet, tile, None);
            }
        }
        assert!((100..250).contains(&lists), "{lists} boards had a list");
    }
}
