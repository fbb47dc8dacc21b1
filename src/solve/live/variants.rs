//! The caller's rules, changed so that an ordinary solver answers each query of a live puzzle.

use crate::base::error::Span;
use crate::lang::analysis::Inputs;
use crate::lang::model::expr::{Expr, Op, Uses};
use crate::lang::model::{Goal, Location, Model, Promises, Slot, TileId, Tiles, Type};

/// Adds slots for two cells after the file's own, and gives the expressions that read them.
fn add_ends(model: &mut Model) -> [Expr; 2] {
    ["from", "to"].map(|name| {
        let coordinates = [(); 3].map(|()| {
            model.reads.push(Slot {
                name: name.into(),
                ty: Type::Integer,
            });
            let slot = model.reads.len() - 1;
            Expr::leaf(Op::Read(slot), Type::Integer, Span::default())
        });
        Expr::new(Op::Point, coordinates.into(), Type::Cell, Span::default())
    })
}

/// Routes go from one given cell to another, and nothing is printed.
pub fn between_cells(model: &mut Model) {
    let [from, to] = add_ends(model);
    // Where a move may leave the board, that would otherwise count as arriving.
    let when = model.exits().then(|| {
        let here = Expr::leaf(Op::Here, Type::Cell, to.span);
        Expr::new(Op::Equal, vec![here, to.clone()], Type::Bool, to.span)
    });
    model.query.start.location = Location::At(from);
    model.query.has_start = true;
    model.query.has_goal = true;
    model.query.estimate = None;
    model.query.goal = Goal::First {
        location: Some(Location::At(to)),
        when,
        cost: None,
    };
    model.promises = Promises::default();
    model.output.clear();
    model.otherwise.clear();
}

/// Routes go from a given cell to the rules' goal, of which the board may have any number.
pub fn from_a_cell(model: &mut Model) {
    let [from, _] = add_ends(model);
    if model.query.has_one_piece() {
        model.query.start.location = Location::At(from);
        model.query.has_start = true;
    }
    if let Goal::First {
        location: Some(Location::On { tiles: _, any }),
        ..
    } = &mut model.query.goal
    {
        *any = true;
    }
    model.promises = Promises::default();
}

/// Like [`from_a_cell`], for a player who, unlike a cheapest route, may come back to a tile that was destroyed.
pub fn for_play(model: &mut Model) {
    from_a_cell(model);
    model.remember_destroyed_tiles("a player may come back to it");
}

/// Whether a search from a position may run on a board with its destroyed tiles replaced by what they leave.
/// It may not if the rules remember destroyed tiles, or look at the board as it was read.
pub fn can_take_for_rubble(model: &Model) -> bool {
    let tells_apart = |tiles: &Tiles| {
        TileId::all(&model.tiles).any(|tile| tiles.has(tile) != tiles.has(model.rubble(tile)))
    };
    let goal_tells_apart = match &model.query.goal {
        Goal::First {
            location: Some(Location::On { tiles, any: _ }),
            ..
        }
        | Goal::Each(tiles)
        | Goal::Farthest(Some(tiles)) => tells_apart(tiles),
        Goal::First { .. } | Goal::Farthest(None) => false,
    };
    let looks_back = |node: &Expr| match &node.op {
        Op::First(tiles) | Op::All(tiles) => tells_apart(tiles),
        op => op.uses().intersects(Uses::MAPS),
    };
    let margin_has_rubble = model
        .margin
        .iter()
        .any(|&(_, tile)| model.rubble(tile) != tile);
    let mut copy = model.clone();
    let exprs = copy.exprs_mut();
    model.changed_cells.is_none()
        && !margin_has_rubble
        && !goal_tells_apart
        && !exprs.iter().flat_map(|expr| expr.nodes()).any(looks_back)
}

/// The slots whose values a search or its output can use.
pub fn slots_used(model: &Model) -> Vec<usize> {
    let mut copy = model.clone();
    let inputs = Inputs::of(copy.exprs_mut().into_iter().map(|expr| &*expr));
    Vec::from_iter(inputs.through(&model.searches))
}
