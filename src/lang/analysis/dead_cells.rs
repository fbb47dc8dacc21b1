//! Dead cells: those from which a member of a set can never be moved to where the goal wants it.
//!
//! Precondition: the goal wants every member of the set on certain cells, and each change of the set is
//! `s - a + b`, where `a` and `b` follow from `here` and the move. A cell is *live* if it is wanted, or
//! if some change, judged only by its guards that ignore the state, leads from it to a live cell. A set
//! can become all live only if it was all live before, so a change to a dead cell leads to no goal.

use crate::lang::model::expr::{Collection, Element, Expr, Fold, Op, Over, Uses};
use crate::lang::model::{Assignment, Model, Move, Repeat, To};

/// Where the goal wants the members.
pub enum Wanted<'a> {
    /// The test, and the slot of its variable.
    Passing(&'a Expr, usize),
    Among(&'a Expr),
}

pub fn ignores_state(expr: &Expr) -> bool {
    !expr
        .uses
        .intersects(Uses::STATE | Uses::ELAPSED | Uses::TILE_COST)
}

pub fn wanted(goal: &Expr, state: usize) -> Option<Wanted<'_>> {
    if goal.op == Op::And {
        return goal.args.iter().find_map(|part| wanted(part, state));
    }
    let [set, other] = &goal.args[..] else {
        return None;
    };
    if set.op != Op::State(state) || !ignores_state(other) || other.uses.intersects(Uses::HERE) {
        return None;
    }
    if let Op::Aggregate(Fold::Every, Over::Items(Collection::Set(Element::Cell)), slot) = goal.op {
        return Some(Wanted::Passing(other, slot));
    }
    (goal.op == Op::Equal && matches!(other.op, Op::Cached(_))).then_some(Wanted::Among(other))
}

/// The `a` and `b` of a move that sets the state to `s - a + b`.
pub fn change(rule: &Move, state: usize) -> Option<(&Expr, &Expr)> {
    // Guards, costs and waits can only rule a change out.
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
        sets,
        to,
        repeat,
    } = rule;
    let value = &sets.iter().find(|set| set.state == state)?.value;
    let is_step = matches!((to, repeat), (To::Offset, Repeat::Once));
    if !is_step
        || value.op != Op::Insert(Element::Cell)
        || value.args[0].op != Op::Remove(Element::Cell)
    {
        return None;
    }
    let [set, from] = &value.args[0].args[..] else {
        return None;
    };
    let to = &value.args[1];
    (set.op == Op::State(state) && ignores_state(from) && ignores_state(to)).then_some((from, to))
}

/// The states that meet the precondition.
pub fn moving_sets(model: &Model) -> Vec<usize> {
    let is_plain = model
        .tiles
        .iter()
        .all(|tile| tile.destruction.is_none() && tile.value.iter().all(ignores_state));
    let fits = |&state: &usize| {
        let sets_it = |sets: &[Assignment]| sets.iter().any(|set| set.state == state);
        model
            .query
            .goal
            .when()
            .is_some_and(|goal| wanted(goal, state).is_some())
            && model.tiles.iter().all(|tile| !sets_it(&tile.sets))
            && model
                .moves
                .iter()
                .all(|rule| !sets_it(&rule.sets) || change(rule, state).is_some())
    };
    // A forced move to a dead cell must still rule out the others.
    if !is_plain || model.has_forced_move() || model.query.pieces.is_some() {
        return Vec::new();
    }
    (0..model.states.len()).filter(fits).collect()
}
