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
        && model.tiles.iter().all(|tile| tile.destruction.is_none());
    for expr in model.exprs_mut() {
        marker.mark(expr, &|expr| {
            is_constant(expr) || cells_stay && loops_over_board(expr)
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
    let of_case =
        Uses::READS | Uses::BOARD | Uses::CELLS | Uses::MAPS | Uses::SEARCHES | Uses::OUTPUT;
    let is_of_answer = |node: &Expr| matches!(node.op, Op::Fact(Fact::Routes | Fact::Cheapest));
    expr.uses.is_subset(of_case) && !expr.nodes().any(is_of_answer)
}

fn loops(expr: &Expr) -> bool {
    matches!(expr.op, Op::Aggregate(..))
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
    /// Puts `Op::Cached` around the largest parts that are `wanted`, and around those that a loop in them repeats.
    fn mark(&mut self, expr: &mut Expr, wanted: &dyn Fn(&Expr) -> bool) {
        // A filter is part of its aggregate, and has no value that could be cached.
        let is_wanted = expr.op != Op::Filter && wanted(expr);
        if !is_wanted || expr.nodes().any(loops) {
            self.mark_arguments(expr, wanted);
        }
        if !is_wanted {
            return;
        }
        if let Some(known) = self.marked.get(&expr.span)
            && is_same(&known.args[0], expr, &mut Vec::new())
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

/// Whether two expressions differ only in their slots. `bound` pairs the variables of the aggregates around them.
fn is_same(one: &Expr, other: &Expr, bound: &mut Vec<(usize, usize)>) -> bool {
    let outer = bound.len();
    let has_same_op = match (&one.op, &other.op) {
        (&Op::Local(ours), &Op::Local(theirs)) => bound.contains(&(ours, theirs)),
        (Op::Cached(_), Op::Cached(_)) => true,
        (&Op::Aggregate(fold, over, ours), &Op::Aggregate(their_fold, their_over, theirs)) => {
            bound.push((ours, theirs));
            fold == their_fold && over == their_over
        }
        (ours, theirs) => ours == theirs,
    };
    let is_same = has_same_op
        && one.args.len() == other.args.len()
        && std::iter::zip(&one.args, &other.args)
            .all(|(ours, theirs)| is_same(ours, theirs, bound));
    bound.truncate(outer);
    is_same
}
