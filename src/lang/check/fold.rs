//! Constant folding.

use crate::base::cell::{Offset, Turn};
use crate::lang::model::expr::{Axis, Expr, Op};

/// The literal that an operation on literals comes to. One that would fail is left for the evaluator to report.
pub fn folded(expr: &Expr) -> Option<Op> {
    use Op::{Number, Offset as Point};
    let args: Vec<&Op> = expr.args.iter().map(|arg| &arg.op).collect();
    let truth = |holds: bool| Some(Number(holds.into()));
    match (&expr.op, &args[..]) {
        (Op::Negate, [Number(number)]) => Some(Number(-number)),
        (Op::Abs, [Number(number)]) => Some(Number(number.abs())),
        (Op::Not, [Number(number)]) => truth(*number == 0),
        (Op::NotNegative, [Number(factor @ 0..)]) => Some(Number(*factor)),
        (Op::Less, [Number(left), Number(right)]) => truth(left < right),
        (Op::AtMost, [Number(left), Number(right)]) => truth(left <= right),
        (
            Op::Equal,
            [
                left @ (Number(_) | Point(_)),
                right @ (Number(_) | Point(_)),
            ],
        ) => truth(left == right),
        (
            Op::NotEqual,
            [
                left @ (Number(_) | Point(_)),
                right @ (Number(_) | Point(_)),
            ],
        ) => truth(left != right),
        (op, [Number(left), Number(right)]) => arithmetic(op, *left, *right).map(Number),
        (Op::Point, [Number(level), Number(row), Number(col)]) => {
            Some(Point(Offset::new(*level, *row, *col)))
        }
        (Op::Shift, [Point(left), Point(right)]) => left.plus(*right).map(Point),
        (Op::Unshift, [Point(left), Point(right)]) => left.plus(right.reversed()).map(Point),
        (Op::Scale, [Point(offset), Number(factor)]) => {
            let factors = Offset::new(*factor, *factor, *factor);
            offset.zip(factors, i64::checked_mul).map(Point)
        }
        (Op::Left, [Point(offset)]) => Some(Point(Turn::LEFT.apply(*offset))),
        (Op::Right, [Point(offset)]) => Some(Point(Turn::RIGHT.apply(*offset))),
        (Op::Coordinate(Axis::Level), [Point(point)]) => Some(Number(point.level)),
        (Op::Coordinate(Axis::Row), [Point(point)]) => Some(Number(point.row)),
        (Op::Coordinate(Axis::Col), [Point(point)]) => Some(Number(point.col)),
        _ => None,
    }
}

fn arithmetic(op: &Op, left: i64, right: i64) -> Option<i64> {
    let result = match op {
        Op::Add => left.checked_add(right),
        Op::Subtract => left.checked_sub(right),
        Op::Multiply => left.checked_mul(right),
        // Only for a positive divisor is Euclid's division the one that rounds down.
        Op::Divide if right > 0 => Some(left.div_euclid(right)),
        Op::Remainder if right > 0 => Some(left.rem_euclid(right)),
        Op::Min => Some(left.min(right)),
        Op::Max => Some(left.max(right)),
        _ => None,
    };
    result.filter(|&result| result != i64::MIN)
}
