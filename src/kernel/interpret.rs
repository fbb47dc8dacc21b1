//! Runs a program one statement at a time over many nodes, so that choosing what to do next is paid
//! once for all of them. Each node has a *lane* in every register.
//!
//! Labels and lists must change in the order of the nodes, as they do in compiled code. So an `Emit`
//! is only noted at first, and the notes are carried out lane by lane at the end.

use super::memory::{widened, with_item_type};
use super::program::{Register, Statement, Term};
use super::{Binary, Emit, Failed, Label, Memory, Program, Unary};

/// Few enough that the registers of a long program stay in the cache.
const LANES: usize = 64;
/// Starting a statement takes about as long as running it in this many lanes.
const LANES_PER_DISPATCH: u64 = 6;

type Lanes = [i64; LANES];
/// One bit for each lane that is running.
type Mask = u64;

#[derive(Default)]
pub struct Interpreter {
    registers: Vec<Lanes>,
    variables: Vec<Lanes>,
    /// By lane, the emits that wait: each is its site, the label's operands and the record.
    notes: Vec<Vec<i64>>,
    effort: u64,
}

impl Interpreter {
    /// The work done so far, in units of one statement in one lane.
    #[cfg(feature = "jit")]
    pub fn effort(&self) -> u64 {
        self.effort
    }

    #[inline(never)]
    pub fn run(
        &mut self,
        program: &Program,
        batch: &[u64],
        memory: &mut Memory,
    ) -> Result<(), Failed> {
        if self.notes.is_empty() {
            self.registers = vec![[0; LANES]; program.registers];
            self.variables = vec![[0; LANES]; program.variables];
            self.notes = vec![Vec::new(); LANES];
            self.fill_constants(&program.body);
        }
        let lanes = if program.is_sequential { 1 } else { LANES };
        let mut sites = smallvec::SmallVec::new();
        for records in batch.chunks(lanes * program.inputs) {
            let count = records.len() / program.inputs;
            sites.clear();
            let mut pass = Pass {
                own: self,
                memory,
                records,
                inputs: program.inputs,
                count,
                sites: &mut sites,
            };
            let ran = pass.block(&program.body, Mask::MAX >> (LANES - count));
            let carried_out = pass.carry_out_notes();
            ran.and(carried_out)?;
        }
        Ok(())
    }

    fn fill_constants(&mut self, block: &[Statement]) {
        for statement in block {
            match statement {
                Statement::Let(register, Term::Constant(number)) => {
                    self.registers[register.0 as usize] = [*number; LANES];
                }
                Statement::If(_, body) | Statement::Loop(body) => self.fill_constants(body),
                _ => {}
            }
        }
    }
}

/// One run over at most `LANES` nodes.
struct Pass<'a, 'p> {
    own: &'a mut Interpreter,
    memory: &'a mut Memory,
    records: &'a [u64],
    inputs: usize,
    count: usize,
    /// The emits that the notes refer to.
    sites: &'a mut smallvec::SmallVec<[&'p Emit<Register>; 32]>,
}

#[inline(always)]
fn each_lane(mut mask: Mask, mut visit: impl FnMut(usize)) {
    while mask != 0 {
        visit(mask.trailing_zeros() as usize % LANES);
        mask &= mask - 1;
    }
}

/// Sets the lanes of `mask`, and any others below `count` if that is quicker.
#[inline(always)]
fn compute(out: &mut Lanes, mask: Mask, count: usize, value: impl Fn(usize) -> i64) {
    if 3 * mask.count_ones() as usize >= count {
        for (lane, slot) in out.iter_mut().enumerate().take(count) {
            *slot = value(lane);
        }
    } else {
        each_lane(mask, |lane| out[lane] = value(lane));
    }
}

