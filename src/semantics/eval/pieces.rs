//! Where the pieces stand.
//!
//! Their cells are part of the state: after the declared states come the ranks, in the frame, of each
//! piece's cell. Pieces with one symbol are kept in reading order, so that swapping two changes nothing.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::heap::Packed;
use super::{Machine, Stop};
use crate::Cell;
use crate::base::cell::Offset;
use crate::base::error::Fault;
use crate::base::meter::Account;
use crate::lang::model::Pieces;

pub struct Piece {
    pub symbol: i64,
    /// From its cell to each cell that it covers, in reading order.
    pub shape: SmallVec<[Offset; 1]>,
}

#[derive(Default)]
pub struct Placement {
    /// In the order of their symbols.
    pieces: Vec<Piece>,
    /// The ranks of their cells in the state that the board was read in.
    first: Vec<Packed>,
    /// The ranks that `cells` and `covers` show.
    shown: Vec<Packed>,
    cells: Vec<Cell>,
    /// For each cell of the frame, 1 more than the index of the piece that covers it, or 0.
    covers: Vec<u32>,
    /// How many cells they cover.
    area: usize,
    /// The index of the piece that moves.
    pub(super) mover: usize,
}

impl Machine<'_> {
    /// Finds the pieces of the board that is loaded.
    pub fn find_pieces(&mut self, rule: Pieces) -> Result<(), Fault> {
        self.placement = Placement::default();
        let mut area = 0;
        self.board.find(&rule.tiles, self.alphabet, |_| {
            area += 1;
            true
        });
        let cells = self.frame.size.cells();
        let bytes = cells * size_of::<u32>() + area * 2 * (size_of::<Piece>() + size_of::<Cell>());
        self.meter.charge(Account::Pieces, bytes)?;
        self.meter.tick(cells)?;

        let mut by_symbol: BTreeMap<i64, Vec<Cell>> = BTreeMap::new();
        for cell in self.board.all(&rule.tiles, self.alphabet) {
            let symbol = self.board.symbol(cell, self.alphabet).unwrap_or(0);
            by_symbol.entry(symbol).or_default().push(cell);
        }
        let mut placement = Placement {
            covers: vec![0; cells],
            area,
            ..Placement::default()
        };
        for (symbol, cells) in by_symbol {
            for parts in cells.chunks(if rule.joined { cells.len() } else { 1 }) {
                let first = parts[0];
                let shape = parts.iter().filter_map(|part| part.plus(first.reversed()));
                placement.pieces.push(Piece {
                    symbol,
                    shape: shape.collect(),
                });
                placement.first.push(self.frame.rank(first) as Packed);
            }
        }
        self.state.truncate(self.model.states.len());
        self.state.extend(&placement.first);
        self.placement = placement;
        self.show_pieces()
    }

    /// In the order of their symbols. There are none in rules without `pieces`.
    pub fn pieces(&self) -> &[Piece] {
        &self.placement.pieces
    }

    /// Sets the state's pieces as they were read.
    pub fn reset_pieces(&mut self) -> Result<(), Fault> {
        self.state[self.model.states.len()..].copy_from_slice(&self.placement.first);
        self.show_pieces()
    }

    /// Makes clauses see the pieces where the state has them.
    pub fn show_pieces(&mut self) -> Result<(), Fault> {
        let declared = self.model.states.len();
        if self.placement.shown == self.state[declared..] {
            return Ok(());
        }
        self.meter.tick(self.placement.area)?;
        let count = self.placement.pieces.len();
        let has_moved = |machine: &Self, index: usize| {
            machine.placement.shown.get(index) != Some(&machine.state[declared + index])
        };
        for index in 0..self.placement.shown.len() {
            if has_moved(self, index) {
                self.cover(index, 0);
            }
        }
        self.placement.cells.resize(count, Cell::STAY);
        for index in 0..count {
            if has_moved(self, index) {
                self.placement.cells[index] =
                    self.frame.cell(self.state[declared + index] as usize);
                self.cover(index, index as u32 + 1);
            }
        }
        self.placement.shown.clear();
        self.placement.shown.extend(&self.state[declared..]);
        Ok(())
    }

    fn cover(&mut self, index: usize, with: u32) {
        for part in 0..self.placement.pieces[index].shape.len() {
            let offset = self.placement.pieces[index].shape[part];
            if let Some(cell) = self.part_of(self.placement.cells[index], offset) {
                self.placement.covers[self.frame.rank(cell)] = with;
            }
        }
    }

    /// `None` off the frame.
    #[inline]
    fn part_of(&self, cell: Cell, offset: Offset) -> Option<Cell> {
        let part = self.wrap(cell.plus(offset)?);
        self.frame.contains(part).then_some(part)
    }

    /// Makes this the piece that moves, and gives its cell.
    #[inline]
    pub fn pick_piece(&mut self, index: usize) -> Cell {
        self.placement.mover = index;
        self.placement.cells[index]
    }

    /// The index of the piece that moves.
    pub fn mover(&self) -> usize {
        self.placement.mover
    }

    pub fn moving_symbol(&self) -> Result<Packed, Stop> {
        let piece = self.placement.pieces.get(self.placement.mover);
        self.unless_assumed(piece.map_or(0, |piece| piece.symbol))
    }

    #[inline]
    pub(super) fn piece_on(&self, cell: Cell) -> Result<Option<&Piece>, Stop> {
        self.unless_assumed(())?;
        if !self.frame.contains(cell) {
            return Ok(None);
        }
        let cover = self.placement.covers[self.frame.rank(cell)] as usize;
        Ok(cover
            .checked_sub(1)
            .map(|index| &self.placement.pieces[index]))
    }

    /// Every covered cell, in reading order.
    pub(super) fn covered_cells(&mut self) -> Result<SmallVec<[Packed; 16]>, Stop> {
        self.unless_assumed(())?;
        self.meter.tick(self.placement.area)?;
        let mut cells: SmallVec<[Cell; 16]> = SmallVec::new();
        for (piece, &cell) in self.placement.pieces.iter().zip(&self.placement.cells) {
            cells.extend(
                piece
                    .shape
                    .iter()
                    .filter_map(|&offset| self.part_of(cell, offset)),
            );
        }
        cells.sort_unstable();
        Ok(cells
            .into_iter()
            .map(|cell| self.heap.point(cell))
            .collect())
    }

    /// Whether the piece that moves, with its cell on `there`, would cover nothing solid and no other piece.
    #[inline]
    pub fn piece_fits(&mut self, there: Cell) -> Result<bool, Stop> {
        self.unless_assumed(())?;
        let mover = self.placement.mover;
        let shape = &self.placement.pieces[mover].shape;
        self.meter.tick(shape.len())?;
        Ok(shape.iter().all(|&offset| {
            let Some(part) = self.part_of(there, offset) else {
                return false;
            };
            let cover = self.placement.covers[self.frame.rank(part)] as usize;
            let changed = self.changed_content(part).map(|content| content.tile);
            let tile = changed.or_else(|| self.alphabet.tile(self.kind_as_read(part)));
            (cover == 0 || cover == mover + 1)
                && tile.is_some_and(|tile| !self.model.solid.has(tile))
        }))
    }

    /// Changes the state, so that the piece that moves has its cell on `there`. Clauses do not see that yet.
    /// Gives the index that the piece has now.
    #[inline]
    pub fn move_piece(&mut self, there: Cell) -> usize {
        let Placement { pieces, mover, .. } = &self.placement;
        let ranks = &mut self.state[self.model.states.len()..];
        let mut at = *mover;
        ranks[at] = self.frame.rank(there) as Packed;
        let is_alike = |index: usize| pieces[index].symbol == pieces[*mover].symbol;
        while at > 0 && is_alike(at - 1) && ranks[at - 1] > ranks[at] {
            ranks.swap(at - 1, at);
            at -= 1;
        }
        while at + 1 < ranks.len() && is_alike(at + 1) && ranks[at + 1] < ranks[at] {
            ranks.swap(at, at + 1);
            at += 1;
        }
        at
    }
}
