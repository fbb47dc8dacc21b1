//! What can be said of a single move.

use crate::lang::model::expr::{Expr, Op, Uses};
use crate::lang::model::{Model, Move, Repeat, Tile, To};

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
        choices,
        block,
    } = rule;
    wait.is_none()
        && choices.is_empty()
        && block.is_empty()
        && matches!((to, repeat), (To::Offset | To::Cell(_), Repeat::Once))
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
        choices,
        block,
    } = rule;
    let values = sets.iter().map(|set| &set.value);
    choices.is_empty()
        && block.is_empty()
        && !Uses::of(trailing.iter().chain(cost).chain(wait).chain(values)).intersects(Uses::HERE)
}

/// Whether a rider may stop at a cell that was already reached as cheaply, since that cell rides on.
pub fn rider_may_stop(rule: &Move, model: &Model) -> bool {
    // `forgets_origin` judges the clauses that run at the end.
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
        choices: _,
        block: _,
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

/// A lower bound on a cost.
fn least(cost: &Expr) -> i64 {
    match cost.op {
        Op::Number(number) => number.max(0),
        Op::If => least(&cost.args[1]).min(least(&cost.args[2])),
        _ => 0,
    }
}

/// What entering the tile costs at least.
pub fn least_tile_cost(tile: &Tile) -> i64 {
    tile.cost.as_ref().map_or(1, least)
}

/// What the move costs at least, if it takes a step onto this tile.
pub(super) fn least_cost_onto(rule: &Move, tile: &Tile) -> i64 {
    if pays_tile_cost(rule) {
        return least_tile_cost(tile);
    }
    // Any other clause only adds to the cost.
    let stated = rule.cost.iter().chain(&rule.cost_each);
    stated.map(least).max().unwrap_or(0)
}

/// What the move costs at least, wherever it ends.
pub fn least_move_cost(rule: &Move, model: &Model) -> i64 {
    // With no step, `cost each` is not paid, and the default cost is 1.
    let with_no_step = rule
        .cost
        .as_ref()
        .map_or(rule.cost_each.is_none().into(), least);
    let with_steps = model.tiles.iter().map(|tile| least_cost_onto(rule, tile));
    with_steps.fold(with_no_step, i64::min)
}

/// Whether the move may end on the cell that it began on, even if its offset is not `stay`.
pub fn may_end_in_place(rule: &Move, model: &Model) -> bool {
    let Move {
        name: _,
        span: _,
        labels: _,
        offsets: _,
        forced: _,
        leading: _,
        each: _,
        trailing: _,
        cost: _,
        cost_each: _,
        wait: _,
        sets: _,
        to,
        repeat,
        choices: _,
        block: _,
    } = rule;
    model.wraps()
        || rule.carries()
        || !matches!((to, repeat), (To::Offset, Repeat::Once | Repeat::Slide(_)))
}

/// Whether a clause of the move may change a state.
pub fn changes_state(rule: &Move) -> bool {
    let Move {
        name: _,
        span: _,
        labels: _,
        offsets: _,
        forced: _,
        leading: _,
        each: _,
        trailing: _,
        cost: _,
        cost_each: _,
        wait: _,
        to: _,
        repeat: _,
        sets,
        choices: _,
        block,
    } = rule;
    !sets.is_empty() || !block.is_empty()
}

/// Whether the move changes nothing but the cell, whichever tile it enters.
pub fn keeps_state(rule: &Move, model: &Model) -> bool {
    !changes_state(rule)
        && model.tiles.iter().all(|tile| tile.sets.is_empty())
        && model.changed_cells.is_none()
        && model.query.pieces.is_none()
}

/// Whether, in rules with no state, a step that one ride has taken, with its landing, is of no use to a later ride.
/// The caller must check that the ride is straight, and may end after its first step.
pub fn rider_may_skip(rule: &Move, model: &Model) -> bool {
    // `forgets_origin` judges the clauses that run at the end.
    let Move {
        name: _,
        span: _,
        labels: _,
        offsets: _,
        forced: _,
        leading: _,
        each: _,
        trailing: _,
        cost: _,
        sets: _,
        to: _,
        repeat: _,
        cost_each,
        wait,
        choices: _,
        block: _,
    } = rule;
    wait.is_none()
        && cost_each.is_none()
        && forgets_origin(rule)
        && !Uses::of(rule.exprs().chain(model.tile_exprs())).intersects(Uses::ELAPSED)
        && !model.has_forced_move()
        && !model.exits()
        && model.tiles.iter().all(|tile| tile.destruction.is_none())
}

/// Whether the board alone decides where a slide ends, so that this can be worked out ahead for each cell.
pub fn slide_is_fixed(rule: &Move, model: &Model) -> bool {
    // The other clauses run before the first step or after the last.
    let Move {
        name: _,
        span: _,
        labels: _,
        offsets: _,
        forced: _,
        leading: _,
        trailing: _,
        cost: _,
        wait: _,
        sets: _,
        each,
        cost_each,
        to,
        repeat,
        block: _,
        choices,
    } = rule;
    let (To::Offset, Repeat::Slide(test)) = (to, repeat) else {
        return false;
    };
    let of_tiles = model
        .tiles
        .iter()
        .flat_map(|tile| tile.guards.iter().chain(&tile.value).chain(&tile.cost));
    let uses = Uses::of(each.iter().chain(test).chain(of_tiles));
    !uses.intersects(Uses::STATE | Uses::ELAPSED)
        && model.changed_cells.is_none()
        && cost_each.is_none()
        && choices.is_empty()
}

/// Whether the move states no cost, and so pays that of the tile that it enters.
pub fn pays_tile_cost(rule: &Move) -> bool {
    let Move {
        name: _,
        span: _,
        labels: _,
        offsets: _,
        forced: _,
        leading: _,
        each: _,
        trailing: _,
        wait: _,
        sets: _,
        to: _,
        repeat: _,
        cost,
        cost_each,
        choices: _,
        block: _,
    } = rule;
    cost.is_none() && cost_each.is_none()
}

/// Whether the guards of the move demand that `member` is in the set, and that `other` is not.
pub fn guards_tell_apart(rule: &Move, set: &Expr, member: &Expr, other: &Expr) -> bool {
    let tests = |test: &Expr, item: &Expr| {
        matches!(test.op, Op::Contains(_))
            && test.args[0].is_same(set)
            && test.args[1].is_same(item)
    };
    let guards = || rule.leading.iter().chain(&rule.trailing);
    guards().any(|guard| tests(guard, member))
        && guards().any(|guard| guard.op == Op::Not && tests(&guard.args[0], other))
}

/// Whether every step of the move that stays on the frame is legal, and costs nothing of its own.
pub fn only_edge_blocks(rule: &Move, model: &Model) -> bool {
    // The other clauses run before the first step or after the last.
    let Move {
        name: _,
        span: _,
        labels: _,
        offsets: _,
        forced: _,
        leading: _,
        trailing: _,
        cost: _,
        wait: _,
        sets: _,
        to: _,
        repeat: _,
        each,
        cost_each,
        choices: _,
        block: _,
    } = rule;
    each.is_empty()
        && cost_each.is_none()
        && model.solid.bits == 0
        && model.tiles.iter().all(|tile| tile.guards.is_empty())
        && model.query.pieces.is_none()
        && !model.exits()
}
