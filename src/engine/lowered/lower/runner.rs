//! Works out the body of a long aggregate by a kernel, which takes one item for each record.
//!
//! Whatever the body uses from outside the aggregate is a constant of the kernel, so one kernel serves every
//! time that the aggregate is met.

use super::expr::{Index, Item, Number, Point};
use super::geometry::{Geometry, Reach};
use super::lowerer::{ByClauses, Lowerer, Outermost, Setting};
use super::outline::{History, Questions};
use super::tables::{Resources, StateLayout};
use super::{
    FRESH, GOALS, GREATEST_NUMBER, KernelKey, Lowering, Packing, SearchOptions, Unbound, Universes,
    compiling, decline,
};
use crate::base::error::Fault;
use crate::engine::lowered::kernel::{Binary, Emit, Kernel, ListId, Memory, Range, Value};
use crate::engine::lowered::lower::Setback;
use crate::lang::model::expr::{Expr, Fold, Op, Over};
use crate::lang::model::{Finding, TextPiece, Type};
use crate::semantics::eval::heap::{LEVEL_BIAS, Packed, SIDE_BIAS, SIDE_BITS};
use crate::semantics::eval::{AggregateRunner, Contributions, Machine};

/// Lowering takes about as long as evaluating this many operators. The tests' aggregates are all short.
const WORK_TO_LOWER: u64 = if cfg!(test) { 0 } else { 40_000 };
/// Copying this many cells into tables takes about as long as evaluating one operator.
const CELLS_PER_OPERATOR: u64 = if cfg!(test) { u64::MAX } else { 8 };
/// With fewer items, an aggregate in the body is better run by a kernel of its own, which is compiled sooner.
const FEWEST_ITEMS_ROUND_LOOP: u64 = if cfg!(test) { 1 } else { 32 };
const MOST_KEPT: usize = 16;

struct Entry {
    kernel_key: KernelKey,
    geometry: Geometry,
    facts: Questions,
    lowered: Option<(Kernel, Resources)>,
}

#[derive(Default)]
pub struct LoweredAggregate {
    /// The one in use comes last.
    entries: Vec<Entry>,
    history: History,
    memory: Memory,
    options: SearchOptions,
    /// The work that the evaluator has been left with since this last paid for lowering, or for a board's tables.
    credit: u64,
}

pub fn new_aggregate_runner() -> Box<dyn AggregateRunner> {
    Box::<LoweredAggregate>::default()
}

impl LoweredAggregate {
    fn pays(&mut self, price: u64) -> bool {
        let pays = self.credit >= price;
        if pays && price > 0 {
            self.credit = 0;
        }
        pays
    }

    /// Makes the last entry one for the machine's values, if that pays.
    fn select(&mut self, expr: &Expr, machine: &mut Machine) -> Option<&mut Entry> {
        let kernel_key = KernelKey::of_board(machine, self.options);
        let known = self.entries.iter_mut().rposition(|entry| {
            entry.kernel_key == kernel_key
                && entry.geometry == Geometry::new(machine.frame(), entry.geometry.padding)
                && entry.facts.hold_for(false, machine)
        });
        let is_bound = |entry: &Entry| {
            (entry.lowered.iter()).all(|(_, resources)| resources.is_bound_to(machine))
        };
        let is_last = known.is_some_and(|place| place + 1 == self.entries.len());
        if !(is_last && self.entries.last().is_some_and(is_bound)) {
            let of_tables = machine.frame().size.cells() as u64 / CELLS_PER_OPERATOR;
            let looks_at_board = expr.nodes().any(|node| node.ty.is_point());
            let price = u64::from(looks_at_board) * of_tables + known.map_or(WORK_TO_LOWER, |_| 0);
            if !self.pays(price) {
                return None;
            }
        }
        if !is_last {
            if let Some((_, resources)) = self
                .entries
                .last_mut()
                .and_then(|entry| entry.lowered.as_mut())
            {
                resources.unbind();
            }
            let entry = match known {
                Some(place) => self.entries.remove(place),
                None => lower(expr, kernel_key, &mut self.history, machine),
            };
            self.entries
                .drain(..self.entries.len().saturating_sub(MOST_KEPT));
            self.entries.push(entry);
        }
        self.entries.last_mut()
    }

    /// Gives the evaluator whatever is not a lack of time.
    fn give_up<T>(&mut self, unbound: Unbound, machine: &Machine) -> Result<Option<T>, Fault> {
        if let Unbound::Setback(Setback::NarrowTables) = unbound {
            self.options.lessons.outgrown_by_table = Some(self.options.table_width());
        }
        machine.meter().check_time().map(|()| None)
    }
}

