//! Sets and lists that are made from others, item by item.
//!
//! A few items stay in registers, each with a test for whether it is present. More go into a buffer.

use super::super::forms::Form;
use super::super::lowerer::Lowerer;
use super::super::{Lowering, decline};
use super::{Item, Items};
use crate::engine::lowered::kernel::{Unary, Value};
use crate::lang::model::expr::{Expr, Fold, Op};

/// More than this many are not compared pair by pair.
const MOST_IN_REGISTERS: usize = 32;

/// Gives whether an item is kept, and what it becomes.
type Change<'c, 'l, 'a> = &'c mut dyn FnMut(&mut Lowerer<'l, 'a>, Item) -> Lowering<(Value, Item)>;

impl<'l, 'a> Lowerer<'l, 'a> {
    /// The items of a list in their order, or the members of a set in sorted order.
    pub fn items_of(&mut self, owner: &Expr) -> Lowering<Items> {
        match self.members(owner)? {
            (items, true) => Ok(items),
            (items, false) => self.sorted(items, owner),
        }
    }

    /// The same in whatever order is quickest. Also says whether that is the usual one.
    pub fn members(&mut self, owner: &Expr) -> Lowering<(Items, bool)> {
        self.is_within_budget()?;
        if let Some(set) = self.set_of_state(owner)? {
            return Ok((self.members_of_fields(set), true));
        }
        let args = &owner.args[..];
        Ok(match &owner.op {
            _ if self.is_constant(owner) => (self.items_of_value(owner)?, true),
            Op::Pieces if self.outermost.is_none() => {
                let cells = self.covered_cells()?.into_iter();
                (
                    Items::Few(
                        cells
                            .map(|(_, cell)| (Value::TRUE, Item::Point(cell)))
                            .collect(),
                    ),
                    false,
                )
            }
            &Op::State(state) => match &self.packing().forms[state] {
                Form::Near(offsets) => (Items::Few(self.near_members(state, offsets)), true),
                _ => (self.list_of_state(state), true),
            },
            Op::Now(tiles) => (self.now(tiles, owner)?, true),
            Op::Group if self.model.wraps() => {
                return decline(owner, "this `group` may go round the board");
            }
            Op::Group => {
                let first = self.point(&args[0])?;
                let (members, _) = self.members(&args[1])?;
                let members = self.copied(members, owner)?;
                (Items::Buffer(self.joined_to(first, members, owner)?), false)
            }
            Op::Aggregate(Fold::List | Fold::Set, ..) => self.collected(owner)?,
            Op::Append | Op::Union | Op::Insert(_) => {
                let [(first, _), (second, _)] = [self.members(&args[0])?, self.operand(owner)?];
                let all = self.chained(first, second, owner)?;
                if owner.op == Op::Append {
                    (all, true)
                } else {
                    self.distinct(all, owner)?
                }
            }
            Op::Difference | Op::Remove(_) => {
                let (all, is_sorted) = self.members(&args[0])?;
                let is_asked = owner.op == Op::Difference && args[1].cannot_fail();
                let taken = (!is_asked).then(|| self.operand(owner)).transpose()?;
                let rest = self.mapped(all, owner, &mut |this, item| {
                    let is_taken = match &taken {
                        Some((taken, _)) => this.is_among(&item, taken.clone(), owner)?,
                        None => this.contains(&args[1], &item)?,
                    };
                    Ok((this.code.not(is_taken), item))
                })?;
                (rest, is_sorted)
            }
            Op::If => {
                let test = self.truth(&args[0])?;
                let otherwise = self.code.not(test);
                let mut branch = |test: Value, expr: &Expr| {
                    self.under(test, |this| {
                        let items = this.items_of(expr)?;
                        this.mapped(items, owner, &mut |_, item| Ok((test, item)))
                    })
                };
                let (yes, no) = (branch(test, &args[1])?, branch(otherwise, &args[2])?);
                (self.chained(yes, no, owner)?, true)
            }
            _ => (self.items_of_value(owner)?, true),
        })
    }

    /// What is added to a collection, or taken from it.
    fn operand(&mut self, expr: &Expr) -> Lowering<(Items, bool)> {
        match expr.op {
            Op::Insert(_) | Op::Remove(_) => Ok((
                Items::Few(vec![(Value::TRUE, self.item(&expr.args[1])?)]),
                true,
            )),
            _ => self.members(&expr.args[1]),
        }
    }

    fn items_of_value(&mut self, owner: &Expr) -> Lowering<Items> {
        let list = self.list(owner)?;
        Ok(self.items_of_list(list))
    }

    /// A `list` or a `set` aggregate.
    fn collected(&mut self, expr: &Expr) -> Lowering<(Items, bool)> {
        let aggregate = expr.as_aggregate().expect("it is an aggregate");
        let is_list = aggregate.fold == Fold::List;
        let items = self.items_over(aggregate.over, &expr.args, is_list)?;
        let outer = self.locals[aggregate.slot].take();
        let all = self.mapped(items, expr, &mut |this, item| {
            this.locals[aggregate.slot] = Some(item);
            let is_kept =
                (aggregate.filter).map_or(Ok(Value::TRUE), |filter| this.truth(filter))?;
            Ok((
                is_kept,
                this.under(is_kept, |this| this.item(aggregate.body))?,
            ))
        });
        self.locals[aggregate.slot] = outer;
        if is_list {
            Ok((all?, true))
        } else {
            self.distinct(all?, expr)
        }
    }

