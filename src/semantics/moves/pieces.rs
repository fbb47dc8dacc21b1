//! Moves where there are several pieces.
//!
//! The state says where they all stand. A position's cell is that of the first, so that it adds nothing to the state.

use super::{Exhaustive, Landing, Moves, Position, StateId};
use crate::Cell;
use crate::base::error::Fault;

/// The piece that made a move.
#[derive(Clone, Copy, Debug)]
pub struct Mover {
    pub symbol: i64,
    pub from: Cell,
}

impl Moves<'_> {
    #[inline]
    pub fn has_pieces(&self) -> bool {
        self.model().query.pieces.is_some()
    }

    #[inline]
    fn ranks(&self, state: StateId) -> &[i64] {
        &self.states.values(state)[self.model().states.len()..]
    }

    /// The cell of each piece, in the order of `Machine::pieces`.
    #[inline]
    pub fn piece_cells(&self, state: StateId) -> impl Iterator<Item = Cell> {
        self.ranks(state)
            .iter()
            .map(|&rank| self.frame().cell(rank as usize))
    }

    /// The cell of the position that a landing gives.
    #[inline]
    pub fn cell_after(&self, landing: &Landing) -> Cell {
        if self.has_pieces() {
            self.frame().cell(self.ranks(landing.state)[0] as usize)
        } else if self.model().query.has_piece {
            landing.there
        } else {
            Cell::STAY
        }
    }

    /// The text of a piece's symbol.
    pub fn name_of(&self, mover: Mover) -> String {
        self.machine.alphabet().written(mover.symbol)
    }

    /// Whether the position counts as reaching this cell.
    pub fn stands_on(&self, at: Position, cell: Cell) -> bool {
        at.cell == cell || self.piece_cells(at.state).any(|covered| covered == cell)
    }

    /// Whether no piece covers a solid cell or another piece.
    pub fn pieces_fit(&mut self, state: StateId) -> Result<bool, Fault> {
        self.take_state(state);
        self.machine.show_pieces()?;
        for piece in 0..self.machine.pieces().len() {
            let cell = self.machine.pick_piece(piece);
            if !self.machine.piece_fits(cell)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Which piece made a move from this state, if there are several.
    pub fn mover(&self, before: StateId, landing: &Landing) -> Option<Mover> {
        if !self.has_pieces() {
            return None;
        }
        let pieces = self.machine.pieces();
        let after = self.ranks(landing.state);
        let there = self.frame().rank(landing.there) as i64;
        let symbol = pieces[after.iter().position(|&rank| rank == there)?].symbol;
        let mut earlier = self.ranks(before).iter();
        let left = earlier.find(|rank| !after.contains(rank));
        let from = left.map_or(landing.there, |&rank| self.frame().cell(rank as usize));
        Some(Mover { symbol, from })
    }

    /// Makes every forced variant with every piece, or every other one. Says whether any is legal.
    pub(super) fn make_with_pieces(&mut self, forced: bool) -> Result<bool, Fault> {
        self.machine.show_pieces()?;
        let mut is_any_legal = false;
        for piece in 0..self.machine.pieces().len() {
            let here = self.machine.pick_piece(piece);
            is_any_legal |= self.make_all(forced, here, &Exhaustive)?;
        }
        Ok(is_any_legal)
    }
}
