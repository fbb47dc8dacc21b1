//! The board of a live puzzle, which is edited at a cost that does not depend on its size.
//!
//! A solver shares the board that it last searched, so that one cannot be changed. To avoid a copy, the edits
//! go to an earlier board that no solver holds any more, after the edits that it missed are replayed on it.

use std::sync::Arc;

use crate::lang::model::alphabet::Alphabet;
use crate::semantics::board::Board;

pub struct Boards {
    current: Arc<Board<'static>>,
    /// Oldest first. There are no more of them than solvers have held at one time.
    earlier: Vec<Arc<Board<'static>>>,
}

impl Boards {
    pub fn new(board: &Board) -> Self {
        Self {
            current: Arc::new(board.editable()),
            earlier: Vec::new(),
        }
    }

    pub fn current(&self) -> &Arc<Board<'static>> {
        &self.current
    }

    pub fn current_mut(&mut self, alphabet: &Alphabet) -> &mut Board<'static> {
        if Arc::strong_count(&self.current) > 1 {
            let copy = self.copy(alphabet);
            self.earlier
                .push(std::mem::replace(&mut self.current, copy));
        }
        Arc::make_mut(&mut self.current)
    }

    /// A board like the current one that nobody else holds.
    fn copy(&mut self, alphabet: &Alphabet) -> Arc<Board<'static>> {
        let is_free = |board: &Arc<Board>| Arc::strong_count(board) == 1;
        if let Some(newest) = self.earlier.iter().rposition(is_free) {
            let mut board = self.earlier.remove(newest);
            if Arc::make_mut(&mut board).catch_up(&self.current, alphabet) {
                return board;
            }
        }
        Arc::new(Board::clone(&self.current))
    }
}
