//! Writes a program as one Cranelift function: a loop over the records of a batch.

mod emit;
mod term;

use std::sync::Arc;

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{
    AbiParam, Block, Function, InstBuilder, InstructionData, MemFlags, StackSlot, StackSlotData,
    StackSlotKind, Value, types,
};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use indexmap::IndexMap;

use super::needs::Needs;
use super::spans::{Access, IndexRanges};
use crate::engine::lowered::kernel::program::{Register, Statement};
use crate::engine::lowered::kernel::{LocalArray, Program, Width};

const WORD: i64 = 8;
/// Compiled code cannot see the clock, so a call fails after about this many statements in loops.
const FUEL: u64 = 1 << 29;

/// `local_words` is the address of those. Also gives the constant tables whose addresses the function holds.
pub fn translate(
    program: &Program,
    local_words: usize,
    function: &mut Function,
) -> (Needs, Vec<Arc<[i64]>>) {
    let mut needs = Needs::default();
    needs.survey(program, &program.body, false);
    function.signature.params = vec![AbiParam::new(types::I64); 4];
    function.signature.returns = vec![AbiParam::new(types::I64)];
    let mut scratch = FunctionBuilderContext::new();
    let mut code = FunctionBuilder::new(function, &mut scratch);

    let entry = code.create_block();
    code.append_block_params_for_function_params(entry);
    code.switch_to_block(entry);
    let &[context, params, first, end] = code.block_params(entry) else {
        unreachable!("the signature has four parameters");
    };
    let mut slot = |slot: usize| {
        let offset = slot as i32 * WORD as i32;
        code.ins()
            .load(types::I64, MemFlags::trusted(), context, offset)
    };
    let tables = (0..needs.tables.len()).map(|at| slot(2 * at)).collect();
    let first_list = needs.tables.len();
    let free: Vec<Value> = (0..needs.lists.len())
        .map(|at| slot(2 * (first_list + at)))
        .collect();
    let mut lists = Vec::new();
    for free in free {
        let cursor = code.declare_var(types::I64);
        code.def_var(cursor, free);
        lists.push(cursor);
    }
    let fuel = (program.work > FUEL || program.may_run_long).then(|| {
        let fuel = code.declare_var(types::I64);
        let full = code.ins().iconst(types::I64, FUEL as i64);
        code.def_var(fuel, full);
        fuel
    });
    let mut translator = Translator {
        fuel,
        failure: code.create_block(),
        variables: (0..program.variables)
            .map(|_| code.declare_var(types::I64))
            .collect(),
        registers: vec![Held::Constant(0); program.registers],
        code,
        needs: &needs,
        spans: IndexRanges::new(program),
        ahead: &[],
        limits: IndexMap::new(),
        context,
        params,
        record: first,
        local_words,
        tables,
        lists,
        loop_exit: None,
        look_ups: Vec::new(),
    };
    // The limits come first, but only translating the loop shows which it needs.
    let [prologue, batch] = [(); 2].map(|()| translator.code.create_block());
    translator.code.ins().jump(prologue, &[]);
    translator.code.switch_to_block(batch);
    translator.batch_loop(program, first, end);
    translator.finish(program.is_resumable);
    translator.code.switch_to_block(prologue);
    translator.store_limits();
    translator.code.ins().jump(batch, &[]);
    let look_ups = translator.look_ups;
    translator.code.seal_all_blocks();
    translator.code.finalize();
    (needs, look_ups)
}

/// What a register became. A constant is written again at each use, where Cranelift folds it in.
#[derive(Clone, Copy)]
enum Held {
    Constant(i64),
    Word(Value),
    /// A word that was loaded from one byte.
    Byte(Value),
    /// A truth, in a byte.
    Flag(Value),
}

/// The least index from which some index up to `spread` further on lies outside a table.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
struct Limit {
    /// Its place in `Needs::tables`.
    table: usize,
    /// An index is shifted right by this much to give its item.
    shift: u8,
    spread: u32,
}

struct Translator<'a> {
    code: FunctionBuilder<'a>,
    needs: &'a Needs,
    spans: IndexRanges,
    /// The statements of its block that follow the one being written.
    ahead: &'a [Statement],
    limits: IndexMap<Limit, StackSlot>,
    context: Value,
    params: Value,
    /// The address of the node's record.
    record: Value,
    local_words: usize,
    /// The address of each table, and the cursor of each list, in the order of `needs`.
    tables: Vec<Value>,
    lists: Vec<Variable>,
    registers: Vec<Held>,
    variables: Vec<Variable>,
    /// How many more statements loops may run, in a program that could run more than `FUEL` for one node.
    fuel: Option<Variable>,
    failure: Block,
    loop_exit: Option<Block>,
    look_ups: Vec<Arc<[i64]>>,
}

