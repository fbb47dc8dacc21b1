//! Reads and changes the present board. `board_form` says how a position holds it.
//!
//! A move that may change the board first copies it into local arrays, its *draft*.

use std::rc::Rc;

use super::super::board_form::{BoardForm, Layout};
use super::super::forms::Form;
use super::super::geometry::Reach;
use super::super::lowerer::Lowerer;
use super::super::tables::{Content, Parameter, Request};
use super::super::{Lowering, decline};
use super::set::Set;
use super::{Item, Items, Point};
use crate::engine::lowered::kernel::{Binary, LocalArray, Range, Value};
use crate::lang::model::Tiles;
use crate::lang::model::expr::Expr;
use crate::semantics::eval::CellContent;

/// Each has an array for each plane, or one for the slots.
#[derive(Clone, PartialEq)]
pub struct Draft {
    written: Rc<[LocalArray]>,
    /// What clauses see. Inside a `together` it is an earlier copy.
    seen: Rc<[LocalArray]>,
}

/// What the present board says of a cell.
#[derive(Clone, Copy)]
pub struct Code {
    /// It means nothing unless `is_coded`.
    pub value: Value,
    /// Whether the code tells the content. If not, the cell is as it was read.
    pub is_coded: Value,
}

pub struct LookedUp {
    index: Value,
    code: Code,
    /// It holds while so many branches stay open.
    pub branches: usize,
}