    pub fn mapped(
        &mut self,
        items: Items,
        expr: &Expr,
        change: Change<'_, 'l, 'a>,
    ) -> Lowering<Items> {
        if let Items::Few(few) = items {
            let mut changed = Vec::new();
            for (is_there, item) in few {
                let (is_kept, item) = self.under(is_there, |this| change(this, item))?;
                changed.push((self.code.and(is_there, is_kept), item));
            }
            changed.retain(|&(is_there, _)| is_there != Value::FALSE);
            return Ok(Items::Few(changed));
        }
        let mut filler = self.new_filler(self.most_items(&items));
        self.for_each(items, expr, &|_| Value::TRUE, &mut |this, item| {
            let changed = change(this, item)?;
            this.push(&mut filler, changed, expr)
        })?;
        Ok(Items::Buffer(self.filled(&filler)))
    }

    pub(super) fn chained(&mut self, first: Items, second: Items, expr: &Expr) -> Lowering<Items> {
        if let (Items::Few(first), Items::Few(second)) = (&first, &second) {
            return Ok(Items::Few([&first[..], second].concat()));
        }
        let mut filler = self.new_filler(
            self.most_items(&first)
                .saturating_add(self.most_items(&second)),
        );
        self.push_all(&mut filler, first, expr)?;
        self.push_all(&mut filler, second, expr)?;
        Ok(Items::Buffer(self.filled(&filler)))
    }

    pub(super) fn sorted(&mut self, items: Items, expr: &Expr) -> Lowering<Items> {
        if matches!(&items, Items::Few(few) if few.len() <= 1) {
            return Ok(items);
        }
        let buffer = self.copied(items, expr)?;
        self.sort(&buffer, expr)?;
        Ok(Items::Buffer(buffer))
    }

    /// Also says whether they are now sorted.
    fn distinct(&mut self, items: Items, expr: &Expr) -> Lowering<(Items, bool)> {
        let few = match items {
            Items::Few(few) if few.len() <= MOST_IN_REGISTERS => few,
            items => {
                let buffer = self.copied(items, expr)?;
                self.sort(&buffer, expr)?;
                return Ok((Items::Buffer(self.without_repeats(buffer, expr)?), true));
            }
        };
        let mut kept: Vec<(Value, Item)> = Vec::new();
        for (mut is_new, item) in few {
            for (is_there, other) in &mut kept {
                let is_same = self.are_equal(&item, other, expr)?;
                if is_same == Value::TRUE {
                    *is_there = self
                        .code
                        .or(*is_there, std::mem::replace(&mut is_new, Value::FALSE));
                } else {
                    let repeats = self.code.and(*is_there, is_same);
                    is_new = self.code.and_not(is_new, repeats);
                }
            }
            kept.extend((is_new != Value::FALSE).then_some((is_new, item)));
        }
        Ok((Items::Few(kept), false))
    }

    pub(super) fn is_among(&mut self, member: &Item, items: Items, expr: &Expr) -> Lowering<Value> {
        self.any_of(items, expr, |this, item| {
            this.are_equal(&item, member, expr)
        })
    }

    pub(super) fn count(&mut self, items: &Items) -> Value {
        let parts: Vec<Value> = match items {
            Items::Few(few) => few.iter().map(|&(is_there, _)| is_there).collect(),
            Items::Bits(set) => set
                .fields
                .iter()
                .map(|&word| self.code.unary(Unary::CountOnes, word))
                .collect(),
            Items::Stored(count, _) | Items::Numbers(count, _) => vec![*count],
            Items::Buffer(buffer) => vec![buffer.length],
            Items::Box(..) => unreachable!("a box is counted as a set"),
        };
        parts
            .into_iter()
            .fold(Value::ZERO, |sum, part| self.code.add(sum, part))
    }

    /// They are equal if they are as large, and one holds every member of the other.
    pub(super) fn have_same_members(&mut self, expr: &Expr) -> Lowering<Value> {
        let is_quick_to_ask =
            |set: &Expr| set.cannot_fail() && !matches!(set.op, Op::EmptySet | Op::Cached(_));
        let [asked, listed] = match [&expr.args[0], &expr.args[1]] {
            [left, right] if is_quick_to_ask(right) && !is_quick_to_ask(left) => [right, left],
            sides => sides,
        };
        let others = (!asked.cannot_fail())
            .then(|| self.members(asked))
            .transpose()?;
        let size = match &others {
            Some((others, _)) => self.count(others),
            None => self.size(asked)?,
        };
        let (members, _) = self.members(listed)?;
        let count = self.count(&members);
        let is_as_large = self.code.equal(size, count);
        let lacks_one = self.under(is_as_large, |this| {
            this.any_of(members, expr, |this, member| {
                let is_shared = match &others {
                    Some((others, _)) => this.is_among(&member, others.clone(), expr)?,
                    None => this.contains(asked, &member)?,
                };
                Ok(this.code.not(is_shared))
            })
        })?;
        Ok(self.code.and_not(is_as_large, lacks_one))
    }
}