impl<'a> Translator<'a> {
    fn batch_loop(&mut self, program: &'a Program, first: Value, end: Value) {
        let body = self.code.create_block();
        let done = self.code.create_block();
        self.record = self.code.append_block_param(body, types::I64);
        let has_any = self.code.ins().icmp(IntCC::UnsignedLessThan, first, end);
        self.code
            .ins()
            .brif(has_any, body, &[first.into()], done, &[]);
        self.code.switch_to_block(body);
        self.block(&program.body);
        let next = self
            .code
            .ins()
            .iadd_imm(self.record, WORD * program.inputs as i64);
        let has_more = self.code.ins().icmp(IntCC::UnsignedLessThan, next, end);
        self.code
            .ins()
            .brif(has_more, body, &[next.into()], done, &[]);
        self.code.switch_to_block(done);
    }

    fn store_cursors(&mut self) {
        for (at, &cursor) in self.lists.iter().enumerate() {
            let cursor = self.code.use_var(cursor);
            let offset = 2 * (self.tables.len() + at) as i32 * WORD as i32;
            self.code
                .ins()
                .store(MemFlags::trusted(), cursor, self.context, offset);
        }
    }

    fn finish(&mut self, is_resumable: bool) {
        self.store_cursors();
        let success = self.number(0);
        self.code.ins().return_(&[success]);
        self.code.switch_to_block(self.failure);
        self.code.set_cold_block(self.failure);
        if is_resumable {
            self.store_cursors();
        }
        let failure = self.number(1);
        self.code.ins().return_(&[failure]);
    }

    fn number(&mut self, number: i64) -> Value {
        self.code.ins().iconst(types::I64, number)
    }

    fn word(&mut self, register: Register) -> Value {
        match self.registers[register.0 as usize] {
            Held::Constant(number) => self.number(number),
            Held::Word(value) | Held::Byte(value) => value,
            Held::Flag(flag) => self.code.ins().uextend(types::I64, flag),
        }
    }

    /// A value of any type that is not 0 where the register holds.
    fn condition(&mut self, register: Register) -> Value {
        match self.registers[register.0 as usize] {
            Held::Flag(flag) => flag,
            Held::Constant(_) | Held::Word(_) | Held::Byte(_) => self.word(register),
        }
    }

    /// A comparison is made again the other way, so that a branch can use the processor's flags.
    fn opposite(&mut self, test: Value) -> Value {
        let graph = &self.code.func.dfg;
        match graph.value_def(test).inst().map(|inst| graph.insts[inst]) {
            Some(InstructionData::IntCompare { cond, args, .. }) => {
                self.code.ins().icmp(cond.complement(), args[0], args[1])
            }
            _ => self.code.ins().icmp_imm(IntCC::Equal, test, 0),
        }
    }

    /// Goes on if `test` holds, and otherwise jumps away.
    fn go_on_if(&mut self, test: Value, otherwise: Block) {
        let next = self.code.create_block();
        self.code.ins().brif(test, next, &[], otherwise, &[]);
        self.code.switch_to_block(next);
    }

    fn burn_fuel(&mut self, statements: usize) {
        let Some(fuel) = self.fuel else { return };
        let before = self.code.use_var(fuel);
        let left = self.code.ins().iadd_imm(before, -(statements as i64));
        self.code.def_var(fuel, left);
        let has_more = self.code.ins().icmp_imm(IntCC::SignedGreaterThan, left, 0);
        self.go_on_if(has_more, self.failure);
    }

    fn block(&mut self, block: &'a [Statement]) {
        let entered = self.spans.enter_block();
        for (place, statement) in block.iter().enumerate() {
            self.ahead = &block[place + 1..];
            match statement {
                Statement::Let(register, term) => {
                    self.registers[register.0 as usize] = self.term(term)
                }
                Statement::Assign(variable, value) => {
                    let value = self.word(*value);
                    self.code
                        .def_var(self.variables[variable.0 as usize], value);
                }
                Statement::SetItem(array, index, value) => {
                    let (address, value) = (self.local_address(*array, *index), self.word(*value));
                    self.store(Width::I64, address, value);
                }
                Statement::If(test, body) => {
                    let after = self.code.create_block();
                    let test = self.condition(*test);
                    self.go_on_if(test, after);
                    self.block(body);
                    self.code.ins().jump(after, &[]);
                    self.code.switch_to_block(after);
                }
                Statement::Loop(body) => {
                    let top = self.code.create_block();
                    let after = self.code.create_block();
                    let outer_exit = self.loop_exit.replace(after);
                    self.code.ins().jump(top, &[]);
                    self.code.switch_to_block(top);
                    self.burn_fuel(body.len());
                    self.block(body);
                    self.code.ins().jump(top, &[]);
                    self.code.switch_to_block(after);
                    self.loop_exit = outer_exit;
                }
                Statement::While(test) => {
                    let test = self.condition(*test);
                    // Cranelift lays a branch's first target out last, and allocates registers better if a
                    // loop's blocks lie together.
                    let ends = self.opposite(test);
                    let next = self.code.create_block();
                    let exit = self.loop_exit.unwrap_or(self.failure);
                    self.code.ins().brif(ends, exit, &[], next, &[]);
                    self.code.switch_to_block(next);
                }
                Statement::Check(test) => {
                    let test = self.condition(*test);
                    self.go_on_if(test, self.failure);
                }
                Statement::Store(table, width, index, value) => {
                    let address = self.address(Access::item(*table, *width, *index));
                    let value = self.word(*value);
                    self.store(*width, address, value);
                }
                Statement::Emit(emit) => self.emit(emit),
            }
        }
        self.spans.leave_block(entered);
    }

