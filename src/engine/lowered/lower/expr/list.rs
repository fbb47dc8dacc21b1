//! Lists, texts and sets that no move changes.

use std::rc::Rc;

use super::super::constant::Constant;
use super::super::lowerer::Lowerer;
use super::super::tables::{Content, Parameter};
use super::super::{Lowering, decline};
use super::aggregate::Fold;
use super::aggregate::Items;
use super::{Item, Number, Point};
use crate::engine::lowered::kernel::{Binary, Range, Value};
use crate::lang::model::Type;
use crate::lang::model::expr::Expr;

#[derive(Clone)]
pub enum List<'a> {
    Literal(Rc<[Item<'a>]>),
    Stored(Stored<'a>),
}

/// A run of items in the table of a constant.
#[derive(Clone)]
pub struct Stored<'a> {
    constant: &'a Expr,
    words: Range,
    longest: i64,
    item: Type,
    start: Value,
    length: Value,
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn list(&mut self, expr: &'a Expr) -> Lowering<List<'a>> {
        match self.item(expr)? {
            Item::List(list) => Ok(list),
            Item::Number(_) | Item::Point(_) => decline(expr, "this is not a list"),
        }
    }

    pub(super) fn stored(
        &mut self,
        constant: &'a Expr,
        words: Range,
        longest: i64,
    ) -> Lowering<List<'a>> {
        let Some((_, item)) = constant.ty.items() else {
            return decline(constant, "this is not a list");
        };
        let length = self.parameter(Parameter::Length(constant.into()), Range::new(0, longest));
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
        }
    }

    pub(super) fn index(&mut self, expr: &'a Expr) -> Lowering<Item<'a>> {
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
            List::Stored(stored) => {
                let index = self.code.select(is_in_range, index, Value::ZERO);
                Ok(self.stored_item(&stored, index))
            }
        }
    }

    /// `index` must be 0 or in range.
    pub(super) fn stored_item(&mut self, list: &Stored<'a>, index: Value) -> Item<'a> {
        let skipped = self
            .code
            .with(Binary::Multiply, index, Constant::words_of(&list.item));
        let first = self.code.add(list.start, skipped);
        let mut word = |place: i64| {
            let index = self.code.with(Binary::Add, first, place);
            self.load(Content::Items(list.constant.into()), index, list.words)
        };
        if list.item.is_point() {
            let point = Point {
                coordinates: [word(0), word(1), word(2)],
                index: None,
            };
            Item::Point(self.modest_point(point, list.constant))
        } else if let Some((_, item)) = list.item.items() {
            let (start, length) = (word(0), word(1));
            let length = self.code.clamp(length, Range::new(0, list.longest));
            Item::List(List::Stored(Stored {
                item,
                start,
                length,
                ..*list
            }))
        } else {
            Item::Number(Number::finite(word(0)))
        }
    }

    pub(super) fn list_contains(
        &mut self,
        list: List<'a>,
        member: &Item,
        expr: &'a Expr,
    ) -> Lowering<Value> {
        let items = self.items_of_list(list);
        let is_member =
            |this: &mut Self, item| Ok(Number::finite(this.are_equal(&item, member, expr)?));
        Ok(self.fold(Fold::Any, items, expr, is_member)?.value)
    }

    pub(super) fn items_of_list(&mut self, list: List<'a>) -> Items<'a> {
        match list {
            List::Literal(items) => Items::Few(
                items
                    .iter()
                    .map(|item| (Value::TRUE, item.clone()))
                    .collect(),
            ),
            List::Stored(stored) => Items::Stored(stored.length, stored),
        }
    }
}
