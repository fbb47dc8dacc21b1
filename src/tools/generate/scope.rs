//! Evaluates expressions over the values drafted so far, and solves them for one value.

use std::mem::discriminant;
use std::sync::Arc;

use super::plan::InputPlan;
use crate::Cell;
use crate::base::meter::Clock;
use crate::lang::model::expr::{Expr, Op, Uses};
use crate::semantics::board::{Board, Size};
use crate::semantics::eval::{Datum, Machine};

/// An expression that can be solved for one value of the input, as `r - 1` can for `r`.
#[derive(Clone, Copy)]
pub struct SlotLink<'a> {
    pub whole: &'a Expr,
    /// The node that stands for the value.
    pub leaf: &'a Expr,
    pub slot: usize,
    /// Which letter, if the value is a word.
    pub letter: Option<usize>,
}

pub struct DraftScope<'a>(Machine<'a>);

impl<'a> DraftScope<'a> {
    pub fn new(plan: &InputPlan<'a>, clock: &Clock) -> Self {
        Self(Machine::new(plan.model, clock.clone()))
    }

    /// Ignores a datum of another type than the slot's: one cell of a layer must not replace its list.
    pub fn set(&mut self, slot: usize, datum: Datum) {
        if discriminant(&datum) == discriminant(self.get(slot)) {
            self.0.set_read(slot, datum);
        }
    }

    pub fn get(&self, slot: usize) -> &Datum {
        &self.0.reads()[slot]
    }

    /// The board has a size but no cells, so nothing that looks at one is worked out.
    pub fn set_size(&mut self, size: Size) {
        let mut board = Board::default();
        board.size = size;
        self.0.set_board(Arc::new(board));
    }

    fn machine_for(&mut self, expr: &Expr) -> Option<&mut Machine<'a>> {
        if expr.nodes().any(|node| matches!(node.op, Op::Cached(_))) {
            self.0.clear_heap();
        }
        let model = self.0.model();
        // An expression of a named search may use slots that the file's own machine does not have.
        let is_unknown = |node: &Expr| match node.op {
            Op::First(_) | Op::All(_) => true,
            Op::Read(slot) => slot >= model.reads.len(),
            Op::Cached(slot) => slot >= model.cache_slots,
            Op::Aggregate(_, _, local) => local >= model.local_slots,
            _ => false,
        };
        let is_known =
            expr.uses.is_subset(Uses::READS | Uses::BOARD) && !expr.nodes().any(is_unknown);
        is_known.then_some(&mut self.0)
    }

    pub fn number(&mut self, expr: &Expr) -> Option<i64> {
        self.machine_for(expr)?.integer(expr).ok()
    }

    pub fn cell(&mut self, expr: &Expr) -> Option<Cell> {
        self.machine_for(expr)?.point(expr).ok()
    }

    /// The value that makes the whole expression `target`, or nearly so where it is multiplied.
    pub fn solve(&mut self, link: SlotLink, mut target: i64) -> Option<i64> {
        let mut expr = link.whole;
        while !std::ptr::eq(expr, link.leaf) {
            let side = expr
                .args
                .iter()
                .position(|arg| arg.nodes().any(|node| std::ptr::eq(node, link.leaf)))?;
            let other = if expr.args.len() == 2 {
                self.number(&expr.args[1 - side])?
            } else {
                0
            };
            target = match (&expr.op, side) {
                (Op::Add, _) => target.checked_sub(other)?,
                (Op::Subtract, 0) => target.checked_add(other)?,
                (Op::Subtract, _) => other.checked_sub(target)?,
                (Op::Multiply, _) => target.checked_div(other)?,
                (Op::Divide, _) => target.checked_mul(other)?,
                (Op::Negate, _) => target.checked_neg()?,
                _ => target,
            };
            expr = &expr.args[side];
        }
        Some(target)
    }
}

/// The operands that `DraftScope::solve` can reach.
pub fn terms<'a>(expr: &'a Expr, found: &mut Vec<&'a Expr>) {
    match expr.op {
        Op::Add | Op::Subtract | Op::Multiply | Op::Negate | Op::Cached(_) => {
            expr.args.iter().for_each(|arg| terms(arg, found));
        }
        Op::Divide => terms(&expr.args[0], found),
        _ => found.push(expr),
    }
}
