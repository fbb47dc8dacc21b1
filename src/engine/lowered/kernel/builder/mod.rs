//! Builds a program, and simplifies it on the way.
//!
//! Equal terms are shared, constants are folded, and each value carries the range that it lies in.
//! A value that depends only on one small *source*, such as a cell's kind, is *tabulated*: it is
//! worked out here for everything that the source can be, and costs one look-up at most.

mod algebra;
mod extract;
mod logic;
mod range;
mod tabulate;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::program::{Term, VariableId};
use super::schedule::schedule;
use super::{Binary, Emit, ParamId, Program, TableId, Width};
use crate::engine::lowered::kernel::LocalArray;
pub use range::Range;
use tabulate::Tabulated;

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Value(u32);

impl Value {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
    pub const ZERO: Self = Self::FALSE;
    pub const ONE: Self = Self::TRUE;

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A word that a loop changes. Whoever assigns it promises to stay in its range.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    id: VariableId,
    range: Range,
}

/// A statement, before its values have registers.
pub(super) enum Instruction {
    /// The value must be worked out at this point.
    Pin(Value),
    Assign(VariableId, Value),
    SetItem(LocalArray, Value, Value),
    If(Value, Vec<Instruction>),
    Loop {
        depth: usize,
        most_rounds: u64,
        body: Vec<Instruction>,
    },
    While(Value),
    Check(Value),
    Store(TableId, Width, Value, Value),
    Emit(Emit<Value>),
}

struct Definition {
    /// `None` for a look-up of the tabulated entries, whose table is made only if it is used.
    term: Option<Term<Value>>,
    range: Range,
    tabulated: Option<Tabulated>,
    /// How many loops are round the innermost variable that it depends on.
    loop_depth: usize,
}

pub struct Builder {
    nodes: Vec<Definition>,
    shared: FxHashMap<Term<Value>, Value>,
    shared_look_ups: FxHashMap<(Value, Rc<[i64]>), Value>,
    /// The operations that have been worked out entry by entry, since many come again.
    tabulations: FxHashMap<(Binary, Value, Value), Value>,
    steps: Vec<Instruction>,
    /// The steps of the blocks round the one being built.
    outer_steps: Vec<Vec<Instruction>>,
    loop_depth: usize,
    variables: usize,
    /// The local words that are in use, and the most that ever were.
    local_words: usize,
    most_local_words: usize,
    may_run_long: bool,
    is_sequential: bool,
    is_resumable: bool,
}

impl Builder {
    pub fn new() -> Self {
        let mut builder = Self {
            nodes: Vec::new(),
            shared: FxHashMap::default(),
            shared_look_ups: FxHashMap::default(),
            tabulations: FxHashMap::default(),
            steps: Vec::new(),
            outer_steps: Vec::new(),
            loop_depth: 0,
            variables: 0,
            local_words: 0,
            most_local_words: 0,
            may_run_long: false,
            is_sequential: false,
            is_resumable: false,
        };
        builder.constant(0);
        builder.constant(1);
        builder
    }

    /// `inputs` is the number of words in a node's record.
    pub fn finish(self, inputs: usize) -> Program {
        let program = Program {
            inputs,
            variables: self.variables,
            local_words: self.most_local_words,
            may_run_long: self.may_run_long,
            is_sequential: self.is_sequential,
            is_resumable: self.is_resumable,
            ..Program::default()
        };
        schedule(&self, &self.steps, program)
    }

    pub fn value_count(&self) -> usize {
        self.nodes.len()
    }

    fn node(&self, value: Value) -> &Definition {
        &self.nodes[value.index()]
    }

    pub(super) fn operands(&self, value: Value) -> smallvec::SmallVec<[Value; 3]> {
        let node = self.node(value);
        match &node.term {
            Some(term) => term.operands(),
            None => node.tabulated.iter().map(|table| table.source).collect(),
        }
    }

    pub(super) fn term(&self, value: Value) -> Term<Value> {
        match &self.node(value).term {
            Some(term) => term.clone(),
            None => self.look_up_term(value),
        }
    }

    pub(super) fn loop_depth(&self, value: Value) -> usize {
        self.node(value).loop_depth
    }

    pub fn range(&self, value: Value) -> Range {
        self.node(value).range
    }

    pub fn known(&self, value: Value) -> Option<i64> {
        match self.node(value).term {
            Some(Term::Constant(number)) => Some(number),
            _ => None,
        }
    }

    fn push(&mut self, node: Definition) -> Value {
        self.nodes.push(node);
        Value(self.nodes.len() as u32 - 1)
    }

    fn share(&mut self, term: Term<Value>, range: Range) -> Value {
        if let Some(&value) = self.shared.get(&term) {
            return value;
        }
        let depths = term
            .operands()
            .into_iter()
            .map(|operand| self.loop_depth(operand));
        let node = Definition {
            loop_depth: depths.max().unwrap_or(0),
            term: Some(term.clone()),
            range,
            tabulated: None,
        };
        let value = self.push(node);
        self.shared.insert(term, value);
        value
    }

    /// A value that is worked out exactly here, and never shared.
    fn pinned(&mut self, term: Term<Value>, range: Range) -> Value {
        let node = Definition {
            term: Some(term),
            range,
            tabulated: None,
            loop_depth: self.loop_depth,
        };
        let value = self.push(node);
        self.steps.push(Instruction::Pin(value));
        value
    }

    pub fn constant(&mut self, number: i64) -> Value {
        self.share(Term::Constant(number), Range::only(number))
    }

