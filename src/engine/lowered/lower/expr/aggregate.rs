//! The result of each kind of aggregate.

use super::super::geometry::Reach;
use super::super::lowerer::Lowerer;
use super::super::tables::Parameter;
use super::super::{GREATEST_NUMBER, Lowering, decline};
use super::Index;
use super::{Item, Items, Number, Point};
use crate::engine::lowered::kernel::{Binary, Range, Unary, Value, Variable};
use crate::lang::model::Aggregate;
use crate::lang::model::expr::{Expr, Fold, Op};

/// The result so far.
#[derive(Clone, Copy)]
struct Total {
    number: Number,
    /// Whether `min` or `max` has seen an item.
    has_any: Value,
}

/// Gives whether an item passes the filter, and the body's value.
type Body<'b, 'l, 'a> = &'b mut dyn FnMut(&mut Lowerer<'l, 'a>, Item) -> Lowering<(Value, Number)>;

impl<'l, 'a> Lowerer<'l, 'a> {
    pub(super) fn aggregate(&mut self, expr: &Expr) -> Lowering<Item> {
        let aggregate = expr.as_aggregate().expect("only an aggregate is passed");
        let outer = self.locals[aggregate.slot].take();
        let result = self.aggregate_of(expr, aggregate);
        self.locals[aggregate.slot] = outer;
        result
    }

    fn aggregate_of(&mut self, expr: &Expr, aggregate: Aggregate) -> Lowering<Item> {
        let Aggregate {
            fold,
            over,
            slot,
            filter,
            body,
        } = aggregate;
        let mut passes = |this: &mut Self, item| {
            this.locals[slot] = Some(item);
            this.truth(body)
        };
        match fold {
            Fold::List | Fold::Set | Fold::Join => return decline(expr, "this makes text"),
            Fold::Bisect => {
                let (first, last) = (self.modest(&expr.args[0])?, self.modest(&expr.args[1])?);
                let least =
                    self.least_passing(first, last, |this, number| passes(this, number.into()));
                return least.map(Item::Number);
            }

            _ => {}
        }
        // One that may stop early meets the faults of only those items that come first.
        let may_stop = matches!(fold, Fold::Any | Fold::Every) && expr.args[0].op != Op::Pieces;
        let is_in_order = fold == Fold::First || may_stop && !body.cannot_fail();
        let items = self.items_over(over, &expr.args, is_in_order)?;
        if fold == Fold::First {
            return self.first_of(items, expr, &mut passes);
        } else if let Some(result) = self.by_mask(&items, expr, aggregate) {
            return Ok(result.into());
        }
        let total = self.fold(fold, items, expr, &mut |this, item| {
            this.locals[slot] = Some(item);
            let is_kept = filter.map_or(Ok(Value::TRUE), |filter| this.truth(filter))?;
            let value = this.under(is_kept, |this| match aggregate.sought() {
                Some(_) => this.truth(body).map(Number::finite),
                None => this.number(body),
            })?;
            Ok((is_kept, value))
        });
        total.map(Item::Number)
    }

    /// A test that only the member decides is worked out ahead, for all that a mask can hold.
    fn by_mask(&mut self, items: &Items, expr: &Expr, aggregate: Aggregate) -> Option<Value> {
        let (Items::Bits(set), Some(_)) = (items, aggregate.sought()) else {
            return None;
        };
        if !self.is_constant(aggregate.body) || !aggregate.body.cannot_fail() {
            return None;
        }
        let mut count = Value::ZERO;
        for (field, &members) in set.fields.iter().enumerate() {
            let aggregate = self.facts.written(expr);
            let sought = Parameter::Sought {
                aggregate,
                state: set.state,
                field,
            };
            let sought = self.parameter(sought, Range::ANY);
            let found = self.code.binary(Binary::And, members, sought);
            let found = self.code.unary(Unary::CountOnes, found);
            count = self.code.add(count, found);
        }
        Some(match aggregate.fold {
            Fold::Any => self.code.binary(Binary::NotEqual, count, Value::ZERO),
            Fold::Every => self.code.equal(count, Value::ZERO),
            _ => count,
        })
    }

