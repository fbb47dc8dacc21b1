//! Which pieces are interchangeable, and where the goal wants each.

use super::dead_cells::ignores_state;
use crate::lang::model::expr::{Expr, Fold, Op, Uses};
use crate::lang::model::{Model, Move, Repeat, To};

/// The symbols that the moves and the goal tell from the others. `None` if they may tell any two apart.
pub fn named_pieces(model: &Model) -> Option<Vec<i64>> {
    // Two joined pieces never share a symbol, so comparing theirs only tells whether they are one piece.
    let is_joined = model.query.pieces?.joined;
    let mut named = Vec::new();
    let mut pending: Vec<&Expr> = model.search_exprs().collect();
    while let Some(expr) = pending.pop() {
        let is_symbol = |expr: &Expr| matches!(expr.op, Op::Piece | Op::PieceAt);
        match (&expr.op, &expr.args[..]) {
            (Op::Equal | Op::NotEqual, [left, right]) if is_symbol(left) => {
                match right.op {
                    Op::Number(symbol) => named.push(symbol),
                    _ if is_joined && is_symbol(right) => {}
                    _ => return None,
                }
                pending.extend(left.args.iter().chain(&right.args));
            }
            _ if is_symbol(expr) => return None,
            _ => pending.extend(&expr.args),
        }
    }
    Some(named)
}

/// What a part of the goal says about a single piece, wherever the others stand.
pub enum Demand<'a> {
    Nothing,
    /// Both of its arguments hold.
    Both,
    /// Its body holds for each cell that a piece covers.
    OfEachCovered,
    /// Its body holds for each item, and the items are fixed.
    OfEachItem,
    /// It holds, and sees no piece.
    Fixed,
    /// It holds, and sees only the piece on this cell.
    AboutCell(&'a Expr),
}

pub fn demand(test: &Expr) -> Demand<'_> {
    let is_fixed =
        |expr: &Expr| ignores_state(expr) && !expr.uses.intersects(Uses::HERE | Uses::THERE);
    match test.op {
        Op::And => return Demand::Both,
        Op::Aggregate(Fold::Every, _, _) if test.args[0].op == Op::Pieces => {
            return Demand::OfEachCovered;
        }
        Op::Aggregate(Fold::Every, _, _)
            if test.args[..test.args.len() - 1].iter().all(is_fixed) =>
        {
            return Demand::OfEachItem;
        }
        _ if is_fixed(test) => return Demand::Fixed,
        _ => {}
    }
    let Some(look) = test.nodes().find(|node| node.op == Op::PieceAt) else {
        return Demand::Nothing;
    };
    let fits = |node: &Expr| match node.op {
        Op::PieceAt => node.is_same(look),
        // The cell may then be another for each item.
        Op::Aggregate(..) | Op::Search(..) => is_fixed(node),
        _ => !node
            .op
            .uses()
            .intersects(Uses::STATE | Uses::HERE | Uses::THERE | Uses::ELAPSED | Uses::TILE_COST),
    };
    if is_fixed(&look.args[0]) && test.nodes().all(fits) {
        Demand::AboutCell(&look.args[0])
    } else {
        Demand::Nothing
    }
}

/// Whether the goal gives the pieces places, and each move takes one piece one step.
pub fn pieces_have_places(model: &Model) -> bool {
    fn gives_places(test: &Expr, is_in_loop: bool) -> bool {
        match demand(test) {
            Demand::Nothing | Demand::Fixed => false,
            Demand::Both => test.args.iter().any(|part| gives_places(part, is_in_loop)),
            Demand::OfEachItem => test
                .args
                .last()
                .is_some_and(|body| gives_places(body, true)),
            Demand::OfEachCovered => !matches!(demand(&test.args[1]), Demand::Nothing),
            Demand::AboutCell(_) => is_in_loop,
        }
    }
    let is_step = |rule: &Move| {
        super::is_single_step(rule)
            && matches!((&rule.to, &rule.repeat), (To::Offset, Repeat::Once))
    };
    model.query.pieces.is_some()
        && model
            .query
            .goal
            .when()
            .is_some_and(|goal| gives_places(goal, false))
        && model.moves.iter().all(is_step)
        && super::board_is_fixed(model)
        && !model.has_forced_move()
}

/// Whether a joined piece that begins on no solid cell can never come to cover one. A move then needs to test only
/// the cells that the piece does not cover already.
pub fn joined_pieces_stay_clear(model: &Model) -> bool {
    model.query.pieces.is_some_and(|pieces| pieces.joined) && model.changed_cells.is_none()
}
