//! Lists, texts and sets as values. A set is the list of its members, in sorted order.

use std::rc::Rc;

use super::super::constant::{Flat, Written};
use super::super::lowerer::Lowerer;
use super::super::tables::{Content, Parameter};
use super::super::{Lowering, decline};
use super::buffer::{Buffer, Word};
use super::{Item, Items, Number, Point};
use crate::engine::lowered::kernel::{Binary, Range, Value};
use crate::lang::model::Type;
use crate::lang::model::expr::{Expr, Op};

#[derive(Clone)]
pub enum List {
    Literal(Rc<[Item]>),
    Stored(Stored),
    Buffer(Buffer),
}

/// A run of items in the table of a constant.
#[derive(Clone)]
pub struct Stored {
    constant: Written,
    words: Range,
    longest: i64,
    item: Type,
    start: Value,
    length: Value,
}

impl Lowerer<'_, '_> {
    pub(super) fn list(&mut self, expr: &Expr) -> Lowering<List> {
        match self.item(expr)? {
            Item::List(list) => Ok(list),
            Item::Number(_) | Item::Point(_) => decline(expr, "this is not a list"),
        }
    }

    pub(super) fn stored(&mut self, constant: &Expr, words: Range, longest: i64) -> Lowering<List> {
        let Some((_, item)) = constant.ty.items() else {
            return decline(constant, "this is not a list");
        };
        let constant = self.facts.written(constant);
        let length = self.parameter(Parameter::Length(constant.clone()), Range::new(0, longest));
        Ok(List::Stored(Stored {
            constant,
            words,
            longest,
            item,
            start: Value::ZERO,
            length,
        }))
    }

    pub(super) fn length(&mut self, list: &List) -> Value {
        match list {
            List::Literal(items) => self.code.constant(items.len() as i64),
            List::Stored(stored) => stored.length,
            List::Buffer(buffer) => buffer.length,
        }
    }

    pub(super) fn index(&mut self, expr: &Expr) -> Lowering<Item> {
        let list = self.list(&expr.args[0])?;
        let index = self.integer(&expr.args[1])?;
        let length = self.length(&list);
        let is_in_range = self.code.binary(Binary::Below, index, length);
        self.fault_unless(is_in_range, expr.span);
        match list {
            List::Literal(items) => {
                let Some((last, others)) = items.split_last() else {
                    return decline(expr, "this list is empty");
                };
                let mut chosen = last.clone();
                for (place, item) in others.iter().enumerate() {
                    let is_chosen = self.code.with(Binary::Equal, index, place as i64);
                    chosen = self.select_item(is_chosen, item.clone(), chosen, expr)?;
                }
                Ok(chosen)
            }
            List::Buffer(buffer) => {
                let word = self.code.item(buffer.array, index, Range::ANY);
                let harmless = match buffer.word {
                    Word::Number(range) => self.code.constant(range.low),
                    Word::Cell(_) => self.index_on_frame(Point::STAY),
                };
                let is_real = self.code.and(self.path, is_in_range);
                let word = self.code.select(is_real, word, harmless);
                match self.item_of_word(word, buffer.word) {
                    Item::Number(_) if expr.ty.is_point() => decline(expr, "this list is empty"),
                    item => Ok(item),
                }
            }
            List::Stored(stored) => {
                let index = self.code.select(is_in_range, index, Value::ZERO);
                Ok(self.stored_item(&stored, index))
            }
        }
    }

    /// `index` must be 0 or in range.
    pub(super) fn stored_item(&mut self, list: &Stored, index: Value) -> Item {
        let skipped = self
            .code
            .with(Binary::Multiply, index, Flat::words_of(&list.item));
        let first = self.code.add(list.start, skipped);
        let mut word = |place: i64| {
            let index = self.code.with(Binary::Add, first, place);
            self.load(Content::Items(list.constant.clone()), index, list.words)
        };
        if list.item.is_point() {
            let point = Point::at([word(0), word(1), word(2)]);
            Item::Point(self.modest_point(point, &list.constant))
        } else if let Some((_, item)) = list.item.items() {
            let (start, length) = (word(0), word(1));
            let length = self.code.clamp(length, Range::new(0, list.longest));
            Item::List(List::Stored(Stored {
                item,
                start,
                length,
                ..list.clone()
            }))
        } else {
            Item::Number(Number::finite(word(0)))
        }
    }

