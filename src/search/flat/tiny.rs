//! The flat loop's search for unit costs on a board so small that all its cells fit in one integer.

use fearless_simd::{Level, Simd};

use super::plan::{self, COST, FIRST_CLASS, MOST_CLASSES, Plan};
use crate::Cell;
use crate::board::{Board, Size};
use crate::cell::Offset;
use crate::model::alphabet::{Kinds, OUTSIDE};
use crate::search::Method;
use crate::search::query::{CostQuery, Found};
use crate::simd::KindTest;

/// One bit for each byte of the board's text.
type Bits = u128;
const BYTES: usize = Bits::BITS as usize;

/// A plan, laid out for boards of one shape.
pub struct Tiny {
    shape: (Size, usize),
    /// For the cells that can be entered, and then for each class of probe.
    tests: Vec<KindTest>,
    moves: Vec<(Reach, Vec<Probe>)>,
    /// For each move, the cells of this board from which it can be made.
    sources: Vec<Bits>,
}

struct Reach {
    /// How far the offset moves a bit. A rotation serves for both directions.
    rotation: u32,
    /// The cells from which the offset stays on the board.
    within: Bits,
}

struct Probe {
    reach: Reach,
    test: usize,
    passes_outside: bool,
}

impl Tiny {
    pub fn fits(board: &Board) -> bool {
        board.bytes().0.len() <= BYTES && board.size.depth == 1 && !board.has_wide_kinds
    }

    pub fn is_for(&self, board: &Board) -> bool {
        self.shape == (board.size, board.bytes().1)
    }

    pub fn new(plan: &Plan, board: &Board) -> Self {
        let size = board.size;
        let (_, stride) = board.bytes();
        let reach = |offset: Offset| {
            let stays_within =
                |&cell: &Cell| cell.plus(offset).is_some_and(|there| size.contains(there));
            let rotation =
                (offset.row * stride as i64 + offset.col).rem_euclid(BYTES as i64) as u32;
            Reach {
                rotation,
                within: size
                    .iter()
                    .filter(stays_within)
                    .map(|cell| bit(cell, stride))
                    .sum(),
            }
        };
        let has = |kind: u8, bits: u8| plan.codes.by_kind[usize::from(kind)] & bits != 0;
        let probe = |&plan::Probe { offset, class }: &plan::Probe| Probe {
            reach: reach(offset),
            test: 1 + class.leading_zeros() as usize,
            passes_outside: has(OUTSIDE, class),
        };
        let moves: Vec<(Reach, Vec<Probe>)> = plan
            .leaps
            .iter()
            .map(|leap| (reach(leap.offset), leap.probes.iter().map(probe).collect()))
            .collect();
        let classes = moves
            .iter()
            .flat_map(|(_, probes)| probes)
            .map(|probe| probe.test)
            .max()
            .unwrap_or(0);
        let test = |bits: u8| {
            KindTest::new(
                (0..OUTSIDE)
                    .filter(|&kind| has(kind, bits))
                    .collect::<Kinds>(),
            )
        };
        let tests = std::iter::once(COST)
            .chain((0..classes).map(|class| FIRST_CLASS >> class))
            .map(test)
            .collect();
        Self {
            shape: (size, stride),
            tests,
            sources: vec![0; moves.len()],
            moves,
        }
    }

    pub fn search(&mut self, query: &CostQuery, goal: Cell, level: Level) -> Found {
        let (bytes, stride) = query.board.bytes();
        let mut text = [0; BYTES];
        text[..bytes.len()].copy_from_slice(bytes);
        let starts = query
            .starts
            .iter()
            .fold(0, |all, start| all | bit(start.cell, stride));
        fearless_simd::dispatch!(level, simd => self.spread(simd, &text, starts, bit(goal, stride), query.limit))
    }

    #[inline(always)]
    fn spread<S: Simd>(
        &mut self,
        simd: S,
        text: &[u8; BYTES],
        starts: Bits,
        goal: Bits,
        limit: u64,
    ) -> Found {
        let mut planes: [Bits; 1 + MOST_CLASSES] = [0; _];
        for (plane, test) in planes.iter_mut().zip(&self.tests) {
            for (index, cells) in text.as_chunks::<32>().0.iter().enumerate() {
                *plane |= Bits::from(test.mask::<S, false>(simd, cells)) << (32 * index);
            }
        }
        for (sources, (reach, probes)) in self.sources.iter_mut().zip(&self.moves) {
            *sources = reach.within;
            for Probe {
                reach,
                test,
                passes_outside,
            } in probes
            {
                let seen = planes[*test].rotate_right(reach.rotation);
                *sources &= if *passes_outside {
                    seen | !reach.within
                } else {
                    seen & reach.within
                };
            }
        }
        let found = |cost, reached: Bits| Found {
            cost,
            expanded: reached.count_ones().into(),
            method: Method::Tiny,
        };
        let mut reached = starts;
        let mut cost = 0;
        while reached & goal == 0 {
            let mut touched = 0;
            for (sources, (reach, _)) in self.sources.iter().zip(&self.moves) {
                touched |= (reached & sources).rotate_left(reach.rotation);
            }
            if touched & planes[0] & !reached == 0 || cost == limit {
                return found(None, reached);
            }
            reached |= touched & planes[0];
            cost += 1;
        }
        found(Some(cost), reached)
    }
}

fn bit(cell: Cell, stride: usize) -> Bits {
    1 << (cell.row as usize * stride + cell.col as usize)
}
