//! Arithmetic, with the identities that keep a program short.

use super::{Builder, Range, Value};
use crate::engine::lowered::kernel::program::Term;
use crate::engine::lowered::kernel::{Binary, Unary};

impl Builder {
    pub fn unary(&mut self, op: Unary, operand: Value) -> Value {
        let tabulated = self.tabulate([operand], |[operand]| op.apply(operand));
        tabulated.unwrap_or_else(|| self.share(Term::Unary(op, operand), Range::new(0, 64)))
    }

    pub fn binary(&mut self, op: Binary, left: Value, right: Value) -> Value {
        let commutes = matches!(
            op,
            Binary::Add
                | Binary::Multiply
                | Binary::And
                | Binary::Or
                | Binary::Xor
                | Binary::Min
                | Binary::Max
                | Binary::Equal
                | Binary::NotEqual
        );
        if commutes && self.known(left).is_some() && self.known(right).is_none() {
            return self.binary(op, right, left);
        }
        if let Some(&value) = self.tabulations.get(&(op, left, right)) {
            return value;
        }
        if let Some(value) = self.tabulate([left, right], |[left, right]| op.apply(left, right)) {
            self.tabulations.insert((op, left, right), value);
            return value;
        }
        let range = Range::after(op, self.range(left), self.range(right));
        if range.low == range.high {
            return self.constant(range.low);
        }
        let simpler = match self.known(right) {
            Some(number) => self.simplify_with_constant(op, left, number),
            None => self.simplify(op, left, right),
        };
        simpler.unwrap_or_else(|| self.share(Term::Binary(op, left, right), range))
    }

    /// `op` with a constant on the right.
    pub fn with(&mut self, op: Binary, left: Value, right: i64) -> Value {
        let right = self.constant(right);
        self.binary(op, left, right)
    }

    /// Splits a value into a base and a constant that is added to it.
    pub fn base_and_addend(&self, value: Value) -> (Value, i64) {
        match self.node(value).term {
            Some(Term::Binary(Binary::Add, base, addend)) => match self.known(addend) {
                Some(addend) => (base, addend),
                None => (value, 0),
            },
            _ => (value, 0),
        }
    }

    /// `a + (b + c)` as `(a + b) + c`, if only `c` changes in a loop, so that `a + b` is worked out before it.
    fn invariants_first(&mut self, a: Value, sum: Value) -> Option<Value> {
        let Some(Term::Binary(Binary::Add, one, other)) = self.node(sum).term else {
            return None;
        };
        let mut addends = [one, other];
        addends.sort_by_key(|&addend| self.loop_depth(addend));
        let [b, c] = addends;
        let is_invariant = self.loop_depth(a).max(self.loop_depth(b)) < self.loop_depth(c);
        // A constant costs nothing to add.
        (is_invariant && self.known(b).is_none()).then(|| {
            let invariant = self.add(a, b);
            self.add(invariant, c)
        })
    }

    /// What was added to `addend` to make `sum`.
    fn other_addend(&self, sum: Value, addend: Value) -> Option<Value> {
        match self.node(sum).term {
            Some(Term::Binary(Binary::Add, one, other)) if one == addend => Some(other),
            Some(Term::Binary(Binary::Add, other, one)) if one == addend => Some(other),
            _ => None,
        }
    }

    fn simplify_with_constant(&mut self, op: Binary, left: Value, number: i64) -> Option<Value> {
        let range = self.range(left);
        let is_power_of_two = number > 0 && number.count_ones() == 1;
        let shift = i64::from(number.trailing_zeros());
        let is_low_mask = number & number.wrapping_add(1) == 0;
        Some(match (op, number) {
            (Binary::Add | Binary::Or | Binary::Xor, 0) => left,
            (Binary::ShiftLeft | Binary::ShiftRight, 0) => left,
            (Binary::Multiply | Binary::Divide, 1) | (Binary::And, -1) => left,
            (Binary::Subtract, _) => self.with(Binary::Add, left, number.wrapping_neg()),
            (Binary::Add, _) => {
                let (base, addend) = self.base_and_addend(left);
                if base == left {
                    return None;
                }
                self.with(Binary::Add, base, addend.wrapping_add(number))
            }
            (Binary::Multiply, _) if is_power_of_two && range.low >= 0 => {
                self.with(Binary::ShiftLeft, left, shift)
            }
            (Binary::Divide, _) if is_power_of_two => self.with(Binary::ShiftRight, left, shift),
            (Binary::Divide, 2..) => return self.divide_by_multiplying(left, number),
            (Binary::And, 0..) if is_low_mask && Range::new(0, number).covers(range) => left,
            (Binary::NotEqual, 0) | (Binary::Equal, 1) if range == Range::TRUTH => left,
            _ => {
                let right = self.constant(number);
                return self.simplify(op, left, right);
            }
        })
    }

    /// Exact for a dividend of `bits` bits, by Granlund and Montgomery's rounded-up reciprocal.
    fn divide_by_multiplying(&mut self, dividend: Value, divisor: i64) -> Option<Value> {
        let range = self.range(dividend);
        let bits = 64 - range.high.leading_zeros();
        if range.low < 0 || bits > 30 || divisor >= 1 << 30 {
            return None;
        }
        let shift = bits + (divisor as u64).next_power_of_two().ilog2();
        let reciprocal = (1_u64 << shift).div_ceil(divisor as u64) as i64;
        let product = self.with(Binary::Multiply, dividend, reciprocal);
        Some(self.with(Binary::ShiftRight, product, shift.into()))
    }

