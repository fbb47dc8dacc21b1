//! Translates an emit: its label and its record, both without a branch.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, MemFlags, Value};

use super::{Access, Held, Translator, WORD};
use crate::engine::lowered::kernel::program::Register;
use crate::engine::lowered::kernel::{Emit, Label, Width};

impl Translator<'_> {
    /// `value` where `when` holds, and otherwise 0.
    fn or_zero(&mut self, when: Register, value: Value) -> Value {
        if matches!(self.registers[when.0 as usize], Held::Constant(1)) {
            return value;
        }
        let test = self.condition(when);
        let zero = self.number(0);
        self.code.ins().select(test, value, zero)
    }

    /// Leaves the label without a branch. The test passed where the two results differ.
    fn label(&mut self, label: &Label<Register>, when: Register) -> (Value, Value) {
        let access = Access::label(label);
        let address = self.address(access);
        match label.map(|operand| self.word(operand)) {
            Label::Claim { tag, .. } => self.claim(address, tag, when),
            Label::Tally {
                tag,
                counts,
                amount,
                ..
            } => {
                let (old, new) = self.claim(address, tag, when);
                let address = self.address(Access::item(counts, Width::I64, access.index));
                let amount = self.or_zero(when, amount);
                let is_counted = self.code.ins().icmp(IntCC::Equal, new, tag);
                let zero = self.number(0);
                let amount = self.code.ins().select(is_counted, amount, zero);
                let count = self.load(Width::I64, address);
                let sum = self.code.ins().iadd(count, amount);
                let has_wrapped = self.code.ins().icmp(IntCC::UnsignedLessThan, sum, amount);
                let greatest = self.number(-1);
                let sum = self.code.ins().select(has_wrapped, greatest, sum);
                self.store(Width::I64, address, sum);
                (old, new)
            }
            Label::Bit { index, .. } => {
                let when = self.word(when);
                let bit = self.code.ins().ishl(when, index);
                let old = self.load(Width::I64, address);
                let new = self.code.ins().bor(old, bit);
                self.store(Width::I64, address, new);
                (old, new)
            }
            Label::Raise { width, value, .. } => {
                let value = self.or_zero(when, value);
                let old = self.load(width, address);
                let new = self.code.ins().smax(old, value);
                self.store(width, address, new);
                (old, new)
            }
        }
    }

    fn claim(&mut self, address: Value, tag: Value, when: Register) -> (Value, Value) {
        let tag = self.or_zero(when, tag);
        let old = self.load(Width::U8, address);
        let new = self.code.ins().select(old, old, tag);
        self.store(Width::U8, address, new);
        (old, new)
    }

    /// Always writes the record, and moves the cursor past it only if it is kept.
    pub(super) fn emit(&mut self, emit: &Emit<Register>) {
        let at = self
            .needs
            .lists
            .iter()
            .position(|need| need.list == emit.list);
        let at = at.expect("the survey has seen every list");
        let variable = self.lists[at];
        let cursor = self.code.use_var(variable);
        if self.loop_exit.is_some() {
            let last = self.bound(self.tables.len() + at);
            let has_room = self
                .code
                .ins()
                .icmp(IntCC::UnsignedLessThanOrEqual, cursor, last);
            self.go_on_if(has_room, self.failure);
        }
        let is_kept = match &emit.label {
            Some(label) => {
                let (old, new) = self.label(label, emit.when);
                Some(self.code.ins().icmp(IntCC::NotEqual, old, new))
            }
            None if matches!(self.registers[emit.when.0 as usize], Held::Constant(1)) => None,
            None => Some(self.condition(emit.when)),
        };
        for (word, &register) in emit.record.iter().enumerate() {
            let value = self.word(register);
            let offset = word as i32 * WORD as i32;
            self.code
                .ins()
                .store(MemFlags::trusted(), value, cursor, offset);
        }
        let past = self
            .code
            .ins()
            .iadd_imm(cursor, WORD * emit.record.len() as i64);
        let cursor = is_kept.map_or(past, |is_kept| {
            self.code.ins().select(is_kept, past, cursor)
        });
        self.code.def_var(variable, cursor);
    }
}
