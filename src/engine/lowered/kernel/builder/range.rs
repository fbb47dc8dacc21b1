//! The least and greatest that a value can be.

use crate::engine::lowered::kernel::Binary;

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub const ANY: Self = Self::new(i64::MIN, i64::MAX);
    pub const TRUTH: Self = Self::new(0, 1);

    pub const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub const fn only(number: i64) -> Self {
        Self::new(number, number)
    }

    /// There must be at least one number.
    pub fn of(numbers: impl IntoIterator<Item = i64>) -> Self {
        let empty = Self::new(i64::MAX, i64::MIN);
        numbers.into_iter().map(Self::only).fold(empty, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn within(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    pub fn covers(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// The greatest distance from 0.
    pub fn magnitude(self) -> u64 {
        self.low.unsigned_abs().max(self.high.unsigned_abs())
    }

    /// The range from 0 to the greatest number with as many bits as `high`, which must not be negative.
    fn filled(self) -> Self {
        let ones = u64::MAX.checked_shr(self.high.leading_zeros());
        Self::new(0, ones.unwrap_or(0) as i64)
    }

    /// The range of an operator that is monotone in each operand, from its values at the ends of both ranges.
    fn corners(self, other: Self, apply: fn(i64, i64) -> Option<i64>) -> Self {
        let corners = [
            apply(self.low, other.low),
            apply(self.low, other.high),
            apply(self.high, other.low),
            apply(self.high, other.high),
        ];
        if corners.contains(&None) {
            return Self::ANY;
        }
        Self::of(corners.into_iter().flatten())
    }

    fn truth(is_sure: bool, is_impossible: bool) -> Self {
        Self::new(is_sure.into(), (!is_impossible).into())
    }

    pub fn after(op: Binary, left: Self, right: Self) -> Self {
        let are_natural = left.low >= 0 && right.low >= 0;
        let is_shift = left.low >= 0 && Self::new(0, 62).covers(right);
        let are_apart = left.high < right.low || right.high < left.low;
        let are_same = left.low == left.high && left == right;
        match op {
            Binary::Add => left.corners(right, i64::checked_add),
            Binary::Subtract => left.corners(right, i64::checked_sub),
            Binary::Multiply => left.corners(right, i64::checked_mul),
            Binary::Divide if are_natural => left.corners(right, |a, b| Some(a / b.max(1))),
            Binary::And if are_natural => Self::new(0, left.high.min(right.high)),
            Binary::And if left.low >= 0 => Self::new(0, left.high),
            Binary::And if right.low >= 0 => Self::new(0, right.high),
            Binary::Or | Binary::Xor if are_natural => left.union(right).filled(),
            Binary::ShiftLeft if is_shift => left.corners(right, |a, b| a.checked_mul(1 << b)),
            Binary::ShiftRight if is_shift => left.corners(right, |a, b| Some(a >> b)),
            Binary::ShiftRight if left.low >= 0 => Self::new(0, left.high),
            Binary::ShiftRight if Self::new(1, 63).covers(right) => {
                Self::new(0, (u64::MAX >> right.low) as i64)
            }
            Binary::Min => left.corners(right, |a, b| Some(a.min(b))),
            Binary::Max => left.corners(right, |a, b| Some(a.max(b))),
            Binary::Equal => Self::truth(are_same, are_apart),
            Binary::NotEqual => Self::truth(are_apart, are_same),
            Binary::Less => Self::truth(left.high < right.low, left.low >= right.high),
            Binary::AtMost => Self::truth(left.high <= right.low, left.low > right.high),
            Binary::Below if are_natural => Self::after(Binary::Less, left, right),
            Binary::Below => Self::TRUTH,
            Binary::Divide
            | Binary::And
            | Binary::Or
            | Binary::Xor
            | Binary::ShiftLeft
            | Binary::ShiftRight => Self::ANY,
        }
    }
}
