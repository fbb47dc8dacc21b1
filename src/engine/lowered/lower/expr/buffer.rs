//! Lists and sets that are made as a kernel runs, in local arrays.

use super::super::geometry::Reach;
use super::super::lowerer::Lowerer;
use super::super::{GREATEST_NUMBER, Lowering};
use super::{Item, Items, Number, Point};
use crate::base::error::Obstacle;
use crate::engine::lowered::kernel::{Binary, LocalArray, Range, Value, Variable};
use crate::lang::model::Type;
use crate::lang::model::expr::Expr;

/// A kernel fails at a longer one.
const MOST_ITEMS: i64 = 1023;
/// About how many places an item is moved in sorting.
const LIKELY_SHIFTS: u64 = 4;

/// What the words of a buffer are.
#[derive(Clone, Copy)]
pub enum Word {
    Number(Range),
    /// The index of a cell that is at most this far off the frame.
    Cell(Reach),
}

#[derive(Clone, Copy)]
pub struct Buffer {
    pub array: LocalArray,
    pub length: Value,
    pub word: Word,
    /// Whether the array is a variable's, and so may be set again.
    pub is_variable: bool,
}

/// A buffer that is being filled.
#[derive(Clone, Copy)]
pub struct Filler {
    array: LocalArray,
    pub length: Variable,
    most: i64,
    /// `None` until it has been offered an item.
    word: Option<Word>,
    /// Whether `word` must stay as it is.
    is_variable: bool,
}

impl Lowerer<'_, '_> {
    pub fn new_filler(&mut self, most: i64) -> Filler {
        let most = most.clamp(0, MOST_ITEMS);
        Filler {
            array: self.code.local_array(most as usize + 1),
            length: self.code.variable(Value::ZERO, Range::new(0, most)),
            most,
            word: None,
            is_variable: false,
        }
    }

    /// For a variable that holds a list or a set of such items.
    pub fn variable_filler(&mut self, item: &Type) -> Filler {
        let word = match item.is_point() {
            true => Word::Cell(Reach::LEAST_PADDING),
            false => Word::Number(Range::new(-GREATEST_NUMBER, GREATEST_NUMBER)),
        };
        Filler {
            word: Some(word),
            is_variable: true,
            ..self.new_filler(MOST_ITEMS)
        }
    }

    pub fn filled(&mut self, filler: &Filler) -> Buffer {
        Buffer {
            array: filler.array,
            length: self.code.read(filler.length),
            word: filler.word.unwrap_or(Word::Number(Range::only(0))),
            is_variable: filler.is_variable,
        }
    }

    /// The index of a cell that is on the frame or next to it. The kernel fails at any other.
    fn index_near_frame(&mut self, cell: Point) -> Value {
        let reach = Reach::LEAST_PADDING;
        if let Some(index) = cell.index.filter(|index| reach.covers(index.reach)) {
            return index.value;
        }
        let margin =
            std::array::from_fn(|axis| self.geometry().margin[axis] + reach.0[axis] as i64);
        let is_near = self.lies_within(cell, margin);
        self.give_up_unless(is_near);
        let [index, harmless] = [cell, Point::STAY].map(|cell| self.index_on_frame(cell));
        self.code.select(is_near, index, harmless)
    }

    fn word_of(&mut self, item: &Item, is_variable: bool, expr: &Expr) -> Lowering<(Value, Word)> {
        let holds_offsets = expr
            .ty
            .items()
            .is_some_and(|(_, item)| item == Type::Offset);
        match item {
            Item::Number(Number { value, is_never }) => {
                let range = Range::new(-GREATEST_NUMBER, GREATEST_NUMBER);
                let fits = self.code.is_within(*value, range);
                let fits = self.code.and_not(fits, *is_never);
                self.give_up_unless(fits);
                let value = self.code.clamp(*value, range);
                Ok((value, Word::Number(self.code.range(value))))
            }
            Item::Point(cell) if !holds_offsets => {
                Ok(match self.padded(*cell).filter(|_| !is_variable) {
                    Some(index) => (index.value, Word::Cell(index.reach)),
                    None => (
                        self.index_near_frame(*cell),
                        Word::Cell(Reach::LEAST_PADDING),
                    ),
                })
            }
            Item::Point(_) | Item::List(_) => {
                let obstacle = Obstacle::new(
                    "this makes a list of offsets, sets or lists in each move",
                    expr.span,
                );
                Err(obstacle.advice("`min`, `max`, `sum`, `count` and `first` need none"))
            }
        }
    }

