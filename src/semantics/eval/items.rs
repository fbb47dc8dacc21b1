//! Visits the items of an aggregate, and holds them to the limit.

use smallvec::SmallVec;

use super::compute::overflow;
use super::heap::Packed;
use super::runner::ReadyRunner;
use super::{Machine, Stop};
use crate::Cell;
use crate::base::error::{Fault, Span};
use crate::base::limits;
use crate::lang::model::expr::{Collection, Expr, Fold, Op, Over};
use crate::lang::model::{Aggregate, Finding};

/// A longer aggregate is not worth running for every kind of cell ahead of the search.
const ITEMS_TABULATED: u64 = 256;
/// An aggregate that may stop early is taken to need this many items at first, and then as many as it has had.
const FIRST_ITEMS: u64 = 8;

/// What an aggregate runs over.
pub enum Items {
    Listed(SmallVec<[Packed; 16]>),
    Range { first: i64 },
    Box { corner: Cell, cols: u64 },
}

/// Takes some of what `Contributions::values` describes, and says whether to go on.
type Visit<'v, 'a> = dyn FnMut(&mut Machine<'a>, &[Packed]) -> Result<bool, Stop> + 'v;

/// The numbers and tests of a template, if a runner has worked them out: see `TextPiece`.
pub type Supplied<'s> = Option<std::slice::Iter<'s, Packed>>;

/// An aggregate that is under way.
struct Progress<'e> {
    expr: &'e Expr,
    aggregate: Aggregate<'e>,
    items: Items,
    count: u64,
    runner: Option<ReadyRunner>,
}