    pub fn any_of(
        &mut self,
        items: Items,
        expr: &Expr,
        mut test: impl FnMut(&mut Self, Item) -> Lowering<Value>,
    ) -> Lowering<Value> {
        let mut body = |this: &mut Self, item| Ok((Value::TRUE, Number::finite(test(this, item)?)));
        Ok(self.fold(Fold::Any, items, expr, &mut body)?.value)
    }

    fn first_of(
        &mut self,
        items: Items,
        expr: &Expr,
        passes: &mut dyn FnMut(&mut Self, Item) -> Lowering<Value>,
    ) -> Lowering<Item> {
        let is_found = self.code.variable(Value::FALSE, Range::TRUTH);
        // A point's coordinates, or a number and whether it is `never`.
        let parts = [(); 3].map(|()| self.code.variable(Value::ZERO, Range::ANY));
        let mut ranges: [Option<Range>; 3] = [None; 3];
        let mut is_on_frame = true;
        let goes_on = |this: &mut Self| {
            let is_found = this.code.read(is_found);
            this.code.not(is_found)
        };
        self.for_each(items, expr, &goes_on, &mut |this, item| {
            let values = match &item {
                Item::Number(number) => [number.value, number.is_never, Value::ZERO],
                Item::Point(point) => point.coordinates,
                Item::List(_) => return decline(expr, "this picks a list in each move"),
            };
            is_on_frame &= matches!(
                &item,
                Item::Point(Point {
                    index: Some(Index {
                        reach: Reach::NONE,
                        ..
                    }),
                    ..
                })
            );
            let holds = passes(this, item)?;
            let runs = this.undecided(this.path);
            let updates = parts.into_iter().zip(values).chain([(is_found, holds)]);
            for (variable, value) in updates {
                let before = this.code.read(variable);
                let after = this.code.select(runs, value, before);
                this.code.assign(variable, after);
            }
            for (range, value) in ranges.iter_mut().zip(values) {
                let more = this.code.range(value);
                *range = Some(range.map_or(more, |range| range.union(more)));
            }
            Ok(())
        })?;
        let is_found = self.code.read(is_found);
        self.fault_unless(is_found, expr.span);
        let values = std::array::from_fn(|place| {
            let value = self.code.read(parts[place]);
            self.code
                .clamp(value, ranges[place].unwrap_or(Range::only(0)))
        });
        Ok(match values {
            _ if expr.ty.is_point() => {
                let value = self.index_on_frame(Point::at(values));
                let index = Some(Index {
                    value,
                    reach: Reach::NONE,
                })
                .filter(|_| is_on_frame && ranges[0].is_some());
                Item::Point(Point {
                    coordinates: values,
                    index,
                })
            }
            [value, is_never, _] => Item::Number(Number { value, is_never }),
        })
    }

    /// Whether later items can still change the result.
    fn is_open(&mut self, fold: Fold, so_far: Value) -> Value {
        match fold {
            Fold::Any => self.code.not(so_far),
            Fold::Every => so_far,
            _ => Value::TRUE,
        }
    }

    /// The total after one more item, where `is_kept` holds.
    fn combine(
        &mut self,
        fold: Fold,
        total: Total,
        (is_kept, next): (Value, Number),
        expr: &Expr,
    ) -> Lowering<Total> {
        let so_far = total.number;
        let number = match fold {
            // It is built as `has_any` is, so that `if any(...) then min(... when ...)` is seen to have an item.
            Fold::Any => {
                let is_found = self.code.and(is_kept, next.value);
                let number = Number::finite(self.code.or(so_far.value, is_found));
                return Ok(Total { number, ..total });
            }
            Fold::Every => Number::finite(self.code.and(so_far.value, next.value)),
            Fold::Min | Fold::Max => {
                let best = self.extreme(fold == Fold::Min, so_far, next);
                self.select_number(total.has_any, best, next)
            }
            _ => {
                let is_never = self.code.or(so_far.is_never, next.is_never);
                let counts = self.code.and_not(is_kept, is_never);
                let value = self.under(counts, |this| match fold {
                    Fold::Product => Ok(this.product(so_far.value, next.value, expr.span)),
                    _ => Ok(this.sum(so_far.value, next.value, expr.span)),
                })?;
                Number { value, is_never }
            }
        };
        Ok(Total {
            number: self.select_number(is_kept, number, so_far),
            has_any: self.code.or(total.has_any, is_kept),
        })
    }

