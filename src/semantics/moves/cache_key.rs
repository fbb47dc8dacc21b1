//! Tells whether what was built for one case still holds for the next.

use crate::lang::analysis::Inputs;
use crate::lang::model::Model;
use crate::semantics::eval::{Machine, SavedReads};

/// Values left over from earlier cases are dropped once they take this much.
const MOST_STALE_BYTES: usize = 1 << 20;
/// All values are dropped once they take one part in this many of the memory limit.
const SHARE_OF_OLD_VALUES: u64 = 8;

/// What the variants, the states' numbers and any table made from them depend on.
pub struct CacheKey {
    /// Counts the times that they were built. 0 is never.
    pub generation: u64,
    /// False before the first case, and after one whose values were at fault.
    pub is_built: bool,
    /// Whether offsets or ranges come from a named search, so that nothing is kept for the next case.
    asks_searches: bool,
    /// Whether a clause looks at the board as a whole.
    reads_board: bool,
    board: u64,
    numeric: bool,
    reads_values: bool,
    /// The values that a clause reads.
    reads: SavedReads,
    /// What the heap held after the first case since it was cleared.
    heap_bytes: Option<usize>,
}

impl CacheKey {
    pub fn new(model: &Model) -> Self {
        let domains = || model.states.iter().flat_map(|state| state.domain.exprs());
        let offsets = model
            .moves
            .iter()
            .flat_map(|rule| &rule.offsets)
            .map(|offsets| offsets.expr());
        // What other clauses ask of a named search is never built in: it is unknown under an assumption.
        let inputs = Inputs::of(model.movement_exprs().chain(domains()));
        Self {
            generation: 0,
            is_built: false,
            asks_searches: !Inputs::of(offsets.chain(domains())).searches.is_empty(),
            reads_board: inputs.reads_board,
            board: 0,
            numeric: false,
            reads_values: !inputs.slots.is_empty(),
            reads: SavedReads::new(inputs.slots),
            heap_bytes: None,
        }
    }

    #[inline]
    pub fn holds_for(&self, machine: &Machine) -> bool {
        let board = machine.board();
        self.is_built
            && !self.asks_searches
            && (!self.reads_board || self.board == board.id)
            && self.numeric == board.numeric
            && self.reads.matches(machine.reads())
    }

    /// Whether the heap may hold much that earlier cases left over.
    #[inline]
    pub fn has_stale_values(&mut self, machine: &Machine) -> bool {
        let bytes = machine.heap().bytes();
        let needed = *self.heap_bytes.get_or_insert(bytes);
        bytes > 2 * needed + MOST_STALE_BYTES
            || bytes as u64 > machine.meter().allowed() / SHARE_OF_OLD_VALUES
    }

    pub fn has_same_board(&self, machine: &Machine) -> bool {
        self.board == machine.board().id
    }

    pub fn note_cleared_heap(&mut self) {
        self.heap_bytes = None;
    }

    pub fn depends_on_input(&self) -> bool {
        self.asks_searches || self.reads_board || self.reads_values
    }

    pub fn renew(&mut self, machine: &Machine) {
        self.generation += 1;
        self.is_built = true;
        self.board = machine.board().id;
        self.numeric = machine.board().numeric;
        self.reads.save(machine.reads());
    }
}
