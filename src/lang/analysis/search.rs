//! What can be said of all the moves and the goal together.

use super::is_single_step;
use crate::lang::model::expr::{Expr, Op, Uses};
use crate::lang::model::{Goal, Model, Move, Query, Repeat, To};

/// Whether the cost of a move that leaves its cell follows from the node that it enters. The first offer to a
/// node is then its cheapest.
pub fn costs_by_node_entered(model: &Model) -> bool {
    let of_way_in =
        Uses::HERE | Uses::DIR | Uses::TURN | Uses::STATE | Uses::ELAPSED | Uses::TILE_COST;
    let by_cell = |cost: &Expr| !cost.uses.intersects(of_way_in);
    let move_fits = |rule: &Move| {
        let Move {
            name: _,
            span: _,
            labels: _,
            offsets: _,
            forced: _,
            leading: _,
            each: _,
            trailing: _,
            sets: _,
            cost,
            cost_each,
            wait,
            to,
            repeat,
            choices,
            block,
        } = rule;
        matches!((to, repeat), (To::Offset, Repeat::Once))
            && cost_each.is_none()
            && wait.is_none()
            && choices.is_empty()
            && block.is_empty()
            && cost
                .iter()
                .all(|cost| model.moves.len() == 1 && by_cell(cost))
    };
    model.moves.iter().all(move_fits)
        && model.changed_cells.is_none()
        && model.tiles.iter().all(|tile| tile.amounts().all(by_cell))
}

/// Whether each move takes the one piece by its offset, destroys nothing, and rules out no other.
pub fn moves_only_by_offsets(model: &Model) -> bool {
    let move_fits = |rule: &Move| {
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
            wait: _,
            sets: _,
            forced,
            to,
            repeat,
            choices,
            block,
        } = rule;
        matches!((to, repeat), (To::Offset, Repeat::Once))
            && !forced
            && choices.is_empty()
            && block.is_empty()
    };
    model.moves.iter().all(move_fits)
        && model.tiles.iter().all(|tile| tile.destruction.is_none())
        && model.query.pieces.is_none()
        && !model.wraps()
        && !model.exits()
}

/// Whether there is no state, and every move costs 1.
pub fn has_unit_costs_and_no_state(model: &Model) -> bool {
    let move_fits = |rule: &Move| is_single_step(rule) && super::pays_tile_cost(rule);
    model.states.is_empty()
        && model.moves.iter().all(move_fits)
        && model.tiles.iter().all(|tile| tile.cost.is_none())
}

/// Whether the cost of every route is its number of moves.
pub fn cost_counts_moves(model: &Model) -> bool {
    let is_one = |cost: &Expr| cost.op == Op::Number(1);
    let tiles_cost_one = model.tiles.iter().flat_map(|tile| &tile.cost).all(is_one);
    let costs_one = |rule: &Move| {
        let Move {
            name: _,
            span: _,
            labels: _,
            offsets: _,
            forced: _,
            leading: _,
            each: _,
            trailing: _,
            sets: _,
            to: _,
            repeat: _,
            cost,
            cost_each,
            wait,
            choices: _,
            block: _,
        } = rule;
        cost_each.is_none() && wait.is_none() && cost.as_ref().map_or(tiles_cost_one, is_one)
    };
    model.moves.iter().all(costs_one)
        && model.tiles.iter().all(|tile| tile.destruction.is_none())
        && model.query.start.cost.is_none()
        && model.query.goal.cost().is_none()
        && !model.query.minimize_max
}

/// Whether the moves from a cell are the same however it was reached, and none has to be made to rule out another.
pub fn one_visit_is_enough(model: &Model) -> bool {
    model.states.is_empty() && !model.has_forced_move() && !time_matters(model)
}

/// Whether the cost so far decides which moves are legal. A wait changes only what a move costs.
pub fn time_matters(model: &Model) -> bool {
    Uses::of(model.movement_exprs()).intersects(Uses::ELAPSED)
}

/// Whether the goal looks at the cell, and not only at the state.
pub fn goal_reads_cell(model: &Model) -> bool {
    match &model.query.goal {
        Goal::First {
            location: None,
            when,
            cost,
        } => {
            Uses::of(when.iter().chain(cost)).intersects(Uses::HERE | Uses::THERE | Uses::TILE_COST)
        }
        Goal::First {
            location: Some(_), ..
        }
        | Goal::Each(_)
        | Goal::Farthest(_) => true,
    }
}

/// Whether a cell's tile and value are the same in every position.
pub fn board_is_fixed(model: &Model) -> bool {
    let values = model.tiles.iter().flat_map(|tile| &tile.value);
    model.changed_cells.is_none() && !Uses::of(values).intersects(Uses::STATE)
}

/// Why the rules are more than one piece that walks on a bounded board to a cell, in words that follow "because".
/// The moves themselves are not judged.
pub fn why_not_plain_walk(model: &Model) -> Option<&'static str> {
    let Query {
        start: _,
        limit: _,
        has_start: _,
        has_goal: _,
        start_span: _,
        goal_span: _,
        estimate: _,
        has_piece,
        pieces,
        goal,
        minimize_max,
    } = &model.query;
    Some(
        if !model.states.is_empty() || pieces.is_some() || !has_piece {
            "the rules have state, or not just one piece"
        } else if model.has_forced_move()
            || model.tiles.iter().any(|tile| tile.destruction.is_some())
        {
            "a move is forced, or a tile can be destroyed"
        } else if model.wraps() || model.exits() || model.margin.is_some() {
            "a route can cross the edge of the board"
        } else if *minimize_max
            || !matches!(
                goal,
                Goal::First {
                    location: _,
                    when: None,
                    cost: None
                }
            )
        {
            "the goal is not just a cell, or the rules have `minimize max`"
        } else {
            return None;
        },
    )
}
