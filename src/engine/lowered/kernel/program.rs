//! The lowered form: plain data in SSA form, with structured control flow.
//!
//! Every value is a 64-bit word, and a truth is 0 or 1. No operation traps.

use std::sync::Arc;

/// Holds the result of one `Let`. A register's number is greater than those of its operands.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Register(pub u32);

/// A word that can be assigned again, for loops.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct VariableId(pub u32);

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct ParamId(pub u32);

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct TableId(pub u32);

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct ListId(pub u32);

/// Words of a node's own that an index picks among. An index counts modulo the length, which is a power of two.
/// They hold anything until they are set.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct LocalArray {
    /// Its place among the program's local words.
    pub(super) first: usize,
    pub(super) length: usize,
}

impl LocalArray {
    #[inline(always)]
    pub(super) fn place(self, index: i64) -> usize {
        self.first + (index as usize & (self.length - 1))
    }
}

/// The size of a table's items. All but the widest are unsigned.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub enum Width {
    #[default]
    U8,
    U16,
    U32,
    I64,
}

impl Width {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 => 2,
            Self::U32 => 4,
            Self::I64 => 8,
        }
    }

    pub fn greatest(self) -> i64 {
        match self {
            Self::U8 => u8::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 => u32::MAX.into(),
            Self::I64 => i64::MAX,
        }
    }

    /// The narrowest that holds every number from `low` to `high`.
    pub fn holding(low: i64, high: i64) -> Self {
        [Self::U8, Self::U16, Self::U32]
            .into_iter()
            .find(|width| low >= 0 && high <= width.greatest())
            .unwrap_or(Self::I64)
    }
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Unary {
    CountOnes,
    /// 64 for 0.
    TrailingZeros,
}

impl Unary {
    #[inline(always)]
    pub fn apply(self, operand: i64) -> i64 {
        match self {
            Self::CountOnes => operand.count_ones().into(),
            Self::TrailingZeros => operand.trailing_zeros().into(),
        }
    }
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    /// Unsigned. A divisor of 0 counts as 1.
    Divide,
    And,
    Or,
    Xor,
    /// Shifts count modulo 64.
    ShiftLeft,
    /// Unsigned.
    ShiftRight,
    Min,
    Max,
    Equal,
    NotEqual,
    Less,
    AtMost,
    /// `Less`, unsigned.
    Below,
}

impl Binary {
    /// Arithmetic wraps.
    #[inline(always)]
    pub fn apply(self, left: i64, right: i64) -> i64 {
        match self {
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => (left as u64 / (right as u64).max(1)) as i64,
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::ShiftLeft => left.wrapping_shl(right as u32),
            Self::ShiftRight => (left as u64).wrapping_shr(right as u32) as i64,
            Self::Min => left.min(right),
            Self::Max => left.max(right),
            Self::Equal => (left == right).into(),
            Self::NotEqual => (left != right).into(),
            Self::Less => (left < right).into(),
            Self::AtMost => (left <= right).into(),
            Self::Below => ((left as u64) < right as u64).into(),
        }
    }
}

/// A computation without effects, over operands of type `V`.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum Term<V> {
    Constant(i64),
    Param(ParamId),
    /// A word of the node's record.
    Input(usize),
    Read(VariableId),
    Item(LocalArray, V),
    Unary(Unary, V),
    Binary(Binary, V, V),
    Select(V, V, V),
    /// Fails if the index is out of range.
    Load(TableId, Width, V),
    /// An entry of a constant table whose length is a power of two. The index counts modulo that.
    LookUp(Arc<[i64]>, V),
}

impl<V: Copy> Term<V> {
    pub fn map<W>(&self, mut change: impl FnMut(V) -> W) -> Term<W> {
        match *self {
            Self::Constant(number) => Term::Constant(number),
            Self::Param(param) => Term::Param(param),
            Self::Input(word) => Term::Input(word),
            Self::Read(variable) => Term::Read(variable),
            Self::Item(array, index) => Term::Item(array, change(index)),
            Self::Unary(op, operand) => Term::Unary(op, change(operand)),
            Self::Binary(op, left, right) => Term::Binary(op, change(left), change(right)),
            Self::Select(test, yes, no) => Term::Select(change(test), change(yes), change(no)),
            Self::Load(table, width, index) => Term::Load(table, width, change(index)),
            Self::LookUp(ref entries, index) => Term::LookUp(Arc::clone(entries), change(index)),
        }
    }

