//! Works out the long aggregates of the output by kernels, ahead of the evaluator.
//!
//! A kernel gives the body's value for each item. If anything is amiss, the aggregate is left to the
//! evaluator, which gives its value or the message.

use std::cmp::{max_by_key, min_by_key};

use super::constant::Questions;
use super::expr::{Item, Number};
use super::geometry::{Geometry, Reach};
use super::lowerer::{Lowerer, Setting};
use super::packing::Keyed;
use super::tables::{Resources, StateLayout};
use super::{
    FRESH, GREATEST_NUMBER, KernelKey, Lowering, Packing, SearchOptions, Unbound, Universes,
    compiling,
};
use crate::base::limits;
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{Emit, Kernel, Memory, Range, Value};
use crate::lang::model::Type;
use crate::lang::model::expr::{Expr, Fold, Op, Over, Uses};
use crate::semantics::eval::heap::{NEVER, Packed, rank};
use crate::semantics::eval::{Items, Machine};
use crate::semantics::moves::Moves;

/// Lowering takes about as long as evaluating this many operators, and one more for each cell of the board.
const WORK_TO_LOWER: u64 = 20_000;
/// A guess at how many items an aggregate inside another has.
const INNER_ITEMS: u64 = 16;

/// Gives the evaluator the values of the long aggregates that the template is sure to need. The
/// evaluator must have begun the answer.
pub fn work_out_aggregates<'a>(template: &'a [Expr], moves: &mut Moves<'a>) {
    for expr in template {
        match expr.op {
            Op::Cached(slot) if !moves.machine().is_cached(slot) => {
                if let Some(value) = long_aggregate(&expr.args[0], moves) {
                    moves.machine_mut().supply_cached(slot, value);
                }
            }
            Op::If => {
                work_out_aggregates(&expr.args[..1], moves);
                if let Ok(holds) = moves.machine_mut().test(&expr.args[0]) {
                    work_out_aggregates(
                        if holds {
                            &expr.args[1..2]
                        } else {
                            &expr.args[2..]
                        },
                        moves,
                    );
                }
            }
            Op::And | Op::Or => work_out_aggregates(&expr.args[..1], moves),
            // Their arguments may never be worked out.
            Op::Cached(_) | Op::Aggregate(_, _, _) | Op::AtEnd => {}
            _ => work_out_aggregates(&expr.args, moves),
        }
    }
}

/// An aggregate, taken apart.
struct Aggregate<'a> {
    fold: Fold,
    slot: usize,
    filter: Option<&'a Expr>,
    body: &'a Expr,
    items: Items,
    count: u64,
    /// `None` if the items are cells.
    numbers: Option<Range>,
}

fn long_aggregate<'a>(expr: &'a Expr, moves: &mut Moves<'a>) -> Option<Packed> {
    let aggregate = Aggregate::of(expr, moves)?;
    // Filling in a table may stand the evaluator on other cells.
    let here = moves.machine().here();
    let mut total = aggregate.run(SearchOptions::default(), moves);
    if let Err(Unbound::MapIsTooLong) = total {
        let options = SearchOptions {
            has_long_maps: true,
            ..SearchOptions::default()
        };
        total = aggregate.run(options, moves);
    }
    moves.machine_mut().stand(here);
    total
        .ok()
        .inspect(|_| moves.shortcuts().note(Shortcuts::LOWERED_AGGREGATE))
}

/// About how many operators are evaluated for an expression.
fn work(expr: &Expr) -> u64 {
    let of_args = expr.args.iter().map(work).fold(1, u64::saturating_add);
    match expr.op {
        Op::Cached(_) => 1,
        Op::Aggregate(_, _, _) => of_args.saturating_mul(INNER_ITEMS),
        _ => of_args,
    }
}

impl<'a> Aggregate<'a> {
    /// `None` unless it sees no more than the case and the answer, and is long enough to repay lowering.
    fn of(expr: &'a Expr, moves: &mut Moves<'a>) -> Option<Self> {
        let (&Op::Aggregate(fold, over, slot), Some(last)) = (&expr.op, expr.args.last()) else {
            return None;
        };
        let gives_number = match fold {
            Fold::Count | Fold::Sum | Fold::Min | Fold::Max | Fold::Any | Fold::Every => true,
            Fold::Product | Fold::List | Fold::First | Fold::Bisect | Fold::Join => false,
        };
        let of_case = Uses::READS | Uses::BOARD | Uses::CELLS | Uses::MAPS | Uses::SEARCHES;
        if !gives_number
            || !expr.uses.is_subset(of_case | Uses::OUTPUT | Uses::ROUTE)
            || moves.model().wreckage.is_some()
            || !moves.shortcuts().allows(Shortcuts::LOWERED_AGGREGATE)
        {
            return None;
        }
        let (items, count) = moves.machine_mut().items(over, &expr.args).ok()?;
        // The tests' boards are too small for any to be long.
        let is_long = cfg!(test)
            || count.saturating_mul(work(last))
                >= WORK_TO_LOWER + moves.frame().size.cells() as u64;
        if !is_long || !(1..=limits::AGGREGATE_ITEMS).contains(&count) {
            return None;
        }
        let item = match over {
            Over::Items(_) => expr.args[0].ty.items()?.1,
            Over::Range => Type::Integer,
            Over::Box => Type::Cell,
        };
        let numbers = match item {
            Type::Cell => None,
            Type::Integer | Type::Character => Some(range_of(&items, count, moves.machine_mut())?),
            _ => return None,
        };
        let (filter, body) = match last.op {
            Op::Filter => (Some(&last.args[0]), &last.args[1]),
            _ => (None, last),
        };
        Some(Self {
            fold,
            slot,
            filter,
            body,
            items,
            count,
            numbers,
        })
    }

