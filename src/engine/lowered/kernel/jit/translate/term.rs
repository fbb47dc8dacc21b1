//! Translates the terms, which only work out values.

use std::sync::Arc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, MemFlags, types};

use super::{Access, Held, Translator, WORD};
use crate::engine::lowered::kernel::program::{Register, Term};
use crate::engine::lowered::kernel::{Binary, Unary, Width};

impl Translator<'_> {
    pub(super) fn term(&mut self, term: &Term<Register>) -> Held {
        Held::Word(match term {
            Term::Constant(number) => return Held::Constant(*number),
            Term::Param(param) => {
                let offset = param.0 as i32 * WORD as i32;
                self.code
                    .ins()
                    .load(types::I64, MemFlags::trusted(), self.params, offset)
            }
            Term::Input(word) => {
                let offset = *word as i32 * WORD as i32;
                self.code
                    .ins()
                    .load(types::I64, MemFlags::trusted(), self.record, offset)
            }
            Term::Read(variable) => self.code.use_var(self.variables[variable.0 as usize]),
            Term::Item(array, index) => {
                let address = self.local_address(*array, *index);
                self.load(Width::I64, address)
            }
            Term::Unary(op, operand) => {
                let operand = self.word(*operand);
                match op {
                    Unary::CountOnes => self.code.ins().popcnt(operand),
                    Unary::TrailingZeros => self.code.ins().ctz(operand),
                }
            }
            Term::Binary(op, left, right) => return self.binary(*op, *left, *right),
            Term::Select(test, yes, no) => {
                let test = self.condition(*test);
                let (yes, no) = (self.word(*yes), self.word(*no));
                self.code.ins().select(test, yes, no)
            }
            Term::Load(table, width, index) => {
                let address = self.address(Access::item(*table, *width, *index));
                let item = self.load(*width, address);
                if *width == Width::U8 {
                    return Held::Byte(item);
                }
                item
            }
            Term::LookUp(entries, index) => {
                let known = self.look_ups.iter().position(|table| table == entries);
                let at = known.unwrap_or_else(|| {
                    self.look_ups.push(Arc::clone(entries));
                    self.look_ups.len() - 1
                });
                let base = self.number(self.look_ups[at].as_ptr().expose_provenance() as i64);
                // The mask keeps the load inside the table, whatever the index. A byte may need none.
                let last = entries.len().checked_sub(1).expect("a table has entries");
                let index = match self.registers[index.0 as usize] {
                    Held::Byte(byte) if last >= u8::MAX.into() => byte,
                    _ => {
                        let index = self.word(*index);
                        self.code.ins().band_imm(index, last as i64)
                    }
                };
                let address = self.offset(base, index, Width::I64);
                self.load(Width::I64, address)
            }
        })
    }

    fn binary(&mut self, op: Binary, left: Register, right: Register) -> Held {
        let held = |register: Register| self.registers[register.0 as usize];
        match (op, held(left), held(right)) {
            (Binary::And, Held::Flag(a), Held::Flag(b)) => {
                return Held::Flag(self.code.ins().band(a, b));
            }
            (Binary::Or, Held::Flag(a), Held::Flag(b)) => {
                return Held::Flag(self.code.ins().bor(a, b));
            }
            (Binary::Xor, Held::Flag(flag), Held::Constant(1)) => {
                return Held::Flag(self.code.ins().bxor_imm(flag, 1));
            }
            _ => {}
        }
        let (left, right) = (self.word(left), self.word(right));
        let mut compare = |condition| Held::Flag(self.code.ins().icmp(condition, left, right));
        Held::Word(match op {
            Binary::Equal => return compare(IntCC::Equal),
            Binary::NotEqual => return compare(IntCC::NotEqual),
            Binary::Less => return compare(IntCC::SignedLessThan),
            Binary::AtMost => return compare(IntCC::SignedLessThanOrEqual),
            Binary::Below => return compare(IntCC::UnsignedLessThan),
            Binary::Add => self.code.ins().iadd(left, right),
            Binary::Subtract => self.code.ins().isub(left, right),
            Binary::Multiply => self.code.ins().imul(left, right),
            Binary::Divide => {
                let one = self.number(1);
                let divisor = self.code.ins().umax(right, one);
                self.code.ins().udiv(left, divisor)
            }
            Binary::And => self.code.ins().band(left, right),
            Binary::Or => self.code.ins().bor(left, right),
            Binary::Xor => self.code.ins().bxor(left, right),
            Binary::ShiftLeft => self.code.ins().ishl(left, right),
            Binary::ShiftRight => self.code.ins().ushr(left, right),
            Binary::Min => self.code.ins().smin(left, right),
            Binary::Max => self.code.ins().smax(left, right),
        })
    }
}