    pub fn operands(&self) -> smallvec::SmallVec<[V; 3]> {
        let mut operands = smallvec::SmallVec::new();
        self.map(|operand| operands.push(operand));
        operands
    }
}

/// The test that an `Emit` must pass, and the label that it then leaves. Zero is "not reached".
#[derive(Clone, Debug, PartialEq)]
pub enum Label<V> {
    /// Passes if the byte is 0, and sets it to `tag`.
    Claim { table: TableId, index: V, tag: V },
    /// Like `Claim`. If the byte is then `tag`, also adds `amount` to the word of `counts`, saturating.
    Tally {
        table: TableId,
        index: V,
        tag: V,
        counts: TableId,
        amount: V,
    },
    /// Passes if that bit of a table of words is clear, and sets it.
    Bit { table: TableId, index: V },
    /// Passes if the item is less than `value`, and raises it to that. `value` must fit the width.
    Raise {
        table: TableId,
        width: Width,
        index: V,
        value: V,
    },
}

impl<V: Copy> Label<V> {
    #[inline(always)]
    pub fn map<W>(&self, mut change: impl FnMut(V) -> W) -> Label<W> {
        match *self {
            Self::Claim { table, index, tag } => Label::Claim {
                table,
                index: change(index),
                tag: change(tag),
            },
            Self::Tally {
                table,
                index,
                tag,
                counts,
                amount,
            } => Label::Tally {
                table,
                index: change(index),
                tag: change(tag),
                counts,
                amount: change(amount),
            },
            Self::Bit { table, index } => Label::Bit {
                table,
                index: change(index),
            },
            Self::Raise {
                table,
                width,
                index,
                value,
            } => Label::Raise {
                table,
                width,
                index: change(index),
                value: change(value),
            },
        }
    }
}

/// Appends a record to a list, if `when` holds and the label passes.
///
/// The label's index must be in range even where `when` fails, so that compiled code needs no branch.
#[derive(Clone, Debug, PartialEq)]
pub struct Emit<V> {
    pub when: V,
    pub label: Option<Label<V>>,
    pub list: ListId,
    pub record: Vec<V>,
}

impl<V: Copy> Emit<V> {
    pub fn map<W>(&self, mut change: impl FnMut(V) -> W) -> Emit<W> {
        Emit {
            when: change(self.when),
            label: self.label.as_ref().map(|label| label.map(&mut change)),
            list: self.list,
            record: self.record.iter().map(|&word| change(word)).collect(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Let(Register, Term<Register>),
    Assign(VariableId, Register),
    /// An index and a value.
    SetItem(LocalArray, Register, Register),
    If(Register, Vec<Statement>),
    /// Runs until a `While` in its own body fails.
    Loop(Vec<Statement>),
    While(Register),
    /// Fails the batch unless the value holds.
    Check(Register),
    /// Table, width, index and value.
    Store(TableId, Width, Register, Register),
    Emit(Emit<Register>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// How many words a node's record has.
    pub inputs: usize,
    pub registers: usize,
    pub variables: usize,
    pub local_words: usize,
    pub body: Vec<Statement>,
    /// Whether a node must see the labels and stores of the nodes before it in its batch. Otherwise
    /// the interpreter is free to work across the batch, and a load may miss them.
    pub is_sequential: bool,
    /// Whether a batch that fails may be run again. Each label that it has left then has its record in the list.
    pub is_resumable: bool,
    /// The tables that it loads from.
    pub loads: Vec<TableId>,
    pub params: Vec<ParamId>,
    /// The lists to which it appends under a label.
    pub labelled: Vec<ListId>,
    /// How many statements there are.
    pub size: usize,
    /// The most statements that one node can run or, if `may_run_long`, about as many as it is likely to.
    pub work: u64,
    pub may_run_long: bool,
    /// By list, the most words that one node can append.
    pub fan_out: Vec<u64>,
}