    fn fold(
        &mut self,
        fold: Fold,
        items: Items,
        expr: &Expr,
        body: Body<'_, 'l, 'a>,
    ) -> Lowering<Number> {
        let first = self
            .code
            .constant(matches!(fold, Fold::Every | Fold::Product).into());
        let mut total = Total {
            number: Number::finite(first),
            has_any: Value::FALSE,
        };
        match items {
            Items::Few(few) => {
                for (is_there, item) in few {
                    let is_open = self.is_open(fold, total.number.value);
                    let runs = self.code.and(is_there, is_open);
                    let (is_kept, next) = self.under(runs, |this| body(this, item))?;
                    let is_kept = self.code.and(is_there, is_kept);
                    total = self.combine(fold, total, (is_kept, next), expr)?;
                }
            }
            items => total = self.fold_in_loop(fold, items, first, expr, body)?,
        }
        if matches!(fold, Fold::Min | Fold::Max) {
            self.fault_unless(total.has_any, expr.span);
        }
        Ok(total.number)
    }

    fn fold_in_loop(
        &mut self,
        fold: Fold,
        items: Items,
        first: Value,
        expr: &Expr,
        body: Body<'_, 'l, 'a>,
    ) -> Lowering<Total> {
        let most_items = self.most_items(&items);
        let value = self.code.variable(first, Range::ANY);
        let [is_never, has_any] = [(); 2].map(|()| self.code.variable(Value::FALSE, Range::TRUTH));
        // What is known of the total, once the body has been lowered.
        let mut known = (self.code.range(first), false);
        let read = |this: &mut Self, (range, may_be_never): (Range, bool)| {
            let read = |this: &mut Self, variable: Variable, is_needed| match is_needed {
                true => this.code.read(variable),
                false => Value::FALSE,
            };
            let total = this.code.read(value);
            Total {
                number: Number {
                    value: this.code.promise(total, range),
                    is_never: read(this, is_never, may_be_never),
                },
                has_any: read(this, has_any, matches!(fold, Fold::Min | Fold::Max)),
            }
        };
        let goes_on = |this: &mut Self| match fold {
            Fold::Any | Fold::Every => {
                let so_far = read(this, (Range::TRUTH, false)).number.value;
                this.is_open(fold, so_far)
            }
            _ => Value::TRUE,
        };
        self.for_each(items, expr, &goes_on, &mut |this, item| {
            let (is_kept, next) = body(this, item)?;
            let range = range_of_total(fold, this.code.range(next.value), most_items);
            known = (
                known.0.union(range),
                known.1 || next.is_never != Value::FALSE,
            );
            let total = read(this, known);
            let total = this.combine(fold, total, (is_kept, next), expr)?;
            this.code.assign(value, total.number.value);
            if known.1 {
                this.code.assign(is_never, total.number.is_never);
            }
            if matches!(fold, Fold::Min | Fold::Max) {
                this.code.assign(has_any, total.has_any);
            }
            Ok(())
        })?;
        Ok(read(self, known))
    }
}

/// Where the total of so many items lies, if each lies in this range.
fn range_of_total(fold: Fold, of_item: Range, items: i64) -> Range {
    let any = Range::new(-4 * GREATEST_NUMBER, 4 * GREATEST_NUMBER);
    match fold {
        Fold::Any | Fold::Every => Range::TRUTH,
        Fold::Min | Fold::Max => of_item,
        Fold::Product => any,
        _ => Range::after(Binary::Multiply, of_item, Range::new(0, items)).within(any),
    }
}