impl<'p> Pass<'_, 'p> {
    fn register(&self, register: Register) -> &Lanes {
        &self.own.registers[register.0 as usize]
    }

    /// The lanes of `mask` in which the register holds.
    #[inline]
    fn holding(&self, register: Register, mask: Mask) -> Mask {
        let lanes = self.register(register)[..self.count].iter().rev();
        mask & lanes.fold(0, |holding, &value| holding << 1 | Mask::from(value != 0))
    }

    /// Gives the lanes that no `While` stopped.
    fn block(&mut self, block: &'p [Statement], mut mask: Mask) -> Result<Mask, Failed> {
        self.own.effort += block.len() as u64 * (LANES_PER_DISPATCH + u64::from(mask.count_ones()));
        for statement in block {
            match statement {
                Statement::Let(register, term) => self.define(*register, term, mask)?,
                Statement::Assign(variable, value) => {
                    let value = &self.own.registers[value.0 as usize];
                    let variable = &mut self.own.variables[variable.0 as usize];
                    each_lane(mask, |lane| variable[lane] = value[lane]);
                }
                Statement::If(test, body) => {
                    let taken = self.holding(*test, mask);
                    if taken != 0 {
                        self.block(body, taken)?;
                    }
                }
                Statement::Loop(body) => {
                    let mut running = mask;
                    while running != 0 {
                        running = self.block(body, running)?;
                    }
                }
                Statement::While(test) => {
                    mask = self.holding(*test, mask);
                    if mask == 0 {
                        break;
                    }
                }
                Statement::Check(test) => {
                    if self.holding(*test, mask) != mask {
                        return Err(Failed);
                    }
                }
                Statement::Store(table, _, index, value) => {
                    let index = self.register(*index)[0] as usize;
                    let value = self.register(*value)[0];
                    let table = self.memory.table_mut(*table);
                    table.get(index)?;
                    table.set(index, value);
                }
                Statement::Emit(emit) => self.note(emit, mask)?,
            }
        }
        Ok(mask)
    }

    #[inline]
    fn define(
        &mut self,
        register: Register,
        term: &Term<Register>,
        mask: Mask,
    ) -> Result<(), Failed> {
        let count = self.count;
        let (earlier, rest) = self.own.registers.split_at_mut(register.0 as usize);
        let out = &mut rest[0];
        let lanes = |operand: &Register| &earlier[operand.0 as usize];
        match term {
            Term::Constant(_) => {}
            Term::Param(param) => out[..count].fill(self.memory.params[param.0 as usize]),
            Term::Input(word) => {
                for (slot, record) in out.iter_mut().zip(self.records.chunks(self.inputs)) {
                    *slot = record[*word] as i64;
                }
            }
            Term::Read(variable) => {
                let variable = &self.own.variables[variable.0 as usize];
                compute(out, mask, count, |lane| variable[lane]);
            }
            Term::Unary(op, operand) => {
                let operand = lanes(operand);
                compute(out, mask, count, |lane| Unary::apply(*op, operand[lane]));
            }
            Term::Binary(op, left, right) => {
                binary(*op, out, lanes(left), lanes(right), mask, count)
            }
            Term::Select(test, yes, no) => {
                let (test, yes, no) = (lanes(test), lanes(yes), lanes(no));
                compute(out, mask, count, |lane| {
                    std::hint::select_unpredictable(test[lane] != 0, yes[lane], no[lane])
                });
            }
            Term::Load(table, width, index) => {
                let (table, index) = (self.memory.table(*table), lanes(index));
                let mut is_in_range = true;
                with_item_type!(*width, Item => {
                    let items = table.items::<Item>();
                    each_lane(mask, |lane| match items.get(index[lane] as usize) {
                        Some(&item) => out[lane] = widened(item),
                        None => is_in_range = false,
                    });
                });
                if !is_in_range {
                    return Err(Failed);
                }
            }
            Term::LookUp(entries, index) => {
                let index = lanes(index);
                compute(out, mask, count, |lane| {
                    entries[index[lane] as usize & (entries.len() - 1)]
                });
            }
        }
        Ok(())
    }

    /// The lanes of `mask` in which the label may still pass. One that fails now would fail later too.
    fn hopeful(&self, label: &Label<Register>, mask: Mask) -> Result<Mask, Failed> {
        fn filter<T: Copy>(
            items: &[T],
            mask: Mask,
            index: impl Fn(usize) -> i64,
            passes: impl Fn(usize, T) -> bool,
        ) -> Result<Mask, Failed> {
            let mut passing = 0;
            let mut is_in_range = true;
            each_lane(mask, |lane| match items.get(index(lane) as usize) {
                Some(&item) => passing |= Mask::from(passes(lane, item)) << lane,
                None => is_in_range = false,
            });
            if is_in_range {
                Ok(passing)
            } else {
                Err(Failed)
            }
        }
        match label.map(|operand| self.register(operand)) {
            Label::Claim { table, index, .. } => {
                let bytes = self.memory.table(table).items::<u8>();
                filter(bytes, mask, |lane| index[lane], |_, byte| byte == 0)
            }
            Label::Tally {
                table, index, tag, ..
            } => {
                let bytes = self.memory.table(table).items::<u8>();
                let passes = |lane: usize, byte| (byte == 0) | (i64::from(byte) == tag[lane]);
                filter(bytes, mask, |lane| index[lane], passes)
            }
            Label::Bit { table, index } => {
                let words = self.memory.table(table).items::<u64>();
                let is_clear = |lane: usize, word: u64| word >> (index[lane] & 63) & 1 == 0;
                filter(words, mask, |lane| index[lane] >> 6, is_clear)
            }
            Label::Raise {
                table,
                width,
                index,
                value,
            } => with_item_type!(width, Item => {
                let items = self.memory.table(table).items::<Item>();
                let is_less = |lane: usize, item: Item| item < value[lane] as Item;
                filter(items, mask, |lane| index[lane], is_less)
            }),
        }
    }

    fn note(&mut self, emit: &'p Emit<Register>, mask: Mask) -> Result<(), Failed> {
        let mut mask = self.holding(emit.when, mask);
        if let Some(label) = &emit.label {
            mask = self.hopeful(label, mask)?;
        }
        if mask == 0 {
            return Ok(());
        }
        let site = self.sites.len() as i64;
        self.sites.push(emit);
        let registers = &self.own.registers;
        let notes = &mut self.own.notes;
        each_lane(mask, |lane| {
            let notes = &mut notes[lane];
            let value = |register: Register| registers[register.0 as usize][lane];
            notes.push(site);
            if let Some(label) = &emit.label {
                label.map(|operand| notes.push(value(operand)));
            }
            notes.extend(emit.record.iter().map(|&word| value(word)));
        });
        // With one lane, its order is the order of the statements.
        if self.count == 1 {
            self.carry_out_notes()?;
        }
        Ok(())
    }

    fn carry_out_notes(&mut self) -> Result<(), Failed> {
        let mut result = Ok(());
        for notes in &mut self.own.notes[..self.count] {
            let mut at = 0;
            while at < notes.len() {
                let emit = self.sites[notes[at] as usize];
                at += 1;
                let mut take = |_| {
                    at += 1;
                    notes[at - 1]
                };
                let passed = match &emit.label {
                    Some(label) => label.map(&mut take).apply(self.memory),
                    None => Ok(true),
                };
                let record = &notes[at..at + emit.record.len()];
                at += record.len();
                match passed {
                    Ok(true) => self.memory.push(emit.list, bytemuck::cast_slice(record)),
                    Ok(false) => {}
                    Err(failed) => result = Err(failed),
                }
            }
            notes.clear();
        }
        self.sites.clear();
        result
    }
}