    fn simplify(&mut self, op: Binary, left: Value, right: Value) -> Option<Value> {
        let (left_base, left_addend) = self.base_and_addend(left);
        let (right_base, right_addend) = self.base_and_addend(right);
        let is_at_most = self.range(left).high <= self.range(right).low;
        let is_at_least = self.range(left).low >= self.range(right).high;
        Some(match op {
            Binary::Subtract | Binary::Equal | Binary::NotEqual if left_base == right_base => {
                self.constant(op.apply(left_addend, right_addend))
            }
            Binary::Less | Binary::AtMost
                if left_base == right_base
                    && [left, right, left_base]
                        .iter()
                        .all(|&value| self.range(value).magnitude() < 1 << 62) =>
            {
                self.constant(op.apply(left_addend, right_addend))
            }
            Binary::Add => return self.invariants_first(left, right),
            Binary::Multiply if left == right => match self.node(left).term {
                Some(Term::Binary(Binary::Subtract, Value::ZERO, inner)) => {
                    self.binary(op, inner, inner)
                }
                _ => return None,
            },
            Binary::Subtract => match self.other_addend(right, left) {
                Some(rest) => self.negate(rest),
                None => self.other_addend(left, right)?,
            },
            Binary::Xor | Binary::Less | Binary::AtMost | Binary::Below if left == right => {
                self.constant(op.apply(0, 0))
            }
            Binary::And | Binary::Or | Binary::Min | Binary::Max if left == right => left,
            Binary::Min if is_at_most => left,
            Binary::Min if is_at_least => right,
            Binary::Max if is_at_most => right,
            Binary::Max if is_at_least => left,
            _ => return None,
        })
    }

    pub fn select(&mut self, test: Value, yes: Value, no: Value) -> Value {
        match self.known(test) {
            Some(0) => return no,
            Some(_) => return yes,
            None if yes == no => return yes,
            None => {}
        }
        let choose = |[test, yes, no]: [i64; 3]| if test != 0 { yes } else { no };
        if let Some(value) = self.tabulate([test, yes, no], choose) {
            return value;
        }
        let range = self.range(yes).union(self.range(no));
        if range == Range::TRUTH && no == Value::FALSE {
            return self.and(test, yes);
        }
        if range == Range::TRUTH && yes == Value::TRUE {
            return self.or(test, no);
        }
        self.share(Term::Select(test, yes, no), range)
    }

    pub fn add(&mut self, left: Value, right: Value) -> Value {
        self.binary(Binary::Add, left, right)
    }

    /// Adds the constants of both sides last, so that sums which differ by a constant share their base.
    pub fn add_regrouped(&mut self, left: Value, right: Value) -> Value {
        let range = Range::after(Binary::Add, self.range(left), self.range(right));
        let ((left, more), (right, further)) =
            (self.base_and_addend(left), self.base_and_addend(right));
        let bases = self.add(left, right);
        let sum = self.with(Binary::Add, bases, more.wrapping_add(further));
        self.promise(sum, range)
    }

    pub fn subtract(&mut self, left: Value, right: Value) -> Value {
        self.binary(Binary::Subtract, left, right)
    }

    pub fn negate(&mut self, value: Value) -> Value {
        self.subtract(Value::ZERO, value)
    }

    pub fn equal(&mut self, left: Value, right: Value) -> Value {
        self.binary(Binary::Equal, left, right)
    }

    pub fn less(&mut self, left: Value, right: Value) -> Value {
        self.binary(Binary::Less, left, right)
    }

    pub fn at_most(&mut self, left: Value, right: Value) -> Value {
        self.binary(Binary::AtMost, left, right)
    }

    /// The value must not be the least integer.
    pub fn abs(&mut self, value: Value) -> Value {
        let negated = self.negate(value);
        let greater = self.binary(Binary::Max, value, negated);
        self.promise(greater, Range::new(0, i64::MAX))
    }

    pub fn clamp(&mut self, value: Value, range: Range) -> Value {
        let raised = self.with(Binary::Max, value, range.low);
        self.with(Binary::Min, raised, range.high)
    }

    pub fn is_within(&mut self, value: Value, range: Range) -> Value {
        let (low, high) = (self.constant(range.low), self.constant(range.high));
        let is_high_enough = self.at_most(low, value);
        let is_low_enough = self.at_most(value, high);
        self.and(is_high_enough, is_low_enough)
    }

    /// The quotient, rounded down, and the remainder. Neither operand may be the least integer, and
    /// a divisor of 0 gives some result.
    pub fn divide_down(&mut self, dividend: Value, divisor: Value) -> (Value, Value) {
        // Flipping both signs changes no quotient.
        let is_flipped = self.less(divisor, Value::ZERO);
        let size = self.abs(divisor);
        let size = self.with(Binary::Max, size, 1);
        let negated = self.negate(dividend);
        let top = self.select(is_flipped, negated, dividend);
        // For a negative `top`, the floor of top / size is !(!top / size).
        let is_negative = self.less(top, Value::ZERO);
        let ones = self.negate(is_negative);
        let natural = self.binary(Binary::Xor, top, ones);
        let magnitude = self.range(top).magnitude().min(i64::MAX as u64) as i64;
        let natural = self.promise(natural, Range::new(0, magnitude));
        let whole = self.binary(Binary::Divide, natural, size);
        let quotient = self.binary(Binary::Xor, whole, ones);
        let quotient = self.promise(quotient, Range::new(-magnitude, magnitude));
        let taken = self.binary(Binary::Multiply, quotient, size);
        let rest = self.subtract(top, taken);
        let rest = self.promise(rest, Range::new(0, self.range(size).high - 1));
        let negated_rest = self.negate(rest);
        (quotient, self.select(is_flipped, negated_rest, rest))
    }
}
