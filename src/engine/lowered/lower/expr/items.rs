//! Runs over the items of an aggregate. A few are written out, and more are a loop.

use super::super::lowerer::Lowerer;
use super::super::{GREATEST_NUMBER, Lowering};
use super::buffer::Buffer;
use super::list::Stored;
use super::set::Set;
use super::{Item, Number, Point};
use crate::engine::lowered::kernel::{Binary, LocalArray, Range, Unary, Value};
use crate::lang::model::expr::{Expr, Op, Over};

/// An aggregate over more items than this is a loop.
const MOST_WRITTEN_OUT: i64 = 16;

/// What an aggregate runs over. Where there is a count, it comes first.
#[derive(Clone)]
pub enum Items {
    /// A few items, each with the test for whether it is present.
    Few(Vec<(Value, Item)>),
    Stored(Value, Stored),
    Buffer(Buffer),
    /// A range, with its first number.
    Numbers(Value, Value),
    /// The rows and columns of a box, with its corner as a cell and an offset from that.
    Box([Value; 2], [Point; 2]),
    /// The members of a mask.
    Bits(Set),
}

/// Says whether a loop is to go on.
pub type GoesOn<'g, 'l, 'a> = &'g dyn Fn(&mut Lowerer<'l, 'a>) -> Value;

impl<'l, 'a> Lowerer<'l, 'a> {
    /// `args` are those of an aggregate.
    pub fn items_over(&mut self, over: Over, args: &[Expr], is_in_order: bool) -> Lowering<Items> {
        let items = match over {
            Over::Items(_) if is_in_order => self.items_of(&args[0])?,
            Over::Items(_) => self.members(&args[0])?.0,
            Over::Range => {
                let first = self.modest(&args[0])?;
                let last = self.modest(&args[1])?;
                let length = self.code.subtract(last, first);
                let count = self.code.add(length, Value::ONE);
                Items::Numbers(self.code.binary(Binary::Max, count, Value::ZERO), first)
            }
            Over::Box => {
                let rows = self.exactly(|this| this.modest(&args[1]))?;
                let cols = self.exactly(|this| this.modest(&args[2]))?;
                let corner = self.corner(&args[0])?;
                let sides = [rows, cols].map(|side| self.code.with(Binary::Max, side, 0));
                Items::Box(sides, corner)
            }
        };
        Ok(self.written_out(items))
    }

    pub(super) fn modest(&mut self, expr: &Expr) -> Lowering<Value> {
        let value = self.integer(expr)?;
        Ok(self.bounded(value, GREATEST_NUMBER, expr.span))
    }

    /// The most that there can be.
    pub fn most_items(&self, items: &Items) -> i64 {
        let most = |count: &Value| self.code.range(*count).high;
        match items {
            Items::Few(few) => few.len() as i64,
            Items::Stored(count, _) | Items::Numbers(count, _) => most(count),
            Items::Buffer(buffer) => most(&buffer.length),
            Items::Box([rows, cols], _) => most(rows).saturating_mul(most(cols)),
            Items::Bits(set) => {
                let fields = self.packing().fields[set.state]
                    .iter()
                    .take(set.fields.len());
                fields.map(|field| i64::from(field.bits)).sum()
            }
        }
    }

    /// The offset is kept apart, so that the cells of a box round a cell are known to lie near it.
    fn corner(&mut self, expr: &Expr) -> Lowering<[Point; 2]> {
        if !matches!(expr.op, Op::Shift | Op::Unshift) {
            return Ok([self.point(expr)?, Point::STAY]);
        }
        let [from, by] = self.operands_of_shift(expr)?;
        let corner = self.shift(from, by);
        self.modest_point(corner, expr);
        Ok([from, by])
    }

    fn cell_of_box(&mut self, [from, offset]: [Point; 2], row: Value, col: Value) -> Item {
        let offset = self.shift(offset, Point::at([Value::ZERO, row, col]));
        let cell = self.shift(from, offset);
        Item::Point(self.wrap(cell))
    }

