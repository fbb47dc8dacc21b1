//! How a board differs from an earlier one, so that what was made of that can be patched.

use std::collections::VecDeque;

use super::Board;
use crate::Cell;
use crate::lang::model::alphabet::Alphabet;

/// After more `put`s than this, making the tables again costs little more than patching them.
const PUTS_REMEMBERED: usize = 1024;

/// The last `put`s on a board, oldest first.
#[derive(Clone, Debug, Default)]
pub(super) struct Journal(VecDeque<Record>);

#[derive(Clone, Copy, Debug)]
struct Record {
    id_before: u64,
    rank: u32,
}

impl Journal {
    pub fn note(&mut self, id_before: u64, rank: usize) {
        if self.0.len() == PUTS_REMEMBERED {
            self.0.pop_front();
        }
        self.0.push_back(Record {
            id_before,
            rank: rank as u32,
        });
    }

    fn since(&self, id: u64) -> Option<impl Iterator<Item = &Record>> {
        let first = self.0.iter().rposition(|entry| entry.id_before == id)?;
        Some(self.0.range(first..))
    }
}

/// What is kept of a board to tell later how another differs from it. The default matches no board.
#[derive(Default)]
pub struct Version {
    pub id: u64,
    origin: u64,
    changed_ranks: Vec<u32>,
}

impl Version {
    pub fn renew(&mut self, board: &Board) {
        let (origin, ranks) = board.lineage();
        self.id = board.id;
        self.origin = origin;
        ranks.clone_into(&mut self.changed_ranks);
    }
}

impl Board<'_> {
    /// A copy that borrows no text, and keeps a journal of its `put`s.
    pub fn editable(&self) -> Board<'static> {
        Board {
            changes: None,
            journal: Some(Box::default()),
            ..self.to_static()
        }
    }

    /// Adds to `cells` all those in which the earlier board can differ. False if that is not known.
    pub fn differences(&self, earlier: &Version, cells: &mut Vec<Cell>) -> bool {
        if let Some(puts) = self.puts_since(earlier.id) {
            cells.extend(puts.map(|put| self.cell_of(put.rank)));
            return true;
        }
        let (origin, ranks) = self.lineage();
        if origin != earlier.origin {
            return false;
        }
        let ranks = ranks.iter().chain(&earlier.changed_ranks);
        cells.extend(ranks.map(|&rank| self.cell_of(rank)));
        true
    }

    /// Makes the `put`s that `later` has had since it was this board. False if it has forgotten them.
    pub fn catch_up(&mut self, later: &Self, alphabet: &Alphabet) -> bool {
        let Some(puts) = later.puts_since(self.id) else {
            return false;
        };
        for put in puts {
            let cell = self.cell_of(put.rank);
            let Some(tile) = alphabet.tile(later.kind(cell)) else {
                continue;
            };
            // The journal gets the ids that `later` had.
            self.id = put.id_before;
            let symbol = later.symbol(cell, alphabet);
            self.put_symbol(cell, alphabet, tile, symbol, later.put_value(cell));
        }
        self.id = later.id;
        true
    }

    fn puts_since(&self, id: u64) -> Option<impl Iterator<Item = &Record>> {
        self.journal.as_ref()?.since(id)
    }

    fn cell_of(&self, rank: u32) -> Cell {
        let (rank, width) = (rank as usize, self.size.width);
        self.size.cell(rank / width, rank % width)
    }
}
