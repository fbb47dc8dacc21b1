//! Conditions, and what can be told of a value where some condition is known to hold.

use smallvec::SmallVec;

use super::{Builder, Range, Value};
use crate::engine::lowered::kernel::Binary;
use crate::engine::lowered::kernel::program::Term;

/// A conjunction of more parts than this is not taken apart, so that building stays linear.
const MOST_CONJUNCTS: usize = 24;
/// How far below a value its possible results are traced.
const DEEPEST_TRACE: usize = 8;
const MOST_POSSIBILITIES: usize = 256;

impl Builder {
    pub fn not(&mut self, truth: Value) -> Value {
        match self.node(truth).term {
            Some(Term::Binary(Binary::Xor, inner, Value::ONE)) => inner,
            Some(Term::Binary(Binary::Equal, a, b)) => self.binary(Binary::NotEqual, a, b),
            Some(Term::Binary(Binary::NotEqual, a, b)) => self.binary(Binary::Equal, a, b),
            Some(Term::Binary(Binary::Less, a, b)) => self.binary(Binary::AtMost, b, a),
            Some(Term::Binary(Binary::AtMost, a, b)) => self.binary(Binary::Less, b, a),
            _ => self.binary(Binary::Xor, truth, Value::ONE),
        }
    }

    pub fn or(&mut self, left: Value, right: Value) -> Value {
        if left == Value::TRUE || right == Value::TRUE {
            return Value::TRUE;
        }
        self.binary(Binary::Or, left, right)
    }

    fn conjuncts(&self, truth: Value) -> SmallVec<[Value; 8]> {
        let mut parts = SmallVec::new();
        let mut pending: SmallVec<[Value; 8]> = smallvec::smallvec![truth];
        while let Some(conjunct) = pending.pop() {
            let has_room = parts.len() + pending.len() < MOST_CONJUNCTS;
            let is_truth = |value| Range::TRUTH.covers(self.range(value));
            match self.node(conjunct).term {
                Some(Term::Binary(Binary::And, a, b)) if has_room && is_truth(a) && is_truth(b) => {
                    pending.extend([b, a]);
                }
                _ if conjunct == Value::TRUE => {}
                _ => parts.push(conjunct),
            }
        }
        parts
    }

    /// Parts that are tabulated on one source merge into one look-up.
    pub fn and(&mut self, left: Value, right: Value) -> Value {
        if left == Value::FALSE || right == Value::FALSE {
            return Value::FALSE;
        }
        let mut parts = self.conjuncts(left);
        for part in self.conjuncts(right) {
            let opposite = self.not(part);
            let source = self.source(part);
            let kin = parts
                .iter()
                .position(|&part| source.is_some() && self.source(part) == source);
            if parts.contains(&opposite) {
                return Value::FALSE;
            } else if let Some(kin) = kin {
                parts[kin] = self.binary(Binary::And, parts[kin], part);
            } else if !parts.contains(&part) {
                parts.push(part);
            }
        }
        self.join(parts)
    }

    fn join(&mut self, parts: impl IntoIterator<Item = Value>) -> Value {
        parts
            .into_iter()
            .fold(Value::TRUE, |all, part| self.binary(Binary::And, all, part))
    }

    pub fn and_not(&mut self, left: Value, right: Value) -> Value {
        let opposite = self.not(right);
        self.and(left, opposite)
    }

    /// A condition that is the same as `truth` wherever `fact` holds, without the parts that `fact` implies.
    pub fn assuming(&mut self, truth: Value, fact: Value) -> Value {
        let mut parts = self.conjuncts(truth);
        parts.retain(|&mut part| self.and_not(fact, part) != Value::FALSE);
        self.join(parts)
    }

    /// The entries of a tabulated value that remain where `fact` holds.
    fn entries_given(&self, value: Value, fact: Value) -> Option<Vec<i64>> {
        let table = self.node(value).tabulated.as_ref()?;
        let parts = self.conjuncts(fact);
        let filters = parts
            .iter()
            .filter_map(|&part| self.node(part).tabulated.as_ref());
        let filters: Vec<_> = filters
            .filter(|filter| filter.source == table.source)
            .collect();
        let remains = |at: &usize| filters.iter().all(|filter| filter.entries[*at] != 0);
        Some(
            (0..table.entries.len())
                .filter(remains)
                .map(|at| table.entries[at])
                .collect(),
        )
    }

    /// Everything that a value can be where `fact` holds, in rising order, if that is few things.
    pub fn possibilities(&self, value: Value, fact: Value) -> Option<Vec<i64>> {
        self.trace_possibilities(value, fact, DEEPEST_TRACE)
    }

    fn trace_possibilities(&self, value: Value, fact: Value, depth: usize) -> Option<Vec<i64>> {
        let trace = |operand| self.trace_possibilities(operand, fact, depth.checked_sub(1)?);
        let traced = self
            .entries_given(value, fact)
            .or_else(|| match self.node(value).term {
                Some(Term::Select(_, yes, no)) => Some([trace(yes)?, trace(no)?].concat()),
                Some(Term::Binary(op, left, right)) => {
                    let (left, right) = (trace(left)?, trace(right)?);
                    if left.len() * right.len() > 4 * MOST_POSSIBILITIES {
                        return None;
                    }
                    let results = |&a: &i64| right.iter().map(move |&b| op.apply(a, b));
                    Some(left.iter().flat_map(results).collect())
                }
                _ => None,
            });
        let range = self.range(value);
        let mut numbers = match traced {
            Some(numbers) => numbers,
            None if range.high.abs_diff(range.low) < MOST_POSSIBILITIES as u64 => {
                (range.low..=range.high).collect()
            }
            None => return None,
        };
        numbers.retain(|&number| range.covers(Range::only(number)));
        numbers.sort_unstable();
        numbers.dedup();
        (numbers.len() <= MOST_POSSIBILITIES).then_some(numbers)
    }

    /// The range of a value where `fact` holds.
    pub fn range_given(&self, value: Value, fact: Value) -> Range {
        match self.possibilities(value, fact) {
            Some(numbers) if !numbers.is_empty() => Range::of(numbers),
            _ => self.range(value),
        }
    }
}
