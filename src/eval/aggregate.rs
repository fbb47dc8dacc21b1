//! `count`, `any`, `every`, `sum`, `min` and `max`.

use super::heap::{NEVER, Word, rank};
use super::{Machine, overflow};
use crate::Cell;
use crate::error::Fault;
use crate::limits;
use crate::model::expr::{Expr, Fold, Over};

/// A longer aggregate is not worth running for every kind of cell ahead of the search.
const ITEMS_TABULATED: u64 = 256;

impl Machine<'_> {
    pub(super) fn aggregate(
        &mut self,
        expr: &Expr,
        fold: Fold,
        over: Over,
        slot: usize,
    ) -> Result<Word, Fault> {
        let args = &expr.args[..];
        match over {
            Over::Items(collection) => {
                let owner = self.word(&args[0])?;
                let items = self.heap.members(owner, collection);
                self.fold(expr, fold, slot, items.len() as u64, |_, index| {
                    Some(items[index as usize])
                })
            }
            Over::Range => {
                let (first, last) = (self.integer(&args[0])?, self.integer(&args[1])?);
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
                let (rows, cols) = (
                    self.integer(&args[1])?.max(0) as u64,
                    self.integer(&args[2])?.max(0) as u64,
                );
                self.fold(
                    expr,
                    fold,
                    slot,
                    rows.saturating_mul(cols),
                    |machine, index| {
                        let cell = machine.wrap(
                            corner
                                .plus(Cell::flat((index / cols) as i64, (index % cols) as i64))?,
                        );
                        Some(machine.heap.point(cell))
                    },
                )
            }
        }
    }

    fn fold(
        &mut self,
        expr: &Expr,
        fold: Fold,
        slot: usize,
        count: u64,
        item: impl Fn(&mut Self, u64) -> Option<Word>,
    ) -> Result<Word, Fault> {
        if self.open_aggregates == 0 {
            self.item_limit = self.items_visited
                + if self.assumed.is_some() {
                    ITEMS_TABULATED
                } else {
                    limits::AGGREGATE_ITEMS
                };
        }
        self.open_aggregates += 1;
        let result = self.fold_items(expr, fold, slot, count, item);
        self.open_aggregates -= 1;
        result?.ok_or_else(|| {
            Fault::at(expr.span, "there is no least or greatest of nothing")
                .label("runs over no items")
        })
    }

    fn fold_items(
        &mut self,
        expr: &Expr,
        fold: Fold,
        slot: usize,
        count: u64,
        item: impl Fn(&mut Self, u64) -> Option<Word>,
    ) -> Result<Option<Word>, Fault> {
        let body = &expr.args[expr.args.len() - 1];
        let mut total = match fold {
            Fold::Min | Fold::Max => None,
            _ => Some(Word::from(fold == Fold::Every)),
        };
        for index in 0..count {
            self.items_visited += 1;
            let surely_left = if matches!(fold, Fold::Any | Fold::Every) {
                0
            } else {
                count - index - 1
            };
            if self.items_visited.saturating_add(surely_left) > self.item_limit {
                let message = format!(
                    "this aggregate visits more than the limit of {} items",
                    limits::AGGREGATE_ITEMS
                );
                return Err(Fault::at(expr.span, message).label("too many").limit());
            }
            self.clock.tick(1)?;
            self.locals[slot] = item(self, index).ok_or_else(|| overflow(expr))?;
            let value = self.word(body)?;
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
