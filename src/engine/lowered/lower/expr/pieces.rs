//! Several pieces. The first one's cell is the node's, and each other's is a field after the states.

use super::super::geometry::Reach;
use super::super::lowerer::Lowerer;
use super::super::tables::Parameter;
use super::super::{Lowering, Obstacle};
use super::Point;
use crate::base::cell::Offset;
use crate::engine::lowered::kernel::{Binary, Range, Value};

impl Lowerer<'_, '_> {
    /// The cells that a piece would cover with its own cell here.
    pub fn parts(&mut self, piece: usize, cell: Point) -> Lowering<Vec<Point>> {
        self.placed(&self.setting.kernel_key.pieces[piece].shape, cell)
    }

    fn placed(&mut self, shape: &[Offset], cell: Point) -> Lowering<Vec<Point>> {
        let mut parts = Vec::new();
        for &offset in shape {
            self.is_within_budget()?;
            let offset = self
                .offset(offset)
                .ok_or_else(|| Obstacle::new("a piece is too large", None))?;
            let part = self.shift(cell, offset);
            parts.push(self.wrap(part));
        }
        Ok(parts)
    }

    /// The parts of the piece that moves, with its cell on `there`, less those on cells that it covers already.
    fn parts_to_test(&mut self, there: Point) -> Lowering<Vec<Point>> {
        let key = self.setting.kernel_key;
        let shape = &key.pieces[self.mover].shape;
        let way = self
            .known_way(self.source.cell, there)
            .filter(|_| key.options.pieces_fit);
        let is_new = |part: &Offset| {
            way.and_then(|way| part.plus(way))
                .is_none_or(|moved| shape.binary_search(&moved).is_err())
        };
        self.placed(&Vec::from_iter(shape.iter().copied().filter(is_new)), there)
    }

    /// Each covered cell with its piece, as they stand before the move, or now in a block.
    pub fn covered_cells(&mut self) -> Lowering<Vec<(usize, Point)>> {
        self.cells_covered_by(0..self.source.pieces.len())
    }

    fn cells_covered_by(
        &mut self,
        pieces: impl Iterator<Item = usize>,
    ) -> Lowering<Vec<(usize, Point)>> {
        let mut covered = Vec::new();
        for piece in pieces {
            let cell = self
                .registers
                .moved_piece
                .filter(|_| piece == self.mover)
                .unwrap_or(self.source.pieces[piece]);
            for mut part in self.parts(piece, cell)? {
                // A piece that stands lies wholly on the frame.
                if let Some(index) = &mut part.index {
                    index.reach = Reach::NONE;
                }
                covered.push((piece, part));
            }
        }
        Ok(covered)
    }

    pub fn symbol_of_piece(&mut self, piece: usize) -> Value {
        self.code
            .constant(self.setting.kernel_key.pieces[piece].symbol)
    }

    /// Whether a piece covers the cell, and its symbol or else 0.
    pub fn piece_on(&mut self, cell: Point) -> Lowering<(Value, Value)> {
        if let Some(symbol) = self.assumed_piece {
            return Ok((Value::TRUE, symbol));
        }
        let mut is_covered = Value::FALSE;
        let mut symbol = Value::ZERO;
        for (piece, part) in self.covered_cells()? {
            let is_here = self.points_are_equal(cell, part);
            let its_symbol = self.symbol_of_piece(piece);
            if is_here == Value::TRUE {
                return Ok((is_here, its_symbol));
            }
            is_covered = self.code.or(is_covered, is_here);
            symbol = self.code.select(is_here, its_symbol, symbol);
        }
        Ok((is_covered, symbol))
    }

    /// The cells that a piece would cover with its own cell here, as bits by index. `None` unless they fit a word.
    fn mask_of(&mut self, piece: usize, cell: Point) -> Option<Value> {
        let geometry = self.geometry();
        if geometry.cell_bits > u64::BITS.ilog2() || self.model.wraps() {
            return None;
        }
        let shape = self.setting.kernel_key.pieces[piece].shape.iter();
        let shape = shape.fold(0, |mask, &offset| mask | 1 << geometry.delta(offset));
        let (shape, index) = (self.code.constant(shape), self.safe_index(cell).value);
        Some(self.code.binary(Binary::ShiftLeft, shape, index))
    }

