//! Names every shortcut, so that tests can see which ones ran and switch each one off.

use std::sync::atomic::{AtomicU64, Ordering};

macro_rules! shortcuts {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// A way to save work that changes no answer.
        #[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
        pub enum Shortcut {
            $($(#[$doc])* $name,)*
        }

        #[cfg(test)]
        impl Shortcut {
            pub const ALL: &[Self] = &[$(Self::$name,)*];
        }
    };
}

shortcuts! {
    /// The variants, states and table of the last case serve again.
    ReusedTable,
    /// The maps of the last case serve again.
    ReusedMaps,
    /// What a named search found for the last case serves again.
    KeptFindings,
    /// An aggregate that sees only the position is worked out once for all the moves from it.
    KeptAggregate,
    /// An answer that holds only text, the cost and the case's number is written without the evaluator.
    PlainAnswer,
    /// The search for regions makes no step onto a cell that is in one.
    ClaimedCells,
    /// `to any` lists its landings once for all sources.
    SharedLandings,
    /// Where `to any` takes one piece is remembered, wherever the others stand.
    SoloLandings,
    /// `to any` runs over the set that a guard names.
    ListedTargets,
    /// A rider stops at a cell that was already reached as cheaply.
    RiderStop,
    /// An arrival is dropped for an earlier one with more of a budget left.
    Dominance,
    /// The moves are lowered to kernels.
    Lowering,
    /// A long aggregate in the output is lowered to a kernel.
    LoweredAggregate,
    /// A kernel is interpreted until compiling it would pay. Without this, it is compiled at once.
    Interpreting,
    /// A kernel is compiled to machine code.
    Compiling,
    /// The kernels of an earlier case serve again.
    ReusedKernels,
    /// The tables of an earlier board serve again, but for the cells that have changed.
    PatchedTables,
    /// Only the labels that the last search left are cleared.
    ClearedByList,
    /// Narrow BFS levels follow one another without a return to the search.
    NarrowLevels,
    /// A lower bound from the offsets steers the search to the goal.
    AStar,
    /// No member of a set is moved to a cell from which it cannot reach the goal.
    DeadCells,
    /// A rider skips the steps that an earlier ride has taken.
    RiderSkip,
    /// A node at the limit on cost is tested for the goal, and not stored.
    LastLevel,
    /// What one cell and the board decide is one look-up.
    CellTable,
    /// The moves of a route are named by their offsets, without trying the others.
    RetracedByOffset,
    /// A slide that the board alone decides is one look-up.
    SlideTable,
    /// Values of a state that lead to the same landings count as one.
    MergedCodes,
    /// Where a move's cost follows from the node that it enters, a label holds no cost.
    FirstOfferIsFinal,
    /// Cells that no move can enter are labelled as reached, and so need no test.
    MarkedWalls,
    /// A cell's label tells which step entered it, so that no parents are logged.
    TaggedParents,
    /// The waypoint engine bounds the rest of a route by a spanning tree.
    LowerBound,
    /// The word engine searches from both ends.
    BothEnds,
    /// The word engine keeps dear cells in a line of planes.
    DelayLine,
    /// The word engine leaves a thin frontier to a scalar loop.
    HandOver,
    /// The dense engine stores no costs.
    FlatLoop,
    /// The flat loop holds a whole board in one integer.
    TinyBoard,
    /// The flat loop is unrolled for four moves of any cost.
    UnrolledFourWeighted,
    /// The same, for four moves of unit cost.
    UnrolledFour,
    /// The same, for eight.
    UnrolledEight,
    /// The same, for eight with a blocker each.
    UnrolledEightProbed,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ShortcutSet(u64);

impl Shortcut {
    fn bit(self) -> u64 {
        1 << self as u32
    }
}

impl ShortcutSet {
    #[inline]
    pub fn contains(self, shortcut: Shortcut) -> bool {
        self.0 & shortcut.bit() != 0
    }

    #[cfg(test)]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[cfg(test)]
    pub fn with(self, shortcut: Shortcut) -> Self {
        Self(self.0 | shortcut.bit())
    }
}

/// Which shortcuts are switched off, and which have been taken in this case.
#[derive(Debug, Default)]
pub struct Shortcuts {
    off: ShortcutSet,
    /// Atomic only so that a `Solver` stays `Sync`.
    taken: AtomicU64,
}

impl Shortcuts {
    pub fn without(off: ShortcutSet) -> Self {
        Self {
            off,
            taken: AtomicU64::new(0),
        }
    }

    pub fn off(&self) -> ShortcutSet {
        self.off
    }

    #[inline]
    pub fn allows(&self, shortcut: Shortcut) -> bool {
        !self.off.contains(shortcut)
    }

    /// Says whether the shortcut may be taken, and if so notes that it was. Ask this last, once its
    /// precondition is known to hold.
    #[inline]
    pub fn take(&self, shortcut: Shortcut) -> bool {
        let is_allowed = self.allows(shortcut);
        if is_allowed {
            self.note(shortcut);
        }
        is_allowed
    }

    #[inline]
    pub fn note(&self, shortcut: Shortcut) {
        let taken = self.taken.load(Ordering::Relaxed);
        self.taken.store(taken | shortcut.bit(), Ordering::Relaxed);
    }

    #[cfg(test)]
    pub fn taken(&self) -> ShortcutSet {
        ShortcutSet(self.taken.load(Ordering::Relaxed))
    }

    pub fn forget_taken(&self) {
        self.taken.store(0, Ordering::Relaxed);
    }
}
