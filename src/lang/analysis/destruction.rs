//! Whether a destroyed tile has to be remembered, or is only a surcharge on entering it.

use super::moves::least_cost_onto;
use crate::lang::model::expr::{Expr, Op, Uses};
use crate::lang::model::{Model, Move, Repeat, TileId};

/// Memory matters only to a route that comes back to a cell, or looks at it from elsewhere.
/// `sees_all_routes` says that every cheapest route is asked about, and not only one.
pub fn reason_to_remember(
    model: &Model,
    id: TileId,
    sees_all_routes: bool,
) -> Option<&'static str> {
    let rubble = model.rubble(id);
    let tells_apart = |node: &Expr| match &node.op {
        Op::Scan(tiles) => tiles.has(id) != tiles.has(rubble),
        Op::Is(tiles) => node.args[0].op != Op::There && tiles.has(id) != tiles.has(rubble),
        Op::Value | Op::DefaultValue | Op::Symbol | Op::Cost => node.args[0].op != Op::There,
        Op::Wrap => false,
        op => op.uses().intersects(Uses::CELLS),
    };
    let mut clauses = model.search_exprs();
    let may_be_free = |rule: &Move| least_cost_onto(rule, &model.tiles[rubble]) == 0;
    if !model.states.is_empty() {
        Some("the rules have state")
    } else if let Some(reason) = model.moves.iter().find_map(reason_in_move) {
        Some(reason)
    } else if views_present_board(model) {
        Some("the output or a `draw` shows the present board")
    } else if !model.tiles[id].guards.is_empty() {
        Some("the tile has a `when`")
    } else if clauses.any(|clause| clause.nodes().any(tells_apart)) {
        Some("a clause looks at it")
    } else if sees_all_routes && model.moves.iter().any(may_be_free) {
        Some("every cheapest route is asked for, and one may come back to it at no cost")
    } else {
        None
    }
}

fn reason_in_move(rule: &Move) -> Option<&'static str> {
    // The caller judges the expressions of the other clauses.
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
        to: _,
        forced,
        repeat,
        choices,
        block,
    } = rule;
    match repeat {
        _ if *forced => Some("a move is forced"),
        _ if !block.is_empty() => Some("a move has a block"),
        _ if !choices.is_empty() => Some("a move has `from any` or `choose`"),
        Repeat::Counted(_, _) | Repeat::Slide(_) => Some("a move repeats"),
        Repeat::Once => None,
    }
}

fn views_present_board(model: &Model) -> bool {
    let of_output = model
        .output
        .iter()
        .flat_map(Expr::nodes)
        .any(|node| matches!(node.op, Op::Now(_)));
    of_output
        || Uses::of(model.drawings.iter().map(|drawing| &drawing.cells)).intersects(Uses::CELLS)
}
