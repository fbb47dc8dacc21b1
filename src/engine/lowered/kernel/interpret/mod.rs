//! Runs a program one statement at a time over many nodes, so that choosing what to do next is paid
//! once for all of them. Each node has a *lane* in every register.

mod emits;

use fearless_simd::prelude::*;
use fearless_simd::{Level, i64x4};

use super::memory::{widened, with_item_type};
use super::program::{Register, Statement, Term};
use super::{Binary, Emit, Failed, Memory, Program, Unary};
use crate::base::meter::Meter;

/// Few enough that the registers of a long program stay in the cache.
const LANES: usize = 64;
/// So many lanes are worked out together, in vectors.
const GROUP: usize = 8;
/// Starting a statement takes about as long as running it in this many lanes.
const LANES_PER_DISPATCH: u64 = 6;

/// A loop looks at the limits each time that this much effort has been spent.
const EFFORT_BETWEEN_CHECKS: u64 = 1 << 18;

type Lanes = [i64; LANES];
/// One bit for each lane that is running.
type Mask = u64;

#[derive(Default)]
pub struct Interpreter {
    registers: Vec<Lanes>,
    variables: Vec<Lanes>,
    local_words: Vec<Lanes>,
    /// By lane, the emits that wait: each is its site, the label's operands and the record.
    notes: Vec<Vec<i64>>,
    /// By register, whether it is a constant that holds.
    is_always_true: Vec<bool>,
    /// Whether a bit can stand for each emit: they are few, and none is in a loop.
    notes_in_bits: bool,
    effort: u64,
    /// The effort at which the limits are next looked at.
    next_check: u64,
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
        meter: &Meter,
    ) -> Result<(), Failed> {
        if self.notes.is_empty() {
            let bytes =
                (program.registers + program.variables + program.local_words) * size_of::<Lanes>();
            meter.afford(bytes).map_err(|_| Failed)?;
            self.registers = vec![[0; LANES]; program.registers];
            self.variables = vec![[0; LANES]; program.variables];
            self.local_words = vec![[0; LANES]; program.local_words];
            self.notes = vec![Vec::new(); LANES];
            self.is_always_true = vec![false; program.registers];
            self.notes_in_bits = self.prepare(&program.body, 1) <= Mask::BITS as usize;
        }
        fearless_simd::dispatch!(Level::new(), simd => self.run_with(simd, program, batch, memory, meter))
    }

    #[inline(always)]
    fn run_with<S: Simd>(
        &mut self,
        simd: S,
        program: &Program,
        batch: &[u64],
        memory: &mut Memory,
        meter: &Meter,
    ) -> Result<(), Failed> {
        let lanes = if program.is_sequential { 1 } else { LANES };
        let mut sites = smallvec::SmallVec::new();
        for records in batch.chunks(lanes * program.inputs) {
            let count = if program.inputs == 1 {
                records.len()
            } else {
                records.len() / program.inputs
            };
            sites.clear();
            let mut pass = Pass {
                simd,
                interpreter: self,
                memory,
                meter,
                records,
                inputs: program.inputs,
                count,
                sites: &mut sites,
                sites_by_lane: [0; LANES],
                noted_lanes: 0,
            };
            if let Err(failed) = pass.block(&program.body, Mask::MAX >> (LANES - count)) {
                // Later nodes have come further than they would have in compiled code.
                self.notes.iter_mut().for_each(Vec::clear);
                return Err(failed);
            }
            pass.carry_out_notes()?;
        }
        Ok(())
    }

    /// Fills in the constants, and counts the emits with this weight for each.
    fn prepare(&mut self, block: &[Statement], weight: usize) -> usize {
        let mut emits = 0;
        for statement in block {
            match statement {
                Statement::Let(register, Term::Constant(number)) => {
                    self.registers[register.0 as usize] = [*number; LANES];
                    self.is_always_true[register.0 as usize] = *number != 0;
                }
                Statement::If(_, body) => emits += self.prepare(body, weight),
                Statement::Loop(body) => emits += self.prepare(body, Mask::BITS as usize + 1),
                Statement::Emit(_) => emits += weight,
                _ => {}
            }
        }
        emits
    }
}

/// One run over at most `LANES` nodes.
struct Pass<'a, 'p, S> {
    simd: S,
    interpreter: &'a mut Interpreter,
    memory: &'a mut Memory,
    meter: &'a Meter,
    records: &'a [u64],
    inputs: usize,
    count: usize,
    /// The emits that the notes refer to.
    sites: &'a mut smallvec::SmallVec<[&'p Emit<Register>; 32]>,
    /// Where notes are bits: by lane, one for each of `sites`.
    sites_by_lane: [u64; LANES],
    noted_lanes: Mask,
}

#[inline(always)]
fn each_lane(mut mask: Mask, mut visit: impl FnMut(usize)) {
    if mask == Mask::MAX {
        return (0..LANES).for_each(visit);
    }
    while mask != 0 {
        visit(mask.trailing_zeros() as usize % LANES);
        mask &= mask - 1;
    }
}

