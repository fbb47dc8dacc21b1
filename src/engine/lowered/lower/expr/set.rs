//! Sets that are states, or are made from one. Each has the form of that state.

use smallvec::SmallVec;

use super::super::forms::Form;
use super::super::geometry::Reach;
use super::super::lowerer::Lowerer;
use super::super::tables::{Content, Parameter};
use super::super::{Lowering, decline};
use super::aggregate::Items;
use super::{Item, Point, is_set};
use crate::Cell;
use crate::engine::lowered::kernel::{Binary, Range, Unary, Value};
use crate::lang::model::expr::{Expr, Op};

#[derive(Clone)]
pub struct Set {
    pub state: usize,
    /// A list of slots may have more of them than the state, until it is assigned.
    pub fields: SmallVec<[Value; 4]>,
    /// Whether something was added that the state's type does not hold. The fields leave it out.
    pub has_stray: Value,
}

/// The state from which a set expression is built, by adding and removing members.
fn state_behind(expr: &Expr) -> Option<usize> {
    match expr.op {
        Op::State(state) if is_set(expr) => Some(state),
        _ => expr
            .args
            .iter()
            .filter(|arg| is_set(expr) && is_set(arg))
            .find_map(state_behind),
    }
}

impl<'a> Lowerer<'_, 'a> {
    /// What an empty slot holds. It is greater than any cell's index.
    pub(super) fn no_cell(&mut self) -> Value {
        self.code.constant((1 << self.geometry().cell_bits) - 1)
    }

    fn form(&self, set: &Set) -> &Form {
        &self.packing().forms[set.state]
    }

    /// `None` if the expression is not a set that is made from a state.
    pub(super) fn set_of_state(&mut self, expr: &'a Expr) -> Lowering<Option<Set>> {
        state_behind(expr)
            .map(|state| self.whole_set(expr, state))
            .transpose()
    }

    /// A set whose members are read. The kernel fails if one of them does not fit its fields.
    fn whole_set(&mut self, expr: &'a Expr, state: usize) -> Lowering<Set> {
        let set = self.set(expr, state)?;
        let is_whole = self.code.not(set.has_stray);
        self.give_up_unless(is_whole);
        Ok(Set {
            has_stray: Value::FALSE,
            ..set
        })
    }

    pub(super) fn held_set(&self, state: usize) -> Set {
        Set {
            state,
            fields: self.registers.state[state].fields.clone(),
            has_stray: Value::FALSE,
        }
    }

    /// A set, in the form of this state.
    pub(super) fn set(&mut self, expr: &'a Expr, state: usize) -> Lowering<Set> {
        self.is_within_budget()?;
        let args = &expr.args[..];
        let forms = &self.packing().forms;
        if let Op::State(source) = expr.op {
            let is_alike = source == state
                || forms[source] == forms[state] && !matches!(forms[source], Form::Mask { .. });
            if !is_alike {
                return decline(expr, "this mixes two sets that are packed differently");
            }
            Ok(Set {
                state,
                ..self.held_set(source)
            })
        } else if expr.op == Op::EmptySet {
            let empty = if matches!(forms[state], Form::Slots(_)) {
                self.no_cell()
            } else {
                Value::ZERO
            };
            let fields = SmallVec::from_elem(empty, self.packing().fields[state].len());
            Ok(Set {
                state,
                fields,
                has_stray: Value::FALSE,
            })
        } else if matches!(expr.op, Op::Cached(_)) {
            Ok(self.constant_set(expr, state))
        } else if matches!(expr.op, Op::Insert(_)) {
            let set = self.set(&args[0], state)?;
            let member = self.item(&args[1])?;
            self.insert(set, &member, expr)
        } else if matches!(expr.op, Op::Remove(_)) {
            let set = self.whole_set(&args[0], state)?;
            let member = self.item(&args[1])?;
            self.remove(set, &member, expr)
        } else if matches!(expr.op, Op::Union | Op::Difference)
            && !matches!(forms[state], Form::Slots(_))
        {
            let mut set = self.whole_set(&args[0], state)?;
            let other = self.whole_set(&args[1], state)?;
            for (field, &other) in set.fields.iter_mut().zip(&other.fields) {
                let both = self.code.binary(Binary::Or, *field, other);
                *field = if expr.op == Op::Union {
                    both
                } else {
                    self.code.binary(Binary::Xor, both, other)
                };
            }
            Ok(set)
        } else if expr.op == Op::If {
            let test = self.truth(&args[0])?;
            let otherwise = self.code.not(test);
            let yes = self.under(test, |this| this.set(&args[1], state))?;
            let no = self.under(otherwise, |this| this.set(&args[2], state))?;
            let fields = self
                .pairs(&yes, &no)
                .into_iter()
                .map(|(yes, no)| self.code.select(test, yes, no));
            let fields = fields.collect();
            Ok(Set {
                state,
                fields,
                has_stray: self.code.select(test, yes.has_stray, no.has_stray),
            })
        } else {
            decline(expr, "this set cannot be packed")
        }
    }

    fn constant_set(&mut self, expr: &'a Expr, state: usize) -> Set {
        let fields = self.packing().fields[state]
            .iter()
            .enumerate()
            .map(|(field, layout)| {
                let range = if layout.bits == 64 {
                    Range::ANY
                } else {
                    Range::new(0, layout.mask() as i64)
                };
                self.parameter(
                    Parameter::SetField {
                        set: expr.into(),
                        state,
                        field,
                    },
                    range,
                )
            });
        Set {
            state,
            fields: fields.collect(),
            has_stray: Value::FALSE,
        }
    }

    /// The fields of two sets side by side. The shorter list of slots is filled up with empty ones.
    fn pairs(&mut self, left: &Set, right: &Set) -> Vec<(Value, Value)> {
        let empty = self.no_cell();
        let field = |set: &Set, place: usize| set.fields.get(place).copied().unwrap_or(empty);
        let places = 0..left.fields.len().max(right.fields.len());
        places
            .map(|place| (field(left, place), field(right, place)))
            .collect()
    }

    pub(super) fn sets_are_equal(&mut self, expr: &'a Expr) -> Lowering<Value> {
        let Some(state) = expr.args.iter().find_map(state_behind) else {
            return decline(expr, "these sets are not made from a state");
        };
        let left = self.whole_set(&expr.args[0], state)?;
        let right = self.whole_set(&expr.args[1], state)?;
        let mut are_equal = Value::TRUE;
        for (left, right) in self.pairs(&left, &right) {
            let is_same = self.code.equal(left, right);
            are_equal = self.code.and(are_equal, is_same);
        }
        Ok(are_equal)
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
    fn slot_index(&mut self, cell: Point) -> Value {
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

    pub fn state_holds_cell(&mut self, state: usize, cell: Point) -> Value {
        let set = self.held_set(state);
        self.holds_cell(&set, cell)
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
        let field = self.packing().fields[set.state][0];
        let is_stray = self.code.with(Binary::Equal, bit, field.bits.into());
        set.has_stray = self.code.or(set.has_stray, is_stray);
        let single = self.code.binary(Binary::ShiftLeft, Value::ONE, bit);
        let single = self.code.with(Binary::And, single, field.mask() as i64);
        set.fields[0] = self.code.binary(Binary::Or, set.fields[0], single);
        Ok(set)
    }

    pub(super) fn insert_cell(&mut self, mut set: Set, cell: Point) -> Set {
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
            let fields = &self.packing().fields[set.state];
            for (place, bit_in_field) in self.spread(&set, bit).into_iter().enumerate() {
                let member = self
                    .code
                    .with(Binary::And, bit_in_field, fields[place].mask() as i64);
                set.fields[place] = self.code.binary(Binary::Or, set.fields[place], member);
            }
            return set;
        }
        let index = self.slot_index(cell);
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

    fn remove(&mut self, mut set: Set, member: &Item, expr: &Expr) -> Lowering<Set> {
        if let (Form::Slots(_), Item::Point(cell)) = (self.form(&set), member) {
            let index = self.slot_index(*cell);
            let empty = self.no_cell();
            let mut is_past = Value::FALSE;
            for place in 0..set.fields.len() {
                let is_here = self.code.equal(set.fields[place], index);
                is_past = self.code.or(is_past, is_here);
                let next = set.fields.get(place + 1).copied().unwrap_or(empty);
                set.fields[place] = self.code.select(is_past, next, set.fields[place]);
            }
            return Ok(set);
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

    pub(super) fn members(&mut self, set: Set) -> Items<'a> {
        if !matches!(self.form(&set), Form::Slots(_)) {
            return Items::Bits(set);
        }
        let empty = self.no_cell();
        let harmless = self.code.constant(self.geometry().index(Cell::STAY) as i64);
        let members = set.fields.iter().map(|&slot| {
            let is_there = self.code.binary(Binary::NotEqual, slot, empty);
            // Off the path, a slot that was just filled may hold a cell outside.
            let is_real = self.code.and(self.path, is_there);
            let index = self.code.select(is_real, slot, harmless);
            (is_there, Item::Point(self.point_at(index, Reach::NONE)))
        });
        Items::Few(members.collect())
    }

    /// The member that a bit of a mask stands for.
    pub(super) fn member_at(&mut self, state: usize, bit: Value) -> Item<'a> {
        if let Form::Numbers { low, bits: _ } = self.packing().forms[state] {
            return self.code.with(Binary::Add, bit, low).into();
        }
        let indices = Range::new(0, (1 << self.geometry().cell_bits) - 1);
        let index = self.load(Content::Members(state), bit, indices);
        Item::Point(self.point_at(index, Reach::NONE))
    }
}
