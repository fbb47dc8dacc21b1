//! The operations on the fields of a set: a mask, or a sorted list of slots.

use super::super::forms::Form;
use super::super::geometry::Reach;
use super::super::lowerer::Lowerer;
use super::super::tables::Content;
use super::super::{Lowering, decline};
use super::set::Set;
use super::{Item, Items, Point};
use crate::Cell;
use crate::engine::lowered::kernel::{Binary, Range, Unary, Value};
use crate::lang::model::expr::Expr;

impl Lowerer<'_, '_> {
    /// What an empty slot holds. It is greater than any cell's index.
    pub(super) fn no_cell(&mut self) -> Value {
        self.code.constant(self.geometry().last_index())
    }

    pub(super) fn form(&self, set: &Set) -> &Form {
        &self.packing().forms[set.state]
    }

    /// The fields of two sets side by side. The shorter list of slots is filled up with empty ones.
    pub(super) fn pairs(&mut self, left: &Set, right: &Set) -> Vec<(Value, Value)> {
        let empty = self.no_cell();
        let field = |set: &Set, place: usize| set.fields.get(place).copied().unwrap_or(empty);
        let places = 0..left.fields.len().max(right.fields.len());
        places
            .map(|place| (field(left, place), field(right, place)))
            .collect()
    }

    /// For a mask, the place of a member's bit. Anything that has none gets the place past the last.
    fn bit_of(&mut self, set: &Set, member: &Item, expr: &Expr) -> Lowering<Value> {
        match (self.form(set).clone(), member) {
            (Form::Numbers { low, bits }, Item::Number(number)) => {
                let range = Range::new(low, low + i64::from(bits) - 1);
                let fits = self.code.is_within(number.value, range);
                let fits = self.code.and_not(fits, number.is_never);
                let bit = self.code.with(Binary::Subtract, number.value, low);
                let none = self.code.constant(bits.into());
                let bit = self.code.select(fits, bit, none);
                Ok(self.code.promise(bit, Range::new(0, bits.into())))
            }
            (Form::Mask { bits, tiles: _ }, Item::Point(cell)) => {
                Ok(self.bit_of_cell(set.state, bits, *cell))
            }
            _ => decline(expr, "this does not fit the set"),
        }
    }

    fn bit_of_cell(&mut self, state: usize, bits: u32, cell: Point) -> Value {
        let index = self.safe_index(cell).value;
        self.load(
            Content::Bits { state, none: bits },
            index,
            Range::new(0, bits.into()),
        )
    }

    /// For each word of a mask, the bit if it lies there, and else 0.
    fn spread(&mut self, set: &Set, bit: Value) -> Vec<Value> {
        let word = self.code.with(Binary::ShiftRight, bit, 6);
        let each = (0..set.fields.len() as i64).map(|place| {
            let is_here = self.code.with(Binary::Equal, word, place);
            self.code.binary(Binary::ShiftLeft, is_here, bit)
        });
        each.collect()
    }

    fn mask_has(&mut self, set: &Set, bit: Value) -> Value {
        let mut word = set.fields[0];
        for (place, &field_value) in set.fields.iter().enumerate().skip(1) {
            let is_earlier = self.code.with(Binary::Less, bit, 64 * place as i64);
            word = self.code.select(is_earlier, word, field_value);
        }
        let shifted = self.code.binary(Binary::ShiftRight, word, bit);
        self.code.binary(Binary::And, shifted, Value::ONE)
    }

    /// An index that no empty slot equals.
    pub(super) fn slot_index(&mut self, cell: Point) -> Value {
        let index = self.safe_index(cell);
        let last = self.no_cell();
        let padding = self.geometry().padding;
        if index.reach.0[1] < padding.0[1] || index.reach.0[2] < padding.0[2] {
            return index.value;
        }
        let is_last = self.code.equal(index.value, last);
        self.code.select(is_last, Value::ZERO, index.value)
    }

    fn slots_have(&mut self, set: &Set, index: Value) -> Value {
        let mut is_found = Value::FALSE;
        for &slot in &set.fields {
            let is_same = self.code.equal(slot, index);
            is_found = self.code.or(is_found, is_same);
        }
        is_found
    }

    fn holds_cell(&mut self, set: &Set, cell: Point) -> Value {
        if let Form::Mask { bits, tiles: _ } = *self.form(set) {
            let bit = self.bit_of_cell(set.state, bits, cell);
            return self.mask_has(set, bit);
        }
        let index = self.slot_index(cell);
        self.slots_have(set, index)
    }

    pub(super) fn set_contains(
        &mut self,
        set: &Set,
        member: &Item,
        expr: &Expr,
    ) -> Lowering<Value> {
        if let Item::Point(cell) = member {
            return Ok(self.holds_cell(set, *cell));
        }
        let bit = self.bit_of(set, member, expr)?;
        Ok(self.mask_has(set, bit))
    }