/// Sets the lanes of `mask`, and any others of their groups if that is quicker.
#[inline(always)]
fn compute(out: &mut Lanes, mask: Mask, count: usize, value: impl Fn(usize) -> i64) {
    if 3 * mask.count_ones() as usize <= count.max(GROUP) {
        return each_lane(
            mask,
            #[inline(always)]
            |lane| out[lane] = value(lane),
        );
    }
    let groups = out.as_chunks_mut::<GROUP>().0.iter_mut();
    for (group, out) in groups.enumerate().take(count.div_ceil(GROUP)) {
        let mut values = [0; GROUP];
        for (lane, slot) in (group * GROUP..).zip(&mut values) {
            *slot = value(lane);
        }
        *out = values;
    }
}

impl<'p, S: Simd> Pass<'_, 'p, S> {
    fn register(&self, register: Register) -> &Lanes {
        &self.interpreter.registers[register.0 as usize]
    }

    /// The lanes of `mask` in which the register holds.
    #[inline(always)]
    fn holding(&self, register: Register, mask: Mask) -> Mask {
        if self.interpreter.is_always_true[register.0 as usize] {
            return mask;
        }
        let lanes = self.register(register);
        if self.count == 1 {
            return mask & Mask::from(lanes[0] != 0);
        }
        let mut zeros = 0;
        let groups = lanes.as_chunks::<GROUP>().0.iter().enumerate();
        for (group, lanes) in groups.take(self.count.div_ceil(GROUP)) {
            for (half, lanes) in lanes.as_chunks::<4>().0.iter().enumerate() {
                let bits = i64x4::load_array_ref(self.simd, lanes)
                    .simd_eq(0)
                    .to_bitmask();
                zeros |= bits << (GROUP * group + 4 * half);
            }
        }
        mask & !zeros
    }

    /// Only a loop can make one node take long, or append without end.
    #[cold]
    fn check_limits(&mut self) -> Result<(), Failed> {
        self.interpreter.next_check = self.interpreter.effort + EFFORT_BETWEEN_CHECKS;
        let notes = self
            .interpreter
            .notes
            .iter()
            .map(|notes| size_of_val(&notes[..]));
        let bytes = notes.sum::<usize>() + self.memory.list_bytes();
        let within = self.meter.check_time().and(self.meter.afford(bytes));
        within.map_err(|_| Failed)
    }

    /// Gives the lanes that no `While` stopped.
    fn block(&mut self, block: &'p [Statement], mask: Mask) -> Result<Mask, Failed> {
        // It recurses, and so cannot be inlined into a caller that has the vector instructions.
        self.simd.vectorize(
            #[inline(always)]
            || self.statements(block, mask),
        )
    }

    #[inline(always)]
    fn statements(&mut self, block: &'p [Statement], mut mask: Mask) -> Result<Mask, Failed> {
        self.interpreter.effort +=
            block.len() as u64 * (LANES_PER_DISPATCH + u64::from(mask.count_ones()));
        for statement in block {
            match statement {
                Statement::Let(register, term) => self.define(*register, term, mask)?,
                Statement::Assign(variable, value) => {
                    let value = &self.interpreter.registers[value.0 as usize];
                    let variable = &mut self.interpreter.variables[variable.0 as usize];
                    each_lane(mask, |lane| variable[lane] = value[lane]);
                }
                Statement::SetItem(array, index, value) => {
                    let Interpreter {
                        registers,
                        local_words,
                        ..
                    } = &mut *self.interpreter;
                    let [index, value] = [index, value].map(|word| &registers[word.0 as usize]);
                    each_lane(mask, |lane| {
                        local_words[array.place(index[lane])][lane] = value[lane]
                    });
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
                        if self.interpreter.effort >= self.interpreter.next_check {
                            self.check_limits()?;
                        }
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
                    let registers = &self.interpreter.registers;
                    let [index, value] = [index, value].map(|word| &registers[word.0 as usize]);
                    let table = self.memory.table_mut(*table);
                    let mut is_in_range = true;
                    each_lane(mask, |lane| match index[lane] as usize {
                        index if index < table.len() => table.set(index, value[lane]),
                        _ => is_in_range = false,
                    });
                    if !is_in_range {
                        return Err(Failed);
                    }
                }
                Statement::Emit(emit) => self.note(emit, mask)?,
            }
        }
        Ok(mask)
    }

    #[inline(always)]
    fn define(
        &mut self,
        register: Register,
        term: &Term<Register>,
        mask: Mask,
    ) -> Result<(), Failed> {
        let count = self.count;
        let (earlier, rest) = self.interpreter.registers.split_at_mut(register.0 as usize);
        let out = &mut rest[0];
        let lanes = |operand: &Register| &earlier[operand.0 as usize];
        match term {
            Term::Constant(_) => {}
            Term::Param(param) => out[..count].fill(self.memory.params[param.0 as usize]),
            Term::Input(word) => {
                for (lane, slot) in out[..count].iter_mut().enumerate() {
                    *slot = self.records[lane * self.inputs + word] as i64;
                }
            }
            Term::Read(variable) => {
                let variable = &self.interpreter.variables[variable.0 as usize];
                compute(out, mask, count, |lane| variable[lane]);
            }
            Term::Item(array, index) => {
                let (words, index) = (&self.interpreter.local_words, lanes(index));
                each_lane(mask, |lane| {
                    out[lane] = words[array.place(index[lane])][lane]
                });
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
}

/// Chooses the operator outside the loop, so that each loop is compiled for one.
#[inline(always)]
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
