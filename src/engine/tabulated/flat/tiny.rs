//! The flat loop's search for unit costs on a board so small that all its cells fit in one integer.

use fearless_simd::{Level, Simd};
use num_traits::PrimInt;

use super::plan::{self, COST, FIRST_CLASS, FlatPlan, MOST_CLASSES};
use crate::Cell;
use crate::base::cell::Offset;
use crate::engine::Method;
use crate::engine::tabulated::query::{CostFound, CostQuery};
use crate::lang::model::alphabet::OUTSIDE;
use crate::semantics::board::simd::KindTest;
use crate::semantics::board::{Board, Size};

/// The most bytes that a board's text may have, with a bit for each.
const BYTES: usize = u128::BITS as usize;
/// The side of the largest board whose rows each fit in one byte of a `u64`.
const SIDE: usize = 8;

/// A plan, laid out for boards of one shape.
pub struct Tiny {
    shape: (Size, usize),
    bitboard: AnyBitboard,
}

enum AnyBitboard {
    /// Its rows lie `SIDE` bits apart.
    Narrow(Bitboard<u64>),
    /// Its rows lie as far apart as those of the text.
    Wide(Bitboard<u128>),
}

struct Bitboard<B> {
    stride: usize,
    /// For the cells that can be entered, and then for each class of probe.
    tests: Vec<KindTest>,
    leaps: Vec<BitLeap<B>>,
}

struct BitLeap<B> {
    reach: BitReach<B>,
    probes: Vec<BitProbe<B>>,
    /// The cells of this board from which it can be made.
    sources: B,
}

struct BitReach<B> {
    /// How far the offset moves a bit. A rotation serves for both directions.
    rotation: u32,
    /// The cells from which the offset stays on the board.
    within: B,
}

struct BitProbe<B> {
    reach: BitReach<B>,
    test: usize,
    /// The cells from which it passes by lying outside.
    exempt: B,
}

impl Tiny {
    #[inline]
    pub fn fits(board: &Board) -> bool {
        board.bytes().0.len() <= BYTES && board.size.depth == 1 && !board.has_wide_kinds
    }

    #[inline]
    pub fn is_for(&self, board: &Board) -> bool {
        self.shape == (board.size, board.bytes().1)
    }

    pub fn new(plan: &FlatPlan, board: &Board) -> Self {
        let size = board.size;
        let (_, stride) = board.bytes();
        let bitboard = if size.width <= SIDE && size.height <= SIDE {
            AnyBitboard::Narrow(Bitboard::new(plan, size, SIDE))
        } else {
            AnyBitboard::Wide(Bitboard::new(plan, size, stride))
        };
        Self {
            shape: (size, stride),
            bitboard,
        }
    }

    #[inline]
    pub fn search(&mut self, query: &CostQuery, goal: Cell, level: Level) -> CostFound {
        fearless_simd::dispatch!(level, simd => self.search_with(simd, query, goal))
    }

    #[inline(always)]
    fn search_with<S: Simd>(&mut self, simd: S, query: &CostQuery, goal: Cell) -> CostFound {
        let (bytes, stride) = query.board.bytes();
        match &mut self.bitboard {
            AnyBitboard::Narrow(bitboard) => {
                let mut rows = [[0; SIDE]; SIDE];
                // What follows a short row is no cell's kind, but no move lands on it.
                for (line, row) in rows.iter_mut().take(query.board.size.height).enumerate() {
                    let rest = &bytes[line * stride..];
                    match rest.first_chunk() {
                        Some(whole) => *row = *whole,
                        None => row[..rest.len()].copy_from_slice(rest),
                    }
                }
                bitboard.search(simd, rows.as_flattened(), query, goal)
            }
            AnyBitboard::Wide(bitboard) => {
                let mut text = [0; BYTES];
                text[..bytes.len()].copy_from_slice(bytes);
                bitboard.search(simd, &text, query, goal)
            }
        }
    }
}

impl<B: PrimInt + From<u32>> Bitboard<B> {
    fn new(plan: &FlatPlan, size: Size, stride: usize) -> Self {
        let reach = |offset: Offset| {
            let stays_within =
                |&cell: &Cell| cell.plus(offset).is_some_and(|there| size.contains(there));
            let distance = offset.row * stride as i64 + offset.col;
            BitReach {
                rotation: distance.rem_euclid(BYTES as i64) as u32,
                within: bits::<B>(size.iter().filter(stays_within), stride),
            }
        };
        let has = |kind: u8, bits: u8| plan.codes.by_kind[usize::from(kind)] & bits != 0;
        let probe = |&plan::FlatProbe { offset, class }: &plan::FlatProbe| BitProbe {
            reach: reach(offset),
            test: 1 + class.leading_zeros() as usize,
            exempt: if has(OUTSIDE, class) {
                !reach(offset).within
            } else {
                B::zero()
            },
        };
        let leap = |leap: &plan::FlatLeap| BitLeap {
            reach: reach(leap.offset),
            probes: leap.probes.iter().map(probe).collect(),
            sources: B::zero(),
        };
        let leaps: Vec<BitLeap<B>> = plan.leaps.iter().map(leap).collect();
        let probes = leaps.iter().flat_map(|leap| &leap.probes);
        let classes = probes.map(|probe| probe.test).max().unwrap_or(0);
        let test = |bits: u8| KindTest::new((0..OUTSIDE).filter(|&kind| has(kind, bits)).collect());
        let tests = std::iter::once(COST)
            .chain((0..classes).map(|class| FIRST_CLASS >> class))
            .map(test)
            .collect();
        Self {
            stride,
            tests,
            leaps,
        }
    }

    /// `text` has a byte for each bit.
    #[inline(always)]
    fn search<S: Simd>(
        &mut self,
        simd: S,
        text: &[u8],
        query: &CostQuery,
        goal: Cell,
    ) -> CostFound {
        let mut planes = [B::zero(); 1 + MOST_CLASSES];
        for (plane, test) in planes.iter_mut().zip(&self.tests) {
            for (index, cells) in text.as_chunks::<32>().0.iter().enumerate() {
                let mask: B = test.mask32::<S, false>(simd, cells).into();
                *plane = *plane | mask << (32 * index);
            }
        }
        for leap in &mut self.leaps {
            leap.sources = leap
                .probes
                .iter()
                .fold(leap.reach.within, |sources, probe| {
                    let seen = planes[probe.test].rotate_right(probe.reach.rotation);
                    sources & (seen & probe.reach.within | probe.exempt)
                });
        }
        let found = |cost, reached: B| CostFound {
            cost,
            expanded: reached.count_ones().into(),
            method: Method::Tiny,
        };
        let goal: B = bits([goal], self.stride);
        let mut reached: B = bits(query.starts.iter().map(|start| start.cell), self.stride);
        let mut cost = 0;
        while (reached & goal).is_zero() {
            let mut touched = B::zero();
            for leap in &self.leaps {
                touched = touched | (reached & leap.sources).rotate_left(leap.reach.rotation);
            }
            let new = touched & planes[0] & !reached;
            if new.is_zero() || cost == query.limit {
                return found(None, reached);
            }
            reached = reached | new;
            cost += 1;
        }
        found(Some(cost), reached)
    }
}

#[inline(always)]
fn bits<B: PrimInt>(cells: impl IntoIterator<Item = Cell>, stride: usize) -> B {
    let bit = |cell: Cell| B::one() << (cell.row as usize * stride + cell.col as usize);
    cells
        .into_iter()
        .fold(B::zero(), |all, cell| all | bit(cell))
}
