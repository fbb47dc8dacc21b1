//! What rows may take for granted about the boards and states that they are used with.

use crate::cell::Offset;
use crate::model::TileId;
use crate::model::alphabet::{Alphabet, Kinds, OUTSIDE};
use crate::moves::Moves;

/// Rows are made for at most this many combinations of states.
const MOST_ROWS: u64 = 1 << 14;
/// The most assumptions tried in telling apart every pair of kinds.
const MOST_PAIRS: u64 = 1 << 21;
/// A table for one case tries no more pairs than this for each cell, or the search would be over sooner.
const PAIRS_PER_CELL: u64 = 4;
/// Blockers mostly lie within this many cells of a landing.
const BLOCKER_REACH: u64 = 2;
/// Enough for most `to` clauses, whose offsets are not known ahead.
const LEAST_PADDING: u64 = 3;
/// Leaps that reach further are left to `Moves`.
const MOST_PADDING: u64 = 15;

/// How far past the board a row may look, so that a search which pads the board needs no edge tests.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Padding {
    /// Rows and columns.
    pub cells: u64,
    pub levels: u64,
}

impl Padding {
    pub fn covers(&self, offset: Offset) -> bool {
        offset.reach() <= self.cells && offset.level.unsigned_abs() <= self.levels
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Terms {
    /// The kinds that may occur, with `OUTSIDE`.
    pub kinds: Kinds,
    pub padding: Padding,
    /// Whether telling apart every pair of kinds is worth the time.
    pub by_here: bool,
    /// One bit for each state whose value is worked into the rows. Those with the fewest values are.
    pub states: u128,
    pub knows_every_state: bool,
    /// Of those states.
    pub combinations: u64,
}

impl Terms {
    pub fn new(moves: &Moves, has_wide_kinds: bool, has_levels: bool) -> Self {
        let mut kinds = moves.machine().alphabet().narrow;
        kinds.insert(OUTSIDE);
        if has_wide_kinds {
            kinds = kinds.or(TileId::all(&moves.model().tiles)
                .map(Alphabet::wide_kind)
                .collect());
        }
        let reaches = moves
            .variants()
            .iter()
            .map(|variant| variant.offset.reach());
        let reach = reaches
            .filter(|&reach| reach <= MOST_PADDING)
            .max()
            .unwrap_or(0);
        let padding = Padding {
            cells: (reach + BLOCKER_REACH).clamp(LEAST_PADDING, MOST_PADDING),
            levels: has_levels.into(),
        };
        let mut terms = Self {
            kinds,
            padding,
            by_here: false,
            states: 0,
            knows_every_state: true,
            combinations: 1,
        };

        // A row serves boards of any size, so a state that is a cell has too many values.
        let sizes = moves
            .states()
            .domains()
            .iter()
            .map(|domain| domain.size(usize::MAX).max(1));
        let mut sizes: Vec<(u64, usize)> = sizes.zip(0..).collect();
        sizes.sort_unstable();
        for (size, index) in sizes {
            if terms.combinations.saturating_mul(size) <= MOST_ROWS {
                terms.combinations *= size;
                terms.states |= 1 << index;
            } else {
                terms.knows_every_state = false;
            }
        }
        terms
    }

    /// Whether rows are made for each value of this state.
    #[inline]
    pub fn knows(&self, state: usize) -> bool {
        self.states >> state & 1 == 1
    }

    /// Makes rows assume nothing of this state.
    pub fn forget(&mut self, state: usize) {
        self.states &= !(1 << state);
        self.knows_every_state = false;
    }

    pub(super) fn keep_kinds_on_board(&mut self, moves: &Moves) {
        let census = moves.board().census();
        let margin = moves.frame().margin_kind;
        let occurs =
            |&kind: &u8| census[usize::from(kind)] > 0 || kind == margin || kind == OUTSIDE;
        self.kinds = self.kinds.iter().filter(occurs).collect();
    }

    pub(super) fn can_afford_pairs(&self, moves: &Moves, is_reused: bool) -> bool {
        let pairs = self.kinds.len().pow(2) as u64;
        pairs * moves.variants().len() as u64 * self.combinations <= MOST_PAIRS
            && (is_reused || pairs <= PAIRS_PER_CELL * moves.frame().size.cells() as u64)
    }
}