impl AggregateRunner for LoweredAggregate {
    fn prepare(
        &mut self,
        expr: &Expr,
        items: u64,
        work: u64,
        machine: &mut Machine,
    ) -> Result<Option<usize>, Fault> {
        let loops = |node: &Expr| matches!(node.op, Op::Aggregate(..));
        let body_loops = || expr.args.last().is_some_and(|body| body.nodes().any(loops));
        // Before the input has given a board, there is nothing to pad.
        let lacks_board =
            || machine.frame().size.cells() == 0 && expr.nodes().any(|node| node.ty.is_point());
        if items < FEWEST_ITEMS_ROUND_LOOP && body_loops() || lacks_board() {
            return Ok(None);
        }
        self.credit = self.credit.saturating_add(work);
        let mut memory = std::mem::take(&mut self.memory);
        let bound = self.select(expr, machine).and_then(|entry| {
            let (kernel, resources) = entry.lowered.as_mut()?;
            let states = StateLayout {
                packing: &Packing::for_survey(&[], &entry.geometry),
                universes: &Universes::default(),
            };
            machine
                .meter()
                .afford(resources.table_bytes(machine))
                .ok()?;
            Some(
                resources
                    .bind(machine, states, &mut memory, false)
                    .map(|_| kernel.batch_size()),
            )
        });
        self.memory = memory;
        match bound {
            Some(Err(Unbound::Setback(Setback::NarrowTables))) => {
                self.give_up::<()>(Unbound::Setback(Setback::NarrowTables), machine)?;
                self.prepare(expr, items, work, machine)
            }
            Some(Err(unbound)) => self.give_up(unbound, machine),
            Some(Ok(batch_size)) => Ok(Some(batch_size)),
            None => Ok(None),
        }
    }

    fn run(
        &mut self,
        items: &[Packed],
        machine: &mut Machine,
    ) -> Result<Option<Contributions<'_>>, Fault> {
        let entry = self
            .entries
            .last_mut()
            .and_then(|entry| entry.lowered.as_mut());
        let (kernel, resources) = entry.expect("it has been prepared");
        self.memory.clear(FRESH);
        self.memory.clear(GOALS);
        if let Err(unbound) = resources.run(
            kernel,
            bytemuck::cast_slice(items),
            &mut self.memory,
            machine,
        ) {
            return self.give_up(unbound, machine);
        }
        Ok(Some(Contributions {
            values: bytemuck::cast_slice(self.memory.list(FRESH)),
            inner_items: self.memory.list(GOALS).iter().sum(),
        }))
    }
}

fn lower(
    expr: &Expr,
    kernel_key: KernelKey,
    history: &mut History,
    machine: &mut Machine,
) -> Entry {
    let mut geometry = Geometry::new(machine.frame(), Reach::LEAST_PADDING);
    let mut facts = Questions::default();
    std::mem::swap(&mut facts.history, history);
    let mut lowered = None;
    while geometry.is_addressable() {
        let setting = Setting {
            kernel_key: &kernel_key,
            geometry,
            packing: &Packing::for_survey(&[], &geometry),
            compiling: compiling(machine),
            by_clauses: &ByClauses::default(),
        };
        let mut resources = Resources::new(geometry);
        let kernel = Lowerer::new(machine, &[], &setting, &mut facts, &mut resources).body_of(expr);
        if geometry.padding.covers(resources.wanted_padding) {
            lowered = kernel.ok().map(|kernel| {
                resources.keep_only_what_is_loaded([&kernel].into_iter());
                (kernel, resources)
            });
            break;
        }
        geometry = Geometry::new(
            machine.frame(),
            geometry.padding.max(resources.wanted_padding),
        );
    }
    std::mem::swap(&mut facts.history, history);
    Entry {
        kernel_key,
        geometry,
        facts,
        lowered,
    }
}

fn has_numbers(text: &Expr) -> bool {
    match text.as_text_piece() {
        TextPiece::Parts(parts) => parts.iter().any(has_numbers),
        TextPiece::Padded(text) => has_numbers(text),
        TextPiece::Choice(..) | TextPiece::Number(_) => true,
        TextPiece::Other => false,
    }
}