    pub fn item_of_word(&mut self, value: Value, word: Word) -> Item {
        match word {
            Word::Number(range) => self.code.promise(value, range).into(),
            Word::Cell(reach) => Item::Point(self.point_at(value, reach)),
        }
    }

    /// `index` must be in range.
    pub fn buffer_item(&mut self, buffer: &Buffer, index: Value) -> Item {
        let value = self.code.item(buffer.array, index, Range::ANY);
        self.item_of_word(value, buffer.word)
    }

    /// Adds an item where `when` holds.
    pub fn push(
        &mut self,
        filler: &mut Filler,
        (when, item): (Value, Item),
        expr: &Expr,
    ) -> Lowering<()> {
        let (value, word) =
            self.under(when, |this| this.word_of(&item, filler.is_variable, expr))?;
        filler.word = Some(match (filler.word, word) {
            (Some(Word::Number(one)), Word::Number(other)) => Word::Number(one.union(other)),
            (Some(Word::Cell(one)), Word::Cell(other)) => Word::Cell(one.max(other)),
            _ => word,
        });
        let length = self.code.read(filler.length);
        self.code.set_item(filler.array, length, value);
        let mut longer = self.code.add(length, when);
        if filler.most == MOST_ITEMS {
            let fits = self.code.with(Binary::AtMost, longer, MOST_ITEMS);
            self.give_up_unless(fits);
            longer = self.code.with(Binary::Min, longer, MOST_ITEMS);
        }
        self.code.assign(filler.length, longer);
        Ok(())
    }

    pub fn push_all(&mut self, filler: &mut Filler, items: Items, expr: &Expr) -> Lowering<()> {
        match items {
            Items::Few(few) => few
                .into_iter()
                .try_for_each(|item| self.push(filler, item, expr)),
            items => self.for_each(items, expr, &|_| Value::TRUE, &mut |this, item| {
                this.push(filler, (Value::TRUE, item), expr)
            }),
        }
    }

    /// A buffer that nothing else uses, and so may be changed.
    pub fn copied(&mut self, items: Items, expr: &Expr) -> Lowering<Buffer> {
        let mut filler = self.new_filler(self.most_items(&items));
        self.push_all(&mut filler, items, expr)?;
        Ok(self.filled(&filler))
    }

    /// Runs `body` for each place of a buffer.
    pub fn for_each_place(
        &mut self,
        buffer: &Buffer,
        expr: &Expr,
        mut body: impl FnMut(&mut Self, Value, Value),
    ) -> Lowering<()> {
        self.count_up(
            buffer.length,
            expr,
            false,
            &|_| Value::TRUE,
            &mut |this, place| {
                let word = this.code.item(buffer.array, place, Range::ANY);
                body(this, place, word);
                Ok(())
            },
        )
    }

    /// An insertion sort of the words, in rising order.
    pub fn sort(&mut self, buffer: &Buffer, expr: &Expr) -> Lowering<()> {
        self.for_each_place(buffer, expr, |this, place, word| {
            let hole = this.code.variable(place, Range::new(0, MOST_ITEMS));
            this.code.open_loop();
            let at = this.code.read(hole);
            let is_inside = this.code.less(Value::ZERO, at);
            this.code.keep_on_while(is_inside);
            let before = this.code.with(Binary::Subtract, at, 1);
            let other = this.code.item(buffer.array, before, Range::ANY);
            let is_greater = this.code.less(word, other);
            this.code.keep_on_while(is_greater);
            this.code.set_item(buffer.array, at, other);
            this.code.assign(hole, before);
            this.code.close_open_ended_loop(LIKELY_SHIFTS);
            let at = this.code.read(hole);
            this.code.set_item(buffer.array, at, word);
        })
    }

