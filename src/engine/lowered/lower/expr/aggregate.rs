//! Aggregates. A short one is written out, and a long one is a loop.

use super::super::lowerer::Lowerer;
use super::super::{GREATEST_NUMBER, Lowering, decline};
use super::list::Stored;
use super::set::Set;
use super::{Item, Number, Point};
use crate::engine::lowered::kernel::{Binary, Range, Unary, Value, Variable};
use crate::lang::model::expr::{self, Expr, Op, Over};

/// An aggregate over more items than this is a loop.
const MOST_WRITTEN_OUT: i64 = 16;

/// What an aggregate runs over. Where there is a count, it comes first.
pub enum Items<'a> {
    /// A few items, each with the test for whether it is present.
    Few(Vec<(Value, Item<'a>)>),
    Stored(Value, Stored<'a>),
    /// A range, with its first number.
    Numbers(Value, Value),
    /// A box, with its corner and its width.
    Box(Value, Point, Value),
    /// The members of a mask.
    Bits(Set),
}

/// The aggregates that can be lowered.
#[derive(Clone, Copy, PartialEq)]
pub enum Fold {
    Count,
    Any,
    Every,
    Sum,
    Min,
    Max,
}

/// The result so far.
#[derive(Clone, Copy)]
struct Total {
    number: Number,
    /// Whether `min` or `max` has seen an item.
    has_any: Value,
}

/// A `Total` that a loop carries.
#[derive(Clone, Copy)]
struct Carried([Variable; 3]);

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn aggregate(
        &mut self,
        expr: &'a Expr,
        fold: expr::Fold,
        over: Over,
        slot: usize,
    ) -> Lowering<Number> {
        let fold = match fold {
            expr::Fold::Count => Fold::Count,
            expr::Fold::Any => Fold::Any,
            expr::Fold::Every => Fold::Every,
            expr::Fold::Sum => Fold::Sum,
            expr::Fold::Min => Fold::Min,
            expr::Fold::Max => Fold::Max,
            expr::Fold::Product
            | expr::Fold::List
            | expr::Fold::First
            | expr::Fold::Bisect
            | expr::Fold::Join => {
                return decline(expr, "this aggregate is not lowered");
            }
        };
        let args = &expr.args[..];
        let items = match over {
            Over::Items(_) => self.items_of(&args[0])?,
            Over::Range => {
                let first = self.modest(&args[0])?;
                let last = self.modest(&args[1])?;
                let length = self.code.subtract(last, first);
                let count = self.code.add(length, Value::ONE);
                Items::Numbers(self.code.binary(Binary::Max, count, Value::ZERO), first)
            }
            Over::Box => {
                let corner = self.point(&args[0])?;
                let rows = self.exactly(|this| this.modest(&args[1]))?;
                let cols = self.exactly(|this| this.modest(&args[2]))?;
                let [rows, cols] =
                    [rows, cols].map(|side| self.code.binary(Binary::Max, side, Value::ZERO));
                Items::Box(self.product(rows, cols, expr.span), corner, cols)
            }
        };
        let body = &args[args.len() - 1];
        self.fold(fold, items, expr, |this, item| {
            this.locals[slot] = Some(item);
            match fold {
                Fold::Count | Fold::Any | Fold::Every => this.truth(body).map(Number::finite),
                Fold::Sum | Fold::Min | Fold::Max => this.number(body),
            }
        })
    }

    fn modest(&mut self, expr: &'a Expr) -> Lowering<Value> {
        let value = self.integer(expr)?;
        Ok(self.bounded(value, GREATEST_NUMBER, expr.span))
    }

    pub fn items_of(&mut self, owner: &'a Expr) -> Lowering<Items<'a>> {
        if owner.op == Op::Pieces {
            let cells = self.covered_cells()?.into_iter();
            return Ok(Items::Few(
                cells
                    .map(|(_, cell)| (Value::TRUE, Item::Point(cell)))
                    .collect(),
            ));
        }
        if let Some(set) = self.set_of_state(owner)? {
            return Ok(self.members(set));
        }
        let list = self.list(owner)?;
        Ok(self.items_of_list(list))
    }

    fn nth(&mut self, items: &Items<'a>, index: Value) -> Item<'a> {
        match items {
            Items::Stored(_, list) => self.stored_item(list, index),
            Items::Numbers(_, first) => self.code.add(*first, index).into(),
            Items::Box(_, corner, cols) => {
                let (row, col) = self.code.divide_down(index, *cols);
                let cell = self.shift(
                    *corner,
                    Point {
                        coordinates: [Value::ZERO, row, col],
                        index: None,
                    },
                );
                Item::Point(self.wrap(cell))
            }
            Items::Few(_) | Items::Bits(_) => unreachable!("they have no count"),
        }
    }

    /// Lists the items one by one, if their count is a small constant.
    fn written_out(&mut self, items: Items<'a>) -> Items<'a> {
        let (Items::Stored(count, _) | Items::Numbers(count, _) | Items::Box(count, _, _)) = &items
        else {
            return items;
        };
        let Some(count @ ..=MOST_WRITTEN_OUT) = self.code.known(*count) else {
            return items;
        };
        let few = (0..count).map(|index| {
            let index = self.code.constant(index);
            (Value::TRUE, self.nth(&items, index))
        });
        Items::Few(few.collect())
    }

    /// Lowers `body` once for each item, or once inside a loop. With `goes_on`, a loop asks it before
    /// each round.
    pub fn for_each(
        &mut self,
        items: Items<'a>,
        expr: &Expr,
        goes_on: impl Fn(&mut Self) -> Value,
        mut body: impl FnMut(&mut Self, Item<'a>) -> Lowering<()>,
    ) -> Lowering<()> {
        let count = match &items {
            Items::Few(few) => {
                for (is_there, item) in few {
                    self.under(*is_there, |this| body(this, item.clone()))?;
                }
                return Ok(());
            }
            Items::Bits(set) => return self.for_each_bit(set, goes_on, body),
            Items::Stored(count, _) | Items::Numbers(count, _) | Items::Box(count, _, _) => *count,
        };
        let allowed = self.items_allowed;
        let count = self.bounded(count, allowed, expr.span);
        let most = self.code.range(count).high.max(1);
        self.items_allowed = (allowed / most).max(allowed.isqrt());
        let next = self.code.variable(Value::ZERO, Range::new(0, most));
        let result = self.scoped(|this| {
            this.branch(this.path);
            this.code.open_loop();
            let index = this.code.read(next);
            let has_more = this.code.less(index, count);
            let is_wanted = goes_on(this);
            let runs = this.code.and(has_more, is_wanted);
            this.code.keep_on_while(runs);
            let after = this.code.add(index, Value::ONE);
            this.code.assign(next, after);
            let index = this.code.with(Binary::Min, index, most - 1);
            let item = this.nth(&items, index);
            let result = this.scoped(|this| body(this, item));
            this.code.close_loop(most as u64 + 1);
            result
        });
        self.items_allowed = allowed;
        result
    }

    fn for_each_bit(
        &mut self,
        set: &Set,
        goes_on: impl Fn(&mut Self) -> Value,
        mut body: impl FnMut(&mut Self, Item<'a>) -> Lowering<()>,
    ) -> Lowering<()> {
        for (place, &word) in set.fields.iter().enumerate() {
            let left = self.code.variable(word, Range::ANY);
            self.scoped(|this| {
                this.branch(this.path);
                this.code.open_loop();
                let word = this.code.read(left);
                let has_more = this.code.binary(Binary::NotEqual, word, Value::ZERO);
                let is_wanted = goes_on(this);
                let runs = this.code.and(has_more, is_wanted);
                this.code.keep_on_while(runs);
                let lower = this.code.with(Binary::Subtract, word, 1);
                let rest = this.code.binary(Binary::And, word, lower);
                this.code.assign(left, rest);
                let bit = this.code.unary(Unary::TrailingZeros, word);
                let bit = this.code.with(Binary::Add, bit, 64 * place as i64);
                let item = this.member_at(set.state, bit);
                let result = this.scoped(|this| body(this, item));
                this.code.close_loop(65);
                result
            })?;
        }
        Ok(())
    }

    /// Whether later items can still change the result.
    fn is_open(&mut self, fold: Fold, total: Total) -> Value {
        match fold {
            Fold::Any => self.code.not(total.number.value),
            Fold::Every => total.number.value,
            Fold::Count | Fold::Sum | Fold::Min | Fold::Max => Value::TRUE,
        }
    }

    fn combine(&mut self, fold: Fold, total: Total, next: Number, expr: &Expr) -> Total {
        let so_far = total.number;
        let number = match fold {
            Fold::Any => Number::finite(self.code.or(so_far.value, next.value)),
            Fold::Every => Number::finite(self.code.and(so_far.value, next.value)),
            Fold::Count | Fold::Sum => Number {
                value: self.sum(so_far.value, next.value, expr.span),
                is_never: self.code.or(so_far.is_never, next.is_never),
            },
            Fold::Min | Fold::Max => {
                let best = self.extreme(fold == Fold::Min, so_far, next);
                self.select_number(total.has_any, best, next)
            }
        };
        Total {
            number,
            has_any: Value::TRUE,
        }
    }

    pub(super) fn fold(
        &mut self,
        fold: Fold,
        items: Items<'a>,
        expr: &Expr,
        mut body: impl FnMut(&mut Self, Item<'a>) -> Lowering<Number>,
    ) -> Lowering<Number> {
        let first = if fold == Fold::Every {
            Value::TRUE
        } else {
            Value::ZERO
        };
        let mut total = Total {
            number: Number::finite(first),
            has_any: Value::FALSE,
        };
        match self.written_out(items) {
            Items::Few(few) => {
                for (is_there, item) in few {
                    let is_open = self.is_open(fold, total);
                    let runs = self.code.and(is_there, is_open);
                    let next = self.under(runs, |this| {
                        let next = body(this, item)?;
                        Ok(this.combine(fold, total, next, expr))
                    })?;
                    total = Total {
                        number: self.select_number(is_there, next.number, total.number),
                        has_any: self.code.or(total.has_any, is_there),
                    };
                }
            }
            items => total = self.fold_in_loop(fold, items, total, expr, body)?,
        }
        if matches!(fold, Fold::Min | Fold::Max) {
            self.fault_unless(total.has_any, expr.span);
        }
        Ok(total.number)
    }

    fn fold_in_loop(
        &mut self,
        fold: Fold,
        items: Items<'a>,
        first: Total,
        expr: &Expr,
        mut body: impl FnMut(&mut Self, Item<'a>) -> Lowering<Number>,
    ) -> Lowering<Total> {
        let range = match fold {
            Fold::Any | Fold::Every => Range::TRUTH,
            Fold::Count => Range::new(0, GREATEST_NUMBER),
            Fold::Sum | Fold::Min | Fold::Max => Range::new(-i64::MAX, i64::MAX),
        };
        if self.items_allowed <= 1 {
            return decline(expr, "too many aggregates stand inside one another");
        }
        let carried = Carried([
            self.code.variable(first.number.value, range),
            self.code.variable(Value::FALSE, Range::TRUTH),
            self.code.variable(Value::FALSE, Range::TRUTH),
        ]);
        let goes_on = |this: &mut Self| {
            let total = this.read_total(fold, carried);
            this.is_open(fold, total)
        };
        self.for_each(items, expr, goes_on, |this, item| {
            let next = body(this, item)?;
            let total = this.read_total(fold, carried);
            let total = this.combine(fold, total, next, expr);
            let parts = [total.number.value, total.number.is_never, total.has_any];
            for (variable, part) in carried.0.into_iter().zip(parts) {
                this.code.assign(variable, part);
            }
            Ok(())
        })?;
        Ok(self.read_total(fold, carried))
    }

    fn read_total(&mut self, fold: Fold, carried: Carried) -> Total {
        let [value, is_never, has_any] = carried.0;
        let value = self.code.read(value);
        match fold {
            Fold::Any | Fold::Every | Fold::Count => Total {
                number: Number::finite(value),
                has_any: Value::TRUE,
            },
            Fold::Sum | Fold::Min | Fold::Max => Total {
                number: Number {
                    value,
                    is_never: self.code.read(is_never),
                },
                has_any: self.code.read(has_any),
            },
        }
    }
}
