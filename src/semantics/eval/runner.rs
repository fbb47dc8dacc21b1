//! Hands the items of long aggregates to an engine, which works out their bodies a batch at a time.

use super::Machine;
use super::heap::Packed;
use crate::Cell;
use crate::base::error::Fault;
use crate::base::shortcut::Shortcuts;
use crate::lang::model::expr::{Expr, Uses};

/// Readying a runner takes about as long as evaluating this many operators. The tests' aggregates are all short.
const WORK_TO_PREPARE: u64 = if cfg!(test) { 1 } else { 100 };

/// What a batch of items adds to an aggregate.
pub struct Contributions<'r> {
    /// The body's value for each item that passes the filter or, if the body is a test, each item that is sought.
    /// For a `join`, each such item and then the numbers and tests of its text.
    pub values: &'r [Packed],
    /// How many items the aggregates in the body visited.
    pub inner_items: u64,
}

/// Serves one aggregate. It fails only if time or memory runs out, and leaves any other fault to the evaluator.
pub trait AggregateRunner: Send + Sync {
    /// Readies it for the values that the machine has now, and gives the most items in a batch.
    /// `work` is what evaluating so many items would take. `None` declines.
    fn prepare(
        &mut self,
        expr: &Expr,
        items: u64,
        work: u64,
        machine: &mut Machine,
    ) -> Result<Option<usize>, Fault>;

    /// `None` leaves the batch to the evaluator.
    fn run(
        &mut self,
        items: &[Packed],
        machine: &mut Machine,
    ) -> Result<Option<Contributions<'_>>, Fault>;
}

pub type NewRunner = fn() -> Box<dyn AggregateRunner>;

#[derive(Default)]
pub struct Runners {
    new: Option<NewRunner>,
    /// By the slot of the aggregate's variable.
    all: Vec<Slot>,
}

#[derive(Default)]
struct Slot {
    /// The `Expr::work` of one item, once it is known.
    work: Option<u64>,
    /// It is away while it runs.
    runner: Option<Box<dyn AggregateRunner>>,
}

/// A runner that has been prepared.
pub struct ReadyRunner {
    pub runner: Box<dyn AggregateRunner>,
    pub batch_size: u64,
}

impl Machine<'_> {
    /// Without this, every aggregate is evaluated.
    pub fn run_aggregates_with(&mut self, new: NewRunner) {
        if self.shortcuts.allows(Shortcuts::LOWERED_AGGREGATE) {
            self.runners.new = Some(new);
            (self.runners.all).resize_with(self.model.local_slots, Slot::default);
        }
    }

    /// A runner for so many items, if that pays. Give it back with `return_runner`.
    #[inline]
    pub(super) fn take_runner(
        &mut self,
        expr: &Expr,
        slot: usize,
        items: u64,
    ) -> Result<Option<ReadyRunner>, Fault> {
        let Some(new) = self.runners.new else {
            return Ok(None);
        };
        let of_item = self.runners.all[slot]
            .work
            .get_or_insert_with(|| expr.args.last().map_or(1, Expr::work));
        let work = items.saturating_mul(*of_item);
        if work < WORK_TO_PREPARE || !self.sees_board_as_read(expr) {
            return Ok(None);
        }
        let mut runner = self.runners.all[slot].runner.take().unwrap_or_else(new);
        let Some(batch_size) = runner.prepare(expr, items, work, self)? else {
            self.runners.all[slot].runner = Some(runner);
            return Ok(None);
        };
        self.shortcuts.note(Shortcuts::LOWERED_AGGREGATE);
        let batch_size = batch_size as u64;
        Ok(Some(ReadyRunner { runner, batch_size }))
    }

    pub(super) fn return_runner(&mut self, slot: usize, ready: Option<ReadyRunner>) {
        if let Some(ready) = ready {
            self.runners.all[slot].runner = Some(ready.runner);
        }
    }

    /// Leaves of these cells those that the body of a `count` holds for, if a runner can tell. Else it leaves all.
    pub fn retain_counted(&mut self, count: &Expr, cells: &mut Vec<Cell>) -> Result<(), Fault> {
        let slot = count.as_aggregate().expect("it is a count").slot;
        let Some(mut ready) = self.take_runner(count, slot, cells.len() as u64)? else {
            return Ok(());
        };
        let items: Vec<Packed> = cells.drain(..).map(|cell| self.heap.point(cell)).collect();
        for batch in items.chunks(ready.batch_size as usize) {
            self.meter.tick(batch.len())?;
            let kept = ready.runner.run(batch, self)?;
            let kept = kept.map_or(batch, |kept| kept.values);
            cells.extend(kept.iter().map(|&item| self.heap.cell(item)));
        }
        self.return_runner(slot, Some(ready));
        Ok(())
    }

    /// A runner knows nothing of assumptions, of changed cells, or of the step under way.
    fn sees_board_as_read(&self, expr: &Expr) -> bool {
        let is_whole = self.registers.broken.is_none() && self.changes().is_empty();
        let sees_step = self.registers.step_from.is_some() && expr.uses.intersects(Uses::TILE_COST);
        is_whole && !sees_step && !self.is_assuming()
    }
}