impl<'a> Machine<'a> {
    fn begin_aggregate<'e>(&mut self, expr: &'e Expr) -> Result<Progress<'e>, Stop> {
        let aggregate = expr.as_aggregate().expect("only an aggregate has items");
        let (items, count) = self.items(aggregate.over, &expr.args)?;
        Ok(Progress {
            expr,
            aggregate,
            items,
            count,
            runner: None,
        })
    }

    /// Gives the variable its item of this index, and says whether that passes the filter.
    #[inline]
    fn enter_item(&mut self, progress: &Progress, index: u64) -> Result<bool, Stop> {
        let item = self.nth_item(&progress.items, index, progress.expr.span)?;
        self.set_local(progress.aggregate.slot, item);
        (progress.aggregate.filter).map_or(Ok(true), |filter| self.test(filter))
    }

    /// Visits the body of a `join` once for each item that passes the filter.
    pub(super) fn for_each_text(
        &mut self,
        expr: &Expr,
        mut visit: impl FnMut(&mut Self, &Expr, &mut Supplied) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let Aggregate { slot, body, .. } = expr.as_aggregate().expect("it is a `join`");
        self.for_each_contribution(expr, &mut |machine, values| {
            let mut values = values.iter();
            while let Some(&item) = values.next() {
                machine.set_local(slot, item);
                // The evaluator gives an item alone, and works its numbers out as it writes them.
                let mut supplied = (values.len() > 0).then_some(values);
                visit(machine, body, &mut supplied)?;
                values = supplied.unwrap_or_default();
            }
            Ok(true)
        })
    }

    /// Visits what the items add to an aggregate, in their order.
    pub(super) fn for_each_contribution(
        &mut self,
        expr: &Expr,
        visit: &mut Visit<'_, 'a>,
    ) -> Result<(), Stop> {
        let mut progress = self.begin_aggregate(expr)?;
        let result = self.counting_items(|machine| machine.visit_batches(&mut progress, visit));
        self.return_runner(progress.aggregate.slot, progress.runner);
        result
    }

    fn visit_batches(
        &mut self,
        progress: &mut Progress,
        visit: &mut Visit<'_, 'a>,
    ) -> Result<(), Stop> {
        let (expr, slot) = (progress.expr, progress.aggregate.slot);
        let may_stop = matches!(
            progress.aggregate.fold,
            Fold::Any | Fold::Every | Fold::First
        );
        if !may_stop {
            // One that is too long is refused at once.
            self.count_items(expr, 0, progress.count)?;
        }
        let mut buffer = Vec::new();
        let mut first = 0;
        while first < progress.count {
            let mut length = progress.count - first;
            if may_stop {
                length = length.min(first.max(FIRST_ITEMS));
            }
            if progress.runner.is_none() {
                progress.runner = self.take_runner(expr, slot, length)?;
            }
            let mut goes_on = None;
            if let Some(ReadyRunner { runner, batch_size }) = &mut progress.runner {
                length = length.min(*batch_size);
                if let Some(batch) = self.batch(&progress.items, first, length, &mut buffer)
                    && let Some(found) = runner.run(batch, self)?
                {
                    self.count_items(expr, length + found.inner_items, 0)?;
                    goes_on = Some(visit(self, found.values)?);
                }
            }
            let goes_on = match goes_on {
                Some(goes_on) => goes_on,
                None => self.evaluate_items(progress, first..first + length, visit)?,
            };
            if !goes_on {
                break;
            }
            first += length;
        }
        Ok(())
    }

    /// Says whether to go on.
    fn evaluate_items(
        &mut self,
        progress: &Progress,
        indices: std::ops::Range<u64>,
        visit: &mut Visit<'_, 'a>,
    ) -> Result<bool, Stop> {
        let Aggregate {
            fold, slot, body, ..
        } = progress.aggregate;
        let sought = progress.aggregate.sought();
        // The sets and lists that are made for one item are of no use to the next, unless they are the result.
        let mark = (!matches!(fold, Fold::List | Fold::Set) || body.ty.is_number())
            .then(|| self.heap.mark());
        for index in indices {
            self.count_items(progress.expr, 1, 0)?;
            if self.enter_item(progress, index)? {
                let contribution = match sought {
                    _ if fold == Fold::Join => Some(self.locals[slot]),
                    Some(truth) => (truth == self.test(body)?).then(|| self.locals[slot]),
                    None => Some(self.value(body)?),
                };
                if let Some(contribution) = contribution
                    && !visit(self, &[contribution])?
                {
                    return Ok(false);
                }
            }
            if mark.is_some_and(|mark| self.heap.drop_since(mark)) {
                self.forget_found_sets();
            }
        }
        Ok(true)
    }

    /// `None` if an item overflows.
    fn batch<'i>(
        &mut self,
        items: &'i Items,
        first: u64,
        length: u64,
        buffer: &'i mut Vec<Packed>,
    ) -> Option<&'i [Packed]> {
        buffer.clear();
        match items {
            Items::Listed(members) => return Some(&members[first as usize..][..length as usize]),
            Items::Range { .. } => {
                buffer.extend(self.item(items, first)?..=self.item(items, first + length - 1)?);
            }
            Items::Box { cols, .. } => {
                let (mut index, end) = (first, first + length);
                while index < end {
                    let last = index + (cols - index % cols).min(end - index) - 1;
                    let [from, to] = [self.item(items, index)?, self.item(items, last)?];
                    // The cells of a row are consecutive words, unless they wrap round or lie far out.
                    if from >= 0 && to >= from && (to - from) as u64 == last - index {
                        buffer.extend(from..=to);
                    } else {
                        for index in index..=last {
                            buffer.push(self.item(items, index)?);
                        }
                    }
                    index = last + 1;
                }
            }
        }
        Some(buffer)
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

    /// `span` is that of what runs over them.
    #[inline]
    pub fn nth_item(&mut self, items: &Items, index: u64, span: Span) -> Result<Packed, Stop> {
        self.item(items, index).ok_or_else(|| overflow(span))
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

    /// The items of a list in their order, or those of a set in sorted order.
    pub fn members(
        &mut self,
        expr: &Expr,
        collection: Collection,
    ) -> Result<SmallVec<[Packed; 16]>, Stop> {
        match expr.op {
            Op::Pieces => return self.covered_cells(),
            Op::Now(ref tiles) => return self.members_of_now(tiles, &expr.args[0]),
            Op::Search(search, Finding::Cells) => return self.cells_reached(expr, search),
            _ => {}
        }
        let owner = self.value(expr)?;
        self.meter.tick(self.heap.size(owner))?;
        Ok(self.heap.members(owner, collection))
    }

    /// Runs an aggregate. The outermost one sets the limit on items for all that are inside it.
    #[inline]
    pub(super) fn counting_items<T>(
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
    pub(super) fn count_items(
        &mut self,
        expr: &Expr,
        items: u64,
        surely_left: u64,
    ) -> Result<(), Stop> {
        self.items_visited += items;
        if self.items_visited.saturating_add(surely_left) > self.item_limit {
            self.unless_assumed(())?;
            return Err(too_many_items(expr).into());
        }
        Ok(self.meter.tick(items as usize)?)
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