    /// Drops the repeated words of a sorted buffer.
    pub fn without_repeats(&mut self, buffer: Buffer, expr: &Expr) -> Lowering<Buffer> {
        let kept = self.code.variable(
            Value::ZERO,
            Range::new(0, self.code.range(buffer.length).high),
        );
        let none = self.code.constant(i64::MIN);
        let last = self.code.variable(none, Range::ANY);
        self.for_each_place(&buffer, expr, |this, _, word| {
            let [length, before] = [kept, last].map(|variable| this.code.read(variable));
            this.code.set_item(buffer.array, length, word);
            let is_new = this.code.binary(Binary::NotEqual, word, before);
            let longer = this.code.add(length, is_new);
            this.code.assign(kept, longer);
            this.code.assign(last, word);
        })?;
        Ok(Buffer {
            length: self.code.read(kept),
            ..buffer
        })
    }

    /// The cells that are farthest along an offset come first, and ties in reading order.
    pub fn ordered_toward(&mut self, cells: Items, toward: Point, expr: &Expr) -> Lowering<Items> {
        let buffer = self.copied(cells, expr)?;
        let Word::Cell(reach) = buffer.word else {
            return Ok(Items::Buffer(buffer));
        };
        let bits = self.geometry().cell_bits;
        // With these, a word has room for the dot product above the index.
        let most = ((1 << (60 - bits)) / self.geometry().most.iter().sum::<i64>()).max(1);
        let toward = toward
            .coordinates
            .map(|along| self.bounded(along, most, expr.span));
        self.for_each_place(&buffer, expr, |this, place, mut word| {
            let cell = this.point_at(word, reach);
            for (coordinate, along) in cell.coordinates.into_iter().zip(toward) {
                let part = this.code.binary(Binary::Multiply, coordinate, along);
                let part = this.code.with(Binary::ShiftLeft, part, bits.into());
                word = this.code.subtract(word, part);
            }
            this.code.set_item(buffer.array, place, word);
        })?;
        self.sort(&buffer, expr)?;
        self.for_each_place(&buffer, expr, |this, place, word| {
            let index = this
                .code
                .with(Binary::And, word, this.geometry().last_index());
            this.code.set_item(buffer.array, place, index);
        })?;
        Ok(Items::Buffer(buffer))
    }

    /// Moves the cells that are joined to one to the front of the buffer, each after a neighbour.
    pub fn joined_to(&mut self, first: Point, buffer: Buffer, expr: &Expr) -> Lowering<Buffer> {
        let first = self.index_near_frame(first);
        let most = self.code.range(buffer.length).high;
        let [joined, done] =
            [(); 2].map(|()| self.code.variable(Value::ZERO, Range::new(0, most + 1)));
        let strides = self.geometry().strides;
        self.scoped(|this| {
            this.branch(this.path);
            this.code.open_loop();
            let [found, round] = [joined, done].map(|variable| this.code.read(variable));
            let has_more = this.code.at_most(round, found);
            this.code.keep_on_while(has_more);
            let is_first = this.code.equal(round, Value::ZERO);
            let before = this.code.with(Binary::Subtract, round, 1);
            let cell = this.code.item(buffer.array, before, Range::ANY);
            let left = this.code.subtract(buffer.length, found);
            let left = this.code.promise(left, Range::new(0, most));
            this.count_up(left, expr, false, &|_| Value::TRUE, &mut |this, step| {
                let place = this.code.add(found, step);
                let other = this.code.item(buffer.array, place, Range::ANY);
                let way = this.code.subtract(other, cell);
                let way = this.code.abs(way);
                let steps = strides.map(|stride| this.code.with(Binary::Equal, way, stride));
                let is_next = steps
                    .into_iter()
                    .fold(Value::FALSE, |any, is| this.code.or(any, is));
                let is_same = this.code.equal(other, first);
                let joins = this.code.select(is_first, is_same, is_next);
                let end = this.code.read(joined);
                let target = this.code.select(joins, end, place);
                let displaced = this.code.item(buffer.array, target, Range::ANY);
                this.code.set_item(buffer.array, place, displaced);
                this.code.set_item(buffer.array, target, other);
                let more = this.code.add(end, joins);
                this.code.assign(joined, more);
                Ok(())
            })?;
            let next = this.code.add(round, Value::ONE);
            this.code.assign(done, next);
            this.code.close_loop(most as u64 + 2);
            Ok(())
        })?;
        let length = self.code.read(joined);
        Ok(Buffer {
            length: self.code.promise(length, Range::new(0, most)),
            ..buffer
        })
    }
}
