//! Sets that are states, or are made from one. Each has the form of that state.

use smallvec::SmallVec;

use super::super::forms::Form;
use super::super::lowerer::Lowerer;
use super::super::tables::Parameter;
use super::super::{Lowering, Obstacle};
use super::Item;
use crate::engine::lowered::kernel::{Binary, Range, Value};
use crate::lang::model::expr::{Expr, Op};

#[derive(Clone)]
pub struct Set {
    pub state: usize,
    /// A list of slots may have more of them than the state, until it is assigned.
    pub fields: SmallVec<[Value; 4]>,
    /// Whether something was added that the state's type does not hold. The fields leave it out.
    pub has_stray: Value,
}

impl Lowerer<'_, '_> {
    /// The state from which a set is built, by adding and removing members, constants and other states.
    fn state_behind(&self, expr: &Expr) -> Option<usize> {
        let mut states = Vec::new();
        let fits = self.outermost.is_none() && self.is_made_of_fields(expr, &mut states);
        states.first().copied().filter(|_| fits)
    }

    fn is_made_of_fields(&self, expr: &Expr, states: &mut Vec<usize>) -> bool {
        match expr.op {
            _ if !expr.ty.is_set() => false,
            Op::State(state) => {
                states.push(state);
                !matches!(self.packing().forms[state], Form::Near(_))
            }
            Op::Insert(_) | Op::Remove(_) | Op::Union | Op::Difference | Op::If => {
                let mut sets = expr.args.iter().filter(|arg| arg.ty.is_set());
                sets.all(|set| self.is_made_of_fields(set, states))
            }
            _ => self.is_constant(expr),
        }
    }

    /// `None` if the expression is not a set that is made from a state.
    pub(super) fn set_of_state(&mut self, expr: &Expr) -> Lowering<Option<Set>> {
        self.state_behind(expr)
            .map(|state| self.whole_set(expr, state))
            .transpose()
    }

