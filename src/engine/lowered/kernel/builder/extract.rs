//! Takes what one value alone decides out of a program, so that it can be worked out ahead.

use super::{Builder, Instruction, Value};
use crate::engine::lowered::kernel::program::Term;
use crate::engine::lowered::kernel::schedule::schedule;
use crate::engine::lowered::kernel::{Emit, ListId, Program, TableId, Width};

/// What a value depends on.
#[derive(Clone, Copy, PartialEq)]
enum Dependence {
    Nothing,
    /// Only the base, through about this many operations.
    Base(u32),
    More,
}

/// Fewer operations than this cost no more than a load.
const FEWEST_OPERATIONS: u32 = 3;

impl Builder {
    /// The largest parts of the program that depend only on `base`, parameters and fixed tables.
    pub fn parts_decided_by(
        &self,
        base: Value,
        is_fixed: impl Fn(&Term<Value>) -> bool,
    ) -> Vec<Value> {
        let mut dependences: Vec<Dependence> = Vec::with_capacity(self.nodes.len());
        for (node, value) in self.nodes.iter().zip((0..).map(Value)) {
            let of = |operand: Value| dependences[operand.index()];
            let join = |all, next| match (all, next) {
                (Dependence::More, _) | (_, Dependence::More) => Dependence::More,
                (Dependence::Base(a), Dependence::Base(b)) => Dependence::Base(a.saturating_add(b)),
                (Dependence::Nothing, other) | (other, Dependence::Nothing) => other,
            };
            let of_operands = self
                .operands(value)
                .into_iter()
                .map(of)
                .fold(Dependence::Nothing, join);
            dependences.push(match (&node.term, of_operands) {
                _ if value == base => Dependence::Base(0),
                (Some(Term::Input(_) | Term::Read(_) | Term::Item(..)), _) => Dependence::More,
                (Some(term), _) if !is_fixed(term) => Dependence::More,
                (_, Dependence::Base(operations)) => Dependence::Base(operations.saturating_add(1)),
                (_, other) => other,
            });
        }
        let mut parts = Vec::new();
        let mut is_seen = vec![false; self.nodes.len()];
        let mut pending = self.results();
        while let Some(value) = pending.pop() {
            if std::mem::replace(&mut is_seen[value.index()], true) {
                continue;
            }
            match dependences[value.index()] {
                Dependence::Base(FEWEST_OPERATIONS..) => parts.push(value),
                Dependence::Base(_) | Dependence::Nothing => {}
                Dependence::More => pending.extend(self.operands(value)),
            }
        }
        parts.sort_unstable();
        parts
    }

    /// A program that takes the base as its input, and lists it with the value of each part.
    pub fn program_of_parts(&mut self, base: Value, parts: &[Value], list: ListId) -> Program {
        let term = self.nodes[base.index()].term.replace(Term::Input(0));
        let record = [&[base], parts].concat();
        let steps = [Instruction::Emit(Emit {
            when: Value::TRUE,
            label: None,
            list,
            record,
        })];
        let program = schedule(
            self,
            &steps,
            Program {
                inputs: 1,
                ..Program::default()
            },
        );
        self.nodes[base.index()].term = term;
        program
    }

    /// From now on the part is loaded from a table. Nothing more may be built on it.
    pub fn replace_by_load(&mut self, part: Value, index: Value, table: TableId, width: Width) {
        self.nodes[part.index()].term = Some(Term::Load(table, width, index));
    }
}
