//! What rows may take for granted about the boards and states that they are used with.

use crate::base::cell::Offset;
use crate::lang::model::TileId;
use crate::lang::model::alphabet::{Alphabet, Kinds, OUTSIDE};
use crate::semantics::moves::Moves;

/// Rows are made for at most this many combinations of states.
const MOST_ROWS: u64 = 1 << 14;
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
pub struct TableScope {
    /// The kinds that may occur, with `OUTSIDE`.
    pub kinds: Kinds,
    pub padding: Padding,

    /// One bit for each state whose value is worked into the rows. Those with the fewest values are.
    pub states: u128,
    pub knows_every_state: bool,
    /// How many combinations of values those states have.
    pub combinations: u64,
}

impl TableScope {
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
        let mut scope = Self {
            kinds,
            padding,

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
            if scope.combinations.saturating_mul(size) <= MOST_ROWS {
                scope.combinations *= size;
                scope.states |= 1 << index;
            } else {
                scope.knows_every_state = false;
            }
        }
        scope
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
}
