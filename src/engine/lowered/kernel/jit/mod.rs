//! Compiles a program with Cranelift, and calls the result.
//!
//! Compiled code checks every index into a table, and every append in a loop. So a wrong range in the
//! program makes a batch fail, and never reads or writes out of bounds. The rest is `Program::verify`'s to check.

#![allow(unsafe_code)]

mod needs;
mod spans;
mod translate;

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module;

use super::{Compiling, Failed, Memory, Program, Rounds};
use crate::base::meter::Meter;
use needs::Needs;

/// Compiling takes about as long as this much interpreting, as much again for each statement, and as much
/// again for each pair of statements, which tells only in programs of thousands.
const EFFORT_TO_COMPILE: u64 = 250_000;
const EFFORT_PER_STATEMENT: u64 = 4_000;
const EFFORT_PER_PAIR: u64 = 2;
const NANOSECONDS_PER_EFFORT: u64 = 2;
/// About the memory that compiling takes.
const BYTES_PER_STATEMENT: usize = 4 << 10;
/// The most room that the loops of one batch get in a list. A batch that needs more fails.
const MOST_WORDS_IN_LOOPS: u64 = 1 << 24;

pub enum Tier {
    /// It is compiled once the interpreter's effort reaches this.
    Waiting(u64),
    Compiled(Box<Code>),
    /// Compiling would pass a limit, the processor is not supported, or the system refused executable memory.
    Refused,
}

fn effort_to_compile(program: &Program) -> u64 {
    let size = program.size as u64;
    EFFORT_TO_COMPILE + size * (EFFORT_PER_STATEMENT + size * EFFORT_PER_PAIR)
}

impl Tier {
    pub fn new(program: &Program, compiling: Compiling) -> Self {
        match compiling {
            Compiling::WhenItPays => Self::Waiting(effort_to_compile(program)),
            Compiling::Always => Self::Waiting(0),
            Compiling::Never => Self::Refused,
        }
    }

    pub fn is_compiled(&self) -> bool {
        matches!(self, Self::Compiled(_))
    }

    #[inline]
    pub fn code(&mut self, program: &Program, effort: u64, meter: &Meter) -> Option<&mut Code> {
        if matches!(*self, Self::Waiting(enough) if effort >= enough) {
            *self = Code::compile(program, meter).map_or(Self::Refused, Self::Compiled);
        }
        match self {
            Self::Compiled(code) => Some(code),
            Self::Waiting(_) | Self::Refused => None,
        }
    }
}

/// Takes the context, the parameters, and the batch's first and last address. Gives 0 unless it failed.
type CompiledFunction = unsafe extern "C" fn(*mut usize, *const i64, *const u64, *const u64) -> i64;

/// Frees its executable memory when dropped, which a `JITModule` does not.
/// The lock is never taken: it only lets a `Solver` be shared between threads.
struct OwnedModule(Mutex<Option<JITModule>>);

impl Drop for OwnedModule {
    fn drop(&mut self) {
        if let Some(module) = self.0.get_mut().ok().and_then(Option::take) {
            // SAFETY: the only pointer into the module is `Code::entry`, which is dropped with it.
            unsafe { module.free_memory() };
        }
    }
}

pub struct Code {
    entry: CompiledFunction,
    needs: Needs,
    inputs: usize,
    /// Two words for each of `needs.tables` (address, length), then for each of `needs.lists` (next
    /// free address, last address at which a loop may append).
    context: Vec<usize>,
    /// The code holds their addresses.
    _look_ups: Vec<Arc<[i64]>>,
    _local_words: Vec<i64>,
    _module: OwnedModule,
}

impl Code {
    #[cold]
    fn compile(program: &Program, meter: &Meter) -> Option<Box<Self>> {
        // Compiling cannot be interrupted, so it must fit the limits from the start.
        let time = Duration::from_nanos(effort_to_compile(program) * NANOSECONDS_PER_EFFORT);
        if !meter.has_time_for(time) {
            return None;
        }
        meter.afford(program.size * BYTES_PER_STATEMENT).ok()?;
        let mut flags = settings::builder();
        // The builder has already shared and folded the terms.
        flags.set("opt_level", "none").ok()?;
        flags.set("enable_verifier", &cfg!(test).to_string()).ok()?;
        flags.set("unwind_info", "false").ok()?;
        flags.set("is_pic", "false").ok()?;
        let isa = cranelift_native::builder().ok()?;
        let isa = isa.finish(settings::Flags::new(flags)).ok()?;
        if isa.pointer_bits() != 64 {
            return None;
        }
        let builder = JITBuilder::with_isa(isa, cranelift_module::default_libcall_names());
        let mut owned = OwnedModule(Mutex::new(Some(JITModule::new(builder))));
        let module = owned.0.get_mut().ok()?.as_mut()?;
        let mut context = module.make_context();
        let mut local_words = vec![0; program.local_words];
        let address = local_words.as_mut_ptr().expose_provenance();
        let (needs, look_ups) = translate::translate(program, address, &mut context.func);
        let function = module
            .declare_anonymous_function(&context.func.signature)
            .ok()?;
        module.define_function(function, &mut context).ok()?;
        module.finalize_definitions().ok()?;
        let address = module.get_finalized_function(function);
        Some(Box::new(Self {
            // SAFETY: `translate` gave the function this signature, in the host's calling convention.
            entry: unsafe { std::mem::transmute::<*const u8, CompiledFunction>(address) },
            context: vec![0; 2 * (needs.tables.len() + needs.lists.len())],
            needs,
            inputs: program.inputs,
            _look_ups: look_ups,
            _local_words: local_words,
            _module: owned,
        }))
    }

