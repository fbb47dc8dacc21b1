//! Finds the indices that lie a constant apart, such as those of a cell's neighbours. One check then does for
//! them all.

use crate::engine::lowered::kernel::program::{Register, Statement, Term};
use crate::engine::lowered::kernel::{Binary, Label, Program, TableId, Width};

/// How many statements ahead are looked at, and how many spans back, so that compiling stays linear.
const HORIZON: usize = 256;

/// The item `index >> shift` of a table.
#[derive(Clone, Copy)]
pub struct Access {
    pub table: TableId,
    pub width: Width,
    pub index: Register,
    pub shift: u8,
}

impl Access {
    pub fn item(table: TableId, width: Width, index: Register) -> Self {
        Self {
            table,
            width,
            index,
            shift: 0,
        }
    }

    /// The item that holds a label.
    pub fn label(label: &Label<Register>) -> Self {
        match *label {
            Label::Claim { table, index, .. } | Label::Tally { table, index, .. } => {
                Self::item(table, Width::U8, index)
            }
            Label::Bit { table, index } => Self {
                shift: 6,
                ..Self::item(table, Width::I64, index)
            },
            Label::Raise {
                table,
                width,
                index,
                ..
            } => Self::item(table, width, index),
        }
    }

    fn of(statement: &Statement) -> Option<Self> {
        match *statement {
            Statement::Let(_, Term::Load(table, width, index))
            | Statement::Store(table, width, index, _) => Some(Self::item(table, width, index)),
            Statement::Emit(ref emit) => emit.label.as_ref().map(Self::label),
            _ => None,
        }
    }
}

/// The accesses whose indices are `base.index` plus any of `least..=most`.
#[derive(Clone, Copy)]
pub struct IndexRange {
    pub base: Access,
    pub least: i32,
    pub most: i32,
}

pub struct IndexRanges {
    /// Each register is that register plus that constant.
    sums: Vec<(Register, i32)>,
    /// The spans that have been checked on every path to this point of the program.
    checked: Vec<IndexRange>,
}

impl IndexRanges {
    pub fn new(program: &Program) -> Self {
        let registers = (0..program.registers as u32).map(Register);
        let mut spans = Self {
            sums: registers.map(|register| (register, 0)).collect(),
            checked: Vec::new(),
        };
        spans.find_sums(&program.body, &mut vec![None; program.registers]);
        spans
    }

    fn find_sums(&mut self, block: &[Statement], constants: &mut [Option<i32>]) {
        for statement in block {
            match statement {
                Statement::Let(register, Term::Constant(number)) => {
                    constants[register.0 as usize] = i32::try_from(*number).ok();
                }
                Statement::Let(register, Term::Binary(Binary::Add, left, right)) => {
                    if let Some(offset) = constants[right.0 as usize] {
                        self.sums[register.0 as usize] = (*left, offset);
                    }
                }
                Statement::If(_, body) | Statement::Loop(body) => self.find_sums(body, constants),
                _ => {}
            }
        }
    }

    /// How far an access lies from `base`, if that is constant.
    fn offset(&self, access: Access, base: Access) -> Option<i32> {
        let (register, offset) = self.sums[access.index.0 as usize];
        let is_alike =
            access.table == base.table && access.width == base.width && access.shift == base.shift;
        (is_alike && register == base.index).then_some(offset)
    }

    /// What must be checked before this access, if anything. The caller must do that.
    /// `ahead` is the rest of its block.
    pub fn next_check(&mut self, access: Access, ahead: &[Statement]) -> Option<IndexRange> {
        let covers = |span: &IndexRange| {
            let offset = self.offset(access, span.base);
            offset.is_some_and(|offset| (span.least..=span.most).contains(&offset))
        };
        if self.checked.iter().rev().take(HORIZON).any(covers) {
            return None;
        }
        let (index, distance) = self.sums[access.index.0 as usize];
        let base = Access { index, ..access };
        // An access that may not be reached must not fail the batch.
        let is_reached = |statement: &&Statement| !matches!(statement, Statement::While(_));
        let ahead = ahead.iter().take(HORIZON).take_while(is_reached);
        let offsets = ahead.filter_map(|statement| self.offset(Access::of(statement)?, base));
        let mut span = IndexRange {
            base,
            least: distance,
            most: distance,
        };
        for offset in offsets {
            span.least = span.least.min(offset);
            span.most = span.most.max(offset);
        }
        self.checked.push(span);
        Some(span)
    }

    /// Gives what `leave_block` takes.
    pub fn enter_block(&self) -> usize {
        self.checked.len()
    }

    /// Forgets the checks of a block, since it may have been skipped.
    pub fn leave_block(&mut self, entered: usize) {
        self.checked.truncate(entered);
    }
}