impl<'l> Lowerer<'l, '_> {
    /// The state that holds the changed cells. The evaluator keeps an aggregate for itself while there are any.
    pub fn present_board(&self) -> Option<(usize, &'l BoardForm)> {
        let state = self.model.changed_cells?;
        match self.packing().forms.get(state)? {
            Form::Board(board) => Some((state, board)),
            _ => None,
        }
    }

    fn board(&self) -> (usize, &'l BoardForm) {
        self.present_board().expect("the board changes")
    }

    /// How many arrays a copy of the board has, and how many words each.
    fn board_shape(&self) -> (usize, usize) {
        let (state, board) = self.board();
        let arrays = match board.layout {
            Layout::Planes(_) => board.code_bits() as usize,
            Layout::Slots(_) => 1,
        };
        (arrays, self.packing().fields[state].len() / arrays)
    }

    /// Copies the board that clauses see.
    fn copy_board(&mut self) -> Vec<LocalArray> {
        let (arrays, words) = self.board_shape();
        let copy = |array| {
            let values = (0..words).map(|word| {
                let word = self.code.constant(word as i64);
                self.seen_word(array, word)
            });
            let values: Vec<Value> = values.collect();
            self.array_of(&values)
        };
        (0..arrays).map(copy).collect()
    }

    pub fn unpack_planes(&mut self) {
        if let Some((
            _,
            BoardForm {
                layout: Layout::Planes(64..),
                ..
            },
        )) = self.present_board()
        {
            self.source.planes = self.copy_board();
        }
    }

    fn seen_word(&mut self, array: usize, word: Value) -> Value {
        let ((state, _), (_, words)) = (self.board(), self.board_shape());
        match (&self.registers.draft, self.code.known(word)) {
            (Some(draft), _) => self.code.item(draft.seen[array], word, Range::ANY),
            (None, Some(word)) => self.source.state[state].fields[array * words + word as usize],
            (None, None) => self.code.final_item(self.source.planes[array], word),
        }
    }

    fn slots_in(&mut self, array: Option<LocalArray>) -> Vec<Value> {
        let ((state, board), (_, slots)) = (self.board(), self.board_shape());
        let range = Range::new(0, board.empty_slot(self.geometry()));
        let Some(array) = array else {
            return self.source.state[state].fields.to_vec();
        };
        (0..slots)
            .map(|slot| {
                let slot = self.code.constant(slot as i64);
                self.code.item(array, slot, range)
            })
            .collect()
    }

    fn seen_slots(&mut self) -> Vec<Value> {
        self.slots_in(self.registers.draft.as_ref().map(|draft| draft.seen[0]))
    }

    pub fn begin_draft(&mut self) {
        let written: Rc<[LocalArray]> = self.copy_board().into();
        self.registers.draft = Some(Draft {
            seen: Rc::clone(&written),
            written,
        });
        self.forget_what_was_seen();
    }

    /// Clauses do not see further changes, until the registers are restored.
    pub fn freeze_draft(&mut self) {
        if let Some(draft) = self
            .registers
            .draft
            .clone()
            .filter(|draft| draft.seen == draft.written)
        {
            self.registers.draft = Some(Draft {
                seen: self.copy_board().into(),
                ..draft
            });
        }
    }

    /// Makes the draft the state's value.
    pub fn end_draft(&mut self) {
        let (state, _) = self.board();
        let (_, words) = self.board_shape();
        for (place, field) in self.packing().fields[state].iter().enumerate() {
            let word = self.code.constant((place % words) as i64);
            let value = self.seen_word(place / words, word);
            self.registers.state[state].fields[place] =
                self.code.with(Binary::And, value, field.mask() as i64);
        }
        self.registers.draft = None;
        self.forget_what_was_seen();
    }

    /// Values that were worked out earlier may no longer hold.
    pub fn forget_what_was_seen(&mut self) {
        self.computed.clear();
        self.looked_up.clear();
    }

    /// The place of a cell's bit in the planes, and whether it has one.
    fn bit_in_planes(&mut self, bits: u32, index: Value) -> (Value, Value) {
        let content = Content::Bits {
            state: self.board().0,
            none: bits,
        };
        let bit = self.load(content, index, Range::new(0, bits.into()));
        (bit, self.code.with(Binary::NotEqual, bit, bits.into()))
    }

    fn first_code(&mut self, index: Value) -> Value {
        let (state, board) = self.board();
        self.load(
            Content::FirstCodes(state),
            index,
            Range::new(0, board.contents.len() as i64 - 1),
        )
    }

    /// Whether a slot is for the cell of this index. The last index lies outside, and is that of the empty slots.
    fn is_slot_of(&mut self, slot: Value, index: Value) -> Value {
        let cell = self
            .code
            .with(Binary::ShiftRight, slot, self.board().1.code_bits().into());
        self.code.equal(cell, index)
    }

    pub fn code_at(&mut self, cell: Point) -> Code {
        let (_, board) = self.board();
        let index = self.slot_index(cell);
        if let Some(known) = self
            .looked_up
            .iter()
            .find(|known| known.index == index && self.registers.draft.is_some())
        {
            return known.code;
        }
        let (mut value, mut is_coded) = (Value::ZERO, Value::TRUE);
        if let Layout::Planes(bits) = board.layout {
            let bit;
            (bit, is_coded) = self.bit_in_planes(bits, index);
            let word = self.code.with(Binary::ShiftRight, bit, 6);
            for plane in 0..board.code_bits() {
                let mask = self.seen_word(plane as usize, word);
                let shifted = self.code.binary(Binary::ShiftRight, mask, bit);
                let digit = self.code.binary(Binary::And, shifted, Value::ONE);
                let digit = self.code.with(Binary::ShiftLeft, digit, plane.into());
                value = self.code.binary(Binary::Or, value, digit);
            }
        } else {
            value = self.first_code(index);
            for slot in self.seen_slots() {
                let is_here = self.is_slot_of(slot, index);
                value = self.code.select(is_here, slot, value);
            }
            value = self
                .code
                .with(Binary::And, value, (1 << board.code_bits()) - 1);
        }
        if board.contents[0].is_none() {
            // A cell with no bit reads as 0 too.
            is_coded = self.code.binary(Binary::NotEqual, value, Value::ZERO);
        }
        let code = Code { value, is_coded };
        if self.registers.draft.is_some() {
            self.looked_up.push(LookedUp {
                index,
                code,
                branches: self.branches.len(),
            });
        }
        code
    }

    /// Any function of the content that a code stands for.
    pub fn by_code(&mut self, code: Value, function: impl Fn(CellContent) -> i64) -> Value {
        let contents = &self.board().1.contents;
        let any = contents.iter().flatten().next().copied();
        let entry = |code: i64| {
            contents
                .get(code as usize)
                .copied()
                .flatten()
                .or(any)
                .map_or(0, &function)
        };
        self.code.map(code, entry).expect("there are few codes")
    }

    /// The code of what a cell of the frame holds, for putting it elsewhere.
    pub fn lift(&mut self, cell: Point) -> Value {
        let Code { value, is_coded } = self.code_at(cell);
        self.request_unless(is_coded, Request::AnyChange, &[]);
        value
    }

    pub fn code_of(&mut self, content: CellContent) -> Value {
        let code = self.board().1.code_of(content, self.alphabet);
        self.code
            .constant(code.expect("whatever is put has a code") as i64)
    }

    /// Changes a cell of the frame in the draft, where `when` holds.
    pub fn change_cell(&mut self, cell: Point, code: Value, when: Value) {
        let Draft { written, .. } = self.registers.draft.clone().expect("a draft has begun");
        let index = self.slot_index(cell);
        let is_skipped = self.code.not(when);
        match self.board().1.layout {
            Layout::Planes(bits) => {
                let (bit, has_bit) = self.bit_in_planes(bits, index);
                let is_expected = self.code.or(has_bit, is_skipped);
                self.request_unless(is_expected, Request::AnyChange, &[]);
                self.change_planes(&written, bit, code, when);
            }
            Layout::Slots(_) => self.change_slots(written[0], index, code, when),
        }
        self.note_changes();
    }

    /// The draft may have changed.
    pub fn note_changes(&mut self) {
        if (self.registers.draft.iter()).any(|draft| draft.seen == draft.written) {
            self.forget_what_was_seen();
        }
    }

    fn change_planes(&mut self, planes: &[LocalArray], bit: Value, code: Value, when: Value) {
        let word = self.code.with(Binary::ShiftRight, bit, 6);
        let mask = self.code.binary(Binary::ShiftLeft, when, bit);
        let others = self.code.with(Binary::Xor, mask, -1);
        for (&plane, place) in planes.iter().zip(0..) {
            let before = self.code.item(plane, word, Range::ANY);
            let digit = self.code.with(Binary::And, code, 1 << place);
            let is_set = self.code.binary(Binary::NotEqual, digit, Value::ZERO);
            let [with, without] = [(Binary::Or, mask), (Binary::And, others)]
                .map(|(op, mask)| self.code.binary(op, before, mask));
            let after = self.code.select(is_set, with, without);
            self.code.set_item(plane, word, after);
        }
    }

    /// Takes the cell's slot out, and sorts a new one in unless the cell is as it was read again.
    fn change_slots(&mut self, array: LocalArray, index: Value, code: Value, when: Value) {
        let (_, board) = self.board();
        let empty = self.code.constant(board.empty_slot(self.geometry()));
        let first = self.first_code(index);
        let differs = self.code.binary(Binary::NotEqual, code, first);
        let is_listed = self.code.and(when, differs);
        let shifted = self
            .code
            .with(Binary::ShiftLeft, index, board.code_bits().into());
        let new = self.code.binary(Binary::Or, shifted, code);
        let mut carried = self.code.select(is_listed, new, empty);
        let mut is_past = Value::FALSE;
        let slots = self.slots_in(Some(array));
        for (place, &slot) in slots.iter().enumerate() {
            let is_here = self.is_slot_of(slot, index);
            is_past = self.code.or(is_past, is_here);
            let moves_up = self.code.and(when, is_past);
            let kept = self.code.select(
                moves_up,
                slots.get(place + 1).copied().unwrap_or(empty),
                slot,
            );
            let less = self.code.binary(Binary::Min, kept, carried);
            carried = self.code.binary(Binary::Max, kept, carried);
            let place = self.code.constant(place as i64);
            self.code.set_item(array, place, less);
        }
        let fits = self.code.equal(carried, empty);
        self.request_unless(fits, Request::MoreSlots, &[]);
    }

    /// The cells of a `now`, in reading order.
    pub(super) fn now(&mut self, tiles: &Tiles, expr: &Expr) -> Lowering<Items> {
        let Some((state, board)) = self.present_board() else {
            return self.items_of(&expr.args[0]);
        };
        if tiles.edge {
            return decline(expr, "this `now` names the edge");
        } else if let Layout::Planes(_) = board.layout {
            let fields = (0..self.board_shape().1)
                .map(|word| self.word_of_now(tiles, word))
                .collect();
            return Ok(Items::Bits(Set {
                state,
                fields,
                has_stray: Value::FALSE,
            }));
        }
        let as_read = self.items_of(&expr.args[0])?;
        let kept = self.mapped(as_read, expr, &mut |this, item| {
            Ok((this.is(item.cell(), tiles), item))
        })?;
        let added = self
            .differences(tiles)
            .into_iter()
            .map(|(cell, [is_new, _])| (is_new, Item::Point(cell)));
        let all = self.chained(kept, Items::Few(added.collect()), expr)?;
        self.sorted(all, expr)
    }

    /// With slots, it is the number of cells as read, corrected for each change.
    pub(super) fn size_of_now(&mut self, tiles: &Tiles, expr: &Expr) -> Lowering<Value> {
        let has_slots = matches!(
            self.present_board(),
            Some((
                _,
                BoardForm {
                    layout: Layout::Slots(_),
                    ..
                }
            ))
        );
        if !has_slots || tiles.edge {
            let items = self.now(tiles, expr)?;
            return Ok(self.count(&items));
        }
        let mut size = self.size(&expr.args[0])?;
        for (_, [is_new, is_gone]) in self.differences(tiles) {
            let more = self.code.subtract(is_new, is_gone);
            size = self.code.add(size, more);
        }
        Ok(size)
    }

    fn word_of_now(&mut self, tiles: &Tiles, word: usize) -> Value {
        let (state, board) = self.board();
        let place = self.code.constant(word as i64);
        let planes =
            Vec::from_iter((0..self.board_shape().0).map(|plane| self.seen_word(plane, place)));
        let mut mask = Value::ZERO;
        for (code, content) in board.contents.iter().enumerate() {
            let tiles = match content {
                None => tiles.bits,
                Some(content) if tiles.has(content.tile) => u128::MAX,
                Some(_) => continue,
            };
            let mut cells =
                self.parameter(Parameter::CellsAsRead { tiles, state, word }, Range::ANY);
            for (place, &plane) in planes.iter().enumerate() {
                let matching = self
                    .code
                    .with(Binary::Xor, plane, (code as i64 >> place & 1) - 1);
                cells = self.code.binary(Binary::And, cells, matching);
            }
            mask = self.code.binary(Binary::Or, mask, cells);
        }
        mask
    }

    /// For each slot, its cell, whether that has become one of the tiles, and whether it has ceased to be.
    fn differences(&mut self, tiles: &Tiles) -> Vec<(Point, [Value; 2])> {
        let (_, board) = self.board();
        let empty = board.empty_slot(self.geometry());
        let harmless = self.index_on_frame(Point::STAY);
        let slots = self.seen_slots();
        let difference = |slot| {
            let is_filled = self.code.with(Binary::NotEqual, slot, empty);
            let is_filled = self.code.and(self.path, is_filled);
            let index = self
                .code
                .with(Binary::ShiftRight, slot, board.code_bits().into());
            let index = self.code.select(is_filled, index, harmless);
            let cell = self.point_at(index, Reach::NONE);
            let is_on_board = self.lies_within(cell, [0; 3]);
            let counts = self.code.and(is_filled, is_on_board);
            let code = self
                .code
                .with(Binary::And, slot, (1 << board.code_bits()) - 1);
            let is_one = self.by_code(code, |content| tiles.has(content.tile).into());
            let kind = self.kind_as_read(index);
            let was_one = self.kind_is(kind, cell, tiles);
            let changes = [(is_one, was_one), (was_one, is_one)].map(|(yes, no)| {
                let differs = self.code.and_not(yes, no);
                self.code.and(counts, differs)
            });
            (cell, changes)
        };
        slots.into_iter().map(difference).collect()
    }
}
