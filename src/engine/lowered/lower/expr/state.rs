//! Reads states from their codes, and assigns them.

use smallvec::{SmallVec, smallvec};

use super::super::forms::Form;
use super::super::geometry::{Reach, coordinates};
use super::super::lowerer::{Lowerer, StateCodes};
use super::super::packing::Field;
use super::super::tables::Request;
use super::super::{Lowering, decline};
use super::buffer::{Buffer, Word};
use super::point::Index;
use super::set::Set;
use super::{Item, Items, Number, Point};
use crate::engine::lowered::kernel::{Binary, Range, Value, Variable};
use crate::lang::model::expr::Expr;
use crate::lang::model::{Assignment, Domain};

impl Lowerer<'_, '_> {
    pub(super) fn state(&mut self, state: usize, expr: &Expr) -> Lowering<Item> {
        let StateCodes { fields, reach } = self.registers.state[state].clone();
        Ok(match &self.packing().forms[state] {
            Form::Range { low, size: _ } => self.code.with(Binary::Add, fields[0], *low).into(),
            Form::Names(names) => self.listed(fields[0], names.iter().copied()).into(),
            Form::Directions(all) => {
                let axis = |axis: usize| all.iter().map(move |&offset| coordinates(offset)[axis]);
                let coordinates = [0, 1, 2].map(|along| self.listed(fields[0], axis(along)));
                Item::Point(Point {
                    coordinates,
                    index: None,
                })
            }
            Form::Cell => Item::Point(self.point_at(fields[0], reach)),
            Form::Numbers { .. }
            | Form::Mask { .. }
            | Form::Slots(_)
            | Form::Near(_)
            | Form::List { .. } => self.made_list(expr)?,
            Form::Board(_) => unreachable!("no expression names it"),
        })
    }

    pub(super) fn list_of_state(&mut self, state: usize) -> Items {
        let Form::List { slots, item } = &self.packing().forms[state] else {
            unreachable!("it is a list")
        };
        let mut fields = self.registers.state[state].fields.clone();
        let word = match **item {
            Form::Range { low, size } => {
                fields[1..]
                    .iter_mut()
                    .for_each(|code| *code = self.code.with(Binary::Add, *code, low));
                Word::Number(Range::new(low, low + size - 1))
            }
            _ => Word::Cell(Reach::NONE),
        };
        let length = self.code.promise(fields[0], Range::new(0, *slots as i64));
        Items::Buffer(Buffer {
            array: self.array_of(&fields[1..]),
            length,
            word,
            is_variable: false,
        })
    }

    /// A variable for each field of a state, with these values at first.
    pub fn field_variables(&mut self, state: usize, values: &[Value]) -> Vec<Variable> {
        let fields = self.packing().fields[state].iter().zip(values);
        let variable = |(field, &value): (&Field, _)| {
            let range = match (self.packing().forms[state].choices(), field.bits) {
                (Some(choices), _) => Range::new(0, choices as i64 - 1),
                _ if field.is_rank => Range::new(0, self.geometry().last_index()),
                (_, 64) => Range::ANY,
                _ => Range::new(0, field.mask() as i64),
            };
            self.code.variable(value, range)
        };
        fields.map(variable).collect()
    }

    /// The entry that a code stands for.
    pub fn listed(&mut self, code: Value, entries: impl Iterator<Item = i64>) -> Value {
        let entries: Vec<i64> = entries.collect();
        let entry = |code: i64| entries[(code as usize).min(entries.len() - 1)];
        let code = self
            .code
            .clamp(code, Range::new(0, entries.len() as i64 - 1));
        self.code
            .map(code, entry)
            .expect("a list is short enough to be a source")
    }

    /// Applies `set`s all at once where `test` holds. A value outside its type makes the move illegal.
    pub fn assign(&mut self, sets: &[Assignment], test: Value) -> Lowering<()> {
        let mut assigned = Vec::new();
        for set in sets {
            assigned.push(self.under(test, |this| this.encode(set))?);
        }
        for (set, (is_admitted, codes)) in sets.iter().zip(assigned) {
            let is_skipped = self.code.not(test);
            let is_legal = self.code.or(is_skipped, is_admitted);
            self.require(is_legal);
            self.replace_codes(set.state, codes, test);
            if let Form::Near(_) = self.packing().forms[set.state] {
                self.registers
                    .anchors
                    .push((set.state, self.registers.there));
            }
        }
        Ok(())
    }

    fn replace_codes(&mut self, state: usize, codes: StateCodes, test: Value) {
        let before = &mut self.registers.state[state];
        before.reach = before.reach.max(codes.reach);
        for (field, new) in before.fields.iter_mut().zip(codes.fields) {
            *field = self.code.select(test, new, *field);
        }
    }