    pub(super) fn insert(&mut self, mut set: Set, member: &Item, expr: &Expr) -> Lowering<Set> {
        if let Item::Point(cell) = member {
            return Ok(self.insert_cell(set, *cell));
        }
        let bit = self.bit_of(&set, member, expr)?;
        let fields = self.packing().fields[set.state].iter();
        let is_stray = self.code.with(
            Binary::Equal,
            bit,
            fields.map(|field| i64::from(field.bits)).sum(),
        );
        set.has_stray = self.code.or(set.has_stray, is_stray);
        self.set_bit(&mut set, bit);
        Ok(set)
    }

    fn set_bit(&mut self, set: &mut Set, bit: Value) {
        let fields = &self.packing().fields[set.state];
        for (place, bit_in_field) in self.spread(set, bit).into_iter().enumerate() {
            let member = self
                .code
                .with(Binary::And, bit_in_field, fields[place].mask() as i64);
            set.fields[place] = self.code.binary(Binary::Or, set.fields[place], member);
        }
    }

    fn insert_cell(&mut self, mut set: Set, cell: Point) -> Set {
        let is_inside = self.is_in_frame(cell);
        let is_stray = self.code.not(is_inside);
        set.has_stray = self.code.or(set.has_stray, is_stray);
        if let Form::Mask { bits, tiles } = *self.form(&set) {
            let bit = self.bit_of_cell(set.state, bits, cell);
            let index = self.safe_index(cell).value;
            let kind = self.kind_as_read(index);
            let is_expected = self.by_tile(kind, |tile| tile.is_none_or(|tile| tiles.has(tile)));
            let has_bit = self.code.with(Binary::NotEqual, bit, bits.into());
            let is_unexpected = self.code.and_not(self.path, is_expected);
            self.code.check(is_unexpected, has_bit);
            self.set_bit(&mut set, bit);
            return set;
        }
        let index = self.slot_index(cell);
        self.fill_slot(set, index)
    }

    pub(super) fn fill_slot(&mut self, mut set: Set, index: Value) -> Set {
        let is_member = self.slots_have(&set, index);
        let empty = self.no_cell();
        // One pass of insertion sort. A cell that is there already is inserted as an empty slot.
        let mut carried = self.code.select(is_member, empty, index);
        for slot in &mut set.fields {
            let less = self.code.binary(Binary::Min, *slot, carried);
            carried = self.code.binary(Binary::Max, *slot, carried);
            *slot = less;
        }
        set.fields.push(carried);
        set
    }

    pub(super) fn empty_slot(&mut self, mut set: Set, index: Value) -> Set {
        let empty = self.no_cell();
        let mut is_past = Value::FALSE;
        for place in 0..set.fields.len() {
            let is_here = self.code.equal(set.fields[place], index);
            is_past = self.code.or(is_past, is_here);
            let next = set.fields.get(place + 1).copied().unwrap_or(empty);
            set.fields[place] = self.code.select(is_past, next, set.fields[place]);
        }
        set
    }

    pub(super) fn remove(&mut self, mut set: Set, member: &Item, expr: &Expr) -> Lowering<Set> {
        if let (Form::Slots(_), Item::Point(cell)) = (self.form(&set), member) {
            let index = self.slot_index(*cell);
            return Ok(self.empty_slot(set, index));
        }
        let bit = self.bit_of(&set, member, expr)?;
        for (place, bit_in_field) in self.spread(&set, bit).into_iter().enumerate() {
            let others = self.code.with(Binary::Xor, bit_in_field, -1);
            set.fields[place] = self.code.binary(Binary::And, set.fields[place], others);
        }
        Ok(set)
    }

    pub(super) fn set_size(&mut self, set: &Set) -> Value {
        let empty = self.no_cell();
        let mut size = Value::ZERO;
        for &field in &set.fields {
            let of_field = match self.form(set) {
                Form::Slots(_) => self.code.binary(Binary::NotEqual, field, empty),
                _ => self.code.unary(Unary::CountOnes, field),
            };
            size = self.code.add(size, of_field);
        }
        size
    }

    pub(super) fn members_of_fields(&mut self, set: Set) -> Items {
        if !matches!(self.form(&set), Form::Slots(_)) {
            return Items::Bits(set);
        }
        let empty = self.no_cell();
        let harmless = self.code.constant(self.geometry().index(Cell::STAY) as i64);
        // Off the path, a slot that was just filled may hold a cell outside.
        let is_as_stored = self
            .source
            .state
            .get(set.state)
            .is_some_and(|stored| stored.fields == set.fields);
        let is_sound = if is_as_stored { Value::TRUE } else { self.path };
        let members = set.fields.iter().map(|&slot| {
            let is_there = self.code.binary(Binary::NotEqual, slot, empty);
            let is_real = self.code.and(is_sound, is_there);
            let index = self.code.select(is_real, slot, harmless);
            (is_there, Item::Point(self.point_at(index, Reach::NONE)))
        });
        Items::Few(members.collect())
    }

    /// The member that a bit of a mask stands for.
    pub(super) fn member_at(&mut self, state: usize, bit: Value) -> Item {
        if let Form::Numbers { low, bits: _ } = self.packing().forms[state] {
            return self.code.with(Binary::Add, bit, low).into();
        }
        let indices = Range::new(0, self.geometry().last_index());
        let index = self.load(Content::Members(state), bit, indices);
        Item::Point(self.point_at(index, Reach::NONE))
    }
}
