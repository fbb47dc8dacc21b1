//! The move table: a cache of what `moves` says, by the state and the kinds of the cells near a move.
//!
//! A row is worked out when it is first asked for, and is kept for as long
//! as its `Key` stays the same.

mod complete;
pub mod row;
mod tabulate;
mod terms;

use std::sync::Arc;

use smallvec::SmallVec;

use crate::error::Fault;
use crate::eval::heap::{Interner, Packed};
use crate::meter::Account;
use crate::model::Model;
use crate::model::alphabet::{FIRST_WIDE, OUTSIDE};
use crate::model::expr::{Expr, Op};
use crate::moves::{Moves, Position, StateId};
pub use complete::CompleteTable;
use row::Row;
pub use tabulate::{SharedEntries, tabulate};
pub use terms::{Padding, Terms};

/// With more kinds than this, counting those on the board is quicker than tabulating them all.
const MANY_KINDS: usize = 32;
/// A table that costs no more than this many visits to a state is made in a moment.
const MOST_QUICK_VISITS: u64 = 64;

/// The whole table, or why it cannot be worked out ahead, in words that follow "because".
pub type Completion = Result<Arc<CompleteTable>, String>;

/// What a table was built from.
#[derive(PartialEq)]
struct Key {
    /// Of `Moves`, which covers every value that a clause reads.
    generation: u64,
    /// The board, if rows are made only for the kinds that it has.
    census: Option<u64>,
    has_wide_kinds: bool,
    has_levels: bool,
}

#[derive(Default)]
pub struct Table {
    key: Option<Key>,
    terms: Terms,
    takes_census: bool,
    tries_pairs: bool,
    rows: Vec<Option<Arc<Row>>>,
    /// Numbers the slots, where states differ in values that rows are not made for.
    slot_values: Interner,
    shared: SharedEntries,

    /// How many visits to a state cost about as much as working out its row.
    visits_per_row: usize,
    /// With the sorted states of the starts that it is for.
    completion: Option<(SmallVec<[StateId; 4]>, Completion)>,
}

impl Table {
    pub fn new(model: &Model) -> Self {
        let kinds = model.characters.narrow.or(model.numbers.narrow);
        Self {
            takes_census: model.input.cases.is_none() && kinds.len() > MANY_KINDS,
            ..Self::default()
        }
    }

    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    /// Whether another case may need another table.
    pub fn depends_on_input(&self, moves: &Moves) -> bool {
        self.takes_census || moves.depends_on_input()
    }

    /// Whether a move reads the value or symbol of `here`, so that a row has an entry for each pair of kinds.
    pub fn tries_pairs(&self) -> bool {
        self.tries_pairs
    }

    /// Whether working the whole table out takes more than a moment.
    pub fn is_slow_to_complete(&self) -> bool {
        self.visits_per_row as u64 * self.terms.combinations > MOST_QUICK_VISITS
    }

    /// Begins the case that `moves` has loaded, with the rows of the last one if they still hold.
    #[inline]
    pub fn load(&mut self, moves: &mut Moves) {
        let board = moves.board();
        let key = Key {
            generation: moves.generation(),
            census: self.takes_census.then_some(board.id),
            has_wide_kinds: board.has_wide_kinds
                || (FIRST_WIDE..OUTSIDE).contains(&moves.frame().margin_kind),
            has_levels: board.size.depth > 1,
        };
        if self.key.as_ref() != Some(&key) {
            self.start_afresh(key, moves);
        }
    }

    fn start_afresh(&mut self, key: Key, moves: &mut Moves) {
        moves.meter_mut().release(Account::Table);
        let mut terms = Terms::new(moves, key.has_wide_kinds, key.has_levels);
        if self.takes_census {
            terms.keep_kinds_on_board(moves);
        }
        terms.by_here = terms.can_afford_pairs(moves, !self.depends_on_input(moves));
        let is_about_here =
            |node: &Expr| matches!(node.op, Op::Value | Op::Symbol) && node.args[0].op == Op::Here;
        let tries_pairs = terms.by_here
            && moves
                .model()
                .movement_exprs()
                .flat_map(Expr::nodes)
                .any(is_about_here);
        let trials = terms.kinds.len().pow(if tries_pairs { 2 } else { 1 });
        *self = Self {
            key: Some(key),
            terms,
            takes_census: self.takes_census,
            tries_pairs,
            // A trial under an assumption takes about half as long as a real move.
            visits_per_row: trials / 2,
            ..Self::default()
        };
    }

    /// States that agree in all that rows are made for share a slot.
    fn slot(&mut self, moves: &Moves, state: StateId) -> usize {
        let slot = if self.terms.knows_every_state {
            state.index()
        } else if self.terms.states == 0 {
            0
        } else {
            self.shared_slot(moves.states().values(state))
        };
        if slot >= self.rows.len() {
            self.rows.resize(slot + 1, None);
        }
        slot
    }

    fn shared_slot(&mut self, values: &[Packed]) -> usize {
        let known = (0..values.len()).filter(|&index| self.terms.knows(index));
        let known: SmallVec<[Packed; 8]> = known.map(|index| values[index]).collect();
        self.slot_values.intern(&known)
    }

    /// A state's row, which is made now if it has not been.
    pub fn row(&mut self, moves: &mut Moves, state: StateId) -> Result<Arc<Row>, Fault> {
        let slot = self.slot(moves, state);
        if let Some(row) = &self.rows[slot] {
            return Ok(Arc::clone(row));
        }
        let row = tabulate(moves, self.terms, &mut self.shared, state)?;

        Ok(Arc::clone(self.rows[slot].insert(Arc::new(row))))
    }

    /// Works out the row of every state that can be reached from these starts, if that is possible.
    #[inline]
    pub fn complete(
        &mut self,
        moves: &mut Moves,
        starts: &[Position],
    ) -> Result<&Completion, Fault> {
        let is_known = match (&self.completion, starts) {
            (Some((states, _)), [start]) => states[..] == [start.state],
            _ => false,
        };
        if !is_known {
            self.complete_anew(moves, starts)?;
        }
        let (_, completion) = self.completion.as_ref().expect("it was just made");
        Ok(completion)
    }

    fn complete_anew(&mut self, moves: &mut Moves, starts: &[Position]) -> Result<(), Fault> {
        let mut states: SmallVec<[StateId; 4]> = starts.iter().map(|start| start.state).collect();
        states.sort_unstable();
        states.dedup();
        if self
            .completion
            .as_ref()
            .is_none_or(|(known, _)| *known != states)
        {
            let completion = CompleteTable::new(self, moves, &states)?;
            self.completion = Some((states, completion.map(Arc::new)));
        }
        Ok(())
    }
}