    /// Whether the piece that moves, with its cell on `there`, would cover nothing solid and no other piece.
    pub fn piece_fits(&mut self, there: Point) -> Lowering<Value> {
        // If it goes no further than the padding, no part of it comes round into another row.
        if self.present_board().is_none()
            && self.known_way(self.source.cell, there).is_some()
            && self.padded(there).is_some()
            && let Some(moved) = self.mask_of(self.mover, there)
        {
            let mut masks = Vec::new();
            for (piece, cell) in self.source.pieces.clone().into_iter().enumerate() {
                masks.extend(self.mask_of(piece, cell));
            }
            let all = masks.iter().fold(Value::ZERO, |all, &mask| {
                self.code.binary(Binary::Or, all, mask)
            });
            let others = self.code.binary(Binary::Xor, all, masks[self.mover]);
            let solid = self.parameter(Parameter::SolidCells, Range::ANY);
            let taken = self.code.binary(Binary::Or, others, solid);
            let shared = self.code.binary(Binary::And, taken, moved);
            return Ok(self.code.equal(shared, Value::ZERO));
        }
        let (mover, solid) = (self.mover, self.model.solid);
        let others =
            self.cells_covered_by((0..self.source.pieces.len()).filter(|&piece| piece != mover))?;
        let (mut is_open, mut collides) = (Value::TRUE, Value::FALSE);
        for part in self.parts_to_test(there)? {
            self.is_within_budget()?;
            let kind = self.look(part).kind;
            let is_free = self.by_tile(kind, |tile| tile.is_some_and(|tile| !solid.has(tile)));
            is_open = self.code.and(is_open, is_free);
            for &(_, other) in &others {
                let is_same = self.points_are_equal(part, other);
                collides = self.code.or(collides, is_same);
            }
        }
        Ok(self.code.and_not(is_open, collides))
    }

    /// Whether a slide can meet other pieces only on its own row or column, one cell at a time.
    pub fn slides_along_line(&self, offset: Offset) -> bool {
        let pieces = &self.setting.kernel_key.pieces;
        pieces.is_empty()
            || Offset::COMPASS.contains(&offset)
                && pieces.iter().all(|piece| piece.shape.len() == 1)
    }

    /// Cuts the steps of such a slide short at the nearest piece in its way.
    pub fn steps_before_pieces(&mut self, offset: Offset, steps: Value) -> Value {
        let (along, sign) = if offset.row == 0 {
            (2, offset.col)
        } else {
            (1, offset.row)
        };
        let here = self.source.cell.coordinates;
        let range = self.code.range(steps);
        let mut steps = steps;
        for (piece, other) in self.source.pieces.clone().into_iter().enumerate() {
            if piece == self.mover {
                continue;
            }
            let mut is_in_line = Value::TRUE;
            for axis in (0..3).filter(|&axis| axis != along) {
                let is_same = self.code.equal(other.coordinates[axis], here[axis]);
                is_in_line = self.code.and(is_in_line, is_same);
            }
            let ends = [other.coordinates[along], here[along]];
            let [far, near] = if sign > 0 { ends } else { [ends[1], ends[0]] };
            let distance = self.code.subtract(far, near);
            let room = self.code.with(Binary::Subtract, distance, 1);
            // A piece behind gives a negative room, which is great when unsigned.
            let is_nearer = self.code.binary(Binary::Below, room, steps);
            let blocks = self.code.and(is_in_line, is_nearer);
            steps = self.code.select(blocks, room, steps);
        }
        self.code.promise(steps, range)
    }

    /// Puts the piece that moves on this index, keeping those of one class in rising order. Gives the index
    /// of the first piece.
    pub fn move_piece(&mut self, index: Value) -> Value {
        let pieces = &self.setting.kernel_key.pieces;
        let cells = self.source.pieces.clone().into_iter();
        let mut indices: Vec<Value> = cells.map(|cell| self.safe_index(cell).value).collect();
        let first = pieces[self.mover].class;
        let end = pieces.partition_point(|piece| piece.class <= first);
        indices.remove(self.mover);
        let mut carried = index;
        for slot in &mut indices[first..end - 1] {
            let less = self.code.binary(Binary::Min, *slot, carried);
            carried = self.code.binary(Binary::Max, *slot, carried);
            *slot = less;
        }
        indices.insert(end - 1, carried);
        let fields = &mut self.registers.state[self.model.states.len()..];
        for (codes, &cell_index) in fields.iter_mut().zip(&indices[1..]) {
            codes.fields[0] = cell_index;
        }
        indices[0]
    }
}
