//! The operators on numbers, each with the range of its result.

use super::value::{Precedence, Range, Value};
use crate::lang::model::Type;
use crate::lang::model::expr::Op;

pub fn infix(left: &Value, mark: &str, right: &Value, precedence: Precedence, ty: &Type) -> Value {
    let tighter = if precedence == Precedence::Sum {
        Precedence::Product
    } else {
        Precedence::Unary
    };
    Value::new(
        format!(
            "{} {mark} {}",
            left.operand(precedence),
            right.operand(tighter)
        ),
        ty,
    )
    .binding(precedence)
}

/// C++'s own operator where the ranges show that it means the same.
pub fn arithmetic(op: &Op, mut left: Value, right: Value) -> Value {
    let (own, other) = (left.range, right.range);
    let size = |range: Range| range.high.max(-range.low).max(0);
    let rounds_down = own.low >= 0 && other.low > 0;
    let (mark, precedence, keeps_never, range) = match op {
        Op::Add => (
            "+",
            Precedence::Sum,
            "add",
            own.combined(other, |a, b| a + b),
        ),
        Op::Subtract => (
            "-",
            Precedence::Sum,
            "subtract",
            own.combined(other, |a, b| a - b),
        ),
        Op::Multiply => (
            "*",
            Precedence::Product,
            "multiply",
            own.combined(other, |a, b| a * b),
        ),
        Op::Divide if own.low >= 0 && other.low >= 0 => {
            ("/", Precedence::Product, "divide", Range::new(0, own.high))
        }
        Op::Divide => (
            "/",
            Precedence::Product,
            "divide",
            Range::new(-size(own), size(own)),
        ),
        _ if other.low >= 0 => (
            "%",
            Precedence::Product,
            "modulo",
            Range::new(0, (other.high - 1).max(0)),
        ),
        _ => (
            "%",
            Precedence::Product,
            "modulo",
            Range::new(-size(other), size(other)),
        ),
    };
    let range = range.or_never(own.may_be_never || other.may_be_never);
    let helper = match op {
        _ if range.may_be_never => keeps_never,
        Op::Divide if !rounds_down => "floor_div",
        Op::Remainder if !rounds_down => "floor_mod",
        _ => "",
    };
    if !helper.is_empty() {
        return Value::new(
            format!("{helper}({}, {})", left.text, right.text),
            &Type::Integer,
        )
        .within(range);
    }
    if left.is_narrow && right.is_narrow && !range.is_within(Range::INT) {
        left = left.named(format!("ll({})", left.text));
    }
    infix(&left, mark, &right, precedence, &Type::Integer)
        .within(range)
        .narrow(left.is_narrow && right.is_narrow)
}

pub fn extreme(is_min: bool, values: Vec<Value>) -> Value {
    let upper = |range: Range| {
        if range.may_be_never {
            Range::ANY.high
        } else {
            range.high
        }
    };
    let join = |own: Range, other: Range| match is_min {
        true => Range {
            low: own.low.min(other.low),
            high: upper(own).min(upper(other)),
            may_be_never: own.may_be_never && other.may_be_never,
        },
        false => Range {
            low: own.low.max(other.low),
            ..own.or(other)
        },
    };
    let range = values
        .iter()
        .map(|value| value.range)
        .reduce(join)
        .unwrap_or(Range::ANY);
    let name = if is_min { "min" } else { "max" };
    let ty = if values.iter().any(|value| value.is_narrow) {
        "<ll>"
    } else {
        ""
    };
    let list = Vec::from_iter(values.iter().map(|value| value.text.as_str())).join(", ");
    Value::new(
        if values.len() == 2 {
            format!("{name}{ty}({list})")
        } else {
            format!("{name}{ty}({{{list}}})")
        },
        &Type::Integer,
    )
    .within(range)
}