    fn run(&self, options: SearchOptions, moves: &mut Moves<'a>) -> Result<Packed, Unbound> {
        let kernel_key = KernelKey::with_forms(moves, options, Ok(Vec::new()));
        let mut geometry = Geometry::new(moves.frame(), Reach::LEAST_PADDING);
        loop {
            if !geometry.is_addressable() {
                return Err(Unbound::Unfit);
            }
            let packing = &Packing::new(&[], &geometry, Keyed::Nothing, None);
            let setting = Setting {
                kernel_key: &kernel_key,
                geometry,
                packing,
                compiling: compiling(moves),
            };
            let mut resources = Resources::new(geometry);
            let kernel = self.lower(Lowerer::new(
                moves,
                &setting,
                &mut Questions::default(),
                &mut resources,
            ));
            if !geometry.padding.covers(resources.wanted_padding) {
                geometry = Geometry::new(
                    moves.frame(),
                    geometry.padding.max(resources.wanted_padding),
                );
                continue;
            }
            let mut kernel = kernel.map_err(|_| Unbound::Unfit)?;
            resources.keep_only_what_is_loaded([&kernel].into_iter());
            moves.meter().afford(resources.table_bytes(moves))?;
            let mut memory = Memory::default();
            let universes = &Universes::default();
            resources.bind(
                moves,
                StateLayout { packing, universes },
                &mut memory,
                false,
            )?;
            return self.total(&mut kernel, &geometry, &mut memory, moves.machine_mut());
        }
    }

    /// The kernel takes a number or a cell's index. If that passes the filter, it gives the body's value.
    fn lower(&self, mut lowerer: Lowerer<'_, 'a>) -> Lowering<Kernel> {
        lowerer.items_allowed /= self.count as i64;
        let item = match self.numbers {
            Some(range) => lowerer.code.input(0, range).into(),
            None => {
                lowerer.unpack_source(Reach::NONE);
                Item::Point(lowerer.source.cell)
            }
        };
        lowerer.locals[self.slot] = Some(item);
        lowerer.scoped(|this| {
            if let Some(filter) = self.filter {
                let passes = this.truth(filter)?;
                this.branch(passes);
            }
            let Number { value, is_never } = match self.fold {
                Fold::Count | Fold::Any | Fold::Every => Number::finite(this.truth(self.body)?),
                _ => this.number(self.body)?,
            };
            let never = this.code.constant(NEVER);
            let record = vec![this.code.select(is_never, never, value)];
            this.code.emit(Emit {
                when: Value::TRUE,
                label: None,
                list: FRESH,
                record,
            });
            Ok(())
        })?;
        Ok(lowerer.finish(1))
    }

    fn total(
        &self,
        kernel: &mut Kernel,
        geometry: &Geometry,
        memory: &mut Memory,
        machine: &mut Machine,
    ) -> Result<Packed, Unbound> {
        let mut total = match self.fold {
            Fold::Min | Fold::Max => None,
            fold => Some(Packed::from(fold == Fold::Every)),
        };
        let mut indices = 0..self.count;
        let mut batch = Vec::new();
        while !indices.is_empty() {
            batch.clear();
            for index in indices.by_ref().take(kernel.batch_size()) {
                batch.push(
                    self.record(index, geometry, machine)
                        .ok_or(Unbound::Unfit)?,
                );
            }
            memory.clear(FRESH);
            kernel.run(&batch, memory, machine.meter())?;
            machine
                .meter_mut()
                .tick(batch.len().saturating_mul(kernel.program().work as usize))?;
            for &value in memory.list(FRESH) {
                let value = value as Packed;
                total = Some(match (self.fold, total) {
                    (_, None) => value,
                    (Fold::Any | Fold::Every, Some(total)) if value != total => return Ok(value),
                    (Fold::Any | Fold::Every, Some(total)) => total,
                    (Fold::Min, Some(total)) => min_by_key(total, value, |&number| rank(number)),
                    (Fold::Max, Some(total)) => max_by_key(total, value, |&number| rank(number)),
                    (_, Some(total)) if total == NEVER || value == NEVER => NEVER,
                    (_, Some(total)) => total
                        .checked_add(value)
                        .filter(|&sum| sum != NEVER)
                        .ok_or(Unbound::Unfit)?,
                });
            }
        }
        total.ok_or(Unbound::Unfit)
    }

    /// `None` for a cell that is off the frame.
    fn record(&self, index: u64, geometry: &Geometry, machine: &mut Machine) -> Option<u64> {
        let item = machine.item(&self.items, index)?;
        if self.numbers.is_some() {
            return Some(item as u64);
        }
        let cell = machine.heap().cell(item);
        machine
            .frame()
            .contains(cell)
            .then(|| geometry.index(cell) as u64)
    }
}

/// `None` if a number is `never`, or near the limit.
fn range_of(items: &Items, count: u64, machine: &mut Machine) -> Option<Range> {
    let mut range = Range::only(machine.item(items, 0)?);
    for index in 1..count {
        range = range.union(Range::only(machine.item(items, index)?));
    }
    (range.magnitude() <= GREATEST_NUMBER as u64).then_some(range)
}
