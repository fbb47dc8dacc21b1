//! Aggregates.

use smallvec::SmallVec;

use super::compute::overflow;
use super::heap::{NEVER, Packed, rank};
use super::{Machine, Stop};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::limits;
use crate::base::shortcut::Shortcuts;
use crate::lang::model::expr::{Collection, Expr, Fold, Op, Over, Uses};

/// A longer aggregate is not worth running for every kind of cell ahead of the search.
const ITEMS_TABULATED: u64 = 256;

/// What an aggregate runs over.
pub enum Items {
    Listed(SmallVec<[Packed; 16]>),
    Range { first: i64 },
    Box { corner: Cell, cols: u64 },
}

/// The last result of an aggregate that depends on the position but not on the move, with that position.
#[derive(Clone)]
pub struct Latest {
    here: Cell,
    mover: usize,
    state: SmallVec<[Packed; 8]>,
    value: Packed,
}

impl Machine<'_> {
    /// One that sees no more than the position is not worked out again for each offset or target of a move.
    pub(super) fn aggregate(
        &mut self,
        expr: &Expr,
        fold: Fold,
        slot: usize,
    ) -> Result<Packed, Stop> {
        let of_case = Uses::READS | Uses::BOARD | Uses::CELLS | Uses::MAPS | Uses::SEARCHES;
        let is_of_position = expr.uses.intersects(Uses::STATE)
            && expr
                .uses
                .is_subset(of_case | Uses::STATE | Uses::PIECES | Uses::HERE);
        if !is_of_position || self.is_assuming() || self.registers.broken.is_some() {
            return self.fold(expr, fold, slot);
        }
        let here = self.registers.here;
        let mover = self.placement.mover;
        if let Some(latest) = &self.latest[slot]
            && latest.here == here
            && latest.mover == mover
            && latest.state.iter().eq(&self.state)
            && self.shortcuts.take(Shortcuts::KEPT_AGGREGATE)
        {
            return Ok(latest.value);
        }
        let value = self.fold(expr, fold, slot)?;
        let state = SmallVec::from_slice(&self.state);
        self.latest[slot] = Some(Latest {
            here,
            mover,
            state,
            value,
        });
        Ok(value)
    }

    fn fold(&mut self, expr: &Expr, fold: Fold, slot: usize) -> Result<Packed, Stop> {
        match fold {
            Fold::Count | Fold::Sum => self.total(expr, 0, i64::checked_add),
            Fold::Product => self.total(expr, 1, i64::checked_mul),
            Fold::Any => Ok(self.first_with(expr, true)?.is_some().into()),
            Fold::Every => Ok(self.first_with(expr, false)?.is_none().into()),
            Fold::First => self.first_with(expr, true)?.ok_or_else(|| {
                Fault::at(expr.span, "`first` finds no item that passes")
                    .label("none does")
                    .help("where there may be none, ask `any` before it")
                    .into()
            }),
            Fold::Min | Fold::Max => self.extreme(expr, fold == Fold::Min),
            Fold::List => self.collect(expr),
            Fold::Bisect => self.counting_items(|machine| machine.bisect(expr, slot)),
            Fold::Join => self.text_value(expr),
        }
    }

    fn total(
        &mut self,
        expr: &Expr,
        mut total: i64,
        combine: impl Fn(i64, i64) -> Option<i64>,
    ) -> Result<Packed, Stop> {
        self.for_each_item(expr, |machine, _, body| {
            let value = machine.value(body)?;
            total = if total == NEVER || value == NEVER {
                NEVER
            } else {
                combine(total, value)
                    .filter(|&total| total != NEVER)
                    .ok_or_else(|| overflow(expr))?
            };
            Ok(true)
        })?;
        Ok(total)
    }

    /// The first item for which the body has this truth.
    fn first_with(&mut self, expr: &Expr, truth: bool) -> Result<Option<Packed>, Stop> {
        let mut found = None;
        self.for_each_item(expr, |machine, item, body| {
            if machine.test(body)? == truth {
                found = Some(item);
            }
            Ok(found.is_none())
        })?;
        Ok(found)
    }

    fn extreme(&mut self, expr: &Expr, is_least: bool) -> Result<Packed, Stop> {
        let mut best = None;
        self.for_each_item(expr, |machine, _, body| {
            let value = machine.value(body)?;
            if best.is_none_or(|best| (rank(value) < rank(best)) == is_least) {
                best = Some(value);
            }
            Ok(true)
        })?;
        best.ok_or_else(|| {
            Fault::at(expr.span, "there is no least or greatest of nothing")
                .label("runs over no items")
                .into()
        })
    }

    fn collect(&mut self, expr: &Expr) -> Result<Packed, Stop> {
        let mut values = Vec::new();
        self.for_each_item(expr, |machine, _, body| {
            values.push(machine.value(body)?);
            machine.meter.afford(2 * size_of_val(&values[..]))?;
            Ok(true)
        })?;
        self.charge_values(values.len())?;
        Ok(self.heap.list(&values))
    }

    fn bisect(&mut self, expr: &Expr, slot: usize) -> Result<Packed, Stop> {
        let mut low = i128::from(self.integer(&expr.args[0])?);
        let mut high = i128::from(self.integer(&expr.args[1])?);
        let mut least = NEVER;
        while low <= high {
            self.count_item(expr, 0)?;
            let middle = low + (high - low) / 2;
            self.set_local(slot, middle as i64);
            if self.test(&expr.args[2])? {
                least = middle as i64;
                high = middle - 1;
            } else {
                low = middle + 1;
            }
        }
        Ok(least)
    }

    /// Visits each item that passes the filter, with the body to work out for it, while `visit` says to go on.
    pub(super) fn for_each_item(
        &mut self,
        expr: &Expr,
        mut visit: impl FnMut(&mut Self, Packed, &Expr) -> Result<bool, Stop>,
    ) -> Result<(), Stop> {
        let (&Op::Aggregate(fold, over, slot), Some(last)) = (&expr.op, expr.args.last()) else {
            unreachable!("only an aggregate has items");
        };
        let (filter, body) = match last.op {
            Op::Filter => (Some(&last.args[0]), &last.args[1]),
            _ => (None, last),
        };
        let (items, count) = self.items(over, &expr.args)?;
        // One that cannot stop early is refused at once if it is too long.
        let may_stop = matches!(fold, Fold::Any | Fold::Every | Fold::First);
        self.counting_items(|machine| {
            for index in 0..count {
                machine.count_item(expr, if may_stop { 0 } else { count - index - 1 })?;
                let item = machine.item(&items, index).ok_or_else(|| overflow(expr))?;
                machine.set_local(slot, item);
                if let Some(filter) = filter
                    && !machine.test(filter)?
                {
                    continue;
                }
                if !visit(machine, item, body)? {
                    break;
                }
            }
            Ok(())
        })
    }

    /// The items, and how many they are.
    pub fn items(&mut self, over: Over, args: &[Expr]) -> Result<(Items, u64), Stop> {
        Ok(match over {
            Over::Items(collection) => {
                let members = self.members(&args[0], collection)?;
                let count = members.len() as u64;
                (Items::Listed(members), count)
            }
            Over::Range => {
                let first = self.integer(&args[0])?;
                let last = self.integer(&args[1])?;
                let count = if first <= last {
                    last.abs_diff(first).saturating_add(1)
                } else {
                    0
                };
                (Items::Range { first }, count)
            }
            Over::Box => {
                let corner = self.point(&args[0])?;
                let corner = self.wrap_value(corner)?;
                let rows = self.integer(&args[1])?.max(0) as u64;
                let cols = self.integer(&args[2])?.max(0) as u64;
                (Items::Box { corner, cols }, rows.saturating_mul(cols))
            }
        })
    }

    /// `None` if it overflows.
    #[inline]
    pub fn item(&mut self, items: &Items, index: u64) -> Option<Packed> {
        match items {
            Items::Listed(members) => Some(members[index as usize]),
            Items::Range { first } => first.checked_add_unsigned(index),
            Items::Box { corner, cols } => {
                let offset = Cell::flat((index / cols) as i64, (index % cols) as i64);
                let cell = self.wrap(corner.plus(offset)?);
                Some(self.heap.point(cell))
            }
        }
    }

    /// Runs an aggregate. The outermost one sets the limit on items for all that are inside it.
    #[inline]
    fn counting_items<T>(
        &mut self,
        run: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        if self.open_aggregates == 0 {
            let allowed = if self.is_assuming() && !self.is_caching {
                ITEMS_TABULATED
            } else {
                limits::AGGREGATE_ITEMS
            };
            self.item_limit = self.items_visited + allowed;
        }
        self.open_aggregates += 1;
        let result = run(self);
        self.open_aggregates -= 1;
        result
    }

    #[inline]
    fn count_item(&mut self, expr: &Expr, surely_left: u64) -> Result<(), Stop> {
        self.items_visited += 1;
        if self.items_visited.saturating_add(surely_left) > self.item_limit {
            self.unless_assumed(())?;
            return Err(too_many_items(expr).into());
        }
        Ok(self.meter.tick(1)?)
    }

    /// Works out a value that is then cached. As that is done once, its items do not count towards an
    /// aggregate around it, and even an assumption allows it many.
    pub(super) fn once_a_case(&mut self, expr: &Expr) -> Result<Packed, Stop> {
        if self.is_assuming() && (!self.has_input || self.has_failed_to_cache) {
            return self.value(expr);
        }
        let open_aggregates = std::mem::take(&mut self.open_aggregates);
        let was_caching = std::mem::replace(&mut self.is_caching, true);
        let items_visited = self.items_visited;
        let item_limit = self.item_limit;
        // A table that depends on the board as a whole is made for one board, and so may see its cells.
        let assumed = self.assumed.take_if(|_| expr.uses.intersects(Uses::BOARD));
        let value = self.value(expr);
        if assumed.is_some() {
            self.assumed = assumed;
        }
        self.open_aggregates = open_aggregates;
        self.is_caching = was_caching;
        self.items_visited = items_visited;
        self.item_limit = item_limit;
        self.has_failed_to_cache |= value.is_err();
        value
    }

    pub fn is_cached(&self, slot: usize) -> bool {
        self.cache[slot].is_some()
    }

    /// Takes the value of an `Op::Cached` that was worked out elsewhere.
    pub fn supply_cached(&mut self, slot: usize, value: Packed) {
        self.cache[slot] = Some(value);
    }

    /// Gives the variable of an aggregate or of a loop its value.
    #[inline]
    pub fn set_local(&mut self, slot: usize, value: Packed) {
        self.locals[slot] = value;
    }

    /// The items of a list in their order, or those of a set in sorted order.
    pub fn members(
        &mut self,
        expr: &Expr,
        collection: Collection,
    ) -> Result<SmallVec<[Packed; 16]>, Stop> {
        if expr.op == Op::Pieces {
            return self.covered_cells();
        }
        let owner = self.value(expr)?;
        self.meter.tick(self.heap.size(owner))?;
        Ok(self.heap.members(owner, collection))
    }
}

#[cold]
fn too_many_items(expr: &Expr) -> Fault {
    let limit = limits::AGGREGATE_ITEMS;
    Fault::at(
        expr.span,
        format!("this aggregate visits more than the limit of {limit} items"),
    )
    .label("too many")
    .limit()
}
