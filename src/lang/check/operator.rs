//! What each operator means for the types on its two sides.

use super::{Checked, Checker, Type};
use crate::base::error::{Fault, Span};
use crate::lang::model::expr::{Element, Expr, Op, Uses};
use crate::lang::syntax::ast::{self, Operator};

impl<'t> Checker<'t> {
    pub(super) fn negate(&mut self, written: &'t ast::Expr, span: Span) -> Checked<Expr> {
        let typed = self.infer(written)?;
        if typed.ty.is_point() {
            let is_pair = typed.ty == Type::Pair;
            let mut offset = self.fit(typed, &Type::Offset, written.span)?;
            if is_pair {
                // `fit` lets a negated pair stand for a cell, and recognises it by this type.
                offset.ty = Type::Pair;
            }
            return self.build(
                Op::Scale,
                vec![offset, Expr::number(-1, span)],
                Type::Offset,
                span,
            );
        }
        match self.fit(typed, &Type::Integer, written.span)? {
            Expr {
                op: Op::Number(number),
                ..
            } => self.build(Op::Number(-number), Vec::new(), Type::Integer, span),
            number => self.build(Op::Negate, vec![number], Type::Integer, span),
        }
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        written: &'t [ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let (op, operands) = match operator {
            Operator::Or => (Op::Or, Type::Bool),
            Operator::And => (Op::And, Type::Bool),
            Operator::Less | Operator::Greater => (Op::Less, Type::Integer),
            Operator::AtMost | Operator::AtLeast => (Op::AtMost, Type::Integer),
            Operator::Equal | Operator::NotEqual => {
                let sides = self.infer_all(written)?;
                let (sides, _) = self.unify(sides, written)?;
                let op = match operator {
                    Operator::Equal => Op::Equal,
                    _ => Op::NotEqual,
                };
                return self.build(op, sides, Type::Bool, span);
            }
            _ => {
                let left = self.infer(&written[0]);
                let right = self.infer(&written[1]);
                let spans = [written[0].span, written[1].span];
                return self.combine(operator, [left?, right?], spans, span);
            }
        };
        let mut sides = self.expect_all(written, &[operands])?;
        if matches!(operator, Operator::Greater | Operator::AtLeast) {
            sides.reverse();
        }
        self.build(op, sides, Type::Bool, span)
    }

    fn combine(
        &mut self,
        operator: Operator,
        [left, right]: [Expr; 2],
        spans: [Span; 2],
        span: Span,
    ) -> Checked<Expr> {
        let adds = operator == Operator::Add;
        let adds_or_subtracts = adds || operator == Operator::Subtract;
        if operator == Operator::In {
            let right = with_elements_like(right, &left.ty);
            let (collection, item) = self.items(&right, spans[1])?;
            let item = item.join(&left.ty).unwrap_or(item);
            let args = vec![right, self.fit(left, &item, spans[0])?];
            return self.build(Op::Contains(collection), args, Type::Bool, span);
        }
        let joins_lists = adds && left.ty.is_list();
        if joins_lists || adds_or_subtracts && left.ty.is_set() && right.ty.is_set() {
            let Some(ty) = left.ty.join(&right.ty) else {
                return self.mismatch(&left.ty.to_string(), &right.ty, spans[1]);
            };
            let sides = vec![
                self.fit(left, &ty, spans[0])?,
                self.fit(right, &ty, spans[1])?,
            ];
            let op = match adds {
                true if joins_lists => Op::Append,
                true => Op::Union,
                false => Op::Difference,
            };
            return self.build(op, sides, ty, span);
        }
        let left = with_elements_like(left, &right.ty);
        if let (&Type::Set(element), true) = (&left.ty, adds_or_subtracts) {
            let (_, item) = self.items(&left, spans[0])?;
            let args = vec![left, self.fit(right, &item, spans[1])?];
            let op = if adds { Op::Insert } else { Op::Remove };
            return self.build(op(element), args, Type::Set(element), span);
        }
        if adds_or_subtracts && left.ty.is_point() && right.ty.is_point() {
            return self.shift(adds, left, right, span);
        }
        if operator == Operator::Multiply && (left.ty.is_point() || right.ty.is_point()) {
            let mut sides = [(left, spans[0]), (right, spans[1])];
            if !sides[0].0.ty.is_point() {
                sides.reverse();
            }
            let [(offset, offset_span), (factor, factor_span)] = sides;
            let args = vec![
                self.fit(offset, &Type::Offset, offset_span)?,
                self.fit(factor, &Type::Integer, factor_span)?,
            ];
            return self.build(Op::Scale, args, Type::Offset, span);
        }
        if adds_or_subtracts && left.ty.is_point() {
            return self.mismatch("an offset", &right.ty, spans[1]);
        }
        let mut sides = vec![
            self.fit(left, &Type::Integer, spans[0])?,
            self.fit(right, &Type::Integer, spans[1])?,
        ];
        let op = match operator {
            Operator::Add => Op::Add,
            Operator::Subtract => Op::Subtract,
            Operator::Multiply => Op::Multiply,
            Operator::Divide => Op::Divide,
            _ => Op::Remainder,
        };
        if matches!(op, Op::Multiply | Op::Divide) && Uses::of(&sides).intersects(Uses::ELAPSED) {
            sides = sides.into_iter().map(checked_factor).collect();
        }
        self.build(op, sides, Type::Integer, span)
    }

    fn shift(&mut self, adds: bool, left: Expr, right: Expr, span: Span) -> Checked<Expr> {
        use Type::{Cell, Offset, Pair};
        let ty = match (&left.ty, &right.ty, adds) {
            (Cell, Cell, true) | (Offset, Cell, false) => {
                let verb = if adds {
                    "add a cell to a cell"
                } else {
                    "subtract a cell from an offset"
                };
                let fault = Fault::at(span, format!("cannot {verb}")).label("has no meaning");
                return self
                    .fail(fault.help("cell ± offset is a cell, and cell − cell is an offset"));
            }
            (_, Cell, false) | (Offset, Offset, _) | (Offset, Pair, false) => Offset,
            (Cell, Pair, false) => Pair,
            (Cell, ..) | (_, Cell, true) => Cell,
            _ => Pair,
        };
        let from_cell = ty != Offset && (left.ty == Cell || right.ty == Cell);
        // The cell comes first, where the move table looks for it.
        let args = if adds && right.ty == Cell {
            vec![right, left]
        } else {
            vec![left, right]
        };
        let expr = self.build(if adds { Op::Shift } else { Op::Unshift }, args, ty, span)?;
        Ok(if from_cell { self.wrapped(expr) } else { expr })
    }
}

/// A negative factor of `elapsed` would make a sooner arrival look later, so one that is not a literal is checked.
fn checked_factor(side: Expr) -> Expr {
    if side.uses.intersects(Uses::ELAPSED) || matches!(side.op, Op::Number(_)) {
        return side;
    }
    side.through(Op::NotNegative)
}

/// `{}` and `[]` take their type from the item that meets them.
fn with_elements_like(mut set: Expr, item: &Type) -> Expr {
    if set.ty == Type::EmptySet {
        set.ty = Type::Set(if item.is_point() {
            Element::Cell
        } else {
            Element::Number
        });
    } else if set.ty == Type::EmptyList {
        set.ty = Type::List(Box::new(item.clone()));
    }
    set
}
