//! Which parts of an expression are worked out once for each case, or once for each answer.

use std::mem::{replace, take};

use rustc_hash::FxHashMap;

use crate::base::error::Span;
use crate::lang::model::expr::{Expr, Fact, Fold, Op, Uses};
use crate::lang::model::{Model, Type};

/// Wraps the cacheable parts of a normalized model in `Op::Cached`.
pub fn mark_all(model: &mut Model) {
    let mut output = take(&mut model.output);
    let mut otherwise = take(&mut model.otherwise);
    let mut promises = take(&mut model.promises);
    let mut marker = Marker::default();

    let values = Uses::of(model.tiles.iter().flat_map(|tile| &tile.value));
    let cells_stay = !values.intersects(Uses::SEARCHES)
        && model.changed_cells.is_none()
        && model.tiles.iter().all(|tile| tile.destruction.is_none());
    for expr in model.exprs_mut() {
        marker.mark(expr, &|expr| {
            is_constant(expr) || cells_stay && loops_over_board(expr)
        });
    }

    for expr in model.input_exprs_mut() {
        marker.mark(expr, &|expr| {
            is_costly(expr) && !expr.uses.intersects(Uses::HERE) && !expr.uses_variable(&|_| true)
        });
    }

    let tests = promises.tests.iter_mut().map(|(test, _)| test);
    for piece in output.iter_mut().chain(&mut otherwise).chain(tests) {
        marker.mark_piece(piece, &|expr| is_costly(expr) && is_of_case(expr));
    }
    model.first_answer_slot = marker.slots;
    for piece in output.iter_mut().chain(&mut otherwise) {
        marker.mark_piece(piece, &|expr| {
            is_costly(expr) && !is_of_case(expr) && !expr.uses.intersects(Uses::LOCALS)
        });
    }
    model.cache_slots = marker.slots;
    model.output = output;
    model.otherwise = otherwise;
    model.promises = promises;
}

/// Marks the parts that depend on nothing but what was read and the board as a whole.
pub fn mark_constant_parts(expr: &mut Expr, slots: &mut usize) {
    let mut marker = Marker {
        slots: *slots,
        ..Marker::default()
    };
    marker.mark(expr, &is_constant);
    *slots = marker.slots;
}

fn is_constant(expr: &Expr) -> bool {
    let is_trivial =
        expr.args.is_empty() && !matches!(expr.op, Op::Text(_) | Op::First(_) | Op::All(_));
    // `Expr::trend` has to see `NotNegative`.
    !is_trivial && expr.op != Op::NotNegative && expr.uses.is_subset(Uses::READS | Uses::BOARD)
}

/// Whether it is an aggregate that depends on the board alone. It may be cached, since a move table
/// that uses `Uses::BOARD` is never reused for another board.
fn loops_over_board(expr: &Expr) -> bool {
    loops(expr)
        && expr.uses.intersects(Uses::BOARD)
        && expr.uses.is_subset(Uses::READS | Uses::BOARD | Uses::CELLS)
}

/// Whether a part of the output is the same for every answer of a case.
fn is_of_case(expr: &Expr) -> bool {
    let is_of_answer = |node: &Expr| {
        matches!(
            node.op,
            Op::Fact(Fact::Routes | Fact::Cheapest) | Op::RoutesModulo | Op::Now(_)
        )
    };
    expr.uses.is_subset(Uses::OF_CASE | Uses::OUTPUT) && !expr.nodes().any(is_of_answer)
}

fn loops(expr: &Expr) -> bool {
    matches!(expr.op, Op::Aggregate(..))
}

fn scans_board(expr: &Expr) -> bool {
    matches!(expr.op, Op::All(_) | Op::First(_) | Op::Search(..)) && is_costly(expr)
}

/// Whether the top operation takes longer with a larger input.
fn is_costly(expr: &Expr) -> bool {
    match expr.op {
        Op::Read(_) | Op::Cached(_) => false,
        Op::Aggregate(..) | Op::First(_) => true,
        _ => matches!(expr.ty, Type::Set(_) | Type::List(_)),
    }
}

#[derive(Default)]
struct Marker {
    slots: usize,
    /// The aggregate last cached at each span, so that all the uses of a `let` can share one slot.
    marked: FxHashMap<Span, Expr>,
}

impl Marker {
    /// Puts `Op::Cached` around the largest parts that are `wanted`, and around those in them that a loop repeats or
    /// that may last longer.
    fn mark(&mut self, expr: &mut Expr, wanted: &dyn Fn(&Expr) -> bool) {
        // A filter is part of its aggregate, and has no value that could be cached.
        let is_wanted = expr.op != Op::Filter && wanted(expr);
        if !is_wanted || expr.nodes().any(loops) {
            self.mark_arguments(expr, wanted);
        } else if expr.nodes().any(scans_board) {
            self.mark_arguments(expr, &|part| scans_board(part) && wanted(part));
        }
        if !is_wanted {
            return;
        }
        if let Some(known) = self.marked.get(&expr.span)
            && known.args[0].is_same(expr)
        {
            expr.clone_from(known);
            return;
        }
        let placeholder = Expr::number(0, expr.span);
        *expr = replace(expr, placeholder).through(Op::Cached(self.slots));
        self.slots += 1;
        if loops(&expr.args[0]) {
            self.marked.insert(expr.span, expr.clone());
        }
    }

    fn mark_arguments(&mut self, expr: &mut Expr, wanted: &dyn Fn(&Expr) -> bool) {
        for arg in &mut expr.args {
            self.mark(arg, wanted);
        }
    }

    /// A `join` that is a whole piece of a template is written straight out, and never held as a value.
    fn mark_piece(&mut self, piece: &mut Expr, wanted: &dyn Fn(&Expr) -> bool) {
        match piece.op {
            Op::Aggregate(Fold::Join, ..) => self.mark_arguments(piece, wanted),
            _ => self.mark(piece, wanted),
        }
    }
}
