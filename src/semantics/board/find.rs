//! Finds the cells of some tiles.

use super::{Board, KindRows};
use crate::Cell;
use crate::lang::model::Tiles;
use crate::lang::model::alphabet::{Alphabet, Kind, Kinds};
use crate::semantics::board::simd;

/// Some tiles, as the kinds to look for.
#[derive(Clone, Copy, Default)]
pub struct Wanted {
    kinds: Kinds,
    /// The one kind, if that is all there is to look for.
    only: Option<Kind>,
    edge: bool,
}

impl Wanted {
    pub fn new(tiles: &Tiles, alphabet: &Alphabet, with_wide: bool) -> Self {
        let kinds = alphabet.kinds_of(tiles, with_wide);
        Self {
            kinds,
            only: kinds.only().filter(|_| !tiles.edge),
            edge: tiles.edge,
        }
    }

    pub fn kinds(kinds: Kinds) -> Self {
        Self {
            kinds,
            only: None,
            edge: false,
        }
    }
}

impl Board<'_> {
    /// Visits the cells of `tiles` in reading order, for as long as `visit` says to go on.
    pub fn find(&self, tiles: &Tiles, alphabet: &Alphabet, visit: impl FnMut(Cell) -> bool) {
        self.find_among(&Wanted::new(tiles, alphabet, self.has_wide_kinds), visit);
    }

    /// The cell that is wanted, if there is just one and that is quick to tell.
    #[inline]
    pub fn find_lone(&self, wanted: &Wanted) -> Option<Cell> {
        let found = simd::matches(wanted.only?, &self.kinds)?;
        if found == 0 || found & (found - 1) != 0 {
            return None;
        }
        let at = found.trailing_zeros() as usize;
        Some(self.size.cell(at / self.stride, at % self.stride))
    }

    /// Like `find`, with the work that does not depend on the board done ahead.
    pub fn find_among(&self, wanted: &Wanted, mut visit: impl FnMut(Cell) -> bool) {
        if let Some(kind) = wanted.only {
            let cell = |at: usize| self.size.cell(at / self.stride, at % self.stride);
            if let KindRows::Text(text, Some(rare)) = &self.kinds
                && let Some(mut listed) = rare.of(kind, text)
            {
                listed.all(|at| visit(cell(at)));
            } else {
                memchr::memchr_iter(kind, &self.kinds).all(|at| visit(cell(at)));
            }
            return;
        }
        for (line, row) in self.rows().enumerate() {
            let first = self.size.cell(line, 0);
            for (col, &kind) in (0..).zip(row) {
                let cell = Cell::new(first.level, first.row, col);
                let is_wanted = wanted.kinds.has(kind) || wanted.edge && self.size.is_edge(cell);
                if is_wanted && !visit(cell) {
                    return;
                }
            }
        }
    }

    pub fn all(&self, tiles: &Tiles, alphabet: &Alphabet) -> Vec<Cell> {
        let mut cells = Vec::new();
        self.find(tiles, alphabet, |cell| {
            cells.push(cell);
            true
        });
        cells
    }
}
