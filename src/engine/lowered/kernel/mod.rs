//! A small typed program, and two ways to run it. Nothing here knows about rules or boards.
//!
//! A *kernel* is the code for one node of a search. It runs over a batch of nodes, reads tables,
//! updates labels and appends records to lists. It calls nothing and allocates nothing.
//!
//! The interpreter runs everywhere. Cranelift takes over once a kernel has run long enough to repay
//! compiling it. Both give the same records in the same order.

mod builder;
mod interpret;
#[cfg(feature = "jit")]
mod jit;
mod label;
mod memory;
mod program;
mod rounds;
mod schedule;
#[cfg(test)]
mod tests;
mod verify;

pub use builder::{Builder, Range, Value, Variable};
pub(crate) use memory::with_item_type;
pub use memory::{Array, List, Memory, widened};
pub use program::{
    Binary, Emit, Label, ListId, LocalArray, ParamId, Program, TableId, Term, Unary, Width,
};
pub use rounds::Rounds;

use smallvec::SmallVec;

use crate::base::meter::Meter;
use interpret::Interpreter;

/// When a kernel is compiled to machine code.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Compiling {
    WhenItPays,
    Always,
    Never,
}

/// A check or an index failed, or the batch ran out of time or memory. Its effects are incomplete.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Failed;

/// The most nodes in a batch.
const BATCH: usize = 256;
/// A batch shrinks so that it runs at most about this many operations, and the clock is seen.
const WORK_IN_A_BATCH: u64 = 1 << 24;

/// A program with whatever runs it.
pub struct Kernel {
    program: Program,
    batch_size: usize,
    interpreter: Interpreter,
    #[cfg(feature = "jit")]
    tier: jit::Tier,
}

impl Kernel {
    /// A program that fails `Program::verify` is replaced by one that fails every batch.
    pub fn new(mut program: Program, compiling: Compiling) -> Self {
        if let Err(broken) = program.verify() {
            debug_assert!(false, "{broken}");
            let mut code = Builder::new();
            code.check(Value::TRUE, Value::FALSE);
            program = code.finish(1);
        }
        #[cfg(not(feature = "jit"))]
        let _ = compiling;
        Self {
            batch_size: (WORK_IN_A_BATCH / program.work.max(1)).clamp(1, BATCH as u64) as usize,
            interpreter: Interpreter::default(),
            #[cfg(feature = "jit")]
            tier: jit::Tier::new(&program, compiling),
            program,
        }
    }

    #[inline]
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// How many nodes to give to one `run`. It is the same for both tiers.
    #[inline]
    pub fn batch_size(&self) -> usize {
        self.batch_size
    }

    pub fn is_compiled(&self) -> bool {
        #[cfg(feature = "jit")]
        return self.tier.is_compiled();
        #[cfg(not(feature = "jit"))]
        false
    }

    /// Runs the program on each record of `batch`, which holds `program.inputs` words a record.
    /// If a resumable program fails, the records that have no label are taken back.
    #[inline]
    pub fn run(&mut self, batch: &[u64], memory: &mut Memory, meter: &Meter) -> Result<(), Failed> {
        if !self.program.is_resumable {
            return self.run_in_tier(batch, memory, meter);
        }
        let lengths: SmallVec<[usize; 8]> = memory.lists.iter().map(|list| list.length).collect();
        self.run_in_tier(batch, memory, meter).inspect_err(|_| {
            for ((list, length), id) in memory.lists.iter_mut().zip(lengths).zip(0..) {
                if !self.program.labelled.contains(&ListId(id)) {
                    list.length = length;
                }
            }
        })
    }

    #[inline]
    fn run_in_tier(
        &mut self,
        batch: &[u64],
        memory: &mut Memory,
        meter: &Meter,
    ) -> Result<(), Failed> {
        #[cfg(feature = "jit")]
        if let Some(code) = self
            .tier
            .code(&self.program, self.interpreter.effort(), meter)
        {
            return code.run(batch, memory, meter);
        }
        self.interpreter.run(&self.program, batch, memory, meter)
    }

    /// The precondition of `run_rounds`: the program appends to the list, and this many nodes fit in one batch.
    pub fn can_run_rounds(&self, list: ListId, nodes: usize) -> bool {
        let words = self.program.fan_out.get(list.0 as usize);
        words.is_some_and(|&words| words > 0) && nodes <= self.batch_size
    }

    /// Runs rounds until they add up to a batch. Adds the list's length after each to `ends`.
    /// If one fails, the records of those before it stay in the list.
    pub fn run_rounds(
        &mut self,
        rounds: &Rounds,
        memory: &mut Memory,
        meter: &Meter,
        ends: &mut Vec<usize>,
    ) -> Result<(), Failed> {
        #[cfg(feature = "jit")]
        if let Some(code) = self
            .tier
            .code(&self.program, self.interpreter.effort(), meter)
        {
            return code.run_rounds(rounds, self.batch_size, memory, meter, ends);
        }
        let first_length = memory.list(rounds.list).len();
        rounds.drive(first_length, self.batch_size, ends, |time, records| {
            let batch = SmallVec::<[u64; 16]>::from_slice(&memory.list(rounds.list)[records]);
            memory.set_param(rounds.clock, time);
            self.interpreter.run(&self.program, &batch, memory, meter)?;
            Ok(memory.list(rounds.list).len())
        })
    }
}