    pub(super) fn list_contains(&mut self, owner: &Expr, member: &Item) -> Lowering<Value> {
        let list = self.list(owner)?;
        if let (List::Stored(set), true) = (&list, owner.ty.is_set()) {
            let last = self.code.with(Binary::Subtract, set.length, 1);
            let place = self.least_passing(Value::ZERO, last, |this, index| {
                let item = this.stored_item(set, index);
                Ok(this.is_at_most(member, &item))
            })?;
            let index = self.code.select(place.is_never, Value::ZERO, place.value);
            let item = self.stored_item(set, index);
            let is_same = self.are_equal(&item, member, owner)?;
            return Ok(self.code.and_not(is_same, place.is_never));
        }
        let items = self.items_of_list(list);
        self.is_among(member, items, owner)
    }

    /// In the order of a set's members.
    fn is_at_most(&mut self, left: &Item, right: &Item) -> Value {
        match (left, right) {
            (Item::Number(left), Item::Number(right)) => self.is_ordered(false, *left, *right),
            (Item::Point(left), Item::Point(right)) => {
                let axes = left.coordinates.into_iter().zip(right.coordinates).rev();
                axes.fold(Value::TRUE, |by_later_axes, (left, right)| {
                    let (is_same, is_less) =
                        (self.code.equal(left, right), self.code.less(left, right));
                    self.code.select(is_same, by_later_axes, is_less)
                })
            }
            _ => Value::FALSE,
        }
    }

    /// A list or a set that is made from its items.
    pub(super) fn made_list(&mut self, expr: &Expr) -> Lowering<Item> {
        let items = self.items_of(expr)?;
        self.list_of_items(items, expr).map(Item::List)
    }

    fn list_of_items(&mut self, items: Items, expr: &Expr) -> Lowering<List> {
        Ok(match items {
            Items::Few(few) if few.iter().all(|&(is_there, _)| is_there == Value::TRUE) => {
                List::Literal(few.into_iter().map(|(_, item)| item).collect())
            }
            Items::Stored(_, stored) => List::Stored(stored),
            Items::Buffer(buffer) => List::Buffer(buffer),
            items => List::Buffer(self.copied(items, expr)?),
        })
    }

    /// `take`, `sorted`, or a list with one item replaced.
    pub(super) fn changed_list(&mut self, expr: &Expr) -> Lowering<Item> {
        let items = self.items_of(&expr.args[0])?;
        let items = match expr.op {
            Op::Take => {
                let mut buffer = match items {
                    Items::Buffer(buffer) => buffer,
                    items => self.copied(items, expr)?,
                };
                let Number { value, is_never } = self.number(&expr.args[1])?;
                let count = self.code.select(is_never, buffer.length, value);
                let count = self.code.with(Binary::Max, count, 0);
                buffer.length = self.code.binary(Binary::Min, buffer.length, count);
                Items::Buffer(buffer)
            }
            Op::Replace => self.replaced(items, expr)?,
            _ => self.sorted(items, expr)?,
        };
        self.list_of_items(items, expr).map(Item::List)
    }

    fn replaced(&mut self, items: Items, expr: &Expr) -> Lowering<Items> {
        let (index, length) = (self.integer(&expr.args[1])?, self.count(&items));
        let is_in_range = self.code.binary(Binary::Below, index, length);
        self.fault_unless(is_in_range, expr.span);
        let new = self.item(&expr.args[2])?;
        let buffer = match items {
            Items::Buffer(buffer) => buffer,
            items => self.copied(items, expr)?,
        };
        self.mapped(
            Items::Numbers(length, Value::ZERO),
            expr,
            &mut |this, place| {
                let Item::Number(place) = place else {
                    unreachable!("it runs over numbers")
                };
                let (old, is_new) = (
                    this.buffer_item(&buffer, place.value),
                    this.code.equal(place.value, index),
                );
                Ok((
                    Value::TRUE,
                    this.select_item(is_new, new.clone(), old, expr)?,
                ))
            },
        )
    }

    pub fn items_of_list(&mut self, list: List) -> Items {
        match list {
            List::Literal(items) => Items::Few(
                items
                    .iter()
                    .map(|item| (Value::TRUE, item.clone()))
                    .collect(),
            ),
            List::Stored(stored) => Items::Stored(stored.length, stored),
            List::Buffer(buffer) => Items::Buffer(buffer),
        }
    }
}
