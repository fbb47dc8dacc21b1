//! The move table: what `Moves` says of each single step, by the state and the kinds of the cells near it.
//!
//! To make a row, `Moves` runs under an assumption: no real position, only the values of the states that have
//! few values, and the kind of one cell. A clause that needs more (a coordinate, a large state, `elapsed`)
//! leaves its effect unknown. The word and flat engines run only tables in which nothing is unknown.
//!
//! A row is worked out when it is first asked for, and is kept for as long as its `TableKey` stays the same.

mod complete;
pub mod row;
mod scope;
mod tabulate;

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::error::Fault;

use crate::base::meter::Account;

use crate::lang::model::alphabet::{FIRST_WIDE, OUTSIDE};

use crate::semantics::moves::{Moves, Position, StateId};
pub use complete::CompleteTable;
use row::Row;
pub use scope::{Padding, TableScope};
pub use tabulate::{SharedEffects, tabulate};

/// A table that costs no more than this many visits to a state is made in a moment.
const MOST_QUICK_VISITS: u64 = 64;

/// The whole table, or why it cannot be worked out ahead, in words that follow "because".
pub type Completion = Result<Arc<CompleteTable>, String>;

/// What a table was built from.
#[derive(PartialEq)]
struct TableKey {
    /// Of `Moves`, which covers every value that a clause reads.
    generation: u64,
    has_wide_kinds: bool,
    has_levels: bool,
}

#[derive(Default)]
pub struct Table {
    key: Option<TableKey>,
    scope: TableScope,
    rows: FxHashMap<StateId, Row>,
    shared: SharedEffects,
    /// With the sorted states of the starts that it is for.
    completion: Option<(SmallVec<[StateId; 4]>, Completion)>,
}

impl Table {
    pub fn scope(&self) -> &TableScope {
        &self.scope
    }

    /// Whether working the whole table out takes more than a moment.
    pub fn is_slow_to_complete(&self) -> bool {
        // A trial under an assumption takes about half as long as a real move.
        (self.scope.kinds.len() / 2) as u64 * self.scope.combinations > MOST_QUICK_VISITS
    }

    /// Begins the case that `moves` has loaded, with the rows of the last one if they still hold.
    #[inline]
    pub fn load(&mut self, moves: &mut Moves) {
        let board = moves.board();
        let key = TableKey {
            generation: moves.generation(),

            has_wide_kinds: board.has_wide_kinds
                || (FIRST_WIDE..OUTSIDE).contains(&moves.frame().margin_kind),
            has_levels: board.size.depth > 1,
        };
        if self.key.as_ref() != Some(&key) {
            moves.meter_mut().release(Account::Table);
            *self = Self {
                scope: TableScope::new(moves, key.has_wide_kinds, key.has_levels),
                key: Some(key),
                ..Self::default()
            };
        }
    }

    /// A state's row, which is made now if it has not been.
    pub fn row(&mut self, moves: &mut Moves, state: StateId) -> Result<&Row, Fault> {
        Ok(match self.rows.entry(state) {
            Entry::Occupied(row) => row.into_mut(),
            Entry::Vacant(slot) => {
                slot.insert(tabulate(moves, self.scope, &mut self.shared, state)?)
            }
        })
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