    /// A set whose members are read. The kernel fails if one of them does not fit its fields.
    fn whole_set(&mut self, expr: &Expr, state: usize) -> Lowering<Set> {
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
    pub(super) fn set(&mut self, expr: &Expr, state: usize) -> Lowering<Set> {
        self.is_within_budget()?;
        let args = &expr.args[..];
        let forms = &self.packing().forms;
        if let Op::State(source) = expr.op
            && !matches!(forms[source], Form::Near(_))
        {
            if forms[source] != forms[state] {
                let obstacle =
                    Obstacle::new("this mixes sets of numbers whose ranges differ", expr.span);
                return Err(obstacle.advice("declare both with the same range"));
            }
            Ok(Set {
                state,
                ..self.held_set(source)
            })
        } else if expr.op == Op::EmptySet {
            Ok(self.empty_set(state))
        } else if self.is_constant(expr) {
            Ok(self.constant_set(expr, state))
        } else if matches!(expr.op, Op::Insert(_)) {
            let set = self.set(&args[0], state)?;
            let member = self.item(&args[1])?;
            self.insert(set, &member, expr)
        } else if matches!(expr.op, Op::Remove(_)) {
            let set = self.whole_set(&args[0], state)?;
            let member = self.item(&args[1])?;
            self.remove(set, &member, expr)
        } else if matches!(expr.op, Op::Union | Op::Difference) {
            let mut set = self.whole_set(&args[0], state)?;
            let other = self.whole_set(&args[1], state)?;
            if matches!(forms[state], Form::Slots(_)) {
                return Ok(other.fields.iter().fold(set, |set, &index| match expr.op {
                    Op::Union => self.fill_slot(set, index),
                    _ => self.empty_slot(set, index),
                }));
            }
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
            self.set_of_members(expr, state)
        }
    }

    fn empty_set(&mut self, state: usize) -> Set {
        let empty = match self.packing().forms[state] {
            Form::Slots(_) => self.no_cell(),
            _ => Value::ZERO,
        };
        let fields = SmallVec::from_elem(empty, self.packing().fields[state].len());
        Set {
            state,
            fields,
            has_stray: Value::FALSE,
        }
    }

    /// Inserts the members one by one.
    fn set_of_members(&mut self, expr: &Expr, state: usize) -> Lowering<Set> {
        let (members, _) = self.members(expr)?;
        let empty = self.empty_set(state);
        let fields = self.field_variables(state, &empty.fields);
        let has_stray = self.code.variable(Value::FALSE, Range::TRUTH);
        let read = |this: &mut Self| Set {
            state,
            fields: fields.iter().map(|&field| this.code.read(field)).collect(),
            has_stray: this.code.read(has_stray),
        };
        self.for_each(members, expr, &|_| Value::TRUE, &mut |this, member| {
            this.branch(this.path);
            let before = read(this);
            let after = this.insert(before, &member, expr)?;
            this.code.assign(has_stray, after.has_stray);
            for (&field, value) in fields.iter().zip(this.within_slots(state, after.fields)) {
                this.code.assign(field, value);
            }
            Ok(())
        })?;
        Ok(read(self))
    }

    fn constant_set(&mut self, expr: &Expr, state: usize) -> Set {
        let fields = self.packing().fields[state]
            .iter()
            .enumerate()
            .map(|(field, layout)| {
                let range = match layout.bits {
                    _ if layout.is_rank => Range::new(0, self.geometry().last_index()),
                    64 => Range::ANY,
                    _ => Range::new(0, layout.mask() as i64),
                };
                let set = self.facts.written(expr);
                self.parameter(Parameter::SetField { set, state, field }, range)
            });
        Set {
            state,
            fields: fields.collect(),
            has_stray: Value::FALSE,
        }
    }

    pub fn size(&mut self, owner: &Expr) -> Lowering<Value> {
        if let Some(set) = self.set_of_state(owner)? {
            return Ok(self.set_size(&set));
        } else if let (Op::Now(tiles), false) = (&owner.op, self.is_constant(owner)) {
            return self.size_of_now(tiles, owner);
        }
        let (members, _) = self.members(owner)?;
        Ok(self.count(&members))
    }

    /// A set that is made of others is not made: its parts are asked, whatever their forms.
    pub fn contains(&mut self, owner: &Expr, member: &Item) -> Lowering<Value> {
        let args = &owner.args[..];
        if let Item::Point(cell) = member
            && let Some(truth) = self.constant_contains(owner, *cell)?
        {
            return Ok(truth);
        }
        Ok(match (&owner.op, member) {
            _ if self.is_constant(owner) => self.list_contains(owner, member)?,
            (Op::Now(tiles), &Item::Point(cell)) => {
                let (is_one, is_on_board) = (self.is(cell, tiles), self.lies_within(cell, [0; 3]));
                self.code.and(is_one, is_on_board)
            }
            (Op::Pieces, Item::Point(cell)) => self.piece_on(*cell)?.0,
            (Op::Bits, Item::Number(place)) => {
                let number = self.bits(owner)?;
                let fits = self.code.with(Binary::Below, place.value, 63);
                let fits = self.code.and_not(fits, place.is_never);
                let shifted = self.code.binary(Binary::ShiftRight, number, place.value);
                let is_set = self.code.binary(Binary::And, shifted, Value::ONE);
                self.code.and(fits, is_set)
            }
            (Op::Union | Op::Difference | Op::Insert(_) | Op::Remove(_), _) => {
                let is_in_first = self.contains(&args[0], member)?;
                let is_in_second = if matches!(owner.op, Op::Union | Op::Difference) {
                    self.contains(&args[1], member)?
                } else {
                    let item = self.item(&args[1])?;
                    self.are_equal(&item, member, owner)?
                };
                match owner.op {
                    Op::Union | Op::Insert(_) => self.code.or(is_in_first, is_in_second),
                    _ => self.code.and_not(is_in_first, is_in_second),
                }
            }
            (Op::If, _) => {
                let test = self.truth(&args[0])?;
                let otherwise = self.code.not(test);
                let yes = self.under(test, |this| this.contains(&args[1], member))?;
                let no = self.under(otherwise, |this| this.contains(&args[2], member))?;
                self.code.select(test, yes, no)
            }
            (&Op::State(state), _) if self.state_behind(owner).is_some() => {
                self.set_contains(&self.held_set(state), member, owner)?
            }
            _ => {
                let (members, _) = self.members(owner)?;
                self.is_among(member, members, owner)?
            }
        })
    }

    pub(super) fn sets_are_equal(&mut self, expr: &Expr) -> Lowering<Value> {
        let state = expr.args.iter().find_map(|side| self.state_behind(side));
        let is_made_of_fields = |side| self.is_made_of_fields(side, &mut Vec::new());
        let Some(state) = state.filter(|_| expr.args.iter().all(is_made_of_fields)) else {
            return self.have_same_members(expr);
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
}