    pub fn param(&mut self, param: ParamId, range: Range) -> Value {
        self.share(Term::Param(param), range)
    }

    pub fn input(&mut self, word: usize, range: Range) -> Value {
        self.share(Term::Input(word), range)
    }

    /// The index must be in range wherever the value is used, whether or not the result matters.
    pub fn load(&mut self, table: TableId, width: Width, index: Value, range: Range) -> Value {
        self.share(Term::Load(table, width, index), range)
    }

    /// Loads from a table that the program itself changes, as it is at this point.
    pub fn load_now(&mut self, table: TableId, width: Width, index: Value, range: Range) -> Value {
        self.is_sequential = true;
        self.load_recent(table, width, index, range)
    }

    /// Like `load_now`, but it may miss what other nodes of the batch have stored.
    pub fn load_recent(
        &mut self,
        table: TableId,
        width: Width,
        index: Value,
        range: Range,
    ) -> Value {
        self.pinned(Term::Load(table, width, index), range)
    }

    /// Narrows the range of a value. The caller guarantees that it always lies in `range`.
    pub fn promise(&mut self, value: Value, range: Range) -> Value {
        let node = &mut self.nodes[value.index()];
        node.range = node.range.within(range);
        value
    }

    pub fn variable(&mut self, first: Value, range: Range) -> Variable {
        let variable = Variable {
            id: VariableId(self.variables as u32),
            range,
        };
        self.variables += 1;
        self.assign(variable, first);
        variable
    }

    pub fn assign(&mut self, variable: Variable, value: Value) {
        self.steps.push(Instruction::Assign(variable.id, value));
    }

    pub fn read(&mut self, variable: Variable) -> Value {
        self.pinned(Term::Read(variable.id), variable.range)
    }

    /// It has at least this length.
    pub fn local_array(&mut self, length: usize) -> LocalArray {
        let array = LocalArray {
            first: self.local_words,
            length: length.next_power_of_two(),
        };
        self.local_words += array.length;
        self.most_local_words = self.most_local_words.max(self.local_words);
        array
    }

    /// How many words the local arrays take that have not been released.
    pub fn local_words(&self) -> usize {
        self.local_words
    }

    /// The arrays that were made since `local_words` gave this will not be used again.
    pub fn release_arrays(&mut self, words: usize) {
        self.local_words = words;
    }

    pub fn set_item(&mut self, array: LocalArray, index: Value, value: Value) {
        self.steps.push(Instruction::SetItem(array, index, value));
    }

    /// As it is at this point.
    pub fn item(&mut self, array: LocalArray, index: Value, range: Range) -> Value {
        self.pinned(Term::Item(array, index), range)
    }

    /// Of an array that is never set again or released.
    pub fn final_item(&mut self, array: LocalArray, index: Value) -> Value {
        self.share(Term::Item(array, index), Range::ANY)
    }

    /// The batch fails if `when` holds and `test` does not. Says whether that may happen.
    pub fn check(&mut self, when: Value, test: Value) -> bool {
        let broken = self.not(test);
        let fails = self.and(when, broken);
        if fails != Value::FALSE {
            let passes = self.not(fails);
            self.steps.push(Instruction::Check(passes));
        }
        fails != Value::FALSE
    }

    pub fn store(&mut self, table: TableId, width: Width, index: Value, value: Value) {
        self.steps
            .push(Instruction::Store(table, width, index, value));
    }

    /// Where `when` holds, leaves these words at the start of a table and fails the batch, which may be run again.
    pub fn suspend(&mut self, when: Value, table: TableId, words: &[Value]) {
        self.is_resumable |= when != Value::FALSE;
        self.open_if();
        for (&word, place) in words.iter().zip(0..) {
            let place = self.constant(place);
            self.store(table, Width::I64, place, word);
        }
        self.check(Value::TRUE, Value::FALSE);
        self.close_if(when);
    }

    pub fn emit(&mut self, emit: Emit<Value>) {
        if emit.when != Value::FALSE {
            self.steps.push(Instruction::Emit(emit));
        }
    }

    /// Begins the body of an `if`.
    pub fn open_if(&mut self) {
        self.outer_steps.push(std::mem::take(&mut self.steps));
    }

    fn close(&mut self) -> Vec<Instruction> {
        let outer = self.outer_steps.pop().expect("a block is open");
        std::mem::replace(&mut self.steps, outer)
    }

    /// What was read in the body must not be used after it.
    pub fn close_if(&mut self, test: Value) {
        let body = self.close();
        if test == Value::TRUE {
            self.steps.extend(body);
        } else if test != Value::FALSE && !body.is_empty() {
            self.steps.push(Instruction::If(test, body));
        }
    }

    pub fn open_loop(&mut self) {
        self.loop_depth += 1;
        self.open_if();
    }

    /// Leaves the loop unless `test` holds. It must not stand inside an `if` of that loop.
    pub fn keep_on_while(&mut self, test: Value) {
        if test != Value::TRUE {
            self.steps.push(Instruction::While(test));
        }
    }

    /// For a loop that appends to no list, and may go on far longer than is likely.
    pub fn close_open_ended_loop(&mut self, likely_rounds: u64) {
        self.may_run_long = true;
        self.close_loop(likely_rounds);
    }

    /// The caller promises that the body begins at most `most_rounds` times.
    pub fn close_loop(&mut self, most_rounds: u64) {
        let body = self.close();
        self.steps.push(Instruction::Loop {
            depth: self.loop_depth,
            most_rounds,
            body,
        });
        self.loop_depth -= 1;
    }
}
