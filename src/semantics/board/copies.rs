//! Copies of a shared board that cost only the cells in which they differ.
//!
//! Each round of `cases` that has a `put` needs a board of its own, since earlier cases may still be
//! being solved. A copy lists the cells that were put on it. Once its case is done with, setting
//! those cells back makes it ready for another round.

use std::sync::Arc;

use super::Board;
use crate::lang::model::alphabet::Alphabet;

/// A smaller board is copied about as quickly as it is set back.
const CELLS_WORTH_REUSING: usize = 4096;
/// Setting one cell back takes about as long as copying this many.
const CELLS_COPIED_PER_CHANGE: usize = 64;
/// More than the threads hold at one time. It bounds the search for a free copy if a caller keeps every case.
const MOST_COPIES: usize = 1024;

#[derive(Clone, Debug)]
pub(super) struct Changes {
    /// The id of the board that the list starts from.
    origin: u64,
    ranks: Vec<u32>,
}

impl Board<'_> {
    /// The id of another board, and the ranks of the only cells in which this one can differ from it.
    pub fn changes(&self) -> Option<(u64, &[u32])> {
        let changes = self.changes.as_ref()?;
        Some((changes.origin, &changes.ranks))
    }

    pub(super) fn note_change(&mut self, rank: usize) {
        let Some(changes) = &mut self.changes else {
            return;
        };
        changes.ranks.push(rank as u32);
        if changes.ranks.len() > self.size.cells() / CELLS_COPIED_PER_CHANGE {
            self.changes = None;
        }
    }

    /// Like `changes`, for a board that may itself be the origin.
    pub(super) fn lineage(&self) -> (u64, &[u32]) {
        self.changes().unwrap_or((self.id, &[]))
    }

    /// Whether this copy lists all that `set_back` must change to make it `source`.
    fn can_become(&self, source: &Self) -> bool {
        self.changes.is_some()
            && self.lineage().0 == source.lineage().0
            && (self.symbols.is_some() || source.symbols.is_none())
    }

    fn set_back(&mut self, source: &Self, alphabet: &Alphabet) {
        if source.symbols.is_none() {
            self.symbols = None;
        }
        let stale = self.changes.take().map(|changes| changes.ranks);
        for &rank in stale.iter().flatten().chain(source.lineage().1) {
            let rank = rank as usize;
            let width = self.size.width;
            let cell = self.size.cell(rank / width, rank % width);
            self.kinds.set(self.index(cell), source.kind(cell));
            if let Some(symbols) = &mut self.symbols {
                symbols.set(rank, source.symbol(cell, alphabet).unwrap_or(0));
            }
            self.set_put_value(rank, source.put_value(cell));
        }
        // Which copy a case gets depends on the threads, so a copy must keep no trace of its past.
        if let Some(symbols) = &mut self.symbols {
            symbols.narrow_bounds(source.symbols());
        }
        if let Some(put) = &mut self.put_values {
            put.values
                .narrow_bounds(source.put_values().map(|put| &put.values));
        }
        self.has_wide_kinds = source.has_wide_kinds;
        self.id = source.id;
    }
}

/// The copies that have been handed out.
#[derive(Default)]
pub struct Copies<'a>(Vec<Arc<Board<'a>>>);

impl<'a> Copies<'a> {
    /// Keeps a board that will get no more `put`s, to be used again once nobody else holds it.
    pub fn retire(&mut self, board: &Arc<Board<'a>>) {
        let is_known = || self.0.iter().any(|known| Arc::ptr_eq(known, board));
        if board.changes.is_some() && self.0.len() < MOST_COPIES && !is_known() {
            self.0.push(Arc::clone(board));
        }
    }

    /// A board with the cells of `source` that nobody else holds.
    pub fn unshared(&mut self, source: &Board<'a>, alphabet: &Alphabet) -> Board<'a> {
        if source.size.cells() < CELLS_WORTH_REUSING {
            return source.clone();
        }
        self.0.retain(|copy| copy.can_become(source));
        let free = self.0.iter().position(|copy| Arc::strong_count(copy) == 1);
        let mut board = match free.and_then(|at| Arc::into_inner(self.0.swap_remove(at))) {
            Some(mut copy) => {
                copy.set_back(source, alphabet);
                copy
            }
            None => source.clone(),
        };
        // A journal would miss the cells that are set back.
        board.journal = None;
        let (origin, ranks) = source.lineage();
        board.changes = Some(Box::new(Changes {
            origin,
            ranks: ranks.to_vec(),
        }));
        board
    }
}
