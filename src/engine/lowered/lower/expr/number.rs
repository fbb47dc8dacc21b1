//! Numbers, which may be `never`. Ranges show where arithmetic cannot overflow.

use super::super::lowerer::Lowerer;
use super::super::{GREATEST_NUMBER, Lowering};
use crate::base::error::Span;
use crate::engine::lowered::kernel::{Binary, Range, Value};
use crate::lang::model::expr::{Expr, Op};
use crate::semantics::eval::heap::NEVER;

/// Two numbers within this can be multiplied.
const GREATEST_FACTOR: i64 = GREATEST_NUMBER.isqrt();

#[derive(Clone, Copy)]
pub struct Number {
    /// It means nothing where the number is `never`.
    pub value: Value,
    pub is_never: Value,
}

impl Number {
    pub const NEVER: Self = Self {
        value: Value::ZERO,
        is_never: Value::TRUE,
    };

    pub fn finite(value: Value) -> Self {
        Self {
            value,
            is_never: Value::FALSE,
        }
    }
}

impl Lowerer<'_, '_> {
    /// The value, with a range of at most `greatest` either way. The kernel fails on a greater one,
    /// which may overflow.
    pub fn bounded(&mut self, value: Value, greatest: i64, span: Span) -> Value {
        let range = Range::new(-greatest, greatest);
        let fits = self.code.is_within(value, range);
        self.fault_unless(fits, span);
        self.code.clamp(value, range)
    }

    pub fn sum(&mut self, left: Value, right: Value, span: Span) -> Value {
        let left = self.bounded(left, 2 * GREATEST_NUMBER, span);
        let right = self.bounded(right, 2 * GREATEST_NUMBER, span);
        self.code.add(left, right)
    }

    pub fn product(&mut self, left: Value, right: Value, span: Span) -> Value {
        let magnitude = |value| self.code.range(value).magnitude().max(1);
        let (smaller, greater) = if magnitude(left) <= magnitude(right) {
            (left, right)
        } else {
            (right, left)
        };
        let smaller = if self.code.known(smaller).is_some() {
            smaller
        } else {
            self.bounded(smaller, GREATEST_FACTOR, span)
        };
        let room = 4 * GREATEST_NUMBER as u64 / self.code.range(smaller).magnitude().max(1);
        let greater = self.bounded(greater, room as i64, span);
        self.code.binary(Binary::Multiply, greater, smaller)
    }

    pub(super) fn sign(&mut self, expr: &Expr) -> Lowering<Number> {
        let Number { value, is_never } = self.number(&expr.args[0])?;
        let is_finite = self.code.not(is_never);
        let value = self.under(is_finite, |this| {
            let value = this.bounded(value, 4 * GREATEST_NUMBER, expr.span);
            Ok(if expr.op == Op::Negate {
                this.code.negate(value)
            } else if expr.op == Op::Abs {
                this.code.abs(value)
            } else {
                let is_natural = this.code.at_most(Value::ZERO, value);
                this.fault_unless(is_natural, expr.span);
                value
            })
        })?;
        Ok(Number { value, is_never })
    }

    pub(super) fn arithmetic(&mut self, expr: &Expr) -> Lowering<Number> {
        let left = self.number(&expr.args[0])?;
        let divides = matches!(expr.op, Op::Divide | Op::Remainder);
        // Dividing by a constant takes only a multiplication.
        let right = if divides {
            self.exactly(|this| this.number(&expr.args[1]))?
        } else {
            self.number(&expr.args[1])?
        };
        let is_never = self.code.or(left.is_never, right.is_never);
        let is_finite = self.code.not(is_never);
        let span = expr.span;
        let value = self.under(is_finite, |this| {
            if expr.op == Op::Multiply {
                return Ok(this.product(left.value, right.value, span));
            }
            let left = this.bounded(left.value, 2 * GREATEST_NUMBER, span);
            let right = this.bounded(right.value, 2 * GREATEST_NUMBER, span);
            if !divides {
                return Ok(match expr.op {
                    Op::Add => this.code.add_regrouped(left, right),
                    _ => this.code.subtract(left, right),
                });
            }
            let can_divide = this.code.binary(Binary::NotEqual, right, Value::ZERO);
            this.fault_unless(can_divide, span);
            let (quotient, remainder) = this.code.divide_down(left, right);
            Ok(if expr.op == Op::Divide {
                quotient
            } else {
                remainder
            })
        })?;
        Ok(Number { value, is_never })
    }

    /// `never` is more than any number.
    pub(super) fn is_ordered(&mut self, is_strict: bool, left: Number, right: Number) -> Value {
        if !is_strict {
            let is_greater = self.is_ordered(true, right, left);
            return self.code.not(is_greater);
        }
        let is_less = self.code.less(left.value, right.value);
        let is_less = self.code.or(is_less, right.is_never);
        self.code.and_not(is_less, left.is_never)
    }

    pub(super) fn numbers_are_equal(&mut self, left: Number, right: Number) -> Value {
        if left.is_never == Value::TRUE || right.is_never == Value::TRUE {
            return self.code.and(left.is_never, right.is_never);
        }
        let are_alike = self.code.equal(left.is_never, right.is_never);
        let are_same = self.code.equal(left.value, right.value);
        let are_same = self.code.or(are_same, left.is_never);
        self.code.and(are_alike, are_same)
    }

    pub(super) fn extreme(&mut self, is_least: bool, left: Number, right: Number) -> Number {
        if left.is_never == Value::FALSE && right.is_never == Value::FALSE {
            let op = if is_least { Binary::Min } else { Binary::Max };
            return Number::finite(self.code.binary(op, left.value, right.value));
        }
        let is_less = self.is_ordered(true, left, right);
        if is_least {
            self.select_number(is_less, left, right)
        } else {
            self.select_number(is_less, right, left)
        }
    }

    /// As the evaluator packs it.
    pub fn packed(&mut self, number: Number) -> Value {
        let never = self.code.constant(NEVER);
        self.code.select(number.is_never, never, number.value)
    }

    pub fn select_number(&mut self, test: Value, yes: Number, no: Number) -> Number {
        let value = if yes.is_never == Value::TRUE {
            no.value
        } else if no.is_never == Value::TRUE {
            yes.value
        } else {
            self.code.select(test, yes.value, no.value)
        };
        Number {
            value,
            is_never: self.code.select(test, yes.is_never, no.is_never),
        }
    }
}
