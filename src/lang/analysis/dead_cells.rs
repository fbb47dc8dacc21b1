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
    /// On all of these cells. That says where each member must go only if they are as many.
    Covering(&'a Expr),
}

/// Whether it can be worked out for each cell ahead of the search, and without running a named search for each.
pub fn ignores_state(expr: &Expr) -> bool {
    let runs_search = |node: &Expr| match node.op {
        Op::Search(_, finding) => {
            let arguments = &node.args[..node.args.len() - usize::from(finding.takes_cell())];
            !Uses::of(arguments).is_subset(Uses::READS | Uses::BOARD)
        }
        _ => false,
    };
    !expr
        .uses
        .intersects(Uses::STATE | Uses::ELAPSED | Uses::TILE_COST)
        && !expr.nodes().any(runs_search)
}

pub fn wanted(goal: &Expr, state: usize) -> Option<Wanted<'_>> {
    if goal.op == Op::And {
        return goal.args.iter().find_map(|part| wanted(part, state));
    }
    let [set, other] = &goal.args[..] else {
        return None;
    };
    if let Op::Aggregate(Fold::Every, Over::Items(Collection::Set(Element::Cell)), slot) = goal.op
        && matches!(set.op, Op::Cached(_))
        && matches!(other.op, Op::Contains(_))
        && [&other.args[0].op, &other.args[1].op] == [&Op::State(state), &Op::Local(slot)]
    {
        return Some(Wanted::Covering(set));
    }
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
        choices,
        block,
    } = rule;
    let value = &sets.iter().find(|set| set.state == state)?.value;
    let is_step = matches!((to, repeat), (To::Offset, Repeat::Once));
    if !is_step
        || !choices.is_empty()
        || !block.is_empty()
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

/// Whether each change moves a member to a cell that holds none, so that the set keeps its size.
pub fn keeps_size(model: &Model, state: usize) -> bool {
    model.moves.iter().all(|rule| {
        let mut sets = rule.sets.iter().filter(|set| set.state == state);
        sets.all(|set| {
            change(rule, state).is_some_and(|(from, to)| {
                super::guards_tell_apart(rule, &set.value.args[0].args[0], from, to)
            })
        })
    })
}

/// The states that meet the precondition.
pub fn moving_sets(model: &Model) -> Vec<usize> {
    let is_plain = model.block_steps().next().is_none()
        && model.query.has_piece
        && model
            .tiles
            .iter()
            .all(|tile| tile.destruction.is_none() && tile.value.iter().all(ignores_state));
    let fits = |&state: &usize| {
        let sets_it = |sets: &[Assignment]| sets.iter().any(|set| set.state == state);
        let is_wanted = match model.query.goal.when().and_then(|goal| wanted(goal, state)) {
            Some(Wanted::Passing(..) | Wanted::Among(_)) => true,
            Some(Wanted::Covering(_)) => {
                let first = model.states[state].first.as_ref();
                keeps_size(model, state)
                    && first.is_some_and(|first| matches!(first.op, Op::Cached(_)))
            }
            None => false,
        };
        is_wanted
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
