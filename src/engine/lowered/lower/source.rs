//! Takes apart the node that a kernel runs for.

use smallvec::SmallVec;

use super::geometry::Reach;
use super::lowerer::{Lowerer, StateCodes};
use super::packing::Field;
use super::tables::Content;
use super::{KEYS, Lowering};
use crate::Cell;
use crate::engine::lowered::kernel::{Binary, Range, Value, Width};

impl Lowerer<'_, '_> {
    /// Takes the first word of the record apart. Its cell is at most `reach` off the frame.
    pub fn unpack_source(&mut self, reach: Reach) {
        let packing = self.packing();
        let node = self
            .code
            .input(0, Range::new(0, (1 << packing.node_bits()) - 1));
        self.source.node = node;
        let index = self.unpack_field(packing.cell);
        let index = match self.model.query.has_piece {
            true => index,
            false => self.code.constant(self.geometry().index(Cell::STAY) as i64),
        };
        self.source.cell = self.point_at(index, reach);
        for (form, fields) in packing.forms.iter().zip(&packing.fields) {
            let mut fields: SmallVec<[Value; 4]> = fields
                .iter()
                .map(|&field| self.unpack_field(field))
                .collect();
            if let Some(choices) = form.choices() {
                fields[0] = self
                    .code
                    .enumerate(fields[0], &(0..choices as i64).collect());
            }
            self.source.state.push(StateCodes {
                fields,
                reach: Reach::NONE,
            });
        }
        if !self.setting.kernel_key.pieces.is_empty() {
            self.source.pieces.push(self.source.cell);
            for state in self.model.states.len()..packing.forms.len() {
                let cell = self.point_at(self.source.state[state].fields[0], Reach::NONE);
                self.source.pieces.push(cell);
            }
        }
        self.unpack_planes();
        self.registers.state = self.source.state.clone();
        self.registers.stand(self.source.cell);
    }

    /// Makes this the piece that moves, if there are several.
    pub fn stand_on_piece(&mut self, piece: usize) {
        self.mover = piece;
        self.source.cell = self
            .source
            .pieces
            .get(piece)
            .copied()
            .unwrap_or(self.source.cell);
        self.registers.stand(self.source.cell);
    }

    /// Lowers something once for each piece, standing on its cell, or just once if there is only the one.
    pub fn for_each_piece(
        &mut self,
        mut lower: impl FnMut(&mut Self) -> Lowering<()>,
    ) -> Lowering<()> {
        let first = self.source.cell;
        for piece in 0..self.source.pieces.len().max(1) {
            self.stand_on_piece(piece);
            self.scoped(&mut lower)?;
        }
        self.source.cell = first;
        Ok(())
    }

    /// The word of the source that holds these fields.
    pub fn source_word(&mut self, key_word: Option<usize>) -> Value {
        let packing = self.packing();
        let Some(word) = key_word else {
            return self.source.node;
        };
        let label = self.label_of(self.source.node);
        let number = self
            .code
            .with(Binary::ShiftRight, label, packing.number_shift.into());
        let first = self
            .code
            .with(Binary::Multiply, number, packing.key_words as i64);
        let index = self.code.with(Binary::Add, first, word as i64);
        self.code.load(KEYS, Width::I64, index, Range::ANY)
    }

    fn unpack_field(&mut self, field: Field) -> Value {
        let word = self.source_word(field.key_word);
        let shifted = self.code.with(Binary::ShiftRight, word, field.shift.into());
        let code = self.code.with(Binary::And, shifted, field.mask() as i64);
        if !field.is_rank {
            return code;
        }
        let indices = Range::new(0, self.geometry().last_index());
        self.load(Content::RankedCells(field.bits), code, indices)
    }

    pub fn label_of(&mut self, node: Value) -> Value {
        self.code
            .with(Binary::And, node, (1 << self.packing().label_bits) - 1)
    }
}
