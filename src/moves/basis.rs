//! Tells whether what was built for one case still holds for the next.

use crate::eval::{Datum, Machine};
use crate::model::Model;
use crate::model::expr::{Expr, Op, Over, Uses};

/// Values left over from earlier cases are dropped once they take this much.
const MOST_STALE_BYTES: usize = 1 << 20;

/// What the variants, the states' numbers and any table made from them depend on.
pub struct Basis {
    /// Counts the times that they were built. 0 is never.
    pub generation: u64,
    /// False before the first case, and after one whose values were at fault.
    pub is_built: bool,
    /// Whether offsets or ranges come from a named search, which may read anything.
    asks_searches: bool,
    /// Whether a clause looks at the board as a whole.
    reads_board: bool,
    board: u64,
    numeric: bool,
    /// The slots of the input that a clause reads, with their values.
    inputs: Vec<(usize, Datum)>,
    heap_bytes: usize,
}

impl Basis {
    pub fn new(model: &Model) -> Self {
        let domains = || model.states.iter().flat_map(|state| state.domain.exprs());
        let exprs = || model.movement_exprs().chain(domains());
        let offsets = model.moves.iter().flat_map(|rule| &rule.offsets);
        let mut slots = indexmap::IndexSet::new();
        for node in exprs().flat_map(Expr::nodes) {
            if let Op::Read(slot) = node.op {
                slots.insert(slot);
            }
        }
        // A `box` wraps round the board, whatever else it uses.
        let is_box = |node: &Expr| matches!(node.op, Op::Aggregate(_, Over::Box, _));
        let wraps_box = model.wraps() && exprs().flat_map(Expr::nodes).any(is_box);
        Self {
            generation: 0,
            is_built: false,
            asks_searches: Uses::of(offsets.map(|offsets| offsets.expr()).chain(domains()))
                .intersects(Uses::SEARCHES),
            reads_board: Uses::of(exprs()).intersects(Uses::BOARD) || wraps_box,
            board: 0,
            numeric: false,
            inputs: slots
                .into_iter()
                .map(|slot| (slot, Datum::Number(0)))
                .collect(),
            heap_bytes: 0,
        }
    }

    #[inline]
    pub fn holds_for(&self, machine: &Machine) -> bool {
        let board = machine.board();
        self.is_built
            && !self.asks_searches
            && (!self.reads_board || self.board == board.id)
            && self.numeric == board.numeric
            && self
                .inputs
                .iter()
                .all(|(slot, datum)| datum.same(&machine.reads()[*slot]))
            && machine.heap().bytes() <= 2 * self.heap_bytes + MOST_STALE_BYTES
    }

    pub fn depends_on_input(&self) -> bool {
        self.asks_searches || self.reads_board || !self.inputs.is_empty()
    }

    pub fn renew(&mut self, machine: &Machine) {
        self.generation += 1;
        self.is_built = true;
        self.board = machine.board().id;
        self.numeric = machine.board().numeric;
        self.heap_bytes = machine.heap().bytes();
        for (slot, datum) in &mut self.inputs {
            datum.clone_from(&machine.reads()[*slot]);
        }
    }
}
