//! Sets and lists that are written out or made by a function.

use super::{Checked, Checker};
use crate::base::error::{Fault, Span};
use crate::lang::model::Tiles;
use crate::lang::model::Type;
use crate::lang::model::expr::{Collection, Element, Expr, Fold, Op, Over, Uses};
use crate::lang::syntax::ast;

impl<'t> Checker<'t> {
    pub(super) fn list(&mut self, written: &'t [ast::Expr], span: Span) -> Checked<Expr> {
        if written.is_empty() {
            return Ok(Expr::leaf(Op::List, Type::EmptyList, span));
        }
        let items = self.infer_all(written)?;
        let (items, ty) = self.unify(items, written)?;
        self.build(Op::List, items, Type::List(Box::new(ty)), span)
    }

    /// `{a, b}` is `set(x in [a, b]: x)`.
    pub(super) fn set_literal(&mut self, written: &'t [ast::Expr], span: Span) -> Checked<Expr> {
        if written.is_empty() {
            return Ok(Expr::leaf(Op::EmptySet, Type::EmptySet, span));
        }
        let list = self.list(written, span)?;
        let (_, item) = self.items(&list, span)?;
        self.set_of_items(Over::Items(Collection::List), vec![list], item, span)
    }

    /// The set of what an aggregate would run over.
    pub(super) fn set_of_items(
        &mut self,
        over: Over,
        mut args: Vec<Expr>,
        item: Type,
        span: Span,
    ) -> Checked<Expr> {
        let (slot, ty) = (self.new_local_slot(), self.set_type(&item, span)?);
        args.push(Expr::leaf(Op::Local(slot), item, span));
        self.build(Op::Aggregate(Fold::Set, over, slot), args, ty, span)
    }

    pub(super) fn set_type(&mut self, member: &Type, span: Span) -> Checked<Type> {
        match member {
            Type::Integer | Type::Character => Ok(Type::Set(Element::Number)),
            Type::Cell | Type::Pair => Ok(Type::Set(Element::Cell)),
            _ => self.fail(
                Fault::at(span, format!("a member of a set cannot be {member}"))
                    .label("not a number or a cell")
                    .help("a list can hold anything, as in `[north, east]`"),
            ),
        }
    }

    /// A set or a list of cells. One cell counts as a list of it.
    pub(super) fn cells(&mut self, written: &'t ast::Expr) -> Checked<Expr> {
        let cells = self.infer(written)?;
        let list = Type::List(Box::new(Type::Cell));
        match &cells.ty {
            Type::Cell | Type::Pair => Ok(self
                .fit(cells, &Type::Cell, written.span)?
                .inside(Op::List, list)),
            ty if ty.is_set() => self.fit(cells, &Type::Set(Element::Cell), written.span),
            ty if ty.is_list() => self.fit(cells, &list, written.span),
            ty => self.mismatch("a cell, or a set or a list of cells", ty, written.span),
        }
    }

    /// Where there is no position, `now` is `all`.
    pub(super) fn now(&mut self, tiles: Tiles, span: Span) -> Checked<Expr> {
        self.permit(Uses::BOARD, "`now`", span)?;
        let all = Expr::leaf(Op::All(tiles), Type::Set(Element::Cell), span);
        let has_position = self.scope.allowed.intersects(Uses::STATE) || self.scope.defines_value;
        Ok(if has_position {
            self.at_end(all.through(Op::Now(tiles)))
        } else {
            all
        })
    }

    pub(super) fn take(
        &mut self,
        list: &'t ast::Expr,
        count: &'t ast::Expr,
        span: Span,
    ) -> Checked<Expr> {
        let (owner, count) = (self.infer(list), self.expect(count, &Type::Integer));
        let owner = owner?;
        if !owner.ty.is_list() && owner.ty != Type::Text {
            return self.mismatch("a list", &owner.ty, list.span);
        }
        let ty = owner.ty.clone();
        self.build(Op::Take, vec![owner, count?], ty, span)
    }

    pub(super) fn sorted(&mut self, written: &'t ast::Expr, span: Span) -> Checked<Expr> {
        let list = self.infer(written)?;
        let element = match &list.ty {
            Type::List(item) if item.is_number() => Element::Number,
            Type::List(item) if matches!(**item, Type::Cell | Type::Pair) => Element::Cell,
            ty => return self.mismatch("a list of numbers or of cells", ty, written.span),
        };
        let ty = list.ty.clone();
        self.build(Op::Sorted(element), vec![list], ty, span)
    }
}
