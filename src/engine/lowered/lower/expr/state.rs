//! Reads states from their codes, and assigns them.

use smallvec::{SmallVec, smallvec};

use super::super::forms::Form;
use super::super::geometry::{Reach, coordinates};
use super::super::lowerer::{Lowerer, StateCodes};
use super::super::tables::Request;
use super::super::{Lowering, decline};
use super::point::Index;
use super::set::Set;
use super::{Item, Number, Point, not_a_list};
use crate::engine::lowered::kernel::{Binary, Range, Value};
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
            Form::Numbers { low: _, bits: _ }
            | Form::Mask { bits: _, tiles: _ }
            | Form::Slots(_) => {
                return not_a_list(expr);
            }
        })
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

    /// Notes that the cell entered is destroyed, where `test` holds.
    pub fn add_to_wreckage(&mut self, state: usize, test: Value) -> Lowering<()> {
        let set = self.held_set(state);
        let fields = self.under(test, |this| {
            let set = this.insert_cell(set, this.registers.there);
            Ok(this.within_slots(state, set.fields))
        })?;
        self.replace_codes(
            state,
            StateCodes {
                fields,
                reach: Reach::NONE,
            },
            test,
        );
        Ok(())
    }

    /// Whether the state's type holds the value, and its codes.
    fn encode(&mut self, set: &Assignment) -> Lowering<(Value, StateCodes)> {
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

    /// Cuts a list of slots to those of the state, or asks for more of them.
    fn within_slots(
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