    /// Lists the items one by one, if their count is a small constant.
    fn written_out(&mut self, items: Items) -> Items {
        let sides = match &items {
            Items::Stored(count, _) | Items::Numbers(count, _) => [Value::ONE, *count],
            Items::Box(sides, _) => *sides,
            Items::Few(_) | Items::Bits(_) | Items::Buffer(_) => return items,
        };
        let [Some(rows), Some(cols)] = sides.map(|side| self.code.known(side)) else {
            return items;
        };
        if rows.saturating_mul(cols) > MOST_WRITTEN_OUT {
            return items;
        }
        let few = (0..rows * cols).map(|index| {
            let [row, col] = [index / cols, index % cols].map(|part| self.code.constant(part));
            let item = match &items {
                Items::Stored(_, list) => self.stored_item(list, col),
                Items::Numbers(_, first) => self.code.add(*first, col).into(),
                Items::Box(_, corner) => self.cell_of_box(*corner, row, col),
                Items::Few(_) | Items::Bits(_) | Items::Buffer(_) => {
                    unreachable!("they have no count")
                }
            };
            (Value::TRUE, item)
        });
        Items::Few(few.collect())
    }

    /// Lowers `body` once for each item, or once inside a loop. `goes_on` must hold at first, and is asked between items.
    pub fn for_each(
        &mut self,
        items: Items,
        expr: &Expr,
        goes_on: GoesOn<'_, 'l, 'a>,
        body: &mut dyn FnMut(&mut Self, Item) -> Lowering<()>,
    ) -> Lowering<()> {
        match items {
            Items::Few(few) => few.into_iter().try_for_each(|(is_there, item)| {
                let is_wanted = goes_on(self);
                let runs = self.code.and(is_there, is_wanted);
                self.under(runs, |this| body(this, item))
            }),
            Items::Bits(set) => self.for_each_bit(&set, expr, goes_on, body),
            Items::Stored(count, list) => {
                self.count_up(count, expr, true, goes_on, &mut |this, index| {
                    let item = this.stored_item(&list, index);
                    body(this, item)
                })
            }
            Items::Buffer(buffer) => {
                self.count_up(buffer.length, expr, true, goes_on, &mut |this, index| {
                    let item = this.buffer_item(&buffer, index);
                    body(this, item)
                })
            }
            Items::Numbers(count, first) => {
                self.count_up(count, expr, true, goes_on, &mut |this, index| {
                    let item = this.code.add(first, index).into();
                    body(this, item)
                })
            }
            Items::Box([rows, cols], corner) => {
                self.count_up(rows, expr, false, goes_on, &mut |this, row| {
                    this.count_up(cols, expr, true, goes_on, &mut |this, col| {
                        let item = this.cell_of_box(corner, row, col);
                        body(this, item)
                    })
                })
            }
        }
    }

    /// A loop over the numbers below `count`. With `has_items`, each counts towards the limit on items.
    pub(super) fn count_up(
        &mut self,
        count: Value,
        expr: &Expr,
        has_items: bool,
        goes_on: GoesOn<'_, 'l, 'a>,
        body: &mut dyn FnMut(&mut Self, Value) -> Lowering<()>,
    ) -> Lowering<()> {
        let allowed = self.items_allowed;
        if allowed <= 1 {
            return super::decline(expr, "too many aggregates stand inside one another");
        }
        let count = self.bounded(count, allowed, expr.span);
        let most = self.code.range(count).high.max(1);
        self.items_allowed = (allowed / most).max(allowed.isqrt());
        let next = self.code.variable(Value::ZERO, Range::new(0, most));
        let result = self.scoped(|this| {
            // With the test at its end, a round takes only one jump.
            let has_any = this.code.less(Value::ZERO, count);
            let runs = this.code.and(this.path, has_any);
            this.branch(runs);
            this.code.open_loop();
            let index = this.code.read(next);
            let index = this.code.promise(index, Range::new(0, most - 1));
            let result = this.scoped(|this| body(this, index));
            let after = this.code.add(index, Value::ONE);
            this.code.assign(next, after);
            let has_more = this.code.less(after, count);
            let is_wanted = goes_on(this);
            this.code.keep_on_while(has_more);
            this.code.keep_on_while(is_wanted);
            this.code.close_loop(most as u64);
            result
        });
        self.items_allowed = allowed;
        if let (true, Some(outermost)) = (has_items, self.outermost) {
            let [before, more] = [outermost.inner_items, next].map(|count| self.code.read(count));
            let all = self.code.add(before, more);
            self.code.assign(outermost.inner_items, all);
        }
        result
    }

