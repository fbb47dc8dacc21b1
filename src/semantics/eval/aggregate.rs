//! The result of each kind of aggregate.

use super::compute::overflow;
use super::heap::{NEVER, Packed, rank};
use super::{Machine, Stop};
use crate::base::error::Fault;
use crate::lang::model::Type;
use crate::lang::model::expr::{Expr, Fold, Uses};

impl Machine<'_> {
    pub(super) fn fold(&mut self, expr: &Expr) -> Result<Packed, Stop> {
        let aggregate = expr.as_aggregate().expect("only an aggregate has a fold");
        match aggregate.fold {
            Fold::Count => self.count(expr),
            Fold::Sum => self.total(expr, 0, i64::checked_add),
            Fold::Product => self.total(expr, 1, i64::checked_mul),
            Fold::Any => Ok(self.first_sought(expr)?.is_some().into()),
            Fold::Every => Ok(self.first_sought(expr)?.is_none().into()),
            Fold::First => self.first_sought(expr)?.ok_or_else(|| {
                Fault::at(expr.span, "`first` finds no item that passes")
                    .label("none does")
                    .help("where there may be none, ask `any` before it")
                    .into()
            }),
            Fold::Min => self.extreme(expr, i64::min),
            Fold::Max => self.extreme(expr, i64::max),
            Fold::List | Fold::Set => self.collect(expr),
            Fold::Bisect => self.counting_items(|machine| machine.bisect(expr, aggregate.slot)),
            Fold::Join => self.text_value(expr),
        }
    }

    fn count(&mut self, expr: &Expr) -> Result<Packed, Stop> {
        let mut count = 0;
        self.for_each_contribution(expr, &mut |_, items| {
            count += items.len() as Packed;
            Ok(true)
        })?;
        Ok(count)
    }

    fn total(
        &mut self,
        expr: &Expr,
        mut total: i64,
        combine: impl Fn(i64, i64) -> Option<i64>,
    ) -> Result<Packed, Stop> {
        self.for_each_contribution(expr, &mut |_, values| {
            let next = |total, &value| match (total, value) {
                (NEVER, _) | (_, NEVER) => Some(NEVER),
                _ => combine(total, value).filter(|&total| total != NEVER),
            };
            let sum = values.iter().try_fold(total, next);
            total = sum.ok_or_else(|| overflow(expr.span))?;
            Ok(true)
        })?;
        Ok(total)
    }

    fn first_sought(&mut self, expr: &Expr) -> Result<Option<Packed>, Stop> {
        let mut found = None;
        self.for_each_contribution(expr, &mut |_, items| {
            found = items.first().copied();
            Ok(found.is_none())
        })?;
        Ok(found)
    }

    fn extreme(&mut self, expr: &Expr, better: impl Fn(i64, i64) -> i64) -> Result<Packed, Stop> {
        let mut best = None;
        self.for_each_contribution(expr, &mut |_, values| {
            let ranks = values.iter().map(|&value| rank(value));
            best = ranks.chain(best).reduce(&better);
            Ok(true)
        })?;
        best.map(|rank| rank.wrapping_add(1)).ok_or_else(|| {
            Fault::at(expr.span, "there is no least or greatest of nothing")
                .label("runs over no items")
                .into()
        })
    }

    fn collect(&mut self, expr: &Expr) -> Result<Packed, Stop> {
        let mut all = Vec::new();
        self.for_each_contribution(expr, &mut |machine, values| {
            all.extend_from_slice(values);
            machine.meter.afford(2 * size_of_val(&all[..]))?;
            Ok(true)
        })?;
        self.charge_values(all.len())?;
        Ok(match expr.ty {
            Type::Set(element) => self.heap.set(all, element),
            _ => self.heap.list(&all),
        })
    }

    fn bisect(&mut self, expr: &Expr, slot: usize) -> Result<Packed, Stop> {
        let mut low = i128::from(self.integer(&expr.args[0])?);
        let mut high = i128::from(self.integer(&expr.args[1])?);
        let mut least = NEVER;
        while low <= high {
            self.count_items(expr, 1, 0)?;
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

    pub fn local(&self, slot: usize) -> Packed {
        self.locals[slot]
    }

    /// Gives the variable of an aggregate or of a loop its value.
    #[inline]
    pub fn set_local(&mut self, slot: usize, value: Packed) {
        self.locals[slot] = value;
    }
}
