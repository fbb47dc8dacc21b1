//! Which parts of an expression are worked out once for each case.

use crate::model::expr::{Expr, Op, Uses};

/// Puts `Op::Cached` around the largest parts that stay the same throughout a case.
pub fn mark_constant_parts(expr: &mut Expr, slots: &mut usize) {
    if expr.args.is_empty() && !matches!(expr.op, Op::Text(_) | Op::First(_) | Op::All(_)) {
        return;
    }
    // `Expr::trend` has to see `NotNegative`.
    let is_constant = expr.uses.only(Uses::READS | Uses::BOARD) && expr.op != Op::NotNegative;
    let loops = || {
        expr.nodes()
            .any(|node| matches!(node.op, Op::Aggregate(..)))
    };
    if !is_constant || loops() {
        for arg in &mut expr.args {
            mark_constant_parts(arg, slots);
        }
    }
    if is_constant {
        let placeholder = Expr::number(0, expr.span);
        *expr = std::mem::replace(expr, placeholder).through(Op::Cached(*slots));
        *slots += 1;
    }
}
