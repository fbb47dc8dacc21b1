//! Values that one small source decides.

use std::rc::Rc;

use super::{Builder, Definition, Range, Value};
use crate::engine::lowered::kernel::Binary;
use crate::engine::lowered::kernel::program::Term;

#[derive(Clone)]
pub(super) struct Tabulated {
    pub source: Value,
    /// The value for each thing that the source can be. The source's own entries list those, rising.
    pub entries: Rc<[i64]>,
}

impl Builder {
    /// A source's values are below this.
    pub const SOURCE_VALUES: i64 = 1024;

    /// Makes `value` a source. The caller guarantees that it is always one of `domain`, which is in rising order.
    pub fn enumerate(&mut self, value: Value, domain: &Rc<[i64]>) -> Value {
        if let [only] = domain[..] {
            return self.constant(only);
        }
        if self.known(value).is_none() && self.node(value).tabulated.is_none() {
            let entries = Rc::clone(domain);
            self.promise(value, Range::of(domain.iter().copied()));
            self.nodes[value.index()].tabulated = Some(Tabulated {
                source: value,
                entries,
            });
        }
        value
    }

    /// Any function of a value, if that is constant, tabulated, or of a range that a source may have.
    pub fn map(&mut self, value: Value, function: impl Fn(i64) -> i64) -> Option<Value> {
        let range = self.range(value);
        let is_small = Range::new(0, Self::SOURCE_VALUES - 1).covers(range);
        if self.source(value).is_none() && is_small {
            let value = self.enumerate(value, &(range.low..=range.high).collect());
            return self.tabulate([value], |[number]| function(number));
        }
        self.tabulate([value], |[number]| function(number))
    }

    pub fn source(&self, value: Value) -> Option<Value> {
        self.node(value)
            .tabulated
            .as_ref()
            .map(|table| table.source)
    }

    fn domain(&self, source: Value) -> Rc<[i64]> {
        let table = self.node(source).tabulated.as_ref();
        Rc::clone(&table.expect("a source is tabulated on itself").entries)
    }

    /// Works a function out ahead, if its operands are constant or tabulated on one source.
    pub(super) fn tabulate<const N: usize>(
        &mut self,
        operands: [Value; N],
        function: impl Fn([i64; N]) -> i64,
    ) -> Option<Value> {
        let mut source = None;
        for operand in operands {
            if self.known(operand).is_none() {
                let operand_source = self.source(operand)?;
                if *source.get_or_insert(operand_source) != operand_source {
                    return None;
                }
            }
        }
        let nodes = operands.map(|operand| self.node(operand));
        let result = |at: usize| {
            function(nodes.map(|node| match &node.tabulated {
                Some(table) => table.entries[at],
                None => node.range.low,
            }))
        };
        Some(match source {
            None => self.constant(result(0)),
            Some(source) => {
                let entries = (0..self.domain(source).len()).map(result).collect();
                self.look_up(source, entries)
            }
        })
    }

    fn look_up(&mut self, source: Value, entries: Rc<[i64]>) -> Value {
        let range = Range::of(entries.iter().copied());
        let domain = self.domain(source);
        if range.low == range.high {
            return self.constant(range.low);
        } else if entries == domain {
            return source;
        }
        let key = (source, Rc::clone(&entries));
        if let Some(&value) = self.shared_look_ups.get(&key) {
            return value;
        }
        let term = single_operation(&domain, &entries).map(|(op, number, is_source_first)| {
            let number = self.constant(number);
            if is_source_first {
                Term::Binary(op, source, number)
            } else {
                Term::Binary(op, number, source)
            }
        });
        let value = self.push(Definition {
            term,
            range,
            tabulated: Some(Tabulated { source, entries }),
            loop_depth: self.loop_depth(source),
        });
        self.shared_look_ups.insert(key, value);
        value
    }

    pub(super) fn look_up_term(&self, value: Value) -> Term<Value> {
        let tabulated = self.node(value).tabulated.as_ref();
        let Tabulated { source, entries } = tabulated.expect("a value without a term is tabulated");
        let length = (self.range(*source).high as usize + 1).next_power_of_two();
        let mut table = vec![0; length];
        for (&index, &entry) in self.domain(*source).iter().zip(entries.iter()) {
            table[index as usize] = entry;
        }
        Term::LookUp(table.into(), *source)
    }

    /// For each value of a source, the least one that no statement can tell from it.
    pub fn representatives(&self, source: Value) -> Vec<i64> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut pending = self.results();
        let mut columns = Vec::new();
        while let Some(value) = pending.pop() {
            if !seen.insert(value) {
                continue;
            }
            match &self.node(value).tabulated {
                Some(table) if table.source == source => columns.push(&table.entries),
                _ => pending.extend(self.operands(value)),
            }
        }
        let domain = self.domain(source);
        let agree = |a: usize, b: usize| columns.iter().all(|column| column[a] == column[b]);
        let least = |place: usize| {
            (0..place)
                .find(|&other| agree(place, other))
                .unwrap_or(place)
        };
        (0..domain.len())
            .map(|place| domain[least(place)])
            .collect()
    }

    /// Every value that a statement uses.
    pub(super) fn results(&self) -> Vec<Value> {
        use super::Instruction;
        let mut results = Vec::new();
        let mut pending: Vec<&Instruction> = self.steps.iter().collect();
        while let Some(step) = pending.pop() {
            match step {
                Instruction::Pin(value)
                | Instruction::Assign(_, value)
                | Instruction::While(value)
                | Instruction::Check(value) => {
                    results.push(*value);
                }
                Instruction::If(test, body) => {
                    results.push(*test);
                    pending.extend(body);
                }
                Instruction::Loop { body, .. } => pending.extend(body),
                Instruction::Store(_, _, index, value) | Instruction::SetItem(_, index, value) => {
                    results.extend([*index, *value])
                }
                Instruction::Emit(emit) => {
                    emit.map(|value| results.push(value));
                }
            }
        }
        results
    }
}

/// One operator and a constant that give all the entries, and whether the source stands on the left.
fn single_operation(domain: &[i64], entries: &[i64]) -> Option<(Binary, i64, bool)> {
    let first_giving =
        |result: i64| Some(domain[entries.iter().position(|&entry| entry == result)?]);
    let candidates = [
        (Binary::Add, Some(entries[0].wrapping_sub(domain[0])), true),
        (
            Binary::ShiftLeft,
            entries.get(1).map(|entry| entry.trailing_zeros().into()),
            true,
        ),
        (Binary::Equal, first_giving(1), true),
        (Binary::NotEqual, first_giving(0), true),
        (Binary::Less, first_giving(0), true),
        (Binary::AtMost, first_giving(1), false),
    ];
    candidates
        .into_iter()
        .find_map(|(op, number, is_source_first)| {
            let number = number?;
            let gives = |(&input, &entry): (&i64, &i64)| {
                if is_source_first {
                    op.apply(input, number) == entry
                } else {
                    op.apply(number, input) == entry
                }
            };
            domain
                .iter()
                .zip(entries)
                .all(gives)
                .then_some((op, number, is_source_first))
        })
}