impl Lowerer<'_, '_> {
    /// Lists the contributions as `FRESH`, and the inner items of each item as `GOALS`.
    fn body_of(mut self, expr: &Expr) -> Lowering<Kernel> {
        let aggregate = expr.as_aggregate().expect("only an aggregate has a runner");
        if matches!(aggregate.fold, Fold::List | Fold::Set) && !aggregate.body.ty.is_number() {
            return decline(expr, "this makes a list of other things than numbers");
        }
        if aggregate.fold == Fold::Join && !has_numbers(aggregate.body) {
            return decline(expr, "its text has no number");
        }
        let inner_items = self
            .code
            .variable(Value::ZERO, Range::new(0, GREATEST_NUMBER));
        self.outermost = Some(Outermost {
            slot: aggregate.slot,
            inner_items,
        });
        self.registers.are_outside = true;
        let packed = self.code.input(0, Range::ANY);
        self.locals[aggregate.slot] = Some(self.unpack_item(packed, aggregate.over, expr)?);
        self.scoped(|this| {
            if let Some(filter) = aggregate.filter {
                let passes = this.truth(filter)?;
                this.branch(passes);
            }
            if aggregate.fold == Fold::Join {
                this.list_value(Value::TRUE, FRESH, packed);
                return this.list_numbers_of(aggregate.body);
            }
            let (when, value) = match aggregate.sought() {
                Some(truth) => {
                    let holds = this.truth(aggregate.body)?;
                    (this.code.with(Binary::Equal, holds, truth.into()), packed)
                }
                None => {
                    let number = this.number(aggregate.body)?;
                    (Value::TRUE, this.packed(number))
                }
            };
            this.list_value(when, FRESH, value);
            Ok(())
        })?;
        if expr
            .args
            .last()
            .into_iter()
            .flat_map(Expr::nodes)
            .any(|node| node.as_aggregate().is_some())
        {
            let count = self.code.read(inner_items);
            self.list_value(Value::TRUE, GOALS, count);
        }
        Ok(self.finish(1))
    }

    fn list_numbers_of(&mut self, text: &Expr) -> Lowering<()> {
        let list = |this: &mut Self, value| {
            let when = this.undecided(this.path);
            this.list_value(when, FRESH, value);
        };
        match text.as_text_piece() {
            TextPiece::Parts(parts) => parts.iter().try_for_each(|part| self.list_numbers_of(part)),
            TextPiece::Choice(test, texts) => {
                let holds = self.truth(test)?;
                list(self, holds);
                let truths = [self.code.not(holds), holds];
                (truths.into_iter().zip(texts)).try_for_each(|(truth, text)| {
                    self.under(truth, |this| this.list_numbers_of(text))
                })
            }
            TextPiece::Padded(text) => self.list_numbers_of(text),
            TextPiece::Number(number) => {
                let number = self.number(number)?;
                let packed = self.packed(number);
                list(self, packed);
                Ok(())
            }
            TextPiece::Other => Ok(()),
        }
    }

    fn list_value(&mut self, when: Value, list: ListId, value: Value) {
        let record = vec![value];
        self.code.emit(Emit {
            when,
            label: None,
            list,
            record,
        });
    }

    /// The batch fails on an item that is not of the usual kind.
    fn unpack_item(&mut self, packed: Value, over: Over, expr: &Expr) -> Lowering<Item> {
        let (owner, last) = (&expr.args[0], &expr.args[1]);
        let ty = match over {
            Over::Items(_) => owner.ty.items().map_or(Type::Text, |(_, item)| item),
            Over::Range => Type::Integer,
            Over::Box => Type::Cell,
        };
        if ty.items().is_some() {
            return decline(expr, "its items are lists");
        } else if !ty.is_point() {
            let range = match over {
                Over::Range => {
                    let ends = [self.integer(owner)?, self.integer(last)?];
                    self.code.range(ends[0]).union(self.code.range(ends[1]))
                }
                _ => Range::ANY,
            };
            let range = range.within(Range::new(-GREATEST_NUMBER, GREATEST_NUMBER));
            let fits = self.code.is_within(packed, range);
            self.give_up_unless(fits);
            return Ok(Item::Number(Number::finite(self.code.clamp(packed, range))));
        }
        let is_near = self.code.at_most(Value::ZERO, packed);
        self.give_up_unless(is_near);
        let parts = [
            (2 * SIDE_BITS, LEVEL_BIAS),
            (SIDE_BITS, SIDE_BIAS),
            (0, SIDE_BIAS),
        ];
        let mut point = Point::at(parts.map(|(shift, bias)| {
            let shifted = self.code.with(Binary::ShiftRight, packed, shift.into());
            let raised = self.code.with(Binary::And, shifted, 2 * bias - 1);
            self.code.with(Binary::Subtract, raised, bias)
        }));
        let is_on_board = |set: &Expr| matches!(set.op, Op::All(_) | Op::Search(_, Finding::Cells));
        if is_on_board(owner) || matches!(owner.op, Op::Cached(_)) && is_on_board(&owner.args[0]) {
            let geometry = self.geometry();
            for (coordinate, most) in point.coordinates.iter_mut().zip(geometry.most) {
                *coordinate = match most {
                    1 => Value::ZERO,
                    _ => self.code.promise(*coordinate, Range::new(0, most - 1)),
                };
            }
            let value = self.index_on_frame(point);
            point.index = Some(Index {
                value,
                reach: Reach::NONE,
            });
        }
        Ok(Item::Point(point))
    }
}