    fn for_each_bit(
        &mut self,
        set: &Set,
        expr: &Expr,
        goes_on: GoesOn<'_, 'l, 'a>,
        body: &mut dyn FnMut(&mut Self, Item) -> Lowering<()>,
    ) -> Lowering<()> {
        let most = u64::from(self.packing().fields[set.state][0].bits);
        let mut of_word = |this: &mut Self, place: Value, word: Value| {
            let left = this.code.variable(word, Range::ANY);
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
            let first = this.code.with(Binary::Multiply, place, 64);
            let bit = this.code.unary(Unary::TrailingZeros, word);
            let bit = this.code.add(bit, first);
            let item = this.member_at(set.state, bit);
            let result = this.scoped(|this| body(this, item));
            this.code.close_loop(most + 1);
            result
        };
        if let [word] = set.fields[..] {
            return self.scoped(|this| of_word(this, Value::ZERO, word));
        }
        let words = self.array_of(&set.fields);
        let count = self.code.constant(set.fields.len() as i64);
        self.count_up(count, expr, false, goes_on, &mut |this, place| {
            let word = this.code.item(words, place, Range::ANY);
            of_word(this, place, word)
        })
    }

    pub(super) fn array_of(&mut self, words: &[Value]) -> LocalArray {
        let array = self.code.local_array(words.len());
        for (&word, place) in words.iter().zip(0..) {
            let place = self.code.constant(place);
            self.code.set_item(array, place, word);
        }
        array
    }

    /// The least number from `first` to `last` that passes, or `never`. It tries those that the evaluator's
    /// `bisect` would.
    pub(super) fn least_passing(
        &mut self,
        first: Value,
        last: Value,
        mut test: impl FnMut(&mut Self, Value) -> Lowering<Value>,
    ) -> Lowering<Number> {
        let range = self.code.range(first).union(self.code.range(last));
        let ends = Range::new(range.low - 1, range.high + 1);
        let [low, high] = [first, last].map(|end| self.code.variable(end, ends));
        self.scoped(|this| {
            this.branch(this.path);
            this.code.open_loop();
            let [least, most] = [low, high].map(|end| this.code.read(end));
            let has_more = this.code.at_most(least, most);
            this.code.keep_on_while(has_more);
            let spread = this.code.subtract(most, least);
            let half = this.code.with(Binary::ShiftRight, spread, 1);
            let middle = this.code.add(least, half);
            let middle = this.code.promise(middle, range);
            let passes = this.scoped(|this| test(this, middle))?;
            let [before, after] = [-1, 1].map(|step| this.code.with(Binary::Add, middle, step));
            let ends = [
                this.code.select(passes, least, after),
                this.code.select(passes, before, most),
            ];
            this.code.assign(low, ends[0]);
            this.code.assign(high, ends[1]);
            this.code
                .close_loop(u64::from(range.high.abs_diff(range.low).max(1).ilog2()) + 3);
            Ok(())
        })?;
        let least = self.code.read(low);
        Ok(Number {
            value: self.code.clamp(least, range),
            is_never: self.code.less(last, least),
        })
    }
}