    #[inline]
    pub fn run(&mut self, batch: &[u64], memory: &mut Memory, meter: &Meter) -> Result<(), Failed> {
        // A division would take longer than a short batch.
        let nodes = match self.inputs {
            1 => batch.len(),
            2 => batch.len() / 2,
            inputs => batch.len() / inputs,
        };
        self.prepare(nodes, memory, meter)?;
        // SAFETY: the batch has that many whole records.
        let run = unsafe { self.call(&memory.params, batch[..nodes * self.inputs].as_ptr_range()) };
        self.set_lengths(memory);
        run
    }

    pub fn run_rounds(
        &mut self,
        rounds: &Rounds,
        most_nodes: usize,
        memory: &mut Memory,
        meter: &Meter,
        ends: &mut Vec<usize>,
    ) -> Result<(), Failed> {
        let mut lists = self.needs.lists.iter();
        let place = lists.position(|need| need.list == rounds.list);
        let place = place.ok_or(Failed)?;
        assert!(self.inputs == 1);
        let cursor = 2 * (self.needs.tables.len() + place);
        let first_length = memory.list(rounds.list).len();
        self.prepare(most_nodes, memory, meter)?;
        let words = memory.lists[rounds.list.0 as usize].words.as_ptr();
        let run = rounds.drive(first_length, most_nodes, ends, |time, records| {
            memory.params[rounds.clock.0 as usize] = time;
            let records = words.wrapping_add(records.start)..words.wrapping_add(records.end);
            // SAFETY: these records lie in the list, before the place where the code appends. `drive` gives
            // no more of them than were prepared for.
            unsafe { self.call(&memory.params, records)? };
            Ok((self.context[cursor] - words.addr()) / size_of::<u64>())
        });
        self.set_lengths(memory);
        run
    }

    /// Points the context at the tables, and at room in the lists for what this many nodes append.
    #[inline(always)]
    fn prepare(&mut self, nodes: usize, memory: &mut Memory, meter: &Meter) -> Result<(), Failed> {
        if memory.params.len() < self.needs.params {
            return Err(Failed);
        }
        let (table_slots, list_slots) = self.context.split_at_mut(2 * self.needs.tables.len());
        for (&(id, width), slot) in self
            .needs
            .tables
            .iter()
            .zip(table_slots.chunks_exact_mut(2))
        {
            let table = memory.table_mut(id);
            if table.width() != width {
                return Err(Failed);
            }
            slot[1] = table.len();
            slot[0] = table.address();
        }
        for (need, slot) in self.needs.lists.iter().zip(list_slots.chunks_exact_mut(2)) {
            let list = &mut memory.lists[need.list.0 as usize];
            // An emit writes its record before it knows whether to keep it.
            let unchecked = (nodes.checked_mul(need.words_outside_loops))
                .and_then(|words| words.checked_add(need.longest_record));
            let room = MOST_WORDS_IN_LOOPS.min(meter.available() / size_of::<u64>() as u64);
            let in_loops = need.fan_out.saturating_mul(nodes as u64).min(room) as usize;
            let words = unchecked.and_then(|words| words.checked_add(in_loops));
            list.try_reserve(words.ok_or(Failed)?)?;
            slot[0] = list.words[list.length..].as_mut_ptr().expose_provenance();
            slot[1] = slot[0] + in_loops * size_of::<u64>();
        }
        Ok(())
    }

    /// `records` must be whole ones. Since `prepare`, the memory's tables and lists must have been left alone,
    /// and these nodes must not be more than remain of those that it was told of.
    #[inline(always)]
    unsafe fn call(&mut self, params: &[i64], records: Range<*const u64>) -> Result<(), Failed> {
        let context = self.context.as_mut_ptr();
        // SAFETY: the code reads those records, and `needs.params` parameters. It checks each index against
        // its table's length, in the width that `prepare` compared. An append in a loop checks the list's
        // last address, and the room beyond that holds all the other appends. It masks each index into a local
        // array, and `Program::verify` has shown those to lie within `_local_words`.
        let status = unsafe { (self.entry)(context, params.as_ptr(), records.start, records.end) };
        if status == 0 { Ok(()) } else { Err(Failed) }
    }

    /// Gives the lists the records that the code has appended.
    #[inline(always)]
    fn set_lengths(&self, memory: &mut Memory) {
        let list_slots = self.context[2 * self.needs.tables.len()..].chunks_exact(2);
        for (need, slot) in self.needs.lists.iter().zip(list_slots) {
            let list = &mut memory.lists[need.list.0 as usize];
            list.length = (slot[0] - list.words.as_ptr().addr()) / size_of::<u64>();
        }
    }
}
