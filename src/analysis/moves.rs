//! What can be said of a single move.

use crate::model::expr::{Expr, Op, Uses};
use crate::model::{Model, Move, Repeat, To};

/// Whether it is one step to one cell, at a cost that does not depend on the time.
pub fn is_single_step(rule: &Move) -> bool {
    // The table runs the clauses that are skipped here under an assumption, which judges them.
    let Move {
        name: _,
        span: _,
        labels: _,
        offsets: _,
        leading: _,
        each: _,
        trailing: _,
        cost: _,
        cost_each: _,
        sets: _,
        forced: _,
        wait,
        to,
        repeat,
    } = rule;
    wait.is_none() && matches!((to, repeat), (To::Offset | To::Cell(_), Repeat::Once))
}

/// Whether nothing that is done at the end of the move depends on where it began.
pub fn forgets_origin(rule: &Move) -> bool {
    let Move {
        name: _,
        span: _,
        labels: _,
        offsets: _,
        leading: _,
        each: _,
        cost_each: _,
        to: _,
        repeat: _,
        forced: _,
        trailing,
        cost,
        wait,
        sets,
    } = rule;
    let values = sets.iter().map(|set| &set.value);
    !Uses::of(trailing.iter().chain(cost).chain(wait).chain(values)).intersects(Uses::HERE)
}

/// Whether a rider may stop at a cell that was already reached as cheaply, since that cell rides on.
pub fn rider_may_stop(rule: &Move, model: &Model) -> bool {
    let Move {
        name: _,
        span: _,
        labels: _,
        offsets: _,
        sets: _,
        forced: _,
        to,
        repeat,
        leading,
        each,
        trailing,
        cost,
        cost_each,
        wait,
    } = rule;
    let (To::Offset, Repeat::Counted(least, most)) = (to, repeat) else {
        return false;
    };
    let may_end_anywhere = least.op == Op::Number(0) || least.op == Op::Number(1);
    let depends_on_start =
        Uses::of(leading.iter().chain(most)).intersects(Uses::HERE | Uses::TILE_COST);
    // A lap of a wrapping board ends where it began and costs 1, which riding on would not.
    let laps_differ = model.wraps()
        && cost.is_none()
        && cost_each.is_none()
        && model.tiles.iter().any(|tile| tile.cost.is_some());
    let guards = leading.iter().chain(each).chain(trailing);
    let reads_elapsed = Uses::of(guards.chain(model.tile_exprs())).intersects(Uses::ELAPSED);
    may_end_anywhere
        && forgets_origin(rule)
        && !depends_on_start
        && !laps_differ
        && !reads_elapsed
        && wait.is_none()
        && !model.has_forced_move()
        && model.query.pieces.is_none()
}

/// Whether there are several pieces, and this is a `to any` to which the others matter only by being in the way.
pub fn ignores_other_pieces(rule: &Move, model: &Model) -> bool {
    let Move {
        name: _,
        span: _,
        labels: _,
        offsets: _,
        repeat: _,
        forced: _,
        // These run for every position, before any target is tried.
        leading: _,
        each,
        trailing,
        cost,
        cost_each,
        sets,
        wait,
        to,
    } = rule;
    let values = sets.iter().map(|set| &set.value);
    let mut clauses = (each.iter().chain(trailing).chain(cost).chain(cost_each))
        .chain(values)
        .chain(model.tile_exprs());
    // `piece` is the one that moves.
    let sees_others = |node: &Expr| node.op != Op::Piece && node.op.uses().intersects(Uses::PIECES);
    let is_unfit =
        |clause: &Expr| clause.uses.intersects(Uses::ELAPSED) || clause.nodes().any(sees_others);
    model.query.pieces.is_some()
        && matches!(to, To::Any(_))
        && wait.is_none()
        && !clauses.any(is_unfit)
}
