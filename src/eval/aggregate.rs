//! `count`, `any`, `every`, `sum`, `min` and `max`.

use super::heap::{NEVER, Packed, rank};
use smallvec::SmallVec;

use super::compute::overflow;
use super::{Machine, Stop};
use crate::Cell;
use crate::error::Fault;
use crate::limits;
use crate::model::expr::{Collection, Expr, Fold, Over};

/// A longer aggregate is not worth running for every kind of cell ahead of the search.
const ITEMS_TABULATED: u64 = 256;

impl Machine<'_> {
    pub(super) fn aggregate(
        &mut self,
        expr: &Expr,
        fold: Fold,
        over: Over,
        slot: usize,
    ) -> Result<Packed, Stop> {
        let args = &expr.args[..];
        match over {
            Over::Items(collection) => {
                let items = self.members(&args[0], collection)?;
                self.fold(expr, fold, slot, items.len() as u64, |_, index| {
                    Some(items[index as usize])
                })
            }
            Over::Range => {
                let first = self.integer(&args[0])?;
                let last = self.integer(&args[1])?;
                let count = if first <= last {
                    last.abs_diff(first).saturating_add(1)
                } else {
                    0
                };
                self.fold(expr, fold, slot, count, |_, index| {
                    first.checked_add_unsigned(index)
                })
            }
            Over::Box => {
                let corner = self.point(&args[0])?;
                let corner = self.wrap_value(corner)?;
                let rows = self.integer(&args[1])?.max(0) as u64;
                let cols = self.integer(&args[2])?.max(0) as u64;
                self.fold(
                    expr,
                    fold,
                    slot,
                    rows.saturating_mul(cols),
                    |machine, index| {
                        let offset = Cell::flat((index / cols) as i64, (index % cols) as i64);
                        let cell = machine.wrap(corner.plus(offset)?);
                        Some(machine.heap.point(cell))
                    },
                )
            }
        }
    }

    /// Works out a value that is then cached. That is done once, so even an assumption allows it a long aggregate.
    pub(super) fn once_a_case(&mut self, expr: &Expr) -> Result<Packed, Stop> {
        if !self.is_assuming() || !self.has_input || self.has_failed_to_cache {
            return self.value(expr);
        }
        let open_aggregates = std::mem::take(&mut self.open_aggregates);
        let was_caching = std::mem::replace(&mut self.is_caching, true);
        let items_visited = self.items_visited;
        let item_limit = self.item_limit;
        let value = self.value(expr);
        self.open_aggregates = open_aggregates;
        self.is_caching = was_caching;
        self.items_visited = items_visited;
        self.item_limit = item_limit;
        self.has_failed_to_cache = value.is_err();
        value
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
        let owner = self.value(expr)?;
        self.meter.tick(self.heap.size(owner))?;
        Ok(self.heap.members(owner, collection))
    }

    fn fold(
        &mut self,
        expr: &Expr,
        fold: Fold,
        slot: usize,
        count: u64,
        item: impl Fn(&mut Self, u64) -> Option<Packed>,
    ) -> Result<Packed, Stop> {
        if self.open_aggregates == 0 {
            let allowed = if self.is_assuming() && !self.is_caching {
                ITEMS_TABULATED
            } else {
                limits::AGGREGATE_ITEMS
            };
            self.item_limit = self.items_visited + allowed;
        }
        self.open_aggregates += 1;
        let result = self.fold_items(expr, fold, slot, count, item);
        self.open_aggregates -= 1;
        result?.ok_or_else(|| {
            Fault::at(expr.span, "there is no least or greatest of nothing")
                .label("runs over no items")
                .into()
        })
    }

    fn fold_items(
        &mut self,
        expr: &Expr,
        fold: Fold,
        slot: usize,
        count: u64,
        item: impl Fn(&mut Self, u64) -> Option<Packed>,
    ) -> Result<Option<Packed>, Stop> {
        let body = &expr.args[expr.args.len() - 1];
        let mut total = match fold {
            Fold::Min | Fold::Max => None,
            _ => Some(Packed::from(fold == Fold::Every)),
        };
        for index in 0..count {
            self.items_visited += 1;
            // Only `any` and `every` can stop early, so the others are refused at once.
            let surely_left = if matches!(fold, Fold::Any | Fold::Every) {
                0
            } else {
                count - index - 1
            };
            if self.items_visited.saturating_add(surely_left) > self.item_limit {
                self.unless_assumed(())?;
                let message = format!(
                    "this aggregate visits more than the limit of {} items",
                    limits::AGGREGATE_ITEMS
                );
                return Err(Fault::at(expr.span, message)
                    .label("too many")
                    .limit()
                    .into());
            }
            self.meter.tick(1)?;
            let item = item(self, index).ok_or_else(|| overflow(expr))?;
            self.set_local(slot, item);
            let value = self.value(body)?;
            total = Some(match (fold, total) {
                (Fold::Any | Fold::Every, Some(usual)) if value != usual => return Ok(Some(value)),
                (Fold::Sum, Some(sum)) if sum == NEVER || value == NEVER => NEVER,
                (Fold::Count | Fold::Sum, Some(sum)) => sum
                    .checked_add(value)
                    .filter(|&sum| sum != NEVER)
                    .ok_or_else(|| overflow(expr))?,
                (Fold::Min, Some(least)) if rank(least) < rank(value) => least,
                (Fold::Max, Some(greatest)) if rank(greatest) > rank(value) => greatest,
                _ => value,
            });
        }
        Ok(total)
    }
}