/// Chooses the operator outside the loop, so that each loop is compiled for one.
fn binary(op: Binary, out: &mut Lanes, left: &Lanes, right: &Lanes, mask: Mask, count: usize) {
    macro_rules! for_each_of {
        ($($name:ident)*) => {
            match op {
                $(Binary::$name => compute(out, mask, count, |lane| Binary::$name.apply(left[lane], right[lane])),)*
            }
        };
    }
    for_each_of!(
        Add Subtract Multiply Divide And Or Xor ShiftLeft ShiftRight Min Max
        Equal NotEqual Less AtMost Below
    );
}

impl Label<i64> {
    /// Says whether it passes, and leaves the label if so.
    #[inline(always)]
    pub fn apply(&self, memory: &mut Memory) -> Result<bool, Failed> {
        fn item<T: bytemuck::Pod>(
            memory: &mut Memory,
            table: super::TableId,
            index: i64,
        ) -> Result<&mut T, Failed> {
            let items = memory.table_mut(table).items_mut::<T>();
            items.get_mut(index as usize).ok_or(Failed)
        }
        Ok(match *self {
            Self::Claim { table, index, tag } => {
                let byte = item::<u8>(memory, table, index)?;
                let passes = *byte == 0;
                *byte = if passes { tag as u8 } else { *byte };
                passes
            }
            Self::Tally {
                table,
                index,
                tag,
                counts,
                amount,
            } => {
                let byte = item::<u8>(memory, table, index)?;
                let passes = *byte == 0;
                if passes || *byte == tag as u8 {
                    *byte = tag as u8;
                    let count = item::<u64>(memory, counts, index)?;
                    *count = count.saturating_add(amount as u64);
                }
                passes
            }
            Self::Bit { table, index } => {
                let word = item::<u64>(memory, table, index >> 6)?;
                let bit = 1 << (index & 63);
                let passes = *word & bit == 0;
                *word |= bit;
                passes
            }
            Self::Raise {
                table,
                width,
                index,
                value,
            } => with_item_type!(width, Item => {
                let own = item::<Item>(memory, table, index)?;
                let passes = *own < value as Item;
                *own = (*own).max(value as Item);
                passes
            }),
        })
    }
}