    /// Whether the state's type holds the value, and its codes.
    pub fn encode(&mut self, set: &Assignment) -> Lowering<(Value, StateCodes)> {
        let one = |code: Value| StateCodes {
            fields: smallvec![code],
            reach: Reach::NONE,
        };
        Ok(match &self.packing().forms[set.state] {
            Form::Range { low, size } => {
                let Number { value, is_never } = self.exactly(|this| this.number(&set.value))?;
                let range = Range::new(*low, low + size - 1);
                let high = match &self.model.states[set.state].domain {
                    Domain::Range(_, high) => self.exactly(|this| this.integer(high))?,
                    _ => self.code.constant(range.high),
                };
                let low_end = self.code.constant(*low);
                let ends = [
                    self.code.at_most(low_end, value),
                    self.code.at_most(value, high),
                ];
                let mut budgets = self.packing().budgets.iter();
                if let Some(budget) =
                    budgets.find(|budget| budget.state == set.state && !budget.stays_in_range)
                {
                    let is_harmless = self
                        .code
                        .or(ends[usize::from(budget.more_is_better)], is_never);
                    self.request_unless(is_harmless, Request::NoDominance, &[]);
                }
                let fits = self.code.and(ends[0], ends[1]);
                // Off the path the code must fit its field too, or it would change the others.
                let value = self.code.clamp(value, range);
                (
                    self.code.and_not(fits, is_never),
                    one(self.code.with(Binary::Subtract, value, *low)),
                )
            }
            Form::Names(names) => {
                let name = self.integer(&set.value)?;
                let tests = names
                    .iter()
                    .map(|&candidate| self.code.with(Binary::Equal, name, candidate));
                let tests = tests.collect();
                let (is_listed, code) = self.place_of(tests);
                (is_listed, one(code))
            }
            Form::Directions(all) => {
                let offset = self.point(&set.value)?;
                let mut tests = Vec::new();
                for &direction in all {
                    let Some(candidate) = self.offset(direction) else {
                        return decline(&set.value, "this is too far away");
                    };
                    tests.push(self.points_are_equal(offset, candidate));
                }
                let (is_listed, code) = self.place_of(tests);
                (is_listed, one(code))
            }
            Form::Near(offsets) => {
                let (members, _) = self.members(&set.value)?;
                let (is_admitted, mask) = self.near_mask(members, offsets, self.registers.there);
                (is_admitted, one(mask))
            }
            Form::List { slots, item } => self.encode_list(&set.value, *slots, item)?,
            Form::Board(_) => unreachable!("no `set` names it"),
            Form::Cell => {
                let cell = self.point(&set.value)?;
                let Index { value, reach } = self.safe_index(cell);
                (
                    self.is_in_frame(cell),
                    StateCodes {
                        fields: smallvec![value],
                        reach,
                    },
                )
            }
            Form::Numbers { low: _, bits: _ }
            | Form::Mask { bits: _, tiles: _ }
            | Form::Slots(_) => {
                let Set {
                    state,
                    fields,
                    has_stray,
                } = self.set(&set.value, set.state)?;
                let is_admitted = self.code.not(has_stray);
                let fields =
                    self.under(is_admitted, |this| Ok(this.within_slots(state, fields)))?;
                (
                    is_admitted,
                    StateCodes {
                        fields,
                        reach: Reach::NONE,
                    },
                )
            }
        })
    }

    fn encode_list(
        &mut self,
        list: &Expr,
        slots: usize,
        form: &Form,
    ) -> Lowering<(Value, StateCodes)> {
        let items = self.items_of(list)?;
        let buffer = match items {
            Items::Buffer(buffer) => buffer,
            items => self.copied(items, list)?,
        };
        let (low, range) = match *form {
            Form::Range { low, size } => (low, Range::new(low, low + size - 1)),
            _ => (0, Range::new(0, self.geometry().last_index())),
        };
        let is_safe = match buffer.word {
            Word::Cell(reach) => reach == Reach::NONE,
            Word::Number(known) => range.covers(known),
        };
        let has_stray = match is_safe {
            true => Value::FALSE,
            false => self.any_of(Items::Buffer(buffer), list, |this, item| {
                let fits = match item {
                    Item::Number(number) => this.code.is_within(number.value, range),
                    cell => this.is_in_frame(cell.cell()),
                };
                Ok(this.code.not(fits))
            })?,
        };
        let fits = self.code.with(Binary::AtMost, buffer.length, slots as i64);
        self.request_unless(fits, Request::MoreSlots, &[]);
        // Off the path it is empty, so that every code fits its field.
        let is_real = self.code.and_not(self.path, has_stray);
        let length = self.code.select(is_real, buffer.length, Value::ZERO);
        let mut fields: SmallVec<[Value; 4]> =
            smallvec![self.code.with(Binary::Min, length, slots as i64)];
        for slot in 0..slots as i64 {
            let slot = self.code.constant(slot);
            let word = self.code.item(buffer.array, slot, Range::ANY);
            let (code, is_filled) = (
                self.code.with(Binary::Subtract, word, low),
                self.code.less(slot, length),
            );
            let code = self.code.select(is_filled, code, Value::ZERO);
            fields.push(self.code.promise(code, Range::new(0, range.high - low)));
        }
        Ok((
            self.code.not(has_stray),
            StateCodes {
                fields,
                reach: Reach::NONE,
            },
        ))
    }

    /// Cuts a list of slots to those of the state, or asks for more of them.
    pub(super) fn within_slots(
        &mut self,
        state: usize,
        mut fields: SmallVec<[Value; 4]>,
    ) -> SmallVec<[Value; 4]> {
        let slots = self.packing().fields[state].len();
        if let Some(&extra) = fields.get(slots) {
            let empty = self.no_cell();
            let fits = self.code.equal(extra, empty);
            self.request_unless(fits, Request::MoreSlots, &[]);
            fields.truncate(slots);
        }
        fields
    }

    /// Whether one of the tests holds, and the place of that one.
    fn place_of(&mut self, tests: Vec<Value>) -> (Value, Value) {
        let mut is_listed = Value::FALSE;
        let mut code = Value::ZERO;
        for (place, test) in tests.into_iter().enumerate() {
            let place = self.code.constant(place as i64);
            is_listed = self.code.or(is_listed, test);
            code = self.code.select(test, place, code);
        }
        (is_listed, code)
    }
}