    /// Fails the batch if the index is out of range.
    fn address(&mut self, access: Access) -> Value {
        let mut tables = self.needs.tables.iter();
        let at = tables.position(|&table| table == (access.table, access.width));
        let at = at.expect("the survey has seen every table");
        let index = self.word(access.index);
        if let Some(span) = self.spans.next_check(access, self.ahead) {
            let least = if span.least == span.most {
                index
            } else {
                let base = self.word(span.base.index);
                self.code.ins().iadd_imm(base, i64::from(span.least))
            };
            let limit = self.limit(Limit {
                table: at,
                shift: access.shift,
                spread: span.most.abs_diff(span.least),
            });
            let is_in_range = self.code.ins().icmp(IntCC::UnsignedLessThan, least, limit);
            self.go_on_if(is_in_range, self.failure);
        }
        let item = match access.shift {
            0 => index,
            shift => self.code.ins().ushr_imm(index, i64::from(shift)),
        };
        self.offset(self.tables[at], item, access.width)
    }

    fn local_address(&mut self, array: LocalArray, index: Register) -> Value {
        let address = |place: usize| (self.local_words + place * WORD as usize) as i64;
        if let Held::Constant(index) = self.registers[index.0 as usize] {
            return self.number(address(array.place(index)));
        }
        let base = self.number(address(array.first));
        let index = self.word(index);
        let index = self.code.ins().band_imm(index, array.length as i64 - 1);
        self.offset(base, index, Width::I64)
    }

    /// It lies on the stack, and so takes no register.
    fn limit(&mut self, limit: Limit) -> Value {
        let slot = *self.limits.entry(limit).or_insert_with(|| {
            let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, WORD as u32, 3);
            self.code.create_sized_stack_slot(slot)
        });
        self.code.ins().stack_load(types::I64, slot, 0)
    }

    fn store_limits(&mut self) {
        for (limit, slot) in std::mem::take(&mut self.limits) {
            let items = self.bound(limit.table);
            let indices = self.code.ins().ishl_imm(items, i64::from(limit.shift));
            let spread = self.number(limit.spread.into());
            let at_least_spread = self.code.ins().umax(indices, spread);
            let value = self.code.ins().isub(at_least_spread, spread);
            self.code.ins().stack_store(value, slot, 0);
        }
    }

    /// The second word of a pair of the context. It is loaded at each use, and so takes no register.
    fn bound(&mut self, pair: usize) -> Value {
        let offset = (2 * pair + 1) as i32 * WORD as i32;
        self.code
            .ins()
            .load(types::I64, MemFlags::trusted(), self.context, offset)
    }

    fn offset(&mut self, base: Value, index: Value, width: Width) -> Value {
        let bytes = match width.bytes().ilog2() {
            0 => index,
            shift => self.code.ins().ishl_imm(index, i64::from(shift)),
        };
        self.code.ins().iadd(base, bytes)
    }

    fn load(&mut self, width: Width, address: Value) -> Value {
        let flags = MemFlags::trusted();
        match width {
            Width::U8 => self.code.ins().uload8(types::I64, flags, address, 0),
            Width::U16 => self.code.ins().uload16(types::I64, flags, address, 0),
            Width::U32 => self.code.ins().uload32(flags, address, 0),
            Width::I64 => self.code.ins().load(types::I64, flags, address, 0),
        }
    }

    fn store(&mut self, width: Width, address: Value, value: Value) {
        let flags = MemFlags::trusted();
        match width {
            Width::U8 => self.code.ins().istore8(flags, value, address, 0),
            Width::U16 => self.code.ins().istore16(flags, value, address, 0),
            Width::U32 => self.code.ins().istore32(flags, value, address, 0),
            Width::I64 => self.code.ins().store(flags, value, address, 0),
        };
    }
}
