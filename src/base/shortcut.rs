//! Names every shortcut, so that the tests and the benchmark can see which ones ran and switch each one off.
//! `docs/performance.md` gives the precondition and the gain of each.

use std::sync::atomic::{AtomicU64, Ordering};

bitflags::bitflags! {
    /// Ways to save work that change no answer.
    #[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
    pub struct Shortcuts: u64 {
        /// The variants, states and table of the last case serve again.
        const REUSED_TABLE = 1 << 0;
        /// The maps of the last case serve again.
        const REUSED_MAPS = 1 << 1;
        /// What a named search found for the last case serves again.
        const KEPT_FINDINGS = 1 << 2;
        /// The jump point engine crosses open ground without stopping.
        const JUMP_POINTS = 1 << 3;
        /// An answer that holds only text, the cost and the case's number is written without the evaluator.
        const PLAIN_ANSWER = 1 << 4;
        /// What the evaluator has cached for the last case serves again.
        const KEPT_VALUES = 1 << 5;
        /// Of the sources that share a group of targets, only the cheapest tries them.
        const SHARED_TARGETS = 1 << 6;
        /// `to any` tries only the targets that an index gives for its source.
        const INDEXED_TARGETS = 1 << 7;
        /// `to any` runs over the set that a guard names.
        const LISTED_TARGETS = 1 << 8;
        /// A rider stops at a cell that was already reached as cheaply.
        const RIDER_STOP = 1 << 9;
        /// An arrival is dropped for an earlier one with more of a budget left.
        const DOMINANCE = 1 << 10;
        /// The moves are lowered to kernels.
        const LOWERING = 1 << 11;
        /// The body of a long aggregate is lowered to a kernel.
        const LOWERED_AGGREGATE = 1 << 12;
        /// A kernel is interpreted until compiling it would pay. Without this, it is compiled at once.
        const INTERPRETING = 1 << 13;
        /// A kernel is compiled to machine code.
        const COMPILING = 1 << 14;
        /// The kernels of an earlier case serve again.
        const REUSED_KERNELS = 1 << 15;
        /// The tables of an earlier board serve again, but for the cells that have changed.
        const PATCHED_TABLES = 1 << 16;
        /// Only the labels that the last search left are cleared.
        const CLEARED_BY_LIST = 1 << 17;
        /// Narrow BFS levels follow one another without a return to the search.
        const NARROW_LEVELS = 1 << 18;
        /// A lower bound from the offsets steers the search to the goal.
        const A_STAR = 1 << 19;
        /// No member of a set is moved to a cell from which it cannot reach the goal.
        const DEAD_CELLS = 1 << 20;
        /// A rider skips the steps that an earlier ride has taken.
        const RIDER_SKIP = 1 << 21;
        /// A node at the limit on cost is tested for the goal, and not stored.
        const LAST_LEVEL = 1 << 22;
        /// What one cell and the board decide is one look-up.
        const CELL_TABLE = 1 << 23;
        /// The moves of a route are named by their offsets, without trying the others.
        const RETRACED_BY_OFFSET = 1 << 24;
        /// A slide that the board alone decides is one look-up.
        const SLIDE_TABLE = 1 << 25;
        /// Values of a state that lead to the same landings count as one.
        const MERGED_CODES = 1 << 26;
        /// Where a move's cost follows from the node that it enters, a label holds no cost.
        const FIRST_OFFER_IS_FINAL = 1 << 27;
        /// Cells that no move can enter are labelled as reached, and so need no test.
        const MARKED_WALLS = 1 << 28;
        /// A cell's label tells which step entered it, so that no parents are logged.
        const TAGGED_PARENTS = 1 << 29;
        /// The waypoint engine searches between the cells at which the state matters.
        const WAYPOINTS = 1 << 30;
        /// The waypoint engine bounds the rest of a route by a spanning tree.
        const LOWER_BOUND = 1 << 31;
        /// The word engine searches on bit planes.
        const BIT_PLANES = 1 << 32;
        /// The word engine searches from both ends.
        const BOTH_ENDS = 1 << 33;
        /// The word engine delays costly cells in bit planes, one for each unit of cost.
        const DELAY_LINE = 1 << 34;
        /// The word engine leaves a thin frontier to a scalar loop.
        const HAND_OVER = 1 << 35;
        /// The dense engine stores no costs.
        const FLAT_LOOP = 1 << 36;
        /// The flat loop holds a whole board in one integer.
        const TINY_BOARD = 1 << 37;
        /// The flat loop is unrolled for four moves of any cost.
        const UNROLLED_FOUR_WEIGHTED = 1 << 38;
        /// The same, for four moves of unit cost.
        const UNROLLED_FOUR = 1 << 39;
        /// The same, for eight.
        const UNROLLED_EIGHT = 1 << 40;
        /// The same, for eight with a blocker each.
        const UNROLLED_EIGHT_PROBED = 1 << 41;
        /// A costly term is worked out once for each cell and state that decide it.
        const MEMO = 1 << 42;
        /// Pieces of one shape are interchangeable, though their symbols differ.
        const PIECE_CLASSES = 1 << 43;
        /// The distances of a set's members, or of the pieces, from where the goal wants them steer the search.
        const GOAL_DISTANCES = 1 << 44;
        /// The landings of a rare move with many costs wait for their time, so that the others keep their levels.
        const LATE_LANDINGS = 1 << 45;
        /// A* follows the rules' own `estimate`.
        const ESTIMATE = 1 << 46;
        /// Contents that no clause tells apart count as one on a board that changes.
        const MERGED_CONTENTS = 1 << 47;
        /// A set whose members stay near the piece is a bit for each offset from it.
        const NEAR_SETS = 1 << 48;
        /// A joined piece that moves tests only the cells that it does not cover already.
        const PIECE_RIM = 1 << 49;
    }
}

/// Which shortcuts are switched off, and which have been taken in this case.
#[derive(Debug, Default)]
pub struct ShortcutSwitches {
    off: Shortcuts,
    /// Atomic only so that a `Solver` stays `Sync`.
    taken: AtomicU64,
}

impl ShortcutSwitches {
    pub fn without(off: Shortcuts) -> Self {
        Self {
            off,
            taken: AtomicU64::new(0),
        }
    }

    pub fn off(&self) -> Shortcuts {
        self.off
    }

    /// Whether any of these is switched on.
    #[inline]
    pub fn allows(&self, shortcut: Shortcuts) -> bool {
        !self.off.contains(shortcut)
    }

    /// Says whether the shortcut may be taken, and if so notes that it was. Ask this last, once its
    /// precondition is known to hold.
    #[inline]
    pub fn take(&self, shortcut: Shortcuts) -> bool {
        let is_allowed = self.allows(shortcut);
        if is_allowed {
            self.note(shortcut);
        }
        is_allowed
    }

    #[inline]
    pub fn note(&self, shortcuts: Shortcuts) {
        let taken = self.taken() | shortcuts;
        self.taken.store(taken.bits(), Ordering::Relaxed);
    }

    #[inline]
    pub fn taken(&self) -> Shortcuts {
        Shortcuts::from_bits_retain(self.taken.load(Ordering::Relaxed))
    }

    pub fn forget_taken(&self) {
        self.taken.store(0, Ordering::Relaxed);
    }
}
