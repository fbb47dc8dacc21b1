//! Turns a builder's graph of values into a program. Each value is worked out just before its first
//! use, so one that nothing uses disappears, and one that only a branch uses moves into that branch.

use super::builder::{Builder, Instruction, Value};
use super::program::{Program, Register, Statement, Term};

pub fn schedule(builder: &Builder, steps: &[Instruction], program: Program) -> Program {
    let mut scheduler = Scheduler {
        builder,
        registers: vec![None; builder.value_count()],
        in_scope: Vec::new(),
        rounds: 1,
        program,
    };
    let body = scheduler.block(steps);
    Program {
        body,
        ..scheduler.program
    }
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

struct Scheduler<'a> {
    builder: &'a Builder,
    /// By value, the register that holds it at this point of the program.
    registers: Vec<Option<Register>>,
    in_scope: Vec<Value>,
    /// The most times that one node can reach this point.
    rounds: u64,
    program: Program,
}

impl Scheduler<'_> {
    fn add(&mut self, block: &mut Vec<Statement>, statement: Statement) {
        self.program.size += 1;
        self.program.work = self.program.work.saturating_add(self.rounds);
        block.push(statement);
    }

    /// It keeps its own stack, since a chain of values can be as long as the program.
    fn register(&mut self, value: Value, block: &mut Vec<Statement>) -> Register {
        let mut pending = vec![value];
        loop {
            let Some(&next) = pending.last() else {
                return self.registers[value.index()].expect("it has just been scheduled");
            };
            if self.registers[next.index()].is_some() {
                pending.pop();
                continue;
            }
            let operands = self.builder.operands(next);
            let is_missing = |operand: &Value| self.registers[operand.index()].is_none();
            if let Some(missing) = operands.into_iter().find(is_missing) {
                pending.push(missing);
                continue;
            }
            let term: Term<Register> = self
                .builder
                .term(next)
                .map(|operand| self.registers[operand.index()].expect("none is missing"));
            match term {
                Term::Load(table, _, _) => add_once(&mut self.program.loads, table),
                Term::Param(param) => add_once(&mut self.program.params, param),
                _ => {}
            }
            let register = Register(self.program.registers as u32);
            self.program.registers += 1;
            self.add(block, Statement::Let(register, term));
            self.registers[next.index()] = Some(register);
            self.in_scope.push(next);
        }
    }

    /// Works out ahead of a loop whatever `value` needs that does not change in it.
    fn hoist(&mut self, value: Value, depth: usize, block: &mut Vec<Statement>) {
        let mut pending = vec![value];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(next) = pending.pop() {
            if self.builder.loop_depth(next) < depth {
                self.register(next, block);
            } else if seen.insert(next) {
                pending.extend(self.builder.operands(next));
            }
        }
    }

    fn block(&mut self, steps: &[Instruction]) -> Vec<Statement> {
        let scope = self.in_scope.len();
        let mut block = Vec::new();
        for step in steps {
            if let Some(statement) = self.statement(step, &mut block) {
                self.add(&mut block, statement);
            }
        }
        for value in self.in_scope.drain(scope..) {
            self.registers[value.index()] = None;
        }
        block
    }

    fn statement(&mut self, step: &Instruction, block: &mut Vec<Statement>) -> Option<Statement> {
        Some(match step {
            Instruction::Pin(value) => {
                self.register(*value, block);
                return None;
            }
            Instruction::Assign(variable, value) => {
                Statement::Assign(*variable, self.register(*value, block))
            }
            Instruction::SetItem(array, index, value) => {
                let index = self.register(*index, block);
                Statement::SetItem(*array, index, self.register(*value, block))
            }
            Instruction::If(test, body) => {
                Statement::If(self.register(*test, block), self.block(body))
            }
            Instruction::Loop {
                depth,
                most_rounds,
                body,
            } => {
                for step in body {
                    if let Instruction::Assign(_, value) | Instruction::While(value) = step {
                        self.hoist(*value, *depth, block);
                    }
                }
                let outer = self.rounds;
                self.rounds = outer.saturating_mul(*most_rounds);
                let body = self.block(body);
                self.rounds = outer;
                Statement::Loop(body)
            }
            Instruction::While(test) => Statement::While(self.register(*test, block)),
            Instruction::Check(test) => Statement::Check(self.register(*test, block)),
            Instruction::Store(table, width, index, value) => {
                let index = self.register(*index, block);
                Statement::Store(*table, *width, index, self.register(*value, block))
            }
            Instruction::Emit(emit) => {
                if emit.label.is_some() {
                    add_once(&mut self.program.labelled, emit.list);
                }
                let list = emit.list.0 as usize;
                let fan_out = &mut self.program.fan_out;
                fan_out.resize(fan_out.len().max(list + 1), 0);
                let words = self.rounds.saturating_mul(emit.record.len() as u64);
                fan_out[list] = fan_out[list].saturating_add(words);
                Statement::Emit(emit.map(|value| self.register(value, block)))
            }
        })
    }
}
